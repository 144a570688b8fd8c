/* gdal_geotiff.c: writes a GeoTIFF, a band at a time. */
#include "io/geo/encoders.h"
#include "io/geo/module/gdal_files.h"
#include "io/geo/module/gdal_session.h"
#include "io/geo/module/proj_guard.h"

#include <cpl_conv.h>
#include <math.h>
#include <string.h>

static const char PATH[] = GDAL_FILES_STEM ".tif";

static GDALDatasetH create(const Geotiff *tiff) {
    static const char *const OPTIONS[] = {"COMPRESS=DEFLATE", "INTERLEAVE=BAND", "BIGTIFF=IF_SAFER",
                                          NULL};
    GDALDatasetH dataset =
        GDALCreate(GDALGetDriverByName("GTiff"), PATH, tiff->width, tiff->height, tiff->band_count,
                   tiff->is_double ? GDT_Float64 : GDT_Float32, (char **)OPTIONS);
    if (!dataset) return NULL;
    GDALSetGeoTransform(dataset, (double *)tiff->transform);
    if (tiff->wkt) GDALSetProjection(dataset, tiff->wkt);
    for (int i = 1; i <= tiff->band_count; i++) {
        GDALSetRasterNoDataValue(GDALGetRasterBand(dataset, i), NAN);
        if (tiff->units) GDALSetRasterUnitType(GDALGetRasterBand(dataset, i), tiff->units);
    }
    return dataset;
}

static bool write_band(const Geotiff *tiff, GDALDatasetH dataset, int index) {
    GDALRasterBandH band = GDALGetRasterBand(dataset, index + 1);
    GeotiffBand content = {0};
    if (!tiff->get_band(tiff->user, index, &content)) return false;
    GDALSetDescription(band, content.description);
    GDALSetMetadata(band, (char **)content.metadata, NULL);
    if (GDALRasterIO(band, GF_Write, 0, 0, tiff->width, tiff->height, (void *)content.pixels,
                     tiff->width, tiff->height, GDT_Float64, 0, 0) == CE_None)
        GDALFlushRasterCache(band);
    return true;
}

static bool states_crs(void) {
    GDALDatasetH dataset = gdal_session_open(PATH, "GTiff");
    if (!dataset) return false;
    bool has_crs = GDALGetSpatialRef(dataset) != NULL;
    GDALClose(dataset);
    return has_crs;
}

/* GDAL's calls report their errors to the session. */
static bool geotiff_write(const Geotiff *tiff, int descriptor, const char *name, bool *has_crs,
                          Diag *diag) {
    if (tiff->wkt && !proj_guard_definition(tiff->wkt, diag)) return false;
    int error = 0;
    const GdalFile file = {".tif", descriptor, .write_error = &error};
    GdalSession session;
    gdal_session_begin(&session);
    CPLSetThreadLocalConfigOption("GDAL_PAM_ENABLED", "NO");
    gdal_files_show(&file, 1);
    GDALDatasetH dataset = create(tiff);
    bool ok = true;
    for (int i = 0; dataset && ok && !error && !*session.error && i < tiff->band_count; i++)
        ok = write_band(tiff, dataset, i);
    if (dataset) GDALClose(dataset);
    *has_crs = ok && tiff->wkt && states_crs();
    gdal_session_end(&session);
    return ok && ((dataset && !error && !*session.error) ||
                  diag_fail(diag, "%s: cannot write it: %s", name,
                            error ? strerror(error) : session.error));
}

const GeotiffFunctions waft_geo_geotiff = {geotiff_write};
