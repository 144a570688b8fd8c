/* totals.c: Total may also be a name, so the row's numbers must bear it out. */
#include "io/csv/totals.h"

#include "io/csv/row_form.h"

#include <math.h>

static bool read_number(const Csv *csv, size_t row, int column, double *out) {
    return csv_parse_number(csv, row, column, csv_cell(csv, row, column), out, &(Diag){0});
}

/* A spreadsheet saves its numbers as it shows them, rounded. */
static bool is_near(double shown, double exact) {
    return fabs(shown - exact) <= 0.02 * fabs(exact);
}

static bool is_sum_or_mean(const Csv *csv, size_t row, int column, double shown) {
    double sum = 0, value = 0;
    for (size_t above = 0; above < row; above++)
        if (read_number(csv, above, column, &value)) sum += value;
    return is_near(shown, sum) || is_near(shown, sum / (double)row);
}

static bool sums_up(const Csv *csv, size_t row) {
    int balance = 0;
    double shown = 0;
    for (int column = 1; column < csv_column_count(csv); column++)
        if (read_number(csv, row, column, &shown))
            balance += is_sum_or_mean(csv, row, column, shown) ? 1 : -1;
    return balance > 0;
}

size_t totals_find(const Csv *csv) {
    enum { MAX_ROWS = 8 };
    size_t count = csv_row_count(csv), first = count;
    for (size_t row = count; row > 2 && count - row < MAX_ROWS; row--) {
        if (!row_form_names_total(csv_cell(csv, row - 1, 0))) break;
        if (sums_up(csv, row - 1)) first = row - 1;
    }
    return first;
}
