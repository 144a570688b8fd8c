/* scene.c: chooses a scene's resolution, fills it on the host, and reads values from it. */
#include "sim/scene/scene.h"

#include "sim/scene/camera.h"

#include <math.h>
#include <stdlib.h>

void scene_free(Scene *scene) {
    free(scene->values);
    free(scene->solids);
    free(scene->markers);
    free(scene->wind);
    *scene = (Scene){0};
}

static Downsample choose_downsample(const Scene *scene) {
    const ViewSettings *view = &scene->view;
    Downsample downsample = {.gain = 1};
    for (int axis = 0; axis < 3; axis++) {
        int max_pixels = view->mode == VIEW_VOLUME                ? SCENE_MAX_VOXELS
                         : axis == view->axis                     ? 1
                         : axis == view_settings_right_axis(view) ? scene->projection.width
                                                                  : scene->projection.height;
        downsample.cells[axis] = scene->catalogue->cells[axis];
        downsample.low[axis] = floor(scene->projection.low[axis]);
        downsample.high[axis] = ceil(scene->projection.high[axis]);
        downsample.pixels[axis] =
            (int)fmin(max_pixels, downsample.high[axis] - downsample.low[axis]);
    }
    if (view->mode == VIEW_SUM)
        downsample.gain = (downsample.high[view->axis] - downsample.low[view->axis]) *
                          scene->catalogue->spacing[view->axis];
    return downsample;
}

static Downsample choose_lattice(const Scene *scene) {
    const ViewProjection *projection = &scene->projection;
    const ViewSettings *view = &scene->view;
    Downsample lattice = scene->downsample;
    double gap = fmax(36, fmax(projection->width, projection->height) / 14.0);
    for (int axis = 0; axis < 3; axis++) {
        double pixels =
            axis == view_settings_right_axis(view) ? projection->width : projection->height;
        lattice.low[axis] = projection->low[axis];
        lattice.high[axis] = projection->high[axis];
        lattice.pixels[axis] = view->mode == VIEW_VOLUME ? 3
                               : axis == view->axis      ? 1
                                                         : (int)fmax(1, round(pixels / gap));
    }
    return lattice;
}

static void *allocate_if(bool wanted, i64 count, size_t size, bool *ok) {
    void *block = wanted ? calloc((size_t)count, size) : NULL;
    if (wanted && !block) *ok = false;
    return block;
}

bool scene_prepare(Scene *scene, const Catalogue *catalogue, const ViewSettings *view, int width,
                   int height, Diag *diag) {
    ViewSettings copy = *view; /* `view` may point into the scene, which is about to be cleared */
    scene_free(scene);
    scene->catalogue = catalogue;
    scene->view = copy;
    width = width > 1 ? width : 1;
    height = height > 1 && catalogue->axes > 1 ? height : 1;
    scene->projection = camera_projection(catalogue, &copy, width, height);
    scene->downsample = choose_downsample(scene);
    scene->lattice = choose_lattice(scene);
    for (int i = 0; i < VIEW_MAX_KINDS; i++) scene->populations[i] = -1;

    bool ok = true;
    scene->values = allocate_if(copy.field != VIEW_NONE, downsample_count(&scene->downsample),
                                sizeof(float), &ok);
    scene->solids =
        allocate_if(catalogue->has_solid, downsample_count(&scene->downsample), sizeof(float), &ok);
    scene->markers = allocate_if(copy.kind_count > 0, (i64)width * height, sizeof(u32), &ok);
    scene->wind = allocate_if(copy.arrows && catalogue->has_wind,
                              3 * downsample_count(&scene->lattice), sizeof(float), &ok);
    if (!ok) scene_free(scene);
    return ok || diag_no_memory(diag);
}

void scene_downsample(const Scene *scene, float *out, const void *cells, DownsampleType type) {
    for (i64 pixel = 0; pixel < downsample_count(&scene->downsample); pixel++)
        out[pixel] = downsample_mean(&scene->downsample, cells, type, pixel);
}

void scene_add_agent(Scene *scene, int z_order, const double position[3], double state) {
    i64 pixel = projection_pixel(&scene->projection, position[0], position[1], position[2]);
    u32 marker = marker_encode(z_order, (float)state);
    if (pixel >= 0 && marker > scene->markers[pixel]) scene->markers[pixel] = marker;
}

static void trace_push(MetricTrace *trace, double time, double value) {
    trace->time[trace->count] = time;
    trace->value[trace->count++] = value;
}

void scene_fill_trace(MetricTrace *out, const double *times, const double *values, size_t stride,
                      size_t count) {
    out->count = 0;
    if (!count) return;
    trace_push(out, times[0], values[0]);
    /* The rows between the first and the last are split into buckets, and each bucket contributes
       its minimum and its maximum. */
    size_t inner = count > 2 ? count - 2 : 0, buckets = SCENE_TRACE_POINTS / 2 - 1;
    if (buckets > inner) buckets = inner;
    for (size_t bucket = 0; bucket < buckets; bucket++) {
        size_t low = 1 + bucket * inner / buckets, high = low;
        for (size_t i = low; i < 1 + (bucket + 1) * inner / buckets; i++) {
            if (values[i * stride] < values[low * stride]) low = i;
            if (values[i * stride] > values[high * stride]) high = i;
        }
        size_t first = low < high ? low : high, second = low + high - first;
        trace_push(out, times[first], values[first * stride]);
        if (second != first) trace_push(out, times[second], values[second * stride]);
    }
    if (count > 1) trace_push(out, times[count - 1], values[(count - 1) * stride]);
}

double scene_solid(const Scene *scene, i64 pixel) {
    return scene->solids ? fmin(1, scene->solids[pixel] / scene->downsample.gain) : 0;
}

double scene_value(const Scene *scene, i64 pixel) {
    if (!scene->values) return NAN;
    double solid = scene_solid(scene, pixel), value = scene->values[pixel];
    if (scene->view.mode == VIEW_SUM) return solid > 0.999 ? NAN : value;
    return solid > 0.5 ? NAN : value / (1 - solid); /* the mean over the cells that are not solid */
}

double scene_value_at(const Scene *scene, const double position[3]) {
    const Downsample *downsample = &scene->downsample;
    if (!scene->values || scene->view.mode == VIEW_VOLUME) return NAN;
    i64 pixel = 0;
    for (int axis = 2; axis >= 0; axis--) {
        double cell = floor(position[axis]) - downsample->low[axis];
        double cells = downsample->high[axis] - downsample->low[axis];
        if (axis == scene->view.axis) cell = 0;
        if (!(cell >= 0 && cell < cells)) return NAN;
        pixel = pixel * downsample->pixels[axis] +
                downsample_index_of_cell(downsample, axis, (i64)cell);
    }
    return scene_value(scene, pixel);
}
