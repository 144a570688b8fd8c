/* layout.c: matches arrays of positions to an array, by the names of their dimensions. */
#include "io/input/variable/layout.h"

#include "io/input/archive/packing.h"
#include "io/text/word.h"

#include <stdio.h>
#include <string.h>

/* The dimensions of WRF and ROMS, each with the one that runs through the cells' centres. */
typedef struct {
    const char *name, *centred;
    CoordinateRole role;
    bool is_staggered;
} ModelDimension;

static const ModelDimension MODEL_DIMENSIONS[] = {{"west_east", "west_east", ROLE_X, false},
                                                  {"west_east_stag", "west_east", ROLE_X, true},
                                                  {"south_north", "south_north", ROLE_Y, false},
                                                  {"south_north_stag", "south_north", ROLE_Y, true},
                                                  {"xi_rho", "xi_rho", ROLE_X, false},
                                                  {"xi_u", "xi_rho", ROLE_X, true},
                                                  {"xi_v", "xi_rho", ROLE_X, false},
                                                  {"xi_psi", "xi_rho", ROLE_X, true},
                                                  {"eta_rho", "eta_rho", ROLE_Y, false},
                                                  {"eta_u", "eta_rho", ROLE_Y, false},
                                                  {"eta_v", "eta_rho", ROLE_Y, true},
                                                  {"eta_psi", "eta_rho", ROLE_Y, true}};

static const ModelDimension *model_dimension(const char *name) {
    for (size_t i = 0; name && i < COUNT_OF(MODEL_DIMENSIONS); i++)
        if (strcmp(archive_base_name(name), MODEL_DIMENSIONS[i].name) == 0)
            return &MODEL_DIMENSIONS[i];
    return NULL;
}

/* Arrays of positions */

bool layout_read_positions(double *values, Archive *archive, const ArchiveArray *positions,
                           const size_t start[2], const size_t count[2], Diag *diag) {
    size_t starts[ARRAY_MAX_RANK] = {0}, counts[ARRAY_MAX_RANK];
    for (int d = 0; d < positions->rank; d++) counts[d] = 1;
    for (int axis = 0; axis < 2; axis++) {
        starts[positions->rank - 1 - axis] = start[axis];
        counts[positions->rank - 1 - axis] = count[axis];
    }
    if (!archive_read(archive, positions, starts, counts, values, diag)) return false;
    Packing packing = packing_of_coordinate(positions);
    for (size_t i = 0; i < count[0] * count[1]; i++)
        values[i] = packing_unpack(&packing, values[i]);
    return true;
}

/* x_wind is no position, though its name begins like one. */
static bool is_position(const ArchiveArray *array, const ArchiveArray *other, CoordinateRole role) {
    return archive_holds_numbers(other) && role_of(other) == role &&
           (role_is_degrees(other) || archive_mentions(array, "coordinates", other) ||
            word_is_among(span_of(archive_base_name(other->name)), "x y x_rho y_rho"));
}

/* The array's dimension that runs along an axis of `positions`, or -1. With `is_centred`, a
   staggered dimension stands for its centred one. */
static int match_dimension(const ArchiveArray *array, const ArchiveArray *positions, int axis,
                           bool is_centred) {
    const char *name = positions->dimensions[positions->rank - 1 - axis];
    size_t length = layout_length(positions, axis);
    int last = array->rank - 1 - axis;
    if (!name) return last >= 0 && array->shape[last] == length ? last : -1;
    for (int d = 0; d < array->rank; d++) {
        const char *own = array->dimensions[d];
        const ModelDimension *known = is_centred ? model_dimension(own) : NULL;
        if (own && strcmp(known ? known->centred : own, name) == 0)
            return array->shape[d] + 2 >= length && array->shape[d] <= length + 1 ? d : -1;
    }
    return -1;
}

static const ArchiveArray *find_positions(const Archive *archive, const ArchiveArray *array,
                                          CoordinateRole role, bool is_centred) {
    const ArchiveArray *best = NULL;
    int best_rating = -1;
    for (size_t i = 0; i < archive->arrays.count; i++) {
        const ArchiveArray *other = &archive->arrays.at[i];
        if (other->rank < 2 || layout_length(other, 0) < 2 || layout_length(other, 1) < 2 ||
            match_dimension(array, other, 0, is_centred) < 0 ||
            match_dimension(array, other, 1, is_centred) < 0 || !is_position(array, other, role))
            continue;
        int rating = 2 * archive_mentions(array, "coordinates", other) + role_is_degrees(other);
        if (rating <= best_rating) continue;
        best = other;
        best_rating = rating;
    }
    return best;
}

static bool find_pair(Layout *layout, SourceVariable *variable, const Archive *archive,
                      bool is_centred) {
    const ArchiveArray *array = variable->array,
                       *x = find_positions(archive, array, ROLE_X, is_centred),
                       *y = x ? find_positions(archive, array, ROLE_Y, is_centred) : NULL;
    if (!y || role_is_degrees(x) != role_is_degrees(y) ||
        layout_length(x, 0) != layout_length(y, 0) || layout_length(x, 1) != layout_length(y, 1))
        return false;
    layout->positions[0] = x;
    layout->positions[1] = y;
    for (int axis = 0; axis < 2; axis++) {
        int d = match_dimension(array, x, axis, is_centred);
        if (!variable->dimensions[d].coordinate || variable->dimensions[d].role == ROLE_NONE)
            variable->dimensions[d].role = (CoordinateRole)axis;
        /* WRF has a face at each end of a row. ROMS has none before its first cell. */
        if (is_centred && layout->is_staggered[axis])
            layout->shift[axis] = array->shape[d] > layout_length(x, axis) ? 0.5 : -0.5;
    }
    return true;
}

