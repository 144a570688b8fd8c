/* burn.c: scan conversion. A point's result does not depend on the block that is asked for. */
#include "io/input/archive/polygons/burn.h"

#include <math.h>
#include <stdlib.h>

/* Where a point lies in its cell: a little past the middle, so that rounding does not decide about
   an edge that runs through the middle, along an axis or a diagonal. */
static const double WITHIN_CELL[2] = {0.5 + 1e-7, 0.5 + 0.618e-7};

/* An edge crosses this row just before this column. */
typedef struct {
    size_t row, column;
} Crossing;

typedef struct {
    const Lattice *lattice;
    const size_t *start, *count;
    LIST(Crossing) crossings;
} BurnBlock;

/* The first point of the block at or past this coordinate, counted from the block's start. */
static size_t first_from(const BurnBlock *block, int axis, double coordinate) {
    double index =
        ceil((coordinate - block->lattice->origin[axis]) / block->lattice->spacing[axis] -
             WITHIN_CELL[axis]);
    index -= (double)block->start[1 - axis];
    return index > 0 ? (size_t)fmin(index, (double)block->count[1 - axis]) : 0;
}

static bool add_edge(BurnBlock *block, Vertex a, Vertex b) {
    /* Two polygons go along a shared edge in opposite directions, and must round it alike. */
    if (a.y > b.y) return add_edge(block, b, a);
    const Lattice *lattice = block->lattice;
    for (size_t row = first_from(block, 1, a.y), end = first_from(block, 1, b.y); row < end;
         row++) {
        double y = lattice->origin[1] +
                   ((double)(block->start[0] + row) + WITHIN_CELL[1]) * lattice->spacing[1];
        double x = a.x + (y - a.y) * (b.x - a.x) / (b.y - a.y);
        if (!LIST_PUSH(block->crossings, (Crossing){row, first_from(block, 0, x)})) return false;
    }
    return true;
}

static int compare_crossings(const void *left, const void *right) {
    const Crossing *a = left, *b = right;
    if (a->row != b->row) return a->row < b->row ? -1 : 1;
    return (a->column > b->column) - (a->column < b->column);
}

/* Each row has an even number of crossings. */
static void fill(double *values, BurnBlock *block, double value) {
    Crossing *crossings = block->crossings.at;
    if (block->crossings.count == 0) return;
    qsort(crossings, block->crossings.count, sizeof *crossings, compare_crossings);
    for (size_t i = 0; i + 1 < block->crossings.count; i += 2) {
        double *row = values + crossings[i].row * block->count[1];
        for (size_t x = crossings[i].column; x < crossings[i + 1].column; x++)
            if (!(row[x] >= value)) row[x] = value;
    }
    block->crossings.count = 0;
}

bool burn_polygons(double *values, const Shapes *shapes, const Lattice *lattice,
                   const size_t start[2], const size_t count[2]) {
    for (size_t i = 0; i < count[0] * count[1]; i++) values[i] = NAN;
    BurnBlock block = {.lattice = lattice, start, count};
    bool ok = true;
    for (size_t r = 0; ok && r < shapes->rings.count; r++) {
        const Ring *ring = &shapes->rings.at[r];
        const Vertex *vertices = shapes->vertices.at + ring->first;
        for (size_t i = 0; ok && i < ring->count; i++)
            ok = add_edge(&block, vertices[i ? i - 1 : ring->count - 1], vertices[i]);
        if (ok && (r + 1 == shapes->rings.count || ring[1].feature != ring->feature))
            fill(values, &block, shapes->features.at[ring->feature].number);
    }
    free(block.crossings.at);
    return ok;
}
