/* time_columns.c: a date is known by its cells, and the parts of one by their headings. */
#include "io/csv/time_columns.h"

#include "io/csv/heading.h"
#include "io/csv/scan.h"
#include "io/csv/zone.h"
#include "io/text/date.h"
#include "io/text/numeral.h"
#include "io/text/word.h"

#include <math.h>

/* A blank in a heading matches _. */
static const char HOURS[] = "hour hh hr hhmm hh:mm hhmmss hrmn hour_minute hour_minute_rtm time "
                            "time_of_day stunde uhrzeit zeit uur tijd heure hora";
static const char *const HEADINGS[PART_COUNT] = {
    [PART_YEAR] = "year yyyy yy yr year_rtm jahr jaar",
    [PART_MONTH] = "month mm mo mon monat maand",
    [PART_DAY] = "day dd dy da day_rtm tag dag",
    [PART_HOUR] = HOURS,
    [PART_MINUTE] = "minute minutes min mm mn mi",
    [PART_SECOND] = "second seconds sec ss",
    [PART_DAY_OF_YEAR] = "doy day_of_year dayofyear yday jday julian_day"};

static bool is_headed(const Csv *csv, int column, const char *names) {
    Span name = heading_name(span_of(csv_heading(csv, column)));
    CsvScan scan = {.at = names, .separator = CSV_BLANKS};
    for (Span word; csv_scan_cell(&scan, &word);)
        if (heading_is_same(name, word)) return true;
    return false;
}

bool time_columns_is_counter(const Csv *csv, int column) {
    return !*csv_heading(csv, column) ||
           is_headed(csv, column,
                     "# id no no. nr row record recnbr index unnamed:_0 station stn site site_no "
                     "station_id stations_id staid");
}

/* As t, t_s, "Time (h)" or seconds. */
static bool is_named_elapsed(const Csv *csv, int column) {
    Span word = heading_first_word(span_of(csv_heading(csv, column)));
    return span_equals(word, span_of("t")) ||
           word_is_among(word, "time elapsed seconds minutes hours days");
}

bool time_columns_is_named_time(const Csv *csv, int column) {
    return is_named_elapsed(csv, column) || is_headed(csv, column, "date timestamp hour day");
}

static bool has_heading(const Csv *csv, const char *names) {
    for (int column = 0; column < csv_column_count(csv); column++)
        if (is_headed(csv, column, names)) return true;
    return false;
}

int time_columns_find_zones(const Csv *csv) {
    for (int column = 0; column < csv_column_count(csv); column++)
        if (is_headed(csv, column, "tz tz_cd timezone time_zone")) return column;
    return CSV_NO_COLUMN;
}

static bool holds_numbers(const Csv *csv, int column) {
    return numeral_marks(csv_cell(csv, 0, column));
}

static bool holds_clocks(const Csv *csv, int column) {
    return date_parse_clock(csv_cell(csv, 0, column), &(WrittenDate){0});
}

static bool parse_in_any_order(Span cell, WrittenDate *out) {
    for (DateOrder order = 0; order < DATE_ORDERS; order++)
        if (date_parse_cell(cell, order, out)) return true;
    return false;
}

/* A count of seconds may pass for a stamp in one row. */
static bool holds_dates(const Csv *csv, int column) {
    Span first = csv_cell(csv, 0, column), last = csv_cell(csv, csv_row_count(csv) - 1, column);
    return parse_in_any_order(first, &(WrittenDate){0}) &&
           (!holds_numbers(csv, column) || span_length(first) == span_length(last));
}

static bool holds_only_midnights(const Csv *csv, int column) {
    WrittenDate written;
    for (size_t row = 0; row < csv_row_count(csv); row++)
        if (parse_in_any_order(csv_cell(csv, row, column), &written) && written.date.seconds != 0)
            return false;
    return true;
}

static bool has_repeats(const Csv *csv, int column) {
    for (size_t row = 1; row < csv_row_count(csv); row++)
        if (span_equals(csv_cell(csv, row, column), csv_cell(csv, row - 1, column))) return true;
    return false;
}

