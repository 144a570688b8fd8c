/* cf_projection.c: a table of CF's projections, and the figure of the Earth. */
#include "io/input/variable/cf_projection.h"

#include "io/text/format.h"
#include "io/text/word.h"

#include <math.h>

typedef struct {
    const char *key;      /* PROJ's */
    const char *names[3]; /* the attributes that may give it */
    bool is_optional;
} CfParameter;

// clang-format off
static const CfParameter
    LON_0 = {"lon_0", .names = {"straight_vertical_longitude_from_pole",
                                "longitude_of_central_meridian", "longitude_of_projection_origin"}},
    LAT_0 = {"lat_0", .names = {"latitude_of_projection_origin"}},
    CONE_LAT_0 = {"lat_0", .names = {"latitude_of_projection_origin", "standard_parallel"}},
    LAT_1 = {"lat_1", .names = {"standard_parallel", "standard_parallel_1",
                                "latitude_of_projection_origin"}},
    LAT_TS = {"lat_ts", {"standard_parallel", "standard_parallel_1"}, .is_optional = true},
    K_0 = {"k_0", {"scale_factor_at_projection_origin", "scale_factor_at_central_meridian"},
           .is_optional = true},
    HEIGHT = {"h", .names = {"perspective_point_height"}},
    LONC = {"lonc", .names = {"longitude_of_projection_origin"}},
    AZIMUTH = {"alpha", .names = {"azimuth_of_central_line", "azimuth"}},
    POLE_LAT = {"o_lat_p", .names = {"grid_north_pole_latitude"}},
    POLE_TURN = {"o_lon_p", {"north_pole_grid_longitude"}, .is_optional = true},
    ANTIPODE = {"lon_0", .names = {"grid_north_pole_longitude"}},
    ZONE = {"zone", .names = {"utm_zone_number"}};
// clang-format on

typedef struct {
    const char *name, *proj;
    const CfParameter *parameters[4];
} CfProjection;

static const CfProjection METHODS[] = {
    {"albers_conical_equal_area", "aea", {&LON_0, &CONE_LAT_0, &LAT_1}},
    {"azimuthal_equidistant", "aeqd", {&LON_0, &LAT_0}},
    {"geostationary", "geos", {&LON_0, &HEIGHT}},
    {"lambert_azimuthal_equal_area", "laea", {&LON_0, &LAT_0}},
    {"lambert_conformal_conic", "lcc", {&LON_0, &CONE_LAT_0, &LAT_1, &K_0}},
    {"lambert_cylindrical_equal_area", "cea", {&LON_0, &LAT_TS, &K_0}},
    {"mercator", "merc", {&LON_0, &LAT_TS, &K_0}},
    {"oblique_mercator", "omerc +gamma=0", {&LONC, &LAT_0, &AZIMUTH, &K_0}},
    {"oblique_stereographic", "sterea", {&LON_0, &LAT_0, &K_0}},
    {"orthographic", "ortho", {&LON_0, &LAT_0}},
    {"polar_stereographic", "stere", {&LON_0, &CONE_LAT_0, &LAT_TS, &K_0}},
    {"rotated_latitude_longitude", "ob_tran +o_proj=longlat", {&POLE_LAT, &POLE_TURN, &ANTIPODE}},
    {"sinusoidal", "sinu", {&LON_0}},
    {"stereographic", "stere", {&LON_0, &LAT_0, &K_0}},
    {"transverse_mercator", "tmerc", {&LON_0, &LAT_0, &K_0}},
    {"universal_transverse_mercator", "utm", {&ZONE}},
    {"vertical_perspective", "nsper", {&LON_0, &LAT_0, &HEIGHT}},
};

static void add_text(ProjString *out, const char *text) {
    size_t length = strlen(out->text);
    snprintf(out->text + length, sizeof out->text - length, "%s", text);
}

static void add_number(ProjString *out, const char *key, double number) {
    size_t length = strlen(out->text);
    snprintf(out->text + length, sizeof out->text - length, " +%s=%s", key,
             format_portable(number).text);
}

/* NaN if the attribute is absent, or has fewer numbers. */
static double number_at(const ArchiveArray *mapping, const char *name, int index) {
    const ArchiveAttribute *attribute = archive_attribute(mapping, name);
    return attribute && index < attribute->count ? attribute->numbers[index] : NAN;
}

static bool text_is(const ArchiveArray *mapping, const char *name, const char *words) {
    return word_is_among(span_of(archive_attribute_text(mapping, name)), words);
}

/* The projection */

/* A first attribute that is present but no number is not made up for by the others. */
static double value_of(const ArchiveArray *mapping, const CfParameter *parameter) {
    for (size_t i = 0; i < COUNT_OF(parameter->names) && parameter->names[i]; i++)
        if (archive_attribute(mapping, parameter->names[i]))
            return number_at(mapping, parameter->names[i], 0);
    return NAN;
}

static bool is_present(const ArchiveArray *mapping, const CfParameter *parameter) {
    return archive_attribute(mapping, parameter->names[0]) != NULL;
}

