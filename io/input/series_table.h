/* series_table.h: loads a series from a table. */
#pragma once

#include "io/input/series_request.h"

/* What the table says of its times. */
typedef struct {
    bool has_dates;
    char assumed_zone[16]; /* one that was taken to be that of `start`; or empty */
    char units[128];       /* of times that are numbers; or empty */
} SeriesNotes;

/* On success the caller owns *out and calls series_free; on failure *out is untouched. */
bool series_table_load(Series *out, SeriesNotes *notes, const SeriesRequest *request, Diag *diag);
