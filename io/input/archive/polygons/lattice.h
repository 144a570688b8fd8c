/* lattice.h: the points of the model's grid at which polygons are sampled. */
#pragma once

#include "io/geo/shapes.h"

typedef struct {
    size_t counts[2];
    double origin[2], spacing[2]; /* the origin is the low corner, half a spacing before a point */
} Lattice;

/* An upright rectangle. */
typedef struct {
    double low[2], high[2];
} Extent;

/* The lattice's cells, less this share of a spacing on each side. */
Extent lattice_extent(const Lattice *lattice, double inset);

static inline double vertex_along(Vertex vertex, int axis) { return axis ? vertex.y : vertex.x; }

/* Passes over NaN. The extent of no vertices overlaps nothing. */
Extent extent_of(const Vertex *vertices, size_t count);
bool extent_overlaps(Extent a, Extent b);
