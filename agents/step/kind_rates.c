/* kind_rates.c: lowers the rates, and differentiates them. */
#include "agents/step/kind_rates.h"

#include "solvers/compiler/graph/derivative.h"
#include "solvers/implicit/substep_start.h"

Take *kind_find_take(const Kind *kind, const Field *field) {
    for (int i = 0; i < kind->take_count; i++)
        if (kind->takes[i].field == field) return &kind->takes[i];
    return NULL;
}

Emission *kind_find_emission(const Kind *kind, const Field *field) {
    for (int i = 0; i < kind->emit_count; i++)
        if (kind->emits[i].field == field) return &kind->emits[i];
    return NULL;
}

static Node own_cell(AgentScope *agent, const Field *field) {
    return point_read_along(&agent->scope, field->cell_array.array->now, 0, 0);
}

/* Pairs each of a rate's reads of the field, as in `sample`, with `change`, or if `is_added`, with
   itself plus that. The lists are in the pool. */
static NodeMap change_reads(AgentScope *agent, const Field *field, Node rate, Node change,
                            bool is_added) {
    ModelBuilder *builder = builder_of(&agent->scope);
    Graph *graph = builder->graph;
    Program program;
    if (!rate || !program_build(&program, graph, &rate, 1)) return (NodeMap){0};
    Node *from = POOL_NEW(builder->pool, Node, program.nodes.count),
         *to = POOL_NEW(builder->pool, Node, program.nodes.count);
    size_t count = 0;
    for (size_t k = program.uniform_count; from && to && k < program.nodes.count; k++) {
        Node node = program.nodes.at[k];
        if (!graph_node(graph, node)->op->loads_cell ||
            graph_arguments(graph, node)[0] != field->cell_array.array->now)
            continue;
        from[count] = node;
        to[count++] = is_added ? graph_add(graph, node, change) : change;
    }
    program_free(&program);
    return (NodeMap){from, to, count};
}

Node kind_rates_own_slope(AgentScope *agent, const Field *field, Node rate) {
    Graph *graph = builder_of(&agent->scope)->graph;
    Node value = own_cell(agent, field), one = graph_constant(graph, 1), slope = 0;
    return rate && graph_derive(graph, &slope, &rate, 1, (NodeMap){&value, &one, 1}) ? slope : 0;
}

/* By the agent's own cell, or by all the cells that it reads together: `choose` picks the one that
   damps a solve more. */
static Node slope_of(AgentScope *agent, const Field *field, Node rate, const Op *choose) {
    Graph *graph = builder_of(&agent->scope)->graph;
    Node one = graph_constant(graph, 1), slopes[2] = {kind_rates_own_slope(agent, field, rate)};
    if (!slopes[0] ||
        !graph_derive(graph, &slopes[1], &rate, 1, change_reads(agent, field, rate, one, false)))
        return 0;
    return slopes[0] == slopes[1] ? slopes[0] : graph_make(graph, choose, 2, slopes);
}

Node kind_rates_emission_slope(AgentScope *agent, const Field *field, Node rate) {
    return slope_of(agent, field, rate, &op_min);
}

/* A slope misses a rate that is saturated, or switches. So `effect`, a rate, counts too: relative
   to the cell's value, or to half of what the agent changes that by in a step if this is more. */
static Node strength_of(AgentScope *agent, const Field *field, Node rate, Node slope, Node effect) {
    ModelBuilder *builder = builder_of(&agent->scope);
    Graph *graph = builder->graph;
    Node zero = builder_number(builder, 0);
    if (!change_reads(agent, field, rate, zero, false).count) return zero;
    Node change =
        graph_scale(graph, GRAPH(graph, abs, rate), 0.5 * builder->dt / builder->grid.volume);
    Node size = GRAPH(graph, max, GRAPH(graph, abs, own_cell(agent, field)), change);
    Node secant = graph_divide(graph, GRAPH(graph, abs, effect), size);
    return GRAPH(graph, max, GRAPH(graph, abs, slope), graph_select(graph, size, secant, zero));
}

