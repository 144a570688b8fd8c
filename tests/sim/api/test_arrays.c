/* test_arrays.c: borrowed arrays are the model's own memory, and stay valid until they are
   released. */
#include "solvers/runtime/memory/arena.h"
#include "tests/sim/steer/handles.h"
#include "tests/support/random_scenario.h"

#include <math.h>
#include <string.h>

/* The field is double-buffered, the agents double in each step, and setting `wall` rebuilds the
   model. */
static const char POND[] =
    HEAD(9, "4, 2") "[parameters]\nwall = 1\n"
                    "[field.c]\ninitial = wall + x\nupdate = at(c, 0, 1) + d\n"
                    "[density.d]\nagents = a\nweight = s\n"
                    "[agents.a]\ncount = 2\nposition.x = 0.5 + id\n"
                    "position.y = 0.5\nstate.s = 0\nspawn.a = 1\n";

/* A copy of a back end's function table, with some calls intercepted. */
static struct {
    BackendTable real, spied;
    const char *arena;
    bool released, closed;
    int waits, launches, launches_at_wait;
} spy;

static void spy_release(Backend *backend, const char *arena) {
    spy.released |= arena == spy.arena;
    spy.real.release(backend, arena);
}

static void spy_close(Backend *backend) {
    spy.closed = true;
    spy.real.close(backend);
}

static void spy_launch(Backend *backend, const Kernel *kernel, const Launch *launch) {
    spy.launches++;
    spy.real.launch(backend, kernel, launch);
}

static bool spy_wait_device(Backend *backend, Diag *diag) {
    spy.waits++;
    spy.launches_at_wait = spy.launches;
    return !spy.real.wait_device || spy.real.wait_device(backend, diag);
}

static Waft *start_with_spy(Platform platform) {
    Waft *waft = handle_start(platform, POND, NULL);
    memset(&spy, 0, sizeof spy);
    spy.real = spy.spied = *waft->backend->table;
    spy.spied.release = spy_release;
    spy.spied.close = spy_close;
    spy.spied.launch = spy_launch;
    spy.spied.wait_device = spy_wait_device;
    waft->backend->table = &spy.spied;
    return waft;
}

static WaftArray *borrow(Waft *waft, const char *name, WaftAccess access) {
    WaftArray *array = NULL;
    assert_waft(waft, waft_borrow(waft, name, access, &array));
    return array;
}

/* Writes through the back end, so that it also works on a GPU. */
static void put(Backend *backend, const WaftArray *array, const void *values, size_t bytes) {
    Diag diag;
    assert_ok(backend->table->upload(backend, waft_array_data(array), values, bytes, &diag), diag);
}

static float first_of(Backend *backend, const WaftArray *array) {
    Diag diag;
    float value = NAN;
    assert_ok(
        backend->table->download(backend, &value, waft_array_data(array), sizeof value, &diag),
        diag);
    return value;
}

static void the_next_step_sees_what_was_written(void **state) {
    Platform platforms[PLATFORMS_MAX];
    for (int i = 0, count = handle_platforms(platforms); i < count; i++) {
        Waft *waft = handle_start(platforms[i], POND, NULL);
        WaftArray *weights = borrow(waft, "a.s", WAFT_WRITABLE);
        put(waft->backend, weights, (float[]){10, 20}, 2 * sizeof(float));
        waft_array_release(weights);
        for (int step = 0; step < 2; step++) { /* once for each buffer */
            WaftArray *field = borrow(waft, "c", WAFT_WRITABLE);
            assert_int_equal(waft_array_count(field), 8);
            assert_int_equal(waft_array_type(field), WAFT_FLOAT32);
            assert_int_equal(waft_array_device(field), platforms[i].kind == PLATFORM_CPU ? -1 : 0);
            put(waft->backend, field, (float[]){0, 0, 0, 0, 1, 2, 3, 4}, 8 * sizeof(float));
            waft_array_release(field);
            assert_waft(waft, waft_step(waft, 1));
            assert_exactly(handle_probe(waft, "c x=1.5 y=0.5"), 2 + (20 << step));
        }
        waft_destroy(waft);
    }
}

static void an_outgrown_arena_stays_until_its_last_array_is_released(void **state) {
    Platform platforms[PLATFORMS_MAX];
    for (int i = 0, count = handle_platforms(platforms); i < count; i++) {
        Waft *waft = start_with_spy(platforms[i]);
        WaftArray *weights = borrow(waft, "a.s", WAFT_READ_ONLY);
        WaftArray *ids = borrow(waft, "a.id", WAFT_READ_ONLY);
        const Domain *domain = &waft->model.kinds.at[0]->domain;
        spy.arena = domain->arena;
        for (int added = 0; domain->arena == spy.arena; added++) {
            assert_true(added < 5000);
            assert_waft(waft,
                        added < 8 ? waft_step(waft, 1) : waft_do(waft, "add a x=1 y=1", NULL));
        }
        waft_array_release(ids);
        assert_waft(waft, waft_measure(waft));
        assert_false(spy.released);
        assert_exactly(first_of(waft->backend, weights), 0);
        waft_array_release(weights);
        assert_waft(waft, waft_measure(waft));
        assert_true(spy.released);
        waft_destroy(waft);
        assert_true(spy.closed);
    }
}

static void *release(void *array) {
    waft_array_release(array);
    return NULL;
}

