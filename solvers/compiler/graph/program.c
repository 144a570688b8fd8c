/* program.c: sorts nodes topologically, rewrites them, and interprets them. */
#include "solvers/compiler/graph/program.h"

#include "solvers/compiler/math/mix_bits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void program_free(Program *program) {
    free(program->nodes.at);
    free(program->instructions.at);
    free(program->slots.at);
    *program = (Program){0};
}

static bool is_effect(const Graph *graph, Node node) {
    const Op *op = graph_node(graph, node)->op;
    return op && op->result == OP_RESULT_void;
}

/* A binary heap, with the highest node first. */
static bool heap_push(NodeList *heap, Node node) {
    if (!node) return true;
    if (!LIST_PUSH(*heap, node)) return false;
    size_t k = heap->count - 1;
    for (; k && heap->at[(k - 1) / 2] < node; k = (k - 1) / 2) heap->at[k] = heap->at[(k - 1) / 2];
    heap->at[k] = node;
    return true;
}

static Node heap_pop(NodeList *heap) {
    const Node highest = heap->at[0], last = heap->at[--heap->count];
    size_t k = 0;
    for (size_t child = 1; child < heap->count; k = child, child = 2 * k + 1) {
        child += child + 1 < heap->count && heap->at[child + 1] > heap->at[child];
        if (heap->at[child] <= last) break;
        heap->at[k] = heap->at[child];
    }
    heap->at[k] = last;
    return highest;
}

/* Lists the nodes that the roots need, from the highest down. All users of a node come before it,
   so its copies leave the heap together. No work goes with the size of the graph, which may hold
   thousands of programs. */
static bool find_needed(NodeList *found, const Graph *graph, const Node *roots, size_t count) {
    NodeList heap = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) ok = heap_push(&heap, roots[i]);
    while (ok && heap.count) {
        const Node node = heap_pop(&heap);
        if (found->count && found->at[found->count - 1] == node) continue;
        ok = LIST_PUSH(*found, node);
        for (int i = 0; ok && i < graph_node(graph, node)->count; i++)
            ok = heap_push(&heap, graph_arguments(graph, node)[i]);
    }
    free(heap.at);
    return ok;
}

static bool collect_values(Program *program, const Graph *graph, const Node *roots, size_t count) {
    NodeList needed = {0};
    bool ok = find_needed(&needed, graph, roots, count);
    for (int uniform = 1; uniform >= 0; uniform--) {
        for (size_t k = needed.count; ok && k-- > 0;)
            if (graph_is_uniform(graph, needed.at[k]) == uniform && !is_effect(graph, needed.at[k]))
                ok = LIST_PUSH(program->nodes, needed.at[k]);
        *(uniform ? &program->uniform_count : &program->value_count) = program->nodes.count;
    }
    free(needed.at);
    return ok;
}

int program_slot(const Program *program, const Graph *graph, Node node) {
    bool uniform = graph_is_uniform(graph, node);
    size_t low = uniform ? 0 : program->uniform_count;
    size_t high = uniform ? program->uniform_count : program->value_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(program->nodes.at[middle] <= node ? &low : &high) = middle;
    }
    return (int)low;
}

bool program_has(const Program *program, const Graph *graph, Node node) {
    size_t slot = (size_t)program_slot(program, graph, node);
    return slot < program->nodes.count && program->nodes.at[slot] == node;
}

static bool list_slots(Program *program, const Graph *graph) {
    bool ok = true;
    for (size_t k = 0; ok && k < program->nodes.count; k++) {
        Node node = program->nodes.at[k];
        for (int i = 0; ok && i < graph_node(graph, node)->count; i++)
            ok = LIST_PUSH(program->slots,
                           program_slot(program, graph, graph_arguments(graph, node)[i]));
    }
    return ok;
}

/* The instructions point into the list of slots, so that must be complete. */
static bool list_instructions(Program *program, const Graph *graph) {
    bool ok = true;
    for (size_t k = 0, used = 0; ok && k < program->nodes.count; k++) {
        const GraphNode *node = graph_node(graph, program->nodes.at[k]);
        Instruction instruction = {node->op, .count = node->count};
        if (node->op) memcpy(instruction.run, node->op->run, sizeof instruction.run);
        if (node->count) instruction.slots = &program->slots.at[used];
        used += node->count;
        ok = LIST_PUSH(program->instructions, instruction);
    }
    return ok;
}

