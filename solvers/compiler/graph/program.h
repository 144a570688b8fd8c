/* program.h: the nodes that some roots need, in an order of evaluation. */
#pragma once

#include "solvers/compiler/graph/graph.h"

#include <stdint.h>

/* What the interpreter needs of a node. It is a copy, which threads can read while the graph
   changes. */
typedef struct {
    const Op *op;       /* NULL: a constant or a variable */
    OpFunction *run[2]; /* the operation's, or NULL */
    const int *slots;   /* of the arguments; NULL if there are none */
    int count;
} Instruction;

/* Slot k holds nodes.at[k]: first the uniform nodes, then the other values, then the effects in the
   roots' order. So a program does all its reads before its first write. */
typedef struct {
    NodeList nodes;
    LIST(Instruction) instructions;
    size_t uniform_count, value_count; /* where the first two groups end */
    LIST(int) slots;                   /* the instructions', one after another */
} Program;

/* On success the caller calls program_free. */
bool program_build(Program *out, const Graph *graph, const Node *roots, size_t count);
void program_free(Program *program);

/* Whether the program computes a node, and in which slot. */
bool program_has(const Program *program, const Graph *graph, Node node);
int program_slot(const Program *program, const Graph *graph, Node node);

/* Sets out[i] to the entry for roots[i] in an array with one for each slot. The roots are those
   that the program was built from, and `out` may be the same array. */
void program_pick_roots(const Program *program, const Graph *graph, const Node *roots, size_t count,
                        const Node *by_slot, Node *out);

/* Returns the replacement for a node that is not uniform. `arguments` are already replaced. */
typedef Node RewriteRule(void *data, Node node, Node *arguments);

/* Replaces the roots, by applying a rule bottom-up to every node that they need. */
bool graph_rewrite(Graph *graph, NodeList *roots, RewriteRule *rule, void *data);

/* The node's operation on other arguments: the default case of a rule. */
Node graph_remake(Graph *graph, Node node, const Node *arguments);

/* Brings the uniform nodes up to date with the graph's variables. */
void program_refresh(const Program *program, Graph *graph);

/* Whether the roots depend on a node. False without memory, which the graph's Diag then says. */
bool graph_needs(const Graph *graph, const Node *roots, size_t count, Node node);

/* The current value of one uniform node. It builds a program each time, so it is slow. */
double graph_evaluate(Graph *graph, Node node);

/* A hash of the values that some uniform nodes have, to tell whether they have changed. */
uint64_t graph_hash_values(const Graph *graph, const Node *nodes, size_t count);

/* Records that the plan depends on the current values of the program's uniform nodes. */
void program_mark_dependence(const Program *program, Graph *graph);

/* The reference interpreter: program_load fills the uniform slots, and program_run computes the
   rest for one item. */
void program_load(const Program *program, const Graph *graph, Value *values);
void program_run(const Program *program, Precision precision, Item *at, Value *values);

/* Recomputes the uniform slots in `values`, and leaves the graph alone. */
void program_run_uniform(const Program *program, Value *values);
