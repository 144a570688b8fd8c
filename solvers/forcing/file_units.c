/* file_units.c: compares each file's units with those of the first file that stated any. */
#include "solvers/forcing/file_units.h"

#include "io/text/word.h"
#include "io/units/time_units.h"
#include "io/units/units.h"

#include <math.h>

bool file_units_are_converted(const ModelBuilder *builder) {
    return builder->has_start || builder->grid.projection;
}

static bool are_same(const char *a, const char *b) {
    Conversion conversion;
    return units_convert(&conversion, a, b, &(Diag){0}) && fabs(conversion.scale - 1) < 1e-9;
}

/* Without `start`, t = 0 is the date from which the files count, even if they are converted. */
static bool times_agree(const ModelBuilder *builder, const char *a, const char *b) {
    TimeUnits first, second;
    Diag unused;
    if (!time_units_parse(&first, a, NULL, &unused) || !time_units_parse(&second, b, NULL, &unused))
        return are_same(a, b);
    if (file_units_are_converted(builder)) {
        second.seconds = first.seconds;
        second.months = first.months;
    }
    return time_units_are_same(&first, &second);
}

static bool names_a_date(const char *units) {
    TimeUnits parsed;
    return time_units_parse(&parsed, units, NULL, &(Diag){0}) && parsed.form != TIME_ELAPSED;
}

bool file_units_agree(ModelBuilder *builder, FileDimension dimension, const char *units,
                      const char *file, Place place) {
    static const char *const NOUNS[] = {"lengths", "heights", "times"};
    bool is_time = dimension == FILE_TIME;
    if (is_time ? builder->has_start : file_units_are_converted(builder)) return true;
    if (!units || !*units || word_is_among(span_of(units), "1 - none unknown")) return true;
    StatedUnits *first = &builder->file_units[dimension];
    if (first->units &&
        !(is_time ? times_agree(builder, first->units, units) : are_same(first->units, units)))
        return diag_refuse(
            builder->diag, place, "%s has its %s in '%s', but %s in '%s'; give %s", file,
            NOUNS[dimension], units, first->file, first->units,
            is_time ? "`[run] start`, so that both become seconds since that date"
                    : "`[run] start`, `[grid] lonlat` or `[grid] crs`, so that both become metres");
    /* "hours" agrees with hours since any date, so the first date replaces it. */
    if (first->units && (names_a_date(first->units) || !names_a_date(units))) return true;
    *first = (StatedUnits){pool_format(builder->pool, "%s", units),
                           pool_format(builder->pool, "%s", file)};
    return first->units && first->file;
}

static double metres_per_unit(const Csv *csv, int column) {
    char units[64];
    Conversion conversion;
    span_print(csv_coordinate_units(csv, column), units, sizeof units);
    return *units && units_convert(&conversion, units, "m", &(Diag){0}) ? conversion.scale : 1;
}

bool file_units_copy_lengths(const ModelBuilder *builder, const Csv *csv, int column,
                             double *values, Diag *diag) {
    if (!csv_copy_column(csv, column, values, diag)) return false;
    double scale = file_units_are_converted(builder) ? metres_per_unit(csv, column) : 1;
    for (size_t row = 0; row < csv_row_count(csv); row++) values[row] *= scale;
    return true;
}
