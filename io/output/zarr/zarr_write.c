/* zarr_write.c: writes a Zarr store. Chunks are written in place, past the lengths that readers
   know. A commit ends by replacing .zmetadata, which is all that xarray reads of the metadata. */
#include "io/output/zarr/zarr.h"

#include "io/output/format/disk.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCRATCH ".waft-scratch"

enum { SPARE_BYTES = 32 << 10 }; /* space for the reason of a failure, besides the metadata */

typedef struct {
    ZarrMetadata metadata;
    bool is_new;   /* the store has no metadata yet */
    bool is_stale; /* a kill or a failure may have left files that are ahead of .zmetadata */
    int spare;     /* an unlinked file that reserves space for the last commit; or -1 */
} ZarrWriter;

static int close_after(int descriptor, int error) {
    return close(descriptor) != 0 && !error ? errno : error;
}

static int put_file(const DatasetStore *store, const char *path, int flags, const void *bytes,
                    size_t size) {
    int descriptor = openat(store->descriptor, path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
    return descriptor < 0 ? errno : close_after(descriptor, disk_write(descriptor, 0, bytes, size));
}

static int replace_file(const DatasetStore *store, const char *path, const char *text,
                        TextRange range) {
    int folder = store->descriptor;
    int error = put_file(store, SCRATCH, O_TRUNC, text + range.from, range.to - range.from);
    if (!error && renameat(folder, SCRATCH, folder, path) != 0) error = errno;
    if (error) unlinkat(folder, SCRATCH, 0);
    return error;
}

static int make_folder(const DatasetStore *store, const SchemaVariable *variable) {
    return mkdirat(store->descriptor, variable->info.name, 0777) == 0 || errno == EEXIST ? 0
                                                                                         : errno;
}

/* Lengths */

/* xarray refuses variables that disagree on a dimension, so each is given the shortest length. */
static size_t visible_length(const Schema *schema, const SchemaVariable *variable,
                             bool as_committed) {
    return schema_common_length(schema, variable->dimensions[0], as_committed);
}

static int update_metadata(DatasetStore *store, bool recompose) {
    ZarrWriter *writer = store->writer;
    const Schema *schema = &store->schema;
    int error =
        recompose || !writer->metadata.text ? zarr_metadata_compose(&writer->metadata, schema) : 0;
    for (size_t i = 0; !error && i < schema->variables.count; i++)
        if (schema->variables.at[i].info.rank)
            zarr_metadata_set_length(&writer->metadata, i,
                                     visible_length(schema, &schema->variables.at[i], false));
    return error;
}

/* A .zarray keeps its size and lies within a page, so one write in place changes it atomically. */
static int write_array(const DatasetStore *store, size_t index) {
    const ZarrWriter *writer = store->writer;
    const Schema *schema = &store->schema;
    const SchemaVariable *variable = &schema->variables.at[index];
    TextRange range = writer->metadata.entries[index].array;
    char path[ZARR_PATH_BYTES];
    snprintf(path, sizeof path, "%s/.zarray", variable->info.name);
    if (writer->is_stale) return replace_file(store, path, writer->metadata.text, range);
    if (!writer->is_new &&
        visible_length(schema, variable, false) == visible_length(schema, variable, true))
        return 0;
    return put_file(store, path, 0, writer->metadata.text + range.from, range.to - range.from);
}

/* The .zarray files are for readers that do not use .zmetadata. The callers choose an order in
   which the first coordinate grows last and shrinks first. */
static int write_arrays(const DatasetStore *store, bool coordinates, bool backwards) {
    size_t count = store->schema.variables.count;
    int error = 0;
    for (size_t k = 0; !error && k < count; k++) {
        size_t i = backwards ? count - 1 - k : k;
        if (schema_is_coordinate(&store->schema.variables.at[i]) == coordinates)
            error = write_array(store, i);
    }
    return error;
}

static int write_consolidated(const DatasetStore *store) {
    const ZarrMetadata *metadata = &((const ZarrWriter *)store->writer)->metadata;
    return replace_file(store, ".zmetadata", metadata->text, (TextRange){0, metadata->size});
}

/* Errors are ignored, since they only waste space. */
static void remove_chunks_past_end(const DatasetStore *store, const SchemaVariable *variable) {
    int descriptor =
        openat(store->descriptor, variable->info.name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return;
    DIR *folder = fdopendir(descriptor);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        char *end = NULL;
        size_t index = strtoull(entry->d_name, &end, 10);
        if (end != entry->d_name && index * variable->chunk[0] >= variable->info.shape[0])
            unlinkat(descriptor, entry->d_name, 0);
    }
    if (folder) closedir(folder);
    else close(descriptor);
}

/* Attributes */

static int write_attributes(const DatasetStore *store) {
    const ZarrWriter *writer = store->writer;
    const Schema *schema = &store->schema;
    bool all = writer->is_new || writer->is_stale;
    int error = 0;
    for (size_t i = 0; !error && i < schema->variables.count; i++) {
        const SchemaVariable *variable = &schema->variables.at[i];
        char path[ZARR_PATH_BYTES];
        snprintf(path, sizeof path, "%s/.zattrs", variable->info.name);
        if (all || schema_any_changed(&variable->attributes))
            error = replace_file(store, path, writer->metadata.text,
                                 writer->metadata.entries[i].attributes);
    }
    if (error || !(all || schema_any_changed(&schema->attributes))) return error;
    return replace_file(store, ".zattrs", writer->metadata.text, writer->metadata.attributes);
}

static void release_spare(ZarrWriter *writer) {
    if (writer->spare >= 0) close(writer->spare);
    writer->spare = -1;
}

static int reserve_spare(const DatasetStore *store) {
    ZarrWriter *writer = store->writer;
    if (writer->spare < 0) {
        writer->spare = openat(store->descriptor, SCRATCH, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
        if (writer->spare < 0 || unlinkat(store->descriptor, SCRATCH, 0) != 0) return errno;
    }
    int error = disk_reserve(writer->spare, 0, writer->metadata.size + SPARE_BYTES);
    return error == EFBIG ? 0 : error; /* a reserve cannot help with a per-file limit */
}

/* The format */

static int start(DatasetStore *store, bool is_new) {
    ZarrWriter *writer = store->writer = malloc(sizeof *writer);
    if (!writer) return ENOMEM;
    *writer = (ZarrWriter){.is_new = is_new, .is_stale = !is_new, .spare = -1};
    return 0;
}

/* The lengths shrink before the chunks are removed. */
static int truncate_variables(DatasetStore *store) {
    ZarrWriter *writer = store->writer;
    const Schema *schema = &store->schema;
    int error = update_metadata(store, false);
    if (!error) error = write_consolidated(store);
    if (!error) error = write_arrays(store, true, false);
    if (!error) error = write_arrays(store, false, false);
    if (!error && writer->is_stale) error = write_attributes(store);
    if (error) return error;
    for (size_t i = 0; i < schema->variables.count; i++)
        if (schema->variables.at[i].grows) remove_chunks_past_end(store, &schema->variables.at[i]);
    writer->is_stale = false;
    return store->is_last_commit ? 0 : reserve_spare(store);
}

static int write_uncompressed(const DatasetStore *store, const char *path,
                              const SchemaVariable *variable, const ChunkSegment *segment,
                              const void *bytes) {
    int descriptor = openat(store->descriptor, path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) return errno;
    int error = disk_write(descriptor, segment->offset, bytes, segment->bytes);
    /* Readers expect a full-size chunk. The rest is a sparse hole, which takes no space. */
    size_t whole = chunk_bytes(variable);
    if (!error && segment->offset + segment->bytes < whole &&
        (!variable->grows || !segment->offset))
        error = disk_resize(descriptor, whole);
    return close_after(descriptor, error);
}

static int write_segment(DatasetStore *store, size_t index, const ChunkSegment *segment,
                         const void *bytes, size_t size) {
    const ZarrWriter *writer = store->writer;
    const SchemaVariable *variable = &store->schema.variables.at[index];
    int error = writer->is_new ? make_folder(store, variable) : 0;
    if (error) return error;
    char path[ZARR_PATH_BYTES];
    zarr_chunk_path(path, variable, segment);
    return variable->compression ? put_file(store, path, O_TRUNC, bytes, size)
                                 : write_uncompressed(store, path, variable, segment, bytes);
}

static int make_group(const DatasetStore *store) {
    int error = put_file(store, ".zgroup", 0, ZARR_GROUP, strlen(ZARR_GROUP));
    for (size_t i = 0; !error && i < store->schema.variables.count; i++)
        error = make_folder(store, &store->schema.variables.at[i]);
    return error;
}

static int commit(DatasetStore *store) {
    ZarrWriter *writer = store->writer;
    bool recompose = !writer->metadata.text || schema_attributes_changed(&store->schema);
    int error = update_metadata(store, recompose);
    if (!error && recompose && !store->is_last_commit) error = reserve_spare(store);
    if (!error && writer->is_new) error = make_group(store);
    if (!error) error = write_arrays(store, false, false);
    if (!error) error = write_arrays(store, true, true);
    if (!error) error = write_attributes(store);
    if (!error) error = write_consolidated(store);
    if (!error) writer->is_new = writer->is_stale = false;
    return error;
}

static int revert(DatasetStore *store) {
    ZarrWriter *writer = store->writer;
    release_spare(writer);
    zarr_metadata_free(&writer->metadata);
    writer->is_stale = true;
    return truncate_variables(store);
}

static int stop(DatasetStore *store, bool is_clean) {
    (void)is_clean;
    ZarrWriter *writer = store->writer;
    release_spare(writer);
    zarr_metadata_free(&writer->metadata);
    free(writer);
    store->writer = NULL;
    return 0;
}

const DatasetFormat FORMAT_ZARR = {.is_folder = true,
                                   .series_items = 4096,
                                   .row_items = 131072,
                                   .load = zarr_load,
                                   .read = zarr_read,
                                   .start = start,
                                   .write = write_segment,
                                   .commit = commit,
                                   .truncate = truncate_variables,
                                   .revert = revert,
                                   .stop = stop};
