/* test_warped.c: files whose axes are not the grid's: curvilinear, projected and rotated. */
#include "tests/io/input/gridded/arrays.h"

enum { SIDE = 40, POINTS = SIDE * SIDE };
#define PLANE "j=40 i=40"

/* A lattice in the plane, turned by `angle`, and bent. */
typedef struct {
    double angle, spacing, bend;
} Lattice;

static void lattice_point(const Lattice *lattice, int item, double *x, double *y) {
    int row = item / SIDE;
    double i = item % SIDE - 19.5, j = row - 19.5;
    i += lattice->bend * sin(j / 6);
    *x = lattice->spacing * (i * cos(lattice->angle) - j * sin(lattice->angle));
    *y = lattice->spacing * (i * sin(lattice->angle) + j * cos(lattice->angle));
}

static double centre(const GriddedRequest *request, int axis, int cell) {
    return request->origin[axis] + (cell + 0.5) * request->spacing[axis];
}

/* Writes 3 x - 2 y, with the positions in degrees about a place. */
static void put_slope(const Lattice *lattice, double lon0, double lat0) {
    static double lon[POINTS], lat[POINTS], values[POINTS];
    for (int item = 0; item < POINTS; item++) {
        double x = 0, y = 0;
        lattice_point(lattice, item, &x, &y);
        lon[item] = remainder(lon0 + x / DEGREE / cos(lat0 * M_PI / 180), 360);
        lat[item] = lat0 + y / DEGREE;
        values[item] = 3 * x - 2 * y;
    }
    remove("in.nc");
    put("nav_lon", PLANE, lon, "");
    put("nav_lat", PLANE, lat, "");
    put("v", PLANE, values, "");
}

static void a_slope_is_reproduced_anywhere_on_earth(void **state) {
    uint64_t seed = 2;
    for (int trial = 0; trial < 12; trial++) {
        double lon = trial % 3 ? test_between(&seed, -180, 180) : 180,
               lat = test_between(&seed, -70, 70);
        put_slope(&(Lattice){test_between(&seed, 0, 7), 100, test_between(&seed, 0, 3)}, lon, lat);
        Projection *local = local_projection(lon, lat);
        GriddedRequest request = centred_grid(17, 2000, local);
        Gridded *gridded = open_map(request);
        const double *cells = read_layer(gridded, 0);
        /* A chord of 140 m leaves its parallel by 1.1 mm at 70 degrees. */
        for (int j = 0; j < 17; j++)
            for (int i = 0; i < 17; i++)
                assert_near(cells[17 * j + i],
                            3 * centre(&request, 0, i) - 2 * centre(&request, 1, j), 0.005);
        gridded_close(gridded);
        projection_close(local);
    }
}

static void a_grid_beyond_the_file_is_refused(void **state) {
    put_slope(&(Lattice){0.3, 100, 0}, 10, 45);
    Projection *near = local_projection(10, 45), *far = local_projection(-170, -45);
    GriddedRequest request = centred_grid(9, 9000, near);
    assert_refused(request, "in.nc", "does not reach the cell at x = -4000", "`outside`");
    request.outside = FILL(7);
    assert_cells(request, 0, 7, 7);
    request.projection = far;
    assert_refused(request, "misses the file altogether");
    request.projection = NULL;
    assert_refused(request, "`[grid] lonlat`");
    projection_close(near);
    projection_close(far);
}

static void put_emitters(uint64_t *seed, const Lattice *lattice) {
    static double x[POINTS], y[POINTS], values[POINTS];
    for (int item = 0; item < POINTS; item++) {
        lattice_point(lattice, item, &x[item], &y[item]);
        values[item] = 0;
    }
    for (int n = 0; n < 3; n++) values[test_below(seed, POINTS)] += 1000;
    remove("in.nc");
    put("x", PLANE, x, "");
    put("y", PLANE, y, "");
    put("v", PLANE, values, "");
}

static void a_turned_file_keeps_its_amount(void **state) {
    uint64_t seed = 3;
    for (int trial = 0; trial < 20; trial++) {
        put_emitters(&seed, &(Lattice){trial ? test_between(&seed, 0, 7) : 0, 1, 0});
        int side = 3 + test_below(&seed, 25);
        GriddedRequest request = centred_grid(side, 60, NULL);
        request.outside = FILL(0);
        Gridded *gridded = open_map(request);
        const double *cells = read_layer(gridded, 0);
        double amount = 0;
        for (int i = 0; i < side * side; i++) amount += cells[i] * pow(request.spacing[0], 2);
        assert_near(amount, 3000, 1e-6);
        gridded_close(gridded);
    }
}

static uint64_t hash_of(Gridded *gridded) {
    const char *file = NULL;
    uint64_t hash = 0;
    Diag diag;
    assert_ok(gridded_hash(gridded, 0, &file, &hash, &diag), diag);
    return hash;
}

static void subdomains_that_wrap_have_the_bits_of_the_whole(void **state) {
    enum { CELLS = 12, SLAB = 4, HALO = 2 };
    put_slope(&(Lattice){0.5, 100, 2}, 10, 45);
    Projection *local = local_projection(10, 45);
    for (Between between = BETWEEN_LINEAR; between <= BETWEEN_NEAREST; between++) {
        GriddedRequest request = centred_grid(CELLS, 5000, local);
        request.outside = FILL(0);
        request.between = between;
        Gridded *whole = open_map(request);
        uint64_t sum = 0;
        request.local_cells[1] = SLAB + 2 * HALO;
        request.halo_below[1] = request.halo_above[1] = HALO;
        for (request.first[1] = -HALO; request.first[1] < CELLS - HALO; request.first[1] += SLAB) {
            Gridded *part = open_map(request);
            for (int j = 0; j < SLAB + 2 * HALO; j++)
                assert_memory_equal(read_layer(part, 0) + (ptrdiff_t)CELLS * j,
                                    read_layer(whole, 0) +
                                        (ptrdiff_t)CELLS * request_cell(&request, 1, j),
                                    CELLS * sizeof(double));
            sum += hash_of(part);
            gridded_close(part);
        }
        assert_int_equal(sum, hash_of(whole));
        gridded_close(whole);
    }
    projection_close(local);
}

