/* output.c: opens and closes an output, and writes its telemetry and its log. */
#include "sim/output/output.h"

#include "sim/output/gather.h"
#include "sim/output/output_internal.h"
#include "solvers/backend/system/machine.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUFFERED_ROWS = 1024, BUFFERED_LOG_BYTES = 1 << 16 };

static void output_free(Output *output) {
    free(output->row_buffer);
    free(output->log_buffer.at);
    free(output->kind_rows);
    free(output->table_rows);
    projection_close(output->projection);
    free(output);
}

/* On the writer's thread. */
static bool store_solid(void *data, const void *payload, Diag *diag) {
    Output *output = data;
    const Band *band = payload;
    const Grid *grid = &output->model->builder.grid;
    int8_t *flags = malloc(band->count);
    if (!flags) return diag_no_memory(diag);
    for (size_t i = 0; i < band->count; i++)
        flags[i] = (int8_t)(band->item_bytes == sizeof(float) ? ((const float *)(band + 1))[i]
                                                              : ((const double *)(band + 1))[i]);
    dataset_write_part(output->dataset, output->layout.solid, 0,
                       (size_t)grid->cells[grid->axes - 1], band->first, band->count, flags);
    free(flags);
    return true;
}

static bool write_solid(Output *output, Diag *diag) {
    const CellArray *solid = output->simulation->model->builder.solid;
    if (!solid) return true;
    Sink sink = {output->writer, store_solid, output, {.item_bytes = solid->array->item_bytes}};
    bool ok = gather_cells(output->simulation, solid->array, sink, diag);
    return writer_drain(output->writer, ok ? diag : &(Diag){0}) && ok;
}

static int compression_threads(const Backend *backend) {
    int idle = machine_count_cores() - 1 - (backend->host_memory ? backend->processors : 1);
    /* If the model uses every core, it waits for compression in any case, so use them all. */
    return idle > 0 ? idle : machine_count_cores() - 1;
}

static bool open_dataset(Output *output, Model *model, DatasetOpenMode opening, const char *aside,
                         Diag *diag) {
    DatasetOptions options = {opening, (int)output->config->compression,
                              compression_threads(output->simulation->backend), aside};
    return (ranks_this_rank(model_ranks(model)) != 0 ||
            dataset_open(&output->dataset, output->config->path, options, diag)) &&
           output_layout_define(&output->layout, model_output_contents(model, output->index),
                                output->dataset) &&
           (!output->dataset || attributes_write_start(output->dataset, model, output->config));
}

bool output_open(Output **out, Simulation *simulation, size_t index, Writer *writer,
                 DatasetOpenMode opening, const char *aside, Diag *diag) {
    Model *model = simulation->first;
    const Projection *projection = model->builder.grid.projection;
    const OutputConfig *config = model_output(model, index);
    Output *output = malloc(sizeof *output);
    if (!output) return diag_no_memory(diag);
    *output = (Output){
        simulation,
        model,
        index,
        config,
        writer,
        .row_buffer = calloc((model->telemetry.count + 1) * BUFFERED_ROWS, sizeof(double)),
        .table_rows = calloc(model->receptors.count + config->fate_count + 1, sizeof(int64_t)),
        .kind_rows = calloc(config->kind_count + 1, sizeof(size_t))};
    bool ok =
        ((output->row_buffer && output->table_rows && output->kind_rows) || diag_no_memory(diag)) &&
        (!projection || projection_copy(&output->projection, projection, diag)) &&
        open_dataset(output, model, opening, aside, diag) &&
        (opening == DATASET_CONTINUE ? !output->dataset || dataset_flush(output->dataset, diag)
                                     : write_solid(output, diag));
    if (ranks_agree(model_ranks(model), ok, diag)) {
        *out = output;
        return true;
    }
    dataset_discard(output->dataset);
    output_free(output);
    return false;
}

bool output_truncate(Output *output, OutputExtent kept, const int64_t *kind_rows, Diag *diag) {
    const OutputLayout *layout = &output->layout;
    output->extent = kept;
    if (!output->dataset) return true;
    dataset_truncate(output->dataset, layout->frame, (size_t)kept.frames);
    dataset_truncate(output->dataset, layout->log_byte, (size_t)kept.log_bytes);
    if (output->model->telemetry.count)
        dataset_truncate(output->dataset, layout->row, (size_t)kept.rows);
    for (size_t i = 0; i < output->config->kind_count; i++) {
        output->kind_rows[i] = (size_t)kind_rows[i];
        dataset_truncate(output->dataset, layout->kinds[i].row, output->kind_rows[i]);
    }
    output_truncate_tables(output);
    return dataset_flush(output->dataset, diag);
}

OutputExtent output_extent(const Output *output) { return output->extent; }

/* On the writer's thread. */

bool output_store_flush(void *data, const void *payload, Diag *diag) {
    (void)payload;
    Output *output = data;
    bool ok = dataset_flush(output->dataset, diag);
    output->flushed_at = wall_seconds();
    return ok;
}

static bool store_rows(void *data, const void *payload, Diag *diag) {
    (void)diag;
    Output *output = data;
    const PayloadHeader *header = payload;
    size_t metrics = output->model->telemetry.count;
    for (size_t i = 0; i <= metrics; i++)
        dataset_write(output->dataset,
                      i < metrics ? output->layout.metrics[i] : output->layout.telemetry_time,
                      header->first, header->count,
                      (const double *)(header + 1) + i * header->count);
    return true;
}

