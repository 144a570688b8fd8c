/* render.c: writes one frame, numbered frames or a film, from an output. */
#include "app/cli/render.h"

#include "io/files/path.h"
#include "sim/status.h"
#include "viz/draw/base_image.h"
#include "viz/draw/figure.h"
#include "viz/draw/volume.h"
#include "viz/formats/picture_file.h"
#include "viz/playback/view_overrides.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const Arguments *arguments;
    bool force;
    char picture[PATH_MAX];
    PictureFormat format;
    const char *counter; /* the %d in `picture`, or NULL */
    size_t first, count; /* of the frames */
    double fps;
    Playback *playback;
    FileSet inputs;
    ViewSettings view;
    FigureLayout figure;
    SceneImage image;
    Scene scene;
    Canvas canvas;
    Diag diag;
} RenderJob;

static const char *value_or(const RenderJob *job, const char *flag, const char *otherwise) {
    const char *value = arguments_value(job->arguments, flag);
    return value ? value : otherwise;
}

/* The end of the %d or %04d that `text` starts with, or NULL. */
static const char *skip_counter(const char *text) {
    size_t digits = strspn(text + 1, "0123456789");
    return text[0] == '%' && digits <= 2 && text[1 + digits] == 'd' ? text + 2 + digits : NULL;
}

static bool choose_name(RenderJob *job, const char *path) {
    const char *given = arguments_value(job->arguments, "--output");
    if (given && strlen(given) >= PATH_MAX - 128)
        return diag_refuse(&job->diag, (Place){"-o", 0}, "the name is too long");
    if (given) snprintf(job->picture, PATH_MAX, "%s", given);
    else {
        /* Named after the output, in the current folder. */
        Span stem = path_stem(path);
        snprintf(job->picture, PATH_MAX, "%.*s.png", (int)span_length(stem), stem.begin);
    }
    for (const char *at = job->picture; given && *at; at++)
        if (skip_counter(at)) job->counter = at;
    job->format = picture_file_format(job->picture);
    if (job->counter && picture_is_film(job->format))
        return diag_refuse(&job->diag, (Place){"-o", 0},
                           "a film is one file, so its name takes no %%d");
    return job->format || diag_refuse(&job->diag, (Place){"-o", 0},
                                      "cannot write '%s': a picture's name ends in .png, .svg or "
                                      ".pdf, and a film's in .mp4 or .gif",
                                      job->picture);
}

static bool choose_frames(RenderJob *job, const char *path) {
    const char *text =
        value_or(job, "--frame", job->counter || picture_is_film(job->format) ? "all" : "-1");
    long long frames = (long long)playback_count_frames(job->playback);
    if (!frames) return diag_refuse(&job->diag, (Place){path, 0}, "it has no frame yet");
    job->count = (size_t)frames;
    if (strcasecmp(text, "all") == 0)
        return job->counter || !picture_is_vector(job->format) ||
               diag_refuse(&job->diag, (Place){"-o", 0},
                           "an SVG or a PDF holds one frame; for all, put %%03d in its name");
    char *end = NULL;
    long long frame = strtoll(text, &end, 10);
    if (end == text || *end || frame >= frames || frame < -frames)
        return diag_refuse(
            &job->diag, (Place){"--frame", 0},
            "%s has frames 0 to %lld, not '%s'; -1 is the last, and all is every one", path,
            frames - 1, text);
    job->first = (size_t)(frame < 0 ? frame + frames : frame);
    job->count = 1;
    return true;
}

static bool choose_size(RenderJob *job) {
    const char *text = value_or(job, "--size", "1280x800");
    char *end = NULL;
    long width = strtol(text, &end, 10);
    long height = *end && strchr("xX,", *end) ? strtol(end + 1, &end, 10) : 0;
    if (*end || width < CANVAS_MIN_SIDE || height < CANVAS_MIN_SIDE || width > CANVAS_MAX_SIDE ||
        height > CANVAS_MAX_SIDE)
        return diag_refuse(&job->diag, (Place){"--size", 0},
                           "write WIDTHxHEIGHT, such as 640x480, each from %d to %d; not '%s'",
                           CANVAS_MIN_SIDE, CANVAS_MAX_SIDE, text);
    return canvas_resize(&job->canvas, (int)width, (int)height, &job->diag);
}

