/* tiff_stack.c: parses the three kinds of ImageDescription. */
#include "io/input/archive/raster/tiff_stack.h"

#include "io/text/numeral.h"
#include "io/text/word.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static double number_or(Span text, double otherwise) {
    double number = 0;
    return numeral_parse(text, NUMERAL_POINT, &number) ? number : otherwise;
}

/* Clamped, so that a product of several is still refused for its size. */
static size_t count_of(double number) { return (size_t)fmin(fmax(number, 1), INT32_MAX); }

/* Pixels are no unit, and inches come from a printer's resolution. */
static StackStep step_of(double size, Span units) {
    static const char *const SPELLINGS[][2] = {
        {"um", "um micron microns micrometer \\u00b5m \u00b5m \u03bcm \xb5m &#181;m &#xb5;m"},
        {"nm", "nm nanometer"},
        {"mm", "mm millimeter"},
        {"cm", "cm centimeter"},
        {"m", "m meter"},
        {"ms", "ms msec"},
        {"s", "s sec second seconds"},
        {"min", "min minute minutes"},
        {"hours", "h hr hour hours"}};
    for (size_t i = 0; size > 0 && i < COUNT_OF(SPELLINGS); i++)
        if (word_is_among(units, SPELLINGS[i][1])) return (StackStep){size, SPELLINGS[i][0]};
    return (StackStep){0};
}

static void add_dimension(TiffStack *stack, StackDimension dimension) {
    if (dimension.length > 1) stack->dimensions[stack->rank++] = dimension;
}

static double count_planes(const TiffStack *stack) {
    double count = 1;
    for (int d = 0; d < stack->rank; d++) count *= (double)stack->dimensions[d].length;
    return count;
}

/* ImageJ: lines of key=value */

static Span imagej_text(const char *description, const char *key, Span otherwise) {
    size_t length = strlen(key);
    for (const char *line = description; (line = strchr(line, '\n'));)
        if (strncmp(++line, key, length) == 0 && line[length] == '=')
            return span_trim((Span){line + length + 1, strchrnul(line, '\n')});
    return otherwise;
}

static double imagej_number(const char *description, const char *key, double otherwise) {
    return number_or(imagej_text(description, key, span_of("")), otherwise);
}

static void read_imagej(TiffStack *stack, const char *text, const TiffPages *pages) {
    Span unit = imagej_text(text, "unit", span_of(""));
    Span units[2] = {unit, imagej_text(text, "yunit", unit)};
    for (int axis = 0; axis < 2; axis++)
        if (pages->resolution[axis] > 0)
            stack->pixel[axis] = step_of(1 / pages->resolution[axis], units[axis]);
    size_t frames = count_of(imagej_number(text, "frames", 1));
    size_t channels = count_of(imagej_number(text, "channels", 1));
    double images = imagej_number(text, "images", (double)pages->pages.count);
    size_t slices = count_of(imagej_number(text, "slices", images / (double)(frames * channels)));
    /* ImageJ leaves out a spacing of 1. */
    StackStep dz =
        step_of(fabs(imagej_number(text, "spacing", 1)), imagej_text(text, "zunit", unit));
    StackStep dt =
        step_of(imagej_number(text, "finterval", 0), imagej_text(text, "tunit", span_of("s")));
    add_dimension(stack, (StackDimension){"time", frames, dt});
    add_dimension(stack, (StackDimension){"z", slices, dz});
    add_dimension(stack, (StackDimension){.name = "channel", channels});
}

/* OME: XML, of which only the attributes of three elements matter */

/* The attributes of the next such element after `from`, in any namespace. NULL begin: no more. */
static Span ome_element(const char *from, const char *name) {
    for (const char *at = from; (at = strstr(at + 1, name));) {
        const char *end = at + strlen(name);
        const char *open = at - 1;
        if (*open == ':')
            while (open > from && (*open == ':' || word_is_letter(*open))) open--;
        if (*open == '<' && *end && strchr(" \t\r\n/>", *end))
            return (Span){end, strchrnul(end, '>')};
    }
    return (Span){0};
}

static Span ome_text(Span element, const char *key, const char *suffix, const char *otherwise) {
    char pattern[32];
    size_t length = (size_t)snprintf(pattern, sizeof pattern, "%s%s=", key, suffix);
    for (const char *at = element.begin; at && at + length + 1 < element.end; at++) {
        if ((unsigned char)*at > ' ' || strncmp(at + 1, pattern, length) != 0) continue;
        const char *quote = at + 1 + length;
        return (Span){quote + 1, strchrnul(quote + 1, *quote)};
    }
    return span_of(otherwise);
}

static double ome_number(Span element, const char *key, const char *suffix, double otherwise) {
    return number_or(ome_text(element, key, suffix, ""), otherwise);
}

static StackStep ome_step(Span pixels, const char *key, const char *default_units) {
    return step_of(ome_number(pixels, key, "", 0), ome_text(pixels, key, "Unit", default_units));
}

