/* downsample.h: box-filter downsampling of a grid's cells to pixels. Live models and stored frames
   use the same code, so they give the same picture. */
#pragma once

#include "solvers/compiler/math/prelude.h"

/* A box of the grid, divided into pixels along each axis; x varies fastest. A slice is one cell and
   one pixel thick, a column sum is many cells and one pixel thick, and a volume is many of both. */
typedef struct {
    double low[3], high[3]; /* in cells from the low corner; downsample_mean needs integers */
    double gain;            /* 1, or a column's length, which turns the mean into an integral */
    int cells[3];           /* of the array, which is constant along an axis where it has 1 */
    int pixels[3];
    int nearest; /* 1: a pixel takes its middle cell, since classes cannot be averaged */
} Downsample;

/* The type of an array's elements. Each constant is that type's size in bytes, but for
   the last, which only agents' states have. */
typedef enum {
    DOWNSAMPLE_INT8 = 1,
    DOWNSAMPLE_FLOAT = 4,
    DOWNSAMPLE_DOUBLE = 8,
    DOWNSAMPLE_ID
} DownsampleType;

KERNEL_FN i64 downsample_count(const Downsample *downsample) {
    return (i64)downsample->pixels[0] * downsample->pixels[1] * downsample->pixels[2];
}

/* A pixel's index along one axis. */
KERNEL_FN int downsample_index(const Downsample *downsample, i64 pixel, int axis) {
    for (int a = 0; a < axis; a++) pixel /= downsample->pixels[a];
    return (int)(pixel % downsample->pixels[axis]);
}

/* A pixel's centre along an axis, in cells from the low corner. */
KERNEL_FN double downsample_centre(const Downsample *downsample, i64 pixel, int axis) {
    double fraction = (downsample_index(downsample, pixel, axis) + 0.5) / downsample->pixels[axis];
    return downsample->low[axis] + fraction * (downsample->high[axis] - downsample->low[axis]);
}

/* The first cell of the pixel with this index along an axis. There are never more pixels than
   cells. */
KERNEL_FN int downsample_first_cell(const Downsample *downsample, int axis, int index) {
    i64 first = (i64)downsample->low[axis], count = (i64)downsample->high[axis] - first;
    return (int)(first + index * count / downsample->pixels[axis]);
}

/* The inverse of downsample_first_cell. `cell` counts from the box's first cell. */
KERNEL_FN int downsample_index_of_cell(const Downsample *downsample, int axis, i64 cell) {
    return (int)(((cell + 1) * downsample->pixels[axis] - 1) /
                 (i64)(downsample->high[axis] - downsample->low[axis]));
}

KERNEL_FN double downsample_load(const void *array, int type, i64 index) {
    if (type == DOWNSAMPLE_FLOAT) return ((const float *)array)[index];
    if (type == DOWNSAMPLE_ID) return (double)((const i64 *)array)[index];
    return type == DOWNSAMPLE_DOUBLE ? ((const double *)array)[index] : ((const i8 *)array)[index];
}

/* The mean of a pixel's cells, times the gain. */
KERNEL_FN float downsample_mean(const Downsample *downsample, const void *array, int type,
                                i64 pixel) {
    int from[3], to[3];
    double sum = 0, count = 1;
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        int index = downsample_index(downsample, pixel, axis);
        from[axis] = downsample_first_cell(downsample, axis, index);
        to[axis] = downsample_first_cell(downsample, axis, index + 1);
        if (downsample->cells[axis] == 1 || downsample->nearest) {
            from[axis] = downsample->cells[axis] == 1 ? 0 : (from[axis] + to[axis]) / 2;
            to[axis] = from[axis] + 1;
        }
        count *= to[axis] - from[axis];
    }
    for (i64 z = from[2]; z < to[2]; z++)
        for (i64 y = from[1]; y < to[1]; y++)
            for (i64 x = from[0]; x < to[0]; x++)
                sum += downsample_load(array, type,
                                       x + downsample->cells[0] * (y + downsample->cells[1] * z));
    return (float)(sum / count * downsample->gain);
}
