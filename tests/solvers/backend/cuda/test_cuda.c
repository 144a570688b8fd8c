/* test_cuda.c: the CUDA back end against a fake driver, which may be old, without GPUs, or
   failing. */
#include "solvers/backend/cuda/cuda.h"
#include "solvers/backend/cuda/cuda_driver.h"
#include "solvers/backend/cuda/nvrtc.h"
#include "tests/solvers/backend/cases.h"
#include "tests/solvers/backend/cuda/fake_driver.h"
#include "tests/support/model.h"

static const FakeDriver HEALTHY = {.version = 13000, .device_count = 2, .supports_cooperative = 1};

static void expect_no_open(FakeDriver driver, int device, DiagKind kind, const char *part) {
    fake_driver = driver;
    Diag diag;
    Backend *backend = NULL;
    assert_false(cuda_open(&backend, &(BackendOptions){.device = device}, &diag));
    assert_int_equal(diag.kind, kind);
    assert_contains(diag.message, part);
    assert_null(strchr(diag.message, '\n'));
}

static void each_failure_to_open_is_explained_in_one_line(void **state) {
    expect_no_open((FakeDriver){.failing_call = 1, .error = CUDA_ERROR_STUB_LIBRARY}, 0,
                   DIAG_BAD_INPUT, "no NVIDIA driver");
    expect_no_open((FakeDriver){.failing_call = 1, .error = CUDA_ERROR_NO_DEVICE}, 0,
                   DIAG_BAD_INPUT, "no NVIDIA GPU");
    expect_no_open((FakeDriver){.version = 13000}, 0, DIAG_BAD_INPUT, "no NVIDIA GPU");
    expect_no_open(HEALTHY, 2, DIAG_BAD_INPUT, "no CUDA device 2; choose one from 0 to 1");
    expect_no_open(HEALTHY, -1, DIAG_BAD_INPUT, "no CUDA device -1");
    expect_no_open((FakeDriver){.version = 11080, .device_count = 1}, 0, DIAG_FAILED,
                   "too old: it runs CUDA 11.8");
}

static void listing_devices_creates_no_context(void **state) {
    fake_driver = HEALTHY;
    CudaDevice devices[3];
    int count = 0;
    Diag diag;
    assert_ok(cuda_list_devices(devices, 3, &count, &diag), diag);
    assert_int_equal(count, 2);
    assert_string_equal(devices[1].name, "Fake 1");
    assert_int_equal(devices[1].major, 9);
    assert_ok(cuda_list_devices(devices, 1, &count, &diag), diag);
    assert_int_equal(count, 1);
    assert_int_equal(fake_driver.open_handles, 0);
}

static void need_nvrtc(void) {
    Diag diag;
    Nvrtc nvrtc;
    if (!nvrtc_open(&nvrtc, (NvrtcTarget){.architecture = 90}, &diag))
        skip_for_missing_tool("NVRTC");
}

static void only_a_gpu_that_drives_a_display_limits_its_kernels(void **state) {
    need_nvrtc();
    for (int drives = 0; drives < 2; drives++) {
        Diag diag;
        Backend *backend = NULL;
        fake_driver = HEALTHY;
        fake_driver.drives_display = drives;
        assert_ok(cuda_open(&backend, &(BackendOptions){0}, &diag), diag);
        assert_int_equal(backend->max_kernel_ticks > 0, drives);
        backend->table->close(backend);
    }
}

static bool use_every_function(Backend *backend, Diag *diag) {
    const BackendTable *table = backend->table;
    int64_t outputs[CASE_OUTPUTS];
    double interval = 0;
    table->free_bytes(backend);
    table->record_timestamp(backend);
    table->clear(backend, outputs, 1);
    table->record_timestamp(backend);
    for (int i = 0; i < 17; i++)
        table->download_async(backend, outputs, outputs, i < 16 ? 1 : 1 << 20);
    Fence *fence = NULL;
    if (!table->record_fence(backend, &fence, diag) || !table->wait_fence(backend, fence, diag))
        return false;
    return cases_run_body(backend, "*out = t;", outputs, diag) &&
           table->upload(backend, outputs, outputs, 1, diag) && table->wait_device(backend, diag) &&
           table->read_intervals(backend, &interval, diag);
}

