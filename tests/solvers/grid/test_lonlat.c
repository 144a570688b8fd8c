/* test_lonlat.c: grids on Earth: degrees in expressions, keys and tables, and true winds. */
#include "tests/support/geo.h"
#include "tests/support/model.h"
#include "tests/support/scratch.h"

static const double R = 6371e3, RADIANS = M_PI / 180;
static const double CENTIMETRE = 0.01 / 111e3; /* in degrees */

#define DOUBLE_HEAD(steps) "[run]\ndt = 1\nsteps = " #steps "\nprecision = double\n[grid]\n"
#define POLAR "crs = +proj=stere +lat_0=90 +R=6371000\n"
#define DATE_LINE HEAD(1, "20, 20") "size = 2e5\nlonlat = 179.5, 60\n"

static void lon_and_lat_follow_a_polar_map_anywhere(void **state) {
    skip_without_geo();
    uint64_t seed = 3;
    for (int trial = 0; trial < 6; trial++) {
        double size = pow(10, test_between(&seed, 2, 6.7)),
               origin[2] = {size * test_between(&seed, -1.2, 0.2),
                            size * test_between(&seed, -1.2, 0.2)};
        const Outcome *out = model_run_reference(
            DOUBLE_HEAD(0) "cells = 4, 4\nsize = %.17g\norigin = %.17g, %.17g\n" POLAR
                           "[agents.p]\ncount = 20\nstate.px = x\nstate.py = y\nstate.a = "
                           "lon\nstate.b = lat\n",
            size, origin[0], origin[1]);
        for (int i = 0; i < 20; i++) {
            double x = outcome_agents(out, "p", "px")[i], y = outcome_agents(out, "p", "py")[i],
                   lat = 90 - 2 * atan(hypot(x, y) / (2 * R)) / RADIANS,
                   east = remainder(outcome_agents(out, "p", "a")[i] - atan2(x, -y) / RADIANS, 360);
            assert_near(outcome_agents(out, "p", "b")[i], lat, CENTIMETRE);
            assert_near(east * cos(lat * RADIANS), 0, CENTIMETRE);
        }
    }
}

static void degrees_keep_their_digits_and_bits_in_single_precision(void **state) {
    skip_without_geo();
    const Outcome *out = model_run_on(
        PLATFORMS_TILES,
        (TestScenario){.text =
                           HEAD(0, "4, 4") "origin = 16679239, 0\ncrs = +proj=merc +R=6371000\n"
                                           "[field.c]\ninitial = (lon - 150) * 1e5 + (lat > 0)\n"});
    assert_near(outcome_first(out, "c")[0], (16679239.5 / R / RADIANS - 150) * 1e5 + 1, 0.01);
}

static void keys_and_tables_place_things_across_the_date_line(void **state) {
    scratch_write("points.csv", "Latitude,LON (deg),q\n60.5,179.75,1\n60.5,-179.75,3\n");
    static const char *const GRIDS[] = {"lonlat = 179.5, 60\n", "lonlat = -180.5, 60\n",
                                        "crs = +proj=aeqd +lon_0=179.5 +lat_0=60 +R=6371000\n"};
    for (size_t i = 0; i < COUNT_OF(GRIDS); i++) {
        if (strstr(GRIDS[i], "crs")) skip_without_geo();
        const Outcome *out = model_run_reference(
            DOUBLE_HEAD(
                1) "cells = 40, 40\nsize = 8e4\n%s"
                   "[agents.p]\nfile = points.csv\n"
                   "[agents.k]\ncount = 1\nposition.lon = -179.5\nposition.lat = 60.25\n"
                   "[field.c]\n[source.s]\nfield = c\nfile = points.csv\nrate = q\n"
                   "[field.d]\n[source.m]\nfield = d\nposition.lon = 180 + t / 5\nposition.lat = "
                   "60.5\nrate = 1\n"
                   "[telemetry]\np_at = mean(p, lon %% 360)\nk_at = mean(k, lon %% 360 + lat)\n"
                   "c_at = total(c * (lon %% 360)) / 4\nd_at = total(d * (lon %% 360))\n",
            GRIDS[i]);
        assert_near(outcome_telemetry(out, "p_at"), 180, 3 * CENTIMETRE);
        assert_near(outcome_telemetry(out, "k_at"), 180.5 + 60.25, 6 * CENTIMETRE);
        /* A source is shared among cells, across which the longitude is not quite linear. */
        assert_near(outcome_telemetry(out, "c_at"), 180.125, 1e-4);
        assert_near(outcome_telemetry(out, "d_at"), 180.1, 1e-4);
    }
}

