/* canvas.c: alpha blending, and antialiasing by each pixel's distance from a line. */
#include "viz/raster/canvas.h"

#include "io/util/minmax.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char ELLIPSIS[] = "…";

bool canvas_resize(Canvas *canvas, int width, int height, Diag *diag) {
    Colour *pixels = realloc(canvas->pixels, ((size_t)width * (size_t)height + 1) * sizeof *pixels);
    if (!pixels) return diag_no_memory(diag);
    canvas->pixels = pixels;
    canvas->width = width;
    canvas->height = height;
    canvas->clip = (Rect){0, 0, width, height};
    return true;
}

void canvas_free(Canvas *canvas) {
    free(canvas->pixels);
    *canvas = (Canvas){0};
}

Rect rect_intersect(Rect a, Rect b) {
    int x = MAX_OF(a.x, b.x), y = MAX_OF(a.y, b.y);
    return (Rect){x, y, MAX_OF(0, MIN_OF(a.x + a.width, b.x + b.width) - x),
                  MAX_OF(0, MIN_OF(a.y + a.height, b.y + b.height) - y)};
}

static uint8_t blend_channel(int under, int over, int alpha) {
    return (uint8_t)((under * (255 - alpha) + over * alpha + 127) / 255);
}

/* `coverage` is from 0 to 255. The pixel must be inside the clip rectangle. */
static void blend(Canvas *canvas, int x, int y, Colour colour, int coverage) {
    Colour *pixel = canvas_pixel(canvas, x, y);
    int alpha = colour.a * coverage / 255;
    *pixel = alpha == 255 ? colour
                          : (Colour){blend_channel(pixel->r, colour.r, alpha),
                                     blend_channel(pixel->g, colour.g, alpha),
                                     blend_channel(pixel->b, colour.b, alpha), 255};
}

/* The canvas's sink, with its clip rectangle up to date; or NULL. */
static VectorSink *sink_of(const Canvas *canvas) {
    VectorSink *sink = canvas->sink;
    if (sink && memcmp(&sink->clip, &canvas->clip, sizeof(Rect)) != 0)
        sink->set_clip(sink, sink->clip = canvas->clip);
    return sink;
}

void canvas_embed(Canvas *canvas, Rect rect) {
    rect = rect_intersect(rect, canvas->clip);
    if (rect.width && rect.height && sink_of(canvas))
        canvas->sink->image(canvas->sink, canvas, rect);
}

void canvas_fill(Canvas *canvas, Rect rect, Colour colour) {
    rect = rect_intersect(rect, canvas->clip);
    if (rect.width && rect.height && sink_of(canvas))
        canvas->sink->rectangle(canvas->sink, rect, colour);
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++) blend(canvas, x, y, colour, 255);
}

void canvas_outline(Canvas *canvas, Rect rect, Colour colour) {
    canvas_fill(canvas, (Rect){rect.x, rect.y, rect.width, 1}, colour);
    canvas_fill(canvas, (Rect){rect.x, rect.y + rect.height - 1, rect.width, 1}, colour);
    canvas_fill(canvas, (Rect){rect.x, rect.y + 1, 1, rect.height - 2}, colour);
    canvas_fill(canvas, (Rect){rect.x + rect.width - 1, rect.y + 1, 1, rect.height - 2}, colour);
}

static double clamp(double value, double low, double high) {
    return value > low ? (value < high ? value : high) : low;
}

static void rasterise_line(Canvas *canvas, double x0, double y0, double x1, double y1, double width,
                           Colour colour) {
    Rect clip = canvas->clip;
    double dx = x1 - x0, dy = y1 - y0, length_squared = dx * dx + dy * dy,
           half_width = width / 2 + 0.5;
    if (!isfinite(length_squared)) return;
    int top = (int)clamp(fmin(y0, y1) - half_width, clip.y, clip.y + clip.height);
    int bottom = (int)clamp(fmax(y0, y1) + half_width + 1, clip.y, clip.y + clip.height);
    for (int y = top; y < bottom; y++) {
        /* Visit only the columns where the line comes near this row. */
        double a = x0 + dx * (dy ? clamp((y + 0.5 - half_width - y0) / dy, 0, 1) : 0);
        double b = x0 + dx * (dy ? clamp((y + 0.5 + half_width - y0) / dy, 0, 1) : 1);
        int right = (int)clamp((a > b ? a : b) + half_width + 1, clip.x, clip.x + clip.width);
        for (int x = (int)clamp((a < b ? a : b) - half_width, clip.x, right); x < right; x++) {
            double px = x + 0.5 - x0, py = y + 0.5 - y0;
            double along = length_squared ? clamp((px * dx + py * dy) / length_squared, 0, 1) : 0;
            px -= along * dx;
            py -= along * dy;
            double coverage = clamp(half_width - sqrt(px * px + py * py), 0, 1);
            if (coverage > 0) blend(canvas, x, y, colour, (int)(255 * coverage));
        }
    }
}

void canvas_disc(Canvas *canvas, double x, double y, double radius, Colour colour) {
    canvas_ellipse(canvas, (CanvasPoint){x, y}, (CanvasPoint){radius, radius}, colour);
}

