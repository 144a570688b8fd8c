/* test_rotation.c: vectors come off the staggered grids of WRF, ROMS and NEMO, and are turned. */
#include "tests/io/input/gridded/arrays.h"

#include <complex.h>

/* The file's 6 x 6 cells of 100 m are centred on 0 E, 0 N, and turned by this. */
static const double ANGLE = 0.5;

/* The true current, east + i north, at x + i y. */
static double complex current(double complex at) { return 1 + 2 * I + 1e-3 * conj(at); }

/* Points whose indices count from the first cell's centre. */
typedef struct {
    const char *dimensions;
    int nx, ny;
    double first[2];
} Points;

typedef enum { LONGITUDE, LATITUDE, ALONG_X, ALONG_Y, EAST, NORTH, ZERO } Quantity;

static double quantity_at(double i, double j, Quantity quantity) {
    double complex turn = cexp(I * ANGLE), at = 100 * turn * (i - 2.5 + I * (j - 2.5)),
                   pairs[] = {at / DEGREE, current(at) / turn, current(at), 0};
    return quantity % 2 ? cimag(pairs[quantity / 2]) : creal(pairs[quantity / 2]);
}

static void put_points(const char *path, const char *name, Points points, Quantity quantity,
                       const char *attributes) {
    double values[64];
    for (int j = 0; j < points.ny; j++)
        for (int i = 0; i < points.nx; i++)
            values[j * points.nx + i] =
                quantity_at(i + points.first[0], j + points.first[1], quantity);
    put_in(path, name, points.dimensions, values, attributes);
}

static void put_positions(const char *path, const char *lon, const char *lat, Points points) {
    put_points(path, lon, points, LONGITUDE, "");
    put_points(path, lat, points, LATITUDE, "");
}

static void assert_current(const char *path, const char *variable, VectorAxes along) {
    Projection *local = local_projection(0, 0);
    GriddedRequest request = centred_grid(3, 300, local);
    request.path = path;
    request.variable = variable;
    request.along = along;
    Gridded *gridded = open_map(request);
    for (int j = 0; j < 3; j++) {
        for (int i = 0; i < 3; i++) {
            double complex want = current(100 * (i - 1 + I * (j - 1)));
            assert_near(read_layer(gridded, 0)[3 * j + i], creal(want), 1e-7);
            assert_near(read_layer(gridded, 1)[3 * j + i], cimag(want), 1e-7);
        }
    }
    gridded_close(gridded);
    projection_close(local);
}

static void wrf_has_a_face_at_each_end(void **state) {
    Points mass = {"south_north=6 west_east=6", 6, 6, {0, 0}},
           u = {"south_north=6 west_east_stag=7", 7, 6, {-0.5, 0}},
           v = {"south_north_stag=7 west_east=6", 6, 7, {0, -0.5}};
    put_positions("in.nc", "XLONG", "XLAT", mass);
    put_points("in.nc", "U", u, ALONG_X, "");
    put_points("in.nc", "V", v, ALONG_Y, "");
    put_points("in.nc", "U10", mass, ALONG_X, "");
    put_points("in.nc", "V10", mass, ALONG_Y, "");
    assert_current("in.nc", "U, V", ALONG_AUTO);
    assert_current("in.nc", "U10, V10", ALONG_AUTO);
    put_positions("in.nc", "XLONG_U", "XLAT_U", u);
    put_positions("in.nc", "XLONG_V", "XLAT_V", v);
    assert_current("in.nc", "U, V", ALONG_AUTO);
    Projection *local = local_projection(0, 0);
    GriddedRequest request = centred_grid(3, 300, local);
    request.variable = "V, U";
    assert_refused(request, "'V' runs along y");
    projection_close(local);
}

static void roms_has_its_faces_between_the_cells(void **state) {
    Points u = {"eta_u=6 xi_u=5", 5, 6, {0.5, 0}}, v = {"eta_v=5 xi_v=6", 6, 5, {0, 0.5}};
    put_positions("in.nc", "lon_rho", "lat_rho", (Points){"eta_rho=6 xi_rho=6", 6, 6, {0, 0}});
    put_points("in.nc", "lon_u", u, ZERO, "");
    put_points("in.nc", "lat_u", u, ZERO, "");
    put_points("in.nc", "ubar", u, ALONG_X, "coordinates=lon_u lat_u");
    put_points("in.nc", "vbar", v, ALONG_Y, "");
    assert_current("in.nc", "ubar, vbar", ALONG_AUTO);
}

static void nemo_has_a_file_for_each_component(void **state) {
    Points u = {"y=6 x=6", 6, 6, {0.5, 0}}, v = {"y=6 x=6", 6, 6, {0, 0.5}};
    put_positions("grid_U.nc", "nav_lon", "nav_lat", u);
    put_positions("grid_V.nc", "nav_lon", "nav_lat", v);
    put_points("grid_U.nc", "vozocrtx", u, ALONG_X, "long_name=Zonal Current");
    put_points("grid_V.nc", "vomecrty", v, ALONG_Y, "");
    assert_current("grid_[UV].nc", "vozocrtx, vomecrty", ALONG_AUTO);
}

