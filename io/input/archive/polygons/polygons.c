/* polygons.c: presents the polygons of GeoJSON or a shapefile as an array on the model's grid. */
#include "io/geo/module.h"
#include "io/input/archive/archive_formats.h"
#include "io/input/archive/coordinates.h"
#include "io/input/archive/polygons/burn.h"
#include "io/input/archive/polygons/geojson.h"
#include "io/input/archive/polygons/selection.h"
#include "io/input/archive/sidecar.h"
#include "io/util/minmax.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* For a mean, a cell has 16 x 16 points, or in a large grid as few as 4 x 4. */
enum { MAX_SUBDIVISION = 16, MIN_SUBDIVISION = 4, MAX_POINTS = 1 << 24 };
enum { CHECKED_POINTS = 1 << 20 }; /* at a time */

typedef struct {
    Lattice lattice;
    Shapes placed;
} Polygons;

static Lattice lattice_of(const ArchiveRequest *request) {
    double cells = (double)request->cells[0] * request->cells[1];
    size_t parts = request->wants_mean ? MAX_SUBDIVISION : 1;
    while (parts > MIN_SUBDIVISION && cells * (double)(parts * parts) > MAX_POINTS) parts /= 2;
    Lattice lattice;
    for (int axis = 0; axis < 2; axis++) {
        lattice.counts[axis] = (size_t)request->cells[axis] * parts;
        lattice.origin[axis] = request->origin[axis];
        lattice.spacing[axis] = request->spacing[axis] / (double)parts;
    }
    return lattice;
}

static bool add_arrays(Archive *archive, const Lattice *lattice) {
    const char *property = archive->request.variable;
    ArchiveArray *array = archive_add_doubles(archive, property ? property : "inside");
    bool ok = array && archive_add_dimension(array, "y", lattice->counts[1]) &&
              archive_add_dimension(array, "x", lattice->counts[0]);
    for (int axis = 0; ok && axis < 2; axis++)
        ok = coordinates_add_even(archive, (Coordinate){.name = axis ? "y" : "x", axis ? "Y" : "X"},
                                  lattice->counts[axis],
                                  lattice->origin[axis] + lattice->spacing[axis] / 2,
                                  lattice->spacing[axis]);
    return ok;
}

/* Longitudes and latitudes, if taken for metres, make specks that may well lie on the grid. */
static bool check_covers_point(const Polygons *polygons, const ArchiveRequest *request,
                               Diag *diag) {
    const size_t *counts = polygons->lattice.counts;
    size_t rows = 1 + CHECKED_POINTS / counts[0];
    double *values = malloc(rows * counts[0] * sizeof *values);
    bool ok = values != NULL, covers = polygons->placed.rings.count == 0;
    for (size_t top = 0; ok && !covers && top < counts[1]; top += rows) {
        size_t count[2] = {MIN_OF(rows, counts[1] - top), counts[0]};
        ok =
            burn_polygons(values, &polygons->placed, &polygons->lattice, (size_t[]){top, 0}, count);
        for (size_t i = 0; ok && !covers && i < count[0] * count[1]; i++)
            covers = !isnan(values[i]);
    }
    free(values);
    if (!ok) return diag_no_memory(diag);
    return covers ||
           diag_refuse(diag, NOWHERE,
                       "its polygons are too small to cover any cell's centre; %suse smaller cells "
                       "or `between = mean`",
                       request->projection
                           ? ""
                           : "if they are in degrees, set `[grid] lonlat` or `crs`, and else ");
}

/* With neither a `crs` nor longitudes, the coordinates are the grid's own. */
static bool place(Archive *archive, const Shapes *file, const char *crs, bool is_geographic,
                  Diag *diag) {
    const ArchiveRequest *request = &archive->request;
    if (request->axes < 2)
        return diag_refuse(diag, NOWHERE, "polygons need a grid that has x and y");
    Polygons *polygons = archive->state = calloc(1, sizeof *polygons);
    if (!polygons) return diag_no_memory(diag);
    polygons->lattice = lattice_of(request);
    archive->is_raster = archive->has_polygons = true;
    Reprojection reprojection;
    bool ok = reprojection_open(&reprojection, crs, is_geographic,
                                crs || is_geographic ? request->projection : NULL,
                                &polygons->lattice, diag) &&
              selection_place(&polygons->placed, file, &reprojection, request, diag) &&
              check_covers_point(polygons, request, diag) &&
              (add_arrays(archive, &polygons->lattice) || diag_no_memory(diag));
    reprojection_free(&reprojection);
    return ok;
}

