/* downsampler.h: downsamples a model's fields and agents to a scene's pixels, on the model's
   device. */
#pragma once

#include "sim/scene/scene.h"
#include "sim/simulation/simulation.h"

/* A zeroed Downsampler is ready for use: it compiles its kernel and allocates on first use. */
typedef struct {
    Kernel *kernel;
    char *buffer, *pinned; /* on the device, and its copy in pinned host memory */
    size_t capacity;       /* of each buffer, in bytes */
    Fence *fence;
    bool downloading;
} Downsampler;

/* Call these in order, on the model's thread, between steps. They launch the kernels for agents and
   solids, then one for each of the scene's layers, and then an asynchronous download, after which
   the model may continue. The scene is only read. */
bool downsampler_start(Downsampler *downsampler, Simulation *simulation, const Scene *scene,
                       Diag *diag);
bool downsampler_add_layer(Downsampler *downsampler, Simulation *simulation, const Scene *scene,
                           ViewLayer layer, const Array *cells, Diag *diag);
bool downsampler_download(Downsampler *downsampler, Backend *backend, const Scene *scene,
                          Diag *diag);

/* Call on any thread, with the same scene. Waits for the download, and fills the layers, solids,
   markers and populations. */
bool downsampler_finish(Downsampler *downsampler, Backend *backend, Scene *scene, Diag *diag);

void downsampler_free(Downsampler *downsampler, Backend *backend);
