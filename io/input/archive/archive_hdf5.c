/* archive_hdf5.c: reads HDF5, and netCDF-4, which is HDF5 with dimension scales.

   netCDF-C cannot be used for both: it hides h5py's booleans, merges dimensions of equal length,
   and refuses a whole file for one broken link. */
#include "io/input/archive/archive_formats.h"
#include "io/input/archive/packing.h"

#include <hdf5.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The chunk cache. A chunk often spans several times, and would otherwise be decompressed for
   each. */
enum { CACHE_BYTES = 32 << 20, CACHE_SLOTS = 1009 };

/* A string of variable length is cut or padded to this, which is enough for a date. */
enum { MAX_STRING_LENGTH = 64 };

/* netCDF-4 gives a variable this prefix if it is named like a dimension, but is not its
   coordinate. */
#define HIDDEN "_nc4_non_coord_"

typedef struct {
    hid_t file, dataset;
    const ArchiveArray *array; /* whose dataset is open, or NULL */
} Hdf5Input;

/* References to an array, and to the first scale of each of its dimensions; 0 for none. */
typedef struct {
    hobj_ref_t self, scales[ARRAY_MAX_RANK];
} ScaleReferences;

typedef struct {
    Archive *archive;
    LIST(ScaleReferences) references; /* by array */
    ArchiveArray *owner;              /* of the attributes that are being listed */
    ScaleReferences *scales;          /* its references */
    bool ok;                          /* false if out of memory */
} Hdf5Listing;

static ArrayKind kind_of(hid_t type) {
    H5T_class_t class = H5Tget_class(type);
    if (class == H5T_FLOAT) return ARRAY_FLOAT;
    if (class != H5T_INTEGER && class != H5T_ENUM) return ARRAY_NOT_NUMBERS;
    return H5Tget_sign(type) == H5T_SGN_NONE ? ARRAY_UNSIGNED : ARRAY_SIGNED;
}

/* Attributes. An unreadable attribute is skipped; false means that memory ran out. */

static hssize_t count_items(hid_t attribute) {
    hid_t space = H5Aget_space(attribute);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    H5Sclose(space);
    return count;
}

static bool list_text(ArchiveArray *array, const char *name, hid_t attribute, hid_t type) {
    char *text = NULL;
    if (H5Tis_variable_str(type) > 0) {
        bool ok = H5Aread(attribute, type, &text) < 0 || !text ||
                  archive_add_text(array, name, text, strlen(text));
        H5free_memory(text);
        return ok;
    }
    size_t length = H5Tget_size(type);
    bool ok = (text = malloc(length + 1)) &&
              (H5Aread(attribute, type, text) < 0 || archive_add_text(array, name, text, length));
    free(text);
    return ok;
}

static bool list_labels(ArchiveArray *array, hid_t attribute, hid_t type) {
    char *labels[ARRAY_MAX_RANK] = {0};
    if (H5Tis_variable_str(type) <= 0 || H5Aread(attribute, type, labels) < 0) return true;
    bool ok = true;
    for (int d = 0; d < array->rank; d++) {
        if (ok && labels[d] && *labels[d]) ok = (array->dimensions[d] = strdup(labels[d])) != NULL;
        H5free_memory(labels[d]);
    }
    return ok;
}

static void list_scales(ScaleReferences *references, int rank, hid_t attribute) {
    hvl_t lists[ARRAY_MAX_RANK] = {0};
    hid_t type = H5Tvlen_create(H5T_STD_REF_OBJ);
    bool ok = H5Aread(attribute, type, lists) >= 0;
    for (int d = 0; ok && d < rank; d++) {
        if (lists[d].len > 0) references->scales[d] = *(hobj_ref_t *)lists[d].p;
        H5free_memory(lists[d].p);
    }
    H5Tclose(type);
}