static TimeColumns only(TimePart part, int column) {
    TimeColumns columns;
    for (int i = 0; i < PART_COUNT; i++) columns.of[i] = CSV_NO_COLUMN;
    columns.of[part] = column;
    return columns;
}

static bool has(const TimeColumns *columns, TimePart part) {
    return columns->of[part] != CSV_NO_COLUMN;
}

bool time_columns_include(const TimeColumns *columns, int column) {
    for (int part = 0; part < PART_COUNT; part++)
        if (columns->of[part] == column) return true;
    return false;
}

int time_columns_first(const TimeColumns *columns) {
    int column = 0;
    while (!time_columns_include(columns, column)) column++;
    return column;
}

/* By headings */

typedef struct {
    const Csv *csv;
    int values;
    TimeColumns columns;
} ColumnSearch;

static bool is_free(const ColumnSearch *search, int column) {
    return column >= 0 && column < csv_column_count(search->csv) && column != search->values &&
           !time_columns_include(&search->columns, column);
}

/* The hours of a station may be headed by their zone. */
static bool is_part(const Csv *csv, int column, TimePart part) {
    /* These may as well be rain and a minimum. */
    if ((is_headed(csv, column, "mm") && !has_heading(csv, "yyyy yy dd hh")) ||
        (is_headed(csv, column, "min") && has_heading(csv, "max")))
        return false;
    if (part != PART_HOUR)
        return is_headed(csv, column, HEADINGS[part]) && holds_numbers(csv, column);
    return (is_headed(csv, column, HEADINGS[part]) ||
            zone_is_name(heading_name(span_of(csv_heading(csv, column))))) &&
           (holds_numbers(csv, column) || holds_clocks(csv, column));
}

static bool find_part(ColumnSearch *search, TimePart part) {
    for (int column = 0; !has(&search->columns, part) && column < csv_column_count(search->csv);
         column++)
        if (is_free(search, column) && is_part(search->csv, column, part))
            search->columns.of[part] = column;
    return has(&search->columns, part);
}

/* Minutes and seconds follow the hours. */
static void add_minutes(ColumnSearch *search) {
    int *of = search->columns.of;
    if (!has(&search->columns, PART_HOUR) || !holds_numbers(search->csv, of[PART_HOUR])) return;
    for (TimePart part = PART_MINUTE; part <= PART_SECOND; part++) {
        int next = of[part - 1] + 1;
        if (!is_free(search, next) || !is_part(search->csv, next, part)) return;
        of[part] = next;
    }
}

static bool may_hold_clocks(const Csv *csv, int column) {
    return holds_clocks(csv, column) ||
           (holds_numbers(csv, column) &&
            word_is_among(heading_last_word(span_of(csv_heading(csv, column))), "time hour"));
}

/* Beside daily rows, a column of times under another heading may be those of sunrise or of a gust.
 */
static void add_time_of_day(ColumnSearch *search) {
    int date = search->columns.of[PART_DATE];
    if (!holds_only_midnights(search->csv, date)) return;
    for (int next = date + 1; next >= date - 1 && !has(&search->columns, PART_HOUR); next -= 2)
        if (is_free(search, next) && may_hold_clocks(search->csv, next) &&
            has_repeats(search->csv, date))
            search->columns.of[PART_HOUR] = next;
    int *hours = &search->columns.of[PART_HOUR];
    /* Beside daily rows, HR may be the humidity, and LST the land's temperature. */
    if (find_part(search, PART_HOUR) && is_headed(search->csv, *hours, "hr lst") &&
        holds_numbers(search->csv, *hours) && !has_repeats(search->csv, date))
        *hours = CSV_NO_COLUMN;
    add_minutes(search);
}

