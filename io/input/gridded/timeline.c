/* timeline.c: converts each file's times, joins them, and checks them against the run. */
#include "io/input/gridded/timeline.h"

#include "io/text/date.h"
#include "io/units/time_units.h"
#include "io/util/minmax.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One file's times */

/* Gives the units with their epoch in the model's time. */
static bool choose_units(TimeUnits *units, Timeline *timeline, const SourceFile *source,
                         const ArchiveArray *time, const GriddedRequest *request, Diag *diag) {
    const char *text = archive_attribute_text(time, "units");
    if (!timeline->units && !(timeline->units = strdup(text))) return diag_no_memory(diag);
    *units = (TimeUnits){.seconds = 1};
    if (!request->has_start)
        return strcmp(text, timeline->units) == 0 ||
               archive_refuse(&source->archive, diag,
                              "its time is in '%s', and another file's in '%s'; give `[run] "
                              "start`, so that they count from one date",
                              text, timeline->units);
    if (!*text || strcmp(text, "1") == 0) return true;
    Diag cause;
    if (!time_units_parse(units, text, archive_attribute_text(time, "calendar"), &cause))
        return archive_refuse(&source->archive, diag,
                              "its time %s; or remove `[run] start`, to take the times as they are",
                              cause.message);

    return true;
}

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

static bool add_times(Timeline *timeline, SourceFile *source, const ArchiveArray *time,
                      size_t count, size_t file, const GriddedRequest *request, Diag *diag) {
    TimeUnits units;
    double *values = NULL;
    if (!choose_units(&units, timeline, source, time, request, diag) ||
        !packing_read_coordinate(&source->archive, time, count, &values, diag))
        return false;
    double rounding =
        packing_rounding(time, fmax(fabs(values[0]), fabs(values[count - 1])) * units.seconds);
    bool ok = time_units_convert(&units, request->start, values, count, diag);
    for (size_t i = 0; ok && i < count; i++) {
        TimeSlice slice = {values[i], rounding, file, i, .file_time = values[i]};
        ok = LIST_PUSH(timeline->slices, slice) || diag_no_memory(diag);
    }
    free(values);
    if (ok) order_file(timeline->slices.at + timeline->slices.count - count, count);
    return ok;
}

bool timeline_add(Timeline *timeline, SourceFile *source, const FileList *files, size_t file,
                  const GriddedRequest *request, Diag *diag) {
    const SourceVariable *variable = &source->variable;
    int d = source->along[ROLE_TIME];
    if (d != NO_DIMENSION) {
        /* A writer that was stopped may have left a slice without its time, or the reverse. */
        const ArchiveArray *time = variable->dimensions[d].coordinate;
        size_t length = variable->array->shape[d];
        size_t count = MIN_OF(time->shape[0], length);
        if (count == 0) return archive_refuse(&source->archive, diag, "'%s' is empty", time->name);
        return add_times(timeline, source, time, count, file, request, diag);
    }
    if (files->count == 1)
        return LIST_PUSH(timeline->slices, (TimeSlice){0}) || diag_no_memory(diag);
    if (variable->scalar_time)
        return add_times(timeline, source, variable->scalar_time, 1, file, request, diag);
    archive_refuse(&source->archive, diag, "`file` names %zu files to join along time, but ",
                   files->count);
    variable_append(variable, diag);
    return diag_append(diag, " has no time here");
}

/* All files' times */

static bool has_dates(const Timeline *timeline) { return strcasestr(timeline->units, "since"); }

static void append_time(const Timeline *timeline, const GriddedRequest *request, double time,
                        Diag *diag) {
    diag_append(diag, "%.12g", time);
    if (!request->has_start || !has_dates(timeline)) return;
    char date[32];
    date_format(request->start + time, date);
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
    append_time(timeline, request, b->time, diag);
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

static bool refuse_coverage(const Timeline *timeline, const GriddedRequest *request, Diag *diag) {
    const TimeSlice *slices = timeline->slices.at;
    diag_refuse(diag, request->file_place, "%s covers t = ", request->path);
    append_time(timeline, request, slices[0].time, diag);
    diag_append(diag, " to ");
    append_time(timeline, request, slices[timeline->slices.count - 1].time, diag);
    diag_append(diag, ", but the run needs ");
    append_time(timeline, request, 0, diag);
    diag_append(diag, " to ");
    append_time(timeline, request, request->duration, diag);
    if (!request->has_start && has_dates(timeline))
        return diag_append(diag,
                           "; its times are in '%s', and are taken as they are unless `[run] "
                           "start` gives the date at which t is 0",
                           timeline->units);
    return diag_append(diag, "; change `[run] %s`, or give `file` more times",
                       slices[0].time > 0 && has_dates(timeline) ? "start" : "duration");
}

/* Moves the first or last time to the end of the run that it misses only by rounding. */
static void snap_ends(TimeSlice *first, TimeSlice *last, double duration) {
    double tolerance = 1e-9 * duration;
    if (first->time > 0 && first->time <= first->rounding + tolerance) first->time = 0;
    if (last->time < duration && last->time >= duration - last->rounding - tolerance)
        last->time = duration;
}

bool timeline_finish(Timeline *timeline, const FileList *files, const GriddedRequest *request,
                     Diag *diag) {
    TimeSlice *slices = timeline->slices.at;
    if (timeline->slices.count == 1) return true;
    qsort(slices, timeline->slices.count, sizeof *slices, compare_slices);
    if (!drop_repeats(timeline, files, request, diag)) return false;
    size_t last = timeline->slices.count - 1;
    snap_ends(&slices[0], &slices[last], request->duration);
    if (slices[0].time > 0 || slices[last].time < request->duration)
        return refuse_coverage(timeline, request, diag);
    while (timeline->first < last && slices[timeline->first + 1].time <= 0) timeline->first++;
    timeline->last = timeline->first;
    while (slices[timeline->last].time < request->duration) timeline->last++;
    return true;
}

void timeline_free(Timeline *timeline) {
    free(timeline->slices.at);
    free(timeline->units);
    *timeline = (Timeline){0};
}
