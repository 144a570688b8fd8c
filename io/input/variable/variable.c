/* variable.c: chooses the array, and pairs its dimensions with coordinates. */
#include "io/input/variable/variable.h"

#include "io/text/suggest.h"
#include "io/text/word.h"

#include <stdio.h>
#include <string.h>

enum { MAX_LISTED = 30 };

static bool same_name(const char *a, const char *b) { return a && b && strcmp(a, b) == 0; }

static size_t group_length(const ArchiveArray *array) {
    return (size_t)(archive_base_name(array->name) - array->name);
}

/* Whether `other` is in the array's HDF5 group, or in an ancestor of it. */
static bool is_in_scope(const ArchiveArray *array, const ArchiveArray *other) {
    return other != array && archive_holds_numbers(other) &&
           strncmp(array->name, other->name, group_length(other)) == 0;
}

/* Choosing the array */

static bool describes_another(const Archive *archive, const ArchiveArray *candidate) {
    for (size_t i = 0; i < archive->arrays.count; i++) {
        const ArchiveArray *array = &archive->arrays.at[i];
        if (archive_mentions(array, "bounds", candidate) ||
            archive_mentions(array, "coordinates", candidate))
            return true;
    }
    return false;
}

static bool is_data(const Archive *archive, const ArchiveArray *array) {
    if (!archive_holds_numbers(array) || array->rank == 0) return false;
    if (array->rank == 1 && same_name(array->dimensions[0], array->name)) return false;
    if (role_is_degrees(array)) return false;
    if (array->rank == 1 && role_of(array) != ROLE_NONE && role_of(array) != ROLE_Z) return false;
    return !describes_another(archive, array);
}

static bool append_candidates(const Archive *archive, Diag *diag) {
    size_t count = 0;
    for (size_t i = 0; i < archive->arrays.count && count <= MAX_LISTED; i++) {
        const ArchiveArray *array = &archive->arrays.at[i];
        if (!is_data(archive, array)) continue;
        if (++count > MAX_LISTED) return diag_append(diag, " and more");
        diag_append(diag, "%s'%s'", count == 1 ? "; it holds " : ", ", array->name);
    }
    if (count == 0) diag_append(diag, "; it holds no array of numbers besides coordinates");
    return false;
}

static bool choose_only_array(const ArchiveArray **out, const Archive *archive, Diag *diag) {
    size_t count = 0;
    for (size_t i = 0; i < archive->arrays.count && count < 2; i++) {
        if (!is_data(archive, &archive->arrays.at[i])) continue;
        *out = &archive->arrays.at[i];
        count++;
    }
    if (count == 1) return true;
    archive_refuse(archive, diag, "`variable` must say what to read");
    return append_candidates(archive, diag);
}

static bool choose_array(const ArchiveArray **out, const Archive *archive,
                         const GriddedRequest *request, Diag *diag) {
    const char *name = request->variable;
    if (!name) return choose_only_array(out, archive, diag);
    Place place = request->variable_place;
    if (archive->is_image)
        return diag_refuse(diag, place, "%s: a picture has only its grey level; remove `variable`",
                           archive->name);
    *out = archive_find(archive, name + (*name == '/'));
    if (*out && archive_holds_numbers(*out)) return true;
    diag_refuse(diag, place, "%s: `variable` names '%s', which %s", archive->name, name,
                *out ? "is no array of plain numbers" : "is not in the file");
    append_candidates(archive, diag);
    Suggestion suggestion = {.wrong = name};
    for (size_t i = 0; i < archive->arrays.count; i++)
        if (archive_holds_numbers(&archive->arrays.at[i]))
            suggest_add_candidate(&suggestion, archive->arrays.at[i].name);
    return suggest_append(&suggestion, diag);
}

/* Pairing dimensions with coordinates */

