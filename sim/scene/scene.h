/* scene.h: the data behind one picture. Its size depends on the pixels, never on the size of the
   model. */
#pragma once

#include "io/util/diag.h"
#include "sim/scene/kernels/downsample.h"
#include "sim/scene/kernels/projection.h"
#include "sim/scene/view_settings.h"

#include <stddef.h>

enum {
    SCENE_MAX_VOXELS = 96, /* voxels along an axis */
    SCENE_TRACE_POINTS = 1024
};

/* The time series of one metric, decimated for plotting. */
typedef struct {
    int count;
    double time[SCENE_TRACE_POINTS], value[SCENE_TRACE_POINTS];
} MetricTrace;

/* scene_prepare fills the first group of members and allocates the second, which the caller fills.
   A zeroed Scene is empty. */
typedef struct {
    const Catalogue *catalogue; /* borrowed */
    ViewSettings view;
    Downsample downsample;     /* for `values` and `solids` */
    ViewProjection projection; /* for `markers` */
    Downsample lattice;        /* for `wind`: one arrow at each downsample_centre */

    /* The arrays are owned, and start zeroed. Each is NULL if the view does not show it. */
    float *values;
    float *solids; /* the solid mask, downsampled as `values` is, with the same gain */
    u32 *markers;  /* see marker_encode */
    float *wind;   /* u, v and w for each arrow, in the model's units */
    int64_t populations[VIEW_MAX_KINDS]; /* for the legend; -1 (the initial value) if unknown */
    MetricTrace traces[VIEW_MAX_METRICS];
    double time;
    char status[64]; /* shown beside the time, such as "1200 steps/s" */
} Scene;

/* Sizes the scene for a plot of this many pixels: see figure_layout_compute. On failure the scene
   is empty. */
bool scene_prepare(Scene *scene, const Catalogue *catalogue, const ViewSettings *view, int width,
                   int height, Diag *diag);
void scene_free(Scene *scene);

/* The host's equivalent of the downsampling kernel. The first fills `values` or `solids` from all
   the grid's cells; the second adds one agent. */
void scene_downsample(const Scene *scene, float *out, const void *cells, DownsampleType type);
void scene_add_agent(Scene *scene, int z_order, const double position[3], double state);

/* Decimates any number of rows, and keeps their extremes (min-max decimation). Row i's value is
   values[i * stride]. */
void scene_fill_trace(MetricTrace *out, const double *times, const double *values, size_t stride,
                      size_t count);

/* The fraction of a pixel that is solid. */
double scene_solid(const Scene *scene, i64 pixel);

/* The field's value in a pixel; NaN without a field, or if the pixel is drawn as solid. */
double scene_value(const Scene *scene, i64 pixel);

/* The value drawn at a position; NaN without a field, in a solid, out of view, or for a volume. */
double scene_value_at(const Scene *scene, const double position[3]);