static bool list_value(ArchiveArray *array, ScaleReferences *references, const char *name,
                       hid_t attribute, hid_t type) {
    hssize_t count = count_items(attribute);
    if (strcmp(name, "DIMENSION_LIST") == 0) {
        if (count == array->rank) list_scales(references, array->rank, attribute);
        return true;
    }
    if (strcmp(name, "DIMENSION_LABELS") == 0)
        return count != array->rank || list_labels(array, attribute, type);
    if (H5Tget_class(type) == H5T_STRING)
        return count != 1 || list_text(array, name, attribute, type);
    if (!kind_of(type) || count < 1 || count > ATTRIBUTE_MAX_NUMBERS) return true;
    ArchiveAttribute numbers = {.count = (int)count, .is_float = kind_of(type) == ARRAY_FLOAT};
    return H5Aread(attribute, H5T_NATIVE_DOUBLE, numbers.numbers) < 0 ||
           archive_add_numbers(array, name, numbers);
}

static herr_t visit_attribute(hid_t dataset, const char *name, const H5A_info_t *info, void *data) {
    (void)info;
    Hdf5Listing *listing = data;

    hid_t attribute = H5Aopen(dataset, name, H5P_DEFAULT), type = H5Aget_type(attribute);
    listing->ok = list_value(listing->owner, listing->scales, name, attribute, type);
    H5Tclose(type);
    H5Aclose(attribute);
    return listing->ok ? 0 : -1;
}

static void list_attributes(Hdf5Listing *listing, hid_t object, ArchiveArray *owner,
                            ScaleReferences *scales) {
    listing->owner = owner;
    listing->scales = scales;
    H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, visit_attribute, listing);
}

/* Arrays */

static void list_shape(ArchiveArray *array, hid_t dataset) {
    hid_t space = H5Dget_space(dataset), type = H5Dget_type(dataset);
    hsize_t shape[H5S_MAX_RANK];
    int rank = H5Sget_simple_extent_dims(space, shape, NULL);
    if (rank >= 0 && rank <= ARRAY_MAX_RANK && H5Sget_simple_extent_type(space) != H5S_NULL) {
        array->kind = kind_of(type);
        array->item_bytes = (int)H5Tget_size(type);
        array->rank = rank;
        for (int d = 0; d < rank; d++) array->shape[d] = shape[d];
    }
    H5Tclose(type);
    H5Sclose(space);
}

/* netCDF's characters are strings of length one. Longer strings gain a dimension. */
static void list_characters(ArchiveArray *array, hid_t dataset) {
    hid_t type = H5Dget_type(dataset);
    bool is_listed = array->item_bytes > 0 && array->rank < ARRAY_MAX_RANK;
    if (is_listed && H5Tget_class(type) == H5T_STRING) {
        size_t length = H5Tis_variable_str(type) > 0 ? MAX_STRING_LENGTH : H5Tget_size(type);
        if (length > 1) array->shape[array->rank++] = length;
        array->is_text = array->rank > 0;
    }
    H5Tclose(type);
}

static void list_storage(ArchiveArray *array, hid_t dataset) {
    hid_t properties = H5Dget_create_plist(dataset);
    hsize_t chunk[ARRAY_MAX_RANK] = {0};
    if (H5Pget_layout(properties) == H5D_CHUNKED &&
        H5Pget_chunk(properties, array->rank, chunk) > 0)
        array->chunk_depth = chunk[0];
    if (array->chunk_depth && H5Pget_nfilters(properties) > 0) {
        array->chunk_bytes = (size_t)array->item_bytes;
        for (int d = 0; d < array->rank; d++) array->chunk_bytes *= chunk[d];
    }
    double fill = 0;
    array->has_default_fill = H5Pget_fill_value(properties, H5T_NATIVE_DOUBLE, &fill) >= 0 &&
                              fill == packing_default_fill(array);
    H5Pclose(properties);
}

static void strip_hidden_prefix(ArchiveArray *array) {
    char *base = array->name + (archive_base_name(array->name) - array->name);
    if (strncmp(base, HIDDEN, strlen(HIDDEN)) != 0) return;
    memmove(base, base + strlen(HIDDEN), strlen(base) - strlen(HIDDEN) + 1);
}

