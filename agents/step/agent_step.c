/* agent_step.c: plans the phases in order; all kinds finish one before any starts the next. Until
   births and messages have been counted, stages write only scratch, so a step that runs out of
   slots can be repeated. A stage recomputes what an earlier one did, with the same random numbers,
   rather than keep a column for it. */
#include "agents/step/agent_step.h"

#include "agents/interact/neighbours.h"
#include "agents/model/agent_state.h"
#include "agents/model/ids.h"
#include "agents/model/key_checks.h"
#include "agents/model/ops.h"
#include "agents/motion/drift.h"
#include "agents/motion/motion.h"
#include "agents/step/births.h"
#include "agents/step/catch.h"
#include "agents/step/fates.h"
#include "agents/step/field_coupling.h"
#include "agents/step/field_exchange.h"
#include "agents/step/messages.h"
#include "agents/step/offspring.h"
#include "agents/step/take.h"

typedef void KindPlanner(StepPlan *step, KindPlan *kind_plan);

static bool for_each_kind(StepPlan *step, KindPlanner *planner) {
    for (size_t i = 0; plan_ok(&step->builder->plan) && i < step->count; i++)
        planner(step, &step->kinds[i]);
    return plan_ok(&step->builder->plan);
}

static Stage *new_stage(const StepPlan *step, const KindPlan *kind_plan, const char *what) {
    ModelBuilder *builder = step->builder;
    return plan_stage(&builder->plan, builder->step,
                      pool_format(builder->pool, "%s: %s", kind_plan->kind->name, what),
                      &kind_plan->kind->domain);
}

static void lower_requests(StepPlan *step, KindPlan *kind_plan) {
    ModelBuilder *builder = step->builder;
    Kind *kind = kind_plan->kind;
    kind_plan->at_start = agent_scope_new(builder, kind, AGENT_AT_STEP_START,
                                          builder_time(builder, 0), step->searches);
    for (int i = 0; kind_plan->at_start && i < kind->take_count; i++) {
        Node rate = formula_lower(&kind->takes[i].rate, &kind_plan->at_start->scope);
        kind->takes[i].request =
            graph_scale(builder->graph,
                        GRAPH(builder->graph, max, rate, builder_number(builder, 0)), builder->dt);
    }
}

static void lower_move(StepPlan *step, KindPlan *kind_plan) {
    ModelBuilder *builder = step->builder;
    kind_plan->after_claims = kind_plan->after_requests = agent_scope_new(
        builder, kind_plan->kind, AGENT_AFTER_REQUESTS, builder_time(builder, 0), step->searches);
    if (kind_plan->after_requests && drift_find_uses(kind_plan->after_requests))
        motion_lower(kind_plan->after_requests, &kind_plan->after_requests->scope);
}

static void lower_update(StepPlan *step, KindPlan *kind_plan) {
    ModelBuilder *builder = step->builder;
    Graph *graph = builder->graph;
    Kind *kind = kind_plan->kind;
    if (kind->exclusive &&
        !(kind_plan->after_claims = agent_scope_new(builder, kind, AGENT_AFTER_CLAIMS,
                                                    builder_time(builder, 0), step->searches)))
        return;
    AgentScope *agent = kind_plan->after_claims;
    agent->claimant = kind_plan->after_requests;
    motion_lower(agent, &agent->scope);
    /* Unused lets are lowered too, to report their errors. */
    for (int i = 0; i < kind->let_count; i++) agent_scope_let(agent, &agent->scope, i);
    for (int i = 0; i < kind->state_count; i++) agent_scope_next_state(agent, &agent->scope, i);
    for (int i = 0; i < kind->emit_count; i++) {
        kind->emits[i].value = graph_replace(
            graph, formula_lower(&kind->emits[i].rate, &agent->scope), kind->emits[i].step_means);
        step->field_deposits[kind->emits[i].field->cell_array.index].emitters++;
    }
    messages_lower(agent);
    Node die = formula_lower(&kind->die, &agent->scope);
    key_warn_of_fraction(builder, die, &kind->die, "is true for all");
    kind_plan->dies = graph_or(graph, graph_or(graph, agent->path.leaves, kind->captured), die);
    for (int axis = 0; axis < builder->grid.axes; axis++)
        kind->last_values[axis].value = agent->path.hit[axis];
    kind->last_values[LAST_REFUSED].value = agent->refused;
}

static void lower_update_unless_exclusive(StepPlan *step, KindPlan *kind_plan) {
    if (!kind_plan->kind->exclusive) lower_update(step, kind_plan);
}

static void lower_update_if_exclusive(StepPlan *step, KindPlan *kind_plan) {
    if (kind_plan->kind->exclusive) lower_update(step, kind_plan);
}

static Deposit *emitted_into(const StepPlan *step, const Emission *emission) {
    return &step->field_deposits[emission->field->cell_array.index].emitted;
}

static Node explicit_rate(const StepPlan *step, const Emission *emission) {
    return emission->is_solved ? step_unless_solved(step, emission->field, emission->value)
                               : emission->value;
}

static bool is_always_solved(const Emission *emission) {
    return emission->is_solved && emission->field->is_steady;
}

static bool emits_identical_terms(const StepPlan *step, const KindPlan *kind_plan,
                                  const Emission *emission) {
    return step->field_deposits[emission->field->cell_array.index].emitters == 1 &&
           deposit_terms_identical(kind_plan->after_claims, explicit_rate(step, emission));
}

