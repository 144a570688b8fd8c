/* series_rows.c: reverses a table, but never sorts one: that would interleave the two hours of a
   clock change, or two stations. */
#include "io/input/series_rows.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_YEARLY_ROWS = 50000000 };

typedef struct {
    Series *series;
    const SeriesSource *source;
    bool is_reversed;
    Diag *diag;
} Arrangement;

static Place place_of(const Arrangement *rows, size_t i) {
    const Csv *csv = rows->source->csv;
    return csv_row_place(csv, rows->is_reversed ? csv_row_count(csv) - 1 - i : i);
}

static bool append_time(const SeriesSource *source, double time, Diag *diag) {
    if (!source->has_dates) return diag_append(diag, "%.12g", time);
    char date[32];
    date_format(calendar_seconds(CALENDAR_GREGORIAN, source->request->start.date) + time, date);
    return diag_append(diag, "%s%s", date, source->request->start.zone ? " UTC" : "");
}

static void reverse(double *numbers, size_t count) {
    for (size_t i = 0; i < count / 2; i++) {
        double kept = numbers[i];
        numbers[i] = numbers[count - 1 - i];
        numbers[count - 1 - i] = kept;
    }
}

static bool mostly_falls(const Series *series) {
    ptrdiff_t balance = 0;
    for (size_t i = 1; i < series->count; i++)
        balance +=
            (series->time[i] < series->time[i - 1]) - (series->time[i] > series->time[i - 1]);
    return balance > 0;
}

static bool refuse_order(const Arrangement *rows, size_t row, size_t previous, double step) {
    const SeriesSource *source = rows->source;
    Diag *diag = rows->diag;
    double time = rows->series->time[row];
    diag_refuse(diag, place_of(rows, row), "the times in column '%s' must rise, but ",
                csv_heading(source->csv, source->time));
    append_time(source, time, diag);
    if (step == 0)
        diag_append(diag, " is on line %d too, with another value", place_of(rows, previous).line);
    else {
        diag_append(diag, " follows ");
        append_time(source, time - step, diag);
        diag_append(diag, " on line %d", place_of(rows, previous).line);
    }
    if (!source->has_dates)
        return diag_append(diag, step == 0
                                     ? "; for a value that jumps, give one row and `between = "
                                       "hold`, or else name the right columns with `time`"
                                     : "; sort the rows, or name the right columns with `time`");
    if (step < -3600) return diag_append(diag, "; sort the rows, and keep those of one station");
    return diag_append(diag, "; if a clock was put back, write the times in UTC or with their "
                             "offsets; if there are several stations, keep one; if the time of day "
                             "is in another column, name both with `time`");
}

/* From the last time at or before 0 to the first at or after the end. */
static void find_times_read(const Series *series, const SeriesRequest *request, double read[2]) {
    read[0] = -INFINITY;
    read[1] = INFINITY;
    for (size_t i = 0; !series->period && !request->is_yearly && i < series->count; i++) {
        if (isnan(series->value[i])) continue;
        if (series->time[i] <= 0) read[0] = fmax(read[0], series->time[i]);
        if (series->time[i] >= request->end) read[1] = fmin(read[1], series->time[i]);
    }
}

/* Downloads from a logger overlap, so a row may repeat any earlier one. Two reports of one time are
   common in archives, and matter only if the run reads them. */
static bool drop_rows(const Arrangement *rows) {
    Series *series = rows->series, kept = {.time = series->time, .value = series->value};
    double read[2];
    find_times_read(series, rows->source->request, read);
    for (size_t row = 0, previous = 0; row < series->count; row++) {
        double time = series->time[row], value = series->value[row];
        if (isnan(value)) continue;
        double step = kept.count ? time - kept.time[kept.count - 1] : 1;
        if (step > 0) {
            kept.time[kept.count] = time;
            kept.value[kept.count++] = value;
            previous = row;
            continue;
        }
        int64_t same = series_find_row(&kept, time);
        bool is_repeat = kept.time[same] == time && kept.value[same] == value;
        bool is_unread = step == 0 && rows->source->has_dates && (time < read[0] || time > read[1]);
        if (!is_repeat && !is_unread) return refuse_order(rows, row, previous, step);
    }
    series->count = kept.count;
    return true;
}

static bool check_period(const Series *series, const SeriesRequest *request, Diag *diag) {
    double span = series->time[series->count - 1] - series->time[0];
    return span <= series->period * (1 + 1e-9) ||
           diag_refuse(diag, request->period_place,
                       "the times of %s span %.12g, which is more than `repeat`, %.12g%s",
                       request->file.text, span, series->period,
                       request->is_in_seconds ? "; both are in seconds" : "");
}

static DateTime date_at(const SeriesRequest *request, double time) {
    return calendar_date(CALENDAR_GREGORIAN,
                         calendar_seconds(CALENDAR_GREGORIAN, request->start.date) + time);
}

