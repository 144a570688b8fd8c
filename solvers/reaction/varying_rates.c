/* varying_rates.c: interpolates the rates' inputs: the time, series, maps, and functions of those
   such as cos and max. Sums, products and quotients are computed from them, so a total that the
   rates conserve stays conserved, however each rate is written. */
#include "solvers/reaction/varying_rates.h"

#include "solvers/compiler/graph/derivative.h"
#include "solvers/compiler/graph/program.h"

#include <stdlib.h>

/* Just short of the whole slope, so that rounding takes no input past 0. */
static const double SLOPE_SHARE = 1 - 1e-6;

enum { TERMS = 4 };

/* What is known of a node of the rates at the middle. */
typedef struct {
    Node start, end; /* the same expression at those times; 0 within an input */
    bool reads_fields, is_input;
    Node image;
} TimedNode;

static Node *term_of(const Kinetics *kinetics, size_t index) {
    Rates *rates = &kinetics->rates[index / TERMS];
    return (Node *[TERMS]){&rates->reaction, &rates->flux, &rates->decay,
                           &rates->deposition}[index % TERMS];
}

static void find_field_reads(TimedNode *nodes, const Program *program, const Kinetics *kinetics) {
    const Graph *graph = kinetics->planner->builder->graph;
    for (size_t i = 0; i < kinetics->count; i++)
        if (program_has(program, graph, kinetics->values[i]))
            nodes[program_slot(program, graph, kinetics->values[i])].reads_fields = true;
    for (size_t k = program->uniform_count; k < program->nodes.count; k++) {
        const Instruction *instruction = &program->instructions.at[k];
        for (int i = 0; i < instruction->count; i++)
            nodes[k].reads_fields |= nodes[instruction->slots[i]].reads_fields;
    }
}

static bool is_rational(const Op *op) {
    return op->derivative == derive_linear || op->derivative == derive_product ||
           op->derivative == derive_quotient;
}

/* The three were lowered alike, so their nodes match from the roots down to the inputs. */
static void find_inputs(TimedNode *nodes, const Program *program, const Kinetics *middle) {
    const Graph *graph = middle->planner->builder->graph;
    for (size_t k = program->nodes.count; k-- > 0;) {
        const Instruction *instruction = &program->instructions.at[k];
        const Op *op = instruction->op;
        TimedNode *node = &nodes[k];
        if (node->start == node->end) continue;
        if (!op || op->varies || program->nodes.at[k] == middle->time ||
            !(node->reads_fields || is_rational(op)) || graph_node(graph, node->start)->op != op ||
            graph_node(graph, node->end)->op != op) {
            if (node->reads_fields) node->start = node->end = 0;
            else node->is_input = true;
            continue;
        }
        for (int i = 0; i < instruction->count; i++) {
            nodes[instruction->slots[i]].start = graph_arguments(graph, node->start)[i];
            nodes[instruction->slots[i]].end = graph_arguments(graph, node->end)[i];
        }
    }
}

static bool is_switch(const Program *program, size_t slot) {
    const Op *op = program->instructions.at[slot].op;
    return op && op->is_step;
}

/* From -1 to 1 over the span. It is 0 if a switch changes, since that may guard another input, as
   in s * (s > 0). */
static Node position_in_span(const TimedNode *nodes, const Program *program, Kinetics *middle) {
    Graph *graph = middle->planner->builder->graph;
    Node is_smooth = graph_constant(graph, 1), zero = graph_constant(graph, 0);
    for (size_t k = 0; k < program->nodes.count; k++) {
        if (!nodes[k].is_input) continue;
        Node now = program->nodes.at[k];
        if (is_switch(program, k))
            is_smooth = graph_and(graph, is_smooth,
                                  graph_and(graph, GRAPH(graph, equal, nodes[k].start, now),
                                            GRAPH(graph, equal, nodes[k].end, now)));
        else if (!middle->progress) middle->progress = graph_variable(graph, VARIES_TIME, 0);
    }
    if (!middle->progress) return 0;
    return graph_multiply(
        graph, graph_select(graph, is_smooth, graph_constant(graph, 2 * SLOPE_SHARE), zero),
        graph_subtract(graph, middle->progress, graph_constant(graph, 0.5)));
}

/* The slope is the minmod of those in the two halves of the span. So an input stays within its
   three values, and one that jumps is held. A product of the slopes could underflow. */
static Node interpolate(Graph *graph, Node middle, const TimedNode *node, Node position) {
    Node before = graph_subtract(graph, middle, node->start),
         after = graph_subtract(graph, node->end, middle), zero = graph_constant(graph, 0);
    Node low = GRAPH(graph, min, before, after), high = GRAPH(graph, max, before, after);
    Node slope = graph_select(graph, GRAPH(graph, less, zero, low), low,
                              graph_select(graph, GRAPH(graph, less, high, zero), high, zero));
    return graph_add(graph, middle, graph_multiply(graph, slope, position));
}

static void make_images(TimedNode *nodes, const Program *program, Graph *graph, Node position) {
    for (size_t k = 0; k < program->nodes.count; k++) {
        const Instruction *instruction = &program->instructions.at[k];
        TimedNode *node = &nodes[k];
        node->image = program->nodes.at[k];
        if (!position || node->start == node->end) continue;
        if (!node->is_input) {
            Node arguments[OP_MAX_ARGUMENTS];
            for (int i = 0; i < instruction->count; i++)
                arguments[i] = nodes[instruction->slots[i]].image;
            node->image = graph_remake(graph, node->image, arguments);
        } else if (!is_switch(program, k))
            node->image = interpolate(graph, node->image, node, position);
    }
}

bool varying_rates_interpolate(Kinetics *middle, const Kinetics *start, const Kinetics *end) {
    ModelBuilder *builder = middle->planner->builder;
    Graph *graph = builder->graph;
    const size_t count = TERMS * middle->count;
    Node *roots = POOL_NEW(builder->pool, Node, count);
    for (size_t i = 0; roots && i < count; i++) roots[i] = *term_of(middle, i);
    Program program;
    if (!roots || !plan_ok(&builder->plan) || !program_build(&program, graph, roots, count))
        return false;
    TimedNode *nodes = calloc(program.nodes.count + 1, sizeof *nodes);
    if (nodes) {
        for (size_t i = 0; i < count; i++)
            nodes[program_slot(&program, graph, roots[i])] =
                (TimedNode){.start = *term_of(start, i), .end = *term_of(end, i)};
        find_field_reads(nodes, &program, middle);
        find_inputs(nodes, &program, middle);
        make_images(nodes, &program, graph, position_in_span(nodes, &program, middle));
        for (size_t i = 0; i < count; i++)
            *term_of(middle, i) = nodes[program_slot(&program, graph, roots[i])].image;
    } else diag_no_memory(builder->diag);
    free(nodes);
    program_free(&program);
    return plan_ok(&builder->plan);
}
