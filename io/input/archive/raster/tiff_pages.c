/* tiff_pages.c: follows the chain of image file directories (TIFF 6.0, section 2). */
#include "io/input/archive/raster/tiff_pages.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    TAG_SUBFILE_TYPE = 254,
    TAG_WIDTH = 256,
    TAG_HEIGHT = 257,
    TAG_BITS = 258,
    TAG_COMPRESSION = 259,
    TAG_DESCRIPTION = 270,
    TAG_STRIP_OFFSETS = 273,
    TAG_SAMPLES = 277,
    TAG_X_RESOLUTION = 282,
    TAG_Y_RESOLUTION = 283,
    TAG_GEO_ASCII = 34737,
    TAG_RPC = 50844
};
enum { TYPE_SHORT = 3, TYPE_LONG = 4, TYPE_RATIONAL = 5, TYPE_LONG8 = 16 };
enum { SUBFILE_REDUCED = 1, SUBFILE_MASK = 4, MAX_ENTRIES = 4096 };

typedef struct {
    int descriptor;
    uint64_t size;
    bool is_big_endian;
    size_t word; /* the bytes of an offset: 4, or 8 in a BigTIFF */
    size_t entry_count;
    uint8_t entries[MAX_ENTRIES * 20 + 8]; /* of one directory, and the pointer to the next */
} TiffReader;

static bool read_at(const TiffReader *reader, uint64_t at, void *bytes, size_t count) {
    return at <= reader->size &&
           pread(reader->descriptor, bytes, count, (off_t)at) == (ssize_t)count;
}

static uint64_t decode(const TiffReader *reader, const uint8_t *bytes, size_t count) {
    uint64_t number = 0;
    for (size_t i = 0; i < count; i++)
        number = number << 8 | bytes[reader->is_big_endian ? i : count - 1 - i];
    return number;
}

/* Tags */

static size_t entry_bytes(const TiffReader *reader) { return 4 + 2 * reader->word; }

static const uint8_t *find_tag(const TiffReader *reader, unsigned tag) {
    for (size_t i = 0; i < reader->entry_count; i++)
        if (decode(reader, reader->entries + i * entry_bytes(reader), 2) == tag)
            return reader->entries + i * entry_bytes(reader);
    return NULL;
}

/* Reads the first `count` bytes of a tag whose items have `item_bytes` each. */
static bool read_tag(const TiffReader *reader, const uint8_t *entry, size_t item_bytes, void *bytes,
                     size_t count) {
    const uint8_t *value = entry + 4 + reader->word;
    if (decode(reader, entry + 4, reader->word) > reader->word / item_bytes)
        return read_at(reader, decode(reader, value, reader->word), bytes, count);
    return count <= reader->word && memcpy(bytes, value, count);
}

static uint64_t integer_tag(const TiffReader *reader, unsigned tag, uint64_t otherwise) {
    const uint8_t *entry = find_tag(reader, tag);
    if (!entry) return otherwise;
    uint64_t type = decode(reader, entry + 2, 2);
    size_t size = type == TYPE_LONG8 ? 8 : type == TYPE_LONG ? 4 : type == TYPE_SHORT ? 2 : 1;
    uint8_t bytes[8];
    return read_tag(reader, entry, size, bytes, size) ? decode(reader, bytes, size) : otherwise;
}

static double rational_tag(const TiffReader *reader, unsigned tag) {
    const uint8_t *entry = find_tag(reader, tag);
    uint8_t bytes[8];
    if (!entry || decode(reader, entry + 2, 2) != TYPE_RATIONAL ||
        !read_tag(reader, entry, 8, bytes, 8) || decode(reader, bytes + 4, 4) == 0)
        return 0;
    return (double)decode(reader, bytes, 4) / (double)decode(reader, bytes + 4, 4);
}

/* False if the tag is there, but cannot be read. */
static bool text_tag(const TiffReader *reader, unsigned tag, char **text) {
    const uint8_t *entry = find_tag(reader, tag);
    if (!entry) return true;
    uint64_t length = decode(reader, entry + 4, reader->word);
    return length < reader->size && (*text = calloc(length + 1, 1)) &&
           read_tag(reader, entry, 1, *text, length);
}

/* Directories */

static bool read_directory(TiffReader *reader, uint64_t at) {
    size_t count_bytes = reader->word == 8 ? 8 : 2;
    if (!read_at(reader, at, reader->entries, count_bytes)) return false;
    reader->entry_count = decode(reader, reader->entries, count_bytes);
    return reader->entry_count <= MAX_ENTRIES &&
           read_at(reader, at + count_bytes, reader->entries,
                   reader->entry_count * entry_bytes(reader) + reader->word);
}

typedef struct {
    uint64_t width, height, samples, bits;
} PageLayout;

