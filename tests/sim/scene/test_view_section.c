/* test_view_section.c: [view] has no effect on results, and invalid keys are refused. */
#include "tests/support/model.h"

#define MEADOW(cells)                                                                              \
    HEAD(2, cells)                                                                                 \
    "[field.fog]\ninitial = uniform()\n[agents.ant]\ncount = 5\ndiffusion = 1\n"                   \
    "state.age = normal()\n[agents.bee]\ncount = 1\nstate.load = 0\n[view]\n"

static void a_view_does_not_change_the_digest(void **state) {
    const char *viewed = MEADOW("4, 3, 2") "field = fog\nagents = ant.age\nrange = -pi, pi\n"
                                           "mode = volume\ncolor.bee = ffaa00\nlimits.z = 0, 1\n";
    assert_int_equal(
        model_run_on(PLATFORMS_REFERENCE, (TestScenario){.text = viewed})->digest,
        model_run_on(PLATFORMS_REFERENCE, (TestScenario){.text = MEADOW("4, 3, 2")})->digest);
}

static void an_invalid_view_is_refused(void **state) {
    static const char *const INVALID[][2] = {{"colourmap = magma", "did you mean 'colormap'?"},
                                             {"colormap = jet", "one of: viridis"},
                                             {"field = fogg", "did you mean 'fog'?"},
                                             {"agents = wasp", "choose from ant, bee"},
                                             {"agents = ant.size", "no state 'size'"},
                                             {"agents = ant, ant", "twice"},
                                             {"agents = ant.age, bee.load", "only one kind"},
                                             {"color.wasp = red", "no kind of agent 'wasp'"},
                                             {"color.ant = reed", "did you mean 'red'?"},
                                             {"telemetry = level", "no telemetry 'level'"},
                                             {"range = 1", "range = 0, 10"},
                                             {"range = 2, 1", "must rise"},
                                             {"range = 0, fog", "numbers or parameters"},
                                             {"range = 0, 1\nscale = log", "above 0"},
                                             {"slice = y, 3.5", "y goes from 0 to 3"},
                                             {"limits.x = 5, 6", "x goes from 0 to 4"},
                                             {"contours = fog", "contours.field"},
                                             {"contours.field = fogg", "did you mean 'fog'?"},
                                             {"basemap = town.png", "no such file"},
                                             {"basemap = town.jpg", "save this one as PNG"},
                                             {"under = fog", "write basemap"},
                                             {"basemap.extent = 0, 1, 1, 0", "low and high y"},
                                             {"opacity = 2", "0 to 1"},
                                             {"classes = 1: a, 1: b", "different values"},
                                             {"radius.ant = 1 + age", "a multiple"},
                                             {"radius.ant = 0", "above 0"},
                                             {"tracks = wasp", "choose from ant, bee"},
                                             {"tracks.count = 1e9", "1 to 10000"},
                                             {"angles = 0, 91", "-90 to 90"}};
    for (size_t i = 0; i < COUNT_OF(INVALID); i++)
        assert_refused(pooled_format(MEADOW("4, 3, 2") "%s\n", INVALID[i][0]),
                       "s.ini:16: ", INVALID[i][1]);
    assert_refused(MEADOW("4, 3") "mode = sum\n", "s.ini:16: ", "three axes");
    assert_refused(MEADOW("4, 3") "limits.z = 0, 1\n", "s.ini:16: ", "no z axis");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_view_does_not_change_the_digest),
                                       cmocka_unit_test(an_invalid_view_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
