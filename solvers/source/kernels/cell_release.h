/* cell_release.h: lists a release for each cell that gains something throughout the step. */
#pragma once

#include "solvers/compiler/kernels/atomic.h"
#include "solvers/compiler/kernels/slab.h"
#include "solvers/source/kernels/release.h"

/* The item is an entry of `rates`, which may lie in the halo: a rank traces what is within `range`
   cells of its slab along `axis`. Releases beyond the capacity are only counted. Their order
   depends on that of the threads, but no result does. */
KERNEL_FN void cell_release_list(const Item *at, const void *rates, Release *releases, u64 *count,
                                 i64 capacity, int axis, int range) {
    const Shape *shape = at->shape;
    real rate = load(rates, at->index);
    if (rate == 0) return;
    Index row = at->index / shape->cells[0];
    int x = global_cell(shape, 0, (int)(at->index % shape->cells[0])),
        y = global_cell(shape, 1, (int)(row % shape->cells[1])),
        z = global_cell(shape, 2, (int)(row / shape->cells[1]));
    if (cells_from_owned(shape, axis, axis == 0 ? x : axis == 1 ? y : z) > range) return;
    Release release = {{x, y, z}, 0, 1, 0.5, rate};
    i64 slot = (i64)atomic_fetch_increment(count);
    if (slot < capacity) releases[slot] = release;
}
