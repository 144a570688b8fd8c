/* etd2rk.c: plans the two RK stages. */
#include "solvers/step/etd2rk.h"

#include "solvers/reaction/cell_control.h"
#include "solvers/reaction/varying_rates.h"
#include "solvers/step/decay_factors.h"

/* What the first RK stage leaves in the scratch arrays. All after FIRST_DECAY are for error
   control, under which the second RK stage may replace the first one's gains. Only the group's
   first field has PASSED. */
enum { FIRST_GAIN, FIRST_DECAY, START, DIFFUSED = START + 2, PASSED, GAINS };

/* The gain over the span from all terms except decay. */
static Node total_gain(Graph *graph, const Rates *rates, Node span) {
    return graph_add(graph, graph_add(graph, rates->interior, rates->boundary),
                     graph_multiply(graph, span, rates->gain));
}

/* Sets all but the end and the gains, as an Euler step from the current values has them. */
static ExplicitStep begin_step(const Kinetics *kinetics, size_t index, DecayFactors factors) {
    Graph *graph = kinetics->planner->builder->graph;
    const Rates *rates = &kinetics->rates[index];
    ExplicitStep step = {rates_current(kinetics->planner, index),
                         .diffused = graph_add(graph, rates->interior, rates->dirichlet)};
    Node lost = graph_multiply(graph, factors.lost, step.start.value),
         weight = graph_divide(graph, factors.phi1, kinetics->span);
    step.change = graph_add(
        graph, lost, graph_multiply(graph, weight, total_gain(graph, rates, kinetics->span)));
    step.local_change =
        graph_add(graph, lost,
                  graph_multiply(graph, factors.phi1, graph_add(graph, rates->gain, rates->flux)));
    return step;
}

static ExplicitStep predict(const Kinetics *first, size_t index) {
    Graph *graph = first->planner->builder->graph;
    const Rates *rates = &first->rates[index];
    Node span = first->span, gain = total_gain(graph, rates, span),
         decayed = graph_constant(graph, 0);
    DecayFactors factors = decay_factors(graph, rates->decay, span);
    Node weight = graph_divide(graph, factors.phi1, span);
    ExplicitStep step = begin_step(first, index, factors);
    step.end = decay_and_add(graph, step.start, factors, graph_multiply(graph, weight, gain));
    Node decayed_fraction = graph_subtract(
        graph, graph_subtract(graph, weight, graph_divide(graph, factors.phi2, span)),
        graph_constant(graph, 0.5));
    if (!graph_is(graph, rates->decay, 0))
        decayed = graph_add(graph, graph_multiply(graph, factors.lost, step.start.value),
                            graph_multiply(graph, decayed_fraction, gain));
    step.gains = rates_gains(graph, rates, graph_scale(graph, span, 0.5), decayed);
    return step;
}

static bool decay_reads_fields(const Kinetics *first, size_t index) {
    return field_is_read_by(first->planner->builder, &first->rates[index].decay, 1, NULL);
}

/* The second RK stage uses the first one's decay rate in its factors, and adds any change of that
 * rate to N. */
static ExplicitStep correct(const Kinetics *first, const Kinetics *second, size_t index) {
    const GroupPlanner *planner = first->planner;
    Graph *graph = planner->builder->graph;
    const Rates *rates = &second->rates[index];
    Node span = first->span, half = graph_constant(graph, 0.5), extra = graph_constant(graph, 0),
         decayed = extra;
    Node decay = decay_reads_fields(first, index) ? rates_load(planner, index, FIRST_DECAY)
                                                  : first->rates[index].decay;
    DecayFactors factors = decay_factors(graph, decay, span);
    ExplicitStep step = begin_step(second, index, factors);
    if (decay != rates->decay)
        extra = graph_multiply(
            graph, graph_multiply(graph, span, graph_subtract(graph, decay, rates->decay)),
            step.start.value);
    Node weight = graph_divide(graph, factors.phi2, span),
         gain = graph_add(graph, total_gain(graph, rates, span), extra);
    step.end = compensated_add(
        graph, step.start,
        graph_multiply(graph, weight,
                       graph_subtract(graph, gain, rates_load(planner, index, FIRST_GAIN))));
    if (!graph_is(graph, decay, 0))
        decayed = graph_add(graph, graph_multiply(graph, graph_subtract(graph, weight, half), gain),
                            graph_multiply(graph, half, extra));
    step.gains = rates_gains(graph, rates, graph_scale(graph, span, 0.5), decayed);
    return step;
}

static void store_step(const Kinetics *kinetics, Stage *stage, size_t index,
                       const ExplicitStep *step, bool records) {
    const GroupPlanner *planner = kinetics->planner;
    ModelBuilder *builder = planner->builder;
    Field *field = planner->group->fields[index];
    rates_store(planner, stage, index, step->end);
    if (records) rates_record_gains(builder, stage, field, step->gains);
    rates_record_others(builder, stage, field, &kinetics->rates[index], kinetics->span,
                        builder_number(builder, 0.5));
}

