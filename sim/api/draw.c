/* draw.c: the public interface to pictures of the present state. */
#include "sim/api/handle.h"
#include "sim/scenario.h"
#include "view/figure.h"
#include "view/image.h"

#include <stdlib.h>
#include <string.h>

static bool assign_all(Options *options, const char *const *keys, Diag *diag) {
    for (; keys && *keys; keys++)
        if (!options_assign(options, *keys, diag)) return false;
    return true;
}

static bool settle_with(Ini *ini, const char *const *keys, Diag *diag) {
    Options options = {0};
    bool ok = assign_all(&options, keys, diag) && scenario_settle(ini, &options, diag);
    options_free(&options);
    return ok;
}

/* As `waft render --field`: the range and scale that a scenario gives with a field do not suit
   another. */
static bool shows_another_field(const Model *model, const char *const *keys) {
    static const char KEY[] = "view.field=";
    Section view = scenario_section(&model->ini, &VIEW_SECTION);
    int own = model->sight.look.field;
    for (; own != LOOK_NONE && section_find(&view, "field") && keys && *keys; keys++)
        if (strncasecmp(*keys, KEY, strlen(KEY)) == 0)
            return strcmp(*keys + strlen(KEY), model->sight.subject.fields[own].name) != 0;
    return false;
}

static bool read_look(Look *out, const Waft *waft, const char *const *keys, Diag *diag) {
    static const char *const PLAIN[] = {"view.range=auto", "view.scale=linear", NULL};
    const Model *model = &waft->model;
    for (const char *const *key = keys; key && *key; key++)
        if (strncasecmp(*key, "view.", strlen("view.")) != 0)
            return diag_refuse(diag, NOWHERE, "write view.KEY=VALUE, not '%s'", *key);
    Ini ini;
    if (!ini_parse(&ini, model->ini.path, model->ini.text, strlen(model->ini.text), diag))
        return false;
    bool ok = scenario_settle(&ini, &(Options){.assignments = waft->options.assignments}, diag) &&
              (!shows_another_field(model, keys) || settle_with(&ini, PLAIN, diag)) &&
              settle_with(&ini, keys, diag);
    Section view = scenario_section(&ini, &VIEW_SECTION);
    ok = ok && look_read(out, &model->sight.subject, &view, diag);
    ini_free(&ini);
    return ok;
}

static bool open_observer(Waft *waft) {
    if (waft->observer || observer_open(&waft->observer, &waft->run, &waft->diag)) return true;
    observer_close(waft->observer);
    waft->observer = NULL;
    return false;
}

/* The observer knows only the rows since the first picture. */
static bool trace_kept_rows(Waft *waft, Scene *scene) {
    if (!waft->rows.simulation) return true;
    if (!rows_show(&waft->rows, &waft->simulation, &waft->diag)) return false;
    const double *table = waft->rows.shown.at;
    size_t width = rows_width(&waft->simulation), count = waft->rows.shown.count / width;
    double *times = malloc(count * sizeof *times);
    if (!times) return diag_no_memory(&waft->diag);
    for (size_t row = 0; row < count; row++) times[row] = table[row * width];
    for (int i = 0; i < scene->look.gauge_count; i++)
        trace_fill(&scene->traces[i], times, table + 1 + scene->look.gauges[i], width, count);
    free(times);
    return true;
}

static bool paint(Waft *waft, const Look *look, Canvas *canvas) {
    const Subject *subject = &waft->model.sight.subject;
    Figure figure = figure_lay_out(subject, look, canvas->clip);
    Scene *scene = calloc(1, sizeof *scene);
    if (!scene) return diag_no_memory(&waft->diag);
    Caption caption;
    bool ok =
        scene_prepare(scene, subject, look, figure.plot.width, figure.plot.height, &waft->diag) &&
        open_observer(waft) &&
        observer_fill(waft->observer, OBSERVED_RESTING, scene, &caption, &waft->diag) == WAFT_OK &&
        trace_kept_rows(waft, scene);
    if (ok) figure_draw(&figure, scene, canvas);
    scene_free(scene);
    free(scene);
    return ok;
}

static bool open_canvas(Waft *waft, Canvas *canvas, int width, int height) {
    if (width < CANVAS_LEAST_SIDE || height < CANVAS_LEAST_SIDE || width > CANVAS_MAX_SIDE ||
        height > CANVAS_MAX_SIDE)
        return diag_refuse(&waft->diag, NOWHERE,
                           "a picture's sides are from %d to %d pixels, not %d and %d",
                           CANVAS_LEAST_SIDE, CANVAS_MAX_SIDE, width, height);
    Diag no_font;
    if (!typeface_open(&canvas->typeface, &no_font))
        options_tell(&waft->options, WAFT_WARNING, "warning: %s", no_font.message);
    return canvas_resize(canvas, width, height, &waft->diag);
}

WaftStatus waft_draw(Waft *waft, const char *path, int width, int height, const char *const *keys) {
    Canvas canvas = {0};
    Look look;
    WaftStatus status = handle_conclude(waft, handle_begin(waft, handle_phase_to_read(waft)) &&
                                                  read_look(&look, waft, keys, &waft->diag) &&
                                                  open_canvas(waft, &canvas, width, height) &&
                                                  paint(waft, &look, &canvas));
    if (status == WAFT_OK) /* a file that cannot be written does not end the run */
        status = handle_status(waft, image_write(path, true, &canvas, &waft->diag));
    typeface_close(canvas.typeface);
    canvas_free(&canvas);
    return status;
}