static void plan_emission_exponents(StepPlan *step, KindPlan *kind_plan) {
    ModelBuilder *builder = step->builder;
    const Kind *kind = kind_plan->kind;
    Stage *stage = new_stage(step, kind_plan, "emission exponents");
    for (const Emission *emit = kind->emits; emit < kind->emits + kind->emit_count; emit++)
        if (!is_always_solved(emit) && deposit_allocate(emitted_into(step, emit), builder, NULL) &&
            !emits_identical_terms(step, kind_plan, emit))
            stage_add(
                &builder->plan, stage,
                deposit_max_exponent_at(emitted_into(step, emit), builder,
                                        cell_at(builder, kind_plan->after_claims->point.position),
                                        explicit_rate(step, emit)));
}

static void check_next_state(ModelBuilder *builder, Stage *stage, const AgentState *state,
                             Node next) {
    if (!state->holds_ids) key_check_finite(builder, stage, next, &state->next);
    else
        stage_check_with_advice(&builder->plan, stage, agent_state_accepts(builder, state, next),
                                state->next.place, ids_failure(builder, state->next.key),
                                IDS_ADVICE);
}

static void check_update(ModelBuilder *builder, const KindPlan *kind_plan, Stage *stage) {
    const Kind *kind = kind_plan->kind;
    AgentScope *agent = kind_plan->after_claims;
    for (int i = 0; i < kind->take_count; i++)
        key_check_finite(builder, stage, kind->takes[i].request, &kind->takes[i].rate);
    for (int i = 0; i < kind->emit_count; i++)
        key_check_finite(builder, stage, kind->emits[i].value, &kind->emits[i].rate);
    for (int i = 0; i < kind->state_count; i++)
        if (kind->states[i].next.given)
            check_next_state(builder, stage, &kind->states[i],
                             agent_scope_next_state(agent, &agent->scope, i));
    if (kind->die.given)
        key_check_finite(builder, stage, formula_lower(&kind->die, &agent->scope), &kind->die);
    motion_check(kind_plan->after_requests, stage);
}

static void plan_update(StepPlan *step, KindPlan *kind_plan) {
    ModelBuilder *builder = step->builder;
    Plan *plan = &builder->plan;
    Kind *kind = kind_plan->kind;
    AgentScope *agent = kind_plan->after_claims;
    Node slot = own_slot(builder);
    Stage *stage = kind->update_stage = new_stage(step, kind_plan, "update");
    check_update(builder, kind_plan, stage);
    for (const Emission *emit = kind->emits; emit < kind->emits + kind->emit_count; emit++) {
        Deposit *deposit = emitted_into(step, emit);
        Node cell = cell_at(builder, agent->point.position), rate = explicit_rate(step, emit);
        if (is_always_solved(emit)) continue;
        if (emits_identical_terms(step, kind_plan, emit))
            deposit_add_identical(deposit, builder, stage, cell, rate);
        else stage_add(plan, stage, deposit_add_at(deposit, builder, cell, rate));
    }
    for (int i = 0; i < kind->state_count; i++) {
        const AgentState *state = &kind->states[i];
        Compensated next = agent_scope_next_sum(agent, &agent->scope, i);
        if (next.value != agent_scope_state(agent, &agent->scope, i))
            stage_add(plan, stage, agent_state_store(builder, state, slot, next.value));
        if (state->carry)
            stage_add(plan, stage, column_store(builder, state->carry, slot, next.carry));
    }
    for (int axis = 0; axis < builder->grid.axes; axis++)
        if (agent->path.end[axis] != agent->point.position[axis])
            stage_add(
                plan, stage,
                column_store(builder, kind->domain.position[axis], slot, agent->path.end[axis]));
    fates_plan_row(agent, stage, kind_plan->dies);
    if (stage && (stage->effects.count || !graph_is(builder->graph, kind_plan->dies, 0)))
        stage_add(plan, stage,
                  GRAPH(builder->graph, remove_agent, kind->domain.ids->now, kind_plan->dies));
}

bool agent_step_plan(ModelBuilder *builder, const Kinds *kinds) {
    size_t states = 0;
    for (size_t i = 0; i < kinds->count; i++) states += (size_t)kinds->at[i]->state_count;
    StepPlan step = {builder,
                     neighbours_new_searches(builder, builder->step),
                     POOL_NEW(builder->pool, KindPlan, kinds->count),
                     kinds->count,
                     POOL_NEW(builder->pool, FieldDeposits, builder->cell_arrays.count),
                     .state_deposits = POOL_NEW(builder->pool, Deposit *, 2 * states)};
    if (!plan_ok(&builder->plan)) return false;
    for (size_t i = 0; i < kinds->count; i++)
        fates_plan_room(builder, step.kinds[i].kind = kinds->at[i]);
    if (!for_each_kind(&step, lower_requests) || !field_exchange_plan_takes(&step) ||
        !take_plan_all(&step) || !catch_plan_all(&step))
        return false;
    neighbours_close_passes(step.searches);
    if (!for_each_kind(&step, lower_move) || !for_each_kind(&step, lower_update_unless_exclusive) ||
        !offspring_lower_all(&step) || !births_plan_claims(&step))
        return false;
    neighbours_close_passes(step.searches);
    if (!for_each_kind(&step, lower_update_if_exclusive) || !field_exchange_plan_emissions(&step) ||
        !messages_plan_sending(&step) || !births_plan(&step) ||
        !for_each_kind(&step, plan_emission_exponents) || !for_each_kind(&step, plan_update) ||
        !births_plan_activation(&step) || !messages_plan_delivery(&step))
        return false;
    kinds_plan_migration(builder, kinds, builder->step);
    return field_coupling_plan(&step) && field_exchange_plan_commits(&step);
}
