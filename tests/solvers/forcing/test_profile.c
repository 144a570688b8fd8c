/* test_profile.c: a map from a table along one axis. */
#include "tests/support/model.h"
#include "tests/support/scratch.h"

#define COLUMN HEAD(1, "1, 1, 4") "[field.c]\ninitial = m\n[map.m]\nfile = in.csv\n"

static void assert_profile(const char *text, const char *scenario) {
    scratch_write("in.csv", text);
    const double *c = outcome_first(model_run_reference("%s", scenario), "c");
    if (c[0] != 1 || c[1] != 3 || c[2] != 3.5 || c[3] != 2.5)
        fail_msg("%g, %g, %g, %g, from:\n%s", c[0], c[1], c[2], c[3], text);
}

static void a_profile_reads_the_same_however_it_is_saved(void **state) {
    assert_profile("z,area\n0,0\n2,4\n4,2\n", COLUMN);
    assert_profile("Survey, May\n\nArea;HEIGHT (m AGL)\n2,0;4\n4,0;2\n0;0\n", COLUMN);
    assert_profile("# z_m area\n2 4\n0 0\n4 2\n", COLUMN);
    assert_profile(",z,area\n0,0,0\n1,2,4\n2,4,2\n", COLUMN);
    assert_profile("x,y,z,site,Leaf area (m2/m3)\n7,7,0,a,0\n7,7,2,b,4\n7,7,4,c,2\n",
                   COLUMN "variable = leaf_area\n");
    assert_profile("z (cm),area\n0,0\n200,4\n400,2\n",
                   "[run]\nstart = 2020-01-01\ndt = 1\nsteps = 1\n[grid]\ncells = 1, 1, "
                   "4\n[field.c]\ninitial = m\n[map.m]\nfile = in.csv\n");
    assert_profile("x,y\n0,0\n2,4\n4,2\n",
                   HEAD(1, "4") "[field.c]\ninitial = m\n[map.m]\nfile = in.csv\n");
    assert_profile(
        "Depth,T\n0,2\n2,4\n4,0\n",
        HEAD(1, "1, 1, 4") "origin = 0, 0, -4\n[field.c]\ninitial = m\n[map.m]\nfile = in.csv\n");
}

static void a_direction_veers_through_north(void **state) {
    scratch_write("in.csv", "z,Wind direction (deg)\n4,30\n0,350\n");
    assert_exactly(outcome_first(model_run_reference(COLUMN), "c")[1], 365);
}

static void a_table_that_is_no_profile_is_refused(void **state) {
    const char *const cases[][2] = {
        {"x,y,v\n0,0,1\n1,2,3\n", "both 'x' and 'y' vary"},
        {"t,v\n0,1\n1,3\n", "[series.NAME]"},
        {"when,v\n2020-01-01,1\n2020-01-02,3\n", "[series.NAME]"},
        {"a,v\n0,1\n1,3\n", "headed x, y, z"},
        {"z,u,v\n0,1,1\n4,3,3\n", "give `variable`"},
        {"z,v\n0,1\n4,3\n0,2\n", "in.csv:4: '0' in column 'z' is on line 2 too"},
        {"z,v\n2,1\n4,3\n", "add a row at the ground"},
        {"z,v\n0,1\n1.5,-9999\n4,2\n", "missing"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_write("in.csv", cases[i][0]);
        assert_refused(COLUMN, "in.csv", cases[i][1]);
    }
    assert_refused(HEAD(1, "4, 4") "[map.m]\nfile = in.csv\n", "no z axis");
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        scratch_test(a_profile_reads_the_same_however_it_is_saved),
        scratch_test(a_direction_veers_through_north),
        scratch_test(a_table_that_is_no_profile_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
