/* time_lookup.c: finds the slices on either side of a time. Slices that repeat are never copied:
   the time is brought into their first period. */
#include "io/input/timeline/time_lookup.h"

#include "io/util/minmax.h"

#include <math.h>

/* Within a year, the same date in two calendars differs by less than this. */
static const double CALENDAR_SLACK = 10.0 * SECONDS_PER_DAY;

/* The last slice at or before the time, or else the first. */
static size_t find_slice(const Timeline *timeline, double time) {
    size_t low = 0, high = timeline->slices.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(timeline->slices.at[middle].time <= time ? &low : &high) = middle;
    }
    return low;
}

static double wrap(const Timeline *timeline, double time) {
    double first = timeline->slices.at[0].time, phase = fmod(time - first, timeline->period);
    return first + (phase < 0 ? phase + timeline->period : phase);
}

/* A time exactly on a slice uses the interval before it, so that the end of the run needs no later
   slice. */
static size_t find_interval(const Timeline *timeline, double time) {
    size_t low = find_slice(timeline, fmax(nextafter(time * (1 - 1e-13), 0), 0));
    return MIN_OF(low, timeline->slices.count - 2);
}

TimeBracket time_lookup(const Timeline *timeline, double time) {
    if (timeline->period) time = wrap(timeline, time + timeline->shift);
    size_t low = timeline->period ? find_slice(timeline, time) : find_interval(timeline, time);
    size_t high = (low + 1) % timeline->slices.count;
    const TimeSlice *a = &timeline->slices.at[low], *b = &timeline->slices.at[high];
    double later = high ? 0 : timeline->period, span = b->time + later - a->time;
    if (!timeline->holds && span > 0)
        return (TimeBracket){{low, high}, fmin(fmax((time - a->time) / span, 0), 1)};
    double change = (a->bounds[1] + b->bounds[0] + later) / 2;
    size_t held = time < change - 1e-13 * fabs(change) ? low : high;
    return (TimeBracket){.slice = {held, held}};
}

/* The slices that a run uses */

static double slack_of(const Timeline *timeline) {
    return timeline->is_yearly ? CALENDAR_SLACK : 0;
}

static double earliest_time(const Timeline *timeline) {
    return timeline->period ? wrap(timeline, timeline->shift - slack_of(timeline)) : 0;
}

size_t time_lookup_nth_used(const Timeline *timeline, size_t nth) {
    return (find_slice(timeline, earliest_time(timeline)) + nth) % timeline->slices.count;
}

size_t time_lookup_count_used(const Timeline *timeline, double time) {
    size_t count = timeline->slices.count, first = time_lookup_nth_used(timeline, 0), last = 0;
    if (timeline->period) {
        double end = earliest_time(timeline) + time + 2 * slack_of(timeline);
        bool wraps = end >= timeline->slices.at[0].time + timeline->period;
        last = wraps * count + find_slice(timeline, end - wraps * timeline->period) + 1;
        return MIN_OF(last + 1 - first, count);
    }
    last = find_slice(timeline, time * (1 - 1e-13));
    last += last + 1 < count && timeline->slices.at[last].time < time * (1 - 1e-13);
    return last + 1 - first;
}

bool time_lookup_next(const Timeline *timeline, size_t slice, size_t *next) {
    *next = (slice + 1) % timeline->slices.count;
    if (timeline->period) return true;
    return *next > slice && timeline->slices.at[slice].time < timeline->duration;
}
