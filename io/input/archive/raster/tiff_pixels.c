/* tiff_pixels.c: opens a TIFF with its sidecars, and applies its masks, marks and scales. */
#include "io/input/archive/raster/tiff_pixels.h"

#include "io/geo/module.h"
#include "io/input/archive/sidecar.h"
#include "io/util/minmax.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { STRIP_PIXELS = 1 << 18 };

/* Opening */

static bool describe(TiffPixels *pixels, const Archive *archive, const char *path, Diag *diag) {
    TiffExtras extras = {NO_FILE, NO_FILE, pixels->pages.citations};
    RasterInfo *info = &pixels->info;
    bool ok = sidecar_open(&extras.world_file, archive, path, SIDECAR_WORLD_FILE, diag) &&
              sidecar_open(&extras.aux_xml, archive, path, SIDECAR_AUX_XML, diag) &&
              (pixels->functions->describe(info, &pixels->pages.pages.at[0], &extras, diag) ||
               archive_name_file(archive, diag));
    sidecar_close(extras.world_file);
    sidecar_close(extras.aux_xml);
    if (!ok) return false;
    if (info->has_transform)
        return info->crs.wkt || sidecar_read_prj(&info->crs, archive, path, diag);
    if (extras.world_file != NO_FILE)
        return archive_refuse(archive, diag, "the world file beside it does not hold six numbers");
    if (info->has_control_points || pixels->pages.has_sensor_model)
        return archive_refuse(archive, diag,
                              "only control points or a sensor model place it; rectify it with "
                              "`gdalwarp`");
    return !info->crs.wkt ||
           archive_refuse(archive, diag, "it states a projection, but not where its pixels lie");
}

static bool open_mask(TiffPixels *pixels, const Archive *archive, const char *path, Diag *diag) {
    TiffPages outer = {0};
    const TiffImage *image = &pixels->pages.mask;
    bool ok = true;
    if (!pixels->pages.has_mask) {
        if (!sidecar_open(&pixels->mask_file, archive, path, SIDECAR_MASK, diag)) return false;
        if (!(pixels->has_mask_file = pixels->mask_file != NO_FILE)) return true;
        ok = tiff_pages_read(&outer, pixels->mask_file, archive, diag);
        image = outer.pages.at;
    }
    ok = ok &&
         (pixels->functions->open(&pixels->mask, image, diag) || archive_name_file(archive, diag));
    tiff_pages_free(&outer);
    return ok;
}

bool tiff_pixels_open(TiffPixels *out, const Archive *archive, const char *path, Diag *diag) {
    if (!tiff_pages_read(&out->pages, archive->descriptor, archive, diag)) return false;
    if (!(out->functions = geo_module_table("waft_geo_tiff", "reading a TIFF", diag)))
        return archive_name_file(archive, diag);
    if (!describe(out, archive, path, diag)) return false;
    int last = out->info.band_count - 1;
    out->alpha = last > 0 && out->info.bands[last].colour == COLOUR_ALPHA ? last : -1;
    return open_mask(out, archive, path, diag);
}

static void close_page(TiffPixels *pixels) {
    if (pixels->page) pixels->functions->close(pixels->page);
    pixels->page = NULL;
}

void tiff_pixels_close(TiffPixels *pixels) {
    close_page(pixels);
    if (pixels->mask) pixels->functions->close(pixels->mask);
    if (pixels->has_mask_file) sidecar_close(pixels->mask_file);
    tiff_pages_free(&pixels->pages);
    free(pixels->info.bands);
    free(pixels->info.crs.wkt);
    *pixels = (TiffPixels){0};
}

/* Reading */

/* Some rows of a window, and scratch space of their size. */
typedef struct {
    RasterWindow window;
    size_t count;
    double *values, *scratch;
} PixelStrip;

static bool read_band(TiffPixels *pixels, int number, PixelStrip strip, Diag *diag) {
    const RasterBand *band = &pixels->info.bands[number];
    if (!pixels->functions->read(pixels->page, number, strip.window, strip.values, diag))
        return false;
    for (size_t i = 0; i < strip.count; i++) {
        /* ArcGIS marks gaps with the lowest float, and does not always say so. */
        bool is_gap = strip.values[i] == band->nodata || strip.values[i] == -FLT_MAX;
        strip.values[i] = is_gap ? NAN : strip.values[i] * band->scale + band->offset;
    }
    return true;
}

