/* test_field_exchange.c: takes and emissions that are solved together with diffusion. */
#include "tests/support/model.h"

/* A slab of 20 cells of size 1, with an agent in each. */
#define SLAB(run) "[run]\n" run "\n[grid]\ncells = 20\n"
#define CELLS "[agents.a]\ncount = 20\nposition.x = id + 0.5\n"
#define MEALS "state.had = 0\nnext.had = had + taken.c\n[telemetry]\neaten = total(a, had)\n"

static void expect_closed_budget(const Outcome *out) {
    const double eaten = outcome_telemetry(out, "eaten");
    assert_near(outcome_telemetry(out, "c_agents") / eaten, -1, 2e-6);
    assert_near(outcome_telemetry(out, "c_residual") / eaten, 0, 2e-6);
}

/* On the grid, c falls as cosh(m x), with 2 cosh(m) - 2 = k / D. */
static void the_balance_is_right_at_any_step(void **state) {
    static const double DTS[] = {0.03, 0.5, 60};
    const double m = acosh(1 + 0.5 / 50), peak = cosh(0.5 * m) / (cosh(10 * m) * cosh(0.5 * m));
    for (size_t i = 0; i < COUNT_OF(DTS); i++) {
        const Outcome *out = model_run_reference(
            SLAB("dt = %g\nsteps = %.0f") "boundary = fixed(1)\n[field.c]\ndiffusion = 50\n"
                                          "budget = yes\n" CELLS "take.c = c\n" MEALS,
            DTS[i], fmax(3, 6 / DTS[i]));
        assert_near(outcome_last(out, "c")[10], peak, 2e-4);
        expect_closed_budget(out);
    }
}

/* A constant uptake q leaves 1 - q (x (20 - x) + 1/4) / (2 D) on the grid. */
static void a_saturated_uptake_is_solved_too(void **state) {
    static const char *const RATES[] = {"c / (c + 1e-5)", "c > 0.1", "c^4 / (c^4 + 1e-6)"};
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        const Outcome *out = model_run_reference(
            SLAB("dt = 4\nsteps = 4") "boundary = fixed(1)\n[field.c]\ninitial = 1\n"
                                      "diffusion = 50\nbudget = yes\n" CELLS
                                      "take.c = (%s) / 2\n" MEALS,
            RATES[i]);
        assert_near(outcome_last(out, "c")[10], 0.5, 2e-4);
        expect_closed_budget(out);
    }
}

/* The secretion's slope is 0 at the start. With it, c + c^9 / 9 = 10 t. */
static void a_saturated_secretion_is_solved_too(void **state) {
    const Outcome *out = model_run_reference(
        SLAB("dt = 1\nsteps = 1") "[field.c]\ndiffusion = 1\n" CELLS "emit.c = 10 / (1 + c^8)\n");
    assert_near(outcome_last(out, "c")[3], 1.6166, 0.016);
}

static void an_interpolated_read_is_solved_too(void **state) {
    const Outcome *out = model_run_reference(
        SLAB("dt = 60\nsteps = 3") "boundary = fixed(1)\n[field.c]\ndiffusion = 50\n" CELLS
                                   "take.c = sample(c, x)\n");
    assert_near(outcome_last(out, "c")[10], 1 / cosh(10 * acosh(1.01)), 2e-4);
}

/* No substep's equation has a solution with the switch in it: the core slides along the threshold.
 */
static void a_switch_holds_the_field_at_its_threshold(void **state) {
    static const char *const KEYS[] = {CELLS "take.c = 2 * (c > 0.5)\n",
                                       "reaction = -2 * (c > 0.5)\n" CELLS "take.c = c / 10\n"};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        const Outcome *out = model_run_reference(
            SLAB("dt = 1\nsteps = 2") "boundary = fixed(1)\n[field.c]\ninitial = 1\n"
                                      "diffusion = 50\nbudget = yes\n%s" MEALS,
            KEYS[i]);
        assert_near(outcome_last(out, "c")[10], 0.49, 0.02);
        expect_closed_budget(out);
    }
}

