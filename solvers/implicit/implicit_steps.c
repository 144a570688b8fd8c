/* implicit_steps.c: plans the tries, and judges them on the host. */
#include "solvers/implicit/implicit_steps.h"

#include "solvers/grid/solid.h"
#include "solvers/implicit/newton.h"
#include "solvers/implicit/substep_start.h"
#include "solvers/implicit/trial_fields.h"
#include "solvers/reaction/field_reads.h"
#include "solvers/reaction/noise.h"

#include <float.h>
#include <math.h>

static const double MAX_SUBSTEPS = 4096;
/* The passes of a super-step that a substep costs: 40 to 100 on a CPU, from 64² to 96³ cells. */
static const double SUBSTEP_PASSES = 70;
/* One backward Euler step misses a mode's exact decay by at most this fraction of its change. */
static const double WORST_ERROR = 0.3;

/* Uniform nodes, about one field after a try. */
typedef struct {
    Node most, least;
    Node change, difference; /* the largest, from the step's start and from the try before */
    Node diffusion_number;
} TryResult;

typedef struct {
    ModelBuilder *builder;
    const FieldGroup *group;
    Newton *newton;
    TryResult *results;
    double tolerance;
    Node passes, has_solved; /* null nodes, unless the steps may be given up */
    SubstepClock clock;
    Node has_more, again;     /* variables that the host sets */
    double last_try;          /* the substeps of the try before, if it converged */
    double stiffness, growth; /* the largest in this try, as in a NewtonReport */
} ImplicitSteps;

static bool has_tensor(const Field *field) {
    return field->cross_diffusion[0].given || field->cross_diffusion[1].given ||
           field->cross_diffusion[2].given;
}

ImplicitFit implicit_steps_fit(ModelBuilder *builder, const FieldGroup *group) {
    ImplicitFit fit = builder->tolerance > 0 ? IMPLICIT_SUITED : IMPLICIT_UNSUITED;
    for (size_t i = 0; fit != IMPLICIT_UNSUITED && i < group->count; i++) {
        const Field *field = group->fields[i];
        const NoiseSplit reaction = noise_split(builder, field, builder_time(builder, 0));
        if (has_tensor(field) || field->noise.given ||
            field_is_read_by(builder, &reaction.noisy, 1, NULL))
            fit = IMPLICIT_UNSUITED;
        else if (field_reads_neighbours(builder, group, &reaction.smooth, 1)) fit = IMPLICIT_SLOW;
    }
    return fit;
}

/* The host's part */

static double value_of(const ImplicitSteps *steps, Node node) {
    return graph_evaluate(steps->builder->graph, node);
}

static void set(const ImplicitSteps *steps, Node variable, double number) {
    graph_set(steps->builder->graph, variable, (Value){.number = number});
}

static void start_try(ImplicitSteps *steps, double substeps) {
    set(steps, steps->clock.count, substeps);
    set(steps, steps->clock.done, 0);
    steps->stiffness = steps->growth = 0;
    newton_discard_gains(steps->newton);
}

static bool start_tries(void *data, Engine *engine, Diag *diag) {
    (void)engine, (void)diag;
    ImplicitSteps *steps = data;
    double least = fmin(fmax(value_of(steps, steps->clock.least), 1), MAX_SUBSTEPS);
    for (size_t i = 0; i < steps->group->count; i++)
        least = fmax(least, (double)steps->group->fields[i]->substeps);
    steps->last_try = 0;
    start_try(steps, least);
    return true;
}

static bool end_substep(void *data, Engine *engine, Diag *diag) {
    (void)engine, (void)diag;
    ImplicitSteps *steps = data;
    const NewtonReport *report = newton_report(steps->newton);
    steps->stiffness = fmax(steps->stiffness, report->stiffness);
    steps->growth = fmax(steps->growth, report->growth);
    const double done = value_of(steps, steps->clock.done) + 1;
    set(steps, steps->clock.done, done);
    set(steps, steps->has_more,
        report->outcome == NEWTON_CONVERGED && done < value_of(steps, steps->clock.count));
    return true;
}

/* The error over what is allowed. The measure is the field's range or its change, so that an
   offset, as of a temperature, hides nothing. */
static double error_ratio(const ImplicitSteps *steps, const TryResult *result, double substeps) {
    const double most = value_of(steps, result->most), least = value_of(steps, result->least),
                 change = value_of(steps, result->change);
    const double fastest = 2 * value_of(steps, result->diffusion_number) + steps->stiffness;
    const double epsilon =
        steps->builder->plan.precision == PRECISION_SINGLE ? FLT_EPSILON : DBL_EPSILON;
    const double bound = steps->group->count > 1 ? WORST_ERROR : fmin(WORST_ERROR, fastest / 2);
    const double error = steps->last_try ? value_of(steps, result->difference) * steps->last_try /
                                               (substeps - steps->last_try)
                                         : bound * change / substeps;
    return error == 0 ? 0
                      : error / (steps->tolerance * fmax(most - least, change) +
                                 32 * epsilon * fmax(fabs(most), fabs(least)));
}