/* A failed cell's prediction only serves its exchange with the neighbours. This keeps that exchange
   within what the cell had at the start, since a diffusion number is at most 0.8. It leaves a rise
   of up to 40% alone. */
static Node limit_prediction(Graph *graph, const ExplicitStep *step) {
    if (graph_is(graph, step->diffused, 0)) return step->end.value;
    Node most = graph_scale(
        graph, graph_add(graph, graph_scale(graph, step->start.value, 2), step->diffused), 1.2);
    return graph_select(graph, GRAPH(graph, less, most, graph_constant(graph, 0)), step->end.value,
                        GRAPH(graph, min, step->end.value, most));
}

static bool control_first(const Kinetics *first, Stage *stage, ExplicitStep *steps) {
    const GroupPlanner *planner = first->planner;
    Node passes = cell_control_test(first, steps);
    rates_save(planner, stage, 0, PASSED, passes);
    for (size_t i = 0; i < first->count; i++) {
        rates_save_sum(planner, stage, i, START, steps[i].start);
        if (!graph_is(planner->builder->graph, steps[i].diffused, 0))
            rates_save(planner, stage, i, DIFFUSED, steps[i].diffused);
        for (int k = 0; k < GAIN_TERMS; k++)
            if (rates_needs_gain(planner->group->fields[i], k))
                rates_save(planner, stage, i, GAINS + k, steps[i].gains.of[k]);
    }
    if (!cell_control_repair(first, stage, steps, passes, false)) return false;
    for (size_t i = 0; i < first->count; i++)
        steps[i].end.value = graph_select(planner->builder->graph, passes, steps[i].end.value,
                                          limit_prediction(planner->builder->graph, &steps[i]));
    return true;
}

static bool control_second(const Kinetics *first, const Kinetics *second, Node middle, Stage *stage,
                           ExplicitStep *steps) {
    const GroupPlanner *planner = second->planner;
    Graph *graph = planner->builder->graph;
    Kinetics at_middle;
    for (size_t i = 0; i < second->count; i++) steps[i].start = rates_load_sum(planner, i, START);
    cell_control_stabilise(second, steps);
    Node passes =
        graph_and(graph, rates_load(planner, 0, PASSED), cell_control_test(second, steps));
    for (size_t i = 0; i < second->count; i++) {
        if (!graph_is(graph, steps[i].diffused, 0))
            steps[i].diffused = graph_scale(
                graph, graph_add(graph, steps[i].diffused, rates_load(planner, i, DIFFUSED)), 0.5);
        for (int k = 0; k < GAIN_TERMS; k++)
            if (rates_needs_gain(planner->group->fields[i], k))
                steps[i].gains.of[k] =
                    graph_add(graph, steps[i].gains.of[k], rates_load(planner, i, GAINS + k));
    }
    return kinetics_lower(&at_middle, planner, middle, second->span) &&
           varying_rates_interpolate(&at_middle, first, second) &&
           cell_control_repair(&at_middle, stage, steps, passes, true);
}

bool etd2rk_plan(const GroupPlanner *planner, Routine *routine, const Node times[2], Node span) {
    ModelBuilder *builder = planner->builder;
    Graph *graph = builder->graph;
    const size_t count = planner->group->count;
    ExplicitStep *steps = POOL_NEW(builder->pool, ExplicitStep, count);
    Kinetics first, second;
    if (!steps || !kinetics_lower(&first, planner, times[0], span) ||
        !kinetics_lower(&second, planner, times[1], span))
        return false;

    Stage *stage = rates_add_stage(planner, routine, times[0]);
    for (size_t i = 0; i < count; i++) steps[i] = predict(&first, i);
    if (planner->controls_cells && !control_first(&first, stage, steps)) return false;
    for (size_t i = 0; i < count; i++) {
        if (count == 1 && kinetics_is_idle(&first, i)) return true;
        store_step(&first, stage, i, &steps[i], !planner->controls_cells);
        rates_save(planner, stage, i, FIRST_GAIN, total_gain(graph, &first.rates[i], span));
        if (decay_reads_fields(&first, i))
            rates_save(planner, stage, i, FIRST_DECAY, first.rates[i].decay);
    }

    stage = rates_add_stage(planner, routine, times[1]);
    for (size_t i = 0; i < count; i++) steps[i] = correct(&first, &second, i);
    Node middle = graph_add(graph, times[0], graph_scale(graph, span, 0.5));
    if (planner->controls_cells && !control_second(&first, &second, middle, stage, steps))
        return false;
    for (size_t i = 0; i < count; i++) store_step(&second, stage, i, &steps[i], true);
    return plan_ok(&builder->plan);
}
