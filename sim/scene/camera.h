/* camera.h: the orthographic projection of the visible box onto a plot. */
#pragma once

#include "sim/scene/kernels/projection.h"
#include "sim/scene/view_settings.h"

/* The visible box's width over its height, as drawn; 0 if the box is stretched to fill the plot. */
double camera_aspect(const Catalogue *catalogue, const ViewSettings *view);

/* The length that a cell is drawn with, along each axis. */
void camera_cell_lengths(const Catalogue *catalogue, const ViewSettings *view, double lengths[3]);

ViewProjection camera_projection(const Catalogue *catalogue, const ViewSettings *view, int width,
                                 int height);

/* The viewing direction, in cells for each unit of drawn length. */
void camera_forward(const Catalogue *catalogue, const ViewSettings *view, double forward[3]);

/* The inverse projection: the position under a column and row, half way through the box. */
void camera_locate(const Catalogue *catalogue, const ViewSettings *view,
                   const ViewProjection *projection, double column, double row, double position[3]);

/* Applies a ViewProjection's `right`, `up` or `toward` weights, without rounding or clamping. */
static inline double camera_project(const double weights[4], const double position[3]) {
    return weights[0] * position[0] + weights[1] * position[1] + weights[2] * position[2] +
           weights[3];
}
