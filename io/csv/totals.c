/* totals.c: Total may also be a name, so the row's numbers must bear it out. */
#include "io/csv/totals.h"

#include "io/csv/row_form.h"
#include "io/csv/scan.h"
#include "io/text/numeral.h"

#include <math.h>

enum { MAX_COLUMNS = 64, MAX_ROWS = 8 };

/* Adds the row's numbers to `sums`, counts them in `counts`, and returns the next row. */
static const char *add_row(const char *row, char separator, double *sums, int *counts) {
    CsvScan scan = {.at = row, .separator = separator};
    Span cell;
    for (int column = 0; csv_scan_cell(&scan, &cell); column++) {
        double number = 0;
        if (column >= MAX_COLUMNS || !(numeral_parse(cell, NUMERAL_POINT, &number) ||
                                       numeral_parse(cell, NUMERAL_COMMA, &number)))
            continue;
        sums[column] += number;
        counts[column]++;
    }
    return scan.at;
}

/* A spreadsheet saves its numbers as it shows them, rounded. */
static bool is_near(double shown, double exact) {
    return fabs(shown - exact) <= 0.02 * fabs(exact);
}

/* Whether most numbers of a row are the sum or the mean of those above. */
static bool sums_up(CsvLayout layout, const char *row) {
    double sums[MAX_COLUMNS] = {0}, shown[MAX_COLUMNS] = {0};
    int counts[MAX_COLUMNS] = {0}, is_shown[MAX_COLUMNS] = {0}, balance = 0;
    for (const char *at = layout.body; at < row;)
        at = csv_scan_is_comment(at) ? csv_scan_next_line(at)
                                     : add_row(at, layout.separator, sums, counts);
    add_row(row, layout.separator, shown, is_shown);
    for (int i = 0; i < MAX_COLUMNS; i++) {
        if (!is_shown[i]) continue;
        bool fits =
            counts[i] > 1 && (is_near(shown[i], sums[i]) || is_near(shown[i], sums[i] / counts[i]));
        balance += fits ? 1 : -1;
    }
    return balance > 0;
}

const char *totals_find(CsvLayout layout) {
    const char *first = layout.footer, *line = layout.footer;
    for (int rows = 0; rows < MAX_ROWS && line > layout.body; rows++) {
        for (line--; line > layout.body && line[-1] != '\n';) line--;
        RowForm row = row_form_read(line, layout.separator);
        if (!row.width) continue;
        if (!row_form_names_total(row.first)) break;
        if (sums_up(layout, line)) first = line;
    }
    return first;
}
