/* gaps.h: the cells of a column that say "not measured". */
#pragma once

#include "io/csv/csv.h"

/* As csv_copy_column, but gives NAN where csv_scan_is_gap, and for the words and numbers in
   `marks`, which commas separate. `marks` is NULL where the user cannot list any. */
bool gaps_copy_column(const Csv *csv, int column, const char *marks, double *values, Diag *diag);

/* The first row that holds -9999 or a similar mark, or else the number of rows. Such a number is a
   measurement if other values come near it, as pressures do near 999.9 hPa. */
size_t gaps_find_mark(const Csv *csv, int column, const double *values, bool is_direction);
