/* lattice.c: extents. */
#include "io/input/archive/polygons/lattice.h"

#include <math.h>

Extent lattice_extent(const Lattice *lattice, double inset) {
    Extent extent;
    for (int axis = 0; axis < 2; axis++) {
        double origin = lattice->origin[axis], spacing = lattice->spacing[axis];
        extent.low[axis] = origin + inset * spacing;
        extent.high[axis] = origin + ((double)lattice->counts[axis] - inset) * spacing;
    }
    return extent;
}

Extent extent_of(const Vertex *vertices, size_t count) {
    Extent extent = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (size_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 2; axis++) {
            double along = vertex_along(vertices[i], axis);
            if (along < extent.low[axis]) extent.low[axis] = along;
            if (along > extent.high[axis]) extent.high[axis] = along;
        }
    }
    return extent;
}

bool extent_overlaps(Extent a, Extent b) {
    return a.low[0] <= b.high[0] && b.low[0] <= a.high[0] && a.low[1] <= b.high[1] &&
           b.low[1] <= a.high[1];
}
