/* gaps.h: the cells of a column that say "not measured". */
#pragma once

#include "io/csv/csv.h"

/* As csv_copy_column, but gives NAN where csv_scan_is_gap, and for the words and numbers in
   `marks`, which commas separate. A word may also be a flag after a number. `marks` is NULL where
   the user cannot list any. */
bool gaps_copy_column(const Csv *csv, int column, const char *marks, double *values, Diag *diag);

/* The first row that holds -9999 or a similar mark, or else the number of rows. Such a number is a
   measurement if other values come near it, as pressures do near 999.9 hPa, or if it ends in e0. */
size_t gaps_find_mark(const Csv *csv, int column, const double *values, bool is_direction);

/* For a table whose user cannot list marks. Returns false. */
bool gaps_refuse_mark(const Csv *csv, size_t row, int column, const double *values, Diag *diag);

/* As csv_copy_column, for a table that can have no gaps: refuses -999, -9999 and the like. */
bool gaps_copy_measured(const Csv *csv, int column, double *values, Diag *diag);
