/* archive.c: dispatches to the file's format, and keeps the list of its arrays. */
#include "io/input/archive/archive.h"

#include "io/text/numeral.h"
#include "io/text/word.h"
#include "io/util/library_lock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void lock_libraries(const Archive *archive) {
    if (archive->format->needs_library_lock) library_lock();
}

static void unlock_libraries(const Archive *archive) {
    if (archive->format->needs_library_lock) library_unlock();
}

bool archive_load(Archive *archive, const char *path, Diag *diag) {
    lock_libraries(archive);
    bool ok = archive->format->open(archive, path, diag);
    unlock_libraries(archive);
    if (!ok) archive_close(archive);
    return ok;
}

bool archive_read(Archive *archive, const ArchiveArray *array, const size_t *start,
                  const size_t *count, double *values, Diag *diag) {
    if (array->values) {
        if (array->rank == 0) *values = *array->values;
        else memcpy(values, array->values + *start, *count * sizeof *values);
        return true;
    }
    lock_libraries(archive);
    bool ok = archive->format->read(archive, array, start, count, values, diag);
    unlock_libraries(archive);
    return ok;
}

static void free_array(ArchiveArray *array) {
    for (size_t i = 0; i < array->attributes.count; i++) {
        free(array->attributes.at[i].name);
        free(array->attributes.at[i].text);
    }
    for (int d = 0; d < ARRAY_MAX_RANK; d++) free(array->dimensions[d]);
    free(array->attributes.at);
    free(array->values);
    free(array->name);
}

void archive_close(Archive *archive) {
    if (!archive->format) return;
    lock_libraries(archive);
    if (archive->state) archive->format->close(archive->state);
    unlock_libraries(archive);
    close(archive->descriptor);
    for (size_t i = 0; i < archive->arrays.count; i++) free_array(&archive->arrays.at[i]);
    free(archive->arrays.at);
    free_array(&archive->globals);
    *archive = (Archive){0};
}

/* Arrays and attributes */

ArchiveArray *archive_add_array(Archive *archive, const char *name) {
    if (!LIST_PUSH(archive->arrays, (ArchiveArray){0})) return NULL;
    ArchiveArray *array = &archive->arrays.at[archive->arrays.count - 1];
    return (array->name = strdup(name)) ? array : NULL;
}

bool archive_add_numbers(ArchiveArray *array, const char *name, ArchiveAttribute numbers) {
    if (!LIST_PUSH(array->attributes, numbers)) return false;
    return (array->attributes.at[array->attributes.count - 1].name = strdup(name)) != NULL;
}

bool archive_add_text(ArchiveArray *array, const char *name, const char *text, size_t length) {
    Span trimmed = span_trim((Span){text, text + strnlen(text, length)});
    /* Some writers give even a scale factor as text. */
    ArchiveAttribute attribute = {0};
    attribute.count = numeral_parse(trimmed, NUMERAL_POINT, attribute.numbers);
    if (!archive_add_numbers(array, name, attribute)) return false;
    return (array->attributes.at[array->attributes.count - 1].text = span_copy(trimmed)) != NULL;
}

const ArchiveArray *archive_find(const Archive *archive, const char *name) {
    for (size_t i = 0; i < archive->arrays.count; i++) {
        const ArchiveArray *array = &archive->arrays.at[i];
        if (!array->is_placeholder && strcmp(array->name, name) == 0) return array;
    }
    return NULL;
}

const ArchiveAttribute *archive_attribute(const ArchiveArray *array, const char *name) {
    for (size_t i = 0; i < array->attributes.count; i++)
        if (word_equals(span_of(array->attributes.at[i].name), span_of(name)))
            return &array->attributes.at[i];
    return NULL;
}

const char *archive_attribute_text(const ArchiveArray *array, const char *attribute) {
    const ArchiveAttribute *found = archive_attribute(array, attribute);
    return found && found->text ? found->text : "";
}

const ArchiveArray *archive_bounds(const Archive *archive, const ArchiveArray *coordinate) {
    char name[256];
    snprintf(name, sizeof name, "%.*s%s",
             (int)(archive_base_name(coordinate->name) - coordinate->name), coordinate->name,
             archive_base_name(archive_attribute_text(coordinate, "bounds")));
    const ArchiveArray *bounds = archive_find(archive, name);
    int rank = coordinate->rank;
    return bounds && bounds->kind && bounds->rank == rank + 1 && bounds->shape[rank] == 2 &&
                   memcmp(bounds->shape, coordinate->shape, (size_t)rank * sizeof *bounds->shape) ==
                       0
               ? bounds
               : NULL;
}

bool archive_mentions(const ArchiveArray *array, const char *attribute, const ArchiveArray *other) {
    return word_is_among(span_of(archive_base_name(other->name)),
                         archive_attribute_text(array, attribute));
}

const char *archive_base_name(const char *name) {
    const char *slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}

/* Arrays that a format makes */

ArchiveArray *archive_add_doubles(Archive *archive, const char *name) {
    ArchiveArray *array = archive_add_array(archive, name);
    if (!array) return NULL;
    array->kind = ARRAY_FLOAT;
    array->item_bytes = sizeof(double);
    return array;
}

bool archive_add_dimension(ArchiveArray *array, const char *name, size_t length) {
    array->shape[array->rank] = length;
    return (array->dimensions[array->rank++] = strdup(name)) != NULL;
}

bool archive_add_string(ArchiveArray *array, const char *name, const char *text) {
    return !text || !*text || archive_add_text(array, name, text, strlen(text));
}

size_t archive_count_planes(const ArchiveArray *array, const size_t *count) {
    size_t planes = 1;
    for (int d = 0; d < array->rank - 2; d++) planes *= count[d];
    return planes;
}

size_t archive_find_plane(const ArchiveArray *array, const size_t *start, const size_t *count,
                          size_t nth) {
    size_t plane = 0, stride = 1;
    for (int d = array->rank - 3; d >= 0; d--) {
        plane += (start[d] + nth % count[d]) * stride;
        nth /= count[d];
        stride *= array->shape[d];
    }
    return plane;
}

bool archive_name_file(const Archive *archive, Diag *diag) {
    if (diag->kind != DIAG_BAD_INPUT) return false;
    Diag cause = *diag;
    return archive_refuse(archive, diag, "%s", cause.message);
}
