/* rotation.h: turns a vector from east and north, or from a file's axes, to the grid's. */
#pragma once

#include "io/input/placement/placement.h"

typedef struct {
    double cosine, sine;
} PlaneRotation;

/* A zeroed Rotation turns nothing, and is safe to free. */
typedef struct {
    VectorAxes along;
    const MapPlacement *placement; /* of the first component; NULL if nothing is turned */
    Projection *plane;             /* owned; of the grid, for a vector along east and north */
    PlaneRotation *turns;          /* of each local column, once prepared */
} Rotation;

/* Whether two components lie half a cell apart. */
bool rotation_is_staggered(const SourceFile *first, const MapPlacement *u, const MapPlacement *v);

/* Finds what the first component runs along. If the file does not say, and it matters, `along` is
   left ALONG_AUTO. The caller calls rotation_free, even after a failure. */
bool rotation_open(Rotation *out, const SourceFile *first, const MapPlacement *placement,
                   bool is_staggered, Diag *diag);
void rotation_free(Rotation *rotation);

/* The largest turn, in degrees, at the grid's centre and corners. */
double rotation_largest(const Rotation *rotation);

/* Computes the turns, unless that has been done. rotation_release undoes it. */
bool rotation_prepare(Rotation *rotation, Diag *diag);
void rotation_release(Rotation *rotation);

static inline void rotation_apply(const Rotation *rotation, size_t column, double *u, double *v) {
    if (!rotation->turns) return;
    PlaneRotation turn = rotation->turns[column];
    double along = *u;
    *u = turn.cosine * along - turn.sine * *v;
    *v = turn.sine * along + turn.cosine * *v;
}
