/* field_equation.c: lowers the terms, and differentiates them. What a term reads in other cells,
   and a D that reads fields, stay at their present values (Picard's iteration). */
#include "solvers/implicit/field_equation.h"

#include "solvers/compiler/graph/derivative.h"
#include "solvers/diffusion/cell_face.h"
#include "solvers/diffusion/deposition.h"
#include "solvers/diffusion/diffusion.h"
#include "solvers/field/mechanism.h"
#include "solvers/grid/solid.h"
#include "solvers/implicit/cell_exchange.h"
#include "solvers/implicit/substep_start.h"
#include "solvers/reaction/field_reads.h"

#include <math.h>

/* Times a cell's conductances: a sink that leaves almost nothing in the cell. */
static const double PERFECT_SINK = 1e4;

double field_equation_typical_weight(ModelBuilder *builder, const Field *field, int axis) {
    double most = -1;
    for (int k = 1; k <= 3; k++) {
        EvalPoint point = {.absolute = true};
        for (int a = 0; a < 3; a++)
            point.position[a] =
                builder_number(builder, floor(k * 0.25 * builder->grid.cells[a]) + 0.5);
        Scope scope = scope_at_centre(builder, ALLOW_ALL_LOCAL, builder_time(builder, 0));
        scope.point = &point;
        Node value = formula_lower(&field->diffusion[axis], &scope);
        if (graph_use_in_plan(builder->graph, value))
            most = fmax(most, graph_number(builder->graph, value) * builder->dt /
                                  pow(builder->grid.spacing[axis], 2));
    }
    return most;
}

/* Where D is not known yet, it is taken to be the same along every axis. */
static void find_strengths(double strength[3], ModelBuilder *builder, const Field *field) {
    bool is_known = true;
    double most = 0;
    for (int axis = 0; axis < builder->grid.axes; axis++) {
        strength[axis] = field_equation_typical_weight(builder, field, axis);
        is_known &= strength[axis] >= 0;
        most = fmax(most, strength[axis]);
    }
    for (int axis = 0; !(is_known && most > 0) && axis < builder->grid.axes; axis++)
        strength[axis] = pow(builder->grid.spacing[axis], -2);
}

static Node between_fluid_cells(ModelBuilder *builder, int axis, int side, Node value) {
    Scope scope = scope_at_centre(builder, 0, 0);
    return graph_select(
        builder->graph,
        graph_or(builder->graph, solid_beside(&scope, 0, 0), solid_beside(&scope, axis, side)),
        builder_number(builder, 0), value);
}

/* A fixed face is half a cell away. */
static Node fixed_conductance(const FieldEquation *equation, ModelBuilder *builder,
                              const BoundaryFace *face, int axis, int side) {
    if (!boundary_traits(face)->is_dirichlet) return builder_number(builder, 0);
    Node weight =
        diffusivity_dirichlet_weight(equation->diffusivity, builder, axis, side, equation->time);
    return solid_mask(builder, graph_scale(builder->graph, weight, 2), 0);
}

/* Returns the conductance to the fixed faces of solids. */
static Node lower_conductances(FieldEquation *equation, ModelBuilder *builder) {
    Graph *graph = builder->graph;
    const Boundary *boundary = &equation->field->boundary;
    Scope scope = scope_at_centre(builder, 0, 0);
    Node zero = builder_number(builder, 0), to_solids = zero;
    for (int face = 0; face < 2 * builder->grid.axes; face++) {
        const int axis = face / 2, high = face % 2, side = high ? 1 : -1;
        Array *stored = equation->diffusivity->high_faces[axis];
        Node weight =
            diffusivity_interior_weight(equation->diffusivity, builder, axis, side, equation->time);
        if (stored) stored->transient = false;
        equation->system.conductance[axis][high] =
            stored ? weight : between_fluid_cells(builder, axis, side, weight);
        equation->system.edge[axis][high] =
            fixed_conductance(equation, builder, &boundary->faces[axis][high], axis, side);
        to_solids = graph_add(
            graph, to_solids,
            graph_select(graph, solid_beside(&scope, axis, side),
                         fixed_conductance(equation, builder, &boundary->solid, axis, side), zero));
    }
    find_strengths(equation->system.strength, builder, equation->field);
    return to_solids;
}

