/* retry.c: plans the reductions before and after the phase, and judges each try on the host. */
#include "solvers/step/retry.h"

#include "solvers/compiler/math/functions.h"
#include "solvers/diffusion/deposition.h"
#include "solvers/grid/solid.h"
#include "solvers/ode/cell_ode.h"
#include "solvers/step/coupling_matrix.h"
#include "solvers/step/positivity.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const double MAX_GROWTH =
    16; /* from one try to the next: an unstable try's figures mean little */
static const double MAX_SUBSTEPS = 1e7;
/* Of a field's greatest value before the step: a root's decay reaches 0, where no error would pass.
 */
static const double NEGLIGIBLE = 1e-9;
/* A try with this many substeps that is still not finite, like the one before it, is a true
 * blow-up, unless it took super-steps, whose stages can leave a root's domain. */
static const double BLOW_UP_SUBSTEPS = 2048;

/* Results of reductions over one field, after a try. */
typedef struct {
    Node size;           /* its greatest magnitude */
    Node error;          /* the greatest error */
    Node relative_error; /* the greatest error, in units of its own cell's value */
} FieldErrors;

struct Retry {
    GroupPlanner planner;
    Node substeps, diffusion_number, radius, again, is_finite; /* variables that the host sets */
    Node refinement; /* also set by the host: the substeps over the last try's, or 0 if that was of
                        no use */
    Node frequency_squared;
    Routine *outer, *before, *loop;
    const Node *was_positive, *undershoots;
    CouplingMatrix at_start, at_end;
    Node *first_sizes;
    FieldErrors *errors;
    RetryMethod method;
    Node end_number; /* the diffusion number after a try */
    Int128 *budgets; /* the words of the group's accumulators before the phase */
    int failures;    /* tries in a row that were not finite */
};

/* Otherwise the phase is linear, and is checked only for negative values. Those of a tensor may be
   too large to clip, since super-steps do not limit its fluxes. */
static bool can_fail(const Retry *retry) {
    return retry->planner.reacts || retry->planner.diffusion_varies ||
           retry->planner.coupled_axes > 1;
}

/* The host's part */

static double value_of(const Retry *retry, Node node) {
    return graph_evaluate(retry->planner.builder->graph, node);
}

static void set(const Retry *retry, Node variable, double number) {
    graph_set(retry->planner.builder->graph, variable, (Value){.number = number});
}

static void copy_budgets(const Retry *retry, bool restores) {
    Plan *plan = &retry->planner.builder->plan;
    const size_t words = (size_t)accumulator_words(plan);
    Int128 *saved = retry->budgets;
    for (size_t i = 0; i < retry->planner.group->count; i++)
        for (BudgetTerm term = 0; term < BUDGET_TERMS; term++, saved += words) {
            const Accumulator *accumulator = retry->planner.group->fields[i]->budget.gained[term];
            if (!accumulator) continue;
            memcpy(restores ? accumulator->words : saved, restores ? saved : accumulator->words,
                   words * sizeof *saved);
            accumulator_update_result(plan, accumulator);
        }
}

static double radius_of(const Retry *retry, const CouplingMatrix *matrix) {
    for (size_t i = 0; i < matrix->entries.rows * matrix->entries.columns; i++)
        if (graph_varies(matrix->graph, matrix->entries.entries[i]))
            value_of(retry, matrix->entries.entries[i]);
    return coupling_matrix_radius(matrix);
}

static bool begin_tries(void *data, Engine *engine, Diag *diag) {
    (void)engine, (void)diag;
    Retry *retry = data;
    double radius = radius_of(retry, &retry->at_start);
    set(retry, retry->substeps, 0);
    set(retry, retry->refinement, 0);
    set(retry, retry->diffusion_number, 0);
    set(retry, retry->radius, isfinite(radius) ? radius : 0);
    copy_budgets(retry, false);
    retry->failures = 0;
    return true;
}

/* The error relative to what is allowed. A value's own size cannot be the measure where it crosses
   0, or at a front, so an error also passes if it is small beside the field's greatest value, or
   within rounding. An undershoot is an error that no estimate shows: below 0, a rate such as c / (c
   + K) has another branch. */
