/* cell_control.c: builds the tests, and the system that a failing cell integrates. */
#include "solvers/reaction/cell_control.h"

#include "solvers/compiler/graph/derivative.h"
#include "solvers/grid/solid.h"
#include "solvers/ode/cell_ode.h"
#include "solvers/ode/sparse_lu.h"
#include "solvers/ode/switches.h"

#include <math.h>
#include <stdlib.h>

/* Of the products of opposite entries of the Jacobian, times the square of the span. */
static const double MAX_FEEDBACK = 0.5;

static ModelBuilder *builder_for(const Kinetics *kinetics) { return kinetics->planner->builder; }

static bool is_damped(const Kinetics *kinetics) {
    return kinetics->planner->group->fields[0]->linear_loss != 0;
}

/* Each substep has its share of the tolerance. */
static Node substep_tolerance(const Kinetics *kinetics) {
    ModelBuilder *builder = builder_for(kinetics);
    return graph_scale(builder->graph, kinetics->span, builder->tolerance / builder->dt);
}

Node cell_control_balances(const GroupPlanner *planner, size_t index, Node decay) {
    Graph *graph = planner->builder->graph;
    Node number = planner->group->fields[index]->diffusion_number;
    if (graph_is(graph, number, 0)) return number;
    return GRAPH(graph, less, graph_scale(graph, decay, 1e-3 * planner->builder->dt), number);
}

/* Oscillations */

static Node may_oscillate(const Kinetics *kinetics) {
    Graph *graph = builder_for(kinetics)->graph;
    Node zero = graph_constant(graph, 0), may = zero;
    for (size_t i = 0; i < kinetics->jacobian.rows; i++)
        for (size_t k = 0; k < i; k++)
            may = graph_or(
                graph, may,
                GRAPH(graph, less, jacobian_feedback(graph, kinetics->jacobian, i, k), zero));
    return may;
}

void cell_control_stabilise(const Kinetics *kinetics, ExplicitStep *steps) {
    ModelBuilder *builder = builder_for(kinetics);
    Graph *graph = builder->graph;
    const size_t count = kinetics->count;
    Node may = is_damped(kinetics) ? builder_number(builder, 0) : may_oscillate(kinetics);
    /* Under noise, an Euler step's error in a rate is an error in the variance for ever. */
    if (kinetics->planner->has_white_noise && kinetics->planner->reacts)
        may = builder_number(builder, 1);
    Node *linear = POOL_NEW(builder->pool, Node, 2 * count);
    if (!linear || graph_is(graph, may, 0)) return;
    Node *quadratic = linear + count;
    for (size_t i = 0; i < count; i++) linear[i] = steps[i].change;
    for (size_t i = 0; i < count; i++)
        quadratic[i] = graph_multiply(graph, graph_scale(graph, kinetics->span, 0.5),
                                      matrix_row_times(graph, kinetics->jacobian, i, linear));
    for (size_t i = 0; i < count; i++) {
        Node terms = graph_multiply(graph, graph_scale(graph, kinetics->span, 1.0 / 3),
                                    matrix_row_times(graph, kinetics->jacobian, i, quadratic));
        if (builder->order == 1) terms = graph_add(graph, terms, quadratic[i]);
        terms = graph_select(graph, may, terms, builder_number(builder, 0));
        steps[i].end = compensated_add(graph, steps[i].end, terms);
        steps[i].gains.of[GAIN_REACTION] =
            graph_add(graph, steps[i].gains.of[GAIN_REACTION], terms);
    }
}

/* The tests */

/* Diffusion alone multiplies the checkerboard mode by 1 - 2 L. */
Node cell_control_max_stiffness(const Kinetics *kinetics) {
    ModelBuilder *builder = builder_for(kinetics);
    Graph *graph = builder->graph;
    Node number = graph_multiply(graph, kinetics->planner->diffusion_number,
                                 graph_scale(graph, kinetics->span, 1 / builder->dt));
    Node room = graph_subtract(graph, builder_number(builder, 2), graph_scale(graph, number, 2));
    return GRAPH(graph, min, room, builder_number(builder, 1));
}

