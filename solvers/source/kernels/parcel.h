/* parcel.h: moves a parcel among walls and solids, and finds the cells that it covers. */
#pragma once

#include "solvers/compiler/kernels/slab.h"
#include "solvers/source/kernels/release.h"

typedef struct {
    const Shape *shape;
    const void *solid; /* or null */
    int open_faces;    /* bit 2 * axis + high, for each face of the grid that lets a parcel out */
} Surroundings;

enum { FACE_PASSED, FACE_BLOCKED, FACE_EXIT };

/* Steps into the cell beyond a face, unless a wall, a solid or the grid's end is there. */
KERNEL_FN int cell_cross(Surroundings around, int *cell, int axis, int high) {
    const Shape *shape = around.shape;
    int from = cell[axis], to = from + (high ? 1 : -1), count = shape->global_cells[axis];
    if (to < 0 || to == count) {
        if (!shape->periodic[axis])
            return around.open_faces >> (2 * axis + high) & 1 ? FACE_EXIT : FACE_BLOCKED;
        to = high ? 0 : count - 1;
    }
    cell[axis] = to;
    if (!around.solid || load(around.solid, index_at(shape, cell[0], cell[1], cell[2])) == 0)
        return FACE_PASSED;
    cell[axis] = from;
    return FACE_BLOCKED;
}

typedef struct {
    Parcel parcel;
    double obstructed; /* the displacement that was stopped */
    int crossed[3];    /* faces, with their sign */
    int has_left;      /* it is wholly off the grid */
} Move;

/* Moves by `duration` times a velocity in cells, which must come to less than a cell. It goes one
   axis at a time, and so slides along what stops it. */
KERNEL_FN Move parcel_move(Surroundings around, Parcel parcel, const double *velocity,
                           double duration) {
    Move move = {parcel, 0, {0, 0, 0}, 0};
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        if (velocity[axis] == 0) continue;
        double offset = parcel.offset[axis] + velocity[axis] * duration, size = abs_f64(offset);
        int high = offset > 0, sign = high ? 1 : -1, from = move.parcel.cell[axis];
        int face = cell_cross(around, move.parcel.cell, axis, high);
        if (face == FACE_PASSED && size > 0.5) move.crossed[axis] = sign;
        else move.parcel.cell[axis] = from;
        if (face == FACE_BLOCKED) move.obstructed += size;
        move.has_left |= face == FACE_EXIT && size >= 1;
        move.parcel.offset[axis] = face == FACE_BLOCKED ? 0 : offset - move.crossed[axis];
    }
    return move;
}

/* A bit for each axis along which the parcel lies in two cells. */
KERNEL_FN int parcel_straddled_axes(const Parcel *parcel) {
    return (parcel->offset[0] != 0) | (parcel->offset[1] != 0) << 1 | (parcel->offset[2] != 0) << 2;
}

/* The fraction of the parcel in one of the 8 cells round it, which has a bit for each axis. */
KERNEL_FN double parcel_overlap(const Parcel *parcel, int corner) {
    double fraction = 1;
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        double beyond = abs_f64(parcel->offset[axis]);
        beyond = beyond < 1 ? beyond : 1;
        fraction *= corner >> axis & 1 ? beyond : 1 - beyond;
    }
    return fraction;
}

/* Finds that cell; or, if the way to it is blocked, the last one on the way. Returns 0 if it is off
   the grid. */
KERNEL_FN int parcel_corner_cell(Surroundings around, const Parcel *parcel, int corner, int *cell) {
    int on_grid = 1;
    UNROLL
    for (int axis = 0; axis < 3; axis++) cell[axis] = parcel->cell[axis];
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        if (corner >> axis & 1)
            on_grid &= cell_cross(around, cell, axis, parcel->offset[axis] > 0) != FACE_EXIT;
    return on_grid;
}

/* The parcel's position in cells, kept within the centres next to a face of the grid: a wind such
   as log(z) has no value on the ground. */
KERNEL_FN double parcel_position(const Shape *shape, const Parcel *parcel, int axis) {
    double position = parcel->cell[axis] + 0.5 + parcel->offset[axis],
           last = shape->global_cells[axis] - 0.5;
    if (shape->periodic[axis]) return position;
    return position < 0.5 ? 0.5 : position > last ? last : position;
}