bool program_build(Program *out, const Graph *graph, const Node *roots, size_t count) {
    Program program = {0};
    bool ok = collect_values(&program, graph, roots, count);
    for (size_t i = 0; ok && i < count; i++)
        if (is_effect(graph, roots[i])) ok = LIST_PUSH(program.nodes, roots[i]);
    ok = ok && list_slots(&program, graph) && list_instructions(&program, graph);
    if (!ok) program_free(&program);
    *out = program;
    return ok || diag_no_memory(graph->diag);
}

Node graph_remake(Graph *graph, Node node, const Node *arguments) {
    return graph_make(graph, graph_node(graph, node)->op, graph_node(graph, node)->count,
                      arguments);
}

void program_pick_roots(const Program *program, const Graph *graph, const Node *roots, size_t count,
                        const Node *by_slot, Node *out) {
    for (size_t i = 0, effect = program->value_count; i < count; i++)
        if (is_effect(graph, roots[i])) out[i] = by_slot[effect++];
        else out[i] = roots[i] ? by_slot[program_slot(program, graph, roots[i])] : 0;
}

bool graph_rewrite(Graph *graph, NodeList *roots, RewriteRule *rule, void *data) {
    Program program;
    if (!program_build(&program, graph, roots->at, roots->count)) return false;
    Node *replaced = calloc(program.nodes.count + 1, sizeof *replaced);
    bool ok = replaced || diag_no_memory(graph->diag);
    for (size_t k = 0; ok && k < program.nodes.count; k++) {
        Node node = program.nodes.at[k], arguments[OP_MAX_ARGUMENTS] = {0};
        for (int i = 0; i < graph_node(graph, node)->count; i++)
            arguments[i] = replaced[program.instructions.at[k].slots[i]];
        replaced[k] = k < program.uniform_count ? node : rule(data, node, arguments);
        ok = replaced[k] != 0;
    }
    if (ok) program_pick_roots(&program, graph, roots->at, roots->count, replaced, roots->at);
    free(replaced);
    program_free(&program);
    return ok;
}

bool graph_needs(const Graph *graph, const Node *roots, size_t count, Node node) {
    Program program;
    if (!program_build(&program, graph, roots, count)) return false;
    bool needs = program.nodes.at && program_has(&program, graph, node);
    program_free(&program);
    return needs;
}

double graph_evaluate(Graph *graph, Node node) {
    Program program;
    if (!program_build(&program, graph, &node, 1)) return NAN;
    program_refresh(&program, graph);
    program_free(&program);
    return graph_number(graph, node);
}

uint64_t graph_hash_values(const Graph *graph, const Node *nodes, size_t count) {
    uint64_t hash = 1;
    for (size_t i = 0; i < count; i++)
        hash = mix_bits(hash + bits_f64(graph_number(graph, nodes[i])));
    return hash;
}

void program_mark_dependence(const Program *program, Graph *graph) {
    for (size_t k = 0; k < program->uniform_count; k++)
        graph_mark_dependence(graph, program->nodes.at[k], DEPENDENCE_PLAN);
}

void program_refresh(const Program *program, Graph *graph) {
    for (size_t k = 0; k < program->uniform_count; k++) graph_refresh(graph, program->nodes.at[k]);
}

void program_load(const Program *program, const Graph *graph, Value *values) {
    for (size_t k = 0; k < program->uniform_count; k++)
        values[k] = graph_node(graph, program->nodes.at[k])->value;
}

static void run_slots(const Program *program, size_t first, size_t end, Precision precision,
                      Item *at, Value *values) {
    const Instruction *instructions = program->instructions.at;
    for (size_t k = first; k < end; k++) {
        OpFunction *run = instructions[k].run[precision];
        if (run) values[k].number = run(at, values, instructions[k].slots);
    }
}

void program_run(const Program *program, Precision precision, Item *at, Value *values) {
    run_slots(program, program->uniform_count, program->nodes.count, precision, at, values);
}

void program_run_uniform(const Program *program, Value *values) {
    run_slots(program, 0, program->uniform_count, PRECISION_DOUBLE, NULL, values);
}
