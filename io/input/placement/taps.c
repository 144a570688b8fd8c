/* taps.c: weights from a fractional index. */
#include "io/input/placement/taps.h"

#include <math.h>

/* In cells of the file: more than the rounding of their edges. */
static const double EDGE_TOLERANCE = 1e-6;

bool file_range_holds(const FileRange *range, double index, Between between) {
    if (range->wraps) return isfinite(index);
    bool has_cells = range->has_cells || between == BETWEEN_MEAN;
    double low = has_cells || range->covers_edge[0] ? range->edges[0] - EDGE_TOLERANCE : 0,
           high = has_cells || range->covers_edge[1] ? range->edges[1] + EDGE_TOLERANCE
                                                     : (double)(range->length - 1);
    return index >= low && index <= high;
}

double file_range_unwrap(const FileRange *range, double index, double near) {
    double turn = (double)range->length;
    return range->wraps ? index - turn * round((index - near) / turn) : index;
}

void taps_set_centre(FileTaps *taps, const FileRange *range, double index, Between between) {
    double last = (double)(range->length - 1);
    taps->is_inside = file_range_holds(range, index, between);
    taps->index = range->wraps || (index > 0 && index < last) ? index : index > 0 ? last : 0;
}

FileTaps taps_at(double weights[2], const FileRange *range, double index, Between between) {
    FileTaps taps = {.weights = weights, .width = 1};
    taps_set_centre(&taps, range, index, between);
    if (!taps.is_inside) return taps;
    /* A centre on the edge between two cells belongs to the one with the higher coordinate. */
    if (between == BETWEEN_NEAREST)
        taps.index = floor(taps.index + 0.5 + (range->is_descending ? -1 : 1) * EDGE_TOLERANCE);
    double low = floor(taps.index);
    weights[1] = taps.index - low;
    weights[0] = 1 - weights[1];
    taps.first = (ptrdiff_t)low;
    taps.count = weights[1] > 0 ? 2 : 1;
    return taps;
}
