/* test_statistic_section.c: [statistic.NAME], but for percentiles. */
#include "tests/support/model.h"

/* After step k, c is k + x. */
#define RAMP "[field.c]\nadvection = none\ninitial = x\nreaction = 1\n"
#define S "[statistic.s]\nof = c\n"

static double first_cell(const char *keys, int steps) {
    return outcome_last(model_run_reference("[run]\ndt = 1\nsteps = %d\n[grid]\ncells = 6\n"
                                            "origin = -0.5\n" RAMP S "%s\n",
                                            steps, keys),
                        "s")[0];
}

static void each_method_has_its_closed_form(void **state) {
    const Outcome *out = model_run_on(
        PLATFORMS_EMULATED,
        (TestScenario){
            .text = HEAD(10, "5, 6") RAMP S
            "[statistic.dose]\nof = 2 * c\nmethod = integral\n"
            "[statistic.spread]\nof = c\nmethod = variance\n"
            "[statistic.least]\nof = c\nmethod = min\n"
            "[statistic.most]\nof = -c\nmethod = max\naverage = 3\n"
            "[statistic.high]\nof = c\nmethod = above\nlevel = 8\n"
            "[telemetry]\nsum = total(y * (s + dose + spread + least + most + high))\n"});
    assert_exactly(outcome_last(out, "s")[7], 8);
    assert_exactly(outcome_last(out, "dose")[7], 160);
    assert_near(outcome_last(out, "spread")[7], (10 * 10 - 1) / 12.0, 1e-6);
    assert_exactly(outcome_last(out, "least")[7], 3.5);
    assert_exactly(outcome_last(out, "most")[7], -4.5);
    assert_exactly(outcome_last(out, "high")[7], 5);
    assert_true(isnan(outcome_first(out, "s")[0]) && isnan(outcome_first(out, "dose")[0]));
}

static void from_window_and_average_choose_the_samples(void **state) {
    assert_exactly(first_cell("from = 4", 10), 7.5);
    assert_exactly(first_cell("from = 3.5", 10), 7);
    assert_exactly(first_cell("window = 4", 8), 6.5);
    assert_exactly(first_cell("window = 4", 10), 9.5);
    assert_exactly(first_cell("average = 4", 11), 4.5);
    assert_exactly(first_cell("average = 4\nfrom = 1\nmethod = max", 11), 7.5);
    assert_exactly(first_cell("average = 2\nwindow = 4\nmethod = min", 11), 9.5);
    assert_true(isnan(first_cell("average = 2\nwindow = 4", 9)));
    assert_true(isnan(first_cell("from = 10", 10)));
    /* The periods end with steps 3, 5, 8 and 10, and weigh as much as their steps. */
    assert_exactly(first_cell("average = 2.5", 10), 5.5);
    assert_exactly(first_cell("average = 2.5\nmethod = above\nlevel = 4", 10), 7);
}

static void periods_end_on_time_whatever_dt_rounds_to(void **state) {
    const Outcome *out = model_run_reference(
        "[run]\ndt = 0.01\nduration = 0.7\n[grid]\ncells = 3\n"
        "[statistic.s]\nof = round(t / dt)\naverage = 0.07\nfrom = 0.28\nmethod = min\n");
    assert_exactly(outcome_last(out, "s")[0], 32);
}

static void a_plane_is_interpolated_and_read_like_a_map(void **state) {
    const Outcome *out = model_run_on(
        PLATFORMS_EMULATED,
        (TestScenario){.text =
                           HEAD(4, "4, 3, 8") "[field.c]\nadvection = none\nreaction = 1\n"
                                              "initial = x + 10 * y + 100 * z\n" S "at.z = 5.25\n"
                                              "[statistic.wall]\nof = 2 * c\nat.x = 0\n"
                                              "[statistic.mast]\nof = c\nat.x = 1\nat.y = 2\n"
                                              "[telemetry]\nhere = sample(s, 2, 1, 0.5)\n"
                                              "top = highest(mast)\nall = mean(wall)\n"});
    assert_exactly(outcome_last(out, "s")[4 + 2], 2.5 + 15 + 525 + 2.5);
    assert_exactly(outcome_last(out, "wall")[3 * 7 + 1], 2 * (0.5 + 15 + 750 + 2.5));
    assert_exactly(outcome_telemetry(out, "here"), 2 + 10 + 525 + 2.5);
    assert_exactly(outcome_telemetry(out, "top"), 1 + 20 + 750 + 2.5);
    assert_exactly(outcome_telemetry(out, "all"), 2 * (0.5 + 15 + 400 + 2.5));
}

static void a_plane_keeps_only_a_plane(void **state) {
    Model model;
    Diag diag;
    model_load(&model,
               (TestScenario){.text = HEAD(9, "8, 8, 64") RAMP
                              "[statistic.s]\nof = c * c\nat.z = 2\naverage = 3\n"},
               &diag);
    assert_true(model.builder.arrays.count > 0);
    for (size_t i = 0; i < model.builder.arrays.count; i++)
        assert_int_equal(model.builder.arrays.at[i]->array->count, 64);
    model_free(&model);
}

