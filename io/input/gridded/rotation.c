/* rotation.c: the angle between two directions along the ground, each from a central difference of
   positions. That needs no `angle` in the file, and holds at the poles. */
#include "io/input/gridded/rotation.h"

#include "io/input/variable/grid_mapping.h"
#include "io/text/word.h"

#include <stdlib.h>
#include <string.h>

static const double NEGLIGIBLE_DEGREES = 1;
static const PlaneRotation NO_TURN = {1, 0};

/* Directions */

static PlaneRotation turn_between(Vector3 from, Vector3 to, Vector3 normal) {
    double cosine = vector3_dot(from, to), sine = vector3_dot(vector3_cross(from, to), normal),
           length = hypot(cosine, sine);
    return length > 0 ? (PlaneRotation){cosine / length, sine / length} : NO_TURN;
}

static double degrees_of(PlaneRotation turn) {
    return fabs(atan2(turn.sine, turn.cosine)) * (180 / M_PI);
}

/* A wide difference averages out the rounding of the positions. A narrow one serves beside points
   that have none. */
static Vector3 file_direction(const Locator *locator, const double index[2]) {
    static const double REACHES[] = {1, 0.001};
    const FileRange *ranges = locator->ranges;
    double last = (double)(ranges[0].length - 1), i = fmin(fmax(index[0], 0), last),
           j = fmin(fmax(index[1], 0), (double)(ranges[1].length - 1));
    Vector3 direction = {NAN, NAN, NAN};
    for (size_t n = 0; n < COUNT_OF(REACHES) && isnan(direction.x); n++) {
        double reach = ranges[0].is_descending ? -REACHES[n] : REACHES[n];
        direction = vector3_subtract(locator_file_point(locator, (double[]){i + reach, j}),
                                     locator_file_point(locator, (double[]){i - reach, j}));
    }
    return direction;
}

static Vector3 grid_point(const Rotation *rotation, double x, double y) {
    if (!rotation->plane) return locator_grid_point(&rotation->placement->locator, x, y);
    projection_to_lonlat(rotation->plane, 1, &x, &y);
    return vector3_point(x, y, true);
}

/* `index` is that of the coordinates in the file. */
static PlaneRotation turn_at(const Rotation *rotation, double x, double y, const double index[2]) {
    const Locator *locator = &rotation->placement->locator;
    double reach = rotation->placement->request->spacing[0] / 64;
    Vector3 behind = grid_point(rotation, x - reach, y), ahead = grid_point(rotation, x + reach, y),
            normal = rotation->plane || locator->is_degrees ? vector3_lerp(behind, ahead, 0.5)
                                                            : (Vector3){0, 0, 1};
    return turn_between(vector3_subtract(ahead, behind),
                        rotation->plane ? vector3_east(normal) : file_direction(locator, index),
                        normal);
}

/* What the components run along */

static void middle_of(double index[2], const Locator *locator) {
    for (int axis = 0; axis < 2; axis++)
        index[axis] = floor((double)(locator->ranges[axis].length - 1) / 2);
}

bool rotation_is_staggered(const SourceFile *first, const MapPlacement *u, const MapPlacement *v) {
    double index[2];
    middle_of(index, &u->locator);
    Vector3 point = locator_file_point(&u->locator, index);
    double apart = vector3_distance(point, locator_file_point(&v->locator, index)),
           diagonal = vector3_distance(
               point, locator_file_point(&u->locator, (double[]){index[0] + 1, index[1] + 1}));
    return first->layout.is_staggered[0] || (apart > 0.25 * diagonal && apart < 0.75 * diagonal);
}

static bool runs_eastwards(const Locator *locator) {
    for (int sample = 0; locator->is_degrees && sample < 9; sample++) {
        int column = sample % 3, row = sample / 3;
        double index[2] = {column * (double)(locator->ranges[0].length - 1) / 2,
                           row * (double)(locator->ranges[1].length - 1) / 2};
        Vector3 point = locator_file_point(locator, index);
        if (degrees_of(turn_between(vector3_east(point), file_direction(locator, index), point)) >
            NEGLIGIBLE_DEGREES)
            return false;
    }
    return true;
}

