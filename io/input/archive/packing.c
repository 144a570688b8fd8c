/* packing.c: reads scale factors, fill values and valid ranges from an array's attributes. */
#include "io/input/archive/packing.h"

#include "io/text/word.h"

#include <float.h>
#include <math.h>
#include <netcdf.h>
#include <stdlib.h>

static bool is_single(const ArchiveArray *array) {
    return array->kind == ARRAY_FLOAT && array->item_bytes <= 4;
}

double packing_default_fill(const ArchiveArray *array) {
    bool is_signed = array->kind == ARRAY_SIGNED;
    if (array->kind == ARRAY_FLOAT) return is_single(array) ? NC_FILL_FLOAT : NC_FILL_DOUBLE;
    switch (array->item_bytes) {
    case 2: return is_signed ? NC_FILL_SHORT : NC_FILL_USHORT;
    case 4: return is_signed ? (double)NC_FILL_INT : (double)NC_FILL_UINT;
    case 8: return is_signed ? (double)NC_FILL_INT64 : (double)NC_FILL_UINT64;
    default: return NAN; /* bytes have too few values to reserve one */
    }
}

static double number_or(const ArchiveArray *array, const char *name, double otherwise) {
    const ArchiveAttribute *attribute = archive_attribute(array, name);
    return attribute && attribute->count > 0 ? attribute->numbers[0] : otherwise;
}

/* An attribute's number as the array would hold it: 1e20 in a float is not 1e20 in a double. */
static double as_stored(const Packing *packing, const ArchiveArray *array, double number) {
    if (is_single(array) && fabs(number) <= FLT_MAX) return (float)number;
    return number < 0 ? number + packing->wrap : number;
}

static void read_missing_values(Packing *packing, const ArchiveArray *array) {
    static const char *const names[] = {"_FillValue", "missing_value", "fill_value", "nodata"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const ArchiveAttribute *attribute = archive_attribute(array, names[i]);
        for (int k = 0; attribute && k < attribute->count; k++)
            packing->missing_values[packing->missing_count++] =
                as_stored(packing, array, attribute->numbers[k]);
    }
    /* The default fill value of floats, 1e37, is never data, whatever program wrote the file. */
    bool has_default = array->has_default_fill && !archive_attribute(array, "_FillValue");
    if (array->kind == ARRAY_FLOAT || (has_default && packing->wrap == 0))
        packing->missing_values[packing->missing_count++] = packing_default_fill(array);
}

static void read_limit(Packing *packing, const ArchiveArray *array, const char *name, int item,
                       int end) {
    const ArchiveAttribute *attribute = archive_attribute(array, name);
    if (!attribute || item >= attribute->count) return;
    double limit = attribute->numbers[item];
    /* CF specifies packed limits, but NCEP gives them unpacked, which their type reveals. */
    if (attribute->is_float && array->kind != ARRAY_FLOAT)
        packing->value_range[end] = limit + (end - 0.5) * fabs(packing->scale);
    else packing->stored_range[end] = as_stored(packing, array, limit);
}

Packing packing_of_coordinate(const ArchiveArray *array) {
    Packing packing = {.scale = number_or(array, "scale_factor", 1),
                       .offset = number_or(array, "add_offset", 0),
                       .stored_range = {-DBL_MAX, DBL_MAX},
                       .value_range = {-DBL_MAX, DBL_MAX}};
    if (array->kind == ARRAY_SIGNED &&
        word_is_among(span_of(archive_attribute_text(array, "_Unsigned")), "true"))
        packing.wrap = ldexp(1, 8 * array->item_bytes);
    read_missing_values(&packing, array);
    return packing;
}

/* Converters often drop the attribute that marks these. */
static void add_usual_marks(Packing *packing, const ArchiveArray *array) {
    static const double MARKS[] = {-9999, -99999, 1e20, 9.999e20, -FLT_MAX, FLT_MAX};
    if (packing->scale != 1 || packing->offset != 0 || packing->wrap != 0 ||
        archive_attribute(array, "missing_value"))
        return;
    const ArchiveAttribute *fill = archive_attribute(array, "_FillValue");
    for (size_t i = 0; (!fill || isnan(fill->numbers[0])) && i < COUNT_OF(MARKS); i++)
        packing->missing_values[packing->missing_count++] = as_stored(packing, array, MARKS[i]);
}

Packing packing_of(const ArchiveArray *array) {
    Packing packing = packing_of_coordinate(array);
    add_usual_marks(&packing, array);
    read_limit(&packing, array, "valid_min", 0, 0);
    read_limit(&packing, array, "valid_max", 0, 1);
    read_limit(&packing, array, "valid_range", 0, 0);
    read_limit(&packing, array, "valid_range", 1, 1);
    return packing;
}

static bool is_within(double value, const double range[2]) {
    return value >= range[0] && value <= range[1];
}

double packing_unpack(const Packing *packing, double stored) {
    if (stored < 0) stored += packing->wrap;
    for (int i = 0; i < packing->missing_count; i++)
        if (stored == packing->missing_values[i]) return NAN;
    double value = stored * packing->scale + packing->offset;
    bool is_valid =
        is_within(stored, packing->stored_range) && is_within(value, packing->value_range);
    return is_valid ? value : NAN;
}

bool packing_read_coordinate(Archive *archive, const ArchiveArray *array, size_t count,
                             double **out, Diag *diag) {
    double *values = calloc(count, sizeof *values);
    if (!values) return diag_no_memory(diag);

    Packing packing = packing_of_coordinate(array);
    bool ok = archive_read(archive, array, (size_t[]){0}, &count, values, diag);
    for (size_t i = 0; ok && i < count; i++)
        if (isnan(values[i] = packing_unpack(&packing, values[i])))
            ok = archive_refuse(archive, diag, "the coordinate '%s' has no value at index %zu",
                                array->name, i);
    if (ok) *out = values;
    else free(values);
    return ok;
}

bool packing_read_plane(double *values, Archive *archive, const ArchiveArray *array,
                        const size_t start[2], const size_t count[2], Diag *diag) {
    size_t starts[ARRAY_MAX_RANK] = {0}, counts[ARRAY_MAX_RANK];
    for (int d = 0; d < array->rank; d++) counts[d] = 1;
    for (int nth = 0; nth < 2; nth++) {
        starts[array->rank - 1 - nth] = start[nth];
        counts[array->rank - 1 - nth] = count[nth];
    }
    if (!archive_read(archive, array, starts, counts, values, diag)) return false;
    Packing packing = packing_of_coordinate(array);
    for (size_t i = 0; i < count[0] * count[1]; i++)
        values[i] = packing_unpack(&packing, values[i]);
    return true;
}

double packing_rounding(const ArchiveArray *array, double size) {
    bool is_coarse = is_single(array) || archive_attribute(array, "scale_factor");
    return fabs(size) * (is_coarse ? FLT_EPSILON : 4 * DBL_EPSILON);
}
