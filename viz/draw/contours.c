/* contours.c: interpolates linearly between the centres of the downsampled pixels. */
#include "viz/draw/contours.h"

#include "io/util/minmax.h"

#include <stdlib.h>
#include <string.h>

enum { AUTOMATIC_LEVELS = 7 };

ViewLayer contours_layer(const Scene *scene) {
    if (!scene->view.contours.shown || !view_settings_is_plane(&scene->view, scene->catalogue))
        return LAYER_COUNT;
    return scene->contoured ? LAYER_CONTOURS : scene->values ? LAYER_FIELD : LAYER_COUNT;
}

int contours_list_levels(const Painter *painter, double levels[VIEW_MAX_LEVELS]) {
    const Scene *scene = painter->scene;
    const ViewContours *contours = &scene->view.contours;
    memcpy(levels, contours->levels, sizeof contours->levels);
    if (contours->level_count) return contours->level_count;
    ValueScale scale =
        scene->contoured ? scale_of_layer(scene, LAYER_CONTOURS) : painter->field_scale;
    Ticks ticks = ticks_choose(scale.low, scale.high, scale.log, AUTOMATIC_LEVELS);
    int count = 0;
    for (int i = 0; i < ticks.count;
         i++) /* a level at an end of the range would trace only noise */
        if (fabs(scale_fraction(&scale, ticks.values[i]) - 0.5) < 0.49)
            levels[count++] = ticks.values[i];
    return count;
}

/* The pixels' centres along an axis, on the canvas, with the two ends of their box around them. */
static void place_nodes(const Painter *painter, int axis, bool upward, double *out) {
    const Downsample *downsample = &painter->scene->downsample;
    int pixels = downsample->pixels[axis];
    for (int i = 0; i < pixels + 2; i++) {
        double position[3] = {0};
        position[axis] = 0.5 * (downsample_first_cell(downsample, axis, MAX_OF(i - 1, 0)) +
                                downsample_first_cell(downsample, axis, MIN_OF(i, pixels)));
        CanvasPoint point = painter_project(painter, position);
        out[i] = upward ? point.y : point.x;
    }
}

static void trace(const Painter *painter, Isolines *out) {
    const Scene *scene = painter->scene;
    ViewLayer layer = contours_layer(scene);
    int right = view_settings_right_axis(&scene->view), up = view_settings_up_axis(&scene->view);
    int columns = scene->downsample.pixels[right], rows = scene->downsample.pixels[up];
    float *values = malloc((size_t)(columns + 2) * (size_t)(rows + 2) * sizeof *values),
          *next = values;
    double *places = malloc((size_t)(columns + rows + 4) * sizeof *places), levels[VIEW_MAX_LEVELS];
    bool ok = values && places && columns > 0 && rows > 0;
    for (int row = -1; ok && row <= rows; row++)
        for (int column = -1; column <= columns; column++)
            *next++ = (float)scene_layer_value(scene, layer,
                                               (i64)MAX_OF(0, MIN_OF(row, rows - 1)) * columns +
                                                   MAX_OF(0, MIN_OF(column, columns - 1)));
    if (ok)
        place_nodes(painter, right, false, places),
            place_nodes(painter, up, true, places + columns + 2);
    for (int i = 0, count = contours_list_levels(painter, levels); ok && i < count; i++)
        ok = isolines_trace(
            out, &(NodeValues){columns + 2, rows + 2, values, places, places + columns + 2},
            levels[i]);
    free(values);
    free(places);
}

void contours_draw_lines(Painter *painter, Isolines *out) {
    if (contours_layer(painter->scene) == LAYER_COUNT) return;
    trace(painter, out);
    Colour given = painter->scene->view.contours.colour;
    for (size_t i = 0; i < out->lines.count; i++) {
        const Isoline *line = &out->lines.at[i];
        const CanvasPoint *points = out->points.at + line->first;
        canvas_polyline(painter->canvas, points, line->count, fmax(1, painter->font_size / 12.0),
                        given.a ? given : painter_contrast(painter, points, line->count));
    }
}
