/* aligned.h: the taps of all local cells along an axis that the file and the grid share. */
#pragma once

#include "io/input/placement/axis.h"

/* A file is at least twice as fine as the grid if a cell spans this many of its points. The margin
   is for rounded coordinates. */
#define TWICE_AS_FINE 1.999

/* A zeroed AlignedTaps is safe to free. */
typedef struct {
    FileTaps *cells;
    double *weights;
} AlignedTaps;

/* How many of the file's points a cell spans, on average where the two overlap. */
double aligned_fineness(const SourceAxis *axis, int role, const GriddedRequest *request);

/* Refuses a grid that misses the file, or that reaches beyond it without `outside`. */
bool aligned_check_coverage(const SourceAxis *axis, const SourceFile *source, int role,
                            Between between, const GriddedRequest *request, Diag *diag);

bool aligned_create(AlignedTaps *out, const SourceAxis *axis, int role, Between between,
                    const GriddedRequest *request, Diag *diag);
void aligned_free(AlignedTaps *taps);

/* Ends a message about a file in degrees that a grid without `lonlat` or `crs` misses. */
bool aligned_append_degrees_advice(Diag *diag);
