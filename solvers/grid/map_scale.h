/* map_scale.h: takes a velocity from true metres, east and north, to the grid's metres and axes. */
#pragma once

#include "solvers/grid/eval_point.h"

/* In a true velocity, u is along x, and v at right angles to that on the ground, which y may not
   be. */

/* The component along x or y, at the scope's point, in the grid's metres. */
Node map_scale_velocity(Scope *scope, int axis, Node u, Node v);

/* The u or the v of a vector that is given towards east and north. For a `crs` only. */
Node map_scale_turn(Scope *scope, int axis, Node east, Node north);
