/* running_sum.h: a sum over the steps, at each of some points. With precision = auto it has a
   carry, and so does not drift however long the run is. */
#pragma once

#include "solvers/statistics/periods.h"
#include "solvers/statistics/sample_points.h"

typedef struct {
    ModelBuilder *builder;
    const Array *value, *carry; /* the carry may be NULL */
} RunningSum;

/* `name` is that of its record in a checkpoint. */
RunningSum running_sum_new(const SamplePoints *points, const char *name);

/* Adds the current point's term in a stage, to the sum or, if `restarts`, to 0. Returns the new
   sum, in double. */
Node running_sum_add(const RunningSum *sum, Stage *stage, Node restarts, Node term);

/* In double. */
Node running_sum_read(const RunningSum *sum);
