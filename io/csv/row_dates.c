/* row_dates.c: reads the times of day, and then adds each row's date. */
#include "io/csv/row_dates.h"

#include "io/csv/date_order.h"
#include "io/csv/heading.h"
#include "io/text/numeral.h"
#include "io/text/word.h"
#include "io/units/units.h"

#include <math.h>
#include <string.h>

enum { MINUTE = 60, HOUR = 3600 };

typedef struct {
    const Csv *csv;
    const int *of;  /* the column of each TimePart */
    DateTime start; /* on its own clock */
    int offset;     /* of the times that name no zone themselves */
    int zones;      /* the column that gives each row its own offset, or CSV_NO_COLUMN */
    DateOrder order;
    Diag *diag;
} DateReader;

static int offset_of(const DateReader *reader, size_t row) {
    return reader->zones == CSV_NO_COLUMN
               ? reader->offset
               : zone_find(csv_cell(reader->csv, row, reader->zones)).offset;
}

static bool has_only_clocks(const int *of) {
    return of[PART_DATE] == CSV_NO_COLUMN && of[PART_YEAR] == CSV_NO_COLUMN &&
           of[PART_MONTH] == CSV_NO_COLUMN && of[PART_DAY_OF_YEAR] == CSV_NO_COLUMN;
}

static bool read_number(const DateReader *reader, size_t row, int column, double *out) {
    return csv_parse_number(reader->csv, row, column, csv_cell(reader->csv, row, column), out,
                            reader->diag);
}

/* Leaves *out as it is if the table lacks the part. */
static bool read_part(const DateReader *reader, size_t row, TimePart part, double *out) {
    static const struct {
        double low, end;
        const char *problem;
    } RANGES[] = {
        [PART_YEAR] = {0, 10000, "is not a year"},
        [PART_MONTH] = {1, 13, "is not a month"},
        [PART_DAY] = {1, 32, "is not a day of a month"},
        [PART_MINUTE] = {0, 61, "is not a minute of an hour"},
        [PART_SECOND] = {0, 61, "is not a second of a minute"},
        [PART_DAY_OF_YEAR] = {1, 367.001, "is not a day of the year, which count from 1"}};
    int column = reader->of[part];
    if (column == CSV_NO_COLUMN) return true;
    return read_number(reader, row, column, out) &&
           ((*out >= RANGES[part].low && *out < RANGES[part].end &&
             (part > PART_DAY || *out == floor(*out))) ||
            csv_refuse_cell(reader->csv, row, column, RANGES[part].problem, reader->diag));
}

/* Times of day */

/* How a column of numbers gives the time of day. */
typedef struct {
    int fields;     /* 2 for hhmm, 3 for hhmmss, or else 1 */
    double seconds; /* in the unit of a single field */
    bool is_whole;  /* nothing says that it counts hours, so 6.30 might be half past */
} ClockForm;

static ClockForm find_clock_form(const DateReader *reader) {
    const Csv *csv = reader->csv;
    int column = reader->of[PART_HOUR];
    const char *heading = csv_heading(csv, column);
    char units[64];
    span_print(csv_units(csv, column), units, sizeof units);
    Conversion unit;
    if (*units && units_convert(&unit, units, "s", &(Diag){0}))
        return (ClockForm){1, .seconds = unit.scale};
    int fields = strcasestr(heading, "hhmmss")                              ? 3
                 : strcasestr(heading, "hhmm") || strcasestr(units, "hhmm") ? 2
                                                                            : 1;
    bool has_six_digits = true;
    for (size_t row = 0; row < csv_row_count(csv); row++) {
        Span cell = csv_cell(csv, row, column);
        size_t digits = strspn(cell.begin, "0123456789");
        double number = 0;
        has_six_digits &= digits == 6;
        if (fields == 1 &&
            (digits > 2 || (numeral_parse(cell, NUMERAL_POINT, &number) && number > 24)))
            fields = 2;
    }
    bool is_hours = word_is_among(heading_name(span_of(heading)), "hour hours hr stunde");
    return (ClockForm){has_six_digits ? 3 : fields, HOUR, !is_hours};
}