static void any_failed_call_is_reported_and_nothing_leaks(void **state) {
    need_nvrtc();
    bool ok = false;
    for (int failing = 1; !ok; failing++) {
        fake_driver = HEALTHY;
        fake_driver.failing_call = failing;
        fake_driver.error = 999;
        Diag diag;
        Backend *backend = NULL;
        ok = cuda_open(&backend, &(BackendOptions){0}, &diag) && use_every_function(backend, &diag);
        assert_int_equal(ok, fake_driver.calls < failing);
        if (!ok) assert_contains(diag.message, "injected failure");
        fake_driver.failing_call = 0;
        if (backend) backend->table->close(backend);
        assert_int_equal(fake_driver.open_handles, 0);
        assert_int_equal(fake_driver.depth, 0);
    }
}

static Backend *open_healthy(void) {
    need_nvrtc();
    fake_driver = HEALTHY;
    Diag diag;
    Backend *backend = NULL;
    assert_ok(cuda_open(&backend, &(BackendOptions){0}, &diag), diag);
    return backend;
}

static void a_model_that_is_too_large_is_refused_before_it_takes_memory(void **state) {
    Backend *backend = open_healthy();
    Diag diag;
    Model model;
    Simulation simulation;
    model_load(&model, (TestScenario){.text = HEAD(1, "2e5, 1e5") "[field.c]\ndiffusion = 0.1\n"},
               &diag);
    assert_false(simulation_open(&simulation, &model, backend, MODE_LAUNCHES, &diag));
    assert_null(model.builder.plan.arena);
    assert_int_equal(diag.kind, DIAG_BAD_INPUT);
    assert_contains(diag.message,
                    "needs 320 GB of memory, and the GPU has 85.9 GB free; use fewer");
    simulation_close(&simulation);
    model_free(&model);
}

static void a_full_gpu_and_an_nvrtc_that_is_too_new_say_what_to_do(void **state) {
    Backend *backend = open_healthy();
    Diag diag;
    char *arena = NULL;
    fake_driver.failing_call = fake_driver.calls + 2; /* the first enters the context */
    fake_driver.error = CUDA_ERROR_OUT_OF_MEMORY;
    assert_false(backend->table->allocate(backend, 2000000000, &arena, &diag));
    assert_contains(diag.message, "needs 2 GB, and 85.9 GB are free; use fewer cells");

    const char *source = "typedef struct { int unused; } Args;\n" CUDA_HEAD "{}";
    Kernel *kernel = NULL;
    fake_driver.failing_call = fake_driver.calls + 2;
    fake_driver.error = CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    assert_false(backend->table->compile(backend, 1, &source, &kernel, &diag));
    assert_contains(diag.message, "update the driver, or set WAFT_NVRTC");
    backend->table->close(backend);
}

static void the_shared_memory_carveout_is_set_once_and_rounded_up(void **state) {
    Backend *backend = open_healthy();
    const char *source = "typedef struct { int step; } Args;\n" CUDA_HEAD "{}";
    Diag diag;
    Kernel *kernel = NULL;
    assert_ok(backend->table->compile(backend, 1, &source, &kernel, &diag), diag);
    for (int step = 0; step < 2; step++)
        backend->table->launch(backend, kernel,
                               &(Launch){1, 32, 0, &step, sizeof step, .carveout_bytes = 101000});
    assert_int_equal(fake_driver.percent_shared, 51);
    backend->table->close(backend);
}

