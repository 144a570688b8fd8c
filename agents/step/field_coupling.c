/* field_coupling.c: one stage over the cells subtracts the takes, and stores the emissions for the
 * diffusion-reaction phase to add. In a strong wind, earlier stages lay the emissions along it. */
#include "agents/step/field_coupling.h"
#include "agents/interact/ops.h"
#include "solvers/compiler/graph/increments.h"
#include "solvers/source/cell_supply.h"

#include <string.h>

/* An optional pass. A value that is computed from a deposit's count moves from the coupling stage
   into the one later stage that reads it, which saves a pass over memory. */
typedef struct {
    ModelBuilder *builder;
    Stage *coupling;
    const Array *counts, *array, *carry; /* the array's carry, or NULL */
    Compensated stored;                  /* what was to be stored in the two */
} StoreFusion;

/* The stage's effect that applies `op` to an array, or NULL. */
static Node *find_effect(const Graph *graph, const Stage *stage, const Op *op, Node pointer) {
    for (Node *effect = stage->effects.at; effect < stage->effects.at + stage->effects.count;
         effect++)
        if (graph_node(graph, *effect)->op == op && graph_arguments(graph, *effect)[0] == pointer)
            return effect;
    return NULL;
}

static Node remove_effect(Stage *stage, Node *effect) {
    Node node = *effect, *end = stage->effects.at + --stage->effects.count;
    memmove(effect, effect + 1, (size_t)(end - effect) * sizeof *effect);
    return node;
}

typedef enum { USE_NONE, USE_OWN_CELL, USE_OTHER } ArrayUse;

static ArrayUse use_by_stage(const StoreFusion *fusion, const Stage *stage) {
    Plan *plan = &fusion->builder->plan;
    const Node own = plan_read(plan, fusion->array, 0, 0);
    Program program;
    ArrayUse use = USE_NONE;
    if (!program_build(&program, plan->graph, stage->effects.at, stage->effects.count))
        return USE_OTHER;
    for (size_t k = program.uniform_count; use != USE_OTHER && k < program.nodes.count; k++) {
        Node node = program.nodes.at[k];
        for (int i = 0; i < graph_node(plan->graph, node)->count; i++)
            if (graph_arguments(plan->graph, node)[i] == fusion->array->now)
                use = node == own ? USE_OWN_CELL : USE_OTHER;
    }
    program_free(&program);
    return use;
}

/* Any use within a repeat counts as USE_OTHER. */
static ArrayUse use_by(const StoreFusion *fusion, const Action *action) {
    const Routine *body = action->repeat.body;
    for (size_t i = 0; body && i < body->actions.count; i++)
        if (use_by(fusion, &body->actions.at[i]) != USE_NONE) return USE_OTHER;
    return action->stage ? use_by_stage(fusion, action->stage) : USE_NONE;
}

/* The next stage that uses the array, if it reads only its own cell and no later stage needs the
   value; or NULL. */
static Stage *find_consumer(const StoreFusion *fusion) {
    const Routine *step = fusion->builder->step;
    const Action *action = step->actions.at, *end = action + step->actions.count;
    Stage *consumer = NULL;
    while (action->stage != fusion->coupling) action++;
    while (++action < end) {
        ArrayUse use = use_by(fusion, action);
        if (use == USE_NONE) continue;
        if (use == USE_OTHER || consumer) return NULL;
        consumer = action->stage;
        if (find_effect(fusion->builder->graph, consumer, &op_store, fusion->array->next))
            return consumer;
    }
    return fusion->array->scratch ? consumer : NULL;
}

static bool shares_consumer(StoreFusion fusion, const Stage *consumer) {
    fusion.array = fusion.carry;
    return !fusion.array || find_consumer(&fusion) == consumer;
}

static Node read_directly(void *data, Node node, Node *arguments) {
    const StoreFusion *fusion = data;
    if (arguments[0] == fusion->array->now) return fusion->stored.value;
    if (fusion->carry && arguments[0] == fusion->carry->now) return fusion->stored.carry;
    return graph_remake(fusion->builder->graph, node, arguments);
}

/* Returns the value that it was to store. */
static Node remove_store(const Graph *graph, Stage *stage, const Array *array) {
    Node store = remove_effect(stage, find_effect(graph, stage, &op_store, array->now));
    return graph_arguments(graph, store)[1];
}

/* Applies only if the deposit has become a count: a full deposit costs too much to read within a
   stencil. */
