/* chart.c: scales the values to a frame, and joins them with straight lines. */
#include "viz/draw/chart.h"

#include <math.h>

/* Adds 5% at each end, so that a curve does not touch its frame. */
static ValueScale widen(ValueScale scale) {
    double margin = 0.05 * (scale.high - scale.low), factor = pow(scale.high / scale.low, 0.05);
    scale.low = scale.log ? scale.low / factor : scale.low - margin;
    scale.high = scale.log ? scale.high * factor : scale.high + margin;
    return scale;
}

static double pixel_y(Rect frame, const ValueScale *scale, double value) {
    if (isnan(value)) return NAN;
    return frame.y + (1 - fmax(-10, fmin(10, scale_fraction(scale, value)))) * frame.height;
}

/* Continues a polyline from *last. A NaN leaves a gap. */
static void draw_to(Painter *painter, CanvasPoint *last, CanvasPoint next, Colour colour) {
    if (isnan(last->y)) *last = next;
    canvas_line(painter->canvas, last->x, last->y, next.x, next.y, painter->font_size / 9.0,
                colour);
    *last = next;
}

static ValueScale profile_scale(const Painter *painter) {
    return painter->scene->view.field_scale.fixed ? painter->field_scale
                                                  : widen(painter->field_scale);
}

void chart_draw_profile(Painter *painter) {
    const Scene *scene = painter->scene;
    Rect plot = painter->layout->plot;
    ValueScale scale = profile_scale(painter);
    CanvasPoint last = {0, NAN};
    const ViewSettings *view = &scene->view;
    int axis = view_settings_profile_axis(view, scene->catalogue);
    for (int i = 0; i < scene->downsample.pixels[axis]; i++) {
        double ends[2];
        for (int k = 0; k < 2; k++)
            ends[k] = plot.x + plot.width *
                                   (downsample_first_cell(&scene->downsample, axis, i + k) -
                                    view->low[axis]) /
                                   (view->high[axis] - view->low[axis]);
        int left = (int)lround(fmax(ends[0], plot.x));
        int right = (int)lround(fmin(ends[1], plot.x + plot.width));
        if (scene_solid(scene, i) > 0.5)
            canvas_fill(painter->canvas, (Rect){left, plot.y, right - left, plot.height},
                        SOLID_COLOUR);
        CanvasPoint next = {(ends[0] + ends[1]) / 2, pixel_y(plot, &scale, scene_value(scene, i))};
        draw_to(painter, &last, next, painter->theme.accent);
    }
}

void chart_draw_profile_axes(Painter *painter) {
    const Scene *scene = painter->scene;
    Rect plot = painter->layout->plot;
    painter_frame(painter, plot);
    painter_axis(painter, plot,
                 painter_grid_axis(painter, SIDE_BOTTOM,
                                   view_settings_profile_axis(&scene->view, scene->catalogue)));
    if (!scene->values) return;
    FieldLabel label = painter_field_label(painter, LAYER_FIELD);
    painter_axis(painter, plot,
                 (PlotAxis){SIDE_LEFT, profile_scale(painter), label.name, .units = label.units});
}

/* Rows later than the scene's time, which an output may have, are faded. Returns the value at the
   scene's time. */
static double draw_curve(Painter *painter, Rect frame, const MetricTrace *trace,
                         const ValueScale *times, const ValueScale *values) {
    Colour accent = painter->theme.accent,
           faded = colour_mix(accent, painter->theme.background, 0.7);
    CanvasPoint last = {0, NAN}, now = last;
    double value = NAN;
    for (int i = 0; i < trace->count; i++) {
        bool past = trace->time[i] <= painter->scene->time;
        CanvasPoint next = {frame.x + scale_fraction(times, trace->time[i]) * frame.width,
                            pixel_y(frame, values, trace->value[i])};
        draw_to(painter, &last, next, past ? accent : faded);
        if (past) now = next, value = trace->value[i];
    }
    canvas_disc(painter->canvas, now.x, now.y, painter->font_size / 5.0, accent);
    return value;
}

static void draw_title(Painter *painter, Rect box, const char *caption, const char *number) {
    TextStyle style = {painter->font_size, painter->theme.accent, .align = ALIGN_RIGHT};
    int available =
        box.width - canvas_text_width(painter->canvas, style.size, caption) - style.size / 2;
    if (canvas_text_width(painter->canvas, style.size, number) <= available)
        canvas_text(painter->canvas, box, style, number);
    canvas_text(painter->canvas, box, (TextStyle){style.size, .colour = painter->theme.foreground},
                caption);
}

void chart_draw_trace(Painter *painter, int index) {
    const Scene *scene = painter->scene;
    const MetricTrace *trace = &scene->traces[index];
    Rect box = painter->layout->traces[index], clip = painter->canvas->clip;
    int size = painter->font_size, left = margin_labels(size),
        top = painter->line_height + size * 3 / 4;
    Rect frame = {box.x + left, box.y + top, box.width - left - 2 * size,
                  box.height - top - margin_bottom(size)};
    ValueRange times = {0}, values = {0};
    for (int i = 0; i < trace->count; i++) {
        scale_range_add(&times, trace->time[i]);
        scale_range_add(&values, trace->value[i]);
    }
    ValueScale time_scale = scale_resolve((ValueScale){0}, times);
    ValueScale value_scale = widen(scale_resolve((ValueScale){0}, values));
    const char *units = scene->catalogue->has_start ? "s" : scene->view.time_units;

    painter->bounds = box;
    painter_frame(painter, frame);
    painter_axis(painter, frame,
                 (PlotAxis){SIDE_BOTTOM, time_scale, "t", .units = units,
                            .dates = scene->catalogue->has_start});
    Ticks ticks = painter_axis(painter, frame, (PlotAxis){SIDE_LEFT, .scale = value_scale});
    for (int i = 0; i < ticks.count; i++)
        canvas_fill(
            painter->canvas,
            (Rect){frame.x, (int)pixel_y(frame, &value_scale, ticks.values[i]), frame.width, 1},
            painter->theme.gridline);
    painter->canvas->clip = rect_intersect(clip, box);
    double value = draw_curve(painter, frame, trace, &time_scale, &value_scale);
    painter->canvas->clip = clip;

    char caption[TICKS_MAX_CAPTION], number[64] = "";
    if (!isnan(value)) ticks_format_value(&ticks, value, number);
    ticks_caption(&ticks, scene->catalogue->metrics[scene->view.metrics[index]], NULL, caption);
    draw_title(painter, (Rect){frame.x, box.y + size / 2, frame.width + size, painter->line_height},
               caption, number);
}
