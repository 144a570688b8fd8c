/* test_file_times.c: times as each kind of model writes them, and which slices a time reads. */
#include "tests/io/input/gridded/times.h"

#include "io/input/timeline/time_lookup.h"

static const double DAY = SECONDS_PER_DAY;

static GriddedRequest run_of(const char *path, double duration) {
    GriddedRequest request = grid_of(1, 0, 0);
    request.path = path;
    request.variable = "v";
    request.has_start = true;
    request.start = (DateTime){2020, 3, .day = 1};
    request.duration = duration;
    return request;
}

static void check_times(GriddedRequest request, const double *want, size_t count) {
    Gridded *gridded = open_map(request);
    assert_int_equal(gridded_slice_count(gridded), count);
    for (size_t i = 0; i < count; i++) assert_near(gridded_slice_time(gridded, i), want[i], 0);
    gridded_close(gridded);
}

#define assert_times(request, ...)                                                                 \
    check_times(request, VALUES(__VA_ARGS__), COUNT_OF(VALUES(__VA_ARGS__)))

static double value_in(Gridded *gridded, double time) {
    TimeBracket bracket = time_lookup(gridded_timeline(gridded), time);
    double before = *(const double *)read_slice(gridded, bracket.slice[0]);
    double after = *(const double *)read_slice(gridded, bracket.slice[1]);
    return before + bracket.weight * (after - before);
}

static double value_at(GriddedRequest request, double time) {
    Gridded *gridded = open_map(request);
    double value = value_in(gridded, time);
    gridded_close(gridded);
    return value;
}

static void write_wrf(const char *path, bool is_classic, const char *times) {
    size_t count = strlen(times) / 19;
    write_map((NcMap){path, is_classic, .dims = {{"Time", count}}, .values = VALUES(1, 2)});
    add_array(path, (NcArray){"Times", {"Time", "DateStrLen"}, {0, 19}, NC_CHAR, .values = times});
    add_array(path, (NcArray){"XTIME", {"Time"}, .values = VALUES(720, 900)});
    add_array(path, (NcArray){"HGT", {"Time"}, .values = VALUES(5, 5)});
}

static void wrf_writes_its_times_as_characters(void **state) {
    write_wrf("a.nc", true, "2020-03-01_00:00:002020-03-01_03:00:00");
    write_wrf("b.nc", false, "2020-03-01_06:00:002020-03-01_09:00:00");
    write_wrf("c.nc", false, "2020-02-29_23:00:00");
    GriddedRequest request = run_of("?.nc", 0);
    assert_times(request, -3600, 0, 10800, 21600, 32400);
    request.variable = "HGT";
    request.has_start = false;
    assert_times(request, 0);
    write_wrf("a.nc", true, "2020-03-01_00:00:000000-00-00_00:00:00");
    assert_refused(run_of("a.nc", 0), "'0000-00-00_00:00:00' at index 1");
}

static void times_may_be_strings_or_flags(void **state) {
    const NcMap map = {.dims = {{"step", 2}}, .values = VALUES(1, 2)};
    const char *dates[] = {"2020-03-01", "2020-03-01T02:30:00+01:00"};
    write_map(map);
    add_array("in.nc", (NcArray){"time", {"step"}, .type = NC_STRING, .values = dates});
    GriddedRequest request = run_of("in.nc", 0);
    assert_times(request, 0, 5400);
    request.has_start = false;
    assert_refused(request, "dates, from 2020-03-01; give `[run] start`");
    write_map(map);
    add_array("in.nc", (NcArray){"TFLAG",
                                 {"step", "VAR", "DATE-TIME"},
                                 {0, 2, 2},
                                 .values = VALUES(2020060, 233000, 0, 0, 2020061, 10001, 0, 0)});
    assert_times(run_of("in.nc", 0), -1800, 3601);
}

