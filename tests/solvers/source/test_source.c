/* test_source.c: the keys of a source, its table, and its track. */
#include "tests/support/model.h"
#include "tests/support/scratch.h"

static void sources_add(void **state) {
    const Outcome *out =
        model_run("[run]\ndt = 0.5\nduration = 3\n[grid]\ncells = 4, 2\nsize = 8, 0.5\n"
                  "[field.c]\nadvection = none\n"
                  "[source.rising]\nfield = c\nposition = 5, 0.375\nrate = 4 * t\n"
                  "[source.steady]\nfield = c\nposition.x = 4\nposition.y = 0.5\n"
                  "rate = 1\n");
    const double want[8] = {[5] = 1.5 / 0.5, [6] = (2 * 3 * 3 + 1.5) / 0.5};
    assert_memory_equal(outcome_last(out, "c"), want, sizeof want);
}

static void a_weak_source_stays_beside_a_strong_one(void **state) {
    const Outcome *out = model_run(
        HEAD(1, "4") "[field.c]\n[source.strong]\nfield = c\nposition = 1.5\nrate = 2^40\n"
                     "[source.weak]\nfield = c\nposition = 3\nrate = 1\n"
                     "[source.up]\nfield = c\nposition = 3.5\nrate = 2^40\n"
                     "[source.down]\nfield = c\nposition = 3.5\nrate = -2^40\n");
    const double want[4] = {0, 0x1p40, 0.5, 0.5};
    assert_memory_equal(outcome_last(out, "c"), want, sizeof want);
}

#define TABLE "[field.c]\n[source.s]\nfield = c\nfile = in.csv\n"

static void rate_and_radius_read_a_tables_columns(void **state) {
    scratch_write("in.csv", "name,X,Peak Q (g/s),c,from\nmill,1.5,3,0,0\nkiln,6.5,8,1,1.75\n");
    const Outcome *out = model_run(HEAD(2, "9") TABLE "rate = peak_q * (t >= from)\nradius = c\n");
    const double want[9] = {[1] = 6, [5] = 0.5, 1, 0.5};
    for (int i = 0; i < 9; i++) assert_near(outcome_last(out, "c")[i], want[i], 1e-6);
}

static void a_table_equals_its_rows_as_sections_in_any_order(void **state) {
    const char *head = HEAD(3, "12, 9") "boundary = open\n[wind]\nu = 2 * sin(y)\nv = 0.3\n",
               *rows = "x,y,q\n", *sections = "";
    uint64_t seed = 1;
    for (int i = 0; i < 60; i++) {
        double x = test_between(&seed, 0, 12), y = test_between(&seed, 0, 9),
               q = exp(test_between(&seed, -15, 15));
        rows = pooled_format("%s%.17g,%.17g,%.17g\n", rows, x, y, q);
        sections = pooled_format(
            "[source.s%d]\nfield = c\nposition = %.17g, %.17g\nrate = %.17g * (1 + t)\n%s", i, x, y,
            q, sections);
    }
    scratch_write("in.csv", rows);
    assert_true(model_run(pooled_format("%s" TABLE "rate = q * (1 + t)\n", head))->digest ==
                model_run(pooled_format("%s[field.c]\n%s", head, sections))->digest);
}

static void kernels_do_not_depend_on_the_sources(void **state) {
    const char *one = HEAD(1, "8") "[field.c]\n[source.s]\nfield = c\nposition = 1\nrate = 1\n",
               *many = one;
    for (int i = 0; i < 50; i++)
        many =
            pooled_format("%s[source.s%d]\nfield = c\nposition = %d / 7\nrate = 2\n", many, i, i);
    Backend gpu = platform_stub_gpu();
    assert_string_equal(model_kernels((TestScenario){one}, &gpu),
                        model_kernels((TestScenario){many}, &gpu));
}

#define MOVER "[field.c]\nadvection = none\n[source.s]\nfield = c\nrate = 1\n"

/* Two-point quadrature over a quarter of a cell errs by up to 0.25% at a kink of the weights. */
static void a_fast_source_leaves_an_even_track(void **state) {
    const Outcome *out =
        model_run(HEAD(3, "20") "boundary = periodic\n" MOVER "position = 0.3 - 40 / 3 * t\n");
    for (int i = 0; i < 20; i++) assert_near(outcome_last(out, "c")[i], 3 / 20.0, 0.003 * 3 / 20);
}

