/* window.c: the event loop. Scenes are double-buffered: one is drawn while the next is being
   filled. */
#include "viz/window/window.h"

#include "io/util/wall_clock.h"
#include "sim/status.h"
#include "viz/draw/base_image.h"
#include "viz/draw/figure.h"
#include "viz/window/key_bindings.h"
#include "viz/window/mouse.h"
#include "viz/window/window_draw.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_WIDTH = 1280, DEFAULT_HEIGHT = 800, DEFAULT_BRUSH_RADIUS = 12 };
enum { IMAGE_SIDE = 1600 }; /* of a base map, with some pixels to spare for zooming */

/* Minimum intervals between pictures, longer on a CPU, where drawing and downsampling take a core
   from the model. Snapshots may take MAX_MODEL_FRACTION of the model's time, unless the interval
   would exceed MAX_PICTURE_SECONDS. */
static const double GPU_PICTURE_SECONDS = 1.0 / 60, CPU_PICTURE_SECONDS = 1.0 / 30,
                    MAX_PICTURE_SECONDS = 0.3, MAX_MODEL_FRACTION = 0.15;

typedef struct {
    Viewer viewer;
    Screen *screen;
    Typeface *typeface;
    Rect area; /* the figure's area */
    Scene scenes[2], *pending;
    SceneImage image;
    bool up_to_date;     /* no command has been in flight since `pending` was requested */
    bool was_paused;     /* the model was paused, with no command in flight, at that request */
    int64_t paused_step; /* the step of the last such scene; -1 if the model has run since */
    bool figure_dirty, dirty;
    double requested_at, due_at, first_at, last_at;
    int64_t pictures;
    char title[VIEW_MAX_TEXT + 96];
} ViewerWindow;

static void set_catalogue(ViewerWindow *window, const Catalogue *catalogue,
                          const ViewSettings *view) {
    Viewer *viewer = &window->viewer;
    viewer->catalogue = catalogue;
    if (view) {
        viewer->view = viewer->initial_view = *view;
        viewer->view.draft = true;
        viewer->brush = (Brush){.field = VIEW_NONE, .radius = DEFAULT_BRUSH_RADIUS};
        Diag diag;
        base_image_free(&window->image);
        if (!base_image_load(&window->image, catalogue, view, IMAGE_SIDE, &diag))
            notifications_error(&viewer->notifications, diag.message, "The base map is not shown.");
    }
    viewer->shown = window->pending = NULL;
    viewer->widgets.list.count = 0;
    viewer->drag = DRAG_NONE;
    window->paused_step = -1;
    viewer->stale = window->dirty = true;
}

static void tick_source(ViewerWindow *window) {
    Viewer *viewer = &window->viewer;
    if (!viewer->is_live) {
        viewer->stale |= player_tick(&viewer->player);
        return;
    }
    SessionEvent event = session_tick(&viewer->session);
    const LiveRun *live_run = viewer->session.live_run;
    viewer->closing |= event == SESSION_DONE;
    viewer->stale |= event == SESSION_CHANGED;
    if (event == SESSION_LOADED || event == SESSION_RESTARTED)
        set_catalogue(window, live_run->catalogue, event == SESSION_LOADED ? live_run->view : NULL);
}

static bool handle_events(ViewerWindow *window, Diag *diag) {
    Viewer *viewer = &window->viewer;
    for (ScreenEvent event; screen_next_event(window->screen, &event); window->dirty = true)
        if (event.kind == EVENT_CLOSE) viewer->closing = true;
        else if (event.kind == EVENT_KEY) key_bindings_press(viewer, event.key);
        else if (event.kind != EVENT_EXPOSE) mouse_handle_event(viewer, &event);
    int width = 0, height = 0;
    screen_size(window->screen, &width, &height);
    width = (int)fmin(width, CANVAS_MAX_SIDE), height = (int)fmin(height, CANVAS_MAX_SIDE);
    Rect area = window_draw_figure_area(viewer, width, height);
    if (memcmp(&area, &window->area, sizeof area) != 0)
        viewer->stale = window->figure_dirty = window->dirty = true;
    window->area = area;
    return (width == viewer->canvas.width && height == viewer->canvas.height) ||
           canvas_resize(&viewer->canvas, width, height, diag);
}

