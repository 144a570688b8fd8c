/* shared_rates.c: finds the shared terms as common subexpressions, and keeps a column for each. */
#include "agents/step/shared_rates.h"

#include "solvers/compiler/graph/increments.h"
#include "solvers/implicit/substep_start.h"
#include "solvers/multigrid/solver.h"

#include <stdlib.h>

/* One kind's rates for one field, and the keys that may share them. */
typedef struct {
    AgentScope *probe;
    const FieldGroup *group;
    const Field *field;
    Program program; /* of the rates */
    bool *reads;     /* by its slots: whether the node depends on the field; owned */
} SharedRates;

static bool shared_rates_start(SharedRates *out, StepPlan *step, Kind *kind,
                               const FieldGroup *group, const Field *field) {
    ModelBuilder *builder = step->builder;
    const Take *take = kind_find_take(kind, field);
    const Emission *emission = kind_find_emission(kind, field);
    *out = (SharedRates){kind_rates_new_probe(step, kind), group, .field = field};
    if (!out->probe || field->is_steady) return false;
    Node zero = builder_number(builder, 0),
         emitted = emission ? kind_rates_lower_early(step, kind, emission) : 0;
    const Node rates[] = {take ? formula_lower(&take->rate, &out->probe->scope) : zero,
                          emitted ? emitted : zero};
    if (!plan_ok(&builder->plan) ||
        !program_build(&out->program, builder->graph, rates, COUNT_OF(rates)))
        return false;
    out->reads = calloc(out->program.nodes.count, sizeof *out->reads);
    for (size_t k = 0; out->reads && k < out->program.nodes.count; k++) {
        const Instruction *instruction = &out->program.instructions.at[k];
        out->reads[k] = out->program.nodes.at[k] == field->cell_array.array->now;
        for (int i = 0; i < instruction->count; i++)
            out->reads[k] |= out->reads[instruction->slots[i]];
    }
    return out->reads || diag_no_memory(builder->diag);
}

static void shared_rates_free(SharedRates *shared) {
    program_free(&shared->program);
    free(shared->reads);
}

/* The mean of a comparison is a fraction, which only a product can use. */
static bool is_term(const SharedRates *shared, Node node, const Op *user) {
    const Graph *graph = builder_of(&shared->probe->scope)->graph;
    const Op *op = graph_node(graph, node)->op;
    return op && !graph_is_uniform(graph, node) && program_has(&shared->program, graph, node) &&
           shared->reads[program_slot(&shared->program, graph, node)] &&
           (!op->is_step || !user || user == &op_multiply);
}

/* Appends the largest shared terms of a formula. */
static void list_terms(const SharedRates *shared, Node formula, NodeList *terms) {
    Graph *graph = builder_of(&shared->probe->scope)->graph;
    Program program;
    if (!formula || !program_build(&program, graph, &formula, 1)) return;
    enum { UNUSED, SEARCHED, TERM } *uses = calloc(program.nodes.count, sizeof *uses);
    if (!uses) diag_no_memory(graph->diag);
    else
        uses[program_slot(&program, graph, formula)] =
            is_term(shared, formula, NULL) ? TERM : SEARCHED;
    for (size_t k = program.nodes.count; uses && k-- > program.uniform_count;) {
        const Instruction *user = &program.instructions.at[k];
        if (uses[k] == TERM) graph_push(graph, terms, program.nodes.at[k]);
        for (int i = 0; uses[k] == SEARCHED && i < user->count; i++)
            if (uses[user->slots[i]] != SEARCHED)
                uses[user->slots[i]] =
                    is_term(shared, program.nodes.at[user->slots[i]], user->op) ? TERM : SEARCHED;
    }
    free(uses);
    program_free(&program);
}

/* A kind's keys are counted in this order: states, emissions, takes. */
static int count_keys(const Kind *kind) {
    return kind->state_count + kind->emit_count + kind->take_count;
}

/* The null node for a key that keeps no account, or is part of the solve. */
static Node lower_key(const SharedRates *shared, int key) {
    AgentScope *probe = shared->probe;
    const Kind *kind = probe->kind;
    if (key < kind->state_count) {
        if (!kind->states[key].next.given || kind->states[key].holds_ids) return 0;
        Node next = formula_lower(&kind->states[key].next, &probe->scope);
        return next && increments_found(builder_of(&probe->scope)->graph, next,
                                        agent_scope_state(probe, &probe->scope, key))
                   ? next
                   : 0;
    }
    key -= kind->state_count;
    const bool emits = key < kind->emit_count;
    if (field_group_has(shared->group,
                        emits ? kind->emits[key].field : kind->takes[key - kind->emit_count].field))
        return 0;
    return formula_lower(emits ? &kind->emits[key].rate : &kind->takes[key - kind->emit_count].rate,
                         &probe->scope);
}

