/* grib_values.c: decodes the packed numbers, and spreads them over the grid by the bitmap and the
   scanning mode. GDAL would mark a point that the bitmap lacks with 9999, which may be a value. */
#include "io/input/archive/grib/grib_values.h"

#include "io/input/archive/grib/grib_message.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The data representation templates (table 5.0). */
enum { SIMPLE = 0, COMPLEX = 2, DIFFERENCED = 3, IEEE = 4, JPEG2000 = 40, PNG = 41, CCSDS = 42 };
enum { BITMAP_HEADER = 6 };

/* A value is (reference + number * 2^binary_scale) / 10^decimal_scale. */
typedef struct {
    GribOctets octets;
    int form;
    double reference;
    int binary_scale, decimal_scale;
    unsigned bits;
} PackingForm;

typedef struct {
    Bytes packing, bitmap, data; /* whole sections; owned */
} Sections;

static bool refuse_damaged(const char *what, Diag *diag) {
    return diag_refuse(diag, NOWHERE, "the file is damaged: %s", what);
}

static bool load(Bytes *out, int descriptor, GribSection section, Diag *diag) {
    uint8_t *bytes = malloc(section.size + 1);
    *out = (Bytes){bytes, section.size};
    if (!bytes) return diag_no_memory(diag);
    return pread(descriptor, bytes, section.size, section.at) == (ssize_t)section.size ||
           refuse_damaged("it is cut short", diag);
}

static bool load_sections(Sections *out, int descriptor, const GribField *field, Diag *diag) {
    return (field->kind.edition == 1 || load(&out->packing, descriptor, field->packing, diag)) &&
           load(&out->bitmap, descriptor, field->bitmap, diag) &&
           load(&out->data, descriptor, field->data, diag);
}

static void free_sections(Sections *sections) {
    free((void *)sections->packing.at);
    free((void *)sections->bitmap.at);
    free((void *)sections->data.at);
}

static bool bytes_equal(Bytes a, Bytes b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.at, b.at, a.size) == 0);
}

bool grib_values_compare(bool *are_same, int descriptor, const GribField *a, const GribField *b,
                         Diag *diag) {
    Sections first = {0}, second = {0};
    bool ok =
        load_sections(&first, descriptor, a, diag) && load_sections(&second, descriptor, b, diag);
    *are_same = ok && bytes_equal(first.packing, second.packing) &&
                bytes_equal(first.bitmap, second.bitmap) && bytes_equal(first.data, second.data);
    free_sections(&first);
    free_sections(&second);
    return ok;
}

/* Decoding */

static bool refuse_packing(Diag *diag) {
    return diag_refuse(diag, NOWHERE,
                       "waft cannot undo the packing of its fields; repack them with `grib_set -r "
                       "-s packingType=grid_simple`");
}

static bool read_form(PackingForm *out, int descriptor, const GribField *field, size_t count,
                      Diag *diag) {
    GribOctets product;
    const GribOctets *octets = &out->octets;
    if (!grib_read_octets(&out->octets, descriptor, field->packing, diag) ||
        !grib_read_octets(&product, descriptor, field->product, diag))
        return false;
    bool is_first = field->kind.edition == 1;
    out->form = is_first ? SIMPLE : (int)grib_unsigned(octets, 10, 2);
    out->reference = is_first ? grib_ibm_float(octets, 7) : grib_float(octets, 12);
    out->binary_scale = (int)grib_signed(octets, is_first ? 5 : 16, 2);
    out->decimal_scale =
        (int)(is_first ? grib_signed(&product, 27, 2) : grib_signed(octets, 18, 2));
    out->bits = octets->at[is_first ? 10 : 19];
    if ((is_first && (octets->at[3] & 0xd0)) || out->bits > 32) return refuse_packing(diag);
    return is_first || grib_unsigned(octets, 6, 4) == count ||
           refuse_damaged("a field has not as many values as its grid has points", diag);
}

static bool unpack_bits(double *numbers, size_t count, Bytes data, unsigned bits, Diag *diag) {
    if (count * bits > 8 * data.size) return refuse_damaged("a field has too few values", diag);
    uint64_t pending = 0, mask = ((uint64_t)1 << bits) - 1;
    unsigned pending_bits = 0;
    for (size_t i = 0; i < count; i++) {
        for (; pending_bits < bits; pending_bits += 8) pending = pending << 8 | *data.at++;
        pending_bits -= bits;
        numbers[i] = (double)(pending >> pending_bits & mask);
    }
    return true;
}

