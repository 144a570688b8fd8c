/* h5_define.c: lays out a new HDF5 file as netCDF would, but with object headers of version 1.
   These have no checksum, so a length can change while a reader is reading it. */
#include "io/output/hdf5/h5.h"

#include <hdf5_hl.h>
#include <math.h>
#include <stdio.h>

/* HDF5 sizes the root group's header for the links that it expects. This estimate leaves space for
   some 200 attributes, which can then change in one write, without a new allocation. */
enum { ROOT_LINKS = 8, ROOT_NAME_BYTES = 2000 };

hid_t h5_create_file(hid_t access) {
    hid_t list = H5Pcreate(H5P_FILE_CREATE);
    bool ok =
        H5Pset_link_creation_order(list, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED) >= 0 &&
        H5Pset_est_link_info(list, ROOT_LINKS, ROOT_NAME_BYTES) >= 0 &&
        H5Pset_obj_track_times(list, false) >= 0 &&
        H5Pset_file_space_strategy(list, H5F_FSPACE_STRATEGY_NONE, false, 1) >= 0;
    hid_t file = ok ? H5Fcreate("output", H5F_ACC_TRUNC, list, access) : H5I_INVALID_HID;
    H5Pclose(list);
    return file;
}

static bool choose_storage(hid_t list, const SchemaVariable *variable) {
    /* Filling would write everything twice. */
    if (H5Pset_obj_track_times(list, false) < 0 || H5Pset_fill_time(list, H5D_FILL_TIME_NEVER) < 0)
        return false;
    if (!variable->grows) return true;
    /* netCDF uses the fill value to pad a variable that is shorter than its dimension. */
    bool is_real = variable->info.type == DATASET_FLOAT || variable->info.type == DATASET_DOUBLE;
    if (is_real && H5Pset_fill_value(list, H5T_NATIVE_DOUBLE, &(double){NAN}) < 0) return false;
    hsize_t chunk[DATASET_MAX_RANK];
    h5_sizes(chunk, variable->chunk);
    if (H5Pset_chunk(list, variable->info.rank, chunk) < 0) return false;
    return !variable->compression || (H5Pset_shuffle(list) >= 0 &&
                                      H5Pset_deflate(list, (unsigned)variable->compression) >= 0);
}

hid_t h5_create_variable(hid_t file, const SchemaVariable *variable) {
    hsize_t shape[DATASET_MAX_RANK], max_shape[DATASET_MAX_RANK];
    h5_sizes(shape, variable->info.shape);
    h5_sizes(max_shape, variable->info.shape);
    if (variable->grows) shape[0] = 0, max_shape[0] = H5S_UNLIMITED;
    hid_t space = H5Screate_simple(variable->info.rank, shape, max_shape);
    hid_t list = H5Pcreate(H5P_DATASET_CREATE), dataset = H5I_INVALID_HID;
    if (choose_storage(list, variable))
        dataset = H5Dcreate_anon(file, h5_type(variable->info.type), space, list, H5P_DEFAULT);
    H5Pclose(list);
    H5Sclose(space);
    return dataset;
}

static bool create_along(hid_t file, const Schema *schema, int dimension, bool coordinate,
                         hid_t *datasets) {
    for (size_t i = 0; i < schema->variables.count; i++) {
        const SchemaVariable *variable = &schema->variables.at[i];
        if (datasets[i] < 0 && variable->dimensions[0] == dimension &&
            schema_is_coordinate(variable) == coordinate &&
            (datasets[i] = h5_create_variable(file, variable)) < 0)
            return false;
    }
    return true;
}

static bool create_bare_scale(hid_t file, const Schema *schema, int index, hid_t *datasets) {
    const SchemaDimension *dimension = &schema->dimensions.at[index];
    SchemaVariable bare = {.info = {.type = DATASET_FLOAT, .rank = 1, .shape = {dimension->length}},
                           .chunk = {1},
                           .grows = dimension->length == DATASET_UNLIMITED};
    return schema_find_variable(schema, dimension->name) >= 0 ||
           (datasets[schema->variables.count + (size_t)index] = h5_create_variable(file, &bare)) >=
               0;
}

/* The object headers are adjacent, so that one write changes all lengths. A kill can still tear
   that write between pages, which hold 15 headers each. So the headers of an unlimited dimension
   start on a page and end with its scale, and the first dimension comes last. */
bool h5_create_variables(hid_t file, OrderedFile *ordered, const Schema *schema, hid_t *datasets) {
    for (int d = (int)schema->dimensions.count - 1; d >= 0; d--) {
        if (schema->dimensions.at[d].length == DATASET_UNLIMITED)
            ordered_file_align_to_page(ordered);
        if (!create_along(file, schema, d, false, datasets) ||
            !create_along(file, schema, d, true, datasets) ||
            !create_bare_scale(file, schema, d, datasets))
            return false;
    }
    return create_along(file, schema, -1, false, datasets); /* the scalars */
}

static bool attach(hid_t scale, int dimension, const Schema *schema, const hid_t *datasets) {
    for (size_t i = 0; i < schema->variables.count; i++) {
        const SchemaVariable *variable = &schema->variables.at[i];
        for (int d = 0; d < variable->info.rank; d++)
            if (variable->dimensions[d] == dimension && datasets[i] != scale &&
                H5DSattach_scale(datasets[i], scale, (unsigned)d) < 0)
                return false;
    }
    return h5_write_ids(scale, H5_DIMENSION_ID, 0, &dimension);
}

static bool link_bare_scale(hid_t file, int index, const Schema *schema, const hid_t *datasets) {
    const char *name = schema->dimensions.at[index].name;
    hid_t scale = datasets[schema->variables.count + (size_t)index];
    return scale < 0 || H5Lexists(file, name, H5P_DEFAULT) > 0 ||
           H5Olink(scale, file, name, H5P_DEFAULT, H5P_DEFAULT) >= 0;
}

static bool add_scale(hid_t file, int index, const Schema *schema, const hid_t *datasets) {
    const SchemaDimension *dimension = &schema->dimensions.at[index];
    int coordinate = schema_find_variable(schema, dimension->name);
    hid_t scale =
        datasets[coordinate >= 0 ? (size_t)coordinate : schema->variables.count + (size_t)index];
    char bare[sizeof H5_BARE_DIMENSION + 20];
    snprintf(bare, sizeof bare, H5_BARE_DIMENSION "%10zu", dimension->length);
    return link_bare_scale(file, index, schema, datasets) &&
           H5DSset_scale(scale, coordinate >= 0 ? dimension->name : bare) >= 0 &&
           attach(scale, index, schema, datasets);
}

/* netCDF reads the headers in the order of their links. A scale is linked before its variables, so
   that a reader of a growing file finds no variable shorter than its scale. */
bool h5_link_variables(hid_t file, const Schema *schema, const hid_t *datasets) {
    for (size_t i = 0; i < schema->variables.count; i++) {
        const SchemaVariable *variable = &schema->variables.at[i];
        int rank = variable->info.rank;
        if ((rank && !link_bare_scale(file, variable->dimensions[0], schema, datasets)) ||
            H5Olink(datasets[i], file, variable->info.name, H5P_DEFAULT, H5P_DEFAULT) < 0 ||
            (rank && !h5_write_ids(datasets[i], H5_DIMENSION_IDS, rank, variable->dimensions)))
            return false;
    }
    for (size_t i = 0; i < schema->dimensions.count; i++)
        if (!add_scale(file, (int)i, schema, datasets)) return false;
    return true;
}
