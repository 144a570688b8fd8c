/* gaps.c: reads the marks that a user lists, and recognises the customary ones. */
#include "io/csv/gaps.h"

#include "io/csv/scan.h"
#include "io/text/numeral.h"
#include "io/text/word.h"
#include "io/util/list.h"

#include <math.h>

static bool is_listed(const char *marks, Span cell, double value) {
    if (!marks || !*marks) return false;
    CsvScan scan = {.at = marks, .separator = ','};
    double number = 0;
    for (Span mark; csv_scan_cell(&scan, &mark);)
        if (word_equals(mark, cell) ||
            (numeral_parse(mark, NUMERAL_POINT, &number) && number == value))
            return true;
    return false;
}

bool gaps_copy_column(const Csv *csv, int column, const char *marks, double *values, Diag *diag) {
    for (size_t row = 0; row < csv_row_count(csv); row++) {
        Span cell = csv_cell(csv, row, column);
        values[row] = NAN;
        if (csv_scan_is_gap(cell) || is_listed(marks, cell, NAN)) continue;
        if (!csv_parse_number(csv, row, column, cell, &values[row], diag))
            return marks && !numeral_marks(cell) &&
                   diag_append(diag, "; if it marks a gap, list it in `missing`");
        if (is_listed(marks, cell, values[row])) values[row] = NAN;
    }
    return true;
}

/* Of either sign. Loggers write 6999 and 7999, and 32767 is the largest 16-bit integer. The last
   two are variable winds. */
static const double MARKS[] = {99,      99.9,   99.99,    999,     999.9,    999.99,
                               999.999, 9999,   9999.9,   9999.99, 9999.999, 99999,
                               99999.9, 999999, 999999.9, 9999999, 99999999, 6999,
                               7999,    8888,   32767,    32768,   888,      990};
static const double HUGE_MARK = 1e30; /* and beyond: the fill values of netCDF and GIS */

/* The mark's index, COUNT_OF(MARKS) for a huge one, or -1. */
static int find_mark(double value, bool is_direction) {
    for (size_t i = 0; fabs(value) >= MARKS[0] && i < COUNT_OF(MARKS) - (is_direction ? 0 : 2); i++)
        if (fabs(value) == MARKS[i]) return (int)i;
    return fabs(value) >= HUGE_MARK ? (int)COUNT_OF(MARKS) : -1;
}

static bool is_far_from_the_rest(double mark, const double *values, size_t count,
                                 bool is_direction) {
    double reach = fabs(mark) * (mark < -100 ? 0.25 : mark > 0 && mark < 100 ? 2.0 / 3 : 0.5);
    bool has_zero = false, has_other = false;
    for (size_t row = 0; row < count; row++) {
        if (isnan(values[row]) || values[row] == mark) continue;
        if (fabs(values[row] - mark) <= reach &&
            (fabs(mark) >= HUGE_MARK || find_mark(values[row], is_direction) < 0))
            return false;
        *(values[row] == 0 ? &has_zero : &has_other) = true;
    }
    /* A table that switches between 0 and 999, or stays at 99 for two rows, was written by hand. */
    return mark < 0 || has_other || (!has_zero && count > 2);
}

size_t gaps_find_mark(const Csv *csv, int column, const double *values, bool is_direction) {
    bool is_measured[COUNT_OF(MARKS) + 1][2] = {{false}};
    size_t count = csv_row_count(csv);
    for (size_t row = 0; row < count; row++) {
        double value = values[row];
        int mark = find_mark(value, is_direction);
        if (mark < 0 || is_measured[mark][value < 0]) continue;
        /* 99.0 is a buoy's mark, but 99 is too common a number. */
        if (span_equals(csv_cell(csv, row, column), span_of("99"))) continue;
        if (is_far_from_the_rest(value, values, count, is_direction)) return row;
        is_measured[mark][value < 0] = true;
    }
    return count;
}
