/* fates.c: appends to a buffer that grows as a kind's slots do. */
#include "agents/step/fates.h"

#include "agents/model/ids.h"
#include "agents/motion/kernels/motion.h"
#include "solvers/runtime/engine/engine.h"

bool fates_enable(ModelBuilder *builder, Kind *kind) {
    Plan *plan = &builder->plan;
    if (kind->fates) return true;
    Fates *fates = kind->fates = POOL_NEW(builder->pool, Fates, 1);
    if (!fates) return false;
    fates->words = FATE_HEADER_WORDS + builder->grid.axes + kind->state_count;
    domain_start_growing(&fates->buffer, builder->graph,
                         pool_format(builder->pool, "the fates of %s", kind->name),
                         2 * kind->domain.count + 1);
    fates->buffer.shortfall = plan_array(plan, sizeof(double), 1, VARIES_TIME);
    fates->rows = plan_column(plan, &fates->buffer, sizeof(double) * (size_t)fates->words);
    fates->count = plan_array(plan, sizeof(int64_t), 1, VARIES_TIME);
    fates->rows_collected = graph_variable(builder->graph, VARIES_TIME, 0);
    builder_add_variable(builder, pool_format(builder->pool, "fates/%s/rows", kind->name),
                         fates->rows_collected);
    return plan_ok(plan) && (fates->rows->for_host = fates->count->for_host = true);
}

void fates_plan_room(ModelBuilder *builder, Kind *kind) {
    Plan *plan = &builder->plan;
    Graph *graph = builder->graph;
    Fates *fates = kind->fates;
    if (!fates) return;
    Node zero = builder_number(builder, 0);
    Node most = graph_add(graph, GRAPH(graph, read_slot_integer, fates->count->now, zero),
                          kind->domain.slots);
    Node shortfall = graph_subtract(graph, most, fates->buffer.slots);
    Stage *stage = plan_stage(plan, builder->step, "room for fates", &plan->once);
    stage_add(plan, stage, column_store(builder, fates->buffer.shortfall, zero, shortfall));
    stage_check_capacity(plan, stage, GRAPH(graph, not, GRAPH(graph, wide_less, zero, shortfall)),
                         &fates->buffer);
}

/* A path without traversal is mirrored in the face through which it leaves. */
static Node last_position(const AgentScope *agent, int axis) {
    ModelBuilder *builder = builder_of(&agent->scope);
    Graph *graph = builder->graph;
    Node position = agent->path.end[axis], target = agent->claimant->target[axis];
    for (int high = 0; high < 2 && !grid_is_periodic(&builder->grid, axis); high++) {
        if (rule_at(agent->kind->boundary_rules, 2 * axis + high) != RULE_LEAVE) continue;
        Node face = builder_number(builder, high ? builder->grid.cells[axis] : 0);
        Node is_beyond =
            high ? GRAPH(graph, wide_less, face, target) : GRAPH(graph, wide_less, target, face);
        position =
            graph_select(graph, graph_and(graph, agent->path.hit[axis], is_beyond), face, position);
    }
    return position;
}

/* Catches are resolved before `die` is read, and both before the move. */
static Node cause_of(AgentScope *agent) {
    ModelBuilder *builder = builder_of(&agent->scope);
    Graph *graph = builder->graph;
    Node otherwise =
        graph_select(graph, formula_lower(&agent->kind->die, &agent->scope),
                     builder_number(builder, FATE_DIED), builder_number(builder, FATE_LEFT));
    return graph_select(graph, agent->kind->captured, builder_number(builder, FATE_CAUGHT),
                        otherwise);
}

static Node word_of(AgentScope *agent, int word) {
    ModelBuilder *builder = builder_of(&agent->scope);
    const int axis = word - FATE_HEADER_WORDS, state = axis - builder->grid.axes;
    if (word == FATE_STEP)
        return graph_add(builder->graph, builder->plan.step, builder_number(builder, 1));
    if (word == FATE_CAUSE) return cause_of(agent);
    if (word == FATE_ID) return agent->id;
    if (state < 0)
        return graph_select(builder->graph, agent->kind->captured, agent->point.position[axis],
                            last_position(agent, axis));
    Node value = agent_scope_next_state(agent, &agent->scope, state);
    return agent->kind->states[state].holds_ids ? ids_address(builder, value) : value;
}

void fates_plan_row(AgentScope *agent, Stage *stage, Node goes) {
    ModelBuilder *builder = builder_of(&agent->scope);
    Graph *graph = builder->graph;
    const Fates *fates = agent->kind->fates;
    if (!fates || graph_is(graph, goes, 0)) return;
    /* It is negative for an agent that stays, whose stores then do nothing. */
    Node row = GRAPH(graph, counter_fetch_add, fates->count->now, builder_number(builder, 0), goes);
    Node first = GRAPH(graph, wide_multiply, row, builder_number(builder, fates->words));
    for (int word = 0; word < fates->words; word++)
        stage_add(&builder->plan, stage,
                  GRAPH(graph, store_slot_wide, fates->rows->now,
                        graph_add(graph, first, builder_number(builder, word)),
                        word_of(agent, word)));
}

bool fates_append(Engine *engine, Kind *kind, const void *rows, int64_t count, Diag *diag) {
    Fates *fates = kind->fates;
    int64_t before = 0;
    return !count || (engine_read(engine, fates->count, 0, 1, &before, diag) &&
                      engine_grow(engine, &fates->buffer, before + count, diag) &&
                      engine_write_part(engine, fates->rows, before, count, rows, diag) &&
                      engine_write(engine, fates->count, &(int64_t){before + count}, diag));
}
