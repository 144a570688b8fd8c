/* toolbar.c: a row of buttons, above the value under the mouse and the step count. */

#include "viz/window/toolbar.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MARGIN = 8, GAP = 4, BUTTON_HEIGHT = 26, LINE_HEIGHT = 22 };

static Rect take_left(Rect *row, int width) {
    Rect taken = {row->x, row->y, width, row->height};
    row->x += width + GAP, row->width -= width + GAP;
    return taken;
}

static Rect take_right(Rect *row, int width) {
    row->width -= width + GAP;
    return (Rect){row->x + row->width + GAP, row->y, width, row->height};
}

static void draw_speed(Viewer *viewer, Rect *row) {
    char text[48] = "full speed";
    double limit = viewer->is_live ? viewer->session.live_run->rate_limit : viewer->player.rate;
    if (isfinite(limit))
        snprintf(text, sizeof text, viewer->is_live ? "≤ %g steps/s" : "%g frames/s", limit);
    widgets_button(&viewer->widgets, take_left(row, 24), '[', "−", false);
    widgets_label(&viewer->widgets, take_left(row, viewer->is_live ? 120 : 96), ALIGN_CENTRE, text);
    widgets_button(&viewer->widgets, take_left(row, 24), ']', "+", false);
}

static void draw_progress(Viewer *viewer, Rect row) {
    Widgets *widgets = &viewer->widgets;
    const Player *player = &viewer->player;
    if (!viewer->is_live) {
        widgets_slider(widgets, (Widget){WIDGET_FRAME, 0, row}, NULL, NULL,
                       player->frames > 1 ? (double)player->frame / (double)(player->frames - 1)
                                          : 1);
        return;
    }
    const LiveRun *live_run = viewer->session.live_run;
    Rect line = {row.x + MARGIN, row.y + row.height / 2 - 1, row.width - 2 * MARGIN, 3};
    canvas_fill(widgets->canvas, line,
                colour_mix(widgets->theme.background, widgets->theme.foreground, 0.22));
    line.width =
        (int)(line.width * fmin(1, (double)live_run->step / fmax(1, (double)live_run->steps)));
    canvas_fill(widgets->canvas, line, widgets->theme.muted);
}

static void draw_buttons(Viewer *viewer, Rect row) {
    Widgets *widgets = &viewer->widgets;
    bool paused = viewer_is_paused(viewer), wide = row.width > 800;
    bool ended = viewer->is_live && !session_is_running(&viewer->session);
    widgets_button(widgets, take_left(&row, 56), ' ', paused || ended ? "Play" : "Pause",
                   paused && !ended);
    widgets_button(widgets, take_left(&row, 46), '.', "Step", false);
    if (viewer->is_live) widgets_button(widgets, take_left(&row, 62), 'r', "Restart", ended);
    take_left(&row, GAP);
    draw_speed(viewer, &row);
    widgets_button(widgets, take_right(&row, 46), 'h', "Help", viewer->help_visible);
    widgets_button(widgets, take_right(&row, wide ? 100 : 58), 's',
                   wide ? "Save picture" : "Picture", false);
    draw_progress(viewer, row);
}

static void describe_position(const Viewer *viewer, char *text, size_t size) {
    const Catalogue *catalogue = viewer->catalogue;
    double position[3];
    if (!viewer_locate(viewer, position) || viewer->shown->view.mode == VIEW_VOLUME) return;
    const ViewSettings *view = &viewer->shown->view;
    if (view_settings_is_transect(view, catalogue)) return;
    FILE *out = fmemopen(text, size, "w");
    if (!out) return;
    double value = scene_value_at(viewer->shown, position);
    if (!isnan(value))
        fprintf(out, "%s%s = %.5g  at  ", view->mode == VIEW_SUM ? "sum of " : "",
                catalogue->fields[view->field].name, value);
    for (int axis = 0, printed = 0; axis < catalogue->axes; axis++)
        if (view->mode != VIEW_SUM || axis != view->axis)
            fprintf(out, "%s%c = %.5g", printed++ ? ", " : "", 'x' + axis,
                    catalogue_coordinate(catalogue, axis, position[axis]));
    fclose(out);
}

static void draw_status(Viewer *viewer, Rect line) {
    char count[96], readout[512] = "";
    const LiveRun *live_run = viewer->session.live_run;
    const Player *player = &viewer->player;
    if (viewer->is_live && live_run->step > live_run->steps)
        snprintf(count, sizeof count, "step %" PRId64, live_run->step);
    else if (viewer->is_live)
        snprintf(count, sizeof count, "step %" PRId64 " of %" PRId64, live_run->step,
                 live_run->steps);
    else if (!player->frames) strcpy(count, "no frame yet");
    else
        snprintf(count, sizeof count, "frame %zu of 0–%zu%s", player->frame, player->frames - 1,
                 player->growing ? ", growing" : "");
    int width = canvas_text_width(&viewer->canvas, WIDGET_TEXT_SIZE, count);
    widgets_label(&viewer->widgets, take_right(&line, width + MARGIN), ALIGN_RIGHT, count);
    describe_position(viewer, readout, sizeof readout);
    if (!*readout && session_is_running(&viewer->session) && live_run->step == live_run->steps)
        strcpy(readout, "The scenario ends here. Play goes further.");
    widgets_label(&viewer->widgets, line, ALIGN_LEFT,
                  viewer->notifications.status[0] ? viewer->notifications.status : readout);
}

void toolbar_draw(Viewer *viewer, Rect area) {
    Widgets *widgets = &viewer->widgets;
    canvas_fill(widgets->canvas, area, widgets_background(widgets));
    canvas_fill(widgets->canvas, (Rect){area.x, area.y, area.width, 1}, widgets->theme.gridline);
    if (!viewer->catalogue) return;
    Rect row = {area.x + MARGIN, area.y + MARGIN - 1, area.width - 2 * MARGIN, BUTTON_HEIGHT};
    draw_buttons(viewer, row);
    draw_status(viewer, (Rect){row.x, row.y + row.height + 1, row.width, LINE_HEIGHT});
}
