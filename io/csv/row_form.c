/* row_form.c: tells values and units from other words. */
#include "io/csv/row_form.h"

#include "io/csv/heading.h"
#include "io/csv/scan.h"
#include "io/text/date.h"
#include "io/text/numeral.h"
#include "io/text/word.h"

#include <string.h>

/* Anything that resembles a date counts, so that a malformed date is later refused as a date. */
bool row_form_is_value(Span cell) {
    if (numeral_marks(cell) || date_parse_cell(cell, DATE_DAY_FIRST, &(WrittenDate){0}))
        return true;
    int digits = 0, marks = 0;
    for (const char *at = cell.begin; at < cell.end; at++) {
        if (word_is_digit(*at)) digits++;
        else if (strchr("-/:.", *at)) marks++;
        else if (!digits || !strchr(" +TZUCGMAPamp", *at)) return false;
    }
    return digits >= 3 && marks > 0;
}

bool row_form_names_total(Span cell) {
    return word_is_among(heading_first_word(cell),
                         "total totals sum mean average avg median min minimum max maximum sd") &&
           !word_is_digit(cell.end[-1]);
}

static bool has_only(Span cell, const char *letters) {
    while (!span_is_empty(cell) && strchr(letters, word_fold(*cell.begin))) cell.begin++;
    return span_is_empty(cell);
}

/* A date's format such as yyyy-mm-dd, a rule of dashes, or USGS's column format such as 14n. */
static bool is_format(Span cell) {
    if (word_is_digit(*cell.begin))
        return strchr("sdn", cell.end[-1]) &&
               has_only((Span){cell.begin, cell.end - 1}, "0123456789");
    return has_only(cell, "-=") || (span_length(cell) >= 4 && has_only(cell, "ymdhs-/.: "));
}

static bool is_unit(Span cell) {
    if (*cell.begin == '(' || *cell.begin == '[' || is_format(cell) ||
        memmem(cell.begin, span_length(cell), "s since ", 8))
        return true;
    if (span_starts_with(cell, "\u00b0") || span_starts_with(cell, "deg") ||
        span_starts_with(cell, "Deg") || span_ends_with(cell, "-1") || span_ends_with(cell, "-2") ||
        span_ends_with(cell, "-3"))
        return true;
    if (memchr(cell.begin, '/', span_length(cell)))
        return span_is_empty(heading_units(cell)) && !word_is_among(cell, "date/time");
    return span_equals(cell, span_of("V")) ||
           word_is_among(cell,
                         "% s sec min mn h hr d dy mo yr seconds minutes hours days utc "
                         "m km cm mm um \u00b5m ft nmi metres meters microns px pixels "
                         "g kg mg l k c pa hpa kpa mb mbar ppm ppb kt kn knot knots mph volts");
}

RowForm row_form_read(const char *at, char separator) {
    RowForm row = {.begin = at};
    CsvScan scan = {.at = at, .separator = separator};
    int words = 0, units = 0;
    bool has_long_unit = false; /* a single letter is as likely a heading */
    for (Span cell; csv_scan_cell(&scan, &cell); row.cells++) {
        if (row.cells == 0) row.first = cell;
        if (span_is_empty(cell)) continue;
        row.width = row.cells + 1;
        if (row.cells < 64 && row_form_is_value(cell)) row.values |= (uint64_t)1 << row.cells;
        words++;
        if (!is_unit(cell)) continue;
        units++;
        has_long_unit |= span_length(cell) > 1;
    }
    row.end = scan.at;
    row.has_only_units = units == words;
    /* Campbell's loggers begin their row of units with TS. */
    row.has_mostly_units =
        (2 * units > words && has_long_unit) || span_equals(row.first, span_of("TS"));
    return row;
}
