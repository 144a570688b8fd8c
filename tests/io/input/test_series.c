/* test_series.c: a series between its rows, and its bounds over a span of time. */
#include "io/input/series.h"

#include "io/util/list.h"
#include "tests/support/test.h"

static void assert_values(Series series, const double (*cases)[2], size_t count) {
    for (size_t i = 0; i < count; i++) assert_exactly(series_at(&series, cases[i][0]), cases[i][1]);
}

static void values_are_linear_between_rows(void **state) {
    const double cases[][2] = {{-1, 0}, {0, 0}, {1, 4}, {2, 8}, {2.5, 6}, {5, 5}, {7, 6}, {8, 6}};
    assert_values((Series){4, (double[]){0, 2, 3, 7}, .value = (double[]){0, 8, 4, 6}}, cases,
                  COUNT_OF(cases));
}

static void a_held_row_begins_at_its_time_despite_rounding(void **state) {
    const double cases[][2] = {{0, 1}, {2.09, 1}, {3 * 0.7, 5}, {2.9, 5}, {3, 2}, {9, 2}};
    assert_values((Series){3, (double[]){0, 2.1, 3}, (double[]){1, 5, 2}, .between = SERIES_HOLD},
                  cases, COUNT_OF(cases));
}

static void an_angle_goes_the_short_way_and_stays_in_its_range(void **state) {
    const double cases[][2] = {{1, 355}, {2, 0}, {3, 5}, {6, 90}, {10, -180}, {11, -175}};
    assert_values((Series){4, (double[]){0, 4, 8, 12}, (double[]){350, 10, 170, -170}, SERIES_ANGLE,
                           .turn = 360},
                  cases, COUNT_OF(cases));
}

static void the_last_row_leads_to_the_first_of_the_next_period(void **state) {
    const double cases[][2] = {{0, 3}, {1, 2}, {3, 4}, {7, 4}, {8, 3}, {8e9 + 3, 4}, {-5, 4}};
    assert_values((Series){2, (double[]){1, 5}, (double[]){2, 6}, .period = 8}, cases,
                  COUNT_OF(cases));
    const double saw[][2] = {{1, 2}, {2, 0}, {3.5, 3}};
    assert_values((Series){2, (double[]){0, 2}, (double[]){0, 4}, .period = 2}, saw, COUNT_OF(saw));
}

/* Over a smooth span, the midpoint rule must be exact. */
static void assert_range_holds(const Series *series, double begin, double end) {
    SeriesRange range = series_range(series, begin, end);
    for (int k = 0; k <= 64; k++) {
        double value = series_at(series, k == 64 ? end : begin + (end - begin) * k / 64);
        assert_true(value >= range.low - 1e-9 && value <= range.high + 1e-9);
    }
    if (range.is_smooth)
        assert_near(series_at(series, (begin + end) / 2),
                    (series_at(series, begin) + series_at(series, end)) / 2, 1e-9);
}

static void the_range_holds_every_value_of_a_span(void **state) {
    uint64_t seed = 5;
    for (int trial = 0; trial < 20000; trial++) {
        double time[5], value[5];
        Series series = {1 + (size_t)test_below(&seed, 5), time, value, test_below(&seed, 3),
                         .turn = 360};
        for (size_t i = 0; i < series.count; i++) {
            time[i] = (i ? time[i - 1] + 1 : -2) + test_below(&seed, 4);
            value[i] = test_below(&seed, 361) - (trial % 2 ? 180 : 0);
        }
        if (test_below(&seed, 2))
            series.period = time[series.count - 1] - time[0] + test_below(&seed, 3);
        double begin = test_below(&seed, 160) / 4.0 - 10;
        assert_range_holds(&series, begin, begin + test_below(&seed, trial % 3 ? 6 : 100) / 4.0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_linear_between_rows),
        cmocka_unit_test(a_held_row_begins_at_its_time_despite_rounding),
        cmocka_unit_test(an_angle_goes_the_short_way_and_stays_in_its_range),
        cmocka_unit_test(the_last_row_leads_to_the_first_of_the_next_period),
        cmocka_unit_test(the_range_holds_every_value_of_a_span),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
