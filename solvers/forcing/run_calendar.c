/* run_calendar.c: t counts every second, so files of two calendars can share a run only while their
   dates are the same. */
#include "solvers/forcing/run_calendar.h"

#include <math.h>
#include <stdio.h>

/* The first time in the run at which the dates differ, or infinity. Two different calendars part
   within 200 years, so the loop is short however long the run. */
static double find_parting(const ModelBuilder *builder, Calendar a, Calendar b) {
    DateTime day = builder->written_start.date;
    double from_a = calendar_seconds(a, day), from_b = calendar_seconds(b, day);
    double clock = calendar_date(a, from_a).seconds;
    for (int days = 1; days * (double)SECONDS_PER_DAY - clock < builder->duration; days++) {
        double time = days * (double)SECONDS_PER_DAY - clock;
        if (calendar_date(a, from_a + time + 1).day != calendar_date(b, from_b + time + 1).day)
            return time;
    }
    return INFINITY;
}

static bool check_pair(ModelBuilder *builder, Calendar a, Calendar b, Place place) {
    double time = find_parting(builder, a, b);
    if (isinf(time)) return true;
    char dates[2][32];
    calendar_format(a, calendar_seconds(a, builder->written_start.date) + time, dates[0]);
    calendar_format(b, calendar_seconds(b, builder->written_start.date) + time, dates[1]);
    return diag_refuse(
        builder->diag, place,
        "%s has the calendar %s, and %s has %s, so t = %.12g is %.10s in one and "
        "%.10s in the other; end the run by then, or give a climatology `repeat = year`",
        builder->calendar_files[a], calendar_name(a), builder->calendar_files[b], calendar_name(b),
        time, dates[0], dates[1]);
}

bool run_calendar_follow(ModelBuilder *builder, Calendar calendar, const char *file, Place place) {
    const char **files = builder->calendar_files;
    calendar = calendar_simplify(calendar, builder->written_start.date);
    if (files[calendar]) return true;
    if (!calendar_has(calendar, builder->written_start.date))
        return diag_refuse(
            builder->diag, place,
            "%s has the calendar %s, in which the date of `[run] start` does not exist", file,
            calendar_name(calendar));
    if (!(files[calendar] = pool_format(builder->pool, "%s", file))) return false;
    /* Of calendars that agree, the run takes the one that is nearest to the real one. */
    for (int other = CALENDAR_COUNT - 1; other >= 0; other--) {
        if (!files[other]) continue;
        builder->calendar = (Calendar)other;
        if (other != (int)calendar && !check_pair(builder, calendar, (Calendar)other, place))
            return false;
    }
    return true;
}

bool run_calendar_check(ModelBuilder *builder) {
    DateTime start = builder->written_start.date;
    return !builder->has_start || calendar_has(builder->calendar, start) ||
           diag_refuse(builder->diag, builder->start_place,
                       "start is a date that exists, not %04d-%02d-%02d, which needs a map whose "
                       "calendar has that day",
                       start.year, start.month, start.day);
}

double run_calendar_start(const ModelBuilder *builder) {
    return builder->has_start ? calendar_seconds(builder->calendar, builder->written_start.date)
                              : 0;
}

RunTimeUnits run_calendar_units(const ModelBuilder *builder) {
    RunTimeUnits units;
    char date[32], fraction[16] = "";
    double start = run_calendar_start(builder);
    calendar_format(builder->calendar, floor(start), date);
    /* A start with a fraction of a second keeps it. %f would print the locale's decimal mark. */
    int microseconds = (int)fmin(round(1e6 * (start - floor(start))), 999999);
    if (microseconds) snprintf(fraction, sizeof fraction, ".%06d", microseconds);
    snprintf(units.text, sizeof units.text, "seconds since %s%s", date, fraction);
    return units;
}