static bool read_ome(TiffStack *stack, const char *text, Span pixels, const Archive *archive,
                     Diag *diag) {
    if (ome_element(pixels.end - 1, "Pixels").begin)
        return archive_refuse(archive, diag,
                              "it describes several series of images; save the one that you need");
    stack->pixel[0] = ome_step(pixels, "PhysicalSizeX", "um");
    stack->pixel[1] = ome_step(pixels, "PhysicalSizeY", "um");
    double samples = ome_number(ome_element(text, "Channel"), "SamplesPerPixel", "", 1);
    StackDimension z = {"z", count_of(ome_number(pixels, "SizeZ", "", 1)),
                        ome_step(pixels, "PhysicalSizeZ", "um")};
    StackDimension time = {"time", count_of(ome_number(pixels, "SizeT", "", 1)),
                           ome_step(pixels, "TimeIncrement", "s")};
    StackDimension channel = {.name = "channel",
                              count_of(ome_number(pixels, "SizeC", "", 1) / fmax(samples, 1))};
    Span order = ome_text(pixels, "DimensionOrder", "", "XYZCT");
    if (!word_is_among(order, "XYZCT XYZTC XYCZT XYCTZ XYTZC XYTCZ"))
        return archive_refuse(archive, diag, "its OME description has no valid DimensionOrder");
    for (int i = 4; i >= 2; i--) {
        char letter = word_fold(order.begin[i]);
        add_dimension(stack, letter == 'z' ? z : letter == 't' ? time : channel);
    }
    return true;
}

static double ome_first_plane(const TiffStack *stack, Span data) {
    double plane = 0;
    for (int d = 0; d < stack->rank; d++) {
        const char letter[] = {(char)(stack->dimensions[d].name[0] - 'a' + 'A'), '\0'};
        plane = plane * (double)stack->dimensions[d].length + ome_number(data, "First", letter, 0);
    }
    return plane;
}

/* Each TiffData element assigns a run of pages to a run of planes. */
static bool order_ome_pages(const TiffStack *stack, const char *text, TiffPages *pages,
                            const Archive *archive, Diag *diag) {
    Span data = ome_element(text, "TiffData");
    if (!data.begin) return true;
    size_t count = pages->pages.count, placed = 0;
    TiffImage *ordered = calloc(count, sizeof *ordered);
    if (!ordered) return diag_no_memory(diag);
    for (; data.begin; data = ome_element(data.end - 1, "TiffData")) {
        double page = ome_number(data, "IFD", "", -1), plane = ome_first_plane(stack, data);
        double run = ome_number(data, "PlaneCount", "", page < 0 ? (double)count : 1);
        page = fmax(page, 0);
        if (plane < 0 || run < 0 || fmax(page, plane) + run > (double)count) break;
        for (size_t i = 0; i < (size_t)run && !ordered[(size_t)plane + i].header_at; i++, placed++)
            ordered[(size_t)plane + i] = pages->pages.at[(size_t)page + i];
    }
    if (placed == count) memcpy(pages->pages.at, ordered, count * sizeof *ordered);
    free(ordered);
    return placed == count ||
           archive_refuse(archive, diag, "its OME description does not give each plane a page");
}

/* tifffile: the shape of a NumPy array, in JSON */

static void read_shape(TiffStack *stack, const TiffPages *pages) {
    static const char *const UNNAMED[STACK_MAX_RANK] = {"dim_0", "dim_1", "dim_2", "dim_3"};
    json_t *root = json_loads(pages->description, 0, NULL), *shape = json_object_get(root, "shape");
    const char *axes = json_string_value(json_object_get(root, "axes"));
    size_t letters = axes ? strlen(axes) : 0;
    double values = 1;
    for (size_t d = 0; d < json_array_size(shape); d++)
        values *= json_number_value(json_array_get(shape, d));
    double planes = values / pages->value_count;
    for (size_t d = 0; d < STACK_MAX_RANK && count_planes(stack) < planes; d++) {
        size_t length = count_of(json_number_value(json_array_get(shape, d)));
        bool is_last = count_planes(stack) * (double)length >= planes;
        int letter = d < letters ? word_fold(axes[d]) : is_last ? 'z' : '?';
        const char *name = letter == 'z'   ? "z"
                           : letter == 't' ? "time"
                           : letter == 'c' ? "channel"
                                           : UNNAMED[d];
        add_dimension(stack, (StackDimension){.name = name, length});
    }
    json_decref(root);
}

bool tiff_stack_read(TiffStack *out, TiffPages *pages, const Archive *archive, Diag *diag) {
    const char *text = pages->description && *pages->description ? pages->description : " ";
    bool is_imagej = span_starts_with(span_of(text), "ImageJ=");
    Span pixels = ome_element(text, "Pixels");
    bool is_ome = !is_imagej && strstr(text, "OME") && pixels.begin;
    *out = (TiffStack){.is_from_microscope = is_imagej || is_ome};
    if (is_imagej) read_imagej(out, text, pages);
    else if (is_ome && !read_ome(out, text, pixels, archive, diag)) return false;
    else if (span_starts_with(span_of(text), "{\"shape\"")) read_shape(out, pages);
    else if (!is_ome) add_dimension(out, (StackDimension){.name = "z", pages->pages.count});
    double planes = count_planes(out);
    if (!is_ome && !tiff_pages_extend(pages, count_of(planes), diag)) return false;
    if (planes != (double)pages->pages.count)
        return archive_refuse(archive, diag,
                              "it has %zu pages, but describes %.0f; it is cut short, or one part "
                              "of a set, which must be saved as a single stack",
                              pages->pages.count, planes);
    return !is_ome || order_ome_pages(out, text, pages, archive, diag);
}
