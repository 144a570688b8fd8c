/* test_telemetry.c: telemetry and the digest. */
#include "tests/support/model.h"

static void totals_over_cells_are_weighted_by_volume(void **state) {
    const Outcome *out =
        model_run("[run]\ndt = 0.5\nsteps = 2\n[grid]\ncells = 8, 3\nsize = 4, 12\n"
                  "[field.c]\nadvection = none\ninitial = x\nreaction = 1\n"
                  "[telemetry]\nrate = amount / t\namount = total(c)\nlevel = mean(c)\n"
                  "low = lowest(c - y)\nhigh = highest(c * y)\n");
    assert_exactly(outcome_telemetry(out, "amount"), 3 * 48);
    assert_exactly(outcome_telemetry(out, "rate"), 3 * 48);
    assert_exactly(outcome_telemetry(out, "level"), 3);
    assert_exactly(outcome_telemetry(out, "low"), 1.25 - 10);
    assert_exactly(outcome_telemetry(out, "high"), 4.75 * 10);
}

static void reductions_over_agents_leave_out_the_dead(void **state) {
    const Outcome *out =
        model_run("[run]\ndt = 1\nsteps = 1\n[grid]\ncells = 4\nsize = 100\n"
                  "[agents.a]\ncount = 12\nstate.s = id\nlet.square = s^2\ndie = id < 2\n"
                  "[agents.b]\ncount = 3\ndie = 1\n"
                  "[telemetry]\nall = count(a)\nodd = count(a, 5 * (s % 2))\n"
                  "sum = total(a, square)\nlevel = mean(a, s)\nlow = lowest(a, s)\n"
                  "nobody = count(b)\nno_mean = mean(b, x)\nno_top = highest(b, x)\n");
    assert_exactly(outcome_telemetry(out, "all"), 10);
    assert_exactly(outcome_telemetry(out, "odd"), 5);
    assert_exactly(outcome_telemetry(out, "sum"), 11.0 * 12 * 23 / 6 - 1);
    assert_exactly(outcome_telemetry(out, "level"), 6.5);
    assert_exactly(outcome_telemetry(out, "low"), 2);
    assert_exactly(outcome_telemetry(out, "nobody"), 0);
    assert_true(isnan(outcome_telemetry(out, "no_mean")));
    assert_exactly(outcome_telemetry(out, "no_top"), -INFINITY);
}

static void reductions_nest_across_cells_and_agents(void **state) {
    const Outcome *out =
        model_run("[run]\ndt = 1\nsteps = 0\n[grid]\ncells = 16\n"
                  "[field.c]\nadvection = none\ninitial = x\n"
                  "[agents.a]\ncount = 16\nposition.x = id\n"
                  "[telemetry]\nouter = count(a, (c - mean(c))^2 > variance)\n"
                  "variance = mean((c - mean(c))^2)\nat_centre = sample(c, mean(a, x))\n"
                  "ahead = total(c > sample(c, highest(a, x) - 3))\n");
    assert_exactly(outcome_telemetry(out, "variance"), (16 * 16 - 1) / 12.0);
    assert_exactly(outcome_telemetry(out, "outer"), 6); /* 5.5, 6.5 and 7.5 away, on each side */
    assert_exactly(outcome_telemetry(out, "at_centre"), 7.5);
    assert_exactly(outcome_telemetry(out, "ahead"), 4);
}

static void a_condition_chooses_the_agents_and_medians_split_them(void **state) {
    const Outcome *out = model_run_on(
        PLATFORMS_EMULATED,
        (TestScenario){.text = HEAD(1, "9") "[field.c]\ninitial = (x - 3)^3\n"
                                            "[agents.a]\ncount = 301\nstate.s = id^2 - 50\n"
                                            "die = id == 300\n[telemetry]\n"
                                            "few = mean(a, s, id < 3)\nnone = mean(a, s, id < 0)\n"
                                            "sum = total(a, 1 / id, id == 4)\n"
                                            "even = median(a, s)\nodd = median(a, s, id < 7)\n"
                                            "nobody = median(a, s, 0)\ncells = median(c)\n"
                                            "spread = median(a, abs(id - median(a, id)))\n"
                                            "broken = median(a, sqrt(s))\n"});
    assert_near(outcome_telemetry(out, "few"), 5.0 / 3 - 50, 1e-12);
    assert_exactly(outcome_telemetry(out, "sum"), 0.25);
    assert_exactly(outcome_telemetry(out, "even"), (149 * 149 + 150 * 150) / 2.0 - 50);
    assert_exactly(outcome_telemetry(out, "odd"), 9 - 50);
    assert_exactly(outcome_telemetry(out, "cells"), 1.5 * 1.5 * 1.5);
    assert_exactly(outcome_telemetry(out, "spread"), 75);
    for (const char *const *name = WORDS("none", "nobody", "broken"); *name; name++)
        assert_true(isnan(outcome_telemetry(out, *name)));
}

