/* sampler.h: an array's weighted sums over the footprint of a column, on each of its levels. */
#pragma once

#include "io/input/placement/placement.h"

#include <stdint.h>
#include <string.h>

/* A coarse grid may span a file that is far larger than the memory, so it is read in blocks. */
enum { MAX_BLOCK_VALUES = 4 << 20 };

/* Sums differences from the first value, so that equal values have exactly that mean. */
typedef struct {
    double first, differences;
    double weight, total; /* of the points that have a value, and of all */
    bool has_nearest;     /* a point nearest to the centre has a value */
    bool lacks_nearest;   /* one has none */
    uint64_t hash;        /* of the values */
} WeightedSum;

/* Cheaper than a full hash for each point. The caller mixes the result. */
static inline uint64_t hash_fold(uint64_t hash, double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return (hash << 23 | hash >> 41) + bits;
}

static inline void weighted_sum_add(WeightedSum *sum, double value, double weight) {
    if (sum->weight == 0) sum->first = value;
    sum->differences += weight * (value - sum->first);
    sum->weight += weight;
}

static inline double weighted_sum_mean(const WeightedSum *sum) {
    return sum->weight > 0 ? sum->first + sum->differences / sum->weight : 0;
}

static inline bool weighted_sum_has_value(const WeightedSum *sum) {
    return sum->weight > 0 && !sum->lacks_nearest;
}

enum { NOT_STAGGERED = -1 };

/* The caller sets the first group, and zeroes the rest. */
typedef struct {
    SourceFile *source;            /* borrowed */
    const MapPlacement *placement; /* borrowed */
    size_t time_index;
    ptrdiff_t first_level, level_count;
    int staggered_along; /* a velocity on the faces across this axis */

    IndexBox wanted;
    ValueBlock block;
    double *row_weights;
    ColumnFootprint footprint; /* of the last column */
    WeightedSum *levels;       /* its sums, from `first_level` */
} Sampler;

/* Chooses the columns that follow. Returns how many of the file's values they need. */
size_t sampler_select(Sampler *sampler, ColumnBox columns);

/* Reads those values. If they are too many for one block, sampler_sum reads the rest. */
bool sampler_load(Sampler *sampler, Diag *diag);

/* Sets `levels`, for the `footprint` that the caller has set. The sums do not depend on how the
   file is cut into blocks. */
bool sampler_sum(Sampler *sampler, Diag *diag);

void sampler_free(Sampler *sampler);
