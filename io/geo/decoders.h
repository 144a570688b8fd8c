/* decoders.h: what libwaft-geo.so reads through GDAL. It is given open files and memory, never a
   path. Any thread may call these functions. Their messages have no place and name no file. */
#pragma once

#include "io/geo/shapes.h"
#include "io/util/diag.h"

#include <stdint.h>

enum { NO_FILE = -1 }; /* in place of a descriptor */

/* The coordinate reference system that a file states. */
typedef struct {
    char *wkt;          /* which the caller frees; NULL: none that lies on the Earth */
    bool is_geographic; /* degrees about the true pole, from Greenwich */
    double unit;        /* metres in one unit of x and y; 0 for angles, or if unknown */
} FileCrs;

/* TIFF */

/* One image of a TIFF. */
typedef struct {
    int descriptor;
    uint64_t header_at;      /* where the header points to the first directory */
    uint8_t pointer[8];      /* a pointer to this image's directory, as the file would store it */
    uint64_t pixels_at;      /* ImageJ's large stacks have one directory: the pixels that it */
    uint64_t pixels_skipped; /* locates here are replaced by those this much further on */
} TiffImage;

/* What else describes the image. */
typedef struct {
    int world_file, aux_xml; /* descriptors */
    const char *citations;   /* the tag GeoAsciiParams, or NULL */
} TiffExtras;

typedef enum { COLOUR_NONE, COLOUR_RED, COLOUR_GREEN, COLOUR_BLUE, COLOUR_ALPHA } BandColour;

typedef struct {
    char description[128], units[64];
    BandColour colour;
    double white;         /* the stored value of full intensity */
    double nodata;        /* as stored, or NaN */
    double scale, offset; /* from stored to true values */
    bool has_palette;     /* of colours, not of greys */
    bool has_categories;
} RasterBand;

typedef struct {
    int width, height, block_height, band_count;
    RasterBand *bands; /* which the caller frees */
    bool has_transform;
    double transform[6];     /* GDAL's, from the column and row of a pixel's corner */
    bool has_control_points; /* it is placed by ground control points */
    FileCrs crs;
    int palette_size; /* of the first band's colour table; 0 if it has none, or a larger one */
    uint8_t palette[256][3]; /* red, green and blue */
} RasterInfo;

typedef struct {
    int left, top, width, height;
} RasterWindow;

typedef struct Raster Raster;

typedef struct {
    /* The caller frees what `info` holds, even after a failure. */
    bool (*describe)(RasterInfo *info, const TiffImage *image, const TiffExtras *extras,
                     Diag *diag);
    bool (*open)(Raster **out, const TiffImage *image, Diag *diag);
    /* Gives stored values. Bands count from 0. */
    bool (*read)(Raster *raster, int band, RasterWindow window, double *values, Diag *diag);
    void (*close)(Raster *raster);
} TiffFunctions;

/* Shapefiles, and the .prj beside them or beside a grid */

typedef struct {
    int shp, shx, dbf, cpg; /* descriptors; the last names the encoding of the .dbf */
} Shapefile;

typedef struct {
    bool (*read_prj)(FileCrs *out, const char *text, Diag *diag);
    /* `property` may be NULL. The caller frees the shapes, even after a failure. */
    bool (*read_shapefile)(Shapes *out, Shapefile file, const char *property, Diag *diag);
} EsriFunctions;

/* GRIB */

typedef struct {
    char name[32], description[128], units[48];
} GribParameter;

/* The options of CCSDS 121.0-B compression, as template 5.42 gives them. */
typedef struct {
    unsigned bits, flags, block_size, reference_interval;
} CcsdsOptions;

typedef struct {
    const uint8_t *at;
    size_t size;
} Bytes;

typedef struct {
    bool (*look_up)(GribParameter *out, Bytes message, Diag *diag);
    /* Each of these gives exactly `count` numbers. */
    bool (*decode_message)(double *values, size_t count, Bytes message, Diag *diag);
    bool (*decode_jpeg2000)(double *values, size_t count, Bytes codestream, Diag *diag);
    bool (*decode_png)(double *values, size_t count, Bytes picture, Diag *diag);
    bool (*decode_ccsds)(double *values, size_t count, Bytes data, CcsdsOptions options,
                         Diag *diag);
} GribFunctions;

__attribute__((visibility("default"))) extern const TiffFunctions waft_geo_tiff;
__attribute__((visibility("default"))) extern const EsriFunctions waft_geo_esri;
__attribute__((visibility("default"))) extern const GribFunctions waft_geo_grib;
