/* camera.c: one affine map serves for slices, sums and volumes. */
#include "sim/scene/camera.h"

#include <math.h>

/* `aspect = auto` stretches a side that is shorter than the longest by more than this factor. */
static const double MAX_SIDE_RATIO = 4;

void camera_cell_lengths(const Catalogue *catalogue, const ViewSettings *view, double lengths[3]) {
    double sides[3], longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        sides[axis] = (view->high[axis] - view->low[axis]) * catalogue->spacing[axis];
        if (view->mode == VIEW_VOLUME || axis != view->axis) longest = fmax(longest, sides[axis]);
    }
    double min_side = view->aspect == ASPECT_EQUAL  ? 0
                      : view->aspect == ASPECT_FILL ? longest
                                                    : longest / MAX_SIDE_RATIO;
    for (int axis = 0; axis < 3; axis++)
        lengths[axis] = fmax(sides[axis], min_side) / (view->high[axis] - view->low[axis]);
}

/* The camera's basis: unit vectors to the right, upward and into the picture. */
static void find_basis(const ViewSettings *view, double basis[3][3]) {
    double s = sin(view->turn * M_PI / 180), c = cos(view->turn * M_PI / 180);
    double rise = sin(view->tilt * M_PI / 180), run = cos(view->tilt * M_PI / 180);
    double rotated[3][3] = {{c, s, 0}, {-s * rise, c * rise, run}, {-s * run, c * run, -rise}};
    int grid_axes[3] = {view_settings_right_axis(view), view_settings_up_axis(view), view->axis};
    for (int k = 0; k < 3; k++)
        for (int axis = 0; axis < 3; axis++)
            basis[k][axis] = view->mode == VIEW_VOLUME ? rotated[k][axis] : axis == grid_axes[k];
}

static double extent(const ViewSettings *view, const double direction[3], const double lengths[3]) {
    double sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += fabs(direction[axis]) * lengths[axis] * (view->high[axis] - view->low[axis]);
    return sum;
}

double camera_aspect(const Catalogue *catalogue, const ViewSettings *view) {
    if (view_settings_profile_axis(view, catalogue) != VIEW_NONE ||
        (view->aspect == ASPECT_FILL && view->mode != VIEW_VOLUME))
        return 0;
    double lengths[3], basis[3][3];
    camera_cell_lengths(catalogue, view, lengths);
    find_basis(view, basis);
    return extent(view, basis[0], lengths) / extent(view, basis[1], lengths);
}

ViewProjection camera_projection(const Catalogue *catalogue, const ViewSettings *view, int width,
                                 int height) {
    ViewProjection projection = {.width = width, .height = height};
    double lengths[3], basis[3][3];
    camera_cell_lengths(catalogue, view, lengths);
    find_basis(view, basis);
    double x_scale = width / extent(view, basis[0], lengths);
    double y_scale = height / extent(view, basis[1], lengths);
    projection.right[3] = width / 2.0;
    projection.up[3] = height / 2.0;
    double depth_scale = view->mode == VIEW_VOLUME ? -1 / extent(view, basis[2], lengths) : 0;
    projection.toward[3] = view->mode == VIEW_VOLUME ? 0.5 : 0;
    for (int axis = 0; axis < 3; axis++) {
        bool collapsed = view->mode != VIEW_VOLUME && axis == view->axis;
        bool sliced = collapsed && view->mode == VIEW_SLICE;
        projection.low[axis] = sliced ? view->layer : view->low[axis];
        projection.high[axis] = sliced ? view->layer + 1 : view->high[axis];
        /* A position on the face between two layers belongs to the higher layer. */
        if (sliced && view->layer + 1 < catalogue->cells[axis])
            projection.high[axis] = nextafter(projection.high[axis], 0);
        double middle = (view->low[axis] + view->high[axis]) / 2;
        projection.right[axis] = basis[0][axis] * lengths[axis] * x_scale;
        projection.up[axis] = basis[1][axis] * lengths[axis] * y_scale;
        projection.toward[axis] = basis[2][axis] * lengths[axis] * depth_scale;
        projection.toward[3] -= projection.toward[axis] * middle;
        projection.right[3] -= projection.right[axis] * middle;
        projection.up[3] -= projection.up[axis] * middle;
    }
    return projection;
}

void camera_forward(const Catalogue *catalogue, const ViewSettings *view, double forward[3]) {
    double lengths[3], basis[3][3];
    camera_cell_lengths(catalogue, view, lengths);
    find_basis(view, basis);
    for (int axis = 0; axis < 3; axis++) forward[axis] = basis[2][axis] / lengths[axis];
}

void camera_locate(const Catalogue *catalogue, const ViewSettings *view,
                   const ViewProjection *projection, double column, double row,
                   double position[3]) {
    double lengths[3], basis[3][3];
    camera_cell_lengths(catalogue, view, lengths);
    find_basis(view, basis);
    double right = (column / projection->width - 0.5) * extent(view, basis[0], lengths);
    double up = (row / projection->height - 0.5) * extent(view, basis[1], lengths);
    for (int axis = 0; axis < 3; axis++)
        position[axis] = (projection->low[axis] + projection->high[axis]) / 2 +
                         (right * basis[0][axis] + up * basis[1][axis]) / lengths[axis];
}
