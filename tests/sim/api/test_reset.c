/* test_reset.c: a run after waft_reset has the bits of a fresh one, whatever went before it. */
#include "tests/io/input/gridded/maps.h"
#undef assert_refused /* model.h defines the form for scenarios */
#include "tests/sim/steer/handles.h"
#include "tests/support/random_scenario.h"

#include <sys/inotify.h>

enum { CELLS = 12 * 6, MAX_KEYS = 8 };

/* Births and growth, carries, a budget, globals, a series, a timed map with gaps, a steady field,
   statistics, a deposit, receptors, fates,   and parameters that first values, the solids, the
   fills and the plan depend on. */
static const char MARSH[] =
    "[run]\ndt = 0.5\nsteps = 12\n[grid]\ncells = 12, 6\nboundary = noflux\n"
    "solid = x > wall and y < 2\n"
    "[parameters]\nD = 0.1\nfirst = 1\nwall = 9\nbirths = 0.4\nfounders = 3\ngap = 0\nperiod = 4\n"
    "[series.rain]\nfile = rain.csv\nrepeat = period\n"
    "[map.heat]\nfile = in.nc\nmissing = filler\n[map.soil]\nvalue = 1 + uniform()\n"
    "[define]\nfiller = gap * x\n"
    "[field.food]\ninitial = 1000 * first * soil\ndiffusion = D * soil\nbudget = yes\n"
    "reaction = 1e-5 * (rain + heat) + dose\ndecay = 1e-6\ndeposition = 1e-6\n"
    "[field.air]\nsteady = yes\ndiffusion = 1 + D\ndecay = 0.1\nreaction = 1e-3 * food\n"
    "[agents.bug]\ncount = founders\ndiffusion = 0.2\nstate.age = 1000\nnext.age = age + 1e-5\n"
    "take.food = 0.1 * air\nspawn.bug = chance(births)\ndie = chance(0.05)\n"
    "[global]\nstate.dose = 0\nnext.dose = 0.5 * dose + 1e-3 * bugs * uniform()\n"
    "[statistic.high]\nof = air\nmethod = percentile\nlevel = 80\naverage = 1\n"
    "[statistic.edge]\nof = food\nat.y = 5\n[receptors.posts]\nfile = posts.csv\naverage = 1.5\n"
    "[output]\nfates = bug\n[telemetry]\nbugs = count(bug)\nfumes = mean(air)\n";

static const char *MARSH_KEYS[] = {
    "parameters.D=0",        "parameters.D=3",           "parameters.first=0",
    "parameters.first=2.5",  "parameters.wall=4",        "parameters.births=0.9",
    "parameters.founders=7", "parameters.gap=2",         "parameters.period=5",
    "define.filler=y",       "run.precision=double",     "run.steps=5",
    "grid.origin=0.25, 0",   "map.heat.between=nearest", "series.rain.between=hold"};

static void write_inputs(double scale) {
    scratch_write("rain.csv", pooled_format("t,rain\n0,1\n1,%g\n3,2\n", 5 * scale));
    scratch_write("posts.csv", "name,x,y\nnear,1,3\nfar,8,4.5\n");
    write_map(
        (NcMap){.is_classic = true,
                .dims = {DIM("time", 0, 2, 6), DIM("y", 0, 7), DIM("x", 0, 6, 13)},
                .values = VALUES(1, 2, 3, 4, 5, 6, scale, 8, NAN, 1, 2, 3, 9, 8, 7, 6, 5, 4)});
}

/* A file that has just changed is never cached. */
static int write_old_inputs(void **state) {
    if (scratch_enter(state)) return -1;
    write_inputs(1);
    return (int)sleep(3);
}

typedef struct {
    const char *keys[MAX_KEYS];
    int key_count;
    double *soil; /* or NULL */
} Changes;

static void apply(Waft *waft, const Changes *changes) {
    for (int i = 0; i < changes->key_count; i++)
        assert_waft(waft, waft_set_key(waft, changes->keys[i]));
    if (changes->soil) assert_waft(waft, waft_set_map(waft, "soil", changes->soil, CELLS));
}

static void restart(Waft *waft, const Changes *changes) {
    assert_waft(waft, waft_reset(waft));
    apply(waft, changes);
    assert_waft(waft, waft_reload(waft));
    assert_waft(waft, waft_start(waft));
}

static void run_keeping_rows(Waft *waft, const double **table, size_t *rows) {
    assert_waft(waft, waft_keep_rows(waft));
    assert_waft(waft, waft_run(waft));
    assert_waft(waft, waft_read_rows(waft, table, rows));
}

enum { MAX_GATHERED = 1 << 14 };

