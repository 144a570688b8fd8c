/* test_laying.c: what a source gives in a step lies along the wind. */
#include "tests/support/model.h"

#define RUN "[run]\ndt = %.17g\nsteps = %d\norder = %d\n"
#define SOURCE "[source.s]\nfield = c\n"

/* The limiter rounds the ends of each step's stretch, which leaves ripples of up to 4%. The first
   cell has no room upwind, and the second wind is half the field's own velocity. */
static void a_plume_is_even_at_any_courant_number(void **state) {
    uint64_t seed = 1;
    for (int i = 0; i < 24; i++) {
        double courant = exp(test_between(&seed, -1, 4)), from = test_between(&seed, 0, i % 3 * 3);
        const Outcome *out = model_run_reference(
            RUN "[grid]\ncells = 40\nboundary = open\n[wind]\nu = %g\n[field.c]\nvelocity.x = %g\n"
                "budget = yes\n" SOURCE "position = %.17g\nrate = 1\n",
            courant, 2 + (int)(60 / courant), 1 + i % 2, i < 12 ? 1 : 0.5, i < 12 ? 0 : 0.5, from);
        for (int cell = 10; cell < 40; cell++) assert_near(outcome_last(out, "c")[cell], 1, 0.04);
        double given = courant * (double)out->steps;
        assert_near(outcome_telemetry(out, "c_sources"), given, 1e-6 * given);
        assert_near(outcome_telemetry(out, "c_residual"), 0, 1e-6 * given);
    }
}

static void a_puff_is_where_the_wind_has_taken_it(void **state) {
    for (int i = 0; i < 8; i++) {
        double speed = i & 2 ? 12 : 0.5, start = i & 4 ? 0.2 : 0.9;
        const Outcome *out = model_run_reference(
            RUN "[grid]\ncells = 30\nboundary = periodic\n[wind]\nu = %g\n[field.c]\n" SOURCE
                "position = 2.5\nrate = 1000 * (t >= %g and t < %g + 0.001)\n"
                "[telemetry]\nmiddle = total(c * x)\n",
            1.0, 1, 1 + i % 2, speed, start, start);
        /* At order 2 the limiter shifts a puff that is one cell wide. */
        assert_near(outcome_telemetry(out, "middle"), 2.5 + speed * (1 - start - 0.0005),
                    i % 2 ? 0.15 : 1e-5);
    }
}

/* Each step's release lies half a step's travel downwind, and then rides the later winds. */
static void a_wind_or_a_rate_that_changes_now_and_then_is_followed(void **state) {
    const double speeds[] = {2, 2, 4, 4, 4, 4, 2, 2}, rates[] = {1, 1, 1, 3, 3, 3, 3, 3};
    double moment = 0, travel = 0;
    for (int step = 7; step >= 0; travel += speeds[step--])
        moment += rates[step] * (2.5 + speeds[step] / 2 + travel);
    for (const char *const *speed = WORDS("speed(step)", "carrier"); *speed; speed++) {
        const char *text = pooled_format(
            HEAD(8, "40") "boundary = periodic\n[define]\nspeed(k) = 2 + 2 * (k >= 2 and k < 6)\n"
                          "[field.carrier]\nadvection = none\ninitial = 2\n"
                          "update = speed(step + 1)\n[field.c]\nvelocity.x = %s\n" SOURCE
                          "position = 2.5\nrate = 1 + 2 * (step >= 3)\n"
                          "[telemetry]\nmoment = total(c * x)\n",
            *speed);
        const Outcome *out = model_run_on(PLATFORMS_CUDA_TEXT, (TestScenario){.text = text});
        assert_near(outcome_telemetry(out, "moment"), moment, 1e-4);
    }
}

/* A radian of a circle of radius 12 has the centroid 12 (sin 1, 1 - cos 1). The midpoint method
   errs by about the square of a substep's angle, 1/24. */
static void a_plume_follows_a_curved_wind(void **state) {
    const Outcome *out = model_run(HEAD(
        1, "32, 32") "origin = -16, -16\nboundary = open\n[wind]\nu = -y\nv = x\n[field.c]\n" SOURCE
                     "position = 12, 0\nrate = 1\n"
                     "[telemetry]\neast = total(c * x)\nnorth = total(c * y)\n");
    assert_near(outcome_telemetry(out, "east"), 12 * sin(1), 0.01);
    assert_near(outcome_telemetry(out, "north"), 12 * (1 - cos(1)), 0.01);
}

/* Each layer's plume has the level share / u, with the mean u of the layer. */
static void each_layer_of_a_sheared_wind_has_an_even_plume(void **state) {
    const Outcome *out =
        model_run(HEAD(12, "30, 3") "boundary.x = open\n[wind]\nu = 3 + 3 * y^2\n[field.c]\n" SOURCE
                                    "position = 1.5, 0.75\nrate = 1\n");
    for (int x = 3; x < 30; x++) {
        assert_near(outcome_last(out, "c")[x], 0.75 / 4, 1e-4);
        assert_near(outcome_last(out, "c")[30 + x], 0.25 / 10, 1e-4);
    }
}

