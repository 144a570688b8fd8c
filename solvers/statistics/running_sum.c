/* running_sum.c: adds without error, and then moves what it can of the carry into the value. */
#include "solvers/statistics/running_sum.h"

#include "solvers/statistics/ops.h"

RunningSum running_sum_new(const SamplePoints *points, const char *name) {
    ModelBuilder *builder = points->builder;
    const PersistentArray *value = sample_points_state(points, name, 1),
                          *carry =
                              builder->compensates && name
                                  ? sample_points_state(
                                        points, pool_format(builder->pool, "%s/carry", name), 1)
                                  : NULL;
    return (RunningSum){builder, value ? value->array : NULL, carry ? carry->array : NULL};
}

static Node read_part(const RunningSum *sum, const Array *array) {
    return array ? GRAPH(sum->builder->graph, read_own, array->now)
                 : builder_number(sum->builder, 0);
}

Node running_sum_add(const RunningSum *sum, Stage *stage, Node restarts, Node term) {
    Plan *plan = &sum->builder->plan;
    Graph *graph = plan->graph;
    Node zero = graph_constant(graph, 0), carry = zero;
    Node old = graph_select(graph, restarts, zero, read_part(sum, sum->value));
    Node value = GRAPH(graph, add, old, term);
    if (!plan_ok(plan)) return 0;
    if (sum->carry) {
        Node lost =
            GRAPH(graph, add, graph_select(graph, restarts, zero, read_part(sum, sum->carry)),
                  GRAPH(graph, sum_error, old, term));
        carry = GRAPH(graph, sum_error, value, lost);
        value = GRAPH(graph, add, value, lost);
        stage_store(plan, stage, sum->carry->now, carry);
    }
    stage_store(plan, stage, sum->value->now, value);
    return GRAPH(graph, wide_add, value, carry);
}

Node running_sum_read(const RunningSum *sum) {
    return GRAPH(sum->builder->graph, wide_add, read_part(sum, sum->value),
                 read_part(sum, sum->carry));
}
