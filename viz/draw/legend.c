/* legend.c: the legend has a symbol and a text for each kind, for solids and for the wind. */
#include "viz/draw/legend.h"

#include "viz/draw/overlay.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void draw_bar(Painter *painter, Rect box, PlotAxis plot_axis) {
    int top = painter->line_height / 2 + 1;
    Rect bar = {box.x + 1, box.y + top, painter->font_size - 1, box.height - 2 * top};
    for (int y = 0; y < bar.height; y++)
        canvas_fill(painter->canvas, (Rect){bar.x, bar.y + y, bar.width, 1},
                    colormap_at(plot_axis.scale.colormap, 1 - (y + 0.5) / bar.height));
    painter->bounds = box;
    painter_frame(painter, bar);
    painter_axis(painter, bar, plot_axis);
}

/* A dot and a name for each label, under the state's name. Where they do not fit, the last row says
   how many are left out. */
static void draw_labels(Painter *painter, Rect box, const char *title, ShownLabels labels) {
    int size = painter->font_size, line = painter->line_height, indent = size * 5 / 4;
    int rows = box.height / line - 1, shown = labels.count <= rows ? labels.count : rows - 1;
    const ValueScale *scale = &painter->state_scale;
    TextStyle style = {size, .colour = painter->theme.foreground};
    Rect row = {box.x, box.y, box.width, line};
    canvas_text(painter->canvas, row, style, title);
    style.colour = painter->theme.muted;
    row = (Rect){box.x + indent, box.y + line, box.width - indent, line};
    char text[TICKS_MAX_CAPTION];
    for (int i = 0; i < shown; i++, row.y += line) {
        int length = (int)strcspn(labels.text, " ");
        snprintf(text, sizeof text, "%.*s", length, labels.text);
        for (char *blank = text; (blank = strchr(blank, '_'));) *blank = ' ';
        labels.text += length + 1;
        overlay_draw_dot(painter, box.x + size * 0.5, row.y + line * 0.5, size * 0.35,
                         colormap_at(scale->colormap, scale_fraction(scale, i)));
        canvas_text(painter->canvas, row, style, text);
    }
    snprintf(text, sizeof text, "%d more", labels.count - shown);
    if (shown < labels.count) canvas_text(painter->canvas, row, style, text);
}

void legend_draw_bars(Painter *painter, bool integer_states) {
    const Rect *bars = painter->layout->bars;
    const ShownKind *coloured = view_settings_coloured_kind(&painter->scene->view);
    if (bars[0].width && painter->scene->values) {
        FieldLabel label = painter_field_label(painter);
        draw_bar(painter, bars[0],
                 (PlotAxis){SIDE_RIGHT, painter->field_scale, label.name, .units = label.units});
    }
    if (bars[1].width && coloured) {
        const CatalogueKind *kind = &painter->scene->catalogue->kinds[coloured->kind];
        char name[TICKS_MAX_CAPTION];
        snprintf(name, sizeof name, "%s: %s", kind->name, kind->states[coloured->state]);
        ShownLabels labels = view_settings_labels(&painter->scene->view, painter->scene->catalogue);
        if (labels.count) draw_labels(painter, bars[1], kind->states[coloured->state], labels);
        else
            draw_bar(
                painter, bars[1],
                (PlotAxis){SIDE_RIGHT, painter->state_scale, name, .integers = integer_states});
    }
}

enum { SYMBOL_SOLID = -1, SYMBOL_WIND = -2 };

typedef struct {
    int symbol; /* SYMBOL_SOLID, SYMBOL_WIND, or a kind's z-order */
    char text[TICKS_MAX_CAPTION];
} LegendEntry;

static int list_entries(const Painter *painter, LegendEntry *entries) {
    const Scene *scene = painter->scene;
    const ViewSettings *view = &scene->view;
    int count = 0;
    for (; count < view->kind_count; count++) {
        const char *name = scene->catalogue->kinds[view->kinds[count].kind].name;
        entries[count].symbol = count;
        snprintf(entries[count].text, TICKS_MAX_CAPTION,
                 scene->populations[count] < 0 ? "%s" : "%s (%lld)", name,
                 (long long)scene->populations[count]);
    }
    if (scene->solids) entries[count++] = (LegendEntry){SYMBOL_SOLID, "solid"};
    if (!scene->wind) return count;
    const char *time = scene->catalogue->has_start ? "s" : view->time_units;
    bool has_units = view->length_units[0] && time[0];
    entries[count].symbol = SYMBOL_WIND;
    snprintf(entries[count].text, TICKS_MAX_CAPTION,
             has_units ? "wind, up to %.3g %s/%s" : "wind, up to %.3g", painter->top_speed,
             view->length_units, time);
    return count + 1;
}

static int symbol_width(const Painter *painter, int symbol) {
    return (int)((symbol == SYMBOL_WIND ? ARROW_LENGTH + 0.5 : 1.5) * painter->font_size);
}

static void draw_symbol(Painter *painter, int symbol, int x, int y) {
    int size = painter->font_size;
    if (symbol == SYMBOL_SOLID)
        canvas_fill(painter->canvas, (Rect){x, y - size * 2 / 5, size * 4 / 5, size * 4 / 5},
                    SOLID_COLOUR);
    else if (symbol == SYMBOL_WIND)
        painter_arrow(painter, x + ARROW_LENGTH * size / 2, y + 0.5, ARROW_LENGTH * size, 0,
                      painter->theme.muted);
    else {
        const ShownKind *kind = &painter->scene->view.kinds[symbol];
        bool coloured = kind->state != VIEW_NONE;
        for (int i = 0; i < (coloured ? 3 : 1); i++)
            overlay_draw_dot(painter, x + size * (coloured ? 0.25 + 0.3 * i : 0.8), y, size * 0.25,
                             coloured ? colormap_at(painter->state_scale.colormap, 0.1 + 0.4 * i)
                                      : overlay_kind_colour(kind));
    }
}

void legend_draw(Painter *painter) {
    LegendEntry entries[VIEW_MAX_KINDS + 2];
    Rect box = painter->layout->legend, plot = painter->layout->plot;
    int count = list_entries(painter, entries), size = painter->font_size, total = -size;
    for (int i = 0; i < count; i++)
        total += symbol_width(painter, entries[i].symbol) + size +
                 canvas_text_width(painter->canvas, size, entries[i].text);
    int end = box.x + box.width;
    int x = (int)fmax(box.x, fmin(plot.x + (plot.width - total) * 0.5, end - total));
    for (int i = 0; i < count; i++) {
        int symbol = symbol_width(painter, entries[i].symbol);
        int available =
            total > box.width ? (end - x) / (count - i) - symbol - size / 2 : end - x - symbol;
        if (available < size) continue;
        draw_symbol(painter, entries[i].symbol, x, box.y + box.height / 2);
        x += symbol + size +
             canvas_text(painter->canvas, (Rect){x + symbol, box.y, available, box.height},
                         (TextStyle){size, .colour = painter->theme.foreground}, entries[i].text);
    }
}
