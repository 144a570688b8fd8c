/* test_csv_agents.c: agents from the rows of a CSV file. */
#include "tests/agents/helpers.h"
#include "tests/support/saved_table.h"
#include "tests/support/scratch.h"

#define TREES HEAD(1, "4, 4") "size = 8\norigin = 10, 0\n[agents.tree]\nfile = trees.csv\n"

static void rows_become_agents_in_their_order(void **state) {
    scratch_write("trees.csv", "Height,y,X,note\n3,1,11,old\n5,8,17.5,young\n");
    const Outcome *out = model_run(TREES "state.height = 0\nstate.crown = height + y\n");
    assert_column(out, "tree", "id", 0, 1);
    assert_column(out, "tree", "x", 11, 17.5);
    assert_column(out, "tree", "crown", 4, 13);
    assert_contains(out->warnings, "column 'note'");
}

static void lengths_become_metres_if_the_model_is_in_metres(void **state) {
    scratch_write("trees.csv", "X (CM east),y\n12,1\n\nSurveyed in May\n");
    assert_column(run_reference(TREES), "tree", "x", 12);
    assert_column(run_reference("[run]\ndt = 1\nsteps = 1\nstart = 2020-05-01\n[grid]\ncells = 4, "
                                "4\n[agents.tree]\nfile = trees.csv\n"),
                  "tree", "x", 0.12);
}

static void keys_give_what_the_file_lacks(void **state) {
    scratch_write("trees.csv", "x\n11\n12\n");
    assert_column(run_reference(TREES "position.y = x - 10\n"), "tree", "y", 1, 2);
    scratch_write("trees.csv", "height\n3\n5\n");
    const Outcome *out = run_reference(TREES "state.height = 0\nposition.density = x > 16\n"
                                             "[telemetry]\neast = count(tree, x >= 16)\n");
    assert_exactly(outcome_telemetry(out, "east"), 2);
}

static void a_key_that_the_file_overrides_is_checked_and_warned_of(void **state) {
    scratch_write("trees.csv", "x,y,height\n11,1,3\n");
    assert_contains(run_reference(TREES "position.x = 12\n")->warnings,
                    "s.ini:10: warning: position.x does nothing");
    assert_contains(run_reference(TREES "position.density = x\n")->warnings,
                    "s.ini:10: warning: position.density does nothing");
    assert_error(DIAG_BAD_INPUT, TREES "state.height = tall\n", "s.ini:10: ", "'tall'");
    assert_error(DIAG_BAD_INPUT, TREES "position.x = tall\n", "s.ini:10: ", "'tall'");
}

static void arrivals_join_the_agents_from_a_file(void **state) {
    scratch_write("trees.csv", "x,y,height\n11,1,3\n");
    const Outcome *out =
        run_reference(TREES "state.height = 1\narrive = 1\nposition.x = 12\nexclusive = yes\n");
    assert_column(out, "tree", "x", 11, 12);
    assert_column(out, "tree", "height", 3, 1);
    assert_string_equal(out->warnings, "");
}

static void a_bad_row_is_refused_by_its_line(void **state) {
    static const char *const ROWS[] = {"11,one,3", "11,nan,3",  "11,1,",     "11,1",
                                       "9,1,3",    "11,1,1e60", "11,1,-9999"};
    for (size_t i = 0; i < COUNT_OF(ROWS); i++) {
        scratch_write("trees.csv", pooled_format("x,y,height\n11,1,3\n%s\n12,1,3\n", ROWS[i]));
        assert_error(DIAG_BAD_INPUT, TREES "state.height = 0\n", "trees.csv:3: ");
    }
}

