/* key_bindings.c: the table of bindings, and their handlers. */
#include "viz/window/key_bindings.h"

#include "io/files/path.h"
#include "io/util/minmax.h"
#include "io/util/nice_number.h"
#include "viz/draw/scale.h"
#include "viz/formats/picture_file.h"
#include "viz/gui/screen.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const double MAX_RATE_LIMIT = 1e5, MAX_FRAME_RATE = 1000, KEY_ZOOM = 1.5;

static void toggle_pause(Viewer *viewer, int which) {
    (void)which;
    if (viewer->is_live && !session_is_running(&viewer->session)) {
        viewer->session.paused = false;
        session_restart(&viewer->session);
    } else if (viewer->is_live) session_pause(&viewer->session, !viewer->session.paused);
    else player_pause(&viewer->player, !viewer->player.paused);
}

static void step(Viewer *viewer, int which) {
    (void)which;
    if (viewer->is_live) session_step(&viewer->session);
    else player_seek(&viewer->player, (double)viewer->player.frame + 1);
}

static void seek(Viewer *viewer, int which) {
    Player *player = &viewer->player;
    player_seek(player, which == 0 ? (double)player->frame - 1 : which == 1 ? 0 : INFINITY);
}

static void restart(Viewer *viewer, int which) {
    (void)which;
    if (viewer->is_live) session_restart(&viewer->session);
    else viewer->player.frame = 0;
}

/* Returns the next slower or faster speed limit. A limit far above the measured rate becomes
   infinite. */
static double next_rate_limit(double limit, double rate, bool faster) {
    if (!faster)
        return fmax(1, nice_number_below(fmin(limit, rate > 0 ? 1.2 * rate : MAX_RATE_LIMIT)));
    return limit >= MAX_RATE_LIMIT || (rate > 0 && limit > 12 * rate) ? INFINITY
                                                                      : nice_number_above(limit);
}

static void change_speed(Viewer *viewer, int which) {
    Session *session = &viewer->session;
    double *rate = &viewer->player.rate;
    if (viewer->is_live)
        session->live_run->rate_limit =
            next_rate_limit(session->live_run->rate_limit, session->rate, which);
    else *rate = fmin(next_rate_limit(*rate, 0, which), MAX_FRAME_RATE);
}

static int cycle(int index, int count, int backward) {
    return (index + (backward ? count - 1 : 1)) % count;
}

/* A fixed range, and the levels of its contours, apply only to the field that [view] names. With
   agents, the cycle includes showing no field. */
static void change_field(Viewer *viewer, int backward) {
    ViewSettings *view = &viewer->view;
    int count = viewer->catalogue->field_count,
        choices = count + (viewer->catalogue->kind_count > 0);
    int choice = cycle(view->field == VIEW_NONE ? count : view->field, choices, backward);
    view->field = choice == count ? VIEW_NONE : choice;
    view->field_scale.fixed = view->field_scale.log = false;
    if (view->field == viewer->initial_view.field)
        view->field_scale = viewer->initial_view.field_scale;
    if (view->contours.field == VIEW_NONE)
        view->contours.level_count = view->field == viewer->initial_view.field
                                         ? viewer->initial_view.contours.level_count
                                         : 0;
}

static void toggle_contours(Viewer *viewer, int which) {
    (void)which;
    viewer->view.contours.shown = !viewer->view.contours.shown;
}

/* Shows the tracks that [view] asks for, or else those of the kinds that are shown. */
static void toggle_tracks(Viewer *viewer, int which) {
    (void)which;
    ViewSettings *view = &viewer->view;
    bool were_shown = view->tracks.kind_count > 0;
    view->tracks = viewer->initial_view.tracks;
    if (were_shown) view->tracks.kind_count = 0;
    else if (!view->tracks.kind_count) {
        memcpy(view->tracks.kinds, view->kinds, sizeof view->kinds);
        view->tracks.kind_count = view->kind_count;
    }
}

static void toggle_log(Viewer *viewer, int which) {
    (void)which;
    ValueScale *scale = &viewer->view.field_scale;
    scale->log = !scale->log;
    scale->fixed &= !scale->log || scale->low > 0;
}

static void toggle_range(Viewer *viewer, int which) {
    (void)which;
    ValueScale *scale = &viewer->view.field_scale;
    if (!viewer->shown) return;
    ValueScale drawn = scale_of_field(viewer->shown);
    scale->low = drawn.low, scale->high = drawn.high;
    scale->fixed = !scale->fixed && drawn.low < drawn.high && (!scale->log || drawn.low > 0);
}

static void change_colormap(Viewer *viewer, int backward) {
    ValueScale *scale = &viewer->view.field_scale;
    scale->colormap = (Colormap)cycle((int)scale->colormap, COLORMAP_COUNT, backward);
}

