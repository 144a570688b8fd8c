/* placement.c: takes the given coordinates, or draws a cell and then a uniform point in it. */
#include "agents/lifecycle/placement.h"

#include "agents/lifecycle/weighted_sampling.h"
#include "agents/model/key_checks.h"
#include "agents/model/ops.h"
#include "solvers/grid/earth.h"
#include "solvers/grid/random_functions.h"
#include "solvers/grid/solid.h"

#include <float.h>
#include <math.h>

bool placement_needs_cdf(const ModelBuilder *builder, const Kind *kind) {
    return kind->density.given ||
           (!key_given_on_any_axis(kind->position.along) && (builder->solid || kind->exclusive));
}

static Node weight_of_cell(ModelBuilder *builder, const Kind *kind) {
    Scope scope = scope_at_centre(builder, ALLOW_ALL_LOCAL, builder_time(builder, 0));
    return solid_mask(builder,
                      kind->density.given ? formula_lower(&kind->density, &scope)
                                          : builder_number(builder, 1),
                      0);
}

bool placement_weights_vary(ModelBuilder *builder, const Kind *kind) {
    return graph_varies(builder->graph, weight_of_cell(builder, kind)) & VARIES_TIME;
}

void placement_plan_cdf(ModelBuilder *builder, Kind *kind, Routine *routine, bool free_only) {
    Plan *plan = &builder->plan;
    Graph *graph = builder->graph;
    if (!kind->cell_cdf &&
        !(kind->cell_cdf = plan_array(plan, sizeof(double), plan->cells.count, VARIES_TIME)))
        return;

    Node weight = weight_of_cell(builder, kind), zero = builder_number(builder, 0);
    Stage *stage = plan_stage(plan, routine, "position.density", &plan->cells);
    stage_check(plan, stage,
                graph_and(graph, GRAPH(graph, at_most, zero, weight), GRAPH(graph, finite, weight)),
                kind->density.place, "position.density is negative or not finite");
    if (free_only)
        weight = graph_select(graph,
                              GRAPH(graph, read_slot_integer, kind->claims->now, own_slot(builder)),
                              zero, weight);
    stage_add(plan, stage, column_store(builder, kind->cell_cdf, own_slot(builder), weight));
    weighted_sampling_plan_cdf(builder, kind, routine);
}

static Node drawn_cell(AgentScope *agent, int axis) {
    ModelBuilder *builder = builder_of(&agent->scope);
    Graph *graph = builder->graph;
    Node draw = GRAPH(graph, wide_uniform,
                      random_functions_implicit_draw(&agent->scope, &agent->kind->density, 0));
    Node index = weighted_sampling_pick(builder, agent->kind, draw), cell = 0;
    for (int a = 0; a <= axis; a++) {
        Node across = builder_number(builder, builder->grid.cells[a]),
             rows = GRAPH(graph, wide_floor, GRAPH(graph, wide_divide, index, across));
        cell = graph_subtract(graph, index, GRAPH(graph, wide_multiply, rows, across));
        index = rows;
    }
    return cell;
}

static Node lower_key(AgentScope *agent, const Scope *caller, int axis) {
    return agent_scope_lower_once(agent, caller, &agent->kind->position.along[axis],
                                  &agent->initial_position[axis]);
}

static Node given_coordinate(AgentScope *agent, const Scope *caller, int axis) {
    ModelBuilder *builder = builder_of(caller);
    if (!agent->kind->position.in_degrees[axis]) return lower_key(agent, caller, axis);
    Node degrees[2] = {0};
    for (int a = 0; a < 2; a++)
        if (a == axis || lonlat_is_coupled(&builder->grid))
            degrees[a] = lower_key(agent, caller, a);
    return lonlat_to_coordinate(builder, axis, degrees);
}

static Node unfolded_position(AgentScope *agent, const Scope *caller, int axis) {
    ModelBuilder *builder = builder_of(caller);
    Graph *graph = builder->graph;
    const Formula *formula = &agent->kind->position.along[axis];
    if (formula->given)
        return position_of_coordinate(builder, axis, given_coordinate(agent, caller, axis));
    Node fraction =
        GRAPH(graph, wide_uniform, random_functions_implicit_draw(&agent->scope, formula, 0));
    if (!agent->kind->block_cdf)
        return GRAPH(graph, wide_multiply, fraction,
                     builder_number(builder, builder->grid.cells[axis]));
    /* The factor is just below 1, so that rounding keeps the position in its cell. */
    return graph_add(graph, drawn_cell(agent, axis),
                     GRAPH(graph, wide_multiply, fraction, builder_number(builder, 1 - 0x1p-23)));
}

static Node locate(Scope *scope, int axis) {
    ModelBuilder *builder = builder_of(scope);
    return GRAPH(builder->graph, fold_position, builder_number(builder, axis),
                 unfolded_position(scope->local_data, scope, axis));
}

AgentScope *placement_new_agent(ModelBuilder *builder, Kind *kind) {
    AgentScope *agent =
        agent_scope_new(builder, kind, AGENT_AT_BIRTH, builder_time(builder, 0), NULL);
    if (agent) agent->point.locate = locate;
    return agent;
}

Node placement_is_on_grid(AgentScope *agent, int axis) {
    ModelBuilder *builder = builder_of(&agent->scope);
    Graph *graph = builder->graph;
    const Grid *grid = &builder->grid;
    const Kind *kind = agent->kind;
    if (agent->point.position[axis]) return builder_number(builder, 1);
    if (!kind->position.along[axis].given) {
        if (!kind->block_cdf || axis) return builder_number(builder, 1);
        Node total = weighted_sampling_total(builder, kind);
        return GRAPH(graph, wide_less, builder_number(builder, 0), total);
    }
    Node position = unfolded_position(agent, &agent->scope, axis);
    if (grid_is_periodic(grid, axis)) return GRAPH(graph, finite, position);
    /* A position that only rounding has put past the edge counts as on the grid. */
    double half = 0.5 * grid->cells[axis],
           slack = FLT_EPSILON * (2 * half + fabs(grid->origin[axis]) / grid->spacing[axis]);
    Node from_centre =
        GRAPH(graph, abs, graph_subtract(graph, position, builder_number(builder, half)));
    return GRAPH(graph, at_most, from_centre, builder_number(builder, half + slack));
}

const char *placement_failure(ModelBuilder *builder, const Kind *kind, int axis) {
    const Grid *grid = &builder->grid;
    if (!kind->position.along[axis].given)
        return pool_format(builder->pool, "no %s cell%s is left", kind->exclusive ? "free" : "open",
                           kind->density.given ? " with a position.density above 0" : "");
    if (kind->position.in_degrees[axis])
        return pool_format(builder->pool,
                           "the position is not on the grid, which lies within " EXTENT_FORMAT ",",
                           EXTENT_ARGUMENTS(&grid->extent));
    return pool_format(builder->pool, "%s is not on the grid, which spans %g to %g,",
                       kind->position.along[axis].key, grid->origin[axis],
                       grid->origin[axis] + grid->size[axis]);
}
