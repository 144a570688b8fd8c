/* file_times.c: reads times as numbers, as text or as IOAPI's flags, and then their bounds. */
#include "io/input/timeline/file_times.h"

#include "io/input/variable/time_coordinate.h"
#include "io/text/date.h"
#include "io/text/word.h"
#include "io/units/time_units.h"
#include "io/util/minmax.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DATE_LENGTH = 64 };

typedef struct {
    SourceFile *source;
    const GriddedRequest *request;
    FileTimes *times;
    TimeUnits units; /* if the times are numbers, and are converted */
    Diag *diag;
} TimeReader;

/* Reads `width` stored values for each time: along the array's last dimension, if more than one. An
   array that does not vary with time is repeated. The caller frees the result; NULL on failure. */
static double *read_rows(const TimeReader *reader, const ArchiveArray *array, size_t width) {
    SourceFile *source = reader->source;
    size_t start[ARRAY_MAX_RANK] = {0}, count[ARRAY_MAX_RANK], rows = 1, all = reader->times->count;
    for (int k = 0; k < array->rank; k++) {
        int d = time_coordinate_dimension(&source->variable, array, k);
        count[k] = 1;
        if (width > 1 && k == array->rank - 1) count[k] = width;
        else if (d != NO_DIMENSION && d == source->along[ROLE_TIME] && rows == 1)
            rows = count[k] = all;
        else if (d != NO_DIMENSION && array->shape[k] > 1) start[k] = source->fixed[d];
    }
    double *values = calloc(all * width, sizeof *values);
    if (values ? archive_read(&source->archive, array, start, count, values, reader->diag)
               : diag_no_memory(reader->diag)) {
        for (size_t i = rows * width; i < all * width; i++) values[i] = values[i - width];
        return values;
    }
    free(values);
    return NULL;
}

static bool refuse_time(const TimeReader *reader, const Diag *cause) {
    return archive_refuse(&reader->source->archive, reader->diag, "its time %s", cause->message);
}

static void set_calendar(const TimeReader *reader, Calendar calendar) {
    TimeBasis *basis = &reader->times->basis;
    basis->has_dates = true;
    basis->calendar = calendar;
    if (reader->request->has_start)
        basis->zero = calendar_seconds(calendar, reader->request->start);
}

/* Dates that are written out */

static bool parse_text(const double *codes, size_t length, char *text, DateTime *date) {
    for (size_t k = 0; k < length; k++) text[k] = (char)(codes[k] < 127 ? codes[k] : '?');
    return date_parse_fields(text, false, date);
}

/* IOAPI writes YYYYDDD and HHMMSS. */
static bool parse_flags(const double *flags, char *text, DateTime *date) {
    snprintf(text, MAX_DATE_LENGTH, "%.9g, %.9g", flags[0], flags[1]);
    if (!(flags[0] > 0 && flags[0] < 1e7 && flags[1] >= 0 && flags[1] <= 240000)) return false;
    int year = (int)flags[0] / 1000, day = (int)flags[0] % 1000, clock = (int)flags[1];
    int seconds = clock / 10000 * 3600 + clock / 100 % 100 * 60 + clock % 100;
    *date = calendar_date(CALENDAR_GREGORIAN,
                          calendar_seconds(CALENDAR_GREGORIAN, (DateTime){year, 1, day, seconds}));
    return day >= 1 && day <= 366;
}

static bool read_dates(TimeReader *reader, const ArchiveArray *array) {
    const Archive *archive = &reader->source->archive;
    FileTimes *times = reader->times;
    Calendar calendar = CALENDAR_GREGORIAN;
    const char *name = archive_attribute_text(array, "calendar");
    if (*name && !calendar_parse(name, &calendar))
        return archive_refuse(archive, reader->diag, "its time is in the unknown calendar '%s'",
                              name);
    set_calendar(reader, calendar);
    strcpy(times->basis.units, "dates");
    size_t width = MIN_OF(array->shape[array->rank - 1], (size_t)MAX_DATE_LENGTH - 1);
    if (width < 2) return archive_refuse(archive, reader->diag, "'%s' holds no dates", array->name);
    double *rows = read_rows(reader, array, width);
    bool ok = rows != NULL;
    for (size_t i = 0; ok && i < times->count; i++) {
        char text[MAX_DATE_LENGTH] = {0};
        DateTime date;
        ok = array->is_text ? parse_text(rows + i * width, width, text, &date)
                            : parse_flags(rows + i * width, text, &date);
        if (!ok || !calendar_has(calendar, date))
            ok = archive_refuse(archive, reader->diag,
                                "'%s' holds '%s' at index %zu, which is no date such as 2020-03-01 "
                                "06:30",
                                array->name, text, i);
        else if (!reader->request->has_start)
            ok = archive_refuse(archive, reader->diag,
                                "its times are dates, from %s; give `[run] start`, the date at "
                                "which t is 0",
                                text);
        else times->at[i].time = calendar_seconds(calendar, date) - times->basis.zero;
    }
    free(rows);
    return ok;
}

/* Numbers */

