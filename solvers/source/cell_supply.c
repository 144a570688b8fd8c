/* cell_supply.c: finds the fraction that is laid, and plans nothing where it is known to be 0. */
#include "solvers/source/cell_supply.h"

#include "solvers/advection/courant.h"
#include "solvers/advection/displacement.h"
#include "solvers/diffusion/diffusion.h"
#include "solvers/grid/solid.h"
#include "solvers/source/laying.h"
#include "solvers/source/time_formula.h"

#include <float.h>

/* Whether interval arithmetic shows that nothing is ever laid. It can tell for a velocity that
   reads only place, time, series and parameters. */
static bool is_always_slow(ModelBuilder *builder, const Field *field) {
    enum { TIME = 3, VARIABLES };
    Graph *graph = builder->graph;
    Node variables[VARIABLES];
    Bounds ranges[VARIABLES];
    for (int i = 0; i < VARIABLES; i++) {
        variables[i] = graph_variable(graph, VARIES_PARAMETER, 0.5);
        ranges[i] = i == TIME ? (Bounds){0, FLT_MAX, false}
                              : (Bounds){0.5, builder->grid.cells[i] - 0.5, false};
    }
    Scope scope = scope_at_centre(builder, ALLOW_ALL_LOCAL, variables[TIME]);
    scope.point =
        &(EvalPoint){.absolute = true, .position = {variables[0], variables[1], variables[2]}};
    Node courant = courant_at(&scope, field);
    if (!graph_is_steady(graph, courant)) return false;
    TimeFormula formula;
    bool is_slow = time_formula_build(&formula, graph, builder->pool, courant, variables[TIME]);
    if (is_slow) {
        time_formula_load(&formula, graph);
        is_slow = time_formula_bounds_over(&formula, variables, ranges, VARIABLES).high <=
                  COURANT_NONE_LAID;
    }
    if (is_slow) program_mark_dependence(&formula.program, graph);
    time_formula_free(&formula);
    return is_slow;
}

static Node plan_largest_courant(ModelBuilder *builder, const Field *field) {
    Scope scope = displacement_scope(builder, WHOLE_STEP);
    Node courant = courant_at(&scope, field);
    if (graph_is_uniform(builder->graph, courant)) return courant;
    bool changes = graph_varies(builder->graph, courant) & VARIES_TIME;
    ReductionPass pass = reduction_pass_start(
        &builder->plan, changes ? builder->step : builder->start, "largest Courant number");
    return reduction_max(&pass, &builder->plan.cells, solid_mask(builder, courant, 0));
}

/* It is 0 for a Courant number that is not a number, which another stage reports. */
static Node plan_fraction(ModelBuilder *builder, const Field *field) {
    Graph *graph = builder->graph;
    Node zero = builder_number(builder, 0);
    if (is_always_slow(builder, field)) return zero;
    Node excess = graph_subtract(graph, plan_largest_courant(builder, field),
                                 builder_number(builder, COURANT_NONE_LAID));
    return graph_select(
        graph, GRAPH(graph, less, zero, excess),
        GRAPH(graph, min, graph_scale(graph, excess, 1 / (COURANT_ALL_LAID - COURANT_NONE_LAID)),
              builder_number(builder, 1)),
        zero);
}

Node cell_supply_lay(ModelBuilder *builder, Field *field, BudgetTerm term, Node rate) {
    Graph *graph = builder->graph;
    if (graph_is(graph, field->laid_fraction, 0))
        field->laid_fraction = plan_fraction(builder, field);
    if (graph_is(graph, field->laid_fraction, 0)) return field->laid_fraction;
    Laying *laying = POOL_NEW(builder->pool, Laying, 1);
    if (!laying || !laying_prepare(laying, builder, field, term, field->laid_fraction)) return 0;
    return laying_plan_from_cells(laying, rate, field->cell_array.section.place);
}

bool cell_supply_plan_faces(ModelBuilder *builder) {
    Node time = builder_time(builder, builder->order == 2 ? 0.5 : 0);
    for (size_t i = 0; plan_ok(&builder->plan) && i < builder->fields.count; i++) {
        Field *field = builder->fields.at[i];
        if (!displacement_axes(builder, field)) continue;
        /* A solve with agents has had all of the flux. */
        Node supply =
            graph_select(builder->graph, field->is_solved_with_agents, builder_number(builder, 0),
                         diffusion_flux_supply(builder, field, time));
        if (!graph_is(builder->graph, supply, 0))
            field->from_faces =
                cell_supply_lay(builder, field, BUDGET_BOUNDARY, solid_mask(builder, supply, 0));
    }
    return plan_ok(&builder->plan);
}
