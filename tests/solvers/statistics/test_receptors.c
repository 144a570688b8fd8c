/* test_receptors.c: [receptors.NAME]. */
#include "tests/support/model.h"
#include "tests/support/scratch.h"

/* After step k, c is k + x + 10 y. */
#define RAMP "[field.c]\nadvection = none\ninitial = x + 10 * y\nreaction = 1\n"
#define HOMES "[receptors.homes]\nfile = homes.csv\n"

static void fields_defines_and_wind_are_averaged_at_each_point(void **state) {
    scratch_write("homes.csv", "name,y,x\nschool,1.25,2\nmill,7,0.75\nedge,9,4\n");
    const Outcome *out = model_run_on(
        PLATFORMS_EMULATED,
        (TestScenario){.text = HEAD(9, "4, 9") RAMP HOMES
                       "fields = c, twice, wind\naverage = 4\n[define]\ntwice = 2 * c\n"
                       "[wind]\nu = y * t\nv = 3\n"});
    const OutcomeArray table = outcome_table(out, "homes");
    const double first[] = {14.5, 70.75, 88.5}, y[] = {1.25, 7, 9};
    assert_int_equal(table.count, 2 * 4 * 3);
    for (int row = 0; row < 2; row++)
        for (int i = 0; i < 3; i++) {
            const double *values = &table.at[12 * row + i], time = 4 * row + 2.5;
            assert_exactly(values[0], first[i] + time);
            assert_exactly(values[3], 2 * (first[i] + time));
            assert_exactly(values[6], y[i] * time);
            assert_exactly(values[9], 3);
        }
}

static void no_row_is_lost_when_the_buffer_wraps(void **state) {
    enum { STEPS = 40000 };
    scratch_write("homes.csv", "name,x\na,1\n");
    const Outcome *out =
        model_run_on(PLATFORMS_USUAL, (TestScenario){.text = HEAD(40000, "2") RAMP HOMES});
    const OutcomeArray table = outcome_table(out, "homes");
    assert_int_equal(table.count, STEPS);
    for (int i = 0; i < STEPS; i++) assert_exactly(table.at[i], i + 2);
}

static void a_wall_does_not_dilute_the_air_beside_it(void **state) {
    scratch_write("homes.csv", "name,x,y\nfacade,2.9,3\n");
    const Outcome *out = model_run(HEAD(1, "6, 6") "solid = x > 3\n[field.c]\ninitial = 5\n" HOMES
                                                   "[statistic.s]\nof = c\nat.x = 2.9\n");
    assert_near(outcome_table(out, "homes").at[0], 5, 1e-6);
    assert_near(outcome_last(out, "s")[2], 5, 1e-6);
}

static void mistakes_are_refused(void **state) {
#define ONE HEAD(1, "6, 6") "solid = x > 3\n" RAMP HOMES
    const struct {
        const char *table, *place, *cause;
    } cases[] = {{"name,x,y\na,1,1\nfar,1,6.5\n", "homes.csv:3:", "'far' is off the grid"},
                 {"name,x,y\nindoors,4,1\n", "homes.csv:2:", "'indoors' is in a solid"},
                 {"name,x,height\na,1,1\n", "homes.csv:1:", "needs the column 'y'"},
                 {"name,x,y\na,1,\n", "homes.csv:2:", "y"},
                 {"name,x,y\n", "homes.csv", "no rows"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_write("homes.csv", cases[i].table);
        assert_refused(ONE, cases[i].place, cases[i].cause);
    }
    scratch_write("homes.csv", "x,y\n1,1\n");
    assert_refused(ONE "fields = 2 * c\n", "[define]");
    assert_refused(ONE "fields = s\n[statistic.s]\nof = c\n", "cannot read 's'");
    assert_refused(ONE "fields = c, c\n", "homes_c");
    assert_contains(model_run(ONE)->warnings, "numbered");
    assert_contains(model_run(ONE "average = 2\n")->warnings, "has no rows");
    scratch_write("homes.csv", "name,x,y\na,1,1\nb,1,2\na,1,3\n");
    assert_contains(model_run(ONE)->warnings,
                    "homes.csv:4: warning: 'a' is also the name on line 2");
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        scratch_test(fields_defines_and_wind_are_averaged_at_each_point),
        scratch_test(no_row_is_lost_when_the_buffer_wraps),
        scratch_test(a_wall_does_not_dilute_the_air_beside_it),
        scratch_test(mistakes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