static PageLayout layout_of(const TiffReader *reader) {
    return (PageLayout){integer_tag(reader, TAG_WIDTH, 0), integer_tag(reader, TAG_HEIGHT, 0),
                        integer_tag(reader, TAG_SAMPLES, 1), integer_tag(reader, TAG_BITS, 1)};
}

static bool describe_first(TiffPages *out, const TiffReader *reader, PageLayout layout) {
    out->resolution[0] = rational_tag(reader, TAG_X_RESOLUTION);
    out->resolution[1] = rational_tag(reader, TAG_Y_RESOLUTION);
    out->value_count = (double)layout.width * (double)layout.height * (double)layout.samples;
    out->has_sensor_model = find_tag(reader, TAG_RPC) != NULL;
    out->pages.at[0].pixels_at = integer_tag(reader, TAG_STRIP_OFFSETS, 0);
    if (integer_tag(reader, TAG_COMPRESSION, 1) == 1)
        out->plain_bytes = (layout.width * layout.samples * layout.bits + 7) / 8 * layout.height;
    return text_tag(reader, TAG_DESCRIPTION, &out->description) &&
           text_tag(reader, TAG_GEO_ASCII, &out->citations);
}

static bool refuse_damaged(const Archive *archive, Diag *diag) {
    return archive_refuse(archive, diag, "the TIFF is damaged or cut short");
}

static bool add_image(TiffPages *out, const TiffReader *reader, TiffImage image, PageLayout *first,
                      const Archive *archive, Diag *diag) {
    uint64_t type = integer_tag(reader, TAG_SUBFILE_TYPE, 0);
    if (type & SUBFILE_REDUCED) return true;
    if ((type & SUBFILE_MASK) && out->pages.count > 0) {
        if (!out->has_mask) out->mask = image;
        return out->has_mask = true;
    }
    if (!LIST_PUSH(out->pages, image)) return diag_no_memory(diag);
    PageLayout layout = layout_of(reader);
    if (out->pages.count == 1)
        return describe_first(out, reader, *first = layout) || refuse_damaged(archive, diag);
    return memcmp(&layout, first, sizeof layout) == 0 ||
           archive_refuse(archive, diag,
                          "its page %zu differs from the first in size or type, so the pages are "
                          "no stack; save the one image that you need",
                          out->pages.count);
}

static bool read_chain(TiffPages *out, TiffReader *reader, const Archive *archive, Diag *diag) {
    TiffImage image = {.descriptor = reader->descriptor, .header_at = reader->word};
    PageLayout first = {0};
    if (!read_at(reader, image.header_at, image.pointer, reader->word))
        return refuse_damaged(archive, diag);
    /* A chain that loops is found by the method of Brent (1980). */
    uint64_t at = 0, marked = 0;
    for (size_t count = 1; (at = decode(reader, image.pointer, reader->word)); count++) {
        if (at == marked || !read_directory(reader, at)) return refuse_damaged(archive, diag);
        if ((count & (count - 1)) == 0) marked = at;
        if (!add_image(out, reader, image, &first, archive, diag)) return false;
        memcpy(image.pointer, reader->entries + reader->entry_count * entry_bytes(reader),
               reader->word);
    }
    return out->pages.count > 0 || archive_refuse(archive, diag, "the TIFF holds no full image");
}

bool tiff_pages_read(TiffPages *out, int descriptor, const Archive *archive, Diag *diag) {
    TiffReader *reader = calloc(1, sizeof *reader);
    if (!reader) return diag_no_memory(diag);
    reader->descriptor = descriptor;
    reader->size = (uint64_t)lseek(descriptor, 0, SEEK_END);
    uint8_t magic[4] = {0};
    read_at(reader, 0, magic, sizeof magic);
    reader->is_big_endian = magic[0] == 'M';
    uint64_t version = decode(reader, magic + 2, 2);
    reader->word = version == '+' ? 8 : 4;
    bool ok = version == '+' || version == '*'
                  ? read_chain(out, reader, archive, diag)
                  : archive_refuse(archive, diag, "the .msk file beside it is no TIFF");
    free(reader);
    return ok;
}

bool tiff_pages_extend(TiffPages *pages, size_t count, Diag *diag) {
    TiffImage image = pages->pages.at[0];
    uint64_t size = (uint64_t)lseek(image.descriptor, 0, SEEK_END);
    if (pages->pages.count > 1 || pages->plain_bytes == 0 || image.pixels_at > size ||
        (size - image.pixels_at) / pages->plain_bytes < count)
        return true;
    while (pages->pages.count < count) {
        image.pixels_skipped += pages->plain_bytes;
        if (!LIST_PUSH(pages->pages, image)) return diag_no_memory(diag);
    }
    return true;
}

void tiff_pages_free(TiffPages *pages) {
    free(pages->pages.at);
    free(pages->description);
    free(pages->citations);
    *pages = (TiffPages){0};
}
