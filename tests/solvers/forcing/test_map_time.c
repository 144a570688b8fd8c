/* test_map_time.c: a run's calendar, maps that repeat, and files that disagree on time. */
#include "tests/io/input/gridded/times.h"
#undef assert_refused /* model.h defines the form for scenarios */
#include "tests/support/model.h"

#define OTHER "[map.n]\nfile = other.nc\n"

/* Two steps, over this many days. The telemetry reads the map m, and `keys` continues its section.
 */
static const char *scenario(const char *start, double days, const char *keys) {
    return pooled_format(
        "[run]\ndt = %.17g\nsteps = 2\nprecision = double\n%s%s\n[grid]\ncells = 1\n"
        "[telemetry]\ngot = mean(m)\n[map.m]\nfile = in.nc\n%s",
        days * 43200, *start ? "start = " : "", start, keys);
}

static double value_after(const char *start, double days, const char *keys) {
    return outcome_telemetry(model_run_reference("%s", scenario(start, days, keys)), "got");
}

/* Its value is its time, from day 0 to the last. */
static void write_days(const char *path, const char *units, const char *calendar, double last) {
    write_dated(path, units, calendar, (NcDimension)DIM("time", 0, last), VALUES(0, last));
}

static void start_is_a_date_in_the_files_calendar(void **state) {
    static const struct {
        const char *calendar, *start;
        double day;
    } cases[] = {{"standard", "1900-03-01", 59},
                 {"julian", "1900-03-01", 60},
                 {"noleap", "1904-03-01", 4 * 365 + 59},
                 {"all_leap", "1901-02-29", 366 + 59},
                 {"360_day", "1901-02-30", 360 + 59}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_days("in.nc", "days since 1900-01-01", cases[i].calendar, 2048);
        assert_exactly(value_after(cases[i].start, 100, ""), cases[i].day + 100);
    }
    assert_refused(scenario("1901-01-31", 1, ""), "in.nc", "360_day", "`[run] start`");
    assert_refused(scenario("1901-02-31", 1, ""), "s.ini:5: ", "1901-02-31");
    write_days("in.nc", "days", NULL, 2);
    assert_refused(scenario("1901-02-30", 1, ""), "s.ini:5: ", "1901-02-30");
}

static void two_calendars_share_a_run_while_their_dates_agree(void **state) {
    write_days("in.nc", "days since 2020-01-01", "noleap", 512);
    write_days("other.nc", "days since 2020-01-01", "gregorian", 512);
    assert_exactly(value_after("2020-03-01", 300, OTHER), 359);
    assert_exactly(value_after("2020-02-28", 1, OTHER), 59);
    assert_refused(scenario("2020-02-28", 1.5, OTHER), "in.nc", "other.nc", "2020-02-29",
                   "2020-03-01");
}

static void a_yearly_map_follows_the_dates_of_the_run(void **state) {
    const char *yearly = "repeat = year\n";
    write_dated("in.nc", "days since 0001-01-01", "noleap", (NcDimension)DIM("time", 10, 300),
                VALUES(10, 300));
    /* The rounding of a weight. */
    assert_near(value_after("2020-02-28", 1.5, yearly), 58.5, 1e-12);
    assert_near(value_after("2020-03-01", 146097, yearly), 59, 1e-12); /* 400 years */
    assert_near(value_after("2020-12-31", 1, yearly), 300 - 290 * 65 / 75.0, 1e-12);
    write_days("other.nc", "days since 2020-01-01", "360_day", 512);
    assert_near(value_after("2020-02-30", 16, "repeat = year\n" OTHER), 59 + 15.5, 1e-12);
    write_map((NcMap){.dims = {DIM("month", 1, 7)}, .values = VALUES(1, 7)});
    assert_exactly(value_after("1999-07-01", 15, yearly), 7);
    assert_refused(scenario("", 1, yearly), "`[run] start`");
    assert_refused(scenario("", 1, "repeat = 0\n"), "repeat must be");
}

static void a_period_of_a_year_keeps_the_seasons_of_an_old_climatology(void **state) {
    write_days("in.nc", "days since 1901-01-01", NULL, 256);
    assert_exactly(value_after("2021-03-01", 365, "repeat = 365 * 86400\n"), 59);
    assert_exactly(
        value_after("1901-01-01", 310, "repeat = year\n[parameters]\nyear = 300 * 86400\n"), 10);
}

/* Each step reads two intervals that are far apart among the slices. */
static void a_map_that_repeats_drives_a_field(void **state) {
    write_dated("in.nc", "s", NULL, (NcDimension)DIM("time", 0, 1, 2, 3), VALUES(0, 1, 2, 3));
    const Outcome *out = model_run("[run]\ndt = 2.5\nsteps = 8\n[grid]\ncells = 4\n"
                                   "[map.m]\nfile = in.nc\nrepeat = 4\n"
                                   "[field.c]\nadvection = none\nreaction = m\nupdate = c + m\n");
    assert_exactly(outcome_last(out, "c")[0], 3.5 * (0 + 2.5 + 1 + 1.5 + 2 + 0.5 + 3 + 1.5));
}

static void files_must_agree_on_time_unless_start_converts_them(void **state) {
    write_days("in.nc", "hours since 2020-01-01", NULL, 1024);
    write_days("other.nc", "Hour", NULL, 1024);
    assert_exactly(value_after("", 1 / 128.0, OTHER), 675);
    write_days("other.nc", "days since 2020-01-01", NULL, 1024);
    assert_refused(scenario("", 1e-3, OTHER), "other.nc", "'days since", "in.nc", "`[run] start`");
    write_days("other.nc", "hours since 2019-12-31", NULL, 1024);
    assert_refused(scenario("", 1e-3, OTHER), "2019-12-31", "2020-01-01");
    assert_exactly(value_after("2020-01-01", 1, OTHER), 24);
}

static void a_map_that_stays_the_same_in_time_can_define_solids(void **state) {
    write_map((NcMap){.dims = {DIM("time", 0, 1, 2), DIM("x", 0.5, 1.5)},
                      .values = VALUES(0, 1, 0, 1, 1, 1)});
    const char *rest = "solid = m\n[map.m]\nfile = in.nc\n[field.c]\ninitial = 7\n";
    const Outcome *out = model_run_reference(HEAD(1, "2") "%s", rest);
    assert_memory_equal(outcome_first(out, "c"), VALUES(7, 0), 2 * sizeof(double));
    assert_refused(pooled_format(HEAD(2, "2") "%s", rest), "s.ini:6: ", "changes with time");
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        scratch_test(start_is_a_date_in_the_files_calendar),
        scratch_test(two_calendars_share_a_run_while_their_dates_agree),
        scratch_test(a_yearly_map_follows_the_dates_of_the_run),
        scratch_test(a_period_of_a_year_keeps_the_seasons_of_an_old_climatology),
        scratch_test(a_map_that_repeats_drives_a_field),
        scratch_test(files_must_agree_on_time_unless_start_converts_them),
        scratch_test(a_map_that_stays_the_same_in_time_can_define_solids),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