/* The plume's level is the source's rate over the wind's speed. */
static void a_taker_leaves_no_gap_in_a_plume(void **state) {
    const Outcome *out = model_run_reference(
        SLAB("dt = 5\nsteps = 4") "boundary = open\n[wind]\nu = 1\n[field.c]\ndiffusion = 0.1\n"
                                  "[source.s]\nfield = c\nposition = 2.5\nrate = 1\n"
                                  "[agents.a]\ncount = 1\nposition.x = 18.5\ntake.c = c / 10\n");
    assert_near(outcome_last(out, "c")[5], 1, 0.06);
}

static void uptake_follows_its_exponential(void **state) {
    static const double RATES[] = {0.01, 0.1, 1, 3};
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        const Outcome *out = model_run_reference(
            SLAB(
                "dt = 1\nsteps = 1") "[field.c]\ninitial = 1\ndiffusion = 0.1\nbudget = yes\n" CELLS
                                     "take.c = %g * c\n" MEALS,
            RATES[i]);
        assert_near(outcome_agents(out, "a", "had")[7] / -expm1(-RATES[i]), 1, 0.01);
        expect_closed_budget(out);
    }
}

static void takers_in_one_cell_share_by_their_rates(void **state) {
    const Outcome *out = model_run_reference(SLAB(
        "dt = 1000\nsteps = 1") "[field.c]\ninitial = 1\ndiffusion = 1000\n"
                                "[agents.a]\ncount = 2\nposition.x = 3\ntake.c = (1 + id) * c\n"
                                "state.had = 0\nnext.had = taken.c\n"
                                "[agents.b]\ncount = 1\nposition.x = 3\ntake.c = 7 * c\n"
                                "state.had = 0\nnext.had = taken.c\n");
    assert_near(outcome_agents(out, "a", "had")[1] / outcome_agents(out, "a", "had")[0], 2, 1e-5);
    assert_near(outcome_agents(out, "b", "had")[0], 14, 0.02);
}

/* Secretion S (T - c) and uptake U c in every cell balance at S T / (S + U). */
static void secretion_and_uptake_balance(void **state) {
    static const char *const KINDS[] = {"", "steady = yes\n"};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        const Outcome *out =
            model_run_reference(SLAB("dt = 6\nsteps = 3") "[field.c]\ndiffusion = 900\n%s" CELLS
                                                          "emit.c = 30 * (2 - c)\ntake.c = 10 * c\n"
                                                          "state.had = 0\nnext.had = taken.c\n",
                                KINDS[i]);
        assert_near(outcome_last(out, "c")[4], 1.5, 1.5e-4);
        assert_near(outcome_agents(out, "a", "had")[4], 90, 0.01);
    }
}

/* With a constant uptake q, c = q (L - x)^2 / (2 D) down to 0 at L = sqrt(2 D / q) = 10. */
static void a_constant_demand_starves_the_core(void **state) {
    static const char *const RATES[] = {"0.02", "0.02 * c / (c + 1e-5)"};
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        const Outcome *out = model_run_reference(
            SLAB("dt = 5\nsteps = 1") "boundary.x_min = fixed(1)\n[field.c]\ninitial = 1\n"
                                      "steady = yes\ndiffusion = 1\n" CELLS "take.c = %s\n" MEALS
                                      "error = highest(abs(c - max(1 - x / 10, 0)^2))\n",
            RATES[i]);
        assert_near(outcome_telemetry(out, "error"), 0, 0.004);
        assert_near(outcome_telemetry(out, "eaten"), 1, 0.004);
        assert_near(outcome_agents(out, "a", "had")[2], 0.1, 1e-5);
        assert_near(outcome_agents(out, "a", "had")[15], 0, 1e-5);
    }
}

static void a_closed_steady_field_gives_its_takers_what_it_gets(void **state) {
    const Outcome *out = model_run_reference(
        SLAB("dt = 2\nsteps = 2") "[field.c]\ninitial = 9\nsteady = yes\ndiffusion = 1\n"
                                  "[source.s]\nfield = c\nposition = 4\nrate = 3 * t\n" CELLS
                                  "take.c = 5\n" MEALS);
    assert_near(outcome_telemetry(out, "eaten"), 24, 1e-4);
}