/* Whether the numbers could be longitudes and latitudes. */
static bool fits_globe(Extent extent) {
    return extent.low[0] > -180.5 && extent.high[0] < 360.5 && extent.low[1] > -90.5 &&
           extent.high[1] < 90.5;
}

static bool open_geojson(Archive *archive, const char *path, Diag *diag) {
    (void)path;
    const ArchiveRequest *request = &archive->request;
    Shapes file = {0};
    char crs[32] = "";
    bool ok = geojson_read(&file, crs, archive->descriptor, request->variable, diag);
    if (ok) {
        bool is_wgs84 = strcmp(crs, "EPSG:4326") == 0;
        Lattice lattice = lattice_of(request);
        bool is_geographic = (is_wgs84 || !*crs) &&
                             fits_globe(extent_of(file.vertices.at, file.vertices.count)) &&
                             (request->projection || fits_globe(lattice_extent(&lattice, 0.5)));
        ok = place(archive, &file, *crs && !is_wgs84 ? crs : NULL, is_geographic, diag);
    }
    shapes_free(&file);
    return ok || archive_name_file(archive, diag);
}

static bool read_shapefile(Shapes *out, const Archive *archive, Shapefile files, Diag *diag) {
    if (files.shx == NO_FILE || (files.dbf == NO_FILE && archive->request.variable))
        return diag_refuse(diag, NOWHERE,
                           "a shapefile needs its .%s file beside it, with the same name",
                           files.shx == NO_FILE ? "shx" : "dbf");
    const EsriFunctions *esri = geo_module_table("waft_geo_esri", "reading a shapefile", diag);
    return esri && esri->read_shapefile(out, files, archive->request.variable, diag);
}

/* For a shapefile with no .prj, whose coordinates are otherwise taken as the grid's own. */
static bool check_not_degrees(const Shapes *file, const ArchiveRequest *request, Diag *diag) {
    Extent extent = extent_of(file->vertices.at, file->vertices.count);
    if (!request->projection || request->axes < 2 || !fits_globe(extent)) return true;
    Lattice lattice = lattice_of(request);
    Reprojection degrees;
    bool ok = reprojection_open(&degrees, NULL, true, request->projection, &lattice, diag) &&
              (!reprojection_overlaps(&degrees, extent) ||
               diag_refuse(diag, NOWHERE,
                           "it has no .prj file, and its coordinates may be degrees or the grid's "
                           "metres; if degrees, write one with `ogr2ogr -a_srs EPSG:4326`"));
    reprojection_free(&degrees);
    return ok;
}

static bool open_shapefile(Archive *archive, const char *path, Diag *diag) {
    Shapefile files = {archive->descriptor, NO_FILE, NO_FILE, NO_FILE};
    Shapes file = {0};
    FileCrs crs = {0};
    bool ok = sidecar_open(&files.shx, archive, path, SIDECAR_SHX, diag) &&
              sidecar_open(&files.dbf, archive, path, SIDECAR_DBF, diag) &&
              sidecar_open(&files.cpg, archive, path, SIDECAR_CPG, diag) &&
              sidecar_read_prj(&crs, archive, path, diag) &&
              ((read_shapefile(&file, archive, files, diag) &&
                (crs.wkt || check_not_degrees(&file, &archive->request, diag)) &&
                place(archive, &file, crs.wkt, false, diag)) ||
               archive_name_file(archive, diag));
    sidecar_close(files.shx);
    sidecar_close(files.dbf);
    sidecar_close(files.cpg);
    shapes_free(&file);
    free(crs.wkt);
    return ok;
}

static bool read_polygons(Archive *archive, const ArchiveArray *array, const size_t *start,
                          const size_t *count, double *values, Diag *diag) {
    (void)array;
    const Polygons *polygons = archive->state;
    return burn_polygons(values, &polygons->placed, &polygons->lattice, start, count) ||
           diag_no_memory(diag);
}

static void close_polygons(void *state) {
    Polygons *polygons = state;
    shapes_free(&polygons->placed);
    free(polygons);
}

const ArchiveFormat ARCHIVE_GEOJSON = {false, open_geojson, read_polygons, close_polygons};
const ArchiveFormat ARCHIVE_SHAPEFILE = {false, open_shapefile, read_polygons, close_polygons};
