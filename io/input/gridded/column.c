/* column.c: interpolates along each level first, and then between the levels. */
#include "io/input/gridded/column.h"

#include "io/util/hash.h"

#include <stdlib.h>

bool column_reader_open(ColumnReader *out, Component *component, size_t slice, Diag *diag) {
    const Vertical *vertical = &component->vertical;
    size_t time_index = 0;
    *out = (ColumnReader){.component = component};
    if (!component_open_slice(component, slice, &time_index, diag)) return false;
    out->values = (Sampler){&component->source,
                            component->placement,
                            time_index,
                            vertical->first_level,
                            vertical->level_count,
                            .staggered_along = component->staggered_along};
    const Between *between = component->placement->between;
    out->interpolates = !vertical->heights.formula && between[0] != BETWEEN_MEAN &&
                        between[1] != BETWEEN_MEAN && vertical->between != BETWEEN_MEAN;
    if (!vertical->heights.formula) return true;
    for (int term = 0; term < vertical->heights.term_count; term++)
        if (!heights_open_term(&out->terms[term], &out->views[term], &vertical->heights, term,
                               &component->source, time_index, diag))
            return false;
    out->heights.count = (size_t)vertical->level_count;
    return (out->heights.levels = calloc(out->heights.count, sizeof(double))) ||
           diag_no_memory(diag);
}

void column_reader_close(ColumnReader *reader) {
    sampler_free(&reader->values);
    for (int term = 0; term < MAX_TERMS; term++) sampler_free(&reader->terms[term]);
    free(reader->heights.levels);
}

size_t column_reader_select(ColumnReader *reader, ColumnBox columns) {
    size_t size = sampler_select(&reader->values, columns);
    for (int term = 0; term < MAX_TERMS; term++) {
        size_t own = reader->terms[term].source ? sampler_select(&reader->terms[term], columns) : 0;
        if (own > size) size = own;
    }
    return size;
}

bool column_reader_load(ColumnReader *reader, Diag *diag) {
    for (int term = 0; term < MAX_TERMS; term++)
        if (reader->terms[term].source && !sampler_load(&reader->terms[term], diag)) return false;
    return sampler_load(&reader->values, diag);
}

bool column_reader_is_whole(const ColumnReader *reader) {
    const Sampler *values = &reader->values;
    return !reader->heights.levels && !values->block.has_gaps &&
           index_box_size(&values->block.box) == index_box_size(&values->wanted);
}

void column_reader_move(ColumnReader *reader, int i, int j) {
    placement_footprint(&reader->values.footprint, reader->values.placement, i, j);
    for (int term = 0; reader->heights.levels && term < MAX_TERMS; term++)
        if (reader->terms[term].source)
            placement_footprint(&reader->terms[term].footprint, reader->terms[term].placement, i,
                                j);
    reader->is_summed = false;
}

static bool sum_column(ColumnReader *reader, Diag *diag) {
    reader->is_summed = true;
    if (!sampler_sum(&reader->values, diag)) return false;
    if (!reader->heights.levels) return true;
    for (int term = 0; term < MAX_TERMS; term++)
        if (reader->terms[term].source && !sampler_sum(&reader->terms[term], diag)) return false;
    reader->has_heights =
        heights_compute(&reader->heights, &reader->component->vertical.heights, reader->terms);
    return true;
}

static CellEstimate combine_levels(const Sampler *values, const FileTaps *z) {
    const ColumnFootprint *footprint = &values->footprint;
    const FileTaps *x = &footprint->taps[0], *y = &footprint->taps[1];
    WeightedSum cell = {0};
    for (int n = 0; n < z->count; n++) {
        const WeightedSum *level = &values->levels[z->first + n - values->first_level];
        cell.total += z->weights[n] * level->total;
        cell.hash += level->hash * (2 * (uint64_t)n + 1);
        if (level->weight > 0)
            weighted_sum_add(&cell, weighted_sum_mean(level), z->weights[n] * level->weight);
        cell.lacks_nearest |= taps_is_nearest(z, z->first + n) && !weighted_sum_has_value(level);
    }
    if (cell.total == 0) return (CellEstimate){0};
    return (CellEstimate){weighted_sum_mean(&cell),
                          cell.weight == cell.total ? 1 : cell.weight / cell.total,
                          cell.total / (footprint->area * z->width),
                          weighted_sum_has_value(&cell),
                          x->is_inside && y->is_inside && z->is_inside,
                          hash_word(cell.hash, taps_place_key(x) ^ taps_place_key(y) << 20 ^
                                                   taps_place_key(z) << 40)};
}

/* Under the ground, and where the heights are unknown, lies a gap. */
static CellEstimate cell_at_height(const ColumnReader *reader, int k) {
    const Vertical *vertical = &reader->component->vertical;
    const GriddedRequest *request = &reader->component->request;
    const ColumnHeights *column = &reader->heights;
    const FileTaps *across = reader->values.footprint.taps;
    if (!across[0].count || !across[1].count) return (CellEstimate){0};
    double height =
        vertical->heights.sign * request_coordinate(request, 2, request_cell(request, 2, k) + 0.5);
    if (!reader->has_heights) return (CellEstimate){.covered = 1, .is_inside = true};
    bool is_below = height < column->floor;
    if (height > column->ceiling || (is_below && !column->has_ground)) return (CellEstimate){0};
    FileRange levels = file_range_of(column->count);
    double weights[2];
    FileTaps z = taps_at(weights, &levels, heights_index(column, height), vertical->between);
    CellEstimate cell = combine_levels(&reader->values, &z);
    cell.has_value &= !is_below;
    return cell;
}

bool column_reader_estimate(CellEstimate *out, ColumnReader *reader, int k, Diag *diag) {
    if (!reader->is_summed && !sum_column(reader, diag)) return false;
    *out = reader->heights.levels
               ? cell_at_height(reader, k)
               : combine_levels(&reader->values, &reader->component->vertical.taps.cells[k]);
    return true;
}
