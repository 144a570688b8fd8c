/* emulator.c: wraps the CPU back end so that it accepts CUDA source. */
#include "tests/support/emulator.h"

#include "cuda_shim_text.h"
#include "solvers/backend/cpu/cpu.h"
#include "solvers/backend/deferred.h"
#include "solvers/backend/system/float_mode.h"
#include "tests/support/emulator_block.h"

#include <stdio.h>
#include <stdlib.h>

/* A Kernel of this back end is a CPU Kernel that, when launched, fills in an EmulatedKernel. */
typedef struct {
    Backend backend;
    Backend *cpu;
    EmulatorBlock *block;
    bool reverse;
    bool flush_denormals;
    Diag deferred;
} Emulator;

static Backend *cpu_of(Backend *backend) { return ((Emulator *)backend)->cpu; }

static bool check_deferred(Backend *backend, Diag *diag) {
    return deferred_report(&((Emulator *)backend)->deferred, diag);
}

static size_t emulator_free_bytes(Backend *backend) {
    Backend *cpu = cpu_of(backend);
    return cpu->table->free_bytes(cpu);
}

static bool emulator_allocate(Backend *backend, size_t bytes, char **arena, Diag *diag) {
    Backend *cpu = cpu_of(backend);
    return check_deferred(backend, diag) && cpu->table->allocate(cpu, bytes, arena, diag);
}

/* These kernels run briefly, so compile time matters most. Forced inlining alone can make a kernel
 * take a hundred times as long to compile, and unrolling half as long again. */
#define COMPILE_QUICKLY                                                                            \
    "#pragma GCC optimize(\"Og\")\n#define always_inline unused\n#define UNROLL\n"

static bool wrap(const char *source, char **out, Diag *diag) {
    char *text = NULL;
    if (asprintf(&text,
                 COMPILE_QUICKLY
                 "%s#define waft_kernel emulated_kernel\n#line 1 \"kernel.cu\"\n%s\n"
                 "#undef waft_kernel\n#if LEVELS\n#define Args TemporalArgs\n#endif\n"
                 "EMULATED_EXPORT(emulated_kernel)\n",
                 SHIM_TEXT, source) < 0)
        return diag_no_memory(diag);
    *out = text;
    return true;
}

static bool emulator_compile(Backend *backend, size_t count, const char *const *sources,
                             Kernel **kernels, Diag *diag) {
    Backend *cpu = cpu_of(backend);
    char **texts = calloc(count + 1, sizeof *texts);
    if (!texts) return diag_no_memory(diag);
    bool ok = check_deferred(backend, diag);
    for (size_t i = 0; ok && i < count; i++) ok = wrap(sources[i], &texts[i], diag);
    ok = ok && cpu->table->compile(cpu, count, (const char *const *)texts, kernels, diag);
    for (size_t i = 0; i < count; i++) free(texts[i]);
    free(texts);
    return ok;
}

static bool check_launch(const EmulatedKernel *kernel, const Launch *launch, Diag *diag) {
    if (launch->threads < 1 || launch->threads > kernel->max_threads ||
        launch->threads > BLOCK_MAX_THREADS || launch->blocks > INT32_MAX)
        return diag_fail(diag, "cannot launch a kernel for %d threads as %lld blocks of %d",
                         kernel->max_threads, (long long)launch->blocks, launch->threads);
    if (launch->argument_bytes < kernel->argument_bytes)
        return diag_fail(diag, "cannot launch a kernel that reads %lu bytes of arguments with %zu",
                         kernel->argument_bytes, launch->argument_bytes);
    return true;
}

static void emulator_launch(Backend *backend, const Kernel *kernel, const Launch *launch) {
    Emulator *emulator = (Emulator *)backend;
    if (launch->blocks <= 0 || !deferred_is_clear(&emulator->deferred)) return;
    EmulatedKernel described = {0};
    EmulatedKernel *result = &described;
    Backend *cpu = emulator->cpu;
    cpu->table->launch(cpu, kernel, &(Launch){.blocks = 1, .arguments = &result});

    bool ok = check_launch(&described, launch, &emulator->deferred);
    unsigned long mode = float_mode_enter(emulator->flush_denormals);
    for (int64_t i = 0; ok && i < launch->blocks; i++)
        ok =
            emulator_block_run(emulator->block, &described, launch,
                               emulator->reverse ? launch->blocks - 1 - i : i, &emulator->deferred);
    float_mode_leave(mode);
}