static Node sum_diagonal(const Kinetics *kinetics) {
    Graph *graph = builder_for(kinetics)->graph;
    Node sum = graph_constant(graph, 0);
    for (size_t i = 0; i < kinetics->jacobian.rows; i++)
        sum = graph_add(graph, sum, GRAPH(graph, abs, *matrix_entry(kinetics->jacobian, i, i)));
    return sum;
}

/* The diagonal's sum bounds the real eigenvalues of kinetics, and the feedbacks the imaginary ones.
   Unlike a norm, neither depends on the fields' units. */
static Node is_stable(const Kinetics *kinetics) {
    Graph *graph = builder_for(kinetics)->graph;
    Field *const *fields = kinetics->planner->group->fields;
    Node span = kinetics->span, feedbacks = graph_constant(graph, 0),
         stable = graph_constant(graph, 1);
    for (size_t i = 0; i < kinetics->jacobian.rows; i++) {

        for (size_t k = 0; k < i; k++) {
            Node feedback = jacobian_feedback(graph, kinetics->jacobian, i, k);
            feedbacks = graph_add(graph, feedbacks, GRAPH(graph, abs, feedback));
            if (!is_damped(kinetics) || graph_is(graph, feedback, 0)) continue;
            /* The linear losses must outweigh the growth that the step gives an oscillation. */
            Node losses = graph_add(graph, fields[i]->linear_loss, fields[k]->linear_loss);
            stable = graph_and(graph, stable,
                               GRAPH(graph, at_most,
                                     graph_divide(graph, graph_scale(graph, losses, -0.75), span),
                                     feedback));
        }
    }
    Node max_feedbacks =
        graph_divide(graph, graph_constant(graph, MAX_FEEDBACK), graph_multiply(graph, span, span));
    stable = graph_and(graph, stable, GRAPH(graph, at_most, feedbacks, max_feedbacks));
    return graph_and(graph, stable,
                     GRAPH(graph, at_most, sum_diagonal(kinetics),
                           graph_divide(graph, cell_control_max_stiffness(kinetics), span)));
}

/* Diffusion may cancel what the reactions do, but the changes that it causes by itself are no error
   of theirs. This is the minmod of the two changes. */
static Node change_to_test(Graph *graph, const ExplicitStep *step) {
    if (graph_is(graph, step->diffused, 0)) return step->local_change;
    Node zero = graph_constant(graph, 0);
    Node is_less =
        GRAPH(graph, less, GRAPH(graph, abs, step->change), GRAPH(graph, abs, step->local_change));
    Node is_opposed =
        GRAPH(graph, less, graph_multiply(graph, step->change, step->local_change), zero);
    return graph_select(graph, is_opposed, zero,
                        graph_select(graph, is_less, step->change, step->local_change));
}

/* At order 2, the error is that of order 1 times z / 3, where z is a rate times the span. It is at
   least the z at which an exponential would use up the tolerance. A step across a switch is of
   order 1. */
static Node error_weight(const Kinetics *kinetics, const Node *terms, size_t count) {
    ModelBuilder *builder = builder_for(kinetics);
    Graph *graph = builder->graph;
    NodeList switches = {0};
    bool is_smooth =
        builder->order == 2 &&
        switches_find(&switches, graph, terms, count, kinetics->values, kinetics->count) &&
        !switches.count;
    free(switches.at);
    if (!is_smooth) return builder_number(builder, 1);
    Node least = graph_power(graph, graph_scale(graph, substep_tolerance(kinetics), 6),
                             builder_number(builder, 1.0 / 3));
    return graph_scale(
        graph,
        GRAPH(graph, max, graph_multiply(graph, kinetics->span, sum_diagonal(kinetics)), least),
        1.0 / 3);
}