/* Of the marsh, one after another. */
static void read_gathered(Waft *waft, double *to) {
    size_t periods = 0, fates = 0;
    assert_waft(waft, waft_count_periods(waft, "posts", &periods));
    assert_waft(waft, waft_count_fates(waft, "bug", &fates));
    assert_true(periods > 0 && CELLS + 24 + 2 * periods + 2 * fates <= MAX_GATHERED);
    assert_waft(waft, waft_read_statistic(waft, "high", to, CELLS));
    assert_waft(waft, waft_read_statistic(waft, "edge", to += CELLS, 12));
    assert_waft(waft, waft_read_statistic(waft, "food_deposited", to += 12, 12));
    assert_waft(waft, waft_read_receptors(waft, "posts", "food", to += 12, 2 * periods));
    assert_waft(waft, waft_read_fates(waft, "bug", "x", to += 2 * periods, fates));
    assert_waft(waft, waft_read_fates(waft, "bug", "time", to + fates, fates));
}

static void expect_same_gathered(Waft *waft, Waft *fresh) {
    double *got = POOLED_NEW(double, MAX_GATHERED), *want = POOLED_NEW(double, MAX_GATHERED);
    read_gathered(waft, got);
    read_gathered(fresh, want);
    assert_memory_equal(got, want, MAX_GATHERED * sizeof *got);
}

static void expect_fresh_run(Waft *waft, const char *text, const Changes *changes) {
    Waft *fresh = waft_create();
    assert_waft(fresh, waft_set_option(fresh, "output", "none"));
    assert_waft(fresh, waft_set_option(fresh, "simd", "scalar"));
    apply(fresh, changes);
    assert_waft(fresh, waft_load_text(fresh, "s.ini", text));
    assert_waft(fresh, waft_start(fresh));
    const double *want = NULL, *got = NULL;
    size_t wanted_rows = 0, rows = 0;
    run_keeping_rows(fresh, &want, &wanted_rows);
    restart(waft, changes);
    run_keeping_rows(waft, &got, &rows);
    assert_int_equal(waft_digest(waft), waft_digest(fresh));
    assert_int_equal(rows, wanted_rows);
    assert_memory_equal(got, want, rows * (1 + waft_telemetry_count(fresh)) * sizeof *got);
    if (text == MARSH) expect_same_gathered(waft, fresh);
    waft_destroy(fresh);
}

static double *draw_soil(uint64_t *seed) {
    double *soil = POOLED_NEW(double, CELLS);
    for (int i = 0; i < CELLS; i++) soil[i] = test_between(seed, 0.5, 2);
    return soil;
}

static Changes draw_changes(uint64_t *seed) {
    Changes changes = {{pooled_format("run.seed=%d", test_below(seed, 100))},
                       1 + test_below(seed, 5),
                       test_below(seed, 3) ? NULL : draw_soil(seed)};
    for (int i = 1; i < changes.key_count; i++)
        changes.keys[i] = MARSH_KEYS[test_below(seed, COUNT_OF(MARSH_KEYS))];
    return changes;
}

/* Leaves a run open, with pending commands, edits, and an array that is still borrowed. */
static WaftArray *disturb(Waft *waft, uint64_t *seed) {
    WaftArray *food = NULL;
    Changes changes = draw_changes(seed);
    restart(waft, &changes);
    assert_waft(waft, waft_step(waft, test_below(seed, 4)));
    assert_waft(waft, waft_do(waft, "set D 1; set dose 2; add bug x=1 y=3", NULL));
    assert_waft(waft, waft_do(waft, "at 4 add food 1", NULL));
    assert_waft(waft,
                waft_set_map(waft, test_below(seed, 2) ? "soil" : "heat", draw_soil(seed), CELLS));
    assert_waft(waft, waft_borrow(waft, "food", WAFT_WRITABLE, &food));
    return food;
}

static Platform reference(void) { return (Platform){PLATFORM_CPU, "scalar", 1, MODE_LAUNCHES}; }

static void any_history_then_a_reset_gives_the_bits_of_a_fresh_run(void **state) {
    Waft *waft = handle_start(reference(), MARSH, (const char *[]){"simd", "scalar", NULL});
    int64_t first_slots = waft->model.kinds.at[0]->domain.count, most_slots = 0;
    assert_non_null(waft->model.builder.fields.at[0]->carry);
    for (uint64_t seed = 1, round = 0; round < 24; round++) {
        WaftArray *stale = round % 2 ? disturb(waft, &seed) : NULL;
        Changes changes = draw_changes(&seed);
        expect_fresh_run(waft, MARSH, &changes);
        if (waft->model.kinds.at[0]->domain.count > most_slots)
            most_slots = waft->model.kinds.at[0]->domain.count;
        if (stale)
            memset(waft_array_data(stale), 0xff, CELLS * sizeof(float)); /* still allocated */
        waft_array_release(stale);
    }
    assert_true(most_slots > 2 * first_slots);
    waft_destroy(waft);
}

