/* date_ticks.c: ticks are whole seconds, minutes, hours, days, months or years apart. */
#include "viz/draw/date_ticks.h"

#include "io/util/list.h"

#include <math.h>
#include <stdio.h>

enum { MINUTE = 60, HOUR = 3600, DAY = SECONDS_PER_DAY, MONTH = 30 * DAY, YEAR = 12 * MONTH };

typedef struct {
    int unit, count;
} DateStep;

static const DateStep STEPS[] = {
    {1, 1},      {1, 2},       {1, 5},       {1, 15},     {1, 30},    {MINUTE, 1}, {MINUTE, 2},
    {MINUTE, 5}, {MINUTE, 15}, {MINUTE, 30}, {HOUR, 1},   {HOUR, 2},  {HOUR, 3},   {HOUR, 6},
    {HOUR, 12},  {DAY, 1},     {DAY, 2},     {DAY, 5},    {DAY, 7},   {DAY, 15},   {MONTH, 1},
    {MONTH, 2},  {MONTH, 3},   {MONTH, 6},   {YEAR, 1},   {YEAR, 2},  {YEAR, 5},   {YEAR, 10},
    {YEAR, 20},  {YEAR, 50},   {YEAR, 100},  {YEAR, 200}, {YEAR, 500}};

static const char *const MONTHS[] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                     "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};

/* The first tick at or after a time, in seconds since 1970. */
static double next_tick(Calendar calendar, DateStep step, double time) {
    if (step.unit < DAY) return ceil(time / (step.unit * step.count)) * (step.unit * step.count);
    for (double day = ceil(time / DAY); step.unit == DAY; day++) {
        int index = calendar_date(calendar, day * DAY).day - 1;
        if (index % step.count == 0 && (step.count == 1 || 2 * index + step.count < 60))
            return day * DAY;
    }
    DateTime date = calendar_date(calendar, time);
    double months = step.count * (step.unit == YEAR ? 12 : 1);
    for (double index = floor((12.0 * date.year + date.month - 1) / months) * months;;
         index += months) {
        double year = floor(index / 12);
        double tick =
            calendar_seconds(calendar, (DateTime){(int)year, (int)(index - 12 * year) + 1, 1, 0});
        if (tick >= time) return tick;
    }
}

/* A tick at the start of a larger unit is labelled with that. */
static void write_label(char out[32], DateTime date, int unit) {
    int seconds = (int)lround(date.seconds);
    if (unit == 1)
        snprintf(out, 32, "%02d:%02d:%02d", seconds / HOUR, seconds / MINUTE % 60, seconds % 60);
    else if (seconds) snprintf(out, 32, "%02d:%02d", seconds / HOUR, seconds / MINUTE % 60);
    else if (unit <= DAY) snprintf(out, 32, "%d %s", date.day, MONTHS[date.month - 1]);
    else if (date.month > 1) snprintf(out, 32, "%s", MONTHS[date.month - 1]);
    else snprintf(out, 32, "%d", date.year);
}

static Ticks list_ticks(Calendar calendar, DateStep step, double start, double low, double high) {
    Ticks ticks = {0};
    for (double time = next_tick(calendar, step, start + low);
         time <= start + high && ticks.count < TICKS_MAX;
         time = next_tick(calendar, step, time + 1)) {
        write_label(ticks.labels[ticks.count], calendar_date(calendar, time), step.unit);
        ticks.values[ticks.count++] = time - start;
    }
    return ticks;
}

Ticks date_ticks_choose(Calendar calendar, double start, double low, double high, int wanted,
                        char caption[TICKS_MAX_CAPTION]) {
    if (!(high - low >= 2 && high - low < 4000.0 * YEAR &&
          fabs(start + high) < CALENDAR_MAX_SECONDS / 2))
        return (Ticks){0};
    size_t index = 0;
    while (index + 1 < COUNT_OF(STEPS) &&
           (double)STEPS[index].unit * STEPS[index].count * wanted <= high - low)
        index++;
    Ticks ticks = list_ticks(calendar, STEPS[index], start, low, high);
    while (ticks.count < 2 && index) ticks = list_ticks(calendar, STEPS[--index], start, low, high);
    DateTime first = calendar_date(calendar, start + low),
             last = calendar_date(calendar, start + high - 1);
    if (STEPS[index].unit < DAY)
        snprintf(caption, TICKS_MAX_CAPTION, "from %d %s %d (UTC)", first.day,
                 MONTHS[first.month - 1], first.year);
    else if (STEPS[index].unit == YEAR) snprintf(caption, TICKS_MAX_CAPTION, "year");
    else if (first.year == last.year) snprintf(caption, TICKS_MAX_CAPTION, "%d", first.year);
    else snprintf(caption, TICKS_MAX_CAPTION, "%d to %d", first.year, last.year);
    return ticks;
}
