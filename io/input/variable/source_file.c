/* source_file.c: applies `select`, and assigns the other dimensions to x, y, z and time. */
#include "io/input/variable/source_file.h"

#include "io/input/archive/archive_open.h"
#include "io/input/variable/grid_mapping.h"
#include "io/input/variable/time_coordinate.h"
#include "io/text/suggest.h"
#include "io/text/word.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LISTED = 40 };

static const SourceFile UNASSIGNED = {
    .conversion = {1, 0}, .along = {NO_DIMENSION, NO_DIMENSION, NO_DIMENSION, NO_DIMENSION}};

static size_t length_of(const SourceFile *source, int d) {
    return source->variable.array->shape[d];
}

bool source_file_read_coordinate(SourceFile *source, int d, double **values, Diag *diag) {
    const SourceDimension *dimension = &source->variable.dimensions[d];
    const ArchiveArray *coordinate = dimension->coordinate;
    if (coordinate->shape[0] != length_of(source, d))
        return archive_refuse(&source->archive, diag,
                              "the coordinate '%s' has %zu values, but '%s' has %zu along it",
                              coordinate->name, coordinate->shape[0], source->variable.array->name,
                              length_of(source, d));
    return packing_read_coordinate(&source->archive, coordinate, coordinate->shape[0], values,
                                   diag);
}

/* Selecting */

bool source_file_append_choices(SourceFile *source, int d, Diag *diag) {
    const ArchiveArray *coordinate = source->variable.dimensions[d].coordinate;
    size_t length = length_of(source, d);
    if (!coordinate) return diag_append(diag, "an index from 0 to %zu", length - 1);
    double *values = NULL;
    if (!source_file_read_coordinate(source, d, &values, diag)) return false;
    diag_append(diag, "one of");
    for (size_t i = 0; i < length; i++) {
        if (i < MAX_LISTED || i == length - 1)
            diag_append(diag, "%s %.*g", i ? "," : "", coordinate->item_bytes > 4 ? 12 : 7,
                        values[i]);
        else if (i == MAX_LISTED) diag_append(diag, ", ...");
    }
    free(values);
    const char *units = archive_attribute_text(coordinate, "units");
    if (*units) diag_append(diag, " (%s)", units);
    return false;
}

/* NEMO names the same levels differently for each component of a vector. */
static bool has_name(const SourceDimension *dimension, const char *name) {
    static const char NEMO_LEVELS[] = "deptht depthu depthv";
    const ArchiveArray *coordinate = dimension->coordinate;
    return (word_is_among(span_of(dimension->name), NEMO_LEVELS) &&
            word_is_among(span_of(name), NEMO_LEVELS)) ||
           word_equals(span_of(dimension->name), span_of(name)) ||
           (coordinate && word_equals(span_of(archive_base_name(coordinate->name)), span_of(name)));
}

static bool find_dimension(const SourceFile *source, const GriddedSelect *select, int *d,
                           Diag *diag) {
    const SourceVariable *variable = &source->variable;
    Suggestion suggestion = {.wrong = select->dimension};
    for (*d = 0; *d < variable->array->rank; ++*d) {
        if (has_name(&variable->dimensions[*d], select->dimension)) return true;
        suggest_add_candidate(&suggestion, variable->dimensions[*d].name);
    }
    diag_refuse(diag, select->place, "%s: `select.%s` names no dimension of ", source->archive.name,
                select->dimension);
    variable_append(variable, diag);
    return suggest_append(&suggestion, diag);
}

