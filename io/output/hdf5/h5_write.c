/* h5_write.c: writes, commits and truncates an HDF5 file. The library lays the file out, and writes
   attributes and fixed-size variables. Growing variables go through h5_index.h and h5_header.h. */
#include "io/output/hdf5/h5.h"

#include "io/output/hdf5/h5_header.h"
#include "io/output/hdf5/h5_index.h"
#include "io/util/library_lock.h"

#include <stdlib.h>

/* netCDF reads the variables' lengths one by one, gives an unlimited dimension the longest, and
   pads the others with NaN. A limited dimension has the length of its scale. So until the file is
   closed, a dimension scale that netCDF reads before its variables is given this maximum length. */
static const uint64_t LIMIT_WHILE_OPEN = (uint64_t)1 << 48;

/* A variable, or the scale of a dimension that has no coordinate. */
typedef struct {
    uint64_t header;   /* the object header's address; 0 unless the dataset grows */
    H5Extent extent;   /* as readers should see it */
    bool is_limited;   /* its maximum length is LIMIT_WHILE_OPEN */
    ChunkIndex *index; /* created by the first write */
} H5Growable;

typedef struct {
    OrderedFile ordered;
    hid_t file;
    LIST(hid_t) datasets;      /* by variable and then, once linked, by dimension */
    LIST(H5Growable) growable; /* indexed like `datasets` */
    bool is_linked;            /* the variables have their links and scales */
} H5Writer;

/* Ends a call that began with library_lock. */
static int end_call(const H5Writer *writer, bool ok) {
    library_unlock();
    return writer->ordered.error ? writer->ordered.error : ok ? 0 : FORMAT_DAMAGED;
}

static bool reserve_entries(H5Writer *writer, size_t count) {
    while (writer->datasets.count < count)
        if (!LIST_PUSH(writer->growable, (H5Growable){.extent.root = H5_NO_ADDRESS}) ||
            !LIST_PUSH(writer->datasets, H5I_INVALID_HID))
            return false;
    return true;
}

/* Opening */

static int dimension_of(const Schema *schema, size_t entry) {
    return entry < schema->variables.count ? schema->variables.at[entry].dimensions[0]
                                           : (int)(entry - schema->variables.count);
}

/* NULL for the entry of a dimension that has a coordinate. */
static const char *name_of(const Schema *schema, size_t entry) {
    if (entry < schema->variables.count) return schema->variables.at[entry].info.name;
    const char *name = schema->dimensions.at[dimension_of(schema, entry)].name;
    return schema_find_variable(schema, name) < 0 ? name : NULL;
}

static int64_t link_order(hid_t file, const char *name) {
    H5L_info_t link;
    return H5Lget_info(file, name, &link, H5P_DEFAULT) >= 0 ? link.corder : -1;
}

static bool is_first_scale(hid_t file, const Schema *schema, size_t entry) {
    const char *name = name_of(schema, entry);
    if (entry < schema->variables.count && !schema_is_coordinate(&schema->variables.at[entry]))
        return false;
    size_t first = 0;
    while (first < schema->variables.count &&
           dimension_of(schema, first) != dimension_of(schema, entry))
        first++;
    return first < schema->variables.count &&
           link_order(file, name) <= link_order(file, name_of(schema, first));
}

/* The library must have flushed the headers. */
static bool find_headers(H5Writer *writer, const Schema *schema) {
    for (size_t i = 0; i < writer->datasets.count; i++) {
        const char *name = name_of(schema, i);
        H5Growable *growable = &writer->growable.at[i];
        hobj_ref_t address = 0;
        if (!name || dimension_of(schema, i) < 0 ||
            schema->dimensions.at[dimension_of(schema, i)].length != DATASET_UNLIMITED)
            continue;
        if (H5Rcreate(&address, writer->file, name, H5R_OBJECT, H5I_INVALID_HID) < 0 ||
            h5_header_read(&writer->ordered, growable->header = address, &growable->extent))
            return false;
        growable->is_limited = is_first_scale(writer->file, schema, i);
    }
    return true;
}

/* A file from another program may reuse freed space, which OrderedFile does not allow for. */
static bool has_expected_layout(hid_t file) {
    hid_t list = H5Fget_create_plist(file);
    H5F_fspace_strategy_t strategy = H5F_FSPACE_STRATEGY_FSM_AGGR;
    unsigned k = 0;
    H5Pget_file_space_strategy(list, &strategy, NULL, NULL);
    H5Pget_istore_k(list, &k);
    H5Pclose(list);
    return strategy == H5F_FSPACE_STRATEGY_NONE && k == H5_INDEX_K;
}