/* The substeps of the next try; 0 if this one is good. Without a like try before it, the error is
   only a bound, so the next is short. Growth counts by each cell's own size: a trace may come to
   matter. */
static double next_substeps(ImplicitSteps *steps, double substeps) {
    if (newton_report(steps->newton)->outcome != NEWTON_CONVERGED) {
        steps->last_try = 0;
        return 4 * substeps;
    }
    double ratio = 0;
    for (size_t i = 0; i < steps->group->count; i++)
        ratio = fmax(ratio, error_ratio(steps, &steps->results[i], substeps));
    const double for_growth = ceil(steps->growth * steps->growth / (2 * steps->builder->tolerance));
    const double factor = substeps <= 8 * steps->last_try ? fmax(1.2 * ratio, 2) : 2;
    steps->last_try = substeps;
    return ratio <= 1 && for_growth <= substeps ? 0 : fmax(ceil(factor * substeps), for_growth);
}

static bool judge_try(void *data, Engine *engine, Diag *diag) {
    (void)engine;
    ImplicitSteps *steps = data;
    /* A second try mostly serves only to measure the error, so it may cost only a small part. */
    const double margin = steps->last_try ? 1 : 6;
    const double substeps = value_of(steps, steps->clock.count),
                 next = next_substeps(steps, substeps);
    const bool may_go_on = steps->passes
                               ? margin * next * SUBSTEP_PASSES < value_of(steps, steps->passes)
                               : substeps < MAX_SUBSTEPS;
    const bool again = next > 0 && may_go_on;
    set(steps, steps->again, again);
    if (again) start_try(steps, steps->passes ? next : fmin(next, MAX_SUBSTEPS));
    if (steps->passes) set(steps, steps->has_solved, next == 0);
    return again || steps->passes || newton_require_convergence(steps->newton, diag);
}

/* The plan */

static void plan_results(const ImplicitSteps *steps, const TrialFields *trial, Routine *routine) {
    ModelBuilder *builder = steps->builder;
    Plan *plan = &builder->plan;
    Graph *graph = builder->graph;
    ReductionPass pass = reduction_pass_start(plan, routine, steps->group->name);
    Stage *stage = plan_stage(plan, routine, steps->group->name, &plan->cells);
    for (size_t i = 0; i < steps->group->count; i++) {
        const Array *last_try = plan_cell_array(plan, VARIES_TIME);
        if (!last_try) return;
        TryResult *result = &steps->results[i];
        Node value = plan_read(plan, trial->at[i].values, 0, 0);
        Node change = graph_subtract(graph, value, field_value(builder, steps->group->fields[i])),
             difference = graph_subtract(graph, value, GRAPH(graph, read_own, last_try->now));
        result->most = reduction_max(&pass, &plan->cells, solid_mask(builder, value, -INFINITY));
        result->least = reduction_min(&pass, &plan->cells, solid_mask(builder, value, INFINITY));
        result->change = reduction_max(&pass, &plan->cells, GRAPH(graph, abs, change));
        result->difference = reduction_max(&pass, &plan->cells, GRAPH(graph, abs, difference));
        stage_store(plan, stage, last_try->now, value);
    }
}

static void plan_tries(ImplicitSteps *steps, const TrialFields *trial,
                       const FieldEquation *equations, Routine *routine) {
    Plan *plan = &steps->builder->plan;
    plan_call(plan, routine, start_tries, steps);
    Routine *each_try = plan_do_while(plan, routine, steps->again);
    trial_fields_plan_copy(trial, each_try);
    Routine *substep = plan_do_while(plan, each_try, steps->has_more);
    Stage *save = plan_stage(plan, substep, steps->group->name, &plan->cells);
    for (size_t i = 0; i < steps->group->count; i++)
        stage_store(plan, save, equations[i].before->now,
                    plan_read(plan, trial->at[i].values, 0, 0));
    plan_include(plan, substep, newton_routine(steps->newton));
    plan_call(plan, substep, end_substep, steps);
    plan_results(steps, trial, each_try);
    plan_call(plan, each_try, judge_try, steps);
}