/* A long name is no guide: weather models call the wind along their own x zonal. */
static VectorAxes find_axes(const SourceFile *first, const Locator *locator, bool is_staggered) {
    const ArchiveArray *array = first->variable.array;
    const char *standard_name = archive_attribute_text(array, "standard_name"),
               *name = archive_base_name(array->name);
    if (is_staggered || strstr(standard_name, "grid_") || strstr(standard_name, "_x_") ||
        strncmp(standard_name, "x_", 2) == 0)
        return ALONG_FILE;
    if (strstr(standard_name, "eastward") || strcasestr(name, "east") ||
        word_is_among(span_of(name), "umet umet10 u_met") ||
        strcasestr(archive_attribute_text(array, "long_name"), "eastward"))
        return ALONG_EARTH;
    bool is_plain = !locator->curvilinear.points && !locator->file;
    return first->layout.is_model_grid || is_plain || locator->is_aligned ||
                   strncmp(name, "x_", 2) == 0 || runs_eastwards(locator)
               ? ALONG_FILE
               : ALONG_AUTO;
}

bool rotation_open(Rotation *out, const SourceFile *first, const MapPlacement *placement,
                   bool is_staggered, Diag *diag) {
    const GriddedRequest *request = placement->request;
    const Locator *locator = &placement->locator;
    *out = (Rotation){.along = request->along ? request->along
                                              : find_axes(first, locator, is_staggered)};
    if (out->along != ALONG_EARTH) {
        if (!locator->is_aligned) out->placement = placement;
        return true;
    }
    /* Without `crs`, a grid in the file's own x and y has the file's projection. */
    bool borrows_plane = !request->projection && !locator->is_degrees &&
                         grid_mapping_is_given(&first->archive, first->variable.array);
    if (!borrows_plane && (!request->projection || projection_is_local(request->projection)))
        return true;
    out->placement = placement;
    return borrows_plane
               ? grid_mapping_open(&out->plane, &first->archive, first->variable.array, diag)
               : projection_copy(&out->plane, request->projection, diag);
}

void rotation_free(Rotation *rotation) {
    rotation_release(rotation);
    projection_close(rotation->plane);
    *rotation = (Rotation){0};
}

/* The turns */

double rotation_largest(const Rotation *rotation) {
    static const double SAMPLES[][2] = {{0.5, 0.5}, {0, 0}, {1, 0}, {0, 1}, {1, 1}};
    double largest = 0;
    for (size_t n = 0; rotation->placement && n < COUNT_OF(SAMPLES); n++) {
        const GriddedRequest *request = rotation->placement->request;
        double x = request_coordinate(request, 0, SAMPLES[n][0] * request->cells[0]),
               y = request_coordinate(request, 1, SAMPLES[n][1] * request->cells[1]),
               index[2] = {x, y};
        locator_find(&rotation->placement->locator, 1, &index[0], &index[1]);
        largest = fmax(largest, degrees_of(turn_at(rotation, x, y, index)));
    }
    return largest;
}

bool rotation_prepare(Rotation *rotation, Diag *diag) {
    if (!rotation->placement || rotation->turns) return true;
    const GriddedRequest *request = rotation->placement->request;
    const int *cells = request->local_cells;
    PlaneRotation *turn = rotation->turns =
        calloc((size_t)cells[0] * (size_t)cells[1], sizeof *turn);
    if (!turn) return diag_no_memory(diag);
    for (int j = 0; j < cells[1]; j++) {
        for (int i = 0; i < cells[0]; i++) {
            ColumnFootprint footprint;
            placement_footprint(&footprint, rotation->placement, i, j);
            *turn++ =
                turn_at(rotation, request_coordinate(request, 0, request_cell(request, 0, i) + 0.5),
                        request_coordinate(request, 1, request_cell(request, 1, j) + 0.5),
                        (double[]){footprint.taps[0].index, footprint.taps[1].index});
        }
    }
    return true;
}

void rotation_release(Rotation *rotation) {
    free(rotation->turns);
    rotation->turns = NULL;
}
