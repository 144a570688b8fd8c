/* agent_scope.c: creates scopes, and lowers states and lets on first use. */
#include "agents/model/agent_scope.h"
#include "agents/model/agent_state.h"
#include "agents/model/ops.h"
#include "solvers/compiler/graph/increments.h"

AgentScope *agent_scope_new(ModelBuilder *builder, Kind *kind, AgentPhase phase, Node time,
                            NeighbourSearches *searches) {
    AgentScope *agent = POOL_NEW(builder->pool, AgentScope, 1);
    if (!agent) return NULL;
    *agent = (AgentScope){kind,
                          phase,
                          searches,
                          graph_make(builder->graph, &op_own_id, 0, NULL),
                          .point = {.absolute = true},
                          .original = agent};
    agent->scope = (Scope){&builder->language,
                           ALLOW_ALL_LOCAL | (searches ? ALLOW_NEIGHBOURS : 0),
                           time,
                           &agent->point,
                           &kind->locals,
                           .local_data = agent};
    for (int axis = 0; axis < 3; axis++) {
        if (axis >= builder->grid.axes) agent->point.position[axis] = builder_number(builder, 0);
        else if (phase != AGENT_AT_BIRTH)
            agent->point.position[axis] =
                GRAPH(builder->graph, read_wide, kind->domain.position[axis]->now);
    }
    agent->initial_states = POOL_NEW(builder->pool, LazyNode, kind->state_count);
    agent->next_states = POOL_NEW(builder->pool, LazyNode, kind->state_count);
    agent->next_sums = POOL_NEW(builder->pool, Compensated, kind->state_count);
    agent->lets = POOL_NEW(builder->pool, LazyNode, kind->let_count);
    return plan_ok(&builder->plan) ? agent : NULL;
}

AgentScope *agent_scope_at(AgentScope *agent, const Node position[3], Node time) {
    AgentScope *moved = agent_scope_new(builder_of(&agent->scope), agent->kind, agent->phase, time,
                                        agent->searches);
    if (!moved) return NULL;
    moved->original = agent;
    for (int axis = 0; axis < 3; axis++) moved->point.position[axis] = position[axis];
    return moved;
}

Node agent_scope_lower_once(AgentScope *agent, const Scope *caller, const Formula *formula,
                            LazyNode *lazy) {
    Scope own = agent->scope;
    own.formula = caller->formula;
    return formula_lower_once(formula, &own, lazy);
}

Node agent_scope_state(AgentScope *agent, const Scope *caller, int state) {
    const AgentState *declared = &agent->kind->states[state];
    if (agent->phase == AGENT_AT_BIRTH)
        return agent_scope_lower_once(agent, caller, &declared->initial,
                                      &agent->initial_states[state]);
    return agent_state_read_own(builder_of(caller), declared);
}

Node agent_scope_let(AgentScope *agent, const Scope *caller, int let) {
    return agent_scope_lower_once(agent, caller, &agent->kind->lets[let], &agent->lets[let]);
}

/* A state gets its carry here, when its next value first proves to be a sum. */
static Compensated compensate(ModelBuilder *builder, Kind *kind, AgentState *state, Node old,
                              Node next) {
    Graph *graph = builder->graph;
    if (state->holds_ids) return (Compensated){next, builder_number(builder, 0)};
    if (builder->compensates && !state->carry && increments_found(graph, next, old))
        state->carry = plan_column(&builder->plan, &kind->domain, plan_real_bytes(&builder->plan));
    Node carry =
        state->carry ? GRAPH(graph, read_own, state->carry->now) : builder_number(builder, 0);
    return increments_compensate(graph, next, (Compensated){old, carry});
}

Compensated agent_scope_next_sum(AgentScope *agent, const Scope *caller, int state) {
    ModelBuilder *builder = builder_of(caller);
    AgentState *declared = &agent->kind->states[state];
    if (agent->next_sums[state].value) return agent->next_sums[state];
    Node old = agent_scope_state(agent, caller, state);
    Node next = declared->next.given ? agent_scope_lower_once(agent, caller, &declared->next,
                                                              &agent->next_states[state])
                                     : old;
    next = graph_subtract(builder->graph, graph_replace(builder->graph, next, declared->step_means),
                          declared->lost);
    return agent->next_sums[state] = compensate(builder, agent->kind, declared, old, next);
}

Node agent_scope_next_state(AgentScope *agent, const Scope *caller, int state) {
    return agent_scope_next_sum(agent, caller, state).value;
}
