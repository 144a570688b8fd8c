/* path.c: builds the nodes for the operations of ops.def. */
#include "agents/motion/path.h"

#include "agents/motion/kernels/motion.h"
#include "agents/motion/ops.h"

bool path_needs_traversal(const ModelBuilder *builder, int rules) {
    bool sticks = false;
    for (int face = 0; face < SOLID_FACE; face++) sticks |= rule_at(rules, face) == RULE_STICK;
    return sticks || builder->solid;
}

static Node make_move(ModelBuilder *builder, const Op *op, const Kind *kind, int rules,
                      const Node from[3], const Node to[3]) {
    Node arguments[] = {builder_number(builder, rules),
                        to[0],
                        to[1],
                        to[2],
                        from[0],
                        from[1],
                        from[2],
                        (builder->solid ? builder->solid->array : kind->domain.ids)->now,
                        builder_number(builder, builder->solid != NULL)};
    return graph_make(builder->graph, op, op == &op_move_freely ? 4 : COUNT_OF(arguments),
                      arguments);
}

static AgentPath trace(ModelBuilder *builder, const Kind *kind, int rules, const Node from[3],
                       const Node to[3]) {
    Graph *graph = builder->graph;
    Node zero = builder_number(builder, 0);
    AgentPath path = {{from[0], from[1], from[2]}, {zero, zero, zero}, zero};
    if (from[0] == to[0] && from[1] == to[1] && from[2] == to[2]) return path;
    const Op *op = path_needs_traversal(builder, rules) ? &op_move_by_faces : &op_move_freely;
    Node traced = make_move(builder, op, kind, rules, from, to);
    for (int axis = 0; axis < builder->grid.axes; axis++) {
        Node end = GRAPH(graph, path_end, traced, builder_number(builder, axis));
        path.end[axis] = to[axis] == from[axis] ? from[axis] : end;
        path.hit[axis] = GRAPH(graph, path_hit, traced, builder_number(builder, axis));
    }
    Node leaves = GRAPH(graph, path_hit, traced, builder_number(builder, HIT_EXIT));
    for (int face = 0; face <= SOLID_FACE; face++)
        if (rule_at(rules, face) == RULE_LEAVE) path.leaves = leaves;
    return path;
}

AgentPath path_trace(ModelBuilder *builder, const Kind *kind, const Node from[3],
                     const Node to[3]) {
    return trace(builder, kind, kind->boundary_rules, from, to);
}

AgentPath path_reflect(ModelBuilder *builder, const Kind *kind, const Node from[3],
                       const Node to[3]) {
    return trace(builder, kind, RULE_BOUNCE, from, to);
}

AgentPath path_stop(ModelBuilder *builder, const Kind *kind, const Node from[3], const Node to[3]) {
    int rules = 0;
    for (int face = 0; face <= SOLID_FACE; face++) rules |= RULE_STICK << 2 * face;
    return trace(builder, kind, rules, from, to);
}

Node path_next_segment(ModelBuilder *builder, const Kind *kind, const Node from[3],
                       const Node to[3]) {
    return make_move(builder, &op_segment_next, kind, kind->boundary_rules, from, to);
}