/* Tools that cut or pack a file may leave the positions of its staggered points all equal. */
static bool are_blank(bool *out, const Layout *layout, Archive *archive, Diag *diag) {
    *out = true;
    for (int axis = 0; axis < 2; axis++) {
        double values[2];
        if (!layout_read_positions(values, archive, layout->positions[axis], (size_t[]){0, 0},
                                   (size_t[]){2, 1}, diag))
            return false;
        *out &= !(values[0] < values[1] || values[0] > values[1]);
    }
    return true;
}

/* Other grids */

static bool is_unstructured(const Archive *archive, const ArchiveArray *array) {
    if (*archive_attribute_text(array, "mesh")) return true;
    for (int d = 0; d < array->rank; d++) {
        /* A transect along x may also give the y of each point, and is still rectilinear. */
        const char *name = array->dimensions[d];
        if (!name || array->shape[d] == 1 || role_of_name(name) != ROLE_NONE) continue;
        bool has[2] = {false, false};
        for (size_t i = 0; i < archive->arrays.count; i++) {
            const ArchiveArray *other = &archive->arrays.at[i];
            if (other == array || other->rank != 1 || !other->dimensions[0] ||
                strcmp(other->dimensions[0], name) != 0)
                continue;
            for (int axis = 0; axis < 2; axis++)
                has[axis] |= is_position(array, other, (CoordinateRole)axis);
        }
        if (has[0] && has[1]) return true;
    }
    return false;
}

/* ROMS leaves any value on land in what it computes. Its depth and grid, which have no time, hold
   there too. */
static const ArchiveArray *find_mask(const Layout *layout, const SourceVariable *variable,
                                     const Archive *archive) {
    static const char *const MASKS[2][2] = {{"mask_rho", "mask_v"}, {"mask_u", "mask_psi"}};
    const ArchiveArray *array = variable->array,
                       *mask = archive_find(
                           archive, MASKS[layout->is_staggered[0]][layout->is_staggered[1]]);
    bool has_time = archive_attribute(array, "time") != NULL;
    for (int d = 0; d < array->rank; d++) has_time |= variable->dimensions[d].role == ROLE_TIME;
    return mask && mask->rank == 2 && has_time && match_dimension(array, mask, 0, false) >= 0 &&
                   match_dimension(array, mask, 1, false) >= 0
               ? mask
               : NULL;
}

bool layout_find(Layout *out, SourceVariable *variable, Archive *archive, Diag *diag) {
    *out = (Layout){0};
    for (int d = 0; d < variable->array->rank; d++) {
        const ModelDimension *known = model_dimension(variable->array->dimensions[d]);
        if (!known) continue;
        variable->dimensions[d].role = known->role;
        out->is_staggered[known->role] = known->is_staggered;
        out->is_model_grid = true;
    }
    bool is_blank = !find_pair(out, variable, archive, false);
    if (!is_blank && out->is_model_grid && !are_blank(&is_blank, out, archive, diag)) return false;
    if (is_blank && out->is_model_grid) {
        out->positions[0] = out->positions[1] = NULL;
        find_pair(out, variable, archive, true);
    }
    out->mask = find_mask(out, variable, archive);
    if (out->positions[0] || !is_unstructured(archive, variable->array)) return true;
    archive_refuse(archive, diag, "%s", "");
    variable_append(variable, diag);
    return diag_append(diag, " lies on an unstructured grid, or at scattered stations; regrid it "
                             "to longitudes and latitudes, as with `cdo remapdis`");
}

/* The name of something in the file that says where its arrays lie, or NULL. */
static const char *find_sign_of_place(const Archive *archive, const ArchiveArray *array) {
    static const char *const GLOBALS[] = {"MAP_PROJ",
                                          "CEN_LAT",
                                          "XORIG",
                                          "GeoTransform",
                                          "geospatial_lat_min",
                                          "southernmost_latitude",
                                          "xllcorner"};
    static const char *const ATTRIBUTES[] = {"grid_mapping", "crs", "transform"};
    for (size_t i = 0; i < COUNT_OF(ATTRIBUTES); i++)
        if (archive_attribute(array, ATTRIBUTES[i])) return ATTRIBUTES[i];
    if (strcasestr(archive_attribute_text(array, "coordinates"), "lat")) return "coordinates";
    for (size_t i = 0; i < COUNT_OF(GLOBALS); i++)
        if (archive_attribute(&archive->globals, GLOBALS[i])) return GLOBALS[i];
    for (size_t i = 0; i < archive->arrays.count; i++) {
        const ArchiveArray *other = &archive->arrays.at[i];
        if (other != array && archive_holds_numbers(other) &&
            (role_is_degrees(other) || strcmp(other->name, "x_range") == 0))
            return other->name;
    }
    return NULL;
}

bool layout_check_unplaced(const Layout *layout, const SourceVariable *variable,
                           const Archive *archive, Diag *diag) {
    const char *sign = find_sign_of_place(archive, variable->array);
    if (!sign && !layout->is_model_grid) return true;
    archive_refuse(archive, diag, "%s", "");
    variable_append(variable, diag);
    if (sign) diag_append(diag, " lies somewhere, as the file's '%s' shows,", sign);
    else diag_append(diag, " is on the grid of WRF or ROMS,");
    return diag_append(diag,
                       " but the file lacks the coordinates of its points; add them, as XLONG "
                       "and XLAT, lon_rho and lat_rho, or a variable for each dimension");
}