/* Sets *index to the dimension's length if no index has the value. */
static bool find_index(SourceFile *source, int d, double value, size_t *index, Diag *diag) {
    const ArchiveArray *coordinate = source->variable.dimensions[d].coordinate;
    size_t length = *index = length_of(source, d);
    if (!coordinate) {
        if (value >= 0 && value < (double)length && value == floor(value)) *index = (size_t)value;
        return true;
    }
    double *values = NULL;
    if (!source_file_read_coordinate(source, d, &values, diag)) return false;
    size_t best = 0;
    for (size_t i = 1; i < length; i++)
        if (fabs(values[i] - value) < fabs(values[best] - value)) best = i;
    /* Accept a match to seven digits, but only within 1% of the spacing, since times are large. */
    double tolerance = 8 * FLT_EPSILON * fabs(value);
    if (length > 1)
        tolerance = fmin(tolerance, 0.01 * fabs(values[best] - values[best ? best - 1 : 1]));
    if (fabs(values[best] - value) <= tolerance) *index = best;
    free(values);
    return true;
}

static bool apply_select(SourceFile *source, const GriddedSelect *select, bool *is_used,
                         Diag *diag) {
    int d = 0;
    if (!find_dimension(source, select, &d, diag)) return false;
    size_t index = 0;
    if (!find_index(source, d, select->value, &index, diag)) return false;
    if (is_used[d] && index != source->fixed[d])
        return diag_refuse(diag, select->place, "%s: the dimension '%s' is selected twice",
                           source->archive.name, source->variable.dimensions[d].name);
    is_used[d] = true;
    source->fixed[d] = index;
    if (source->fixed[d] < length_of(source, d)) return true;
    diag_refuse(diag, select->place, "%s: `select.%s` is %.12g, but must be ", source->archive.name,
                select->dimension, select->value);
    return source_file_append_choices(source, d, diag);
}

/* Assigning dimensions to the axes */

static void assign_by_role(SourceFile *source, int axes, bool *is_used) {
    for (int d = source->variable.array->rank - 1; d >= 0; d--) {
        const SourceDimension *dimension = &source->variable.dimensions[d];
        CoordinateRole role = dimension->role;
        bool fits = (int)role < axes;
        if (is_used[d] || !fits || length_of(source, d) == 1 || source->along[role] != NO_DIMENSION)
            continue;
        source->along[role] = d;
        is_used[d] = true;
    }
}

/* If no dimension is identified as x or y, the last is x, as in C and NumPy. */
static void assign_by_position(SourceFile *source, int axes, bool *is_used) {
    int unlabelled[ARRAY_MAX_RANK], count = 0;
    for (int d = 0; d < source->variable.array->rank; d++) {
        const SourceDimension *dimension = &source->variable.dimensions[d];
        if (dimension->role <= ROLE_Y) return;
        if (!is_used[d] && dimension->role == ROLE_NONE && !dimension->coordinate)
            unlabelled[count++] = d;
    }
    /* A dimension of length one takes up an axis if there are enough: (n, 1) is a column, not a
       row. */
    int extra = count - axes;
    for (int axis = 0; count > 0 && axis < axes && source->along[axis] == NO_DIMENSION;) {
        int d = unlabelled[--count];
        is_used[d] = true;
        if (length_of(source, d) > 1) source->along[axis++] = d;
        else if (extra-- <= 0) axis++;
    }
}

static bool refuse_unused_dimension(SourceFile *source, int d, int axes, Diag *diag) {
    const SourceDimension *dimension = &source->variable.dimensions[d];
    archive_refuse(&source->archive, diag, "the dimension '%s' of ", dimension->name);
    variable_append(&source->variable, diag);
    if (dimension->role == ROLE_TIME && !dimension->coordinate)
        diag_append(diag, " has no coordinate that gives its times");
    else diag_append(diag, " is no axis of the %d-D grid", axes);
    diag_append(diag, "; set `select.%s` to ", dimension->name);
    source_file_append_choices(source, d, diag);
    if (dimension->role == ROLE_NONE && dimension->coordinate)
        diag_append(diag, "; or, if it is an axis, give it the attribute axis = X, Y, Z or T");
    return false;
}

