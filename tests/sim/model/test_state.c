/* test_state.c: the state registry lists all that persists from step to step. */
#include "sim/checkpoint/save.h"
#include "tests/support/model.h"
#include "tests/support/random_scenario.h"

/* Has a budget, a density, a fractional arrival, births, deaths and last.* */
static const char MEADOW[] =
    HEAD(12, "9, 7") "[parameters]\ngrowth = 0.3\n"
                     "[field.grass]\ninitial = 1 + uniform()\ndiffusion = 0.1\ndecay = 0.01\n"
                     "reaction = growth\nbudget = yes\n"
                     "[density.herd]\nagents = sheep\n"
                     "[agents.sheep]\ncount = 40\narrive = 0.37\nstate.fat = uniform()\n"
                     "diffusion = 0.4\nvelocity.x = -0.01 * ddx(herd)\ntake.grass = 0.01\n"
                     "next.fat = fat + taken.grass - 0.1 * last.spawned.sheep\n"
                     "spawn.sheep = chance(0.2)\ndie = chance(0.05)\n";

typedef struct {
    Model model;
    Simulation simulation;
    Diag diag;
} OpenModel;

static void open_model(OpenModel *out, const char *text) {
    const Platform reference = {PLATFORM_CPU, "scalar", 1};
    model_load(&out->model, (TestScenario){.text = text}, &out->diag);
    bool single = out->model.builder.plan.precision == PRECISION_SINGLE;
    assert_ok(simulation_open(&out->simulation, &out->model, platform_open(reference, single),
                              reference.mode, &out->diag),
              out->diag);
}

static void close_model(OpenModel *open) {
    simulation_close(&open->simulation);
    model_free(&open->model);
}

static void run_to(OpenModel *open, int64_t step) {
    Simulation *simulation = &open->simulation;
    assert_ok(simulation_advance(simulation, step, &open->diag) &&
                  simulation_measure(simulation, &open->diag) &&
                  simulation_digest(simulation, &open->diag),
              open->diag);
}

static void unregister(StateRegistry *registry, const char *name) {
    size_t kept = 0;
    for (size_t i = 0; i < registry->count; i++)
        if (strcmp(registry->at[i].name, name) != 0) registry->at[kept++] = registry->at[i];
    assert_int_equal(kept + 1, registry->count);
    registry->count = kept;
}

/* Copies a run's state into a new model halfway, except for the entry `omitted` unless that is
   NULL. Returns whether the two runs end with the same digest and telemetry. */
static bool copy_ends_the_same(const char *text, const char *omitted) {
    OpenModel original, copy;
    Checkpoint saved;
    open_model(&original, text);
    open_model(&copy, text);
    if (omitted) unregister(&copy.model.state, omitted);
    int64_t steps = original.model.clock.steps;
    run_to(&original, (steps + 1) / 2);
    assert_ok(checkpoint_save_in_memory(&saved, &original.simulation, &copy.diag) &&
                  checkpoint_restore(&saved, &copy.simulation, &copy.diag),
              copy.diag);
    checkpoint_close(&saved);
    run_to(&original, steps);
    run_to(&copy, steps);
    bool same = copy.simulation.digest == original.simulation.digest &&
                memcmp(copy.simulation.telemetry, original.simulation.telemetry,
                       original.model.telemetry.count * sizeof(double)) == 0;
    close_model(&original);
    close_model(&copy);
    return same;
}

static void a_copied_state_continues_with_the_same_bits_in_a_new_model(void **state) {
    assert_true(copy_ends_the_same(MEADOW, NULL));
    int run = 0;
    for (uint64_t seed = 13; seed <= 24; seed++) {
        const char *text = random_small_scenario(seed);
        /* A random wind may be too wild for agents to drift in. */
        if (model_try(PLATFORMS_REFERENCE, (TestScenario){.text = text})->diag.kind != DIAG_NONE)
            continue;
        run++;
        if (copy_ends_the_same(text, NULL)) continue;
        test_scenario_print((TestScenario){.text = text});
        fail_msg("the scenario of seed %d has state that is not registered", (int)seed);
    }
    assert_true(run >= 10);
}

/* The drop in the last step passes the screen, but not the full test. */
static void the_samples_for_screening_are_state(void **state) {
    const char *text = HEAD(
        2, "256, 256") "[field.c]\ninitial = 1\nreaction = 0.4 * (1 - c) - 0.5 * (step == 1)\n";
    assert_true(copy_ends_the_same(text, NULL));
    assert_false(copy_ends_the_same(text, "screening/c/passed"));
}

/* Shows that the test above detects an omission. */
static void a_copied_state_diverges_if_an_entry_is_not_registered(void **state) {
    for (const char *const *name =
             WORDS("step", "field/grass", "budget/grass/decay", "arrive/sheep", "densities");
         *name; name++)
        if (copy_ends_the_same(MEADOW, *name)) fail_msg("omitting %s went unnoticed", *name);
}

/* Existing checkpoints and digests depend on this list. A * marks what enters the digest. */
static void the_entries_have_the_names_types_and_order_of_the_checkpoint_format(void **state) {
    Model model;
    Diag diag;
    const char *list = "";
    model_load(&model, (TestScenario){.text = MEADOW}, &diag);
    for (size_t i = 0; i < model.state.count; i++) {
        const StateEntry *entry = &model.state.at[i];
        if (entry->storage == STATE_DERIVED) continue;
        list = pooled_format("%s%s:%c%s ", list, entry->name, entry->type,
                             entry->in_digest ? "*" : "");
    }
    assert_string_equal(
        list, "parameter/growth:d step:i stopped:i newcomers:i field/grass:f* "
              "budget/grass/first:d budget/grass/sources:i budget/grass/agents:i "
              "budget/grass/reaction:i budget/grass/decay:i "
              "budget/grass/boundary:i agents/sheep/id:i agents/sheep/x:d* "
              "agents/sheep/y:d* agents/sheep/fat:f* "
              "agents/sheep/last.spawned.sheep:f agents/sheep/carry/fat:f arrive/sheep:d ");
    model_free(&model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copied_state_continues_with_the_same_bits_in_a_new_model),
        cmocka_unit_test(the_samples_for_screening_are_state),
        cmocka_unit_test(a_copied_state_diverges_if_an_entry_is_not_registered),
        cmocka_unit_test(the_entries_have_the_names_types_and_order_of_the_checkpoint_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
