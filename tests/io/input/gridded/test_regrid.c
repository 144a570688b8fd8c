/* test_regrid.c: means by area, classes, gaps, bounds and units, on a file's own axes. */
#include "tests/io/input/gridded/arrays.h"

enum { MAX_SIDE = 60 };

/* Uneven cells from 0 to 1, with their bounds. */
static void put_random_axis(uint64_t *seed, const char *name, int length, double *widths) {
    double points[MAX_SIDE], bounds[MAX_SIDE][2], low = 0;
    bool falls = test_below(seed, 2);
    for (int i = 0; i < length; i++) {
        double high = i + 1 == length ? 1 : (i + 1 + test_between(seed, -0.3, 0.3)) / length;
        int at = falls ? length - 1 - i : i;
        points[at] = low + test_between(seed, 0.2, 0.8) * (widths[at] = high - low);
        bounds[at][falls] = low;
        bounds[at][!falls] = low = high;
    }
    char dimensions[32], attributes[32];
    snprintf(attributes, sizeof attributes, "bounds=%s_edges", name);
    snprintf(dimensions, sizeof dimensions, "%s=%d", name, length);
    put(name, dimensions, points, attributes);
    snprintf(dimensions, sizeof dimensions, "%s=%d two=2", name, length);
    put(attributes + strlen("bounds="), dimensions, bounds[0], "");
}

static void a_fine_map_keeps_its_amount(void **state) {
    uint64_t seed = 1;
    for (int trial = 0; trial < 20; trial++) {
        int nx = 30 + test_below(&seed, 30), ny = 30 + test_below(&seed, 30);
        double widths[2][MAX_SIDE], values[MAX_SIDE * MAX_SIDE] = {0}, want = 0, got = 0;
        remove("in.nc");
        put_random_axis(&seed, "x", nx, widths[0]);
        put_random_axis(&seed, "y", ny, widths[1]);
        for (int n = 0; n < 5; n++) {
            int i = test_below(&seed, nx), j = test_below(&seed, ny);
            values[j * nx + i] += 1000;
            want += 1000 * widths[0][i] * widths[1][j];
        }
        char dimensions[32];
        snprintf(dimensions, sizeof dimensions, "y=%d x=%d", ny, nx);
        put("v", dimensions, values, "");
        /* Along y the file may be less than twice as fine. */
        GriddedRequest request = grid_of(1 + test_below(&seed, 14), 1 + test_below(&seed, 28), 0);
        for (int axis = 0; axis < 2; axis++) request.spacing[axis] = 1.0 / request.cells[axis];
        Gridded *gridded = open_map(request);
        const double *cells = read_layer(gridded, 0);
        for (int i = 0; i < request.cells[0] * request.cells[1]; i++) got += cells[i];
        assert_near(got * request.spacing[0] * request.spacing[1], want, 1e-9 * want);
        gridded_close(gridded);
    }
}

static void between_overrides_the_default(void **state) {
    put("x", "x=4", VALUES(0.25, 0.75, 1.25, 1.75), "");
    put("v", "x=4", VALUES(0, 2, 4, 10), "");
    GriddedRequest request = grid_of(1, 0, 0);
    request.spacing[0] = 2;
    assert_cells(request, 0, 4);
    request.between = BETWEEN_LINEAR;
    assert_cells(request, 0, 3);
    request.between = BETWEEN_NEAREST;
    assert_cells(request, 0, 4);
    request = grid_of(8, 0, 0);
    request.spacing[0] = 0.25;
    request.between = BETWEEN_MEAN;
    assert_cells(request, 0, 0, 0, 2, 2, 4, 4, 10, 10);
}

static void a_mean_wraps_round_the_globe(void **state) {
    double lon[36], values[36] = {[0] = 8, [35] = 16};
    for (int i = 0; i < 36; i++) lon[i] = 10 * i;
    put("lon", "lon=36", lon, "");
    put("v", "lon=36", values, "");
    GriddedRequest request = grid_of(1, 0, 0);
    request.origin[0] = -10;
    request.spacing[0] = 40;
    assert_cells(request, 1e-12, (16 * 5 + 8 * 10) / 40.0);
}

static void a_cell_that_is_partly_outside_shares_its_mean(void **state) {
    put("x", "x=4", VALUES(0.625, 0.875, 1.125, 1.375), "");
    put("v", "x=4", VALUES(8, 8, 4, 0), "");
    GriddedRequest request = grid_of(3, 0, 0);
    request.outside = FILL(0);
    assert_cells(request, 1e-12, 4, 1, 0);
}

static void classes_are_not_blended(void **state) {
    const char *marks[] = {"flag_meanings=crop town", "description=LAND USE CATEGORY"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        remove("in.nc");
        put("x", "x=3", VALUES(4, 2, 0), "");
        put("v", "x=3", VALUES(13, 17, 13), marks[i]);
        assert_cells(grid_of(4, 0, 0), 0, 13, 17, 17, 13);
    }
}

static void a_coast_is_interpolated_from_the_sea(void **state) {
    put("x", "x=2", VALUES(0, 4), "");
    put("y", "y=2", VALUES(0, 2), "");
    put("v", "y=2 x=2", VALUES(20, NAN, 24, NAN), "");
    GriddedRequest request = grid_of(4, 2, 0);
    request.missing = FILL(-1);
    assert_cells(request, 1e-12, 21, 21, -1, -1, 23, 23, -1, -1);
    Gridded *gridded = open_map(grid_of(4, 2, 0));
    assert_memory_equal(read_layer(gridded, GAP_LAYER), VALUES(0, 0, 1, 1, 0, 0, 1, 1),
                        8 * sizeof(double));
    Diag diag;
    assert_ok(gridded_refuse_gaps(gridded, (bool[]){0, 0, 1, 1, 0, 0, 1, 1}, &diag), diag);
    assert_false(gridded_refuse_gaps(gridded, (bool[]){0, 0, 1, 1, 0, 0, 1, 0}, &diag));
    assert_contains(diag.message, "x = 3.5, y = 1.5");
    gridded_close(gridded);
}

