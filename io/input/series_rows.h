/* series_rows.h: puts the rows of a series in order, and checks them against the run. */
#pragma once

#include "io/csv/csv.h"
#include "io/input/series_request.h"

typedef struct {
    const Csv *csv;
    const SeriesRequest *request;
    int time, column; /* the first column of the times, and that of the values */
    bool has_dates;
    bool is_surely_time; /* so falling times are a table with the newest row first */
} SeriesSource;

/* `series` comes with an element for each row of the table, whose value is NAN in a gap. This drops
   the gaps, and the rows that are repeated. */
bool series_rows_arrange(Series *series, const SeriesSource *source, Diag *diag);
