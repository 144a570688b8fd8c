/* test_vertical.c: levels that are no heights are converted, or refused. */
#include "tests/io/input/gridded/arrays.h"

static GriddedRequest column_of(int cells, double bottom, double spacing) {
    GriddedRequest request = grid_of(1, 1, cells);
    request.origin[2] = bottom;
    request.spacing[2] = spacing;
    request.variable = "v";
    return request;
}

static void levels_that_are_no_heights_need_select(void **state) {
    static const char *const cases[][3] = {
        {"level", "units=hPa", "pressure"},
        {"plev", "", "pressure"},
        {"lev", "standard_name=atmosphere_hybrid_sigma_pressure_coordinate;positive=down",
         "own levels"},
        {"sigma", "", "own levels"},
        {"height", "long_name=generalized_height", "own levels"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char dimensions[32];
        snprintf(dimensions, sizeof dimensions, "%s=2", cases[i][0]);
        remove("in.nc");
        put(cases[i][0], dimensions, VALUES(1000, 0), cases[i][1]);
        put("v", dimensions, VALUES(288, 210), "");
        assert_refused(column_of(2, 100, 100), cases[i][2], "`select.", "1000, 0");
    }
}

static void bare_levels_are_heights_only_in_a_file_that_is_not_geographic(void **state) {
    put("level", "level=2", VALUES(0, 4), "");
    put("v", "level=2", VALUES(0, 8), "");
    GriddedRequest request = column_of(2, 0, 1);
    assert_cells(request, 0, 1, 3);
    Projection *local = local_projection(0, 0);
    request.projection = local;
    assert_refused(request, "`select.level`");
    projection_close(local);
}

static void the_geopotential_gives_the_heights_of_pressure_levels(void **state) {
    put("level", "level=3", VALUES(850, 925, 1000), "units=hPa");
    put("z", "level=3 x=1", VALUES(1500 * 9.80665, 700 * 9.80665, 100 * 9.80665),
        "standard_name=geopotential;units=m2 s-2");
    put("v", "level=3 x=1", VALUES(20, 12, 0), "");
    assert_cells(column_of(2, 0, 800), 1e-12, 6, 17);
    assert_refused(column_of(8, 0, 100), "z = 50", "from a height of 100 to 1500 m");
}

static void wrf_levels_follow_the_ground(void **state) {
    put("PHB", "bottom_top_stag=3", VALUES(200 * 9.81, 300 * 9.81, 500 * 9.81), "");
    put("PH", "bottom_top_stag=3", VALUES(0, 0, 100 * 9.81), "");
    put("v", "bottom_top=2", VALUES(4, 8), "");
    put("w", "bottom_top_stag=3", VALUES(0, 1, 4), "");
    GriddedRequest request = column_of(5, 80, 100);
    assert_refused(request, "or the ground", "z = 130", "solid = missing");
    request.missing = FILL(-1);
    assert_cells(request, 1e-12, -1, 4, 5.6, 7.6, 8);
    request.variable = "w";
    assert_cells(request, 1e-12, -1, 0.3, 1.3, 2.3, 3.3);
    request = column_of(2, 0, 200);
    request.is_above_ground = true;
    assert_cells(request, 1e-12, 5, 8);
}

/* With h = 100, hc = 20 and zeta = 1, the formulas of CF's appendix D give these heights. */
static void ocean_levels_follow_the_sea_bed(void **state) {
    static const struct {
        const char *attributes;
        double transform, heights[2];
    } cases[] = {
        {"standard_name=ocean_s_coordinate_g1;formula_terms=s: s_rho C: Cs_r eta: zeta depth: h "
         "depth_c: hc",
         0,
         {-63 + 0.37, -13 + 0.87}},
        {"", 2, {1 - 101 * 75 / 120.0, 1 - 101 * 15 / 120.0}},
        {"standard_name=ocean_sigma_coordinate;formula_terms=sigma:s_rho depth:h", 0, {-75, -25}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        remove("in.nc");
        put("s_rho", "s_rho=2", VALUES(-0.75, -0.25), cases[i].attributes);
        put("Cs_r", "s_rho=2", VALUES(-0.6, -0.1), "");
        put("hc", "", VALUES(20), "");
        put("h", "", VALUES(0.1), "units=km");
        put("zeta", "", VALUES(1), "");
        put("Vtransform", "", &cases[i].transform, "");
        put("v", "s_rho=2", cases[i].heights, "");
        GriddedRequest request = column_of(4, -120, 30);
        request.missing = FILL(0);
        assert_cells(request, 1e-12, 0, cases[i].heights[0], -45, fmin(-15, cases[i].heights[1]));
        assert_cells(column_of(1, 40, 20), 1e-12, -50);
    }
}

static void the_top_level_of_an_ocean_holds_to_the_surface(void **state) {
    put("depth", "depth=2", VALUES(1, 3), "units=m");
    put("v", "depth=2", VALUES(20, 16), "");
    assert_cells(column_of(3, -3, 1), 0, 17, 19, 20);
    assert_refused(column_of(4, -4, 1), "`outside`");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(levels_that_are_no_heights_need_select),
        scratch_test(bare_levels_are_heights_only_in_a_file_that_is_not_geographic),
        scratch_test(the_geopotential_gives_the_heights_of_pressure_levels),
        scratch_test(wrf_levels_follow_the_ground),
        scratch_test(ocean_levels_follow_the_sea_bed),
        scratch_test(the_top_level_of_an_ocean_holds_to_the_surface),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
