/* timeline.c: joins the times of a map's files, and checks them against the run. */
#include "io/input/timeline/timeline.h"

#include "io/text/word.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One file's times */

static int compare_slices(const void *left, const void *right) {
    const TimeSlice *a = left, *b = right;
    if (a->time != b->time) return a->time < b->time ? -1 : 1;
    return (a->file > b->file) - (a->file < b->file);
}

/* Sorts one file's slices, and limits each one's rounding error to 5% of the gap to its
   neighbour. */
static void order_file(TimeSlice *slices, size_t count) {
    if (count < 2) return;
    qsort(slices, count, sizeof *slices, compare_slices);
    slices[0].is_first = slices[count - 1].is_last = true;
    for (size_t i = 0; i < count; i++) {
        double gap = fabs(slices[i].time - slices[i ? i - 1 : 1].time);
        slices[i].rounding = fmin(slices[i].rounding, 0.05 * gap);
    }
}

/* WRF writes every field with each time, even those that describe its domain. */
static bool is_static(const SourceFile *source) {
    const ArchiveArray *times = archive_find(&source->archive, "Times");
    return times && times->is_text &&
           word_is_among(span_of(source->variable.array->name),
                         "HGT HGT_M PHB PB MUB F E SINALPHA COSALPHA MAPFAC_M MAPFAC_U MAPFAC_V "
                         "XLAT XLONG XLAT_M XLONG_M");
}

/* Classes are not blended in time, any more than in place. */
static bool has_classes(const SourceFile *source, const GriddedRequest *request) {
    bool is_whole = source->variable.array->kind != ARRAY_FLOAT && source->packing.scale == 1;
    return source_file_between(source, request) == BETWEEN_NEAREST &&
           (is_whole || source_file_between(source, &(GriddedRequest){0}) == BETWEEN_NEAREST);
}

static bool check_basis(const TimeBasis *first, const TimeBasis *basis, const Archive *archive,
                        const GriddedRequest *request, Diag *diag) {
    if (!request->has_start)
        return strcmp(basis->units, first->units) == 0 ||
               archive_refuse(archive, diag,
                              "its time is in '%s', and another file's in '%s'; give `[run] "
                              "start`, so that they count from one date",
                              basis->units, first->units);
    if (!basis->has_dates || !first->has_dates ||
        calendar_simplify(basis->calendar, request->start) ==
            calendar_simplify(first->calendar, request->start))
        return true;
    return archive_refuse(archive, diag, "its calendar is %s, and another file's %s",
                          calendar_name(basis->calendar), calendar_name(first->calendar));
}

static bool add_times(Timeline *timeline, const FileTimes *times, size_t file, Diag *diag) {
    for (size_t i = 0; i < times->count; i++) {
        const FileTime *at = &times->at[i];
        TimeSlice slice = {at->time, at->rounding,          {at->bounds[0], at->bounds[1]}, file,
                           i,        .file_time = at->stamp};
        if (!LIST_PUSH(timeline->slices, slice)) return diag_no_memory(diag);
    }
    order_file(timeline->slices.at + timeline->slices.count - times->count, times->count);
    return true;
}

static bool refuse_timeless(const SourceFile *source, size_t file_count, Diag *diag) {
    archive_refuse(&source->archive, diag, "`file` names %zu files to join along time, but ",
                   file_count);
    variable_append(&source->variable, diag);
    return diag_append(diag,
                       " has no time here; if they are tiles, merge them, as with `gdal_merge.py`");
}

bool timeline_add(Timeline *timeline, SourceFile *source, const FileList *files, size_t file,
                  const GriddedRequest *request, Diag *diag) {
    if (is_static(source) || (files->count == 1 && source->along[ROLE_TIME] == NO_DIMENSION))
        return file > 0 || LIST_PUSH(timeline->slices, (TimeSlice){0}) || diag_no_memory(diag);
    FileTimes times;
    if (!file_times_read(&times, source, request, diag)) return false;
    if (file == 0) timeline->basis = times.basis;
    timeline->holds |= times.holds || has_classes(source, request);
    bool ok = (times.count || refuse_timeless(source, files->count, diag)) &&
              check_basis(&timeline->basis, &times.basis, &source->archive, request, diag) &&
              add_times(timeline, &times, file, diag);
    free(times.at);
    return ok;
}

/* All files' times */

static void append_time(const Timeline *timeline, double time, Diag *diag) {
    const TimeBasis *basis = &timeline->basis;
    diag_append(diag, "%.12g", time);
    if (!basis->has_dates || !basis->is_converted) return;
    char date[32];
    calendar_format(basis->calendar, basis->zero + time, date);
    diag_append(diag, " (%s)", date);
}

