/* test_fates.c: [output] fates. */
#include "agents/step/fates.h"
#include "tests/support/model.h"

static void a_row_has_the_step_the_cause_the_place_and_the_states(void **state) {
    const Outcome *out = model_run_on(
        PLATFORMS_EMULATED,
        (TestScenario){
            .text = HEAD(9, "10") "origin = 100\nboundary = open\n[agents.a]\ncount = 4\n"
                                  "position.x = 100 + pick(id, 0.5, 7.5, 4.5, 2.5)\n"
                                  "velocity.x = pick(id, 0.25, 1, 0, 0)\nstate.age = 10 * id\n"
                                  "next.age = age + 1\ndie = id == 0 and t == 4\n"
                                  "[agents.b]\ncount = 1\nposition.x = 104.5\ncatch.a = t == 6\n"
                                  "[output]\nfates = a\n"});
    const double rows[][5] = {
        {3, FATE_LEFT, 1, 110, 13}, {5, FATE_DIED, 0, 101.75, 5}, {7, FATE_CAUGHT, 2, 104.5, 27}};
    const OutcomeArray table = outcome_table(out, "a");
    assert_int_equal(table.count, 15);
    for (int i = 0; i < 15; i++) assert_exactly(table.at[i], rows[i / 5][i % 5]);
}

/* Far more go than the kind ever has at once, so the buffer grows. */
static void all_that_came_are_alive_or_have_one_row(void **state) {
    enum { WIDTH = FATE_HEADER_WORDS + 2 };
    const Outcome *out = model_run_on(
        PLATFORMS_EMULATED,
        (TestScenario){.text = HEAD(40, "8, 12") "boundary = open\n[agents.a]\ncount = 30\n"
                                                 "arrive = 25\ndiffusion = 0.5\ndie = chance(0.4)\n"
                                                 "[agents.b]\ncount = 40\ncatch.a = 1\n"
                                                 "[output]\nfates = a\n"});
    const OutcomeArray table = outcome_table(out, "a");
    int causes[3] = {0};
    assert_int_equal(table.count / WIDTH + outcome_count(out, "a"), 30 + 40 * 25);
    for (const double *row = table.at; row < table.at + table.count; row += WIDTH) {
        causes[(int)row[FATE_CAUSE]]++;
        assert_true(row == table.at || row[FATE_STEP] >= row[FATE_STEP - WIDTH]);
        for (const double *other = table.at; other < row; other += WIDTH)
            assert_true(other[FATE_ID] != row[FATE_ID]);
    }
    assert_true(causes[FATE_DIED] && causes[FATE_CAUGHT] && causes[FATE_LEFT]);
}

static void recording_them_changes_nothing(void **state) {
#define HERD                                                                                       \
    HEAD(9, "8, 8")                                                                                \
    "boundary.x = open\n[agents.a]\ncount = 90\ndiffusion = 1\nspawn.a = chance(0.2)\n"            \
    "die = chance(0.2)\n"
    assert_int_equal(model_run_reference(HERD "[output]\nfates = a\n")->digest,
                     model_run_reference(HERD)->digest);
    assert_refused(HERD "[output]\nfates = b\n", "'b'");
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_has_the_step_the_cause_the_place_and_the_states),
        cmocka_unit_test(all_that_came_are_alive_or_have_one_row),
        cmocka_unit_test(recording_them_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