static bool fuse_into_consumer(void *data, Plan *plan) {
    StoreFusion *fusion = data;
    Stage *coupling = fusion->coupling;
    Node *clear = find_effect(plan->graph, coupling, &op_deposit_clear_count, fusion->counts->now);
    Stage *consumer = clear ? find_consumer(fusion) : NULL;
    if (!consumer || !shares_consumer(*fusion, consumer)) return plan_ok(plan);
    if (consumer->iteration.count && !plan->on_gpu) return true; /* it would read cleared counts */
    stage_add(plan, consumer, remove_effect(coupling, clear));
    fusion->stored.value = remove_store(plan->graph, coupling, fusion->array);
    if (fusion->carry) fusion->stored.carry = remove_store(plan->graph, coupling, fusion->carry);
    return stage_rewrite(plan, consumer, read_directly, fusion) && plan_ok(plan);
}

static void store_fusable(ModelBuilder *builder, Stage *stage, const Deposit *deposit,
                          const Array *array, const Array *carry, Compensated sum) {
    StoreFusion *fusion = POOL_NEW(builder->pool, StoreFusion, 1);
    if (!fusion) return;
    stage_store(&builder->plan, stage, array->now, sum.value);
    if (carry) stage_store(&builder->plan, stage, carry->now, sum.carry);
    *fusion = (StoreFusion){builder, stage, deposit->exponents, .array = array, carry};
    plan_add_optional_pass(&builder->plan, (OptionalPass){OPTIMISATION_FUSION, true, true,
                                                          fuse_into_consumer, fusion});
}

static void apply_takes(ModelBuilder *builder, Stage *stage, Field *field, Deposit *requests) {
    Graph *graph = builder->graph;
    Node value = GRAPH(graph, read_own, field->cell_array.array->now),
         zero = builder_number(builder, 0);
    Node requested =
        graph_scale(graph, deposit_collect(requests, builder, stage), 1 / builder->grid.volume);
    Node remaining = GRAPH(graph, max, GRAPH(graph, subtract, value, requested), zero);
    remaining = graph_select(graph, GRAPH(graph, less, zero, value), remaining, value);
    Compensated old = {value, zero};
    if (field->carry)
        old.carry =
            compensated_valid_carry(graph, value, GRAPH(graph, read_own, field->carry->now));
    Compensated left = increments_compensate(graph, remaining, old);
    store_fusable(builder, stage, requests, field->cell_array.array, field->carry, left);
    budget_record(builder, stage, &field->budget, BUDGET_AGENTS,
                  compensated_difference(graph, left, old));
}

static void lay_emissions(ModelBuilder *builder, Field *field, const Deposit *emitted) {
    Node rate = graph_scale(builder->graph, deposit_total_at(emitted, builder, own_slot(builder)),
                            1 / builder->grid.volume);
    field->from_agents = cell_supply_lay(builder, field, BUDGET_AGENTS, rate);
}

static void apply_emissions(ModelBuilder *builder, Stage *stage, Field *field, Deposit *emitted) {
    Array *gains = plan_cell_array(&builder->plan, VARIES_TIME);
    if (!gains) return;
    gains->scratch = true;
    Node gain = graph_scale(builder->graph, deposit_collect(emitted, builder, stage),
                            1 / builder->grid.volume);
    store_fusable(builder, stage, emitted, gains, NULL, (Compensated){.value = gain});
    Node kept = graph_subtract(builder->graph, builder_number(builder, 1), field->laid_fraction);
    field->from_agents =
        graph_add(builder->graph, field->from_agents,
                  graph_multiply(builder->graph, kept, plan_read(&builder->plan, gains, 0, 0)));
}

bool field_coupling_plan(StepPlan *step) {
    ModelBuilder *builder = step->builder;
    for (size_t i = 0; i < builder->fields.count; i++) {
        Field *field = builder->fields.at[i];
        const Deposit *emitted = &step->field_deposits[field->cell_array.index].emitted;
        if (emitted->exponents) lay_emissions(builder, field, emitted);
    }
    Stage *stage = plan_stage(&builder->plan, builder->step, "apply takes and emissions",
                              &builder->plan.cells);
    for (size_t i = 0; i < builder->fields.count; i++) {
        Field *field = builder->fields.at[i];
        FieldDeposits *deposits = &step->field_deposits[field->cell_array.index];
        if (deposits->requested.exponents) apply_takes(builder, stage, field, &deposits->requested);
        if (deposits->emitted.exponents) apply_emissions(builder, stage, field, &deposits->emitted);
    }
    for (size_t i = 0; i < step->state_deposit_count; i++)
        deposit_collect(step->state_deposits[i], builder, stage);
    return plan_ok(&builder->plan);
}