/* A station's number may look like a stamp, so other dates come first. */
static int find_dates(const ColumnSearch *search) {
    int stamps = CSV_NO_COLUMN;
    for (int column = 0; column < csv_column_count(search->csv); column++) {
        if (!is_free(search, column) || !holds_dates(search->csv, column)) continue;
        if (!holds_numbers(search->csv, column)) return column;
        bool is_station =
            *csv_heading(search->csv, column) && time_columns_is_counter(search->csv, column);
        if (stamps != CSV_NO_COLUMN || is_station) continue;
        if (column == 0) return column;
        stamps = column;
    }
    return stamps;
}

static bool find_parts(ColumnSearch *search) {
    int *of = search->columns.of;
    find_part(search, PART_HOUR);
    add_minutes(search);
    bool has_year = find_part(search, PART_YEAR);
    if (find_part(search, PART_MONTH) && find_part(search, PART_DAY)) return true;
    if (find_part(search, PART_DAY_OF_YEAR) || (has_year && find_part(search, PART_DAY))) {
        if (has(&search->columns, PART_DAY)) of[PART_DAY_OF_YEAR] = of[PART_DAY];
        of[PART_MONTH] = of[PART_DAY] = CSV_NO_COLUMN;
        return true;
    }
    return has_year && !has(&search->columns, PART_HOUR);
}

static int count_parts(const TimeColumns *columns) {
    int count = 0;
    for (TimePart part = 0; part < PART_COUNT; part++) count += has(columns, part);
    return count;
}

/* What a column is, if it stands alone. One that is not even numbers is refused as a date. */
static TimePart part_of_single(const Csv *csv, int column, bool has_start) {
    if (holds_dates(csv, column)) return PART_DATE;
    if (holds_clocks(csv, column)) return PART_HOUR;
    if (!holds_numbers(csv, column)) return PART_DATE;
    if (has_start && is_part(csv, column, PART_DAY_OF_YEAR)) return PART_DAY_OF_YEAR;
    if (has_start && is_part(csv, column, PART_MONTH)) return PART_MONTH;
    return has_start && is_part(csv, column, PART_YEAR) &&
                   span_length(csv_cell(csv, 0, column)) == 4
               ? PART_YEAR
               : PART_NUMBER;
}

static bool find_calendar_columns(ColumnSearch *search) {
    int dates = find_dates(search);
    if (dates == CSV_NO_COLUMN) return find_parts(search) && count_parts(&search->columns) > 1;
    search->columns.of[PART_DATE] = dates;
    add_time_of_day(search);
    return true;
}

/* The first column, unless only another is headed as times. */
static int find_single(const ColumnSearch *search) {
    if (time_columns_is_named_time(search->csv, 0)) return 0;
    for (int column = 1; column < csv_column_count(search->csv); column++)
        if (column != search->values && is_headed(search->csv, column, "time timestamp elapsed"))
            return column;
    return 0;
}

/* Unlike times of day, which begin anew at midnight, and are padded as in 0630. */
static bool counts_up(const Csv *csv, int column) {
    double before = -INFINITY, number = 0;
    for (size_t row = 0; row < csv_row_count(csv); row++, before = number) {
        Span cell = csv_cell(csv, row, column);
        if (!csv_parse_number(csv, row, column, cell, &number, &(Diag){0}) || number <= before ||
            (*cell.begin == '0' && word_is_digit(cell.begin[1])))
            return false;
    }
    return true;
}

/* Whether a first column of numbers comes before the dates that were found. */
static bool starts_with_elapsed(const ColumnSearch *found, bool has_start) {
    const Csv *csv = found->csv;
    const int *of = found->columns.of;
    if (found->values == 0 || !holds_numbers(csv, 0) || of[PART_DATE] == 0) return false;
    if (!time_columns_include(&found->columns, 0) &&
        (is_headed(csv, 0, "t") || (!has_start && !time_columns_is_counter(csv, 0))))
        return true;
    bool has_other_clock = has(&found->columns, PART_HOUR)
                               ? of[PART_HOUR] != 0
                               : of[PART_DATE] >= 0 && !holds_only_midnights(csv, of[PART_DATE]);
    return !has_other_clock && is_named_elapsed(csv, 0) && counts_up(csv, 0);
}

