/* selection.c: only the features that reach the grid need a value. */
#include "io/input/archive/polygons/selection.h"

#include "io/text/numeral.h"
#include "io/text/suggest.h"
#include "io/text/word.h"

#include <math.h>
#include <string.h>

/* Values */

/* A number, or a length as OpenStreetMap writes it: 12 m, 40 ft, 7'4". Lengths become metres. */
static bool parse_text(Span text, double *value) {
    static const struct {
        const char *ending;
        double metres;
    } UNITS[] = {{"", 1}, {"m", 1}, {"ft", 0.3048}, {"'", 0.3048}, {"\"", 0.0254}};
    const char *foot = memchr(text.begin, '\'', span_length(text));
    double inches = 0;
    if (foot && span_ends_with(text, "\"")) {
        if (!parse_text((Span){foot + 1, text.end}, &inches)) return false;
        text.end = foot + 1;
    }
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
        if (!span_ends_with(text, UNITS[i].ending)) continue;
        Span number = span_trim((Span){text.begin, text.end - strlen(UNITS[i].ending)});
        int marks = numeral_marks(number);
        /* 1,234 could be either of two numbers. */
        if (marks == NUMERAL_EITHER && memchr(number.begin, ',', span_length(number))) return false;
        if (!numeral_parse(number, marks & NUMERAL_POINT ? NUMERAL_POINT : NUMERAL_COMMA, value))
            continue;
        *value = *value * UNITS[i].metres + inches;
        return true;
    }
    return false;
}

static bool has_value(const Feature *feature) {
    return !isnan(feature->number) ||
           (feature->text && !span_is_empty(span_trim(span_of(feature->text))));
}

static bool refuse_feature(const Shapes *file, size_t number, Diag *diag) {
    diag_refuse(diag, NOWHERE, "feature %zu ", number + 1);
    return file->features.at[number].name &&
           diag_append(diag, "(%.80s) ", file->features.at[number].name);
}

/* Gives NaN for a feature that is left out. */
static bool find_value(double *value, const Shapes *file, const Ring *ring,
                       const ArchiveRequest *request, Diag *diag) {
    const Feature *feature = &file->features.at[ring->feature];
    const char *property = request->variable;
    *value = property || ring->kind == RING_NO_AREA ? NAN : 1;
    if (!property || (!has_value(feature) && (request->has_missing || ring->kind == RING_NO_AREA)))
        return true;
    *value = feature->number;
    if (ring->kind != RING_NO_AREA && has_value(feature) &&
        (!feature->text || parse_text(span_trim(span_of(feature->text)), value)))
        return true;
    refuse_feature(file, ring->feature, diag);
    if (ring->kind == RING_NO_AREA)
        return diag_append(diag,
                           "has '%s', but is a point or a line, which covers no cell; remove it, "
                           "or give it a width with a buffer",
                           property);
    if (has_value(feature))
        return diag_append(diag, "has '%s' = \"%.80s\", which is no number", property,
                           feature->text);
    return diag_append(diag,
                       "has no '%s'; give it one, or set `missing`, which leaves such features out",
                       property);
}

/* Checks of the whole file */

static bool check_property(const Shapes *file, const char *property, Diag *diag) {
    if (!property || file->has_property) return true;
    diag_refuse(diag, NOWHERE, "`variable` names '%s', which no feature has", property);
    Suggestion suggestion = {.wrong = property};
    for (size_t i = 0; i < file->properties.count; i++) {
        diag_append(diag, "%s'%s'", i ? ", " : "; they have ", file->properties.at[i]);
        suggest_add_candidate(&suggestion, file->properties.at[i]);
    }
    return suggest_append(&suggestion, diag);
}

static bool check_has_polygons(const Shapes *file, Diag *diag) {
    for (size_t i = 0; i < file->vertices.count; i++)
        if (!isfinite(file->vertices.at[i].x + file->vertices.at[i].y))
            return diag_refuse(diag, NOWHERE, "one of its coordinates is not a finite number");
    for (size_t i = 0; i < file->rings.count; i++)
        if (file->rings.at[i].kind == RING_SHELL && file->rings.at[i].count > 0) return true;
    return diag_refuse(diag, NOWHERE, "it holds no polygons%s",
                       file->rings.count ? ", only points or lines, which cover no cell; give them "
                                           "a width with a buffer, or close them into polygons"
                                         : "");
}

