/* test_isolines.c: lines cross each edge that the level crosses, and end only where they must. */
#include "tests/support/test.h"

#include "viz/draw/isolines.h"

#include <math.h>

enum { SIDE = 9 };
static const double PLACES[SIDE] = {0, 1, 2, 3, 4, 5, 6, 7, 8};

static bool is_on_border(CanvasPoint point) {
    return fmod(point.x, SIDE - 1) == 0 || fmod(point.y, SIDE - 1) == 0;
}

static void each_crossing_of_random_values_is_on_one_line(void **state) {
    uint64_t seed = 11;
    for (int trial = 0; trial < 300; trial++) {
        float values[SIDE * SIDE];
        size_t crossings = 0;
        for (int i = 0; i < SIDE * SIDE; i++) {
            values[i] = (float)test_between(&seed, -1, 1);
            crossings += i % SIDE && values[i] * values[i - 1] < 0;
            crossings += i >= SIDE && values[i] * values[i - SIDE] < 0;
        }
        Isolines found = {0};
        assert_true(isolines_trace(&found, &(NodeValues){SIDE, SIDE, values, PLACES, PLACES}, 0));
        for (size_t i = 0; i < found.lines.count; i++) {
            Isoline line = found.lines.at[i];
            CanvasPoint first = found.points.at[line.first],
                        last = found.points.at[line.first + line.count - 1];
            bool is_closed = first.x == last.x && first.y == last.y;
            assert_true(is_closed || (is_on_border(first) && is_on_border(last)));
            crossings -= line.count - is_closed;
        }
        assert_int_equal(crossings, 0);
        isolines_free(&found);
    }
}

/* The corners (0, 0) and (1, 1) are 1, and the others 0, so the centre is 0.5. */
static void the_centre_of_a_saddle_decides_and_a_gap_has_no_lines(void **state) {
    for (int above = 0; above < 2; above++) {
        Isolines found = {0};
        assert_true(isolines_trace(&found,
                                   &(NodeValues){2, 2, (float[]){1, 0, 0, 1}, PLACES, PLACES},
                                   above ? 0.75 : 0.25));
        assert_true(isolines_trace(
            &found, &(NodeValues){2, 2, (float[]){1, 0, NAN, 1}, PLACES, PLACES}, 0.5));
        assert_int_equal(found.lines.count, 2);
        for (int i = 0; i < 2; i++) assert_near(found.lines.at[i].length, 0.25 * sqrt(2), 1e-12);
        isolines_free(&found);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_crossing_of_random_values_is_on_one_line),
        cmocka_unit_test(the_centre_of_a_saddle_decides_and_a_gap_has_no_lines)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
