/* scene.h: the data behind one picture. Its size depends on the pixels, not on the size of the
   model, except for agents that are drawn at their true radius. */
#pragma once

#include "io/util/diag.h"
#include "io/util/list.h"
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

/* An agent that is drawn at its true radius. Positions are in cells. */
typedef struct {
    double position[3];
    float radius, state; /* in a slice, the radius of its section */
    int z_order;
} SceneBody;

typedef struct {
    float position[3];
    int index;   /* into the view's tracked kinds */
    bool begins; /* it is not joined to the point before */
} TrackPoint;

/* A base map's image, on a box of the grid's x and y. */
typedef struct {
    Colour *pixels; /* row 0 is at low y; NULL if there is no image */
    int size[2];
    double low[2], high[2]; /* in cells */
} SceneImage;

/* scene_prepare fills the first group of members and allocates the second, which the caller fills.
   A zeroed Scene is empty. */
typedef struct {
    const Catalogue *catalogue; /* borrowed */
    ViewSettings view;
    Downsample downsample;     /* the pixels of the layers and of `solids` */
    ViewProjection projection; /* for `markers` */
    Downsample lattice;        /* for `wind`: one arrow at each downsample_centre */

    /* The arrays are owned, and start zeroed. Each is NULL if the view does not show it. */
    union {
        struct {
            float *values, *base, *contoured;
        };
        float *layers[LAYER_COUNT];
    };
    float *solids; /* the solid mask, downsampled as `values` is, with the same gain */
    u64 *markers;  /* see marker_encode */
    LIST(SceneBody) bodies;
    LIST(TrackPoint) track_points;
    const SceneImage *image;             /* borrowed, or NULL */
    float *wind;                         /* u, v and w for each arrow, in the model's units */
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

/* How a layer's own array is downsampled. Only the field is summed; the others are averaged. */
Downsample scene_layer_downsample(const Scene *scene, ViewLayer layer);

/* The host's equivalent of the downsampling kernel. The first fills a layer or `solids` from all
   its cells; the second adds one agent. */
void scene_downsample(const Downsample *downsample, float *out, const void *cells,
                      DownsampleType type);
void scene_add_agent(Scene *scene, int z_order, const double position[3], double state);

/* Adds an agent of a kind that has a radius, if any of it is in view. `size` is its radius_state,
   or 1. False if out of memory. */
bool scene_add_body(Scene *scene, int z_order, const double position[3], double state, double size);

/* Decimates any number of rows, and keeps their extremes (min-max decimation). Row i's value is
   values[i * stride]. */
void scene_fill_trace(MetricTrace *out, const double *times, const double *values, size_t stride,
                      size_t count);

/* Whether the field lies on top of solids, as a deposit does. They are then only outlined. */
bool scene_covers_solids(const Scene *scene);

/* The fraction of a pixel that is solid. */
double scene_solid(const Scene *scene, i64 pixel);

/* The field's value in a pixel; NaN without a field, or if the pixel is drawn as solid. */
double scene_value(const Scene *scene, i64 pixel);

/* The same for any layer. A base map goes on under solids. */
double scene_layer_value(const Scene *scene, ViewLayer layer, i64 pixel);

/* The value drawn at a position; NaN without a field, in a solid, out of view, or for a volume. */
double scene_value_at(const Scene *scene, const double position[3]);
