/* kernel_body.c: a stage's plain body, and the prefetch and streaming that any body may gain. */
#include "solvers/compiler/codegen/kernel_body.h"

#include <stdlib.h>

void kernel_body_free(KernelBody *body) {
    free(body->fill.at);
    free(body->run.at);
    free(body->preload.at);
    free(body->produce.at);
    free(body->main.at);
    free(body->stream.at);
    *body = (KernelBody){0};
}

bool kernel_body_plain(KernelBody *out, Plan *plan, const Stage *stage) {
    *out = (KernelBody){0};
    for (size_t i = 0; i < stage->effects.count; i++)
        if (!LIST_PUSH(out->main, stage->effects.at[i])) return diag_no_memory(plan->graph->diag);
    return true;
}

bool kernel_body_should_stream(const Plan *plan) {
    enum { MIN_BYTES = 16 << 20 }; /* a smaller array may well stay in cache */
    return optimisations_enabled(&plan->optimisations, OPTIMISATION_STREAMS,
                                 (size_t)plan->cells.count * plan_real_bytes(plan) >= MIN_BYTES);
}

static bool prefetch_inputs(KernelBody *body, Plan *plan, const NodeList *effects) {
    Graph *graph = plan->graph;
    Program program;
    bool ok = program_build(&program, graph, effects->at, effects->count);
    for (size_t k = program.uniform_count; ok && k < program.value_count; k++) {
        const Op *op = graph_node(graph, program.nodes.at[k])->op;
        if (op != &op_read_cell && !op->has_fast_path && (op != &op_read_own || plan->on_gpu))
            continue;
        Node prefetch =
            GRAPH(graph, stream_prefetch, graph_arguments(graph, program.nodes.at[k])[0]);
        size_t i = 0;
        while (i < body->stream.count && body->stream.at[i] != prefetch) i++;
        ok = prefetch && (i < body->stream.count || LIST_PUSH(body->stream, prefetch) ||
                          diag_no_memory(graph->diag));
    }
    program_free(&program);
    return ok;
}

bool kernel_body_add_prefetch(KernelBody *body, Plan *plan) {
    return body->run.count || prefetch_inputs(body, plan, &body->fill);
}

bool kernel_body_add_streaming(KernelBody *body, Plan *plan) {
    enum { MAX_ARRAYS = 16 };
    Graph *graph = plan->graph;
    if (!kernel_body_should_stream(plan) || !body->count) return true;
    if (!prefetch_inputs(body, plan, &body->fill) || !prefetch_inputs(body, plan, &body->main))
        return false;
    for (size_t i = 0; i < body->main.count && body->streamed < MAX_ARRAYS; i++) {
        Node *effect = &body->main.at[i];
        if (graph_node(graph, *effect)->op != &op_store) continue;
        Node pointer = graph_arguments(graph, *effect)[0],
             value = graph_arguments(graph, *effect)[1];
        Node slot = graph_constant(graph, body->streamed++),
             write = GRAPH(graph, stream_write, slot, pointer);
        *effect = GRAPH(graph, stream_buffer, slot, value);
        if (!*effect || !write || !LIST_PUSH(body->stream, write))
            return diag_no_memory(graph->diag);
    }
    return true;
}

bool kernel_body_defer_reductions(KernelBody *body, Plan *plan) {
    Graph *graph = plan->graph;
    body->defers_reductions =
        optimisations_enabled(&plan->optimisations, OPTIMISATION_LOOP_FISSION, true);
    for (size_t i = 0; body->defers_reductions && i < body->main.count; i++) {
        Node *effect = &body->main.at[i];
        const Op *op = graph_node(graph, *effect)->op;
        if (op->reduces && !op->span_form) body->defers_reductions = false;
        if (!op->span_form) continue;
        Node word = graph_arguments(graph, *effect)[0], term = graph_arguments(graph, *effect)[1];
        Node slot = graph_constant(graph, body->streamed++);

        if (!(*effect = GRAPH(graph, stream_buffer, slot, term)) ||
            !graph_push(graph, &body->stream,
                        graph_make(graph, op->span_form, 2, (Node[]){slot, word})))
            return false;
    }
    return true;
}
