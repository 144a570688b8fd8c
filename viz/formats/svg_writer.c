/* svg_writer.c: prints the elements itself, since cairo would turn text into outlines, which cannot
   be edited or searched. */
#include "viz/formats/svg_writer.h"

#include "viz/formats/png_writer.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    VectorSink sink;
    FILE *file;
    int clips;
    bool lacks_memory;
} SvgWriter;

static FILE *file_of(VectorSink *sink) { return ((SvgWriter *)sink)->file; }

/* A host program's locale may have a decimal comma, which printf would use. */
static void put_number(FILE *file, const char *before, double number) {
    long long hundredths = llround(fmin(fabs(number), 1e12) * 100);
    fprintf(file, "%s%s%lld", before, number < 0 ? "-" : "", hundredths / 100);
    if (hundredths % 100) fprintf(file, ".%02lld", hundredths % 100);
}

static void put_paint(FILE *file, const char *property, Colour colour) {
    fprintf(file, " %s=\"#%02x%02x%02x\"", property, colour.r, colour.g, colour.b);
    if (colour.a == 255) return;
    put_number(file, " opacity=\"", colour.a / 255.0);
    fputc('"', file);
}

static void put_box(FILE *file, const char *element, Rect rect) {
    fprintf(file, "<%s x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"", element, rect.x, rect.y,
            rect.width, rect.height);
}

static void put_escaped(FILE *file, const char *text) {
    for (; *text; text++)
        if (*text == '<' || *text == '>' || *text == '&' || *text == '"')
            fprintf(file, "&#%d;", *text);
        else fputc(*text, file);
}

static void set_clip(VectorSink *sink, Rect clip) {
    SvgWriter *writer = (SvgWriter *)sink;
    fprintf(writer->file, "</g>\n<clipPath id=\"clip%d\">", ++writer->clips);
    put_box(writer->file, "rect", clip);
    fprintf(writer->file, "/></clipPath>\n<g clip-path=\"url(#clip%d)\">\n", writer->clips);
}

static void add_rectangle(VectorSink *sink, Rect rect, Colour colour) {
    put_box(file_of(sink), "rect", rect);
    put_paint(file_of(sink), "fill", colour);
    fputs("/>\n", file_of(sink));
}

static void add_polyline(VectorSink *sink, const CanvasPoint *points, size_t count, double width,
                         Colour colour) {
    FILE *file = file_of(sink);
    for (size_t i = 0; i < count; i++) {
        put_number(file, i ? " " : "<polyline points=\"", points[i].x);
        put_number(file, ",", points[i].y);
    }
    put_number(file, "\" stroke-width=\"", width);
    fputs("\" fill=\"none\"", file);
    put_paint(file, "stroke", colour);
    fputs("/>\n", file);
}

static void add_ellipse(VectorSink *sink, CanvasPoint centre, CanvasPoint radii, Colour colour) {
    FILE *file = file_of(sink);
    put_number(file, "<ellipse cx=\"", centre.x);
    put_number(file, "\" cy=\"", centre.y);
    put_number(file, "\" rx=\"", radii.x);
    put_number(file, "\" ry=\"", radii.y);
    fputc('"', file);
    put_paint(file, "fill", colour);
    fputs("/>\n", file);
}

static void add_text(VectorSink *sink, CanvasPoint anchor, TextStyle style, const char *text) {
    static const char *const ANCHORS[] = {"start", "middle", "end"};
    FILE *file = file_of(sink);
    put_number(file, "<text transform=\"translate(", anchor.x);
    put_number(file, " ", anchor.y);
    fprintf(file, ")%s\" font-size=\"%d\" text-anchor=\"%s\"", style.upward ? " rotate(-90)" : "",
            style.size, ANCHORS[style.align]);
    put_paint(file, "fill", style.colour);
    fputc('>', file);
    put_escaped(file, text);
    fputs("</text>\n", file);
}

static void put_base64(FILE *file, const uint8_t *bytes, size_t size) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < size; i += 3) {
        uint32_t group = 0;
        for (size_t k = i; k < i + 3; k++) group = group << 8 | (k < size ? bytes[k] : 0);
        for (size_t k = 0; k < 4; k++)
            fputc(i + k <= size ? DIGITS[group >> (18 - 6 * k) & 63] : '=', file);
    }
}

static void add_image(VectorSink *sink, const Canvas *canvas, Rect rect) {
    SvgWriter *writer = (SvgWriter *)sink;
    char *bytes = NULL;
    size_t size = 0;
    PngWriter png = png_writer_start(open_memstream(&bytes, &size), 1, 1);
    writer->lacks_memory |= !png.file || !png_writer_add(&png, canvas, rect, &(Diag){0});
    writer->lacks_memory |= png.file && fclose(png.file) != 0;
    put_box(writer->file, "image", rect);
    fputs(" style=\"image-rendering:optimizeSpeed;image-rendering:pixelated\" "
          "xlink:href=\"data:image/png;base64,",
          writer->file);
    put_base64(writer->file, (const uint8_t *)bytes, size);
    fputs("\"/>\n", writer->file);
    free(bytes);
}

static bool close_svg(VectorSink *sink, Diag *diag) {
    bool ok = !((SvgWriter *)sink)->lacks_memory;
    fputs("</g>\n</svg>\n", file_of(sink));
    free(sink);
    return ok || diag_no_memory(diag);
}

bool svg_writer_open(VectorSink **out, FILE *file, const Canvas *canvas, Diag *diag) {
    SvgWriter *writer = malloc(sizeof *writer);
    if (!writer) return diag_no_memory(diag);
    *writer = (SvgWriter){{set_clip, add_rectangle, add_polyline, add_ellipse, add_text, add_image,
                           .close = close_svg},
                          .file = file};
    const char *family = canvas->typeface ? typeface_source(canvas->typeface).family : NULL;
    fprintf(
        file,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg xmlns=\"http://www.w3.org/2000/svg\" "
        "xmlns:xlink=\"http://www.w3.org/1999/xlink\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d "
        "%d\" "
        "stroke-linecap=\"round\" stroke-linejoin=\"round\" xml:space=\"preserve\" font-family=\"'",
        canvas->width, canvas->height, canvas->width, canvas->height);
    put_escaped(file, family ? family : "DejaVu Sans");
    fputs("', Verdana, sans-serif\">\n<g>\n", file);
    *out = &writer->sink;
    return true;
}