static void a_users_own_names_hide_them(void **state) {
    scratch_write("points.csv", "lon,lat\n7,8\n");
    const Outcome *out = model_run_reference(
        DATE_LINE
        "[parameters]\nlat = 3\n[field.c]\ninitial = lat\n"
        "[agents.p]\nfile = points.csv\nstate.lon = 0\nposition.x = 1e4 * lon\nposition.y = 0\n");
    assert_exactly(outcome_first(out, "c")[0], 3);
    assert_exactly(outcome_agents(out, "p", "lon")[0], 7);
}

static void drift_is_true_under_lonlat(void **state) {
    const Outcome *out = model_run(
        "[run]\ndt = 3600\nsteps = 24\n[grid]\ncells = 6, 6\nsize = 3e6\nlonlat = 0, 45\n"
        "boundary = open\n[wind]\nu = 10\n"
        "[agents.p]\ncount = 1\nposition.lon = 1\nposition.lat = 70\nvelocity.x = wind.u\n"
        "[telemetry]\nreached = mean(p, lon)\n");
    assert_near(outcome_telemetry(out, "reached"), 1 + 864e3 / (R * cos(70 * RADIANS)) / RADIANS,
                1e-4);
}

static void a_field_drifts_at_the_true_speed_and_keeps_its_amount(void **state) {
    const Outcome *out = model_run_reference(
        "[run]\ndt = 5000\nsteps = 4\nprecision = double\n[grid]\ncells = 40, 2\nsize = 8e5, 6e5\n"
        "lonlat = 0, 45\nboundary.x = periodic\n[wind]\nu = 10\n"
        "[field.c]\ninitial = (y > 3e5) * exp(-((x - 3e5) / 6e4)^2)\n"
        "[telemetry]\namount = total(c)\ncentre = total(c * x) / total(c)\n");
    double scale = cos(M_PI / 4) / cos(M_PI / 4 + 4.5e5 / R), amount = sqrt(M_PI) * 6e4 * 3e5;
    assert_near(outcome_telemetry(out, "centre"), 3e5 + 2e5 * scale, 100); /* 0.5% of a cell */
    assert_near(outcome_telemetry(out, "amount"), amount, 1e-9 * amount);
}

/* The sinusoidal map is sheared, and Mercator's is twice too large here. */
static void a_wind_from_a_bearing_is_true_in_any_crs(void **state) {
    skip_without_geo();
    static const char *const GRIDS[] = {"sinu\norigin = 2e6, 6.4e6", "merc\norigin = 4.2e6, 8.2e6",
                                        "stere +lat_0=90\norigin = 2e6, -2.9e6",
                                        "tmerc +lon_0=38\norigin = 0, 6.5e6"};
    for (size_t i = 0; i < COUNT_OF(GRIDS); i++) {
        const Outcome *out = model_run_reference(
            DOUBLE_HEAD(1) "cells = 4, 4\nsize = 4e5\nboundary = open\ncrs = +R=6371000 +proj=%s\n"
                           "[wind]\nspeed = 100\nfrom = 240\n"
                           "[agents.p]\ncount = 1\nposition.lon = 40\nposition.lat = 60\n"
                           "velocity.x = wind.u\nvelocity.y = wind.v\n"
                           "[telemetry]\neast = mean(p, lon - 40)\nnorth = mean(p, lat - 60)\n",
            GRIDS[i]);
        /* The last is within 0.5% of true, and is not scaled. */
        assert_near(outcome_telemetry(out, "east") * RADIANS * R / 2, 50 * sqrt(3), 0.05);
        assert_near(outcome_telemetry(out, "north") * RADIANS * R, 50, 0.05);
    }
}

