/* cuda_graph.c: batches the launches of a few steps. When the same sequence of kernels comes a
   second time, it is instantiated as a CUDA graph. Later replays only update its arguments. */
#include "solvers/backend/cuda/cuda_graph.h"

#include <stdlib.h>
#include <string.h>

enum {
    MIN_BATCH = 64,
    MAX_BATCH = 1024,
    FIRST_BATCH = 24, /* after a wait: the GPU is idle while the host updates this graph */
    GRAPH_SLOTS = 251
};

/* A kernel launch or, if `function` is NULL, a clear. */
typedef struct {
    CUfunction function;
    unsigned blocks, threads;
    bool programmatic;
    CUdeviceptr to;
    size_t bytes;
    size_t arguments; /* their offset in GraphCache.arguments */
} QueuedOp;

typedef struct {
    uint64_t hash;
    size_t count;
    CUgraph graph;
    CUgraphExec exec;
    CUgraphNode *nodes;
} CachedGraph;

struct GraphCache {
    LIST(QueuedOp) batch;
    LIST(char) arguments;
    bool is_streaming;              /* the host has only queued work since the last batch */
    CachedGraph slots[GRAPH_SLOTS]; /* direct-mapped, by the hash of the batch */
};

static const CudaEdge PROGRAMMATIC_EDGE = {CUDA_PORT_PROGRAMMATIC, .type = CUDA_EDGE_PROGRAMMATIC};
static const char REPLAYING[] = "replay a graph of kernels";

static void submit_op(CudaBackend *cuda, const QueuedOp *op, void *arguments, bool cooperative) {
    const CudaDriver *driver = &cuda->driver;
    if (!op->function) {
        cuda_check(cuda, driver->mem_set(op->to, 0, op->bytes, cuda->stream), "clear GPU memory");
        return;
    }
    CUresult result = cooperative && op->blocks > 1
                          ? driver->launch_cooperative(op->function, op->blocks, 1, 1, op->threads,
                                                       1, 1, 0, cuda->stream, &arguments)
                          : driver->launch(op->function, op->blocks, 1, 1, op->threads, 1, 1, 0,
                                           cuda->stream, &arguments, NULL);
    cuda_check(cuda, result, "launch a kernel");
}

static uint64_t hash_batch(const GraphCache *graphs) {
    uint64_t hash = 0;
    for (const QueuedOp *op = graphs->batch.at; op < graphs->batch.at + graphs->batch.count; op++) {
        const uint64_t parts[] = {(uintptr_t)op->function, op->blocks, op->threads, op->to,
                                  op->bytes};
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            hash = (hash ^ hash >> 29 ^ parts[i]) * 0x9e3779b97f4a7c15U;
    }
    return hash;
}

static void destroy_graph(CudaBackend *cuda, CachedGraph *cached, bool in_context) {
    if (in_context && cached->exec) cuda->driver.graph_exec_destroy(cached->exec);
    if (in_context && cached->graph) cuda->driver.graph_destroy(cached->graph);
    free(cached->nodes);
    *cached = (CachedGraph){0};
}

/* Programmatic dependent launch saves a quarter of a microsecond for each kernel. */
static bool supports_programmatic_launch(const CudaBackend *cuda) {
    return cuda->driver.graph_add_edges && cuda->nvrtc.architecture >= 90;
}

/* Adds the node to a new graph, or updates its arguments in an instantiated graph. */
static CUresult set_node(CudaBackend *cuda, CachedGraph *cached, size_t index) {
    const CudaDriver *driver = &cuda->driver;
    const QueuedOp *op = &cuda->graphs->batch.at[index];
    void *arguments = cuda->graphs->arguments.at + op->arguments;
    CudaKernelNode kernel = {
        op->function, {op->blocks, 1, 1}, {op->threads, 1, 1}, .parameters = &arguments};
    CUgraphNode *node = &cached->nodes[index], *before = index ? node - 1 : NULL;
    if (cached->exec)
        return op->function ? driver->graph_set_kernel(cached->exec, *node, &kernel) : CUDA_SUCCESS;
    if (index && op->programmatic && op[-1].function && supports_programmatic_launch(cuda)) {
        CUresult result = driver->graph_add_kernel(node, cached->graph, NULL, 0, &kernel);
        return result ? result
                      : driver->graph_add_edges(cached->graph, before, node, &PROGRAMMATIC_EDGE, 1);
    }
    if (op->function)
        return driver->graph_add_kernel(node, cached->graph, before, index > 0, &kernel);
    CudaMemsetNode clear = {op->to, .item_bytes = 1, .width = op->bytes, .height = 1};
    return driver->graph_add_memset(node, cached->graph, before, index > 0, &clear, cuda->context);
}

static void replay(CudaBackend *cuda, CachedGraph *cached) {
    const CudaDriver *driver = &cuda->driver;
    CUresult result = cached->exec ? CUDA_SUCCESS : driver->graph_create(&cached->graph, 0);
    for (size_t i = 0; !result && i < cached->count; i++) result = set_node(cuda, cached, i);
    if (!result && !cached->exec)
        result = driver->graph_instantiate(&cached->exec, cached->graph, 0);
    if (!result) result = driver->graph_launch(cached->exec, cuda->stream);
    if (!cuda_check(cuda, result, REPLAYING)) destroy_graph(cuda, cached, true);
}