static void an_array_outlives_a_rebuild_and_the_handle(void **state) {
    Platform platforms[PLATFORMS_MAX];
    for (int i = 0, count = handle_platforms(platforms); i < count; i++) {
        Waft *waft = start_with_spy(platforms[i]);
        Backend *backend = waft->backend;
        WaftArray *old = borrow(waft, "c", WAFT_READ_ONLY);
        assert_waft(waft, waft_do(waft, "set wall 2; set c 7", NULL));
        WaftArray *new = borrow(waft, "c", WAFT_READ_ONLY);
        assert_ptr_not_equal(waft_array_data(old), waft_array_data(new));
        waft_destroy(waft);
        assert_exactly(first_of(backend, old), 1.5);
        waft_array_release(old);
        assert_exactly(first_of(backend, new), 7);
        assert_false(spy.closed);
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, release, new), 0);
        pthread_join(thread, NULL);
        assert_true(spy.closed);
    }
}

static void the_model_waits_for_borrowers_only_while_there_are_any(void **state) {
    Platform platforms[PLATFORMS_MAX];
    handle_platforms(platforms);
    Waft *waft = start_with_spy(platforms[0]);
    assert_waft(waft, waft_step(waft, 1));
    assert_int_equal(spy.waits, 0);
    WaftArray *field = borrow(waft, "c", WAFT_READ_ONLY);
    for (int step = 1; step <= 2; step++) {
        int launches = spy.launches;
        if (step == 2) waft_array_release(field); /* the borrower's kernels may still run */
        assert_waft(waft, waft_step(waft, 1));
        assert_int_equal(spy.waits, step);
        assert_int_equal(spy.launches_at_wait, launches);
        assert_true(spy.launches > launches);
    }
    assert_waft(waft, waft_step(waft, 1));
    assert_int_equal(spy.waits, 2);
    waft_destroy(waft);
}

static void a_position_off_the_grid_is_refused_until_it_is_corrected(void **state) {
    const double bad[] = {-0.1, 4.1, NAN, INFINITY};
    Platform platforms[PLATFORMS_MAX];
    for (int i = 0, count = handle_platforms(platforms); i < count; i++) {
        Waft *waft = handle_start(platforms[i], POND, NULL);
        for (size_t k = 0; k <= COUNT_OF(bad); k++) {
            WaftArray *positions = borrow(waft, "a.cell.x", WAFT_WRITABLE);
            put(waft->backend, positions, k < COUNT_OF(bad) ? &bad[k] : &(double){4},
                sizeof(double));
            waft_array_release(positions);
            if (k == COUNT_OF(bad)) break;
            assert_int_equal(waft_step(waft, 1), WAFT_BAD_INPUT);
            assert_contains(waft_error(waft), "a.cell.x would be off the grid");
        }
        assert_waft(waft, waft_step(waft, 1));
        assert_exactly(handle_probe(waft, "a x=3.5"), 2);
        waft_destroy(waft);
    }
}

static void borrow_all_columns(Waft *waft, size_t kind) {
    const char *name = waft_kind_name(waft, kind), *state = NULL;
    for (int axis = 0; axis < waft_axes(waft); axis++)
        waft_array_release(
            borrow(waft, pooled_format("%s.cell.%c", name, 'x' + axis), WAFT_WRITABLE));
    for (size_t i = 0; (state = waft_state_name(waft, kind, i)); i++)
        waft_array_release(borrow(waft, pooled_format("%s.%s", name, state), WAFT_WRITABLE));
}

/* Also shows that every position that a step produces passes validation. */
static void borrowing_without_writing_keeps_the_digest(void **state) {
    Platform platforms[PLATFORMS_MAX];
    handle_platforms(platforms);
    for (uint64_t seed = 0; seed < 8; seed++) {
        const char *text = random_small_scenario(seed);
        Waft *waft = handle_start(platforms[0], text, NULL);
        while (waft_is_running(waft)) {
            for (size_t kind = 0; waft_kind_name(waft, kind); kind++)
                borrow_all_columns(waft, kind);
            assert_waft(waft, waft_step(waft, 1));
        }
        assert_int_equal(handle_digest(waft),
                         handle_digest(handle_start(platforms[0], text, NULL)));
    }
}

static void invalid_names_and_writes_to_read_only_arrays_are_refused(void **state) {
    static const char *const CASES[][2] = {
        {"a.x", "ask for a.cell.x"},    {"a.cell.z", "no state or axis 'z'"},
        {"a.cell.s", "is not a field"}, {"a", "is not a field"},
        {"wall", "is not a field"},     {"c.id", "is not a field"},
        {"a.id", "can only be read"},   {"d", "can only be read"},
        {"cc", "is named 'cc'"},        {"", "a name"}};
    Platform platforms[PLATFORMS_MAX];
    handle_platforms(platforms);
    Waft *waft = handle_start(platforms[0], POND, NULL);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        WaftArray *array = NULL;
        assert_int_equal(waft_borrow(waft, CASES[i][0], WAFT_WRITABLE, &array), WAFT_BAD_INPUT);
        assert_contains(waft_error(waft), CASES[i][1]);
    }
    waft_destroy(waft);
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_next_step_sees_what_was_written),
        cmocka_unit_test(an_outgrown_arena_stays_until_its_last_array_is_released),
        cmocka_unit_test(an_array_outlives_a_rebuild_and_the_handle),
        cmocka_unit_test(the_model_waits_for_borrowers_only_while_there_are_any),
        cmocka_unit_test(a_position_off_the_grid_is_refused_until_it_is_corrected),
        cmocka_unit_test(borrowing_without_writing_keeps_the_digest),
        cmocka_unit_test(invalid_names_and_writes_to_read_only_arrays_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
