/* painter.c: places labels without overlap, and draws axes with them. */
#include "viz/draw/painter.h"

#include "viz/draw/date_ticks.h"

#include <math.h>
#include <stdio.h>

static bool reserve_box(Painter *painter, Rect box) {
    Rect inside = rect_intersect(box, painter->bounds);
    if (inside.width != box.width || inside.height != box.height) return false;
    Rect spaced = {box.x - 2, box.y, box.width + 4, box.height};
    for (int i = 0; i < painter->label_count; i++) {
        Rect shared = rect_intersect(spaced, painter->labels[i]);
        if (shared.width && shared.height) return false;
    }
    if (painter->label_count == PAINTER_MAX_LABELS) return false;
    painter->labels[painter->label_count++] = box;
    return true;
}

bool painter_label(Painter *painter, double x, double y, TextAlign align, const char *text) {
    int width = canvas_text_width(painter->canvas, painter->font_size, text);
    Rect box = {(int)lround(x - width * 0.5 * align), (int)lround(y - painter->line_height * 0.5),
                width, painter->line_height};
    return reserve_box(painter, box) &&
           canvas_text(painter->canvas, box,
                       (TextStyle){painter->font_size, .colour = painter->theme.muted}, text);
}

void painter_keep_clear(Painter *painter, Rect box) {
    if (painter->label_count < PAINTER_MAX_LABELS) painter->labels[painter->label_count++] = box;
}

static int tag_size(const Painter *painter) { return painter->font_size - painter->font_size / 8; }

int painter_tag_width(const Painter *painter, const char *text) {
    return canvas_text_width(painter->canvas, tag_size(painter), text) + 4;
}

bool painter_tag(Painter *painter, CanvasPoint centre, const char *text) {
    int width = painter_tag_width(painter, text), height = canvas_line_height(tag_size(painter));
    if (!rect_contains(painter->bounds, centre.x, centre.y)) return false;
    Rect box = {(int)lround(centre.x - width * 0.5), (int)lround(centre.y - height * 0.5), width,
                height};
    if (!reserve_box(painter, box)) return false;
    canvas_fill(painter->canvas, box, colour_with_alpha(painter->theme.background, 215));
    return canvas_text(
        painter->canvas, box,
        (TextStyle){tag_size(painter), painter->theme.foreground, .align = ALIGN_CENTRE}, text);
}

CanvasPoint painter_project(const Painter *painter, const double position[3]) {
    CanvasPoint point;
    figure_layout_project(painter->layout, painter->scene, position, &point.x, &point.y);
    return point;
}

Colour painter_contrast(const Painter *painter, const CanvasPoint *points, size_t count) {
    const Canvas *canvas = painter->canvas;
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        if (rect_contains(canvas->clip, points[i].x, points[i].y))
            sum +=
                colour_brightness(*canvas_pixel(canvas, (int)points[i].x, (int)points[i].y)) - 100;
    return colour_of(sum < 0 ? 0xffffff : 0x141414);
}

/* The caption is centred on the frame, but may be as long as the bounds. */
static void draw_caption(Painter *painter, Rect frame, AxisSide side, int gap, const char *text) {
    Rect bounds = painter->bounds;
    bool upward = side != SIDE_BOTTOM;
    int start = upward ? bounds.y : bounds.x, available = upward ? bounds.height : bounds.width;
    int length = (int)fmin(available, canvas_text_width(painter->canvas, painter->font_size, text));
    int middle = upward ? frame.y + frame.height / 2 : frame.x + frame.width / 2;
    start = (int)fmax(start, fmin(middle - length * 0.5, start + available - length));
    int x = side == SIDE_LEFT ? frame.x - gap - painter->line_height : frame.x + frame.width + gap;
    Rect box = upward ? (Rect){x, start, painter->line_height, length}
                      : (Rect){start, frame.y + frame.height + gap, length, painter->line_height};
    if (reserve_box(painter, box))
        canvas_text(
            painter->canvas, box,
            (TextStyle){painter->font_size, painter->theme.foreground, ALIGN_CENTRE, upward}, text);
}

