/* test_cell_supply.c: what agents emit and faces supply lies along the wind. */
#include "tests/support/model.h"

#include <string.h>

#define RUN "[run]\ndt = %.17g\nsteps = %d\norder = %d\n"
#define CHANNEL "[grid]\ncells = 40\nboundary = open\n"
#define EMITTER "[agents.a]\ncount = 1\nposition.x = %.17g\nemit.c = 1\n"

/* A rate of 1 in a wind of 1 gives a level of 1, and the limiter leaves ripples of up to 6%. */
static void plumes_are_even_at_any_courant_number(void **state) {
    uint64_t seed = 1;
    for (int i = 0; i < 40; i++) {
        double courant = exp(test_between(&seed, -1, i < 16 ? 1 : 4));
        bool backwards = i & 2;
        const Outcome *out = model_run_reference(
            RUN CHANNEL "[wind]\nu = %d\n[field.c]\nbudget = yes\n"
                        "[field.d]\nbudget = yes\nboundary.x_%s = flux(1)\n" EMITTER,
            courant, 2 + (int)(60 / courant), 1 + i % 2, backwards ? -1 : 1,
            backwards ? "max" : "min", fabs(40 * backwards - test_between(&seed, 0.01, 5)));
        for (int k = 10; k < 40; k++) {
            assert_near(outcome_last(out, "c")[backwards ? 39 - k : k], 1, 0.06);
            assert_near(outcome_last(out, "d")[backwards ? 39 - k : k], 1, 0.06);
        }
        double given = courant * (double)out->steps;
        assert_near(outcome_telemetry(out, "c_agents"), given, 1e-6 * given);
        assert_near(outcome_telemetry(out, "c_residual"), 0, 1e-6 * given);
        assert_near(outcome_telemetry(out, "d_residual"), 0, 1e-6 * given);
    }
}

/* The emitter's own cell goes from 1.125 to 0.5, and so changes by about 0.05 between two runs. */
static void nothing_jumps_as_the_courant_number_rises(void **state) {
    const double *before = NULL;
    for (int i = 0; i < 24; i++) {
        const double *level =
            outcome_last(model_run_reference(RUN CHANNEL "[wind]\nu = 1\n[field.c]\n" EMITTER,
                                             1 + i * 0.025, 20, 1, 2.5),
                         "c");
        for (int cell = 0; before && cell < 12; cell++)
            assert_near(level[cell], before[cell], 0.07);
        before = level;
    }
}

/* Gains that are evenly spread in age have moved half as far as the wind. */
static void solids_supply_along_the_wind(void **state) {
    const Outcome *out = model_run_reference(
        HEAD(1, "30, 6, 5") "boundary.x = periodic\nsolid = z < 1\n[wind]\nu = 8\n[field.c]\n"
                            "boundary.solid = flux(2 * (abs(x - 4.5) < 1))\n[telemetry]\n"
                            "all = total(c)\nmiddle = total(c * x) / total(c)\ntop = highest(c)\n");
    assert_near(outcome_telemetry(out, "all"), 6 * 2, 1e-5);
    assert_near(outcome_telemetry(out, "middle"), 4.5 + 4, 1e-5);
    assert_near(outcome_telemetry(out, "top"), 2.0 / 8, 1e-6);
}

/* The level is a / (u + b). The feedback acts on one cell of each step's stretch. */
static void a_slow_feedback_leaves_the_supply_to_the_wind(void **state) {
    const Outcome *out = model_run_reference(
        RUN CHANNEL "[wind]\nu = 1\n[field.c]\nboundary.x_min = flux(0.002 * (500 - c))\n", 10.0, 8,
        1);
    for (int cell = 1; cell < 40; cell++) assert_near(outcome_last(out, "c")[cell], 1, 0.02);
}

