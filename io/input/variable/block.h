/* block.h: a box of an array's values at one time, unpacked and in the map's units. */
#pragma once

#include "io/input/variable/source_file.h"

/* Indices from `begin` up to `end`, along x, y and z. Along x they may wrap round the globe. */
typedef struct {
    ptrdiff_t begin[3], end[3];
} IndexBox;

static inline size_t index_box_length(const IndexBox *box, int axis) {
    return box->end[axis] > box->begin[axis] ? (size_t)(box->end[axis] - box->begin[axis]) : 0;
}

static inline size_t index_box_size(const IndexBox *box) {
    return index_box_length(box, 0) * index_box_length(box, 1) * index_box_length(box, 2);
}

/* A zeroed Block is empty. Its owner frees `values`. */
typedef struct {
    IndexBox box;
    double *values; /* x fastest; NaN in a gap */
    bool has_gaps;
} ValueBlock;

bool block_read(ValueBlock *block, SourceFile *source, size_t time_index, IndexBox box, Diag *diag);

static inline double *block_at(const ValueBlock *block, ptrdiff_t i, ptrdiff_t j, ptrdiff_t k) {
    const ptrdiff_t *begin = block->box.begin, *end = block->box.end;
    return block->values +
           ((k - begin[2]) * (end[1] - begin[1]) + j - begin[1]) * (end[0] - begin[0]) + i -
           begin[0];
}
