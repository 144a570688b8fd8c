/* position_columns.h: the columns of a table that give positions in degrees. */
#pragma once

#include "io/csv/csv.h"
#include "solvers/grid/grid.h"

/* The column of longitudes or latitudes that stands for x or y. CSV_NO_COLUMN if the grid is not
   on Earth, if the table gives that axis itself, or under `crs` unless it has both. */
bool position_columns_find(const Grid *grid, const Csv *csv, int axis, int *column, Diag *diag);

/* Turns the values of that column into coordinates. Refuses a row that is off the grid. */
bool position_columns_convert(const Grid *grid, const Csv *csv, int axis, double *values,
                              Diag *diag);

/* After a refusal for a missing x or y: says why a column of degrees did not serve, if there is
   one. Returns false. */
bool position_columns_append_advice(const Grid *grid, const Csv *csv, int axis, Diag *diag);
