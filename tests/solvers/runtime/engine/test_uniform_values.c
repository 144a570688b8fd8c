/* test_uniform_values.c: a GPU feeds totals back into its kernels with the reference's bits, and
   the host does not wait for it in each step. */
#include "solvers/backend/cache/cache.h"
#include "solvers/backend/cuda/nvrtc.h"
#include "solvers/compiler/math/mix_bits.h"
#include "solvers/runtime/engine/engine_internal.h"
#include "tests/support/model.h"

static const BackendTable *counted_table;
static int waits;

static bool count_wait(Backend *backend, void *to, const void *from, size_t bytes, Diag *diag) {
    waits++;
    return counted_table->download(backend, to, from, bytes, diag);
}

typedef struct {
    Model model;
    Simulation simulation;
    Diag diag;
    BackendTable table;
    u64 rows; /* a hash of the rows of telemetry */
} Run;

static bool hash_row(void *data, int64_t step, const double *values, Diag *diag) {
    Run *run = data;
    run->rows = mix_bits(run->rows + (u64)step);
    for (size_t i = 0; i < run->model.telemetry.count; i++)
        run->rows = mix_bits(run->rows + bits_f64(values[i]));
    return true;
}

static bool compile_nothing(Backend *backend, size_t count, const char *const *sources,
                            Kernel **kernels, Diag *diag) {
    for (size_t i = 0; i < count; i++) kernels[i] = (Kernel *)backend;
    return true;
}

static void launch_nothing(Backend *backend, const Kernel *kernel, const Launch *launch) {}

/* In a dry run no kernel is compiled or launched, so every total is 0. */
static void run_open(Run *run, Platform platform, TestScenario scenario, bool is_dry) {
    *run = (Run){0};
    model_load(&run->model, scenario, &run->diag);
    Backend *backend =
        platform_open(platform, run->model.builder.plan.precision == PRECISION_SINGLE);
    run->table = *(counted_table = backend->table);
    run->table.download = count_wait;
    if (is_dry) run->table.compile = compile_nothing, run->table.launch = launch_nothing;
    backend->table = &run->table;
    assert_ok(simulation_open(&run->simulation, &run->model, backend, platform.mode, &run->diag),
              run->diag);
    run->simulation.on_row = hash_row;
    run->simulation.row_data = run;
    waits = 0;
}

static void run_to(Run *run, int64_t step) {
    assert_ok(simulation_advance(&run->simulation, step, &run->diag) &&
                  simulation_wait(&run->simulation, &run->diag),
              run->diag);
}

/* Returns a hash of the rows and the final state. */
static u64 run_close(Run *run) {
    assert_ok(simulation_digest(&run->simulation, &run->diag), run->diag);
    const u64 hash = run->rows + run->simulation.digest;
    simulation_close(&run->simulation);
    model_free(&run->model);
    return hash;
}

typedef void Driver(Run *run);

static void run_whole(Run *run) { run_to(run, run->model.clock.steps); }

/* Compares every launch mode with the reference. Returns the most waits that any took. */
static int most_waits_with(Driver *drive, TestScenario scenario) {
    Platform platforms[PLATFORMS_MAX];
    const int count = platforms_list(PLATFORMS_CUDA_TEXT, platforms);
    int most = 0;
    u64 want = 0;
    for (int i = 0; i < count; i++) {
        Run run;
        run_open(&run, platforms[i], scenario, false);
        drive(&run);
        if (i) most = max_int(most, waits);
        const u64 got = run_close(&run);
        if (i && got != want)
            fail_msg("%s differs from the reference", platform_name(platforms[i]));
        want = got;
    }
    return most;
}

static int most_waits(const char *text, const char *set) {
    return most_waits_with(run_whole, (TestScenario){text, .sets = set ? WORDS(set) : NULL});
}

static int waits_in_dry_run(const char *text, LaunchMode mode) {
    Run run;
    run_open(&run, (Platform){PLATFORM_EMULATOR, .mode = mode}, (TestScenario){.text = text}, true);
    run_whole(&run);
    const int count = waits;
    run_close(&run);
    return count;
}

#define EACH_ROW "[output]\ntelemetry_every = 1\n"
#define PLANE HEAD(50, "8, 8") "boundary = periodic\n" EACH_ROW
#define SECOND_ORDER(steps)                                                                        \
    "[run]\ndt = 1\nsteps = " #steps "\norder = 2\ntolerance = none\n[grid]\ncells = 12\n"
#define STILL PLANE "[field.c]\nadvection = none\ninitial = x\ndiffusion = 0.1\n"

static void expect_one_wait(const char *text) {
    for (int i = 0; i < 2; i++) {
        const int count = waits_in_dry_run(text, i ? MODE_PERSISTENT : MODE_LAUNCHES);
        if (count != 1) fail_msg("%d waits for\n%s", count, text);
    }
}

