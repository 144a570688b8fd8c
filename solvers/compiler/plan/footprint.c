/* footprint.c: calls each operation's FootprintFunction, and defines the common ones. */
#include "solvers/compiler/plan/footprint.h"

#include "solvers/compiler/graph/print.h"

#include <math.h>
#include <stdlib.h>

static const Op *op_of(const Footprint *footprint, Node node) {
    return graph_node(footprint->graph, node)->op;
}

static Node argument_of(const Footprint *footprint, Node node, int index) {
    return graph_arguments(footprint->graph, node)[index];
}

/* A map's time slices are no Array, and need no exchange: each rank reads its halo from the file.
 */
static void add_access(Footprint *footprint, ArrayAccess access) {
    Stage *stage = footprint->stage;
    stage->halo_depth = max_int(stage->halo_depth, access.depth);
    for (size_t i = 0; i < stage->footprint.count; i++) {
        ArrayAccess *known = &stage->footprint.at[i];
        if (known->array != access.array || known->kind != access.kind) continue;
        known->depth = max_int(known->depth, access.depth);
        return;
    }
    if (access.array && !LIST_PUSH(stage->footprint, access))
        diag_no_memory(footprint->graph->diag);
}

static void add_cells(Footprint *footprint, Node pointer, AccessKind kind, double depth) {
    const Shape *shape = &footprint->plan->shape;
    add_access(footprint, (ArrayAccess){plan_find_array(footprint->plan, pointer), kind,
                                        (int)fmin(depth, shape->global_cells[footprint->axis]),
                                        stride_along(shape, footprint->axis)});
}

void footprint_read_cells(Footprint *footprint, Node node, int argument, double depth) {
    add_cells(footprint, argument_of(footprint, node, argument), ACCESS_READ, depth);
}

void footprint_add_ghosts(Footprint *footprint, Array *column, AccessKind kind) {
    if (!column->domain->ghosts.depth) return;
    add_access(footprint, (ArrayAccess){column, kind, 1, 1});
    /* The bins of the spatial index must cover the ghosts. */
    footprint->stage->halo_depth =
        max_int(footprint->stage->halo_depth, column->domain->ghosts.depth);
}

/* Distances */

double footprint_check_distance(Footprint *footprint, Node cells) {
    Node check = plan_check_reach(footprint->plan, cells);
    footprint->stage->checks_reach = true;
    if (check) footprint->stage->custom_loop = NULL; /* a custom loop would skip the check */
    size_t known = 0;
    while (known < footprint->checks->count && footprint->checks->at[known] != check) known++;
    if (check && known == footprint->checks->count && !LIST_PUSH(*footprint->checks, check))
        diag_no_memory(footprint->graph->diag);
    return footprint->plan->decomposition.reach;
}

static Node cells_from_slab(const Footprint *footprint, Node position) {
    return GRAPH(footprint->graph, cells_from_owned,
                 graph_constant(footprint->graph, footprint->axis), position);
}

static bool is_owned_position(const Footprint *footprint, Node position) {
    const Array *column = footprint->stage->domain->position[footprint->axis];
    return op_of(footprint, position) == &op_into_slab ||
           (column && op_of(footprint, position) == &op_read_wide &&
            argument_of(footprint, position, 0) == column->now);
}

/* A value on a face of the grid matters only to cells whose stencils or paths reach that face. */
static double depth_of_face(const Footprint *footprint) {
    return 2.0 * footprint->plan->decomposition.reach + FOOTPRINT_SHIFT_MARGIN + MAX_RADIUS;
}

double footprint_depth_of_position(Footprint *footprint, Node position) {
    static const Op *const INDEX[3] = {&op_index_x, &op_index_y, &op_index_z};
    Graph *graph = footprint->graph;
    const Shape *shape = &footprint->plan->shape;
    Node base = position;
    double shift = 0;
    for (; op_of(footprint, base) == &op_wide_add &&
           graph_is_constant(graph, argument_of(footprint, base, 1));
         base = argument_of(footprint, base, 0))
        shift += graph_number(graph, argument_of(footprint, base, 1));
    if (op_of(footprint, base) == INDEX[footprint->axis]) return fabs(floor(shift));
    if (is_owned_position(footprint, base)) return ceil(fabs(shift));
    /* The user's positions pass through fold_position, and so are never constant. A constant
       position is therefore on a face of the grid. */
    if (graph_is_constant(graph, position) && !shape->periodic[footprint->axis])
        return depth_of_face(footprint);
    return footprint_check_distance(footprint, cells_from_slab(footprint, position));
}

/* Whether a value is the same in every step, for as long as its uniform nodes are. */
static bool is_time_invariant(const Footprint *footprint, Node value) {
    Program program;
    if (!program_build(&program, footprint->graph, &value, 1)) return false;
    bool steady = !program_has(&program, footprint->graph, footprint->plan->step);
    for (size_t k = program.uniform_count; steady && k < program.nodes.count; k++) {
        const GraphNode *node = graph_node(footprint->graph, program.nodes.at[k]);
        steady = !(node->op->varies & VARIES_TIME);
        for (int i = 0; steady && i < node->count; i++)
            steady =
                op_argument_type(node->op, i) != 'P' ||
                !(graph_varies(footprint->graph, argument_of(footprint, program.nodes.at[k], i)) &
                  VARIES_TIME);
    }
    program_free(&program);
    return steady;
}

