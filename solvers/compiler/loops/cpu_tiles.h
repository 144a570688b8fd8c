/* cpu_tiles.h: one CPU thread's loop over a block of cells, in rows that vectorise. The tile is a
   ring buffer of rows, filled just ahead of the stencil, so that its rows are still in cache when
   they are read. */
#pragma once

#include "solvers/compiler/kernels/stream.h"
#include "solvers/compiler/loops/cpu_iteration.h"
#include "solvers/compiler/loops/tile.h"

enum {
    MARGIN = LINE_CELLS, /* before a row of the tile, so that its cells start a cache line */
    LONG_CHUNK = 512,
    SHORT_CHUNK = 16 /* bounds the wasted work where the fast path keeps missing */
};

/* Returns the first cell that missed, or `end`. */
KERNEL_FN int fill_fast(const Args *args, Item *at, int column, int first, int end) {
    const int y = at->cell[1], z = at->cell[2];
    int missed = end;
    at->fast.path = FAST_PATH;
    INDEPENDENT
    for (int x = first; x < end; x++) {
        item_enter_cell(at, x, y, z);
        at->tile.column = column + x;
        kernel_fill(args, at);
        missed = min_int(missed, at->fast.missed ? x : end);
    }
    return missed;
}

/* As fill_fast, in chunks, since everything after a miss within a chunk is wasted. */
KERNEL_FN int fill_fast_in_chunks(const Args *args, Item *at, int column, int first, int end) {
    for (int until = first; first == until && first < end;) {
        until = FAST_PATH_OPS ? min_int(end, (first + LONG_CHUNK) / LINE_CELLS * LINE_CELLS) : end;
        first = fill_fast(args, at, column, first, until);
    }
    return first;
}

KERNEL_FN void fill_row(const Args *args, Item *at, const Block *block, int y, int z) {
    const Shape *shape = at->shape;
    const int column = MARGIN - block->first[0];
    int max_length = TILE_X;
    for (int x = block->first[0] - RADIUS_X; x < block->end[0] + RADIUS_X;) {
        item_enter_cell(at, fold_near(shape, 0, x), fold_near(shape, 1, y), fold_near(shape, 2, z));
        at->fast.path = GENERAL_PATH;
        at->fast.valid_cells = x < block->first[0] ? 0 : block->end[0] - x;
        at->tile.column = column + x;
        kernel_fill(args, at);
        int end = x + min_int(at->fast.valid_cells, max_length);
        if (end <= x + 1) {
            max_length = max_int(max_length, SHORT_CHUNK);
            x++;
            continue;
        }
        /* The fast path starts at x again, to keep its loads aligned. If even that cell misses, its
           value has been overwritten, and the general path computes it once more. */
        int done = fill_fast_in_chunks(args, at, column, x, end);
        max_length = done == x ? 0 : min_int(max_int(4 * (done - x), SHORT_CHUNK), TILE_X);
        x = done;
    }
}

/* Cells that need their iteration are computed twice, which reductions in the loop do not allow. */
#define MAIN_VECTORISES (DEFERS_REDUCTIONS || SUMS + MAXIMA == 0)

KERNEL_FN void main_span(const Args *args, Item *at, int column, int first, int count, int y,
                         int z) {
    int fault = NO_CHECK << 16, missed = 0;
    at->fast.path = GENERAL_PATH;
    at->iteration.mode = MAIN_VECTORISES ? ITERATE_LATER : ITERATE_NOW;
#if MAIN_VECTORISES
    INDEPENDENT
#endif
    for (int i = 0; i < count; i++) {
        item_enter_cell(at, first + i, y, z);
        at->tile.column = column + i;
        at->span.column = i;
        kernel_main(args, at);
        fault = min_int(fault, at->failed << 16 | i);
        missed += at->iteration.missed;
    }
#if ITERATION_VARIABLES && MAIN_VECTORISES
    if (missed) fault = main_with_iterations(args, at, (RowPart){first, y, z, column, 0, count});
#endif
    fault_report(&args->launch, fault >> 16, index_of(at->shape, first + (fault & 0xffff), y, z));
}

/* `ahead` is the prefetch distance, in cells: to the row that is filled two iterations later. */
KERNEL_FN void main_row(const Args *args, Item *at, const Block *block, int y, int z, Index ahead) {
    for (int x = block->first[0], count; x < block->end[0]; x += count) {
        Index index = index_of(at->shape, x, y, z);
        int span = index % LINE_CELLS ? LINE_CELLS - (int)(index % LINE_CELLS) : STREAM_SPAN;
        count = min_int(STREAMED ? span : TILE_X, block->end[0] - x);
        main_span(args, at, MARGIN + x - block->first[0], x, count, y, z);
        at->index = index;
        at->span.cells = count;
        at->span.prefetch_index = index + ahead;
        kernel_stream(args, at);
    }
}

CPU_KERNEL waft_kernel(const void *arguments, i64 number, void *scratch) {
    const Args args = *(const Args *)arguments; /* a copy, so that no store can alias it */
    const Shape shape = SHAPE;
    const Block block = block_at(&shape, number);
    if (DECOMPOSED && !block_in_launch(&shape, &block, &args.launch)) return;
    i64 sums[SUMS + 1];
    u64 maxima[MAXIMA + 1];
    _Alignas(64) real span[STREAMED * STREAM_SPAN + 1];
    double variables[MAIN_VECTORISES ? 1 : ITERATION_VARIABLES * ITERATION_LANES + 1] = {0};
    Item at;
    at.iteration.variables = variables;
    at.span.values = span;
    at.sums = sums;
    at.maxima = maxima;
    item_start(&at, &shape, &args.launch);
    tile_start(&at, (real *)scratch);
    reduce_clear(&at, SUMS, MAXIMA);
    for (int z = block.first[2] - RADIUS_Z; z < block.end[2] + RADIUS_Z; z++)
        for (int y = block.first[1] - RADIUS_Y, row = 0; y < block.end[1] + RADIUS_Y; y++, row++) {
            /* Without a tile, gcc drops fill_row here, before it spends any time on it. */
            if (TILE_SLOTS && plane_is_filled(&shape, z)) {
                tile_enter_plane(&at, z);
                tile_enter_row(&at, row);
                tile_find_rows(&at);
                fill_row(&args, &at, &block, y, z);
            }
            if (z - RADIUS_Z < block.first[2] || y - RADIUS_Y < block.first[1]) continue;
            tile_enter_plane(&at, z - RADIUS_Z);
            tile_enter_row(&at, row - RADIUS_Y);
            tile_find_rows(&at);
            main_row(&args, &at, &block, y - RADIUS_Y, z - RADIUS_Z,
                     index_of(&shape, 0, RADIUS_Y + 2, RADIUS_Z));
        }
    if (STREAMED) stream_finish();
    reduce_flush(&at, args.launch.totals, SUMS, MAXIMA);
}
