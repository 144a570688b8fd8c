/* coarse_level.h: the work of a V-cycle on the levels below the grid. */
#pragma once

#include "solvers/multigrid/kernels/level.h"

/* On a level and the next. The items of all but the last are spans of the next. */
typedef enum {
    LEVEL_COARSEN_FACES,
    LEVEL_COARSEN_SINK,
    /* The residual of values[1]; then the next level's first sweep, into its values[0]. */
    LEVEL_RESTRICT,
    /* The next level's last sweep, from its values[0]; the result is added to values[1]. */
    LEVEL_PROLONG,
    LEVEL_SWEEP /* from one array of values into the other */
} LevelAction;

/* A loop over a span's cells, which `i` counts. */
#if ON_GPU
#define FOR_SPAN(span) for (int i = 0; i < 1; i++)
#else
#define FOR_SPAN(span)                                                                             \
    INDEPENDENT                                                                                    \
    for (int i = 0; i < (span).count; i++)
#endif

KERNEL_FN void span_diagonal(const Level *level, const real *data, LevelSpan span, real *out) {
    const real *sink = data + level->sink + level_index(level, span.cell);
    FOR_SPAN(span) out[i] = sink[i];
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        if (axis >= level->axes) break;
        const real *low = data + level_face(level, axis, span.cell),
                   *high = low + level_stride(level, axis);
        FOR_SPAN(span) out[i] += low[i] + high[i];
    }
}

/* The neighbours of some cells along an axis, as an offset, and 1 or 0 for whether they exist. */
typedef struct {
    Index offset;
    real exists;
} LevelNeighbour;

KERNEL_FN LevelNeighbour level_neighbour(const Level *level, const Shape *shape, int axis, int cell,
                                         int side) {
    const int cells = level->cells[axis], is_beyond = (u32)(cell + side) >= (u32)cells;
    LevelNeighbour neighbour = {(Index)side * (is_beyond ? 1 - cells : 1) *
                                    level_stride(level, axis),
                                (real)(!is_beyond || shape->periodic[axis])};
    return neighbour;
}

KERNEL_FN void span_residual(const Level *level, const Shape *shape, const real *data,
                             LevelSpan span, int which, real *out) {
    const Index index = level_index(level, span.cell);
    const real *value = data + level_values(level, which) + index,
               *sink = data + level->sink + index, *given = data + level->residual + index,
               *faces = data + level_face(level, 0, span.cell);
    const int last = span.count - 1;
    const LevelNeighbour before = level_neighbour(level, shape, 0, span.cell[0], -1),
                         after = level_neighbour(level, shape, 0, span.cell[0] + last, 1);
    real row[SPAN + 2];
    row[0] = before.exists * value[before.offset];
    FOR_SPAN(span) row[i + 1] = value[i];
    row[last + 2] = after.exists * value[last + after.offset];
    FOR_SPAN(span)
    out[i] = given[i] - sink[i] * value[i] +
             (faces[i + 1] * (row[i + 2] - value[i]) - faces[i] * (value[i] - row[i]));
    UNROLL
    for (int axis = 1; axis < 3; axis++) {
        if (axis >= level->axes) break;
        const LevelNeighbour below = level_neighbour(level, shape, axis, span.cell[axis], -1),
                             above = level_neighbour(level, shape, axis, span.cell[axis], 1);
        const real *low = data + level_face(level, axis, span.cell),
                   *high = low + level_stride(level, axis);
        FOR_SPAN(span)
        out[i] += high[i] * (above.exists * value[i + above.offset] - value[i]) -
                  low[i] * (value[i] - below.exists * value[i + below.offset]);
    }
}

KERNEL_FN void span_sweep(const Level *level, const Shape *shape, const real *data, LevelSpan span,
                          int from, real weight, real *out) {
    real residual[SPAN], diagonal[SPAN];
    span_residual(level, shape, data, span, from, residual);
    span_diagonal(level, data, span, diagonal);
    const real *value = data + level_values(level, from) + level_index(level, span.cell);
    FOR_SPAN(span) out[i] = value[i] + jacobi_step(weight, residual[i], diagonal[i]);
}

/* Stores the level's right-hand side, and the first sweep from 0. */
KERNEL_FN void span_start(const Level *level, real *data, LevelSpan span, const real *residual,
                          real weight) {
    real diagonal[SPAN];
    span_diagonal(level, data, span, diagonal);
    const Index index = level_index(level, span.cell);
    real *given = data + level->residual + index, *value = data + level->values[0] + index;
    FOR_SPAN(span) {
        given[i] = residual[i];
        value[i] = jacobi_step(weight, residual[i], diagonal[i]);
    }
}