static bool choose_fps(RenderJob *job) {
    const char *text = value_or(job, "--fps", "8");
    char *end = NULL;
    job->fps = strtod(text, &end);
    return (job->fps >= 0.1 && job->fps <= 100 && !*end) ||
           diag_refuse(&job->diag, (Place){"--fps", 0}, "write a number from 0.1 to 100, not '%s'",
                       text);
}

bool render_choose_look(ViewSettings *out, Playback *playback, const Arguments *arguments,
                        Diag *diag) {
    Ini *scenario = playback_scenario(playback);
    const char *field = arguments_value(arguments, "--field");
    bool ok = !field || view_overrides_set_field(scenario, field, "--field", diag);
    for (size_t i = 0; ok && i < arguments->flags.count; i++)
        if (strcmp(arguments->flags.at[i].name, "--set") == 0)
            ok = view_overrides_assign(scenario, arguments->flags.at[i].value, diag);
    return ok && playback_read_view(playback, out, diag);
}

static volatile sig_atomic_t stopped_by;

static void note_signal(int number) { stopped_by = number; }

/* A signal takes effect between frames, so that the unfinished file can be removed. */
static void catch_signals(void) {
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = note_signal,
                                     .sa_flags = SA_RESTART | SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        struct sigaction old;
        if (sigaction(SIGNALS[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(SIGNALS[i], &action, NULL);
    }
}

static bool load(RenderJob *job, size_t frame) {
    Rect plot = job->figure.plot;
    if (stopped_by) return diag_fail(&job->diag, "stopped");
    return scene_prepare(&job->scene, playback_catalogue(job->playback), &job->view, plot.width,
                         plot.height, &job->diag) &&
           playback_fill(job->playback, &job->scene, frame, &job->diag);
}

/* Fixes the colour ranges over all frames, so that a colour means the same value in each. The last
   frame decides what is transparent in a volume. */
static bool fix_ranges(RenderJob *job) {
    ViewSettings *view = &job->view;
    ValueScale *scales[LAYER_COUNT] = {&view->field_scale, &view->base.scale,
                                       &view->contours.scale};
    ValueRange ranges[LAYER_COUNT] = {0}, states = {0};
    bool all_fixed = view->state_scale.fixed || !view_settings_coloured_kind(view);
    for (ViewLayer layer = 0; layer < LAYER_COUNT; layer++)
        all_fixed &=
            scales[layer]->fixed ||
            view_settings_layer_field(view, playback_catalogue(job->playback), layer) == VIEW_NONE;
    if (all_fixed && view->mode != VIEW_VOLUME) return true;
    for (size_t frame = all_fixed ? job->count - 1 : 0; frame < job->count; frame++) {
        if (!load(job, frame)) return false;
        for (ViewLayer layer = 0; layer < LAYER_COUNT; layer++)
            scale_range_add_layer(&ranges[layer], &job->scene, layer);
        scale_range_add_states(&states, &job->scene);
    }
    for (ViewLayer layer = 0; layer < LAYER_COUNT; layer++)
        *scales[layer] = scale_resolve(*scales[layer], ranges[layer]);
    view->state_scale = scale_resolve(view->state_scale, states);
    if (view->mode == VIEW_VOLUME)
        view->transparent = volume_find_transparent(&job->scene, &view->field_scale);
    return true;
}

static bool draw(RenderJob *job, size_t frame) {
    if (!load(job, frame)) return false;
    job->scene.image = &job->image;
    figure_draw(&job->figure, &job->scene, &job->canvas);
    return true;
}

static bool write_file(RenderJob *job, const char *path, size_t first, size_t count) {
    PictureFile *file = NULL;
    if (!file_set_check_overwrite(&job->inputs, path, &job->diag) ||
        !picture_file_open(&file, path, job->force, &job->canvas, (int)count, job->fps, &job->diag))
        return false;
    bool ok = count == 1 || fix_ranges(job);
    for (size_t i = first; ok && i < first + count; i++)
        ok = draw(job, i) && picture_file_add(file, &job->diag);
    return picture_file_close(file, &job->diag) && ok;
}

static const char *number_name(const RenderJob *job, size_t frame, char name[PATH_MAX]) {
    snprintf(name, PATH_MAX, "%.*s%0*zu%s", (int)(job->counter - job->picture), job->picture,
             (int)strtol(job->counter + 1, NULL, 10), frame, skip_counter(job->counter));
    return name;
}

static bool write_numbered(RenderJob *job) {
    char name[PATH_MAX];
    bool ok = true;
    for (size_t i = job->first; ok && i < job->first + job->count; i++)
        ok = file_set_check_overwrite(&job->inputs, number_name(job, i, name), &job->diag) &&
             picture_file_check_path(name, job->force, &job->diag);
    ok = ok && (job->count == 1 || fix_ranges(job));
    for (size_t i = job->first; ok && i < job->first + job->count; i++)
        ok = write_file(job, number_name(job, i, name), i, 1);
    return ok;
}

static bool prepare(RenderJob *job, const char *path) {
    if (!arguments_allow_only(job->arguments,
                              "--output --set --force --quiet --field --frame --size --fps",
                              "render", &job->diag))
        return false;
    if (span_ends_with(span_of(path), ".ini"))
        return diag_refuse(&job->diag, (Place){path, 0},
                           "render draws an output, not a scenario; first: waft run %s", path);
    if (!playback_open(&job->playback, path, &job->diag) ||
        !playback_list_files(job->playback, &job->inputs, &job->diag) || !choose_name(job, path) ||
        !choose_frames(job, path) || !choose_size(job) || !choose_fps(job) ||
        !render_choose_look(&job->view, job->playback, job->arguments, &job->diag))
        return false;
    job->figure =
        figure_layout_compute(playback_catalogue(job->playback), &job->view, job->canvas.clip);
    Rect plot = job->figure.plot;
    return base_image_load(&job->image, playback_catalogue(job->playback), &job->view,
                           plot.width > plot.height ? plot.width : plot.height, &job->diag) &&
           (!job->view.base.image[0] ||
            file_set_add(&job->inputs, "", job->view.base.image, &job->diag));
}

WaftStatus render_execute(const Arguments *arguments) {
    RenderJob job = {arguments, .force = arguments_have(arguments, "--force")};
    bool quiet = arguments_have(arguments, "--quiet");
    Diag warning;
    bool ok = prepare(&job, arguments->operand);
    if (ok && !typeface_open(&job.canvas.typeface, &warning))
        fprintf(stderr, "warning: %s\n", warning.message);
    if (ok && !quiet && job.view.arrows && playback_why_no_wind(job.playback))
        fprintf(stderr, "%s\n", playback_why_no_wind(job.playback));
    catch_signals();
    ok = ok &&
         (job.counter ? write_numbered(&job) : write_file(&job, job.picture, job.first, job.count));
    if (stopped_by && !ok) raise(stopped_by);
    if (ok && job.canvas.typeface && job.format != PICTURE_SVG &&
        !typeface_check_text(job.canvas.typeface, &warning))
        fprintf(stderr, "warning: %s\n", warning.message);
    if (!ok) fprintf(stderr, "%s\n", job.diag.message);
    else if (!quiet && job.count > 1)
        fprintf(stderr, "wrote %zu frames to %s\n", job.count, job.picture);
    else if (!quiet) fprintf(stderr, "wrote frame %zu to %s\n", job.first, job.picture);
    typeface_close(job.canvas.typeface);
    canvas_free(&job.canvas);
    scene_free(&job.scene);
    base_image_free(&job.image);
    file_set_free(&job.inputs);
    playback_close(job.playback);
    return status_of(ok, &job.diag);
}
