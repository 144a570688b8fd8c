/* png_writer.c: writes the PNG chunks directly, since libpng cannot write an APNG. libdeflate does
   the compression. */
#include "viz/formats/png_writer.h"

#include <libdeflate.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

PngWriter png_writer_start(FILE *file, int frames, double fps) {
    return (PngWriter){file, frames,
                       .milliseconds = (uint32_t)fmax(1, fmin(65535, round(1000 / fps)))};
}

static void put_be32(uint8_t *out, uint32_t word) {
    for (int i = 0; i < 4; i++) out[i] = (uint8_t)(word >> (24 - 8 * i));
}

static void write_chunk(PngWriter *writer, const char *type, const uint8_t *data, size_t size) {
    uint8_t length[4], crc[4];
    put_be32(length, (uint32_t)size);
    put_be32(crc, libdeflate_crc32(libdeflate_crc32(0, type, 4), data, size));
    fwrite(length, 1, 4, writer->file);
    fwrite(type, 1, 4, writer->file);
    fwrite(data, 1, size, writer->file);
    fwrite(crc, 1, 4, writer->file);
}

static void write_header(PngWriter *writer, Rect rect) {
    uint8_t header[13] = {[8] = 8, [9] = 2}, animation[8] = {0}; /* 8 bits of R, G and B */
    put_be32(header, (uint32_t)rect.width);
    put_be32(header + 4, (uint32_t)rect.height);
    put_be32(animation, (uint32_t)writer->frames);
    fwrite("\x89PNG\r\n\x1a\n", 1, 8, writer->file);
    write_chunk(writer, "IHDR", header, sizeof header);
    if (writer->frames > 1) write_chunk(writer, "acTL", animation, sizeof animation);
}

static void write_frame_control(PngWriter *writer, Rect rect) {
    uint8_t control[26] = {0};
    put_be32(control, writer->sequence++);
    put_be32(control + 4, (uint32_t)rect.width);
    put_be32(control + 8, (uint32_t)rect.height);
    put_be32(control + 20, writer->milliseconds << 16 | 1000);
    write_chunk(writer, "fcTL", control, sizeof control);
}

/* Every row has filter type 0 (none): a figure repeats a few colours, and filtering would turn them
   into more distinct values. */
static void write_scanlines(uint8_t *out, const Canvas *canvas, Rect rect) {
    for (int y = 0; y < rect.height; y++) {
        const Colour *pixel = canvas_pixel(canvas, rect.x, rect.y + y);
        *out++ = 0;
        for (int x = 0; x < rect.width; x++, out += 3) memcpy(out, pixel++, 3);
    }
}

bool png_writer_add(PngWriter *writer, const Canvas *canvas, Rect rect, Diag *diag) {
    size_t size = (size_t)rect.height * (1 + 3 * (size_t)rect.width);
    size_t capacity = libdeflate_zlib_compress_bound(NULL, size);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(9);
    uint8_t *rows = malloc(size), *compressed = malloc(4 + capacity);
    bool ok = compressor && rows && compressed;
    if (ok) {
        write_scanlines(rows, canvas, rect);
        size = libdeflate_zlib_compress(compressor, rows, size, compressed + 4, capacity);
        if (!writer->added) write_header(writer, rect);
        if (writer->frames > 1) write_frame_control(writer, rect);
        if (writer->added) put_be32(compressed, writer->sequence++);
        if (writer->added++) write_chunk(writer, "fdAT", compressed, 4 + size);
        else write_chunk(writer, "IDAT", compressed + 4, size);
        if (writer->added == writer->frames) write_chunk(writer, "IEND", (const uint8_t *)"", 0);
    }
    libdeflate_free_compressor(compressor);
    free(rows);
    free(compressed);
    return ok || diag_no_memory(diag);
}
