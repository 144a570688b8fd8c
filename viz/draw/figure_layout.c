/* figure_layout.c: divides a figure's area among its parts. */
#include "viz/draw/figure_layout.h"

#include "io/util/minmax.h"
#include "sim/scene/camera.h"

#include <math.h>
#include <string.h>

/* The largest rectangle with this aspect ratio, centred in the space. An aspect of 0 fills it. */
static Rect fit(Rect space, double aspect) {
    int width = MAX_OF(1, space.width), height = MAX_OF(1, space.height);
    if (aspect * height > width) height = MAX_OF(1, (int)lround(width / aspect));
    else if (aspect > 0) width = MAX_OF(1, (int)lround(height * aspect));
    return (Rect){space.x + (space.width - width) / 2, space.y + (space.height - height) / 2, width,
                  height};
}

typedef struct {
    int size;
    double aspect;
    int bars[BAR_COUNT]; /* the width of each, with its labels; or 0 */
    bool legend;
    int traces;
} FigureParts;

/* `letters` is the length of the longest name in a list that takes the bar's place. */
static int bar_width(int size, int letters) {
    enum { MAX_LETTERS = 24 };
    return size + margin_left(size) +
           MAX_OF(0, MIN_OF(letters, MAX_LETTERS) * size * 3 / 5 - 4 * size);
}

static int layer_bar_width(const Catalogue *catalogue, const ViewSettings *view, ViewLayer layer,
                           int size) {
    int field = view_settings_layer_field(view, catalogue, layer), letters = 0;
    if (field == VIEW_NONE || view_settings_profile_axis(view, catalogue) != VIEW_NONE) return 0;
    const ViewClasses *classes = view_settings_classes(view, field);
    for (int i = 0; classes && i < classes->count; i++)
        letters = MAX_OF(letters, (int)strlen(classes->at[i].name));
    return bar_width(size, letters);
}

static FigureParts list_parts(const Catalogue *catalogue, const ViewSettings *view, int size) {
    bool has_symbols = view->kind_count || view->tracks.kind_count || catalogue->has_solid ||
                       (view->arrows && catalogue->has_wind) ||
                       view_settings_shows_receptors(view, catalogue) ||
                       view_settings_layer_field(view, catalogue, LAYER_CONTOURS) != VIEW_NONE;
    bool has_room = !view_settings_is_transect(view, catalogue);
    return (FigureParts){size,
                         camera_aspect(catalogue, view),
                         {layer_bar_width(catalogue, view, LAYER_FIELD, size),
                          layer_bar_width(catalogue, view, LAYER_BASE, size),
                          has_room && view_settings_coloured_kind(view)
                              ? bar_width(size, view_settings_labels(view, catalogue).longest)
                              : 0},
                         has_room && has_symbols,
                         view->metric_count};
}

/* Centres the plot, its colour bars and its legend in the space, and returns their bounding box. */
static Rect place_plot(FigureLayout *layout, const FigureParts *parts, Rect space) {
    int size = parts->size, line = canvas_line_height(size), bars = 0;
    for (int i = 0; i < BAR_COUNT; i++) bars += parts->bars[i];
    int right = 2 * size + bars;
    int left = margin_left(size), top = line / 2 + 1, legend = parts->legend ? line * 3 / 2 : 0;
    int below = margin_bottom(size) + legend;
    Rect inner = {space.x + left, space.y + top, space.width - left - right,
                  space.height - top - below};
    if (inner.width < 6 * size || inner.height < 4 * size) {
        layout->plot = (Rect){0};
        return space;
    }
    Rect plot = layout->plot = fit(inner, parts->aspect);
    Rect body = plot; /* beside a short plot, the bars stay tall enough to read */
    body.height = MAX_OF(plot.height, bars ? MIN_OF(inner.height, 12 * size) : 0);
    body.y = inner.y + (inner.height - body.height) / 2;
    for (int i = 0, x = plot.x + plot.width + 2 * size; i < BAR_COUNT; x += parts->bars[i++])
        if (parts->bars[i])
            layout->bars[i] = (Rect){x, body.y - top, parts->bars[i], body.height + 2 * top};
    Rect used = {plot.x - left, body.y - top, left + plot.width + right, top + body.height + below};
    if (legend) layout->legend = (Rect){space.x, used.y + used.height - line, space.width, line};
    return used;
}

