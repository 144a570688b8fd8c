/* scale.c: the rules for automatic ranges. */
#include "viz/draw/scale.h"

#include <math.h>

/* An automatic log scale spans at most five decades: diffusion's tails reach the smallest float,
   and would take most of the colours. */
static const double MIN_LOG_RATIO = 1e-5;

void scale_range_add(ValueRange *range, double value) {
    if (!isfinite(value)) return;
    if (!range->any || value < range->low) range->low = value;
    if (!range->any || value > range->high) range->high = value;
    if (value > 0 && (!range->min_positive || value < range->min_positive))
        range->min_positive = value;
    range->fractional = range->fractional || value != floor(value);
    range->any = true;
}

void scale_range_add_layer(ValueRange *range, const Scene *scene, ViewLayer layer) {
    for (i64 pixel = 0; scene->layers[layer] && pixel < downsample_count(&scene->downsample);
         pixel++)
        scale_range_add(range, scene_layer_value(scene, layer, pixel));
}

void scale_range_add_states(ValueRange *range, const Scene *scene) {
    const ShownKind *kind = view_settings_coloured_kind(&scene->view);
    i64 count =
        kind && scene->markers ? (i64)scene->projection.width * scene->projection.height : 0;
    for (i64 pixel = 0; pixel < count; pixel++)
        if (marker_z_order(scene->markers[pixel]) == kind - scene->view.kinds)
            scale_range_add(range, marker_state(scene->markers[pixel]));
    for (size_t i = 0; kind && i < scene->bodies.count; i++)
        if (scene->bodies.at[i].z_order == kind - scene->view.kinds)
            scale_range_add(range, scene->bodies.at[i].state);
}

ValueScale scale_resolve(ValueScale scale, ValueRange range) {
    if (scale.fixed && (!scale.log || scale.low > 0)) return scale;
    double low = range.low, high = range.high;
    if (scale.log) {
        high = high > 0 ? high : 1;
        low = fmax(range.min_positive, high * MIN_LOG_RATIO);
        if (low > high * (1 - 1e-6)) low = high / 10;
    } else if (scale.colormap == COLORMAP_BALANCE) {
        high = fmax(-low, high) > 0 ? fmax(-low, high) : 1;
        low = -high;
    } else if (high - low <= 1e-6 * fabs(high)) { /* constant, apart from rounding to float */
        double half = fabs(high) / 2;
        low -= half;
        high = half > 0 ? high + half : 1;
    }
    return (ValueScale){true, scale.log, low, high, scale.colormap};
}

Normaliser scale_normaliser(const ValueScale *scale) {
    if (!scale->log) return (Normaliser){false, scale->low, scale->high - scale->low};
    return (Normaliser){true, log(scale->low), log(scale->high) - log(scale->low)};
}

double scale_fraction(const ValueScale *scale, double value) {
    Normaliser normaliser = scale_normaliser(scale);
    return scale_normalise(&normaliser, value);
}

ValueScale scale_of_layer(const Scene *scene, ViewLayer layer) {
    const ViewSettings *view = &scene->view;
    ValueScale scale = layer == LAYER_FIELD  ? view->field_scale
                       : layer == LAYER_BASE ? view->base.scale
                                             : view->contours.scale;
    ValueRange range = {0};
    if (!scale.fixed || scale.log) scale_range_add_layer(&range, scene, layer);
    return scale_resolve(scale, range);
}