/* Cycles through: coloured by kind, coloured by each state in turn, and hidden. */
static void change_agents(Viewer *viewer, int which) {
    (void)which;
    ViewSettings *view = &viewer->view;
    const Catalogue *catalogue = viewer->catalogue;
    int z_order = 0;
    view->state_scale.fixed = false;
    if (!view->kind_count) {
        for (; z_order < viewer->initial_view.kind_count; z_order++)
            view->kinds[z_order].state = VIEW_NONE;
        view->kind_count = z_order;
        for (; !viewer->initial_view.kind_count && z_order < catalogue->kind_count &&
               z_order < VIEW_MAX_KINDS;
             z_order++)
            view->kinds[view->kind_count++] = (ShownKind){z_order, .state = VIEW_NONE};
        return;
    }
    for (int i = 0; i < view->kind_count; i++)
        if (view->kinds[i].state != VIEW_NONE) z_order = i;
    for (ShownKind *kind = view->kinds + z_order; kind < view->kinds + view->kind_count; kind++) {
        if (++kind->state < catalogue->kinds[kind->kind].state_count) return;
        kind->state = VIEW_NONE;
    }
    view->kind_count = 0;
}

static void toggle_wind(Viewer *viewer, int which) {
    (void)which;
    viewer->view.arrows = !viewer->view.arrows;
}

/* Shows the next three metrics, and none after the last. */
static void change_metrics(Viewer *viewer, int which) {
    (void)which;
    ViewSettings *view = &viewer->view;
    int next = view->metric_count ? view->metrics[view->metric_count - 1] + 1 : 0;
    for (view->metric_count = 0; next < viewer->catalogue->metric_count && view->metric_count < 3;)
        view->metrics[view->metric_count++] = next++;
}

static void change_mode(Viewer *viewer, int which) {
    (void)which;
    viewer->view.mode = (ViewMode)cycle((int)viewer->view.mode, VIEW_VOLUME + 1, false);
    /* A sum has other units. */
    viewer->view.field_scale.fixed = false;
    if (viewer->view.mode == viewer->initial_view.mode &&
        viewer->view.field == viewer->initial_view.field)
        viewer->view.field_scale = viewer->initial_view.field_scale;
    view_settings_show_all(&viewer->view, viewer->catalogue);
}

static void choose_axis(Viewer *viewer, int axis) {
    ViewSettings *view = &viewer->view;
    if (view->mode == VIEW_VOLUME) view->mode = VIEW_SLICE;
    if (view->axis == axis) return;
    view->axis = axis;
    view->layer = axis == viewer->initial_view.axis ? viewer->initial_view.layer
                                                    : viewer->catalogue->cells[axis] / 2;
    view_settings_show_all(view, viewer->catalogue);
}

static void move_slice(Viewer *viewer, int down) {
    int layer = viewer->view.layer + (down ? -1 : 1);
    if (layer >= 0 && layer < viewer->catalogue->cells[viewer->view.axis])
        viewer->view.layer = layer;
}

static void zoom(Viewer *viewer, int out) {
    ViewSettings *view = &viewer->view;
    double middle[3];
    for (int axis = 0; axis < 3; axis++) middle[axis] = (view->low[axis] + view->high[axis]) / 2;
    view_settings_zoom(view, viewer->catalogue, middle, out ? 1 / KEY_ZOOM : KEY_ZOOM);
}

static void show_all(Viewer *viewer, int which) {
    (void)which;
    view_settings_show_all(&viewer->view, viewer->catalogue);
    viewer->view.turn = viewer->initial_view.turn, viewer->view.tilt = viewer->initial_view.tilt;
}

static void choose_tool(Viewer *viewer, int tool) {
    Brush *brush = &viewer->brush;
    int kinds = viewer->catalogue->kind_count;
    if (tool == TOOL_DROP && !kinds) return;
    if (tool == TOOL_DROP && brush->tool == TOOL_DROP) brush->kind = (brush->kind + 1) % kinds;
    brush->tool = (BrushTool)tool;
    if (viewer->shown) brush_update_default(brush, viewer->shown);
}

static void save_picture(Viewer *viewer, int which) {
    (void)which;
    Span stem = path_stem(viewer->catalogue->path);
    char wanted[320], path[PATH_MAX];
    Diag diag;
    if (!viewer->shown) return;
    snprintf(wanted, sizeof wanted, "%.*s-%s%" PRId64 ".png", (int)MIN_OF(span_length(stem), 200),
             stem.begin, viewer->is_live ? "step" : "frame",
             viewer->is_live ? viewer->session.live_run->step : (int64_t)viewer->player.frame);
    if (path_find_unused(path, wanted, '-', 2, &diag) &&
        picture_file_save(path, false, &viewer->picture, &diag))
        notifications_status(&viewer->notifications, "Saved %s", path);
    else notifications_error(&viewer->notifications, diag.message, "The picture was not saved.");
}