static void what_blows_out_within_the_step_is_gone(void **state) {
    const Outcome *out =
        model_run(HEAD(1, "8") "boundary = open\n[wind]\nu = -10\n[field.c]\nbudget = yes\n" SOURCE
                               "position = 2.5\nrate = 1\n");
    assert_near(outcome_telemetry(out, "c_total"), 0.25, 1e-6);
    assert_near(outcome_telemetry(out, "c_sources"), 1, 1e-6);
    assert_near(outcome_telemetry(out, "c_boundary"), -0.75, 1e-6);
}

static void no_wind_takes_a_release_through_a_solid(void **state) {
    uint64_t seed = 2;
    for (int i = 0; i < 20; i++) {
        const Outcome *out = model_run_reference(
            RUN "[grid]\ncells = 12, 12\nboundary = periodic\n"
                "solid = round(abs(x - 6.5) + abs(y - 6.5)) == 4\n[wind]\nu = %g\nv = %g\n"
                "[field.c]\n" SOURCE "position = %g, %g\nrate = 1\n[telemetry]\nall = total(c)\n"
                "outside = total(c * (abs(x - 6.5) + abs(y - 6.5) > 4))\n",
            1.0, 1, 1 + i % 2, test_between(&seed, -15, 15), test_between(&seed, -15, 15),
            test_between(&seed, 5, 8), test_between(&seed, 5, 8));
        assert_near(outcome_telemetry(out, "all"), 1, 1e-5);
        assert_exactly(outcome_telemetry(out, "outside"), 0);
    }
}

/* With the rate sin t and decay 1, the amount is (sin t - cos t + exp(-t)) / 2. */
static void order_2_is_second_order(void **state) {
    double errors[3];
    for (int k = 0; k < 3; k++) {
        const Outcome *out = model_run_reference(
            RUN "precision = double\n[grid]\ncells = 60\nboundary = open\n[wind]\nu = 8\n"
                "[field.c]\ndecay = 1\n" SOURCE "position = 10\nrate = sin(t)\n"
                "[telemetry]\namount = total(c)\n",
            0.5 / (1 << k), 4 << k, 2);
        errors[k] = outcome_telemetry(out, "amount") - (sin(2) - cos(2) + exp(-2)) / 2;
    }
    assert_near(errors[0] / errors[1], 4, 0.2);
    assert_near(errors[1] / errors[2], 4, 0.2);
}

/* The ground-level value of a line source at height h is exp(-h^2 / s) 2 / (u sqrt(pi s)), with
   s = 4 D x / u. On cells of 10 m the ratio of the first two stacks must still be right. */
static void the_ground_feels_a_stacks_true_height(void **state) {
    const double heights[] = {19.9, 20, 29.9}, s = 4 * 1.33 * 500 / 5;
    double coarse[3];
    for (int i = 0; i < 6; i++) {
        double h = heights[i % 3], want = exp(-h * h / s) * 2 / (5 * sqrt(M_PI * s));
        const char *text = pooled_format(
            "[run]\ndt = 2\nsteps = 60\n[grid]\ncells = 55, %d\nsize = 550, 100\norigin = -15, 0\n"
            "boundary.x = open\n[wind]\nu = 5\n[field.c]\ndiffusion.y = 1.33\n" SOURCE
            "position = 0, %g\nrate = 1\n[telemetry]\nground = sample(c, 500, 0)\n",
            i < 3 ? 10 : 40, h);
        double ground = outcome_telemetry(model_run_reference("%s", text), "ground");
        if (i < 3) coarse[i] = ground;
        else assert_near(ground, want, 0.02 * want);
    }
    assert_near(coarse[0] / coarse[1], exp((20 * 20 - 19.9 * 19.9) / s), 0.002);
}

static void all_platforms_agree(void **state) {
    const char *text =
        "[run]\ndt = 1\nsteps = 4\norder = 2\n[grid]\ncells = 7, 6, 40\nboundary = open\n"
        "boundary.z = periodic\nsolid = hypot(x - 3, y - 3, z - 13) < 2\n"
        "[map.m]\nvalue = sin(z / 3)\n[wind]\nu = m\nw = 5 + m\n"
        "[field.c]\nbudget = yes\ndiffusion = 0.1\n[field.d]\nadvection = linear\n"
        "velocity.y = ddy(c)\n" SOURCE "position = 3.2, 2.9, 16\nradius = 1.6\nrate = 1\n"
        "[source.ship]\nfield = d\nposition = 6, 1 + t, 35 + 7 * t\nrate = t < 2.5\n";
    const Outcome *out = model_run_on(PLATFORMS_EMULATED, (TestScenario){.text = text});
    assert_near(outcome_telemetry(out, "c_sources"), 4, 1e-5);
    assert_near(outcome_telemetry(out, "c_residual"), 0, 1e-5);
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plume_is_even_at_any_courant_number),
        cmocka_unit_test(a_puff_is_where_the_wind_has_taken_it),
        cmocka_unit_test(a_wind_or_a_rate_that_changes_now_and_then_is_followed),
        cmocka_unit_test(a_plume_follows_a_curved_wind),
        cmocka_unit_test(each_layer_of_a_sheared_wind_has_an_even_plume),
        cmocka_unit_test(what_blows_out_within_the_step_is_gone),
        cmocka_unit_test(no_wind_takes_a_release_through_a_solid),
        cmocka_unit_test(order_2_is_second_order),
        cmocka_unit_test(the_ground_feels_a_stacks_true_height),
        cmocka_unit_test(all_platforms_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
