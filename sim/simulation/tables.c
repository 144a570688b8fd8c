/* tables.c: merges the ranks' rows, and sorts the fates. */
#include "sim/simulation/tables.h"

#include "agents/step/fates.h"
#include "io/util/minmax.h"
#include "solvers/compiler/math/floating_point.h"
#include "solvers/runtime/engine/replicate.h"

#include <math.h>
#include <stdlib.h>

int64_t tables_step_limit(const Simulation *simulation) {
    const Model *model = simulation->model;
    double limit = 0x1p62;
    for (size_t i = 0; i < model->receptors.count; i++)
        limit = fmin(limit, receptors_step_limit(model->receptors.at[i], model->builder.graph));
    return (int64_t)limit;
}

static bool deliver(Simulation *simulation, const TableRows *rows, Node collected, Diag *diag) {
    graph_set(simulation->model->builder.graph, collected,
              (Value){.number = (double)(rows->first + rows->count)});
    return !simulation->on_table || !rows->count ||
           ranks_this_rank(model_ranks(simulation->model)) ||
           simulation->on_table(simulation->table_data, rows, diag);
}

static bool read_ring(Simulation *simulation, const TableRows *rows, double *words, Diag *diag) {
    const Receptors *receptors = rows->receptors;
    const int64_t width = (int64_t)rows->width, start = rows->first % receptors->ring_rows,
                  before_end = MIN_OF(rows->count, receptors->ring_rows - start);
    if (!engine_read(simulation->engine, receptors->ring, start * width, before_end * width, words,
                     diag) ||
        !engine_read(simulation->engine, receptors->ring, 0, (rows->count - before_end) * width,
                     words + before_end * width, diag) ||
        !replicate_merge(model_ranks(simulation->model), words,
                         (size_t)(rows->count * width) * sizeof *words, MERGE_BITS, diag))
        return false;
    for (int64_t i = 0; i < rows->count * width; i++)
        if (isnan(words[i])) words[i] = NAN; /* machines differ in its sign */
    return true;
}

/* After a halo has grown, the steps that were taken again may have overrun the ring. */
static bool collect_receptors(Simulation *simulation, size_t index, Diag *diag) {
    const Model *model = simulation->model;
    const Receptors *receptors = model->receptors.at[index];
    const int64_t end =
                      (int64_t)periods_count(receptors->periods, (double)simulation->counters.step),
                  first =
                      MAX_OF((int64_t)graph_number(model->builder.graph, receptors->rows_collected),
                             end - receptors->ring_rows);
    if (end <= first) return true;
    TableRows rows = {receptors, .index = index, first, end - first,
                      receptors->column_count * receptors->count};
    double *words = malloc((size_t)rows.count * rows.width * sizeof *words);
    rows.words = words;
    const bool ok = (words || diag_no_memory(diag)) && read_ring(simulation, &rows, words, diag) &&
                    deliver(simulation, &rows, receptors->rows_collected, diag);
    free(words);
    return ok;
}

static int by_step_and_id(const void *a, const void *b) {
    const double *left = a, *right = b;
    const u64 ids[] = {bits_f64(left[FATE_ID]), bits_f64(right[FATE_ID])};
    if (left[FATE_STEP] != right[FATE_STEP]) return left[FATE_STEP] < right[FATE_STEP] ? -1 : 1;
    return (ids[0] > ids[1]) - (ids[0] < ids[1]);
}

/* The first rank has room for the rows of all, after its own. */
static bool gather_fates(Ranks *ranks, double *words, size_t own_words, Diag *diag) {
    if (ranks_this_rank(ranks))
        return ranks_send(ranks, 0, &own_words, sizeof own_words, diag) &&
               (!own_words || ranks_send(ranks, 0, words, own_words * sizeof *words, diag));
    bool ok = true;
    for (int rank = 1; ok && rank < ranks_count(ranks); rank++) {
        words += own_words;
        ok = ranks_receive(ranks, rank, &own_words, sizeof own_words, diag) &&
             (!own_words || ranks_receive(ranks, rank, words, own_words * sizeof *words, diag));
    }
    return ok;
}

/* A GPU goes on after a step that has failed. */
static void finish_fates(const Simulation *simulation, TableRows *rows, double *words) {
    const Grid *grid = &simulation->model->builder.grid;
    qsort(words, (size_t)rows->count, rows->width * sizeof *words, by_step_and_id);
    while (rows->count && words[(size_t)(rows->count - 1) * rows->width + FATE_STEP] >
                              (double)simulation->counters.step)
        rows->count--;
    for (double *row = words; row < words + (size_t)rows->count * rows->width; row += rows->width)
        for (int axis = 0; axis < grid->axes; axis++)
            row[FATE_HEADER_WORDS + axis] =
                grid_coordinate(grid, axis, row[FATE_HEADER_WORDS + axis]);
}

static bool collect_fates(Simulation *simulation, size_t index, Diag *diag) {
    const Model *model = simulation->model;
    const Fates *fates = model->kinds.at[index]->fates;
    Ranks *ranks = model_ranks(model);
    const bool is_first = ranks_this_rank(ranks) == 0;
    TableRows rows = {.kind = model->kinds.at[index],
                      index,
                      (int64_t)graph_number(model->builder.graph, fates->rows_collected),
                      0,
                      (size_t)fates->words};
    int64_t own = 0;
    if (!engine_read(simulation->engine, fates->count, 0, 1, &own, diag)) return false;
    rows.count = own;
    if (ranks && !ranks_sum(ranks, &rows.count, 1, diag)) return false;
    if (!rows.count) return true;
    double *words = calloc((size_t)(is_first ? rows.count : own) + 1, rows.width * sizeof *words);
    rows.words = words;
    bool ok = (words || diag_no_memory(diag)) &&
              engine_read(simulation->engine, fates->rows, 0, own, words, diag) &&
              engine_write(simulation->engine, fates->count, &(int64_t){0}, diag) &&
              gather_fates(ranks, words, (size_t)own * rows.width, diag);
    if (ok && is_first) finish_fates(simulation, &rows, words);
    ok = ok && deliver(simulation, &rows, fates->rows_collected, diag);
    free(words);
    return ok;
}

bool tables_collect(Simulation *simulation, Diag *diag) {
    const Model *model = simulation->model;
    bool ok = true;
    for (size_t i = 0; ok && i < model->receptors.count; i++)
        ok = collect_receptors(simulation, i, diag);
    for (size_t i = 0; ok && i < model->kinds.count; i++)
        ok = !model->kinds.at[i]->fates || collect_fates(simulation, i, diag);
    return ok;
}
