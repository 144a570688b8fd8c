/* region_balance.c: each correction is the one along its own direction that makes a region's total
   gain 0: a constant for the shift, and the field's own magnitude for the closure. */
#include "solvers/implicit/region_balance.h"

#include "solvers/diffusion/deposition.h"
#include "solvers/grid/solid.h"
#include "solvers/implicit/cell_exchange.h"
#include "solvers/multigrid/regions.h"
#include "solvers/multigrid/solver.h"

#include <float.h>

/* A region's net gain counts as 0 up to this fraction of all its gains and losses. */
static const double BALANCE_TOLERANCE = 1e-4;
/* A closure beyond this fraction of a value would be no small correction. Only values that are
   themselves within the solver's error can ask for one. */
static const double MAX_CLOSURE = 1e-2;
/* Below this, a substep's sink is strong enough for the linear solver. A shift would only leave a
   trace in every cell. */
static const double MIN_REACH_SQUARED = 1e3;
/* The iterations in which a nonlinear equation may find a sink, by doubling the field. */
enum { PATIENCE = 60 };

typedef enum {
    SUM_GAIN,
    SUM_WEIGHTED_SINK,
    SUM_SINK,  /* from here on only for the shift, */
    SUM_CELLS, /* and from here on only for a steady field's */
    SUM_TURNOVER,
    SUM_LOST,
    SUM_MAGNITUDE,
    SUM_COUNT
} RegionSum;

struct RegionBalance {
    ModelBuilder *builder;
    const FieldEquation *equation;
    Node substeps;
    Regions *regions;
    int sum_count;
    Node sums[SUM_COUNT];
};

static bool has_known_sink(const FieldEquation *equation, ModelBuilder *builder) {
    Graph *graph = builder->graph;
    bool has_sink = graph_use_in_plan(graph, equation->system.sink) &&
                    graph_number(graph, equation->system.sink) > 0;
    for (int face = 0; face < 2 * builder->grid.axes; face++) {
        Node edge = equation->system.edge[face / 2][face % 2];
        has_sink |= graph_use_in_plan(graph, edge) && graph_number(graph, edge) > 0;
    }
    return has_sink;
}

RegionBalance *region_balance_plan(ModelBuilder *builder, FieldEquation *equation, Node substeps,
                                   Routine *routine) {
    Plan *plan = &builder->plan;
    const Field *field = equation->field;
    const LinearSystem links = field_equation_links(equation, builder);
    const bool is_steady = graph_is(builder->graph, substeps, 0),
               shifts = !regions_is_whole(&links, builder) ||
                        (is_steady && !has_known_sink(equation, builder));
    if (is_steady && !shifts && !field->budget.enabled && !field->exchange && !field->deposited)
        return NULL;
    RegionBalance *balance = POOL_NEW(builder->pool, RegionBalance, 1);
    if (!balance) return NULL;
    *balance = (RegionBalance){builder, equation, substeps,
                               regions_create(builder, field->cell_array.name, &links),
                               .sum_count = !shifts     ? SUM_SINK
                                            : is_steady ? SUM_COUNT
                                                        : SUM_CELLS};
    if (balance->sum_count == SUM_COUNT && (equation->before = plan_cell_array(plan, VARIES_TIME)))
        stage_store(plan, plan_stage(plan, routine, field->cell_array.name, &plan->cells),
                    equation->before->now, field_value(builder, field));
    return plan_ok(plan) ? balance : NULL;
}

bool region_balance_shifts(const RegionBalance *balance) {
    return balance && balance->sum_count > SUM_SINK;
}

/* A bound on the terms that a value is the sum of, and so on its rounding. */
static Node add_magnitudes(void *data, Node node, Node *arguments) {
    Graph *graph = data;
    const Op *op = graph_node(graph, node)->op;
    if (op == &op_negate) return arguments[0];
    if (op != &op_add && op != &op_subtract && op != &op_multiply && op != &op_divide) return node;
    Node first = GRAPH(graph, abs, arguments[0]),
         second =
             GRAPH(graph, abs, op == &op_divide ? graph_arguments(graph, node)[1] : arguments[1]);
    return graph_make(graph, op == &op_subtract ? &op_add : op, 2, (Node[]){first, second});
}

/* The sum of a cell's gains and losses. A reaction such as n - mean(n) cancels only to the rounding
   of its terms, however small it is, so enough of those count too. */
static Node turnover_of(const RegionBalance *balance) {
    ModelBuilder *builder = balance->builder;
    Graph *graph = builder->graph;
    const LinearGain *terms = balance->equation->terms;
    const double epsilon = builder->plan.precision == PRECISION_SINGLE ? FLT_EPSILON : DBL_EPSILON;
    Node turnover = terms[BUDGET_REACTION].gain;
    if (!graph_rewrite(graph, &(NodeList){&turnover, .count = 1}, add_magnitudes, graph)) return 0;
    turnover = graph_scale(graph, GRAPH(graph, abs, turnover), 2 * epsilon / BALANCE_TOLERANCE);
    for (BudgetTerm term = BUDGET_SOURCES; term < BUDGET_RESIDUAL; term++)
        turnover = graph_add(graph, turnover, GRAPH(graph, abs, terms[term].gain));
    return solid_mask(builder, turnover, 0);
}