static Node perfect_sink(const FieldEquation *equation, ModelBuilder *builder, Node substeps) {
    Graph *graph = builder->graph;
    Node faces = graph_add(graph, linear_system_interior_sum(&equation->system, builder),
                           linear_system_edge_sum(&equation->system, builder));
    return graph_scale(
        graph, graph_add(graph, faces, GRAPH(graph, max, substeps, builder_number(builder, 1))),
        PERFECT_SINK);
}

/* A root's slope is infinite at 0, where a perfect sink stands in for it. */
static LinearGain linearise(const FieldEquation *equation, ModelBuilder *builder, Node rate,
                            Node perfect) {
    Graph *graph = builder->graph;
    Node value = field_value(builder, equation->field), one = builder_number(builder, 1), slope = 0;
    if (!rate || !graph_derive(graph, &slope, &rate, 1, (NodeMap){&value, &one, 1}))
        return (LinearGain){0};
    Node sink = graph_scale(graph, slope, -builder->dt);
    if (field_is_read_by(builder, &sink, 1, equation->field))
        sink = graph_select(graph, GRAPH(graph, finite, sink), sink, perfect);
    return (LinearGain){graph_scale(graph, rate, builder->dt), sink};
}

static LinearGain add_gains(Graph *graph, LinearGain a, LinearGain b) {
    return (LinearGain){graph_add(graph, a.gain, b.gain), graph_add(graph, a.sink, b.sink)};
}

/* Where there is too little, agents get what a perfect sink would. Returns the emission at 0, by
   extrapolation, with a margin for rounding. */
static Node lower_agents(FieldEquation *equation, ModelBuilder *builder, Node perfect) {
    Graph *graph = builder->graph;
    const CellExchange *exchange = equation->field->exchange;
    Node zero = builder_number(builder, 0), value = field_value(builder, equation->field);
    equation->take = (LinearGain){zero, zero};
    LinearGain emission = {
        graph_scale(graph, exchange ? exchange->emission : equation->field->from_agents,
                    builder->dt),
        exchange ? graph_scale(graph, exchange->emission_slope, -builder->dt) : zero};
    if (exchange && exchange->share) {
        Node most = graph_multiply(graph, perfect, GRAPH(graph, max, value, zero));
        equation->demand = graph_scale(graph, exchange->take, builder->dt);
        Node is_short = GRAPH(graph, less, most, equation->demand);
        Node sink = graph_scale(graph, exchange->take_slope, builder->dt);
        equation->take.gain = GRAPH(graph, negate, GRAPH(graph, min, most, equation->demand));
        equation->take.sink =
            graph_select(graph, GRAPH(graph, less, value, zero), zero,
                         graph_select(graph, is_short, perfect, GRAPH(graph, min, sink, perfect)));
    }
    equation->terms[BUDGET_AGENTS] = add_gains(graph, emission, equation->take);
    if (graph_is(graph, emission.sink, 0)) return emission.gain;
    return graph_add(graph,
                     graph_add(graph, emission.gain, graph_multiply(graph, emission.sink, value)),
                     graph_scale(graph, GRAPH(graph, abs, emission.gain), 1e-5));
}

static bool reads_group(ModelBuilder *builder, const FieldGroup *group, Node node) {
    for (size_t i = 0; i < group->count; i++)
        if (field_is_read_by(builder, &node, 1, group->fields[i])) return true;
    return false;
}

/* `gain` is that of all the terms but agents and fixed faces. */
static bool is_linear(const FieldEquation *equation, ModelBuilder *builder, const FieldGroup *group,
                      Node gain) {
    Graph *graph = builder->graph;
    Node value = field_value(builder, equation->field);
    bool reads_own_value = false;
    for (int k = 0; k < WALL_KINDS; k++) {
        const Wall wall = wall_of_index(k);
        const BoundaryFace *face = wall_exists(builder, wall)
                                       ? wall_dirichlet_face(&equation->field->boundary, wall)
                                       : NULL;
        reads_own_value |= face && reads_group(builder, group,
                                               cell_face_boundary_value(builder, face, wall.axis,
                                                                        wall.side, equation->time));
    }
    return group->count == 1 && !equation->field->exchange && !reads_own_value &&
           !equation->diffusivity->reads_fields && graph_intercept(graph, gain, value) &&
           !field_reads_neighbours(builder, group, &gain, 1);
}

