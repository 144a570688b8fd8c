/* interpolate.h: the common case of regridding, which needs no weighted sums: cells that take no
   mean, lie in the file, and read only points that have values. */
#pragma once

#include "io/input/gridded/sampler.h"

enum { MAX_RUN = 128 };

/* Neighbouring columns along x. It points into itself, so it must not move. */
typedef struct {
    int count;
    const FileTaps *x[MAX_RUN], *y[MAX_RUN];
    ColumnFootprint footprints[MAX_RUN]; /* unless the file's axes are the grid's */
} ColumnRun;

void column_run_locate(ColumnRun *run, const MapPlacement *placement, int first, int count, int j);

/* Gives each cell of the run at one height, or NaN if it is not the common case. Adds what a cell
   reads to its hash. */
void column_run_interpolate(const ColumnRun *run, const ValueBlock *block, const FileTaps *z,
                            double *values, uint64_t *hashes);
