/* figure_layout.h: where each part of a figure goes, and the map between pixels and the grid. */
#pragma once

#include "sim/scene/scene.h"
#include "viz/raster/canvas.h"

enum { BAR_FIELD, BAR_BASE, BAR_AGENTS, BAR_COUNT };

/* The layout depends only on the catalogue, the view settings and the area, so it does not change
   as a model runs. A part that is absent, or does not fit, has width 0. */
typedef struct {
    Rect area, heading, plot, legend;
    Rect bars[BAR_COUNT];          /* the colour bars, with their labels */
    Rect traces[VIEW_MAX_METRICS]; /* the plots of metrics against time */
    int text_size;
} FigureLayout;

FigureLayout figure_layout_compute(const Catalogue *catalogue, const ViewSettings *view, Rect area);

/* Finds the position under a point of the canvas, in cells from the low corner: on the slice, or
   half way through a sum or a volume. Returns false if the point is outside the plot, but sets
   `position` even then. */
bool figure_layout_locate(const FigureLayout *layout, const Scene *scene, double x, double y,
                          double position[3]);

/* The inverse of figure_layout_locate. */
void figure_layout_project(const FigureLayout *layout, const Scene *scene, const double position[3],
                           double *x, double *y);

/* The pixels that an axis needs outside its frame, for a text size: for tick marks alone; for tick
   marks and their labels; and for the whole axis, at the left and at the bottom. */
static inline int margin_ticks(int size) { return size / 3 + 1; }
static inline int margin_labels(int size) { return 4 * size + margin_ticks(size); }
static inline int margin_left(int size) { return margin_labels(size) + canvas_line_height(size); }
static inline int margin_bottom(int size) {
    return margin_ticks(size) + 2 * canvas_line_height(size);
}