static void place_traces(FigureLayout *layout, const FigureParts *parts, Rect space, bool beside) {
    int count = MIN_OF(parts->traces, beside ? space.height / (8 * parts->size)
                                             : space.width / (14 * parts->size));
    int height = beside ? MIN_OF(space.height / MAX_OF(1, count), space.width) : space.height;
    int width = beside ? space.width : space.width / MAX_OF(1, count);
    int y = space.y + (beside ? (space.height - count * height) / 2 : 0);
    for (int i = 0; i < count; i++)
        layout->traces[i] = beside ? (Rect){space.x, y + i * height, width, height}
                                   : (Rect){space.x + i * width, y, width, height};
}

/* Gives the traces their minimum space, and then part of what the plot leaves unused. */
static FigureLayout arrange(FigureLayout layout, const FigureParts *parts, Rect space,
                            bool beside) {
    int size = parts->size, total = beside ? space.width : space.height;
    int strip = beside ? MAX_OF(15 * size, total * 2 / 9) : MAX_OF(10 * size, total * 2 / 9);
    Rect plot_space = space, trace_space;
    *(beside ? &plot_space.width : &plot_space.height) -= strip;
    Rect used = place_plot(&layout, parts, plot_space);
    int taken = beside ? used.width : used.height;
    strip = MIN_OF(total - taken, (beside ? 28 : 15) * size);
    *(beside ? &plot_space.width : &plot_space.height) = taken;
    *(beside ? &plot_space.x : &plot_space.y) += (total - taken - strip) / 2;
    if (layout.plot.width) place_plot(&layout, parts, plot_space);
    if (beside)
        trace_space =
            (Rect){plot_space.x + taken + size / 2, space.y, strip - size / 2, space.height};
    else
        trace_space =
            (Rect){space.x, plot_space.y + taken + size / 2, space.width, strip - size / 2};
    place_traces(&layout, parts, trace_space, beside);
    return layout;
}

static double plot_area(const FigureLayout *layout) {
    return (double)layout->plot.width * layout->plot.height;
}

FigureLayout figure_layout_compute(const Catalogue *catalogue, const ViewSettings *view,
                                   Rect area) {
    int size = MAX_OF(9, 6 + MIN_OF(area.width / 128, area.height / 80));
    int pad = size * 3 / 4, heading = 2 * size;
    FigureParts parts = list_parts(catalogue, view, size);
    FigureLayout blank = {
        area, {area.x + pad, area.y + pad / 2, area.width - 2 * pad, heading}, .text_size = size};
    Rect space = {area.x + pad, area.y + pad + heading, area.width - 2 * pad,
                  area.height - 2 * pad - heading};
    if (parts.traces) {
        FigureLayout beside = arrange(blank, &parts, space, true);
        FigureLayout below = arrange(blank, &parts, space, false);
        bool stack = !parts.aspect || plot_area(&below) > plot_area(&beside);
        FigureLayout best = stack ? below : beside;
        if (plot_area(&best) > 0.08 * area.width * area.height) return best;
    }
    place_plot(&blank, &parts, space);
    if (blank.plot.width) return blank;
    return (FigureLayout){area, .plot = fit(area, parts.aspect),
                          .text_size = size}; /* a thumbnail */
}

bool figure_layout_locate(const FigureLayout *layout, const Scene *scene, double x, double y,
                          double position[3]) {
    const ViewProjection *projection = &scene->projection;
    Rect plot = layout->plot;
    camera_locate(scene->catalogue, &scene->view, projection,
                  (x - plot.x) / plot.width * projection->width,
                  (plot.y + plot.height - y) / plot.height * projection->height, position);
    return rect_contains(plot, x, y);
}

void figure_layout_project(const FigureLayout *layout, const Scene *scene, const double position[3],
                           double *x, double *y) {
    const ViewProjection *projection = &scene->projection;
    Rect plot = layout->plot;
    *x = plot.x + camera_project(projection->right, position) / projection->width * plot.width;
    *y = plot.y + (1 - camera_project(projection->up, position) / projection->height) * plot.height;
}
