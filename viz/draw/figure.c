/* figure.c: draws a figure's heading, and calls the other parts in order. */
#include "viz/draw/figure.h"

#include "io/text/calendar.h"

#include "viz/draw/agent_marks.h"
#include "viz/draw/chart.h"
#include "viz/draw/colour_bars.h"
#include "viz/draw/contours.h"
#include "viz/draw/heatmap.h"
#include "viz/draw/legend.h"
#include "viz/draw/overlay.h"
#include "viz/draw/volume.h"
#include "viz/draw/volume_box.h"

#include <stdio.h>
#include <string.h>

/* A field that lacks axes has planes of its own. */
static void describe_slice(const Scene *scene, char *out, size_t size) {
    const ViewSettings *view = &scene->view;
    const Catalogue *catalogue = scene->catalogue;
    const CatalogueField *field = scene->values ? &catalogue->fields[view->field] : NULL;
    unsigned lacks = field ? field->lacks : 0;
    out[0] = '\0';
    if (view->mode == VIEW_SUM) snprintf(out, size, "sum over %c,  ", 'x' + view->axis);
    for (int axis = 0;
         view->mode == VIEW_SLICE && !scene_covers_solids(scene) && axis < catalogue->axes; axis++)
        if (lacks >> axis & 1 || axis == view->axis)
            snprintf(out + strlen(out), size - strlen(out), "%c = %.6g%s%s,  ", 'x' + axis,
                     lacks ? field->at[axis]
                           : catalogue_coordinate(catalogue, axis, view->layer + 0.5),
                     view->length_units[0] ? " " : "", view->length_units);
}

static void describe_time(const Scene *scene, char *out, size_t size) {
    const char *units = scene->view.time_units;
    if (scene->catalogue->has_start)
        calendar_format(scene->catalogue->calendar, scene->catalogue->start_date + scene->time,
                        out);
    else snprintf(out, size, "t = %.7g%s%s", scene->time, *units ? " " : "", units);
}

static void draw_heading(Painter *painter) {
    const Scene *scene = painter->scene;
    char slice[2 * (VIEW_MAX_TEXT + 40)], time[VIEW_MAX_TEXT + 40], status[640];
    describe_slice(scene, slice, sizeof slice);
    describe_time(scene, time, sizeof time);
    snprintf(status, sizeof status, "%s%s%s%s", slice, time, scene->status[0] ? ",  " : "",
             scene->status);
    Rect box = painter->layout->heading;
    TextStyle plain = {painter->font_size, painter->theme.foreground, .align = ALIGN_RIGHT};
    TextStyle large = {painter->font_size * 5 / 4, .colour = painter->theme.foreground};
    box.width -= canvas_text(painter->canvas, box, plain, status) + painter->font_size;
    if (canvas_text_width(painter->canvas, large.size, scene->view.title) > box.width)
        large.size = painter->font_size;
    canvas_text(painter->canvas, box, large, scene->view.title);
}

static void draw_plot(Painter *painter) {
    const Scene *scene = painter->scene;
    Rect clip = painter->canvas->clip;
    painter->canvas->clip = rect_intersect(clip, painter->layout->plot);
    painter->bounds = painter->layout->plot;
    Isolines contours = {0};
    if (scene->view.mode == VIEW_VOLUME) {
        volume_box_draw_edges(painter, false);
        volume_draw(painter);
    } else if (view_settings_is_plane(&scene->view, scene->catalogue)) heatmap_draw(painter);
    else chart_draw_profile(painter);
    contours_draw_lines(painter, &contours);
    if (scene->wind) overlay_draw_wind(painter);
    if (view_settings_is_plane(&scene->view, scene->catalogue)) overlay_draw_tracks(painter);
    agent_marks_draw(painter);
    if (scene->view.mode == VIEW_VOLUME) volume_box_draw_edges(painter, true);
    if (view_settings_shows_receptors(&scene->view, scene->catalogue))
        overlay_draw_receptors(painter);
    if (painter->layout->heading.width) contours_draw_labels(painter, &contours);
    painter->label_count = 0;
    isolines_free(&contours);
    volume_free(painter);
    painter->canvas->clip = clip;
}

static void draw_annotations(Painter *painter, bool integer_states) {
    const FigureLayout *layout = painter->layout;
    int size = painter->font_size, top = painter->line_height / 2 + 1;
    Rect plot = layout->plot;
    draw_heading(painter);
    painter->bounds =
        (Rect){plot.x - margin_left(size), plot.y - top, margin_left(size) + plot.width + 2 * size,
               top + plot.height + margin_bottom(size)};
    if (painter->scene->view.mode == VIEW_VOLUME) volume_box_draw_axes(painter);
    else if (view_settings_is_plane(&painter->scene->view, painter->scene->catalogue))
        heatmap_draw_axes(painter);
    else chart_draw_profile_axes(painter);
    colour_bars_draw(painter, integer_states);
    if (layout->legend.width) legend_draw(painter);
    for (int i = 0; i < painter->scene->view.metric_count; i++)
        if (layout->traces[i].width) chart_draw_trace(painter, i);
}

/* A label keeps its colour, whichever others are in the picture. */
static ValueScale scale_of_states(const Scene *scene, ValueRange states) {
    int count = view_settings_labels(&scene->view, scene->catalogue).count;
    if (!count) return scale_resolve(scene->view.state_scale, states);
    return (ValueScale){true, false, 0, fmax(count - 1, 1), scene->view.state_scale.colormap};
}

void figure_draw(const FigureLayout *layout, const Scene *scene, Canvas *canvas) {
    ValueRange states = {0};
    scale_range_add_states(&states, scene);
    Painter painter = {canvas,
                       layout,
                       scene,
                       theme_of(scene->view.dark),
                       layout->text_size,
                       canvas_line_height(layout->text_size),
                       scale_of_field(scene),
                       .state_scale = scale_of_states(scene, states),
                       .base_scale = scale_of_layer(scene, LAYER_BASE)};
    Rect clip = canvas->clip;
    canvas->clip = rect_intersect(clip, layout->area);
    canvas_fill(canvas, layout->area, painter.theme.background);
    if (scene->catalogue) draw_plot(&painter);
    if (scene->catalogue && layout->heading.width)
        draw_annotations(&painter, states.any && !states.fractional);
    canvas->clip = clip;
}
