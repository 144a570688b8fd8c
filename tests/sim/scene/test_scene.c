/* test_scene.c: the downsampling of cells, agents and telemetry. */
#include "tests/sim/scene/scenes.h"

#include <math.h>

static Scene scene;

/* Cell x, y, z of 4 x 3 x 2 holds x + 10 y + 100 z. */
static const float *downsampled(const char *keys, int width, int height) {
    static Catalogue catalogue;
    catalogue = sample_catalogue(4, 3, 2);
    double cells[2][3][4];
    for (int z = 0; z < 2; z++)
        for (int y = 0; y < 3; y++)
            for (int x = 0; x < 4; x++) cells[z][y][x] = x + 10 * y + 100 * z;
    ViewSettings view = parse_view(&catalogue, keys);
    Diag diag;
    assert_ok(scene_prepare(&scene, &catalogue, &view, width, height, &diag), diag);
    scene_downsample(&scene.downsample, scene.values, cells, DOWNSAMPLE_DOUBLE);
    return scene.values;
}

#define assert_pixels(got, ...)                                                                    \
    do {                                                                                           \
        const float *got_ = (got), want_[] = {__VA_ARGS__};                                        \
        assert_int_equal(downsample_count(&scene.downsample), COUNT_OF(want_));                    \
        assert_memory_equal(got_, want_, sizeof want_);                                            \
    } while (0)

static void a_slice_shows_cells_or_their_means_if_the_plot_is_small(void **state) {
    assert_pixels(downsampled("slice = x, 5", 99, 99), 2, 12, 22, 102, 112, 122);
    assert_pixels(downsampled("slice = y = 3", 99, 99), 20, 21, 22, 23, 120, 121, 122, 123);
    assert_pixels(downsampled("slice = 0.1", 2, 2), 0.5, 2.5, 15.5, 17.5);
    assert_exactly(scene_value_at(&scene, (double[]){3.9, 1.1, 0.5}), 17.5);
    assert_exactly(scene_value_at(&scene, (double[]){1.9, 0.9, 0.5}), 0.5);
    assert_true(isnan(scene_value_at(&scene, (double[]){4.1, 1, 0.5})));
}

static void a_sum_is_an_integral_over_what_is_visible(void **state) {
    assert_pixels(downsampled("mode = sum\nslice = x", 99, 99), 12, 92, 172, 812, 892, 972);
    assert_pixels(downsampled("mode = sum\nlimits.x = 2.5, 5\nlimits.y = 2, 9", 99, 99), 71, 72);
}

static void a_scene_does_not_grow_with_the_model(void **state) {
    Catalogue catalogue = sample_catalogue(1 << 20, 1 << 20, 1 << 10);
    ViewSettings view = parse_view(&catalogue, "mode = volume");
    Diag diag;
    assert_ok(scene_prepare(&scene, &catalogue, &view, 300, 200, &diag), diag);
    assert_int_equal(downsample_count(&scene.downsample), 96 * 96 * 96);
    view.mode = VIEW_SUM;
    assert_ok(scene_prepare(&scene, &catalogue, &view, 300, 200, &diag), diag);
    assert_int_equal(downsample_count(&scene.downsample), 300 * 200);
}

static void an_agent_is_in_exactly_one_slice_and_is_visible_on_the_boundary(void **state) {
    downsampled("slice = z, 0", 40, 30);
    assert_int_equal(projection_pixel(&scene.projection, 1.25, 2.05, 0.5), 12 + 40 * 20);
    assert_int_equal(projection_pixel(&scene.projection, 4, 3, 0), 40 * 30 - 1);
    assert_int_equal(projection_pixel(&scene.projection, 1, 1, 1), -1);
    downsampled("slice = z, 1", 40, 30);
    assert_int_equal(projection_pixel(&scene.projection, 0, 0, 1), 0);
    assert_int_equal(projection_pixel(&scene.projection, 0, 0, 2), 0);
    assert_int_equal(projection_pixel(&scene.projection, NAN, 0, 2), -1);
}

static void markers_sort_by_kind_and_then_by_state(void **state) {
    static const float RISING[] = {-INFINITY, -0x1p99F, -3, -0.25F, 0, 0x1p-99F, 2, INFINITY};
    u32 last = 0;
    for (int z_order = 0; z_order < VIEW_MAX_KINDS; z_order++)
        for (size_t i = 0; i < COUNT_OF(RISING); i++) {
            u64 marker = marker_encode(z_order, RISING[i]);
            assert_true(marker > last);
            assert_int_equal(marker_z_order(marker), z_order);
            assert_exactly(marker_state(marker), RISING[i]);
            last = marker;
        }
}

static void a_decimated_trace_keeps_its_ends_and_extremes(void **state) {
    enum { ROWS = 100000 };
    static double times[ROWS], values[ROWS];
    for (int i = 0; i < ROWS; i++) times[i] = i;
    values[31337] = 7, values[31338] = -5;
    MetricTrace *trace = scene.traces;
    scene_fill_trace(trace, times, values, 1, ROWS);
    double sum = 0;
    for (int i = 1; i < trace->count; i++) {
        assert_true(trace->time[i] > trace->time[i - 1]);
        sum += trace->time[i] * trace->value[i];
    }
    assert_exactly(sum, 7 * 31337 - 5 * 31338);
    assert_exactly(trace->time[0], 0);
    assert_exactly(trace->time[trace->count - 1], ROWS - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slice_shows_cells_or_their_means_if_the_plot_is_small),
        cmocka_unit_test(a_sum_is_an_integral_over_what_is_visible),
        cmocka_unit_test(a_scene_does_not_grow_with_the_model),
        cmocka_unit_test(an_agent_is_in_exactly_one_slice_and_is_visible_on_the_boundary),
        cmocka_unit_test(markers_sort_by_kind_and_then_by_state),
        cmocka_unit_test(a_decimated_trace_keeps_its_ends_and_extremes)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    scene_free(&scene);
    return failed;
}