static bool refuse_overlap(const Timeline *timeline, const FileList *files, const TimeSlice *a,
                           const TimeSlice *b, const GriddedRequest *request, Diag *diag) {
    const char *name = files->at[a->file].name;
    if (a->file == b->file) diag_refuse(diag, request->file_place, "%s has two slices", name);
    else
        diag_refuse(diag, request->file_place, "%s and %s overlap in time", name,
                    files->at[b->file].name);
    diag_append(diag, " at t = ");
    append_time(timeline, b->time, diag);
    if (a->file == b->file) return false;
    return diag_append(diag, "; files that `file` joins may share only the time at which one ends "
                             "and the next begins");
}

/* Drops a slice where one file ends and the next begins: daily files often hold both midnights. Any
   other overlap is ambiguous, and is refused. */
static bool drop_repeats(Timeline *timeline, const FileList *files, const GriddedRequest *request,
                         Diag *diag) {
    TimeSlice *slices = timeline->slices.at;
    size_t kept = 1;
    for (size_t i = 1; i < timeline->slices.count; i++) {
        const TimeSlice *a = &slices[kept - 1], *b = &slices[i];
        bool is_shared_end =
            a->file != b->file && ((a->is_last && b->is_first) || (a->is_first && b->is_last));
        if (b->time - a->time > (is_shared_end ? a->rounding + b->rounding : 0))
            slices[kept++] = *b;
        else if (!is_shared_end) return refuse_overlap(timeline, files, a, b, request, diag);
    }
    timeline->slices.count = kept;
    return true;
}

/* Refuses a step between two files that is far longer than those on both sides of it, if the run
   would be interpolated across it. */
static bool check_no_file_is_absent(const Timeline *timeline, const FileList *files,
                                    const GriddedRequest *request, Diag *diag) {
    enum { SUSPECT_RATIO = 4 };
    const TimeSlice *slices = timeline->slices.at;
    for (size_t i = 1; i + 2 < timeline->slices.count; i++) {
        const TimeSlice *a = &slices[i], *b = a + 1;
        double usual = fmax(a->time - a[-1].time, b[1].time - b->time);
        if (a->file == b->file || b->time <= 0 || a->time >= request->duration ||
            b->time - a->time <= SUSPECT_RATIO * usual)
            continue;
        diag_refuse(diag, request->file_place, "%s ends at t = ", files->at[a->file].name);
        append_time(timeline, a->time, diag);
        diag_append(diag, ", and %s begins only at ", files->at[b->file].name);
        append_time(timeline, b->time, diag);
        return diag_append(diag, "; add the files between them, or merge these into one to "
                                 "interpolate across the gap");
    }
    return true;
}

/* Covering the run */

static double begin_of(const Timeline *timeline) { return timeline->slices.at[0].bounds[0]; }

static double end_of(const Timeline *timeline) {
    return timeline->slices.at[timeline->slices.count - 1].bounds[1];
}

static bool append_cause(const Timeline *timeline, const GriddedRequest *request, Diag *diag) {
    const TimeBasis *basis = &timeline->basis;
    bool misses_start = begin_of(timeline) > 0 || end_of(timeline) <= 0;
    if (!request->has_start && basis->has_dates && (misses_start || !basis->is_converted))
        return diag_append(diag,
                           "; its times are in '%s', and %s unless `[run] start` gives the date at "
                           "which t is 0",
                           basis->units,
                           basis->is_converted ? "count from then" : "are taken as they are");
    if (*basis->units && !basis->is_converted)
        return diag_append(
            diag,
            "; its times are in '%s', and are taken as they are unless `[run] start` "
            "makes them seconds",
            basis->units);
    if (!misses_start)
        return diag_append(
            diag,
            "; the run outlasts it%s: give `file` more times, or `repeat`, or "
            "shorten the run",
            *basis->units ? "" : ", as its times have no units and are taken as they are");
    if (!basis->has_dates)
        return diag_append(diag, "; its times %s, so they count from the run's start",
                           *basis->units ? "name no date" : "have no units");
    diag_append(diag, "; `[run] start` must lie within its dates");
    double days = (end_of(timeline) - begin_of(timeline)) / SECONDS_PER_DAY;
    return days > 300 && days <= 366 && diag_append(diag, ", unless `repeat = year` is given");
}

static bool refuse_coverage(const Timeline *timeline, const GriddedRequest *request, Diag *diag) {
    diag_refuse(diag, request->file_place, "%s covers t = ", request->path);
    append_time(timeline, begin_of(timeline), diag);
    diag_append(diag, " to ");
    append_time(timeline, end_of(timeline), diag);
    diag_append(diag, ", but the run needs ");
    append_time(timeline, 0, diag);
    diag_append(diag, " to ");
    append_time(timeline, request->duration, diag);
    return append_cause(timeline, request, diag);
}

/* Moves the first or last time to the end of the run that it misses only by rounding. */
static void snap_ends(TimeSlice *first, TimeSlice *last, double duration) {
    double before = first->rounding + 1e-9 * duration, after = last->rounding + 1e-9 * duration;
    if (first->time > 0 && first->time <= before) first->time = 0;
    if (first->bounds[0] > 0 && first->bounds[0] <= before) first->bounds[0] = 0;
    if (last->time < duration && last->time >= duration - after) last->time = duration;
    if (last->bounds[1] < duration && last->bounds[1] >= duration - after)
        last->bounds[1] = duration;
}

