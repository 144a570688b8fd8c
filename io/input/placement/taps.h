/* taps.h: the file's points that a cell reads along one axis, and their weights. */
#pragma once

#include "io/input/variable/request.h"

#include <stdint.h>

/* The indices of a file along one axis. A place between two points has a fractional index. */
typedef struct {
    size_t length;       /* 1 along an axis that the file lacks */
    double edges[2];     /* the indices at which its outermost cells end */
    bool has_cells;      /* it covers up to those, and not only to its outermost points */
    bool covers_edge[2]; /* it does so at that end in any case: at a pole, or a fold */
    bool wraps;          /* round the globe */
    bool is_descending;
} FileRange;

static inline FileRange file_range_of(size_t length) {
    return (FileRange){length, .edges = {-0.5, (double)length - 0.5}};
}

/* A mean takes the points for cells, whether or not the file says so. False for NaN. */
bool file_range_holds(const FileRange *range, double index, Between between);

/* Moves an index by whole turns of the globe, to lie closest to another. */
double file_range_unwrap(const FileRange *range, double index, double near);

typedef struct {
    ptrdiff_t first;
    int count;             /* 0 if the cell lies beyond the file */
    bool is_inside;        /* the cell's centre lies in the file */
    const double *weights; /* borrowed */
    double width;          /* the weights' sum, with what lies beyond the file */
    double index;          /* of the cell's centre, moved into the file's points */
} FileTaps;

/* Linear weights, or one for the nearest point. */
FileTaps taps_at(double weights[2], const FileRange *range, double index, Between between);

/* Sets the taps' `index` and `is_inside`. */
void taps_set_centre(FileTaps *taps, const FileRange *range, double index, Between between);

/* Whether a point is the nearest to the cell's centre, or one of two that are equally near. */
static inline bool taps_is_nearest(const FileTaps *taps, ptrdiff_t point) {
    double distance = (double)point - taps->index;
    return distance >= -0.500001 && distance <= 0.500001;
}

/* For a hash: the cell's place among its points. It is coarse, so that the last bits of a
   projection, which differ between machines, do not count. */
static inline uint64_t taps_place_key(const FileTaps *taps) {
    return (uint64_t)(int64_t)(1024 * (taps->index - (double)taps->first) + 0.5);
}
