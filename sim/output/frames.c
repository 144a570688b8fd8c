/* frames.c: writes a frame's variables and agents. Its time is written last, so every frame that
   the file lists is complete. */
#include "agents/model/host_copy.h"
#include "io/util/minmax.h"
#include "sim/output/gather.h"
#include "sim/output/output.h"
#include "sim/output/output_internal.h"
#include "solvers/grid/earth.h"
#include "solvers/runtime/memory/arena.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_TIMES_PER_WRITE = 1 << 20 };
/* A flush costs as much as many small frames. */
static const double SECONDS_BETWEEN_FLUSHES = 0.1;

/* On the writer's thread */

static bool store_variable(void *data, const void *payload, Diag *diag) {
    (void)diag;
    Output *output = data;
    const PayloadHeader *header = payload;
    dataset_write(output->dataset, output->layout.variables[header->index], header->first, 1,
                  header + 1);
    return true;
}

static bool store_cells(void *data, const void *payload, Diag *diag) {
    (void)diag;
    Output *output = data;
    const Band *band = payload;
    dataset_write_part(output->dataset, output->layout.variables[band->tag], band->frame, 1,
                       band->first * band->item_bytes, band->count * band->item_bytes, band + 1);
    return true;
}

static int written_columns(const Output *output, const Kind *kind) {
    return 1 + output->model->builder.grid.axes + kind->state_count;
}

/* On either thread. As host_copy_column, but converts positions from cells to coordinates. */
static const void *values_to_write(const Output *output, const HostCopy *host_copy, int column) {
    const Grid *grid = &output->model->builder.grid;
    double *values = host_copy_column(host_copy, column);
    for (size_t i = 0; column && column <= grid->axes && i < host_copy->count; i++)
        values[i] = grid_coordinate(grid, column - 1, values[i]);
    return values;
}

/* On either thread. All the longitudes, and then all the latitudes. The caller frees them. */
static double *find_degrees(const Output *output, const HostCopy *host_copy, Diag *diag) {
    const Grid *grid = &output->model->builder.grid;
    size_t count = host_copy->count;
    double *degrees = calloc(2 * count + 1, sizeof *degrees);
    if (!degrees) {
        diag_no_memory(diag);
        return NULL;
    }
    for (int axis = 0; axis < 2 && axis < grid->axes; axis++)
        memcpy(degrees + axis * count, values_to_write(output, host_copy, 1 + axis),
               count * sizeof *degrees);
    earth_to_lonlat(grid, output->projection, count, degrees, degrees + count);
    return degrees;
}

static void write_degrees(Output *output, size_t kind, int axis, size_t first, size_t count,
                          const void *values) {
    const KindVariables *variables = &output->layout.kinds[kind];
    if (output->layout.has_degrees)
        dataset_write(output->dataset, variables->degrees[axis], output->kind_rows[kind] + first,
                      count, values);
}

static bool store_degrees(void *data, const void *payload, Diag *diag) {
    (void)diag;
    const Band *band = payload;
    write_degrees(data, (size_t)band->tag, band->column, band->first, band->count, band + 1);
    return true;
}

/* Writes the times and the count of a frame's agents, after their columns. */
static bool store_kind_end(void *data, const void *payload, Diag *diag) {
    Output *output = data;
    const PayloadHeader *header = payload;
    const KindVariables *variables = &output->layout.kinds[header->index];
    size_t *rows = &output->kind_rows[header->index],
           per_write = MIN_OF(header->count, MAX_TIMES_PER_WRITE);
    double *times = malloc((per_write + 1) * sizeof *times);
    if (!times) return diag_no_memory(diag);
    for (size_t i = 0; i < per_write; i++) times[i] = header->time;
    for (size_t done = 0; done < header->count; done += per_write)
        dataset_write(output->dataset, variables->time, *rows + done,
                      MIN_OF(header->count - done, per_write), times);
    free(times);
    dataset_write(output->dataset, variables->count, header->first, 1,
                  &(int64_t){(int64_t)header->count});
    *rows += header->count;
    return true;
}

static bool store_agents(void *data, const void *payload, Diag *diag) {
    (void)diag;
    Output *output = data;
    const Band *band = payload;
    dataset_write(output->dataset, output->layout.kinds[band->tag].columns[band->column],
                  output->kind_rows[band->tag] + band->first, band->count, band + 1);
    return true;
}

static bool store_kind(void *data, const void *payload, Diag *diag) {
    Output *output = data;
    PayloadHeader header = *(const PayloadHeader *)payload;
    const Kind *kind = output->config->kinds[header.index];
    HostCopy host_copy;
    if (!host_copy_open(&host_copy, kind, (const char *)payload + sizeof header, diag))
        return false;
    for (int column = 0; column < written_columns(output, kind); column++)
        dataset_write(output->dataset, output->layout.kinds[header.index].columns[column],
                      output->kind_rows[header.index], host_copy.count,
                      values_to_write(output, &host_copy, column));
    header.count = host_copy.count;
    double *degrees = output->projection ? find_degrees(output, &host_copy, diag) : NULL;
    for (int axis = 0; degrees && axis < 2; axis++)
        write_degrees(output, header.index, axis, 0, header.count, degrees + axis * header.count);
    bool ok = degrees || !output->projection;
    free(degrees);
    host_copy_free(&host_copy);
    return ok && store_kind_end(data, &header, diag);
}

