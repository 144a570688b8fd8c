/* series_table.c: chooses the columns of a series, and converts their times and values. */
#include "io/input/series_table.h"

#include "io/csv/gaps.h"
#include "io/csv/heading.h"
#include "io/csv/row_dates.h"
#include "io/input/series_rows.h"
#include "io/text/word.h"
#include "io/units/time_units.h"
#include "io/units/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_UNITS = 128 };

/* Columns */

static bool choose_times(const SeriesSource *source, TimeColumns *times, Diag *diag) {
    const SeriesRequest *request = source->request;
    const Csv *csv = source->csv;
    if (request->time.text)
        return time_columns_choose(times, csv, request->time.text, source->column,
                                   request->has_start, request->time.place, diag);
    *times = time_columns_find(csv, source->column, request->has_start);
    if (!time_columns_include(times, 0)) return true;
    /* pandas, R and loggers number their rows in the first column. */
    if (times->of[PART_NUMBER] == 0 && time_columns_is_counter(csv, 0) && csv_column_count(csv) > 2)
        diag_refuse(
            diag, request->file.place,
            "the first column of %s may only number the rows, and no other is known to hold times",
            request->file.text);
    else if (source->column == 0)
        diag_refuse(diag, request->column.place,
                    "'%s' is the first column of %s, which is taken for the times",
                    request->column.text, request->file.text);
    else return true;
    diag_append(diag, "; give `time`, one of ");
    return csv_append_headings(csv, diag);
}

static bool choose_only_column(SeriesSource *source, const TimeColumns *times, Diag *diag) {
    const Csv *csv = source->csv;
    int others = 0;
    for (int i = 0; i < csv_column_count(csv); i++) {
        if (time_columns_include(times, i) || !*csv_heading(csv, i)) continue;
        source->column = i;
        others++;
    }
    if (others == 1) return true;
    diag_refuse(diag, source->request->file.place, "%s %s ", source->request->file.text,
                others ? "has several columns of values; give `column`, one of"
                       : "needs a column of times and one of values, but has only");
    return csv_append_headings(csv, diag);
}

static bool choose_columns(SeriesSource *source, TimeColumns *times, Diag *diag) {
    SeriesKey column = source->request->column;
    if ((column.text && !csv_find_column(source->csv, column.text, column.place, "column",
                                         &source->column, diag)) ||
        !choose_times(source, times, diag) ||
        (!column.text && !choose_only_column(source, times, diag)))
        return false;
    source->time = time_columns_first(times);
    source->has_dates = times->of[PART_NUMBER] == CSV_NO_COLUMN;
    source->is_surely_time = source->has_dates || source->request->time.text ||
                             time_columns_is_named_time(source->csv, source->time);
    return !source->time || !source->column || csv_ignore_first_column(source->csv, diag);
}

/* Times */

static bool is_time_unit(Span text) {
    char units[MAX_UNITS];
    span_print(text, units, sizeof units);
    return time_units_parse(&(TimeUnits){0}, units, NULL, &(Diag){0});
}

/* "h after start" and time_h give h, and "seconds of day" seconds. With a date, as in "hours since
   2020-03-01", the whole text counts. */
static Span find_time_units_in(Span text) {
    Span link = heading_find_word(text, "since after from of");
    if (word_is_among(link, "since") && word_is_digit(*span_trim((Span){link.end, text.end}).begin))
        return text;
    if (!span_is_empty(link)) text.end = link.begin - (link.begin > text.begin);
    static const char UNITS[] =
        "ms s sec secs second seconds min mins minute minutes h hr hrs hour "
        "hours d day days week weeks month months yr year years";
    Span last = heading_last_word(text);
    return heading_find_word(word_is_among(last, UNITS) ? last : heading_first_word(text), UNITS);
}

/* Brackets may hold a remark or a zone instead. Other words count as units, and may be refused. */
static Span find_time_units(const Csv *csv, int column) {
    Span units = csv_units(csv, column), known = find_time_units_in(units);
    if (!span_is_empty(units) && is_time_unit(units)) return units;
    if (!span_is_empty(known)) return known;
    bool is_remark = span_is_empty(units) || zone_find(units).form != ZONE_NONE ||
                     !span_is_empty(heading_find_word(
                         units, "elapsed relative start model step steps unix epoch"));
    return is_remark ? find_time_units_in(heading_name(span_of(csv_heading(csv, column)))) : units;
}

