/* statistic.h: something that is gathered over the run, on the grid or a plane of it: a
   [statistic.NAME], or what a field has deposited. Expressions read it by name, like a map. Its
   array is computed from what has been gathered, and only before it is read. */
#pragma once

#include "solvers/statistics/sample_points.h"

typedef struct Statistic {
    CellArray cell_array; /* must be first. It is not among the builder's cell arrays */
    int missing;          /* a bit for each axis that it lacks */
    double at[3]; /* the coordinate along such an axis; NaN for a deposit, and for other axes */
    SamplePoints points;
    Routine *refresh;     /* computes the array, for the steps that are done */
    const Array *samples; /* that a percentile keeps; else NULL */
} Statistic;

extern const SymbolType STATISTIC_SYMBOL;

/* Adds it to the builder's list. NULL on failure. */
Statistic *statistic_declare(ModelBuilder *builder, const char *name, const Section *section,
                             Place place);

/* Plans its points and its array, once the grid is known and `missing` and `at` are set. */
bool statistic_place(Statistic *statistic, ModelBuilder *builder);

/* Of the whole grid, on any number of ranks. */
int64_t statistic_point_count(const Statistic *statistic);

/* Refuses a formula, whose value is given, if it reads any statistic. */
bool statistics_refuse_read(ModelBuilder *builder, const Formula *formula, Node value);

/* Puts each statistic's `refresh` before the stages that read it. Call it once they are all
 * planned. */
bool statistics_plan_refreshes(ModelBuilder *builder);
