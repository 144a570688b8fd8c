/* feedback.c: lists the readings, and plans a routine that takes them for each reader. */
#include "solvers/grid/feedback.h"

#include "solvers/compiler/math/mix_bits.h"

#include <stdlib.h>
#include <string.h>

typedef struct FeedbackReading {
    Symbol *symbol;
    const Syntax *call;         /* or NULL */
    Binding *bindings;          /* that the call sees; in the pool */
    Place place;                /* of the call, which may be in a define */
    Formula keys[READER_COUNT]; /* each reader's first key that awaits it; or zeroed */
    uint64_t key_hash;          /* a call belongs to one key */
    uint64_t draw_hash;         /* seeds the draws within a call */
    Node variable;
} FeedbackReading;

void feedback_free(Feedback *feedback) {
    free(feedback->readings.at);
    *feedback = (Feedback){0};
}

void feedback_begin_step(Feedback *feedback, const ModelBuilder *builder) {
    feedback->reader = READER_STEP;
    feedback->first_check = builder->start->actions.count;
}

void feedback_begin_samples(Feedback *feedback, ModelBuilder *builder) {
    feedback->reader = READER_SAMPLES;
    feedback->first_sample = builder->step->actions.count;
    builder->sample_time = builder_time(builder, 1);
}

/* Readings */

/* The arguments of one call to a define share their outer bindings. */
static Binding *copy_bindings(Pool *pool, const Binding *bindings) {
    Binding *first = NULL, **link = &first,
            *outer = bindings ? copy_bindings(pool, bindings->outer) : NULL;
    for (; bindings && (*link = POOL_NEW(pool, Binding, 1)); bindings = bindings->next) {
        **link = (Binding){bindings->name, bindings->syntax, bindings->place, .outer = outer};
        link = &(*link)->next;
    }
    return first;
}

static bool are_same_arguments(const Binding *a, const Binding *b) {
    for (; a && b && a->syntax == b->syntax; b = b->outer) a = a->outer;
    return !a && !b;
}

static FeedbackReading *add_reading(Feedback *feedback, const Scope *scope,
                                    FeedbackReading reading) {
    Language *language = scope->language;
    reading.place = scope->place;
    reading.variable = graph_variable(&language->graph, VARIES_TIME | VARIES_FEEDBACK, 0);
    if (LIST_PUSH(feedback->readings, reading))
        return &feedback->readings.at[feedback->readings.count - 1];
    diag_no_memory(language->diag);
    return NULL;
}

static FeedbackReading *find_name(Feedback *feedback, const Scope *scope, Symbol *symbol) {
    if (symbol->index) return &feedback->readings.at[symbol->index - 1];
    FeedbackReading *reading = add_reading(feedback, scope, (FeedbackReading){.symbol = symbol});
    if (reading) symbol->index = (int)feedback->readings.count;
    return reading;
}

/* Planners lower a key many times, and must get the same node each time. */
static FeedbackReading *find_call(Feedback *feedback, const Scope *scope, Symbol *symbol,
                                  const Syntax *call) {
    uint64_t key_hash = scope->formula->hash, draw_hash = mix_bits(key_hash);
    for (size_t i = 0; i < feedback->readings.count; i++) {
        FeedbackReading *reading = &feedback->readings.at[i];
        if (!reading->call || reading->key_hash != key_hash) continue;
        if (reading->call == call && are_same_arguments(reading->bindings, scope->bindings))
            return reading;
        draw_hash = mix_bits(draw_hash);
    }
    Binding *bindings = copy_bindings(&scope->language->pool, scope->bindings);
    return add_reading(
        feedback, scope,
        (FeedbackReading){symbol, call, bindings, .key_hash = key_hash, .draw_hash = draw_hash});
}

Node feedback_read(Feedback *feedback, const Scope *scope, Symbol *symbol, const Syntax *call) {
    FeedbackReading *reading =
        call ? find_call(feedback, scope, symbol, call) : find_name(feedback, scope, symbol);
    if (!reading) return 0;
    if (!reading->keys[feedback->reader].key) reading->keys[feedback->reader] = *scope->formula;
    return reading->variable;
}

/* Lowering */

static Scope model_scope(ModelBuilder *builder, const Formula *user, unsigned allowed) {
    return (Scope){&builder->language, ALLOW_TIME | ALLOW_REDUCTIONS | allowed,
                   builder->sample_time ? builder->sample_time : builder_time(builder, 0),
                   .formula = user};
}

Node model_formula_lower(ModelFormula *formula, const Scope *caller, unsigned allowed) {
    ModelBuilder *builder = builder_of(caller);
    const Routine *routine = builder->telemetry_pass->routine;
    if (formula->routine != routine)
        *formula = (ModelFormula){formula->formula, .routine = routine};
    Scope scope = model_scope(builder, caller->formula, allowed);
    return formula_lower_once(&formula->formula, &scope, &formula->lowered);
}

static Node lower_reading(ModelBuilder *builder, const FeedbackReading *reading, Formula key) {
    int draws = 0;
    key.hash = reading->draw_hash;
    Scope scope = model_scope(builder, &key, 0);
    scope.place = reading->place;
    scope.bindings = reading->bindings;
    scope.draws = &draws;
    return reading->call ? scope_lower_uncached(&scope, reading->call)
                         : reading->symbol->type->value(&scope, reading->symbol);
}

