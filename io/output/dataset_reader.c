/* dataset_reader.c: answers queries from the loaded schema, and reads values through the format. */
#include "io/output/dataset_reader.h"

#include "io/output/format_select.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct DatasetReader {
    DatasetStore store;
    char path[];
};

bool dataset_reader_open(DatasetReader **out, const char *path, Diag *diag) {
    Place place = {path, 0};
    DatasetStore store = {0};
    if (!format_select(&store, path, diag)) return false;
    size_t size = strlen(path) + 1;
    DatasetReader *reader = malloc(sizeof *reader + size);
    if (!reader) return diag_no_memory(diag);
    memcpy(reader->path, path, size);
    store.descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe would block */
    int error = store.descriptor < 0 ? errno : store.format->load(&store);
    reader->store = store;
    if (error) {
        dataset_reader_close(reader);
        return diag_refuse(diag, place, "cannot read the output: %s", format_error_text(error));
    }
    *out = reader;
    return true;
}

void dataset_reader_close(DatasetReader *reader) {
    if (!reader) return;
    if (reader->store.descriptor >= 0) close(reader->store.descriptor);
    schema_free(&reader->store.schema);
    free(reader);
}

const DatasetVariable *dataset_reader_variable(const DatasetReader *reader, size_t index) {
    const Schema *schema = &reader->store.schema;
    return index < schema->variables.count ? &schema->variables.at[index].info : NULL;
}

const DatasetVariable *dataset_reader_find(const DatasetReader *reader, const char *name) {
    int index = schema_find_variable(&reader->store.schema, name);
    return index < 0 ? NULL : dataset_reader_variable(reader, (size_t)index);
}

_Static_assert(offsetof(SchemaVariable, info) == 0,
               "a DatasetVariable is cast to its SchemaVariable");

static AttributeValue get(const DatasetReader *reader, const DatasetVariable *variable,
                          const char *name) {
    return schema_get(variable ? &((const SchemaVariable *)variable)->attributes
                               : &reader->store.schema.attributes,
                      name);
}

const char *dataset_reader_text(DatasetReader *reader, const DatasetVariable *variable,
                                const char *name) {
    return get(reader, variable, name).text;
}

/* JSON can hold NaN and the infinities only as strings. */
static bool read_special(const char *text, double *out) {
    if (strcmp(text, "NaN") == 0) *out = NAN;
    else if (strcmp(text, "Infinity") == 0) *out = INFINITY;
    else if (strcmp(text, "-Infinity") == 0) *out = -INFINITY;
    else return false;
    return true;
}

bool dataset_reader_number(DatasetReader *reader, const DatasetVariable *variable, const char *name,
                           double *out) {
    AttributeValue value = get(reader, variable, name);
    if (value.kind == ATTRIBUTE_NONE || value.kind == ATTRIBUTE_PAIR) return false;
    if (value.kind == ATTRIBUTE_TEXT) return read_special(value.text, out);
    *out = value.kind == ATTRIBUTE_NUMBER ? value.number : (double)value.integer;
    return true;
}

bool dataset_reader_read(DatasetReader *reader, const DatasetVariable *variable, size_t first,
                         size_t count, void *values, Diag *diag) {
    Place place = {reader->path, 0};
    const DatasetStore *store = &reader->store;
    if (first > variable->shape[0] || count > variable->shape[0] - first)
        return diag_refuse(diag, place, "cannot read %s: it has only %zu slices", variable->name,
                           variable->shape[0]);
    if (count == 0) return true;
    int error = store->format->read(store, (const SchemaVariable *)variable, first, count, values);
    return !error ||
           diag_refuse(diag, place, "cannot read %s: %s", variable->name, format_error_text(error));
}
