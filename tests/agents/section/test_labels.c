/* test_labels.c: names for the values of a state. */
#include "tests/agents/helpers.h"
#include "tests/support/scratch.h"

#define LABELS "state.type = stroma\nlabels.type = stroma, tumour cell, T_cell\n"
#define CELLS HEAD(1, "4") "[agents.cell]\ncount = 1\n" LABELS
#define FROM_FILE HEAD(1, "4") "[agents.cell]\nfile = in.csv\n" LABELS

static void a_table_may_spell_labels_in_any_case(void **state) {
    scratch_write("in.csv", "x,Type\n1,Tumour Cell\n2,t-cell\n3,STROMA\n3,2\n");
    assert_column(run_reference(FROM_FILE), "cell", "type", 1, 2, 0, 2);
    scratch_write("in.csv", "x,type\n1,stroma\n2,B cell\n");
    assert_refused(FROM_FILE, "in.csv:3: ", "'B cell'", "stroma, tumour_cell, T_cell");
    scratch_write("in.csv", "x,type\n1,3\n");
    assert_refused(FROM_FILE, "in.csv:2: ", "not a label");
    scratch_write("in.csv", "x,type\n1,stroma\n");
    assert_refused(HEAD(1, "4") "[agents.cell]\nfile = in.csv\nstate.type = 0\n", "labels.type");
}

static void other_kinds_defines_and_telemetry_read_labels(void **state) {
    const Outcome *out =
        run_reference(CELLS "next.type = tumour_cell\n[define]\nis_immune = type == T_cell\n"
                            "[agents.node]\ncount = 2\nspawn.cell = 1\nspawn.cell.type = T_cell\n"
                            "[telemetry]\ntumour_cell = count(cell, type == tumour_cell)\nimmune = "
                            "count(cell, is_immune)\n");
    assert_exactly(outcome_telemetry(out, "tumour_cell"), 1);
    assert_exactly(outcome_telemetry(out, "immune"), 2);
}

static void a_label_has_one_meaning(void **state) {
    run_reference(CELLS "[agents.b]\ncount = 1\nstate.s = 0\nlabels.s = stroma, bone\n");
    assert_refused(CELLS "[agents.b]\ncount = 1\nstate.s = 0\nlabels.s = bone, stroma\n",
                   "s.ini:13: ", "line 9");
    assert_refused(CELLS "[parameters]\nstroma = 1\n", "s.ini:9: ", "already a parameter");
    assert_refused(CELLS "state.stroma = 1\n", "s.ini:9: ", "already a state");
    assert_refused(CELLS "state.s = 0\nlabels.s = on, On\n", "s.ini:11: ", "twice");
    assert_refused(CELLS "labels.tpye = a, b\n", "s.ini:10: ", "type");
    assert_refused(CELLS "die = type == stromma\n", "s.ini:10: ", "did you mean 'stroma'");
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        scratch_test(a_table_may_spell_labels_in_any_case),
        scratch_test(other_kinds_defines_and_telemetry_read_labels),
        scratch_test(a_label_has_one_meaning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
