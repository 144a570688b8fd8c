/* tiled_body.c: decides whether two stages fuse, and moves their stencils' loads into the fill. */
#include "solvers/compiler/codegen/tiled_body.h"

#include "solvers/compiler/codegen/tiler.h"
#include "solvers/compiler/graph/print.h"

#include <stdlib.h>
#include <string.h>

static bool only_feeds_stage(const Plan *plan, const Stage *producer, const Stage *stage) {
    for (size_t i = 0; i < producer->effects.count; i++) {
        Node effect = producer->effects.at[i];
        if (graph_node(plan->graph, effect)->op != &op_store) return false;
        const Array *array = plan_find_array(plan, graph_arguments(plan->graph, effect)[0]);
        if (!array->transient && !stage_stored_value(plan, stage, array->now)) return false;
    }
    return true;
}

/* A GPU computes such a stencil in runs only if it is the whole of a value in the tile. */
static bool would_lose_runs(const Plan *plan, const Program *producer) {
    const Graph *graph = plan->graph;
    for (size_t k = producer->uniform_count; plan->on_gpu && k < producer->value_count; k++) {
        Node node = producer->nodes.at[k];
        for (int i = 0; i < graph_node(graph, node)->count; i++) {
            const Op *op = graph_node(graph, graph_arguments(graph, node)[i])->op;
            if (op && op->run_form) return true;
        }
    }
    return false;
}

bool stages_can_fuse(Plan *plan, const Stage *producer, const Stage *stage) {
    const Graph *graph = plan->graph;
    Program reads, produces = {0};
    if (!producer->domain->cells || producer->iteration.count || !stage->domain->cells ||
        stage->skip_if_unchanged || !only_feeds_stage(plan, producer, stage) ||
        !program_build(&reads, graph, stage->effects.at, stage->effects.count))
        return false;
    bool can = program_build(&produces, graph, producer->effects.at, producer->effects.count) &&
               !would_lose_runs(plan, &produces);
    for (size_t k = reads.uniform_count; can && k < reads.nodes.count; k++) {
        const GraphNode *node = graph_node(graph, reads.nodes.at[k]);
        for (int i = 0; can && node->op != &op_read_cell && i < node->count; i++) {
            if (op_argument_type(node->op, i) != 'P') continue;
            Node pointer = graph_arguments(graph, reads.nodes.at[k])[i];
            const Array *array = plan_find_array(plan, pointer);
            if (!array || pointer == array->next) continue;
            /* Another block's apron would read what this block has written in place. */
            can = node->op->result == OP_RESULT_void ? !program_has(&produces, graph, pointer)
                                                     : !stage_stored_value(plan, producer, pointer);
        }
    }
    program_free(&reads);
    program_free(&produces);
    return can;
}

/* Of the stencils that the values need. */
static int count_taps(const Graph *graph, const NodeList *values) {
    Program program;
    int taps = 0;
    if (!program_build(&program, graph, values->at, values->count)) return 0;
    for (size_t k = program.uniform_count; k < program.nodes.count; k++) {
        const Op *op = graph_node(graph, program.nodes.at[k])->op;
        if (op->count_taps) taps += op->count_taps(graph, program.nodes.at[k]);
    }
    program_free(&program);
    return taps;
}

/* On a small grid most of a GPU is idle, and a tile's threads fill many cells each, one after
   another. A long formula is then done sooner by a kernel of its own, with a thread for each cell.
 */
bool stages_gain_by_fusion(const Plan *plan, const Stage *producer) {
    enum { FEW_CELLS = 1 << 19, LONG_COST = 200 };
    Program program;
    double cost = 0;
    if (!plan->on_gpu || plan->cells.count > FEW_CELLS ||
        count_taps(plan->graph, &producer->effects) ||
        !program_build(&program, plan->graph, producer->effects.at, producer->effects.count))
        return true;
    for (size_t k = program.uniform_count; k < program.nodes.count; k++)
        cost += program.instructions.at[k].op ? program.instructions.at[k].op->cost : 0;
    program_free(&program);
    return cost < LONG_COST;
}

/* Only kernel_fill takes the fast path, so an operation that has one goes into the tile, even with
   a radius of 0. */
static Node tile_fast_path_ops(void *data, Node node, Node *arguments) {
    Tiler *tiler = data;
    Graph *graph = tiler->plan->graph;
    if (!graph_node(graph, node)->op->has_fast_path) return graph_remake(graph, node, arguments);
    Node zero = graph_constant(graph, 0);
    return tiler_read(tiler, node, (Node[]){zero, zero, zero});
}