static bool unpack(const TimeReader *reader, const ArchiveArray *array, double *values) {
    Packing packing = packing_of_coordinate(array);
    for (size_t i = 0; i < reader->times->count; i++)
        if (isnan(values[i] = packing_unpack(&packing, values[i])))
            return archive_refuse(&reader->source->archive, reader->diag,
                                  "the coordinate '%s' has no value at index %zu", array->name, i);
    return true;
}

/* Ferret and NEMO may name the date only in `time_origin`, and CAMS in "ANALYSIS time from
   20200101". */
static const char *find_origin(const ArchiveArray *array) {
    static const char LEAD[] = "time from ";
    const char *origin = strcasestr(archive_attribute_text(array, "long_name"), LEAD);
    if (origin && date_parse_fields(origin + strlen(LEAD), false, &(DateTime){0}))
        return origin + strlen(LEAD);
    return archive_attribute_text(array, "time_origin");
}

/* Completes the units from what their writer means by them. */
static void spell_units(const TimeReader *reader, const ArchiveArray *array, char *out,
                        size_t size) {
    const char *units = archive_attribute_text(array, "units");
    const char *origin = find_origin(array);
    if (strcmp(units, "1") == 0) units = "";
    if (!*units && word_is_among(span_of(archive_base_name(array->name)), "XTIME"))
        units = "minutes";
    if (reader->request->repeats_yearly && time_coordinate_is_month(array))
        snprintf(out, size, "months since 2000-12-16");
    else if (*units && *origin && !strchr(units, ' '))
        snprintf(out, size, "%s since %s", units, origin);
    else snprintf(out, size, "%s", units);
}

static bool choose_units(TimeReader *reader, const ArchiveArray *array) {
    const GriddedRequest *request = reader->request;
    TimeBasis *basis = &reader->times->basis;
    TimeUnits *units = &reader->units;
    Diag cause;
    spell_units(reader, array, basis->units, sizeof basis->units);
    basis->is_converted &= *basis->units != '\0';
    if (!time_units_parse(units, basis->units, archive_attribute_text(array, "calendar"), &cause))
        return !basis->is_converted || refuse_time(reader, &cause);
    if (units->form == TIME_ELAPSED)
        return !units->months || !basis->is_converted ||
               archive_refuse(&reader->source->archive, reader->diag,
                              "its time is in '%s', which have no fixed length; if it is a "
                              "climatology, give `[run] start` and `repeat = year`",
                              basis->units);
    set_calendar(reader, units->calendar);
    if (!request->has_start && units->form == TIME_STAMP)
        return archive_refuse(&reader->source->archive, reader->diag,
                              "its times are dates, in '%s'; give `[run] start`, the date at which "
                              "t is 0",
                              basis->units);
    if (!request->has_start) basis->zero = calendar_seconds(units->calendar, units->epoch);
    bool lacks_year_0 = units->calendar == CALENDAR_STANDARD || units->calendar == CALENDAR_JULIAN;
    if (request->has_start && !request->repeats_yearly && !request->repeat && lacks_year_0 &&
        units->form == TIME_SINCE && units->epoch.year == 0)
        return archive_refuse(&reader->source->archive, reader->diag,
                              "its time is in '%s', but its calendar has no year 0; if it is a "
                              "climatology, give `repeat = year`",
                              basis->units);
    return true;
}

static bool convert(const TimeReader *reader, double *values, size_t count, Diag *cause) {
    const TimeBasis *basis = &reader->times->basis;
    return !basis->is_converted ||
           time_units_convert(&reader->units, basis->zero, values, count, cause);
}

static bool read_numbers(TimeReader *reader, const ArchiveArray *array) {
    FileTimes *times = reader->times;
    if (!choose_units(reader, array)) return false;
    double unit = times->basis.is_converted ? reader->units.seconds : 1;
    if (reader->units.form == TIME_STAMP) unit = 0;
    double *values = read_rows(reader, array, 1);
    bool ok = values && unpack(reader, array, values);
    for (size_t i = 0; ok && i < times->count; i++)
        times->at[i].rounding = packing_rounding(array, values[i] * unit);
    Diag cause;
    ok = ok && (convert(reader, values, times->count, &cause) || refuse_time(reader, &cause));
    for (size_t i = 0; ok && i < times->count; i++) times->at[i].time = values[i];
    free(values);
    return ok;
}

/* Steps become seconds, or the units of the reference time if that is not converted. */
static bool add_steps(const TimeReader *reader, const ArchiveArray *step) {
    FileTimes *times = reader->times;
    TimeUnits units;
    Diag cause;
    double unit = times->basis.is_converted || !reader->units.seconds ? 1 : reader->units.seconds;
    double *values = read_rows(reader, step, 1);
    bool ok = values && unpack(reader, step, values) &&
              ((time_units_parse(&units, archive_attribute_text(step, "units"), NULL, &cause) &&
                time_units_convert(&units, 0, values, times->count, &cause)) ||
               refuse_time(reader, &cause));
    for (size_t i = 0; ok && i < times->count; i++) times->at[i].time += values[i] / unit;
    free(values);
    return ok;
}

