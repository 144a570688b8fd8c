/* base_image.c: reads each colour as a map would be read, onto a fine grid of its own. So an image
   is placed, and reprojected, by the same rules as a map. */
#include "viz/draw/base_image.h"

#include "io/input/archive/archive_open.h"
#include "io/input/gridded/gridded.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SIDE = 4096 };

void base_image_free(SceneImage *image) {
    free(image->pixels);
    *image = (SceneImage){0};
}

static double no_value(void *data, const double position[3]) {
    (void)data, (void)position;
    return -FLT_MAX;
}

/* The image's box is the whole grid, since a plain image is stretched over that. */
static GriddedRequest place_image(SceneImage *image, const Catalogue *catalogue,
                                  const ViewSettings *view, int plot_side) {
    const ViewBase *base = &view->base;
    GriddedRequest request = {base->image,
                              .axes = 2,
                              .cells = {1, 1, 1},
                              .spacing = {1, 1, 1},
                              .missing = {.at = no_value},
                              .outside = {.at = no_value},
                              .single = true};
    double visible = 0;
    for (int axis = 0; axis < 2; axis++)
        visible = fmax(visible, (view->high[axis] - view->low[axis]) * catalogue->spacing[axis]);
    for (int axis = 0; axis < 2; axis++) {
        image->low[axis] =
            base->has_extent ? catalogue_position(catalogue, axis, base->extent[axis][0]) : 0;
        image->high[axis] = base->has_extent
                                ? catalogue_position(catalogue, axis, base->extent[axis][1])
                                : catalogue->cells[axis];
        double length = (image->high[axis] - image->low[axis]) * catalogue->spacing[axis];
        request.cells[axis] = image->size[axis] =
            (int)fmax(2, fmin(MAX_SIDE, round(plot_side * length / visible)));
        request.origin[axis] = catalogue_coordinate(catalogue, axis, image->low[axis]);
        request.spacing[axis] = length / image->size[axis];
    }
    return request;
}

/* Lists the variables to read, up to a NULL. One band, such as a hillshade, is drawn in grey. */
static bool find_bands(const char *path, const char *const **names, bool *is_tiff, Diag *diag) {
    static const char *const GREY[] = {"band_1", NULL};
    static const char *const COLOURS[] = {"band_1", "band_2", "band_3", NULL};
    static const char *const PALETTE[] = {"red", "green", "blue", NULL};
    Archive archive;
    if (!archive_open(&archive, path, path, NOWHERE, &(ArchiveRequest){.axes = 2}, diag))
        return false;
    *names = archive.has_palette ? PALETTE : archive.is_image ? COLOURS : GREY;
    *is_tiff = archive.is_raster;
    bool lacks_colours = !archive.has_palette && archive.arrays.count &&
                         archive_attribute(&archive.arrays.at[0], "flag_values");
    archive_close(&archive);
    return !lacks_colours || diag_refuse(diag, (Place){path, 0},
                                         "it holds classes, not colours; read it in a [map], and "
                                         "name them in basemap.classes");
}

/* The caller frees *out. */
static bool read_band(float **out, GriddedRequest request, const char *band, Diag *diag) {
    Gridded *gridded = NULL;
    size_t bytes = (size_t)request.cells[0] * (size_t)request.cells[1] * sizeof **out;
    request.variable = band;
    if (!gridded_open(&gridded, &request, diag)) return false;
    const void *values = gridded_read(gridded, gridded_first_slice(gridded), 0, diag);
    if (values && (*out = malloc(bytes))) memcpy(*out, values, bytes);
    gridded_close(gridded);
    return values && (*out || diag_no_memory(diag));
}

/* A value that has been blended with no_value is far below any real one. */
static bool has_value(float value) { return value > -1e20F; }

/* Colours are fractions, or have 8 or 16 bits. One band is stretched from black to white. */
static void fill_pixels(SceneImage *image, float *const bands[3]) {
    size_t count = (size_t)image->size[0] * (size_t)image->size[1];
    float low = INFINITY, high = -INFINITY;
    for (int k = 0; k < 3 && bands[k]; k++)
        for (size_t i = 0; i < count; i++)
            if (has_value(bands[k][i]))
                low = fminf(low, bands[k][i]), high = fmaxf(high, bands[k][i]);
    if (bands[1]) low = 0, high = high < 1.5F ? 1.0F : high < 256 ? 255.0F : 65535.0F;
    for (size_t i = 0; i < count; i++) {
        uint8_t levels[3];
        for (int k = 0; k < 3; k++)
            levels[k] = (uint8_t)fmaxf(
                0, fminf(255, 255 * (bands[bands[1] ? k : 0][i] - low) / (high - low) + 0.5F));
        image->pixels[i] =
            (Colour){levels[0], levels[1], levels[2], has_value(bands[0][i]) ? 255 : 0};
    }
}

bool base_image_load(SceneImage *out, const Catalogue *catalogue, const ViewSettings *view,
                     int plot_side, Diag *diag) {
    *out = (SceneImage){0};
    if (!view->base.image[0] || catalogue->axes < 2) return true;
    GriddedRequest request = place_image(out, catalogue, view, plot_side);
    Projection *projection = NULL;
    float *bands[3] = {NULL};
    const char *const *names = NULL;
    bool is_tiff = false;
    bool ok = find_bands(request.path, &names, &is_tiff, diag) &&
              (!is_tiff || !catalogue->crs || projection_open(&projection, catalogue->crs, diag));
    request.projection = projection;
    for (int k = 0; ok && names[k]; k++) ok = read_band(&bands[k], request, names[k], diag);
    ok = ok &&
         ((out->pixels = calloc((size_t)out->size[0] * (size_t)out->size[1], sizeof(Colour))) ||
          diag_no_memory(diag));
    if (ok) fill_pixels(out, bands);
    for (int k = 0; k < 3; k++) free(bands[k]);
    projection_close(projection);
    return ok;
}