static double error_ratio(const Retry *retry, size_t index, double number) {
    const ModelBuilder *builder = retry->planner.builder;
    const FieldErrors *errors = &retry->errors[index];
    const double epsilon = builder->plan.precision == PRECISION_SINGLE ? FLT_EPSILON : DBL_EPSILON;
    double size = value_of(retry, errors->size), terms = (1 + 2 * number) * size;
    bool sums_rates = value_of(retry, retry->method.order) > 1;
    for (size_t k = 0; sums_rates && k < retry->planner.group->count; k++)
        terms += coupling_matrix_entry(&retry->at_end, index, k) *
                 value_of(retry, retry->errors[k].size);
    /* At order 2, a first-order estimate is about the square root of the error. */
    double tolerance = builder->tolerance;
    if (builder->order == 2 && !sums_rates) tolerance = fmax(tolerance, 0.3 * sqrt(tolerance));
    double allowed = tolerance *
                         (retry->planner.diffusion_varies || !retry->planner.reacts ? 0.1 : 1e-3) *
                         size +
                     2 * epsilon * (sums_rates ? terms : size) +
                     NEGLIGIBLE * value_of(retry, retry->first_sizes[index]) +
                     cell_ode_least_size(&builder->plan);
    double ratio = fmin(value_of(retry, errors->relative_error) / tolerance,
                        value_of(retry, errors->error) / allowed),
           undershoot = value_of(retry, retry->undershoots[index]) / allowed;
    return undershoot > ratio ? undershoot : ratio;
}

static bool is_finite(const Retry *retry) {
    for (size_t i = 0; i < retry->planner.group->count; i++)
        if (!isfinite(value_of(retry, retry->errors[i].size))) return false;
    return true;
}

/* Raises the demands if the try's end needed more than it allowed for. Returns whether it did. */
static bool raise_for_stability(const Retry *retry, double number, double radius) {
    const double allowed = value_of(retry, retry->method.radius);
    if (value_of(retry, retry->method.controls_reactions) != 0) radius = 0;
    if (2 * number + radius <= allowed * (1 + 1e-6)) return false;
    const double limit = MAX_GROWTH * allowed;
    set(retry, retry->diffusion_number,
        fmax(value_of(retry, retry->diffusion_number), fmin(1.1 * number, limit)));
    set(retry, retry->radius, fmax(value_of(retry, retry->radius), fmin(1.5 * radius, limit)));
    return true;
}

static bool needs_another_try(Retry *retry, bool finite) {
    const double substeps = value_of(retry, retry->method.substeps);
    const bool controls_reactions = value_of(retry, retry->method.controls_reactions) != 0,
               controls_all = controls_reactions && !retry->planner.diffusion_varies;
    const double order = value_of(retry, retry->method.order);
    retry->failures = finite ? 0 : retry->failures + 1;
    const bool blows_up =
        retry->failures > 1 && substeps >= BLOW_UP_SUBSTEPS && (controls_reactions || order > 1);
    if (!can_fail(retry) || controls_all || blows_up) return false;
    double number = value_of(retry, retry->end_number), radius = radius_of(retry, &retry->at_end),
           ratio = 0;
    for (size_t i = 0; i < retry->planner.group->count; i++) {
        double own = error_ratio(retry, i, number);
        ratio = isnan(own) ? INFINITY : fmax(ratio, own);
    }
    double most = value_of(retry, retry->refinement) == 0 ? 4 : MAX_GROWTH;
    double factor = ratio <= 1 ? 1 : fmin(fmax(1.2 * pow_f64(ratio, 1 / order), 2), most);
    bool is_stable = finite && isfinite(number + radius);
    if (!is_stable) {
        factor = MAX_GROWTH / 2;
        if (retry->planner.diffusion_varies)
            set(retry, retry->diffusion_number, value_of(retry, retry->method.radius));
    } else if (raise_for_stability(retry, number, radius)) is_stable = false;
    else if (factor == 1) return false;
    set(retry, retry->substeps, ceil(factor * substeps));
    set(retry, retry->refinement, is_stable ? factor : 0);
    return true;
}