static void emulator_clear(Backend *backend, void *to, size_t bytes) {
    Backend *cpu = cpu_of(backend);
    cpu->table->clear(cpu, to, bytes);
}

static bool emulator_transfer(Backend *backend, void *to, const void *from, size_t bytes,
                              Diag *diag) {
    Backend *cpu = cpu_of(backend);
    return check_deferred(backend, diag) && cpu->table->upload(cpu, to, from, bytes, diag);
}

static void emulator_copy(Backend *backend, void *to, const void *from, size_t bytes) {
    Backend *cpu = cpu_of(backend);
    cpu->table->copy(cpu, to, from, bytes);
}

static void emulator_release(Backend *backend, const char *arena) {
    Backend *cpu = cpu_of(backend);
    cpu->table->release(cpu, arena);
}

static void *emulator_alloc_pinned(Backend *backend, size_t bytes) {
    Backend *cpu = cpu_of(backend);
    return cpu->table->alloc_pinned(cpu, bytes);
}

static void emulator_free_pinned(Backend *backend, void *memory) {
    Backend *cpu = cpu_of(backend);
    cpu->table->free_pinned(cpu, memory);
}

static bool emulator_record_fence(Backend *backend, Fence **fence, Diag *diag) {
    Backend *cpu = cpu_of(backend);
    return check_deferred(backend, diag) && cpu->table->record_fence(cpu, fence, diag);
}

static bool emulator_wait_fence(Backend *backend, Fence *fence, Diag *diag) {
    Backend *cpu = cpu_of(backend);
    return cpu->table->wait_fence(cpu, fence, diag);
}

static void emulator_record_timestamp(Backend *backend) {
    Backend *cpu = cpu_of(backend);
    cpu->table->record_timestamp(cpu);
}

static bool emulator_read_intervals(Backend *backend, double *milliseconds, Diag *diag) {
    Backend *cpu = cpu_of(backend);
    return cpu->table->read_intervals(cpu, milliseconds, diag) && check_deferred(backend, diag);
}

static void emulator_close(Backend *backend) {
    Emulator *emulator = (Emulator *)backend;
    if (emulator->cpu) emulator->cpu->table->close(emulator->cpu);
    emulator_block_free(emulator->block);
    free(emulator);
}

static const BackendTable TABLE = {
    .free_bytes = emulator_free_bytes,
    .allocate = emulator_allocate,
    .release = emulator_release,
    .copy = emulator_copy,
    .compile = emulator_compile,
    .launch = emulator_launch,
    .clear = emulator_clear,
    .upload = emulator_transfer,
    .download = emulator_transfer,
    .alloc_pinned = emulator_alloc_pinned,
    .free_pinned = emulator_free_pinned,
    .download_async = emulator_copy,
    .record_fence = emulator_record_fence,
    .wait_fence = emulator_wait_fence,
    .record_timestamp = emulator_record_timestamp,
    .read_intervals = emulator_read_intervals,
    .close = emulator_close,
};

bool emulator_open(Backend **out, const BackendOptions *options, bool reverse_threads, Diag *diag) {
    Emulator *emulator = malloc(sizeof *emulator);
    if (!emulator) return diag_no_memory(diag);
    *emulator = (Emulator){.backend = {.table = &TABLE,
                                       .dialect = DIALECT_CUDA,
                                       .name = "emulator",
                                       .processors = 2,
                                       .max_cooperative_blocks = 1,
                                       .timeout = BACKEND_DEFAULT_TIMEOUT},
                           .block = emulator_block_create(reverse_threads),
                           .reverse = reverse_threads,
                           .flush_denormals = options->flush_denormals};
    snprintf(emulator->backend.description, sizeof emulator->backend.description,
             "threads in %s order", reverse_threads ? "falling" : "rising");
    bool ok = (emulator->block || diag_no_memory(diag)) &&
              cpu_open(&emulator->cpu, &(BackendOptions){.threads = 1}, diag) &&
              (emulator->cpu->dialect == DIALECT_C || diag_fail(diag, "the emulator needs cc"));
    if (ok) *out = &emulator->backend;
    else emulator_close(&emulator->backend);
    return ok;
}