/* The estimate is the difference from Heun's step: half of the span, times the change in the rate.
 */
static Node is_accurate(const Kinetics *kinetics, const ExplicitStep *steps) {
    ModelBuilder *builder = builder_for(kinetics);
    Graph *graph = builder->graph;
    const size_t count = kinetics->count;
    Node *moved = POOL_NEW(builder->pool, Node, 5 * count), accurate = builder_number(builder, 1);
    if (!moved) return 0;
    Node *before = moved + count,
         *after = before + 2 * count; /* the gains, and then the decay rates */
    for (size_t i = 0; i < count; i++) {
        moved[i] = graph_add(graph, kinetics->values[i], change_to_test(graph, &steps[i]));
        before[i] = graph_add(graph, kinetics->rates[i].reaction, kinetics->rates[i].flux);
        before[count + i] = kinetics->rates[i].decay;
    }
    if (!graph_substitute(graph, after, before, 2 * count,
                          (NodeMap){kinetics->values, moved, count}))
        return 0;
    Node weight = error_weight(kinetics, before, 2 * count),
         factor = builder_number(builder, 2 * builder->tolerance / builder->dt);
    Node least = graph_divide(graph, builder_number(builder, cell_ode_least_size(&builder->plan)),
                              GRAPH(graph, min, kinetics->span, builder_number(builder, 1)));
    for (size_t i = 0; i < count; i++) {
        Node difference = builder_number(builder, 0);
        if (after[i] != before[i]) difference = graph_subtract(graph, after[i], before[i]);
        if (after[count + i] != before[count + i])
            difference = graph_subtract(
                graph, difference,
                graph_multiply(graph, graph_subtract(graph, after[count + i], before[count + i]),
                               kinetics->values[i]));
        if (graph_is(graph, difference, 0)) continue;
        Node allowed = graph_add(
            graph, graph_multiply(graph, factor, GRAPH(graph, abs, steps[i].end.value)), least);
        accurate =
            graph_and(graph, accurate,
                      GRAPH(graph, at_most,
                            graph_multiply(graph, weight, GRAPH(graph, abs, difference)), allowed));
    }
    return accurate;
}

static Node keeps_balance(const Kinetics *kinetics, size_t index) {
    Graph *graph = builder_for(kinetics)->graph;
    Node decay = kinetics->rates[index].decay;
    Node is_fast = GRAPH(graph, less, graph_constant(graph, CELL_CONTROL_MAX_DECAY * (1 + 1e-6)),
                         graph_multiply(graph, decay, kinetics->span));
    return GRAPH(graph, not,
                 graph_and(graph, is_fast, cell_control_balances(kinetics->planner, index, decay)));
}

Node cell_control_test(const Kinetics *kinetics, const ExplicitStep *steps) {
    Graph *graph = builder_for(kinetics)->graph;
    Node zero = graph_constant(graph, 0), passes = graph_constant(graph, 1);
    if (kinetics->planner->reacts)
        passes = graph_and(graph, is_stable(kinetics), is_accurate(kinetics, steps));
    for (size_t i = 0; i < kinetics->count; i++) {
        Node keeps_sign = graph_or(graph, GRAPH(graph, at_most, zero, steps[i].end.value),
                                   GRAPH(graph, less, steps[i].start.value, zero));
        passes = graph_and(graph, passes, graph_and(graph, keeps_sign, keeps_balance(kinetics, i)));
    }
    return passes;
}

/* The implicit step */

/* Rates that change with time get one more variable, which makes the system autonomous. */
static size_t count_variables(const Kinetics *kinetics) {
    return kinetics->count + (kinetics->progress != 0);
}

/* Lists the fields' rates and, after the variables, the gains that their budgets need. Returns the
 * number of those.
 */