bool field_equation_lower(FieldEquation *equation, ModelBuilder *builder, const FieldGroup *group,
                          Node substeps) {
    Graph *graph = builder->graph;
    const Field *field = equation->field;
    Scope scope = scope_at_centre(builder, ALLOW_ALL_LOCAL, equation->time);
    Node zero = builder_number(builder, 0), value = field_value(builder, field);
    Node to_solids = lower_conductances(equation, builder),
         perfect = perfect_sink(equation, builder, substeps);
    LinearGain *terms = equation->terms, local = {zero, zero};
    Node flux = diffusion_flux_rate(equation->diffusivity, builder, equation->time);
    Node decay = graph_multiply(graph, formula_lower(&field->decay, &scope), value);
    const Node rates[BUDGET_TERMS] = {
        [BUDGET_REACTION] = mechanism_rate(builder, field, equation->time),
        [BUDGET_DECAY] = graph_scale(graph, decay, -1),
        [BUDGET_BOUNDARY] = graph_add(graph, flux, field->from_faces)};
    for (BudgetTerm term = 0; term < BUDGET_TERMS; term++)
        terms[term] = linearise(equation, builder,
                                substep_start_hold_switches(builder, group, rates[term]), perfect);
    equation->deposition =
        linearise(equation, builder,
                  substep_start_hold_switches(builder, group,
                                              deposition_rate(builder, field, equation->time)),
                  perfect);
    terms[BUDGET_SOURCES] = (LinearGain){
        graph_scale(graph, cell_exchange_sources(graph, field, false), builder->dt), zero};
    for (BudgetTerm term = BUDGET_SOURCES; term < BUDGET_RESIDUAL; term++)
        if (term != BUDGET_AGENTS) local = add_gains(graph, local, terms[term]);
    Node fixed = diffusion_dirichlet_gain(equation->diffusivity, builder, equation->time,
                                          builder_number(builder, builder->dt));
    equation->is_linear =
        plan_ok(&builder->plan) && is_linear(equation, builder, group, local.gain);

    LinearGain change = {zero, substeps};
    if (!graph_is(graph, substeps, 0))
        change.gain = graph_multiply(
            graph, substeps,
            graph_subtract(graph, plan_read(&builder->plan, equation->before, 0, 0), value));
    Node known = graph_add(graph, graph_add(graph, local.gain, fixed), change.gain);
    if (!known || !graph_substitute(graph, &known, &known, 1, (NodeMap){&value, &zero, 1}))
        return false;
    equation->gain_at_zero = graph_add(graph, known, lower_agents(equation, builder, perfect));
    local = add_gains(graph, local, terms[BUDGET_AGENTS]);
    equation->stiffness = solid_mask(builder, local.sink, 0);
    local = add_gains(graph, add_gains(graph, local, (LinearGain){fixed, to_solids}), change);
    equation->system.sink = solid_mask(builder, local.sink, 0);
    equation->system.reach_squared = graph_is(graph, substeps, 0)
                                         ? builder_number(builder, INFINITY)
                                         : graph_divide(graph, field->diffusion_number, substeps);

    Node to_edges = linear_system_edge_sum(&equation->system, builder);
    equation->external = (LinearGain){solid_mask(builder, local.gain, 0),
                                      graph_add(graph, equation->system.sink, to_edges)};
    terms[BUDGET_BOUNDARY] = add_gains(graph, terms[BUDGET_BOUNDARY],
                                       (LinearGain){fixed, graph_add(graph, to_solids, to_edges)});
    return plan_ok(&builder->plan);
}

bool field_equation_varies(const FieldEquation *equation) {
    return diffusivity_is_time_dependent(equation->diffusivity);
}

LinearSystem field_equation_links(const FieldEquation *equation, ModelBuilder *builder) {
    LinearSystem links = equation->system;
    for (int face = 0; face < 2 * builder->grid.axes; face++)
        if (equation->diffusivity->time_dependent[face / 2])
            links.conductance[face / 2][face % 2] = between_fluid_cells(
                builder, face / 2, face % 2 ? 1 : -1, builder_number(builder, 1));
    return links;
}
