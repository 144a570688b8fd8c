/* save.c: writes each entry of the state registry as a record, after a few records that describe
   the run. */
#include "sim/checkpoint/save.h"

#include "agents/model/host_copy.h"
#include "sim/output/gather.h"
#include "solvers/compiler/expr/parameter.h"
#include "solvers/forcing/map_given.h"
#include "solvers/runtime/memory/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* On the writer's thread */

static bool store_start(void *file, const void *payload, Diag *diag) {
    return records_begin(file, *(const char *const *)payload, CHECKPOINT_FORMAT_VERSION, diag);
}

static bool store_record(void *file, const void *payload, Diag *diag) {
    return records_put(file, *(const Record *)payload, diag);
}

/* The payload is a pointer to the entry of a kind's first column, and then the kind's host copy. */
static bool store_columns(void *file, const void *payload, Diag *diag) {
    const StateEntry *const *header = payload, *columns = *header;
    HostCopy host_copy = {0};
    bool ok = host_copy_open(&host_copy, columns->agents, (const char *)(header + 1), diag);
    for (int i = 0; ok && i < columns->agents->column_count; i++)
        ok = records_put(file,
                         (Record){columns[i].name, columns[i].type, host_copy.count,
                                  host_copy_column(&host_copy, i)},
                         diag);
    host_copy_free(&host_copy);
    return ok;
}

static bool store_band(void *file, const void *payload, Diag *diag) {
    const Band *band = payload;
    const RecordType type = (RecordType)band->tag;
    const size_t length = band->item_bytes / record_bytes(&(Record){.type = type, .count = 1});
    return records_put_part(file, (Record){band->name, type, band->total * length, band + 1},
                            band->first * length, band->count * length, diag);
}

static bool store_end(void *file, const void *payload, Diag *diag) {
    (void)payload;
    return records_commit(file, diag);
}

/* On the model's thread */

/* Records go into `in_memory` if it is not NULL, and else through the writer into `file`. */
typedef struct {
    Simulation *simulation;
    Writer *writer;
    RecordsWriter *file;
    Checkpoint *in_memory;
    Diag *diag;
} CheckpointSaver;

static void *add_block(Checkpoint *in_memory, size_t size, Diag *diag) {
    void *block = malloc(size);
    if (block && LIST_PUSH(in_memory->blocks, block)) return block;
    free(block);
    diag_no_memory(diag);
    return NULL;
}

/* Reserves one buffer for the Record, its values and its name. Returns where the values go. */
static void *begin_record(const CheckpointSaver *saver, const char *name, RecordType type,
                          size_t count) {
    size_t bytes = record_bytes(&(Record){.type = type, .count = count}),
           name_bytes = strlen(name) + 1;
    size_t size = sizeof(Record) + bytes + name_bytes;
    Record *record = saver->in_memory ? add_block(saver->in_memory, size, saver->diag)
                                      : writer_reserve(saver->writer, size, saver->diag);
    if (!record) return NULL;
    *record =
        (Record){memcpy((char *)(record + 1) + bytes, name, name_bytes), type, count, record + 1};
    return record + 1;
}

static bool end_record(const CheckpointSaver *saver) {
    Checkpoint *in_memory = saver->in_memory;
    if (!in_memory) return writer_post(saver->writer, store_record, saver->file, saver->diag);
    const Record *record = in_memory->blocks.at[in_memory->blocks.count - 1];
    return LIST_PUSH(in_memory->records.list, *record) || diag_no_memory(saver->diag);
}

static bool save_record(const CheckpointSaver *saver, Record record) {
    void *to = begin_record(saver, record.name, record.type, record.count);
    if (to) memcpy(to, record.values, record_bytes(&record));
    return to && end_record(saver);
}

static bool save_values(const CheckpointSaver *saver, const StateEntry *entry, const void *values) {
    return save_record(saver, (Record){entry->name, entry->type, entry->count, values});
}

