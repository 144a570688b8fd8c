/* burn.h: samples polygons at the points of a lattice. */
#pragma once

#include "io/input/archive/polygons/lattice.h"

/* Each feature of `shapes` is one polygon, with its value as its number. A point is in it if an odd
   number of its rings hold the point. One on a low edge is inside, and one on a high edge is not,
   so polygons that share an edge leave no gap. Where they overlap, the largest value is taken.
   `start` and `count` are of y and then x. Points outside all polygons become NaN. False if out of
   memory. */
bool burn_polygons(double *values, const Shapes *shapes, const Lattice *lattice,
                   const size_t start[2], const size_t count[2]);