static void a_repeated_batch_is_replayed_as_a_graph_with_new_arguments(void **state) {
    need_nvrtc();
    fake_driver = HEALTHY;
    const char *source = "typedef struct { int step; } Args;\n" CUDA_HEAD "{}";
    Diag diag;
    Backend *backend = NULL;
    Kernel *kernel = NULL;
    assert_ok(cuda_open(&backend, &(BackendOptions){0}, &diag), diag);
    const BackendTable *table = backend->table;
    assert_ok(table->compile(backend, 1, &source, &kernel, &diag), diag);
    for (int step = 1; step <= 300; step++) {
        table->begin_step(backend);
        table->clear(backend, &diag, 1);
        table->launch(backend, kernel,
                      &(Launch){1, 1, .arguments = &step, .argument_bytes = sizeof step});
    }
    assert_ok(table->download(backend, NULL, NULL, 0, &diag), diag);
    /* The 600 nodes are a first batch of 24, and nine of 64. */
    assert_int_equal(fake_driver.launches, 12 + 32);
    assert_int_equal(fake_driver.replays, 8);
    assert_int_equal(fake_driver.last_argument, 300);

    table->reset_graphs(backend);
    table->launch(backend, kernel, &(Launch){.blocks = 1, .threads = 1});
    assert_int_equal(fake_driver.launches, 45); /* it was not batched */
    table->close(backend);
    assert_int_equal(fake_driver.open_handles, 0);
}

static void the_watchdog_waits_only_while_there_is_a_heartbeat(void **state) {
    need_nvrtc();
    fake_driver = HEALTHY;
    Diag diag;
    Backend *backend = NULL;
    assert_ok(cuda_open(&backend, &(BackendOptions){.timeout = 0.001}, &diag), diag);
    fake_driver.busy_queries = 20000;
    fake_driver.beats = 1;
    assert_ok(backend->table->download(backend, NULL, NULL, 0, &diag), diag);
    fake_driver.busy_queries = INT32_MAX;
    fake_driver.beats = 0;
    for (int i = 0; i < 2; i++) {
        assert_false(backend->table->download(backend, NULL, NULL, 0, &diag));
        assert_contains(diag.message, "the GPU has stalled");
    }
    int calls = fake_driver.calls;
    backend->table->close(backend);
    assert_int_equal(fake_driver.calls, calls); /* any call might block for ever */
}

static void no_work_starts_until_a_failure_has_been_reported(void **state) {
    need_nvrtc();
    fake_driver = HEALTHY;
    const char *source = "typedef struct { int unused; } Args;\n" CUDA_HEAD "{}";
    Diag diag;
    Backend *backend = NULL;
    Kernel *kernel = NULL;
    assert_ok(cuda_open(&backend, &(BackendOptions){.device = 1}, &diag), diag);
    assert_string_equal(backend->description, "device 1, Fake 1");
    const BackendTable *table = backend->table;
    assert_ok(table->compile(backend, 1, &source, &kernel, &diag), diag);
    table->launch(backend, kernel, &(Launch){.blocks = (int64_t)1 << 32, .threads = 1});
    table->launch(backend, kernel, &(Launch){.blocks = 1, .threads = 1});
    assert_false(table->read_intervals(backend, NULL, &diag));
    assert_contains(diag.message, "4294967296 blocks are too many");
    assert_int_equal(fake_driver.launches, 0);
    table->launch(backend, kernel, &(Launch){.blocks = 1, .threads = 1});
    assert_int_equal(fake_driver.launches, 1);
    table->close(backend);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failure_to_open_is_explained_in_one_line),
        cmocka_unit_test(listing_devices_creates_no_context),
        cmocka_unit_test(only_a_gpu_that_drives_a_display_limits_its_kernels),
        cmocka_unit_test(any_failed_call_is_reported_and_nothing_leaks),
        cmocka_unit_test(a_model_that_is_too_large_is_refused_before_it_takes_memory),
        cmocka_unit_test(a_full_gpu_and_an_nvrtc_that_is_too_new_say_what_to_do),
        cmocka_unit_test(the_shared_memory_carveout_is_set_once_and_rounded_up),
        cmocka_unit_test(a_repeated_batch_is_replayed_as_a_graph_with_new_arguments),
        cmocka_unit_test(the_watchdog_waits_only_while_there_is_a_heartbeat),
        cmocka_unit_test(no_work_starts_until_a_failure_has_been_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
