/* test_time_units.c: the numbers of time coordinates, against published epochs. */
#include "io/units/time_units.h"

#include "io/util/list.h"
#include "tests/support/test.h"

static bool find_date(char date[32], double value, const char *text, const char *calendar,
                      Diag *diag) {
    TimeUnits units;
    if (!time_units_parse(&units, text, calendar, diag) ||
        !time_units_convert(&units, 0, &value, 1, diag))
        return false;
    calendar_format(units.calendar, value, date);
    return true;
}

static void assert_date(double value, const char *text, const char *calendar, const char *want) {
    char date[32];
    Diag diag;
    assert_ok(find_date(date, value, text, calendar, &diag), diag);
    assert_contains(date, want);
}

static void units_are_parsed_in_any_spelling(void **state) {
    assert_date(2, "Hour since 2020-03-01T00:00:00Z", NULL, "2020-03-01 02:00:00");
    assert_date(2, "hrs since 2020-3-1 0:0:0 0:00", "Gregorian", "2020-03-01 02:00:00");
    assert_date(2, "min since 2020-03", "", "2020-03-01 00:02:00");
    assert_date(2000, "ms since 1970-01-01 00:00:00 UTC", NULL, "1970-01-01 00:00:02");
    assert_date(2e9, "nanoseconds since 1970-01-01 00:00:00 -6:00", NULL, "1970-01-01 06:00:02");
    assert_date(2, "D", "none", "1970-01-03");
}

static void epochs_follow_their_calendar(void **state) {
    /* NCEP's reanalysis begins on this day, at this hour. */
    assert_date(17067072, "hours since 1-1-1 00:00:0.0", NULL, "1948-01-01 00:00:00");
    /* Python: date(1970, 1, 1).toordinal() is 719163. */
    assert_date(719162, "days since 0001-01-01", "proleptic_gregorian", "1970-01-01");
    assert_date(59, "days since 1900-01-01", "julian", "1900-02-29");
    assert_date(157 * 365 + 59, "days since 1851-01-01", "noleap", "2008-03-01");
    assert_date(366 + 59, "days since 2000-01-01", "all_leap", "2001-02-29");
    assert_date(360, "days since 2000-02-30", "360_day", "2001-02-30");
}

static void months_and_years_are_those_of_the_calendar(void **state) {
    assert_date(14, "months since 2019-01-01", NULL, "2020-03-01 00:00:00");
    assert_date(-1, "months since 2019-01-15", NULL, "2018-12-15 00:00:00");
    assert_date(1.5, "months since 2019-01-01", NULL, "2019-02-15 00:00:00");
    assert_date(1.1, "months since 1960-01-01", "360", "1960-02-04 00:00:00");
    assert_date(21, "years since 2000-07-01", NULL, "2021-07-01 00:00:00");
    assert_date(0.2, "years since 2000-01-01", "noleap", "2000-03-15 00:00:00");
    assert_date(2, "common_years since 0000-01-01", "noleap", "0002-01-01 00:00:00");
}

static void numbers_may_spell_dates(void **state) {
    assert_date(20200229.75, "day as %Y%m%d.%f", NULL, "2020-02-29 18:00:00");
    assert_date(210230 + 1 / 24.0, "day as %Y%m%d.%f", "360_day", "0021-02-30 01:00:00");
    assert_date(201902.5, "month as %Y%m.%f", NULL, "2019-02-15 00:00:00");
    assert_date(197901, "yyyymm", NULL, "1979-01-01 00:00:00");
}

/* TAI was 10 s ahead of UTC in 1972, and has been 37 s ahead since 2017. */
static void leap_seconds_are_counted_only_where_the_writer_counted_them(void **state) {
    double days = 16437 * 86400.0;
    assert_date(days + 27, "seconds since 1972-01-01", "utc", "2017-01-01 00:00:00");
    assert_date(-days - 27, "seconds since 2017-01-01", "utc", "1972-01-01 00:00:00");
    assert_date(4, "seconds since 2016-12-31 23:59:58", "utc", "2017-01-01 00:00:01");
    assert_date(days, "seconds since 1972-01-01", "utc", "2017-01-01 00:00:00");
    assert_date(days + 27, "seconds since 1972-01-01", "tai", "2017-01-01 00:00:27");
}

static void times_without_a_plain_meaning_are_refused_by_name(void **state) {
    static const struct {
        double value;
        const char *units, *calendar, *cause;
    } cases[] = {{0, "days since 2000-01-01", "none", "'none'"},
                 {0.3, "months since 2000-01-01", NULL, "no fixed length"},
                 {1, "months", NULL, "names no date"},
                 {1, "months since 2000-01-31", NULL, "gives no date"},
                 {1e300, "years since 2000-01-01", NULL, "gives no date"},
                 {0, "days since 1582-10-10", NULL, "no date that exists"},
                 {0, "days since 2000-02-29", "noleap", "no date that exists"},
                 {20190229, "day as %Y%m%d.%f", NULL, "20190229"},
                 {0, "metres since 2000-01-01", NULL, "hours since"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char date[32];
        Diag diag;
        assert_false(find_date(date, cases[i].value, cases[i].units, cases[i].calendar, &diag));
        assert_contains(diag.message, cases[i].cause);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(units_are_parsed_in_any_spelling),
        cmocka_unit_test(epochs_follow_their_calendar),
        cmocka_unit_test(months_and_years_are_those_of_the_calendar),
        cmocka_unit_test(numbers_may_spell_dates),
        cmocka_unit_test(leap_seconds_are_counted_only_where_the_writer_counted_them),
        cmocka_unit_test(times_without_a_plain_meaning_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
