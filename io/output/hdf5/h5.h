/* h5.h: the shared interface of the files that implement HDF5 output, which is also valid netCDF-4.
   All functions but h5_load and h5_read are called under library_lock. */
#pragma once

#include "io/output/format/format.h"
#include "io/output/hdf5/ordered_file.h"

#include <hdf5.h>

/* netCDF-4's conventions: the attribute with a dimension's id, the attribute with the ids of a
   variable's dimensions, and the NAME of a dimension scale that is not a variable. */
#define H5_DIMENSION_ID "_Netcdf4Dimid"
#define H5_DIMENSION_IDS "_Netcdf4Coordinates"
#define H5_BARE_DIMENSION "This is a netCDF dimension but not a netCDF variable."

/* h5_driver.c: a file access property list that directs I/O to `ordered`. The caller closes it. */
hid_t h5_create_access_list(OrderedFile *ordered);

/* h5_attributes.c */
hid_t h5_type(DatasetType type);
bool h5_write_ids(hid_t object, const char *name, int count, const int *ids); /* 0: a scalar */
bool h5_read_ids(hid_t object, const char *name, int count, int *ids);
bool h5_write_changed(hid_t object, const AttributeList *attributes, bool prefers_characters);
bool h5_read_attributes(hid_t object, AttributeList *attributes);

/* h5_define.c. `datasets` has an entry for each variable, and then one for each dimension, which is
   used if the dimension has no coordinate. An entry is negative until its dataset is created. */
hid_t h5_create_file(hid_t access);
hid_t h5_create_variable(hid_t file, const SchemaVariable *variable);
bool h5_create_variables(hid_t file, OrderedFile *ordered, const Schema *schema, hid_t *datasets);
bool h5_link_variables(hid_t file, const Schema *schema, const hid_t *datasets);

/* h5_read.c */
int h5_load(DatasetStore *store);
int h5_read(const DatasetStore *store, const SchemaVariable *variable, size_t first, size_t count,
            void *values);

/* h5_write.c */
extern const DatasetFormat FORMAT_HDF5;

/* Selects a block, or the one value of a scalar. */
static inline bool h5_select(hid_t space, const hsize_t *start, const hsize_t *extent) {
    return H5Sget_simple_extent_ndims(space) == 0 ||
           H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, extent, NULL) >= 0;
}

static inline void h5_sizes(hsize_t out[DATASET_MAX_RANK], const size_t sizes[DATASET_MAX_RANK]) {
    for (int d = 0; d < DATASET_MAX_RANK; d++) out[d] = sizes[d];
}
