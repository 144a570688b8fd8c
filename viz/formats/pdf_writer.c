/* pdf_writer.c: draws through cairo, which embeds the font. cairo is loaded only for a PDF, since
   cluster nodes often lack it. */
#include "viz/formats/pdf_writer.h"

#include "io/util/list.h"
#include "solvers/backend/system/loader.h"

#include <cairo-ft.h>
#include <cairo-pdf.h>
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

// clang-format off
#define CAIRO_FUNCTIONS(X)                                                                         \
    X(pdf_surface_create_for_stream) X(image_surface_create_for_data) X(surface_finish)            \
    X(surface_status) X(surface_destroy) X(create) X(destroy) X(status) X(status_to_string)        \
    X(save) X(restore) X(translate) X(scale) X(rotate) X(reset_clip) X(clip) X(rectangle) X(arc)   \
    X(move_to) X(line_to) X(new_path) X(fill) X(stroke) X(set_line_width) X(set_line_cap)          \
    X(set_line_join) X(set_source_rgba) X(set_source_surface) X(get_source) X(pattern_set_filter)  \
    X(ft_font_face_create_for_pattern) X(font_face_destroy) X(set_font_face) X(set_font_size)      \
    X(text_extents) X(show_text)
// clang-format on

static const double POINTS_PER_PIXEL = 0.75; /* 96 pixels an inch, as in SVG */

typedef struct {
    VectorSink sink;
#define MEMBER(name) __typeof__(cairo_##name) *name; /* NOLINT(bugprone-macro-parentheses) */
    CAIRO_FUNCTIONS(MEMBER)
    cairo_surface_t *surface;
    cairo_t *context;
    bool has_font, lacks_memory;
} PdfWriter;

static PdfWriter *choose_colour(VectorSink *sink, Colour colour) {
    PdfWriter *pdf = (PdfWriter *)sink;
    pdf->set_source_rgba(pdf->context, colour.r / 255.0, colour.g / 255.0, colour.b / 255.0,
                         colour.a / 255.0);
    return pdf;
}

static void set_clip(VectorSink *sink, Rect clip) {
    PdfWriter *pdf = (PdfWriter *)sink;
    pdf->reset_clip(pdf->context);
    pdf->rectangle(pdf->context, clip.x, clip.y, clip.width, clip.height);
    pdf->clip(pdf->context);
}

static void add_rectangle(VectorSink *sink, Rect rect, Colour colour) {
    PdfWriter *pdf = choose_colour(sink, colour);
    pdf->rectangle(pdf->context, rect.x, rect.y, rect.width, rect.height);
    pdf->fill(pdf->context);
}

static void add_polyline(VectorSink *sink, const CanvasPoint *points, size_t count, double width,
                         Colour colour) {
    PdfWriter *pdf = choose_colour(sink, colour);
    for (size_t i = 0; i < count; i++) pdf->line_to(pdf->context, points[i].x, points[i].y);
    pdf->set_line_width(pdf->context, width);
    pdf->stroke(pdf->context);
}

static void add_ellipse(VectorSink *sink, CanvasPoint centre, CanvasPoint radii, Colour colour) {
    PdfWriter *pdf = choose_colour(sink, colour);
    pdf->save(pdf->context);
    pdf->translate(pdf->context, centre.x, centre.y);
    pdf->scale(pdf->context, radii.x, radii.y);
    pdf->arc(pdf->context, 0, 0, 1, 0, 2 * M_PI);
    pdf->restore(pdf->context);
    pdf->fill(pdf->context);
}

static void add_text(VectorSink *sink, CanvasPoint anchor, TextStyle style, const char *text) {
    PdfWriter *pdf = choose_colour(sink, style.colour);
    cairo_text_extents_t extents;
    if (!pdf->has_font) return;
    pdf->save(pdf->context);
    pdf->translate(pdf->context, anchor.x, anchor.y);
    if (style.upward) pdf->rotate(pdf->context, -M_PI / 2);
    pdf->set_font_size(pdf->context, style.size);
    pdf->text_extents(pdf->context, text, &extents);
    pdf->move_to(pdf->context, -0.5 * style.align * extents.x_advance, 0);
    pdf->show_text(pdf->context, text);
    pdf->new_path(pdf->context);
    pdf->restore(pdf->context);
}