static Node preload_own_value(void *data, Node node, Node *arguments) {
    enum { MAX_PRELOADS = 4 }; /* each takes a register for each of a thread's rows */
    Tiler *tiler = data;
    Graph *graph = tiler->plan->graph;
    NodeList *preload = &tiler->body->preload;
    const Op *op = graph_node(graph, node)->op;
    const bool is_own = op == &op_read_own || (op == &op_read_cell && !tiler->body->taps);
    if (!is_own || preload->count == MAX_PRELOADS) return graph_remake(graph, node, arguments);
    Node slot = graph_constant(graph, (double)preload->count);
    return graph_push(graph, preload, GRAPH(graph, preload, slot, node))
               ? GRAPH(graph, read_preloaded, slot)
               : 0;
}

/* A GPU's thread would otherwise wait for each cell's loads in turn, since none moves above a
   branch or a store that may alias it. Advection leaves few registers, so it has only the arrays
   that it writes. */
static bool preload_own_values(Tiler *tiler) {
    KernelBody *body = tiler->body;
    return !tiler->plan->on_gpu || !body->count || tiler->tiles_all ||
           graph_rewrite(tiler->plan->graph, &body->main, preload_own_value, tiler);
}

static Node tile_own_entry(void *data, Node node, Node *arguments) {
    Tiler *tiler = data;
    Graph *graph = tiler->plan->graph;
    if (graph_node(graph, node)->op != &op_read_own) return graph_remake(graph, node, arguments);
    Node zero = graph_constant(graph, 0);
    return tiler_read(tiler, node, (Node[]){zero, zero, zero});
}

/* For the scratch values that are left, the fill does the same, if the tile has room. Its apron may
   then hold values that another block is replacing, but nothing reads those. */
static bool tile_own_entries(Tiler *tiler) {
    enum { MAX_SLOTS = 10, MAX_SLOTS_IN_3D = 5 };
    Graph *graph = tiler->plan->graph;
    KernelBody *body = tiler->body;
    Program program;
    if (!tiler->plan->on_gpu || !body->count) return true;
    if (!program_build(&program, graph, body->main.at, body->main.count)) return false;
    int slots = body->count;
    for (size_t k = program.uniform_count; k < program.nodes.count; k++)
        slots += program.instructions.at[k].op == &op_read_own;
    program_free(&program);
    return slots > (body->radius[2] ? MAX_SLOTS_IN_3D : MAX_SLOTS) ||
           graph_rewrite(graph, &body->main, tile_own_entry, tiler);
}

/* A GPU cannot unroll a stage that has an iteration, so only the fill has many loads in flight. */
bool tiled_body_build(KernelBody *out, Plan *plan, const Stage *producer, const Stage *stage) {
    Tiler tiler = {plan, producer, .body = out,
                   .tiles_all = plan->on_gpu && stage->iteration.count};
    bool ok = kernel_body_plain(out, plan, stage) &&
              (producer || graph_rewrite(plan->graph, &out->main, tile_fast_path_ops, &tiler)) &&
              graph_rewrite(plan->graph, &out->main, tiler_rewrite_neighbours, &tiler) &&
              graph_rewrite(plan->graph, &out->main, tiler_rewrite_own, &tiler);
    out->taps = count_taps(plan->graph, &tiler.values);
    ok = ok && preload_own_values(&tiler) && tile_own_entries(&tiler);
    free(tiler.values.at);
    return ok;
}

static Node tile_produced_reads(void *data, Node node, Node *arguments) {
    Tiler *tiler = data;
    Graph *graph = tiler->plan->graph;
    bool is_produced = graph_node(graph, node)->op == &op_read_cell &&
                       stage_stored_value(tiler->plan, tiler->producer, arguments[0]);
    return is_produced ? tiler_rewrite_neighbours(data, node, arguments)
                       : graph_remake(graph, node, arguments);
}

/* The runs of one stage share their axis and their face values. */
static bool add_run(KernelBody *body, Graph *graph, Node value) {
    const Op *op = graph_node(graph, value)->op;
    const int count = graph_node(graph, value)->count;
    Node arguments[OP_MAX_ARGUMENTS];
    arguments[count] = graph_constant(graph, (double)body->run.count);
    memcpy(arguments, graph_arguments(graph, value), count * sizeof *arguments);
    body->run_axis = graph_int_argument(graph, value, op->run_axis_argument);
    return graph_push(graph, &body->run, graph_make(graph, op->run_form, count + 1, arguments));
}

bool tiled_body_build_in_runs(KernelBody *out, Plan *plan, const Stage *producer,
                              const Stage *stage) {
    Tiler tiler = {plan, producer, .body = out};
    bool ok = kernel_body_plain(out, plan, stage) &&
              graph_rewrite(plan->graph, &out->main,
                            producer ? tile_produced_reads : tile_fast_path_ops, &tiler);
    bool all_have_runs = true;
    for (size_t i = 0; i < tiler.values.count; i++) {
        const Op *op = graph_node(plan->graph, tiler.values.at[i])->op;
        all_have_runs &= op && op->run_form;
    }
    for (size_t i = 0; ok && all_have_runs && i < tiler.values.count; i++)
        ok = add_run(out, plan->graph, tiler.values.at[i]);
    free(tiler.values.at);
    return ok;
}