bool shared_rates_exist(StepPlan *step, Kind *kind, const FieldGroup *group, const Field *field) {
    SharedRates shared;
    NodeList terms = {0};
    const bool ok = shared_rates_start(&shared, step, kind, group, field);
    for (int key = 0; ok && key < count_keys(kind); key++)
        list_terms(&shared, lower_key(&shared, key), &terms);
    const bool exist = terms.count > 0;
    free(terms.at);
    shared_rates_free(&shared);
    return exist;
}

/* The field's gain is taken to first order in the last correction, and so is the term. */
static Node plan_mean(const SharedRates *shared, const KindRates *rates, SubstepClock clock,
                      Node term) {
    ModelBuilder *builder = builder_of(&rates->agent->scope);
    Plan *plan = &builder->plan;
    Graph *graph = builder->graph;
    const Field *field = shared->field;
    Kind *kind = rates->agent->kind;
    const SolverArrays *scratch = solver_arrays(builder);
    const Array *column = column_scratch(builder, kind, false);
    if (!scratch || !column) return 0;
    Node held = substep_start_hold_switches(builder, shared->group, term);
    Node slope = upwind_cells_read(rates->cells, kind_rates_own_slope(rates->agent, field, held));
    Node value = graph_add(graph, upwind_cells_read(rates->cells, held),
                           graph_multiply(graph,
                                          graph_select(graph, GRAPH(graph, finite, slope), slope,
                                                       builder_number(builder, 0)),
                                          kind_rates_read_cell(rates, scratch->direction)));
    Node mean = GRAPH(graph, read_own, column->now);
    plan_clear(plan, field->exchange->reset, column);
    stage_add(plan, plan_stage(plan, field->exchange->settle, kind->name, &kind->domain),
              column_store(builder, column, own_slot(builder),
                           graph_add(graph, mean, graph_divide(graph, value, clock.count))));
    return graph_select(graph, field->is_solved_with_agents, mean, term);
}

static bool maps(NodeMap map, Node node) {
    for (size_t i = 0; i < map.count; i++)
        if (map.from[i] == node) return true;
    return false;
}

/* The map with those of the terms that it lacks, in the pool. */
static NodeMap with_means(NodeMap map, const SharedRates *shared, const KindRates *rates,
                          SubstepClock clock, const NodeList *terms) {
    Pool *pool = builder_of(&rates->agent->scope)->pool;
    Node *from = POOL_NEW(pool, Node, map.count + terms->count),
         *to = POOL_NEW(pool, Node, map.count + terms->count);
    size_t count = 0;
    if (!from || !to) return map;
    for (; count < map.count; count++) from[count] = map.from[count], to[count] = map.to[count];
    for (size_t i = 0; i < terms->count; i++) {
        if (maps(map, terms->at[i])) continue;
        from[count] = terms->at[i];
        to[count++] = plan_mean(shared, rates, clock, terms->at[i]);
    }
    return (NodeMap){from, to, count};
}

void shared_rates_plan(StepPlan *step, const KindRates *rates, const FieldGroup *group,
                       SubstepClock clock) {
    Kind *kind = rates->agent->kind;
    SharedRates shared;
    NodeList terms = {0};
    const bool ok = shared_rates_start(&shared, step, kind, group, rates->field);
    for (int key = 0; ok && key < count_keys(kind); key++) {
        terms.count = 0;
        list_terms(&shared, lower_key(&shared, key), &terms);
        if (!terms.count) continue;
        const int emission = key - kind->state_count, take = emission - kind->emit_count;
        NodeMap for_take = {0}, *map = emission < 0 ? &kind->states[key].step_means
                                       : take < 0   ? &kind->emits[emission].step_means
                                                    : &for_take;
        *map = with_means(*map, &shared, rates, clock, &terms);
        if (take >= 0)
            kind->takes[take].request =
                graph_replace(step->builder->graph, kind->takes[take].request, *map);
    }
    free(terms.at);
    shared_rates_free(&shared);
}
