/* projection.c: the equirectangular projection, and the way to PROJ for all others. */
#include "io/geo/projection.h"

#include "io/geo/module.h"
#include "io/text/format.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double EARTH_RADIUS = 6371e3, RADIANS = M_PI / 180;

struct Projection {
    CrsDescription description;
    char *definition;
    const CrsFunctions *proj; /* NULL for a local projection */
    Crs *crs;
    double origin[2], metres_per_degree[2]; /* of a local projection */
};

/* PROJ's eqc has a latitude of origin, which EPSG's method 1029 lacks; PROJ reads it even so. */
static char *local_wkt(const double lonlat[2]) {
    char *wkt = NULL;
    Formatted latitude = format_portable(lonlat[1]);
    int length =
        asprintf(&wkt,
                 "PROJCS[\"Local equirectangular\",GEOGCS[\"Sphere\",DATUM[\"unknown\","
                 "SPHEROID[\"Sphere\",%s,0]],PRIMEM[\"Greenwich\",0],"
                 "UNIT[\"degree\",0.0174532925199433]],PROJECTION[\"Equirectangular\"],"
                 "PARAMETER[\"standard_parallel_1\",%s],PARAMETER[\"latitude_of_origin\",%s],"
                 "PARAMETER[\"central_meridian\",%s],PARAMETER[\"false_easting\",0],"
                 "PARAMETER[\"false_northing\",0],UNIT[\"metre\",1],AXIS[\"Easting\",EAST],"
                 "AXIS[\"Northing\",NORTH]]",
                 format_portable(EARTH_RADIUS).text, latitude.text, latitude.text,
                 format_portable(lonlat[0]).text);
    return length < 0 ? NULL : wkt;
}

bool projection_local(Projection **out, const double lonlat[2], Diag *diag) {
    Projection *projection = malloc(sizeof *projection);
    char *wkt = local_wkt(lonlat);
    if (!projection || !wkt) {
        free(projection);
        free(wkt);
        return diag_no_memory(diag);
    }
    double degree = EARTH_RADIUS * RADIANS;
    *projection = (Projection){.description = {.name = "Local equirectangular",
                                               .wkt = wkt,
                                               .unit = 1,
                                               .semi_major = EARTH_RADIUS,
                                               .semi_minor = EARTH_RADIUS,
                                               .method = ""},
                               .definition = wkt,
                               .origin = {lonlat[0], lonlat[1]},
                               .metres_per_degree = {degree * cos(lonlat[1] * RADIANS), degree}};
    *out = projection;
    return true;
}

bool projection_open(Projection **out, const char *definition, Diag *diag) {
    const CrsFunctions *proj = geo_module_table("waft_geo_crs", "a map projection", diag);
    if (!proj) return false;
    Projection *projection = calloc(1, sizeof *projection);
    if (!projection) return diag_no_memory(diag);
    projection->proj = proj;
    projection->definition = strdup(definition);
    if ((projection->definition || diag_no_memory(diag)) &&
        proj->open(&projection->crs, &projection->description, definition, diag)) {
        *out = projection;
        return true;
    }
    projection_close(projection);
    return false;
}

bool projection_copy(Projection **out, const Projection *projection, Diag *diag) {
    return projection->proj ? projection_open(out, projection->definition, diag)
                            : projection_local(out, projection->origin, diag);
}

void projection_close(Projection *projection) {
    if (!projection) return;
    if (projection->crs) projection->proj->close(projection->crs);
    free(projection->definition);
    free(projection);
}

const CrsDescription *projection_describe(const Projection *projection) {
    return &projection->description;
}

bool projection_is_local(const Projection *projection) { return !projection->proj; }

double projection_metres_per_degree(const Projection *projection, int axis) {
    return projection->metres_per_degree[axis];
}

bool projection_is_geographic(const Projection *projection) {
    return projection->description.is_geographic;
}

double projection_unit(const Projection *projection) { return projection->description.unit; }

bool projection_is_same(const Projection *a, const Projection *b) {
    return strcmp(a->definition, b->definition) == 0 ||
           (a->proj && b->proj && a->proj->is_same(a->crs, b->crs));
}

static bool is_on_earth(double lon, double lat) {
    return isfinite(lon) && fabs(lat) <= 90 + 1e-9; /* a pole may be missed by rounding */
}

void projection_to_lonlat(Projection *projection, size_t count, double *x, double *y) {
    if (projection->proj) {
        projection->proj->convert(projection->crs, true, count, x, y);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        x[i] = projection->origin[0] + x[i] / projection->metres_per_degree[0];
        y[i] = projection->origin[1] + y[i] / projection->metres_per_degree[1];
        if (!is_on_earth(x[i], y[i])) x[i] = y[i] = NAN;
    }
}

void projection_from_lonlat(Projection *projection, size_t count, double *x, double *y) {
    for (size_t i = 0; i < count; i++)
        if (!is_on_earth(x[i], y[i])) x[i] = y[i] = NAN;
    if (projection->proj) {
        projection->proj->convert(projection->crs, false, count, x, y);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        x[i] = remainder(x[i] - projection->origin[0], 360) * projection->metres_per_degree[0];
        y[i] = (y[i] - projection->origin[1]) * projection->metres_per_degree[1];
    }
}
