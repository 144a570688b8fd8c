/* legend.c: the legend has a symbol and a text for each kind, and for solids, receptors, contours
   and the wind. */
#include "viz/draw/legend.h"

#include "viz/draw/agent_marks.h"
#include "viz/draw/overlay.h"

#include <math.h>
#include <stdio.h>

/* A kind's symbol is its z-order, and a tracked kind's is SYMBOL_TRACK plus its index. */
enum {
    SYMBOL_SOLID = -1,
    SYMBOL_WIND = -2,
    SYMBOL_RECEPTOR = -3,
    SYMBOL_CONTOUR = -4,
    SYMBOL_TRACK = VIEW_MAX_KINDS
};

typedef struct {
    int symbol;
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
    for (int i = 0; i < view->tracks.kind_count; i++) {
        bool is_listed = false;
        for (int k = 0; k < view->kind_count; k++)
            is_listed |= view->kinds[k].kind == view->tracks.kinds[i].kind &&
                         view->kinds[k].state == VIEW_NONE;
        if (is_listed) continue;
        entries[count].symbol = SYMBOL_TRACK + i;
        snprintf(entries[count++].text, TICKS_MAX_CAPTION, "%s tracks",
                 scene->catalogue->kinds[view->tracks.kinds[i].kind].name);
    }
    if (view_settings_shows_receptors(view, scene->catalogue))
        entries[count++] = (LegendEntry){SYMBOL_RECEPTOR, "receptor"};
    if (scene->contoured) {
        FieldLabel label = painter_field_label(painter, LAYER_CONTOURS);
        entries[count].symbol = SYMBOL_CONTOUR;
        ticks_caption(&(Ticks){0}, label.name, label.units, entries[count++].text);
    }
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
    const ViewSettings *view = &painter->scene->view;
    if (symbol == SYMBOL_SOLID)
        (scene_covers_solids(painter->scene) ? canvas_outline : canvas_fill)(
            painter->canvas, (Rect){x, y - size * 2 / 5, size * 4 / 5, size * 4 / 5}, SOLID_COLOUR);
    else if (symbol == SYMBOL_RECEPTOR)
        overlay_draw_receptor(painter, (CanvasPoint){x + 0.8 * size, y});
    else if (symbol == SYMBOL_CONTOUR)
        canvas_line(painter->canvas, x, y + 0.5, x + 1.1 * size, y + 0.5, size / 12.0,
                    view->contours.colour.a ? view->contours.colour : painter->theme.foreground);
    else if (symbol >= SYMBOL_TRACK)
        canvas_line(painter->canvas, x, y + 0.5, x + 1.1 * size, y + 0.5, size / 12.0,
                    agent_marks_colour(&view->tracks.kinds[symbol - SYMBOL_TRACK]));
    else if (symbol == SYMBOL_WIND)
        painter_arrow(painter, x + ARROW_LENGTH * size / 2, y + 0.5, ARROW_LENGTH * size, 0,
                      painter->theme.muted);
    else {
        const ShownKind *kind = &view->kinds[symbol];
        bool coloured = kind->state != VIEW_NONE;
        for (int i = 0; i < (coloured ? 3 : 1); i++)
            agent_marks_draw_dot(
                painter, x + size * (coloured ? 0.25 + 0.3 * i : 0.8), y, size * 0.25,
                coloured ? colormap_at(painter->state_scale.colormap, 0.1 + 0.4 * i)
                         : agent_marks_colour(kind));
    }
}

static int measure(const Painter *painter, const LegendEntry *entries, int count) {
    int size = painter->font_size, total = -size;
    for (int i = 0; i < count; i++)
        total += symbol_width(painter, entries[i].symbol) + size +
                 canvas_text_width(painter->canvas, size, entries[i].text);
    return total;
}

/* A long legend is set smaller, by up to a third, before any text is cut short. */
void legend_draw(Painter *painter) {
    LegendEntry entries[2 * VIEW_MAX_KINDS + 4];
    Rect box = painter->layout->legend, plot = painter->layout->plot;
    int count = list_entries(painter, entries), full_size = painter->font_size;
    while (measure(painter, entries, count) > box.width &&
           3 * (painter->font_size - 1) >= 2 * full_size)
        painter->font_size--;
    int size = painter->font_size, total = measure(painter, entries, count);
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
    painter->font_size = full_size;
}