static void the_file_or_the_user_says_what_a_vector_runs_along(void **state) {
    Points points = {"j=6 i=6", 6, 6, {0, 0}};
    put_positions("in.nc", "lon", "lat", points);
    put_points("in.nc", "uas", points, EAST, "standard_name=eastward_wind");
    put_points("in.nc", "uo", points, ALONG_X, "standard_name=sea_water_x_velocity");
    put_points("in.nc", "a", points, EAST, "");
    put_points("in.nc", "b", points, NORTH, "");
    put_points("in.nc", "c", points, ALONG_X, "");
    put_points("in.nc", "d", points, ALONG_Y, "");
    assert_current("in.nc", "uas, b", ALONG_AUTO);
    assert_current("in.nc", "uo, d", ALONG_AUTO);
    assert_current("in.nc", "a, b", ALONG_EARTH);
    assert_current("in.nc", "c, d", ALONG_FILE);
    Projection *local = local_projection(0, 0);
    GriddedRequest request = centred_grid(3, 300, local);
    request.variable = "a, b";
    assert_refused(request, "`along = file`");
    request.variable = "a, b, c";
    assert_refused(request, "one for each axis");
    projection_close(local);
}

/* Three cells in a row, of which the last is land. */
static void roms_land_is_a_gap_whatever_it_holds(void **state) {
    put("x_rho", "eta_rho=2 xi_rho=3", VALUES(0.5, 1.5, 2.5, 0.5, 1.5, 2.5), "");
    put("y_rho", "eta_rho=2 xi_rho=3", VALUES(0.5, 0.5, 0.5, 1.5, 1.5, 1.5), "");
    put("mask_rho", "eta_rho=2 xi_rho=3", VALUES(1, 1, 0, 1, 1, 0), "");
    put("mask_u", "eta_u=2 xi_u=3", VALUES(1, 0, 0, 1, 0, 0), "");
    put("mask_v", "eta_v=2 xi_v=3", VALUES(0, 0, 0, 0, 0, 0), "");
    put("temp", "ocean_time=1 eta_rho=2 xi_rho=3", VALUES(20, 20, 3, 20, 20, 3), "");
    put("u", "ocean_time=1 eta_u=2 xi_u=3", VALUES(1, 9, 9, 1, 9, 9), "");
    put("v", "ocean_time=1 eta_v=2 xi_v=3", VALUES(9, 9, 9, 9, 9, 9), "");
    GriddedRequest request = grid_of(3, 1, 0);
    request.missing = FILL(-1);
    request.variable = "temp";
    assert_cells(request, 0, 20, 20, -1);
    request.variable = "u, v";
    Gridded *gridded = open_map(request);
    assert_memory_equal(read_layer(gridded, 0), VALUES(1, 1, -1), 3 * sizeof(double));
    assert_memory_equal(read_layer(gridded, 1), VALUES(0, 0, -1), 3 * sizeof(double));
    gridded_close(gridded);
}

/* At 90 degrees east, the x axis of this projection points south, and its y east. */
static void east_and_north_are_turned_to_a_crs(void **state) {
    Projection *polar = NULL;
    Diag diag;
    if (!projection_open(&polar, "+proj=stere +lat_0=90 +lon_0=0 +R=6371000", &diag))
        skip_for_missing_tool(diag.message);
    put("lon", "lon=2", VALUES(80, 100), "");
    put("lat", "lat=2", VALUES(60, 89), "");
    put("u", "lat=2 lon=2", VALUES(3, 3, 3, 3), "");
    put("v", "lat=2 lon=2", VALUES(4, 4, 4, 4), "");
    GriddedRequest request = centred_grid(1, 1000, polar);
    request.origin[0] += 1e6;
    request.variable = "u, v";
    Gridded *gridded = open_map(request);
    assert_near(*read_layer(gridded, 0), -4, 1e-6);
    assert_near(*read_layer(gridded, 1), 3, 1e-6);
    gridded_close(gridded);
    projection_close(polar);
}

/* As xarray's transpose, and a reversed slice, leave a file. */
static void put_rearranged(const char *name, Quantity quantity, bool is_transposed,
                           bool is_flipped) {
    double values[36];
    for (int j = 0; j < 6; j++) {
        for (int i = 0; i < 6; i++) {
            int column = is_flipped ? 5 - i : i;
            values[is_transposed ? 6 * column + j : 6 * j + column] = quantity_at(i, j, quantity);
        }
    }
    put(name, is_transposed ? "x=6 y=6" : "y=6 x=6", values, "");
}

static void arrays_may_be_transposed_or_flipped(void **state) {
    for (unsigned bits = 0; bits < 32; bits++) {
        bool is_flipped = bits & 8U;
        remove("in.nc");
        if (is_flipped || bits & 16U) {
            put("x", "x=6", is_flipped ? VALUES(5, 4, 3, 2, 1, 0) : VALUES(0, 1, 2, 3, 4, 5), "");
            put("y", "y=6", VALUES(0, 1, 2, 3, 4, 5), "");
        }
        put_rearranged("lon", LONGITUDE, bits & 1U, is_flipped);
        put_rearranged("lat", LATITUDE, bits & 2U, is_flipped);
        put_rearranged("u", ALONG_X, bits & 4U, is_flipped);
        put_rearranged("v", ALONG_Y, bits & 4U, is_flipped);
        assert_current("in.nc", "u, v", ALONG_FILE);
    }
}

