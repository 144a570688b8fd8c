/* test_grid_mapping.c: CF's grid mappings, against the spherical forms in Snyder (1987), Map
   Projections: A Working Manual. */
#include "io/input/variable/grid_mapping.h"
#include "tests/support/geo.h"

#include <stdio.h>

static const double R = 6371e3, RADIANS = M_PI / 180;
static const ArchiveFormat IN_MEMORY = {0};

static void add_text(ArchiveArray *array, const char *name, const char *text) {
    assert_true(archive_add_text(array, name, text, strlen(text)));
}

/* The arrays v(x), x and crs. `attributes` are crs's, as "name:value|name:value". */
static Archive archive_with(const char *grid_mapping, const char *x_units, const char *attributes) {
    Archive archive = {.name = "in.nc", .format = &IN_MEMORY, .descriptor = -1};
    for (int i = 0; i < 2; i++) {
        ArchiveArray *array = archive_add_array(&archive, i ? "x" : "v");
        array->rank = 1;
        array->dimensions[0] = strdup("x");
        add_text(array, i ? "units" : "grid_mapping", i ? x_units : grid_mapping);
    }
    ArchiveArray *mapping = archive_add_array(&archive, "crs");
    char *copy = strdup(attributes), *rest = copy;
    for (char *value; (value = strsep(&rest, "|"));) {
        const char *name = strsep(&value, ":");
        if (strcmp(name, "standard_parallel") == 0 && strchr(value, ' '))
            assert_true(archive_add_numbers(
                mapping, name,
                (ArchiveAttribute){
                    .count = 2,
                    .numbers = {strtod(value, NULL), strtod(strchr(value, ' '), NULL)}}));
        else add_text(mapping, name, value);
    }
    free(copy);
    return archive;
}

/* Where the archive's mapping puts 20 degrees east, 50 degrees north. */
static void assert_image(Archive archive, double want_x, double want_y) {
    Projection *projection = NULL;
    Diag diag;
    assert_true(grid_mapping_is_given(&archive, archive.arrays.at));
    assert_ok(grid_mapping_open(&projection, &archive, archive.arrays.at, &diag), diag);
    double x = 20, y = 50;
    projection_from_lonlat(projection, 1, &x, &y);
    assert_near(x, want_x, 1e-4);
    assert_near(y, want_y, 1e-4);
    projection_close(projection);
    archive_close(&archive);
}

static void assert_mapping(const char *name, const char *attributes, double x, double y) {
    char all[512];
    snprintf(all, sizeof all, "grid_mapping_name:%s|earth_radius:6371000|%s", name, attributes);
    assert_image(archive_with("crs", "m", all), x, y);
}

#define AT(lon, lat) "longitude_of_projection_origin:" #lon "|latitude_of_projection_origin:" #lat

static void cylinders(void **state) {
    skip_without_geo();
    double lat = 50 * RADIANS, lon = 10 * RADIANS;
    assert_mapping("mercator",
                   AT(10, 0) "|standard_parallel:60|scale_factor_at_projection_origin:1",
                   R / 2 * lon, R / 2 * asinh(tan(lat)));
    assert_mapping("lambert_cylindrical_equal_area", AT(10, 0) "|standard_parallel:60", R / 2 * lon,
                   2 * R * sin(lat));
    assert_mapping("sinusoidal", "longitude_of_central_meridian:10", R * lon * cos(lat), R * lat);
    assert_mapping("transverse_mercator",
                   AT(10, 0) "|scale_factor_at_central_meridian:0.5|false_easting:7",
                   R / 2 * atanh(cos(lat) * sin(lon)) + 7, R / 2 * atan(tan(lat) / cos(lon)));
}

