/* date_order.h: decides whether a column's 1/3/20 has the day, the month or the year first. */
#pragma once

#include "io/csv/csv.h"
#include "io/text/date.h"

/* Refuses a column that is ambiguous, or that mixes orders. `clocks` has a time of day in
   seconds to add to each row. `year` is that of the run. */
bool date_order_find(DateOrder *out, const Csv *csv, int column, const double *clocks, int year,
                     Diag *diag);

/* Refuses a cell that is no date. Returns false. */
bool date_order_refuse(const Csv *csv, size_t row, int column, Diag *diag);