static bool judge_try(void *data, Engine *engine, Diag *diag) {
    (void)engine;
    Retry *retry = data;
    ModelBuilder *builder = retry->planner.builder;
    bool finite = is_finite(retry), again = needs_another_try(retry, finite);
    set(retry, retry->is_finite, finite);
    set(retry, retry->again, again);
    if (again) copy_budgets(retry, true);
    if (!again || value_of(retry, retry->substeps) <= MAX_SUBSTEPS) return true;
    return diag_fail(diag,
                     "%s would need over %g substeps in step %.0f to be stable and within the "
                     "tolerance; make dt shorter, or check for growth without bound",
                     retry->planner.group->name, MAX_SUBSTEPS,
                     graph_number(builder->graph, builder->plan.step) + 1);
}

/* The plan */

static bool reduce_start(Retry *retry) {
    const GroupPlanner *planner = &retry->planner;
    ModelBuilder *builder = planner->builder;
    Graph *graph = builder->graph;
    Node dt = builder_number(builder, builder->dt);
    Kinetics start;
    ReductionPass pass = reduction_pass_start(&builder->plan, retry->before, "stiffness");
    if (!kinetics_lower(&start, planner, builder_time(builder, 0), dt)) return false;
    retry->was_positive = positivity_plan_start(&pass, &start);
    for (size_t i = 0; can_fail(retry) && i < start.count; i++)
        retry->first_sizes[i] =
            reduction_max(&pass, &builder->plan.cells, GRAPH(graph, abs, start.values[i]));
    Node square = graph_multiply(graph, jacobian_frequency_squared(graph, start.jacobian, dt),
                                 graph_multiply(graph, dt, dt));
    retry->frequency_squared =
        planner->reads_neighbours ? graph_multiply(graph, retry->radius, retry->radius)
        : graph_is(graph, square, 0)
            ? square
            : reduction_max(&pass, &builder->plan.cells,
                            solid_mask(builder, jacobian_finite_part(graph, square), 0));
    return coupling_matrix_plan(&retry->at_start, &pass, &start);
}

Retry *retry_create(const GroupPlanner *planner) {
    ModelBuilder *builder = planner->builder;
    const size_t count = planner->group->count;
    Retry *retry = POOL_NEW(builder->pool, Retry, 1);
    if (!retry) return NULL;
    retry->planner = *planner;
    Node *variables[] = {&retry->substeps, &retry->diffusion_number, &retry->radius,
                         &retry->again,    &retry->is_finite,        &retry->refinement};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        *variables[i] = graph_variable(builder->graph, VARIES_TIME, 0);
    retry->first_sizes = POOL_NEW(builder->pool, Node, count);
    retry->errors = POOL_NEW(builder->pool, FieldErrors, count);
    retry->budgets = POOL_NEW(builder->pool, Int128,
                              count * BUDGET_TERMS * (size_t)accumulator_words(&builder->plan));
    retry->before = plan_routine(&builder->plan);
    return plan_ok(&builder->plan) && reduce_start(retry) ? retry : NULL;
}

RetryDemands retry_demands(const Retry *retry) {
    Graph *graph = retry->planner.builder->graph;
    Node zero = graph_constant(graph, 0),
         applies = can_fail(retry) ? retry->planner.may_retry : zero;
    return (RetryDemands){graph_select(graph, applies, retry->substeps, zero),
                          graph_select(graph, applies, retry->diffusion_number, zero),
                          graph_select(graph, applies, retry->radius, zero),
                          graph_select(graph, applies, retry->frequency_squared, zero)};
}