static void a_variable_takes_the_time_that_it_names(void **state) {
    const char *units = "s since 2020-03-01";
    write_map((NcMap){.dims = {DIM("time_counter", 1, 2)}, .values = VALUES(1, 2)});
    add_array("in.nc", (NcArray){"dstart", .values = VALUES(0), .units = units});
    add_array("in.nc",
              (NcArray){"time_centered", {"time_counter"}, .values = VALUES(-5, 5), units});
    assert_times(run_of("in.nc", 0), -5, 5);
    add_array("in.nc", (NcArray){"time_instant", {"time_counter"}, .values = VALUES(0, 10), units});
    set_text("v", "coordinates", "time_instant nav_lat nav_lon");
    assert_times(run_of("in.nc", 0), 0, 10);
}

static void a_forecast_is_valid_at_its_time_plus_its_step(void **state) {
    const char *units = "hours since 2020-03-01";
    write_map((NcMap){.dims = {DIM("time", -12, 0), DIM("step", 6, 12)}, VALUES(1, 2, 3, 4)});
    set_text("time", "units", units);

    set_text("step", "units", "hours");
    GriddedRequest request = run_of("in.nc", 0);
    assert_refused(request, "`select.step`");
    request.select_count = 1;
    for (int has_valid_time = 0; has_valid_time < 2; has_valid_time++) {
        if (has_valid_time)
            add_array(
                "in.nc",
                (NcArray){"valid_time", {"time", "step"}, .values = VALUES(-6, 0, 6, 12), units});
        request.selects = &(GriddedSelect){"step", .value = 12};
        assert_times(request, 0, 43200);
        request.selects = &(GriddedSelect){"time", .value = -12};
        assert_times(request, -21600, 0);
        set_text("time", "standard_name", "forecast_reference_time");
    }
}

static void a_projection_alone_makes_times_seconds_since_the_files_date(void **state) {
    write_dated("in.nc", "hours since 1900-01-01", NULL, (NcDimension)DIM("time", 0, 24),
                VALUES(1, 2));
    GriddedRequest request = run_of("in.nc", 0);
    Projection *projection = local_projection(0, 0);
    request.has_start = false;
    request.projection = projection;
    assert_times(request, 0, DAY);
    write_dated("in.nc", "hours since 1900-01-01", NULL, (NcDimension)DIM("time", 24, 48),
                VALUES(1, 2));
    assert_refused(request, "(1900-01-02 00:00:00)", "unless `[run] start`");
    projection_close(projection);
}

static void write_days(NcDimension days) {
    write_dated("in.nc", "days since 2020-03-01", NULL, days, VALUES(10, 20));
}

static void means_lie_in_the_middle_of_their_periods_and_cover_them(void **state) {
    const NcDimension stamps[] = {DIM("time", 1, 3), DIM("time", 0, 2), DIM("time", 2, 4)};
    GriddedRequest request = run_of("in.nc", 4 * DAY);
    for (size_t i = 0; i < COUNT_OF(stamps); i++) {
        write_days(stamps[i]);
        add_time_bounds(VALUES(0, 2, 2, 4), "area: time: mean (interval: 1 h)");
        assert_near(value_at(request, 0), 10, 0);
        assert_near(value_at(request, 1.5 * DAY), 12.5, 0);
        assert_near(value_at(request, 4 * DAY), 20, 0);
    }
    assert_refused(run_of("in.nc", 4 * DAY + 1), "outlasts");
    set_text("ends", "units", "days since 2020-03-02");
    assert_refused(request, "(2020-03-02 00:00:00) to 432000");
    set_text("v", "cell_methods", "area: mean time: point");
    assert_refused(request, "`[run] start` must lie within");
}

static void sums_and_classes_hold(void **state) {
    GriddedRequest request = run_of("in.nc", 4 * DAY);
    write_days((NcDimension)DIM("time", 1, 4));
    add_time_bounds(VALUES(0, 1, 1, 4), "time: sum");
    assert_near(value_at(request, DAY - 1), 10, 0);
    assert_near(value_at(request, DAY), 20, 0);
    assert_near(value_at(request, 4 * DAY), 20, 0);
    write_days((NcDimension)DIM("time", 0, 4));
    set_attribute("in.nc", "v", "flag_values", NC_DOUBLE, 2, VALUES(10, 20));
    assert_near(value_at(request, 1.9 * DAY), 10, 0);
    assert_near(value_at(request, 2.1 * DAY), 20, 0);
}

