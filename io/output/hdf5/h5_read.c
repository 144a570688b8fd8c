/* h5_read.c: reads an HDF5 file's schema and values. Each call reopens the file, since HDF5's
   caches go stale while the file is being written. */
#include "io/output/hdf5/h5.h"

#include "io/util/library_lock.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char name[NAME_MAX + 2]; /* a longer name, truncated to fit, is still refused */
    hid_t dataset;
    int rank, dimension; /* `dimension` is -1 unless the dataset is a scale */
    hsize_t shape[DATASET_MAX_RANK], max_shape[DATASET_MAX_RANK];
} H5Entry;

static hid_t open_file(OrderedFile *ordered) {
    hid_t access = h5_create_access_list(ordered), file = H5Fopen("output", H5F_ACC_RDONLY, access);
    H5Pclose(access);
    return file;
}

static bool open_entry(H5Entry *entry, hid_t file, size_t index) {
    if (H5Lget_name_by_idx(file, ".", H5_INDEX_CRT_ORDER, H5_ITER_INC, index, entry->name,
                           sizeof entry->name, H5P_DEFAULT) < 0)
        return false;
    entry->dataset = H5Dopen2(file, entry->name, H5P_DEFAULT);
    hid_t space = H5Dget_space(entry->dataset);
    entry->rank = H5Sget_simple_extent_ndims(space);
    bool ok = entry->rank >= 0 && entry->rank <= DATASET_MAX_RANK &&
              H5Sget_simple_extent_dims(space, entry->shape, entry->max_shape) >= 0;
    H5Sclose(space);
    entry->dimension = -1;
    return ok && (H5Aexists(entry->dataset, H5_DIMENSION_ID) <= 0 ||
                  h5_read_ids(entry->dataset, H5_DIMENSION_ID, 1, &entry->dimension));
}

static bool load_dimensions(Schema *schema, const H5Entry *entries, size_t count) {
    for (int id = 0;; id++) {
        size_t i = 0;
        while (i < count && entries[i].dimension != id) i++;
        if (i == count) return true;
        size_t length =
            entries[i].max_shape[0] > entries[i].shape[0] ? DATASET_UNLIMITED : entries[i].shape[0];
        if (schema_add_dimension(schema, entries[i].name, length)) return false;
    }
}

static bool find_type(hid_t dataset, DatasetType *out) {
    hid_t type = H5Dget_type(dataset);
    int found = DATASET_DOUBLE;
    while (found >= 0 && H5Tequal(type, h5_type((DatasetType)found)) <= 0) found--;
    H5Tclose(type);
    if (found >= 0) *out = (DatasetType)found;
    return found >= 0;
}

static bool load_storage(SchemaVariable *variable, hid_t dataset) {
    hid_t list = H5Dget_create_plist(dataset);
    hsize_t chunk[DATASET_MAX_RANK] = {0};
    unsigned level = 0;
    int filters = H5Pget_nfilters(list);
    bool ok = H5Pget_chunk(list, DATASET_MAX_RANK, chunk) == variable->info.rank &&
              (filters == 0 || (filters == 2 &&
                                H5Pget_filter_by_id2(list, H5Z_FILTER_DEFLATE, NULL, &(size_t){1},
                                                     &level, 0, NULL, NULL) >= 0 &&
                                level >= 1 && level <= 9));
    H5Pclose(list);
    variable->compression = (int)level;
    for (int d = 0; d < variable->info.rank; d++) variable->chunk[d] = chunk[d];
    return ok && chunk_is_usable(variable);
}

static bool load_variable(Schema *schema, const H5Entry *entry) {
    if (entry->rank && H5Aexists(entry->dataset, H5_DIMENSION_IDS) <= 0)
        return entry->dimension >= 0;
    int dimensions[DATASET_MAX_RANK];
    DatasetType type = DATASET_INT8;
    if (!find_type(entry->dataset, &type) ||
        (entry->rank && !h5_read_ids(entry->dataset, H5_DIMENSION_IDS, entry->rank, dimensions)) ||
        schema_add_variable(schema, entry->name, type, entry->rank, dimensions))
        return false;
    SchemaVariable *variable = &schema->variables.at[schema->variables.count - 1];
    if (variable->grows) variable->info.shape[0] = entry->shape[0];
    else chunk_choose(variable, 0);
    for (int d = 0; d < entry->rank; d++)
        if (variable->info.shape[d] != entry->shape[d]) return false;
    return (!variable->grows || load_storage(variable, entry->dataset)) &&
           h5_read_attributes(entry->dataset, &variable->attributes);
}

/* Closing the file closes the entries' datasets. */
static bool load_schema(Schema *schema, hid_t file) {
    H5G_info_t group;
    if (H5Gget_info(file, &group) < 0 || !h5_read_attributes(file, &schema->attributes))
        return false;
    H5Entry *entries = calloc(group.nlinks + 1, sizeof *entries);
    bool ok = entries != NULL;
    for (size_t i = 0; ok && i < group.nlinks; i++) ok = open_entry(&entries[i], file, i);
    ok = ok && load_dimensions(schema, entries, group.nlinks);
    for (size_t i = 0; ok && i < group.nlinks; i++) ok = load_variable(schema, &entries[i]);
    free(entries);
    return ok;
}

static int end_call(OrderedFile *ordered, hid_t file, bool ok) {
    if (file >= 0) H5Fclose(file);
    library_unlock();
    return ok ? 0 : ordered->error ? ordered->error : FORMAT_DAMAGED;
}

int h5_load(DatasetStore *store) {
    OrderedFile ordered = {.descriptor = store->descriptor};
    library_lock();
    hid_t file = open_file(&ordered);
    return end_call(&ordered, file, file >= 0 && load_schema(&store->schema, file));
}

int h5_read(const DatasetStore *store, const SchemaVariable *variable, size_t first, size_t count,
            void *values) {
    OrderedFile ordered = {.descriptor = store->descriptor};
    hsize_t start[DATASET_MAX_RANK] = {first}, extent[DATASET_MAX_RANK];
    h5_sizes(extent, variable->info.shape);
    extent[0] = count;
    library_lock();
    hid_t file = open_file(&ordered), dataset = H5Dopen2(file, variable->info.name, H5P_DEFAULT);
    hid_t file_space = H5Dget_space(dataset),
          memory_space = H5Screate_simple(variable->info.rank, extent, NULL);
    bool ok = h5_select(file_space, start, extent) &&
              H5Dread(dataset, h5_type(variable->info.type), memory_space, file_space, H5P_DEFAULT,
                      values) >= 0;
    H5Sclose(memory_space);
    H5Sclose(file_space);
    return end_call(&ordered, file, ok);
}
