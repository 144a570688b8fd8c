/* series_table.h: loads a series from a table. */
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

/* What the table says of its times. */
typedef struct {
    bool has_dates;
    char assumed_zone[16]; /* one that was taken to be that of `start`; or empty */
    char units[128];       /* of times that are numbers; or empty */
} SeriesNotes;

/* On success the caller owns *out and calls series_free; on failure *out is untouched. */
bool series_table_load(Series *out, SeriesNotes *notes, const SeriesRequest *request, Diag *diag);