static void add_image(VectorSink *sink, const Canvas *canvas, Rect rect) {
    PdfWriter *pdf = (PdfWriter *)sink;
    uint32_t *words = malloc((size_t)rect.width * (size_t)rect.height * sizeof *words),
             *out = words;
    pdf->lacks_memory |= !words;
    if (!words) return;
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++) {
            const Colour *pixel = canvas_pixel(canvas, x, y);
            *out++ = (uint32_t)pixel->r << 16 | (uint32_t)pixel->g << 8 | pixel->b;
        }
    cairo_surface_t *image = pdf->image_surface_create_for_data(
        (unsigned char *)words, CAIRO_FORMAT_RGB24, rect.width, rect.height, 4 * rect.width);
    pdf->save(pdf->context);
    pdf->set_source_surface(pdf->context, image, rect.x, rect.y);
    pdf->pattern_set_filter(pdf->get_source(pdf->context), CAIRO_FILTER_NEAREST);
    pdf->rectangle(pdf->context, rect.x, rect.y, rect.width, rect.height);
    pdf->fill(pdf->context);
    pdf->restore(pdf->context);
    pdf->surface_finish(image); /* the page now takes a copy of the pixels */
    pdf->surface_destroy(image);
    free(words);
}

static bool close_pdf(VectorSink *sink, Diag *diag) {
    PdfWriter *pdf = (PdfWriter *)sink;
    cairo_status_t status = pdf->lacks_memory ? CAIRO_STATUS_NO_MEMORY : pdf->status(pdf->context);
    pdf->destroy(pdf->context);
    pdf->surface_finish(pdf->surface);
    if (!status) status = pdf->surface_status(pdf->surface);
    pdf->surface_destroy(pdf->surface);
    bool ok =
        !status || diag_fail(diag, "cairo cannot make the PDF: %s", pdf->status_to_string(status));
    free(pdf);
    return ok;
}

static cairo_status_t write_bytes(void *file, const unsigned char *bytes, unsigned size) {
    fwrite(bytes, 1, size, file);
    return CAIRO_STATUS_SUCCESS;
}

/* cairo is never unloaded, since it keeps caches of its own. */
static bool load(PdfWriter *pdf, Diag *diag) {
#define SYMBOL(name) {"cairo_" #name, &pdf->name},
    const LoaderImport symbols[] = {CAIRO_FUNCTIONS(SYMBOL)};
    void *library = dlopen("libcairo.so.2", RTLD_NOW | RTLD_LOCAL);
    const char *missing = library ? loader_bind(library, symbols, COUNT_OF(symbols)) : dlerror();
    return (library && !missing) ||
           diag_refuse(diag, NOWHERE, "to write a PDF, waft needs cairo (%s); .svg needs nothing",
                       missing);
}

static void set_font(PdfWriter *pdf, TypefaceSource source) {
    FcPattern *pattern = FcPatternBuild(NULL, FC_FILE, FcTypeString, source.path, FC_INDEX,
                                        FcTypeInteger, source.index, (char *)NULL);
    pdf->lacks_memory |= !pattern;
    if (!pattern) return;
    cairo_font_face_t *face = pdf->ft_font_face_create_for_pattern(pattern);
    pdf->set_font_face(pdf->context, face);
    pdf->font_face_destroy(face);
    FcPatternDestroy(pattern);
    pdf->has_font = true;
}

bool pdf_writer_open(VectorSink **out, FILE *file, const Canvas *canvas, Diag *diag) {
    PdfWriter *pdf = malloc(sizeof *pdf);
    if (!pdf) return diag_no_memory(diag);
    *pdf = (PdfWriter){.sink = {set_clip, add_rectangle, add_polyline, add_ellipse, add_text,
                                add_image, .close = close_pdf}};
    if (!load(pdf, diag)) return free(pdf), false;
    pdf->surface = pdf->pdf_surface_create_for_stream(
        write_bytes, file, canvas->width * POINTS_PER_PIXEL, canvas->height * POINTS_PER_PIXEL);
    pdf->context = pdf->create(pdf->surface);
    pdf->scale(pdf->context, POINTS_PER_PIXEL, POINTS_PER_PIXEL);
    pdf->set_line_cap(pdf->context, CAIRO_LINE_CAP_ROUND);
    pdf->set_line_join(pdf->context, CAIRO_LINE_JOIN_ROUND);
    if (canvas->typeface) set_font(pdf, typeface_source(canvas->typeface));
    *out = &pdf->sink;
    return true;
}
