/* grib.c: presents one variable of a GRIB file, as an array over time, member, level, y and x. */
#include "io/geo/module.h"
#include "io/input/archive/archive_formats.h"
#include "io/input/archive/grib/grib_index.h"
#include "io/input/archive/grib/grib_product.h"
#include "io/input/archive/grib/grib_values.h"
#include "io/input/archive/grib/grib_variables.h"
#include "io/text/date.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    double *at; /* rising */
    size_t count;
} AxisValues;

typedef struct {
    const GribFunctions *functions;
    GribFields fields;
    GribVariables variables;
    /* Of the first arrays: the one asked for, and any geopotential, which gives its levels'
     * heights. */
    const GribVariable *shown[2];
    size_t shown_count;
    AxisValues axes[GRIB_AXES];
    GribGrid grid;
    const GribField *unpacked; /* the field that `values` holds, or NULL */
    double *values;
} Grib;

/* Listing the arrays */

static int compare_numbers(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static bool collect_axis(AxisValues *out, const GribVariable *variable, int axis) {
    if (!(out->at = calloc(variable->count, sizeof *out->at))) return false;
    for (size_t i = 0; i < variable->count; i++) out->at[i] = variable->fields[i].position[axis];
    qsort(out->at, variable->count, sizeof *out->at, compare_numbers);
    for (size_t i = 0; i < variable->count; i++)
        if (i == 0 || out->at[i] != out->at[out->count - 1]) out->at[out->count++] = out->at[i];
    return true;
}

static void find_geopotential(Grib *grib) {
    const GribKind *wanted = &grib->shown[0]->fields->kind;
    for (size_t i = 0; wanted->level_type == GRIB_ISOBARIC && i < grib->variables.count; i++) {
        const GribVariable *variable = &grib->variables.at[i];
        const GribKind *kind = &variable->fields->kind;
        const char *name = grib_standard_name(kind, false);
        if (variable == grib->shown[0] || !name || !strstr(name, "geopotential") ||
            kind->level_type != GRIB_ISOBARIC || kind->grid != wanted->grid)
            continue;
        grib->shown[grib->shown_count++] = variable;
        return;
    }
}

static Coordinate coordinate_of(const Grib *grib, int axis) {
    if (axis == GRIB_LEVEL) return grib_level_coordinate(grib->shown[0]->fields->kind.level_type);
    if (axis == GRIB_MEMBER) return (Coordinate){"member", NULL, "realization", NULL, NULL};
    return (Coordinate){"time", "T", "time", "seconds since 1970-01-01 00:00:00", NULL};
}

/* A lone member or level that is 0 stands for none. */
static bool has_axis(const Grib *grib, int axis) {
    return axis == GRIB_TIME || grib->axes[axis].count > 1 || grib->axes[axis].at[0] != 0;
}

static bool describe_array(const Grib *grib, const GribVariable *variable, ArchiveArray *array) {
    bool ok = archive_add_string(array, "units", variable->parameter.units) &&
              archive_add_string(array, "long_name", variable->parameter.description) &&
              archive_add_string(
                  array, "standard_name",
                  grib_standard_name(&variable->fields->kind, grib->grid.has_grid_vectors));
    for (int axis = 0; ok && axis < GRIB_AXES; axis++)
        ok = !has_axis(grib, axis) ||
             archive_add_dimension(array, coordinate_of(grib, axis).name, grib->axes[axis].count);
    return ok && archive_add_dimension(array, "y", grib->grid.height) &&
           archive_add_dimension(array, "x", grib->grid.width);
}

static bool add_arrays(Grib *grib, Archive *archive, Diag *diag) {
    const char *given = archive->request.variable;
    bool ok = true;
    for (size_t i = 0; ok && i < grib->shown_count; i++)
        ok = archive_add_doubles(archive, i == 0 && given ? given : grib->shown[i]->name);
    if (!ok) return diag_no_memory(diag);
    if (!grib_grid_add(&grib->grid, archive, grib->shown[0]->fields, diag)) return false;
    for (int axis = 0; ok && axis < GRIB_AXES; axis++) {
        AxisValues *values = &grib->axes[axis];
        ok = collect_axis(values, grib->shown[0], axis) &&
             (!has_axis(grib, axis) ||
              coordinates_add(archive, coordinate_of(grib, axis), values->count, values->at));
    }
    for (size_t i = 0; ok && i < grib->shown_count; i++)
        ok = describe_array(grib, grib->shown[i], &archive->arrays.at[i]);
    return ok || diag_no_memory(diag);
}

static bool choose_variables(Grib *grib, const char *name, Diag *diag) {
    if (!grib_variables_find(&grib->shown[0], &grib->variables, name, diag)) return false;
    grib->shown_count = 1;
    find_geopotential(grib);
    int other_template = grib->shown[0]->fields->kind.other_template;
    return !other_template ||
           diag_refuse(diag, NOWHERE,
                       "'%s' has the product template 4.%d, whose times and levels waft cannot "
                       "read; convert it with `cdo -f nc copy`",
                       grib->shown[0]->name, other_template);
}

static bool open_grib(Archive *archive, const char *path, Diag *diag) {
    (void)path;
    Grib *grib = archive->state = calloc(1, sizeof *grib);
    if (!grib) return diag_no_memory(diag);
    archive->is_raster = true;
    return (grib_index(&grib->fields, archive->descriptor, diag) &&
            (grib->functions = geo_module_table("waft_geo_grib", "reading GRIB", diag)) &&
            grib_variables_gather(&grib->variables, &grib->fields, grib->functions, diag) &&
            choose_variables(grib, archive->request.variable, diag) &&
            add_arrays(grib, archive, diag)) ||
           archive_name_file(archive, diag);
}

/* Reading */

static bool refuse_position(const Grib *grib, const GribVariable *variable,
                            const double position[GRIB_AXES], const char *what, Diag *diag) {
    char date[32];
    date_format(position[GRIB_TIME], date);
    diag_refuse(diag, NOWHERE, "'%s' at %s", variable->name, date);
    for (int axis = GRIB_MEMBER; axis < GRIB_AXES; axis++)
        if (has_axis(grib, axis))
            diag_append(diag, ", %s %g", coordinate_of(grib, axis).name, position[axis]);
    return diag_append(diag, " has %s", what);
}

/* Takes the latest forecast for the time, whose messages must agree. */
static bool find_field(const GribField **out, const Grib *grib, const GribVariable *variable,
                       size_t plane, int descriptor, Diag *diag) {
    double position[GRIB_AXES];
    for (int axis = GRIB_AXES - 1; axis >= 0; plane /= grib->axes[axis--].count)
        position[axis] = grib->axes[axis].at[plane % grib->axes[axis].count];
    const GribField *field = *out = grib_variable_field(variable, position);
    if (!field) return refuse_position(grib, variable, position, "no message in the file", diag);
    bool are_same = true;
    for (const GribField *twin = field + 1; are_same && twin < variable->fields + variable->count;
         twin++) {
        bool is_twin = twin->reference_time == field->reference_time;
        for (int axis = 0; axis < GRIB_AXES; axis++)
            is_twin &= twin->position[axis] == position[axis];
        if (!is_twin) break;
        if (!grib_values_compare(&are_same, descriptor, field, twin, diag)) return false;
    }
    return are_same ||
           refuse_position(grib, variable, position,
                           "several messages that differ, as sums over different "
                           "periods do; copy those that you need with `grib_copy` or `wgrib2`",
                           diag);
}

static bool unpack(Grib *grib, const GribField *field, int descriptor, Diag *diag) {
    if (field == grib->unpacked) return true;
    if (!grib->values &&
        !(grib->values = calloc(grib->grid.width * grib->grid.height, sizeof(double))))
        return diag_no_memory(diag);
    bool ok = grib_values_read(grib->values, grib->functions, descriptor, field, &grib->grid, diag);
    grib->unpacked = ok ? field : NULL;
    return ok;
}

static bool read_grib(Archive *archive, const ArchiveArray *array, const size_t *start,
                      const size_t *count, double *values, Diag *diag) {
    Grib *grib = archive->state;
    const GribVariable *variable = grib->shown[array - archive->arrays.at];
    int y = array->rank - 2, x = y + 1;
    for (size_t i = 0; i < archive_count_planes(array, count); i++) {
        const GribField *field = NULL;
        size_t plane = archive_find_plane(array, start, count, i);
        if (!find_field(&field, grib, variable, plane, archive->descriptor, diag) ||
            !unpack(grib, field, archive->descriptor, diag))
            return archive_name_file(archive, diag);
        for (size_t row = start[y]; row < start[y] + count[y]; row++, values += count[x])
            memcpy(values, grib->values + row * grib->grid.width + start[x],
                   count[x] * sizeof *values);
    }
    return true;
}

static void close_grib(void *state) {
    Grib *grib = state;
    for (int axis = 0; axis < GRIB_AXES; axis++) free(grib->axes[axis].at);
    free(grib->values);
    free(grib->variables.at);
    free(grib->fields.at);
    free(grib);
}

const ArchiveFormat ARCHIVE_GRIB = {false, open_grib, read_grib, close_grib};
