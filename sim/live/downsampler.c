/* downsampler.c: launches sim/scene/kernels/downsample_kernel.h. The kernel is not a stage of the
   plan, since its memory depends on the window's size, and most runs have no window. */
#include "sim/live/downsampler.h"

#include "sim/scene/kernels/downsample_kernel.h"
#include "solvers/backend/cpu/cpu.h"
#include "solvers/runtime/memory/arena.h"

#include <stdlib.h>
#include <string.h>

enum { CPU_ITEMS = 1024 };

/* The byte offset of each array in the buffer. The populations are at offset 0. */
typedef struct {
    size_t markers, layers[LAYER_COUNT], solids, end;
} DownsampleOffsets;

static DownsampleOffsets find_offsets(const Scene *scene) {
    size_t pixels = sizeof(float) * (size_t)downsample_count(&scene->downsample),
           markers =
               sizeof(u64) * (size_t)scene->projection.width * (size_t)scene->projection.height;
    DownsampleOffsets offsets = {.markers = sizeof scene->populations};
    offsets.solids = offsets.markers + (scene->markers ? markers : 0);
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        offsets.layers[layer] = offsets.solids;
        offsets.solids += scene->layers[layer] ? pixels : 0;
    }
    offsets.end = offsets.solids + (scene->solids ? pixels : 0);
    return offsets;
}

static void run_cpu_block(const void *arguments, int64_t block, void *scratch) {
    (void)scratch;
    const DownsampleArgs *args = arguments;
    i64 end = (block + 1) * CPU_ITEMS;
    downsample_items(args, block * CPU_ITEMS, end < args->items ? end : args->items, 1);
}

static bool find_kernel(Downsampler *downsampler, Simulation *simulation, Diag *diag) {
    Backend *backend = simulation->backend;
    if (downsampler->kernel) return true;
    if (backend->dialect != DIALECT_CUDA)
        return (downsampler->kernel = cpu_wrap(backend, run_cpu_block)) || diag_no_memory(diag);
    downsampler->kernel =
        simulation_compile(simulation, "sim/scene/kernels/downsample_kernel.h", diag);
    return downsampler->kernel != NULL;
}

void downsampler_free(Downsampler *downsampler, Backend *backend) {
    if (downsampler->downloading)
        backend->table->wait_fence(backend, downsampler->fence, &(Diag){0});
    if (downsampler->buffer) backend->table->release(backend, downsampler->buffer);
    if (downsampler->pinned) backend->table->free_pinned(backend, downsampler->pinned);
    *downsampler = (Downsampler){.kernel = downsampler->kernel};
}

static bool reserve(Downsampler *downsampler, Backend *backend, size_t bytes, Diag *diag) {
    if (bytes <= downsampler->capacity) return true;
    downsampler_free(downsampler, backend);
    bytes += bytes / 2; /* headroom: a window that is being resized needs more at every picture */
    if (!backend->table->allocate(backend, bytes, &downsampler->buffer, diag)) return false;
    if (!(downsampler->pinned = backend->table->alloc_pinned(backend, bytes)))
        return diag_no_memory(diag);
    downsampler->capacity = bytes;
    return true;
}

static void launch(const Downsampler *downsampler, Backend *backend, const DownsampleArgs *args) {
    int64_t blocks = backend_blocks_for(backend, args->items, DOWNSAMPLE_THREADS, CPU_ITEMS);
    backend->table->launch(
        backend, downsampler->kernel,
        &(Launch){blocks, DOWNSAMPLE_THREADS, .arguments = args, .argument_bytes = sizeof *args});
}

static void launch_cells(const Downsampler *downsampler, Simulation *simulation,
                         Downsample downsample, const Array *cells, size_t offset) {
    launch(downsampler, simulation->backend,
           &(DownsampleArgs){downsample_count(&downsample),
                             array_address(&simulation->model->builder.plan, cells),
                             (int)cells->item_bytes, .downsample = downsample,
                             .pixels = (float *)(downsampler->buffer + offset)});
}

static void launch_agents(const Downsampler *downsampler, Simulation *simulation,
                          const Scene *scene, int z_order) {
    const ModelBuilder *builder = &simulation->model->builder;
    const Plan *plan = &builder->plan;
    ShownKind shown = scene->view.kinds[z_order];
    const Kind *kind = simulation->model->kinds.at[shown.kind];
    const Array *state = shown.state == VIEW_NONE ? NULL : kind->states[shown.state].column;
    DownsampleArgs args = {kind->domain.count,
                           array_address(plan, state),
                           state ? (int)state->item_bytes : 0,
                           z_order,
                           .projection = scene->projection,
                           .ids = (const i64 *)array_address(plan, kind->domain.ids),
                           .markers = (u64 *)(downsampler->buffer + find_offsets(scene).markers),
                           .population = (u64 *)downsampler->buffer + z_order};
    if (state && kind->states[shown.state].holds_ids) args.type = DOWNSAMPLE_ID;
    if (shown.radius > 0) args.projection.high[0] = -1; /* they are only counted here */
    for (int axis = 0; axis < builder->grid.axes; axis++)
        args.position[axis] = (const double *)array_address(plan, kind->domain.position[axis]);
    launch(downsampler, simulation->backend, &args);
}

bool downsampler_start(Downsampler *downsampler, Simulation *simulation, const Scene *scene,
                       Diag *diag) {
    Backend *backend = simulation->backend;
    const Model *model = simulation->model;
    DownsampleOffsets offsets = find_offsets(scene);
    if (!find_kernel(downsampler, simulation, diag) ||
        !reserve(downsampler, backend, offsets.end, diag) ||
        !engine_submit(simulation->engine, diag))
        return false;
    backend->table->clear(backend, downsampler->buffer, offsets.layers[0]);
    for (int z_order = 0; scene->markers && z_order < scene->view.kind_count; z_order++)
        launch_agents(downsampler, simulation, scene, z_order);
    if (scene->solids)
        launch_cells(downsampler, simulation, scene->downsample, model->builder.solid->array,
                     offsets.solids);
    return true;
}

bool downsampler_add_layer(Downsampler *downsampler, Simulation *simulation, const Scene *scene,
                           ViewLayer layer, const Array *cells, Diag *diag) {
    if (!engine_submit(simulation->engine, diag)) return false;
    launch_cells(downsampler, simulation, scene_layer_downsample(scene, layer), cells,
                 find_offsets(scene).layers[layer]);
    return true;
}

bool downsampler_download(Downsampler *downsampler, Backend *backend, const Scene *scene,
                          Diag *diag) {
    backend->table->download_async(backend, downsampler->pinned, downsampler->buffer,
                                   find_offsets(scene).end);
    return downsampler->downloading =
               backend->table->record_fence(backend, &downsampler->fence, diag);
}

bool downsampler_finish(Downsampler *downsampler, Backend *backend, Scene *scene, Diag *diag) {
    DownsampleOffsets offsets = find_offsets(scene);
    const char *from = downsampler->pinned;
    downsampler->downloading = false;
    if (!backend->table->wait_fence(backend, downsampler->fence, diag)) return false;
    memcpy(scene->populations, from, sizeof(u64) * (size_t)scene->view.kind_count);
    if (scene->markers)
        memcpy(scene->markers, from + offsets.markers, offsets.layers[0] - offsets.markers);
    size_t bytes = sizeof(float) * (size_t)downsample_count(&scene->downsample);
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        if (scene->layers[layer]) memcpy(scene->layers[layer], from + offsets.layers[layer], bytes);
    if (scene->solids) memcpy(scene->solids, from + offsets.solids, bytes);
    return true;
}
