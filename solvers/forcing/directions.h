/* directions.h: finds the series that a model reads as angles. */
#pragma once

#include "solvers/compiler/graph/graph.h"

/* The value of a series that makes a full turn, where it is read. 0 where it is not. */
typedef struct {
    double as_direction; /* by the node `direction`, which is in degrees */
    double in_wave;      /* by a sine, cosine or tangent */
} Turns;

/* `address` is the first argument of the series' look-ups. `direction` may be the null node. */
bool directions_find(Turns *out, const Graph *graph, Node address, Node direction, Diag *diag);
