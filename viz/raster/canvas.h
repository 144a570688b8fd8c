/* canvas.h: a software rasteriser: an RGBA image in memory, with rectangles, lines and text. */
#pragma once

#include "io/util/diag.h"
#include "viz/raster/colormap.h"
#include "viz/raster/typeface.h"

#include <stddef.h>

typedef struct {
    int x, y, width, height; /* y runs down */
} Rect;

typedef struct {
    double x, y;
} CanvasPoint;

typedef struct VectorSink VectorSink;

/* A zeroed Canvas is empty. Drawing blends by the colour's alpha, and leaves the pixels opaque. */
typedef struct {
    Colour *pixels; /* owned; row-major, from the top */
    int width, height;
    Rect clip;
    Typeface *typeface; /* borrowed; if NULL, no text is drawn */
    void (*on_text)(void *data, Rect box, const char *text); /* called for each text, or NULL */
    void *text_data;
    VectorSink *sink; /* borrowed, or NULL: it also receives all that is drawn */
} Canvas;

enum { CANVAS_MIN_SIDE = 16, CANVAS_MAX_SIDE = 8192 };

/* Also resets the clip rectangle, and leaves the pixels undefined. */
bool canvas_resize(Canvas *canvas, int width, int height, Diag *diag);
void canvas_free(Canvas *canvas);

Rect rect_intersect(Rect a, Rect b);
static inline bool rect_contains(Rect rect, double x, double y) {
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

void canvas_fill(Canvas *canvas, Rect rect, Colour colour);
void canvas_outline(Canvas *canvas, Rect rect, Colour colour); /* 1 pixel wide, inside `rect` */

/* Lines and discs are antialiased. The centre of pixel (0, 0) is at (0.5, 0.5). */
void canvas_line(Canvas *canvas, double x0, double y0, double x1, double y1, double width,
                 Colour colour);
void canvas_disc(Canvas *canvas, double x, double y, double radius, Colour colour);
void canvas_polyline(Canvas *canvas, const CanvasPoint *points, size_t count, double width,
                     Colour colour);
void canvas_ellipse(Canvas *canvas, CanvasPoint centre, CanvasPoint radii, Colour colour);

/* Call it after writing to `pixels` directly, so that a sink receives them as an image. */
void canvas_embed(Canvas *canvas, Rect rect);

static inline Colour *canvas_pixel(const Canvas *canvas, int x, int y) {
    return &canvas->pixels[(size_t)y * (size_t)canvas->width + (size_t)x];
}

typedef enum { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT } TextAlign;

typedef struct {
    int size; /* the font size, in pixels */
    Colour colour;
    TextAlign align;
    bool upward; /* rotated to read from bottom to top */
} TextStyle;

static inline int canvas_line_height(int size) { return size + (size + 3) / 4; }
int canvas_text_width(const Canvas *canvas, int size, const char *text);

/* Draws one line of UTF-8, aligned along the box and centred across it. Text that is too long is
   truncated with an ellipsis. Returns the length drawn, in pixels. */
int canvas_text(Canvas *canvas, Rect box, TextStyle style, const char *text);

/* Receives what is drawn as shapes and text, for a vector format. It is the first member of that
   format's own struct. Errors are kept for `close`. */
struct VectorSink {
    /* Applies to all that follows. The canvas calls it only for a change. */
    void (*set_clip)(VectorSink *sink, Rect clip);
    void (*rectangle)(VectorSink *sink, Rect rect, Colour colour);
    /* With round ends and joins. */
    void (*polyline)(VectorSink *sink, const CanvasPoint *points, size_t count, double width,
                     Colour colour);
    void (*ellipse)(VectorSink *sink, CanvasPoint centre, CanvasPoint radii, Colour colour);
    /* `anchor` is on the baseline. The text is valid UTF-8, without control characters. */
    void (*text)(VectorSink *sink, CanvasPoint anchor, TextStyle style, const char *text);
    void (*image)(VectorSink *sink, const Canvas *canvas, Rect rect);
    /* Ends the document, and frees the sink. */
    bool (*close)(VectorSink *sink, Diag *diag);
    Rect clip;
};
