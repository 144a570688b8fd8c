/* time_coordinate.c: rates the arrays that could hold a variable's times. A file often has several:
   NEMO's time_counter and time_centered, WRF's Times and XTIME, or a forecast's time and
   valid_time. */
#include "io/input/variable/time_coordinate.h"

#include "io/text/word.h"

#include <string.h>

static bool is_named(const ArchiveArray *array, const char *names) {
    return word_is_among(span_of(archive_base_name(array->name)), names);
}

static bool has_standard_name(const ArchiveArray *array, const char *names) {
    return word_is_among(span_of(archive_attribute_text(array, "standard_name")), names);
}

bool time_coordinate_is_ioapi(const ArchiveArray *array) {
    return is_named(array, "TFLAG") && array->kind && array->rank == 3 && array->shape[2] == 2;
}

bool time_coordinate_is_month(const ArchiveArray *array) {
    const char *units = archive_attribute_text(array, "units");
    return array->kind && (word_is_among(span_of(units), "month months") ||
                           (is_named(array, "month months") && !strcasestr(units, " since ")));
}

static bool has_dates(const ArchiveArray *array) {
    const char *units = archive_attribute_text(array, "units");
    return array->is_text || time_coordinate_is_ioapi(array) || strcasestr(units, " since ") ||
           strstr(units, " as %");
}

/* The time since a forecast was issued. */
static bool is_step(const ArchiveArray *array) {
    return array->kind && *archive_attribute_text(array, "units") && !has_dates(array) &&
           (has_standard_name(array, "forecast_period") ||
            is_named(array, "step forecast_period leadtime lead_time"));
}

/* Shapes */

int time_coordinate_dimension(const SourceVariable *variable, const ArchiveArray *array, int k) {
    for (int d = 0; d < variable->array->rank; d++) {
        const char *name = variable->array->dimensions[d];
        if (variable->dimensions[d].coordinate == array ||
            (name && array->dimensions[k] && strcmp(name, array->dimensions[k]) == 0))
            return d;
    }
    /* Plain HDF5 ties them only by their length. */
    bool is_first = array->is_text && k == 0 && !array->dimensions[0] &&
                    variable->array->rank > 0 && !variable->array->dimensions[0] &&
                    !variable->dimensions[0].coordinate;
    return is_first && array->shape[0] == variable->array->shape[0] ? 0 : NO_DIMENSION;
}

/* Leaves out the dimensions that run within one date: its characters, or TFLAG's last two. */
static int count_dimensions(const ArchiveArray *array) {
    return time_coordinate_is_ioapi(array) ? 1 : array->rank - array->is_text;
}

static bool varies_along(const SourceVariable *variable, const ArchiveArray *array, int d) {
    for (int k = 0; d != NO_DIMENSION && k < count_dimensions(array); k++)
        if (time_coordinate_dimension(variable, array, k) == d) return true;
    return false;
}

static bool is_temporal(const SourceDimension *dimension) {
    return dimension->role == ROLE_TIME ||
           (dimension->coordinate && is_step(dimension->coordinate));
}

/* Whether the array has one value for each index along `d`, once other times and steps are fixed.
 */
static bool fits(const SourceVariable *variable, const ArchiveArray *array, int d) {
    size_t group_length = (size_t)(archive_base_name(array->name) - array->name);
    bool is_in_scope = strncmp(variable->array->name, array->name, group_length) == 0;
    if (array == variable->array || array->is_placeholder ||
        !(is_in_scope || varies_along(variable, array, d)))
        return false;
    for (int k = 0; k < count_dimensions(array); k++) {
        int along = time_coordinate_dimension(variable, array, k);
        if (array->shape[k] == 1) continue;
        if (along == NO_DIMENSION || (along != d && !is_temporal(&variable->dimensions[along])))
            return false;
    }
    return true;
}

/* Rating */

static bool is_listed(const SourceVariable *variable, const ArchiveArray *array) {
    return archive_mentions(variable->array, "coordinates", array);
}

static bool is_own(const SourceVariable *variable, const ArchiveArray *array) {
    for (int d = 0; d < variable->array->rank; d++)
        if (variable->dimensions[d].coordinate == array) return true;
    return false;
}

