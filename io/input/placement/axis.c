/* axis.c: reads a coordinate with its bounds, and searches it. */
#include "io/input/placement/axis.h"

#include <math.h>
#include <stdlib.h>

static const double TURN = 360, MAX_POLAR_GAP = 5; /* in degrees */

/* Searching */

/* Item i of the points or the edges, which repeat round the globe. */
static double periodic(const SourceAxis *axis, const double *values, ptrdiff_t i) {
    if (!axis->range.wraps) return values[i];
    ptrdiff_t length = (ptrdiff_t)axis->range.length, wrapped = (i % length + length) % length;
    return values[wrapped] + TURN * (double)(i - wrapped) / (double)length;
}

/* The last i from `low` to `high` whose value is at most `at`; or `low`. */
static ptrdiff_t search(const SourceAxis *axis, const double *values, ptrdiff_t low, ptrdiff_t high,
                        double at) {
    while (low < high) {
        ptrdiff_t middle = high - (high - low) / 2;
        if (periodic(axis, values, middle) <= at) low = middle;
        else high = middle - 1;
    }
    return low;
}

/* Converts between the ascending order of the points and the file's. */
static double flip(const SourceAxis *axis, double index) {
    return axis->range.is_descending ? (double)(axis->range.length - 1) - index : index;
}

static double to_file(const SourceAxis *axis, double coordinate) {
    double at = axis->zero + axis->factor * coordinate,
           middle = (axis->points[0] + axis->points[axis->range.length - 1]) / 2;
    return axis->is_longitude ? at - TURN * round((at - middle) / TURN) : at;
}

static double index_in_file(const SourceAxis *axis, double at) {
    ptrdiff_t beyond = axis->range.wraps, last = (ptrdiff_t)axis->range.length - 2 + beyond,
              low = search(axis, axis->points, -beyond, last, at);
    double below = periodic(axis, axis->points, low), above = periodic(axis, axis->points, low + 1),
           near = fmin(axis->rounding, 0.01 * (above - below));
    /* A centre that lies on a point reads only that point, so it is exact. */
    double weight = fabs(at - below) <= near   ? 0
                    : fabs(at - above) <= near ? 1
                                               : (at - below) / (above - below);
    return flip(axis, (double)low + weight);
}

double axis_index(const SourceAxis *axis, double coordinate) {
    return axis->points ? index_in_file(axis, to_file(axis, coordinate)) : 0;
}

double axis_coordinate(const SourceAxis *axis, double index) {
    if (!axis->points) return 0;
    double rising = flip(axis, index),
           low = fmin(fmax(floor(rising), 0), (double)axis->range.length - 2);
    const double *pair = axis->points + (size_t)low;
    return (pair[0] + (rising - low) * (pair[1] - pair[0]) - axis->zero) / axis->factor;
}

FileTaps axis_overlaps(const SourceAxis *axis, double centre, double width, double *weights) {
    double at = to_file(axis, centre), half = fabs(axis->factor) * width / 2;
    double sliver = fmin(axis->rounding, 0.001 * half), low = at - half, high = at + half;
    ptrdiff_t length = (ptrdiff_t)axis->range.length, beyond = axis->range.wraps ? length : 0;
    FileTaps taps = {.weights = weights, .width = 2 * half};
    taps_set_centre(&taps, &axis->range, index_in_file(axis, at), BETWEEN_MEAN);
    if (!beyond && (high <= axis->edges[0] + sliver || low >= axis->edges[length] - sliver))
        return taps;
    ptrdiff_t first = search(axis, axis->edges, -beyond, length - 1 + beyond, low + sliver),
              last = search(axis, axis->edges, first, length - 1 + beyond, high - sliver);
    taps.count = (int)(last + 1 - first);
    taps.first = axis->range.is_descending ? length - 1 - last : first;
    double sum = 0;
    for (ptrdiff_t i = first; weights && i <= last; i++)
        sum += weights[axis->range.is_descending ? last - i : i - first] =
            fmin(high, periodic(axis, axis->edges, i + 1)) -
            fmax(low, periodic(axis, axis->edges, i));
    if (sum >= taps.width - 2 * sliver) taps.width = sum;
    return taps;
}

/* Reading the points */

/* Unwraps longitudes: 175, -180, -175 becomes 175, 180, 185. A step of exactly 360 is kept. */
static void unwrap(double *points, size_t length) {
    for (size_t i = 1; i < length; i++) {
        double step = remainder(points[i] - points[i - 1], TURN);
        if (step != 0) points[i] -= TURN * round((points[i] - points[i - 1] - step) / TURN);
    }
}

