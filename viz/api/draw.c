/* draw.c: waft_draw, which saves a picture of a model's current state. */
#include "io/util/minmax.h"
#include "sim/api/handle.h"
#include "sim/model/scenario.h"
#include "viz/draw/base_image.h"
#include "viz/draw/figure.h"
#include "viz/formats/picture_file.h"
#include "viz/playback/view_overrides.h"

#include <stdlib.h>
#include <string.h>

/* As in `waft render`, the field is set first, so that a range given with it is not removed. */
static bool apply_overrides(Ini *ini, const char *const *keys, Diag *diag) {
    static const char FIELD[] = "view.field=";
    bool ok = true;
    for (const char *const *key = keys; ok && key && *key; key++)
        if (strncasecmp(*key, FIELD, strlen(FIELD)) == 0)
            ok = view_overrides_set_field(ini, *key + strlen(FIELD), *key, diag);
    for (const char *const *key = keys; ok && key && *key; key++)
        ok = view_overrides_assign(ini, *key, diag);
    return ok;
}

static bool read_view(ViewSettings *out, const Waft *waft, const char *const *keys, Diag *diag) {
    const Model *model = &waft->model;
    Ini ini;
    if (!ini_parse(&ini, model->ini.path, model->ini.text, strlen(model->ini.text), diag))
        return false;
    bool ok = scenario_resolve(&ini, &(Options){.assignments = waft->options.assignments}, diag) &&
              apply_overrides(&ini, keys, diag) &&
              view_overrides_read(out, &model->view_config.catalogue, &ini, diag);
    ini_free(&ini);
    return ok;
}

static bool open_observer(Waft *waft) {
    if (waft->observer || observer_open(&waft->observer, &waft->run, &waft->diag)) return true;
    observer_close(waft->observer);
    waft->observer = NULL;
    return false;
}

/* Fills the traces from the handle's telemetry rows, if it keeps any: the observer's history starts
   only at the first picture. */
static bool fill_traces(Waft *waft, Scene *scene) {
    if (!waft->rows.simulation) return true;
    if (!telemetry_rows_collect(&waft->rows, &waft->simulation, &waft->diag)) return false;
    const double *table = waft->rows.collected.at;
    size_t width = telemetry_rows_width(&waft->simulation),
           count = waft->rows.collected.count / width;
    double *times = malloc(count * sizeof *times);
    if (!times) return diag_no_memory(&waft->diag);
    for (size_t row = 0; row < count; row++) times[row] = table[row * width];
    for (int i = 0; i < scene->view.metric_count; i++)
        scene_fill_trace(&scene->traces[i], times, table + 1 + scene->view.metrics[i], width,
                         count);
    free(times);
    return true;
}

static bool fill_scene(Waft *waft, Scene *scene, const ViewSettings *view, const Canvas *canvas) {
    if (!scene) return diag_no_memory(&waft->diag);
    const Catalogue *catalogue = &waft->model.view_config.catalogue;
    Rect plot = figure_layout_compute(catalogue, view, canvas->clip).plot;
    SnapshotInfo snapshot;
    return scene_prepare(scene, catalogue, view, plot.width, plot.height, &waft->diag) &&
           open_observer(waft) &&
           observer_fill(waft->observer, OBSERVER_IDLE, scene, &snapshot, &waft->diag) == WAFT_OK &&
           fill_traces(waft, scene);
}

/* A key of this call may have named the image, which the model then does not know as an input. */
static bool check_overwrite(Waft *waft, const char *image, const char *path) {
    FileSet files = {0};
    bool ok = model_check_overwrite(&waft->model, path, &waft->diag) &&
              (!*image || file_set_add(&files, "", image, &waft->diag)) &&
              file_set_check_overwrite(&files, path, &waft->diag);
    file_set_free(&files);
    return ok;
}

static bool save_figure(Waft *waft, Scene *scene, const ViewSettings *view, Canvas *canvas,
                        const char *path) {
    FigureLayout layout = figure_layout_compute(scene->catalogue, view, canvas->clip);
    SceneImage image = {0};
    PictureFile *file = NULL;
    bool ok = check_overwrite(waft, view->base.image, path) &&
              base_image_load(&image, scene->catalogue, view,
                              MAX_OF(layout.plot.width, layout.plot.height), &waft->diag) &&
              picture_file_open(&file, path, true, canvas, 1, 1, &waft->diag);
    scene->image = &image;
    if (ok) figure_draw(&layout, scene, canvas);
    scene->image = NULL;
    base_image_free(&image);
    ok = ok && picture_file_add(file, &waft->diag);
    return file && picture_file_close(file, &waft->diag) && ok;
}

static bool open_canvas(Waft *waft, Canvas *canvas, int width, int height) {
    if (width < CANVAS_MIN_SIDE || height < CANVAS_MIN_SIDE || width > CANVAS_MAX_SIDE ||
        height > CANVAS_MAX_SIDE)
        return diag_refuse(&waft->diag, NOWHERE,
                           "a picture's sides are from %d to %d pixels, not %d and %d",
                           CANVAS_MIN_SIDE, CANVAS_MAX_SIDE, width, height);
    Diag no_font;
    if (!typeface_open(&canvas->typeface, &no_font))
        options_log(&waft->options, WAFT_WARNING, "warning: %s", no_font.message);
    return canvas_resize(canvas, width, height, &waft->diag);
}

WaftStatus waft_draw(Waft *waft, const char *path, int width, int height, const char *const *keys) {
    Canvas canvas = {0};
    ViewSettings view = {0};
    Scene *scene = calloc(1, sizeof *scene);
    WaftStatus status =
        handle_end_call(waft, handle_begin_call(waft, handle_state_for_reading(waft)) &&
                                  read_view(&view, waft, keys, &waft->diag) &&
                                  open_canvas(waft, &canvas, width, height) &&
                                  fill_scene(waft, scene, &view, &canvas));
    if (status == WAFT_OK) /* a file that cannot be written does not end the run */
        status = handle_status(waft, save_figure(waft, scene, &view, &canvas, path));
    Diag warning;
    if (status == WAFT_OK && canvas.typeface && picture_file_format(path) != PICTURE_SVG &&
        !typeface_check_text(canvas.typeface, &warning))
        options_log(&waft->options, WAFT_WARNING, "warning: %s", warning.message);
    if (scene) scene_free(scene);
    free(scene);
    typeface_close(canvas.typeface);
    canvas_free(&canvas);
    return status;
}
