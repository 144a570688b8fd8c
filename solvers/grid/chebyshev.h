/* chebyshev.h: smooth functions of two variables, which only the host can compute, as Chebyshev
   series that kernels evaluate. Both variables go from -1 to 1. */
#pragma once

#include "solvers/compiler/graph/algebra.h"
#include "solvers/compiler/graph/pool.h"

enum { CHEBYSHEV_MAX_VALUES = 3 };

typedef void ChebyshevFunction(const void *data, double x, double y, double *values);

/* A zeroed series has not been fitted. */
typedef struct {
    int order;                                  /* terms along each variable */
    double *coefficients[CHEBYSHEV_MAX_VALUES]; /* by the degrees in x and then y; in the pool */
} Chebyshev;

/* Fits `count` values to within `tolerance`. False if no series of a moderate length does so, or,
   with the pool's Diag filled, if memory runs out. */
bool chebyshev_fit(Chebyshev *out, Pool *pool, ChebyshevFunction *function, const void *data,
                   int count, double tolerance);

/* One of the values, in double if `is_wide`, and else in the run's precision. */
Node chebyshev_lower(const Chebyshev *series, int value, Graph *graph, const Node at[2],
                     bool is_wide);