static void a_source_follows_a_series_round_a_corner(void **state) {
    scratch_write("in.csv", "t,x\n0,2.5\n0.5,12.5\n1,2.5\n");
    const Outcome *out =
        model_run(HEAD(1, "16") "[series.east]\nfile = in.csv\n" MOVER "position = east\n");
    for (int i = 3; i < 12; i++) assert_near(outcome_last(out, "c")[i], 0.1, 0.003 * 0.1);
}

static void a_source_gives_nothing_beyond_an_open_face(void **state) {
    const Outcome *out = model_run(HEAD(3, "10") "boundary = open\n" MOVER "position = 7 * t - 3\n"
                                                 "[telemetry]\namount = total(c)\n");
    assert_near(outcome_telemetry(out, "amount"), 10 / 7.0, 1e-6);
}

static void a_source_that_goes_astray_stops_the_run(void **state) {
    assert_stops(HEAD(3, "10") MOVER "position = 7 * t\n", "s.ini:11: ", "off the grid", "step 2");
    assert_stops(HEAD(3, "10") "solid = x > 8\n" MOVER "position = 3 * t\n", "in a solid",
                 "step 3");
    assert_stops(HEAD(3, "10") MOVER "position = sqrt(1 - t)\n", "not finite", "step 2");
}

#define SOURCE                                                                                     \
    "[run]\ndt = 1\nsteps = 1\n[grid]\ncells = 4, 4\n"                                             \
    "[field.smoke]\nadvection = none\n"                                                            \
    "[source.fire]\nrate = 1\n"

static void an_invalid_source_is_refused(void **state) {
    assert_refused(SOURCE "field = smoke\nposition = 2, -0.1\n", "s.ini:11: ", "off the grid");
    assert_refused(SOURCE "field = smoke\nposition = 2\n", "s.ini:11: ", "needs 2 numbers");
    assert_refused(SOURCE "field = smoke\nposition.x = 2\n", "s.ini:8: ", "position.y");
    assert_refused(SOURCE "field = smok\nposition = 2, 2\n", "s.ini:10: ", "did you mean 'smoke'?");
    assert_refused(SOURCE "field = smoke\nposition = 2, 2\nradius = -1\n", "s.ini:12: ", "radius");
    assert_refused(SOURCE "field = smoke\nposition = 2, 2\nradius = t\n", "s.ini:12: ", "radius");
}

static void an_invalid_table_is_refused(void **state) {
    scratch_write("in.csv", "x,flow\n1,2\n2,-9999\n");
    assert_refused(HEAD(1, "4") TABLE "rate = flow\n", "in.csv:3: ", "not measured");
    scratch_write("in.csv", "x,flow,r\n1,2,0\n5,none,-1\n");
    assert_refused(HEAD(1, "4") TABLE "rate = 1\n", "in.csv:3: ", "off the grid");
    assert_refused(HEAD(1, "8") TABLE "rate = flow\n", "in.csv:3: ", "none");
    assert_refused(HEAD(1, "8") TABLE "rate = 1\nradius = r\n", "in.csv:3: ", "radius");
    assert_refused(HEAD(1, "8") TABLE "rate = flov\n", "s.ini:10: ", "did you mean 'flow'?");
    assert_refused(HEAD(1, "8") TABLE "rate = r\n[parameters]\nr = 1\n",
                   "a parameter and a column");
    assert_refused(HEAD(1, "8") TABLE "rate = 1\nposition = 1\n", "s.ini:11: ", "not both");
    assert_refused(HEAD(1, "8, 8") TABLE "rate = 1\n", "in.csv:1: ", "'y'");
    assert_refused(HEAD(1, "8") "solid = x > 3\n" TABLE "rate = 1\n", "in.csv:3: ", "in a solid");
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sources_add),
        cmocka_unit_test(a_weak_source_stays_beside_a_strong_one),
        scratch_test(rate_and_radius_read_a_tables_columns),
        scratch_test(a_table_equals_its_rows_as_sections_in_any_order),
        cmocka_unit_test(kernels_do_not_depend_on_the_sources),
        cmocka_unit_test(a_fast_source_leaves_an_even_track),
        scratch_test(a_source_follows_a_series_round_a_corner),
        cmocka_unit_test(a_source_gives_nothing_beyond_an_open_face),
        cmocka_unit_test(a_source_that_goes_astray_stops_the_run),
        cmocka_unit_test(an_invalid_source_is_refused),
        scratch_test(an_invalid_table_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
