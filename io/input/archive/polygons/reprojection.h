/* reprojection.h: brings the rings of a file into the grid's coordinates. */
#pragma once

#include "io/geo/projection.h"
#include "io/input/archive/polygons/lattice.h"

typedef LIST(Vertex) Vertices;

/* A zeroed Reprojection is safe to free. */
typedef struct {
    bool is_geographic; /* the file's coordinates are longitudes and latitudes */
    /* Owned, and NULL where nothing is converted: from the file to WGS 84, and on to the grid. */
    Projection *source, *target;
    Extent window;         /* in the file's coordinates; it holds every point of the lattice */
    double tolerance;      /* how far a placed edge may be from its true curve */
    double period, middle; /* of x, where the grid may go on past 180 degrees; else a period of 0 */
    Vertices ring, clipped[2];
} Reprojection;

/* `crs` defines the file's projection, and is NULL for WGS 84. If the grid has no projection, the
   coordinates are taken as its own. A message has no place. The caller calls reprojection_free,
   even after a failure. */
bool reprojection_open(Reprojection *out, const char *crs, bool is_geographic,
                       const Projection *grid, const Lattice *lattice, Diag *diag);
void reprojection_free(Reprojection *reprojection);

/* Appends the part of the ring that lies round the grid, as rings of its kind and of the last
   feature in `out`. Round the date line, that may be two. */
bool reprojection_add_ring(Shapes *out, Reprojection *reprojection, const Vertex *vertices,
                           size_t count, RingKind kind, Diag *diag);

/* Whether an extent in the file's coordinates reaches the window. */
bool reprojection_overlaps(const Reprojection *reprojection, Extent extent);
