/* grib_message.c: writes a message of one row of points. */
#include "io/input/archive/grib/grib_message.h"

#include "io/input/archive/grib/grib_product.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FRAME_BYTES = 16 + 21 + 72 + 34 + 6 + 4 }; /* all of edition 2 but sections 5 and 7 */

static const float MISSING = 9.999e20F;

static void put(uint8_t *section, int first, int count, uint64_t number) {
    for (int i = count - 1; i >= 0; i--, number >>= 8) section[first - 1 + i] = (uint8_t)number;
}

static uint8_t *take_section(uint8_t **next, int number, size_t size) {
    uint8_t *section = *next;
    put(section, 1, 4, size);
    put(section, 5, 1, (uint64_t)number);
    *next += size;
    return section;
}

/* `out` is zeroed. Returns its section 5. */
static uint8_t *write_edition2(uint8_t *out, const GribKind *kind, size_t count, Bytes packing,
                               Bytes data) {
    put(out, 1, 4, 0x47524942); /* GRIB */
    put(out, 7, 1, (uint64_t)kind->table);
    put(out, 8, 1, 2);
    put(out, 9, 8, FRAME_BYTES + packing.size + data.size);
    out += 16;
    uint8_t *identification = take_section(&out, 1, 21), *grid = take_section(&out, 3, 72);
    uint8_t *product = take_section(&out, 4, 34), *copy = memcpy(out, packing.at, packing.size);
    put(identification, 6, 2, (uint64_t)kind->centre);
    put(identification, 10, 2, 0x0201);     /* the versions of the tables */
    put(identification, 13, 4, 0x07d00101); /* 2000-01-01 */
    put(grid, 7, 4, count);
    put(grid, 31, 4, count);
    put(grid, 35, 4, 1);
    put(grid, 55, 1, 0x30); /* the steps are given */
    put(grid, 60, 4, count - 1);
    put(grid, 64, 8, 0x100000001);
    put(grid, 72, 1, 0x40);
    put(product, 10, 1, (uint64_t)kind->category);
    put(product, 11, 1, (uint64_t)kind->number);
    put(product, 23, 1, 1);    /* at the surface */
    put(product, 29, 1, 0xff); /* and no second level */
    out += packing.size;
    put(take_section(&out, 6, 6), 6, 1, 0xff);
    memcpy(out, data.at, data.size);
    put(out + data.size, 1, 4, 0x37373737);
    return copy;
}

static bool look_up1(GribParameter *out, const GribFunctions *functions, const GribKind *kind,
                     Diag *diag) {
    uint8_t message[84] = {'G', 'R', 'I', 'B', 0, 0, sizeof message, 1, [80] = '7', '7', '7', '7'};
    uint8_t *product = message + 8, *grid = product + 28, *data = grid + 32;
    put(product, 1, 3, 28);
    put(product, 4, 1, (uint64_t)kind->table);
    put(product, 5, 1, (uint64_t)kind->centre);
    put(product, 8, 1, 0x80); /* the grid is given */
    put(product, 9, 1, (uint64_t)kind->number);
    put(product, 10, 1, 1);
    put(product, 13, 3, 0x010101); /* 2001-01-01 */
    put(product, 25, 1, 21);
    put(grid, 1, 3, 32);
    put(grid, 7, 4, 0x00010001); /* one point */
    put(data, 1, 3, 12);
    put(data, 11, 1, 8); /* of 8 bits */
    return functions->look_up(out, (Bytes){message, sizeof message}, diag);
}

bool grib_message_look_up(GribParameter *out, const GribFunctions *functions, const GribKind *kind,
                          Diag *diag) {
    if (kind->edition == 1) return look_up1(out, functions, kind, diag);
    static const uint8_t PACKING[21] = {[3] = 21, 5, [8] = 1, [19] = 8}, DATA[6] = {[3] = 6, 7};
    uint8_t message[FRAME_BYTES + sizeof PACKING + sizeof DATA] = {0};
    write_edition2(message, kind, 1, (Bytes){PACKING, sizeof PACKING}, (Bytes){DATA, sizeof DATA});
    return functions->look_up(out, (Bytes){message, sizeof message}, diag);
}

/* Declares the values to be floats, which GDAL then does not round, and sets the marks for missing
   ones, which in a file may equal true values. */
static void adjust_packing(uint8_t *packing, size_t size) {
    uint32_t mark = 0;
    memcpy(&mark, &MISSING, sizeof mark);
    if (size >= 21) put(packing, 21, 1, 0);
    if (size < 31 || (packing[10] != 2 && packing[10] != 3)) return;
    put(packing, 24, 4, mark);
    put(packing, 28, 4, mark);
}

bool grib_message_decode(double *values, size_t count, const GribFunctions *functions,
                         Bytes packing, Bytes data, Diag *diag) {
    size_t size = FRAME_BYTES + packing.size + data.size;
    uint8_t *message = calloc(size, 1);
    if (!message) return diag_no_memory(diag);
    const GribKind temperature = {.centre = GRIB_CENTRE_NCEP};
    adjust_packing(write_edition2(message, &temperature, count, packing, data), packing.size);
    bool ok = functions->decode_message(values, count, (Bytes){message, size}, diag);
    free(message);
    for (size_t i = 0; ok && i < count; i++)
        if (values[i] == MISSING) values[i] = NAN;
    return ok;
}