double footprint_bound_shift(Footprint *footprint, Node shift) {
    Graph *graph = footprint->graph;
    Node cells = GRAPH(graph, abs, shift);
    if (!cells || graph_is_steady(graph, cells))
        return cells ? ceil(graph_number(graph, cells)) : 0;
    if (!graph_is_uniform(graph, cells) && !is_time_invariant(footprint, cells))
        return footprint_check_distance(footprint, cells);
    footprint->steady_shift =
        footprint->steady_shift ? GRAPH(graph, max, footprint->steady_shift, cells) : cells;
    return footprint->plan->decomposition.reach;
}

/* The footprints of ops.h */

void footprint_at_position(Footprint *footprint, Node node) {
    Node offset =
        argument_of(footprint, node, 4 + footprint->axis); /* a variable offset is -1 or 1 */
    double cells = graph_is_constant(footprint->graph, offset)
                       ? fabs(graph_number(footprint->graph, offset))
                       : 1;
    add_cells(
        footprint, argument_of(footprint, node, 0), ACCESS_READ,
        footprint_depth_of_position(footprint, argument_of(footprint, node, 1 + footprint->axis)) +
            cells);
}

void footprint_line(Footprint *footprint, Node node) {
    int along = graph_int_argument(footprint->graph, node, 1), first = along == 0 ? 1 : 0;
    if (along != footprint->axis)
        add_access(
            footprint,
            (ArrayAccess){plan_find_array(footprint->plan, argument_of(footprint, node, 0)),
                          ACCESS_READ, 0,
                          footprint->axis == first ? 1 : footprint->plan->shape.cells[first]});
}

static Node argument_made_by(const Footprint *footprint, Node node, const Op *op) {
    for (int i = 0; i < graph_node(footprint->graph, node)->count; i++)
        if (op_of(footprint, argument_of(footprint, node, i)) == op)
            return argument_of(footprint, node, i);
    return 0;
}

static bool may_index_ghosts(const Footprint *footprint, Node node, const Array *column) {
    const NodeList *advance = &footprint->stage->next;
    if (column->shared && !argument_made_by(footprint, node, &op_item_number)) return true;
    return advance->count && op_of(footprint, advance->at[0])->visits_neighbours &&
           argument_made_by(footprint, node, &op_other_number);
}

void footprint_add_entry(Footprint *footprint, Node node, int argument, AccessKind kind) {
    Node pointer = argument_of(footprint, node, argument),
         cell = argument_made_by(footprint, node, &op_cell_number);
    Array *array = plan_find_array(footprint->plan, pointer);
    if (!array) return;
    if (kind != ACCESS_READ) add_access(footprint, (ArrayAccess){array, ACCESS_WRITE, 0, 0});
    if (array->domain) {
        if (may_index_ghosts(footprint, node, array)) footprint_add_ghosts(footprint, array, kind);
    } else if (cell) {
        double depth =
            footprint_depth_of_position(footprint, argument_of(footprint, cell, footprint->axis));
        if (depth > 0) add_cells(footprint, pointer, kind, depth);
    }
}

void footprint_entries(Footprint *footprint, Node node) {
    const Op *op = op_of(footprint, node);
    for (int i = 0; i < graph_node(footprint->graph, node)->count; i++)
        if (op_argument_type(op, i) == 'P')
            footprint_add_entry(footprint, node, i,
                                op->result == OP_RESULT_void ? ACCESS_MAX : ACCESS_READ);
}

void footprint_own_entry(Footprint *footprint, Node node) {
    const Array *array = plan_find_array(footprint->plan, argument_of(footprint, node, 0));
    if (array && array->domain) footprint_entries(footprint, node);
    else footprint_read_cells(footprint, node, 0, 0);
}

void footprint_local(Footprint *footprint, Node node) {
    const Op *op = op_of(footprint, node);
    for (int i = 0; op->result == OP_RESULT_void && i < graph_node(footprint->graph, node)->count;
         i++)
        if (op_argument_type(op, i) == 'P')
            add_access(footprint, (ArrayAccess){plan_find_array(footprint->plan,
                                                                argument_of(footprint, node, i)),
                                                ACCESS_WRITE, 0, 0});
}

void footprint_stencil(Footprint *footprint, Node node) {
    footprint_read_cells(footprint, node, 0,
                         abs(graph_int_argument(footprint->graph, node, 1 + footprint->axis)));
}

/* Stages */

static void find_in_effects(Footprint *footprint, const NodeList *effects, NodeList *checks) {
    Program program;
    if (!program_build(&program, footprint->graph, effects->at, effects->count)) return;
    footprint->checks = checks;
    for (size_t k = program.uniform_count; plan_ok(footprint->plan) && k < program.nodes.count;
         k++) {
        const Op *op = op_of(footprint, program.nodes.at[k]);
        if (op->footprint) op->footprint(footprint, program.nodes.at[k]);
    }
    program_free(&program);
}

Node footprint_find(Plan *plan, Stage *stage) {
    Footprint footprint = {plan, plan->graph, plan->decomposition.axis, .stage = stage};
    find_in_effects(&footprint, &stage->effects, &stage->effects);
    find_in_effects(&footprint, &stage->next, &stage->effects);
    find_in_effects(&footprint, &stage->each, &stage->each);
    return footprint.steady_shift;
}
