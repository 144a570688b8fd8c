/* test_polygons.c: GeoJSON and shapefiles, burnt into the model's grid. */
#include "io/input/gridded/gridded.h"
#include "tests/io/input/archive/archives.h"

#define RING(left, bottom, right, top)                                                             \
    "[[" #left "," #bottom "],[" #right "," #bottom "],[" #right "," #top "],[" #left "," #top     \
    "],[" #left "," #bottom "]]"
#define GEOMETRY(type, coordinates) "{\"type\":\"" type "\",\"coordinates\":[" coordinates "]}"
#define BOX(...) GEOMETRY("Polygon", RING(__VA_ARGS__))
#define FEATURE(properties, geometry)                                                              \
    "{\"type\":\"Feature\",\"properties\":{" properties "},\"geometry\":" geometry "}"
#define H(value) "\"h\":" #value

static const double METRES_PER_DEGREE = 6371000 * M_PI / 180;

/* Cells of size 1 from the origin. */
static ArchiveRequest grid_of(int nx, int ny, const char *variable) {
    return (ArchiveRequest){variable, .axes = 2, .cells = {nx, ny}, .spacing = {1, 1}};
}

static void write_features(const char *const *features, size_t count) {
    FILE *file = fopen("a.json", "w");
    for (size_t i = 0; i < count; i++)
        fprintf(file, "%s%s", i ? ",\n" : "{\"features\": [", features[i]);
    fputs("], \"type\": \"FeatureCollection\"}", file);
    fclose(file);
}

static void holes_parts_and_overlaps(void **state) {
#define PARTS "[" RING(0, 0, 3, 3) "," RING(1, 1, 2, 2) "],[" RING(2, 0, 4, 1) "]"
    const char *const features[] = {
        FEATURE(H(9), BOX(2, 2, 4, 3)),
        FEATURE(H(5), GEOMETRY("MultiPolygon", PARTS)),
        FEATURE("", GEOMETRY("Point", "3.5,1.5")),
        FEATURE("", "null"),
    };
    write_features(features, COUNT_OF(features));
    assert_data("a.json", grid_of(4, 3, "h"), 0, 5, 5, 5, 5, 5, NAN, 5, NAN, 5, 5, 9, 9);
    assert_data("a.json", grid_of(4, 2, NULL), 0, 1, 1, 1, 1, 1, NAN, 1, NAN);
}

static void a_centre_on_an_edge_belongs_to_one_side(void **state) {
#define LEFT FEATURE(H(2), BOX(0.05, 0.05, 0.35, 0.15))
#define RIGHT FEATURE(H(1), BOX(0.35, 0.05, 0.45, 0.15))
    scratch_write("a.json", "\xef\xbb\xbf" LEFT "\n\x1e" RIGHT);
    ArchiveRequest request = grid_of(5, 2, "H");
    request.spacing[0] = request.spacing[1] = 0.1;
    assert_data("a.json", request, 0, 2, 2, 2, 1, NAN, NAN, NAN, NAN, NAN, NAN);
}

static void values_may_be_text(void **state) {
    const char *const features[] = {
        FEATURE(H("12.5"), BOX(0, 0, 1, 1)),  FEATURE(H(" 7,5 m"), BOX(1, 0, 2, 1)),
        FEATURE(H("10 ft"), BOX(2, 0, 3, 1)), FEATURE(H("5'10\""), BOX(3, 0, 4, 1)),
        FEATURE(H(true), BOX(4, 0, 5, 1)),    FEATURE("\"name\":\"Town hall\"", BOX(5, 0, 6, 1)),
        FEATURE(H("3;4"), BOX(6, 0, 7, 1)),
    };
    write_features(features, COUNT_OF(features));
    assert_data("a.json", grid_of(5, 1, "h"), 1e-15, 12.5, 7.5, 3.048, 1.778, 1);
    ArchiveRequest request = grid_of(6, 1, "h");
    assert_refused("a.json", request, "feature 6 (Town hall) has no 'h'");
    request.has_missing = true;
    assert_data("a.json", request, 1e-15, 12.5, 7.5, 3.048, 1.778, 1, NAN);
    request.cells[0] = 7;
    assert_refused("a.json", request, "feature 7 has 'h' = \"3;4\"");
    assert_refused("a.json", grid_of(5, 1, "height"), "they have 'h', 'name'");
}