void region_balance_plan_sums(RegionBalance *balance, Routine *routine) {
    ModelBuilder *builder = balance->builder;
    Graph *graph = builder->graph;
    const FieldEquation *equation = balance->equation;
    Node value = field_value(builder, equation->field);
    const Node terms[SUM_COUNT] = {
        [SUM_GAIN] = equation->external.gain,
        [SUM_WEIGHTED_SINK] =
            graph_multiply(graph, equation->external.sink, GRAPH(graph, abs, value)),
        [SUM_SINK] = GRAPH(graph, abs, equation->external.sink),
        [SUM_CELLS] = builder_number(builder, 1),
        [SUM_TURNOVER] = turnover_of(balance),
        [SUM_LOST] =
            graph_subtract(graph, plan_read(&builder->plan, equation->before, 0, 0), value),
        [SUM_MAGNITUDE] = GRAPH(graph, abs, value)};
    regions_plan_sums(balance->regions, routine, terms, balance->sum_count, balance->sums);
}

static Node has_sink(const RegionBalance *balance) {
    return balance->sum_count == SUM_COUNT ? balance->sums[SUM_SINK]
                                           : builder_number(balance->builder, 1);
}

static Node mean_of(const RegionBalance *balance, RegionSum sum) {
    return balance->sum_count == SUM_COUNT
               ? graph_divide(balance->builder->graph, balance->sums[sum], balance->sums[SUM_CELLS])
               : builder_number(balance->builder, 0);
}

/* For a region with no sink. If it gains or loses, it is doubled or emptied, since a nonlinear
   equation may have a sink at other values. */
static Node plan_sinkless_shift(const RegionBalance *balance, Stage *stage, Node iteration) {
    ModelBuilder *builder = balance->builder;
    Graph *graph = builder->graph;
    const FieldEquation *equation = balance->equation;
    if (balance->sum_count < SUM_COUNT) return builder_number(builder, 0);
    Node gain = mean_of(balance, SUM_GAIN);
    Node is_off =
        GRAPH(graph, less, graph_scale(graph, mean_of(balance, SUM_TURNOVER), BALANCE_TOLERANCE),
              GRAPH(graph, abs, gain));
    Node may_search =
        GRAPH(graph, less, iteration, builder_number(builder, equation->is_linear ? 0 : PATIENCE));
    stage_check_with_advice(
        &builder->plan, stage,
        GRAPH(graph, or, GRAPH(graph, or, has_sink(balance), may_search),
              GRAPH(graph, not, is_off)),
        equation->field->cell_array.section.place,
        pool_format(builder->pool,
                    "field '%s' has no balance: its gains and losses do not cancel, and nothing "
                    "that depends on it makes up the difference, in the closed region",
                    equation->field->cell_array.name),
        "give it a decay, an uptake or a fixed face there, or remove steady = yes");
    Node search = graph_add(
        graph, graph_multiply(graph, GRAPH(graph, sign, gain), mean_of(balance, SUM_MAGNITUDE)),
        graph_divide(
            graph, gain,
            GRAPH(graph, max, equation->field->diffusion_number, builder_number(builder, 1))));
    return graph_select(graph, is_off, search, mean_of(balance, SUM_LOST));
}

static Node own_value(ModelBuilder *builder, const Array *array) {
    return GRAPH(builder->graph, read_own, array->now);
}

/* The linear solver finds an isolated cell's value at once. */
Node region_balance_plan_shift(const RegionBalance *balance, ReductionPass *pass, Node iteration,
                               Node damping, LinearSystem *system, Node *residual) {
    ModelBuilder *builder = balance->builder;
    Plan *plan = &builder->plan;
    Graph *graph = builder->graph;
    const SolverArrays *scratch = solver_arrays(builder);
    if (!scratch) return 0;
    Stage *stage = pass->routine->actions.at[pass->first_action].stage;
    Node zero = builder_number(builder, 0);
    Node is_left = graph_or(
        graph, regions_is_isolated(balance->regions),
        GRAPH(graph, less, system->reach_squared, builder_number(builder, MIN_REACH_SQUARED)));
    Node to_sink =
        graph_select(graph, is_left, zero,
                     graph_divide(graph, balance->sums[SUM_GAIN], balance->sums[SUM_SINK]));
    Node shift = graph_select(graph, has_sink(balance), to_sink,
                              plan_sinkless_shift(balance, stage, iteration));
    Node sink = graph_add(graph, system->sink, linear_system_edge_sum(system, builder));
    Node met = graph_select(graph, has_sink(balance), graph_multiply(graph, sink, shift),
                            mean_of(balance, SUM_GAIN));
    stage_store(plan, stage, scratch->direction->now, graph_multiply(graph, damping, shift));
    stage_store(plan, stage, scratch->residual->now, graph_subtract(graph, *residual, met));
    *residual = own_value(builder, scratch->residual);
    if (graph_varies(graph, system->sink) & VARIES_ITEM) {
        stage_store(plan, stage, scratch->smoothed->now, system->sink);
        system->sink = plan_read(plan, scratch->smoothed, 0, 0);
    }
    Node largest = reduction_max(pass, &plan->cells, GRAPH(graph, abs, shift));
    const CellArray *cells = &balance->equation->field->cell_array;
    stage_store(plan, plan_stage(plan, pass->routine, cells->name, &plan->cells), cells->array->now,
                graph_add(graph, own_value(builder, cells->array),
                          plan_read(plan, scratch->direction, 0, 0)));
    return largest;
}

