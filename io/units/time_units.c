/* time_units.c: turns the numbers of a time coordinate into seconds.

   UDUNITS 2.2 is unsuitable for dates: it accepts 2020-02-30 and 2020-13-01, reads the zone -00:30
   as +00:30, and has only one calendar. */
#include "io/units/time_units.h"

#include "io/text/date.h"
#include "io/text/word.h"
#include "io/units/spelling.h"
#include "io/util/list.h"

#include <math.h>
#include <string.h>

static Span take_word(const char **at) {
    const char *begin = *at += strspn(*at, " ");
    while (word_is_letter(**at) || **at == '_') ++*at;
    return (Span){begin, *at};
}

static bool parse_unit(TimeUnits *units, Span word) {
    char name[UNITS_MAX_NAME] = {0};
    for (size_t i = 0; i < span_length(word) && i < sizeof name - 1; i++)
        name[i] = word_fold(word.begin[i]);
    if (word_is_among(word, "common_year common_years")) strcpy(name, "365 days");
    UnitProduct unit;
    if (!spelling_parse(&unit, name) || unit.count != 1 || unit.factors[0].power != 1) return false;
    const char *base = unit.factors[0].name;
    units->seconds = strcmp(base, "s") == 0 ? unit.scale : 0;
    units->months = strcmp(base, "year") == 0 ? 12 : strcmp(base, "month") == 0;
    return units->seconds > 0 || units->months > 0;
}

static bool parse_form(TimeUnits *units, const char **at) {
    Span link = take_word(at), rest = span_trim(span_of(*at));
    if (word_is_among(link, "since after from")) units->form = TIME_SINCE;
    else if (word_is_among(link, "as")) units->form = TIME_STAMP;
    else return span_is_empty(link) && span_is_empty(rest);
    if (units->form == TIME_SINCE) return true;
    if (units->months) return span_equals(rest, span_of(units->months == 1 ? "%Y%m.%f" : "%Y.%f"));
    return units->seconds == SECONDS_PER_DAY && span_equals(rest, span_of("%Y%m%d.%f"));
}

bool time_units_parse(TimeUnits *out, const char *units, const char *calendar, Diag *diag) {
    const char *at = word_is_among(span_of(units), "yyyymmdd") ? "day as %Y%m%d.%f"
                     : word_is_among(span_of(units), "yyyymm") ? "month as %Y%m.%f"
                                                               : units;
    TimeUnits parsed = {.form = TIME_ELAPSED};
    if (!parse_unit(&parsed, take_word(&at)) || !parse_form(&parsed, &at))
        return diag_refuse(diag, NOWHERE,
                           "is in '%s'; waft reads units such as 'hours since 2020-03-01 00:00'",
                           units);
    if (!calendar) calendar = "";
    if (parsed.form != TIME_ELAPSED && !calendar_parse(calendar, &parsed.calendar))
        return diag_refuse(diag, NOWHERE,
                           "is in the calendar '%s'; waft reads standard, proleptic_gregorian, "
                           "julian, noleap, all_leap, 360_day, utc and tai",
                           calendar);
    if (parsed.form == TIME_SINCE && !(date_parse_fields(at, true, &parsed.epoch) &&
                                       calendar_has(parsed.calendar, parsed.epoch)))
        return diag_refuse(diag, NOWHERE,
                           "is in '%s', which names no date that exists; a date is written as "
                           "2020-03-01 00:00",
                           units);
    parsed.is_utc = parsed.form == TIME_SINCE && word_is_among(span_of(calendar), "utc");
    *out = parsed;
    return true;
}

/* Months, years and stamps */

/* A fraction is one of the month or year in which it falls. NaN if there is no such date. */
static double add_months(const TimeUnits *units, DateTime date, double count) {
    double ends[2];
    if (!(fabs(count) < 1e6)) return NAN;
    for (int k = 0; k < 2; k++) {
        double months = date.month - 1 + (k ? ceil(count) : floor(count)) * units->months;
        DateTime end = date;
        end.year += (int)floor(months / 12);
        end.month = 1 + (int)(months - 12 * floor(months / 12));
        if (!calendar_has(units->calendar, end)) return NAN;
        ends[k] = calendar_seconds(units->calendar, end);
    }
    return ends[0] + (count - floor(count)) * (ends[1] - ends[0]);
}

