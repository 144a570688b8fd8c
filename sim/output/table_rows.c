/* table_rows.c: appends rows of receptors and of fates, one column after another. The times are
   written last, so every row that they list is complete. */
#include "agents/step/fates.h"
#include "io/util/minmax.h"
#include "sim/output/output.h"
#include "sim/output/output_internal.h"
#include "solvers/grid/earth.h"

#include <stdlib.h>
#include <string.h>

enum { PAYLOAD_BYTES = 1 << 19 };

/* On the writer's thread. The payload holds whole rows. */

static bool store_receptors(void *data, const void *payload, Diag *diag) {
    Output *output = data;
    const PayloadHeader *header = payload;
    const Receptors *receptors = output->model->receptors.at[header->index];
    const TableVariables *variables = &output->layout.tables.receptors[header->index];
    const double *words = (const double *)(header + 1);
    const size_t points = receptors->count;
    double *values = malloc(header->count * points * sizeof *values);
    if (!values) return diag_no_memory(diag);
    for (size_t column = 0; column < receptors->column_count; column++) {
        for (size_t row = 0; row < header->count; row++)
            memcpy(values + row * points, words + (row * receptors->column_count + column) * points,
                   points * sizeof *values);
        dataset_write(output->dataset, variables->columns[column], header->first, header->count,
                      values);
    }
    for (size_t row = 0; row < header->count; row++)
        values[row] = periods_steps(receptors->periods, (double)(header->first + row + 1)) *
                      output->model->clock.dt;
    dataset_write(output->dataset, variables->time, header->first, header->count, values);
    free(values);
    return true;
}

/* Ids are copied as they are, since they are no doubles. */
static void convert_fate(const Output *output, const Kind *kind, int word, const double *from,
                         void *values, size_t row) {
    const ModelBuilder *builder = &output->model->builder;
    const int state = word - FATE_HEADER_WORDS - builder->grid.axes;
    if (word == FATE_STEP) ((double *)values)[row] = *from * builder->dt;
    else if (word == FATE_CAUSE) ((int8_t *)values)[row] = (int8_t)*from;
    else if (state >= 0 && kind->states[state].column->item_bytes == sizeof(float))
        ((float *)values)[row] = (float)*from;
    else memcpy((double *)values + row, from, sizeof *from);
}

/* `degrees` has room for two doubles a row. */
static void store_fate_degrees(Output *output, const PayloadHeader *header, size_t width,
                               double *degrees) {
    const Grid *grid = &output->model->builder.grid;
    const double *positions = (const double *)(header + 1) + FATE_HEADER_WORDS;
    const size_t count = header->count;
    for (size_t row = 0; row < count; row++)
        for (int axis = 0; axis < 2; axis++)
            degrees[axis * count + row] = axis < grid->axes ? positions[row * width + axis] : 0;
    earth_to_lonlat(grid, output->projection, count, degrees, degrees + count);
    for (int axis = 0; axis < 2; axis++)
        dataset_write(output->dataset, output->layout.tables.fates[header->index].degrees[axis],
                      header->first, count, degrees + axis * count);
}

static bool store_fates(void *data, const void *payload, Diag *diag) {
    Output *output = data;
    const PayloadHeader *header = payload;
    const Kind *kind = output->config->fates[header->index];
    const double *words = (const double *)(header + 1);
    void *values = malloc(2 * header->count * sizeof(double));
    if (!values) return diag_no_memory(diag);
    if (output->layout.has_degrees)
        store_fate_degrees(output, header, (size_t)kind->fates->words, values);
    for (int word = kind->fates->words - 1; word >= 0; word--) {
        for (size_t row = 0; row < header->count; row++)
            convert_fate(output, kind, word, words + row * (size_t)kind->fates->words + word,
                         values, row);
        dataset_write(output->dataset, output->layout.tables.fates[header->index].columns[word],
                      header->first, header->count, values);
    }
    free(values);
    return true;
}

/* On the model's thread */

static bool post_rows(Output *output, const TableRows *rows, size_t index, int64_t *posted,
                      Diag *diag) {
    const size_t row_bytes = rows->width * sizeof(double);
    while (*posted < rows->first + rows->count) {
        const size_t count =
            MIN_OF((size_t)(rows->first + rows->count - *posted), PAYLOAD_BYTES / row_bytes + 1);
        void *to = output_reserve(output, (PayloadHeader){index, (size_t)*posted, .count = count},
                                  count * row_bytes, diag);
        if (!to) return false;
        memcpy(to, rows->words + (size_t)(*posted - rows->first) * rows->width, count * row_bytes);
        if (!writer_post(output->writer, rows->kind ? store_fates : store_receptors, output, diag))
            return false;
        *posted += (int64_t)count;
    }
    return true;
}

bool output_table_rows(Output *output, const TableRows *rows, Diag *diag) {
    const size_t sets = output->layout.tables.receptor_count;
    if (rows->receptors)
        return !sets ||
               post_rows(output, rows, rows->index, &output->table_rows[rows->index], diag);
    for (size_t i = 0; i < output->config->fate_count; i++)
        if (output->config->fates[i] == output->model->kinds.at[rows->index])
            return post_rows(output, rows, i, &output->table_rows[sets + i], diag);
    return true;
}

void output_truncate_tables(Output *output) {
    const Model *model = output->simulation->model;
    const TableLayout *tables = &output->layout.tables;
    const size_t sets = tables->receptor_count;
    for (size_t i = 0; i < sets + output->config->fate_count; i++) {
        Node collected =
            i < sets ? model->receptors.at[i]->rows_collected
                     : model_output(model, output->index)->fates[i - sets]->fates->rows_collected;
        output->table_rows[i] = (int64_t)graph_number(model->builder.graph, collected);
        dataset_truncate(output->dataset,
                         (i < sets ? tables->receptors[i] : tables->fates[i - sets]).row,
                         (size_t)output->table_rows[i]);
    }
}
