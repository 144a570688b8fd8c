/* georeference.c: 1D coordinates for an upright raster, and 2D ones for any other. */
#include "io/input/archive/raster/georeference.h"

#include "io/input/archive/coordinates.h"
#include "io/text/format.h"

#include <math.h>
#include <string.h>

/* Upright rasters */

static bool holds(const Georeference *georeference, double x, double y) {
    const double *t = georeference->transform;
    double column = (x - t[0]) / t[1], row = (y - t[3]) / t[5];
    return column >= 0 && column <= (double)georeference->width && row >= 0 &&
           row <= (double)georeference->height;
}

/* Grids in degrees often come without a .prj file. One is taken so if it then covers the middle of
   the model's grid, and either does not otherwise, or goes round the globe. */
static bool find_if_degrees(bool *is_degrees, const Georeference *georeference,
                            const ArchiveRequest *request, Diag *diag) {
    const double *t = georeference->transform;
    double width = t[1] * (double)georeference->width, height = t[5] * (double)georeference->height;
    if (!request->projection || fabs(width) > 361 || fmax(fabs(t[3]), fabs(t[3] + height)) > 91)
        return true;
    double x = request->origin[0] + request->spacing[0] * request->cells[0] / 2, lon = x;
    double y = request->origin[1] + request->spacing[1] * request->cells[1] / 2, lat = y;
    Projection *projection = NULL;
    if (!projection_copy(&projection, request->projection, diag)) return false;
    projection_to_lonlat(projection, 1, &lon, &lat);
    projection_close(projection);
    lon = t[0] + width / 2 + remainder(lon - (t[0] + width / 2), 360);
    *is_degrees =
        holds(georeference, lon, lat) && (!holds(georeference, x, y) || fabs(width) > 359);
    return true;
}

static bool add_upright(const Georeference *georeference, Archive *archive, Diag *diag) {
    const FileCrs *crs = &georeference->crs;
    const double *t = georeference->transform;
    bool is_degrees = crs->is_geographic;
    if (!crs->wkt && crs->unit == 0 &&
        !find_if_degrees(&is_degrees, georeference, &archive->request, diag))
        return false;
    char length[48] = "m";
    if (crs->unit != 1) snprintf(length, sizeof length, "%s m", format_exact(crs->unit).text);
    const char *units = crs->unit > 0 ? length : NULL;
    Coordinate x = {"x", "X", crs->wkt ? "projection_x_coordinate" : NULL, units, NULL};
    Coordinate y = {"y", "Y", crs->wkt ? "projection_y_coordinate" : NULL, units, NULL};
    return ((!crs->wkt || coordinates_add_mapping(archive, "crs_wkt", crs->wkt)) &&
            coordinates_add_even(archive, is_degrees ? LONGITUDE : x, georeference->width,
                                 t[0] + t[1] / 2, t[1]) &&
            coordinates_add_even(archive, is_degrees ? LATITUDE : y, georeference->height,
                                 t[3] + t[5] / 2, t[5])) ||
           diag_no_memory(diag);
}

/* Rotated rasters, and those in angles other than longitude and latitude */

static bool add_position(const Georeference *georeference, Archive *archive, const char *name,
                         Coordinate kind) {
    ArchiveArray *array = archive_add_doubles(archive, name);
    return array && archive_add_dimension(array, "y", georeference->height) &&
           archive_add_dimension(array, "x", georeference->width) &&
           archive_add_string(array, "standard_name", kind.standard_name) &&
           archive_add_string(array, "units", kind.units);
}

static bool add_curvilinear(Georeference *georeference, Archive *archive, Diag *diag) {
    if (!georeference->crs.wkt)
        return archive_refuse(archive, diag,
                              "the raster is rotated, and states no projection; give it a .prj "
                              "file, or set it upright with `gdalwarp`");
    if (!projection_open(&georeference->projection, georeference->crs.wkt, diag))
        return archive_name_file(archive, diag);
    bool ok = true;
    for (size_t i = 0; ok && i < archive->arrays.count; i++)
        ok = archive_add_string(&archive->arrays.at[i], "coordinates", "lon lat");
    return (ok && add_position(georeference, archive, "lon", LONGITUDE) &&
            add_position(georeference, archive, "lat", LATITUDE)) ||
           diag_no_memory(diag);
}

bool georeference_add(Georeference *georeference, Archive *archive, Diag *diag) {
    const FileCrs *crs = &georeference->crs;
    const double *t = georeference->transform;
    double width = (double)georeference->width, height = (double)georeference->height;
    if (!isnormal(t[1] * t[5] - t[2] * t[4]) || !isfinite(t[0] + t[3]))
        return archive_refuse(archive, diag, "its pixels have no size, or no place");
    archive->is_raster = true;
    /* Rounding leaves some upright rasters a rotation that moves no pixel. */
    bool is_rotated =
        fabs(t[2]) * height > 1e-3 * fabs(t[1]) || fabs(t[4]) * width > 1e-3 * fabs(t[5]);
    bool has_other_angles = crs->wkt && !crs->is_geographic && crs->unit == 0;
    return is_rotated || has_other_angles ? add_curvilinear(georeference, archive, diag)
                                          : add_upright(georeference, archive, diag);
}

bool georeference_owns(const Georeference *georeference, const ArchiveArray *array) {
    return georeference->projection && !archive_attribute(array, "coordinates");
}

bool georeference_read(Georeference *georeference, const ArchiveArray *array, const size_t *start,
                       const size_t *count, double *values, Diag *diag) {
    const double *t = georeference->transform;
    double *other = calloc(count[1], sizeof *other);
    if (!other) return diag_no_memory(diag);
    bool is_longitude = strcmp(array->name, "lon") == 0;
    for (size_t j = 0; j < count[0]; j++, values += count[1]) {
        double *x = is_longitude ? values : other, *y = is_longitude ? other : values;
        for (size_t i = 0; i < count[1]; i++) {
            double column = (double)(start[1] + i) + 0.5, row = (double)(start[0] + j) + 0.5;
            x[i] = t[0] + t[1] * column + t[2] * row;
            y[i] = t[3] + t[4] * column + t[5] * row;
        }
        projection_to_lonlat(georeference->projection, count[1], x, y);
    }
    free(other);
    return true;
}

void georeference_free(Georeference *georeference) {
    projection_close(georeference->projection);
    free(georeference->crs.wkt);
    *georeference = (Georeference){0};
}