static void reverse(double *points, size_t length) {
    for (size_t i = 0, j = length - 1; i < j; i++, j--) {
        double kept = points[i];
        points[i] = points[j];
        points[j] = kept;
    }
}

/* Makes the item at `first` the first. */
static void rotate(double *values, size_t length, size_t first) {
    if (first == 0) return;
    reverse(values, first);
    reverse(values + first, length - first);
    reverse(values, length);
}

static void analyse_points(SourceAxis *axis, const ArchiveArray *coordinate) {
    const double *points = axis->points;
    size_t length = axis->range.length;
    double first = points[0], last = points[length - 1], min_gap = INFINITY, max_gap = 0;
    for (size_t i = 1; i < length; i++) {
        min_gap = fmin(min_gap, points[i] - points[i - 1]);
        max_gap = fmax(max_gap, points[i] - points[i - 1]);
    }
    double size = fmax(fabs(first), fabs(last));
    axis->rounding = fmin(packing_rounding(coordinate, size) + 1e-9 * min_gap, 0.5 * min_gap);
    double wrap_gap = first + TURN - last;
    axis->range.wraps = axis->is_longitude && wrap_gap > axis->rounding && wrap_gap < 1.5 * max_gap;
}

static bool read_points(SourceAxis *axis, SourceFile *source, int role, Diag *diag) {
    const ArchiveArray *coordinate = source_file_coordinate(source, role);
    size_t length = axis->range.length;
    if (!source_file_read_coordinate(source, source->along[role], &axis->points, diag))
        return false;
    double *points = axis->points;
    if (role == ROLE_X) rotate(points, length, source->first_column);
    axis->is_degrees = source_file_is_degrees(source, role);
    axis->is_longitude = axis->is_degrees && role == ROLE_X;
    if (axis->is_longitude) unwrap(points, length);
    bool is_descending = axis->range.is_descending = points[1] < points[0];
    for (size_t i = 1; i < length; i++)
        if (is_descending ? points[i] >= points[i - 1] : points[i] <= points[i - 1])
            return archive_refuse(&source->archive, diag,
                                  "the coordinate '%s' must rise or fall throughout, but at index "
                                  "%zu it goes from %.9g to %.9g",
                                  coordinate->name, i, points[i - 1], points[i]);
    if (is_descending) reverse(points, length);
    analyse_points(axis, coordinate);
    return true;
}

/* The array's elements are cells that span the whole grid. */
static bool stretch(SourceAxis *axis, int role, const GriddedRequest *request, Diag *diag) {
    size_t length = axis->range.length;
    if (!(axis->points = calloc(length, sizeof *axis->points))) return diag_no_memory(diag);
    for (size_t i = 0; i < length; i++) axis->points[i] = (double)i;
    axis->factor = (double)length / (request->spacing[role] * request->cells[role]);
    axis->zero = -0.5 - axis->factor * request->origin[role];
    axis->rounding = 1e-9 + 1e-15 * fabs(axis->zero);
    return axis->is_stretched = axis->range.has_cells = true;
}

/* Reading the edges */

/* Tools that shift a coordinate leave its bounds stale, so an edge is taken only if it lies between
   its points. */
static void take_bounds(SourceAxis *axis, const double *pairs) {
    size_t length = axis->range.length;
    const double *points = axis->points;
    for (size_t i = 0; i < length; i++) {
        const double *pair = pairs + 2 * (size_t)flip(axis, (double)i);
        double ends[2];
        for (int end = 0; end < 2; end++)
            ends[end] =
                pair[end] - (axis->is_longitude ? TURN * round((pair[end] - points[i]) / TURN) : 0);
        double low = fmin(ends[0], ends[1]), high = fmax(ends[0], ends[1]);
        if (!(low <= points[i] && points[i] <= high)) continue;
        if (i == 0 || low >= points[i - 1]) axis->edges[i] = low;
        if (i == length - 1) axis->edges[length] = high;
        axis->range.has_cells = true;
    }
}