/* Saves the fields, or restores them, and clears the error. */
static void plan_reset(const Retry *retry, Routine *routine, bool restores) {
    const GroupPlanner *planner = &retry->planner;
    Plan *plan = &planner->builder->plan;
    Stage *stage = plan_stage(plan, routine, restores ? "restore for a retry" : "save for a retry",
                              &plan->cells);
    for (size_t i = 0; can_fail(retry) && i < planner->group->count; i++) {
        Compensated value =
            restores ? rates_load_sum(planner, i, SCRATCH_SAVED) : rates_current(planner, i);
        if (restores)
            rates_save(planner, stage, i, SCRATCH_LAST_TRY, rates_current(planner, i).value);
        if (restores) deposition_plan_reset(plan, routine, planner->group->fields[i]);
        if (restores) rates_store(planner, stage, i, value);
        else rates_save_sum(planner, stage, i, SCRATCH_SAVED, value);
        if (planner->workspaces[i].scratch[SCRATCH_PREVIOUS])
            rates_save(planner, stage, i, SCRATCH_PREVIOUS, value.value);
        rates_save(planner, stage, i, SCRATCH_ERROR, builder_number(planner->builder, 0));
    }
}

static Routine *when_checked(const Retry *retry, Routine *routine) {
    return plan_repeat(&retry->planner.builder->plan, routine, "", retry->planner.may_retry, NULL);
}

Routine *retry_plan_start(Retry *retry, Routine *routine) {
    Plan *plan = &retry->planner.builder->plan;
    retry->outer = routine;
    plan_include(plan, when_checked(retry, routine), retry->before);
    return retry->loop = plan_do_while(plan, routine, retry->again);
}

static FieldErrors reduce_errors(const Retry *retry, ReductionPass *pass, const Kinetics *end,
                                 size_t index) {
    ModelBuilder *builder = retry->planner.builder;
    Graph *graph = builder->graph;
    const Domain *cells = &builder->plan.cells;
    Node size = GRAPH(graph, abs, end->values[index]);
    FieldErrors errors = {.size = reduction_max(pass, cells, size)};
    if (!can_fail(retry)) return errors;
    Node error = rates_load(&retry->planner, index, SCRATCH_ERROR);
    Node difference = GRAPH(graph, abs,
                            graph_subtract(graph, end->values[index],
                                           rates_load(&retry->planner, index, SCRATCH_LAST_TRY)));
    difference = graph_divide(graph, difference,
                              graph_subtract(graph, retry->refinement, builder_number(builder, 1)));
    error = graph_select(graph, retry->refinement, GRAPH(graph, min, error, difference), error);
    errors.error = reduction_max(pass, cells, error);
    errors.relative_error = reduction_max(
        pass, cells,
        graph_divide(
            graph, error,
            graph_add(graph, size, builder_number(builder, cell_ode_least_size(&builder->plan)))));
    return errors;
}

bool retry_plan_end(Retry *retry, RetryMethod method) {
    const GroupPlanner *planner = &retry->planner;
    ModelBuilder *builder = planner->builder;
    Plan *plan = &builder->plan;
    Node time = builder_time(builder, builder->order == 2);
    Routine *after = when_checked(retry, retry->loop);
    Kinetics end;
    if (!kinetics_lower(&end, planner, time, builder_number(builder, builder->dt))) return false;
    retry->method = method;
    plan_reset(retry, retry->before, false);
    if (can_fail(retry)) plan_call(plan, retry->before, begin_tries, retry);
    /* Such a group's substeps come from the stiffness that this finds. */
    if (planner->reads_neighbours) plan_include(plan, builder->survey, retry->before);
    retry->end_number =
        planner->diffusion_varies ? builder_number(builder, 0) : planner->diffusion_number;
    for (size_t i = 0; planner->diffusion_varies && i < end.count; i++)
        retry->end_number = GRAPH(builder->graph, max, retry->end_number,
                                  diffusivity_plan_number(&planner->workspaces[i].diffusivity,
                                                          builder, after, time, false));
    ReductionPass pass = reduction_pass_start(plan, after, "errors");
    for (size_t i = 0; i < end.count; i++) retry->errors[i] = reduce_errors(retry, &pass, &end, i);
    retry->undershoots = positivity_plan_check(&pass, &end, retry->was_positive);
    if (!retry->undershoots || !coupling_matrix_plan(&retry->at_end, &pass, &end)) return false;
    plan_call(plan, after, judge_try, retry);
    plan_reset(retry, plan_repeat(plan, after, "", retry->again, NULL), true);
    positivity_plan_end(when_checked(retry, retry->outer), &end, retry->undershoots,
                        retry->is_finite);
    return plan_ok(plan);
}
