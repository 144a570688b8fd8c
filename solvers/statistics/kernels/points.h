/* points.h: arrays with an entry for each point of a plane, a line or a list. Every rank holds all
   of such an array. `missing` has bit k set if axis k is left out. */
#pragma once

#include "solvers/compiler/kernels/access.h"

/* The centre of the cell that the current item stands for, along an axis that it has. */
KERNEL_FN double plane_position(const Item *at, int missing, int axis) {
    Index index = at->index;
    UNROLL
    for (int a = 0; a < 2; a++)
        if (a < axis && !(missing >> a & 1)) index /= at->shape->global_cells[a];
    return (int)(index % at->shape->global_cells[axis]) + 0.5;
}

/* The entry for the cell at whole offsets from a position. */
KERNEL_FN Index plane_index(const Shape *shape, int missing, double x, double y, double z, int dx,
                            int dy, int dz) {
    const double position[3] = {x, y, z};
    const int offset[3] = {dx, dy, dz};
    Shape whole = *shape;
    Index index = 0;
    UNROLL
    for (int axis = 2; axis >= 0; axis--) {
        if (missing >> axis & 1) continue;
        whole.cells[axis] = shape->global_cells[axis];
        index = index * whole.cells[axis] +
                neighbour_index(&whole, axis, global_cell_at(shape, axis, position[axis]),
                                offset[axis]);
    }
    return index;
}

KERNEL_FN void point_clear(const Item *at, void *array, i64 length, int clears) {
    for (i64 k = 0; clears && k < length; k++) ((real *)array)[at->index * length + k] = 0;
}