static bool read_edges(SourceAxis *axis, SourceFile *source, int role, Diag *diag) {
    size_t length = axis->range.length, last = length - 1;
    const double *points = axis->points;
    double *edges = axis->edges = calloc(length + 1, sizeof *edges);
    if (!edges) return diag_no_memory(diag);
    for (size_t i = 1; i < length; i++) edges[i] = (points[i - 1] + points[i]) / 2;
    edges[0] = axis->range.wraps ? (points[0] + points[last] - TURN) / 2 : 2 * points[0] - edges[1];
    edges[length] = 2 * points[last] - edges[last];
    const ArchiveArray *coordinate = source_file_coordinate(source, role),
                       *bounds = coordinate ? archive_bounds(&source->archive, coordinate) : NULL;
    double *pairs = bounds ? calloc(2 * length, sizeof *pairs) : NULL;
    bool ok = !bounds || (pairs ? packing_read_plane(pairs, &source->archive, bounds,
                                                     (size_t[]){0, 0}, (size_t[]){2, length}, diag)
                                : diag_no_memory(diag));
    if (ok && bounds && role == ROLE_X) rotate(pairs, 2 * length, 2 * source->first_column);
    if (ok && bounds) take_bounds(axis, pairs);
    free(pairs);
    for (int end = 0; end < 2; end++)
        axis->range.edges[end != axis->range.is_descending] =
            index_in_file(axis, edges[end ? length : 0]);
    return ok;
}

bool axis_read(SourceAxis *out, SourceFile *source, int role, const GriddedRequest *request,
               Diag *diag) {
    *out = (SourceAxis){file_range_of(source_file_length(source, role)), .factor = 1};
    if (source->along[role] == NO_DIMENSION) return true;
    out->range.has_cells =
        role != ROLE_Z && (source->archive.is_raster || source->layout.is_staggered[role]);
    return (source_file_coordinate(source, role) ? read_points(out, source, role, diag)
                                                 : stretch(out, role, request, diag)) &&
           read_edges(out, source, role, diag);
}

void axis_reach_poles(SourceAxis *axis) {
    size_t last = axis->range.length - 1;
    for (int end = 0; axis->points && end < 2; end++) {
        double pole = end ? 90 : -90, point = axis->points[end ? last : 0],
               step = fabs(point - axis->points[end ? last - 1 : 1]);
        if (fabs(point) >= 90 || fabs(pole - point) > fmin(step, MAX_POLAR_GAP) + axis->rounding)
            continue;
        int side = end != axis->range.is_descending;
        axis->edges[end ? last + 1 : 0] = pole;
        axis->range.edges[side] = index_in_file(axis, pole);
        axis->range.covers_edge[side] = true;
    }
}

void axis_free(SourceAxis *axis) {
    free(axis->points);
    free(axis->edges);
    *axis = (SourceAxis){0};
}

bool axis_convert(SourceAxis *axis, const SourceFile *source, int role, double unit, Diag *diag) {
    const char *units = source_file_axis_units(source, role);
    Conversion conversion;
    Diag cause;
    if (!*units) return true;
    if (!units_convert(&conversion, units, "m", &cause))
        return archive_refuse(&source->archive, diag,
                              "the grid is in metres, but '%s' is in '%s': %s",
                              source_file_coordinate(source, role)->name, units, cause.message);
    axis->factor = unit / conversion.scale;
    return true;
}

/* Joined files */

static bool is_same(const SourceAxis *a, const SourceAxis *b) {
    if (a->range.length != b->range.length || a->range.is_descending != b->range.is_descending)
        return false;
    for (size_t i = 0; a->points && b->points && i < a->range.length; i++)
        if (fabs(a->points[i] - b->points[i]) > a->rounding + b->rounding) return false;
    return a->is_stretched == b->is_stretched;
}

static void append_points(const SourceAxis *axis, Diag *diag) {
    size_t last = axis->range.length - 1;
    diag_append(diag, "%zu points", axis->points ? last + 1 : 0);
    if (!axis->points || axis->is_stretched) return;
    diag_append(diag, " from %.9g to %.9g", axis->points[axis->range.is_descending ? last : 0],
                axis->points[axis->range.is_descending ? 0 : last]);
}

bool axis_check_same(const SourceAxis *axis, SourceFile *source, int role,
                     const GriddedRequest *request, const char *first, Diag *diag) {
    SourceAxis other;
    bool ok = axis_read(&other, source, role, request, diag);
    if (ok && !is_same(axis, &other)) {
        ok =
            archive_refuse(&source->archive, diag, "its grid differs along %c, with ", "xyz"[role]);
        append_points(&other, diag);
        diag_append(diag, ", from that of %s, with ", first);
        append_points(axis, diag);
        diag_append(diag, "; the files that `file` joins must share one grid");
    }
    axis_free(&other);
    return ok;
}
