/* contour_labels.c: puts each level's number on its longest lines, clear of the other levels. */
#include "viz/draw/contours.h"

#include <stdlib.h>

enum { LABELS_PER_LEVEL = 4, PLACES_TO_TRY = 48, TILE = 2 /* pixels */ };

/* By level, and the longest first. */
static int compare_lines(const void *left, const void *right) {
    const Isoline *a = left, *b = right;
    if (a->level != b->level) return a->level < b->level ? -1 : 1;
    if (a->length != b->length) return a->length > b->length ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

/* Which level passes through each tile of the plot: 0 for none, else its rank from 1, or SEVERAL.
 */
typedef struct {
    Rect plot;
    int columns;
    uint8_t *ranks;
} LevelTiles;

enum { SEVERAL = UINT8_MAX };

static uint8_t *tile_at(const LevelTiles *tiles, double x, double y) {
    if (!rect_contains(tiles->plot, x, y)) return NULL;
    return tiles->ranks + (ptrdiff_t)((y - tiles->plot.y) / TILE) * tiles->columns +
           (int)((x - tiles->plot.x) / TILE);
}

static void mark_line(LevelTiles *tiles, const CanvasPoint *points, size_t count, uint8_t rank) {
    for (size_t i = 1; i < count; i++) {
        CanvasPoint from = points[i - 1];
        double dx = points[i].x - from.x, dy = points[i].y - from.y;
        for (int k = 0, steps = 1 + (int)fmin(CANVAS_MAX_SIDE, hypot(dx, dy) / TILE); k < steps;
             k++) {
            uint8_t *tile = tile_at(tiles, from.x + dx * k / steps, from.y + dy * k / steps);
            if (tile) *tile = *tile && *tile != rank ? SEVERAL : rank;
        }
    }
}

/* Counts the tiles of other levels that a label would cover. */
static int count_covered(const LevelTiles *tiles, CanvasPoint centre, int width, int height,
                         uint8_t rank) {
    int count = 0;
    for (int y = -height / 2; y <= height / 2; y += TILE)
        for (int x = -width / 2; x <= width / 2; x += TILE) {
            const uint8_t *tile = tile_at(tiles, centre.x + x, centre.y + y);
            count += tile && *tile && *tile != rank;
        }
    return count;
}

typedef struct {
    CanvasPoint centre;
    double cost;
} LabelPlace;

static int compare_places(const void *left, const void *right) {
    const LabelPlace *a = left, *b = right;
    return (a->cost > b->cost) - (a->cost < b->cost);
}

/* Tries places that are spread along the line. The best covers no other level, to which the label
   could seem to belong, and lies where the line runs about level, as the text does. Only a level's
   first label may cover others. */
static bool label_line(Painter *painter, const LevelTiles *tiles, const CanvasPoint *points,
                       size_t count, uint8_t rank, bool is_first, const char *text) {
    LabelPlace places[PLACES_TO_TRY];
    int width = painter_tag_width(painter, text);
    for (int k = 0; k < PLACES_TO_TRY; k++) {
        size_t i = (size_t)(fmod(0.3 + 0.07 * rank + k * 0.381966, 1) * (double)(count - 1));
        CanvasPoint from = points[i], to = points[i + 1],
                    centre = {(from.x + to.x) / 2, (from.y + to.y) / 2};
        bool is_steep = fabs(to.y - from.y) >= 0.6 * fabs(to.x - from.x);
        places[k] =
            (LabelPlace){centre, count_covered(tiles, centre, width, painter->font_size, rank) +
                                     0.5 * (is_steep + (double)k / PLACES_TO_TRY)};
    }
    qsort(places, PLACES_TO_TRY, sizeof *places, compare_places);
    for (int k = 0; k < PLACES_TO_TRY && (is_first || places[k].cost < 1); k++)
        if (painter_tag(painter, places[k].centre, text)) return true;
    return false;
}

void contours_draw_labels(Painter *painter, Isolines *isolines) {
    Rect plot = painter->layout->plot;
    LevelTiles tiles = {plot, .columns = plot.width / TILE + 1};
    size_t count = isolines->lines.count;
    if (!count || !(tiles.ranks = calloc((size_t)tiles.columns, (size_t)plot.height / TILE + 1)))
        return;
    const Isoline *lines = isolines->lines.at;
    qsort(isolines->lines.at, count, sizeof *lines, compare_lines);
    bool with_power = false; /* all labels are written alike */
    uint8_t rank = 1;
    for (size_t i = 0; i < count; i++) {
        rank += i && lines[i].level != lines[i - 1].level;
        mark_line(&tiles, isolines->points.at + lines[i].first, lines[i].count, rank);
        with_power |= ticks_need_power(lines[i].level);
    }
    int labelled = 0;
    rank = 1;
    for (const Isoline *line = lines; line < lines + count; line++) {
        if (line > lines && line->level != line[-1].level) labelled = 0, rank++;
        if (labelled == LABELS_PER_LEVEL || line->length < 2 * painter->font_size) continue;
        char text[64];
        ticks_format_number(line->level, with_power, text);
        if (line->length > (labelled ? 8 : 3) * painter_tag_width(painter, text))
            labelled += label_line(painter, &tiles, isolines->points.at + line->first, line->count,
                                   rank, !labelled, text);
    }
    free(tiles.ranks);
}
