/* layout.c: matches arrays of positions to an array, by the names of their dimensions. */
#include "io/input/variable/layout.h"

#include "io/input/archive/packing.h"
#include "io/text/word.h"

#include <stdlib.h>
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

static size_t length_from_end(const ArchiveArray *array, int nth) {
    return array->shape[array->rank - 1 - nth];
}

size_t layout_length(const Layout *layout, int axis) {
    return length_from_end(layout->positions[0], axis != layout->is_transposed[0]);
}

bool layout_read_positions(double *values, const Layout *layout, int which, Archive *archive,
                           const size_t start[2], const size_t count[2], Diag *diag) {
    const ArchiveArray *positions = layout->positions[which];
    if (!layout->is_transposed[which])
        return packing_read_plane(values, archive, positions, start, count, diag);
    size_t size = count[0] * count[1];
    double *stored = calloc(size, sizeof *stored);
    if (!stored) return diag_no_memory(diag);
    bool ok = packing_read_plane(stored, archive, positions, (size_t[]){start[1], start[0]},
                                 (size_t[]){count[1], count[0]}, diag);
    for (size_t i = 0; i < size; i++) values[i] = stored[i % count[0] * count[1] + i / count[0]];
    free(stored);
    return ok;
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
    size_t length = length_from_end(positions, axis);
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
        if (other->rank < 2 || length_from_end(other, 0) < 2 || length_from_end(other, 1) < 2 ||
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

/* Whether a pair of dimensions, last first, is named as y and x. */
static bool is_swapped(const SourceDimension *last, const SourceDimension *before) {
    return last->role == ROLE_Y || before->role == ROLE_X ||
           (word_is_among(span_of(last->name), "j nj") &&
            word_is_among(span_of(before->name), "i ni"));
}

static bool find_pair(Layout *layout, SourceVariable *variable, const Archive *archive,
                      bool is_centred) {
    const ArchiveArray *array = variable->array,
                       *x = find_positions(archive, array, ROLE_X, is_centred),
                       *y = x ? find_positions(archive, array, ROLE_Y, is_centred) : NULL;
    if (!y || role_is_degrees(x) != role_is_degrees(y)) return false;
    int along[2] = {match_dimension(array, x, 0, is_centred),
                    match_dimension(array, x, 1, is_centred)};
    bool is_crossed = match_dimension(array, y, 0, is_centred) == along[1];
    for (int nth = 0; nth < 2; nth++)
        if (length_from_end(x, nth) != length_from_end(y, nth != is_crossed) ||
            (layout->is_model_grid && variable->dimensions[along[nth]].role == ROLE_TIME))
            return false;
    layout->positions[0] = x;
    layout->positions[1] = y;
    layout->is_transposed[0] =
        is_swapped(&variable->dimensions[along[0]], &variable->dimensions[along[1]]);
    layout->is_transposed[1] = layout->is_transposed[0] != is_crossed;
    for (int axis = 0; axis < 2; axis++) {
        int d = along[axis != layout->is_transposed[0]];
        if (!variable->dimensions[d].coordinate || variable->dimensions[d].role == ROLE_NONE)
            variable->dimensions[d].role = (CoordinateRole)axis;
        /* WRF has a face at each end of a row. ROMS has none before its first cell. */
        if (is_centred && layout->is_staggered[axis])
            layout->shift[axis] = array->shape[d] > layout_length(layout, axis) ? 0.5 : -0.5;
    }
    return true;
}

/* Tools that cut or pack a file may leave the positions of its staggered points all equal. */
static bool are_blank(bool *out, const Layout *layout, Archive *archive, Diag *diag) {
    *out = true;
    for (int axis = 0; axis < 2; axis++) {
        double values[2];
        if (!layout_read_positions(values, layout, axis, archive, (size_t[]){0, 0},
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

/* With `is_centred`, it must have a cell on each side of each of the array's faces. */
static bool mask_fits(const ArchiveArray *mask, const Layout *layout, const ArchiveArray *array,
                      bool is_centred) {
    if (!mask || mask->rank != 2) return false;
    for (int nth = 0; nth < 2; nth++) {
        int d = match_dimension(array, mask, nth, is_centred);
        if (d < 0) return false;
        bool has_faces = is_centred && layout->is_staggered[nth != layout->is_transposed[0]];
        if (length_from_end(mask, nth) != array->shape[d] + has_faces) return false;
    }
    return true;
}

/* ROMS leaves any value on land in what it computes. Its depth and grid, which have no time, hold
   there too. CROCO writes only the cells' mask. */
static void find_mask(Layout *layout, const SourceVariable *variable, const Archive *archive) {
    static const char *const MASKS[2][2] = {{"mask_rho", "mask_v"}, {"mask_u", "mask_psi"}};
    const ArchiveArray *array = variable->array,
                       *own = archive_find(archive,
                                           MASKS[layout->is_staggered[0]][layout->is_staggered[1]]),
                       *centred = archive_find(archive, MASKS[0][0]);
    bool has_time = archive_attribute(array, "time") != NULL;
    for (int d = 0; d < array->rank; d++) has_time |= variable->dimensions[d].role == ROLE_TIME;
    if (!has_time) return;
    if (mask_fits(own, layout, array, false)) {
        layout->mask = own;
    } else if (mask_fits(centred, layout, array, true)) {
        layout->mask = centred;
        layout->is_mask_centred = true;
    }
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
    find_mask(out, variable, archive);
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