static void toggle_panel_or_theme(Viewer *viewer, int which) {
    if (which == 0) viewer->panel_hidden = !viewer->panel_hidden;
    else viewer->view.dark = !viewer->view.dark;
}

static const KeyBinding BINDINGS[] = {
    {{' '}, "Space", "pause, or go on", 0, toggle_pause},
    {{'.', KEY_RIGHT}, "→ or .", "one step", 0, step},
    {{KEY_LEFT, KEY_HOME, KEY_END}, "← Home End", "back, first, last", NEEDS_PLAYER, seek},
    {{'[', ']'}, "[  ]", "slower, faster", 0, change_speed},
    {{'r'}, "R", "start again", 0, restart},
    {{'f', 'F'}, "F", "next field", NEEDS_FIELD, change_field},
    {{'l'}, "L", "log or linear colours", NEEDS_FIELD, toggle_log},
    {{'k'}, "K", "keep the colours' range", NEEDS_FIELD, toggle_range},
    {{'c', 'C'}, "C", "next colour map", NEEDS_FIELD, change_colormap},
    {{'o'}, "O", "contours", NEEDS_FIELD, toggle_contours},
    {{'j'}, "J", "tracks of agents", NEEDS_AGENTS, toggle_tracks},
    {{'a'}, "A", "agents: kind, state, off", NEEDS_AGENTS, change_agents},
    {{'w'}, "W", "wind arrows", NEEDS_WIND, toggle_wind},
    {{'t'}, "T", "next telemetry plots", NEEDS_TELEMETRY, change_metrics},
    {{'m'}, "M", "slice, sum or volume", NEEDS_3D, change_mode},
    {{'x', 'y', 'z'}, "X Y Z", "look along that axis", NEEDS_3D, choose_axis},
    {{KEY_UP, KEY_DOWN}, "↑ ↓", "move the slice", NEEDS_3D, move_slice},
    {{'+', '-'}, "Wheel + −", "zoom", 0, zoom},
    {{'0'}, "0", "show the whole grid", 0, show_all},
    {{0}, "Drag", "pan, paint, turn a volume", 0, NULL},
    {{0}, "Right drag", "pan", 0, NULL},
    {{0}, "Right click", "put a slider back", NEEDS_LIVE, NULL},
    {{'1', '2', '3', '4'}, "1 2 3 4", "move, add, set, drop", NEEDS_LIVE, choose_tool},
    {{'s'}, "S", "save the picture", 0, save_picture},
    {{'p', 'd'}, "P  D", "side panel, dark theme", 0, toggle_panel_or_theme},
    {{0}, "H or ?", "this help", 0, NULL},
    {{0}, "Q", "close the window", 0, NULL},
};

const KeyBinding *key_bindings_next(const Viewer *viewer, const KeyBinding *last) {
    const Catalogue *catalogue = viewer->catalogue;
    if (!catalogue) return NULL;
    unsigned has = (viewer->is_live ? NEEDS_LIVE : NEEDS_PLAYER) |
                   (catalogue->axes == 3) * NEEDS_3D | (catalogue->field_count > 0) * NEEDS_FIELD |
                   catalogue->has_wind * NEEDS_WIND | (catalogue->kind_count > 0) * NEEDS_AGENTS |
                   (catalogue->metric_count > 0) * NEEDS_TELEMETRY;
    for (const KeyBinding *binding = last ? last + 1 : BINDINGS;
         binding < BINDINGS + COUNT_OF(BINDINGS); binding++)
        if (!(binding->needs & ~has)) return binding;
    return NULL;
}

static bool dispatch(Viewer *viewer, int key) {
    for (const KeyBinding *binding = NULL; (binding = key_bindings_next(viewer, binding));)
        for (int which = 0; which < (int)COUNT_OF(binding->keys) && binding->keys[which]; which++)
            if (binding->keys[which] == key) {
                binding->handler(viewer, which);
                return viewer->stale = true;
            }
    return false;
}

void key_bindings_press(Viewer *viewer, int key) {
    int lower = key < KEY_ESCAPE ? tolower(key) : key;
    if (lower == 'q') viewer->closing = true;
    else if (lower == 'h' || key == '?') viewer->help_visible = !viewer->help_visible;
    else if (key == KEY_ESCAPE && viewer->help_visible) viewer->help_visible = false;
    else if (key == KEY_ESCAPE) notifications_dismiss(&viewer->notifications);
    else if (!dispatch(viewer, key)) dispatch(viewer, key == '=' ? '+' : lower);
}
