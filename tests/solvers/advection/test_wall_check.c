/* test_wall_check.c: a wind through a face that no boundary key covers. */
#include "tests/support/model.h"

#define FIELD "[field.c]\n"
#define DRIFTER "[agents.a]\ncount = 1\n"

static const Outcome *try_reference(const char *grid, const char *rest) {
    return model_try(PLATFORMS_REFERENCE,
                     (TestScenario){.text = pooled_format(HEAD(3, "%s") "%s", grid, rest)});
}

static void expect_refused(const char *grid, const char *rest, const char *face) {
    outcome_expect(try_reference(grid, rest), DIAG_BAD_INPUT,
                   WORDS(pooled_format("write boundary.%s = open", face), "noflux"));
}

static void expect_accepted(const char *grid, const char *rest) {
    assert_string_equal(try_reference(grid, rest)->diag.message, "");
}

static void a_field_of_any_scheme_needs_a_key(void **state) {
    assert_refused(HEAD(1, "8") "[wind]\nu = 1\n" FIELD, "s.ini:7: ", "the face x_min");
    expect_refused("8", "[wind]\nu = x\n" FIELD "advection = cubic\n", "x_max");
    expect_refused("8, 4", "[wind]\nv = 4 - y\n" FIELD "advection = linear\n", "y_min");
    expect_refused("8, 1", "[wind]\nv = 1\n" FIELD, "y_min");
    expect_refused("6, 5, 9", "[wind]\nw = z * (x > 5 and y < 1)\n" FIELD, "z_max");
    expect_accepted("8", "[wind]\nu = 1\n" FIELD "advection = none\nreaction = wind.u\n");
    expect_accepted("8", FIELD "velocity.x = 1\n");
}

static void any_key_of_the_grid_or_of_each_field_covers_a_face(void **state) {
    expect_accepted("8\nboundary = noflux", "[wind]\nu = 1\n" FIELD);
    expect_accepted("8, 8\nboundary.x = periodic", "[wind]\nu = 1\n" FIELD);
    expect_accepted("8\nboundary.x_min = fixed(1)",
                    "[wind]\nu = 1\n" FIELD "boundary.x_max = open\n");
    expect_refused("8\nboundary.x_min = open", "[wind]\nu = 1\n" FIELD, "x_max");
    expect_refused("8", "[wind]\nu = 1\n" FIELD "boundary = open\n[field.d]\n", "x_min");
}

static void solid_cells_on_a_face_do_not_count(void **state) {
    const char *rest = "[wind]\nv = x < 3\n" FIELD;
    expect_accepted("8, 8\nsolid = x < 3 and abs(y - 4) > 3", rest);
    expect_refused("8, 8\nsolid = x < 3 and y < 1", rest, "y_max");
}

static void agents_need_a_key_along_the_axes_where_they_drift_with_the_wind(void **state) {
    expect_refused("8", "[wind]\nu = 1\n" DRIFTER "let.u = wind.u\nvelocity.x = u\n", "x_min");
    expect_refused("8", "[wind]\nu = 1\n" DRIFTER "next.x = x + wind.u\nboundary.x_min = stick\n",
                   "x_max");
    expect_refused("8",
                   "[wind]\nu = 1\n" DRIFTER "state.u = 0\nnext.u = wind.u\nvelocity.x = next.u\n",
                   "x_min");
    expect_accepted("8, 8",
                    "[wind]\nu = 1\nv = 1\n" DRIFTER "velocity.x = wind.u\nboundary.x = bounce\n");
    expect_accepted("8", "[wind]\nu = 1\n" DRIFTER "velocity.x = 1\ndie = wind.u > 2\n");
}

static void rounding_does_not_count_but_a_slow_wind_does(void **state) {
    expect_accepted("100000", "[wind]\nu = sin(pi * x / 1e5) * cos(t)\n" FIELD);
    expect_accepted("64", "[wind]\nu = sin(pi * x / 64) + sin(pi * x / 32) / 2\n" FIELD);
    expect_accepted("50\norigin = 5000", "[wind]\nu = sin(pi * x / 10)\n" FIELD);
    expect_accepted("8, 8\nboundary.x = open",
                    "[wind]\nu = sin(1.5 * pi)\nv = cos(1.5 * pi)\n" FIELD);
    expect_refused("8", "[wind]\nu = 1e-12\n" FIELD, "x_min");
    expect_refused("64", "[wind]\nu = sin(pi * x / 64) + 1e-3\n" FIELD, "x_min");
    expect_refused("8, 8\nsize = 8e4, 8\nboundary.x = open", "[wind]\nu = 1\nv = 1e-6\n" FIELD,
                   "y_min");
}

/* Seeded sums of modes of a stream function, which is 0 on every face. */
static void a_map_that_follows_the_walls_does_not_count(void **state) {
    for (int seed = 0; seed < 12; seed++) {
        const char *grid = pooled_format("%d, %d\nsize = 1", 16 + 7 * seed, 60 - 3 * seed);
        const char *maps = pooled_format(
            "[define]\npsi(a, b) = sin(pi * a) * sin(pi * b) * (%g * sin(pi * a) + cos(pi * b + "
            "%d))\n"
            "[map.east]\nvalue = psi(x, y + 0.01) - psi(x, y - 0.01)\n"
            "[map.north]\nvalue = psi(x - 0.01, y) - psi(x + 0.01, y)\n" FIELD
            "[wind]\nv = north\n",
            2 * sin(seed), seed);
        expect_accepted(grid, pooled_format("%su = east\n", maps));
        expect_refused(grid, pooled_format("%su = east + 0.002 * x\n", maps), "x_max");
    }
    expect_refused("8, 1", "[map.m]\nvalue = 1\n[wind]\nv = m\n" FIELD, "y_min");
    expect_accepted("8", "[map.m]\nvalue = uniform()\n[wind]\nu = m * sin(pi * x / 8)\n" FIELD);
}

static void a_wind_that_starts_later_fails_the_run_then(void **state) {
    assert_stops(HEAD(9, "12, 3") "[map.m]\nvalue = x > 6\n[wind]\nu = m * (t > 4)\n" FIELD,
                 "boundary.x_max", "in step 5");
}

static bool step_checks_walls(const char *wind) {
    Model model;
    Diag diag = {0};
    bool found = false;
    model_load(&model,
               (TestScenario){.text = pooled_format(HEAD(1, "8, 8") FIELD "[wind]\n%s\n", wind)},
               &diag);
    for (size_t i = 0; i < model.builder.step->actions.count; i++) {
        const Stage *stage = model.builder.step->actions.at[i].stage;
        found |= stage && strcmp(stage->name, "wind through walls") == 0;
    }
    model_free(&model);
    return found;
}

static void a_steady_wind_costs_the_steps_nothing(void **state) {
    assert_false(step_checks_walls("u = sin(pi * x / 8) * y"));
    assert_true(step_checks_walls("u = sin(pi * x / 8) * t"));
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_field_of_any_scheme_needs_a_key),
        cmocka_unit_test(any_key_of_the_grid_or_of_each_field_covers_a_face),
        cmocka_unit_test(solid_cells_on_a_face_do_not_count),
        cmocka_unit_test(agents_need_a_key_along_the_axes_where_they_drift_with_the_wind),
        cmocka_unit_test(rounding_does_not_count_but_a_slow_wind_does),
        cmocka_unit_test(a_map_that_follows_the_walls_does_not_count),
        cmocka_unit_test(a_wind_that_starts_later_fails_the_run_then),
        cmocka_unit_test(a_steady_wind_costs_the_steps_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