static void common_models_wait_only_at_the_end(void **state) {
    expect_one_wait(STILL "reaction = 0.1 * (2 - level)\n[telemetry]\nlevel = mean(c)\n");
    expect_one_wait(STILL "reaction = 0.1 * c * (1 - mean(c))\ndecay = 0.1 * mean(c)\n");
    expect_one_wait(STILL "update = c - mean(c)\n");
    expect_one_wait(STILL
                    "reaction = rain\n[global]\nstate.rain = 0\nnext.rain = chance(mean(c))\n");
    expect_one_wait(STILL "[agents.a]\ncount = 9\ntake.c = 0.1 * mean(c)\ndie = count(a) > 5\n");
}

static void a_wind_that_is_a_global_needs_no_wait(void **state) {
    for (const char *const *scheme = WORDS("conservative", "linear", "cubic"); *scheme; scheme++)
        for (const char *const *drift = WORDS("0", "mean(c)"); *drift; drift++)
            expect_one_wait(pooled_format(
                PLANE "[global]\nstate.U = 1\nnext.U = U + normal() + %s\n[wind]\nu = U\nv = 1\n"
                      "[field.c]\nadvection = %s\n[agents.a]\ncount = 9\nvelocity.x = wind.u\n",
                *drift, *scheme));
}

static void without_the_optimisation_each_step_waits(void **state) {
    platforms_set_optimisations("-feedback");
    assert_true(waits_in_dry_run(STILL "reaction = 1 - mean(c)\n", MODE_LAUNCHES) > 50);
    platforms_set_optimisations("");
}

/* About ten rows of its totals fill the journal. */
static const char NESTED[] =
    "[run]\ndt = 1\nsteps = 8\nprecision = double\n[grid]\ncells = 40\n" EACH_ROW
    "[map.m]\nvalue = normal()\n[telemetry]\nspread = mean((m - mean(m + t))^2)\n"
    "high = mean(m > (lowest(m) + highest(m * t)) / spread)\n";

static void nested_reductions_need_no_wait(void **state) {
    assert_int_equal(most_waits(NESTED, NULL), 1);
    assert_in_range(most_waits(NESTED, "run.steps=50"), 2, 8);
}

/* The substeps see other times, and so need their own evaluator. `drift` stays on the host. */
static const char HERD[] = SECOND_ORDER(40) EACH_ROW
    "[parameters]\nbirths = 0\nlimit = 1e9\n"
    "[global]\nstate.dose = 1\nnext.dose = dose / 2 + chance(0.5) * sqrt(limit - total(c))^0.1\n"
    "state.drift = 0\nnext.drift = drift + normal()\nstate.old = 0\nnext.old = dose\n"
    "[field.c]\nadvection = none\nsubsteps = 2\nreaction = dose * sin(t + drift)^2 + old\n"
    "[agents.a]\ncount = 4\nspawn.a = chance(births * (count(a) < 3000))\n"
    "velocity.x = drift / count(a)\n";

static void globals_and_rules_have_the_bits_of_the_reference(void **state) {
    assert_int_equal(most_waits(HERD, NULL), 1);
}

static void a_step_that_lacked_slots_is_retried_with_its_own_globals(void **state) {
    assert_in_range(most_waits(HERD, "parameters.births=0.3"), 2, 20);
}

/* The persistent kernel then yields after every step. */
static void run_with_doorbell_rung(Run *run) {
    Simulation *simulation = &run->simulation;
    Pair *doorbell = run->table.alloc_pinned(simulation->backend, sizeof *doorbell);
    *doorbell = (Pair){0};
    while (!simulation_is_over(simulation)) {
        simulation->doorbell = doorbell;
        simulation->doorbell_idle = 0;
        assert_ok(simulation_advance(simulation, run->model.clock.steps, &run->diag), run->diag);
        doorbell->low = 1;
        assert_ok(simulation_wait(simulation, &run->diag), run->diag);
        doorbell->low = 0;
    }
    simulation->doorbell = NULL;
    run->table.free_pinned(simulation->backend, doorbell);
}

static void a_yield_restores_the_globals(void **state) {
    assert_true(most_waits_with(run_with_doorbell_rung, (TestScenario){.text = HERD}) > 30);
}

/* A step's two sums take 72 words, and its evaluators a few more each. */
static void run_with_a_small_journal(Run *run) {
    Array *journal = run->simulation.engine->journal.array;
    const int64_t count = journal->count;
    for (int64_t step = 1; step <= run->model.clock.steps; step++) {
        journal->count = 60 + step;
        run_to(run, step);
    }
    journal->count = count;
}

static void the_journal_may_fill_at_any_launch(void **state) {
    assert_true(most_waits_with(run_with_a_small_journal, (TestScenario){.text = HERD}) > 60);
}

