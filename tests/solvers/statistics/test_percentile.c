/* test_percentile.c: percentiles, against sorted samples. */
#include "tests/support/model.h"

enum { CELLS = 7, MAX_STEPS = 400 };

/* Whole numbers with many ties, which rise, fall or jump about as the cell's number has it. */
#define SAMPLES "(floor(x) * 17 * t + %d) %% 101 + (floor(x) - 3) * t"

static double sample_at(int cell, int step, int shift) {
    return (cell * 17 * step + shift) % 101 + (cell - 3) * step;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void check(PlatformSet platforms, int steps, int percent, int window, int shift) {
    const char *text = pooled_format(
        "[run]\ndt = 1\nsteps = %d\n[grid]\ncells = %d\n[statistic.p]\nof = " SAMPLES
        "\nmethod = percentile\nlevel = %d\nwindow = %d\n[telemetry]\nall = total(x * p)\n",
        steps, CELLS, shift, percent, window);
    const Outcome *out = model_run_on(platforms, (TestScenario){.text = text});
    const int count = (steps - 1) % window + 1, rank = (percent * count + 99) / 100;
    for (int cell = 0; cell < CELLS; cell++) {
        double samples[MAX_STEPS];
        for (int i = 0; i < count; i++) samples[i] = sample_at(cell, steps - i, shift);
        qsort(samples, (size_t)count, sizeof *samples, by_value);
        if (outcome_last(out, "p")[cell] != samples[rank ? rank - 1 : 0])
            fail_msg("cell %d has %g in\n%s", cell, outcome_last(out, "p")[cell], text);
    }
}

static void it_is_the_sample_of_nearest_rank(void **state) {
    uint64_t seed = 98;
    for (int i = 0; i < 150; i++)
        check(PLATFORMS_REFERENCE, 1 + test_below(&seed, MAX_STEPS), test_below(&seed, 101),
              1 + test_below(&seed, 2 * MAX_STEPS), test_below(&seed, 101));
    check(PLATFORMS_REFERENCE, 100, 7, 100, 0); /* 0.07 * 100 is over 7 in floating point */
}

static void all_platforms_agree(void **state) {
    check(PLATFORMS_EMULATED, 300, 60, 1000, 5);
    check(PLATFORMS_USUAL, 300, 10, 130, 5);
}

static void a_nan_among_the_samples_shows(void **state) {
    const Outcome *out = model_run(HEAD(200, "6") "[statistic.p]\nmethod = percentile\nlevel = 90\n"
                                                  "of = if(t == 150 and x < 1, sqrt(-t), -t)\n");
    assert_true(isnan(outcome_last(out, "p")[0]));
    assert_exactly(outcome_last(out, "p")[1], -21);
}

/* Of 8,760 hours, the 98th percentile is the 8,585th lowest, and so the 176th highest. */
static void it_keeps_only_what_its_rank_needs(void **state) {
    Model model;
    Diag diag;
    model_load(&model,
               (TestScenario){.text = HEAD(87600, "9, 9") "[statistic.p]\nof = x * t\n"
                                                          "method = percentile\nlevel = 98\n"
                                                          "average = 10\n"},
               &diag);
    const PersistentArray *samples = model.builder.arrays.at[model.builder.arrays.count - 1];
    assert_string_equal(samples->name, "statistic/p/samples");
    assert_int_equal(samples->array->item_bytes, 176 * sizeof(float));
    model_free(&model);
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_the_sample_of_nearest_rank),
        cmocka_unit_test(all_platforms_agree),
        cmocka_unit_test(a_nan_among_the_samples_shows),
        cmocka_unit_test(it_keeps_only_what_its_rank_needs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
