/* checkpoint.c: saves and restores each entry of the state registry as a record, after a few
   records that describe the run. */
#include "sim/checkpoint/checkpoint.h"

#include "agents/model/host_copy.h"
#include "sim/output/gather.h"
#include "solvers/compiler/expr/parameter.h"
#include "solvers/forcing/map_given.h"
#include "solvers/runtime/memory/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const size_t ANY_COUNT = SIZE_MAX;
static const char MAP_PREFIX[] = "map/";

static void *counter_address(Simulation *simulation, const StateEntry *entry) {
    return (char *)&simulation->counters + entry->offset;
}

/* Saving, on the writer's thread */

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

/* Saving, on the model's thread */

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
    case STATE_COUNTER: return save_values(saver, entry, counter_address(simulation, entry));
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

typedef struct {
    char text[LANGUAGE_MAX_NAME + sizeof "output/"];
} ExtentName;

static ExtentName extent_name(const OutputConfig *config) {
    ExtentName name;
    snprintf(name.text, sizeof name.text, "output%s%s", *config->name ? "/" : "", config->name);
    return name;
}

static bool save_extents(const CheckpointSaver *saver, Output *const *outputs) {
    const Model *model = saver->simulation->first;
    bool ok = true;
    for (size_t i = 0; ok && i < model_output_count(model); i++) {
        const OutputExtent extent = output_extent(outputs[i]);
        const int64_t lengths[] = {extent.frames, extent.rows, extent.log_bytes};
        const ExtentName name = extent_name(model_output(model, i));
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
        if (asprintf(&name, "%s%s", MAP_PREFIX, map->name) < 0) return diag_no_memory(saver->diag);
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

/* Opening */

static const Record *find_record(const Checkpoint *checkpoint, const char *name, RecordType type,
                                 size_t count, Diag *diag) {
    const Record *record = records_find(&checkpoint->records, name, type);
    if (record && (count == ANY_COUNT || record->count == count)) return record;
    diag_refuse(diag, (Place){checkpoint->path, 0},
                "the checkpoint does not fit this model: its '%s' is %s", name,
                record ? "of another size" : "missing");
    return NULL;
}

static bool find_fingerprints(Checkpoint *checkpoint, Diag *diag) {
    if (checkpoint->records.version == 1) return true;
    const Record *inputs = find_record(checkpoint, "inputs", RECORD_TEXT, ANY_COUNT, diag),
                 *stamp = find_record(checkpoint, "input_stamp", RECORD_INT64, 1, diag);
    if (!inputs || !stamp) return false;
    checkpoint->inputs = inputs->values;
    checkpoint->input_stamp = *(const uint64_t *)stamp->values;
    return true;
}

static bool refuse_negative(const Checkpoint *checkpoint, Diag *diag) {
    return diag_refuse(diag, (Place){checkpoint->path, 0},
                       "the checkpoint is damaged: a count is negative");
}

bool checkpoint_open(Checkpoint *out, const char *path, const Ranks *ranks, Diag *diag) {
    *out = (Checkpoint){.path = path};
    if (!(ranks_this_rank(ranks) ? records_open_unchecked : records_open)(&out->records, path,
                                                                          diag))
        return false;
    if (out->records.version > CHECKPOINT_FORMAT_VERSION)
        return diag_refuse(diag, (Place){path, 0},
                           "a later waft wrote the checkpoint, in format %u", out->records.version);
    const Record *scenario = find_record(out, "scenario", RECORD_TEXT, ANY_COUNT, diag),
                 *version = find_record(out, "waft_version", RECORD_TEXT, ANY_COUNT, diag),
                 *step = find_record(out, "step", RECORD_INT64, 1, diag),
                 *commands = find_record(out, "commands", RECORD_INT64, 2, diag),
                 *pending = find_record(out, "agenda", RECORD_TEXT, ANY_COUNT, diag),
                 *applied = find_record(out, "done", RECORD_TEXT, ANY_COUNT, diag);
    if (!scenario || !version || !step || !commands || !pending || !applied ||
        !find_fingerprints(out, diag))
        return false;
    const int64_t *progress = commands->values;
    out->version = version->values;
    out->scenario = scenario->values;
    out->step = *(const int64_t *)step->values;
    out->command_state =
        (CommandState){progress[0], (uint64_t)progress[1], pending->values, applied->values};
    return out->step >= 0 || refuse_negative(out, diag);
}

bool checkpoint_extent(const Checkpoint *checkpoint, const OutputConfig *config, OutputExtent *out,
                       Diag *diag) {
    const ExtentName name = extent_name(config);
    const Record *record = find_record(checkpoint, name.text, RECORD_INT64, 3, diag);
    if (!record) return false;
    const int64_t *lengths = record->values;
    *out = (OutputExtent){.frames = lengths[0], .rows = lengths[1], .log_bytes = lengths[2]};
    return (lengths[0] >= 0 && lengths[1] >= 0 && lengths[2] >= 0) ||
           refuse_negative(checkpoint, diag);
}

void checkpoint_close(Checkpoint *checkpoint) {
    records_close(&checkpoint->records);
    for (size_t i = 0; i < checkpoint->blocks.count; i++) free(checkpoint->blocks.at[i]);
    free(checkpoint->blocks.at);
    *checkpoint = (Checkpoint){0};
}

bool checkpoint_list_overrides(const Checkpoint *checkpoint, ParameterOverrides *overrides,
                               Diag *diag) {
    const size_t prefix = strlen(STATE_OVERRIDE_PREFIX);
    for (size_t i = 0; i < checkpoint->records.list.count; i++) {
        const Record *record = &checkpoint->records.list.at[i];
        if (strncmp(record->name, STATE_OVERRIDE_PREFIX, prefix) != 0 ||
            record->type != RECORD_DOUBLE || record->count != 1)
            continue;
        ParameterOverride override = {record->name + prefix, *(const double *)record->values};
        if (!LIST_PUSH(*overrides, override)) return diag_no_memory(diag);
    }
    return true;
}

bool checkpoint_list_maps(const Checkpoint *checkpoint, GivenMaps *maps, Diag *diag) {
    const size_t prefix = strlen(MAP_PREFIX);
    for (size_t i = 0; i < checkpoint->records.list.count; i++) {
        const Record *record = &checkpoint->records.list.at[i];
        if (strncmp(record->name, MAP_PREFIX, prefix) == 0 && record->type == RECORD_DOUBLE &&
            !given_maps_add(maps, record->name + prefix, record->values, record->count, true, diag))
            return false;
    }
    return true;
}

/* Restoring */

static bool is_absent(const Checkpoint *checkpoint, const StateEntry *entry) {
    return entry->is_optional && !records_find(&checkpoint->records, entry->name, entry->type);
}

/* Each rank writes an equal share of the agents, wherever they are, and then migrates them. */
static bool scatter_agents(Simulation *simulation, Kind *kind, size_t count, const void **columns,
                           Diag *diag) {
    const Ranks *ranks = model_ranks(simulation->model);
    size_t rank = (size_t)ranks_this_rank(ranks), rank_count = (size_t)ranks_count(ranks);
    size_t first = count * rank / rank_count, end = count * (rank + 1) / rank_count;
    for (int i = 0; i < kind->column_count; i++)
        if (columns[i])
            columns[i] = (const char *)columns[i] + first * kind->columns[i].array->item_bytes;
    return host_copy_write(simulation->engine, kind, end - first, columns, diag) &&
           (!ranks || engine_migrate(&kind->domain, simulation->engine, diag));
}

static bool restore_columns(const Checkpoint *checkpoint, Simulation *simulation,
                            const StateEntry *columns, Diag *diag) {
    Kind *kind = columns->agents;
    const void **values = calloc((size_t)kind->column_count, sizeof(void *));
    size_t count = ANY_COUNT; /* the first column sets it */
    bool ok = values || diag_no_memory(diag);
    for (int i = 0; ok && i < kind->column_count; i++) {
        if (is_absent(checkpoint, &columns[i])) continue;
        const Record *record =
            find_record(checkpoint, columns[i].name, columns[i].type, count, diag);
        if (!(ok = record != NULL)) break;
        values[i] = record->values;
        count = record->count;
    }
    if (ok && kind->capacity && (int64_t)count > kind->capacity)
        ok = diag_refuse(diag, kind->section.place,
                         "%s holds %zu of %s, and the scenario allows %lld", checkpoint->path,
                         count, kind->name, (long long)kind->capacity);
    ok = ok && scatter_agents(simulation, kind, count, values, diag);
    free(values);
    return ok;
}

static bool restore_array(Simulation *simulation, const StateEntry *entry, const void *values,
                          Diag *diag) {
    return entry->storage == STATE_CELLS && model_ranks(simulation->model)
               ? scatter_cells(simulation, entry->array, values, diag)
               : engine_write(simulation->engine, entry->array, values, diag);
}

static bool restore_converted(const Checkpoint *checkpoint, Simulation *simulation,
                              const StateEntry *entry, Diag *diag) {
    const size_t bytes = record_bytes(&(Record){.type = entry->type, .count = entry->count}),
                 items = bytes / entry->array->item_bytes;
    const Record *record = find_record(checkpoint, entry->name, entry->type, ANY_COUNT, diag);
    if (!record || ((!record->count || record->count % items) &&
                    !find_record(checkpoint, entry->name, entry->type, entry->count, diag)))
        return false;
    void *values = calloc(1, bytes);
    const bool ok =
        (values || diag_no_memory(diag)) &&
        entry->persistent->convert(entry->persistent->data, record->values, record->count / items,
                                   simulation->counters.step, values, diag) &&
        restore_array(simulation, entry, values, diag);
    free(values);
    return ok;
}

/* For an entry that has one record, of a fixed length. */
static bool restore_record(const Checkpoint *checkpoint, Simulation *simulation,
                           const StateEntry *entry, Diag *diag) {
    ModelBuilder *builder = &simulation->model->builder;
    const Record *record = find_record(checkpoint, entry->name, entry->type, entry->count, diag);
    if (!record) return false;
    const void *values = record->values;
    size_t bytes = record_bytes(record);
    switch (entry->storage) {
    case STATE_CELLS:
    case STATE_ARRAY: return restore_array(simulation, entry, values, diag);
    case STATE_COUNTER: memcpy(counter_address(simulation, entry), values, bytes); break;
    case STATE_VARIABLE:
        graph_set(builder->graph, entry->variable, (Value){.number = *(const double *)values});
        break;
    case STATE_ACCUMULATOR:
        memcpy(entry->accumulator->words, values, bytes);
        accumulator_update_result(&builder->plan, entry->accumulator);
        break;
    case STATE_WEIGHTS:
        memcpy(entry->network->weights.values, values, bytes);
        return network_upload(entry->network, simulation->engine, diag);
    case STATE_CONSTANT:
        return memcmp(values, entry->constant.values, bytes) == 0 ||
               diag_refuse(diag, (Place){checkpoint->path, 0},
                           "the checkpoint does not fit this model: %s", entry->constant.mismatch);
    case STATE_COLUMN:
    case STATE_OVERRIDE:
    case STATE_DERIVED: break; /* see restore_group */
    }
    return true;
}

static bool restore_group(const Checkpoint *checkpoint, Simulation *simulation,
                          const StateEntry *entry, Diag *diag) {
    if (entry->persistent && entry->persistent->convert)
        return restore_converted(checkpoint, simulation, entry, diag);
    switch (entry->storage) {
    case STATE_COLUMN: return restore_columns(checkpoint, simulation, entry, diag);
    case STATE_OVERRIDE: return true;
    case STATE_DERIVED: return simulation_run_routine(simulation, entry->routine, diag);
    default:
        return is_absent(checkpoint, entry) || restore_record(checkpoint, simulation, entry, diag);
    }
}

/* With several ranks, running a routine may rebuild the model and free its registry, so no pointer
   into the registry is kept from one group to the next. */
bool checkpoint_restore(const Checkpoint *checkpoint, Simulation *simulation, Diag *diag) {
    for (size_t next = 0; next < simulation->model->state.count;) {
        const StateEntry *entry = &simulation->model->state.at[next];
        next += state_group_size(entry);
        if (!restore_group(checkpoint, simulation, entry, diag)) return false;
    }
    return true;
}