/* Adds up one row of the finer level's residuals, or of its sinks. The factor is 1 or 2. */
KERNEL_FN void span_add_children(const Level *level, const Shape *shape, const real *data,
                                 LevelSpan span, int y, int z, int of_sinks, real *sums) {
    const Level *finer = level - 1;
    const int factor = level->factor[0];
    real terms[2 * SPAN] = {0};
    UNROLL
    for (int part = 0; part < 2; part++) {
        const int x = span.cell[0] * factor + part * SPAN;
        const LevelSpan children = {{x, y, z}, SPAN == 1 ? 1 : min_int(SPAN, finer->cells[0] - x)};
        if (part == factor || x >= finer->cells[0]) break;
        const real *sink = data + finer->sink + level_index(finer, children.cell);
        real *out = terms + (Index)part * SPAN;
        if (of_sinks) FOR_SPAN(children) out[i] = sink[i];
        else span_residual(finer, shape, data, children, 1, out);
    }
    if (factor == 1) FOR_SPAN(span) sums[i] += terms[i];
    else FOR_SPAN(span) sums[i] += terms[i + i] + terms[i + i + 1];
}

KERNEL_FN void span_restrict(const Level *level, const Shape *shape, real *data, LevelSpan span,
                             int of_sinks, real weight) {
    real sums[SPAN] = {0};
    for (int k = 0; k < level_children(level, 2, span.cell[2]); k++)
        for (int j = 0; j < level_children(level, 1, span.cell[1]); j++)
            span_add_children(level, shape, data, span, span.cell[1] * level->factor[1] + j,
                              span.cell[2] * level->factor[2] + k, of_sinks, sums);
    real *sink = data + level->sink + level_index(level, span.cell);
    if (of_sinks) FOR_SPAN(span) sink[i] = sums[i];
    else span_start(level, data, span, sums, weight);
}

/* A GPU loads all of a cell's children before it stores any, so that the loads overlap. */
KERNEL_FN void span_prolong(const Level *level, const Shape *shape, real *data, LevelSpan span,
                            real weight) {
    const Level *finer = level - 1;
    const int first[3] = {span.cell[0] * level->factor[0], span.cell[1] * level->factor[1],
                          span.cell[2] * level->factor[2]};
    const int count = min_int(span.count * level->factor[0], finer->cells[0] - first[0]);
    real correction[SPAN], old[4][2 * SPAN],
        *values = data + finer->values[1] + level_index(finer, first);
    span_sweep(level, shape, data, span, 0, weight, correction);
    UNROLL
    for (int stores = 0; stores < 2; stores++) {
        UNROLL
        for (int row = 0; row < 4; row++) {
            if (row % 2 >= level_children(level, 1, span.cell[1]) ||
                row / 2 >= level_children(level, 2, span.cell[2]))
                continue;
            real *value =
                values + row % 2 * level_stride(finer, 1) + row / 2 * level_stride(finer, 2);
            for (int i = 0; i < (ON_GPU ? 2 : count); i++)
                if (i < count && stores)
                    value[i] = old[row][i] + correction[ON_GPU ? 0 : i >> (level->factor[0] - 1)];
                else if (i < count) old[row][i] = value[i];
        }
    }
}

/* A cell's low face, or with `high` its high one. */
KERNEL_FN void cell_coarsen_face(const Level *level, const Shape *shape, real *data,
                                 const int cell[3], int axis, int high) {
    const Level *finer = level - 1;
    int count[3];
    UNROLL
    for (int a = 0; a < 3; a++) count[a] = level_children(level, a, cell[a]);
    const Index shift = (Index)high * count[axis] * level_stride(finer, axis);
    count[axis] = 1;
    real sum = 0;
    for (int k = 0; k < count[2]; k++)
        for (int j = 0; j < count[1]; j++)
            for (int i = 0; i < count[0]; i++) {
                const int child[3] = {cell[0] * level->factor[0] + i,
                                      cell[1] * level->factor[1] + j,
                                      cell[2] * level->factor[2] + k};
                sum += data[level_face(finer, axis, child) + shift];
            }
    data[level_face(level, axis, cell) + high * level_stride(level, axis)] =
        sum * level_face_scale(level, shape, axis, cell[axis] + high);
}

KERNEL_FN void span_coarsen_faces(const Level *level, const Shape *shape, real *data,
                                  LevelSpan span) {
    for (int i = 0; i < span.count; i++) {
        const int cell[3] = {span.cell[0] + i, span.cell[1], span.cell[2]};
        UNROLL
        for (int axis = 0; axis < 3; axis++)
            for (int high = cell[axis] > 0; axis < level->axes && high < 2; high++)
                cell_coarsen_face(level, shape, data, cell, axis, high);
    }
}

/* `weight` is that of the action's sweep, and `from` the array that LEVEL_SWEEP reads. */
KERNEL_FN void level_act(const Item *at, real *data, Level level, AxisCounts factor, int action,
                         int from, real weight) {
    const Level pair[2] = {level, level_after(&level, factor)}, *next = pair + 1;
    const LevelSpan span =
        action == LEVEL_SWEEP ? level_span(pair, at->index) : level_span(next, at->index);
    if (action == LEVEL_COARSEN_FACES) span_coarsen_faces(next, at->shape, data, span);
    else if (action <= LEVEL_RESTRICT)
        span_restrict(next, at->shape, data, span, action == LEVEL_COARSEN_SINK, weight);
    else if (action == LEVEL_PROLONG) span_prolong(next, at->shape, data, span, weight);
    else
        span_sweep(pair, at->shape, data, span, from, weight,
                   data + level_values(pair, !from) + level_index(pair, span.cell));
}