static void add_parameter(ProjString *out, const ArchiveArray *mapping, const CfProjection *method,
                          const CfParameter *parameter, double value) {
    bool is_polar = strcmp(method->name, "polar_stereographic") == 0;
    double true_scale = value_of(mapping, &LAT_TS);
    if (parameter == &ANTIPODE) value += 180;
    if (parameter == &CONE_LAT_0 && is_polar)
        value = copysign(90, isnan(true_scale) ? value : true_scale);
    if (parameter == &ZONE && value < 0) add_text(out, " +south");
    /* A standard parallel fixes the scale, and a factor beside it is a placeholder. */
    if (parameter == &K_0 && method->parameters[1] != &LAT_0 && !isnan(true_scale) &&
        strcmp(method->proj, "lcc") != 0)
        return;
    add_number(out, parameter->key, parameter == &ZONE ? fabs(value) : value);
    if (parameter != &LAT_1) return;
    double second = number_at(mapping, "standard_parallel", 1);
    if (isnan(second)) second = number_at(mapping, "standard_parallel_2", 0);
    add_number(out, "lat_2", isnan(second) ? value : second);
}

/* A satellite's x and y are angles of view, which PROJ multiplies by its height. */
static void add_plane(ProjString *out, const ArchiveArray *mapping, const CfProjection *method,
                      const char *x_units) {
    double unit = 1, easting = number_at(mapping, "false_easting", 0),
           northing = number_at(mapping, "false_northing", 0);
    if (word_is_among(span_of(x_units), "km kilometer kilometers kilometre kilometres"))
        unit = 1000;
    if (strcmp(method->proj, "geos") == 0) {
        if (text_is(mapping, "sweep_angle_axis", "x") || text_is(mapping, "fixed_angle_axis", "y"))
            add_text(out, " +sweep=x");
        if (word_is_among(span_of(x_units), "rad radian radians"))
            add_number(out, "to_meter", unit = value_of(mapping, &HEIGHT));
    }
    if (!isnan(easting)) add_number(out, "x_0", easting * unit);
    if (!isnan(northing)) add_number(out, "y_0", northing * unit);
}

/* The Earth */

/* Some files give kilometres. */
static double radius_of(const ArchiveArray *mapping, const char *name) {
    double radius = number_at(mapping, name, 0);
    return radius > 6000 && radius < 7000 ? 1000 * radius : radius;
}

static bool add_named_ellipsoid(ProjString *out, const Archive *archive,
                                const ArchiveArray *mapping, Diag *diag) {
    static const char *const NAMES[][2] = {
        {"84", " +ellps=WGS84"},           {"GRS", " +ellps=GRS80"},
        {"Airy 1830", " +ellps=airy"},     {"Bessel 1841", " +ellps=bessel"},
        {"Clarke 1866", " +ellps=clrk66"}, {"International 1924", " +ellps=intl"}};
    const char *name = archive_attribute_text(mapping, "reference_ellipsoid_name");
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (*name && !strcasestr(name, NAMES[i][0])) continue;
        add_text(out, NAMES[i][1]);
        return true;
    }
    return archive_refuse(archive, diag,
                          "the grid mapping '%s' names the ellipsoid '%s', but "
                          "gives no semi_major_axis",
                          mapping->name, name);
}

static bool add_ellipsoid(ProjString *out, const Archive *archive, const ArchiveArray *mapping,
                          Diag *diag) {
    double major = radius_of(mapping, "semi_major_axis"),
           minor = radius_of(mapping, "semi_minor_axis"),
           inverse_flattening = number_at(mapping, "inverse_flattening", 0);
    if (isnan(major)) minor = major = radius_of(mapping, "earth_radius");
    if (isnan(major)) return add_named_ellipsoid(out, archive, mapping, diag);
    add_number(out, "a", major);
    if (minor != major && inverse_flattening > 1) add_number(out, "rf", inverse_flattening);
    else add_number(out, "b", isnan(minor) ? major : minor);
    return true;
}

static bool add_earth(ProjString *out, const Archive *archive, const ArchiveArray *mapping,
                      Diag *diag) {
    const ArchiveAttribute *shift = archive_attribute(mapping, "towgs84");
    double meridian = number_at(mapping, "longitude_of_prime_meridian", 0);
    if (fabs(meridian) > 0) add_number(out, "pm", meridian);
    if (shift && shift->count >= 3) {
        for (int i = 0; i < 7; i++) {
            add_text(out, i ? "," : " +towgs84=");
            add_text(out, format_portable(i < shift->count ? shift->numbers[i] : 0).text);
        }
    }
    return add_ellipsoid(out, archive, mapping, diag);
}

bool cf_projection_format(ProjString *out, const Archive *archive, const ArchiveArray *mapping,
                          const char *x_units, Diag *diag) {
    const char *name = archive_attribute_text(mapping, "grid_mapping_name");
    const CfProjection *method = METHODS;
    while (method < METHODS + COUNT_OF(METHODS) && strcasecmp(method->name, name) != 0) method++;
    if (method == METHODS + COUNT_OF(METHODS))
        return archive_refuse(archive, diag,
                              "the grid mapping '%s' is '%s', which is none of CF's projections, "
                              "and it has no crs_wkt",
                              mapping->name, name);
    snprintf(out->text, sizeof out->text, "+proj=%s", method->proj);
    for (size_t i = 0; i < COUNT_OF(method->parameters) && method->parameters[i]; i++) {
        const CfParameter *parameter = method->parameters[i];
        double value = value_of(mapping, parameter);
        if (isfinite(value)) add_parameter(out, mapping, method, parameter, value);
        else if (!parameter->is_optional || is_present(mapping, parameter))
            return archive_refuse(archive, diag, "the grid mapping '%s' gives no number for %s",
                                  mapping->name, parameter->names[parameter == &LON_0]);
    }
    add_plane(out, mapping, method, x_units);
    return add_earth(out, archive, mapping, diag);
}
