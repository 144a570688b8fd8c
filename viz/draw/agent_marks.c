/* agent_marks.c: a plane's kinds are drawn in turn, and a volume's agents from back to front (the
   painter's algorithm). */
#include "viz/draw/agent_marks.h"

#include "sim/scene/camera.h"
#include "viz/draw/volume.h"

#include <stdlib.h>

Colour agent_marks_colour(const ShownKind *kind) {
    /* The first colours occur in none of the usual colormaps. None is white or grey, as the page
     * and a base map are. */
    static const uint32_t COLOURS[] = {0xff5a36, 0x4cc3ff, 0xff7ad9, 0xd2a066,
                                       0x00b386, 0xf0e442, 0x9467bd, 0x8c564b};
    return kind->colour.a ? kind->colour : colour_of(COLOURS[kind->kind % (int)COUNT_OF(COLOURS)]);
}

static const double MIN_OUTLINED_RADIUS = 1.6; /* the outline would hide a smaller dot */

static void draw_dot_outline(Painter *painter, double x, double y, double radius, Colour colour) {
    Colour outline = colour_of(colour_brightness(colour) < 50 ? 0xffffff : 0x000000);
    canvas_disc(painter->canvas, x, y, radius + 0.7, colour_with_alpha(outline, 140));
}

static void draw_dot_fill(Painter *painter, double x, double y, double radius, Colour colour) {
    if (radius >= 0.75) canvas_disc(painter->canvas, x, y, radius, colour);
    else canvas_fill(painter->canvas, (Rect){(int)x, (int)y, 1, 1}, colour);
}

void agent_marks_draw_dot(Painter *painter, double x, double y, double radius, Colour colour) {
    draw_dot_outline(painter, x, y, radius, colour);
    draw_dot_fill(painter, x, y, radius, colour);
}

static Colour colour_of_agent(const Painter *painter, int z_order, double state) {
    const ShownKind *kind = &painter->scene->view.kinds[z_order];
    const ValueScale *scale = &painter->state_scale;
    return kind->state == VIEW_NONE ? agent_marks_colour(kind)
                                    : colormap_at(scale->colormap, scale_fraction(scale, state));
}

/* On a 1D grid, each kind has a row of its own. */
static double row_of_kind(const Painter *painter, int z_order) {
    return painter->layout->plot.y + painter->layout->plot.height -
           painter->font_size * 0.7 * (z_order + 1);
}

static CanvasPoint place_marker(const Painter *painter, i64 pixel) {
    const Scene *scene = painter->scene;
    Rect plot = painter->layout->plot;
    int width = scene->projection.width, column = (int)(pixel % width), row = (int)(pixel / width);
    return (CanvasPoint){plot.x + (column + 0.5) * plot.width / width,
                         scene->catalogue->axes == 1
                             ? row_of_kind(painter, marker_z_order(scene->markers[pixel]))
                             : plot.y + plot.height -
                                   (row + 0.5) * plot.height / scene->projection.height};
}

static i64 count_pixels(const Scene *scene) {
    return scene->markers ? (i64)scene->projection.width * scene->projection.height : 0;
}

/* Dots shrink as their number grows, so that the field stays visible. A kind with none gets 0. */
static void choose_dot_radii(const Painter *painter, double radii[VIEW_MAX_KINDS]) {
    const Scene *scene = painter->scene;
    Rect plot = painter->layout->plot;
    i64 counts[16] = {0};
    for (i64 pixel = 0; pixel < count_pixels(scene); pixel++)
        if (scene->markers[pixel]) counts[marker_z_order(scene->markers[pixel])]++;
    double covered = (scene->values ? 0.09 : 0.16) * plot.width * plot.height;
    for (int i = 0; i < VIEW_MAX_KINDS; i++)
        radii[i] = counts[i]
                       ? fmin(painter->font_size * 0.22, sqrt(covered / M_PI / (double)counts[i]))
                       : 0;
}

