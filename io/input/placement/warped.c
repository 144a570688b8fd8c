/* warped.c: locates the centres and corners of the columns, a row at a time. */
#include "io/input/placement/warped.h"

#include "io/input/placement/aligned.h"

#include <stdlib.h>

enum { SAMPLES = 32 }; /* intervals along each axis */

static void locate(double index[2], const Locator *locator, const GriddedRequest *request, double x,
                   double y) {
    index[0] = request_coordinate(request, 0, x);
    index[1] = request_coordinate(request, 1, y);
    locator_find(locator, 1, &index[0], &index[1]);
}

static bool holds(const Locator *locator, const double index[2], Between between) {
    return file_range_holds(&locator->ranges[0], index[0], between) &&
           file_range_holds(&locator->ranges[1], index[1], between);
}

/* The survey */

typedef struct {
    bool meets, has_outside;
    double inside[2], outside[2]; /* positions, in cells; the first is the most central */
} Survey;

static double eccentricity(const GriddedRequest *request, const double position[2]) {
    return hypot(position[0] / request->cells[0] - 0.5, position[1] / request->cells[1] - 0.5);
}

static void note_inside(Survey *survey, const GriddedRequest *request, const double position[2]) {
    if (survey->meets && eccentricity(request, position) >= eccentricity(request, survey->inside))
        return;
    survey->meets = true;
    for (int axis = 0; axis < 2; axis++) survey->inside[axis] = position[axis];
}

static void sample_grid(Survey *survey, const Locator *locator, const GriddedRequest *request,
                        const int steps[2]) {
    double position[2], index[2];
    for (int axis = 0; axis < 2; axis++)
        position[axis] = request_unsplit_centre(
            request, axis, (int)((double)(request->cells[axis] - 1) * steps[axis] / SAMPLES));
    locate(index, locator, request, position[0], position[1]);
    if (holds(locator, index, BETWEEN_MEAN)) {
        note_inside(survey, request, position);
    } else if (!survey->has_outside) {
        survey->has_outside = true;
        for (int axis = 0; axis < 2; axis++) survey->outside[axis] = position[axis];
    }
}

/* A small file may lie between the samples of a large grid. */
static void sample_file(Survey *survey, const Locator *locator, const GriddedRequest *request,
                        const int steps[2]) {
    double index[2], position[2];
    for (int axis = 0; axis < 2; axis++)
        index[axis] = (double)(locator->ranges[axis].length - 1) * steps[axis] / SAMPLES;
    vector3_coordinates(locator_file_point(locator, index), locator->is_degrees, &position[0],
                        &position[1]);
    if (locator->is_degrees && locator->grid)
        projection_from_lonlat(locator->grid, 1, &position[0], &position[1]);
    for (int axis = 0; axis < 2; axis++) {
        position[axis] = (position[axis] - request->origin[axis]) / request->spacing[axis];
        if (!(position[axis] >= 0 && position[axis] <= request->cells[axis])) return;
    }
    note_inside(survey, request, position);
}

static void append_point(Vector3 point, bool is_degrees, Diag *diag) {
    double x = 0, y = 0;
    vector3_coordinates(point, is_degrees, &x, &y);
    diag_append(diag, is_degrees ? "lon %.7g, lat %.7g" : "x = %.9g, y = %.9g", x, y);
}

static bool refuse_cell(const Locator *locator, const SourceFile *source,
                        const GriddedRequest *request, const Survey *survey, Diag *diag) {
    const FileRange *ranges = locator->ranges;
    double x = request_coordinate(request, 0, survey->outside[0]),
           y = request_coordinate(request, 1, survey->outside[1]),
           last[2] = {(double)(ranges[0].length - 1), (double)(ranges[1].length - 1)};
    archive_refuse(&source->archive, diag, "'%s' has its opposite corners at ",
                   source->variable.array->name);
    append_point(locator_file_point(locator, (double[]){0, 0}), locator->is_degrees, diag);
    diag_append(diag, " and ");
    append_point(locator_file_point(locator, last), locator->is_degrees, diag);
    diag_append(diag, ", and does not reach the cell at x = %.9g, y = %.9g", x, y);
    if (locator->is_degrees && !locator->grid) return aligned_append_degrees_advice(diag);
    if (locator->is_degrees) {
        diag_append(diag, ", which is at ");
        append_point(locator_grid_point(locator, x, y), true, diag);
    }
    if (!survey->meets) return diag_append(diag, "; the grid misses the file altogether");
    return diag_append(diag, "; move the grid, or say with `outside` what stands beyond the file");
}

/* Over a short distance, which stays in the file however large the cell is. */
static double fineness_at(const Locator *locator, const GriddedRequest *request,
                          const double at[2]) {
    static const double STEP = 1.0 / 16;
    double centre[2], fineness = 0;
    locate(centre, locator, request, at[0], at[1]);
    for (int axis = 0; axis < 2; axis++) {
        double beside[2];
        locate(beside, locator, request, at[0] + (axis ? 0 : STEP), at[1] + (axis ? STEP : 0));
        beside[0] = file_range_unwrap(&locator->ranges[0], beside[0], centre[0]);
        if (locator_is_near_pole(locator, centre)) beside[0] = centre[0];
        fineness = fmax(fineness, hypot(beside[0] - centre[0], beside[1] - centre[1]) / STEP);
    }
    return fineness;
}

