/* schema.c: builds and searches a schema. */
#include "io/output/format/schema.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t schema_slice_bytes(const SchemaVariable *variable) {
    size_t bytes = dataset_item_bytes(variable->info.type);
    for (int d = 1; d < variable->info.rank; d++) bytes *= variable->info.shape[d];
    return bytes;
}

bool schema_is_coordinate(const SchemaVariable *variable) {
    return strcmp(variable->info.name, variable->info.dimensions[0]) == 0;
}

size_t schema_common_length(const Schema *schema, int dimension, bool as_committed) {
    size_t length = SIZE_MAX;
    for (size_t i = 0; i < schema->variables.count; i++) {
        const SchemaVariable *variable = &schema->variables.at[i];
        size_t has = as_committed ? variable->committed : variable->info.shape[0];
        if (variable->dimensions[0] == dimension && has < length) length = has;
    }
    return length;
}

int schema_find_dimension(const Schema *schema, const char *name) {
    for (size_t i = 0; i < schema->dimensions.count; i++)
        if (strcmp(schema->dimensions.at[i].name, name) == 0) return (int)i;
    return -1;
}

int schema_find_variable(const Schema *schema, const char *name) {
    for (size_t i = 0; i < schema->variables.count; i++)
        if (strcmp(schema->variables.at[i].info.name, name) == 0) return (int)i;
    return -1;
}

/* A name becomes that of a folder in Zarr, and of a link in HDF5. */
static int check_name(const char *name) {
    if (strlen(name) > NAME_MAX) return ENAMETOOLONG;
    return !*name || *name == '.' || strchr(name, '/') ? EINVAL : 0;
}

int schema_add_dimension(Schema *schema, const char *name, size_t length) {
    int error = check_name(name);
    if (error) return error;
    char *copy = strdup(name);
    if (copy && LIST_PUSH(schema->dimensions, (SchemaDimension){copy, length})) return 0;
    free(copy);
    return ENOMEM;
}

static int set_shape(SchemaVariable *variable, const Schema *schema, const int *dimensions) {
    if (variable->info.rank < 0 || variable->info.rank > DATASET_MAX_RANK) return EINVAL;
    size_t bytes = dataset_item_bytes(variable->info.type);
    for (int d = 0; d < variable->info.rank; d++) {
        if (dimensions[d] < 0 || (size_t)dimensions[d] >= schema->dimensions.count) return EINVAL;
        const SchemaDimension *dimension = &schema->dimensions.at[dimensions[d]];
        variable->dimensions[d] = dimensions[d];
        variable->info.dimensions[d] = dimension->name;
        variable->info.shape[d] = dimension->length;
        if (d == 0) variable->grows = dimension->length == DATASET_UNLIMITED;
        else if (dimension->length == DATASET_UNLIMITED) return EINVAL;
        else if (__builtin_mul_overflow(bytes, dimension->length, &bytes)) return EOVERFLOW;
    }
    return 0;
}

int schema_add_variable(Schema *schema, const char *name, DatasetType type, int rank,
                        const int *dimensions) {
    SchemaVariable variable = {
        .info = {.type = type, .rank = rank, .shape = {1}, .dimensions = {""}},
        .dimensions = {-1},
        .chunk = {1}};
    int error = check_name(name);
    if (error || (error = set_shape(&variable, schema, dimensions))) return error;
    char *copy = strdup(name);
    variable.info.name = copy;
    variable.committed = variable.info.shape[0];
    if (copy && LIST_PUSH(schema->variables, variable)) return 0;
    free(copy);
    return ENOMEM;
}

/* Attributes */

static SchemaAttribute *find_attribute(const AttributeList *attributes, const char *name) {
    for (size_t i = 0; i < attributes->count; i++)
        if (strcmp(attributes->at[i].name, name) == 0) return &attributes->at[i];
    return NULL;
}

AttributeValue schema_get(const AttributeList *attributes, const char *name) {
    const SchemaAttribute *attribute = find_attribute(attributes, name);
    return attribute ? attribute->value : (AttributeValue){0};
}

static bool is_same(AttributeValue a, AttributeValue b) {
    if (a.kind != b.kind) return false;
    if (a.kind == ATTRIBUTE_TEXT) return strcmp(a.text, b.text) == 0;
    return a.integer == b.integer && a.second == b.second && a.number == b.number &&
           signbit(a.number) == signbit(b.number);
}

int schema_set(AttributeList *attributes, const char *name, AttributeValue value) {
    if (is_same(schema_get(attributes, name), value)) return 0;
    if (!find_attribute(attributes, name)) {
        char *copy = strdup(name);
        if (!copy || !LIST_PUSH(*attributes, (SchemaAttribute){.name = copy})) {
            free(copy);
            return ENOMEM;
        }
    }
    if (value.text && !(value.text = strdup(value.text))) return ENOMEM;
    SchemaAttribute *attribute = find_attribute(attributes, name);
    free((char *)attribute->value.text);
    *attribute = (SchemaAttribute){attribute->name, value, true};
    return 0;
}

bool schema_any_changed(const AttributeList *attributes) {
    for (size_t i = 0; i < attributes->count; i++)
        if (attributes->at[i].changed) return true;
    return false;
}

bool schema_attributes_changed(const Schema *schema) {
    for (size_t i = 0; i < schema->variables.count; i++)
        if (schema_any_changed(&schema->variables.at[i].attributes)) return true;
    return schema_any_changed(&schema->attributes);
}

static void mark_unchanged(AttributeList *attributes) {
    for (size_t i = 0; i < attributes->count; i++) attributes->at[i].changed = false;
}

void schema_mark_committed(Schema *schema) {
    mark_unchanged(&schema->attributes);
    for (size_t i = 0; i < schema->variables.count; i++) {
        SchemaVariable *variable = &schema->variables.at[i];
        variable->committed = variable->info.shape[0];
        mark_unchanged(&variable->attributes);
    }
}

void schema_revert(Schema *schema) {
    for (size_t i = 0; i < schema->variables.count; i++) {
        SchemaVariable *variable = &schema->variables.at[i];
        variable->info.shape[0] = variable->committed;
        mark_unchanged(&variable->attributes);
    }
}

static void free_attributes(AttributeList *attributes) {
    for (size_t i = 0; i < attributes->count; i++) {
        free(attributes->at[i].name);
        free((char *)attributes->at[i].value.text);
    }
    free(attributes->at);
}

void schema_free(Schema *schema) {
    for (size_t i = 0; i < schema->dimensions.count; i++) free(schema->dimensions.at[i].name);
    for (size_t i = 0; i < schema->variables.count; i++) {
        free((char *)schema->variables.at[i].info.name);
        free_attributes(&schema->variables.at[i].attributes);
    }
    free(schema->dimensions.at);
    free(schema->variables.at);
    free_attributes(&schema->attributes);
    *schema = (Schema){0};
}