static void gaps_count_in_a_mean_only_for_an_amount_per_area(void **state) {
    put("x", "x=6", VALUES(0.5, 1.5, 2.5, 3.5, 4.5, 5.5), "");
    put("v", "x=6", VALUES(NAN, 9, NAN, 6, NAN, NAN), "");
    GriddedRequest request = grid_of(2, 0, 0);
    request.spacing[0] = 3;
    request.missing = FILL(0);
    assert_cells(request, 0, 9, 0);
    request.units = "g m-2 s-1";
    assert_cells(request, 1e-12, 3, 2);
}

static void scattered_emitters_keep_their_amount_whatever_their_units(void **state) {
    double values[12][12];
    for (int is_lake = 0; is_lake < 2; is_lake++) {
        for (int j = 0; j < 12; j++)
            for (int i = 0; i < 12; i++)
                values[j][i] = (is_lake ? i < 5 && j < 5 : i == j && i % 4 == 1) ? 9 : NAN;
        remove("in.nc");
        put("v", "y=12 x=12", values[0], "");
        GriddedRequest request = grid_of(4, 4, 0);
        request.missing = FILL(0);
        if (is_lake) assert_cells(request, 1e-12, 9, 9, 0, 0, 9, 9);
        else assert_cells(request, 1e-12, 1, 0, 0, 0, 0, 1);
        request.units = "K";
        assert_cells(request, 0, 9);
    }
}

static void bounds_cover_the_edges_unless_they_are_stale(void **state) {
    put("x", "x=2", VALUES(1, 3), "bounds=edges");
    put("v", "x=2", VALUES(4, 8), "");
    GriddedRequest request = grid_of(4, 0, 0);
    request.variable = "v";
    assert_refused(request, "`outside`");
    put("edges", "x=2 two=2", VALUES(0, 2, 2, 4), "");
    assert_cells(request, 0, 4, 5, 7, 8);
    put("stale", "x=2 two=2", VALUES(100, 102, 102, 104), "");
    set_text("x", "bounds", "stale");
    assert_refused(request, "`outside`");
}

static void values_and_lengths_are_converted(void **state) {
    put("x", "x=2", VALUES(0, 0.002), "units=km");
    put("v", "x=2", VALUES(273.15, 277.15), "units=K");
    GriddedRequest request = grid_of(2, 0, 0);
    request.units = "degC";
    assert_refused(request, "km", "no units are converted");
    request.has_start = true;
    assert_cells(request, 1e-12, 1, 3);
    request.units = "m/s";
    assert_refused(request, "'v' is in 'K'", "'m/s'");
}

static void joined_files_are_converted_to_the_units_of_the_first(void **state) {
    for (int i = 0; i < 2; i++) {
        const char *path = i ? "b.nc" : "a.nc";
        put_in(path, "time", "time=1", VALUES(i), "");
        put_in(path, "v", "time=1", VALUES(300), i ? "units=cm/s" : "units=m/s");
    }
    GriddedRequest request = grid_of(1, 0, 0);
    request.path = "?.nc";
    Gridded *gridded = open_map(request);
    assert_near(*(const double *)read_slice(gridded, 1), 3, 1e-12);
    gridded_close(gridded);
}

static void a_direction_is_not_interpolated(void **state) {
    put("x", "x=2", VALUES(0, 2), "");
    put("v", "x=2", VALUES(350, 10), "units=degree;standard_name=wind_from_direction");
    GriddedRequest request = grid_of(2, 0, 0);
    assert_refused(request, "direction", "`variable = U, V`");
    request.between = BETWEEN_NEAREST;
    assert_cells(request, 0, 350, 10);
}

static void an_array_that_lies_somewhere_is_not_stretched(void **state) {
    static const struct {
        const char *dimensions, *attributes, *globals, *cause;
    } cases[] = {{"south_north=2 west_east=2", "", "", "WRF"},
                 {"a=2 b=2", "coordinates=XLONG XLAT", "", "'coordinates'"},
                 {"y=2 x=2", "grid_mapping=crs", "", "'grid_mapping'"},
                 {"ROW=2 COL=2", "", "XORIG=-2556000", "'XORIG'"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        remove("in.nc");
        put("v", cases[i].dimensions, VALUES(1, 2, 3, 4), cases[i].attributes);
        put("", "", NULL, cases[i].globals);
        assert_refused(grid_of(2, 2, 0), cases[i].cause, "lacks the coordinates");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_fine_map_keeps_its_amount),
        scratch_test(between_overrides_the_default),
        scratch_test(a_mean_wraps_round_the_globe),
        scratch_test(a_cell_that_is_partly_outside_shares_its_mean),
        scratch_test(classes_are_not_blended),
        scratch_test(a_coast_is_interpolated_from_the_sea),
        scratch_test(gaps_count_in_a_mean_only_for_an_amount_per_area),
        scratch_test(scattered_emitters_keep_their_amount_whatever_their_units),
        scratch_test(bounds_cover_the_edges_unless_they_are_stale),
        scratch_test(values_and_lengths_are_converted),
        scratch_test(joined_files_are_converted_to_the_units_of_the_first),
        scratch_test(a_direction_is_not_interpolated),
        scratch_test(an_array_that_lies_somewhere_is_not_stretched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