static bool open_file(H5Writer *writer, const Schema *schema) {
    hid_t access = h5_create_access_list(&writer->ordered);
    writer->file =
        writer->is_linked ? H5Fopen("output", H5F_ACC_RDWR, access) : h5_create_file(access);
    H5Pclose(access);
    if (writer->file < 0 || !has_expected_layout(writer->file)) return false;
    ordered_file_begin(&writer->ordered);
    if (!writer->is_linked) return true;
    if (!reserve_entries(writer, schema->variables.count + schema->dimensions.count)) return false;
    for (size_t i = 0; i < schema->variables.count; i++)
        if ((writer->datasets.at[i] = H5Dopen2(writer->file, name_of(schema, i), H5P_DEFAULT)) < 0)
            return false;
    return find_headers(writer, schema);
}

static int start(DatasetStore *store, bool is_new) {
    H5Writer *writer = store->writer = calloc(1, sizeof *writer);
    if (!writer) return ENOMEM;
    writer->ordered.descriptor = store->descriptor;
    writer->is_linked = !is_new;
    library_lock();
    return end_call(writer, open_file(writer, &store->schema));
}

/* Writing */

static bool write_fixed(H5Writer *writer, hid_t *dataset, const SchemaVariable *variable,
                        const ChunkSegment *segment, const void *bytes) {
    hsize_t start[DATASET_MAX_RANK], extent[DATASET_MAX_RANK];
    if (*dataset < 0 && (*dataset = h5_create_variable(writer->file, variable)) < 0) return false;
    h5_sizes(start, segment->start);
    h5_sizes(extent, segment->extent);
    hid_t file_space = H5Dget_space(*dataset),
          memory_space = H5Screate_simple(variable->info.rank, extent, NULL);
    bool ok = h5_select(file_space, start, extent) &&
              H5Dwrite(*dataset, h5_type(variable->info.type), memory_space, file_space,
                       H5P_DEFAULT, bytes) >= 0;
    H5Sclose(memory_space);
    H5Sclose(file_space);
    return ok;
}

static int write_segment(DatasetStore *store, size_t entry, const ChunkSegment *segment,
                         const void *bytes, size_t size) {
    H5Writer *writer = store->writer;
    const SchemaVariable *variable = &store->schema.variables.at[entry];
    if (!reserve_entries(writer, entry + 1)) return ENOMEM;
    if (!variable->grows) {
        library_lock();
        return end_call(writer,
                        write_fixed(writer, &writer->datasets.at[entry], variable, segment, bytes));
    }
    H5Growable *growable = &writer->growable.at[entry];
    int error = growable->index ? 0
                                : h5_index_open(&growable->index, &writer->ordered, variable,
                                                growable->extent.root, growable->extent.length);
    return error ? error : h5_index_write(growable->index, variable, segment, bytes, size);
}

/* Committing */

/* Must also follow any write of a header by the library, whose own copy of the extent is stale. */
static bool queue_headers(H5Writer *writer) {
    for (size_t i = 0; i < writer->growable.count; i++) {
        const H5Growable *growable = &writer->growable.at[i];
        if (growable->header &&
            h5_header_write(&writer->ordered, growable->header, growable->extent))
            return false;
    }
    return true;
}

static void update_lengths(H5Writer *writer, const Schema *schema) {
    for (size_t i = 0; i < writer->growable.count; i++) {
        H5Growable *growable = &writer->growable.at[i];
        if (growable->is_limited) growable->extent.max_length = LIMIT_WHILE_OPEN;
        if (i < schema->variables.count)
            growable->extent.length = schema->variables.at[i].info.shape[0];
        else if (growable->is_limited)
            growable->extent.length = schema_common_length(schema, dimension_of(schema, i), false);
    }
}

static bool publish(H5Writer *writer, const DatasetStore *store) {
    OrderedFile *ordered = &writer->ordered;
    return queue_headers(writer) &&
           (ordered->used == ordered->committed || !h5_header_write_end(ordered)) &&
           !ordered_file_commit(ordered, !store->is_last_commit);
}

