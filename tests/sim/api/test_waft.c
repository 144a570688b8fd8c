/* test_waft.c: the public interface, through the shared library alone. */
#include "sim/waft.h"
#include "tests/support/scratch.h"

static Waft *create(void) {
    scratch_write("s.ini", "[run]\ndt = 0.5\nsteps = 4\n[grid]\ncells = 3\n"
                           "[parameters]\ngain = 1\nidle = 0\n"
                           "[field.c]\nadvection = none\nreaction = gain\n"
                           "[telemetry]\namount = total(c)\n");
    Waft *waft = waft_create();
    assert_int_equal(waft_set_option(waft, "simd", "scalar"), WAFT_OK);
    return waft;
}

static void two_handles_are_independent(void **state) {
    Waft *one = create(), *two = create();
    assert_int_equal(waft_set_key(two, "parameters.gain=10"), WAFT_OK);
    assert_int_equal(waft_set_option(two, "output", "none"), WAFT_OK);
    assert_int_equal(waft_load(one, "s.ini"), WAFT_OK);
    assert_int_equal(waft_load(two, "s.ini"), WAFT_OK);
    assert_int_equal(waft_run(two), WAFT_OK);
    assert_int_not_equal(access("s.nc", F_OK), 0);
    assert_int_equal(waft_run(one), WAFT_OK);
    assert_int_equal(access("s.nc", F_OK), 0);

    assert_exactly(waft_telemetry_value(one, 0), 6);
    assert_exactly(waft_telemetry_value(two, 0), 60);
    assert_exactly(waft_time(one), 2);
    assert_string_equal(waft_telemetry_name(one, 0), "amount");
    assert_null(waft_telemetry_name(one, 1));
    waft_destroy(one);
    waft_destroy(two);
}

static void calls_out_of_order_are_refused(void **state) {
    Waft *waft = create();
    assert_int_equal(waft_run(waft), WAFT_BAD_INPUT);
    assert_contains(waft_error(waft), "no scenario is loaded");
    assert_int_equal(waft_load(waft, "s.ini"), WAFT_OK);
    assert_int_equal(waft_load(waft, "s.ini"), WAFT_BAD_INPUT);
    assert_int_equal(waft_set_key(waft, "run.dt=1"), WAFT_BAD_INPUT);
    assert_int_equal(waft_run(waft), WAFT_OK);
    assert_int_equal(waft_run(waft), WAFT_BAD_INPUT);
    assert_contains(waft_error(waft), "run already");
    waft_destroy(waft);
    waft_destroy(NULL);
}

static void a_handle_is_usable_after_bad_input(void **state) {
    Waft *waft = create();
    assert_int_equal(waft_set_option(waft, "thraeds", "2"), WAFT_BAD_INPUT);
    assert_contains(waft_error(waft), "did you mean 'threads'?");
    scratch_write("bad.ini", "[run]\ndt = 1\nsteps = 1\n[grid]\ncells = many\n");
    assert_int_equal(waft_load(waft, "bad.ini"), WAFT_BAD_INPUT);
    assert_contains(waft_error(waft), "bad.ini:5: ");
    assert_int_equal(waft_load(waft, "s.ini"), WAFT_OK);
    assert_int_equal(waft_run(waft), WAFT_OK);
    assert_int_equal(waft_steps_done(waft), 4);
    waft_destroy(waft);
}

static void step_within_returns_while_the_model_is_paused(void **state) {
    Waft *waft = create();
    int64_t steps = 3;
    assert_int_equal(waft_load(waft, "s.ini"), WAFT_OK);
    assert_int_equal(waft_start(waft), WAFT_OK);
    assert_int_equal(waft_do(waft, "at 1 pause", NULL), WAFT_OK);
    for (int i = 0; i < 2; i++) assert_int_equal(waft_step_within(waft, &steps, 0.01), WAFT_BUSY);
    assert_int_equal(steps, 2);
    assert_int_equal(waft_do(waft, "go", NULL), WAFT_OK);
    assert_int_equal(waft_step_within(waft, &steps, 600), WAFT_OK);
    assert_int_equal(waft_steps_done(waft), 3);
    waft_destroy(waft);
}

static void rows_and_pictures_work_after_a_rebuild_and_the_run(void **state) {
    Waft *waft = create();
    const double *table = NULL;
    size_t rows = 0;
    assert_int_equal(waft_set_key(waft, "field.c.initial=idle"), WAFT_OK);
    assert_int_equal(waft_load(waft, "s.ini"), WAFT_OK);
    assert_int_equal(waft_start(waft), WAFT_OK);
    assert_int_equal(waft_keep_rows(waft), WAFT_OK);
    assert_int_equal(waft_draw(waft, "no/a.png", 320, 200, NULL), WAFT_BAD_INPUT);
    assert_int_equal(waft_do(waft, "at 2 set idle 1", NULL), WAFT_OK);
    assert_int_equal(waft_run(waft), WAFT_OK);
    const char *keys[] = {"view.field=none", NULL};
    assert_int_equal(waft_draw(waft, "a.png", 640, 400, keys), WAFT_OK);
    assert_int_equal(access("a.png", F_OK), 0);
    assert_int_equal(waft_draw(waft, "a.svg", 640, 400, NULL), WAFT_OK);
    char start[6] = "";
    FILE *svg = fopen("a.svg", "re");
    assert_non_null(svg);
    assert_string_equal(fgets(start, sizeof start, svg), "<?xml");
    fclose(svg);
    assert_int_equal(waft_read_rows(waft, &table, &rows), WAFT_OK);
    assert_int_equal(rows, 5);
    for (size_t row = 0; row < rows; row++) {
        assert_exactly(table[2 * row], 0.5 * (double)row);
        assert_exactly(table[2 * row + 1], 1.5 * (double)row);
    }
    waft_destroy(waft);
}

static void count_message(void *data, WaftLevel level, const char *message) {
    ((int *)data)[level]++;
    assert_contains(message, level == WAFT_WARNING ? "'idle'" : "using cpu");
}

static void each_message_is_logged_once(void **state) {
    int counts[2] = {0};
    Waft *waft = create();
    waft_on_message(waft, count_message, counts);
    assert_int_equal(waft_load(waft, "s.ini"), WAFT_OK);
    assert_int_equal(waft_run(waft), WAFT_OK);
    assert_int_equal(counts[WAFT_NOTE], 1);
    assert_int_equal(counts[WAFT_WARNING], 1);
    waft_destroy(waft);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(two_handles_are_independent),
        scratch_test(calls_out_of_order_are_refused),
        scratch_test(a_handle_is_usable_after_bad_input),
        scratch_test(step_within_returns_while_the_model_is_paused),
        scratch_test(rows_and_pictures_work_after_a_rebuild_and_the_run),
        scratch_test(each_message_is_logged_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
