/* gdal_tiff.c: describes and decodes one image of a TIFF. It never asks GDAL for a mask or an
   overview, since GDAL would then open any file that the metadata name, with any driver. */
#include "io/geo/module/gdal_files.h"
#include "io/geo/module/gdal_session.h"
#include "io/geo/module/proj_guard.h"

#include <cpl_minixml.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CACHED_BYTES = 32 << 20 };

struct Raster {
    GDALDatasetH dataset;
    int first_block_row, last_block_row; /* of the previous read */
};

/* Describing */

static BandColour colour_of(GDALRasterBandH band) {
    switch (GDALGetRasterColorInterpretation(band)) {
    case GCI_RedBand: return COLOUR_RED;
    case GCI_GreenBand: return COLOUR_GREEN;
    case GCI_BlueBand: return COLOUR_BLUE;
    case GCI_AlphaBand: return COLOUR_ALPHA;
    default: return COLOUR_NONE;
    }
}

static double white_of(GDALRasterBandH band) {
    GDALDataType type = GDALGetRasterDataType(band);
    const char *bits = GDALGetMetadataItem(band, "NBITS", "IMAGE_STRUCTURE");
    if (GDALDataTypeIsFloating(type)) return 1;
    return ldexp(1, bits ? (int)strtol(bits, NULL, 10) : GDALGetDataTypeSizeBits(type)) - 1;
}

/* Elevation models mark their voids with the lowest 16-bit number, and do not always say so. */
static double nodata_of(GDALRasterBandH band) {
    int is_given = false;
    double nodata = GDALGetRasterNoDataValue(band, &is_given);
    GDALDataType type = GDALGetRasterDataType(band);
    if (!is_given) return type == GDT_Int16 ? (double)INT16_MIN : NAN;
    if (type != GDT_Float32 || isnan(nodata)) return nodata;
    return (float)fmax(-FLT_MAX, fmin(FLT_MAX, nodata));
}

static bool has_palette(GDALRasterBandH band) {
    GDALColorTableH table = GDALGetRasterColorTable(band);
    for (int i = 0; table && i < GDALGetColorEntryCount(table); i++) {
        const GDALColorEntry *colour = GDALGetColorEntry(table, i);
        if (colour->c1 != colour->c2 || colour->c1 != colour->c3) return true;
    }
    return false;
}

static void copy_palette(RasterInfo *info, GDALRasterBandH band) {
    GDALColorTableH table = GDALGetRasterColorTable(band);
    int size = table ? GDALGetColorEntryCount(table) : 0;
    info->palette_size = (size_t)size <= COUNT_OF(info->palette) ? size : 0;
    for (int i = 0; i < info->palette_size; i++) {
        const GDALColorEntry *colour = GDALGetColorEntry(table, i);
        const short levels[] = {colour->c1, colour->c2, colour->c3};
        for (int k = 0; k < 3; k++) info->palette[i][k] = (uint8_t)levels[k];
    }
}

/* An attribute table with no text in it is only a histogram. */
static bool has_categories(GDALRasterBandH band) {
    GDALRasterAttributeTableH table = GDALGetDefaultRAT(band);
    for (int i = 0; table && i < GDALRATGetColumnCount(table); i++)
        if (GDALRATGetTypeOfCol(table, i) == GFT_String) return true;
    return GDALGetRasterCategoryNames(band) != NULL;
}

static RasterBand describe_band(GDALRasterBandH band) {
    RasterBand out = {.colour = colour_of(band),
                      .white = white_of(band),
                      .nodata = nodata_of(band),
                      .scale = GDALGetRasterScale(band, NULL),
                      .offset = GDALGetRasterOffset(band, NULL),
                      .has_palette = has_palette(band),
                      .has_categories = has_categories(band)};
    const char *units = GDALGetRasterUnitType(band);
    if (!*units) units = GDALGetMetadataItem(band, "units", NULL);
    snprintf(out.units, sizeof out.units, "%s", units ? units : "");
    snprintf(out.description, sizeof out.description, "%s", GDALGetDescription(band));
    return out;
}

static bool describe_dataset(RasterInfo *info, GDALDatasetH dataset, Diag *diag) {
    GDALRasterBandH first = GDALGetRasterBand(dataset, 1);
    if (GDALDataTypeIsComplex(GDALGetRasterDataType(first)))
        return diag_refuse(diag, NOWHERE, "its pixels are complex numbers; save one part of them");
    info->width = GDALGetRasterXSize(dataset);
    info->height = GDALGetRasterYSize(dataset);
    GDALGetBlockSize(first, &(int){0}, &info->block_height);
    info->band_count = GDALGetRasterCount(dataset);
    info->has_transform = GDALGetGeoTransform(dataset, info->transform) == CE_None;
    info->has_control_points = GDALGetGCPCount(dataset) > 0;
    copy_palette(info, first);
    if (!(info->bands = calloc((size_t)info->band_count, sizeof *info->bands)))
        return diag_no_memory(diag);
    for (int i = 0; i < info->band_count; i++)
        info->bands[i] = describe_band(GDALGetRasterBand(dataset, i + 1));
    return gdal_session_export_crs(&info->crs, GDALGetSpatialRef(dataset), diag);
}

