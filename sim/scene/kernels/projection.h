/* projection.h: rasterises agents, as one 64-bit marker for each pixel. */
#pragma once

#include "solvers/compiler/math/prelude.h"

/* An affine map from a box of the grid to a raster whose row 0 is at the bottom. */
typedef struct {
    double low[3], high[3]; /* in cells from the low corner */
    double right[4], up[4]; /* weights for the column and the row: [0] x + [1] y + [2] z + [3] */
    double toward[4];       /* the same, from 0 at a volume's back to 1 at its front; else zeros */
    int width, height;
} ViewProjection;

KERNEL_FN int projection_index(const double *weights, int count, double x, double y, double z) {
    double coordinate = weights[0] * x + weights[1] * y + weights[2] * z + weights[3];
    return coordinate > 0 ? (coordinate < count ? (int)coordinate : count - 1) : 0;
}

/* Returns -1 for a position outside the box. Positions are in cells, and 0 along a missing axis. */
KERNEL_FN i64 projection_pixel(const ViewProjection *projection, double x, double y, double z) {
    const double *low = projection->low, *high = projection->high;
    if (!(x >= low[0] && x <= high[0] && y >= low[1] && y <= high[1] && z >= low[2] &&
          z <= high[2]))
        return -1;
    return projection_index(projection->right, projection->width, x, y, z) +
           (i64)projection->width * projection_index(projection->up, projection->height, x, y, z);
}

enum { MARKER_DEPTHS = 1 << 24 };

/* A marker is a sort key. Its high word is the nearness to the camera. Its low word has the kind's
   z-order plus 1 in the top four bits, then the state's top 28 bits, mapped to an integer of the
   same order. Each pixel keeps its greatest marker, so the order of the agents does not matter: a
   nearer agent covers a farther one, a later kind an earlier one, and a higher state a lower. 0
   means an empty pixel. */
KERNEL_FN u64 marker_encode(int z_order, float state) {
    u32 bits = bits_f32(state), ordered = bits >> 31 ? ~bits : bits | 0x80000000U;
    return (u32)(z_order + 1) << 28 | ordered >> 4;
}

/* The high word, to be joined to marker_encode's result. */
KERNEL_FN u64 marker_encode_nearness(const ViewProjection *projection, double x, double y,
                                     double z) {
    const double *weights = projection->toward;
    double nearness = weights[0] * x + weights[1] * y + weights[2] * z + weights[3];
    return nearness > 0 ? (u64)(nearness * MARKER_DEPTHS) << 32 : 0;
}

KERNEL_FN double marker_nearness(u64 marker) { return (double)(marker >> 32) / MARKER_DEPTHS; }

KERNEL_FN int marker_z_order(u64 marker) { return (int)((u32)marker >> 28) - 1; }

KERNEL_FN float marker_state(u64 marker) {
    u32 ordered = (u32)marker << 4;
    return from_bits_f32(ordered >> 31 ? ordered & 0x7fffffffU : ~(ordered | 15));
}