static bool save_array(const CheckpointSaver *saver, const StateEntry *entry) {
    Engine *engine = saver->simulation->engine;
    void *to = begin_record(saver, entry->name, entry->type, entry->count);
    if (!to) return false;
    if (!saver->in_memory) engine_download_async(engine, entry->array, to);
    else if (!engine_read(engine, entry->array, 0, entry->array->count, to, saver->diag))
        return false;
    return end_record(saver);
}

static Sink sink_for(const CheckpointSaver *saver, const StateEntry *entry) {
    Band band = {entry->name, (int)entry->type, .item_bytes = entry->array->item_bytes};
    return (Sink){saver->writer, store_band, saver->file, band};
}

/* The writer's thread sorts the agents, so the model need not wait for that. */
static bool save_columns_async(const CheckpointSaver *saver, const StateEntry *columns) {
    const StateEntry **header = writer_reserve(
        saver->writer, sizeof(StateEntry *) + host_copy_bytes(columns->agents), saver->diag);
    if (!header) return false;
    *header = columns;
    host_copy_download(saver->simulation->engine, columns->agents, (char *)(header + 1));
    return writer_post(saver->writer, store_columns, saver->file, saver->diag);
}

static bool save_columns(const CheckpointSaver *saver, const StateEntry *columns) {
    Ranks *ranks = model_ranks(saver->simulation->model);
    if (!saver->in_memory && !ranks) return save_columns_async(saver, columns);
    HostCopy host_copy = {0};
    bool ok = host_copy_read(&host_copy, saver->simulation->engine, columns->agents, saver->diag);
    for (int i = 0; ok && i < columns->agents->column_count; i++) {
        const StateEntry *entry = &columns[i];
        const void *values = host_copy_column(&host_copy, i);
        ok = ranks
                 ? gather_agents(ranks, &host_copy, values, sink_for(saver, entry), saver->diag)
                 : save_record(saver, (Record){entry->name, entry->type, host_copy.count, values});
    }
    host_copy_free(&host_copy);
    return ok;
}

static bool save_group(const CheckpointSaver *saver, const StateEntry *entry) {
    Simulation *simulation = saver->simulation;
    const ModelBuilder *builder = &simulation->model->builder;
    if (entry->persistent && entry->persistent->merge &&
        !simulation_run_routine(simulation, entry->persistent->merge, saver->diag))
        return false;
    switch (entry->storage) {
    case STATE_CELLS:
        return model_ranks(simulation->model)
                   ? gather_cells(simulation, entry->array, sink_for(saver, entry), saver->diag)
                   : save_array(saver, entry);
    case STATE_COLUMN: return save_columns(saver, entry);
    case STATE_ARRAY: return save_array(saver, entry);
    case STATE_COUNTER: return save_values(saver, entry, checkpoint_counter(simulation, entry));
    case STATE_VARIABLE:
        return save_values(saver, entry, &(double){graph_number(builder->graph, entry->variable)});
    case STATE_ACCUMULATOR: return save_values(saver, entry, entry->accumulator->words);
    case STATE_WEIGHTS: return save_values(saver, entry, entry->network->weights.values);
    case STATE_CONSTANT: return save_values(saver, entry, entry->constant.values);
    case STATE_OVERRIDE:
        return !parameter_is_overridden(entry->parameter) ||
               save_values(saver, entry,
                           &(double){parameter_number(&builder->language, entry->parameter)});
    case STATE_DERIVED: break;
    }
    return true;
}

static bool save_state(const CheckpointSaver *saver) {
    const StateRegistry *state = &saver->simulation->model->state;
    for (size_t i = 0; i < state->count; i += state_group_size(&state->at[i]))
        if (!save_group(saver, &state->at[i])) return false;
    return true;
}

/* Of this rank's cells and agents. The other entries are small. */
static size_t state_bytes(const StateRegistry *state) {
    size_t bytes = 0;
    for (size_t i = 0; i < state->count; i += state_group_size(&state->at[i])) {
        const StateEntry *entry = &state->at[i];
        if (entry->storage == STATE_CELLS) bytes += array_bytes(entry->array);
        if (entry->storage == STATE_COLUMN) bytes += host_copy_bytes(entry->agents);
    }
    return bytes;
}

