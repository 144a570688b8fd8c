/* passing_air.c: traces a straight path against the wind at the agent, as far as the first wall. */
#include "agents/step/passing_air.h"

#include "agents/motion/path.h"
#include "solvers/advection/courant.h"
#include "solvers/advection/displacement.h"
#include "solvers/diffusion/diffusion.h"
#include "solvers/source/cell_supply.h"

/* With fewer, an agent would stay much longer in some cells than in others. */
static const double SUBSTEPS_PER_CELL = 4;

struct UpwindCells {
    const FieldGroup *group;
    AgentScope *agent;
    EvalPoint *points; /* by field of the group */
};

PassingAir passing_air_plan(ModelBuilder *builder, const FieldGroup *group) {
    Graph *graph = builder->graph;
    Node zero = builder_number(builder, 0), fastest = zero;
    for (size_t i = 0; i < group->count; i++) {
        const Field *field = group->fields[i];
        if (!displacement_axes(builder, field) || !diffusion_is_given(builder, field)) continue;
        Node courant = courant_number(builder, field);
        Node peclet = graph_multiply(graph, courant, courant_peclet_number(builder, field));
        Node dominates = graph_and(
            graph, GRAPH(graph, less, builder_number(builder, COURANT_NONE_LAID), courant),
            GRAPH(graph, less, builder_number(builder, 2), peclet));
        fastest = GRAPH(graph, max, fastest, graph_select(graph, dominates, courant, zero));
    }
    if (!graph_is_uniform(graph, fastest)) {
        ReductionPass pass = reduction_pass_start(&builder->plan, builder->step, "Courant numbers");
        fastest = reduction_max(&pass, &builder->plan.cells, fastest);
    }
    return (PassingAir){group, GRAPH(graph, less, zero, fastest),
                        GRAPH(graph, ceil, graph_scale(graph, fastest, SUBSTEPS_PER_CELL))};
}

/* The displacements are stored, since a velocity may read fields that the solve changes. */
static void trace_upwind(EvalPoint *point, AgentScope *agent, const Field *field, Node fraction,
                         Stage *stage) {
    ModelBuilder *builder = builder_of(&agent->scope);
    Graph *graph = builder->graph;
    const int axes = graph_is(graph, fraction, 0) ? 0 : displacement_axes(builder, field);
    Scope scope = displacement_scope(builder, WHOLE_STEP);
    scope.point = &agent->point;
    *point = agent->point;
    for (int axis = 0; axis < 3; axis++) {
        const Array *column = axes >> axis & 1 ? column_scratch(builder, agent->kind, false) : NULL;
        if (!column) continue;
        stage_add(&builder->plan, stage,
                  column_store(builder, column, own_slot(builder),
                               displacement_at(&scope, field, axis, WHOLE_STEP)));
        point->position[axis] =
            graph_subtract(graph, point->position[axis],
                           graph_multiply(graph, fraction, GRAPH(graph, read_own, column->now)));
    }
    const AgentPath path = path_stop(builder, agent->kind, agent->point.position, point->position);
    for (int axis = 0; axis < 3; axis++) point->position[axis] = path.end[axis];
}

UpwindCells *upwind_cells_plan(const PassingAir *air, SubstepClock clock, AgentScope *agent,
                               Routine *routine) {
    ModelBuilder *builder = builder_of(&agent->scope);
    Graph *graph = builder->graph;
    UpwindCells *cells = POOL_NEW(builder->pool, UpwindCells, 1);
    EvalPoint *points = POOL_NEW(builder->pool, EvalPoint, air->group->count);
    if (!cells || !points) return NULL;
    Node middle = graph_add(graph, clock.done, builder_number(builder, 0.5));
    Node fraction = graph_multiply(graph, air->dominates, graph_divide(graph, middle, clock.count));
    Stage *stage = plan_stage(&builder->plan, routine, agent->kind->name, &agent->kind->domain);
    for (size_t i = 0; i < air->group->count; i++)
        trace_upwind(&points[i], agent, air->group->fields[i], fraction, stage);
    *cells = (UpwindCells){air->group, agent, points};
    return plan_ok(&builder->plan) ? cells : NULL;
}

EvalPoint upwind_cells_point(const UpwindCells *cells, const Field *field) {
    size_t i = 0;
    while (cells->group->fields[i] != field) i++;
    return cells->points[i];
}

/* An interpolation keeps its weights, so its position moves by whole cells. */
static Node moved_position(const UpwindCells *cells, const EvalPoint *point, int axis,
                           Node position) {
    ModelBuilder *builder = builder_of(&cells->agent->scope);
    Graph *graph = builder->graph;
    Scope here = cells->agent->scope, there = here;
    there.point = point;
    if (point->position[axis] == here.point->position[axis]) return position;
    if (position == here.point->position[axis]) return point->position[axis];
    Node shift = graph_subtract(graph, point_cell(&there, axis), point_cell(&here, axis));
    return GRAPH(graph, fold_position, builder_number(builder, axis),
                 graph_add(graph, position, shift));
}

static Node move_read(void *data, Node node, Node *arguments) {
    const UpwindCells *cells = data;
    Graph *graph = builder_of(&cells->agent->scope)->graph;
    const bool is_read = graph_node(graph, node)->op == &op_read_at_position;
    for (size_t i = 0; is_read && i < cells->group->count; i++) {
        const Field *field = cells->group->fields[i];
        if (arguments[0] != field->cell_array.array->now &&
            !(field->substep_start && arguments[0] == field->substep_start->now))
            continue;
        for (int axis = 0; axis < 3; axis++)
            arguments[1 + axis] =
                moved_position(cells, &cells->points[i], axis, arguments[1 + axis]);
    }
    return graph_remake(graph, node, arguments);
}

Node upwind_cells_read(const UpwindCells *cells, Node value) {
    UpwindCells data = *cells;
    return value && graph_rewrite(builder_of(&cells->agent->scope)->graph,
                                  &(NodeList){&value, .count = 1}, move_read, &data)
               ? value
               : 0;
}
