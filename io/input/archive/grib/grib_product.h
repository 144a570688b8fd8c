/* grib_product.h: what a field holds, at which level and for which time. */
#pragma once

#include "io/input/archive/coordinates.h"
#include "io/input/archive/grib/grib_field.h"

enum { GRIB_CENTRE_NCEP = 7, GRIB_CENTRE_ECMWF = 98, GRIB_ISOBARIC = 100 };

/* These set a field's kind, except its grid, and its position and reference time. */
bool grib_product_read1(GribField *field, const GribOctets *product, Diag *diag);
bool grib_product_read2(GribField *field, int discipline, const GribOctets *identification,
                        const GribOctets *product, Diag *diag);

/* A word for a type of level, or NULL if it has none. */
const char *grib_level_word(int level_type);

/* The coordinate `level` for that type. One that is no height says so, and then needs `select`. */
Coordinate grib_level_coordinate(int level_type);