/* The equations have their diffusivities. */
static bool plan_steps(const ImplicitPhase *phase, ImplicitSteps settings,
                       FieldEquation *equations) {
    ModelBuilder *builder = settings.builder;
    Plan *plan = &builder->plan;
    const FieldGroup *group = settings.group;
    ImplicitSteps *steps = POOL_NEW(builder->pool, ImplicitSteps, 1);
    TrialFields trial;
    if (!steps || !trial_fields_create(&trial, builder, group)) return false;
    *steps = settings;
    steps->results = POOL_NEW(builder->pool, TryResult, group->count);
    steps->has_more = graph_variable(builder->graph, VARIES_TIME, 0);
    steps->again = graph_variable(builder->graph, VARIES_TIME, 0);
    bool has_budget = false;
    for (size_t i = 0; plan_ok(plan) && i < group->count; i++) {
        equations[i].time = builder_time(builder, builder->order == 2 ? 0.5 : 0);
        equations[i].before = substep_start(builder, group->fields[i]);
        steps->results[i].diffusion_number = group->fields[i]->diffusion_number;
        has_budget |= group->fields[i]->budget.enabled;
    }
    steps->newton =
        plan_ok(plan) ? newton_plan(builder, group, equations, steps->clock.count) : NULL;
    if (!steps->newton || !trial_fields_redirect(&trial, newton_routine(steps->newton)))
        return false;
    plan_tries(steps, &trial, equations, phase->solve);
    if (has_budget) plan_call(plan, phase->book, newton_book_gains, steps->newton);
    trial_fields_plan_store(&trial, phase->store);
    for (size_t i = 0; i < group->count; i++) group->fields[i]->newton = steps->newton;
    return plan_ok(plan);
}

SubstepClock implicit_steps_new_clock(Graph *graph, Node least) {
    Node count = graph_variable(graph, VARIES_TIME, 1);
    return (SubstepClock){least, count, graph_variable(graph, VARIES_TIME, 0)};
}

bool implicit_steps_plan_with_agents(ImplicitPhase *out, ModelBuilder *builder,
                                     const FieldGroup *group, SubstepClock clock) {
    Plan *plan = &builder->plan;
    FieldEquation *equations = POOL_NEW(builder->pool, FieldEquation, group->count);
    Diffusivity *diffusivities = POOL_NEW(builder->pool, Diffusivity, group->count);
    *out = implicit_phase_new(plan);
    for (size_t i = 0; plan_ok(plan) && i < group->count; i++)
        if (diffusivity_plan(&diffusivities[i], builder, group->fields[i], out->solve))
            equations[i].diffusivity = &diffusivities[i];
    return plan_ok(plan) &&
           plan_steps(
               out,
               (ImplicitSteps){builder, group, .tolerance = builder->tolerance, .clock = clock},
               equations);
}

/* A tenth of the tolerance makes them about as accurate as the super-steps that they replace. */
bool implicit_steps_plan_if_cheaper(ImplicitPhase *out, ModelBuilder *builder,
                                    const FieldGroup *group, const Diffusivity *diffusivity,
                                    Node passes, Node has_solved) {
    Plan *plan = &builder->plan;
    FieldEquation *equation = POOL_NEW(builder->pool, FieldEquation, 1);
    *out = implicit_phase_new(plan);
    if (!plan_ok(plan)) return false;
    equation->diffusivity = diffusivity;
    return plan_steps(out,
                      (ImplicitSteps){builder, group, .tolerance = 0.1 * builder->tolerance,
                                      .passes = passes, .has_solved = has_solved,
                                      .clock = implicit_steps_new_clock(
                                          builder->graph, builder_number(builder, 1))},
                      equation);
}

static void plan_gain(ModelBuilder *builder, Routine *routine, const Field *field, BudgetTerm term,
                      Node rate) {
    if (graph_is(builder->graph, rate, 0)) return;
    Stage *stage =
        plan_stage(&builder->plan, routine, "gains after the solve", &builder->plan.cells);
    Node gain = graph_scale(builder->graph, rate, builder->dt);
    budget_record(builder, stage, &field->budget, term, gain);
    field_add(builder, stage, field, gain);
}

void implicit_steps_plan_deferred_gains(ModelBuilder *builder, const FieldGroup *group) {
    Plan *plan = &builder->plan;
    if (!group->fields[0]->exchange) return;
    Routine *gains = plan_routine(plan);
    for (size_t i = 0; i < group->count; i++) {
        const Field *field = group->fields[i];
        plan_gain(builder, gains, field, BUDGET_AGENTS, field->from_agents);
        plan_gain(builder, gains, field, BUDGET_SOURCES,
                  cell_exchange_sources(builder->graph, field, true));
    }
    if (plan_ok(plan) && gains->actions.count)
        plan_include(
            plan,
            plan_repeat(plan, builder->step, "", group->fields[0]->is_solved_with_agents, NULL),
            gains);
}
