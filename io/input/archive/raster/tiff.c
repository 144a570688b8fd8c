/* tiff.c: presents a GeoTIFF, a picture or a microscope's stack as one array. */
#include "io/input/archive/archive_formats.h"
#include "io/input/archive/coordinates.h"
#include "io/input/archive/raster/georeference.h"
#include "io/input/archive/raster/tiff_pixels.h"
#include "io/input/archive/raster/tiff_stack.h"
#include "io/text/word.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The array's dimensions are the stack's, then `band` if it has several, then y and x. */
typedef struct {
    TiffPixels pixels;
    TiffStack stack;
    Georeference georeference;
    int first_band, band_count;
} Tiff;

/* Choosing bands */

static bool is_picture(const TiffPixels *pixels) {
    const RasterInfo *info = &pixels->info;
    return info->band_count - (pixels->alpha >= 0) == 3 && info->bands[0].colour == COLOUR_RED &&
           info->bands[1].colour == COLOUR_GREEN && info->bands[2].colour == COLOUR_BLUE;
}

static bool find_band(Tiff *tiff, const Archive *archive, Diag *diag) {
    const RasterInfo *info = &tiff->pixels.info;
    const char *wanted = archive->request.variable;
    for (tiff->first_band = 0; tiff->first_band < info->band_count; tiff->first_band++) {
        char numbered[32];
        snprintf(numbered, sizeof numbered, "band_%d", tiff->first_band + 1);
        if (word_equals(span_of(wanted), span_of(numbered)) ||
            word_equals(span_of(wanted), span_of(info->bands[tiff->first_band].description)))
            return true;
    }
    static const char *const COLOURS[] = {"red", "green", "blue"};
    for (tiff->first_band = BAND_RED; tiff->first_band <= BAND_BLUE; tiff->first_band++)
        if (info->palette_size &&
            word_equals(span_of(wanted), span_of(COLOURS[tiff->first_band - BAND_RED])))
            return true;
    archive_refuse(archive, diag, "`variable` names '%s', which is not in the file; it holds",
                   wanted);
    for (int i = 0; i < info->band_count; i++) {
        diag_append(diag, "%s 'band_%d'", i ? "," : "", i + 1);
        if (*info->bands[i].description) diag_append(diag, " or '%s'", info->bands[i].description);
    }
    return false;
}

static bool choose_bands(Tiff *tiff, Archive *archive, Diag *diag) {
    const TiffPixels *pixels = &tiff->pixels;
    tiff->band_count = 1;
    archive->has_palette = pixels->info.palette_size > 0 && !tiff->stack.is_from_microscope;
    if (archive->request.variable) return find_band(tiff, archive, diag);
    if (archive->request.selects_band) tiff->band_count = pixels->info.band_count;
    else if (is_picture(pixels)) tiff->first_band = BAND_GREY;
    else tiff->band_count = pixels->info.band_count - (pixels->alpha >= 0);
    archive->is_image = tiff->first_band == BAND_GREY;
    return true;
}

/* Listing the arrays */

static bool has_band_dimension(const Tiff *tiff, const Archive *archive) {
    return tiff->band_count > 1 || (archive->request.selects_band && !archive->request.variable);
}

static bool add_meaning(const Tiff *tiff, ArchiveArray *array) {
    if (tiff->first_band < 0) return true;
    const RasterBand *bands = &tiff->pixels.info.bands[tiff->first_band];
    bool have_same_units = true;
    for (int i = 1; i < tiff->band_count; i++)
        have_same_units &= strcmp(bands[i].units, bands[0].units) == 0;
    /* A microscope's palette only colours its intensities. */
    bool has_classes =
        bands->has_categories || (bands->has_palette && !tiff->stack.is_from_microscope);
    return (!have_same_units || archive_add_string(array, "units", bands->units)) &&
           (!has_classes ||
            archive_add_numbers(array, "flag_values", (ArchiveAttribute){.count = 1}));
}

static bool add_data(const Tiff *tiff, Archive *archive) {
    const char *name = archive->request.variable;
    ArchiveArray *array = archive_add_doubles(archive, name ? name : "pixels");
    bool ok = array && add_meaning(tiff, array);
    for (int d = 0; ok && d < tiff->stack.rank; d++)
        ok = archive_add_dimension(array, tiff->stack.dimensions[d].name,
                                   tiff->stack.dimensions[d].length);
    return ok &&
           (!has_band_dimension(tiff, archive) ||
            archive_add_dimension(array, "band", (size_t)tiff->band_count)) &&
           archive_add_dimension(array, "y", (size_t)tiff->pixels.info.height) &&
           archive_add_dimension(array, "x", (size_t)tiff->pixels.info.width);
}