static void planes(void **state) {
    skip_without_geo();
    double arc = 40 * RADIANS, east = sin(10 * RADIANS), north = -cos(10 * RADIANS);
    const struct {
        const char *name, *attributes;
        double radius;
    } CASES[] = {
        {"azimuthal_equidistant", AT(10, 90), arc},
        {"lambert_azimuthal_equal_area", AT(10, 90), 2 * sin(arc / 2)},
        {"orthographic", AT(10, 90), sin(arc)},
        {"stereographic", AT(10, 90) "|scale_factor_at_projection_origin:0.5", tan(arc / 2)},
        {"polar_stereographic", "straight_vertical_longitude_from_pole:10|standard_parallel:30",
         1.5 * tan(arc / 2)}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_mapping(CASES[i].name, CASES[i].attributes, R * CASES[i].radius * east,
                       R * CASES[i].radius * north);
}

static void cones_and_a_rotated_pole(void **state) {
    skip_without_geo();
    double n = 0.5, radius = R * sqrt(3) * pow(tan(60 * RADIANS) / tan(70 * RADIANS), n),
           angle = n * 10 * RADIANS;
    assert_mapping("lambert_conformal_conic", AT(10, 50) "|standard_parallel:30",
                   radius * sin(angle), radius * (1 - cos(angle)));
    n = 0.25, radius = R * sqrt(1 - 2 * n * sin(50 * RADIANS)) / n, angle = n * 10 * RADIANS;
    assert_mapping("albers_conical_equal_area", AT(10, 50) "|standard_parallel:0 30",
                   radius * sin(angle), radius * (1 - cos(angle)));
    assert_mapping("rotated_latitude_longitude",
                   "grid_north_pole_longitude:-160|grid_north_pole_latitude:45", 0, 5);
}

static void forms_and_units(void **state) {
    skip_without_geo();
    double x = R * 20 * RADIANS * cos(50 * RADIANS), y = R * 50 * RADIANS;
    const char *text = "proj4:+proj=sinu +R=6371000";
    assert_image(archive_with("wgs84: lat lon crs : x y", "m", text), x, y);
    assert_image(archive_with("/crs", "m", text), x, y);
    assert_image(archive_with("crs", "km",
                              "grid_mapping_name:sinusoidal|semi_major_axis:6371|" AT(
                                  0, 0) "|false_easting:2"),
                 x + 2000, y);
    assert_image(
        archive_with("crs", "m",
                     "crs_wkt:PROJCRS[\"of a later "
                     "PROJ\"]|grid_mapping_name:sinusoidal|earth_radius:6371000|" AT(0, 0)),
        x, y);
}

static bool is_given(const char *attributes) {
    Archive archive = archive_with("crs", "degrees_east", attributes);
    bool given = grid_mapping_is_given(&archive, archive.arrays.at);
    archive_close(&archive);
    return given;
}

static void degrees_are_plain_unless_their_datum_is_old(void **state) {
    assert_false(is_given("grid_mapping_name:latitude_longitude"));
    assert_false(
        is_given("spatial_ref:GEOGCS[\"a\",DATUM[\"b\",SPHEROID[\"c\",6378137,298.257]]]"));
    assert_false(is_given("crs_wkt:GEOGCRS[\"a\",DATUM[\"b\",ELLIPSOID[\"c\",6371229,0,UNIT[]]]]"));
    assert_true(is_given("crs_wkt:GEOGCS[\"a\",DATUM[\"b\",SPHEROID[\"c\",6378206.4,294.98]]]"));
}

static void assert_refused(const char *attributes, const char *word) {
    Archive archive = archive_with("crs", "m", attributes);
    Projection *projection = NULL;
    Diag diag;
    assert_false(grid_mapping_open(&projection, &archive, archive.arrays.at, &diag));
    assert_contains(diag.message, "in.nc");
    assert_contains(diag.message, word);
    archive_close(&archive);
}

static void an_incomplete_mapping_is_refused(void **state) {
    assert_refused("grid_mapping_name:healpix", "'healpix'");
    assert_refused("grid_mapping_name:sinusoidal", "longitude_of_central_meridian");
    assert_refused("grid_mapping_name:mercator|" AT(0, 0) "|standard_parallel:a",
                   "standard_parallel");
    assert_refused("grid_mapping_name:mercator|" AT(0, 0) "|reference_ellipsoid_name:Everest",
                   "Everest");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cylinders),
        cmocka_unit_test(planes),
        cmocka_unit_test(cones_and_a_rotated_pole),
        cmocka_unit_test(forms_and_units),
        cmocka_unit_test(degrees_are_plain_unless_their_datum_is_old),
        cmocka_unit_test(an_incomplete_mapping_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