/* Periods */

/* What `cell_methods` last says was done along time: the mean of "area: time: mean". */
static Span find_method(const ArchiveArray *variable, const ArchiveArray *time) {
    Span method = span_of("");
    bool is_of_time = false;
    for (const char *at = archive_attribute_text(variable, "cell_methods"); *at;) {
        Span word = {at, at + strcspn(at, " :(")};
        if (*word.end == ':')
            is_of_time |= word_is_among(word, "time time_counter ocean_time valid_time") ||
                          word_equals(word, span_of(archive_base_name(time->name)));
        else if (is_of_time && !span_is_empty(word)) {
            method = word;
            is_of_time = false;
        }
        at = *word.end == '(' ? strchrnul(word.end, ')') : word.end + (*word.end != '\0');
    }
    return method;
}

/* Many models stamp a mean with the start or the end of its period, but it belongs to the middle.
   Bounds that do not hold their time are stale, and are ignored. */
static void set_period(FileTime *time, const double bounds[2], bool is_statistic) {
    double low = fmin(bounds[0], bounds[1]), high = fmax(bounds[0], bounds[1]);
    if (!isfinite(bounds[1] - bounds[0]) || time->time < low - time->rounding ||
        time->time > high + time->rounding)
        return;
    if (is_statistic && fmin(time->time - low, high - time->time) <= time->rounding)
        time->time = low + (high - low) / 2;
    time->bounds[0] = fmin(low, time->time);
    time->bounds[1] = fmax(high, time->time);
}

/* Bounds should share the time's units, but xarray may give them their own. */
static bool convert_bounds(TimeReader reader, const ArchiveArray *bounds, double *values) {
    const char *units = archive_attribute_text(bounds, "units");
    TimeUnits own;
    Diag unused;
    if (time_units_parse(&own, units, calendar_name(reader.units.calendar), &unused) &&
        own.form == reader.units.form && !time_units_are_same(&own, &reader.units)) {
        if (!reader.times->basis.is_converted) return false;
        reader.units = own;
    }
    return convert(&reader, values, 2 * reader.times->count, &unused);
}

static bool read_periods(const TimeReader *reader, const ArchiveArray *time) {
    FileTimes *times = reader->times;
    const ArchiveArray *bounds = archive_bounds(&reader->source->archive, time);
    Span method = find_method(reader->source->variable.array, time);
    /* read_rows matches dimensions by name. */
    if (!bounds || (time->rank > 0 && !bounds->dimensions[0]) || word_is_among(method, "point"))
        return true;
    double *values = read_rows(reader, bounds, 2);
    if (!values) return false;
    Packing packing = packing_of_coordinate(bounds);
    for (size_t i = 0; i < 2 * times->count; i++) values[i] = packing_unpack(&packing, values[i]);
    if (convert_bounds(*reader, bounds, values)) {
        for (size_t i = 0; i < times->count; i++)
            set_period(&times->at[i], values + 2 * i, !span_is_empty(method));
        times->holds = word_is_among(method, "sum maximum minimum mode");
    }
    free(values);
    return true;
}

static bool read_times(TimeReader *reader, TimeCoordinate coordinate) {
    const ArchiveArray *array = coordinate.array;
    bool is_written_out = array->is_text || time_coordinate_is_ioapi(array);
    if (!(is_written_out ? read_dates(reader, array) : read_numbers(reader, array)) ||
        (coordinate.step && !add_steps(reader, coordinate.step)))
        return false;
    for (size_t i = 0; i < reader->times->count; i++) {
        FileTime *time = &reader->times->at[i];
        time->stamp = time->bounds[0] = time->bounds[1] = time->time;
    }
    return is_written_out || coordinate.step || read_periods(reader, array);
}

/* A writer that was stopped may have left a slice without its time, or the reverse. */
static size_t count_times(const SourceFile *source, const ArchiveArray *time) {
    int d = source->along[ROLE_TIME];
    size_t count = d == NO_DIMENSION ? 1 : source->variable.array->shape[d];
    for (int k = 0; d != NO_DIMENSION && k < time->rank; k++)
        if (time_coordinate_dimension(&source->variable, time, k) == d)
            count = MIN_OF(count, time->shape[k]);
    return count;
}

bool file_times_read(FileTimes *out, SourceFile *source, const GriddedRequest *request,
                     Diag *diag) {
    *out = (FileTimes){.basis = {.zero = NAN, .is_converted = request_is_si(request)}};
    TimeCoordinate coordinate = time_coordinate_find(&source->variable, &source->archive,
                                                     source->along[ROLE_TIME], request);
    if (!coordinate.array) return true;
    out->count = count_times(source, coordinate.array);
    if (out->count == 0)
        return archive_refuse(&source->archive, diag, "'%s' is empty", coordinate.array->name);
    if (!(out->at = calloc(out->count, sizeof *out->at))) return diag_no_memory(diag);
    if (read_times(&(TimeReader){source, request, out, .diag = diag}, coordinate)) return true;
    free(out->at);
    *out = (FileTimes){0};
    return false;
}