/* Longitudes wrap, so a global file would cover any number of metres. */
static bool is_beyond_degrees(const GriddedRequest *request) {
    for (int axis = 0; axis < 2; axis++)
        if (fmax(-request_coordinate(request, axis, 0.5),
                 request_coordinate(request, axis, request->cells[axis] - 0.5)) > (axis ? 90 : 360))
            return true;
    return false;
}

bool warped_survey(double *fineness, const Locator *locator, const SourceFile *source,
                   const GriddedRequest *request, Diag *diag) {
    bool is_in_degrees = locator->is_degrees && !locator->grid;
    if (is_in_degrees && is_beyond_degrees(request)) {
        archive_refuse(&source->archive, diag, "the grid is too large to be in degrees");
        return aligned_append_degrees_advice(diag);
    }
    Survey survey = {0};
    for (int j = 0; j <= SAMPLES; j++)
        for (int i = 0; i <= SAMPLES; i++) sample_grid(&survey, locator, request, (int[]){i, j});
    if (survey.has_outside && (!request->outside.at || is_in_degrees))
        return refuse_cell(locator, source, request, &survey, diag);
    for (int j = 0; !survey.meets && j <= SAMPLES; j++)
        for (int i = 0; i <= SAMPLES; i++) sample_file(&survey, locator, request, (int[]){i, j});
    if (!survey.meets) return refuse_cell(locator, source, request, &survey, diag);
    *fineness = fineness_at(locator, request, survey.inside);
    return true;
}

/* The columns */

static bool allocate(double *indices[2], size_t count, Diag *diag) {
    for (int axis = 0; axis < 2; axis++) indices[axis] = calloc(count, sizeof *indices[axis]);
    return (indices[0] && indices[1]) || diag_no_memory(diag);
}

static bool locate_centres(WarpedColumns *columns, const Locator *locator, Between between,
                           const GriddedRequest *request, Diag *diag) {
    const int *cells = request->local_cells;
    if (!allocate(columns->centres, (size_t)cells[0] * (size_t)cells[1], diag)) return false;
    double *x = columns->centres[0], *y = columns->centres[1];
    for (int j = 0; j < cells[1]; j++, x += cells[0], y += cells[0]) {
        int row = request_cell(request, 1, j);
        for (int i = 0; i < cells[0]; i++) {
            x[i] = request_coordinate(request, 0, request_cell(request, 0, i) + 0.5);
            y[i] = request_coordinate(request, 1, row + 0.5);
        }
        locator_find(locator, (size_t)cells[0], x, y);
        for (int i = 0; request->splits_cells && i < cells[0]; i++) {
            double index[2] = {x[i], y[i]};
            if (holds(locator, index, between)) continue;
            locate(index, locator, request,
                   request_unsplit_centre(request, 0, request_cell(request, 0, i)),
                   request_unsplit_centre(request, 1, row));
            x[i] = index[0];
            y[i] = index[1];
        }
    }
    return true;
}

/* Neighbours share their corners, except where a subdomain wraps round the grid, which it may do at
   each end. This gives the number of a local cell's low edge. */
static int edge_of(const GriddedRequest *request, int axis, int i) {
    return i + (request_cell(request, axis, 0) + i) / request->cells[axis];
}

static size_t count_edges(const GriddedRequest *request, int axis) {
    return (size_t)edge_of(request, axis, request->local_cells[axis] - 1) + 2;
}

static double edge_coordinate(const GriddedRequest *request, int axis, size_t edge) {
    return request_coordinate(
        request, axis, (request_cell(request, axis, 0) + (int)edge) % (request->cells[axis] + 1));
}

static bool locate_corners(WarpedColumns *columns, const Locator *locator,
                           const GriddedRequest *request, Diag *diag) {
    size_t width = count_edges(request, 0), height = count_edges(request, 1);
    if (!allocate(columns->corners, width * height, diag)) return false;
    double *x = columns->corners[0], *y = columns->corners[1];
    for (size_t j = 0; j < height; j++, x += width, y += width) {
        for (size_t i = 0; i < width; i++) {
            x[i] = edge_coordinate(request, 0, i);
            y[i] = edge_coordinate(request, 1, j);
        }
        locator_find(locator, width, x, y);
    }
    return true;
}

bool warped_create(WarpedColumns *out, const Locator *locator, Between between,
                   const GriddedRequest *request, Diag *diag) {
    *out = (WarpedColumns){0};
    bool ok = locate_centres(out, locator, between, request, diag) &&
              (between != BETWEEN_MEAN || locate_corners(out, locator, request, diag));
    if (!ok) warped_free(out);
    return ok;
}

void warped_free(WarpedColumns *columns) {
    for (int axis = 0; axis < 2; axis++) {
        free(columns->centres[axis]);
        free(columns->corners[axis]);
    }
    *columns = (WarpedColumns){0};
}

void warped_corners(double corners[4][2], const WarpedColumns *columns,
                    const GriddedRequest *request, int i, int j) {
    size_t width = count_edges(request, 0),
           first = (size_t)edge_of(request, 1, j) * width + (size_t)edge_of(request, 0, i),
           steps[4] = {0, 1, width + 1, width};
    for (int corner = 0; corner < 4; corner++)
        for (int axis = 0; axis < 2; axis++)
            corners[corner][axis] = columns->corners[axis][first + steps[corner]];
}
