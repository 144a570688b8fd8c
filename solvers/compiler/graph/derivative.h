/* derivative.h: symbolic differentiation, in forward mode, and substitution. Each operation names
   its rule in its ops.def. */
#pragma once

#include "solvers/compiler/graph/graph.h"

/* Pairs each of some nodes that are not uniform, such as reads of fields, with another node. */
typedef struct {
    const Node *from, *to;
    size_t count;
} NodeMap;

/* Sets out[i] to the directional derivative of roots[i], when each variable `from` changes by its
   `to`. It is the constant 0 where a root does not depend on them. False if memory runs out. */
bool graph_derive(Graph *graph, Node *out, const Node *roots, size_t count, NodeMap direction);

/* Sets out[i] to roots[i] with each `from` replaced by its `to`. An operation that reads memory or
   draws a random number keeps the arguments that it had. */
bool graph_substitute(Graph *graph, Node *out, const Node *roots, size_t count, NodeMap map);

/* That, for one root. */
static inline Node graph_replace(Graph *graph, Node root, NodeMap map) {
    return !root || !map.count || graph_substitute(graph, &root, &root, 1, map) ? root : 0;
}

/* Whether an operation is linear in some of its arguments together: bit k stands for argument k. */
bool op_is_linear_in(const Op *op, unsigned arguments);

/* The a of a root that has the form a + b * variable, where neither a nor b reads the variable. For
   any other root it is the null node 0. */
Node graph_intercept(Graph *graph, Node root, Node variable);