static void what_makes_no_map_is_refused(void **state) {
    const char *const cases[][2] = {
        {FEATURE(H(1), BOX(500, 0, 600, 1)), "x from 500 to 600"},
        {FEATURE(H(1), GEOMETRY("Polygon", RING(-9, -9, 9, 9) "," RING(-5, -5, 5, 5))),
         "none of its polygons"},
        {FEATURE(H(1), BOX(1.1, 1.1, 1.2, 1.2)), "too small"},
        {FEATURE(H(1), GEOMETRY("LineString", "[0,0],[1,1]")), "only points or lines"},
        {FEATURE(H(1), BOX(0, 0, 1, 1)) FEATURE(H(1), GEOMETRY("Point", "1,1")),
         "feature 2 has 'h', but is a point"},
        {FEATURE(H(1), GEOMETRY("Polygon", "[0,0]")), "geometry of feature 1"},
        {"{\"features\":[\n" FEATURE(H(1), BOX(0, 0, 1, 1)),
         "line 2 is not valid JSON, or the file is cut short"},
        {"{\"type\":\"Topology\"}", "not GeoJSON"},
        {"{\"crs\":{\"type\":\"link\",\"properties\":{\"href\":\"other.prj\"}}}",
         "follows no link"},
        {"{\"crs\":{\"type\":\"name\",\"properties\":{\"name\":\"+init=other:1\"}}}", "no code"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_write("a.json", cases[i][0]);
        assert_refused("a.json", grid_of(2, 2, "h"), cases[i][1]);
    }
}

/* The crossing test of Shimrat (1962). */
static bool holds(double (*ring)[2], int count, double x, double y) {
    bool is_inside = false;
    for (int i = 0, j = count - 1; i < count; j = i++)
        if ((ring[i][1] > y) != (ring[j][1] > y) && x < ring[i][0] + (y - ring[i][1]) *
                                                                         (ring[j][0] - ring[i][0]) /
                                                                         (ring[j][1] - ring[i][1]))
            is_inside = !is_inside;
    return is_inside;
}

static void write_ring(double (*ring)[2], int count) {
    FILE *file = fopen("a.json", "w");
    fputs("{\"type\":\"Polygon\",\"coordinates\":[[", file);
    for (int i = 0; i < count; i++)
        fprintf(file, "%s[%.17g,%.17g]", i ? "," : "", remainder(ring[i][0], 360), ring[i][1]);
    fputs("]]}", file);
    fclose(file);
}

/* Random rings round 180 east and 60 north, on a grid of 2,000 km, against a test of each cell. */
static void check_random_rings(Projection *projection, double x0, double y0) {
    enum { CELLS = 20, COUNT = 7 };
    ArchiveRequest request = {
        .axes = 2, {CELLS, CELLS}, {x0 - 1e6, y0 - 1e6}, {1e5, 1e5}, projection};
    for (uint64_t trial = 0, seed = 1; trial < 10; trial++) {
        double ring[COUNT][2], want[CELLS * CELLS];
        for (int i = 0; i < COUNT; i++) {
            ring[i][0] = test_between(&seed, 152, 208);
            ring[i][1] = test_between(&seed, 45, 75);
        }
        write_ring(ring, COUNT);
        for (int i = 0; i < CELLS * CELLS; i++) {
            int row = i / CELLS;
            double x = request.origin[0] + (i % CELLS + 0.5) * 1e5,
                   y = request.origin[1] + (row + 0.5) * 1e5;
            projection_to_lonlat(projection, 1, &x, &y);
            want[i] = holds(ring, COUNT, x < 0 ? x + 360 : x, y) ? 1 : NAN;
        }
        Archive archive = open_archive("a.json", request);
        check_array(&archive, NULL, 0, want, COUNT_OF(want));
        check_hyperslabs(&archive, trial);
        archive_close(&archive);
    }
    projection_close(projection);
}

static void polygons_cross_the_date_line(void **state) {
    Projection *projection = NULL;
    Diag diag;
    assert_ok(projection_local(&projection, NUMBERS(-179, 60), &diag), diag);
    check_random_rings(projection, 0, 0);
    assert_ok(projection_local(&projection, NUMBERS(0, 60), &diag), diag);
    check_random_rings(projection, 90 * METRES_PER_DEGREE, 0);
}

static void edges_bend_in_a_projection(void **state) {
    need_module();
    Projection *projection = NULL;
    Diag diag;
    assert_ok(projection_open(&projection, "EPSG:32660", &diag), diag);
    check_random_rings(projection, 6e5, 66e5);
    /* The cap north of 80 degrees is a disc with a radius of 1,086 km. */
    assert_ok(projection_open(&projection, "EPSG:3413", &diag), diag);
    scratch_write("a.json", BOX(-180, 80, 180, 90));
    ArchiveRequest request = {.axes = 2, {3, 3}, {-15e5, -15e5}, {1e6, 1e6}, projection};
    assert_data("a.json", request, 0, NAN, 1, NAN, 1, 1, 1, NAN, 1, NAN);
    projection_close(projection);
}

/* One square polygon, with its low corner at y = 0, whose HEIGHT is 12.5. */
static void write_shapefile(double x, double side) {
    static Buffer buffer;
    for (int is_index = 0; is_index < 2; is_index++) {
        memset(buffer.at, 0, 300);
        buffer.is_big_endian = true;
        put_at(&buffer, 0, 4, 9994);
        put_at(&buffer, 24, 4, is_index ? 54 : 118);
        put_at(&buffer, 100, 4, is_index ? 50 : 1);
        put_at(&buffer, 104, 4, 64);
        buffer.is_big_endian = false;
        const uint64_t words[][2] = {{28, 1000}, {32, 5}, {108, 5}, {144, 1}, {148, 5}};
        for (size_t i = 0; i < COUNT_OF(words); i++) put_at(&buffer, words[i][0], 4, words[i][1]);
        buffer.size = is_index ? 108 : 156;
        for (int i = 0; !is_index && i < 5; i++) {
            put_double(&buffer, x + side * (i == 2 || i == 3));
            put_double(&buffer, side * (i == 1 || i == 2));
        }
        save(&buffer, is_index ? "a.shx" : "a.shp");
    }
    const uint8_t header[65] = {3,   [4] = 1, [8] = 65, [10] = 5,   [32] = 'H', 'E', 'I',
                                'G', 'H',     'T',      [43] = 'N', [48] = 4,   1,   [64] = '\r'};
    put_bytes(&buffer, header, sizeof header);
    put_bytes(&buffer, " 12.5", 5);
    save(&buffer, "a.dbf");
}

static void a_shapefile_is_placed_by_its_prj(void **state) {
    need_module();
    write_shapefile(500000, 100);
    ArchiveRequest request = {"height", .axes = 2, {3, 1}, {499900, 0}, {100, 100}};
    assert_data("a.shp", request, 0, NAN, 12.5, NAN);
    Projection *projection = NULL;
    assert_true(projection_local(&projection, NUMBERS(9, 0), &(Diag){0}));
    request.projection = projection;
    request.origin[0] = -200;
    assert_refused("a.shp", request, "states no projection");
    scratch_write("a.prj", UTM_32_PRJ);
    assert_data("a.shp", request, 0, NAN, NAN, 12.5);
    scratch_write("a.json",
                  "{\"type\":\"Polygon\",\"coordinates\":[" RING(
                      499900, 0, 500000, 100) "],"
                                              "\"crs\":{\"type\":\"name\",\"properties\":{\"name\":"
                                              "\"urn:ogc:def:crs:EPSG::32632\"}}}");
    request.variable = NULL;
    assert_data("a.json", request, 0, NAN, 1, NAN);
    assert_int_equal(truncate("a.shp", 200), 0);
    assert_refused("a.shp", request, "cut short");
    assert_int_equal(unlink("a.shx"), 0);
    assert_refused("a.shp", request, ".shx file");
    projection_close(projection);
}

static void a_shapefile_that_may_be_in_degrees_needs_a_prj(void **state) {
    need_module();
    write_shapefile(-20, 10);
    const double longitudes[] = {-15, 345, 9};
    for (size_t i = 0; i < COUNT_OF(longitudes); i++) {
        Projection *projection = NULL;
        assert_true(projection_local(&projection, NUMBERS(longitudes[i], 5), &(Diag){0}));
        ArchiveRequest request = {.axes = 2, {2, 1}, {-20, 0}, {10, 10}, projection};
        if (i < 2) assert_refused("a.shp", request, "no .prj file");
        else assert_data("a.shp", request, 0, 1, NAN);
        projection_close(projection);
    }
}

static void a_shapefile_has_the_encoding_of_its_cpg(void **state) {
    need_module();
    write_shapefile(500000, 100);
    FILE *table = fopen("a.dbf", "r+");
    assert_non_null(table);
    assert_false(fseek(table, 33, SEEK_SET) || fputc(0xf6, table) == EOF || fclose(table));
    scratch_write("a.cpg", "1252");
    ArchiveRequest request = {"H\u00f6IGHT", .axes = 2, {2, 1}, {499900, 0}, {100, 100}};
    assert_data("a.shp", request, 0, NAN, 12.5);
}

static void a_map_is_0_outside_and_may_be_a_mean(void **state) {
    scratch_write("a.json", FEATURE(H(8), BOX(0, 0, 1.25, 1.75)));
    const double want[2][6] = {{8, 0, 0, 8, 0, 0}, {8, 2, 0, 6, 1.5, 0}};
    for (int is_mean = 0; is_mean < 2; is_mean++) {
        GriddedRequest request = {
            .path = "a.json", .variable = "h", .axes = 2, .cells = {3, 2}, .spacing = {1, 1, 1}};
        if (is_mean) request.between = BETWEEN_MEAN;
        Gridded *gridded = NULL;
        Diag diag;
        assert_ok(gridded_open(&gridded, &request, &diag), diag);
        const double *cells = gridded_read(gridded, 0, 0, &diag);
        assert_ok(cells, diag);
        for (int i = 0; cells && i < 6; i++) assert_near(cells[i], want[is_mean][i], 1e-12);
        gridded_close(gridded);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(holes_parts_and_overlaps),
        scratch_test(a_centre_on_an_edge_belongs_to_one_side),
        scratch_test(values_may_be_text),
        scratch_test(what_makes_no_map_is_refused),
        scratch_test(polygons_cross_the_date_line),
        scratch_test(edges_bend_in_a_projection),
        scratch_test(a_shapefile_is_placed_by_its_prj),
        scratch_test(a_shapefile_that_may_be_in_degrees_needs_a_prj),
        scratch_test(a_shapefile_has_the_encoding_of_its_cpg),
        scratch_test(a_map_is_0_outside_and_may_be_a_mean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
