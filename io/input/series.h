/* series.h: a function of time that is given by rows. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { SERIES_LINEAR, SERIES_HOLD, SERIES_ANGLE } SeriesBetween;

typedef struct {
    size_t count;
    double *time, *value; /* owned; times rise strictly */
    SeriesBetween between;
    double turn;   /* of an angle: 360 for degrees */
    double period; /* at least the span of the times; 0 if they do not repeat */
} Series;

void series_free(Series *series);

/* The last row at or before t, or else row 0. The rows of a series that repeats are numbered on
   through the periods, in both directions. */
int64_t series_find_row(const Series *series, double t);
double series_row_time(const Series *series, int64_t row);
size_t series_row_index(const Series *series, int64_t row); /* in `time` and `value` */

/* Beyond the rows of a series that does not repeat, this is the nearest row's value. */
double series_at(const Series *series, double t);

typedef struct {
    double low, high;
    bool is_smooth; /* no jump, and no row, lies within the span */
} SeriesRange;

SeriesRange series_range(const Series *series, double begin, double end);