/* Even a paused model is redrawn periodically, since --control may change it. */
static bool needs_picture(const ViewerWindow *window, double now) {
    const Viewer *viewer = &window->viewer;
    if (!viewer->catalogue || window->pending || now < window->due_at) return false;
    if (!viewer->is_live) return viewer->stale && viewer->player.frames;
    const LiveRun *live_run = viewer->session.live_run;
    return viewer->stale ||
           (session_is_running(&viewer->session) &&
            (waft_health(live_run->waft, WAFT_HEALTH_STEPS_DONE) != (double)live_run->step ||
             now - window->requested_at > MAX_PICTURE_SECONDS));
}

static double picture_seconds(const Viewer *viewer) {
    const LiveRun *live_run = viewer->session.live_run;
    if (!session_is_running(&viewer->session) || live_run->paused) return GPU_PICTURE_SECONDS;
    return fmax(live_run->on_gpu ? GPU_PICTURE_SECONDS : CPU_PICTURE_SECONDS,
                fmin(live_run->cost / MAX_MODEL_FRACTION, MAX_PICTURE_SECONDS));
}

static bool request_picture(ViewerWindow *window, Diag *diag) {
    Viewer *viewer = &window->viewer;
    double now = wall_seconds(), gap = picture_seconds(viewer);
    if (!needs_picture(window, now)) return true;
    window->requested_at = now;
    window->due_at = fmax(window->due_at, now - GPU_PICTURE_SECONDS) + gap;
    window->pending = &window->scenes[viewer->shown == window->scenes];
    window->up_to_date = viewer->is_live && command_sender_is_idle(&viewer->session.sender);
    window->was_paused = window->up_to_date && viewer->session.paused;
    viewer->stale = false;
    view_settings_fit(&viewer->view, viewer->catalogue);
    Rect plot = figure_layout_compute(viewer->catalogue, &viewer->view, window->area).plot;
    return scene_prepare(window->pending, viewer->catalogue, &viewer->view, plot.width, plot.height,
                         diag);
}

static void write_status(const Session *session, Scene *scene) {
    const LiveRun *live_run = session->live_run;
    const char *state = live_run->state != LIVE_RUN_FINISHED ? (session->paused ? "paused" : "")
                        : live_run->status == WAFT_FAILED    ? "failed"
                                                             : "ended";
    if (*state || !session->rate) snprintf(scene->status, sizeof scene->status, "%s", state);
    else
        snprintf(scene->status, sizeof scene->status, "%.*f steps/s", session->rate < 3,
                 session->rate);
}

static void poll_picture(ViewerWindow *window) {
    Viewer *viewer = &window->viewer;
    Scene *scene = window->pending;
    Diag diag;
    if (!scene) return;
    WaftStatus status = viewer->is_live ? waft_live_run_fill(viewer->session.live_run, scene, &diag)
                        : playback_fill(viewer->player.playback, scene, viewer->player.frame, &diag)
                            ? WAFT_OK
                            : WAFT_FAILED;
    if (status == WAFT_BUSY) return;
    window->pending = NULL;
    if (status != WAFT_OK) {
        if (!viewer->notifications.error[0]) fprintf(stderr, "%s\n", diag.message);
        notifications_error(&viewer->notifications, diag.message, "The picture could not be made.");
        return;
    }
    if (viewer->is_live) {
        session_on_picture(&viewer->session, window->up_to_date);
        if (window->was_paused) window->paused_step = viewer->session.live_run->step;
        else if (!viewer->session.paused) window->paused_step = -1;
        write_status(&viewer->session, scene);
        brush_update_default(&viewer->brush, scene);
    }
    scene->image = &window->image;
    viewer->shown = scene;
    window->figure_dirty = window->dirty = true;
    window->last_at = wall_seconds();
    if (!window->pictures++) window->first_at = window->last_at;
}

/* The title stays constant while the model runs, so that task bars do not flicker. */
static void update_title(ViewerWindow *window) {
    const Viewer *viewer = &window->viewer;
    const Session *session = &viewer->session;
    char title[sizeof window->title], state[64] = "";
    if (!viewer->shown) return;
    if (!viewer->is_live && viewer->player.paused && !viewer->stale)
        snprintf(state, sizeof state, ", paused at frame %zu", viewer->player.frame);
    else if (session->end_reported)
        snprintf(state, sizeof state, ", ended at step %" PRId64, session->live_run->step);
    else if (session->paused && window->paused_step >= 0)
        snprintf(state, sizeof state, ", paused at step %" PRId64, window->paused_step);
    snprintf(title, sizeof title, "%.*s%s%s - waft", VIEW_MAX_TEXT - 1, viewer->view.title, state,
             viewer->notifications.error[0] ? ", with an error" : "");
    if (strcmp(title, window->title) == 0) return;
    memcpy(window->title, title, sizeof title);
    screen_set_title(window->screen, title);
}