static bool list_array(Hdf5Listing *listing, hid_t file, const char *name, hid_t dataset) {
    ScaleReferences references = {0};
    H5Rcreate(&references.self, file, name, H5R_OBJECT, -1);
    ArchiveArray *array = archive_add_array(listing->archive, name);
    if (!array || !LIST_PUSH(listing->references, references)) return false;
    strip_hidden_prefix(array);
    list_shape(array, dataset);
    if (array->kind) list_storage(array, dataset);
    list_attributes(listing, dataset, array,
                    &listing->references.at[listing->references.count - 1]);
    list_characters(array, dataset);
    array->is_placeholder =
        strstr(archive_attribute_text(array, "NAME"), "but not a netCDF variable") != NULL;
    return listing->ok;
}

static herr_t visit_link(hid_t file, const char *name, const H5L_info_t *info, void *data) {
    (void)info;
    Hdf5Listing *listing = data;
    hid_t object = H5Oopen(file, name, H5P_DEFAULT);
    if (object < 0) return 0;
    if (H5Iget_type(object) == H5I_DATASET) listing->ok = list_array(listing, file, name, object);
    H5Oclose(object);
    return listing->ok ? 0 : -1;
}

/* A dimension is named after its scale, and a scale is its own dimension. */
static bool name_dimension(const Hdf5Listing *listing, size_t index, int d) {
    ArchiveArray *arrays = listing->archive->arrays.at, *array = &arrays[index];
    hobj_ref_t scale = listing->references.at[index].scales[d];
    bool is_scale =
        d == 0 && strcmp(archive_attribute_text(array, "CLASS"), "DIMENSION_SCALE") == 0;
    const char *name = is_scale ? array->name : NULL;
    for (size_t i = 0; !name && scale && i < listing->references.count; i++)
        if (listing->references.at[i].self == scale) name = arrays[i].name;
    if (!name) return true;
    free(array->dimensions[d]);
    return (array->dimensions[d] = strdup(name)) != NULL;
}

static bool open_hdf5(Archive *archive, const char *path, Diag *diag) {
    Hdf5Input *state = archive->state = calloc(1, sizeof *state);
    if (!state) return diag_no_memory(diag);
    Hdf5Listing listing = {.archive = archive, .ok = true};
    state->file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    bool is_intact = state->file >= 0 &&
                     H5Lvisit(state->file, H5_INDEX_NAME, H5_ITER_INC, visit_link, &listing) >= 0;
    ScaleReferences none = {0};
    if (is_intact) list_attributes(&listing, state->file, &archive->globals, &none);
    for (size_t i = 0; listing.ok && i < listing.references.count; i++)
        for (int d = 0; listing.ok && d < archive->arrays.at[i].rank; d++)
            listing.ok = name_dimension(&listing, i, d);
    free(listing.references.at);
    if (!listing.ok) return diag_no_memory(diag);
    return is_intact ||
           archive_refuse(archive, diag, "the file is damaged, cut short, or still being written");
}

/* Reading */

/* An array of three dimensions or more is read one index of the first at a time, so the cache need
   hold only the chunks across the others. */
static size_t cache_bytes(const ArchiveArray *array) {
    double bytes = array->item_bytes;
    for (int d = 1; d < array->rank; d++) bytes *= (double)array->shape[d];
    bytes = 2 * fmax(bytes * (double)array->chunk_depth, (double)array->chunk_bytes);
    return array->rank < 3 ? CACHE_BYTES
                           : (size_t)fmin(fmax(bytes, CACHE_BYTES / 8.0), CACHE_BYTES);
}