static void a_file_that_does_not_fit_is_refused(void **state) {
    assert_error(DIAG_BAD_INPUT, TREES, "s.ini:9: ", "trees.csv");
    scratch_write("trees.csv", "x\n11\n11.5\n");
    assert_error(DIAG_BAD_INPUT, TREES, "position.y");
    assert_error(DIAG_BAD_INPUT, TREES "position.density = 1\n", "'y'");
    assert_error(DIAG_BAD_INPUT, TREES "count = 2\n", "not both");
    assert_error(DIAG_BAD_INPUT, TREES "position.y = 1\nexclusive = yes\n", "taken", "for tree");
}

enum { COLUMNS = 4, MAX_ROWS = 6 };
typedef struct {
    int count;
    double columns[COLUMNS][MAX_ROWS]; /* x, y, stem_width and species */
} Trees;

static const char *save_trees(SavedTable *table, uint64_t *seed, const Trees *trees) {
    static const char *const HEADINGS[][COLUMNS + 1] = {
        {"x", "y", "stem_width", "species", "name"},
        {"X (m)", "Y (m)", "Stem width (cm)", "Species", "Tag"},
        {"x [m east]", "y [m north]", "stem-width", "species", "note"}};
    static const char *const SPECIES[] = {"oak", "Scots pine", "1"}, *const NAMES[] = {
                                                                         "A3", "17", "Max",
                                                                         "old, hollow"};
    const char *const *headings = HEADINGS[test_below(seed, COUNT_OF(HEADINGS))];
    int count = COLUMNS + test_below(seed, 2), first = test_below(seed, count);
    saved_table_begin(table, seed);
    for (int row = -1; row < trees->count; row++) {
        const char *cells = "";
        for (int i = 0; i < count; i++) {
            int column = (first + i) % count;
            char number[32];
            const char *cell = headings[column];
            if (row >= 0 && column == COLUMNS) cell = NAMES[test_below(seed, COUNT_OF(NAMES))];
            else if (row >= 0 && column == COLUMNS - 1)
                cell = SPECIES[trees->columns[column][row] ? 1 + test_below(seed, 2) : 0];
            else if (row >= 0) cell = saved_table_number(number, trees->columns[column][row]);
            cells = pooled_format("%s%s%s", cells, i ? "|" : "", cell);
        }
        saved_table_add(table, cells);
    }
    return saved_table_end(table, seed);
}

static void no_way_of_saving_a_table_is_misread(void **state) {
    static const char *const NAMES[COLUMNS] = {"x", "y", "stem_width", "species"};
    uint64_t seed = 5;
    for (int trial = 0; trial < 200; trial++) {
        Trees trees = {1 + test_below(&seed, MAX_ROWS)};
        for (int row = 0; row < trees.count; row++)
            for (int i = 0; i < COLUMNS; i++)
                trees.columns[i][row] =
                    i == COLUMNS - 1 ? test_below(&seed, 2) : test_below(&seed, 16) / 4.0;
        SavedTable table;
        scratch_write("trees.csv", save_trees(&table, &seed, &trees));
        const Outcome *out =
            run_reference(HEAD(1, "4, 4") "[agents.tree]\nfile = trees.csv\nstate.stem_width = -1\n"
                                          "state.species = -1\nlabels.species = oak, scots_pine\n");
        for (int i = 0; i < COLUMNS; i++)
            for (int row = 0; row < trees.count; row++)
                if ((int)outcome_count(out, "tree") != trees.count ||
                    outcome_agents(out, "tree", NAMES[i])[row] != trees.columns[i][row])
                    fail_msg("%s is misread, in:\n%s", NAMES[i], table.text);
    }
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        scratch_test(rows_become_agents_in_their_order),
        scratch_test(lengths_become_metres_if_the_model_is_in_metres),
        scratch_test(keys_give_what_the_file_lacks),
        scratch_test(a_key_that_the_file_overrides_is_checked_and_warned_of),
        scratch_test(arrivals_join_the_agents_from_a_file),
        scratch_test(a_bad_row_is_refused_by_its_line),
        scratch_test(a_file_that_does_not_fit_is_refused),
        scratch_test(no_way_of_saving_a_table_is_misread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
