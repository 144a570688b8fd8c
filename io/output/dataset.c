/* dataset.c: validates the calls, keeps the schema, and passes chunk segments to the format. */
#include "io/output/dataset.h"

#include "io/output/destination.h"
#include "io/output/format/compressor.h"
#include "io/output/format_select.h"
#include "io/util/minmax.h"

#include <stdlib.h>
#include <string.h>

enum { NO_ID = -2 }; /* what a failed call gives for a dimension or variable */

struct Dataset {
    DatasetOptions options;
    Destination destination;
    DatasetStore store;
    Compressor *compressor; /* created for the first compressed chunk */
    ChunkSegment segment;   /* the segment being written */
    LIST(char) parts;       /* the segment's bytes so far, if it arrives in parts */
    bool is_defined;        /* nothing more can be added */
    bool has_writes;        /* since the last commit */
    bool has_truncation;    /* not yet applied, so that several reach the file together */
    bool is_committed;      /* at least once since dataset_open */
    Diag failure;           /* the first error */
};

/* Failures */

static bool is_ok(const Dataset *dataset) { return !dataset->failure.kind; }

/* require and check return true if nothing has failed so far. */
static bool require(Dataset *dataset, bool condition, const char *what, const char *reason) {
    if (!condition && is_ok(dataset))
        diag_fail(&dataset->failure, "%s: cannot write %s: %s", dataset->destination.path, what,
                  reason);
    return is_ok(dataset);
}

static bool check(Dataset *dataset, int error, const char *what) {
    return require(dataset, !error, what, error ? format_error_text(error) : "");
}

static int refuse_continuing(Dataset *dataset, const char *name, const char *problem) {
    if (is_ok(dataset))
        diag_refuse(&dataset->failure, (Place){dataset->destination.path, 0},
                    "cannot continue this output: '%s' %s", name, problem);
    return NO_ID;
}

static bool report(const Dataset *dataset, Diag *diag) {
    if (!is_ok(dataset)) *diag = dataset->failure;
    return is_ok(dataset);
}

/* Opening */

bool dataset_has_known_extension(const char *path) {
    return format_select(&(DatasetStore){0}, path, &(Diag){0});
}

bool dataset_check_path(const char *path, DatasetOpenMode mode, Diag *diag) {
    DatasetStore store = {0};
    return format_select(&store, path, diag) &&
           destination_check(path, store.format->is_folder, mode, diag);
}

static bool start(Dataset *dataset, const char *path, Diag *diag) {
    DatasetStore *store = &dataset->store;
    store->descriptor = dataset->destination.descriptor;
    if (dataset->options.mode != DATASET_CONTINUE)
        return check(dataset, store->format->start(store, true), "the file") ||
               report(dataset, diag);
    dataset->is_defined = true;
    int error = store->format->load(store);
    schema_mark_committed(&store->schema);
    if (!error) error = store->format->start(store, false);
    return !error || diag_refuse(diag, (Place){path, 0}, "cannot continue this output: %s",
                                 format_error_text(error));
}

bool dataset_open(Dataset **out, const char *path, DatasetOptions options, Diag *diag) {
    if (options.compression < 0 || options.compression > 9)
        return diag_refuse(diag, (Place){path, 0}, "compression goes from 0 to 9");
    Dataset *dataset = calloc(1, sizeof *dataset);
    if (!dataset) return diag_no_memory(diag);
    dataset->options = options;
    if (format_select(&dataset->store, path, diag) &&
        destination_open(&dataset->destination, path, dataset->store.format->is_folder,
                         options.mode, diag) &&
        start(dataset, path, diag)) {
        *out = dataset;
        return true;
    }
    dataset_discard(dataset);
    return false;
}

/* Dimensions and variables */

bool dataset_is_continued(const Dataset *dataset) {
    return dataset->options.mode == DATASET_CONTINUE;
}

bool dataset_lacks(const Dataset *dataset, const char *name) {
    return dataset_is_continued(dataset) && schema_find_variable(&dataset->store.schema, name) < 0;
}