/* All outlines go first, or they would darken a dense cluster. */
static void draw_dots(Painter *painter, int z_order, double radius) {
    const Scene *scene = painter->scene;
    for (int outlines = radius >= MIN_OUTLINED_RADIUS; outlines >= 0; outlines--)
        for (i64 pixel = 0; pixel < count_pixels(scene); pixel++) {
            if (marker_z_order(scene->markers[pixel]) != z_order) continue;
            CanvasPoint at = place_marker(painter, pixel);
            (outlines ? draw_dot_outline : draw_dot_fill)(
                painter, at.x, at.y, radius,
                colour_of_agent(painter, z_order, marker_state(scene->markers[pixel])));
        }
}

typedef enum { MARK_DOT, MARK_BODY, MARK_TRACK } MarkShape;

/* An agent, or a piece of a track from centre - radii to centre + radii, on the canvas. Those with
 * a greater `order` are drawn later. */
typedef struct {
    CanvasPoint centre, radii;
    double order;
    Colour colour;
    MarkShape shape;
} AgentMark;

typedef LIST(AgentMark) AgentMarks;

static int compare_marks(const void *left, const void *right) {
    const AgentMark *a = left, *b = right;
    if (a->order != b->order) return a->order < b->order ? -1 : 1;
    return (a->centre.x > b->centre.x) - (a->centre.x < b->centre.x);
}

/* The pixels that a sphere of radius 1 reaches, by a projection's weights. */
static double project_radius(const Catalogue *catalogue, const double weights[4]) {
    double sum = 0;
    for (int axis = 0; axis < catalogue->axes; axis++)
        sum = hypot(sum, weights[axis] / catalogue->spacing[axis]);
    return sum;
}

/* In a slice, small bodies lie on large ones. A sum along y is seen from its low end. */
static double order_of_body(const Scene *scene, const SceneBody *body) {
    const ViewSettings *view = &scene->view;
    if (view->mode == VIEW_VOLUME) return camera_project(scene->projection.toward, body->position);
    return view->mode == VIEW_SLICE ? -body->radius
                                    : body->position[view->axis] * (view->axis == 1 ? -1 : 1);
}

/* With VIEW_NONE, those of all kinds. */
static void list_bodies(const Painter *painter, int z_order, AgentMarks *marks) {
    const Scene *scene = painter->scene;
    const ViewProjection *projection = &scene->projection;
    Rect plot = painter->layout->plot;
    CanvasPoint scale = {
        project_radius(scene->catalogue, projection->right) * plot.width / projection->width,
        project_radius(scene->catalogue, projection->up) * plot.height / projection->height};
    for (size_t i = 0; i < scene->bodies.count; i++) {
        const SceneBody *body = &scene->bodies.at[i];
        if (z_order != VIEW_NONE && body->z_order != z_order) continue;
        AgentMark mark = {painter_project(painter, body->position),
                          {fmax(0.6, body->radius * scale.x), fmax(0.6, body->radius * scale.y)},
                          order_of_body(scene, body),
                          colour_of_agent(painter, body->z_order, body->state),
                          MARK_BODY};
        if (scene->catalogue->axes == 1) {
            mark.centre.y = row_of_kind(painter, body->z_order);
            mark.radii.y = painter->font_size * 0.3;
        }
        if (volume_veil(painter, body->position, &mark.colour) && !LIST_PUSH(*marks, mark)) return;
    }
}

/* A marker keeps its pixel and its depth, from which its position follows. */
static void list_dots(const Painter *painter, const double radii[VIEW_MAX_KINDS],
                      AgentMarks *marks) {
    const Scene *scene = painter->scene;
    double forward[3], position[3];
    camera_forward(scene->catalogue, &scene->view, forward);
    double slope = camera_project(scene->projection.toward, forward) - scene->projection.toward[3];
    for (i64 pixel = 0; pixel < count_pixels(scene); pixel++) {
        u64 marker = scene->markers[pixel];
        if (!marker) continue;
        int z_order = marker_z_order(marker);
        AgentMark mark = {place_marker(painter, pixel),
                          {radii[z_order], radii[z_order]},
                          marker_nearness(marker),
                          colour_of_agent(painter, z_order, marker_state(marker)),
                          MARK_DOT};
        figure_layout_locate(painter->layout, scene, mark.centre.x, mark.centre.y, position);
        for (int axis = 0; axis < 3; axis++)
            position[axis] += (mark.order - 0.5) / slope * forward[axis];
        if (volume_veil(painter, position, &mark.colour) && !LIST_PUSH(*marks, mark)) return;
    }
}

