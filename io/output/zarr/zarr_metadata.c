/* zarr_metadata.c: composes a Zarr store's metadata and the names of its chunks. */
#include "io/output/zarr/zarr.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LENGTH_WIDTH = 20 };

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values are written as they lie");

const char *zarr_type(DatasetType type) {
    static const char *const NAMES[] = {[DATASET_CHAR] = "|S1",
                                        [DATASET_INT8] = "|i1",
                                        [DATASET_INT64] = "<i8",
                                        [DATASET_FLOAT] = "<f4",
                                        [DATASET_DOUBLE] = "<f8"};
    return NAMES[type];
}

void zarr_chunk_path(char path[ZARR_PATH_BYTES], const SchemaVariable *variable,
                     const ChunkSegment *segment) {
    int length =
        snprintf(path, ZARR_PATH_BYTES, variable->info.rank ? "%s" : "%s/0", variable->info.name);
    for (int d = 0; d < variable->info.rank; d++)
        length += snprintf(path + length, (size_t)(ZARR_PATH_BYTES - length), "%c%zu",
                           d ? '.' : '/', segment->start[d] / variable->chunk[d]);
}

/* An error message may quote a path that is not UTF-8, which JSON cannot hold. */
static json_t *encode_text(const char *text) {
    json_t *string = json_string(text);
    char *plain = string ? NULL : strdup(text);
    if (!plain) return string;
    for (char *c = plain; *c; c++)
        if (*c & 0x80) *c = '?';
    string = json_string(plain);
    free(plain);
    return string;
}

static json_t *encode_indices(int64_t count) {
    json_t *list = json_array();
    for (int64_t i = 0; i < count; i++)
        if (json_array_append_new(list, json_integer(i)) != 0) {
            json_decref(list);
            return NULL;
        }
    return list;
}

static json_t *encode(AttributeValue value) {
    if (value.kind == ATTRIBUTE_INDICES) return encode_indices(value.integer);
    if (value.kind == ATTRIBUTE_TEXT) return encode_text(value.text);
    if (value.kind == ATTRIBUTE_INTEGER) return json_integer(value.integer);
    if (value.kind == ATTRIBUTE_PAIR) return json_pack("[ff]", value.number, value.second);
    if (isfinite(value.number)) return json_real(value.number);
    return json_string(isnan(value.number) ? "NaN" : value.number > 0 ? "Infinity" : "-Infinity");
}

/* Takes ownership of the value. Escapes to ASCII, since zarr-python reads nothing else. */
static bool print(FILE *stream, json_t *value) {
    bool ok = value && json_dumpf(value, stream, JSON_ENSURE_ASCII | JSON_ENCODE_ANY) == 0;
    json_decref(value);
    return ok;
}

static size_t current_offset(FILE *stream) { return (size_t)ftell(stream); }

static bool print_key(FILE *stream, const SchemaVariable *variable, const char *file) {
    fputs(",\n", stream);
    bool ok = print(stream, variable ? json_sprintf("%s/%s", variable->info.name, file)
                                     : json_string(file));
    fputs(": ", stream);
    return ok;
}

static bool print_attributes(FILE *stream, const AttributeList *attributes,
                             const SchemaVariable *variable, TextRange *out) {
    json_t *object = json_object();
    bool ok = print_key(stream, variable, ".zattrs");
    for (size_t i = 0; i < attributes->count; i++)
        if (attributes->at[i].value.kind != ATTRIBUTE_NONE)
            ok &= !json_object_set_new(object, attributes->at[i].name,
                                       encode(attributes->at[i].value));
    if (variable) {
        json_t *names = json_array();
        for (int d = 0; d < variable->info.rank; d++)
            ok &= !json_array_append_new(names, json_string(variable->info.dimensions[d]));
        ok &= !json_object_set_new(object, "_ARRAY_DIMENSIONS", names);
    }
    out->from = current_offset(stream);
    ok &= print(stream, object);
    out->to = current_offset(stream);
    return ok;
}

static bool print_array(FILE *stream, const SchemaVariable *variable, ZarrEntry *entry) {
    DatasetType type = variable->info.type;
    bool ok = print_key(stream, variable, ".zarray");
    entry->array.from = current_offset(stream);
    fputs("{\"shape\": [", stream);
    if (variable->info.rank) {
        entry->length_at = current_offset(stream);
        fprintf(stream, "%*zu", LENGTH_WIDTH, variable->info.shape[0]);
    }
    for (int d = 1; d < variable->info.rank; d++) fprintf(stream, ", %zu", variable->info.shape[d]);
    fputs("], \"chunks\": [", stream);
    for (int d = 0; d < variable->info.rank; d++)
        fprintf(stream, d ? ", %zu" : "%zu", variable->chunk[d]);
    /* Integers get no fill value, since xarray masks every value that equals it. */
    fprintf(stream, "], \"dtype\": \"%s\", \"fill_value\": %s, ", zarr_type(type),
            type == DATASET_FLOAT || type == DATASET_DOUBLE ? "\"NaN\"" : "null");
    if (variable->compression)
        fprintf(stream,
                "\"compressor\": {\"id\": \"zlib\", \"level\": %d}, "
                "\"filters\": [{\"id\": \"shuffle\", \"elementsize\": %zu}], ",
                variable->compression, dataset_item_bytes(type));
    else fputs("\"compressor\": null, \"filters\": null, ", stream);
    fputs("\"order\": \"C\", \"zarr_format\": 2}", stream);
    entry->array.to = current_offset(stream);
    return ok;
}

static bool print_all(FILE *stream, ZarrMetadata *metadata, const Schema *schema) {
    json_t *dimensions = json_object();
    bool ok = true;
    for (size_t i = 0; i < schema->dimensions.count; i++)
        ok &= !json_object_set_new(dimensions, schema->dimensions.at[i].name,
                                   json_integer((json_int_t)schema->dimensions.at[i].length));
    fputs("{\"zarr_consolidated_format\": 1,\n\"" ZARR_DIMENSIONS "\": ", stream);
    ok &= print(stream, dimensions);
    fputs(",\n\"metadata\": {\n\".zgroup\": " ZARR_GROUP, stream);
    ok &= print_attributes(stream, &schema->attributes, NULL, &metadata->attributes);
    for (size_t i = 0; ok && i < schema->variables.count; i++) {
        const SchemaVariable *variable = &schema->variables.at[i];
        ok = print_array(stream, variable, &metadata->entries[i]) &&
             print_attributes(stream, &variable->attributes, variable,
                              &metadata->entries[i].attributes);
    }
    fputs("\n}}\n", stream);
    return ok && !ferror(stream);
}

int zarr_metadata_compose(ZarrMetadata *metadata, const Schema *schema) {
    zarr_metadata_free(metadata);
    metadata->entries = calloc(schema->variables.count + 1, sizeof *metadata->entries);
    FILE *stream = metadata->entries ? open_memstream(&metadata->text, &metadata->size) : NULL;
    bool ok = stream && print_all(stream, metadata, schema);
    if (stream && fclose(stream) == 0 && ok) return 0;
    zarr_metadata_free(metadata);
    return ENOMEM;
}

void zarr_metadata_set_length(ZarrMetadata *metadata, size_t variable, size_t length) {
    char digits[LENGTH_WIDTH + 1];
    snprintf(digits, sizeof digits, "%*zu", LENGTH_WIDTH, length);
    memcpy(metadata->text + metadata->entries[variable].length_at, digits, LENGTH_WIDTH);
}

void zarr_metadata_free(ZarrMetadata *metadata) {
    free(metadata->text);
    free(metadata->entries);
    *metadata = (ZarrMetadata){0};
}
