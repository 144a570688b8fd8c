/* test_map_file.c: gaps, vectors and velocities of maps from files, through a scenario. */
#include "tests/io/input/gridded/arrays.h"
#undef assert_refused /* model.h defines the form for scenarios */
#include "tests/support/model.h"

#define SEA "[map.sea]\nfile = in.nc\n"

static void put_coast(void) {
    put("x", "x=3", VALUES(0, 3.2, 6), "");
    put("v", "x=3", VALUES(20, 20, NAN), "");
}

static void gaps_in_solids_do_not_matter(void **state) {
    put_coast();
    const Outcome *out =
        model_run(HEAD(0, "6") "solid = missing(sea)\n" SEA
                               "[map.log]\nvalue = 1 / sea\n[field.c]\ninitial = sea\n");
    assert_memory_equal(outcome_first(out, "c"), VALUES(20, 20, 20, 20, 20, 0), 6 * sizeof(double));
    assert_exactly(outcome_first(model_run_reference(HEAD(0, "6") "solid = x > 4\n" SEA
                                                                  "[field.c]\ninitial = sea\n"),
                                 "c")[3],
                   20);
    assert_refused(HEAD(0, "6") "solid = x < 1\n" SEA "[field.c]\ninitial = sea\n", "x = 5.5",
                   "`missing`");
}

static void a_rule_that_reads_missing_handles_the_gaps(void **state) {
    put_coast();
    const Outcome *out =
        model_run_reference(HEAD(0, "6") SEA "[field.c]\ninitial = if(missing(sea), 5, sea)\n");
    assert_exactly(outcome_first(out, "c")[5], 5);
    assert_refused(HEAD(0, "6") SEA
                   "[field.c]\ninitial = sea\n[telemetry]\nland = total(missing(sea))\n",
                   "`missing`");
    assert_refused(HEAD(0, "6") "[field.c]\nupdate = missing(c)\n", "'c' is not a map");
}

static void put_drying_current(void) {
    put("time", "time=3", VALUES(0, 2, 4), "");
    put("x", "x=3", VALUES(0.5, 1.5, 2.5), "");
    put("u", "time=3 x=3", VALUES(1, 1, NAN, 3, 3, NAN, 5, NAN, NAN), "");
    put("v", "time=3 x=3", VALUES(2, 2, NAN, 6, 6, NAN, 9, NAN, NAN), "");
}

#define CURRENT SEA "variable = u, v\n"

static void a_vector_and_its_gaps_change_with_time(void **state) {
    put_drying_current();
    const Outcome *out = model_run_on(
        PLATFORMS_EMULATED,
        (TestScenario){
            .text = HEAD(
                3, "3, 1") "solid = missing(sea)\n" CURRENT
                           "[field.c]\nupdate = if(missing(sea.u), -1, sea.u + 10 * sea.v)\n"});
    assert_memory_equal(outcome_last(out, "c"), VALUES(79, -1, 0), 3 * sizeof(double));
    assert_refused(HEAD(3, "3, 1") "solid = missing(sea)\n" CURRENT "[field.c]\nupdate = sea.u\n",
                   "x = 1.5", "t = 4");
    assert_refused(HEAD(1, "3, 1") CURRENT "[field.c]\nupdate = sea\n", "sea.u and sea.v");
}

#define DRIFT "boundary = open\n[field.c]\n[define]\ntotal = 0 - sea\n[wind]\n"

static void a_speed_is_not_taken_in_the_wrong_units(void **state) {
    put("lon", "lon=2", VALUES(-5, 5), "");
    put("v", "lon=2", VALUES(50, 50), "units=cm/s");
    assert_refused(HEAD(1, "2") DRIFT "u = total\n" SEA, "the grid is in degrees",
                   "`[grid] lonlat`");
    model_run_reference(HEAD(0, "2") DRIFT "u = sea / 11119500\n" SEA);
    assert_refused(HEAD(1, "2") "lonlat = 0, 0\n" DRIFT "u = sea\n" SEA, "cm/s", "units = m s-1");
    const Outcome *out =
        model_run_reference(HEAD(0, "2") "lonlat = 0, 0\n" DRIFT "u = sea\n" SEA
                                         "units = m/s\n[telemetry]\ngot = mean(wind.u)\n");
    assert_exactly(outcome_telemetry(out, "got"), 0.5);
    assert_refused(HEAD(1, "1, 2") "size = 1, 3e6\nlonlat = 0, 45\n" SEA "units = m/s\n"
                                   "[agents.buoy]\ncount = 1\nvelocity.x = sea\n",
                   "true metres", "[wind]");
}

static void one_component_of_a_turned_vector_is_no_wind(void **state) {
    put("XLONG", "south_north=2 west_east=2", VALUES(0, 1, -1, 0), "");
    put("XLAT", "south_north=2 west_east=2", VALUES(-1, 0, 0, 1), "");
    put("U10", "south_north=2 west_east=2", VALUES(1, 1, 1, 1), "");
    assert_refused(HEAD(1, "2, 2") "lonlat = 0, 0\n" DRIFT "u = sea\n" SEA, "45 degrees",
                   "variable = U, V");
    assert_refused(HEAD(1, "2, 2") "lonlat = 0, 0\n" DRIFT "speed = 1\nfrom = sea\n" SEA,
                   "through north");
}

static void terrain_is_not_taken_in_the_wrong_units(void **state) {
    put("v", "x=1", VALUES(150), "units=cm");
    const char *text =
        HEAD(0, "1, 1, 3") "lonlat = 0, 0\nsolid = z < sea\n[field.c]\ninitial = 1\n" SEA;
    assert_refused(text, "cm", "units = m");
    assert_memory_equal(outcome_first(model_run_reference("%sunits = m\n", text), "c"),
                        VALUES(0, 1, 1), 3 * sizeof(double));
}

static void files_in_different_lengths_are_refused(void **state) {
    put("x", "x=2", VALUES(0, 100), "units=km");
    put("v", "x=2", VALUES(0, 1), "");
    put_in("other.nc", "x", "x=2", VALUES(0, 1e5), "units=m");
    put_in("other.nc", "v", "x=2", VALUES(0, 1), "");
    assert_refused(HEAD(0, "2") SEA "[map.land]\nfile = other.nc\n", "km", "in.nc", "other.nc");
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        scratch_test(gaps_in_solids_do_not_matter),
        scratch_test(a_rule_that_reads_missing_handles_the_gaps),
        scratch_test(a_vector_and_its_gaps_change_with_time),
        scratch_test(a_speed_is_not_taken_in_the_wrong_units),
        scratch_test(one_component_of_a_turned_vector_is_no_wind),
        scratch_test(terrain_is_not_taken_in_the_wrong_units),
        scratch_test(files_in_different_lengths_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