static bool draw(ViewerWindow *window, Diag *diag) {
    Viewer *viewer = &window->viewer;
    if (window->figure_dirty && viewer->shown) {
        if (!canvas_resize(&viewer->picture, window->area.width, window->area.height, diag))
            return false;
        viewer->layout =
            figure_layout_compute(viewer->catalogue, &viewer->shown->view, window->area);
        figure_draw(&viewer->layout, viewer->shown, &viewer->picture);
    }
    window->figure_dirty = window->dirty = viewer->notifications.changed = false;
    window_draw(viewer);
    update_title(window);
    return screen_show(window->screen, &viewer->canvas, diag);
}

static bool run_iteration(ViewerWindow *window, Diag *diag) {
    Viewer *viewer = &window->viewer;
    if (!handle_events(window, diag)) return false;
    /* A picture that was requested before a slider moved shows the old value. */
    window->up_to_date = window->up_to_date && command_sender_is_idle(&viewer->session.sender);
    tick_source(window);
    notifications_tick(&viewer->notifications);
    poll_picture(window);
    if (!window->pending) {
        if (!request_picture(window, diag)) return false;
        poll_picture(window);
    }
    if (window->dirty || viewer->notifications.changed) return draw(window, diag);
    bool idle = !window->pending && viewer_is_paused(viewer) && !viewer->session.sender.lines.count;
    nanosleep(&(struct timespec){0, idle ? 8000000 : 1000000}, NULL);
    return true;
}

static void close_on_disconnect(void *session) {
    fputs("the display has gone\n", stderr);
    session_close(session);
}

static bool open_window(ViewerWindow *window, Diag *diag) {
    Diag no_font;
    window->viewer.x = window->viewer.y = -1;
    if (!screen_open(&window->screen, "waft", DEFAULT_WIDTH, DEFAULT_HEIGHT, diag)) return false;
    if (window->viewer.is_live)
        screen_on_disconnect(window->screen, close_on_disconnect, &window->viewer.session);
    if (!typeface_open(&window->typeface, &no_font))
        fprintf(stderr, "warning: %s\n", no_font.message);
    window->viewer.canvas.typeface = window->viewer.picture.typeface = window->typeface;
    return true;
}

static WaftStatus close_window(ViewerWindow *window) {
    Viewer *viewer = &window->viewer;
    Session *session = &viewer->session;
    screen_close(window->screen);
    if (session->as_run && !session->quiet && window->pictures > 1)
        fprintf(stderr, "the window showed %" PRId64 " pictures, %.1f a second\n", window->pictures,
                (double)(window->pictures - 1) / (window->last_at - window->first_at));
    WaftStatus status = viewer->is_live ? session_close(session) : WAFT_OK;
    for (size_t i = 0; i < COUNT_OF(window->scenes); i++) scene_free(&window->scenes[i]);
    base_image_free(&window->image);
    canvas_free(&viewer->canvas);
    canvas_free(&viewer->picture);
    if (window->typeface) typeface_close(window->typeface);
    free(viewer->widgets.list.at);
    return status;
}

static WaftStatus run(ViewerWindow *window) {
    Viewer *viewer = &window->viewer;
    Diag diag = {0};
    bool ok =
        open_window(window, &diag) && (!viewer->is_live || session_open(&viewer->session, &diag));
    while (ok && !viewer->closing) ok = run_iteration(window, &diag);
    if (!ok) fprintf(stderr, "%s\n", diag.message);
    WaftStatus status = close_window(window);
    return ok ? status : status_of(false, &diag);
}

WaftStatus window_show_model(const char *path, const Waft *prototype, bool as_run, bool quiet,
                             void (*print_results)(const Waft *waft)) {
    ViewerWindow window = {.viewer = {.is_live = true}};
    window.viewer.session =
        (Session){path,  prototype,     as_run,
                  quiet, print_results, .notifications = &window.viewer.notifications};
    return run(&window);
}

WaftStatus window_show_output(Playback *playback, const ViewSettings *view) {
    ViewerWindow window = {.viewer = {.player = player_start(playback)}};
    set_catalogue(&window, playback_catalogue(playback), view);
    if (view->arrows && playback_why_no_wind(playback))
        notifications_status(&window.viewer.notifications, "%s", playback_why_no_wind(playback));
    return run(&window);
}