static bool find_dated(ColumnSearch *search, bool has_start) {
    return find_calendar_columns(search) && !starts_with_elapsed(search, has_start);
}

TimeColumns time_columns_find(const Csv *csv, int values, bool has_start) {
    ColumnSearch search = {csv, values, only(PART_NUMBER, CSV_NO_COLUMN)};
    bool is_dated = find_dated(&search, has_start);
    /* One column must be left for the values. */
    if (is_dated && count_parts(&search.columns) == csv_column_count(csv)) {
        search = (ColumnSearch){csv, csv_column_count(csv) - 1, only(PART_NUMBER, CSV_NO_COLUMN)};
        is_dated = find_dated(&search, has_start);
    }
    if (is_dated) return search.columns;
    int column = find_single(&search);
    return only(part_of_single(csv, column, has_start), column);
}

/* By name */

/* A heading that says nothing takes the part that follows the previous column's. */
static TimePart part_after(const Csv *csv, int column, TimePart previous,
                           const TimeColumns *columns) {
    if (holds_dates(csv, column)) return PART_DATE;
    if (holds_clocks(csv, column)) return PART_HOUR;
    TimePart next = previous == PART_COUNT         ? PART_YEAR
                    : previous >= PART_DAY_OF_YEAR ? PART_HOUR
                                                   : previous + 1;
    if (next <= PART_SECOND && is_part(csv, column, next)) return next;
    for (TimePart part = 0; part <= PART_DAY_OF_YEAR; part++)
        if (!has(columns, part) && is_part(csv, column, part)) return part;
    return next;
}

static bool choose_several(TimeColumns *out, const Csv *csv, const char *names, Place place,
                           Diag *diag) {
    *out = only(PART_NUMBER, CSV_NO_COLUMN);
    CsvScan scan = {.at = names, .separator = ','};
    TimePart part = PART_COUNT;
    bool repeats = false;
    for (Span item; csv_scan_cell(&scan, &item);) {
        char name[256];
        int column = 0;
        span_print(item, name, sizeof name);
        if (!csv_find_column(csv, name, place, "time", &column, diag)) return false;
        part = part_after(csv, column, part, out);
        repeats |= has(out, part) || time_columns_include(out, column);
        out->of[part] = column;
    }
    if (has(out, PART_DAY) && !has(out, PART_MONTH) && !has(out, PART_DAY_OF_YEAR)) {
        out->of[PART_DAY_OF_YEAR] = out->of[PART_DAY];
        out->of[PART_DAY] = CSV_NO_COLUMN;
    }
    int days = has(out, PART_DATE) + has(out, PART_DAY_OF_YEAR) + has(out, PART_MONTH);
    bool lacks_day = has(out, PART_HOUR) && !has(out, PART_DAY) &&
                     (has(out, PART_MONTH) || (has(out, PART_YEAR) && !days));
    return (!repeats && days <= 1 && !lacks_day) ||
           diag_refuse(diag, place,
                       "these columns do not make one time; list a date and a time of day, or "
                       "year, month, day, hour and minute, or year, day of year and hour");
}

bool time_columns_choose(TimeColumns *out, const Csv *csv, const char *names, int values,
                         bool has_start, Place place, Diag *diag) {
    int column = CSV_NO_COLUMN;
    if (!csv_match_column(csv, names, &column, diag)) return false;
    if (column == CSV_NO_COLUMN) return choose_several(out, csv, names, place, diag);
    ColumnSearch search = {csv, values, only(part_of_single(csv, column, has_start), column)};
    if (has(&search.columns, PART_DATE)) add_time_of_day(&search);
    *out = search.columns;
    /* The user has named the time of day, and left its date to be found. */
    if (is_part(csv, column, PART_HOUR) || has(out, PART_HOUR)) {
        TimeColumns found = time_columns_find(csv, values, has_start);
        if (found.of[PART_HOUR] == column && has_start) *out = found;
    }
    return true;
}
