/* calendar.c: counts days. UDUNITS knows only the standard calendar. */
#include "io/text/calendar.h"

#include "io/text/word.h"
#include "io/util/list.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* In the order of Calendar. The atomic time scale, tai, has no leap seconds. ROMS writes
   "360.0 days in every year", of which only the first word counts. */
static const struct {
    const char *name, *other_names;
} NAMES[] = {{"proleptic_gregorian", "gregorian_proleptic tai iso8601"},
             {"standard", "gregorian utc"},
             {"julian", "365.25"},
             {"noleap", "365_day no_leap 365_days 365day 365"},
             {"all_leap", "366_day allleap 366_days 366day 366"},
             {"360_day", "360_days 360day 360 360.0 thirty_day_months uniform30day"}};

/* The first day of the Gregorian calendar, and the last of the Julian, as yyyymmdd. */
enum { REFORM = 15821015, BEFORE_REFORM = 15821004 };

bool calendar_parse(const char *name, Calendar *out) {
    Span word = *name ? (Span){name, strchrnul(name, ' ')} : span_of("standard");
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (!word_is_among(word, NAMES[i].name) && !word_is_among(word, NAMES[i].other_names))
            continue;
        *out = (Calendar)i;
        return true;
    }
    return false;
}

const char *calendar_name(Calendar calendar) { return NAMES[calendar].name; }

Calendar calendar_simplify(Calendar calendar, DateTime from) {
    return calendar == CALENDAR_STANDARD && from.year > REFORM / 10000 ? CALENDAR_GREGORIAN
                                                                       : calendar;
}

static double stamp_of(DateTime date) { return date.year * 1e4 + date.month * 100 + date.day; }

/* Days since 1970. The formula's years begin in March, so that a leap day comes last. */
static double count_days(Calendar calendar, DateTime date) {
    if (calendar == CALENDAR_360_DAY)
        return 360.0 * (date.year - 1970) + 30 * (date.month - 1) + date.day - 1;
    int day_of_year = (153 * ((date.month + 9) % 12) + 2) / 5 + date.day - 1;
    double year = date.year - (date.month < 3), days = 365 * year + day_of_year;
    if (calendar == CALENDAR_NO_LEAP) return days - 718991;
    if (calendar == CALENDAR_ALL_LEAP) return days + year - 720960;
    days += floor(year / 4);
    if (calendar == CALENDAR_JULIAN) return days - 719483;
    if (calendar == CALENDAR_STANDARD && stamp_of(date) < REFORM) return days - 719470;
    return days - floor(year / 100) + floor(year / 400) - 719468;
}

bool calendar_has(Calendar calendar, DateTime date) {
    if (date.month < 1 || date.month > 12 || date.day < 1) return false;
    if (calendar == CALENDAR_STANDARD && stamp_of(date) > BEFORE_REFORM && stamp_of(date) < REFORM)
        return false;
    DateTime next = {date.year + date.month / 12, date.month % 12 + 1, .day = 1};
    return count_days(calendar, date) < count_days(calendar, next);
}

double calendar_seconds(Calendar calendar, DateTime date) {
    return count_days(calendar, date) * SECONDS_PER_DAY + date.seconds;
}

DateTime calendar_date(Calendar calendar, double seconds) {
    seconds = fmin(fmax(seconds, -CALENDAR_MAX_SECONDS), CALENDAR_MAX_SECONDS);
    double days = floor(seconds / SECONDS_PER_DAY);
    double mean_year = count_days(calendar, (DateTime){2370, 1, .day = 1}) / 400;
    DateTime date = {1971 + (int)floor(days / mean_year), 1, 1, seconds - days * SECONDS_PER_DAY};
    while (count_days(calendar, date) > days) date.year--;
    while (count_days(calendar, (DateTime){date.year + 1, 1, .day = 1}) <= days) date.year++;
    for (date.month = 12; count_days(calendar, date) > days;) date.month--;
    date.day += (int)(days - count_days(calendar, date));
    if (!calendar_has(calendar, date) || count_days(calendar, date) != days)
        date.day += REFORM - BEFORE_REFORM - 1;
    return date;
}

void calendar_format(Calendar calendar, double seconds, char out[32]) {
    if (!(fabs(seconds) < CALENDAR_MAX_SECONDS)) {
        snprintf(out, 32, "%g s after 1970", seconds);
        return;
    }
    DateTime date = calendar_date(calendar, floor(seconds + 0.5));
    unsigned clock = (unsigned)date.seconds;
    snprintf(out, 32, "%04d-%02u-%02u %02u:%02u:%02u", date.year, (unsigned)date.month % 100,
             (unsigned)date.day % 100, clock / 3600 % 24, clock / 60 % 60, clock % 60);
}
