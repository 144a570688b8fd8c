/* chebyshev.c: interpolates at Chebyshev's points, drops the small terms, and checks the result
   between those points (Trefethen 2013, Approximation Theory and Approximation Practice). */
#include "solvers/grid/chebyshev.h"

#include <math.h>

enum {
    MIN_ORDER = 8,
    MAX_ORDER = 128,
    MAX_TERMS = 1500, /* of one value; bounds the time that a kernel takes to compile */
    CHECKS = 24       /* intervals along each variable */
};

/* T_degree at the point `index` of `order`. */
static double at_point(int degree, int index, int order) {
    return cos(M_PI * degree * (index + 0.5) / order);
}

/* The discrete cosine transform of `order` values that lie `stride` apart, in place. */
static void transform(double *values, size_t stride, int order) {
    double sums[MAX_ORDER] = {0};
    for (int degree = 0; degree < order; degree++)
        for (int i = 0; i < order; i++)
            sums[degree] += values[i * stride] * at_point(degree, i, order);
    for (int degree = 0; degree < order; degree++)
        values[degree * stride] = sums[degree] * (degree ? 2 : 1) / order;
}

/* Rounding also keeps the last bits of the machine's libm out of nearly every series. Returns how
   many terms are left. */
static int find_coefficients(double *samples, int order, double tolerance) {
    for (int i = 0; i < order; i++) transform(samples + (size_t)i * order, 1, order);
    for (int j = 0; j < order; j++) transform(samples + j, (size_t)order, order);
    double quantum = ldexp(1, ilogb(tolerance) - 5);
    int terms = 0;
    for (int k = 0; k < order * order; k++) {
        samples[k] = quantum * round(samples[k] / quantum);
        terms += samples[k] != 0;
    }
    return terms;
}

static double evaluate(const double *coefficients, int order, const double angles[2]) {
    double along_y[MAX_ORDER], sum = 0;
    for (int j = 0; j < order; j++) along_y[j] = cos(j * angles[1]);
    for (int i = 0; i < order; i++) {
        double inner = 0;
        for (int j = 0; j < order; j++) inner += coefficients[i * order + j] * along_y[j];
        sum += inner * cos(i * angles[0]);
    }
    return sum;
}

static bool is_within(const Chebyshev *series, ChebyshevFunction *function, const void *data,
                      int count, double tolerance) {
    for (int i = 0; i <= CHECKS; i++)
        for (int j = 0; j <= CHECKS; j++) {
            /* Just inside the edges, where a projection may end. */
            double angles[2] = {M_PI * (i + 0.01) / (CHECKS + 0.02),
                                M_PI * (j + 0.01) / (CHECKS + 0.02)},
                   values[CHEBYSHEV_MAX_VALUES];
            function(data, cos(angles[0]), cos(angles[1]), values);
            for (int k = 0; k < count; k++)
                if (!(fabs(evaluate(series->coefficients[k], series->order, angles) - values[k]) <=
                      tolerance))
                    return false;
        }
    return true;
}

static bool sample(Chebyshev *series, Pool *pool, ChebyshevFunction *function, const void *data,
                   int count) {
    int order = series->order;
    for (int k = 0; k < count; k++)
        if (!(series->coefficients[k] = POOL_NEW(pool, double, (size_t)order *order))) return false;
    for (int i = 0; i < order; i++)
        for (int j = 0; j < order; j++) {
            double values[CHEBYSHEV_MAX_VALUES];
            function(data, at_point(1, i, order), at_point(1, j, order), values);
            for (int k = 0; k < count; k++)
                if (!isfinite(series->coefficients[k][i * order + j] = values[k])) return false;
        }
    return true;
}

bool chebyshev_fit(Chebyshev *out, Pool *pool, ChebyshevFunction *function, const void *data,
                   int count, double tolerance) {
    for (Chebyshev series = {.order = MIN_ORDER}; series.order <= MAX_ORDER; series.order *= 2) {
        if (!sample(&series, pool, function, data, count)) return false;
        for (int k = 0; k < count; k++)
            if (find_coefficients(series.coefficients[k], series.order, tolerance) > MAX_TERMS)
                return false;
        if (!is_within(&series, function, data, count, tolerance)) continue;
        *out = series;
        return true;
    }
    return false;
}

/* Lowering */

typedef struct {
    Graph *graph;
    const Op *add, *subtract, *multiply;
} Arithmetic;

static Node apply(const Arithmetic *arithmetic, const Op *op, Node a, Node b) {
    return graph_make(arithmetic->graph, op, 2, (Node[]){a, b});
}

/* The polynomials T_0 to T_known. The others are made when first needed. */
typedef struct {
    Node nodes[MAX_ORDER];
    int known;
} Basis;

static Node basis_at(const Arithmetic *arithmetic, Basis *basis, int degree) {
    for (Node *nodes = basis->nodes; basis->known < degree; basis->known++) {
        Node twice = apply(arithmetic, arithmetic->add, nodes[1], nodes[1]);
        nodes[basis->known + 1] =
            apply(arithmetic, arithmetic->subtract,
                  apply(arithmetic, arithmetic->multiply, twice, nodes[basis->known]),
                  nodes[basis->known - 1]);
    }
    return basis->nodes[degree];
}

static Node add_term(const Arithmetic *arithmetic, Node sum, Node factor, Basis *basis,
                     int degree) {
    if (graph_is(arithmetic->graph, factor, 0)) return sum;
    Node term = degree ? apply(arithmetic, arithmetic->multiply, factor,
                               basis_at(arithmetic, basis, degree))
                       : factor;
    return graph_is(arithmetic->graph, sum, 0) ? term
                                               : apply(arithmetic, arithmetic->add, sum, term);
}

/* The sums over y come first, since a row of cells shares them. */
Node chebyshev_lower(const Chebyshev *series, int value, Graph *graph, const Node at[2],
                     bool is_wide) {
    Arithmetic arithmetic =
        is_wide ? (Arithmetic){graph, &op_wide_add, &op_wide_subtract, &op_wide_multiply}
                : (Arithmetic){graph, &op_add, &op_subtract, &op_multiply};
    Node zero = graph_constant(graph, 0), one = graph_constant(graph, 1), sum = zero;
    Basis along_x = {{one, at[0]}, 1}, along_y = {{one, at[1]}, 1};
    for (int i = series->order - 1; i >= 0; i--) {
        Node inner = zero;
        for (int j = series->order - 1; j >= 0; j--) {
            double coefficient = series->coefficients[value][i * series->order + j];
            if (coefficient != 0)
                inner =
                    add_term(&arithmetic, inner, graph_constant(graph, coefficient), &along_y, j);
        }
        sum = add_term(&arithmetic, sum, inner, &along_x, i);
    }
    return sum;
}
