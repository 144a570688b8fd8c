/* test_date.c: dates, against the C library. */
#include "io/text/date.h"

#include "io/util/list.h"
#include "tests/support/test.h"

#include <time.h>

static bool parse_seconds(const char *text, double *seconds) {
    WrittenDate written;
    if (!date_parse_written(text, false, &written) ||
        !calendar_has(CALENDAR_GREGORIAN, written.date))
        return false;
    *seconds = calendar_seconds(CALENDAR_GREGORIAN, written.date);
    return true;
}

static const double MARCH_2020 = 1583020800; /* date -u -d 2020-03-01 +%s */

static void common_date_formats_are_parsed(void **state) {
    static const struct {
        const char *text;
        double after;
    } cases[] = {{"2020-03-01", 0},
                 {" 2020/3/1 ", 0},
                 {"20200301T063015Z", 23415},
                 {"2020-03-01 6:30", 23400},
                 {"2020-03-01t06", 21600},
                 {"2020-03-01 12:30 AM", 1800},
                 {"2020-03-01 6:30 pm", 66600},
                 {"2020-02-29T24:00:00", 0},
                 {"2020-03-01 00:00:01,5 UTC", 1.5},
                 {"2020-03-01T01:00:00+01:00", 0},
                 {"2020-03-01T05:30+0530", 0},
                 {"2020-03-01 00:00 -00:30", 1800},
                 {"2020-03-01 00:00 GMT-5", 18000}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double seconds = 0;
        if (!parse_seconds(cases[i].text, &seconds)) fail_msg("%s is refused", cases[i].text);
        assert_near(seconds, MARCH_2020 + cases[i].after, 0);
    }
}

static void invalid_dates_are_refused(void **state) {
    const char *texts[] = {"",
                           "2020",
                           "2020-03",
                           "01/02/2024",
                           "20-03-01",
                           "2020-13-01",
                           "2019-02-29",
                           "1900-02-29",
                           "2020-3/1",
                           "2020-03-01T",
                           "2020-03-01 24:01",
                           "2020-03-01 10:60",
                           "2020-03-011",
                           "2020-03-01 10:00 CET",
                           "2020-03-01 10.30"};
    double seconds = 0;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (parse_seconds(texts[i], &seconds)) fail_msg("%s is taken", texts[i]);
}

static void any_date_agrees_with_the_c_library(void **state) {
    uint64_t seed = 1;
    for (int i = 0; i < 5000; i++) {
        time_t when = (time_t)test_between(&seed, -6e10, 2.5e11);
        char want[32], got[32];
        strftime(want, sizeof want, "%04Y-%m-%d %H:%M:%S", gmtime(&when));
        double seconds = 0;
        assert_true(parse_seconds(want, &seconds));
        assert_near(seconds, (double)when, 0);
        date_format(seconds - 0.25, got);
        assert_string_equal(got, want);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(common_date_formats_are_parsed),
        cmocka_unit_test(invalid_dates_are_refused),
        cmocka_unit_test(any_date_agrees_with_the_c_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