static bool assign_dimensions(SourceFile *source, const GriddedRequest *request, Diag *diag) {
    const ArchiveArray *array = source->variable.array;
    bool is_used[ARRAY_MAX_RANK] = {0};
    for (int d = 0; d < array->rank; d++)
        if (array->shape[d] == 0)
            return archive_refuse(&source->archive, diag,
                                  "'%s' is empty: its dimension '%s' has length 0", array->name,
                                  source->variable.dimensions[d].name);
    for (size_t i = 0; i < request->select_count; i++)
        if (!apply_select(source, &request->selects[i], is_used, diag)) return false;
    int time = source->along[ROLE_TIME] =
        time_coordinate_choose(&source->variable, &source->archive, is_used, request);
    if (time != NO_DIMENSION) is_used[time] = true;
    assign_by_role(source, request->axes, is_used);
    assign_by_position(source, request->axes, is_used);
    for (int d = 0; d < array->rank; d++)
        if (!is_used[d] && array->shape[d] > 1)
            return refuse_unused_dimension(source, d, request->axes, diag);
    return true;
}

/* A region that is cut from a global file across its seam is stored as two parts: 0 to 10, and then
   350 to 359. It begins after the one step that is far longer than the step across the seam. */
static size_t find_edge(const double *longitudes, size_t length) {
    double span = longitudes[length - 1] - longitudes[0], seam = 360 - fabs(span);
    size_t edge = 0;
    for (size_t i = 1; i < length; i++) {
        double step = copysign(1, span) * (longitudes[i] - longitudes[i - 1]);
        if (step <= 0) return 0;
        if (step < 1.5 * seam) continue;
        if (edge || step < 4 * seam) return 0;
        edge = i;
    }
    return length > 2 ? edge : 0;
}

static bool order_longitudes(SourceFile *source, Diag *diag) {
    enum { MIN_GLOBAL_LENGTH = 8 };
    double *longitudes = NULL;
    if (source->layout.positions[0] || !source_file_is_degrees(source, ROLE_X)) return true;
    if (!source_file_read_coordinate(source, source->along[ROLE_X], &longitudes, diag))
        return false;
    size_t length = source_file_length(source, ROLE_X);
    double seam = 360 - fabs(longitudes[length - 1] - longitudes[0]);
    source->repeats_column =
        length > MIN_GLOBAL_LENGTH && fabs(seam) < 0.01 * fabs(longitudes[1] - longitudes[0]);
    if (!source->repeats_column) source->first_column = find_edge(longitudes, length);
    free(longitudes);
    return true;
}

static ArchiveRequest archive_request(const GriddedRequest *request) {
    ArchiveRequest made = {.variable = request->variable,
                           .has_missing = request->missing.at != NULL,
                           .wants_mean = request->between == BETWEEN_MEAN,
                           .axes = request->axes,
                           .cells = {request->cells[0], request->cells[1]},
                           .origin = {request->origin[0], request->origin[1]},
                           .spacing = {request->spacing[0], request->spacing[1]},
                           .projection = request->projection};
    for (size_t i = 0; i < request->select_count; i++)
        made.selects_band |= word_is_among(span_of(request->selects[i].dimension), "band");
    return made;
}

bool source_file_open(SourceFile *out, const char *path, const char *name,
                      const GriddedRequest *request, Diag *diag) {
    *out = UNASSIGNED;
    ArchiveRequest wanted = archive_request(request);
    bool ok = archive_open(&out->archive, path, name, request->file_place, &wanted, diag) &&
              variable_find(&out->variable, &out->archive, request, diag) &&
              layout_find(&out->layout, &out->variable, &out->archive, diag) &&
              assign_dimensions(out, request, diag) && order_longitudes(out, diag);
    if (ok) out->packing = packing_of(out->variable.array);
    else source_file_close(out);
    return ok;
}

void source_file_close(SourceFile *source) {
    archive_close(&source->archive);
    *source = (SourceFile){0};
}

