/* archive_png.c: reads a PNG image as one array of grey levels, or of the band that is asked for,
   with its bottom row first. */
#include "io/input/archive/archive_formats.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PIXEL_BYTES = 8 }; /* every image is expanded to RGBA, with 16 bits a channel */

/* One pass through the file, which keeps `row_count` rows from `top` on. */
typedef struct {
    const Archive *archive;
    Diag *diag;
    off_t offset;
    size_t width, height;
    size_t top, row_count;
    png_bytep rows; /* owned */
} PngDecoder;

static void on_error(png_structp png, png_const_charp message) {
    const PngDecoder *decoder = png_get_error_ptr(png);
    archive_refuse(decoder->archive, decoder->diag, "the picture is damaged: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message) { (void)png, (void)message; }

static void on_read(png_structp png, png_bytep bytes, size_t count) {
    PngDecoder *decoder = png_get_io_ptr(png);
    if (pread(decoder->archive->descriptor, bytes, count, decoder->offset) != (ssize_t)count)
        png_error(png, "it is cut short");
    decoder->offset += (off_t)count;
}

static bool decode_rows(PngDecoder *decoder, png_structp png, png_infop info) {
    png_read_info(png, info);
    decoder->width = png_get_image_width(png, info);
    decoder->height = png_get_image_height(png, info);
    if (decoder->row_count == 0) return true;
    png_set_expand_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    size_t row_bytes = decoder->width * PIXEL_BYTES, end = decoder->top + decoder->row_count;
    if (!(decoder->rows = calloc(decoder->row_count, row_bytes)))
        return diag_no_memory(decoder->diag);
    for (int pass = 1; pass <= passes; pass++) {
        for (size_t y = 0; y < (pass == passes ? end : decoder->height); y++) {
            bool is_kept = y >= decoder->top && y < end;
            png_read_row(png, is_kept ? decoder->rows + (y - decoder->top) * row_bytes : NULL,
                         NULL);
        }
    }
    return true;
}

/* libpng reports an error by a longjmp to here. */
static bool try_decoding(PngDecoder *decoder, png_structp png, png_infop info) {
    if (setjmp(png_jmpbuf(png))) return false;
    png_set_read_fn(png, decoder, on_read);
    return decode_rows(decoder, png, info);
}

static bool decode(PngDecoder *decoder) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, decoder, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    bool ok = info ? try_decoding(decoder, png, info) : diag_no_memory(decoder->diag);
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}

/* Red, green and blue have the names that a TIFF's bands have. */
static const char *const BANDS[] = {"band_1", "band_2", "band_3", "grey"};
enum { BAND_GREY = 3 };

static int find_band(const char *name) {
    int band = 0;
    while (band < BAND_GREY && !(name && strcmp(name, BANDS[band]) == 0)) band++;
    return band;
}

static bool open_png(Archive *archive, const char *path, Diag *diag) {
    (void)path;
    PngDecoder decoder = {.archive = archive, .diag = diag};
    bool ok = decode(&decoder);
    free(decoder.rows);
    if (!ok) return false;
    ArchiveArray *array = archive_add_doubles(archive, BANDS[find_band(archive->request.variable)]);
    if (!array || !archive_add_dimension(array, "y", decoder.height) ||
        !archive_add_dimension(array, "x", decoder.width))
        return diag_no_memory(diag);
    archive->is_image = find_band(array->name) == BAND_GREY;
    return true;
}

/* Luma, with the weights of ITU-R BT.709, on the stored values. It is summed in integers, so that a
   grey pixel is exact. A fully transparent pixel is missing. */
static double level_of(png_const_bytep pixel, int band) {
    if (png_get_uint_16(pixel + 6) == 0) return NAN;
    if (band != BAND_GREY) return png_get_uint_16(pixel + 2 * (size_t)band) / (double)0xffff;
    unsigned sum = 2126U * png_get_uint_16(pixel) + 7152U * png_get_uint_16(pixel + 2) +
                   722U * png_get_uint_16(pixel + 4);
    return sum / (10000.0 * 0xffff);
}

static bool read_png(Archive *archive, const ArchiveArray *array, const size_t *start,
                     const size_t *count, double *values, Diag *diag) {
    PngDecoder decoder = {.archive = archive, .diag = diag, .row_count = count[0]};
    decoder.top = array->shape[0] - start[0] - count[0];
    bool ok = decode(&decoder) &&
              ((decoder.height == array->shape[0] && decoder.width == array->shape[1]) ||
               archive_refuse(archive, diag, "the picture has changed since the run began"));
    int band = find_band(array->name);
    for (size_t row = count[0]; ok && row-- > 0;)
        for (size_t x = start[1]; x < start[1] + count[1]; x++)
            *values++ = level_of(decoder.rows + (row * decoder.width + x) * PIXEL_BYTES, band);
    free(decoder.rows);
    return ok;
}

const ArchiveFormat ARCHIVE_PNG = {false, open_png, read_png, NULL};