/* Planning */

static void refuse_agents(ModelBuilder *builder, const Routine *routine,
                          const FeedbackReading *reading, const Formula *key) {
    for (size_t i = 0; plan_ok(&builder->plan) && i < routine->actions.count; i++) {
        const Stage *stage = routine->actions.at[i].stage;
        if (stage && stage->domain->kind)
            diag_refuse(builder->diag, key->place,
                        "%s cannot read %s%s, which measures agents: they are there only after the "
                        "first values; write a number or a parameter here, and for a child read it "
                        "in spawn.KIND.STATE",
                        key->key, reading->symbol->name, reading->call ? "()" : "");
    }
}

/* The routine that takes the readings that a reader awaits, or NULL if there are none. */
static Routine *plan_readings(Feedback *feedback, ModelBuilder *builder, Reader reader,
                              bool has_agents) {
    Plan *plan = &builder->plan;
    NodeList variables = {0}, values = {0};
    ReductionPass pass = {0};
    builder->telemetry_pass = &pass;
    for (size_t i = 0; plan_ok(plan) && i < feedback->readings.count; i++) {
        FeedbackReading *reading = &feedback->readings.at[i];
        const Formula key = reading->keys[reader];
        if (!key.key) continue;
        reading->keys[reader] = (Formula){0};
        if (!pass.routine) pass = reduction_pass_start(plan, plan_routine(plan), "feedback");
        if (!pass.routine) break;
        Node value = lower_reading(builder, reading, key);
        if (!LIST_PUSH(variables, reading->variable) || !LIST_PUSH(values, value))
            diag_no_memory(builder->diag);
        if (!has_agents) refuse_agents(builder, pass.routine, reading, &key);
    }
    builder->telemetry_pass = NULL;
    plan_assign(plan, pass.routine, variables.at, values.at, values.count);
    free(variables.at);
    free(values.at);
    return pass.routine;
}

Routine *feedback_plan_first(Feedback *feedback, ModelBuilder *builder, bool has_agents) {
    return plan_readings(feedback, builder, READER_FIRST_VALUES, has_agents);
}

static bool any_has_feedback(const Graph *graph, const NodeList *nodes) {
    for (size_t i = 0; i < nodes->count; i++)
        if (graph_varies(graph, nodes->at[i]) & VARIES_FEEDBACK) return true;
    return false;
}

bool feedback_is_in(const Graph *graph, const Routine *routine, size_t first_action) {
    for (size_t i = first_action; i < routine->actions.count; i++) {
        const Stage *stage = routine->actions.at[i].stage;
        const Routine *body = routine->actions.at[i].repeat.body;
        if ((body && feedback_is_in(graph, body, 0)) ||
            (stage &&
             (any_has_feedback(graph, &stage->effects) || any_has_feedback(graph, &stage->each))))
            return true;
    }
    return false;
}

void feedback_insert(Plan *plan, Routine *routine, size_t index, Routine *readings) {
    const size_t count = routine->actions.count;
    plan_include(plan, routine, readings);
    if (routine->actions.count == count) return;
    Action *actions = routine->actions.at, added = actions[count];
    memmove(actions + index + 1, actions + index, (count - index) * sizeof *actions);
    actions[index] = added;
}

void feedback_end_step(Feedback *feedback, ModelBuilder *builder) {
    feedback_insert(&builder->plan, builder->step, feedback->first_sample,
                    plan_readings(feedback, builder, READER_SAMPLES, true));
    builder->sample_time = 0;
    feedback->reader = READER_BETWEEN_STEPS;
    feedback->first_routine = builder->plan.routines.count;
}

/* The start checks the first step's wind and diffusion, and the survey those of later steps. A
   change to a parameter that the start reads rebuilds the model, so it reads no more than it must.
 */
static void plan_step(Feedback *feedback, ModelBuilder *builder) {
    Plan *plan = &builder->plan;
    Routine *readings = plan_readings(feedback, builder, READER_STEP, true);
    feedback->is_in_step = readings != NULL;
    feedback_insert(plan, builder->step, 0, readings);
    feedback_insert(plan, builder->survey, 0, readings);
    if (feedback_is_in(builder->graph, builder->start, feedback->first_check))
        feedback_insert(plan, builder->start, feedback->first_check, readings);
}

/* Those of these routines that run with the steps are queries of telemetry, which take no
   readings. */
static void plan_between_steps(Feedback *feedback, ModelBuilder *builder) {
    Plan *plan = &builder->plan;
    const size_t end = plan->routines.count;
    Routine *readings = plan_readings(feedback, builder, READER_BETWEEN_STEPS, true);
    if (!readings) return;
    readings->frequency = RUNS_RARELY;
    for (size_t i = feedback->first_routine; i < end; i++) {
        Routine *routine = plan->routines.at[i];
        if (routine->frequency != RUNS_WITH_STEPS && feedback_is_in(builder->graph, routine, 0))
            feedback_insert(plan, routine, 0, readings);
    }
}

bool feedback_plan(Feedback *feedback, ModelBuilder *builder) {
    if (!feedback->readings.count) return true;
    plan_between_steps(feedback, builder);
    plan_step(feedback, builder);
    return plan_ok(&builder->plan);
}
