/* classes.c: looks each cell up among the labels. */
#include "io/csv/classes.h"

#include "io/csv/heading.h"
#include "io/text/numeral.h"

#include <math.h>

static int find_label(Span cell, const char *const *labels, int count) {
    for (int i = 0; i < count; i++)
        if (heading_is_same(cell, span_of(labels[i]))) return i;
    double index = 0;
    bool is_number =
        numeral_parse(cell, NUMERAL_POINT, &index) || numeral_parse(cell, NUMERAL_COMMA, &index);
    return is_number && index >= 0 && index < count && index == floor(index) ? (int)index : -1;
}

bool classes_copy_column(const Csv *csv, int column, const char *const *labels, int count,
                         double *values, Diag *diag) {
    for (size_t row = 0; row < csv_row_count(csv); row++) {
        values[row] = find_label(csv_cell(csv, row, column), labels, count);
        if (values[row] >= 0) continue;
        csv_refuse_cell(csv, row, column, "is not a label", diag);
        for (int i = 0; i < count; i++)
            diag_append(diag, "%s%s", i ? ", " : "; its labels are ", labels[i]);
        return false;
    }
    return true;
}
