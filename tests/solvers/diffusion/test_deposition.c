/* test_deposition.c: [field] deposition, and the amounts that it leaves. */
#include "tests/support/model.h"

static void a_mixed_layer_empties_exponentially(void **state) {
    const Outcome *out = model_run_reference(HEAD(50, "3, 1") "size = 6, 2\n[field.c]\n"
                                                              "initial = 4\ndeposition = 0.01\n");
    assert_near(outcome_last(out, "c")[1], 4 * exp(-0.25), 0.003);
    assert_near(outcome_last(out, "c_deposited")[1], 8 * (1 - exp(-0.25)), 0.006);
    assert_exactly(outcome_first(out, "c_deposited")[1], 0);
}

static void a_fast_deposition_takes_no_more_than_there_is(void **state) {
    const Outcome *out =
        model_run_reference(HEAD(3, "3, 6") "[field.c]\ninitial = 4\ndeposition = 500\n");
    assert_near(outcome_last(out, "c")[1], 0, 1e-5);
    assert_near(outcome_last(out, "c_deposited")[1], 4, 1e-5);
    assert_exactly(outcome_last(out, "c")[4], 4);
}

static void roofs_and_ledges_count_in_their_column(void **state) {
    const Outcome *out = model_run_on(
        PLATFORMS_EMULATED,
        (TestScenario){.text =
                           HEAD(1, "3, 9") "solid = x < 1 and y < 2 or x > 2 and floor(y) == 5\n"
                                           "[field.c]\ninitial = 1\ndeposition = 0.001\n"
                                           "[telemetry]\nall = total(x * c_deposited)\n"});
    for (int x = 0; x < 3; x++)
        assert_near(outcome_last(out, "c_deposited")[x], x == 2 ? 0.002 : 0.001, 2e-6);
}

/* The flux through the column is 1 / (1 / v + depth / D), down to the lowest cell's centre. */
static void a_steady_column_has_resistances_in_series(void **state) {
    const Outcome *out = model_run_reference(
        HEAD(2, "20") "size = 10\nboundary.x_max = fixed(1)\n[field.c]\nsteady = yes\n"
                      "diffusion = 2\ndeposition = 0.5\n");
    assert_near(outcome_last(out, "c_deposited")[0], 2 / (2 + 9.75 / 2), 1e-4);
}

static void what_the_air_loses_lies_on_the_ground_with_every_integrator(void **state) {
    const char *const runs[] = {"", "order = 2", "tolerance = none", "precision = double"},
                      *const fields[] = {"diffusion = 0.1",
                                         "diffusion = 3\nsubsteps = 2",
                                         "diffusion = 400",
                                         "diffusion = 1e6",
                                         "diffusion = 0.2 + c^2",
                                         "diffusion = 0.2\ndiffusion.xy = 0.1",
                                         "diffusion = 0.1\nreaction = -0.3 * c^2",
                                         "diffusion = 0.1\nreaction = -40 * c^3\ndecay = 0.1",
                                         "diffusion = 2\nreaction = 0.1 * laplacian(c)",
                                         "velocity.y = -0.3",
                                         "diffusion = 2\n[agents.a]\ncount = 9\ntake.c = 0.5 * c"};
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        for (size_t k = 0; k < COUNT_OF(fields); k++) {
            if (i == 2 && k == 7) continue; /* too stiff for a plain step */
            const Outcome *out = model_run_reference(
                "[run]\ndt = 1\nsteps = 4\n%s\n[grid]\ncells = 5, 7\nsize = 10, 3.5\n"
                "solid = floor(x / 2) == 1 and y < 1\n[field.c]\ninitial = 1 + uniform()\n"
                "deposition = 0.1 + 0.01 * x\nbudget = yes\n%s\n[telemetry]\nleft = total(c)\n",
                runs[i], fields[k]);
            double deposited = 0;
            for (int x = 0; x < 5; x++) deposited += 2 * outcome_last(out, "c_deposited")[x];
            if (!(deposited > 0.3) ||
                fabs(deposited + outcome_telemetry(out, "c_boundary")) > 1e-4 * deposited ||
                fabs(outcome_telemetry(out, "c_residual")) > 1e-3)
                fail_msg("%s, %s: %g is deposited; the budget has %g and %g", runs[i], fields[k],
                         deposited, outcome_telemetry(out, "c_boundary"),
                         outcome_telemetry(out, "c_residual"));
        }
}

static void a_negative_speed_is_refused(void **state) {
    assert_refused(HEAD(1, "4") "[field.c]\ndeposition = -0.01\n",
                   "s.ini:7:", "towards the ground");
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mixed_layer_empties_exponentially),
        cmocka_unit_test(a_fast_deposition_takes_no_more_than_there_is),
        cmocka_unit_test(roofs_and_ledges_count_in_their_column),
        cmocka_unit_test(a_steady_column_has_resistances_in_series),
        cmocka_unit_test(what_the_air_loses_lies_on_the_ground_with_every_integrator),
        cmocka_unit_test(a_negative_speed_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