void canvas_ellipse(Canvas *canvas, CanvasPoint centre, CanvasPoint radii, Colour colour) {
    Rect clip = canvas->clip;
    if (!isfinite(centre.x + centre.y + radii.x + radii.y) || radii.x <= 0 || radii.y <= 0) return;
    if (sink_of(canvas)) canvas->sink->ellipse(canvas->sink, centre, radii, colour);
    int right = (int)clamp(centre.x + radii.x + 1.5, clip.x, clip.x + clip.width);
    int bottom = (int)clamp(centre.y + radii.y + 1.5, clip.y, clip.y + clip.height);
    for (int y = (int)clamp(centre.y - radii.y - 0.5, clip.y, bottom); y < bottom; y++)
        for (int x = (int)clamp(centre.x - radii.x - 0.5, clip.x, right); x < right; x++) {
            /* The distance inside the outline, to first order; exact for a circle. */
            double u = (x + 0.5 - centre.x) / radii.x, v = (y + 0.5 - centre.y) / radii.y;
            double level = sqrt(u * u + v * v), du = u / radii.x, dv = v / radii.y;
            double inside = level > 0 ? (1 - level) * level / sqrt(du * du + dv * dv) : radii.x;
            if (inside > -0.5) blend(canvas, x, y, colour, (int)(255 * clamp(inside + 0.5, 0, 1)));
        }
}

void canvas_polyline(Canvas *canvas, const CanvasPoint *points, size_t count, double width,
                     Colour colour) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(points[i].x + points[i].y)) return;
    if (count > 1 && sink_of(canvas))
        canvas->sink->polyline(canvas->sink, points, count, width, colour);
    for (size_t i = 1; i < count; i++)
        rasterise_line(canvas, points[i - 1].x, points[i - 1].y, points[i].x, points[i].y, width,
                       colour);
}

void canvas_line(Canvas *canvas, double x0, double y0, double x1, double y1, double width,
                 Colour colour) {
    canvas_polyline(canvas, (CanvasPoint[]){{x0, y0}, {x1, y1}}, 2, width, colour);
}

/* Decodes one character and advances *text. Invalid UTF-8 gives a wrong character, but never a read
   past the end. */
static uint32_t next_code_point(const char **text) {
    uint32_t code = (uint8_t)(*text)[0];
    int more = code >= 0xf0 ? 3 : code >= 0xe0 ? 2 : code >= 0xc0;
    if (more) code &= 0x3fU >> more;
    for (++*text; more-- && ((uint8_t)(*text)[0] & 0xc0) == 0x80; ++*text)
        code = code << 6 | ((uint8_t)(*text)[0] & 0x3f);
    bool is_character =
        code < 0xd800 || (code >= 0xe000 && code < 0xfffe) || (code >= 0x10000 && code < 0x110000);
    return code < ' ' ? ' ' : is_character ? code : 0xfffd;
}

static Glyph next_glyph(const Canvas *canvas, int size, const char **text) {
    uint32_t code = next_code_point(text);
    return canvas->typeface ? typeface_glyph(canvas->typeface, size, code)
                            : (Glyph){.advance = size * 5 / 8};
}

int canvas_text_width(const Canvas *canvas, int size, const char *text) {
    int width = 0;
    while (*text) width += next_glyph(canvas, size, &text).advance;
    return width;
}

/* `line` is the whole text's box, and `along` the glyph's offset in it. Returns the next offset. */
static int draw_glyph(Canvas *canvas, Rect line, TextStyle style, int along, Glyph glyph) {
    for (int row = 0; row < glyph.height; row++)
        for (int column = 0; column < glyph.width; column++) {
            int u = along + glyph.left + column, v = style.size - glyph.top + row;
            int x = line.x + (style.upward ? v : u);
            int y = line.y + (style.upward ? line.height - 1 - u : v);
            int coverage = glyph.coverage[row * glyph.width + column];
            if (coverage && rect_contains(canvas->clip, x, y))
                blend(canvas, x, y, style.colour, coverage);
        }
    return along + glyph.advance;
}

/* Encodes the characters again, since a vector format takes only valid UTF-8. */
static void send_text(Canvas *canvas, Rect line, TextStyle style, const char *text, const char *end,
                      const char *tail) {
    char valid[2048], *out = valid;
    while (text < end && out < valid + sizeof valid - 4 - sizeof ELLIPSIS) {
        uint32_t code = next_code_point(&text);
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        *out++ = (char)((more ? 0xff80U >> more : 0) | code >> 6 * more);
        while (more--) *out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    }
    memcpy(out, tail, strlen(tail) + 1);
    double along = 0.5 * style.align * (style.upward ? line.height : line.width);
    CanvasPoint anchor = style.upward
                             ? (CanvasPoint){line.x + style.size, line.y + line.height - along}
                             : (CanvasPoint){line.x + along, line.y + style.size};
    canvas->sink->text(canvas->sink, anchor, style, valid);
}

int canvas_text(Canvas *canvas, Rect box, TextStyle style, const char *text) {
    int available = style.upward ? box.height : box.width, height = canvas_line_height(style.size);
    bool truncated = canvas_text_width(canvas, style.size, text) > available;
    const char *end = text, *tail = truncated ? ELLIPSIS : "";
    int length = canvas_text_width(canvas, style.size, tail);
    for (const char *next = text; *next; end = next) {
        int advance = next_glyph(canvas, style.size, &next).advance;
        if (length + advance > available) break;
        length += advance;
    }
    if (end == text) return 0;

    int lead = (available - length) * (int)style.align / 2, along = 0;
    Rect line = style.upward
                    ? (Rect){box.x + (box.width - height) / 2, box.y + available - lead - length,
                             height, length}
                    : (Rect){box.x + lead, box.y + (box.height - height) / 2, length, height};
    if (canvas->on_text) canvas->on_text(canvas->text_data, line, text);
    if (sink_of(canvas)) send_text(canvas, line, style, text, end, tail);
    while (text < end)
        along = draw_glyph(canvas, line, style, along, next_glyph(canvas, style.size, &text));
    if (truncated) draw_glyph(canvas, line, style, along, next_glyph(canvas, style.size, &tail));
    return length;
}