static bool convert_times(const SeriesSource *source, const char *text, Series *series,
                          Diag *diag) {
    const SeriesRequest *request = source->request;
    TimeUnits units;
    Diag cause;
    bool ok = time_units_parse(&units, text, "proleptic_gregorian", &cause);
    /* Without `start`, t = 0 is the date from which the table counts. */
    if (ok && !request->has_start) units.form = TIME_ELAPSED;
    return (ok &&
            time_units_convert(&units, calendar_seconds(CALENDAR_GREGORIAN, request->start.date),
                               series->time, series->count, &cause)) ||
           diag_refuse(diag, csv_heading_place(source->csv), "column '%s' %s",
                       csv_heading(source->csv, source->time), cause.message);
}

/* Unix time, in seconds or milliseconds, is known by its size: it lies near the start's. */
static void convert_unix_times(SeriesSource *source, Series *series) {
    double origin = calendar_seconds(CALENDAR_GREGORIAN, source->request->start.date);
    double first = fmin(series->time[0], series->time[series->count - 1]),
           per_second = first > 100 * origin ? 1000 : 1;
    if (first < 1e8 || fabs(first / per_second - origin) > origin / 2) return;
    for (size_t row = 0; row < series->count; row++)
        series->time[row] = series->time[row] / per_second - origin;
    source->has_dates = source->is_surely_time = true;
}

/* A daily cycle by the hour is easily given the wrong period. */
static bool check_cycle(const SeriesSource *source, const Series *series, const char *text,
                        Diag *diag) {
    const SeriesRequest *request = source->request;
    TimeUnits units;
    if (!request->period || !time_units_parse(&units, text, NULL, &(Diag){0})) return true;
    double span = fabs(series->time[series->count - 1] - series->time[0]) * units.seconds;
    if (!request->is_in_seconds && units.seconds > 1 && span <= request->period &&
        request->period <= 2 * span)
        return diag_refuse(diag, request->period_place,
                           "repeat seems to be in seconds, but the times of %s are in '%s'; give "
                           "`[run] start`, so that they are converted",
                           request->file.text, text);
    return true;
}

/* "hour of day" counts from midnight, and so may the hours of a daily cycle. */
static bool check_origin(const SeriesSource *source, Diag *diag) {
    const SeriesRequest *request = source->request;
    Span heading = span_of(csv_heading(source->csv, source->time));
    DateTime start = calendar_date(CALENDAR_GREGORIAN,
                                   calendar_seconds(CALENDAR_GREGORIAN, request->start.date) +
                                       request->start.zone);
    Span cycle =
        heading_find_word((Span){heading_find_word(heading, "of").end, heading.end}, "day year");
    bool is_of_year = word_is_among(cycle, "year");
    bool has_own_origin =
        !span_is_empty(cycle) ||
        (request->period == SECONDS_PER_DAY && word_is_among(heading_first_word(heading), "hour"));
    if (!has_own_origin || (start.seconds == 0 && (!is_of_year || start.month * start.day == 1)))
        return true;
    return diag_refuse(
        diag, csv_heading_place(source->csv),
        "column '%s' may count from %s or from `[run] start`; write its times as %s, "
        "or head it like 't (h)'",
        heading.begin, is_of_year ? "1 January" : "midnight", is_of_year ? "dates" : "06:00");
}

static bool copy_numbers(SeriesSource *source, Series *series, SeriesNotes *notes, Diag *diag) {
    span_print(find_time_units(source->csv, source->time), notes->units, sizeof notes->units);
    if (!csv_copy_column(source->csv, source->time, series->time, diag) ||
        !check_cycle(source, series, notes->units, diag) ||
        (source->request->has_start && !check_origin(source, diag)) ||
        (source->request->is_in_seconds && *notes->units &&
         !convert_times(source, notes->units, series, diag)))
        return false;
    if (source->request->has_start) convert_unix_times(source, series);
    return true;
}

static bool copy_dates(const SeriesSource *source, const TimeColumns *times, Series *series,
                       SeriesNotes *notes, Diag *diag) {
    const SeriesRequest *request = source->request;
    WrittenDate start = request->has_start ? request->start : (WrittenDate){.date = {2000, 1, 1}};
    if (!row_dates_copy(source->csv, times, start, series->time, diag)) return false;
    if (!request->has_start)
        return csv_refuse_cell(
            source->csv, 0, source->time,
            "is a date or a part of one; give `[run] start`, the date at which t is 0", diag);
    Zone zone = row_dates_zone(source->csv, times);
    if (zone.form >= ZONE_NAMED && !start.zone && (zone.form == ZONE_LOCAL || !start.has_zone))
        span_print(zone.name, notes->assumed_zone, sizeof notes->assumed_zone);
    return true;
}

/* Values */

static bool lists_none(const char *marks) {
    const char *last = strrchr(marks, ',');
    return word_is_among(span_trim(span_of(last ? last + 1 : marks)), "none");
}