static double time_at(const SeriesRequest *request, DateTime date) {
    return calendar_seconds(CALENDAR_GREGORIAN, date) -
           calendar_seconds(CALENDAR_GREGORIAN, request->start.date);
}

/* Years differ in length, so the rows are copied into each year of the run, and those beside it. */
static bool repeat_yearly(Series *series, const SeriesSource *source, Diag *diag) {
    const SeriesRequest *request = source->request;
    if (!source->has_dates)
        return diag_refuse(diag, request->period_place,
                           "`repeat = year` needs dates, and the times of %s are numbers",
                           request->file.text);
    DateTime first = date_at(request, series->time[0]), a_year_on = first;
    a_year_on.year++;
    if (series->time[series->count - 1] > time_at(request, a_year_on))
        return diag_refuse(diag, request->period_place, "the dates of %s span more than a year",
                           request->file.text);
    int from = date_at(request, 0).year - 2, to = date_at(request, request->end).year + 1;
    size_t count = series->count * (size_t)(to - from + 1);
    if (count > MAX_YEARLY_ROWS)
        return diag_refuse(diag, request->period_place,
                           "a year's rows, times the years of the run, may be at most %d; give "
                           "`repeat` in seconds",
                           MAX_YEARLY_ROWS);
    Series year = *series;
    series->count = 0;
    series->time = calloc(count, sizeof *series->time);
    series->value = calloc(count, sizeof *series->value);
    for (size_t i = 0; series->time && series->value && i < count; i++) {
        DateTime date = date_at(request, year.time[i % year.count]);
        date.year += from + (int)(i / year.count) - first.year;
        double time = time_at(request, date);
        if (!calendar_has(CALENDAR_GREGORIAN, date) ||
            (series->count && time <= series->time[series->count - 1]))
            continue;
        series->time[series->count] = time;
        series->value[series->count++] = year.value[i % year.count];
    }
    series_free(&year);
    if (!series->time || !series->value) return diag_no_memory(diag);
    return series->count || diag_refuse(diag, request->period_place,
                                        "%s has no date but 29 February", request->file.text);
}

static const char *advise(const SeriesSource *source, double first, double last, bool gaps_cover) {
    if (gaps_cover)
        return "the rows beyond have no value in that column, and only a gap between two values is "
               "bridged";
    if (first > 0 && !source->has_dates && first > last - first)
        return "its times are plain numbers, which count from the run's start; if they stand for "
               "dates, write them as 2020-03-01 12:30, or name the right columns with `time`";
    if (first > 0 && !source->has_dates) return "add rows, or count its times from the run's start";
    if (first > 0 || (last < 0 && source->has_dates)) return "add rows, or change `[run] start`";
    return "add rows, give `repeat`, or shorten the run";
}

/* `all` is the first and last time of the table, with its gaps. */
static bool check_coverage(const Series *series, const SeriesSource *source, const double all[2],
                           Diag *diag) {
    const SeriesRequest *request = source->request;
    double first = series->time[0], last = series->time[series->count - 1];
    double tolerance = 1e-9 * request->end; /* the end is steps times dt, which rounds */
    /* The last row is held as long as the one before it. */
    if (series->between == SERIES_HOLD && series->count > 1)
        last += last - series->time[series->count - 2];
    if (first <= tolerance && last >= request->end - tolerance) return true;
    diag_refuse(diag, request->file.place, "%s covers t = %.12g to %.12g", request->file.text,
                first, last);
    for (int i = 0; source->has_dates && i < 2; i++) {
        diag_append(diag, i ? " to " : " (");
        append_time(source, i ? last : first, diag);
    }
    bool gaps_cover = all[0] <= tolerance && all[1] >= request->end - tolerance;
    return diag_append(diag, "%s, but the run needs 0 to %.12g; %s", source->has_dates ? ")" : "",
                       request->end,
                       advise(source, first > tolerance ? first : 0, last, gaps_cover));
}

bool series_rows_arrange(Series *series, const SeriesSource *source, Diag *diag) {
    Arrangement rows = {series, source, source->is_surely_time && mostly_falls(series), diag};
    if (rows.is_reversed) {
        reverse(series->time, series->count);
        reverse(series->value, series->count);
    }
    const double all[2] = {series->time[0], series->time[series->count - 1]};
    if (!drop_rows(&rows)) return false;
    if (!series->count)
        return diag_refuse(diag, csv_heading_place(source->csv), "column '%s' has only gaps",
                           csv_heading(source->csv, source->column));
    if (source->request->is_yearly && !repeat_yearly(series, source, diag)) return false;
    return series->period ? check_period(series, source->request, diag)
                          : check_coverage(series, source, all, diag);
}