static bool store_time(void *data, const void *payload, Diag *diag) {
    Output *output = data;
    const PayloadHeader *header = payload;
    dataset_write(output->dataset, output->layout.time, header->first, 1, &header->time);
    return wall_seconds() - output->flushed_at < SECONDS_BETWEEN_FLUSHES ||
           output_store_flush(data, NULL, diag);
}

/* On the model's thread */

/* It has the arrays, which a rebuild of the model replaces. */
static const OutputConfig *live_config(const Output *output) {
    return model_output(output->simulation->model, output->index);
}

static bool post_variable(Output *output, PayloadHeader header, Diag *diag) {
    const OutputVariable *variable = &live_config(output)->variables[header.index];
    if (output->layout.variables[header.index] == OUTPUT_LEFT_OUT) return true;
    const bool is_replicated = variable->statistic && variable->statistic->missing;
    if (variable->routine && !simulation_run_routine(output->simulation, variable->routine, diag))
        return false;
    /* The routine may have caused a rebuild of the model, so look the array up again. */
    const Array *array = live_config(output)->variables[header.index].array;
    if (model_ranks(output->model) && !is_replicated) {
        Band band = {
            .tag = (int)header.index, .frame = header.first, .item_bytes = array->item_bytes};
        return gather_cells(output->simulation, array,
                            (Sink){output->writer, store_cells, output, band}, diag);
    }
    void *to = output_reserve(output, header, array_bytes(array), diag);
    if (to) engine_download_async(output->simulation->engine, array, to);
    return to && writer_post(output->writer, store_variable, output, diag);
}

static bool gather_degrees(Output *output, const HostCopy *host_copy, size_t kind, Diag *diag) {
    double *degrees = find_degrees(output, host_copy, diag);
    bool ok = degrees != NULL;
    for (int axis = 0; ok && axis < 2; axis++) {
        Band band = {.tag = (int)kind, axis, .item_bytes = sizeof *degrees};
        ok = gather_agents(model_ranks(output->model), host_copy, degrees + axis * host_copy->count,
                           (Sink){output->writer, store_degrees, output, band}, diag);
    }
    free(degrees);
    return ok;
}

static bool gather_kind(Output *output, const Kind *kind, PayloadHeader header, Diag *diag) {
    Ranks *ranks = model_ranks(output->model);
    HostCopy host_copy = {0};
    bool ok = host_copy_read(&host_copy, output->simulation->engine, kind, diag);
    for (int column = 0; ok && column < written_columns(output, kind); column++) {
        Band band = {.tag = (int)header.index,
                     column,
                     .item_bytes = kind->columns[column].array->item_bytes};
        ok = gather_agents(ranks, &host_copy, values_to_write(output, &host_copy, column),
                           (Sink){output->writer, store_agents, output, band}, diag);
    }
    ok = ok && (!output->projection || gather_degrees(output, &host_copy, header.index, diag));
    int64_t count = (int64_t)host_copy.count;
    host_copy_free(&host_copy);
    if (!ok || !ranks_sum(ranks, &count, 1, diag)) return false;
    header.count = (size_t)count;
    return output_post_header(output, header, store_kind_end, diag);
}

static bool post_kind(Output *output, PayloadHeader header, Diag *diag) {
    const Kind *kind = live_config(output)->kinds[header.index];
    if (model_ranks(output->model)) return gather_kind(output, kind, header, diag);
    char *to = output_reserve(output, header, host_copy_bytes(kind), diag);
    if (to) host_copy_download(output->simulation->engine, kind, to);
    return to && writer_post(output->writer, store_kind, output, diag);
}

static size_t frame_bytes(const OutputConfig *config) {
    size_t bytes = 0;
    for (size_t i = 0; i < config->variable_count; i++)
        bytes += array_bytes(config->variables[i].array);
    for (size_t i = 0; i < config->kind_count; i++) bytes += host_copy_bytes(config->kinds[i]);
    return bytes;
}

bool output_frame(Output *output, Diag *diag) {
    Simulation *simulation = output->simulation;
    const OutputConfig *config = output->config;
    if (output->extent.frames && output->extent.last_frame_step == simulation->counters.step)
        return true;
    if (!simulation_wait(simulation, diag)) return false;
    bool ok = true;
    PayloadHeader header = {.first = (size_t)output->extent.frames++,
                            .time = simulation_time(simulation)};
    output->extent.last_frame_step = simulation->counters.step;
    writer_expect(output->writer, frame_bytes(live_config(output)));
    for (header.index = 0; ok && header.index < config->variable_count; header.index++)
        ok = post_variable(output, header, diag);
    for (header.index = 0; ok && header.index < config->kind_count; header.index++)
        ok = post_kind(output, header, diag);
    return ok && output_post_buffered(output, diag) &&
           output_post_header(output, header, store_time, diag);
}
