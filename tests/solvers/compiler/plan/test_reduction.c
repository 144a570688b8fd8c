/* test_reduction.c: sums and extremes are exact, whatever the size and order of their terms. */
#include "tests/support/model.h"

static const Outcome *run_telemetry(const char *telemetry) {
    TestScenario scenario = {.text =
                                 pooled_format(HEAD(0, "300, 100") "[telemetry]\n%s", telemetry)};
    return model_run_on(PLATFORMS_EMULATED, scenario);
}

static void huge_terms_cancel_without_losing_small_ones(void **state) {
    const Outcome *out =
        run_telemetry("rest = total(if(x < 100, 2^120, if(x > 200, -2^120, 2^-100)))\n"
                      "heap = total(2^127)\n"
                      "squares = total((x - 0.5)^2 - 20000)\n"
                      "tenths = total(0.1 * (x > 0))\n");
    assert_exactly(outcome_telemetry(out, "rest"), 10000 * 0x1p-100);
    assert_exactly(outcome_telemetry(out, "heap"), 30000 * 0x1p127);
    assert_exactly(outcome_telemetry(out, "squares"), 100 * (299.0 * 300 * 599 / 6 - 300 * 20000));
    assert_exactly(outcome_telemetry(out, "tenths"), 30000 * (double)0.1F);
}

static void infinities_and_nan_propagate(void **state) {
    const Outcome *out = run_telemetry("above = total(1 / (x - 7.5))\n"
                                       "below = total(-1 / (x - 7.5))\n"
                                       "both = total((y - 50) / (x - 7.5))\n"
                                       "one_nan = total(sqrt(x + y - 1.5))\n"
                                       "top = highest(1 / (x - 7.5))\n"
                                       "nan_top = highest(sqrt(x + y - 1.5))\n"
                                       "nan_bottom = lowest(sqrt(x + y - 1.5))\n"
                                       "least_loss = highest(-x * y)\n");
    assert_exactly(outcome_telemetry(out, "above"), INFINITY);
    assert_exactly(outcome_telemetry(out, "below"), -INFINITY);
    assert_exactly(outcome_telemetry(out, "top"), INFINITY);
    assert_exactly(outcome_telemetry(out, "least_loss"), -0.25);
    for (const char *const *name = WORDS("both", "one_nan", "nan_top", "nan_bottom"); *name; name++)
        assert_true(isnan(outcome_telemetry(out, *name)));
}

static void expect_one_rounding(const char *spread) {
    const Outcome *out = model_run_on(
        PLATFORMS_TILES, (TestScenario){"[run]\ndt = 1\nsteps = 0\n[grid]\ncells = 300, 100\n"
                                        "[field.c]\nadvection = none\n"
                                        "initial = sign(normal()) * 2^uniform(-spread, spread)\n"
                                        "[telemetry]\nsum = total(c)\n",
                                        .sets = WORDS(spread)});
    /* Every term is an integer multiple of 2^-60, and the multiple is under 2^96. */
    __extension__ __int128 units = 0;
    const double *c = outcome_last(out, "c");
    for (int i = 0; i < out->cells; i++) units += __extension__(__int128)(c[i] * 0x1p60);
    assert_exactly(outcome_telemetry(out, "sum"), (double)units * 0x1p-60);
}

/* The CPU sums adjacent terms of similar magnitude in SIMD, and others one by one. A GPU keeps
   those near a thread's largest in registers. */
static void a_sum_of_random_terms_is_rounded_once(void **state) {
    expect_one_rounding("parameters.spread=17");
    expect_one_rounding("parameters.spread=36");
    model_run_on(
        PLATFORMS_TILES,
        (TestScenario){HEAD(
            0, "300, 100") "[telemetry]\n"
                           "large = total(sign(sin(x * y)) * 2^(254 * (x * y % 97) / 97 - 126))\n"
                           "small = total(sign(sin(x * y)) * 2^(-126 + x * y % 31))\n"});
}

static void sums_may_span_several_kernels(void **state) {
    enum { SUMS = 45 };
    const char *text = HEAD(0, "50") "[telemetry]\n";
    for (int i = 0; i < SUMS; i++) text = pooled_format("%sn%d = total(x < %d)\n", text, i, i);
    const Outcome *out = model_run(text);
    for (int i = 0; i < SUMS; i++)
        assert_exactly(outcome_telemetry(out, pooled_format("n%d", i)), i);
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(huge_terms_cancel_without_losing_small_ones),
        cmocka_unit_test(infinities_and_nan_propagate),
        cmocka_unit_test(a_sum_of_random_terms_is_rounded_once),
        cmocka_unit_test(sums_may_span_several_kernels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
