/* percentile.h: an exact percentile by nearest rank. Each point keeps only the samples that can
   come to have that rank: the highest ones or, below the median, the lowest. */
#pragma once

#include "solvers/statistics/statistic.h"

typedef struct Percentile Percentile;

/* The samples of which it is at most taken: in this run, and in one as long as was first planned.
 */
typedef struct {
    double in_run, planned;
} SampleCounts;

/* `counter` gives the number of samples that it holds after some steps. The result is in the pool,
   or NULL on failure. */
typedef double SampleCounter(const void *data, double steps);
Percentile *percentile_new(Statistic *statistic, double percent, SampleCounts counts,
                           SampleCounter *counter, const void *data);

/* `count` is a uniform node: the samples so far, with this one. */
void percentile_plan_sample(const Percentile *percentile, Stage *stage, Node count, Node sample);
Node percentile_result(const Percentile *percentile);