static void so_does_any_scenario(void **state) {
    for (uint64_t seed = 0; seed < 6; seed++) {
        const char *text = random_small_scenario(seed);
        Waft *waft = handle_start(reference(), text, NULL);
        assert_waft(waft, waft_run(waft));
        expect_fresh_run(waft, text,
                         &(Changes){{"parameters.p=0.375", "run.seed=77"}, .key_count = 2});
        waft_destroy(waft);
    }
}

static void other_parameters_need_no_other_back_end_or_kernel(void **state) {
    static const char POND[] = "[run]\ndt = 1\nsteps = 80\n[grid]\ncells = 8\n[parameters]\n"
                               "k = 1 / 64\n[field.c]\ninitial = k * uniform()\ndecay = k\n";
    Platform platforms[PLATFORMS_MAX];
    int count = handle_platforms(platforms);
    for (const Platform *platform = platforms + 1; platform < platforms + count; platform++) {
        Waft *waft = handle_start(*platform, POND, NULL);
        assert_waft(waft, waft_run(waft));
        const Backend *backend = waft->backend;
        size_t kernels = waft->kept.kernel_table.count;
        expect_fresh_run(waft, POND,
                         &(Changes){{"parameters.k=0.03", "run.seed=2"}, .key_count = 2});
        assert_ptr_equal(waft->backend, backend);
        assert_int_equal(waft->simulation.mode, platform->mode);
        assert_true(kernels > 0);
        assert_int_equal(waft->kept.kernel_table.count, kernels);
        waft_destroy(waft);
    }
}

static void a_trial_leaves_the_run_alone(void **state) {
    Waft *waft = handle_start(reference(), MARSH, NULL),
         *fresh = handle_start(reference(), MARSH, NULL);
    for (int step = 0; step < 4; step++) {
        Waft *trial = waft_create();
        assert_waft(trial, waft_prepare_trial(trial, waft));
        assert_waft(trial, waft_set_key(trial, step % 2 ? "parameters.D=-" : "parameters.D=2"));
        assert_int_equal(waft_reload(trial), step % 2 ? WAFT_BAD_INPUT : WAFT_OK);
        waft_destroy(trial);
        assert_waft(waft, waft_step(waft, 1));
    }
    assert_waft(waft, waft_run(waft));
    assert_waft(fresh, waft_run(fresh));
    assert_int_equal(waft_digest(waft), waft_digest(fresh));
    waft_destroy(fresh);
    waft_destroy(waft);
}

static void a_refusal_leaves_a_handle_that_can_be_reset(void **state) {
    Waft *waft = waft_create();
    assert_int_equal(waft_reset(waft), WAFT_BAD_INPUT);
    assert_int_equal(waft_reload(waft), WAFT_BAD_INPUT);
    waft_destroy(waft);

    waft = handle_start(reference(), MARSH, NULL);
    WaftController *controller = waft_controller_create(waft, 1);
    assert_int_equal(waft_reset(waft), WAFT_BAD_INPUT);
    assert_waft(waft, waft_step(waft, 1));
    waft_controller_destroy(controller);
    static const char *const BAD[] = {"parameters.founders=-1", "parameters.first=1e38"};
    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        assert_waft(waft, waft_reset(waft));
        assert_int_equal(waft_set_option(waft, "threads", "2"), WAFT_BAD_INPUT);
        assert_waft(waft, waft_set_key(waft, BAD[i]));
        assert_int_equal(waft_reload(waft), i ? WAFT_OK : WAFT_BAD_INPUT);
        assert_int_equal(waft_run(waft), WAFT_BAD_INPUT);
        expect_fresh_run(waft, MARSH, &(Changes){0});
    }
    waft_destroy(waft);
}

static void an_input_is_read_again_only_if_it_has_changed(void **state) {
    Waft *waft = handle_start(reference(), MARSH, NULL);
    restart(waft, &(Changes){0});
    char events[4096];
    int watcher = inotify_init1(IN_NONBLOCK);
    assert_true(inotify_add_watch(watcher, "rain.csv", IN_ACCESS) >= 0);
    restart(waft, &(Changes){{"parameters.D=2"}, .key_count = 1});
    assert_int_equal(read(watcher, events, sizeof events), -1);
    write_inputs(2);
    restart(waft, &(Changes){0});
    assert_true(read(watcher, events, sizeof events) > 0);
    close(watcher);
    expect_fresh_run(waft, MARSH, &(Changes){0});
    waft_destroy(waft);
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_history_then_a_reset_gives_the_bits_of_a_fresh_run),
        cmocka_unit_test(so_does_any_scenario),
        cmocka_unit_test(other_parameters_need_no_other_back_end_or_kernel),
        cmocka_unit_test(a_trial_leaves_the_run_alone),
        cmocka_unit_test(a_refusal_leaves_a_handle_that_can_be_reset),
        cmocka_unit_test(an_input_is_read_again_only_if_it_has_changed), /* last: it changes them */
    };
    return cmocka_run_group_tests(tests, write_old_inputs, scratch_leave);
}