/* On Earth, an x without units only numbers the columns, and gives way to a lon(x). */
static bool is_weak(const Archive *archive, const ArchiveArray *coordinate) {
    CoordinateRole role = role_of(coordinate);
    return role == ROLE_NONE || role_is_reference_time(coordinate) ||
           (archive->request.projection && role <= ROLE_Y && !role_is_degrees(coordinate) &&
            !*archive_attribute_text(coordinate, "units"));
}

/* Rates `other` as the coordinate of a named dimension. Higher is better, and 0 is unsuitable. */
static int rate_named(const Archive *archive, const ArchiveArray *array, int d,
                      const ArchiveArray *other) {
    const char *name = array->dimensions[d];
    if (!archive_holds_numbers(other) || other->rank != 1) return 0;
    if (same_name(other->name, name) ||
        (is_in_scope(array, other) && same_name(archive_base_name(other->name), name)))
        return is_weak(archive, other) ? 2 : 4;
    if (other == array || !same_name(other->dimensions[0], name)) return 0;
    /* lon(x) is a coordinate of x, but height(x) is only terrain. */
    CoordinateRole role = role_of(other), named = role_of_name(name);
    if (role == ROLE_NONE || (named != ROLE_NONE && role != named)) return 0;
    return archive_mentions(array, "coordinates", other) && !role_is_reference_time(other) ? 3 : 1;
}

/* Plain HDF5 may store x and y beside an array, tied to it only by their lengths. Where the lengths
   are equal, the usual order is assumed: time, z, y, x. */
static int rate_unnamed(const SourceVariable *variable, int d, const ArchiveArray *other) {
    const ArchiveArray *array = variable->array;
    if (!is_in_scope(array, other) || other->rank != 1 || other->shape[0] != array->shape[d])
        return 0;
    CoordinateRole role = role_of(other);
    for (int later = d + 1; later < array->rank; later++)
        if (variable->dimensions[later].role == role) return 0;
    return (int)(ROLE_NONE - role);
}

/* Prefers the array in the deeper group, and then the shorter name: x before x_error. */
static bool is_preferred(const ArchiveArray *a, const ArchiveArray *b) {
    if (group_length(a) != group_length(b)) return group_length(a) > group_length(b);
    return strlen(a->name) < strlen(b->name);
}

static void pair_dimension(SourceVariable *variable, const Archive *archive, int d) {
    SourceDimension *dimension = &variable->dimensions[d];
    const char *name = variable->array->dimensions[d];
    int best = 0;
    for (size_t i = 0; i < archive->arrays.count; i++) {
        const ArchiveArray *other = &archive->arrays.at[i];
        int rating = name ? rate_named(archive, variable->array, d, other)
                          : rate_unnamed(variable, d, other);
        if (rating == 0 || rating < best) continue;
        if (rating == best && !is_preferred(other, dimension->coordinate)) continue;
        best = rating;
        dimension->coordinate = other;
    }
    dimension->role = dimension->coordinate ? role_of(dimension->coordinate) : ROLE_NONE;
    if (!name && dimension->coordinate) name = dimension->coordinate->name;
    if (name && dimension->role == ROLE_NONE) dimension->role = role_of_name(name);
    if (name) snprintf(dimension->name, sizeof dimension->name, "%s", archive_base_name(name));
    else snprintf(dimension->name, sizeof dimension->name, "dim_%d", d);
}

void variable_describe(SourceVariable *out, const Archive *archive, const ArchiveArray *array) {
    *out = (SourceVariable){.array = array};
    for (int d = array->rank - 1; d >= 0; d--) pair_dimension(out, archive, d);
}

bool variable_find(SourceVariable *out, const Archive *archive, const GriddedRequest *request,
                   Diag *diag) {
    const ArchiveArray *array = NULL;
    if (!choose_array(&array, archive, request, diag)) return false;
    variable_describe(out, archive, array);
    return true;
}

bool variable_append(const SourceVariable *variable, Diag *diag) {
    diag_append(diag, "%s(", variable->array->name);
    for (int d = 0; d < variable->array->rank; d++)
        diag_append(diag, "%s%s", d ? ", " : "", variable->dimensions[d].name);
    return diag_append(diag, ")");
}