static void run_with_a_global_set(Run *run) {
    run_to(run, 17);
    graph_set(run->model.builder.graph, run->model.globals.at[0].variable, (Value){.number = 99});
    run_whole(run);
}

static void the_device_takes_a_value_that_the_host_has_set(void **state) {
    assert_int_equal(most_waits_with(run_with_a_global_set, (TestScenario){.text = HERD}), 2);
}

/* The field fails a step later, and the host learns of both at the end. */
static void a_global_that_is_not_finite_stops_the_run_in_its_own_step(void **state) {
    outcome_expect(
        model_try(PLATFORMS_CUDA_TEXT, (TestScenario){HERD, .sets = WORDS("parameters.limit=200")}),
        DIAG_FAILED, WORDS("'dose'", "finite"));
}

/* With several substeps, the second waits, and the rest are a temporal block. */
static void the_host_waits_for_a_count_or_for_many_substeps(void **state) {
    static const char STENCIL[] =
        PLAIN_HEAD(6, "40, 9") "[parameters]\nD = 0.1\n"
                               "[field.c]\nadvection = none\ninitial = uniform()\n"
                               "diffusion = D\nreaction = 1 - mean(c)\n";
    assert_true(waits_in_dry_run(PLANE "[field.c]\nadvection = none\ndiffusion = mean(c)\n",
                                 MODE_LAUNCHES) > 50);
    assert_true(waits_in_dry_run(SECOND_ORDER(50) "[field.c]\nadvection = none\n"
                                                  "substeps = 40\nreaction = sin(t - mean(c))\n",
                                 MODE_LAUNCHES) > 50);
    platforms_set_optimisations("+leaps");
    assert_int_equal(waits_in_dry_run(STENCIL, MODE_LAUNCHES), 1);
    assert_int_equal(most_waits(STENCIL, "parameters.D=1.5"), 7);
    platforms_set_optimisations("");
}

/* The screening of Gray-Scott has nested reductions, but the host needs their results. */
static void a_model_without_feedback_gets_no_evaluator(void **state) {
    static const char GRAY_SCOTT[] =
        HEAD(200, "512, 512") "[field.u]\ninitial = uniform()\ndiffusion = 0.16\nreaction = -u * v "
                              "* v + 0.035 * (1 - u)\n"
                              "[field.v]\ninitial = uniform(0, 0.3)\ndiffusion = 0.08\nreaction = "
                              "u * v * v - 0.1 * v\n";
    Backend gpu = platform_stub_gpu();
    const char *kernels = model_kernels((TestScenario){GRAY_SCOTT}, &gpu);
    assert_non_null(strstr(kernels, "thread_max(at->maxima"));
    assert_null(strstr(kernels, "uniform_store"));
}

static void the_kernels_compile_for_a_gpu(void **state) {
    Nvrtc nvrtc;
    Diag diag;
    Blob *images = NULL;
    if (!nvrtc_open(&nvrtc, (NvrtcTarget){90, .flush_denormals = true}, &diag))
        skip_for_missing_tool("NVRTC");
    Backend gpu = platform_stub_gpu();
    KernelSources sources =
        model_sources((TestScenario){.text = STILL "reaction = exp(-mean(c)) / highest(c)\n"}, &gpu,
                      MODE_LAUNCHES);
    size_t count = 0;
    for (size_t i = 0; i < sources.count; i++)
        if (strstr(sources.at[i], "uniform_store") || strstr(sources.at[i], "launch.uniforms["))
            sources.at[count++] = sources.at[i];
    assert_int_equal(count, 3); /* the field's, its evaluator, and the assignment's */
    assert_ok(nvrtc_build(&nvrtc, count, sources.at, &images, &diag), diag);
    cache_free_images(images, count);
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(common_models_wait_only_at_the_end),
        cmocka_unit_test(a_wind_that_is_a_global_needs_no_wait),
        cmocka_unit_test(without_the_optimisation_each_step_waits),
        cmocka_unit_test(nested_reductions_need_no_wait),
        cmocka_unit_test(globals_and_rules_have_the_bits_of_the_reference),
        cmocka_unit_test(a_step_that_lacked_slots_is_retried_with_its_own_globals),
        cmocka_unit_test(a_yield_restores_the_globals),
        cmocka_unit_test(the_journal_may_fill_at_any_launch),
        cmocka_unit_test(the_device_takes_a_value_that_the_host_has_set),
        cmocka_unit_test(a_global_that_is_not_finite_stops_the_run_in_its_own_step),
        cmocka_unit_test(the_host_waits_for_a_count_or_for_many_substeps),
        cmocka_unit_test(a_model_without_feedback_gets_no_evaluator),
        cmocka_unit_test(the_kernels_compile_for_a_gpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
