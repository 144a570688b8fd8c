/* role.c: the names, units and standard names that identify coordinates. */
#include "io/input/variable/role.h"

#include "io/text/word.h"

#include <string.h>

#define LONGITUDES "lon long longitude lons longitudes xlong nav_lon"
#define LATITUDES "lat latitude lats latitudes xlat nav_lat"

#define HEIGHTS "z zc zt zh zw height heights altitude alt elevation heightAboveGround " DEPTHS
#define DEPTHS "depth deptht depthu depthv depthw nav_lev"
#define PRESSURES "plev pressure pressure_level isobaric isobaricInhPa"
#define MODEL_LEVELS "bottom_top bottom_top_stag num_metgrid_levels s_rho s_w sigma siglay hybrid"

static const char *const AXES[ROLE_NONE] = {"x", "y", "z", "t"};

static const char *const NAMES[ROLE_NONE] = {
    "x xc xt xh xu nx easting eastings east west_east rlon nlon " LONGITUDES,
    "y yc yt yh yv ny northing northings north south_north rlat nlat " LATITUDES,
    "nz level levels lev " HEIGHTS " " PRESSURES " " MODEL_LEVELS,
    "t time times valid_time ocean_time datetime date"};

static const char *const STANDARD_NAMES[ROLE_NONE] = {
    "longitude grid_longitude projection_x_coordinate",
    "latitude grid_latitude projection_y_coordinate",
    "height altitude depth air_pressure model_level_number", "time"};

static const char *const UNITS[ROLE_NONE] = {
    "degrees_east degree_east degrees_e degree_e degreese degreee",
    "degrees_north degree_north degrees_n degree_n degreesn degreen", "", ""};

static CoordinateRole look_up(const char *text, const char *const lists[ROLE_NONE]) {
    CoordinateRole role = ROLE_X;
    while (role < ROLE_NONE && !word_is_among(span_of(text), lists[role])) role++;
    return role;
}

/* The whole name, or what comes before a suffix: lat_0, time1, x_m. */
static bool is_named(const char *name, const char *list) {
    name = archive_base_name(name);
    return word_is_among(span_of(name), list) ||
           word_is_among((Span){name, name + strcspn(name, "_ (0123456789")}, list);
}

CoordinateRole role_of_name(const char *name) {
    CoordinateRole role = ROLE_X;
    while (role < ROLE_NONE && !is_named(name, NAMES[role])) role++;
    return role;
}

CoordinateRole role_of(const ArchiveArray *coordinate) {
    const char *units = archive_attribute_text(coordinate, "units");
    CoordinateRole role = look_up(archive_attribute_text(coordinate, "axis"), AXES);
    if (role == ROLE_NONE)
        role = look_up(archive_attribute_text(coordinate, "standard_name"), STANDARD_NAMES);
    if (role == ROLE_NONE) role = look_up(units, UNITS);
    if (role != ROLE_NONE) return role;
    if (strcasestr(units, " since ")) return ROLE_TIME;
    if (word_is_among(span_of(archive_attribute_text(coordinate, "positive")), "up down"))
        return ROLE_Z;
    /* T00 and t2m are temperatures, though they begin like a time. */
    return word_is_among(span_of(units), "K kelvin degC") ? ROLE_NONE
                                                          : role_of_name(coordinate->name);
}

bool role_is_degrees(const ArchiveArray *coordinate) {
    if (role_of(coordinate) > ROLE_Y) return false;
    const char *units = archive_attribute_text(coordinate, "units");
    if (*units) return strcasestr(units, "deg") || strstr(units, "\u00b0");
    return is_named(coordinate->name, LONGITUDES " " LATITUDES) ||
           word_is_among(span_of(archive_attribute_text(coordinate, "standard_name")),
                         "longitude latitude");
}

bool role_is_rotated(const ArchiveArray *coordinate) {
    Span standard_name = span_of(archive_attribute_text(coordinate, "standard_name"));
    return is_named(coordinate->name, "rlon rlat") ||
           word_is_among(standard_name, "grid_longitude grid_latitude");
}

bool role_is_depth(const ArchiveArray *coordinate) {
    const char *positive = archive_attribute_text(coordinate, "positive");
    if (*positive) return word_is_among(span_of(positive), "down");
    return is_named(coordinate->name, DEPTHS);
}

bool role_is_length(const ArchiveArray *coordinate) {
    return is_named(coordinate->name, HEIGHTS) ||
           word_is_among(span_of(archive_attribute_text(coordinate, "standard_name")),
                         "height altitude depth");
}

bool role_is_pressure(const ArchiveArray *coordinate) {
    return is_named(coordinate->name, PRESSURES) ||
           word_is_among(span_of(archive_attribute_text(coordinate, "standard_name")),
                         "air_pressure");
}

bool role_is_model_level(const char *name) { return is_named(name, MODEL_LEVELS); }

bool role_is_reference_time(const ArchiveArray *coordinate) {
    return strstr(archive_attribute_text(coordinate, "standard_name"), "reference_time") ||
           word_is_among(span_of(archive_base_name(coordinate->name)),
                         "forecast_reference_time reftime");
}
