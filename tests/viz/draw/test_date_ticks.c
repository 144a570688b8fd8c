/* test_date_ticks.c: the ticks of a time axis that has dates. */
#include "tests/support/test.h"

#include "viz/draw/date_ticks.h"

#include <math.h>
#include <stdio.h>

static const double DAY = SECONDS_PER_DAY;

static const char *format_ticks(Calendar calendar, DateTime start, double span, int wanted) {
    static char text[2048];
    Ticks ticks =
        date_ticks_choose(calendar, calendar_seconds(calendar, start), 0, span, wanted, text);
    for (int i = 0; i < ticks.count; i++) sprintf(text + strlen(text), "|%s", ticks.labels[i]);
    return text;
}

static void ticks_fall_on_round_times_of_the_calendar(void **state) {
    assert_string_equal(format_ticks(CALENDAR_STANDARD, (DateTime){2024, 3, 1, 5 * 3600}, DAY, 5),
                        "from 1 Mar 2024 (UTC)|06:00|12:00|18:00|2 Mar");
    assert_string_equal(format_ticks(CALENDAR_STANDARD, (DateTime){2023, 8, 20}, 365 * DAY, 5),
                        "2023 to 2024|Oct|2024|Apr|Jul");
    assert_string_equal(format_ticks(CALENDAR_360_DAY, (DateTime){1950, 2, 29}, 2 * DAY, 5),
                        "from 29 Feb 1950 (UTC)|29 Feb|12:00|30 Feb|12:00|1 Mar");
    assert_string_equal(format_ticks(CALENDAR_NO_LEAP, (DateTime){1995, 1, 1}, 30 * 365 * DAY, 4),
                        "year|2000|2010|2020");
}

static void any_span_gets_a_few_rising_ticks_inside_it(void **state) {
    uint64_t seed = 3;
    char caption[TICKS_MAX_CAPTION];
    for (int trial = 0; trial < 3000; trial++) {
        double low = test_between(&seed, 0, 1e6),
               high = low + pow(10, test_between(&seed, 0.31, 11));
        int wanted = 2 + test_below(&seed, 8);
        Ticks ticks =
            date_ticks_choose((Calendar)test_below(&seed, CALENDAR_COUNT),
                              round(test_between(&seed, -3e9, 3e9)), low, high, wanted, caption);
        assert_in_range(ticks.count, 2, wanted + 6);
        assert_true(ticks.values[0] >= low - 1e-3 && ticks.values[ticks.count - 1] <= high + 1e-3);
        for (int i = 1; i < ticks.count; i++) assert_true(ticks.values[i] > ticks.values[i - 1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_fall_on_round_times_of_the_calendar),
        cmocka_unit_test(any_span_gets_a_few_rising_ticks_inside_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
