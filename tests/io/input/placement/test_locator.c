/* test_locator.c: what places a file that xarray has cut or saved again. */
#include "tests/io/input/gridded/arrays.h"

/* One cell of 2 m, at a longitude on the equator. */
static void assert_value_at(double lon, double want) {
    Projection *local = local_projection(lon, 0);
    assert_cells(centred_grid(1, 2, local), 1e-6, want);
    projection_close(local);
}

static void a_region_may_be_stored_in_two_parts(void **state) {
    static const double cases[][2][5] = {{{0, 1, 2, 358, 359}, {0, 1, 2, -2, -1}},
                                         {{359, 358, 2, 1, 0}, {-1, -2, 2, 1, 0}},
                                         {{358, 359, 0, 1, 2}, {-2, -1, 0, 1, 2}}};
    Projection *far = local_projection(150, 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        remove("in.nc");
        put("lon", "lon=5", cases[i][0], "");
        put("v", "lon=5", cases[i][1], "");
        for (int n = -3; n <= 3; n++) assert_value_at(0.6 * n, 0.6 * n);
        assert_refused(centred_grid(1, 2, far), "misses the file");
    }
    projection_close(far);
}

static void bare_x_and_y_are_degrees_if_their_mapping_says_so(void **state) {
    put("x", "x=2", VALUES(8, 10), "");
    put("v", "x=2", VALUES(0, 2), "");
    put("spatial_ref", "", VALUES(0), "grid_mapping_name=latitude_longitude");
    assert_value_at(8.5, 0.5);
}

static void numbered_columns_give_way_to_longitudes(void **state) {
    put("x", "x=2", VALUES(0, 1), "");
    put("lon", "x=2", VALUES(8, 10), "");
    put("v", "x=2", VALUES(0, 2), "coordinates=lon");
    assert_value_at(8.5, 0.5);
}

/* Zone 32 has its easting of 500 km at 9 degrees east. */
static void a_mapping_counts_though_the_variable_does_not_name_it(void **state) {
    static const char *const attributes[][3] = {{"crs=EPSG:32632", "", ""},
                                                {"", "spatial_ref=EPSG:32632", ""},
                                                {"", "", "proj4=+proj=utm +zone=32"}};
    Projection *probe = NULL;
    Diag diag;
    if (!projection_open(&probe, "EPSG:32632", &diag)) skip_for_missing_tool(diag.message);
    projection_close(probe);
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        remove("in.nc");
        put("x", "x=2", VALUES(499000, 503000), "");
        put("y", "y=2", VALUES(-1000, 1000), "");
        put("v", "y=2 x=2", VALUES(0, 4, 0, 4), attributes[i][0]);
        put("spatial_ref", "", VALUES(0), attributes[i][1]);
        put("", "", NULL, attributes[i][2]);
        assert_value_at(9, 1);
    }
}

static void a_temperature_is_no_time(void **state) {
    put("T00", "Time=2", VALUES(290, 290), "units=K");
    put("v", "Time=2", VALUES(3, 4), "");
    GriddedRequest request = grid_of(1, 0, 0);
    request.variable = "v";
    request.selects = &(GriddedSelect){"Time", .value = 1};
    request.select_count = 1;
    assert_cells(request, 0, 4);
}

static void a_column_at_both_0_and_360_counts_once(void **state) {
    put("lon", "lon=13", VALUES(0, 30, 60, 90, 120, 150, 180, 210, 240, 270, 300, 330, 360), "");
    put("v", "lon=13", VALUES(3, 6, 0, 0, 0, 0, 0, 0, 0, 0, 0, 12, 3), "");
    Projection *local = local_projection(0, 0);
    assert_cells(centred_grid(1, 90 * DEGREE, local), 1e-9, 7);
    projection_close(local);
}

/* Elliptic coordinates round the pole, in degrees from it. The last row lies half a step from the
   line between the foci, on both sides. */
static void a_tripolar_grid_covers_its_fold(void **state) {
    enum { COLUMNS = 72, ROWS = 12 };
    static double lon[ROWS][COLUMNS], lat[ROWS][COLUMNS], values[ROWS][COLUMNS];
    for (int j = 0; j < ROWS; j++) {
        for (int i = 0; i < COLUMNS; i++) {
            double radius = 0.05 * (ROWS - 0.5 - j), angle = 2 * M_PI * (i + 0.5) / COLUMNS,
                   x = 20 * cosh(radius) * cos(angle), y = 20 * sinh(radius) * sin(angle);
            lon[j][i] = atan2(y, x) * 180 / M_PI;
            lat[j][i] = 90 - hypot(x, y);
            values[j][i] = x;
        }
    }
    put("lon", "j=12 i=72", *lon, "");
    put("lat", "j=12 i=72", *lat, "");
    put("v", "j=12 i=72", *values, "");
    for (int from_pole = 1; from_pole < 18; from_pole++) {
        Projection *local = local_projection(0, 90 - from_pole);
        assert_cells(centred_grid(1, 2, local), 0.05, from_pole);
        projection_close(local);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_region_may_be_stored_in_two_parts),
        scratch_test(bare_x_and_y_are_degrees_if_their_mapping_says_so),
        scratch_test(numbered_columns_give_way_to_longitudes),
        scratch_test(a_mapping_counts_though_the_variable_does_not_name_it),
        scratch_test(a_temperature_is_no_time),
        scratch_test(a_column_at_both_0_and_360_counts_once),
        scratch_test(a_tripolar_grid_covers_its_fold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