static bool link_variables(H5Writer *writer, const Schema *schema) {
    if (writer->is_linked) return true;
    writer->is_linked = true;
    return reserve_entries(writer, schema->variables.count + schema->dimensions.count) &&
           h5_create_variables(writer->file, &writer->ordered, schema, writer->datasets.at) &&
           h5_link_variables(writer->file, schema, writer->datasets.at) &&
           H5Fflush(writer->file, H5F_SCOPE_LOCAL) >= 0 && find_headers(writer, schema);
}

/* Commits twice, so that the chunks are in their indexes before any length includes them. */
static bool publish_values(H5Writer *writer, const DatasetStore *store) {
    for (H5Growable *growable = writer->growable.at;
         growable < writer->growable.at + writer->growable.count; growable++)
        if (growable->index) growable->extent.root = h5_index_flush(growable->index);
    if (!publish(writer, store)) return false;
    update_lengths(writer, &store->schema);
    return publish(writer, store);
}

static bool publish_attributes(H5Writer *writer, const DatasetStore *store) {
    const Schema *schema = &store->schema;
    for (size_t i = 0; i < schema->variables.count; i++)
        if (!h5_write_changed(writer->datasets.at[i], &schema->variables.at[i].attributes,
                              store->is_netcdf))
            return false;
    return h5_write_changed(writer->file, &schema->attributes, store->is_netcdf) &&
           H5Fflush(writer->file, H5F_SCOPE_LOCAL) >= 0 && publish(writer, store);
}

/* Attributes are written after the data, so that the file is never marked complete too early. */
static int commit(DatasetStore *store) {
    H5Writer *writer = store->writer;
    library_lock();
    return end_call(writer, link_variables(writer, &store->schema) &&
                                publish_values(writer, store) &&
                                (!schema_attributes_changed(&store->schema) ||
                                 publish_attributes(writer, store)));
}

/* Truncating and closing */

static void drop_indexes(H5Writer *writer) {
    for (size_t i = 0; i < writer->growable.count; i++) {
        h5_index_free(writer->growable.at[i].index);
        writer->growable.at[i].index = NULL;
    }
}

/* Only the lengths change. The next write makes a new index, without the chunks past them. */
static int truncate_variables(DatasetStore *store) {
    H5Writer *writer = store->writer;
    drop_indexes(writer);
    update_lengths(writer, &store->schema);
    return queue_headers(writer) ? ordered_file_commit_headers(&writer->ordered) : FORMAT_DAMAGED;
}

/* This closes the variables, too. */
static void close_file(H5Writer *writer) {
    if (writer->file >= 0) H5Fclose(writer->file);
    writer->file = H5I_INVALID_HID;
}

static void abandon_file(H5Writer *writer) {
    writer->ordered.defers_data = true;
    close_file(writer);
    drop_indexes(writer);
    ordered_file_rollback(&writer->ordered);
}

static int revert(DatasetStore *store) {
    H5Writer *writer = store->writer;
    library_lock();
    abandon_file(writer);
    return end_call(writer, open_file(writer, &store->schema));
}

/* Leaves the scales as netCDF would: unlimited, and empty if they are not variables. */
static int finish(H5Writer *writer, const Schema *schema) {
    close_file(writer);
    for (size_t i = 0; i < writer->growable.count; i++) {
        writer->growable.at[i].extent.max_length = H5S_UNLIMITED;
        if (i >= schema->variables.count) writer->growable.at[i].extent.length = 0;
    }
    writer->ordered.advertised_end = writer->ordered.used;
    int error = queue_headers(writer) ? h5_header_write_end(&writer->ordered) : FORMAT_DAMAGED;
    return error ? error : ordered_file_finish(&writer->ordered);
}

static int stop(DatasetStore *store, bool is_clean) {
    H5Writer *writer = store->writer;
    library_lock();
    int error = is_clean ? finish(writer, &store->schema) : 0;
    abandon_file(writer);
    library_unlock();
    free(writer->datasets.at);
    free(writer->growable.at);
    free(writer);
    store->writer = NULL;
    return error;
}

const DatasetFormat FORMAT_HDF5 = {.series_items = 1024,
                                   .row_items = 32768,
                                   .load = h5_load,
                                   .read = h5_read,
                                   .start = start,
                                   .write = write_segment,
                                   .commit = commit,
                                   .truncate = truncate_variables,
                                   .revert = revert,
                                   .stop = stop};