static bool may_add(Dataset *dataset, const char *name, bool is_taken) {
    return require(dataset, !dataset->is_defined, name, "it was added after the first flush") &&
           require(dataset, !is_taken, name, "the name is taken");
}

int dataset_add_dimension(Dataset *dataset, const char *name, size_t length) {
    if (!is_ok(dataset)) return NO_ID;
    Schema *schema = &dataset->store.schema;
    int found = schema_find_dimension(schema, name);
    if (dataset_is_continued(dataset)) {
        if (found < 0) return refuse_continuing(dataset, name, "is not in it");
        if (schema->dimensions.at[found].length == length) return found;
        return refuse_continuing(dataset, name, "has another length in it");
    }
    bool ok = may_add(dataset, name, found >= 0 || schema_find_variable(schema, name) >= 0) &&
              check(dataset, schema_add_dimension(schema, name, length), name);
    return ok ? (int)schema->dimensions.count - 1 : NO_ID;
}

static int find_existing_variable(Dataset *dataset, const char *name, DatasetType type, int rank,
                                  const int *dimensions) {
    int found = schema_find_variable(&dataset->store.schema, name);
    if (found < 0) return refuse_continuing(dataset, name, "is not in it");
    const SchemaVariable *variable = &dataset->store.schema.variables.at[found];
    if (variable->info.type != type)
        return refuse_continuing(dataset, name, "has another type in it");
    if (variable->info.rank != rank ||
        (rank && memcmp(variable->dimensions, dimensions, (size_t)rank * sizeof *dimensions) != 0))
        return refuse_continuing(dataset, name, "has other dimensions in it");
    return found;
}

static void choose_storage(const Dataset *dataset, SchemaVariable *variable) {
    const DatasetStore *store = &dataset->store;
    bool is_series = schema_find_variable(&store->schema, variable->info.dimensions[0]) >= 0;
    /* The last chunk of a 1-D variable is filled in place, which compression would not allow. */
    if (variable->grows && variable->info.rank > 1)
        variable->compression = dataset->options.compression;
    chunk_choose(variable, is_series ? store->format->series_items : store->format->row_items);
}

int dataset_add_variable(Dataset *dataset, const char *name, DatasetType type, int rank,
                         const int *dimensions) {
    if (!is_ok(dataset)) return NO_ID;
    if (dataset_is_continued(dataset))
        return find_existing_variable(dataset, name, type, rank, dimensions);
    Schema *schema = &dataset->store.schema;
    int same_name_dimension = schema_find_dimension(schema, name);
    bool is_taken =
        schema_find_variable(schema, name) >= 0 ||
        (same_name_dimension >= 0 && (rank != 1 || dimensions[0] != same_name_dimension));
    if (!may_add(dataset, name, is_taken) ||
        !check(dataset, schema_add_variable(schema, name, type, rank, dimensions), name))
        return NO_ID;
    choose_storage(dataset, &schema->variables.at[schema->variables.count - 1]);
    return (int)schema->variables.count - 1;
}

static SchemaVariable *get_variable(Dataset *dataset, int variable) {
    Schema *schema = &dataset->store.schema;
    bool exists = variable >= 0 && (size_t)variable < schema->variables.count;
    return require(dataset, exists, "a variable", "it was never added")
               ? &schema->variables.at[variable]
               : NULL;
}

void dataset_group_rows(Dataset *dataset, int variable) {
    enum { ITEMS = 1 << 13 };
    SchemaVariable *table = get_variable(dataset, variable);
    if (!table || dataset_is_continued(dataset) || table->info.shape[1] > ITEMS / 2) return;
    table->compression = 0;
    table->chunk[0] = ITEMS / table->info.shape[1];
}

/* Attributes */

static void set_attribute(Dataset *dataset, int variable, const char *name, AttributeValue value) {
    AttributeList *attributes = &dataset->store.schema.attributes;
    if (variable != DATASET_GLOBAL) {
        SchemaVariable *owner = get_variable(dataset, variable);
        if (!owner) return;
        attributes = &owner->attributes;
    }
    check(dataset, schema_set(attributes, name, value), name);
}

