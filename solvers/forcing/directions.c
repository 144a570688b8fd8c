/* directions.c: follows a series through sums, steady factors and branches, as in
   sin((wd + 180) * pi / 180). The product of the factors gives the unit of the angle. */
#include "solvers/forcing/directions.h"

#include "solvers/compiler/graph/ops.h"

#include <math.h>
#include <stdlib.h>

static double steady_factor(const Graph *graph, Node node) {
    return graph_is_steady(graph, node) ? fabs(graph_number(graph, node)) : 0;
}

/* The size of a node's slope with respect to the series, or 0 if it has no steady one. */
static double find_slope(const Graph *graph, Node node, const double *slopes) {
    const GraphNode *found = graph_node(graph, node);
    const Op *op = found->op;
    const Node *arguments = graph_arguments(graph, node);
    Node a = arguments[0], b = arguments[found->count - 1];
    if (op == &op_add || op == &op_subtract || op == &op_wide_add || op == &op_wide_subtract)
        return fmax(slopes[a], slopes[b]);
    if (op == &op_select || op == &op_wide_select) return fmax(slopes[arguments[1]], slopes[b]);
    if (op == &op_multiply || op == &op_wide_multiply)
        return fmax(slopes[a] * steady_factor(graph, b), slopes[b] * steady_factor(graph, a));
    if ((op == &op_divide || op == &op_wide_divide) && steady_factor(graph, b))
        return slopes[a] / steady_factor(graph, b);
    return op == &op_negate || op == &op_modulo ? slopes[a] : 0;
}

/* Degrees, radians, or the tens of degrees of weather reports. A user's pi may be 3.14. */
static double turn_of(double radians_per_unit) {
    static const double TURNS[] = {360, 2 * M_PI, 36};
    for (size_t i = 0; i < COUNT_OF(TURNS); i++)
        if (fabs(radians_per_unit * TURNS[i] / (2 * M_PI) - 1) < 0.01) return TURNS[i];
    return 0;
}

bool directions_find(Turns *out, const Graph *graph, Node address, Node direction, Diag *diag) {
    double *slopes = calloc(graph->nodes.count, sizeof *slopes);
    if (!slopes) return diag_no_memory(diag);
    *out = (Turns){0};
    for (Node node = address + 1; (size_t)node < graph->nodes.count; node++) {
        const Op *op = graph_node(graph, node)->op;
        if (!graph_node(graph, node)->count) continue;
        Node first = graph_arguments(graph, node)[0];
        slopes[node] = first == address ? 1 : find_slope(graph, node, slopes);
        if (op == &op_sin || op == &op_cos || op == &op_tan)
            out->in_wave = fmax(out->in_wave, turn_of(slopes[first]));
    }
    out->as_direction = turn_of(slopes[direction] * M_PI / 180);
    free(slopes);
    return true;
}
