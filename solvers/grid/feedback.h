/* feedback.h: telemetry that rules read.

   A rule gets a uniform variable, a *reading*, which holds its value through the whole step. What
   it stands for is lowered later, into reductions and one assignment that go before the stages
   that read it. */
#pragma once

#include "solvers/grid/model_builder.h"

/* Whose formulas are being lowered. That decides when their readings are taken. */
typedef enum {
    READER_STEP,
    READER_FIRST_VALUES,
    READER_SAMPLES,       /* statistics and receptors, at the end of the step */
    READER_BETWEEN_STEPS, /* outputs, pictures and commands */
    READER_COUNT
} Reader;

/* A zeroed Feedback is valid, and safe to free. */
typedef struct {
    Reader reader;
    LIST(struct FeedbackReading) readings;
    bool is_in_step;      /* after feedback_plan: a rule reads telemetry, or a global changes */
    size_t first_check;   /* the start's first action after the first values */
    size_t first_sample;  /* the step's first action after its rules */
    size_t first_routine; /* of those that run between steps */
} Feedback;

/* A formula of the whole model, such as a metric's. It is lowered once for each routine. */
typedef struct {
    Formula formula;
    LazyNode lowered;
    const Routine *routine; /* that computes `lowered` */
} ModelFormula;

void feedback_free(Feedback *feedback);

/* These mark the points in planning at which the model is complete for the first step, at which
   the step lacks only its samples, and at which it has those. */
void feedback_begin_step(Feedback *feedback, const ModelBuilder *builder);
void feedback_begin_samples(Feedback *feedback, ModelBuilder *builder);
void feedback_end_step(Feedback *feedback, ModelBuilder *builder);

/* For a symbol's callback, where the builder has no telemetry_pass: the reading of the symbol, or
   of a call to it. The callback is repeated later, with a pass. Without a call, this keeps its
   place in the symbol's `index`. */
Node feedback_read(Feedback *feedback, const Scope *scope, Symbol *symbol, const Syntax *call);

/* Lowers into the builder's telemetry_pass. `allowed` is beside what telemetry may always use. */
Node model_formula_lower(ModelFormula *formula, const Scope *caller, unsigned allowed);

/* Whether a routine's stages, from one action on, depend on a global or a reading. */
bool feedback_is_in(const Graph *graph, const Routine *routine, size_t first_action);

/* A routine that takes the readings of the first values that were lowered since the last call, or
   NULL if there are none. Unless the model `has_agents` by then, it refuses to measure them. */
Routine *feedback_plan_first(Feedback *feedback, ModelBuilder *builder, bool has_agents);

/* As plan_include, but before the action that has this index. */
void feedback_insert(Plan *plan, Routine *routine, size_t index, Routine *readings);

/* Plans all other readings. Call it once every rule and output is planned. */
bool feedback_plan(Feedback *feedback, ModelBuilder *builder);
