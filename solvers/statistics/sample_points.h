/* sample_points.h: the places at which an expression is sampled over time: all cells, those of a
   plane or a line, or a list of points.

   Cells are decomposed as always. Of the others, every rank has an entry for each point, but only
   the point's owner has the right value, until the array is merged. */
#pragma once

#include "solvers/grid/cell_array.h"

/* It must not move once stages use its domain. */
typedef struct {
    ModelBuilder *builder;
    const Domain *domain;
    Domain own_domain;
    EvalPoint point;  /* of the current item */
    int interpolated; /* a bit for each axis along which it lies between the cells' centres */
    Node is_owned;
} SamplePoints;

/* One point for each cell of the grid less the axes in `missing`, along which they lie at
   `position`, in cells. */
void sample_points_of_grid(SamplePoints *out, ModelBuilder *builder, int missing,
                           const double position[3]);

/* `positions` has an array of doubles for each axis of the grid. */
void sample_points_of_list(SamplePoints *out, ModelBuilder *builder, Array *const positions[3]);

/* A scope at the current point, and the end of the step. */
Scope sample_points_scope(const SamplePoints *points);

/* An expression of cells, interpolated to the current point at the end of the step. It costs only
   the cells that it needs. A field is 0 in solids, and so is any expression on the whole grid. */
Node sample_points_value(const SamplePoints *points, const Formula *formula);

/* An array with `length` values of the run's precision for each point. */
Array *sample_points_array(const SamplePoints *points, int64_t length);

/* As that, for one that checkpoints hold under this name. */
PersistentArray *sample_points_state(const SamplePoints *points, const char *name, int64_t length);

/* Gives every rank the right values of all the points. For cells or one process it plans nothing.
 */
void sample_points_plan_merge(const SamplePoints *points, Routine *routine, Array *array);
