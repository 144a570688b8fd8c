/* locator.c: chooses what places a file, and chains the conversions. */
#include "io/input/placement/locator.h"

#include "io/input/variable/grid_mapping.h"
#include "io/text/word.h"

#include <stdlib.h>

/* Opening */

static bool read_axes(Locator *locator, SourceFile *source, const GriddedRequest *request,
                      Diag *diag) {
    for (int role = 0; role < 2; role++) {
        if (!axis_read(&locator->axes[role], source, role, request, diag)) return false;
        if (role == ROLE_Y && locator->axes[0].range.wraps) axis_reach_poles(&locator->axes[role]);
        locator->ranges[role] = locator->axes[role].range;
    }
    return true;
}

/* WRF's moving nests have other positions at each time. */
static bool check_still(SourceFile *source, Diag *diag) {
    for (int axis = 0; axis < 2; axis++) {
        const ArchiveArray *positions = source->layout.positions[axis];
        double ends[2];
        for (size_t end = 0; positions->rank == 3 && end < 2; end++)
            if (!archive_read(&source->archive, positions,
                              (size_t[]){end * (positions->shape[0] - 1), 0, 0},
                              (size_t[]){1, 1, 1}, &ends[end], diag))
                return false;
        Packing packing = packing_of_coordinate(positions);
        if (positions->rank == 3 &&
            fabs(packing_unpack(&packing, ends[0]) - packing_unpack(&packing, ends[1])) > 0)
            return archive_refuse(&source->archive, diag,
                                  "'%s' changes with time, as in a moving nest; read a domain "
                                  "that stays in place",
                                  positions->name);
    }
    return true;
}

/* A vector's first component runs the way that x rises. */
static bool has_falling_x(SourceFile *source) {
    double *x = NULL;
    if (!source_file_coordinate(source, ROLE_X) ||
        !source_file_read_coordinate(source, source->along[ROLE_X], &x, &(Diag){0}))
        return false;
    double step = x[1] - x[0];
    free(x);
    return (source_file_is_degrees(source, ROLE_X) ? remainder(step, 360) : step) < 0;
}

static bool open_curvilinear(Locator *locator, SourceFile *source, const GriddedRequest *request,
                             Diag *diag) {
    const Layout *layout = &source->layout;
    if (!check_still(source, diag) || !curvilinear_read(&locator->curvilinear, source, diag))
        return false;
    locator->is_degrees = locator->curvilinear.is_degrees;
    for (int role = 0; role < 2; role++) {
        FileRange *range = &locator->ranges[role];
        *range = file_range_of(source_file_length(source, role));
        range->has_cells = source->archive.is_raster || layout->is_staggered[role] ||
                           layout->is_model_grid ||
                           archive_attribute(layout->positions[0], "bounds");
        locator->shift[role] = layout->shift[role];
    }
    locator->ranges[0].wraps = locator->curvilinear.wraps;
    locator->ranges[0].is_descending = has_falling_x(source);
    if (locator->is_degrees) curvilinear_cover_fold(&locator->curvilinear, &locator->ranges[1]);
    const char *units = archive_attribute_text(layout->positions[0], "units");
    Conversion conversion = NO_CONVERSION;
    Diag cause;
    if (!locator->is_degrees && *units && request_is_si(request) &&
        !units_convert(&conversion, "m", units, &cause))
        return archive_refuse(&source->archive, diag, "'%s': %s", layout->positions[0]->name,
                              cause.message);
    locator->scale = conversion.scale;
    return true;
}

/* The file's own x and y are the grid's. */
static bool open_plain(Locator *locator, SourceFile *source, const GriddedRequest *request,
                       Diag *diag) {
    locator->is_aligned = true;
    if (!read_axes(locator, source, request, diag)) return false;
    const SourceAxis *axes = locator->axes;
    if ((axes[0].is_stretched || axes[1].is_stretched) &&
        !layout_check_unplaced(&source->layout, &source->variable, &source->archive, diag))
        return false;
    for (int role = 0; request_is_si(request) && role < 2; role++)
        if (!axis_convert(&locator->axes[role], source, role, 1, diag)) return false;
    return true;
}

static bool open_geographic(Locator *locator, SourceFile *source, const GriddedRequest *request,
                            Diag *diag) {
    locator->is_degrees = true;
    locator->is_aligned = !locator->grid || projection_is_local(locator->grid);
    if (!read_axes(locator, source, request, diag)) return false;
    for (int role = 0; role < 2; role++) {
        const SourceAxis *axis = &locator->axes[role];
        if (axis->points && !axis->is_degrees)
            return archive_refuse(&source->archive, diag,
                                  "'%s' has a %s, but no %s in degrees along its dimension '%s'",
                                  source->variable.array->name, role ? "longitude" : "latitude",
                                  role ? "latitude" : "longitude",
                                  source->variable.dimensions[source->along[role]].name);
    }
    if (!locator->grid || !locator->is_aligned) return true;
    projection_to_lonlat(locator->grid, 1, &locator->axes[0].zero, &locator->axes[1].zero);
    for (int role = 0; role < 2; role++)
        locator->axes[role].factor = 1 / projection_metres_per_degree(locator->grid, role);
    return true;
}

static bool open_projected(Locator *locator, SourceFile *source, const GriddedRequest *request,
                           Diag *diag) {
    locator->is_degrees = true;
    if (!read_axes(locator, source, request, diag)) return false;
    double unit = projection_unit(locator->file);
    /* A satellite's angles of view are already in its projection's unit. */
    bool is_angle =
        word_is_among(span_of(source_file_axis_units(source, ROLE_X)), "rad radian radians");
    for (int role = 0; unit > 0 && !is_angle && role < 2; role++)
        if (!axis_convert(&locator->axes[role], source, role, unit, diag)) return false;
    return true;
}