AgentScope *kind_rates_new_probe(StepPlan *step, Kind *kind) {
    ModelBuilder *builder = step->builder;
    AgentScope *probe = agent_scope_new(builder, kind, AGENT_AT_STEP_START,
                                        builder_time(builder, 0), step->searches);
    if (probe) probe->is_probe = true;
    return probe;
}

static Node take_slope(AgentScope *agent, const Field *field, Node rate) {
    Graph *graph = builder_of(&agent->scope)->graph;
    Node zero = graph_constant(graph, 0);
    return graph_select(graph, GRAPH(graph, less, rate, zero), zero,
                        slope_of(agent, field, rate, &op_max));
}

/* An explicit take is removed in one lump, so all of it is an effect. */
static void lower_take(KindRates *rates, const FieldGroup *group, const Field *field) {
    AgentScope *agent = rates->agent;
    ModelBuilder *builder = builder_of(&agent->scope);
    Node zero = builder_number(builder, 0), rate = formula_lower(&rates->take->rate, &agent->scope),
         held = substep_start_hold_switches(builder, group, rate),
         demand = GRAPH(builder->graph, max, rate, zero);
    rates->rates[RATE_TAKE] = GRAPH(builder->graph, max, held, zero);
    rates->rates[RATE_TAKE_SLOPE] = take_slope(agent, field, held);
    rates->strength = strength_of(agent, field, demand, take_slope(agent, field, rate), demand);
}

/* An explicit emission is a gain during diffusion, so its effect is only how it changes itself. */
static void lower_emission(KindRates *rates, const FieldGroup *group, const Field *field,
                           Node rate) {
    AgentScope *agent = rates->agent;
    ModelBuilder *builder = builder_of(&agent->scope);
    Graph *graph = builder->graph;
    Node held = substep_start_hold_switches(builder, group, rate), after = 0,
         change = graph_scale(graph, rate, builder->dt / builder->grid.volume);
    if (!graph_substitute(graph, &after, &rate, 1, change_reads(agent, field, rate, change, true)))
        return;
    rates->rates[RATE_EMISSION] = held;
    rates->rates[RATE_EMISSION_SLOPE] = kind_rates_emission_slope(agent, field, held);
    rates->strength =
        graph_add(graph, rates->strength,
                  strength_of(agent, field, rate, kind_rates_emission_slope(agent, field, rate),
                              graph_subtract(graph, after, rate)));
}

Node kind_rates_lower_early(StepPlan *step, Kind *kind, const Emission *emission) {
    AgentScope *probe = kind_rates_new_probe(step, kind);
    if (!probe) return 0;
    Node rate = formula_lower(&emission->rate, &probe->scope);
    return probe->needs_results ? 0 : rate;
}

KindRates kind_rates_lower(StepPlan *step, const KindPlan *kind_plan, const FieldGroup *group,
                           const Field *field, bool is_early) {
    Node zero = builder_number(step->builder, 0);
    KindRates rates = {is_early ? kind_plan->at_start : kind_plan->after_claims,
                       field,
                       kind_find_take(kind_plan->kind, field),
                       kind_find_emission(kind_plan->kind, field),
                       {zero, zero, zero, zero},
                       .strength = zero};
    if (rates.take) lower_take(&rates, group, field);
    Node emission = !rates.emission ? 0
                    : is_early      ? kind_rates_lower_early(step, kind_plan->kind, rates.emission)
                                    : rates.emission->value;
    if (emission) lower_emission(&rates, group, field, emission);
    else rates.emission = NULL;
    return rates;
}

EvalPoint kind_rates_point(const KindRates *rates) {
    return rates->cells ? upwind_cells_point(rates->cells, rates->field) : rates->agent->point;
}

Node kind_rates_read_cell(const KindRates *rates, const Array *array) {
    const EvalPoint point = kind_rates_point(rates);
    Scope scope = rates->agent->scope;
    scope.point = &point;
    return point_read_along(&scope, array->now, 0, 0);
}