/* Checks the projections in an .aux.xml, which GDAL would hand to PROJ. */
static bool guard_xml(const CPLXMLNode *node, bool is_projection, Diag *diag) {
    for (; node; node = node->psNext) {
        const char *text = node->pszValue;
        if (node->eType == CXT_Text && is_projection && !proj_guard_definition(text, diag))
            return false;
        bool holds_projection =
            EQUAL(text, "SRS") || EQUAL(text, "WKT") || EQUAL(text, "Projection");
        if (!guard_xml(node->psChild, holds_projection, diag)) return false;
    }
    return true;
}

/* GDAL ignores an .aux.xml that it cannot parse. */
static bool check_aux_xml(Diag *diag) {
    CPLXMLNode *tree = CPLParseXMLFile(GDAL_FILES_STEM ".tif.aux.xml");
    bool ok = tree ? guard_xml(tree, false, diag)
                   : diag_refuse(diag, NOWHERE, "the .aux.xml file beside it is no valid XML");
    CPLDestroyXMLNode(tree);
    return ok;
}

static bool tiff_describe(RasterInfo *info, const TiffImage *image, const TiffExtras *extras,
                          Diag *diag) {
    const GdalFile files[] = {{".tif", image->descriptor, .image = image},
                              {".tfw", .descriptor = extras->world_file},
                              {".tif.aux.xml", .descriptor = extras->aux_xml}};
    GdalSession session;
    gdal_session_begin(&session);
    gdal_files_show(files, COUNT_OF(files));
    bool ok = (!extras->citations || proj_guard_definition(extras->citations, diag)) &&
              (extras->aux_xml == NO_FILE || check_aux_xml(diag));
    GDALDatasetH dataset = ok ? gdal_session_open(GDAL_FILES_STEM ".tif", "GTiff") : NULL;
    if (ok)
        ok = dataset ? describe_dataset(info, dataset, diag) : gdal_session_refuse(&session, diag);
    if (dataset) GDALClose(dataset);
    gdal_session_end(&session);
    return ok;
}

/* Reading */

static bool tiff_open(Raster **out, const TiffImage *image, Diag *diag) {
    Raster *raster = calloc(1, sizeof *raster);
    if (!raster) return diag_no_memory(diag);
    const GdalFile file = {".tif", image->descriptor, .image = image};
    GdalSession session;
    gdal_session_begin(&session);
    gdal_files_show(&file, 1);
    raster->dataset = gdal_session_open(GDAL_FILES_STEM ".tif", "GTiff");
    gdal_session_end(&session);
    if (raster->dataset) {
        *out = raster;
        return true;
    }
    free(raster);
    return gdal_session_refuse(&session, diag);
}

/* GDAL's limit on its cache belongs to the whole process, so blocks are dropped here instead, but
   not while the same rows are being read. */
static void limit_cache(Raster *raster, GDALRasterBandH band, RasterWindow window) {
    int block_height = 1;
    GDALGetBlockSize(band, &(int){0}, &block_height);
    int first = window.top / block_height, last = (window.top + window.height - 1) / block_height;
    bool has_moved = first > raster->last_block_row || last < raster->first_block_row;
    if (has_moved && GDALGetCacheUsed64() > MAX_CACHED_BYTES)
        for (int i = 1; i <= GDALGetRasterCount(raster->dataset); i++)
            GDALFlushRasterCache(GDALGetRasterBand(raster->dataset, i));
    raster->first_block_row = first;
    raster->last_block_row = last;
}

/* Before version 3.7, GDAL gives signed bytes as unsigned. */
static void restore_signs(GDALRasterBandH band, double *values, size_t count) {
    if (GDALGetRasterDataType(band) != GDT_Byte) return;
    const char *type = GDALGetMetadataItem(band, "PIXELTYPE", "IMAGE_STRUCTURE");
    if (!type || strcmp(type, "SIGNEDBYTE") != 0) return;
    for (size_t i = 0; i < count; i++)
        if (values[i] > INT8_MAX) values[i] -= 256;
}

static bool tiff_read(Raster *raster, int number, RasterWindow window, double *values, Diag *diag) {
    GdalSession session;
    gdal_session_begin(&session);
    GDALRasterBandH band = GDALGetRasterBand(raster->dataset, number + 1);
    if (band) limit_cache(raster, band, window);
    bool ok = band &&
              GDALRasterIO(band, GF_Read, window.left, window.top, window.width, window.height,
                           values, window.width, window.height, GDT_Float64, 0, 0) == CE_None &&
              !*session.error;
    if (ok) restore_signs(band, values, (size_t)window.width * (size_t)window.height);
    gdal_session_end(&session);
    return ok || gdal_session_refuse(&session, diag);
}

static void tiff_close(Raster *raster) {
    GdalSession session;
    gdal_session_begin(&session);
    GDALClose(raster->dataset);
    gdal_session_end(&session);
    free(raster);
}

const TiffFunctions waft_geo_tiff = {tiff_describe, tiff_open, tiff_read, tiff_close};