void dataset_set_text(Dataset *dataset, int variable, const char *name, const char *text) {
    set_attribute(dataset, variable, name, (AttributeValue){ATTRIBUTE_TEXT, .text = text});
}

void dataset_set_number(Dataset *dataset, int variable, const char *name, double number) {
    set_attribute(dataset, variable, name, (AttributeValue){ATTRIBUTE_NUMBER, .number = number});
}

void dataset_set_pair(Dataset *dataset, int variable, const char *name, const double numbers[2]) {
    set_attribute(dataset, variable, name,
                  (AttributeValue){ATTRIBUTE_PAIR, .number = numbers[0], .second = numbers[1]});
}

void dataset_set_integer(Dataset *dataset, int variable, const char *name, int64_t integer) {
    set_attribute(dataset, variable, name, (AttributeValue){ATTRIBUTE_INTEGER, .integer = integer});
}

void dataset_set_indices(Dataset *dataset, int variable, const char *name, DatasetType type,
                         int count) {
    set_attribute(dataset, variable, name,
                  (AttributeValue){ATTRIBUTE_INDICES, .integer = count, .type = type});
}

void dataset_unset(Dataset *dataset, int variable, const char *name) {
    set_attribute(dataset, variable, name, (AttributeValue){0});
}

/* Data */

static bool apply_truncation(Dataset *dataset) {
    DatasetStore *store = &dataset->store;
    if (!is_ok(dataset) || !dataset->has_truncation) return is_ok(dataset);
    dataset->has_truncation = false;
    int error = store->format->truncate(store);
    for (size_t i = 0; i < store->schema.variables.count; i++)
        store->schema.variables.at[i].committed = store->schema.variables.at[i].info.shape[0];
    return check(dataset, error, "the file");
}

static bool commit(Dataset *dataset) {
    DatasetStore *store = &dataset->store;
    if (!apply_truncation(dataset) ||
        !check(dataset, compressor_drain(dataset->compressor), "the file") ||
        !check(dataset, store->format->commit(store), "the file"))
        return false;
    schema_mark_committed(&store->schema);
    dataset->has_writes = false;
    dataset->is_defined = dataset->is_committed = true;
    return true;
}

static int write_segment(Dataset *dataset, size_t variable, const ChunkSegment *segment,
                         const void *values) {
    DatasetStore *store = &dataset->store;
    if (!store->schema.variables.at[variable].compression)
        return store->format->write(store, variable, segment, values, segment->bytes);
    if (!dataset->compressor)
        dataset->compressor = compressor_create(store, dataset->options.threads);
    return dataset->compressor ? compressor_add(dataset->compressor, variable, segment, values)
                               : ENOMEM;
}

static bool begin_write(Dataset *dataset, SchemaVariable *target, size_t first, size_t count) {
    size_t length = target->info.shape[0];
    bool fits = target->grows ? first == length : first <= length && count <= length - first;
    if (!require(dataset, fits, target->info.name, "the slices are out of place") ||
        !apply_truncation(dataset))
        return false;
    dataset->has_writes = true;
    dataset->segment = (ChunkSegment){0};
    if (target->grows) target->info.shape[0] += count;
    return true;
}

/* Adds `size` bytes to the current segment, after its first `inside`. Writes it once complete. */
static int add_to_segment(Dataset *dataset, size_t variable, size_t inside, size_t size,
                          const void *bytes) {
    const ChunkSegment *segment = &dataset->segment;
    if (size == segment->bytes) return write_segment(dataset, variable, segment, bytes);
    if (!list_reserve(&dataset->parts.at, &dataset->parts.capacity, segment->bytes, 1))
        return ENOMEM;
    memcpy(dataset->parts.at + inside, bytes, size);
    return inside + size < segment->bytes
               ? 0
               : write_segment(dataset, variable, segment, dataset->parts.at);
}

