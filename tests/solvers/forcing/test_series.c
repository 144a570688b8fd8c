/* test_series.c: time series from CSV files, read through a scenario. */
#include "tests/support/model.h"
#include "tests/support/scratch.h"

#define FLOW "[series.flow]\nfile = in.csv\n"

static void each_phase_reads_a_series_at_its_own_time(void **state) {
    scratch_write("in.csv", "t,flow\n0,0\n1.5,12\n2,4\n");
    const Outcome *out = model_run(
        HEAD(2, "1") FLOW "[field.start]\nreaction = flow\n[field.end]\nupdate = end + flow\n"
                          "[field.whole]\n[source.s]\nfield = whole\nposition = 0\nrate = flow\n"
                          "[telemetry]\nnow = flow\n");
    assert_exactly(outcome_last(out, "start")[0], 0 + 8);
    assert_exactly(outcome_last(out, "whole")[0], 1.5 * 6 + 0.5 * 8);
    assert_exactly(outcome_last(out, "end")[0], 8 + 4);
    assert_exactly(outcome_telemetry(out, "now"), 4);
}

static void dates_count_from_start(void **state) {
    scratch_write("in.csv", "Stack 3\n\nflow;other;when\n1,5;0;2024-02-28\n5,5;0;2024-03-01\n");
    const Outcome *out = model_run_reference(
        "[run]\ndt = 43200\nsteps = 1\nstart = 2024-02-29\n[grid]\ncells = 1\n" FLOW
        "column = flow\ntime = when\n[telemetry]\nnow = flow\n");
    assert_exactly(outcome_telemetry(out, "now"), 4.5);
}

static void an_unusable_series_is_refused(void **state) {
    assert_refused(HEAD(1, "1") FLOW, "s.ini:7: ", "in.csv");
    scratch_write("in.csv", "t,flow\n0,0\n2,4\n");
    assert_refused(HEAD(3, "1") FLOW, "in.csv", "2", "3");
    assert_refused(HEAD(1, "1") FLOW "column = flwo\n", "s.ini:8: ", "flow");
    assert_refused(HEAD(1, "1") FLOW "[map.m]\nvalue = flow\n", "s.ini:9: ", "a series");
    assert_refused("[run]\ndt = 1\nsteps = 1\nstart = May\n[grid]\ncells = 1\n",
                   "s.ini:4: ", "start");
}

static void a_source_integrates_held_and_repeated_rows(void **state) {
    const struct {
        const char *keys;
        double amount;
    } cases[] = {{"between = hold\nrepeat = 0.75", 4 * (0.25 * 8 + 0.5 * 2)},
                 {"repeat = 0.75", 3 * 5},
                 {"repeat = 0.25", 3 * 5}};
    scratch_write("in.csv", "t,flow\n0,8\n0.25,2\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Outcome *out = model_run_reference(
            HEAD(3, "1") FLOW "%s\n[field.c]\n[source.s]\nfield = c\nposition = 0\nrate = flow\n",
            cases[i].keys);
        assert_near(outcome_last(out, "c")[0], cases[i].amount, 1e-5);
    }
}

#define VEERS HEAD(1, "1, 1") "[series.wd]\nfile = in.csv\n"

static void a_direction_is_an_angle_without_being_told(void **state) {
    const char *const uses[] = {
        "[wind]\nspeed = 1\nfrom = wd + 180\n",
        "[define]\nradians(a) = a / 180 * pi\n[wind]\nv = cos(radians(wd))\n",
        "[parameters]\nk = pi / 180\n[wind]\nv = -cos(k * ((wd + 180) % 360) + 0 * x)\n"};
    scratch_write("in.csv", "t,wd\n-1,350\n3,30\n");
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        const Outcome *out = model_run_reference(
            VEERS "%s[field.c]\ninitial = wind.v\nadvection = none\n[telemetry]\nnow = wd\n",
            uses[i]);
        assert_near(outcome_first(out, "c")[0], 1, 1e-6);
        assert_exactly(outcome_telemetry(out, "now"), 10);
    }
    const char *const linear[] = {"between = linear\n[wind]\nspeed = 1\nfrom = wd\n",
                                  "[wind]\nu = sin(wd * t)\n"};
    for (size_t i = 0; i < COUNT_OF(linear); i++)
        assert_exactly(
            outcome_telemetry(model_run_reference(VEERS "%s[telemetry]\nnow = wd\n", linear[i]),
                              "now"),
            190);
}

static void a_direction_may_be_in_tens_of_degrees(void **state) {
    scratch_write("in.csv", "t,wd\n-1,35\n3,3\n");
    assert_exactly(
        outcome_telemetry(
            model_run_reference(VEERS "[wind]\nspeed = 1\nfrom = 10 * wd\n[telemetry]\nnow = wd\n"),
            "now"),
        1);
}

static void a_jump_that_may_be_a_growing_phase_is_refused(void **state) {
    scratch_write("in.csv", "t,wd\n0,6.2\n2,0.1\n");
    assert_refused(VEERS "[telemetry]\nnow = cos(wd)\n", "s.ini:6: ", "between");
    assert_near(
        outcome_telemetry(
            model_run_reference(VEERS "between = angle\n[telemetry]\nnow = cos(wd)\n"), "now"),
        cos(3.15 - M_PI), 1e-6);
    scratch_write("in.csv", "t,wd\n0,0\n2,270\n");
    assert_refused(VEERS "[telemetry]\nnow = cos(wd * pi / 180)\n", "between");
    scratch_write("in.csv", "t,wd\n0,0\n2,360\n");
    assert_refused(VEERS "[telemetry]\nnow = cos(wd * pi / 180)\n", "between");
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        scratch_test(each_phase_reads_a_series_at_its_own_time),
        scratch_test(dates_count_from_start),
        scratch_test(an_unusable_series_is_refused),
        scratch_test(a_source_integrates_held_and_repeated_rows),
        scratch_test(a_direction_is_an_angle_without_being_told),
        scratch_test(a_direction_may_be_in_tens_of_degrees),
        scratch_test(a_jump_that_may_be_a_growing_phase_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
