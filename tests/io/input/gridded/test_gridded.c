/* test_gridded.c: a map is positioned by its coordinates, and missing values are never read as
   data. */
#include "tests/io/input/gridded/maps.h"

static void a_map_is_linear_between_uneven_points(void **state) {
    write_map((NcMap){.dims = {DIM("X", 0, 1, 5)}, .values = VALUES(0, 10, 2)});
    assert_cells(grid_of(3, 0, 0), 0, 5, 9, 7);
    assert_cells(grid_of(2, 2, 0), 0, 5, 9, 5, 9);
    write_map((NcMap){.dims = {DIM("x", 0, 5, 1)}, .values = VALUES(0, 10, 2)});
    assert_refused(grid_of(1, 0, 0), "'x' must rise or fall");
}

static void attributes_take_precedence_over_names(void **state) {
    const char *marks[][2] = {{"axis", "Y"}, {"standard_name", "projection_y_coordinate"}};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        write_map((NcMap){.dims = {DIM("x", 0, 2)}, .values = VALUES(0, 4)});
        set_text("x", marks[i][0], marks[i][1]);
        assert_cells(grid_of(2, 2, 0), 0, 1, 1, 3, 3);
    }
}

static void depths_are_negated_for_a_grid_below_zero(void **state) {
    write_map((NcMap){.dims = {DIM("k", 0, 2)}, .values = VALUES(0, 4)});
    set_text("k", "positive", "down");
    GriddedRequest request = grid_of(1, 1, 2);
    assert_cells(request, 0, 1, 3);
    request.origin[2] = -2;
    assert_cells(request, 0, 3, 1);
}

static void an_array_without_coordinates_is_stretched(void **state) {
    write_map((NcMap){.dims = {{"a", 2}, {"b", 2}}, .values = VALUES(0, 4, 0.1, 0.1)});
    assert_cells(grid_of(2, 2, 0), 0, 0, 4, 0.1, 0.1);
    assert_cells(grid_of(4, 2, 0), 0, 0, 1, 3, 4, 0.1, 0.1, 0.1, 0.1);
    write_map((NcMap){.dims = {{"a", 2}, {"b", 1}}, .values = VALUES(1, 2)});
    assert_cells(grid_of(2, 2, 0), 0, 1, 1, 2, 2);
    assert_cells(grid_of(2, 0, 0), 0, 1, 2);
}

static void rounded_coordinates_still_hit_the_centres(void **state) {
    write_map((NcMap){.dims = {{"x", 3, VALUES(100.15, 100.25, 100.35), NC_FLOAT}},
                      .values = VALUES(1, 2, NAN)});
    GriddedRequest request = grid_of(2, 0, 0);
    request.origin[0] = 100.1;
    request.spacing[0] = 0.1;
    assert_cells(request, 0, 1, 2);
}

static void an_extra_dimension_is_selected(void **state) {
    write_map((NcMap){
        .dims = {DIM("time", 9), {"member", 2}, {"level", 2, VALUES(0.995, 0.85), NC_FLOAT}},
        .values = VALUES(1, 2, 3, 4)});
    GriddedRequest request = grid_of(1, 0, 0);
    GriddedSelect selects[] = {{"member", 1}, {"Level", 0.995, {"s.ini", 9}}};
    request.selects = selects;
    request.select_count = 1;
    assert_refused(request, "v(time, member, level)", "`select.level` to one of 0.995, 0.85");
    request.select_count = 2;
    assert_cells(request, 0, 3);
    selects[1].value = 0.9;
    assert_refused(request, "s.ini:9: in.nc", "0.995, 0.85");
    selects[1].dimension = "levl";
    assert_refused(request, "did you mean 'level'");
    selects[0].value = 2;
    assert_refused(request, "an index from 0 to 1");
}

static void degrees_become_metres(void **state) {
    const double degree = 111194.9266; /* 6371 km times pi / 180 */
    const double wests[][2] = {{-71, -69}, {289, 291}, {179, -179}}, centres[] = {-70, -70, -180};
    for (int i = 0; i < 3; i++) {
        write_map((NcMap){.dims = {DIM("lat", 61, 59), {"lon", 2, wests[i]}},
                          .values = VALUES(9, 11, -11, -9)});
        GriddedRequest request = grid_of(1, 1, 0);
        request.spacing[0] = request.spacing[1] = 2000;
        assert_refused(request, "degrees", "`[grid] lonlat`");
        Projection *local = local_projection(centres[i], 60);
        request.projection = local;
        assert_cells(request, 1e-9, (2 + 10) * 1000 / degree);
        projection_close(local);
    }
}

static void a_global_file_wraps_in_longitude(void **state) {
    double lon[36], values[36];
    for (int i = 0; i < 36; i++) {
        lon[i] = 10 * i;
        values[i] = i < 18 ? lon[i] : lon[i] - 360;
    }
    write_map((NcMap){.dims = {{"longitude", 36, lon}}, .values = values});
    GriddedRequest request = grid_of(4, 0, 0);
    request.origin[0] = -20;
    request.spacing[0] = 10;
    assert_cells(request, 0, -15, -5, 5, 15);
    write_map((NcMap){.dims = {{"longitude", 35, lon}}, .values = values});
    assert_refused(request, "from 0 to 340");
}

static void cells_beyond_the_file_need_outside(void **state) {
    write_map((NcMap){.dims = {DIM("y", 0, 1), DIM("x", 0, 1)}, .values = VALUES(7, 7, 7, 7)});
    set_text("x", "units", "km");
    GriddedRequest request = grid_of(2, 2, 0);
    assert_refused(request, "s.ini:3: in.nc", "0 to 1 km", "0.5 to 1.5", "no units", "`outside`");
    request.outside.at = encode_position;
    assert_cells(request, 0, 7, 51.5, 150.5, 151.5);
    request.origin[0] = 10;
    assert_refused(request, "misses the file altogether");
}

