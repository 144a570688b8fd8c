/* scene.c: chooses a scene's resolution, fills it on the host, and reads values from it. */
#include "sim/scene/scene.h"

#include "sim/scene/camera.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

void scene_free(Scene *scene) {
    for (int layer = 0; layer < LAYER_COUNT; layer++) free(scene->layers[layer]);
    free(scene->bodies.at);
    free(scene->track_points.at);
    free(scene->solids);
    free(scene->markers);
    free(scene->wind);
    *scene = (Scene){0};
}

static Downsample choose_downsample(const Scene *scene) {
    const ViewSettings *view = &scene->view;
    Downsample downsample = {.gain = 1};
    int profile = view_settings_profile_axis(view, scene->catalogue);
    for (int axis = 0; axis < 3; axis++) {
        int max_pixels = view->mode == VIEW_VOLUME                ? SCENE_MAX_VOXELS
                         : axis == view->axis                     ? 1
                         : axis == view_settings_right_axis(view) ? scene->projection.width
                                                                  : scene->projection.height;
        if (profile != VIEW_NONE) max_pixels = axis == profile ? scene->projection.width : 1;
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
    if (view_settings_is_transect(&copy, catalogue))
        copy.kind_count = copy.tracks.kind_count = copy.arrows = 0;
    scene->view = copy;
    width = width > 1 ? width : 1;
    height = height > 1 && catalogue->axes > 1 ? height : 1;
    scene->projection = camera_projection(catalogue, &copy, width, height);
    scene->downsample = choose_downsample(scene);
    scene->lattice = choose_lattice(scene);
    for (int i = 0; i < VIEW_MAX_KINDS; i++) scene->populations[i] = -1;

    bool ok = true;
    i64 pixels = downsample_count(&scene->downsample);
    for (ViewLayer layer = 0; layer < LAYER_COUNT; layer++)
        scene->layers[layer] =
            allocate_if(view_settings_layer_field(&copy, catalogue, layer) != VIEW_NONE, pixels,
                        sizeof(float), &ok);
    scene->solids =
        allocate_if(catalogue->has_solid && !view_settings_is_transect(&copy, catalogue), pixels,
                    sizeof(float), &ok);
    scene->markers = allocate_if(copy.kind_count > 0, (i64)width * height, sizeof(u64), &ok);
    scene->wind = allocate_if(copy.arrows && catalogue->has_wind,
                              3 * downsample_count(&scene->lattice), sizeof(float), &ok);
    if (!ok) scene_free(scene);
    return ok || diag_no_memory(diag);
}

Downsample scene_layer_downsample(const Scene *scene, ViewLayer layer) {
    int field = view_settings_layer_field(&scene->view, scene->catalogue, layer);
    Downsample downsample = scene->downsample;
    downsample.nearest = view_settings_classes(&scene->view, field) != NULL;
    if (layer != LAYER_FIELD || downsample.nearest) downsample.gain = 1;
    for (int axis = 0; axis < 3; axis++)
        if (scene->catalogue->fields[field].lacks >> axis & 1) downsample.cells[axis] = 1;
    return downsample;
}

void scene_downsample(const Downsample *downsample, float *out, const void *cells,
                      DownsampleType type) {
    for (i64 pixel = 0; pixel < downsample_count(downsample); pixel++)
        out[pixel] = downsample_mean(downsample, cells, type, pixel);
}

void scene_add_agent(Scene *scene, int z_order, const double position[3], double state) {
    i64 pixel = projection_pixel(&scene->projection, position[0], position[1], position[2]);
    if (pixel < 0) return;
    u64 marker = marker_encode_nearness(&scene->projection, position[0], position[1], position[2]) |
                 marker_encode(z_order, (float)state);
    if (marker > scene->markers[pixel]) scene->markers[pixel] = marker;
}

bool scene_add_body(Scene *scene, int z_order, const double position[3], double state,
                    double size) {
    const ViewSettings *view = &scene->view;
    const Catalogue *catalogue = scene->catalogue;
    double radius = view->kinds[z_order].radius * size;
    if (catalogue->axes == 3 && view->mode == VIEW_SLICE) {
        double distance =
            (position[view->axis] - view->layer - 0.5) * catalogue->spacing[view->axis];
        radius = radius > fabs(distance) ? sqrt(radius * radius - distance * distance) : 0;
    }
    if (!(radius > 0 && radius < FLT_MAX)) return true;
    for (int axis = 0; axis < catalogue->axes; axis++) {
        bool across = view->mode != VIEW_VOLUME && axis != view->axis;
        double reach = across ? radius / catalogue->spacing[axis] : 0;
        if ((across || view->mode != VIEW_SLICE) && !(position[axis] + reach >= view->low[axis] &&
                                                      position[axis] - reach <= view->high[axis]))
            return true;
    }
    return LIST_PUSH(
        scene->bodies,
        (SceneBody){{position[0], position[1], position[2]}, (float)radius, (float)state, z_order});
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

bool scene_covers_solids(const Scene *scene) {
    return scene->values && scene->catalogue->fields[scene->view.field].is_deposit;
}

double scene_solid(const Scene *scene, i64 pixel) {
    return scene->solids ? fmin(1, scene->solids[pixel] / scene->downsample.gain) : 0;
}

double scene_value(const Scene *scene, i64 pixel) {
    if (!scene->values) return NAN;
    double solid = scene_covers_solids(scene) ? 0 : scene_solid(scene, pixel),
           value = scene->values[pixel];
    if (scene->view.mode == VIEW_SUM) return solid > 0.999 ? NAN : value;
    if (solid > 0.5) return NAN;
    if (solid == 0 || scene->catalogue->fields[scene->view.field].is_extra ||
        view_settings_classes(&scene->view, scene->view.field))
        return value;
    return value / (1 - solid); /* the mean over the cells that are not solid */
}

double scene_layer_value(const Scene *scene, ViewLayer layer, i64 pixel) {
    if (layer == LAYER_FIELD) return scene_value(scene, pixel);
    bool is_hidden =
        layer == LAYER_CONTOURS && !scene_covers_solids(scene) && scene_solid(scene, pixel) > 0.5;
    return scene->layers[layer] && !is_hidden ? scene->layers[layer][pixel] : NAN;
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