/* A plain sum of floats would be off by a part in a thousand, and the variance all noise. */
static void long_sums_keep_their_digits(void **state) {
    const Outcome *out = model_run_on(
        PLATFORMS_FASTEST,
        (TestScenario){.text = HEAD(200000, "3") "[field.c]\ninitial = 0.1\n" S
                                                 "[statistic.spread]\nmethod = variance\n"
                                                 "of = 4096 + step % 2 / 8\n"});
    assert_exactly(outcome_last(out, "s")[1], 0.1F);
    assert_near(outcome_last(out, "spread")[1] * 256, 1, 1e-6);
}

static void rules_read_it_as_it_stands(void **state) {
    const Outcome *out = model_run(HEAD(4, "6") RAMP S
                                   "[field.d]\nadvection = none\nreaction = if(step > 0, s, 0)\n");
    assert_exactly(outcome_last(out, "d")[0], 3 * 0.5 + 1 + 1.5 + 2);
}

/* After step k, the mean of c is k + 3, and 6 k has come by reaction. A rule still reads the mean
   at its step's start. */
static void telemetry_and_step_are_those_of_the_steps_end(void **state) {
    const Outcome *out =
        model_run_on(PLATFORMS_EMULATED,
                     (TestScenario){.text = HEAD(4, "6") RAMP
                                    "budget = yes\n[field.d]\nadvection = none\nreaction = level\n"
                                    "[global]\nstate.g = 0\nnext.g = g + level\n"
                                    "[telemetry]\nlevel = mean(c)\nclock = t + 10 * step\n"
                                    "[statistic.excess]\nof = c - level\n"
                                    "[statistic.middle]\nof = c - median(c)\nat.x = 0.5\n"
                                    "[statistic.times]\nof = clock + 100 * step\n"
                                    "[statistic.gained]\nof = c_reaction + g\nmethod = max\n"});
    assert_exactly(outcome_last(out, "excess")[0], -2.5);
    assert_exactly(outcome_last(out, "middle")[0], -2.5);
    assert_exactly(outcome_last(out, "times")[0], 111 * 2.5);
    assert_exactly(outcome_last(out, "d")[0], 3 + 4 + 5 + 6);
    assert_exactly(outcome_last(out, "gained")[0], 24 + 18);
}

static void it_changes_no_bit_of_the_run_whether_fused_or_not(void **state) {
#define PLUME                                                                                      \
    PLAIN_HEAD(6, "70, 20")                                                                        \
    "boundary = periodic\n[wind]\nu = 0.7\n[field.c]\ninitial = uniform()\nadvection = linear\n"   \
    "diffusion = 0.1\n"
    const Outcome *bare = model_run(PLUME),
                  *out = model_run_on(PLATFORMS_TILES, (TestScenario){.text = PLUME S});
    assert_memory_equal(outcome_last(out, "c"), outcome_last(bare, "c"), 1400 * sizeof(double));
    double total = 0;
    for (int i = 0; i < 1400; i++) total += outcome_last(out, "s")[i] - outcome_first(out, "c")[i];
    assert_near(total, 0, 1e-3);
}

static void mistakes_are_refused(void **state) {
#define ONE HEAD(4, "4, 4") RAMP S
    assert_refused(ONE "method = percentile\n", "needs 'level'");
    assert_refused(ONE "level = 3\n", "s.ini:12:", "percentile or above");
    assert_refused(ONE "method = percentile\nlevel = 101\n", "from 0 to 100");
    assert_refused(ONE "average = 0\n", "more than 0");
    assert_refused(ONE "average = 3\nwindow = 2\n", "shorter than average");
    assert_refused(ONE "at.y = 4.5\n", "off the grid", "0 to 4");
    assert_refused(ONE "at.z = 0\n", "at.z");
    assert_refused(ONE "[statistic.b]\nof = s\n", "cannot read 's'");
    assert_refused(ONE "[statistic.c]\nof = 1\n", "'c'");
    assert_refused(ONE "from = 2023-06-01\n", "not a date");
    assert_refused(ONE "from = 2023-06-01T06:00\n", "not a date");
    assert_exactly(first_cell("from = 2023 - 2021", 4), 3.5);
    assert_contains(model_run(ONE "window = 0.5\n")->warnings, "less than dt");
    assert_contains(model_run(ONE "average = 5\n")->warnings, "ends before 's' has a sample");
    assert_contains(model_run(ONE "method = percentile\nlevel = 0.98\n")->warnings, "write 98");
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_method_has_its_closed_form),
        cmocka_unit_test(from_window_and_average_choose_the_samples),
        cmocka_unit_test(periods_end_on_time_whatever_dt_rounds_to),
        cmocka_unit_test(a_plane_is_interpolated_and_read_like_a_map),
        cmocka_unit_test(a_plane_keeps_only_a_plane),
        cmocka_unit_test(long_sums_keep_their_digits),
        cmocka_unit_test(rules_read_it_as_it_stands),
        cmocka_unit_test(telemetry_and_step_are_those_of_the_steps_end),
        cmocka_unit_test(it_changes_no_bit_of_the_run_whether_fused_or_not),
        cmocka_unit_test(mistakes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
