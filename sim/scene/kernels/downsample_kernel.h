/* downsample_kernel.h: the kernel that downsamples one array of cells, or rasterises one kind's
   agents. */
#pragma once

#include "sim/scene/kernels/downsample.h"
#include "sim/scene/kernels/projection.h"
#include "solvers/compiler/kernels/atomic.h"
#include "solvers/compiler/kernels/item.h"

enum { DOWNSAMPLE_THREADS = 256 };

/* The items are output pixels or, if `markers` is set, the slots of a kind's agents. */
typedef struct {
    i64 items;
    const void *values; /* the cells; or the state that colours the agents, or NULL */
    int type, z_order;
    Downsample downsample;
    float *pixels;

    ViewProjection projection;
    const i64 *ids;
    const double *position[3]; /* NULL along an axis that the grid lacks */
    u64 *markers;
    u64 *population;
} DownsampleArgs;

KERNEL_FN void downsample_agent(const DownsampleArgs *args, i64 slot) {
    double x = args->position[0][slot], y = args->position[1] ? args->position[1][slot] : 0,
           z = args->position[2] ? args->position[2][slot] : 0;
    i64 pixel = projection_pixel(&args->projection, x, y, z);
    float state = args->values ? (float)downsample_load(args->values, args->type, slot) : 0;
    if (pixel < 0) return;
    u64 marker =
        marker_encode_nearness(&args->projection, x, y, z) | marker_encode(args->z_order, state);
    /* Under contention most threads find the word high enough already, and only read it. */
    if (atomic_load_relaxed(args->markers + pixel) < marker)
        atomic_max(args->markers + pixel, marker);
}

KERNEL_FN void downsample_items(const DownsampleArgs *args, i64 first, i64 end, i64 stride) {
    u64 alive = 0;
    for (i64 i = first; i < end; i += stride)
        if (!args->markers)
            args->pixels[i] = downsample_mean(&args->downsample, args->values, args->type, i);
        else if (args->ids[i] >= 0) {
            downsample_agent(args, i);
            alive++;
        }
    if (alive) atomic_add(args->population, alive);
}

#if ON_GPU

#include "solvers/compiler/kernels/entry.h"

#define RESIDENT 1

typedef DownsampleArgs Args;

CUDA_KERNEL(DOWNSAMPLE_THREADS) waft_kernel(const Args args) {
    downsample_items(&args, (i64)blockIdx.x * DOWNSAMPLE_THREADS + threadIdx.x, args.items,
                     (i64)gridDim.x * DOWNSAMPLE_THREADS);
}

#endif
