/* aligned.c: locates each cell along the axis, and checks that the file covers the grid. */
#include "io/input/placement/aligned.h"

#include <math.h>
#include <stdlib.h>

static double index_at(const SourceAxis *axis, int role, const GriddedRequest *request,
                       double position) {
    return axis_index(axis, request_coordinate(request, role, position));
}

/* `weights` may be NULL for a mean. */
static FileTaps taps_of_cell(double *weights, const SourceAxis *axis, int role, Between between,
                             const GriddedRequest *request, int cell) {
    if (between == BETWEEN_MEAN && axis->points)
        return axis_overlaps(axis, request_coordinate(request, role, cell + 0.5),
                             request->spacing[role], weights);
    double index = index_at(axis, role, request, cell + 0.5);
    if (!file_range_holds(&axis->range, index, between))
        index = index_at(axis, role, request, request_unsplit_centre(request, role, cell));
    return taps_at(weights ? weights : (double[2]){0}, &axis->range, index, between);
}

double aligned_fineness(const SourceAxis *axis, int role, const GriddedRequest *request) {
    if (!axis->points) return 0;
    double width = request->spacing[role] * request->cells[role],
           centre = request->origin[role] + width / 2, last = (double)(axis->range.length - 1);
    FileTaps all = axis_overlaps(axis, centre, width, NULL);
    double low = (double)all.first - 0.5, high = low + all.count;
    if (all.count == 0 || low < -0.5 || high > last + 0.5) low = 0, high = last;
    return request->spacing[role] * (high - low) /
           fabs(axis_coordinate(axis, high) - axis_coordinate(axis, low));
}

/* Coverage */

static void describe_ranges(const SourceAxis *axis, const SourceFile *source, int role,
                            const GriddedRequest *request, Diag *diag) {
    const char *units = source_file_axis_units(source, role);
    double first = request_coordinate(request, role, 0.5),
           last = request_coordinate(request, role, request->cells[role] - 0.5);
    archive_refuse(&source->archive, diag, "'%s' runs from %.9g to %.9g%s%s",
                   source_file_coordinate(source, role)->name, axis->points[0],
                   axis->points[axis->range.length - 1], *units ? " " : "", units);
    diag_append(diag, ", but the cell centres along %c run from %.9g to %.9g", "xyz"[role], first,
                last);
    if (fabs(axis->factor) != 1)
        diag_append(diag, ", which is %.9g to %.9g %s", axis->zero + axis->factor * first,
                    axis->zero + axis->factor * last, axis->is_degrees ? "degrees" : units);
    else if (*units && !axis->is_degrees && !request_is_si(request))
        diag_append(diag, " (without `start`, `lonlat` or `crs`, no units are converted)");
}

bool aligned_append_degrees_advice(Diag *diag) {
    return diag_append(diag, "; the file is in degrees, so give `[grid] lonlat`, the longitude and "
                             "latitude at which x = y = 0, or `[grid] crs`");
}

static bool is_inside(const SourceAxis *axis, int role, Between between,
                      const GriddedRequest *request, int cell) {
    return taps_of_cell(NULL, axis, role, between, request, cell).is_inside;
}

static bool is_covered(const SourceAxis *axis, int role, Between between,
                       const GriddedRequest *request) {
    int last = request->cells[role] - 1;
    /* Only longitudes wrap, so only there can a middle cell be outside while both ends are
       inside. */
    for (int cell = 1; axis->is_longitude && !axis->range.wraps && cell < last; cell++)
        if (!is_inside(axis, role, between, request, cell)) return false;
    return is_inside(axis, role, between, request, 0) &&
           is_inside(axis, role, between, request, last);
}

static bool is_met(const SourceAxis *axis, int role, Between between,
                   const GriddedRequest *request) {
    for (int cell = 0; cell < request->cells[role]; cell++)
        if (taps_of_cell(NULL, axis, role, between, request, cell).count) return true;
    return false;
}

bool aligned_check_coverage(const SourceAxis *axis, const SourceFile *source, int role,
                            Between between, const GriddedRequest *request, Diag *diag) {
    if (!axis->points || axis->is_stretched) return true;
    bool covers = is_covered(axis, role, between, request);
    /* Longitudes wrap, so a global file would cover any number of metres. */
    double extent = fmax(-request_coordinate(request, role, 0.5),
                         request_coordinate(request, role, request->cells[role] - 0.5));
    if (axis->is_degrees && !request->projection && (!covers || extent > 360)) {
        describe_ranges(axis, source, role, request, diag);
        return aligned_append_degrees_advice(diag);
    }
    bool meets = covers || is_met(axis, role, between, request);
    if (covers || (meets && request->outside.at)) return true;
    describe_ranges(axis, source, role, request, diag);
    if (!meets) return diag_append(diag, "; the grid misses the file altogether");
    if (source->archive.is_table)
        return diag_append(diag, "; a profile is not extrapolated, so add a row at the ground or "
                                 "the top, or give `outside`");
    return diag_append(diag, "; move the grid, or say with `outside` what stands beyond the file");
}

/* Taps */

bool aligned_create(AlignedTaps *out, const SourceAxis *axis, int role, Between between,
                    const GriddedRequest *request, Diag *diag) {
    int cells = request->local_cells[role];
    size_t count = 2; /* taps_at writes two weights, even if it uses one */
    for (int i = 0; i < cells; i++)
        count +=
            (size_t)taps_of_cell(NULL, axis, role, between, request, request_cell(request, role, i))
                .count;
    *out = (AlignedTaps){calloc((size_t)cells + 1, sizeof *out->cells),
                         calloc(count, sizeof *out->weights)};
    if (!out->cells || !out->weights) {
        aligned_free(out);
        return diag_no_memory(diag);
    }
    double *weights = out->weights;
    for (int i = 0; i < cells; weights += out->cells[i++].count)
        out->cells[i] =
            taps_of_cell(weights, axis, role, between, request, request_cell(request, role, i));
    return true;
}

void aligned_free(AlignedTaps *taps) {
    free(taps->cells);
    free(taps->weights);
    *taps = (AlignedTaps){0};
}