static Node closure_of(const RegionBalance *balance) {
    ModelBuilder *builder = balance->builder;
    Graph *graph = builder->graph;
    Node zero = builder_number(builder, 0), sink = balance->sums[SUM_WEIGHTED_SINK];
    Node factor = graph_select(graph, GRAPH(graph, less, zero, sink),
                               graph_divide(graph, balance->sums[SUM_GAIN], sink), zero);
    factor = GRAPH(graph, max, GRAPH(graph, min, factor, builder_number(builder, MAX_CLOSURE)),
                   builder_number(builder, -MAX_CLOSURE));
    return graph_select(
        graph, has_sink(balance),
        graph_multiply(graph, factor,
                       GRAPH(graph, abs, field_value(builder, balance->equation->field))),
        mean_of(balance, SUM_LOST));
}

static Node gain_after(Graph *graph, LinearGain gain, Node correction) {
    return graph_subtract(graph, gain.gain, graph_multiply(graph, gain.sink, correction));
}

static Node share_of_demand(const RegionBalance *balance, Node correction) {
    Graph *graph = balance->builder->graph;
    const FieldEquation *equation = balance->equation;
    Node zero = graph_constant(graph, 0),
         parts = GRAPH(graph, max, balance->substeps, graph_constant(graph, 1));
    Node taken = GRAPH(graph, negate, gain_after(graph, equation->take, correction));
    return graph_select(graph, equation->demand,
                        graph_divide(graph, graph_divide(graph, taken, equation->demand), parts),
                        zero);
}

static void plan_addition(ModelBuilder *builder, const FieldEquation *equation, Routine *routine,
                          Node correction, Node stays_positive) {
    Plan *plan = &builder->plan;
    Graph *graph = builder->graph;
    const Field *field = equation->field;
    Stage *stage = plan_stage(plan, routine, field->cell_array.name, &plan->cells);
    Compensated sum = {own_value(builder, field->cell_array.array), builder_number(builder, 0)};
    if (field->carry)
        sum.carry = compensated_valid_carry(graph, sum.value, own_value(builder, field->carry));
    sum = compensated_add(graph, sum, correction);
    sum.value = graph_select(graph, stays_positive,
                             GRAPH(graph, max, sum.value, builder_number(builder, 0)), sum.value);
    stage_store(plan, stage, field->cell_array.array->now, sum.value);
    if (field->carry) stage_store(plan, stage, field->carry->now, sum.carry);
}

/* The gains are those of the corrected values, to first order, and so are not rounded with them. */
void region_balance_plan_closure(const RegionBalance *balance, Routine *routine,
                                 Node stays_positive, Node gains[BUDGET_TERMS]) {
    ModelBuilder *builder = balance->builder;
    Plan *plan = &builder->plan;
    const FieldEquation *equation = balance->equation;
    const Field *field = equation->field;
    const Array *corrections = solver_arrays(builder)->direction;
    ReductionPass pass = reduction_pass_start(plan, routine, field->cell_array.name);
    Stage *stage =
        plan_stage(plan, routine, pool_format(builder->pool, "%s: closure", field->cell_array.name),
                   &plan->cells);
    Node correction = closure_of(balance);
    stage_store(plan, stage, corrections->now, correction);
    for (BudgetTerm term = BUDGET_SOURCES; field->budget.enabled && term < BUDGET_RESIDUAL;
         term++) {
        Node gain =
            solid_mask(builder, gain_after(builder->graph, equation->terms[term], correction), 0);
        if (!graph_is(builder->graph, gain, 0))
            gains[term] = reduction_sum(&pass, &plan->cells, gain);
    }
    deposition_record(
        builder, stage, field,
        graph_divide(builder->graph, gain_after(builder->graph, equation->deposition, correction),
                     GRAPH(builder->graph, max, balance->substeps, builder_number(builder, 1))));
    if (field->exchange && field->exchange->share)
        stage_store(plan, stage, field->exchange->share->now, share_of_demand(balance, correction));
    if (field->exchange) plan_include(plan, routine, field->exchange->settle);
    plan_addition(builder, equation, routine, plan_read(plan, corrections, 0, 0), stays_positive);
}
