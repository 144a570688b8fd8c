/* test_ticks.c: the tick values and labels of an axis. */
#include "tests/support/test.h"

#include "viz/draw/ticks.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *format_ticks(double low, double high, bool log, int wanted) {
    static char text[2048];
    Ticks ticks = ticks_choose(low, high, log, wanted);
    ticks_caption(&ticks, "x", "m", text);
    for (int i = 0; i < ticks.count; i++) sprintf(text + strlen(text), " %s", ticks.labels[i]);
    return text;
}

static void ticks_are_round_and_the_caption_gives_their_scale(void **state) {
    assert_string_equal(format_ticks(0, 1, false, 6), "x (m) 0.0 0.2 0.4 0.6 0.8 1.0");
    assert_string_equal(format_ticks(0.5, 30, true, 9), "x (m) 0.5 1 2 5 10 20");
    assert_string_equal(format_ticks(0.3, 30, true, 9), "x (m) 0.5 1 2 5 10 20");
    assert_string_equal(format_ticks(-307.5, 307.5, false, 4), "x (m) −200 0 200");
    assert_string_equal(format_ticks(-6e4, 14e4, false, 4), "x (10³ m) −50 0 50 100");
    assert_string_equal(format_ticks(0, 3e-5, false, 4), "x (10⁻⁶ m) 0 10 20 30");
    assert_string_equal(format_ticks(500000, 500040, false, 3), "x − 500000 (m) 0 20 40");
    assert_string_equal(format_ticks(1e-3, 20, true, 5), "x (m) 10¹ 10⁰ 10⁻¹ 10⁻² 10⁻³");
    assert_string_equal(format_ticks(1e-20, 1, true, 3), "x (m) 10⁰ 10⁻⁷ 10⁻¹⁴");
    assert_string_equal(format_ticks(2, 8, true, 4), "x (m) 2 4 6 8");
}

static void every_label_is_short_and_reads_back_as_its_value(void **state) {
    uint64_t seed = 1;
    for (int trial = 0; trial < 5000; trial++) {
        double span = pow(10, test_between(&seed, -30, 30));
        double low = span * test_between(&seed, -1, 1) * pow(10, test_between(&seed, -1, 7));
        Ticks ticks = ticks_choose(low, low + span, false, test_below(&seed, 10));
        assert_in_range(ticks.count, 2, 9);
        for (int i = 0; i < ticks.count; i++) {
            bool negative = strncmp(ticks.labels[i], "−", strlen("−")) == 0;
            const char *digits = ticks.labels[i] + negative * strlen("−");
            double read = (negative ? -1 : 1) * strtod(digits, NULL) * pow(10, ticks.exponent);
            assert_in_range(strlen(digits), 1, 6);
            assert_near(read + ticks.offset, ticks.values[i], 1e-6 * span);
            assert_near(ticks.values[i], low + span / 2, 0.50001 * span);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_are_round_and_the_caption_gives_their_scale),
        cmocka_unit_test(every_label_is_short_and_reads_back_as_its_value)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