static void every_missing_value_convention_is_recognised(void **state) {
    static const struct {
        nc_type type, attribute_type;
        const char *attribute;
        double mark, reader;
    } cases[] = {{NC_SHORT, NC_SHORT, "_FillValue", -999, -999},
                 {NC_FLOAT, NC_DOUBLE, "missing_value", 1e20, 1e20},
                 {NC_INT, NC_INT, "valid_min", 0, -1},
                 {NC_SHORT, NC_FLOAT, "valid_max", 5, 6},
                 {NC_SHORT, NC_INT, "other", 0, NC_FILL_SHORT},
                 {NC_FLOAT, NC_INT, "other", 0, NC_FILL_FLOAT},
                 {NC_FLOAT, NC_INT, "other", 0, -9999},
                 {NC_FLOAT, NC_INT, "other", 0, 1e20},
                 {NC_DOUBLE, NC_INT, "other", 0, INFINITY},
                 {NC_DOUBLE, NC_INT, "other", 0, NAN}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_map((NcMap){.is_classic = true,
                          .type = cases[i].type,
                          .dims = {DIM("x", 0, 1)},
                          .values = VALUES(3, cases[i].reader)});
        set_attribute("in.nc", "v", cases[i].attribute, cases[i].attribute_type, 1, &cases[i].mark);
        GriddedRequest request = grid_of(1, 2, 0);
        assert_refused(request, "in.nc", "missing value at x = 0.5, y = 0.5", "`missing`");
        request.missing.at = encode_position;
        assert_cells(request, 0, 50.5, 150.5);
    }
    write_map((NcMap){.type = NC_SHORT, .dims = {DIM("x", 0, 1)}});
    assert_refused(grid_of(1, 0, 0), "missing value");
}

static void unsigned_bytes_are_unpacked(void **state) {
    write_map(
        (NcMap){.is_classic = true, .type = NC_BYTE, .dims = {{"x", 2}}, .values = VALUES(1, -56)});
    set_text("v", "_Unsigned", "true");
    set_text("v", "scale_factor", "0.5");
    set_attribute("in.nc", "v", "valid_range", NC_BYTE, 2, VALUES(0, -6));
    assert_cells(grid_of(2, 0, 0), 0, 0.5, 100);
}

static void the_variable_must_be_named_unless_it_is_the_only_one(void **state) {
    write_map((NcMap){.dims = {DIM("x", 0, 1)}, .values = VALUES(1, 1)});
    add_variable("in.nc", "speed", 1, 0);
    GriddedRequest request = grid_of(1, 0, 0);
    assert_refused(request, "`variable`", "'speed'", "'v'");
    request.variable = "sped";
    assert_refused(request, "s.ini:4: in.nc", "did you mean 'speed'");
    request.variable = "v";
    assert_cells(request, 0, 1);
}

static void a_variable_may_share_the_name_of_a_dimension(void **state) {
    write_map((NcMap){.dims = {{"x", 2}, {"v", 1}}, .values = VALUES(1, 2)});
    GriddedRequest request = grid_of(2, 0, 0);
    request.variable = "v";
    assert_cells(request, 0, 1, 2);
}

static void grids_that_cannot_be_placed_are_refused_by_name(void **state) {
    GriddedRequest request = grid_of(1, 1, 0);
    request.variable = "v";
    for (int rank = 1; rank <= 2; rank++) {
        write_map((NcMap){.dims = {{"j", 2}, {rank == 2 ? "i" : NULL, 3}}});
        add_variable("in.nc", "lon", rank, 0);
        add_variable("in.nc", "lat", rank, 0);
        assert_refused(request, rank == 2 ? "'lon' holds no positions" : "unstructured");
    }
    write_map((NcMap){.dims = {DIM("rlat", 0, 1), DIM("rlon", 0, 1)}});
    assert_refused(request, "rotated", "pole");
}

static void a_large_file_is_read_in_blocks(void **state) {
    enum { SIDE = 2400 };
    double *values = malloc(sizeof *values * SIDE * SIDE);
    for (int j = 0; j < SIDE; j++)
        for (int i = 0; i < SIDE; i++) values[j * SIDE + i] = i + 2 * j + 1.5;
    write_map((NcMap){.type = NC_SHORT, .dims = {{"y", SIDE}, {"x", SIDE}}, .values = values});
    free(values);
    Gridded *gridded = open_map(grid_of(100, 100, 0));
    const double *cells = read_slice(gridded, 0);
    /* Storing the values as integers dropped the 0.5. */
    for (int j = 0; j < 100; j++)
        for (int i = 0; i < 100; i++)
            assert_near(cells[100 * j + i], 24 * (i + 2 * j + 1.5) - 0.5, 0);
    gridded_close(gridded);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_map_is_linear_between_uneven_points),
        scratch_test(attributes_take_precedence_over_names),
        scratch_test(depths_are_negated_for_a_grid_below_zero),
        scratch_test(an_array_without_coordinates_is_stretched),
        scratch_test(rounded_coordinates_still_hit_the_centres),
        scratch_test(an_extra_dimension_is_selected),
        scratch_test(degrees_become_metres),
        scratch_test(a_global_file_wraps_in_longitude),
        scratch_test(cells_beyond_the_file_need_outside),
        scratch_test(every_missing_value_convention_is_recognised),
        scratch_test(unsigned_bytes_are_unpacked),
        scratch_test(the_variable_must_be_named_unless_it_is_the_only_one),
        scratch_test(a_variable_may_share_the_name_of_a_dimension),
        scratch_test(grids_that_cannot_be_placed_are_refused_by_name),
        scratch_test(a_large_file_is_read_in_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