bool source_file_has_variable(bool *out, const char *path, const char *name,
                              const GriddedRequest *request, Diag *diag) {
    Archive archive;
    ArchiveRequest wanted = archive_request(request);
    if (!archive_open(&archive, path, name, request->file_place, &wanted, diag)) return false;
    *out = archive_find(&archive, request->variable + (*request->variable == '/')) != NULL;
    archive_close(&archive);
    return true;
}

/* Views */

static bool assign_like(SourceFile *view, int d, const SourceFile *source) {
    const SourceDimension *dimension = &view->variable.dimensions[d];
    CoordinateRole role = dimension->role;
    for (int other = 0; other < source->variable.array->rank; other++) {
        if (strcmp(source->variable.dimensions[other].name, dimension->name) != 0) continue;
        view->fixed[d] = source->fixed[other];
        role = ROLE_X;
        while (role < ROLE_NONE && source->along[role] != other) role++;
        if (role == ROLE_NONE) return true;
    }
    if (length_of(view, d) == 1) return true;
    if (role == ROLE_NONE || source->along[role] == NO_DIMENSION) return false;
    view->along[role] = d;
    return true;
}

bool source_file_view(SourceFile *view, const SourceFile *source, const ArchiveArray *array,
                      Diag *diag) {
    *view = UNASSIGNED;
    view->archive = source->archive;
    view->packing = packing_of(array);
    variable_describe(&view->variable, &view->archive, array);
    if (!layout_find(&view->layout, &view->variable, &view->archive, diag)) return false;
    for (int d = 0; d < array->rank; d++)
        if (!assign_like(view, d, source))
            return archive_refuse(&view->archive, diag,
                                  "'%s' needs '%s', whose dimension '%s' is no axis of the grid",
                                  source->variable.array->name, array->name,
                                  view->variable.dimensions[d].name);
    return order_longitudes(view, diag);
}

/* Properties */

size_t source_file_length(const SourceFile *source, int role) {
    if (source->along[role] == NO_DIMENSION) return 1;
    return length_of(source, source->along[role]) - (role == ROLE_X && source->repeats_column);
}

const ArchiveArray *source_file_coordinate(const SourceFile *source, int role) {
    int d = source->along[role];
    return d == NO_DIMENSION ? NULL : source->variable.dimensions[d].coordinate;
}

const char *source_file_axis_units(const SourceFile *source, int role) {
    const ArchiveArray *coordinate = source_file_coordinate(source, role);
    const char *units = coordinate ? archive_attribute_text(coordinate, "units") : "";
    return strcmp(units, "1") == 0 ? "" : units;
}

/* rioxarray leaves x and y without attributes, and only the grid mapping says what they are. */
bool source_file_is_degrees(const SourceFile *source, int role) {
    const ArchiveArray *coordinate = source_file_coordinate(source, role);
    if (!coordinate || role > ROLE_Y) return false;
    return role_is_degrees(coordinate) ||
           (!*archive_attribute_text(coordinate, "units") && !source->layout.positions[0] &&
            grid_mapping_is_lonlat(&source->archive, source->variable.array));
}

/* WRF marks its classes only in words. */
Between source_file_between(const SourceFile *source, const GriddedRequest *request) {
    const ArchiveArray *array = source->variable.array;
    const char *description = archive_attribute_text(array, "description");
    bool has_classes =
        archive_attribute(array, "flag_values") || archive_attribute(array, "flag_meanings") ||
        (strcasestr(description, "category") && !strcasestr(description, "fraction"));
    return !request->between && has_classes ? BETWEEN_NEAREST : request->between;
}

double source_file_read_bytes(const SourceFile *source, size_t count) {
    const ArchiveArray *array = source->variable.array;
    double slice = array->item_bytes;
    for (int role = 0; role < 3; role++) slice *= (double)source_file_length(source, role);
    return fmax((double)count * array->item_bytes, fmin((double)array->chunk_bytes, slice));
}
