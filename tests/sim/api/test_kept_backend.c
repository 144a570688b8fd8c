/* test_kept_backend.c: one back end runs several models, reuses its kernels, and matches the
   reference. */
#include "sim/api/kept_backend.h"
#include "tests/sim/steer/handles.h"

static const char *pond(int seed) {
    return pooled_format("[run]\ndt = 1\nsteps = 80\nseed = %d\n[grid]\ncells = 8\n"
                         "[parameters]\nk = %d / 64\n[field.c]\ninitial = uniform()\ndecay = k\n",
                         seed, seed);
}

static uint64_t digest_on(KeptBackend *worker, Platform platform, const char *text) {
    Waft *waft = waft_create();
    waft->options.mode = (ModeChoice)(MODE_CHOICE_LAUNCHES + platform.mode);
    assert_waft(waft, waft_set_option(waft, "output", "none"));
    assert_waft(waft, waft_load_text(waft, "s.ini", text));
    waft->backend = worker->backend;
    waft->kernel_table = &worker->kernel_table;
    uint64_t digest = handle_digest(waft);
    kept_backend_reset(worker);
    assert_non_null(worker->backend);
    return digest;
}

static void later_members_compile_nothing_and_match_the_reference(void **state) {
    Platform platforms[PLATFORMS_MAX];
    int count = handle_platforms(platforms);
    for (const Platform *platform = platforms + 1; platform < platforms + count; platform++) {
        KeptBackend worker = {.backend = platform_open(*platform, true)};
        size_t kernels = 0;
        for (int seed = 1; seed <= 3; seed++) {
            assert_int_equal(digest_on(&worker, *platform, pond(seed)),
                             handle_digest(handle_start(platforms[0], pond(seed), NULL)));
            if (seed == 1) kernels = worker.kernel_table.count;
        }
        assert_true(kernels > 0);
        assert_int_equal(worker.kernel_table.count, kernels);
        kept_backend_close(&worker);
    }
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(later_members_compile_nothing_and_match_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