static bool store_log(void *data, const void *payload, Diag *diag) {
    (void)diag;
    Output *output = data;
    const PayloadHeader *header = payload;
    dataset_write(output->dataset, output->layout.log, header->first, header->count, header + 1);
    return true;
}

/* The payload holds two strings: the fingerprints, and the hash of the command file. */
static bool store_fingerprints(void *data, const void *payload, Diag *diag) {
    (void)diag;
    Output *output = data;
    const char *inputs = payload;
    attributes_write_fingerprints(output->dataset, inputs, inputs + strlen(inputs) + 1);
    return true;
}

static bool store_sync(void *data, const void *payload, Diag *diag) {
    (void)payload;
    return dataset_sync(((Output *)data)->dataset, diag);
}

/* On the model's thread. */

void *output_reserve(Output *output, PayloadHeader header, size_t bytes, Diag *diag) {
    PayloadHeader *payload = writer_reserve(output->writer, sizeof header + bytes, diag);
    if (payload) *payload++ = header;
    return payload;
}

bool output_post_header(Output *output, PayloadHeader header, WriteFunction *function, Diag *diag) {
    return output_reserve(output, header, 0, diag) &&
           writer_post(output->writer, function, output, diag);
}

static bool post_buffered_rows(Output *output, Diag *diag) {
    size_t count = output->buffered_rows, columns = output->model->telemetry.count + 1;
    if (!count) return true;
    PayloadHeader header = {.first = (size_t)output->extent.rows - count, .count = count};
    double *to = output_reserve(output, header, columns * count * sizeof *to, diag);
    output->buffered_rows = 0;
    for (size_t i = 0; to && i < columns; i++)
        memcpy(to + i * count, output->row_buffer + i * BUFFERED_ROWS, count * sizeof *to);
    return to && writer_post(output->writer, store_rows, output, diag);
}

static bool post_buffered_log(Output *output, Diag *diag) {
    size_t count = output->log_buffer.count;
    if (!count) return true;
    void *to = output_reserve(
        output, (PayloadHeader){.first = (size_t)output->extent.log_bytes - count, .count = count},
        count, diag);
    output->log_buffer.count = 0;
    if (to) memcpy(to, output->log_buffer.at, count);
    return to && writer_post(output->writer, store_log, output, diag);
}

bool output_log(Output *output, const char *line, size_t bytes, Diag *diag) {
    size_t buffered = output->log_buffer.count;
    if (!list_reserve(&output->log_buffer.at, &output->log_buffer.capacity, buffered + bytes, 1))
        return diag_no_memory(diag);
    memcpy(output->log_buffer.at + buffered, line, bytes);
    output->extent.log_bytes += (int64_t)bytes;
    return (output->log_buffer.count += bytes) < BUFFERED_LOG_BYTES ||
           post_buffered_log(output, diag);
}

const char *output_log_name(DatasetReader *reader) {
    const char *name = dataset_reader_text(reader, NULL, OUTPUT_LOG_ATTRIBUTE);
    return name ? name : "";
}

bool output_post_buffered(Output *output, Diag *diag) {
    return post_buffered_rows(output, diag) && post_buffered_log(output, diag);
}

bool output_flush(Output *output, Diag *diag) {
    return output_post_buffered(output, diag) &&
           output_post_header(output, (PayloadHeader){0}, output_store_flush, diag);
}

bool output_sync(Output *output, Diag *diag) {
    return output_post_buffered(output, diag) &&
           output_post_header(output, (PayloadHeader){0}, store_sync, diag);
}

bool output_fingerprints(Output *output, uint64_t script_hash, Diag *diag) {
    Simulation *simulation = output->simulation;
    char *inputs = NULL, hash[17] = "";
    if (script_hash) snprintf(hash, sizeof hash, "%016" PRIx64, script_hash);
    bool ok =
        simulation_update_fingerprints(simulation, diag) &&
        fingerprints_format(&inputs, &simulation->fingerprints, model_ranks(output->model), diag);
    char *to = ok ? writer_reserve(output->writer, strlen(inputs) + 1 + sizeof hash, diag) : NULL;
    if (to) memcpy(stpcpy(to, inputs) + 1, hash, sizeof hash);
    free(inputs);
    return to && writer_post(output->writer, store_fingerprints, output, diag);
}

bool output_row(Output *output, int64_t step, const double *values, Diag *diag) {
    size_t metrics = output->model->telemetry.count;
    if (output->extent.rows && output->extent.last_row_step >= step) return true;
    for (size_t i = 0; i <= metrics; i++)
        output->row_buffer[i * BUFFERED_ROWS + output->buffered_rows] =
            i < metrics ? values[i] : (double)step * output->model->clock.dt;
    output->extent.rows++;
    output->extent.last_row_step = step;
    return ++output->buffered_rows < BUFFERED_ROWS || post_buffered_rows(output, diag);
}

bool output_close(Output *output, WaftStatus status, const char *reason, Diag *diag) {
    Dataset *dataset = output->dataset;
    if (dataset) attributes_write_end(dataset, status, reason, output->simulation->digest);
    output_free(output);
    return !dataset || dataset_close(dataset, diag);
}