#define WIDE HEAD(1, "6, 6") "size = 3e6\nlonlat = 0, 45\nboundary = open\n"

static void a_field_that_moves_needs_cells_near_their_true_size(void **state) {
    assert_refused(WIDE "[wind]\nv = 1\n[field.c]\n", "s.ini:7: ", "'c' moves", "`crs`");
    assert_refused(WIDE "[field.c]\ndiffusion = 1\n", "'c' moves");
    model_run_reference(WIDE "[field.c]\ndecay = 1\n");
    assert_contains(model_run_reference(WIDE "[agents.p]\ncount = 1\nvelocity.x = 1\n")->warnings,
                    "only [wind] is scaled");
    skip_without_geo();
    assert_refused(HEAD(1, "2, 2") "origin = 0, 8e6\ncrs = EPSG:3857\n[field.c]\ndiffusion = 1\n",
                   "'c' moves", "suits this place");
}

static void bad_positions_are_refused(void **state) {
    scratch_write("points.csv", "lon,lat\n179.9,60.1\n60.1,179.9\n");
    assert_refused(HEAD(1, "2") "[field.c]\ninitial = lat\n", "`lonlat` or `crs`");
    assert_refused(HEAD(1, "2, 2") "[agents.p]\nfile = points.csv\n", "`lonlat` or `crs`");
    assert_refused(DATE_LINE "[agents.p]\ncount = 1\nposition.x = 1\nposition.lon = 1\n",
                   "not both");
    assert_refused(DATE_LINE "[agents.p]\nfile = points.csv\n",
                   "points.csv:3: ", "latitudes 60 to");
    assert_refused(DATE_LINE "[field.c]\n[source.s]\nfield = c\nfile = points.csv\nrate = 1\n",
                   "points.csv:3: ", "longitudes 179.5 to");
    skip_without_geo();
    assert_refused(HEAD(1, "2, 2") POLAR "[agents.p]\ncount = 1\nposition.lat = 90\n", "together");
    assert_refused(HEAD(1, "2, 2") "crs = EPSG:32632\n[field.c]\n[source.s]\nfield = c\n"
                                   "position.lon = -100\nposition.lat = 40\nrate = 1\n",
                   "off the grid");
}

static void a_crs_that_is_not_in_metres_is_refused(void **state) {
    assert_refused(DATE_LINE POLAR "[field.c]\n", "not both");
    skip_without_geo();
    assert_refused(HEAD(1, "2") "crs = EPSG:4326\n[field.c]\n", "s.ini:6: ", "in degrees");
    assert_refused(HEAD(1, "2") "crs = EPSG:2263\n[field.c]\n", "0.304801 m");
    assert_refused(HEAD(1, "2") "crs = EPSG:5513\norigin = 1e6\n[field.c]\n", "mirror");
    assert_refused(HEAD(1, "2, 2") "crs = +proj=ortho\nsize = 6e6\n[field.c]\ninitial = lon\n",
                   "edge");
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lon_and_lat_follow_a_polar_map_anywhere),
        cmocka_unit_test(degrees_keep_their_digits_and_bits_in_single_precision),
        scratch_test(keys_and_tables_place_things_across_the_date_line),
        scratch_test(a_users_own_names_hide_them),
        cmocka_unit_test(drift_is_true_under_lonlat),
        cmocka_unit_test(a_field_drifts_at_the_true_speed_and_keeps_its_amount),
        cmocka_unit_test(a_wind_from_a_bearing_is_true_in_any_crs),
        cmocka_unit_test(a_field_that_moves_needs_cells_near_their_true_size),
        scratch_test(bad_positions_are_refused),
        cmocka_unit_test(a_crs_that_is_not_in_metres_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