static bool count_seconds(ClockForm form, double number, double *seconds) {
    bool is_valid =
        number >= 0 && (number == floor(number) || (form.fields == 1 && !form.is_whole));
    double unit = form.fields == 1 ? form.seconds : form.fields == 2 ? MINUTE : 1;
    for (*seconds = 0; form.fields > 1; form.fields--) {
        is_valid &= fmod(number, 100) < 60;
        *seconds += fmod(number, 100) * unit;
        number = floor(number / 100);
        unit *= 60;
    }
    *seconds += number * unit;
    return is_valid && *seconds <= SECONDS_PER_DAY;
}

static bool read_clock(const DateReader *reader, size_t row, ClockForm form, double *seconds) {
    int column = reader->of[PART_HOUR];
    Span cell = csv_cell(reader->csv, row, column);
    double number = 0, minute = 0, second = 0;
    WrittenDate written;
    if (date_parse_clock(cell, &written))
        *seconds = written.date.seconds + (written.has_zone ? offset_of(reader, row) : 0);
    else if (!numeral_marks(cell) || !read_number(reader, row, column, &number) ||
             !count_seconds(form, number, seconds))
        return csv_refuse_cell(reader->csv, row, column,
                               "is not a time of day: write 06:30 or 0630, or put units such as "
                               "(h) or (s) in the heading",
                               reader->diag);
    if (!read_part(reader, row, PART_MINUTE, &minute) ||
        !read_part(reader, row, PART_SECOND, &second))
        return false;
    *seconds += minute * MINUTE + second;
    return true;
}

static bool copy_clocks(const DateReader *reader, double *clocks) {
    size_t count = csv_row_count(reader->csv);
    memset(clocks, 0, count * sizeof *clocks);
    if (reader->of[PART_HOUR] == CSV_NO_COLUMN) return true;
    ClockForm form = find_clock_form(reader);
    for (size_t row = 0; row < count; row++)
        if (!read_clock(reader, row, form, &clocks[row])) return false;
    /* Without dates, 00:10 after 23:50 is on the next day. */
    for (size_t row = 1; has_only_clocks(reader->of) && row < count; row++)
        clocks[row] += SECONDS_PER_DAY *
                       fmax(ceil((clocks[row - 1] - clocks[row]) / SECONDS_PER_DAY - 0.5), 0);
    return true;
}

/* Dates */

/* The year nearest to the start's that ends in the same two digits. */
static int full_year(const DateReader *reader, int year) {
    int earliest = reader->start.year - 50;
    return earliest + ((year - earliest) % 100 + 100) % 100;
}

static bool read_whole_date(const DateReader *reader, size_t row, DateTime *date) {
    int column = reader->of[PART_DATE];
    WrittenDate written;
    if (!date_parse_cell(csv_cell(reader->csv, row, column), reader->order, &written))
        return date_order_refuse(reader->csv, row, column, reader->diag);
    *date = written.date;
    if (written.has_short_year) date->year = full_year(reader, date->year);
    if (!written.has_zone) date->seconds -= offset_of(reader, row);
    return true;
}

static bool read_date(const DateReader *reader, size_t row, DateTime *date) {
    const int *of = reader->of;
    if (of[PART_DATE] != CSV_NO_COLUMN) return read_whole_date(reader, row, date);
    double year = reader->start.year, day_of_year = 1;
    double month = has_only_clocks(of) ? reader->start.month : 1,
           day = has_only_clocks(of) ? reader->start.day : 1;
    if (!read_part(reader, row, PART_YEAR, &year) || !read_part(reader, row, PART_MONTH, &month) ||
        !read_part(reader, row, PART_DAY, &day) ||
        !read_part(reader, row, PART_DAY_OF_YEAR, &day_of_year))
        return false;
    if (of[PART_HOUR] != CSV_NO_COLUMN) day_of_year = floor(day_of_year);
    *date = (DateTime){year < 100 ? full_year(reader, (int)year) : (int)year, (int)month, (int)day,
                       (day_of_year - 1) * SECONDS_PER_DAY - offset_of(reader, row)};
    return calendar_has(CALENDAR_GREGORIAN, *date) ||
           csv_refuse_cell(reader->csv, row, of[PART_DAY], "is not a day of that month",
                           reader->diag);
}

