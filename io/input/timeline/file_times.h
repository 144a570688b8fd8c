/* file_times.h: reads the times of one file of a map, in the model's time. */
#pragma once

#include "io/input/variable/source_file.h"

typedef struct {
    double time;
    double rounding;  /* a bound on its rounding error */
    double bounds[2]; /* the period that it stands for; both are `time` for an instant */
    double stamp;     /* the time as given, which may be an end of that period */
} FileTime;

/* What the numbers meant in the file. */
typedef struct {
    char units[128];   /* "" for none; "dates" where they were written out */
    bool has_dates;    /* `units` name or give dates */
    Calendar calendar; /* of those */
    double zero;       /* the date at t = 0, in seconds since 1970; NaN if there is none */
    bool is_converted; /* the times are in seconds; else they are the file's numbers */
} TimeBasis;

typedef struct {
    size_t count; /* 0 if the variable has no time */
    FileTime *at; /* in the file's order; the caller frees it */
    TimeBasis basis;
    bool holds; /* each value holds throughout its period, and is not interpolated */
} FileTimes;

bool file_times_read(FileTimes *out, SourceFile *source, const GriddedRequest *request, Diag *diag);