void dataset_write_part(Dataset *dataset, int variable, size_t first, size_t count, size_t position,
                        size_t size, const void *bytes) {
    SchemaVariable *target = get_variable(dataset, variable);
    if (!target || size == 0 || (position == 0 && !begin_write(dataset, target, first, count)))
        return;
    ChunkSegment *segment = &dataset->segment;
    int error = 0;
    for (size_t done = 0, taken = 0; !error && done < size; done += taken) {
        if (position + done == segment->position + segment->bytes)
            chunk_next_segment(segment, target, first, count);
        size_t inside = position + done - segment->position;
        taken = MIN_OF(size - done, segment->bytes - inside);
        error = inside < segment->bytes ? add_to_segment(dataset, (size_t)variable, inside, taken,
                                                         (const char *)bytes + done)
                                        : EINVAL;
    }
    check(dataset, error, target->info.name);
}

void dataset_write(Dataset *dataset, int variable, size_t first, size_t count, const void *values) {
    const SchemaVariable *target = get_variable(dataset, variable);
    if (target)
        dataset_write_part(dataset, variable, first, count, 0, count * schema_slice_bytes(target),
                           values);
}

void dataset_truncate(Dataset *dataset, int dimension, size_t length) {
    Schema *schema = &dataset->store.schema;
    bool grows = dimension >= 0 && (size_t)dimension < schema->dimensions.count &&
                 schema->dimensions.at[dimension].length == DATASET_UNLIMITED;
    if (!require(dataset, grows, "the file", "only a dimension that grows can be cut")) return;
    if (dataset->has_writes && !commit(dataset)) return;
    for (size_t i = 0; i < schema->variables.count && is_ok(dataset); i++) {
        SchemaVariable *variable = &schema->variables.at[i];
        if (variable->dimensions[0] != dimension) continue;
        if (variable->info.shape[0] < length)
            refuse_continuing(dataset, variable->info.name, "ends too early");
        else if (variable->info.shape[0] > length) dataset->has_truncation = true;
        variable->info.shape[0] = length;
    }
}

/* Flushing and closing */

static bool has_changes(const Dataset *dataset) {
    return dataset->destination.temp_path || dataset->has_writes || dataset->has_truncation ||
           schema_attributes_changed(&dataset->store.schema);
}

bool dataset_flush(Dataset *dataset, Diag *diag) {
    if (has_changes(dataset) && commit(dataset))
        destination_publish(&dataset->destination, dataset->options.backup_path, &dataset->failure);
    return report(dataset, diag);
}

bool dataset_sync(Dataset *dataset, Diag *diag) {
    if (!dataset_flush(dataset, diag)) return false;
    check(dataset, destination_sync(&dataset->destination), "the file");
    return report(dataset, diag);
}

/* After an error, reverts to the last flush and writes the global attributes. True if they reached
   the file. */
static bool write_final_attributes(Dataset *dataset) {
    DatasetStore *store = &dataset->store;
    if (dataset->destination.temp_path || !schema_any_changed(&store->schema.attributes))
        return false;
    schema_revert(&store->schema);
    store->is_last_commit = true;
    return store->format->revert(store) == 0 && store->format->commit(store) == 0;
}

bool dataset_close(Dataset *dataset, Diag *diag) {
    if (!dataset) return true;
    bool is_clean =
        dataset_flush(dataset, diag) ? dataset->is_committed : write_final_attributes(dataset);
    check(dataset, dataset->store.format->stop(&dataset->store, is_clean), "the file");
    check(dataset, destination_sync(&dataset->destination), "the file");
    bool ok = report(dataset, diag);
    dataset_discard(dataset);
    return ok;
}

void dataset_discard(Dataset *dataset) {
    if (!dataset) return;
    compressor_free(dataset->compressor);
    free(dataset->parts.at);
    if (dataset->store.writer) dataset->store.format->stop(&dataset->store, false);
    schema_free(&dataset->store.schema);
    destination_close(&dataset->destination);
    free(dataset);
}
