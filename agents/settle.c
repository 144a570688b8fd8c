/* settle.c: stage 2 of the step. What was taken leaves the fields, and what was emitted waits for
   stage 4. */
#include "agents/cast.h"

#include <string.h>

/* What was emitted into a field, on its way from the stage that settles to the one that reads it.
 */
typedef struct {
    World *world;
    Stage *settling;
    const Deposit *emitted;
    const Array *gains;
    Node value; /* that is stored there */
} Handover;

/* The effect of this operation on an array, or NULL. */
static Node *find_effect(const Graph *graph, const Stage *stage, const Op *op, const Array *array) {
    for (Node *effect = stage->effects.at; effect < stage->effects.at + stage->effects.count;
         effect++)
        if (graph_node(graph, *effect)->op == op &&
            graph_arguments(graph, *effect)[0] == array->now)
            return effect;
    return NULL;
}

static Node take_out(Stage *stage, Node *effect) {
    Node node = *effect, *end = stage->effects.at + --stage->effects.count;
    memmove(effect, effect + 1, (size_t)(end - effect) * sizeof *effect);
    return node;
}

/* The one stage that reads the gains, if that runs just once in a step; else NULL. */
static Stage *find_only_reader(const Handover *it) {
    World *world = it->world;
    Stage *reader = NULL;
    for (size_t i = 0; i < world->plan.stages.count; i++) {
        Stage *stage = world->plan.stages.at[i];
        Program program;
        if (!program_build(&program, world->graph, stage->effects.at, stage->effects.count))
            return NULL;
        bool reads = stage != it->settling && program_has(&program, world->graph, it->gains->now);
        program_free(&program);
        if (reads && reader) return NULL;
        if (reads) reader = stage;
    }
    for (size_t i = 0; i < world->step->actions.count; i++)
        if (world->step->actions.at[i].stage == reader) return reader;
    return NULL;
}

static Node read_directly(void *data, Node node, Node *arguments) {
    const Handover *it = data;
    return arguments[0] == it->gains->now ? it->value
                                          : graph_remake(it->world->graph, node, arguments);
}

/* Only a count is cheap enough to be read within a stencil. */
static bool hand_over(void *handover, Plan *plan) {
    Handover *it = handover;
    Node *forget = find_effect(plan->graph, it->settling, &op_deposit_forget, it->emitted->scales);
    Stage *reader = forget ? find_only_reader(it) : NULL;
    if (!reader) return plan_ok(plan);
    stage_add(plan, reader, take_out(it->settling, forget));
    Node store =
        take_out(it->settling, find_effect(plan->graph, it->settling, &op_store, it->gains));
    it->value = graph_arguments(plan->graph, store)[1];
    return stage_rewrite(plan, reader, read_directly, it) && plan_ok(plan);
}

static void settle_asks(World *world, Stage *stage, Field *field, Deposit *asks) {
    Graph *graph = world->graph;
    Node value = GRAPH(graph, read_own, field->layer.array->now), zero = world_number(world, 0);
    Node asked = graph_scale(graph, deposit_collect(asks, world, stage), 1 / world->grid.volume);
    Node rest = GRAPH(graph, max, GRAPH(graph, subtract, value, asked), zero);
    rest = graph_select(graph, GRAPH(graph, less, zero, value), rest, value);
    stage_store(&world->plan, stage, field->layer.array->now, rest);
    budget_book(world, stage, field, BUDGET_AGENTS, graph_subtract(graph, rest, value));
}

static void settle_emissions(World *world, Stage *stage, Field *field, Deposit *emitted) {
    Plan *plan = &world->plan;
    Array *gains = plan_cell_array(plan, VARIES_TIME);
    Handover *handover = POOL_NEW(world->pool, Handover, 1);
    if (!gains || !handover) return;
    stage_store(
        plan, stage, gains->now,
        graph_scale(world->graph, deposit_collect(emitted, world, stage), 1 / world->grid.volume));
    field->from_agents = plan_read(plan, gains, 0, 0);
    *handover = (Handover){world, stage, emitted, .gains = gains};
    plan_offer(plan, (Offer){SHORTCUT_FUSION, true, true, hand_over, handover});
}

bool settling_plan(Cast *cast) {
    World *world = cast->world;
    Stage *stage =
        plan_stage(&world->plan, world->step, "settle with the fields", &world->plan.cells);
    for (size_t i = 0; i < world->fields.count; i++) {
        Field *field = world->fields.at[i];
        Ledger *ledger = &cast->ledgers[field->layer.index];
        if (ledger->asked.scales) settle_asks(world, stage, field, &ledger->asked);
        if (ledger->emitted.scales) settle_emissions(world, stage, field, &ledger->emitted);
    }
    for (size_t i = 0; i < cast->by_cell_count; i++)
        deposit_collect(cast->by_cell[i], world, stage);
    return plan_ok(&world->plan);
}
