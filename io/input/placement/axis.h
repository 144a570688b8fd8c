/* axis.h: a file's coordinate along one axis: its points, and the edges of their cells. */
#pragma once

#include "io/input/placement/taps.h"
#include "io/input/variable/source_file.h"

/* A zeroed SourceAxis is safe to free. */
typedef struct {
    FileRange range;
    double *points;      /* owned; ascending, in the file's units. NULL: the file lacks this axis */
    double *edges;       /* owned; one more than the points */
    double rounding;     /* a bound on the points' rounding error */
    double zero, factor; /* the file's coordinate is zero + factor * the one that is looked up */
    bool is_stretched;   /* the dimension has no coordinate, so the points are its indices */
    bool is_degrees, is_longitude;
} SourceAxis;

/* A dimension without a coordinate is stretched over the grid. The caller calls axis_free, even
   after a failure. */
bool axis_read(SourceAxis *out, SourceFile *source, int role, const GriddedRequest *request,
               Diag *diag);
void axis_free(SourceAxis *axis);

/* Makes the outermost latitudes of a global file hold up to a pole that is within a step. */
void axis_reach_poles(SourceAxis *axis);

/* Makes the axis take lengths of `unit` metres, if the file states its own units. */
bool axis_convert(SourceAxis *axis, const SourceFile *source, int role, double unit, Diag *diag);

/* Refuses a file whose points along the axis differ from those of the file named `first`. */
bool axis_check_same(const SourceAxis *axis, SourceFile *source, int role,
                     const GriddedRequest *request, const char *first, Diag *diag);

/* The fractional index of a coordinate, and the reverse. Both extrapolate. */
double axis_index(const SourceAxis *axis, double coordinate);
double axis_coordinate(const SourceAxis *axis, double index);

/* The taps of a cell, weighted by the length that it shares with each of the file's cells. With
   `weights` NULL, only counts them. */
FileTaps axis_overlaps(const SourceAxis *axis, double centre, double width, double *weights);