static size_t list_rates(const Kinetics *kinetics, bool records, Node *rates) {
    Graph *graph = builder_for(kinetics)->graph;
    size_t rows = count_variables(kinetics);
    for (size_t i = 0; i < kinetics->count; i++) {
        const Rates *terms = &kinetics->rates[i];
        rates[i] = kinetics_net_rate(kinetics, i);
        if (!records) continue;
        Gains gains = rates_gains(
            graph, terms, graph_constant(graph, 1),
            GRAPH(graph, negate, graph_multiply(graph, terms->decay, kinetics->values[i])));
        for (int k = 0; k < GAIN_TERMS; k++)
            if (rates_needs_gain(kinetics->planner->group->fields[i], k))
                rates[rows++] = gains.of[k];
    }
    return rows - count_variables(kinetics);
}

static void take_results(const Kinetics *kinetics, const Iteration *iteration, const Node *results,
                         ExplicitStep *steps, bool records) {
    const Node *gain = results + count_variables(kinetics);
    for (size_t i = 0; i < kinetics->count; i++) {
        const Field *field = kinetics->planner->group->fields[i];
        ExplicitStep *step = &steps[i];
        step->end.value = iteration_value(iteration, results[i], step->end.value);
        if (field->carry) step->end.carry = iteration_carry(iteration, results[i], step->end.carry);
        for (int k = 0; records && k < GAIN_TERMS; k++)
            if (rates_needs_gain(field, k))
                step->gains.of[k] = iteration_value(iteration, *gain++, step->gains.of[k]);
    }
}

bool cell_control_repair(const Kinetics *kinetics, Stage *stage, ExplicitStep *steps, Node passes,
                         bool records) {
    ModelBuilder *builder = builder_for(kinetics);
    Graph *graph = builder->graph;
    const FieldGroup *group = kinetics->planner->group;
    const size_t count = kinetics->count, size = count_variables(kinetics),
                 max_rows = size + count * COUNT_OF(steps->gains.of);
    Node *rates = POOL_NEW(builder->pool, Node, max_rows),
         *results = POOL_NEW(builder->pool, Node, max_rows),
         *variables = POOL_NEW(builder->pool, Node, size),
         *first = POOL_NEW(builder->pool, Node, size),
         *supply = POOL_NEW(builder->pool, Node, size),
         *forcing = POOL_NEW(builder->pool, Node, size);
    Node per_span = graph_divide(graph, builder_number(builder, 1), kinetics->span);
    if (!plan_ok(&builder->plan)) return false;
    if (kinetics->progress) {
        variables[count] = kinetics->progress;
        rates[count] = per_span;
        first[count] = supply[count] = forcing[count] = builder_number(builder, 0);
    }
    for (size_t i = 0; i < count; i++) {
        variables[i] = kinetics->values[i];
        first[i] = group->fields[i]->carry
                       ? GRAPH(graph, wide_add, steps[i].start.value, steps[i].start.carry)
                       : steps[i].start.value;
        supply[i] = kinetics->rates[i].supply;
        forcing[i] = graph_multiply(graph, steps[i].diffused, per_span);
    }
    CellOde ode = {
        size,
        list_rates(kinetics, records, rates),
        variables,
        rates,
        first,
        supply,
        forcing,
        kinetics->span,
        substep_tolerance(kinetics),
        GRAPH(graph, min, kinetics->span,
              builder_number(builder, builder->dt * fmax(builder->tolerance / 8, 1e-4)))};
    Iteration iteration = {.plan = &builder->plan};
    if (!cell_ode_plan(&iteration, stage, &ode, solid_mask(builder, GRAPH(graph, not, passes), 0),
                       results))
        return plan_ok(&builder->plan) &&
               diag_refuse(builder->diag, group->fields[0]->cell_array.section.place,
                           "the reactions of %s couple %zu fields so densely that an implicit step "
                           "takes over %d multiply-adds; lump some species, or set "
                           "tolerance = none in [run], with a short dt",
                           group->name, count, SPARSE_LU_MAX_UPDATES);
    take_results(kinetics, &iteration, results, steps, records);
    return plan_ok(&builder->plan);
}
