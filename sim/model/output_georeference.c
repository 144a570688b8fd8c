/* output_georeference.c: translates EPSG's methods and parameters into CF's (its appendix F). */
#include "sim/model/output_georeference.h"

#include "io/util/minmax.h"
#include "solvers/grid/earth.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* EPSG's codes. A false origin, or a centre, is an origin to CF. */
static const int LATITUDE[] = {8801, 8821, 0}, LONGITUDE[] = {8802, 8822, 8833, 0},
                 SCALE[] = {8805, 0}, EASTING[] = {8806, 8826, 0}, NORTHING[] = {8807, 8827, 0},
                 PARALLEL[] = {8823, 8832, 0}, SECOND_PARALLEL[] = {8824, 0};

static const char ORIGIN[] = "longitude_of_projection_origin",
                  MERIDIAN[] = "longitude_of_central_meridian",
                  POLAR[] = "straight_vertical_longitude_from_pole";

typedef struct {
    const char *epsg, *cf;
    const char *longitude; /* the attribute's name */
} MethodNames;

static const MethodNames METHODS[] = {
    {"Albers Equal Area", "albers_conical_equal_area", MERIDIAN},
    {"Azimuthal Equidistant", "azimuthal_equidistant", ORIGIN},
    {"Lambert Azimuthal Equal Area", "lambert_azimuthal_equal_area", ORIGIN},
    {"Lambert Azimuthal Equal Area (Spherical)", "lambert_azimuthal_equal_area", ORIGIN},
    {"Lambert Conic Conformal (1SP)", "lambert_conformal_conic", MERIDIAN},
    {"Lambert Conic Conformal (2SP)", "lambert_conformal_conic", MERIDIAN},
    {"Lambert Cylindrical Equal Area", "lambert_cylindrical_equal_area", MERIDIAN},
    {"Mercator (variant A)", "mercator", ORIGIN},
    {"Mercator (variant B)", "mercator", ORIGIN},
    {"Modified Azimuthal Equidistant", "azimuthal_equidistant", ORIGIN},
    {"Orthographic", "orthographic", ORIGIN},
    {"Polar Stereographic (variant A)", "polar_stereographic", POLAR},
    {"Polar Stereographic (variant B)", "polar_stereographic", POLAR},
    {"Sinusoidal", "sinusoidal", ORIGIN},
    {"Stereographic", "stereographic", ORIGIN},
    {"Transverse Mercator", "transverse_mercator", MERIDIAN},
};

/* NaN if the system has none of the codes. */
static double parameter_of(const CrsDescription *system, const int *codes) {
    for (; *codes; codes++)
        for (int i = 0; i < system->parameter_count; i++)
            if (system->parameters[i].code == *codes) return system->parameters[i].value;
    return NAN;
}

static bool is_named(const MethodNames *method, const char *cf) {
    return strcmp(method->cf, cf) == 0;
}

/* NULL if CF cannot express the system. Its cones have no scale factor. */
static const MethodNames *find_method(const CrsDescription *system) {
    for (const MethodNames *method = METHODS; method < METHODS + COUNT_OF(METHODS); method++)
        if (strcmp(method->epsg, system->method) == 0 &&
            !(is_named(method, "lambert_conformal_conic") &&
              fabs(parameter_of(system, SCALE) - 1) > 0))
            return method;
    return NULL;
}

static void set_if_known(Dataset *dataset, int variable, const char *name, double number) {
    if (!isnan(number)) dataset_set_number(dataset, variable, name, number);
}

static void write_parameters(Dataset *dataset, int variable, const CrsDescription *system,
                             const MethodNames *method) {
    double latitude = parameter_of(system, LATITUDE), scale = parameter_of(system, SCALE),
           parallels[2] = {parameter_of(system, PARALLEL), parameter_of(system, SECOND_PARALLEL)};
    if (is_named(method, "polar_stereographic") && isnan(latitude))
        latitude = copysign(90, parallels[0]);
    if (is_named(method, "lambert_conformal_conic") && isnan(parallels[0]))
        parallels[0] = latitude, scale = NAN;
    if (isnan(parallels[1])) set_if_known(dataset, variable, "standard_parallel", parallels[0]);
    else dataset_set_pair(dataset, variable, "standard_parallel", parallels);
    set_if_known(dataset, variable, "latitude_of_projection_origin", latitude);
    set_if_known(dataset, variable, method->longitude, parameter_of(system, LONGITUDE));
    set_if_known(dataset, variable,
                 is_named(method, "transverse_mercator") ? "scale_factor_at_central_meridian"
                                                         : "scale_factor_at_projection_origin",
                 scale);
    set_if_known(dataset, variable, "false_easting", parameter_of(system, EASTING));
    set_if_known(dataset, variable, "false_northing", parameter_of(system, NORTHING));
}

static void write_earth(Dataset *dataset, int variable, const CrsDescription *system) {
    double major = system->semi_major, minor = system->semi_minor;
    dataset_set_number(dataset, variable, "longitude_of_prime_meridian", system->prime_meridian);
    dataset_set_number(dataset, variable, major == minor ? "earth_radius" : "semi_major_axis",
                       major);
    if (major != minor)
        dataset_set_number(dataset, variable, "inverse_flattening", major / (major - minor));
}

/* CF requires a name. Where it has none for the projection, or there is no y, the name describes
   lon and lat, and only the WKT describes x and y. */
void output_write_grid_mapping(Dataset *dataset, int variable, const Grid *grid) {
    const CrsDescription *system = projection_describe(grid->projection);
    const MethodNames *method = grid->axes > 1 ? find_method(system) : NULL;
    dataset_write(dataset, variable, 0, 1, &(int8_t){0});
    dataset_set_text(dataset, variable, "crs_wkt", system->wkt);
    dataset_set_text(dataset, variable, "grid_mapping_name",
                     method ? method->cf : "latitude_longitude");
    if (!method) return;
    write_parameters(dataset, variable, system, method);
    write_earth(dataset, variable, system);
}

bool output_write_lonlat(Dataset *dataset, const int variables[2], const Grid *grid) {
    enum { POINTS_PER_WRITE = 1 << 17 };
    size_t width = grid->axes > 1 ? (size_t)grid->cells[0] : 1,
           slices = (size_t)grid->cells[grid->axes > 1],
           per_write = MIN_OF(slices, (POINTS_PER_WRITE + width - 1) / width);
    double *lon = malloc(2 * per_write * width * sizeof *lon);
    if (!lon) return false;
    double *lat = lon + per_write * width;
    for (size_t first = 0; first < slices; first += per_write) {
        size_t count = MIN_OF(per_write, slices - first);
        for (size_t i = 0; i < count * width; i++) {
            size_t cell = first * width + i, row = cell / (size_t)grid->cells[0];
            lon[i] = grid_coordinate(grid, 0, (double)(cell % (size_t)grid->cells[0]) + 0.5);
            lat[i] = grid->axes > 1 ? grid_coordinate(grid, 1, (double)row + 0.5) : 0;
        }
        earth_to_lonlat(grid, grid->projection, count * width, lon, lat);
        dataset_write(dataset, variables[0], first, count, lon);
        dataset_write(dataset, variables[1], first, count, lat);
    }
    free(lon);
    return true;
}
