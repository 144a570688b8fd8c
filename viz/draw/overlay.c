/* overlay.c: scales the arrows to the longest, and names the receptors where there is room. */
#include "viz/draw/overlay.h"

#include "sim/scene/tracks.h"
#include "viz/draw/agent_marks.h"
#include "viz/draw/volume.h"

#include <math.h>

/* Finds an arrow's position and unscaled vector on the canvas. Returns its speed, without the
   component normal to a slice or a sum. */
static double project_arrow(const Painter *painter, i64 arrow, double from[2], double vector[2]) {
    const Scene *scene = painter->scene;
    double start[3], end[3], speed = 0;
    for (int axis = 0; axis < 3; axis++) {
        bool visible = scene->view.mode == VIEW_VOLUME || axis != scene->view.axis;
        double wind = visible ? scene->wind[3 * arrow + axis] : 0;
        start[axis] = downsample_centre(&scene->lattice, arrow, axis);
        end[axis] = start[axis] + wind / scene->catalogue->spacing[axis];
        speed = hypot(speed, wind);
    }
    figure_layout_project(painter->layout, scene, start, &from[0], &from[1]);
    figure_layout_project(painter->layout, scene, end, &vector[0], &vector[1]);
    for (int k = 0; k < 2; k++) vector[k] -= from[k];
    return isfinite(speed) ? speed : 0;
}

/* Chooses a colour that contrasts with the pixel below. Returns false over a solid, or outside the
   clip rectangle. */
static bool choose_arrow_colour(const Painter *painter, const double at[2], Colour *out) {
    const Canvas *canvas = painter->canvas;
    if (!rect_contains(canvas->clip, at[0], at[1])) return false;
    Colour under = *canvas_pixel(canvas, (int)at[0], (int)at[1]);
    *out = colour_with_alpha(colour_of(colour_brightness(under) < 128 ? 0xffffff : 0x202020), 150);
    return under.r != SOLID_COLOUR.r || under.g != SOLID_COLOUR.g || under.b != SOLID_COLOUR.b;
}

void overlay_draw_wind(Painter *painter) {
    const Scene *scene = painter->scene;
    double from[2], vector[2], longest = 0;
    for (i64 arrow = 0; arrow < downsample_count(&scene->lattice); arrow++) {
        double speed = project_arrow(painter, arrow, from, vector);
        painter->top_speed = fmax(painter->top_speed, speed);
        if (speed > 0) longest = fmax(longest, hypot(vector[0], vector[1]));
    }
    for (i64 arrow = 0; longest > 0 && arrow < downsample_count(&scene->lattice); arrow++) {
        double scale = ARROW_LENGTH * painter->font_size / longest;
        double position[3];
        for (int axis = 0; axis < 3; axis++)
            position[axis] = downsample_centre(&scene->lattice, arrow, axis);
        Colour colour;
        if (project_arrow(painter, arrow, from, vector) > 0 &&
            choose_arrow_colour(painter, from, &colour) &&
            volume_veil(painter, position, &(Colour){0}))
            painter_arrow(painter, from[0], from[1], scale * vector[0], scale * vector[1], colour);
    }
}

void overlay_draw_tracks(Painter *painter) {
    const Scene *scene = painter->scene;
    CanvasPoint points[TRACK_MAX_SAMPLES + 2]; /* it may begin and end at a periodic edge */
    size_t count = 0;
    for (size_t i = 0; i < scene->track_points.count; i++) {
        const TrackPoint *point = &scene->track_points.at[i];
        points[count++] = painter_project(
            painter, (double[]){point->position[0], point->position[1], point->position[2]});
        if (i + 1 < scene->track_points.count && !point[1].begins) continue;
        canvas_polyline(painter->canvas, points, count, painter_track_width(painter),
                        agent_marks_colour(&scene->view.tracks.kinds[point->index]));
        count = 0;
    }
}

void overlay_draw_receptor(Painter *painter, CanvasPoint at) {
    canvas_disc(painter->canvas, at.x, at.y, painter->font_size * 0.3, colour_of(0x141414));
    canvas_disc(painter->canvas, at.x, at.y, painter->font_size * 0.19, colour_of(0xffffff));
}

static bool find_receptor(const Painter *painter, int index, CanvasPoint *out) {
    const Catalogue *catalogue = painter->scene->catalogue;
    double position[3] = {0};
    for (int axis = 0; axis < catalogue->axes; axis++)
        position[axis] =
            catalogue_position(catalogue, axis, catalogue->receptors[index].coordinates[axis]);
    *out = painter_project(painter, position);
    if (catalogue->axes == 1) out->y = painter->layout->plot.y + painter->font_size;
    Rect plot = painter->layout->plot;
    plot.width++, plot.height++; /* its right and lower edges belong to it too */
    return rect_contains(plot, out->x, out->y) &&
           (painter->scene->view.mode != VIEW_VOLUME ||
            view_settings_contains(&painter->scene->view, position));
}

/* Tries the right of the point, its left, above it and below it. Near the plot's edge, a name
   slides along its side of the point. */
static void name_receptor(Painter *painter, CanvasPoint at, const char *name) {
    Rect plot = painter->layout->plot;
    double size = painter->font_size, half_width = painter_tag_width(painter, name) / 2.0 + 1,
           half_height = painter->line_height / 2.0, aside = 0.55 * size + half_width,
           x = fmax(plot.x + half_width, fmin(at.x, plot.x + plot.width - half_width)),
           y = fmax(plot.y + half_height, fmin(at.y, plot.y + plot.height - half_height));
    const CanvasPoint centres[] = {
        {at.x + aside, y}, {at.x - aside, y}, {x, at.y - 1.1 * size}, {x, at.y + 1.1 * size}};
    for (size_t i = 0; *name && i < COUNT_OF(centres); i++)
        if (painter_tag(painter, centres[i], name)) return;
}

void overlay_draw_receptors(Painter *painter) {
    enum { MAX_NAMED = 80 }; /* more names would hide the map */
    const Catalogue *catalogue = painter->scene->catalogue;
    int visible = 0, half = (int)ceil(painter->font_size * 0.3);
    CanvasPoint at;
    for (int i = 0; i < catalogue->receptor_count; i++) {
        if (!find_receptor(painter, i, &at)) continue;
        overlay_draw_receptor(painter, at);
        if (visible++ < MAX_NAMED)
            painter_keep_clear(painter,
                               (Rect){(int)at.x - half, (int)at.y - half, 2 * half, 2 * half});
    }
    for (int i = 0;
         visible <= MAX_NAMED && painter->layout->heading.width && i < catalogue->receptor_count;
         i++)
        if (find_receptor(painter, i, &at))
            name_receptor(painter, at, catalogue->receptors[i].name);
}
