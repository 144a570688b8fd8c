/* series_request.h: which series to read from a table, and the time span that it must cover. */
#pragma once

#include "io/input/series.h"
#include "io/text/date.h"
#include "io/util/diag.h"

/* A key's text, which is NULL if the key is absent, and its place. */
typedef struct {
    const char *text;
    Place place;
} SeriesKey;

typedef struct {
    SeriesKey file;
    SeriesKey column;  /* absent: the only column besides the times */
    SeriesKey time;    /* absent: found by the headings and cells */
    SeriesKey missing; /* marks of gaps, between commas */
    SeriesKey units;   /* to convert the values to */
    SeriesBetween between;
    double turn, period; /* as in Series */
    bool is_yearly;      /* the dates come round each year, and `period` is 0 */
    Place period_place;
    bool has_start;
    WrittenDate start;  /* from which dates count */
    bool is_in_seconds; /* the model is, so times with units are converted */
    double end;         /* the times must cover 0 to this */
} SeriesRequest;
