/* sampler.c: sums a footprint row by row, and leaves out the gaps. */
#include "io/input/gridded/sampler.h"

#include "io/util/minmax.h"

#include <stdlib.h>
#include <string.h>

size_t sampler_select(Sampler *sampler, ColumnBox columns) {
    sampler->wanted = placement_box(sampler->placement, columns);
    sampler->wanted.begin[2] = sampler->first_level;
    sampler->wanted.end[2] = sampler->first_level + sampler->level_count;
    return index_box_size(&sampler->wanted);
}

static bool read_rows_from(Sampler *sampler, ptrdiff_t row, Diag *diag) {
    IndexBox box = sampler->wanted;
    size_t row_size = index_box_length(&box, 0) * index_box_length(&box, 2);
    if (index_box_size(&box) > MAX_BLOCK_VALUES) {
        box.begin[1] = row;
        box.end[1] = MIN_OF(box.end[1], row + (ptrdiff_t)(MAX_BLOCK_VALUES / row_size) + 1);
    }
    return block_read(&sampler->block, sampler->source, sampler->time_index, box, diag);
}

bool sampler_load(Sampler *sampler, Diag *diag) {
    free(sampler->row_weights);
    sampler->row_weights = calloc(index_box_length(&sampler->wanted, 0) + 1, sizeof(double));
    if (!sampler->levels)
        sampler->levels = calloc((size_t)sampler->level_count + 1, sizeof *sampler->levels);
    if (!sampler->row_weights || !sampler->levels) return diag_no_memory(diag);
    return read_rows_from(sampler, sampler->wanted.begin[1], diag);
}

/* A cell of a staggered grid is open if either of its faces is. */
static bool is_near(const Sampler *sampler, int axis, ptrdiff_t point) {
    const FileTaps *taps = &sampler->footprint.taps[axis];
    return sampler->staggered_along == axis ? fabs((double)point - taps->index) < 1
                                            : taps_is_nearest(taps, point);
}

static void add_row(const Sampler *sampler, WeightedSum *sum, const double *values,
                    const double *weights, double row_weight, int row) {
    const FileTaps *x = &sampler->footprint.taps[0], *y = &sampler->footprint.taps[1];
    bool is_near_row = is_near(sampler, 1, y->first + row);
    for (int i = 0; i < x->count; i++) {
        double weight = weights[i] * row_weight;
        if (weight <= 0) continue;
        bool is_gap = isnan(values[i]),
             is_nearest = is_near_row && is_near(sampler, 0, x->first + i);
        sum->total += weight;
        sum->hash = hash_fold(sum->hash * 3, values[i]);
        sum->has_nearest |= is_nearest && !is_gap;
        sum->lacks_nearest |= is_nearest && is_gap;
        if (sum->has_nearest && sampler->staggered_along != NOT_STAGGERED)
            sum->lacks_nearest = false;
        if (!is_gap) weighted_sum_add(sum, values[i], weight);
    }
}

bool sampler_sum(Sampler *sampler, Diag *diag) {
    const ColumnFootprint *footprint = &sampler->footprint;
    const FileTaps *x = &footprint->taps[0], *y = &footprint->taps[1];

    memset(sampler->levels, 0, (size_t)sampler->level_count * sizeof *sampler->levels);
    for (int n = 0; sampler->level_count && x->count && n < y->count; n++) {
        ptrdiff_t row = y->first + n;
        if (row >= sampler->block.box.end[1] && !read_rows_from(sampler, row, diag)) return false;
        bool is_clipped = footprint->is_quadrilateral;
        if (is_clipped) footprint_row(sampler->row_weights, footprint, row);
        for (ptrdiff_t k = 0; k < sampler->level_count; k++)
            add_row(sampler, &sampler->levels[k],
                    block_at(&sampler->block, x->first, row, sampler->first_level + k),
                    is_clipped ? sampler->row_weights : x->weights, is_clipped ? 1 : y->weights[n],
                    n);
    }
    return true;
}

void sampler_free(Sampler *sampler) {
    free(sampler->block.values);
    free(sampler->row_weights);
    free(sampler->levels);
    *sampler = (Sampler){0};
}