/* A strip of ground brings the air above it towards 1, and never past it. */
static void no_feedback_is_overshot(void **state) {
    const char *forms[] = {"k * (1 - c)", "k - k * c", "k - k * c^2", "k - k * min(c, 1)"};
    uint64_t seed = 2;
    for (int i = 0; i < 32; i++) {
        const Outcome *out = model_run_reference(
            HEAD(6, "40, 1") "boundary.x = open\n[parameters]\nk = %g\n[wind]\nu = %g\n[field.c]\n"
                             "budget = yes\nboundary.y_min = flux((x < 15) * (%s))\n",
            exp(test_between(&seed, -2, 3)), test_between(&seed, 8, 15), forms[i % 4]);
        for (int cell = 0; cell < 40; cell++)
            assert_near(outcome_last(out, "c")[cell], 0.5, 0.5 + 0.02);
        assert_near(outcome_telemetry(out, "c_residual"), 0, 1e-4);
    }
}

/* With the rate sin t and decay 1, the amount is (sin t - cos t + exp(-t)) / 2. */
static void order_2_is_second_order(void **state) {
    double errors[2];
    for (int k = 0; k < 2; k++) {
        const Outcome *out = model_run_reference(
            RUN "precision = double\n[grid]\ncells = 80, 1\nboundary.x = open\n[wind]\nu = 16\n"
                "[field.c]\ndecay = 1\nboundary.y_min = flux(sin(t) * (abs(x - 10.5) < 1))\n"
                "[telemetry]\namount = total(c)\n",
            0.25 / (1 << k), 8 << k, 2);
        errors[k] = outcome_telemetry(out, "amount") - (sin(2) - cos(2) + exp(-2)) / 2;
    }
    assert_near(errors[0] / errors[1], 4, 0.2);
}

static void a_slow_wind_adds_no_kernel(void **state) {
    Backend gpu = platform_stub_gpu();
    for (int fast = 0; fast < 2; fast++) {
        const char *text = pooled_format(
            HEAD(1, "8, 8") "boundary = open\n[wind]\nu = %g + 0.3 * sin(y + t)\n[field.c]\n"
                            "boundary.y_min = flux(1)\n" EMITTER,
            0.8 + fast, 2.5);
        const char *kernels = model_kernels((TestScenario){.text = text}, &gpu);
        assert_int_equal(strstr(kernels, "trace_next") != NULL, fast);
    }
}

/* Its storage grows with what is laid. */
static void a_large_grid_is_laid_too(void **state) {
    const Outcome *out = model_run(
        HEAD(2, "1100, 1000") "boundary = periodic\n[wind]\nu = 4\n[field.c]\n[agents.a]\n"
                              "count = 500\nposition.x = 0.5\nposition.y = 2 * id\nemit.c = 1\n"
                              "[telemetry]\nall = total(c)\ntop = highest(c)\n");
    assert_near(outcome_telemetry(out, "all"), 1000, 1e-3);
    assert_near(outcome_telemetry(out, "top"), 0.25, 1e-6);
}

/* The wind is slow in the first and the last step, and the second lays only a part. */
static void all_platforms_agree(void **state) {
    const char *text =
        "[run]\ndt = 1\nsteps = 4\norder = 2\n[grid]\ncells = 6, 5, 40\nboundary = open\n"
        "boundary.z = periodic\nsolid = hypot(x - 3, y - 3, z - 13) < 2\n"
        "[map.m]\nvalue = sin(z / 3)\n[wind]\nw = (5 + m) * if(step == 2, 1, 0.1 + 0.12 * (step == "
        "1))\n"
        "[field.c]\nbudget = yes\nboundary.solid = flux(1 - 0.1 * c)\nvelocity.x = 0.5\n"
        "[agents.a]\ncount = 50\nvelocity.z = 3\nemit.c = 2\n";
    const Outcome *out = model_run_on(PLATFORMS_EMULATED, (TestScenario){.text = text});
    assert_near(outcome_telemetry(out, "c_agents"), 400, 1e-4);
    assert_near(outcome_telemetry(out, "c_residual"), 0, 1e-4);
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plumes_are_even_at_any_courant_number),
        cmocka_unit_test(nothing_jumps_as_the_courant_number_rises),
        cmocka_unit_test(solids_supply_along_the_wind),
        cmocka_unit_test(a_slow_feedback_leaves_the_supply_to_the_wind),
        cmocka_unit_test(no_feedback_is_overshot),
        cmocka_unit_test(order_2_is_second_order),
        cmocka_unit_test(a_slow_wind_adds_no_kernel),
        cmocka_unit_test(a_large_grid_is_laid_too),
        cmocka_unit_test(all_platforms_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