static void submit_batch(CudaBackend *cuda) {
    GraphCache *graphs = cuda->graphs;
    size_t count = graphs ? graphs->batch.count : 0;
    if (!count) return;
    uint64_t hash = hash_batch(graphs);
    CachedGraph *cached = &graphs->slots[hash % GRAPH_SLOTS];
    if (cached->nodes && cached->hash == hash && cached->count == count) replay(cuda, cached);
    else {
        destroy_graph(cuda, cached, true);
        *cached = (CachedGraph){hash, count,
                                .nodes = count > 1 ? calloc(count, sizeof(CUgraphNode)) : NULL};
        for (size_t i = 0; i < count && deferred_is_clear(&cuda->deferred); i++)
            submit_op(cuda, &graphs->batch.at[i],
                      graphs->arguments.at + graphs->batch.at[i].arguments, false);
    }
    graphs->batch.count = graphs->arguments.count = 0;
}

bool cuda_enter(CudaBackend *cuda) {
    if (!cuda_push_context(cuda)) return false;
    submit_batch(cuda);
    if (cuda->graphs) cuda->graphs->is_streaming = false;
    return true;
}

static void submit_if_at_least(CudaBackend *cuda, size_t count) {
    if (cuda->graphs->batch.count < count || !cuda_enter(cuda)) return;
    cuda->graphs->is_streaming = true;
    cuda_leave(cuda);
}

static void enqueue(CudaBackend *cuda, QueuedOp op, const Launch *launch) {
    GraphCache *graphs = cuda->graphs;
    size_t end = (op.arguments = graphs->arguments.count) + launch->argument_bytes;
    if (!list_reserve(&graphs->arguments.at, &graphs->arguments.capacity, end + 1, 1) ||
        !LIST_PUSH(graphs->batch, op)) {
        diag_no_memory(&cuda->deferred);
        return;
    }
    if (launch->argument_bytes)
        memcpy(graphs->arguments.at + op.arguments, launch->arguments, launch->argument_bytes);
    graphs->arguments.count = end;
    submit_if_at_least(cuda, graphs->is_streaming ? MAX_BATCH : FIRST_BATCH);
}

static void submit_or_enqueue(CudaBackend *cuda, QueuedOp op, const Launch *launch) {
    if (!deferred_is_clear(&cuda->deferred)) return;
    if (cuda->graphs && !launch->cooperative) enqueue(cuda, op, launch);
    else if (cuda_enter(cuda)) {
        submit_op(cuda, &op, (void *)launch->arguments, launch->cooperative);
        cuda_leave(cuda);
    }
}

static void set_shared_carveout(CudaBackend *cuda, const CudaKernel *kernel, size_t bytes) {
    if (!cuda_enter(cuda)) return;
    for (CudaKernel *loaded = cuda->kernels; loaded; loaded = loaded->next)
        if (loaded == kernel) loaded->carveout_bytes = bytes;
    int max_bytes = 0;
    CUresult result = cuda->driver.device_get_attribute(
        &max_bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, cuda->device);
    int percent = bytes < (size_t)max_bytes ? (int)(100 * bytes / (size_t)max_bytes) + 1 : 100;
    if (!result)
        result = cuda->driver.function_set_attribute(
            kernel->function, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, percent);
    cuda_check(cuda, result, "set shared memory aside");
    cuda_leave(cuda);
}

void cuda_launch(Backend *backend, const Kernel *handle, const Launch *launch) {
    CudaBackend *cuda = (CudaBackend *)backend;
    const CudaKernel *kernel = (const CudaKernel *)handle;
    if (launch->blocks > INT32_MAX && deferred_is_clear(&cuda->deferred))
        diag_fail(&cuda->deferred, "cannot launch a kernel: %lld blocks are too many for a GPU",
                  (long long)launch->blocks);
    if (launch->carveout_bytes && launch->carveout_bytes != kernel->carveout_bytes)
        set_shared_carveout(cuda, kernel, launch->carveout_bytes);
    if (launch->blocks > 0)
        submit_or_enqueue(cuda,
                          (QueuedOp){kernel->function, (unsigned)launch->blocks,
                                     (unsigned)launch->threads,
                                     .programmatic = launch->programmatic},
                          launch);
}

void cuda_clear(Backend *backend, void *to, size_t bytes) {
    if (bytes)
        submit_or_enqueue((CudaBackend *)backend, (QueuedOp){.to = (CUdeviceptr)to, .bytes = bytes},
                          &(Launch){0});
}

void cuda_begin_step(Backend *backend) {
    CudaBackend *cuda = (CudaBackend *)backend;
    if (!cuda->graphs) cuda->graphs = calloc(1, sizeof *cuda->graphs);
    if (cuda->graphs) submit_if_at_least(cuda, MIN_BATCH);
}

void cuda_free_graphs(CudaBackend *cuda, bool in_context) {
    if (!cuda->graphs) return;
    for (size_t i = 0; i < GRAPH_SLOTS; i++)
        destroy_graph(cuda, &cuda->graphs->slots[i], in_context);
    free(cuda->graphs->batch.at);
    free(cuda->graphs->arguments.at);
    free(cuda->graphs);
}