static bool check_gaps(const SeriesSource *source, const Series *series, Diag *diag) {
    const Csv *csv = source->csv;
    const char *marks = source->request->missing.text;
    size_t row = marks && lists_none(marks) ? series->count
                                            : gaps_find_mark(csv, source->column, series->value,
                                                             series->between == SERIES_ANGLE);
    if (row < series->count) {
        csv_refuse_cell(csv, row, source->column, "looks like a mark for \"not measured\"", diag);
        return diag_append(diag,
                           "; to bridge such rows, give `missing = %s%s%.12g`, or if it is real, "
                           "`missing = %s%snone`",
                           marks ? marks : "", marks ? ", " : "", series->value[row],
                           marks ? marks : "", marks ? ", " : "");
    }
    for (row = 0; !marks && row < series->count; row++)
        if (isnan(series->value[row])) {
            csv_refuse_cell(csv, row, source->column, "is not a number", diag);
            return diag_append(diag, "; `missing = NA` bridges such rows");
        }
    return true;
}

static bool convert_values(const SeriesSource *source, Series *series, Diag *diag) {
    SeriesKey to = source->request->units;
    const char *heading = csv_heading(source->csv, source->column),
               *path = source->request->file.text;
    char from[MAX_UNITS];
    span_print(csv_units(source->csv, source->column), from, sizeof from);
    if (!*from)
        return diag_refuse(diag, to.place,
                           "%s gives no units for column '%s', so there is nothing to convert "
                           "from; add them to its heading, as in '%s (%s)', or remove `units`",
                           path, heading, heading, to.text);
    Conversion conversion;
    Diag cause;
    if (!units_convert(&conversion, from, to.text, &cause))
        return diag_refuse(diag, to.place, "column '%s' of %s: %s", heading, path, cause.message);
    for (size_t row = 0; row < series->count; row++)
        series->value[row] = series->value[row] * conversion.scale + conversion.offset;
    return true;
}

/* In NOAA's Integrated Surface Database, "+0260,1" is 26.0 and a quality code, not 260.1. */
static bool check_unpacked(const Csv *csv, int column, Diag *diag) {
    int call_sign = CSV_NO_COLUMN;
    if (!csv_match_column(csv, "call_sign", &call_sign, diag)) return false;
    bool is_known = word_is_among(span_of(csv_heading(csv, column)), "tmp dew slp");
    for (size_t row = 0; (call_sign != CSV_NO_COLUMN || is_known) && row < csv_row_count(csv);
         row++) {
        Span cell = csv_cell(csv, row, column);
        const char *comma = memchr(cell.begin, ',', span_length(cell));
        if (comma && (!is_known || comma == cell.begin + 5))
            return csv_refuse_cell(csv, row, column,
                                   "packs scaled values with quality codes, as NOAA's ISD does; "
                                   "save the value in a column of its own",
                                   diag);
    }
    return true;
}

static bool copy_values(const SeriesSource *source, Series *series, Diag *diag) {
    const SeriesRequest *request = source->request;
    if (!check_unpacked(source->csv, source->column, diag) ||
        !gaps_copy_column(source->csv, source->column,
                          request->missing.text ? request->missing.text : "", series->value, diag))
        return false;
    return check_gaps(source, series, diag) &&
           (!request->units.text || convert_values(source, series, diag));
}

static bool copy_series(Series *series, SeriesNotes *notes, SeriesSource *source, Diag *diag) {
    TimeColumns times;
    series->count = csv_row_count(source->csv);
    if (series->count == 0)
        return diag_refuse(diag, csv_heading_place(source->csv),
                           "there are no rows under the headings");
    if (!choose_columns(source, &times, diag)) return false;
    series->time = calloc(series->count, sizeof *series->time);
    series->value = calloc(series->count, sizeof *series->value);
    if (!series->time || !series->value) return diag_no_memory(diag);
    bool ok = source->has_dates ? copy_dates(source, &times, series, notes, diag)
                                : copy_numbers(source, series, notes, diag);
    notes->has_dates = source->has_dates;
    return ok && copy_values(source, series, diag) && series_rows_arrange(series, source, diag);
}

bool series_table_load(Series *out, SeriesNotes *notes, const SeriesRequest *request, Diag *diag) {
    Csv *csv = NULL;
    Series series = {.between = request->between, .turn = request->turn, .period = request->period};
    *notes = (SeriesNotes){0};
    bool ok =
        csv_read(&csv, request->file.text, request->file.place, diag) &&
        copy_series(&series, notes, &(SeriesSource){csv, request, .column = CSV_NO_COLUMN}, diag);
    csv_free(csv);
    if (ok) *out = series;
    else series_free(&series);
    return ok;
}