static bool check_coverage(Timeline *timeline, const GriddedRequest *request, Diag *diag) {
    TimeSlice *slices = timeline->slices.at;
    snap_ends(slices, &slices[timeline->slices.count - 1], request->duration);
    return (begin_of(timeline) <= 0 && end_of(timeline) >= request->duration) ||
           refuse_coverage(timeline, request, diag);
}

/* Repeating */

static double count_days_of_month(Calendar calendar, DateTime date) {
    for (date.day = 31; !calendar_has(calendar, date);) date.day--;
    return date.day;
}

/* A leap day that the file lacks reads the day before, which keeps the time of day. The months of
   a 360-day calendar are stretched instead. */
static double time_in_year(const Timeline *timeline, int year, Calendar calendar, DateTime date) {
    Calendar own = timeline->basis.calendar;
    DateTime month = {year, date.month, .day = 1};
    double days = count_days_of_month(own, month);
    double elapsed = (fmin(date.day, days) - 1) * SECONDS_PER_DAY + date.seconds;
    if (own == CALENDAR_360_DAY || calendar == CALENDAR_360_DAY)
        elapsed = ((date.day - 1.0) * SECONDS_PER_DAY + date.seconds) *
                  (days / count_days_of_month(calendar, date));
    return calendar_seconds(own, month) - timeline->basis.zero + elapsed;
}

double timeline_time_of_date(const Timeline *timeline, Calendar calendar, DateTime date) {
    double first = timeline->slices.at[0].time;
    int year = calendar_date(timeline->basis.calendar, timeline->basis.zero + first).year;
    double time = time_in_year(timeline, year, calendar, date);
    if (time < first) time = time_in_year(timeline, year + 1, calendar, date);
    return time - timeline->shift;
}

static double length_of_first_year(const Timeline *timeline) {
    const TimeBasis *basis = &timeline->basis;
    double first = basis->zero + timeline->slices.at[0].time;
    DateTime date = calendar_date(basis->calendar, first);
    date.year++;
    return calendar_seconds(basis->calendar, date) - first;
}

/* Slices that fill very little of the period show that it was given in other units. */
static bool check_period(const Timeline *timeline, const GriddedRequest *request, Diag *diag) {
    const TimeSlice *first = timeline->slices.at, *last = &first[timeline->slices.count - 1];
    double span = last->time - first->time, period = timeline->period;
    bool is_longer = span > period * (1 + 1e-9) + first->rounding + last->rounding;
    if (!is_longer && span >= (timeline->is_yearly ? 0.45 : 0.02) * period) return true;
    diag_refuse(diag, request->file_place, "%s has times from t = ", request->path);
    append_time(timeline, first->time, diag);
    diag_append(diag, " to ");
    append_time(timeline, last->time, diag);
    diag_append(diag, ", which is %s than one period of `repeat`, %.12g",
                is_longer ? "more" : "far less", period);
    if (timeline->basis.is_converted) return diag_append(diag, " seconds");
    return *timeline->basis.units &&
           diag_append(diag,
                       "; they are in '%s', and are taken as they are unless `[run] start` "
                       "makes them seconds",
                       timeline->basis.units);
}

static bool set_period(Timeline *timeline, const GriddedRequest *request, Diag *diag) {
    bool has_dates = request->has_start && timeline->basis.has_dates;
    if (request->repeats_yearly && !has_dates)
        return diag_refuse(diag, request->file_place,
                           "`repeat = year` needs `[run] start`, and times in %s that are dates or "
                           "months; otherwise give the period as a number",
                           request->path);
    timeline->is_yearly = request->repeats_yearly;
    timeline->period = timeline->is_yearly ? length_of_first_year(timeline) : request->repeat;
    /* A climatology's year is arbitrary, so the leap days since then must not shift its seasons. */
    bool is_a_year =
        has_dates && fabs(timeline->period - length_of_first_year(timeline)) <= SECONDS_PER_DAY + 1;
    double first = timeline->slices.at[0].time;
    if (is_a_year && (timeline->is_yearly || fabs(first) > timeline->period))
        timeline->shift = timeline_time_of_date(timeline, timeline->basis.calendar, request->start);
    return check_period(timeline, request, diag);
}

bool timeline_finish(Timeline *timeline, const FileList *files, const GriddedRequest *request,
                     Diag *diag) {
    if (timeline->slices.count == 1) return true;
    timeline->duration = request->duration;
    qsort(timeline->slices.at, timeline->slices.count, sizeof(TimeSlice), compare_slices);
    if (!drop_repeats(timeline, files, request, diag) ||
        !check_no_file_is_absent(timeline, files, request, diag))
        return false;
    return request->repeat || request->repeats_yearly ? set_period(timeline, request, diag)
                                                      : check_coverage(timeline, request, diag);
}

void timeline_free(Timeline *timeline) {
    free(timeline->slices.at);
    *timeline = (Timeline){0};
}