static void a_refusal_names_why_the_times_miss_the_run(void **state) {
    GriddedRequest request = run_of("in.nc", 3600);
    write_dated("in.nc", "hours", NULL, (NcDimension)DIM("time", 1, 2), VALUES(1, 2));
    assert_refused(request, "name no date");
    set_text("time", "long_name", "FORECAST time from 20200229");
    assert_refused(request, "(2020-02-29 01:00:00)", "`[run] start` must lie within");
    set_text("time", "long_name", "time");
    set_text("time", "time_origin", "01-JAN-1900");
    assert_refused(request, "'hours since 01-JAN-1900'");
    write_dated("in.nc", "", NULL, (NcDimension)DIM("time", 202003, 202004), VALUES(1, 2));
    assert_refused(request, "have no units");
    write_dated("in.nc", "days since 0001-01-01", NULL, (NcDimension)DIM("time", 15, 345),
                VALUES(1, 2));
    assert_refused(request, "(0001-01-16 00:00:00)", "`repeat = year`");
    request.repeat = 365;
    assert_refused(request, "more than one period", "365 seconds");
    write_dated("in.nc", "hours", NULL, (NcDimension)DIM("time", 0, 2), VALUES(1, 2));
    request.has_start = false;
    assert_refused(request, "far less than one period", "in 'hours'");
    request.repeat = 0;
    assert_refused(request, "in 'hours'", "`[run] start` makes them seconds");
}

/* The value of uneven points that repeat, found by trying each interval of each period. */
static double unrolled_value(const double *times, const double *values, int count, double period,
                             double time) {
    for (int k = -40 * count;; k++) {
        int i = (k + 40 * count) % count, j = (i + 1) % count;
        double from = times[i] + period * floor((double)k / count);
        double to = times[j] + period * floor((k + 1.0) / count);
        if (time <= to) return values[i] + (values[j] - values[i]) * (time - from) / (to - from);
    }
}

static bool is_among_used(const Timeline *timeline, double time, size_t slice) {
    for (size_t nth = 0; nth < time_lookup_count_used(timeline, time); nth++)
        if (time_lookup_nth_used(timeline, nth) == slice) return true;
    return false;
}

static void slices_repeat_and_the_fingerprint_holds_all_that_were_read(void **state) {
    uint64_t seed = 2;
    for (int trial = 0; trial < 15; trial++) {
        double times[8], values[8];
        int count = 2 + test_below(&seed, 7);
        for (int i = 0; i < count; i++) {
            times[i] = i ? times[i - 1] + test_between(&seed, 1, 3) : test_between(&seed, -30, 30);
            values[i] = test_between(&seed, 0, 1);
        }
        write_dated("in.nc", "s", NULL, (NcDimension){"time", (size_t)count, .points = times},
                    values);
        GriddedRequest request = run_of("in.nc", 100);
        request.repeat = times[count - 1] - times[0] + test_between(&seed, 0.1, 3);
        Gridded *gridded = open_map(request);
        const Timeline *timeline = gridded_timeline(gridded);
        for (int step = 0; step < 40; step++) {
            double time = 0.7 * step;
            /* The rounding of times up to 100, over an interval of 0.1. */
            assert_near(value_in(gridded, time),
                        unrolled_value(times, values, count, request.repeat, time), 1e-12);
            TimeBracket bracket = time_lookup(timeline, time);
            assert_true(is_among_used(timeline, time, bracket.slice[0]));
            assert_true(is_among_used(timeline, time, bracket.slice[1]));
        }
        assert_int_equal(time_lookup_count_used(timeline, 0), 2);
        assert_int_equal(time_lookup_count_used(timeline, INFINITY), count);
        gridded_close(gridded);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(wrf_writes_its_times_as_characters),
        scratch_test(times_may_be_strings_or_flags),
        scratch_test(a_variable_takes_the_time_that_it_names),
        scratch_test(a_forecast_is_valid_at_its_time_plus_its_step),
        scratch_test(a_projection_alone_makes_times_seconds_since_the_files_date),
        scratch_test(means_lie_in_the_middle_of_their_periods_and_cover_them),
        scratch_test(sums_and_classes_hold),
        scratch_test(a_refusal_names_why_the_times_miss_the_run),
        scratch_test(slices_repeat_and_the_fingerprint_holds_all_that_were_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