static void one_select_picks_the_level_of_both_of_nemos_components(void **state) {
    put("u", "depthu=2", VALUES(1, 2), "");
    put("v", "depthv=2", VALUES(3, 4), "");
    GriddedRequest request = grid_of(1, 1, 0);
    request.variable = "u, v";
    request.selects = (GriddedSelect[]){{"depthu", .value = 1}, {"depthv", .value = 1}};
    for (request.select_count = 1; request.select_count <= 2; request.select_count++) {
        Gridded *gridded = open_map(request);
        assert_near(*read_layer(gridded, 0), 2, 0);
        assert_near(*read_layer(gridded, 1), 4, 0);
        gridded_close(gridded);
    }
}

static void crocos_faces_are_closed_beside_its_land(void **state) {
    static const char CELLS[] = "eta_rho=3 xi_rho=3";
    put("x_rho", CELLS, VALUES(0.5, 1.5, 2.5, 0.5, 1.5, 2.5, 0.5, 1.5, 2.5), "");
    put("y_rho", CELLS, VALUES(0.5, 0.5, 0.5, 1.5, 1.5, 1.5, 2.5, 2.5, 2.5), "");
    put("mask_rho", CELLS, VALUES(1, 1, 0, 1, 0, 0, 0, 0, 0), "");
    put("u", "time=1 eta_rho=3 xi_u=2", VALUES(1, 0, 0, 0, 0, 0), "");
    put("v", "time=1 eta_v=2 xi_rho=3", VALUES(2, 0, 0, 0, 0, 0), "");
    GriddedRequest request = grid_of(3, 1, 0);
    request.variable = "u, v";
    request.missing = FILL(-1);
    assert_cells(request, 0, 1, 1, -1);
}

static void an_upward_velocity_is_negative_where_z_is_a_depth(void **state) {
    put("depth", "depth=2", VALUES(0, 2), "");
    put("u", "depth=2", VALUES(0, 0), "");
    put("up", "depth=2", VALUES(3, 3), "standard_name=upward_sea_water_velocity");
    put("down", "depth=2", VALUES(-3, -3), "long_name=Downward velocity");
    for (int trial = 0; trial < 4; trial++) {
        GriddedRequest request = grid_of(1, 1, 1);
        request.variable = trial % 2 ? "u, u, up" : "u, u, down";
        request.origin[2] = trial < 2 ? 0 : -1;
        Gridded *gridded = open_map(request);
        assert_near(*read_layer(gridded, 2), trial < 2 ? -3 : 3, 0);
        gridded_close(gridded);
    }
}

/* The sphere turns about an axis through the equator, which at the pole is 10 m/s along x. The
   file's last row is half a step short of the pole. */
static void a_wind_crosses_the_pole(void **state) {
    enum { COLUMNS = 360, ROWS = 10 };
    static double lon[COLUMNS], lat[ROWS], u[ROWS][COLUMNS], v[ROWS][COLUMNS];
    Projection *polar = NULL;
    Diag diag;
    if (!projection_open(&polar, "+proj=stere +lat_0=90 +lon_0=0 +R=6371000", &diag))
        skip_for_missing_tool(diag.message);
    for (int j = 0; j < ROWS; j++) {
        for (int i = 0; i < COLUMNS; i++) {
            lon[i] = i;
            lat[j] = 89.5 - j;
            u[j][i] = 10 * cos(i * M_PI / 180);
            v[j][i] = -10 * sin(i * M_PI / 180);
        }
    }
    put("lon", "lon=360", lon, "");
    put("lat", "lat=10", lat, "");
    put("u", "lat=10 lon=360", *u, "");
    put("v", "lat=10 lon=360", *v, "");
    for (int is_coarse = 0; is_coarse < 2; is_coarse++) {
        GriddedRequest request = centred_grid(2, is_coarse ? 1e6 : 2e4, polar);
        request.variable = "u, v";
        assert_cells(request, 1e-3, 10, 10, 10, 10);
    }
    projection_close(polar);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(wrf_has_a_face_at_each_end),
        scratch_test(roms_has_its_faces_between_the_cells),
        scratch_test(nemo_has_a_file_for_each_component),
        scratch_test(the_file_or_the_user_says_what_a_vector_runs_along),
        scratch_test(roms_land_is_a_gap_whatever_it_holds),
        scratch_test(east_and_north_are_turned_to_a_crs),
        scratch_test(arrays_may_be_transposed_or_flipped),
        scratch_test(one_select_picks_the_level_of_both_of_nemos_components),
        scratch_test(crocos_faces_are_closed_beside_its_land),
        scratch_test(an_upward_velocity_is_negative_where_z_is_a_depth),
        scratch_test(a_wind_crosses_the_pole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
