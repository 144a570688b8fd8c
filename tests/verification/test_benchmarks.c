/* test_benchmarks.c: whole models, against theory and measurement. */
#include "tests/verification/figures.h"

static const Outcome *run_scenario(const char *name) {
    return model_run_on(PLATFORMS_FASTEST,
                        (TestScenario){.path = pooled_format(SCENARIOS "/%s.ini", name)});
}

/* The plume is symmetric in y, so the grid holds one half of it, with half of the source. */
static void a_point_source_gives_the_gaussian_plume(void **state) {
    const char *text = "[run]\ndt = 1\nduration = 110\norder = 2\n"
                       "[grid]\ncells = 106, 72, 108\nsize = 530, 36, 48\norigin = -12.5, 0, 0\n"
                       "boundary.x = open\n[wind]\nu = 5\n"
                       "[field.c]\ndiffusion.y = 1\ndiffusion.z = 1\n"
                       "[source.stack]\nfield = c\nposition = 0, 0, 10\nrate = 1 / 2\n"
                       "[telemetry]\nat_50 = sample(c, 50, 0, 0)\nat_125 = sample(c, 125, 0, 0)\n"
                       "at_500 = sample(c, 500, 0, 0)\n";
    const Outcome *out = model_run_on(PLATFORMS_FASTEST, (TestScenario){.text = text});
    const int distances[] = {50, 125, 500};
    for (size_t i = 0; i < COUNT_OF(distances); i++) {
        double x = distances[i], want = exp(-5 * 10 * 10 / (4 * x)) / (2 * M_PI * x);
        expect_figure(pooled_format("Point source: on the ground, %g downwind", x),
                      outcome_telemetry(out, pooled_format("at_%g", x)), want, 0.02);
    }
}

/* Sums along the arcs of Table 5.2 in Barad (1958). Irwin's 3183 at 50 m comes from a transcription
   that has 310 at post 42, for the report's 210. */
static void prairie_grass_is_within_a_factor_of_two(void **state) {
    const Outcome *out = run_scenario("prairie-grass");
    const double measured[] = {3008, 1871, 1013, 526, 285};
    for (size_t i = 0; i < COUNT_OF(measured); i++) {
        int arc = 50 << i;
        double got = outcome_telemetry(out, pooled_format("arc_%d", arc));
        print_message("| Prairie Grass run 21 at %d m, mg/m² | %g | %.0f | a factor of 2 | |\n",
                      arc, measured[i], got);
        assert_near(log2(got / measured[i]), 0, 1);
    }
}

/* The references are from prairie_grass_reference.py. */
static void prairie_grass_follows_the_stability(void **state) {
    const struct {
        int obukhov;
        double at_50, at_800;
    } cases[] = {{10, 2628.8, 693.4}, {-10, 1585.8, 53.3}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *length = pooled_format("parameters.obukhov_m=%d", cases[i].obukhov),
                   *name = pooled_format("Its scenario with L = %d m", cases[i].obukhov);
        const Outcome *out = model_run_on(
            PLATFORMS_FASTEST, (TestScenario){.path = SCENARIOS "/prairie-grass.ini",
                                              .sets = WORDS(length, "parameters.roughness=0.006")});
        expect_figure(pooled_format("%s, at 50 m", name), outcome_telemetry(out, "arc_50"),
                      cases[i].at_50, 0.03);
        expect_figure(pooled_format("%s, at 800 m", name), outcome_telemetry(out, "arc_800"),
                      cases[i].at_800, 0.03);
    }
}

static void barkleys_spiral_has_its_period(void **state) {
    expect_figure("Barkley's spiral: period",
                  outcome_telemetry(run_scenario("barkley-spiral"), "period"), 3.418, 0.01);
}

/* Krogh's exact profile is imposed on the grid's outer faces. The staircase wall makes the error
   first order. */
static void oxygen_around_a_vessel_has_kroghs_profile(void **state) {
    expect_order((Refinement){
        "Krogh's oxygen cylinder, in dx",
        "[run]\ndt = 0.5\nsteps = 6\n[grid]\ncells = n, n\nsize = 1, 1\n"
        "solid = hypot(x, y) < 0.25\n"
        "[define]\nexact = 1 + (x^2 + y^2 - 0.25^2) / 4 - log(hypot(x, y) / 0.25) / 2\n"
        "[field.c]\ninitial = 1\ndiffusion = 1\nreaction = -1\nboundary.solid = fixed(1)\n"
        "boundary.x_max = fixed(exact)\nboundary.y_max = fixed(exact)\n",
        48, .order = 1, .large = true});
}

/* A perturbation of wave number 1 grows at the rate s for which (s + 1) (s + 2) equals the
   chemotactic sensitivity, 6. */
static void a_keller_segel_perturbation_grows_at_the_linear_rate(void **state) {
    const char *text = "[run]\ndt = 0.01\nduration = 1\norder = 2\nprecision = double\n"
                       "[grid]\ncells = 32\nsize = pi\n"
                       "[field.c]\ninitial = 1 + 3e-6 * cos(x)\ndiffusion = 1\n"
                       "velocity.x = 6 * ddx(s)\n"
                       "[field.s]\ninitial = 1 + 1e-6 * cos(x)\ndiffusion = 1\ndecay = 1\n"
                       "reaction = c\n"
                       "[telemetry]\nrate = log(2 * mean((c - 1) * cos(x)) / 3e-6) / t\n";
    const Outcome *out = model_run_on(PLATFORMS_REFERENCE, (TestScenario){.text = text});
    expect_figure("Keller-Segel ripple: growth rate", outcome_telemetry(out, "rate"), 1, 0.01);
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_point_source_gives_the_gaussian_plume),
        cmocka_unit_test(prairie_grass_is_within_a_factor_of_two),
        cmocka_unit_test(prairie_grass_follows_the_stability),
        cmocka_unit_test(barkleys_spiral_has_its_period),
        cmocka_unit_test(oxygen_around_a_vessel_has_kroghs_profile),
        cmocka_unit_test(a_keller_segel_perturbation_grows_at_the_linear_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