/* Each model's keys move amounts from one account to another, so their sum stays. */
static void a_rate_that_other_keys_share_has_one_value(void **state) {
    static const char *const KEYS[] = {
        "let.q = min(store / dt, 0.5) * (c < 1.2)\nemit.c = q\nnext.store = store - q * dt\n",
        "take.c = 0.3 * c\nnext.store = store + dt * 0.3 * c\n",
        "emit.c = 2 * (3 - c)\nnext.store = store - dt * 2 * (3 - c)\n",
        "take.c = c / 2\nemit.d = c / 2\n",
        "take.c = c / 2\nemit.e = c / 2\n",
        "let.v = 0.4 * c * d\ntake.c = v\ntake.d = v\nnext.store = store + 2 * v * dt\n"};
    for (size_t i = 0; i < 2 * COUNT_OF(KEYS); i++) {
        const Outcome *out = model_run_reference(
            SLAB("dt = %d\nsteps = 3") "[field.c]\ninitial = 1\ndiffusion = 0.2\n"
                                       "[field.d]\ninitial = 1\ndiffusion = 1\n[field.e]\n"
                                       "[agents.a]\ncount = 4\nposition.x = 5 * id\n"
                                       "state.store = 2\n%s"
                                       "[telemetry]\nall = total(c + d + e) + total(a, store)\n",
            i % 2 ? 20 : 1, KEYS[i / 2]);
        assert_near(outcome_telemetry(out, "all"), 48, 1e-5);
    }
}

/* Air that crosses a cell in 1 s at a rate of 0.6 / s keeps exp(-0.6) of its amount. */
static void an_exchange_in_a_strong_wind_is_that_of_plug_flow(void **state) {
    static const char *const KEYS[] = {"take.c = 0.6 * c\nnext.had = taken.c / dt\n",
                                       "emit.c = -0.6 * c\nnext.had = 0\n"};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        const Outcome *out = model_run_reference(
            "[run]\ndt = 5\nsteps = 6\n[grid]\ncells = 30\nboundary = open\n[wind]\nu = 1\n"
            "[field.c]\ndiffusion = 1e-3\nbudget = yes\n[source.s]\nfield = c\nposition = 0.5\n"
            "rate = 1\n[agents.a]\ncount = 2\nposition.x = 12.5 + 2 * id\nstate.had = 0\n%s",
            KEYS[i]);
        assert_near(outcome_last(out, "c")[3], 1, 0.01);
        assert_near(outcome_last(out, "c")[21], exp(-1.2), 0.015);
        assert_near(outcome_telemetry(out, "c_residual"), 0, 1e-4);
        for (int k = 0; i == 0 && k < 2; k++)
            assert_near(outcome_agents(out, "a", "had")[k], -expm1(-0.6) * exp(-0.6 * k), 0.015);
    }
}

static void air_is_not_taken_through_a_wall(void **state) {
    const Outcome *out = model_run_reference(
        SLAB("dt = 5\nsteps = 1") "solid = abs(x - 9.5) < 0.5\n[field.c]\ninitial = x < 9\n"
                                  "diffusion = 1e-3\nvelocity.x = 1\n[agents.a]\ncount = 1\n"
                                  "position.x = 11.5\ntake.c = 3 * c\n" MEALS);
    assert_exactly(outcome_telemetry(out, "eaten"), 0);
}

static void a_flux_is_supplied_once(void **state) {
    const Outcome *out = model_run_reference(
        SLAB("dt = 3\nsteps = 2\norder = 2") "[field.c]\ndiffusion = 20\nvelocity.x = 1\n"
                                             "boundary.x_min = flux(1)\n" CELLS "take.c = c\n" MEALS
                                             "left = total(c)\n");
    assert_near(outcome_telemetry(out, "eaten") + outcome_telemetry(out, "left"), 6, 1e-4);
}

