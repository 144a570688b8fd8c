/* position_columns.c: knows the usual headings, and converts whole columns on the host. */
#include "solvers/grid/position_columns.h"

#include "solvers/grid/earth.h"
#include "solvers/grid/lonlat.h"

#include <math.h>
#include <stdlib.h>

static bool find_degrees(const Csv *csv, int axis, int *column, Diag *diag) {
    static const char *const HEADINGS[2][6] = {
        {"lon", "longitude", "long", "lng", "decimalLongitude"},
        {"lat", "latitude", "decimalLatitude"}};
    *column = CSV_NO_COLUMN;
    for (size_t i = 0; axis < 2 && *column == CSV_NO_COLUMN && HEADINGS[axis][i]; i++)
        if (!csv_match_column(csv, HEADINGS[axis][i], column, diag)) return false;
    return true;
}

static bool find_unless_given(const Csv *csv, int axis, int *column, Diag *diag) {
    int given = CSV_NO_COLUMN;
    *column = CSV_NO_COLUMN;
    return csv_match_column(csv, axis ? "y" : "x", &given, diag) &&
           (given != CSV_NO_COLUMN || find_degrees(csv, axis, column, diag));
}

bool position_columns_find(const Grid *grid, const Csv *csv, int axis, int *column, Diag *diag) {
    int other = CSV_NO_COLUMN;
    *column = CSV_NO_COLUMN;
    if (!grid->projection || axis >= 2) return true;
    if (!lonlat_is_coupled(grid)) return find_unless_given(csv, axis, column, diag);
    return grid->axes < 2 ||
           (find_unless_given(csv, 1 - axis, &other, diag) &&
            (other == CSV_NO_COLUMN || find_unless_given(csv, axis, column, diag)));
}

static bool check_on_grid(const Grid *grid, const Csv *csv, int axis, const double *coordinates,
                          Diag *diag) {
    const GridExtent *extent = &grid->extent;
    double half = grid->size[axis] / 2,
           reach = grid_is_periodic(grid, axis) ? INFINITY : half * (1 + 1e-9);
    for (size_t row = 0; row < csv_row_count(csv); row++)
        if (!(fabs(coordinates[row] - grid->origin[axis] - half) <= reach))
            return diag_refuse(diag, csv_row_place(csv, row),
                               "this row is off the grid, which lies within " EXTENT_FORMAT,
                               EXTENT_ARGUMENTS(extent));
    return true;
}

bool position_columns_convert(const Grid *grid, const Csv *csv, int axis, double *values,
                              Diag *diag) {
    size_t rows = csv_row_count(csv);
    double *others = calloc(rows + 1, sizeof *others);
    if (!others) return diag_no_memory(diag);
    int other = CSV_NO_COLUMN;
    bool ok = !lonlat_is_coupled(grid) || (find_degrees(csv, 1 - axis, &other, diag) &&
                                           csv_copy_column(csv, other, others, diag));
    if (ok) earth_from_lonlat(grid, rows, axis ? others : values, axis ? values : others);
    free(others);
    return ok && check_on_grid(grid, csv, axis, values, diag);
}

bool position_columns_append_advice(const Grid *grid, const Csv *csv, int axis, Diag *diag) {
    int column = CSV_NO_COLUMN;
    if (!find_degrees(csv, axis, &column, &(Diag){0}) || column == CSV_NO_COLUMN) return false;
    return diag_append(diag, "; to read '%s' as a position, %s", csv_heading(csv, column),
                       grid->projection ? "the table needs both lon and lat, and neither x nor y"
                                        : "give `lonlat` or `crs` in [grid]");
}