/* Luma, as of a PNG. A pixel is missing only if all three of its bands have the mark. */
static bool read_grey(TiffPixels *pixels, PixelStrip strip, Diag *diag) {
    static const double WEIGHTS[] = {2126, 7152, 722};
    const RasterBand *bands = pixels->info.bands;
    double marked_sum = 0;
    for (int b = 0; b < 3; b++) {
        if (!pixels->functions->read(pixels->page, b, strip.window, strip.scratch, diag))
            return false;
        for (size_t i = 0; i < strip.count; i++) {
            /* While all its bands so far are marked, a pixel's sum is `marked_sum`. */
            bool was_marked = b == 0 || isnan(strip.values[i]);
            if (was_marked && strip.scratch[i] == bands[b].nodata) strip.values[i] = NAN;
            else
                strip.values[i] =
                    (was_marked ? marked_sum : strip.values[i]) + WEIGHTS[b] * strip.scratch[i];
        }
        if (!isnan(bands[b].nodata)) marked_sum += WEIGHTS[b] * bands[b].nodata;
    }
    for (size_t i = 0; i < strip.count; i++) strip.values[i] /= 10000 * bands[0].white;
    return true;
}

static bool read_palette(TiffPixels *pixels, int channel, PixelStrip strip, Diag *diag) {
    const RasterInfo *info = &pixels->info;
    if (!pixels->functions->read(pixels->page, 0, strip.window, strip.values, diag)) return false;
    for (size_t i = 0; i < strip.count; i++) {
        double index = strip.values[i];
        bool has_colour = index >= 0 && index < info->palette_size && index != info->bands->nodata;
        strip.values[i] = has_colour ? info->palette[(int)index][channel] / 255.0 : NAN;
    }
    return true;
}

static bool apply_mask(const TiffPixels *pixels, Raster *mask, int band, PixelStrip strip,
                       Diag *diag) {
    if (!pixels->functions->read(mask, band, strip.window, strip.scratch, diag)) return false;
    for (size_t i = 0; i < strip.count; i++)
        if (strip.scratch[i] == 0) strip.values[i] = NAN;
    return true;
}

static bool read_strip(TiffPixels *pixels, int band, PixelStrip strip, Diag *diag) {
    bool has_alpha = pixels->alpha >= 0 && band != pixels->alpha;
    return (band == BAND_GREY ? read_grey(pixels, strip, diag)
            : band < 0        ? read_palette(pixels, band - BAND_RED, strip, diag)
                              : read_band(pixels, band, strip, diag)) &&
           (!has_alpha || apply_mask(pixels, pixels->page, pixels->alpha, strip, diag)) &&
           (!pixels->mask || apply_mask(pixels, pixels->mask, 0, strip, diag));
}

bool tiff_pixels_read(TiffPixels *pixels, size_t page, int band, RasterWindow window,
                      double *values, Diag *diag) {
    if (page != pixels->page_number) close_page(pixels);
    pixels->page_number = page;
    if (!pixels->page &&
        !pixels->functions->open(&pixels->page, &pixels->pages.pages.at[page], diag))
        return false;
    /* Strips end where blocks do, so that GDAL's cache can be emptied between them. */
    long block = pixels->info.block_height, bottom = window.top + window.height;
    long rows = block * MAX_OF(1, STRIP_PIXELS / pixels->info.width / block);
    double *scratch =
        malloc((size_t)MIN_OF(rows, window.height) * (size_t)window.width * sizeof *scratch);
    bool ok = scratch || diag_no_memory(diag);
    for (; ok && window.top < bottom; window.top += window.height) {
        window.height = (int)MIN_OF(rows - window.top % rows, bottom - window.top);
        size_t count = (size_t)window.width * (size_t)window.height;
        ok = read_strip(pixels, band, (PixelStrip){window, count, values, scratch}, diag);
        values += count;
    }
    free(scratch);
    return ok;
}
