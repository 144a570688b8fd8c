/* test_ascii_grid.c: ESRI's ASCII grids, and the sidecars of any file. */
#include "io/input/file_set.h"
#include "tests/io/input/archive/archives.h"

#define HEADER "ncols 2\nnrows 2\nxllcorner 100\nyllcorner 200\ncellsize 10\n"

static void every_way_of_saving_gives_the_same_grid(void **state) {
    const char *const texts[] = {
        HEADER "NODATA_value -9999\n-9999 0.1234567890123456\n3 4\n",
        HEADER "nan 0.1234567890123456 3\n4",
        HEADER "NODATA_value -3.40282346639e+038\n-3.402823e+038 1.234567890123456E-1\n3 4\n\x1a",
        "\xef\xbb\xbfNROWS\t2\r\nNCOLS\t2\r\nXLLCENTER 105,0\r\nYLLCORNER 200\r\nDX 10\r\nDY 10\r\n"
        "nodata_value -9999,0\r\n -9999 0,1234567890123456\r\n 3,000 4\r\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        scratch_write("dem.txt", texts[i]);
        Archive archive = open_archive("dem.txt", REQUEST(0));
        assert_array(&archive, NULL, 0, NAN, 0.1234567890123456, 3, 4);
        assert_array(&archive, "x", 0, 105, 115);
        assert_array(&archive, "y", 0, 215, 205);
        assert_null(archive_attribute(array_named(&archive, "x"), "units"));
        assert_true(archive.is_raster);
        archive_close(&archive);
    }
}

static void a_large_grid_is_read_in_any_parts(void **state) {
    FILE *file = fopen("dem.asc", "w");
    fputs("ncols 150\nnrows 70\nxllcorner 0\nyllcorner 0\ncellsize 1\n", file);
    static double want[150 * 70];
    for (int i = 0; i < 150 * 70; i++) fprintf(file, "%g%c", want[i] = i / 2.0, i % 8 ? ' ' : '\n');
    fclose(file);
    Archive archive = open_archive("dem.asc", REQUEST(0));
    check_array(&archive, NULL, 0, want, COUNT_OF(want));
    check_hyperslabs(&archive, 1);
    archive_close(&archive);
}

static void a_damaged_grid_is_refused(void **state) {
    const char *const cases[][2] = {{HEADER "1 2\n3", "3 values"},
                                    {HEADER "1 2 0\n3 4 0", "6 values"},
                                    {HEADER "1 2\n3 x", "row 2 has 'x' in column 2"},
                                    {"ncols 1\nnrows 1\ncellsize 1\n5", "xllcorner"},
                                    {"ncols two\n", "'two'"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_write("dem.asc", cases[i][0]);
        assert_refused("dem.asc", REQUEST(0), cases[i][1]);
    }
}

static void a_prj_file_gives_the_projection(void **state) {
    need_module();
    scratch_write("real.asc", HEADER "1 2 3 4");
    assert_int_equal(symlink("real.asc", "dem.asc"), 0);
    const char *const texts[] = {UTM_32_PRJ,
                                 "Projection UTM\r\nZone 32\r\nDatum WGS84\r\nUnits METERS\r\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        scratch_write("dem.prj", texts[i]);
        Archive archive = open_archive("dem.asc", REQUEST(0));
        assert_attribute(&archive, NULL, "grid_mapping", "crs");
        assert_attribute(&archive, "crs", "crs_wkt", "Transverse Mercator");
        assert_attribute(&archive, "x", "units", "m");
        archive_close(&archive);
    }
    scratch_write("dem.prj", "no projection");
    assert_refused("dem.asc", REQUEST(0), ".prj file");
    scratch_write("dem.prj", "PROJCS[\"a\",EXTENSION[\"PROJ4\",\"+in\nit=other.txt:1\"]]");
    assert_refused("dem.asc", REQUEST(0), "names a file");
}

static void degrees_are_recognised_by_where_the_grid_lies(void **state) {
    scratch_write("dem.asc", "ncols 1\nnrows 1\nxllcorner 9\nyllcorner 44\ncellsize 2\n7");
    Projection *projection = NULL;
    assert_true(projection_local(&projection, NUMBERS(10, 45), &(Diag){0}));
    for (int is_far = 0; is_far < 2; is_far++) {
        Archive archive =
            open_archive("dem.asc", REQUEST(.cells = {1, 1}, .origin = {9 + 500 * is_far, 44},
                                            .spacing = {2, 2}, .projection = projection));
        assert_string_equal(archive_attribute_text(array_named(&archive, "x"), "units"),
                            is_far ? "degrees_east" : "");
        archive_close(&archive);
    }
    projection_close(projection);
}

static void sidecars_are_inputs(void **state) {
    const char *const names[] = {"a.tif",     "a.tfw", "a.PRJ", "a.tif.aux.xml",
                                 "a.tif.msk", "a.shx", "a.dbf"};
    for (size_t i = 0; i < COUNT_OF(names); i++) scratch_write(names[i], "");
    scratch_write("a.nc", "");
    FileSet set = {0};
    Diag diag;
    assert_ok(file_set_add(&set, "", "*.tif", &diag), diag);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_false(file_set_check_overwrite(&set, names[i], &diag));
    assert_true(file_set_check_overwrite(&set, "a.nc", &diag));
    file_set_free(&set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(every_way_of_saving_gives_the_same_grid),
        scratch_test(a_large_grid_is_read_in_any_parts),
        scratch_test(a_damaged_grid_is_refused),
        scratch_test(a_prj_file_gives_the_projection),
        scratch_test(degrees_are_recognised_by_where_the_grid_lies),
        scratch_test(sidecars_are_inputs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
