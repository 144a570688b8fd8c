/* periods.h: consecutive periods of one length, such as the hours of hourly means. Each ends with
   the first step that reaches its time. All follows from the number of steps, so it needs no state.
 */
#pragma once

#include "solvers/grid/model_builder.h"

typedef struct {
    double start;  /* the steps before the first period */
    double length; /* in steps: at least 1, and infinite for one period that never ends */
} Periods;

/* Reads a key that gives the length, as a time. Without the key, that is `otherwise` steps. */
bool periods_read(Periods *out, ModelBuilder *builder, const Section *section, const char *key,
                  double start, double otherwise);

/* Whether the run takes steps, but ends before the first period does. */
bool periods_outlast_run(Periods periods, const ModelBuilder *builder);

/* The periods that have ended after some steps; and the steps after which some have. */
double periods_count(Periods periods, double steps);
double periods_steps(Periods periods, double count);

/* The same, of uniform nodes. */
Node periods_count_node(Graph *graph, Periods periods, Node steps);
Node periods_steps_node(Graph *graph, Periods periods, Node count);

/* Uniform nodes about the current step. */
typedef struct {
    Node index;        /* of its period, from 0 */
    Node steps;        /* of that period, up to and with this one; at most 0 before the first */
    Node begins, ends; /* `begins` also holds before the first period */
} PeriodStep;

PeriodStep periods_this_step(ModelBuilder *builder, Periods periods);
