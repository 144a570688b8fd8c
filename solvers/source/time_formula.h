/* time_formula.h: a uniform node that the host evaluates at any time, or bounds over a span of
   time by interval arithmetic (Moore 1966). */
#pragma once

#include "solvers/compiler/graph/pool.h"
#include "solvers/compiler/graph/program.h"

typedef struct {
    double low, high; /* infinite where no bound is known */
    bool is_rough;    /* the value may jump within the span, or pass a row of a series */
} Bounds;

typedef struct {
    Node node;
    Program program;
    Value *values;         /* by slot; in the pool */
    Bounds *bounds;        /* likewise */
    int time_slot, result; /* the first is -1 if the node does not read the time */
} TimeFormula;

/* `time` is the variable that stands for t. The caller calls time_formula_free, even on failure. */
bool time_formula_build(TimeFormula *out, Graph *graph, Pool *pool, Node node, Node time);
void time_formula_free(TimeFormula *formula);

/* Takes the values of the other variables from the graph. Call it whenever they have changed. */
void time_formula_load(TimeFormula *formula, const Graph *graph);

double time_formula_at(TimeFormula *formula, double time);
Bounds time_formula_bounds(TimeFormula *formula, double begin, double end);

/* The bounds while each of some variables, which may include the time, stays within its range. */
Bounds time_formula_bounds_over(TimeFormula *formula, const Node *variables, const Bounds *ranges,
                                size_t count);