/* Where their lengths vary, programs agree only on whole months and years, and on their middles. */
static bool has_plain_meaning(const TimeUnits *units, double value) {
    bool has_fixed_length = units->calendar == CALENDAR_360_DAY ||
                            (units->months == 12 && units->calendar >= CALENDAR_NO_LEAP);
    return !units->months || has_fixed_length || 2 * value == floor(2 * value);
}

static double read_stamp(const TimeUnits *units, double value) {
    if (!(value >= 0 && value < 1e9)) return NAN;
    int whole = (int)value;
    int stamp = !units->months ? whole : units->months == 1 ? whole % 1000000 * 100 + 1 : 101;
    DateTime date = {units->months == 12 ? whole % 10000 : stamp / 10000, stamp / 100 % 100,
                     .day = stamp % 100};
    if (!calendar_has(units->calendar, date)) return NAN;
    /* A double holds the fraction to a third of a millisecond. */
    return round(units->months
                     ? add_months(units, date, value - whole)
                     : calendar_seconds(units->calendar, date) + (value - whole) * SECONDS_PER_DAY);
}

/* Leap seconds */

/* The months, as yyyymm, before which one was inserted. */
static const int LEAP_SECONDS[] = {197207, 197301, 197401, 197501, 197601, 197701, 197801,
                                   197901, 198001, 198107, 198207, 198307, 198507, 198801,
                                   199001, 199101, 199207, 199307, 199407, 199601, 199707,
                                   199901, 200601, 200901, 201207, 201507, 201701};

/* How many lie between the epoch and a time that is `elapsed` true seconds later. */
static double count_leap_seconds(double epoch, double elapsed) {
    double count = 0;
    for (size_t i = 0; i < COUNT_OF(LEAP_SECONDS); i++) {
        DateTime month = {LEAP_SECONDS[i] / 100, LEAP_SECONDS[i] % 100, .day = 1};
        double leap = calendar_seconds(CALENDAR_GREGORIAN, month);
        count += (epoch < leap && epoch + elapsed - count > leap) -
                 (epoch >= leap && epoch + elapsed < leap);
    }
    return count;
}

/* CF has them counted in the calendar utc, but many writers mean by that name only the time zone.
   Their times then fall on whole minutes as they stand. */
static bool counts_leap_seconds(const TimeUnits *units, const double *values, size_t count) {
    if (!units->is_utc || units->months || units->seconds > 1) return false;
    for (size_t i = 0; i < count; i++)
        if (fmod(round(values[i] * units->seconds + units->epoch.seconds), 60) != 0) return true;
    return false;
}

bool time_units_convert(const TimeUnits *units, double origin, double *values, size_t count,
                        Diag *diag) {
    if (units->form == TIME_ELAPSED && units->months)
        return diag_refuse(diag, NOWHERE,
                           "is in months or years, which have no fixed length, and names no date "
                           "from which they count");
    double epoch = units->form == TIME_SINCE ? calendar_seconds(units->calendar, units->epoch) : 0;
    bool has_leap_seconds = counts_leap_seconds(units, values, count);
    for (size_t i = 0; i < count; i++) {
        double value = values[i], elapsed = value * units->seconds;
        if (units->form == TIME_ELAPSED) values[i] = elapsed;
        else if (units->form == TIME_STAMP) values[i] = read_stamp(units, value) - origin;
        else if (units->months) values[i] = add_months(units, units->epoch, value) - origin;
        else values[i] = elapsed + (epoch - origin);
        if (has_leap_seconds) values[i] -= count_leap_seconds(epoch, elapsed);
        if (!isfinite(values[i]))
            return diag_refuse(diag, NOWHERE, "has the value %.12g, which gives no date", value);
        if (units->form == TIME_SINCE && !has_plain_meaning(units, value))
            return diag_refuse(diag, NOWHERE,
                               "has the value %.12g, but months and years have no fixed length, so "
                               "only whole and half ones are read; save it in days",
                               value);
    }
    return true;
}

bool time_units_are_same(const TimeUnits *a, const TimeUnits *b) {
    if (a->seconds != b->seconds || a->months != b->months) return false;
    if (a->form == TIME_ELAPSED || b->form == TIME_ELAPSED) return true;
    return a->form == b->form &&
           (a->form == TIME_STAMP ||
            calendar_seconds(a->calendar, a->epoch) == calendar_seconds(a->calendar, b->epoch));
}