static bool decode_numbers(double *numbers, size_t count, const GribFunctions *functions,
                           const PackingForm *form, Bytes data, Diag *diag) {
    const GribOctets *octets = &form->octets;
    if (form->form == SIMPLE || form->bits == 0)
        return unpack_bits(numbers, count, data, form->bits, diag);
    if (form->form == JPEG2000) return functions->decode_jpeg2000(numbers, count, data, diag);
    if (form->form == PNG) return functions->decode_png(numbers, count, data, diag);
    CcsdsOptions options = {form->bits, octets->at[21], octets->at[22],
                            (unsigned)grib_unsigned(octets, 24, 2)};
    return functions->decode_ccsds(numbers, count, data, options, diag);
}

static bool decode(double *values, size_t count, const GribFunctions *functions,
                   const PackingForm *form, const Sections *sections, size_t header, Diag *diag) {
    if (form->form == COMPLEX || form->form == DIFFERENCED || form->form == IEEE)
        return grib_message_decode(values, count, functions, sections->packing, sections->data,
                                   diag);
    if (form->form != SIMPLE && (form->form < JPEG2000 || form->form > CCSDS))
        return refuse_packing(diag);
    Bytes data = {sections->data.at + header, sections->data.size - header};
    if (!decode_numbers(values, count, functions, form, data, diag)) return false;
    double step = ldexp(1, form->binary_scale), power = grib_unscale(1, -abs(form->decimal_scale));
    for (size_t i = 0; i < count; i++) {
        double scaled = form->reference + values[i] * step;
        values[i] = form->decimal_scale < 0 ? scaled * power : scaled / power;
    }
    return true;
}

/* Spreading */

static bool has_value(Bytes bitmap, size_t point) {
    return bitmap.size == 0 || (bitmap.at[BITMAP_HEADER + point / 8] & 0x80 >> point % 8);
}

static bool count_values(size_t *count, Bytes bitmap, int edition, size_t points, Diag *diag) {
    if (bitmap.size && (bitmap.size < BITMAP_HEADER + (points + 7) / 8 || bitmap.at[5] ||
                        (edition == 1 && bitmap.at[4])))
        return diag_refuse(diag, NOWHERE, "a field's bitmap of missing points is not in the file");
    for (size_t i = 0; i < points; i++) *count += has_value(bitmap, i);
    return true;
}

static void spread(double *values, const double *packed, Bytes bitmap, const GribGrid *grid) {
    bool by_columns = grid->scan & SCAN_BY_COLUMNS;
    size_t lines = by_columns ? grid->width : grid->height,
           length = by_columns ? grid->height : grid->width;
    for (size_t line = 0, point = 0; line < lines; line++) {
        bool is_reversed = (grid->scan & SCAN_ALTERNATING) && line % 2;
        for (size_t k = 0; k < length; k++, point++) {
            size_t along = is_reversed ? length - 1 - k : k;
            values[by_columns ? along * grid->width + line : line * grid->width + along] =
                has_value(bitmap, point) ? *packed++ : NAN;
        }
    }
}

bool grib_values_read(double *values, const GribFunctions *functions, int descriptor,
                      const GribField *field, const GribGrid *grid, Diag *diag) {
    Sections sections = {0};
    PackingForm form;
    size_t count = 0, header = field->kind.edition == 1 ? 11 : 5;
    double *packed = NULL;
    bool ok = load_sections(&sections, descriptor, field, diag) &&
              count_values(&count, sections.bitmap, field->kind.edition, grid->width * grid->height,
                           diag) &&
              (count == 0 || read_form(&form, descriptor, field, count, diag)) &&
              ((packed = calloc(count + 1, sizeof *packed)) || diag_no_memory(diag)) &&
              (count == 0 || decode(packed, count, functions, &form, &sections, header, diag));
    if (ok) spread(values, packed, sections.bitmap, grid);
    free(packed);
    free_sections(&sections);
    return ok;
}