/* Cuts the tracks into short pieces, each of which has a depth of its own. */
static void list_tracks(const Painter *painter, AgentMarks *marks) {
    const Scene *scene = painter->scene;
    for (size_t i = 1; i < scene->track_points.count; i++) {
        const TrackPoint *point = &scene->track_points.at[i];
        const float *a = point[-1].position, *b = point->position;
        CanvasPoint from = painter_project(painter, (double[]){a[0], a[1], a[2]}),
                    to = painter_project(painter, (double[]){b[0], b[1], b[2]});
        int pieces =
            point->begins ? 0 : 1 + (int)fmin(200, hypot(to.x - from.x, to.y - from.y) / 8);
        for (int k = 0; k < pieces; k++) {
            double middle[3];
            for (int axis = 0; axis < 3; axis++)
                middle[axis] = a[axis] + (k + 0.5) / pieces * (b[axis] - a[axis]);
            AgentMark mark = {painter_project(painter, middle),
                              {(to.x - from.x) / (2 * pieces), (to.y - from.y) / (2 * pieces)},
                              camera_project(scene->projection.toward, middle),
                              agent_marks_colour(&scene->view.tracks.kinds[point->index]),
                              MARK_TRACK};
            if (view_settings_contains(&scene->view, middle) &&
                volume_veil(painter, middle, &mark.colour) && !LIST_PUSH(*marks, mark))
                return;
        }
    }
}

/* A dark rim parts it from its neighbours, and in a volume a highlight makes it look round. */
static void draw_body(Painter *painter, AgentMark mark) {
    double least = fmin(mark.radii.x, mark.radii.y), rim = fmin(1, least / 5);
    Canvas *canvas = painter->canvas;
    if (least >= MIN_OUTLINED_RADIUS) {
        canvas_ellipse(canvas, mark.centre, mark.radii,
                       colour_mix(mark.colour, colour_of(0), 0.45));
        mark.radii = (CanvasPoint){mark.radii.x - rim, mark.radii.y - rim};
    }
    canvas_ellipse(canvas, mark.centre, mark.radii, mark.colour);
    if (least < 3 || painter->scene->view.mode != VIEW_VOLUME) return;
    canvas_ellipse(
        canvas,
        (CanvasPoint){mark.centre.x - 0.3 * mark.radii.x, mark.centre.y - 0.35 * mark.radii.y},
        (CanvasPoint){0.35 * mark.radii.x, 0.35 * mark.radii.y},
        colour_mix(mark.colour, colour_of(0xffffff), 0.3));
}

/* Empties the list. */
static void draw_marks(Painter *painter, AgentMarks *marks) {
    if (marks->count) qsort(marks->at, marks->count, sizeof *marks->at, compare_marks);
    for (size_t i = 0; i < marks->count; i++) {
        AgentMark mark = marks->at[i];
        CanvasPoint at = mark.centre, half = mark.radii;
        if (mark.shape == MARK_BODY) draw_body(painter, mark);
        else if (mark.shape == MARK_TRACK)
            canvas_line(painter->canvas, at.x - half.x, at.y - half.y, at.x + half.x, at.y + half.y,
                        painter_track_width(painter), mark.colour);
        else
            (mark.radii.x >= MIN_OUTLINED_RADIUS ? agent_marks_draw_dot : draw_dot_fill)(
                painter, mark.centre.x, mark.centre.y, mark.radii.x, mark.colour);
    }
    marks->count = 0;
}

void agent_marks_draw(Painter *painter) {
    const ViewSettings *view = &painter->scene->view;
    AgentMarks marks = {0};
    double radii[VIEW_MAX_KINDS];
    choose_dot_radii(painter, radii);
    if (view->mode == VIEW_VOLUME) {
        list_dots(painter, radii, &marks);
        list_tracks(painter, &marks);
        list_bodies(painter, VIEW_NONE, &marks);
        draw_marks(painter, &marks);
    }
    for (int z_order = 0; view->mode != VIEW_VOLUME && z_order < view->kind_count; z_order++) {
        if (radii[z_order]) draw_dots(painter, z_order, radii[z_order]);
        list_bodies(painter, z_order, &marks);
        draw_marks(painter, &marks);
    }
    free(marks.at);
}
