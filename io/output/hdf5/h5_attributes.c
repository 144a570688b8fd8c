/* h5_attributes.c: writes and reads HDF5's attributes, in the types that netCDF knows. */
#include "io/output/hdf5/h5.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_CHARACTERS = 512 }; /* fixed-length strings lie in the header, others in a heap */

hid_t h5_type(DatasetType type) {
    if (type == DATASET_CHAR) return H5T_C_S1;
    if (type == DATASET_INT8) return H5T_NATIVE_INT8;
    if (type == DATASET_INT64) return H5T_NATIVE_INT64;
    return type == DATASET_FLOAT ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
}

/* A count of 0 makes a scalar. */
static bool put(hid_t object, const char *name, hid_t type, hsize_t count, const void *values) {
    hid_t space = count ? H5Screate_simple(1, &count, NULL) : H5Screate(H5S_SCALAR);
    hid_t attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    bool ok = H5Awrite(attribute, type, values) >= 0;
    H5Sclose(space);
    return H5Aclose(attribute) >= 0 && ok;
}

bool h5_write_ids(hid_t object, const char *name, int count, const int *ids) {
    return put(object, name, H5T_NATIVE_INT, (hsize_t)count, ids);
}

static bool is_short_ascii(const char *text) {
    size_t length = 0;
    for (; text[length]; length++)
        if (text[length] & 0x80) return false;
    return length <= MAX_CHARACTERS;
}

/* Every netCDF tool reads fixed-length strings (characters), but h5py gives them as bytes, and only
   variable-length strings as text. */
static bool put_text(hid_t object, const char *name, const char *text, bool prefers_characters) {
    hid_t type = H5Tcopy(H5T_C_S1);
    bool ok =
        prefers_characters && is_short_ascii(text)
            ? H5Tset_size(type, *text ? strlen(text) : 1) >= 0 && put(object, name, type, 0, text)
            : H5Tset_size(type, H5T_VARIABLE) >= 0 && H5Tset_cset(type, H5T_CSET_UTF8) >= 0 &&
                  put(object, name, type, 0, &text);
    H5Tclose(type);
    return ok;
}

static bool put_indices(hid_t object, const char *name, DatasetType type, size_t count) {
    double *indices = calloc(count, sizeof *indices);
    for (size_t i = 0; indices && i < count; i++) indices[i] = (double)i;
    bool ok =
        indices &&
        H5Tconvert(H5T_NATIVE_DOUBLE, h5_type(type), count, indices, NULL, H5P_DEFAULT) >= 0 &&
        put(object, name, h5_type(type), count, indices);
    free(indices);
    return ok;
}

static bool replace(hid_t object, const char *name, AttributeValue value, bool prefers_characters) {
    if (H5Aexists(object, name) > 0 && H5Adelete(object, name) < 0) return false;
    switch (value.kind) {
    case ATTRIBUTE_TEXT: return put_text(object, name, value.text, prefers_characters);
    case ATTRIBUTE_NUMBER: return put(object, name, H5T_NATIVE_DOUBLE, 0, &value.number);
    case ATTRIBUTE_PAIR:
        return put(object, name, H5T_NATIVE_DOUBLE, 2, (double[]){value.number, value.second});
    case ATTRIBUTE_INTEGER: return put(object, name, H5T_NATIVE_INT64, 0, &value.integer);
    case ATTRIBUTE_INDICES: return put_indices(object, name, value.type, (size_t)value.integer);
    default: return true;
    }
}

bool h5_write_changed(hid_t object, const AttributeList *attributes, bool prefers_characters) {
    for (size_t i = 0; i < attributes->count; i++) {
        const SchemaAttribute *attribute = &attributes->at[i];
        if (attribute->changed &&
            !replace(object, attribute->name, attribute->value, prefers_characters))
            return false;
    }
    return true;
}

static hssize_t count_values(hid_t attribute) {
    hid_t space = H5Aget_space(attribute);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    H5Sclose(space);
    return count;
}

bool h5_read_ids(hid_t object, const char *name, int count, int *ids) {
    hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
    bool ok = count_values(attribute) == count && H5Aread(attribute, H5T_NATIVE_INT, ids) >= 0;
    H5Aclose(attribute);
    return ok;
}

static bool get_text(hid_t attribute, hid_t type, const char *name, AttributeList *attributes) {
    bool is_variable_length = H5Tis_variable_str(type) > 0;
    char *text = is_variable_length ? NULL : calloc(H5Tget_size(type) + 1, 1);
    bool ok =
        (is_variable_length || text) &&
        H5Aread(attribute, type, is_variable_length ? (void *)&text : text) >= 0 &&
        !schema_set(attributes, name, (AttributeValue){ATTRIBUTE_TEXT, .text = text ? text : ""});
    if (is_variable_length) H5free_memory(text);
    else free(text);
    return ok;
}

static bool get(hid_t attribute, hid_t type, const char *name, AttributeList *attributes) {
    AttributeValue number = {.kind = ATTRIBUTE_NUMBER}, integer = {.kind = ATTRIBUTE_INTEGER};
    switch (H5Tget_class(type)) {
    case H5T_STRING: return get_text(attribute, type, name, attributes);
    case H5T_FLOAT:
        return H5Aread(attribute, H5T_NATIVE_DOUBLE, &number.number) >= 0 &&
               !schema_set(attributes, name, number);
    case H5T_INTEGER:
        return H5Aread(attribute, H5T_NATIVE_INT64, &integer.integer) >= 0 &&
               !schema_set(attributes, name, integer);
    default: return true;
    }
}

static herr_t visit(hid_t object, const char *name, const H5A_info_t *info, void *attributes) {
    (void)info;
    hid_t attribute = H5Aopen(object, name, H5P_DEFAULT), type = H5Aget_type(attribute);
    bool ok = type >= 0 && (count_values(attribute) != 1 || get(attribute, type, name, attributes));
    H5Tclose(type);
    H5Aclose(attribute);
    return ok ? 0 : -1;
}

bool h5_read_attributes(hid_t object, AttributeList *attributes) {
    return H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, visit, attributes) >= 0;
}
