/* test_projection.c: projections against closed forms, and definitions that must open no file. */
#include "io/geo/tangent.h"
#include "io/util/list.h"
#include "tests/support/geo.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <unistd.h>

static const double RADIANS = M_PI / 180;

static Projection *opened(const char *definition) {
    Projection *projection = NULL;
    Diag diag;
    skip_without_geo();
    assert_ok(projection_open(&projection, definition, &diag), diag);
    return projection;
}

static void assert_refused(const char *definition, const char *word) {
    Projection *projection = NULL;
    Diag diag;
    assert_false(projection_open(&projection, definition, &diag));
    assert_int_equal(diag.kind, DIAG_BAD_INPUT);
    assert_contains(diag.message, word);
}

static void a_local_projection_is_linear_and_crosses_the_date_line(void **state) {
    Projection *projection = NULL;
    Diag diag;
    assert_ok(projection_local(&projection, (double[]){179, 60}, &diag), diag);
    double x[] = {-179, 0}, y[] = {61, 91}, degree = 6371e3 * RADIANS;
    projection_from_lonlat(projection, 2, x, y);
    assert_near(x[0], degree, 1e-6);
    assert_near(y[0], degree, 1e-6);
    assert_true(isnan(x[1]) && isnan(y[1]));
    projection_to_lonlat(projection, 1, x, y);
    assert_near(x[0], 181, 1e-12);
    Tangent tangent = tangent_at(projection, 0, 10 * degree);
    assert_near(tangent_length_error(&tangent), 1 - cos(70 * RADIANS) / 0.5, 1e-8);
    projection_close(projection);
}

static void proj_reads_a_local_projections_wkt_as_the_same_map(void **state) {
    uint64_t seed = 1;
    for (int i = 0; i < 5; i++) {
        Projection *local = NULL;
        Diag diag;
        double origin[] = {test_between(&seed, -170, 170), test_between(&seed, -70, 70)};
        skip_without_geo();
        assert_ok(projection_local(&local, origin, &diag), diag);
        Projection *read = opened(projection_describe(local)->wkt);
        double x[] = {2e5, 2e5}, y[] = {-3e5, -3e5};
        projection_to_lonlat(local, 1, x, y);
        projection_to_lonlat(read, 1, x + 1, y + 1);
        assert_near(x[1], x[0], 1e-10);
        assert_near(y[1], y[0], 1e-10);
        projection_close(read);
        projection_close(local);
    }
}

static void a_sphere_keeps_its_latitudes_and_a_copy_is_the_same(void **state) {
    Projection *first = opened("+proj=merc +R=6370000 +towgs84=0,0,0 +units=km"), *copy = NULL;
    Diag diag;
    assert_ok(projection_copy(&copy, first, &diag), diag);
    assert_true(projection_is_same(first, copy));
    projection_close(first);
    double x = 10, y = 45;
    projection_from_lonlat(copy, 1, &x, &y);
    assert_exactly(projection_unit(copy), 1000);
    assert_near(x, 6370 * 10 * RADIANS, 1e-9);
    assert_near(y, 6370 * asinh(1), 1e-9);
    projection_close(copy);
}

static void x_is_the_easting_whatever_the_order_of_the_axes(void **state) {
    Projection *europe = opened("EPSG:3035"), *degrees = opened("EPSG:4326"),
               *utm = opened("+init=epsg:32632"), *code = opened("EPSG:32632+5773");
    double x = 5, y = 50; /* the example in EPSG's Guidance Note 7-2 */
    projection_from_lonlat(degrees, 1, &x, &y);
    projection_from_lonlat(europe, 1, &x, &y);
    assert_near(x, 3962799.45, 0.01);
    assert_near(y, 2999718.85, 0.01);
    assert_true(projection_is_geographic(degrees) && !projection_is_geographic(europe));
    assert_true(projection_is_same(utm, code) && !projection_is_same(utm, europe));
    Projection *all[] = {europe, degrees, utm, code};
    for (size_t i = 0; i < COUNT_OF(all); i++) projection_close(all[i]);
}

static void what_is_no_map_is_refused(void **state) {
    skip_without_geo();
    assert_refused("EPSG:99999", "does not know");
    assert_refused("Amersfoort / RD", "does not know");
    assert_refused("EPSG:4978", "no map");
}

static void a_definition_that_names_a_file_is_refused(void **state) {
    static const char *const DEFINITIONS[] = {
        "+proj=merc +nadgrids=/tmp/grid.gsb",
        "+proj=merc +nadgrids=@null,grid.gsb",
        "+proj=merc +geoidgrids ; = grid.gtx",
        "+init=./file:1",
        "+init=epsg:1/../file:1",
        "+proj=pipeline +step +proj=tinshift +file=a.json",
        "+proj=defmodel +model=a.json",
        "BOUNDCRS[ABRIDGEDTRANSFORMATION[\"a\",parameterfile (\"b\",\"grid.gsb\")]]",
        "GEOGCS[\"a\",DATUM[\"b\",EXTENSION[\"PROJ4_GRIDS\",\"grid.gsb\"]]]",
        "PROJCRS[\"a\",REMARK[\"PROJ CRS string: +init=./file:1\"]]"};
    projection_close(opened("+proj=merc +R=6378137 +nadgrids=@null"));
    for (size_t i = 0; i < COUNT_OF(DEFINITIONS); i++)
        assert_refused(DEFINITIONS[i], "names a file");
}

/* With its network on, PROJ would fetch the British correction grid. The server never answers, so
   a request would also hang the test. */
static void no_setting_turns_the_network_on(void **state) {
    skip_without_geo();
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int server = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    assert_false(bind(server, (void *)&address, size) || listen(server, 1) ||
                 getsockname(server, (void *)&address, &size));
    char url[64];
    snprintf(url, sizeof url, "http://127.0.0.1:%d", ntohs(address.sin_port));
    setenv("PROJ_NETWORK_ENDPOINT", url, 1);
    setenv("PROJ_NETWORK", "ON", 1);
    Projection *britain = opened("EPSG:27700");
    double x = 400000, y = 300000;
    projection_to_lonlat(britain, 1, &x, &y);
    assert_near(x, -2, 0.002); /* its central meridian, and a shift of 100 m */
    assert_int_equal(accept(server, NULL, NULL), -1);
    projection_close(britain);
    close(server);
    unsetenv("PROJ_NETWORK");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_setting_turns_the_network_on), /* first: PROJ may keep its settings */
        cmocka_unit_test(a_local_projection_is_linear_and_crosses_the_date_line),
        cmocka_unit_test(proj_reads_a_local_projections_wkt_as_the_same_map),
        cmocka_unit_test(a_sphere_keeps_its_latitudes_and_a_copy_is_the_same),
        cmocka_unit_test(x_is_the_easting_whatever_the_order_of_the_axes),
        cmocka_unit_test(what_is_no_map_is_refused),
        cmocka_unit_test(a_definition_that_names_a_file_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