/* A NULL text means that there was no memory for it. */
static bool save_text(const CheckpointSaver *saver, const char *name, const char *text) {
    return text ? save_record(saver, (Record){name, RECORD_TEXT, strlen(text) + 1, text})
                : diag_no_memory(saver->diag);
}

static bool save_fingerprints(const CheckpointSaver *saver) {
    Simulation *simulation = saver->simulation;
    const Fingerprints *fingerprints = &simulation->fingerprints;
    char *text = NULL;
    bool ok =
        simulation_update_fingerprints(simulation, saver->diag) &&
        fingerprints_format(&text, fingerprints, model_ranks(simulation->model), saver->diag) &&
        save_text(saver, "inputs", text) &&
        save_record(saver, (Record){"input_stamp", RECORD_INT64, 1, &fingerprints->stamp});
    free(text);
    return ok;
}

static bool save_extents(const CheckpointSaver *saver, Output *const *outputs) {
    const Model *model = saver->simulation->first;
    bool ok = true;
    for (size_t i = 0; ok && i < model_output_count(model); i++) {
        const OutputExtent extent = output_extent(outputs[i]);
        const int64_t lengths[] = {extent.frames, extent.rows, extent.log_bytes};
        const ExtentName name = checkpoint_extent_name(model_output(model, i));
        ok = save_record(saver, (Record){name.text, RECORD_INT64, COUNT_OF(lengths), lengths});
    }
    return ok;
}

static bool save_given_maps(const CheckpointSaver *saver) {
    const GivenMaps *maps = saver->simulation->model->builder.given_maps;
    bool ok = true;
    for (size_t i = 0; ok && maps && i < maps->count; i++) {
        const GivenMap *map = &maps->at[i];
        char *name = NULL;
        if (!map->is_state) continue;
        if (asprintf(&name, "%s%s", CHECKPOINT_MAP_PREFIX, map->name) < 0)
            return diag_no_memory(saver->diag);
        ok = save_record(saver, (Record){name, RECORD_DOUBLE, map->count, map->values});
        free(name);
    }
    return ok;
}

static bool save_header(const CheckpointSaver *saver, Output *const *outputs,
                        CommandState commands) {
    const int64_t progress[] = {commands.lamport_time, (int64_t)commands.script_hash};
    char *scenario = ini_format(&saver->simulation->model->ini);
    bool ok =
        save_text(saver, "waft_version", WAFT_VERSION) && save_text(saver, "scenario", scenario) &&
        save_extents(saver, outputs) && save_fingerprints(saver) && save_given_maps(saver) &&
        save_record(saver, (Record){"commands", RECORD_INT64, COUNT_OF(progress), progress}) &&
        save_text(saver, "agenda", commands.pending) && save_text(saver, "done", commands.applied);
    free(scenario);
    return ok;
}

bool checkpoint_post(RecordsWriter *file, Simulation *simulation, Writer *writer,
                     Output *const *outputs, CommandState commands, Diag *diag) {
    CheckpointSaver saver = {simulation, writer, file, .diag = diag};
    writer_expect(writer, state_bytes(&simulation->model->state));
    const char **path = writer_reserve(writer, sizeof(char *), diag);
    if (!path) return false;
    *path = simulation->first->output.checkpoint_path;
    return writer_post(writer, store_start, file, diag) && save_header(&saver, outputs, commands) &&
           save_state(&saver) && writer_reserve(writer, 0, diag) &&
           writer_post(writer, store_end, file, diag);
}

bool checkpoint_save_in_memory(Checkpoint *out, Simulation *simulation, Diag *diag) {
    *out = (Checkpoint){.path = "the running model"};
    return save_state(&(CheckpointSaver){simulation, .in_memory = out, .diag = diag});
}