/* Other dates than the variable's are common: ROMS's dstart, or CAM's date_written. */
static bool may_be_time(const SourceVariable *variable, const ArchiveArray *array,
                        const GriddedRequest *request) {
    if (array->is_text) return is_named(array, "time times date dates datetime valid_time xtime");
    if (time_coordinate_is_ioapi(array)) return true;
    if (request->repeats_yearly && time_coordinate_is_month(array)) return true;
    if (!array->kind) return false;
    return role_of_name(array->name) == ROLE_TIME ? role_of(array) == ROLE_TIME
           : is_listed(variable, array) || is_own(variable, array)
               ? role_of(array) == ROLE_TIME || has_dates(array)
               : has_standard_name(array, "time forecast_reference_time");
}

/* Higher is better. Without `start`, dates in text are of no use. */
static int rate(const SourceVariable *variable, const ArchiveArray *array,
                const GriddedRequest *request) {
    int rating = 64 * !role_is_reference_time(array) + 4 * is_listed(variable, array) +
                 2 * is_own(variable, array) + has_dates(array);
    if (!request->has_start) return rating + 8 * (array->kind != ARRAY_NOT_NUMBERS);
    /* WRF's XTIME is rounded to a float. */
    bool is_exact = is_named(array, "valid_time") || (array->is_text && is_named(array, "Times"));
    return rating + 32 * has_dates(array) + 16 * is_exact;
}

static const ArchiveArray *find_step(const SourceVariable *variable, const Archive *archive,
                                     int d) {
    const ArchiveArray *step = NULL;
    for (size_t i = 0; i < archive->arrays.count; i++) {
        const ArchiveArray *array = &archive->arrays.at[i];
        if (is_step(array) && fits(variable, array, d) && (!step || is_own(variable, array)))
            step = array;
    }
    return step;
}

/* cfgrib's `time` is a reference time, even if its attributes have been lost. */
static bool lacks_step(const SourceVariable *variable, const ArchiveArray *time,
                       const ArchiveArray *step) {
    return role_is_reference_time(time) ||
           (step && is_named(step, "step") &&
            (is_listed(variable, step) || is_own(variable, step)) && is_named(time, "time") &&
            has_dates(time) && !archive_attribute(time, "standard_name"));
}

TimeCoordinate time_coordinate_find(const SourceVariable *variable, const Archive *archive, int d,
                                    const GriddedRequest *request) {
    const ArchiveArray *step = find_step(variable, archive, d);
    bool step_varies = step && varies_along(variable, step, d);
    TimeCoordinate found = {.array = step_varies ? step : NULL};
    int best = -1;
    for (size_t i = 0; i < archive->arrays.count; i++) {
        const ArchiveArray *array = &archive->arrays.at[i];
        if (array == step || !may_be_time(variable, array, request) || !fits(variable, array, d))
            continue;
        bool varies = d == NO_DIMENSION || varies_along(variable, array, d);
        int rating = rate(variable, array, request) + 128 * varies;
        if (rating <= best || !(varies || (step_varies && has_dates(array)))) continue;
        best = rating;
        found = (TimeCoordinate){array, !varies || lacks_step(variable, array, step) ? step : NULL};
    }
    return found;
}

static bool runs_along(const SourceVariable *variable, const Archive *archive, int d,
                       const GriddedRequest *request) {
    const SourceDimension *dimension = &variable->dimensions[d];
    if (dimension->role < ROLE_TIME) return false;
    const ArchiveArray *array = time_coordinate_find(variable, archive, d, request).array;
    /* A dimension that is not named as one of time must prove to be so, and have no other use. */
    return array && (is_temporal(dimension) || array == dimension->coordinate ||
                     (!dimension->coordinate && d == 0 && has_dates(array)));
}

int time_coordinate_choose(const SourceVariable *variable, const Archive *archive,
                           const bool *is_used, const GriddedRequest *request) {
    for (int d = 0; d < variable->array->rank; d++)
        if (!is_used[d] && variable->array->shape[d] > 1 &&
            runs_along(variable, archive, d, request))
            return d;
    return NO_DIMENSION;
}