static void a_shared_rate_has_its_balance_at_any_step(void **state) {
    static const double DTS[] = {0.2, 60};
    for (size_t i = 0; i < COUNT_OF(DTS); i++) {
        const Outcome *out = model_run_reference(
            SLAB("dt = %g\nsteps = %.0f") "boundary = fixed(1)\n[field.c]\ninitial = 1\ndiffusion "
                                          "= 50\n" CELLS
                                          "let.v = c * (id >= 0)\ntake.c = v\nstate.used = "
                                          "0\nnext.used = used + v * dt\n",
            DTS[i], fmax(3, 6 / DTS[i]));
        assert_near(outcome_last(out, "c")[10], 1 / cosh(10 * acosh(1.01)), 2e-4);
    }
}

static void a_rate_may_draw_from_the_field(void **state) {
    static const char *const RATES[] = {"chance(c / 2)", "poisson(c)"};
    for (size_t i = 0; i < COUNT_OF(RATES); i++)
        expect_closed_budget(model_run_reference(
            SLAB(
                "dt = 1\nsteps = 8") "[field.c]\ninitial = 1\ndiffusion = 0.2\nbudget = yes\n" CELLS
                                     "take.c = 0.1 * %s\n" MEALS,
            RATES[i]));
}

/* Any trace that a solve left there would grow. The true value is under 1e-300. */
static void cells_far_ahead_of_a_front_stay_empty(void **state) {
    static const char *const SOLIDS[] = {"0", "x > 399"};
    for (size_t i = 0; i < COUNT_OF(SOLIDS); i++) {
        const Outcome *out = model_run_reference(
            HEAD(1, "400") "solid = %s\n[field.c]\ninitial = x < 4\ndiffusion = 0.5\n"
                           "reaction = c * (1 - c)\n[agents.a]\ncount = 1\nposition.x = 1\ntake.c "
                           "= c / 10\n",
            SOLIDS[i]);
        assert_exactly(outcome_last(out, "c")[300], 0);
    }
}

static void what_is_taken_may_be_emitted(void **state) {
    const Outcome *out = model_run_reference(
        SLAB("dt = 2\nsteps = 3") "[field.c]\ninitial = x\ndiffusion = 5\n"
                                  "[field.w]\ndiffusion = 5\nbudget = yes\n" CELLS
                                  "take.c = 3 * c\nemit.c = 0.5 * taken.c / dt\n"
                                  "emit.w = 0.5 * taken.c / dt - 4 * w\n"
                                  "[telemetry]\nleft = total(c)\n");
    const double emitted = outcome_telemetry(out, "w_agents");
    assert_near(outcome_telemetry(out, "w_total"), emitted, 1e-4);
    assert_true(emitted > 0 && outcome_telemetry(out, "left") < 50);
    assert_refused(SLAB("dt = 2\nsteps = 3") "[field.c]\nsteady = yes\ndecay = 1\n" CELLS
                                             "take.c = c\nemit.c = taken.c\n",
                   "emit.c", "cannot read taken");
}

/* The kind outgrows its slots, so steps are taken again after their solve. */
static void births_and_moves_keep_the_books(void **state) {
    const Outcome *out = model_run_on(
        PLATFORMS_TILES,
        (TestScenario){.text =
                           "[run]\ndt = 1\nsteps = 3\n[grid]\ncells = 9, 7\n"
                           "boundary.x_min = fixed(1)\n[field.c]\ndiffusion = 300\nbudget = yes\n"
                           "[agents.a]\ncount = 40\ndiffusion = 1\ntake.c = 2 * c / (c + 1)\n"
                           "spawn.a = 4\nspawn.a.had = 0\n" MEALS});
    assert_int_equal(outcome_count(out, "a"), 5000);
    expect_closed_budget(out);
}

/* The first step is taken twice, for lack of slots. */
static void agents_never_read_the_first_guess(void **state) {
    static const char *const KEYS[] = {"", "take.c = c / (near_count(a, 1.5) + 1)",
                                       "emit.c = 1 - c"};
    static const double BALANCES[] = {5, 5 / (1 + 1.0 / 3), 3};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        const Outcome *out = model_run_reference(
            SLAB("dt = 1\nsteps = 1") "boundary = periodic\n[field.c]\nsteady = yes\ndecay = 1\n"
                                      "reaction = 5\n" CELLS "%s\nstate.felt = 0\nnext.felt = c\n"
                                      "spawn.a = 200\n",
            KEYS[i]);
        assert_near(outcome_agents(out, "a", "felt")[3], BALANCES[i], 5e-4);
    }
}

