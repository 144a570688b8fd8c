/* grib_index.c: finds the messages, and the sections in each. GDAL's own index takes every field to
   lie on the first one's grid, and stops at a damaged message with no error. */
#include "io/input/archive/grib/grib_index.h"

#include "io/input/archive/archive_formats.h"
#include "io/input/archive/grib/grib_product.h"
#include "io/util/hash.h"

#include <string.h>
#include <unistd.h>

enum { END_BYTES = 4, GRIB1_START_BYTES = 8, GRIB2_START_BYTES = 16 };

typedef struct {
    int descriptor;
    off_t size;       /* of the file */
    off_t start, end; /* of the current message */
    GribFields *fields;
    Diag *diag;
} Indexer;

/* A bulletin's header or padding may come before a message. */
static const char *find_start(Span bytes) {
    for (const char *at = bytes.begin; bytes.end - at >= GRIB1_START_BYTES; at++)
        if (memcmp(at, "GRIB", 4) == 0 && (at[7] == 1 || at[7] == 2)) return at;
    return NULL;
}

bool grib_begins(Span head) { return find_start(head) != NULL; }

static bool find_message(Indexer *indexer) {
    char bytes[512];
    for (off_t at = indexer->end;; at += (off_t)sizeof bytes - GRIB1_START_BYTES) {
        ssize_t count = pread(indexer->descriptor, bytes, sizeof bytes, at);
        if (count < GRIB1_START_BYTES) return false;
        const char *start = find_start((Span){bytes, bytes + count});
        if (!start) continue;
        indexer->start = at + (start - bytes);
        return true;
    }
}

static bool refuse_message(const Indexer *indexer) {
    return diag_refuse(indexer->diag, NOWHERE,
                       "the GRIB message at byte %lld is damaged or cut short",
                       (long long)indexer->start);
}

static bool read_at(const Indexer *indexer, GribOctets *out, off_t at, size_t size) {
    return grib_read_octets(out, indexer->descriptor, (GribSection){at, size}, indexer->diag) ||
           refuse_message(indexer);
}

static bool check_end(Indexer *indexer, uint64_t length) {
    GribOctets end;
    if (length < GRIB2_START_BYTES || length > (uint64_t)(indexer->size - indexer->start))
        return refuse_message(indexer);
    indexer->end = indexer->start + (off_t)length;
    return read_at(indexer, &end, indexer->end - END_BYTES, END_BYTES) &&
           (memcmp(end.at, "7777", END_BYTES) == 0 || refuse_message(indexer));
}

static bool add_field(const Indexer *indexer, GribField field) {
    GribOctets grid;
    if (!read_at(indexer, &grid, field.grid.at, field.grid.size)) return false;
    /* In edition 1, the coefficients of hybrid levels follow, from the octet that the fifth names.
     */
    size_t end = field.kind.edition == 1 && grid.at[4] > 32 ? grid.at[4] - 1U : sizeof grid.at;
    for (size_t i = 5; i < sizeof grid.at; i++)
        field.kind.grid = hash_word(field.kind.grid, i < end ? grid.at[i] : 0);
    return LIST_PUSH(*indexer->fields, field) || diag_no_memory(indexer->diag);
}

/* Edition 1 */

static bool take_section1(const Indexer *indexer, GribSection *section, off_t *at) {
    GribOctets head;
    if (!read_at(indexer, &head, *at, 3)) return false;
    *section = (GribSection){*at, grib_unsigned(&head, 1, 3)};
    *at += (off_t)section->size;
    return true;
}

static bool index_edition1(Indexer *indexer, uint64_t length) {
    GribField field = {0};
    GribOctets product;
    off_t at = indexer->start + GRIB1_START_BYTES;
    if (!take_section1(indexer, &field.product, &at) ||
        !read_at(indexer, &product, field.product.at, field.product.size) ||
        ((product.at[7] & 0x80) && !take_section1(indexer, &field.grid, &at)) ||
        ((product.at[7] & 0x40) && !take_section1(indexer, &field.bitmap, &at)) ||
        !take_section1(indexer, &field.data, &at))
        return false;
    /* ECMWF gives the length of a message of over 8 MB in units of 120 bytes, and the excess as the
       length of its data. */
    if ((length & 0x800000) && field.data.size < 120) {
        length = (length & 0x7fffff) * 120 - field.data.size + END_BYTES;
        at = indexer->start + (off_t)length - END_BYTES;
        field.data.size = at > field.data.at ? (size_t)(at - field.data.at) : 0;
    }
    if (!check_end(indexer, length)) return false;
    if (at > indexer->end || field.data.size < 11) return refuse_message(indexer);
    field.packing = field.data;
    return grib_product_read1(&field, &product, indexer->diag) && add_field(indexer, field);
}

/* Edition 2, in which a message may repeat its later sections, and so hold several fields */

static bool index_edition2(Indexer *indexer, int discipline) {
    GribSection sections[8] = {0}, last_bitmap = {0};
    GribOctets head, identification, product;
    off_t last = indexer->end - END_BYTES;
    for (off_t at = indexer->start + GRIB2_START_BYTES; at < last;) {
        if (!read_at(indexer, &head, at, 6)) return false;
        GribSection section = {at, grib_unsigned(&head, 1, 4)};
        int number = head.at[4];
        at += (off_t)section.size;
        if (section.size < 5 || at > last || number > 7) return refuse_message(indexer);
        if (number == 6 && head.at[5] == 255) section.size = 0;
        else if (number == 6 && head.at[5] == 254 && last_bitmap.size) section = last_bitmap;
        else if (number == 6) last_bitmap = section;
        sections[number] = section;
        if (number < 7) continue;
        GribField field = {
            .product = sections[4], sections[3], sections[5], sections[6], sections[7]};
        if (!sections[1].size || !field.product.size || !field.packing.size)
            return refuse_message(indexer);
        if (!read_at(indexer, &identification, sections[1].at, sections[1].size) ||
            !read_at(indexer, &product, field.product.at, field.product.size) ||
            !grib_product_read2(&field, discipline, &identification, &product, indexer->diag) ||
            !add_field(indexer, field))
            return false;
    }
    return true;
}

bool grib_index(GribFields *out, int descriptor, Diag *diag) {
    Indexer indexer = {descriptor, lseek(descriptor, 0, SEEK_END), .fields = out, .diag = diag};
    while (find_message(&indexer)) {
        GribOctets start;
        if (!read_at(&indexer, &start, indexer.start, GRIB2_START_BYTES)) return false;
        bool ok = start.at[7] == 1 ? index_edition1(&indexer, grib_unsigned(&start, 5, 3))
                                   : check_end(&indexer, grib_unsigned(&start, 9, 8)) &&
                                         index_edition2(&indexer, start.at[6]);
        if (!ok) return false;
    }
    return out->count > 0 || refuse_message(&indexer);
}