/* A global grid with no repeated column, and with land that has no positions. */
static void a_global_curvilinear_grid_closes(void **state) {
    static double lon[POINTS], lat[POINTS], values[POINTS];
    for (int item = 0; item < POINTS; item++) {
        int i = item % SIDE, j = item / SIDE;
        bool is_blank = i >= 10 && i < 14 && j >= 5 && j < 30;
        lon[item] = is_blank ? -1 : 73 + 9 * i;
        lat[item] = is_blank ? -1 : 2 * j - 40;
        values[item] = i == 0 ? 6 : i == SIDE - 1 ? 2 : 100;
    }
    put("nav_lon", PLANE, lon, "");
    put("nav_lat", PLANE, lat, "");
    put("v", PLANE, values, "");
    Projection *seam = local_projection(68.5, 0), *land = local_projection(176, 0);
    assert_cells(centred_grid(1, 1000, seam), 1e-9, 4);
    assert_refused(centred_grid(1, 1000, land), "misses the file");
    projection_close(seam);
    projection_close(land);
}

static void a_moving_nest_is_refused(void **state) {
    put("XLONG", "Time=2 south_north=2 west_east=2", VALUES(0, 1, 0, 1, 1, 2, 1, 2), "");
    put("XLAT", "Time=2 south_north=2 west_east=2", VALUES(5, 5, 6, 6, 5, 5, 6, 6), "");
    put("v", "south_north=2 west_east=2", VALUES(1, 1, 1, 1), "");
    assert_refused(centred_grid(1, 1, NULL), "moving nest");
}

static Projection *open_crs(const char *definition) {
    Projection *projection = NULL;
    Diag diag;
    if (!projection_open(&projection, definition, &diag)) skip_for_missing_tool(diag.message);
    return projection;
}

/* On a sphere, the polar stereographic radius is 2 R tan(45 - lat / 2) (Snyder 1987, 21-8). */
static void a_projected_file_is_placed_by_its_grid_mapping(void **state) {
    projection_close(open_crs("EPSG:32632"));
    put("x", "x=2", VALUES(-4000, 4000), "units=km");
    put("y", "y=2", VALUES(-4000, 4000), "units=km");
    put("crs", "", NULL, "crs_wkt=+proj=stere +lat_0=90 +lon_0=0 +R=6371000");
    put("v", "y=2 x=2", VALUES(-4000, 4000, -4000, 4000), "grid_mapping=crs: x y");
    Projection *local = local_projection(30, 70);
    assert_cells(centred_grid(1, 1000, local), 1e-6, 2 * 6371 * tan(10 * M_PI / 180) / 2);
    projection_close(local);
}

/* On the equator, a place 20 degrees from under the satellite is seen at this angle. */
static void a_satellite_image_is_placed_by_its_angles_of_view(void **state) {
    projection_close(open_crs("EPSG:32632"));
    put("x", "x=2", VALUES(-0.1, 0.1), "units=rad");
    put("y", "y=2", VALUES(-0.1, 0.1), "units=rad");
    put("view", "", NULL,
        "grid_mapping_name=geostationary;earth_radius=6371000;"
        "perspective_point_height=35786000;longitude_of_projection_origin=-75");
    put("v", "y=2 x=2", VALUES(-0.1, 0.1, -0.1, 0.1), "grid_mapping=view");
    Projection *local = local_projection(-55, 0);
    double apart = 20 * M_PI / 180;
    assert_cells(centred_grid(1, 1000, local), 1e-9,
                 atan2(6371 * sin(apart), 35786 + 6371 * (1 - cos(apart))));
    projection_close(local);
}

/* The central meridian of UTM zone 32 is 9 degrees east, and its scale there 0.9996. */
static void a_file_in_degrees_drives_a_grid_with_a_crs(void **state) {
    Projection *utm = open_crs("EPSG:32632");
    put("lon", "lon=2", VALUES(8, 10), "");
    put("lat", "lat=2", VALUES(1, -1), "");
    put("v", "lat=2 lon=2", VALUES(8, 10, 8, 10), "");
    GriddedRequest request = centred_grid(1, 10, utm);
    request.origin[0] += 501000;
    assert_cells(request, 1e-9, 9 + 1000 / 0.9996 / 6378137 * 180 / M_PI);
    projection_close(utm);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_slope_is_reproduced_anywhere_on_earth),
        scratch_test(a_grid_beyond_the_file_is_refused),
        scratch_test(a_turned_file_keeps_its_amount),
        scratch_test(subdomains_that_wrap_have_the_bits_of_the_whole),
        scratch_test(a_global_curvilinear_grid_closes),
        scratch_test(a_moving_nest_is_refused),
        scratch_test(a_projected_file_is_placed_by_its_grid_mapping),
        scratch_test(a_satellite_image_is_placed_by_its_angles_of_view),
        scratch_test(a_file_in_degrees_drives_a_grid_with_a_crs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
