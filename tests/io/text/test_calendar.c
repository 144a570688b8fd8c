/* test_calendar.c: the calendars, against a count of days by their rules. */
#include "io/text/calendar.h"

#include "tests/support/test.h"

static int days_of_month(Calendar calendar, int year, int month) {
    static const int DAYS[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (calendar == CALENDAR_360_DAY) return 30;
    bool is_julian = calendar == CALENDAR_JULIAN || (calendar == CALENDAR_STANDARD && year < 1583);
    bool is_leap = year % 4 == 0 && (is_julian || year % 100 != 0 || year % 400 == 0);
    if (calendar == CALENDAR_NO_LEAP || calendar == CALENDAR_ALL_LEAP)
        is_leap = calendar == CALENDAR_ALL_LEAP;
    return DAYS[month - 1] + (month == 2 && is_leap);
}

static DateTime day_after(Calendar calendar, DateTime date) {
    if (calendar == CALENDAR_STANDARD && date.year == 1582 && date.month == 10 && date.day == 4)
        date.day = 14;
    if (++date.day <= days_of_month(calendar, date.year, date.month)) return date;
    assert_false(calendar_has(calendar, date));
    return (DateTime){date.year + date.month / 12, date.month % 12 + 1, 1, date.seconds};
}

static void walk_days(Calendar calendar, int year, int count) {
    DateTime date = {year, 1, 1, 3600};
    double seconds = calendar_seconds(calendar, date);
    for (int i = 0; i < count; i++, date = day_after(calendar, date)) {
        DateTime got = calendar_date(calendar, seconds);
        if (!calendar_has(calendar, date) || calendar_seconds(calendar, date) != seconds ||
            got.year != date.year || got.month != date.month || got.day != date.day ||
            got.seconds != date.seconds)
            fail_msg("%s: %d-%d-%d", calendar_name(calendar), date.year, date.month, date.day);
        seconds += SECONDS_PER_DAY;
    }
}

static void each_day_follows_the_one_before(void **state) {
    uint64_t seed = 1;
    for (Calendar calendar = 0; (int)calendar < CALENDAR_COUNT; calendar++) {
        assert_near(calendar_seconds(calendar, (DateTime){1970, 1, .day = 1}), 0, 0);
        const int years[] = {-2, 1499, 1581, 1899, 1969, 1999};
        for (int i = 0; i < 6; i++) walk_days(calendar, years[i], 1200);
        for (int i = 0; i < 20; i++) walk_days(calendar, test_below(&seed, 1000000), 400);
    }
}

static void calendars_are_known_by_their_names(void **state) {
    const char *names[CALENDAR_COUNT] = {"tai",     "Gregorian", "JULIAN",
                                         "365_day", "366_day",   "360.0 days in every year"};
    for (Calendar want = 0, got = 0; (int)want < CALENDAR_COUNT; want++) {
        assert_true(calendar_parse(names[want], &got) && got == want);
        assert_true(calendar_parse(calendar_name(want), &got) && got == want);
    }
    assert_false(calendar_parse("none", &(Calendar){0}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_day_follows_the_one_before),
        cmocka_unit_test(calendars_are_known_by_their_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