static bool refuse_rotated(const SourceFile *source, Diag *diag) {
    archive_refuse(&source->archive, diag, "%s", "");
    variable_append(&source->variable, diag);
    return diag_append(diag, " lies on a rotated grid, but the file gives neither its pole, in a "
                             "`grid_mapping`, nor the longitudes and latitudes of its points");
}

/* Longitudes and latitudes are preferred to a grid mapping, which often omits the Earth's shape. */
static bool choose(Locator *locator, SourceFile *source, const GriddedRequest *request,
                   Diag *diag) {
    const ArchiveArray *array = source->variable.array, *positions = source->layout.positions[0],
                       *x = source_file_coordinate(source, ROLE_X),
                       *y = source_file_coordinate(source, ROLE_Y), *own = x ? x : y;
    bool has_mapping = own && grid_mapping_is_given(&source->archive, array),
         is_degrees =
             source_file_is_degrees(source, ROLE_X) || source_file_is_degrees(source, ROLE_Y),
         is_rotated = own && (role_is_rotated(own) || (is_degrees && has_mapping));
    if (source->along[ROLE_X] == NO_DIMENSION || source->along[ROLE_Y] == NO_DIMENSION)
        positions = NULL;
    if (is_degrees && !is_rotated) return open_geographic(locator, source, request, diag);
    /* Without units or a mapping, x may be only a column's number. */
    bool has_lengths = own && !is_rotated && (has_mapping || *archive_attribute_text(own, "units"));
    if (has_lengths && !locator->grid) return open_plain(locator, source, request, diag);
    if (has_mapping && (!positions || (locator->grid && !projection_is_local(locator->grid))) &&
        !grid_mapping_open(&locator->file, &source->archive, array, diag))
        return false;
    if (locator->file && locator->grid && projection_is_same(locator->file, locator->grid))
        return open_plain(locator, source, request, diag);
    if (positions) return open_curvilinear(locator, source, request, diag);
    if (locator->file) return open_projected(locator, source, request, diag);
    if (is_rotated) return refuse_rotated(source, diag);
    return (!source->layout.positions[0] || has_lengths || !own ||
            layout_check_unplaced(&source->layout, &source->variable, &source->archive, diag)) &&
           open_plain(locator, source, request, diag);
}

bool locator_open(Locator *out, SourceFile *source, const GriddedRequest *request, Diag *diag) {
    *out = (Locator){.scale = 1};
    return (!request->projection || projection_copy(&out->grid, request->projection, diag)) &&
           choose(out, source, request, diag);
}

void locator_free(Locator *locator) {
    for (int role = 0; role < 2; role++) axis_free(&locator->axes[role]);
    curvilinear_free(&locator->curvilinear);
    projection_close(locator->grid);
    projection_close(locator->file);
    *locator = (Locator){0};
}

bool locator_check_same(const Locator *locator, SourceFile *source, const GriddedRequest *request,
                        const char *first, Diag *diag) {
    if (locator->curvilinear.points)
        return curvilinear_check_same(&locator->curvilinear, source, first, diag);
    return axis_check_same(&locator->axes[0], source, ROLE_X, request, first, diag) &&
           axis_check_same(&locator->axes[1], source, ROLE_Y, request, first, diag);
}

/* Converting */

void locator_find(const Locator *locator, size_t count, double *x, double *y) {
    const Curvilinear *curvilinear = &locator->curvilinear;
    if (locator->is_degrees && !locator->is_aligned && locator->grid)
        projection_to_lonlat(locator->grid, count, x, y);
    if (!locator->is_aligned && !curvilinear->points && locator->file)
        projection_from_lonlat(locator->file, count, x, y);
    for (size_t i = 0; i < count; i++) {
        double index[2] = {NAN, NAN};
        if (curvilinear->points) {
            curvilinear_locate(
                curvilinear,
                vector3_point(x[i] * locator->scale, y[i] * locator->scale, locator->is_degrees),
                index);
        } else if (isfinite(x[i] + y[i])) {
            index[0] = axis_index(&locator->axes[0], x[i]);
            index[1] = axis_index(&locator->axes[1], y[i]);
        }
        x[i] = index[0] + locator->shift[0];
        y[i] = index[1] + locator->shift[1];
    }
}

bool locator_is_near_pole(const Locator *locator, const double index[2]) {
    return !locator->is_aligned && locator->axes[0].is_longitude &&
           fabs(axis_coordinate(&locator->axes[1], index[1])) > 80;
}

Vector3 locator_file_point(const Locator *locator, const double index[2]) {
    if (locator->curvilinear.points) {
        Vector3 point =
            curvilinear_point(&locator->curvilinear, (double[]){index[0] - locator->shift[0],
                                                                index[1] - locator->shift[1]});
        return locator->is_degrees
                   ? point
                   : vector3_point(point.x / locator->scale, point.y / locator->scale, false);
    }
    double x = axis_coordinate(&locator->axes[0], index[0]),
           y = axis_coordinate(&locator->axes[1], index[1]);
    if (locator->is_aligned) return locator_grid_point(locator, x, y);
    if (locator->file) projection_to_lonlat(locator->file, 1, &x, &y);
    return vector3_point(x, y, true);
}

Vector3 locator_grid_point(const Locator *locator, double x, double y) {
    if (locator->is_degrees && locator->grid) projection_to_lonlat(locator->grid, 1, &x, &y);
    return vector3_point(x, y, locator->is_degrees);
}
