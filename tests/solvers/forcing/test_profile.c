/* test_profile.c: a map from a table along one axis. */
#include "tests/support/model.h"
#include "tests/support/saved_table.h"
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

static void values_are_not_taken_for_the_axis(void **state) {
    assert_profile("height,X\n0,0\n2,4\n4,2\n", COLUMN);
    assert_profile("level,height,z0,x_wind,long wave,v\n1,0,1,1,1,0\n2,2,2,2,2,4\n3,4,3,3,3,2\n",
                   COLUMN "variable = v\n");
}

static double second_cell(const char *text) {
    scratch_write("in.csv", text);
    return outcome_first(model_run_reference(COLUMN), "c")[1];
}

static void a_direction_veers_through_north(void **state) {
    assert_exactly(second_cell("z,Wind direction (deg)\n4,30\n0,350\n"), 365);
    assert_exactly(second_cell("z,WindDir\n4,30\n0,350\n"), 365);
    assert_exactly(second_cell("z,wind_dir_deg\n4,30\n0,350\n"), 365);
    assert_exactly(second_cell("z,sw_dir\n4,30\n0,350\n"), 230);
    assert_exactly(second_cell("z,Dir (W/m2)\n4,30\n0,350\n"), 230);
}

static void a_number_that_may_be_a_mark_is_not_dropped(void **state) {
    scratch_write("in.csv", "z,v\n0,7\n4,999\n");
    assert_refused(COLUMN "missing = 0\n", "in.csv:3: ", "999e0");
    assert_exactly(second_cell("z,v\n0,7\n4,999e0\n"), 379);
}

enum { LEVELS = 5 };

/* The values are at heights of 0 to 4 m. */
static const char *save_profile(SavedTable *table, uint64_t *seed, const double values[LEVELS]) {
    static const struct {
        const char *heading;
        double metre;
    } AXES[] = {{"z", 1},
                {"Height", 1},
                {"z (m)", 1},
                {"z_cm", 100},
                {"Height [m AGL]", 1},
                {"height_agl_cm", 100},
                {"Height in cm", 100},
                {"altitude (mm)", 1000}};
    int axis = test_below(seed, COUNT_OF(AXES)), first = test_below(seed, LEVELS),
        stride = 1 + test_below(seed, LEVELS - 1);
    bool is_axis_first = test_below(seed, 2);
    saved_table_begin(table, seed);
    for (int row = -1; row < LEVELS; row++) {
        int level = (first + (row + 1) * stride) % LEVELS;
        char at[32], value[32];
        const char *cells[] = {
            row < 0 ? AXES[axis].heading : saved_table_number(at, level * AXES[axis].metre),
            row < 0 ? "Leaf area (m2/m3)" : saved_table_number(value, values[level])};
        saved_table_add(table, pooled_format("%s|%s", cells[!is_axis_first], cells[is_axis_first]));
    }
    return saved_table_end(table, seed);
}

static void no_way_of_saving_a_profile_is_misread(void **state) {
    uint64_t seed = 7;
    for (int trial = 0; trial < 200; trial++) {
        double values[LEVELS];
        for (int i = 0; i < LEVELS; i++) values[i] = test_below(&seed, 160) / 4.0 - 10;
        SavedTable table;
        scratch_write("in.csv", save_profile(&table, &seed, values));
        const double *c = outcome_first(
            model_run_reference(
                "[run]\nstart = 2020-01-01\ndt = 1\nsteps = 1\n[grid]\ncells = 1, 1, 4\n"
                "[field.c]\ninitial = m\n[map.m]\nfile = in.csv\n%s",
                test_below(&seed, 2) ? "variable = leaf_area\n" : ""),
            "c");
        for (int i = 0; i + 1 < LEVELS; i++)
            if (!(fabs(c[i] - (values[i] + values[i + 1]) / 2) < 1e-5))
                fail_msg("cell %d is %g, from:\n%s", i, c[i], table.text);
    }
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
        scratch_test(values_are_not_taken_for_the_axis),
        scratch_test(a_direction_veers_through_north),
        scratch_test(a_number_that_may_be_a_mark_is_not_dropped),
        scratch_test(no_way_of_saving_a_profile_is_misread),
        scratch_test(a_table_that_is_no_profile_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
