/* gaps.c: reads the marks that a user lists, and recognises the customary ones. */
#include "io/csv/gaps.h"

#include "io/csv/scan.h"
#include "io/text/numeral.h"
#include "io/text/word.h"
#include "io/util/list.h"

#include <math.h>

/* The s of 35s, or else the whole cell. */
static Span find_flag(Span cell) {
    Span flag = {cell.end, cell.end};
    while (flag.begin > cell.begin && !word_is_digit(flag.begin[-1])) flag.begin--;
    return !span_is_empty(flag) && numeral_marks((Span){cell.begin, flag.begin}) ? span_trim(flag)
                                                                                 : cell;
}

static bool is_listed(const char *marks, Span cell, double value) {
    if (!marks || !*marks) return false;
    CsvScan scan = {.at = marks, .separator = ','};
    double number = 0;
    for (Span mark; csv_scan_cell(&scan, &mark);)
        if (word_equals(mark, cell) || word_equals(mark, find_flag(cell)) ||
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
                   diag_append(diag, "; to bridge such rows, list %.*s in `missing`",
                               (int)span_length(find_flag(cell)), find_flag(cell).begin);
        if (is_listed(marks, cell, values[row])) values[row] = NAN;
    }
    return true;
}

/* Of either sign. Loggers write 6999 and 7999, and 32767 is the largest 16-bit integer. The last
   two are variable winds. */
static const double MARKS[] = {99,     99.9,     99.99,   999,      999.9, 999.99,  999.999,
                               9999,   9999.9,   9999.99, 9999.999, 99999, 99999.9, 99999.99,
                               999999, 999999.9, 9999999, 99999999, 6999,  7999,    8888,
                               32767,  32768,    888,     990};
static const double HUGE_MARK = 1e20; /* and beyond: the fill values of CMIP, netCDF and GIS */

/* The mark's index, COUNT_OF(MARKS) for a huge one, or -1. */
static int find_mark(double value, bool is_direction) {
    for (size_t i = 0; fabs(value) >= MARKS[0] && i < COUNT_OF(MARKS) - (is_direction ? 0 : 2); i++)
        if (fabs(value) == MARKS[i]) return (int)i;
    return fabs(value) >= HUGE_MARK ? (int)COUNT_OF(MARKS) : -1;
}

static bool is_near(double mark, double value) {
    if (fabs(mark) >= HUGE_MARK) return fabs(value) >= 1e-10 * fabs(mark);
    return fabs(value - mark) <= fabs(mark) * (mark < -100              ? 0.25
                                               : mark > 0 && mark < 100 ? 2.0 / 3
                                                                        : 0.5);
}

static bool is_far_from_the_rest(double mark, const Csv *csv, const double *values,
                                 bool is_direction) {
    size_t count = csv_row_count(csv);
    bool has_zero = false, has_other = false;
    for (size_t row = 0; row < count; row++) {
        double value = values[row];
        if (isnan(value) || value == mark) continue;
        if (fabs(value) < HUGE_MARK && find_mark(value, is_direction) >= 0) continue;
        if (is_near(mark, value)) return false;
        *(value == 0 ? &has_zero : &has_other) = true;
    }
    /* A table that switches between 0 and 999, or a small one that stays at 999, is by hand. */
    bool is_small = count <= 2 || (count <= 8 && csv_column_count(csv) <= 3);
    return mark < 0 || has_other || (!has_zero && !is_small);
}

static size_t find_mark_up_to(double highest, const Csv *csv, int column, const double *values,
                              bool is_direction) {
    bool is_measured[COUNT_OF(MARKS) + 1][2] = {{false}};
    size_t count = csv_row_count(csv);
    for (size_t row = 0; row < count; row++) {
        double value = values[row];
        int mark = find_mark(value, is_direction);
        if (mark < 0 || value > highest || is_measured[mark][value < 0]) continue;
        /* 99.0 is a buoy's mark, but 99 is too common a number. */
        Span cell = csv_cell(csv, row, column);
        if (span_equals(cell, span_of("99")) || span_ends_with(cell, "e0")) continue;
        if (is_far_from_the_rest(value, csv, values, is_direction)) return row;
        is_measured[mark][value < 0] = true;
    }
    return count;
}

size_t gaps_find_mark(const Csv *csv, int column, const double *values, bool is_direction) {
    return find_mark_up_to(INFINITY, csv, column, values, is_direction);
}

bool gaps_refuse_mark(const Csv *csv, size_t row, int column, const double *values, Diag *diag) {
    csv_refuse_cell(csv, row, column, "looks like a mark for \"not measured\"", diag);
    return diag_append(diag, "; remove the row, or if the number is real, write it as %.*fe0",
                       values[row] == floor(values[row]) ? 0 : 3, values[row]);
}

bool gaps_copy_measured(const Csv *csv, int column, double *values, Diag *diag) {
    if (!csv_copy_column(csv, column, values, diag)) return false;
    size_t row = find_mark_up_to(-999, csv, column, values, false);
    return row == csv_row_count(csv) || gaps_refuse_mark(csv, row, column, values, diag);
}