/* A typical meteorological year takes each month from another year. With `is_typical`, all are put
   in the start's year; otherwise this finds whether they should be. */
static bool add_dates(const DateReader *reader, double *times, bool *is_typical) {
    int splices = 0, new_years = 0;
    DateTime before = {0}, date = {0};
    for (size_t row = 0; row < csv_row_count(reader->csv); row++, before = date) {
        if (!read_date(reader, row, &date)) return false;
        if (*is_typical) date.year = reader->start.year;
        if (row && date.year != before.year)
            ++*(date.month == before.month + 1 && before.day >= 28 && date.day == 1 ? &splices
                                                                                    : &new_years);
        times[row] += calendar_seconds(CALENDAR_GREGORIAN, date);
    }
    *is_typical = splices && !new_years;
    return true;
}

/* The least certain of those in a column. An unknown one, such as Europe/Oslo, counts as local. */
static Zone find_zone_of_rows(const Csv *csv, int column) {
    Zone found = {0};
    for (size_t row = 0; row < csv_row_count(csv); row++) {
        Span cell = csv_cell(csv, row, column);
        Zone zone = zone_find(cell);
        if (zone.form == ZONE_NONE) zone = (Zone){ZONE_LOCAL, .name = cell};
        if (zone.form > found.form) found = zone;
    }
    return found;
}

static Zone find_zone_of_headings(const Csv *csv, const TimeColumns *columns) {
    Zone zone = {0};
    for (TimePart part = 0; part < PART_COUNT && zone.form == ZONE_NONE; part++) {
        if (columns->of[part] == CSV_NO_COLUMN) continue;
        zone = zone_find(span_of(csv_heading(csv, columns->of[part])));
        if (zone.form == ZONE_NONE) zone = zone_find(csv_units(csv, columns->of[part]));
    }
    return zone;
}

/* A heading's zone comes first, and so does an offset in the dates themselves. */
static int find_zones(const Csv *csv, const TimeColumns *columns) {
    WrittenDate first;
    int dates = columns->of[PART_DATE];
    bool is_settled =
        find_zone_of_headings(csv, columns).form == ZONE_OFFSET ||
        (dates != CSV_NO_COLUMN &&
         date_parse_cell(csv_cell(csv, 0, dates), DATE_YEAR_FIRST, &first) && first.has_zone);
    return is_settled ? CSV_NO_COLUMN : time_columns_find_zones(csv);
}

Zone row_dates_zone(const Csv *csv, const TimeColumns *columns) {
    int zones = find_zones(csv, columns);
    return zones == CSV_NO_COLUMN ? find_zone_of_headings(csv, columns)
                                  : find_zone_of_rows(csv, zones);
}

bool row_dates_copy(const Csv *csv, const TimeColumns *columns, WrittenDate start, double *times,
                    Diag *diag) {
    double origin = calendar_seconds(CALENDAR_GREGORIAN, start.date);
    Zone zone = row_dates_zone(csv, columns);
    bool is_on_own_clock = zone.form == ZONE_LOCAL || (zone.form == ZONE_NAMED && !start.has_zone);
    DateReader reader = {csv,
                         columns->of,
                         calendar_date(CALENDAR_GREGORIAN, origin + start.zone),
                         is_on_own_clock ? start.zone : zone.offset,
                         is_on_own_clock ? CSV_NO_COLUMN : find_zones(csv, columns),
                         .diag = diag};
    int dates = columns->of[PART_DATE];
    bool is_typical = false;
    if (!copy_clocks(&reader, times) ||
        (dates != CSV_NO_COLUMN &&
         !date_order_find(&reader.order, csv, dates, times, reader.start.year, diag)) ||
        !add_dates(&reader, times, &is_typical) ||
        (is_typical && !(copy_clocks(&reader, times) && add_dates(&reader, times, &is_typical))))
        return false;
    for (size_t row = 0; row < csv_row_count(csv); row++) times[row] -= origin;
    return true;
}
