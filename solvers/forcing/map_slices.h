/* map_slices.h: a time-dependent map, interpolated between the time slices of its file.
   Only the slices in use are in memory, and the reader prefetches the next while the model runs. */
#pragma once

#include "io/input/gridded/gridded.h"
#include "solvers/grid/eval_point.h"

typedef struct MapSlices MapSlices;

/* The result lives in the builder's pool, and reads one layer of `file`, which it borrows. NULL if
 * out of memory. */
MapSlices *map_slices_create(ModelBuilder *builder, Gridded *file, int layer);

/* The map's value at the scope's time, at whole-cell offsets from its point. */
Node map_slices_read(MapSlices *slices, Scope *scope, const Node offsets[3]);

/* The same for every local cell, computed by the host. */
bool map_slices_copy_at(MapSlices *slices, double time, double *values, Diag *diag);

/* Plans the arrays. Call it after all expressions are lowered, when the number of slices that are
   needed at once is known. */
void map_slices_plan(MapSlices *slices, ModelBuilder *builder);

/* Accepts NULL. */
void map_slices_free(MapSlices *slices);
