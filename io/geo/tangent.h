/* tangent.h: how a projection's axes lie on the ground at one point. */
#pragma once

#include "io/geo/projection.h"

/* All are NaN at a point that is not on the Earth. */
typedef struct {
    double lon, lat;
    double east[2], north[2]; /* true metres in one unit along x, and in one along y */
} Tangent;

/* For a projection whose unit is a length. */
Tangent tangent_at(Projection *projection, double x, double y);

/* The true area of a unit square; negative where the map is mirrored. */
double tangent_area(const Tangent *tangent);

/* The largest relative difference between a true length and its length on the map, in any
   direction: from the axes of Tissot's indicatrix. */
double tangent_length_error(const Tangent *tangent);
