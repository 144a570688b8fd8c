/* isolines.h: traces the lines along which a lattice of values equals a level. */
#pragma once

#include "io/util/list.h"
#include "viz/raster/canvas.h"

/* Values at the nodes of a rectilinear lattice, with the column varying fastest. */
typedef struct {
    int width, height;
    const float *values; /* no line enters a square that has a corner which is not finite */
    const double *x, *y; /* of each column, and of each row */
} NodeValues;

/* A closed line ends with its first point. */
typedef struct {
    size_t first, count; /* of the points */
    double level, length;
} Isoline;

/* A zeroed Isolines is empty. */
typedef struct {
    LIST(Isoline) lines;
    LIST(CanvasPoint) points;
} Isolines;

/* Appends the lines of one level. False if out of memory. */
bool isolines_trace(Isolines *out, const NodeValues *lattice, double level);
void isolines_free(Isolines *isolines);
