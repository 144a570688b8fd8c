/* footprint.c: the area that a quadrilateral shares with each cell of the file, by Green's theorem
   in the plane of the file's indices. Neighbours share their edges there, so amounts are kept. */
#include "io/input/placement/footprint.h"

#include <math.h>

void footprint_at(ColumnFootprint *out, const FileRange ranges[2], const double index[2],
                  Between between) {
    for (int axis = 0; axis < 2; axis++)
        out->taps[axis] = taps_at(out->weights[axis], &ranges[axis], index[axis], between);
    out->area = 1;
    out->is_quadrilateral = false;
}

static double signed_area(const ColumnFootprint *footprint) {
    const double(*c)[2] = footprint->corners;
    return ((c[2][0] - c[0][0]) * (c[3][1] - c[1][1]) - (c[3][0] - c[1][0]) * (c[2][1] - c[0][1])) /
           2;
}

/* Bounds the corners along an axis. False unless the centre lies near their middle. */
static bool bound(FileTaps *taps, const ColumnFootprint *footprint, const FileRange *range,
                  int axis, double centre) {
    double low = INFINITY, high = -INFINITY, middle = 0;
    for (int corner = 0; corner < 4; corner++) {
        double index = footprint->corners[corner][axis];
        low = fmin(low, index);
        high = fmax(high, index);
        middle += index / 4;
    }
    if (!(fabs(middle - centre) <= 0.125 * (high - low))) return false;
    double first = floor(low + 0.5), last = floor(high + 0.5);
    if (!range->wraps) first = fmax(first, 0), last = fmin(last, (double)(range->length - 1));
    *taps = first <= last ? (FileTaps){(ptrdiff_t)first, .count = (int)(last + 1 - first)}
                          : (FileTaps){0};
    taps_set_centre(taps, range, centre, BETWEEN_MEAN);
    return true;
}

void footprint_outline(ColumnFootprint *footprint, const FileRange ranges[2],
                       const double centre[2]) {
    for (int corner = 0; corner < 4; corner++)
        footprint->corners[corner][0] =
            file_range_unwrap(&ranges[0], footprint->corners[corner][0], centre[0]);
    double area = signed_area(footprint);
    footprint->area = fabs(area);
    footprint->orientation = area > 0 ? 1 : -1;
    footprint->is_quadrilateral = area != 0;
    for (int axis = 0; footprint->is_quadrilateral && axis < 2; axis++)
        footprint->is_quadrilateral =
            bound(&footprint->taps[axis], footprint, &ranges[axis], axis, centre[axis]);
    if (!footprint->is_quadrilateral) footprint_at(footprint, ranges, centre, BETWEEN_MEAN);
}

static double clamp(double x, double low, double high) {
    return x < low ? low : x > high ? high : x;
}

/* The integral, from 0, of x clamped to between 0 and 1. */
static double ramp_integral(double x) { return x <= 0 ? 0 : x < 1 ? x * x / 2 : x - 0.5; }

/* The mean of x, clamped to between 0 and 1, along a line from `a` to `b`. */
static double mean_of_ramp(double a, double b) {
    if (a >= 1 && b >= 1) return 1;
    if (a <= 0 && b <= 0) return 0;
    if (fabs(b - a) < 1e-6) return clamp((a + b) / 2, 0, 1);
    return (ramp_integral(b) - ramp_integral(a)) / (b - a);
}

void footprint_row(double *weights, const ColumnFootprint *footprint, ptrdiff_t row) {
    const FileTaps *taps = &footprint->taps[0];
    double bottom = (double)row - 0.5, left = (double)taps->first - 0.5;
    for (int i = 0; i < taps->count; i++) weights[i] = 0;
    for (int corner = 0; corner < 4; corner++) {
        const double *from = footprint->corners[corner], *to = footprint->corners[(corner + 1) % 4];
        double begin = clamp(from[1], bottom, bottom + 1), end = clamp(to[1], bottom, bottom + 1);
        if (begin == end) continue;
        double slope = (to[0] - from[0]) / (to[1] - from[1]),
               a = from[0] + slope * (begin - from[1]) - left,
               b = from[0] + slope * (end - from[1]) - left;
        for (int i = 0; i < taps->count; i++)
            weights[i] += footprint->orientation * (end - begin) * mean_of_ramp(a - i, b - i);
    }
    /* Beside the quadrilateral, the edges cancel but for rounding. */
    for (int i = 0; i < taps->count; i++)
        if (weights[i] < 1e-12) weights[i] = 0;
}
