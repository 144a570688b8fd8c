/* item.h: the current cell or agent, which every operation sees as `at`. */
#pragma once

#include "solvers/compiler/kernels/fast_path.h"
#include "solvers/compiler/kernels/inner_loop.h"
#include "solvers/compiler/kernels/iteration_cursor.h"
#include "solvers/compiler/kernels/tile_cursor.h"

enum { NO_CHECK = 0x7fff }; /* in place of the number of a failed check */

/* The state that operations declare (OpState, in solvers/compiler/graph/op.h). For a kernel, the
   generator lists the members in OP_STATES. The interpreter looks each one up. */
#ifdef OP_STATES
typedef struct {
    OP_STATES
} OpStates;
#else
typedef struct {
    const void *declaration; /* the OpState */
    void *memory;
} OpStateSlot;
typedef const OpStateSlot *OpStates;
#endif

/* On a GPU, two words of one of a thread's sums, in registers; see reduce.h. */
enum { SUM_WINDOWS = 2 };
typedef struct {
    int first;     /* of the sum's words, in Item.sums */
    int exponent;  /* the least of a term that it takes; a multiple of SUM_WORD_SPAN */
    i64 low, high; /* in units of that exponent's word, and 2^32 times those */
} SumWindow;

typedef struct Item {
    const Shape *shape;
    int cell[3];
    Index index; /* in the arrays of cells, or of agents */
    i64 id;      /* an agent's id, or a cell's index in the global grid */
    u64 seed, step;
    int failed;   /* the first check that failed, or NO_CHECK */
    int finished; /* set by an operation, to skip the remaining items */
    i64 *sums;    /* this thread's partial reductions; see reduce.h */
    u64 *maxima;
#if ON_GPU
    SumWindow windows[SUM_WINDOWS];
#endif

    /* Each loop sets only the parts that its kernels use. */
    InnerLoop loop;
    IterationCursor iteration;
    FastPath fast;
    TileCursor tile;
    RunCursor run;
    SpanCursor span;
    OpStates states;
} Item;

#ifndef OP_STATES
KERNEL_FN void *item_find_state(const Item *at, const void *declaration) {
    const OpStateSlot *slot = at->states;
    while (slot->declaration != declaration) slot++;
    return slot->memory;
}
#endif

/* The arguments that every kernel takes. */
typedef struct {
    u64 seed, step;
    union {
        i64 items;
        i64 margin; /* of a tiled kernel on a decomposed grid: see block_in_launch */
    };
    const i64 *ids; /* of agents, negative in a free slot; NULL if the items are not agents */
    u64 *fault;
    u64 serial; /* the launch's number, since the host last read `fault` */
    u64 *totals;
    const u64 *uniforms; /* or NULL; see kernel_load */
} LaunchInfo;

KERNEL_FN void item_start(Item *at, const Shape *shape, const LaunchInfo *launch) {
    at->shape = shape;
    at->seed = launch->seed;
    at->step = launch->step;
    at->fast.path = GENERAL_PATH;
    at->fast.valid_cells = 0;
    at->iteration.mode = ITERATE_NOW;
    at->iteration.lane = at->iteration.missed = 0;
}

KERNEL_FN void item_enter_cell(Item *at, int x, int y, int z) {
    const Shape *shape = at->shape;
    at->cell[0] = x;
    at->cell[1] = y;
    at->cell[2] = z;
    at->index = index_of(shape, x, y, z);
    i64 row = (i64)global_cell(shape, 2, z) * shape->global_cells[1] + global_cell(shape, 1, y);
    at->id = row * shape->global_cells[0] + global_cell(shape, 0, x);
    at->failed = NO_CHECK;
    at->fast.missed = at->iteration.missed = 0;
}

/* `index` counts owned cells, without the halo. False for a free slot. */
KERNEL_FN int item_enter(Item *at, const LaunchInfo *launch, int over_cells, Index index) {
    if (over_cells) {
        const Shape *shape = at->shape;
        Index row = index / owned_cells(shape, 0);
        item_enter_cell(at, owned_first(shape, 0) + (int)(index % owned_cells(shape, 0)),
                        owned_first(shape, 1) + (int)(row % owned_cells(shape, 1)),
                        owned_first(shape, 2) + (int)(row / owned_cells(shape, 1)));
        return 1;
    }
    at->index = index;
    at->id = launch->ids ? launch->ids[index] : index;
    at->failed = NO_CHECK;
    return at->id >= 0;
}
