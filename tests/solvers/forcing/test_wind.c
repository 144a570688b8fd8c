/* test_wind.c: a wind that is given by its speed and direction. */
#include "tests/support/model.h"

#define MEANS "[telemetry]\nu = mean(wind.u)\nv = mean(wind.v)\n"

static void from_is_clockwise_from_north(void **state) {
    const double cases[][3] = {{0, 0, -4},
                               {90, -4, 0},
                               {180, 0, 4},
                               {270, 4, 0},
                               {360, 0, -4},
                               {-90, 4, 0},
                               {30, -2, -2 * sqrt(3)},
                               {240, 2 * sqrt(3), 2}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Outcome *out = model_run_reference(
            HEAD(1, "2, 2") "[wind]\nspeed = 4\nfrom = %g\n" MEANS, cases[i][0]);
        assert_near(outcome_telemetry(out, "u"), cases[i][1], 1e-6 * fabs(cases[i][1]));
        assert_near(outcome_telemetry(out, "v"), cases[i][2], 1e-6 * fabs(cases[i][2]));
    }
}

static void the_direction_may_vary_with_place(void **state) {
    const Outcome *out =
        model_run(HEAD(1, "1, 1, 2") "[wind]\nspeed = 4 * z\nfrom = 135 + 90 * z\nw = 1\n" MEANS);
    assert_near(outcome_telemetry(out, "u"), 3, 1e-6);
    assert_near(outcome_telemetry(out, "v"), 1, 1e-6);
}

static void a_line_has_the_part_along_x(void **state) {
    const Outcome *out = model_run_reference(
        HEAD(1, "2") "[wind]\nspeed = 4\nfrom = 210\n[telemetry]\nu = mean(wind.u)\n");
    assert_near(outcome_telemetry(out, "u"), 2, 1e-6);
}

static void the_two_forms_do_not_mix(void **state) {
    assert_refused(HEAD(1, "2, 2") "[wind]\nspeed = 4\n", "s.ini:7: ", "`from`");
    assert_refused(HEAD(1, "2, 2") "[wind]\nfrom = 4\n", "s.ini:7: ", "`speed`");
    assert_refused(HEAD(1, "2, 2") "[wind]\nv = 1\nspeed = 4\nfrom = 0\n", "not both");
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(from_is_clockwise_from_north),
        cmocka_unit_test(the_direction_may_vary_with_place),
        cmocka_unit_test(a_line_has_the_part_along_x),
        cmocka_unit_test(the_two_forms_do_not_mix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