static void draw_tick(Painter *painter, Rect frame, AxisSide side, double fraction,
                      const char *label) {
    int tick = margin_ticks(painter->font_size), right = frame.x + frame.width;
    int x = frame.x + (int)lround(fraction * (frame.width + 1)) - 1,
        bottom = frame.y + frame.height;
    int y = bottom - (int)lround(fraction * (frame.height + 1));
    Rect tick_mark = side == SIDE_BOTTOM
                         ? (Rect){x, bottom, 1, tick}
                         : (Rect){side == SIDE_LEFT ? frame.x - tick : right, y, tick, 1};
    canvas_fill(painter->canvas, tick_mark, painter->theme.muted);
    if (side == SIDE_BOTTOM)
        painter_label(painter, x, bottom + tick + painter->line_height * 0.5, ALIGN_CENTRE, label);
    else if (side == SIDE_LEFT) painter_label(painter, frame.x - tick - 2, y, ALIGN_RIGHT, label);
    else painter_label(painter, right + tick + 2, y, ALIGN_LEFT, label);
}

Ticks painter_axis(Painter *painter, Rect frame, PlotAxis plot_axis) {
    const ValueScale *scale = &plot_axis.scale;
    bool horizontal = plot_axis.side == SIDE_BOTTOM;
    int size = painter->font_size, widest = 0;
    double wanted =
        fmin(9, 1.5 + (horizontal ? frame.width / (5.5 * size) : frame.height / (3.0 * size)));
    if (plot_axis.integers) wanted = fmin(wanted, scale->high - scale->low + 1);
    const Catalogue *catalogue = painter->scene->catalogue;
    char caption[TICKS_MAX_CAPTION];
    Ticks ticks = {0};
    if (plot_axis.dates)
        ticks = date_ticks_choose(catalogue->calendar, catalogue->start_date, scale->low,
                                  scale->high, (int)wanted, caption);
    if (!ticks.count) {
        ticks = ticks_choose(scale->low, scale->high, scale->log, (int)wanted);
        if (plot_axis.name) ticks_caption(&ticks, plot_axis.name, plot_axis.units, caption);
    }
    for (int i = 0; i < ticks.count; i++) {
        draw_tick(painter, frame, plot_axis.side, scale_fraction(scale, ticks.values[i]),
                  ticks.labels[i]);
        widest = (int)fmax(widest, canvas_text_width(painter->canvas, size, ticks.labels[i]));
    }
    if (!plot_axis.name) return ticks;
    int gap = margin_ticks(size) + (horizontal ? painter->line_height : widest + size / 2);
    draw_caption(painter, frame, plot_axis.side, (int)fmin(gap, margin_labels(size)), caption);
    return ticks;
}

PlotAxis painter_grid_axis(const Painter *painter, AxisSide side, int axis) {
    static const char *const NAMES[] = {"x", "y", "z"};
    const Scene *scene = painter->scene;
    ValueScale scale = {.low = catalogue_coordinate(scene->catalogue, axis, scene->view.low[axis]),
                        .high =
                            catalogue_coordinate(scene->catalogue, axis, scene->view.high[axis])};
    return (PlotAxis){side, scale, NAMES[axis], .units = scene->view.length_units};
}

void painter_frame(Painter *painter, Rect frame) {
    canvas_outline(painter->canvas,
                   (Rect){frame.x - 1, frame.y - 1, frame.width + 2, frame.height + 2},
                   painter->theme.muted);
}

void painter_arrow(Painter *painter, double x, double y, double dx, double dy, Colour colour) {
    double length = hypot(dx, dy), width = fmax(1, painter->font_size / 13.0);
    if (!(length > 1)) return;
    double tip_x = x + dx / 2, tip_y = y + dy / 2,
           head = fmin(0.45, 0.4 * painter->font_size / length);
    canvas_line(painter->canvas, x - dx / 2, y - dy / 2, tip_x, tip_y, width, colour);
    for (int side = -1; side <= 1; side += 2)
        canvas_line(painter->canvas, tip_x, tip_y, tip_x - head * (dx + side * dy / 2),
                    tip_y - head * (dy - side * dx / 2), width, colour);
}

FieldLabel painter_field_label(const Painter *painter, ViewLayer layer) {
    const ViewSettings *view = &painter->scene->view;
    const CatalogueField *field =
        &painter->scene->catalogue
             ->fields[view_settings_layer_field(view, painter->scene->catalogue, layer)];
    const char *name = field->long_name ? field->long_name : field->name;
    const char *length = view->length_units[0] ? view->length_units : "length";
    FieldLabel label = {0};
    bool sum = view->mode == VIEW_SUM && layer == LAYER_FIELD;
    snprintf(label.name, sizeof label.name, sum ? "∫ %s d%c" : "%s", name, 'x' + view->axis);
    if (field->units)
        snprintf(label.units, sizeof label.units, "%s%s%s", field->units, sum ? " × " : "",
                 sum ? length : "");
    return label;
}