static void rules_may_read_a_median(void **state) {
    const Outcome *out = model_run_on(
        PLATFORMS_EMULATED,
        (TestScenario){.text = HEAD(3, "9") "[agents.a]\ncount = 80\ndie = id > median(a, id)\n"});
    assert_int_equal(outcome_count(out, "a"), 10);
}

#define BEFORE_METRICS                                                                             \
    "[run]\ndt = 1\nsteps = 1\n[grid]\ncells = 4\n"                                                \
    "[field.c]\nadvection = none\n"                                                                \
    "[agents.bee]\ncount = 1\n"                                                                    \
    "[telemetry]\n"

static void a_mistake_in_telemetry_is_refused(void **state) {
    assert_refused(BEFORE_METRICS "m = c\n", "s.ini:11: ", "'c' is a field", "write total(c)");
    assert_refused(BEFORE_METRICS "m = max(c)\n", "s.ini:11: ", "write highest()");
    assert_refused(BEFORE_METRICS "m = mean(fat)\n[agents.bee]\nstate.fat = 1\n",
                   "write mean(bee, fat)");
    assert_refused(BEFORE_METRICS "m = total(bee.fat)\n[agents.bee]\nstate.fat = 1\n",
                   "write total(bee, fat)");
    assert_refused(BEFORE_METRICS "m = count(bees)\n", "s.ini:11: ", "did you mean 'bee'?");
    assert_refused(BEFORE_METRICS "m = total(c, 1)\n", "s.ini:11: ", "not a kind of agent");
    assert_refused(BEFORE_METRICS "m = total(n)\nn = m\n", "cycle");
    assert_refused(BEFORE_METRICS "bee_count = 1\n", "s.ini:11: ", "two outputs", "bee_count");
    assert_refused(BEFORE_METRICS "digest = 1\n", "s.ini:11: ", "two outputs");
}

static uint64_t digest_with(const char *set) {
    const char *text = "[run]\ndt = 1\nsteps = 1\n[grid]\ncells = 4\n"
                       "[field.c]\nadvection = none\ninitial = x\n"
                       "[agents.a]\ncount = 2\nposition.x = id\nstate.s = id\n";
    return model_run_on(PLATFORMS_REFERENCE, (TestScenario){text, .sets = WORDS(set)})->digest;
}

static void the_digest_depends_on_every_value_and_its_location_and_nothing_else(void **state) {
    uint64_t digest = digest_with("run.seed=1");
    assert_int_equal(digest_with("telemetry.m=total(c)"), digest);
    assert_int_equal(digest_with("run.steps=5"), digest);
    for (const char *const *set =
             WORDS("field.c.initial=x + 2^-24 * (x < 1)", "field.c.initial=4 - x",
                   "agents.a.state.s=1 - id", "agents.a.velocity.x=2^-40", "agents.a.die=id");
         *set; set++)
        assert_int_not_equal(digest_with(*set), digest);
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_over_cells_are_weighted_by_volume),
        cmocka_unit_test(reductions_over_agents_leave_out_the_dead),
        cmocka_unit_test(reductions_nest_across_cells_and_agents),
        cmocka_unit_test(a_condition_chooses_the_agents_and_medians_split_them),
        cmocka_unit_test(rules_may_read_a_median),
        cmocka_unit_test(a_mistake_in_telemetry_is_refused),
        cmocka_unit_test(the_digest_depends_on_every_value_and_its_location_and_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
