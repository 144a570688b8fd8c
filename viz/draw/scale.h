/* scale.h: finds the range of a scene's values, and normalises values to a colour bar or an
   axis. */
#pragma once

#include "sim/scene/scene.h"

#include <math.h>

/* The running extremes of the finite values that were added. A zeroed ValueRange is empty. */
typedef struct {
    bool any, fractional;
    double low, high, min_positive; /* min_positive is 0 if no value was positive */
} ValueRange;

void scale_range_add(ValueRange *range, double value);
void scale_range_add_layer(ValueRange *range, const Scene *scene, ViewLayer layer);
void scale_range_add_states(ValueRange *range, const Scene *scene);

/* Gives an automatic scale its two ends, which differ even if all the values are equal. */
ValueScale scale_resolve(ValueScale scale, ValueRange range);

/* 0 at the low end and 1 at the high, without clamping. On a log scale, a value that is not
   positive gives 0. */
double scale_fraction(const ValueScale *scale, double value);

/* As scale_fraction, for many values: the ends' logarithms are taken only once. */
typedef struct {
    bool log;
    double low, span;
} Normaliser;

Normaliser scale_normaliser(const ValueScale *scale);

static inline double scale_normalise(const Normaliser *normaliser, double value) {
    if (normaliser->log && !(value > 0)) return 0;
    return ((normaliser->log ? log(value) : value) - normaliser->low) / normaliser->span;
}

/* A layer's scale as it is drawn, whether fixed or automatic. */
ValueScale scale_of_layer(const Scene *scene, ViewLayer layer);

static inline ValueScale scale_of_field(const Scene *scene) {
    return scale_of_layer(scene, LAYER_FIELD);
}