static void reactions_between_fields_go_on(void **state) {
    const Outcome *out = model_run_reference(
        SLAB("dt = 1\nsteps = 1") "[field.c]\ninitial = 1\ndiffusion = 1\nreaction = -c\n"
                                  "[field.d]\nreaction = c\n" CELLS "take.c = c\n" MEALS);
    assert_near(outcome_last(out, "d")[3], -expm1(-2) / 2, 0.005);
    assert_near(outcome_agents(out, "a", "had")[3], outcome_last(out, "d")[3], 1e-4);
}

static void a_group_with_operators_is_solved_too(void **state) {
    const Outcome *out = model_run_reference(
        SLAB("dt = 4\nsteps = 3") "[field.c]\ndiffusion = 50\nboundary = fixed(1)\n"
                                  "[field.n]\ninitial = 1\nreaction = -diffuse(0.1 * n, c)\n" CELLS
                                  "take.c = c\n");
    assert_near(outcome_last(out, "c")[10], 1 / cosh(10 * acosh(1.01)), 2e-4);
}

static void secretion_never_passes_its_target(void **state) {
    static const char *const KEYS[] = {"", "diffusion = 1\nnoise = 1e-9\n"};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        const Outcome *out = model_run_reference(
            SLAB("dt = 1\nsteps = 1") "[field.c]\n%s" CELLS "emit.c = 50 * (2 - c)\n", KEYS[i]);
        assert_near(outcome_last(out, "c")[3], 2, 1e-6);
    }
}

static void a_rule_for_one_step_stays_one(void **state) {
    static const char *const HEADS[] = {"[field.c]\n",
                                        "tolerance = none\n[field.c]\ndiffusion = 0.1\n"};
    for (size_t i = 0; i < COUNT_OF(HEADS); i++) {
        const Outcome *out = model_run_reference("[grid]\ncells = 20\n[run]\ndt = 1\nsteps = 1\n%s"
                                                 "initial = 1\n" CELLS "take.c = c / 2\n",
                                                 HEADS[i]);
        assert_exactly(outcome_last(out, "c")[3], 0.5);
    }
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_balance_is_right_at_any_step),
        cmocka_unit_test(a_saturated_uptake_is_solved_too),
        cmocka_unit_test(a_saturated_secretion_is_solved_too),
        cmocka_unit_test(an_interpolated_read_is_solved_too),
        cmocka_unit_test(a_switch_holds_the_field_at_its_threshold),
        cmocka_unit_test(a_taker_leaves_no_gap_in_a_plume),
        cmocka_unit_test(uptake_follows_its_exponential),
        cmocka_unit_test(takers_in_one_cell_share_by_their_rates),
        cmocka_unit_test(secretion_and_uptake_balance),
        cmocka_unit_test(a_constant_demand_starves_the_core),
        cmocka_unit_test(a_closed_steady_field_gives_its_takers_what_it_gets),
        cmocka_unit_test(a_rate_that_other_keys_share_has_one_value),
        cmocka_unit_test(an_exchange_in_a_strong_wind_is_that_of_plug_flow),
        cmocka_unit_test(air_is_not_taken_through_a_wall),
        cmocka_unit_test(a_flux_is_supplied_once),
        cmocka_unit_test(a_shared_rate_has_its_balance_at_any_step),
        cmocka_unit_test(a_rate_may_draw_from_the_field),
        cmocka_unit_test(cells_far_ahead_of_a_front_stay_empty),
        cmocka_unit_test(what_is_taken_may_be_emitted),
        cmocka_unit_test(births_and_moves_keep_the_books),
        cmocka_unit_test(agents_never_read_the_first_guess),
        cmocka_unit_test(reactions_between_fields_go_on),
        cmocka_unit_test(a_group_with_operators_is_solved_too),
        cmocka_unit_test(secretion_never_passes_its_target),
        cmocka_unit_test(a_rule_for_one_step_stays_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
