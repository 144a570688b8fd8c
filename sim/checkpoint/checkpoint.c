/* checkpoint.c: finds a checkpoint's records, and restores the state registry from them. */
#include "sim/checkpoint/checkpoint.h"

#include "agents/model/host_copy.h"
#include "sim/output/gather.h"
#include "solvers/compiler/expr/parameter.h"
#include "solvers/forcing/map_given.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const size_t ANY_COUNT = SIZE_MAX;

ExtentName checkpoint_extent_name(const OutputConfig *config) {
    ExtentName name;
    snprintf(name.text, sizeof name.text, "output%s%s", *config->name ? "/" : "", config->name);
    return name;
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
    const ExtentName name = checkpoint_extent_name(config);
    if (*config->name && !records_find(&checkpoint->records, name.text, RECORD_INT64))
        return diag_refuse(diag, (Place){config->path, 0},
                           "cannot resume: the run was last continued without this output; give "
                           "[output.%s] file = none again",
                           config->name);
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
    const size_t prefix = strlen(CHECKPOINT_MAP_PREFIX);
    for (size_t i = 0; i < checkpoint->records.list.count; i++) {
        const Record *record = &checkpoint->records.list.at[i];
        if (strncmp(record->name, CHECKPOINT_MAP_PREFIX, prefix) == 0 &&
            record->type == RECORD_DOUBLE &&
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
    case STATE_COUNTER: memcpy(checkpoint_counter(simulation, entry), values, bytes); break;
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