static bool open_dataset(Hdf5Input *state, const ArchiveArray *array) {
    if (state->array == array) return true;
    const char *base = archive_base_name(array->name);
    char *hidden = NULL;
    if (asprintf(&hidden, "%.*s" HIDDEN "%s", (int)(base - array->name), array->name, base) < 0)
        return false;
    const char *name = H5Lexists(state->file, hidden, H5P_DEFAULT) > 0 ? hidden : array->name;
    if (state->array) H5Dclose(state->dataset);
    hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, CACHE_SLOTS, cache_bytes(array), H5D_CHUNK_CACHE_W0_DEFAULT);
    state->dataset = H5Dopen2(state->file, name, access);
    state->array = array;
    H5Pclose(access);
    free(hidden);
    return true;
}

static bool refuse_reading(const Archive *archive, const Hdf5Input *state, Diag *diag) {
    hid_t properties = H5Dget_create_plist(state->dataset);
    char name[32] = "";
    H5Z_filter_t missing_filter = 0;
    for (int i = 0; !missing_filter && i < H5Pget_nfilters(properties); i++) {
        H5Z_filter_t filter =
            H5Pget_filter2(properties, (unsigned)i, NULL, NULL, NULL, sizeof name, name, NULL);
        if (H5Zfilter_avail(filter) <= 0) missing_filter = filter;
    }
    H5Pclose(properties);
    archive_refuse(archive, diag, "cannot read '%s': ", state->array->name);
    if (!missing_filter) return diag_append(diag, "the file is damaged");
    return diag_append(diag,
                       "it is compressed with filter %d, '%s', which this HDF5 lacks; save it "
                       "with gzip, or set HDF5_PLUGIN_PATH",
                       missing_filter, name);
}

/* Gives `length` characters of each selected string, from the one numbered `first`. */
static bool read_strings(hid_t dataset, hid_t from, hid_t to, size_t first, size_t length,
                         double *codes) {
    hid_t type = H5Dget_type(dataset);
    bool is_variable = H5Tis_variable_str(type) > 0;
    size_t count = (size_t)H5Sget_select_npoints(to), size = H5Tget_size(type);
    void *items = calloc(count, size);
    bool ok = items && H5Dread(dataset, type, to, from, H5P_DEFAULT, items) >= 0;
    for (size_t i = 0; ok && i < count; i++) {
        char *text = is_variable ? ((char **)items)[i] : (char *)items + i * size;
        size_t end = !text ? 0 : is_variable ? strlen(text) : size;
        for (size_t k = first; k < first + length; k++)
            *codes++ = k < end ? (unsigned char)text[k] : 0;
        if (is_variable) H5free_memory(text);
    }
    free(items);
    H5Tclose(type);
    return ok;
}

static bool read_hdf5(Archive *archive, const ArchiveArray *array, const size_t *start,
                      const size_t *count, double *values, Diag *diag) {
    Hdf5Input *state = archive->state;
    if (!open_dataset(state, array)) return diag_no_memory(diag);
    hsize_t offset[ARRAY_MAX_RANK], extent[ARRAY_MAX_RANK];
    for (int d = 0; d < array->rank; d++) {
        offset[d] = start[d];
        extent[d] = count[d];
    }
    hid_t from = H5Dget_space(state->dataset);
    int rank = array->rank - (array->is_text && array->item_bytes > 1);
    hid_t to = H5Screate_simple(rank, extent, NULL);
    size_t first = rank < array->rank ? start[rank] : 0,
           length = rank < array->rank ? count[rank] : 1;
    bool ok =
        (rank == 0 || H5Sselect_hyperslab(from, H5S_SELECT_SET, offset, NULL, extent, NULL) >= 0) &&
        (array->is_text
             ? read_strings(state->dataset, from, to, first, length, values)
             : H5Dread(state->dataset, H5T_NATIVE_DOUBLE, to, from, H5P_DEFAULT, values) >= 0);
    H5Sclose(to);
    H5Sclose(from);
    return ok || refuse_reading(archive, state, diag);
}

static void close_hdf5(void *data) {
    Hdf5Input *state = data;
    if (state->array) H5Dclose(state->dataset);
    if (state->file >= 0) H5Fclose(state->file);
    free(state);
}

const ArchiveFormat ARCHIVE_HDF5 = {true, open_hdf5, read_hdf5, close_hdf5};
