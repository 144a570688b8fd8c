/* sample_fusion.c: replaces the stage's reads of what the stage before it stores by those values.
 */
#include "solvers/statistics/sample_fusion.h"

#include "solvers/compiler/codegen/tiler.h"
#include "solvers/compiler/graph/print.h"

typedef struct {
    ModelBuilder *builder;
    Stage *stage, *before;
    bool fits;
} SampleFusion;

/* NULL if the action before it is no stage. */
static Stage *find_stage_before(const Routine *step, const Stage *stage) {
    size_t i = 0;
    while (step->actions.at[i].stage != stage) i++;
    while (i && step->actions.at[i - 1].stage && !step->actions.at[i - 1].stage->effects.count) i--;
    return i ? step->actions.at[i - 1].stage : NULL;
}

/* A CPU computes a cell again after an iteration or a missed fast path, and would add it twice. */
static bool runs_once_per_cell(const Plan *plan, const Stage *stage) {
    Program program;
    if (!stage->domain->cells || stage->iteration.count || stage->next.count ||
        stage->custom_loop || stage->skip_if_unchanged ||
        !program_build(&program, plan->graph, stage->effects.at, stage->effects.count))
        return false;
    bool once = true;
    for (size_t k = program.uniform_count; k < program.nodes.count; k++)
        once &= !program.instructions.at[k].op->has_fast_path;
    program_free(&program);
    return once;
}

static Node use_stored_value(void *data, Node node, Node *arguments) {
    SampleFusion *fusion = data;
    Plan *plan = &fusion->builder->plan;
    const Op *op = graph_node(plan->graph, node)->op;
    for (int i = 0; i < graph_node(plan->graph, node)->count; i++) {
        Node stored = op_argument_type(op, i) == 'P'
                          ? stage_stored_value(plan, fusion->before, arguments[i])
                          : 0;
        if (!stored) continue;
        fusion->fits &= node == plan_read(plan, plan_find_array(plan, arguments[i]), 0, 0) &&
                        !graph_is_uniform(plan->graph, stored) &&
                        graph_node(plan->graph, stored)->op->result == OP_RESULT_real;
        if (fusion->fits) return stored;
    }
    return graph_remake(plan->graph, node, arguments);
}

static bool stores_only(const Plan *plan, const Stage *stage) {
    for (size_t i = 0; i < stage->effects.count; i++) {
        const Op *op = graph_node(plan->graph, stage->effects.at[i])->op;
        if (op != &op_store && !op->is_check && !op->reduces) return false;
    }
    return true;
}

static bool fuse(void *data, Plan *plan) {
    SampleFusion *fusion = data;
    Stage *stage = fusion->stage, *before = find_stage_before(fusion->builder->step, stage);
    if (!before || !stage->effects.count || !stores_only(plan, before) ||
        !runs_once_per_cell(plan, before))
        return plan_ok(plan);
    const size_t count = stage->effects.count;
    fusion->before = before;
    fusion->fits = true;
    NodeList moved = {POOL_NEW(plan->pool, Node, count), .count = count};
    for (size_t i = 0; moved.at && i < count; i++) moved.at[i] = stage->effects.at[i];
    if (!moved.at || !graph_rewrite(plan->graph, &moved, use_stored_value, fusion)) return false;
    for (size_t i = 0; fusion->fits && i < count; i++) stage_add(plan, before, moved.at[i]);
    if (fusion->fits) stage->effects.count = 0;
    return plan_ok(plan);
}

void sample_fusion_plan(ModelBuilder *builder, Stage *stage) {
    SampleFusion *fusion =
        stage && stage->domain->cells ? POOL_NEW(builder->pool, SampleFusion, 1) : NULL;
    if (!fusion) return;
    *fusion = (SampleFusion){.builder = builder, stage};
    plan_add_optional_pass(&builder->plan,
                           (OptionalPass){OPTIMISATION_FUSION, true, true, fuse, fusion});
}
