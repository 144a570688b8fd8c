/* contours.h: a plane's contours, and their labels. */
#pragma once

#include "viz/draw/isolines.h"
#include "viz/draw/painter.h"

/* The layer that is contoured; LAYER_COUNT if none is. */
ViewLayer contours_layer(const Scene *scene);

/* The view's levels, or else round values within the layer's scale. Returns their number. */
int contours_list_levels(const Painter *painter, double levels[VIEW_MAX_LEVELS]);

/* The labels come last, over all else in the plot. The caller frees the lines. If memory runs out,
   some are left out. */
void contours_draw_lines(Painter *painter, Isolines *out);
void contours_draw_labels(Painter *painter, Isolines *isolines);
