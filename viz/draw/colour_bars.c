/* colour_bars.c: one key each for the field, the base map and the agents' state. */
#include "viz/draw/colour_bars.h"

#include "viz/draw/agent_marks.h"
#include "viz/draw/contours.h"

#include <stdio.h>
#include <string.h>

/* Returns the bar itself. Its colours are as they would be over a blank base map. */
static Rect draw_bar(Painter *painter, Rect box, PlotAxis plot_axis, double opacity) {
    Canvas *canvas = painter->canvas;
    int top = painter->line_height / 2 + 1;
    Rect bar = {box.x + 1, box.y + top, painter->font_size - 1, box.height - 2 * top},
         visible = rect_intersect(bar, canvas->clip);
    for (int y = visible.y; y < visible.y + visible.height; y++) {
        Colour colour = colormap_at(plot_axis.scale.colormap, 1 - (y + 0.5 - bar.y) / bar.height);
        for (int x = visible.x; x < visible.x + visible.width; x++)
            *canvas_pixel(canvas, x, y) = colour_mix(painter->theme.background, colour, opacity);
    }
    canvas_embed(canvas, bar);
    painter->bounds = box;
    painter_frame(painter, bar);
    painter_axis(painter, bar, plot_axis);
    return bar;
}

static void mark_levels(Painter *painter, Rect bar) {
    double levels[VIEW_MAX_LEVELS];
    for (int i = 0, count = contours_list_levels(painter, levels); i < count; i++) {
        double fraction = scale_fraction(&painter->field_scale, levels[i]),
               y = bar.y + (1 - fraction) * bar.height;
        const CanvasPoint ends[] = {{bar.x + 0.5, y}, {bar.x + bar.width - 0.5, y}};
        if (fraction > 0 && fraction < 1)
            canvas_polyline(painter->canvas, ends, 2, 1, painter_contrast(painter, ends, 2));
    }
}

/* Begins a list under its title, and returns how many rows to draw. Where they do not all fit, the
   last row says how many are left out. */
static int begin_list(Painter *painter, Rect box, const char *title, int count) {
    int line = painter->line_height, rows = box.height / line - 1,
        shown = count <= rows ? count : rows - 1;
    char more[32];
    snprintf(more, sizeof more, "%d more", count - shown);
    canvas_text(painter->canvas, (Rect){box.x, box.y, box.width, line},
                (TextStyle){painter->font_size, .colour = painter->theme.foreground}, title);
    if (shown < count)
        canvas_text(painter->canvas, (Rect){box.x, box.y + rows * line, box.width, line},
                    (TextStyle){painter->font_size, .colour = painter->theme.muted}, more);
    return shown;
}

/* Returns the centre of the row's symbol. */
static CanvasPoint draw_row(Painter *painter, Rect box, int index, const char *name) {
    int size = painter->font_size, line = painter->line_height, indent = size * 5 / 4;
    Rect row = {box.x + indent, box.y + (index + 1) * line, box.width - indent, line};
    canvas_text(painter->canvas, row, (TextStyle){size, .colour = painter->theme.muted}, name);
    return (CanvasPoint){box.x + size * 0.5, row.y + line * 0.5};
}

static void draw_labels(Painter *painter, Rect box, const char *title, ShownLabels labels) {
    const ValueScale *scale = &painter->state_scale;
    for (int i = 0, shown = begin_list(painter, box, title, labels.count); i < shown; i++) {
        char text[TICKS_MAX_CAPTION];
        int length = (int)strcspn(labels.text, " ");
        snprintf(text, sizeof text, "%.*s", length, labels.text);
        for (char *blank = text; (blank = strchr(blank, '_'));) *blank = ' ';
        labels.text += length + 1;
        CanvasPoint at = draw_row(painter, box, i, text);
        agent_marks_draw_dot(painter, at.x, at.y, painter->font_size * 0.35,
                             colormap_at(scale->colormap, scale_fraction(scale, i)));
    }
}

static void draw_classes(Painter *painter, Rect box, const char *title, const ViewClasses *classes,
                         double opacity) {
    int side = painter->font_size * 4 / 5;
    for (int i = 0, shown = begin_list(painter, box, title, classes->count); i < shown; i++) {
        CanvasPoint at = draw_row(painter, box, i, classes->at[i].name);
        Rect swatch = {(int)at.x - side / 2, (int)at.y - side / 2, side, side};
        canvas_fill(painter->canvas, swatch,
                    colour_mix(painter->theme.background, classes->at[i].colour, opacity));
        canvas_outline(painter->canvas, swatch, painter->theme.muted);
    }
}

static void draw_layer(Painter *painter, Rect box, ViewLayer layer, ValueScale scale) {
    const Scene *scene = painter->scene;
    if (!box.width || !scene->layers[layer]) return;
    int field = view_settings_layer_field(&scene->view, scene->catalogue, layer);
    const ViewClasses *classes = view_settings_classes(&scene->view, field);
    double opacity =
        layer == LAYER_FIELD && painter_has_base(painter) ? scene->view.base.opacity : 1;
    if (classes) {
        draw_classes(painter, box, scene->catalogue->fields[field].name, classes, opacity);
        return;
    }
    FieldLabel label = painter_field_label(painter, layer);
    Rect bar = draw_bar(painter, box,
                        (PlotAxis){SIDE_RIGHT, scale, label.name, .units = label.units}, opacity);
    if (contours_layer(scene) == layer) mark_levels(painter, bar);
}

void colour_bars_draw(Painter *painter, bool integer_states) {
    const Rect *bars = painter->layout->bars;
    const ShownKind *coloured = view_settings_coloured_kind(&painter->scene->view);
    draw_layer(painter, bars[BAR_FIELD], LAYER_FIELD, painter->field_scale);
    draw_layer(painter, bars[BAR_BASE], LAYER_BASE, painter->base_scale);
    if (!bars[BAR_AGENTS].width || !coloured) return;
    const CatalogueKind *kind = &painter->scene->catalogue->kinds[coloured->kind];
    char name[TICKS_MAX_CAPTION];
    snprintf(name, sizeof name, "%s: %s", kind->name, kind->states[coloured->state]);
    ShownLabels labels = view_settings_labels(&painter->scene->view, painter->scene->catalogue);
    if (labels.count) draw_labels(painter, bars[BAR_AGENTS], kind->states[coloured->state], labels);
    else
        draw_bar(painter, bars[BAR_AGENTS],
                 (PlotAxis){SIDE_RIGHT, painter->state_scale, name, .integers = integer_states}, 1);
}
