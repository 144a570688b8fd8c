/* encoders.h: what libwaft-geo.so writes through GDAL. It is given an open file, never a path. */
#pragma once

#include "io/util/diag.h"

typedef struct {
    const double *pixels; /* the top row first; NaN is nodata */
    const char *description;
    const char *metadata[4]; /* as NAME=VALUE; NULL after the last */
} GeotiffBand;

typedef struct {
    int width, height, band_count;
    bool is_double;      /* else the pixels are stored as floats */
    double transform[6]; /* GDAL's, from the column and row of a pixel's corner */
    const char *wkt;     /* or NULL */
    const char *units;   /* of the values; or NULL */
    /* Is asked for the bands in order, from 0. It fills the Diag of `write` if it fails. */
    bool (*get_band)(void *user, int band, GeotiffBand *out);
    void *user;
} Geotiff;

enum { GEOTIFF_MAX_BANDS = 65535 };

typedef struct {
    /* The file is empty, and open for reading too. `name` is for messages. `has_crs` tells whether
       the file states a projection: GeoTIFF has no keys for some, such as Equal Earth. */
    bool (*write)(const Geotiff *tiff, int descriptor, const char *name, bool *has_crs, Diag *diag);
} GeotiffFunctions;

__attribute__((visibility("default"))) extern const GeotiffFunctions waft_geo_geotiff;