static bool refuse_miss(const Shapes *file, const Reprojection *reprojection,
                        const ArchiveRequest *request, Diag *diag) {
    Extent all = extent_of(file->vertices.at, file->vertices.count), grid = reprojection->window;
    bool is_geographic = reprojection->is_geographic;
    const char *x = is_geographic ? "longitudes" : "x", *y = is_geographic ? "latitudes" : "y";
    diag_refuse(diag, NOWHERE,
                "none of its polygons lies on the grid: they have %s from %.8g to %.8g and %s from "
                "%.8g to %.8g, and the grid ",
                x, all.low[0], all.high[0], y, all.low[1], all.high[1]);
    if (grid.low[0] > grid.high[0]) return diag_append(diag, "lies beyond their projection");
    diag_append(diag, "about %.6g to %.6g and %.6g to %.6g", grid.low[0], grid.high[0], grid.low[1],
                grid.high[1]);
    if (!request->projection && (is_geographic || reprojection->source))
        return diag_append(diag, "; place the grid on the Earth with `[grid] lonlat` or `crs`");
    return request->projection && !is_geographic && !reprojection->source &&
           diag_append(diag,
                       "; the file states no projection, so they are taken as the grid's own");
}

/* Placing */

/* Clipping leaves a ring that misses the window as a line along its sides, with no area. */
static double area_of(const Shapes *shapes, const Ring *ring) {
    const Vertex *at = shapes->vertices.at + ring->first;
    double twice = 0;
    for (size_t i = 2; i < ring->count; i++)
        twice += (at[i - 1].x - at[0].x) * (at[i].y - at[0].y) -
                 (at[i].x - at[0].x) * (at[i - 1].y - at[0].y);
    return fabs(twice) / 2;
}

static bool reaches_grid(const Shapes *out, size_t first_ring, double tolerance) {
    double area = 0;
    for (size_t i = first_ring; i < out->rings.count; i++) {
        const Ring *ring = &out->rings.at[i];
        if (ring->kind == RING_NO_AREA) return true;
        area += ring->kind == RING_SHELL ? area_of(out, ring) : -area_of(out, ring);
    }
    return fabs(area) > tolerance * tolerance;
}

/* Places the ring at *next and its holes, and moves past them. */
static bool place_polygon(Shapes *out, const Shapes *file, size_t *next, Reprojection *reprojection,
                          Diag *diag) {
    if (!shapes_add_feature(out, NAN, NULL, NULL)) return diag_no_memory(diag);
    do {
        const Ring *ring = &file->rings.at[(*next)++];
        if (ring->count > 0 &&
            !reprojection_add_ring(out, reprojection, file->vertices.at + ring->first, ring->count,
                                   ring->kind, diag))
            return false;
    } while (*next < file->rings.count && file->rings.at[*next].kind == RING_HOLE);
    return true;
}

bool selection_place(Shapes *out, const Shapes *file, Reprojection *reprojection,
                     const ArchiveRequest *request, Diag *diag) {
    if (!check_has_polygons(file, diag) || !check_property(file, request->variable, diag))
        return false;
    bool has_polygon_on_grid = false;
    for (size_t next = 0; next < file->rings.count;) {
        const Ring *first = &file->rings.at[next];
        size_t rings = out->rings.count, vertices = out->vertices.count;
        if (!place_polygon(out, file, &next, reprojection, diag)) return false;
        double *value = &out->features.at[out->features.count - 1].number;
        if (reaches_grid(out, rings, reprojection->tolerance)) {
            if (!find_value(value, file, first, request, diag)) return false;
            has_polygon_on_grid |= first->kind == RING_SHELL;
        }
        if (!isnan(*value)) continue;
        out->features.count--;
        out->rings.count = rings;
        out->vertices.count = vertices;
    }
    return has_polygon_on_grid || refuse_miss(file, reprojection, request, diag);
}