/* Voxels begin at 0, and frames at time 0. */
static bool add_steps(Archive *archive, const char *name, size_t length, StackStep step) {
    double first = strcmp(name, "time") == 0 ? 0 : step.size / 2;
    return step.size == 0 ||
           coordinates_add_even(archive, (Coordinate){.name = name, .units = step.units}, length,
                                first, step.size);
}

static bool add_numbering(Archive *archive, const char *name, size_t length) {
    return coordinates_add_even(archive, (Coordinate){.name = name}, length, 1, 1);
}

static bool add_outer_coordinates(const Tiff *tiff, Archive *archive) {
    bool ok = !has_band_dimension(tiff, archive) ||
              add_numbering(archive, "band", (size_t)tiff->band_count);
    for (int d = 0; ok && d < tiff->stack.rank; d++) {
        StackDimension dimension = tiff->stack.dimensions[d];
        ok = word_is_among(span_of(dimension.name), "channel page")
                 ? add_numbering(archive, dimension.name, dimension.length)
                 : add_steps(archive, dimension.name, dimension.length, dimension.step);
    }
    return ok;
}

static bool add_plane_coordinates(Tiff *tiff, Archive *archive, Diag *diag) {
    RasterInfo *info = &tiff->pixels.info;
    size_t width = (size_t)info->width, height = (size_t)info->height;
    if (!info->has_transform) {
        const StackStep *pixel = tiff->stack.pixel;
        archive->is_raster = true;
        return (add_steps(archive, "x", width, pixel[0]) &&
                add_steps(archive, "y", height, pixel[1])) ||
               diag_no_memory(diag);
    }
    tiff->georeference = (Georeference){.width = width, .height = height, .crs = info->crs};
    info->crs.wkt = NULL;
    memcpy(tiff->georeference.transform, info->transform, sizeof info->transform);
    return georeference_add(&tiff->georeference, archive, diag);
}

static bool open_tiff(Archive *archive, const char *path, Diag *diag) {
    Tiff *tiff = archive->state = calloc(1, sizeof *tiff);
    if (!tiff) return diag_no_memory(diag);
    if (!tiff_pixels_open(&tiff->pixels, archive, path, diag) ||
        !tiff_stack_read(&tiff->stack, &tiff->pixels.pages, archive, diag) ||
        !choose_bands(tiff, archive, diag))
        return false;
    /* Nothing says that the pages of a map lie above each other. */
    if (tiff->pixels.info.has_transform && tiff->stack.rank == 1)
        tiff->stack.dimensions[0].name = "page";
    return (add_data(tiff, archive) || diag_no_memory(diag)) &&
           add_plane_coordinates(tiff, archive, diag) &&
           (add_outer_coordinates(tiff, archive) || diag_no_memory(diag));
}

/* Reading */

static void flip_rows(double *values, size_t width, size_t height) {
    for (size_t top = 0, bottom = height - 1; top < bottom; top++, bottom--) {
        for (size_t x = 0; x < width; x++) {
            double upper = values[top * width + x];
            values[top * width + x] = values[bottom * width + x];
            values[bottom * width + x] = upper;
        }
    }
}

/* A picture that has no place is presented with its bottom row first. */
static bool read_plane(Tiff *tiff, size_t plane, const size_t start[2], const size_t count[2],
                       double *values, Diag *diag) {
    const RasterInfo *info = &tiff->pixels.info;
    RasterWindow window = {(int)start[1], (int)start[0], (int)count[1], (int)count[0]};
    if (!info->has_transform) window.top = info->height - window.top - window.height;
    size_t bands = (size_t)tiff->band_count;
    if (!tiff_pixels_read(&tiff->pixels, plane / bands, tiff->first_band + (int)(plane % bands),
                          window, values, diag))
        return false;
    if (!info->has_transform) flip_rows(values, count[1], count[0]);
    return true;
}

static bool read_tiff(Archive *archive, const ArchiveArray *array, const size_t *start,
                      const size_t *count, double *values, Diag *diag) {
    Tiff *tiff = archive->state;
    if (georeference_owns(&tiff->georeference, array))
        return georeference_read(&tiff->georeference, array, start, count, values, diag);
    int y = array->rank - 2;
    for (size_t i = 0; i < archive_count_planes(array, count);
         i++, values += count[y] * count[y + 1])
        if (!read_plane(tiff, archive_find_plane(array, start, count, i), start + y, count + y,
                        values, diag))
            return archive_name_file(archive, diag);
    return true;
}

static void close_tiff(void *state) {
    Tiff *tiff = state;
    tiff_pixels_close(&tiff->pixels);
    georeference_free(&tiff->georeference);
    free(tiff);
}

const ArchiveFormat ARCHIVE_TIFF = {false, open_tiff, read_tiff, close_tiff};
