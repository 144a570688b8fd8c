/* row_dates.h: the date and time of each row, from the columns that hold their parts. */
#pragma once

#include "io/csv/time_columns.h"
#include "io/csv/zone.h"
#include "io/text/date.h"

/* Fills `times` with seconds since `start`, which also supplies the year or the day that the table
   lacks. */
bool row_dates_copy(const Csv *csv, const TimeColumns *columns, WrittenDate start, double *times,
                    Diag *diag);

/* The zone that the columns' headings or units name, or a column of zones. A local clock is taken
   to be that of `start`, and so is a named zone if `start` has none. */
Zone row_dates_zone(const Csv *csv, const TimeColumns *columns);
