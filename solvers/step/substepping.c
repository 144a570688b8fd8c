/* substepping.c: chooses between one explicit step, several, and super-time-stepping. The choice is
   computed from uniform nodes, so it adapts to coefficients that change during the run. */
#include "solvers/step/substepping.h"

#include "solvers/advection/advection.h"
#include "solvers/diffusion/deposition.h"
#include "solvers/grid/solid.h"
#include "solvers/implicit/field_equation.h"
#include "solvers/implicit/implicit_steps.h"
#include "solvers/reaction/cell_control.h"
#include "solvers/reaction/noise.h"
#include "solvers/step/explicit_steps.h"
#include "solvers/step/retry.h"
#include "solvers/step/runge_kutta.h"
#include "solvers/step/super_time_stepping.h"
#include "solvers/step/white_noise.h"

#include <math.h>

/* Safety factors. Exactly at the stability limit, the checkerboard mode is not damped. */
static const double EXPLICIT_MARGIN = 1.25;
static const double SUPER_MARGIN = 1.1;
static const double SINGLE_STEP_LIMIT = 0.95;  /* it still damps that mode by a tenth */
static const double MIN_IMPLICIT_NUMBER = 1e4; /* super-steps then take 600 passes */
enum {
    MAX_EXPLICIT_SUBSTEPS = 64, /* above this, super-steps are used if they take fewer passes */
    MIN_SUPER_STEPS = 16        /* with fewer, a spike causes oscillations */
};

/* What the group asks of the phase before any retry. The nodes are uniform. */
typedef struct {
    Node bound;        /* the greatest of the group: see diffusivity.h */
    Node min_substeps; /* the most that a field asks for */
    Node substeps;     /* explicit ones */
    Node is_stiff;     /* those are too many */
    Node decay;        /* the greatest rate, times dt; 0 unless super-steps are possible */
    bool needs_margin; /* even a single step must stay clear of the stability limit */
} Demands;

/* How the phase is taken. The nodes are uniform. */
typedef struct {
    Node substeps; /* explicit ones, or those of runge_kutta.h */
    Node takes_super_steps, super_steps, rk_stages;
} Method;

static bool is_known_to_be(Graph *graph, Node node, double number) {
    return graph_use_in_plan(graph, node) && graph_number(graph, node) == number;
}

static Node at_least(Graph *graph, Node node, double least) {
    return GRAPH(graph, max, node, graph_constant(graph, least));
}

static Node decay_of(ModelBuilder *builder, const Field *field) {
    Scope scope = scope_at_centre(builder, ALLOW_ALL_LOCAL, builder_time(builder, 0));
    return formula_lower(&field->decay, &scope);
}

static bool plan_diffusivities(GroupPlanner *planner, Routine *per_step, Demands *demands) {
    ModelBuilder *builder = planner->builder;
    Graph *graph = builder->graph;
    double min_substeps = 1;
    planner->coupled_axes = 1;
    planner->diffusion_number = demands->bound = builder_number(builder, 0);
    for (size_t i = 0; i < planner->group->count; i++) {
        Field *field = planner->group->fields[i];
        Diffusivity *diffusivity = &planner->workspaces[i].diffusivity;
        if (!diffusivity_plan(diffusivity, builder, field, per_step)) return false;
        planner->workspaces[i].noise = builder_number(builder, 0);
        planner->diffusion_number =
            GRAPH(graph, max, planner->diffusion_number, field->diffusion_number);
        demands->bound = GRAPH(graph, max, demands->bound, diffusivity->bound);
        int coupled = tensor_coupled_axes(diffusivity->tensor);
        if (coupled > planner->coupled_axes) planner->coupled_axes = coupled;
        bool varies = diffusivity->reads_fields ||
                      (builder->order == 2 && diffusivity_is_time_dependent(diffusivity));
        planner->diffusion_varies |= varies && builder->tolerance;
        demands->needs_margin |=
            builder->order == 2 && (varies || (builder->tolerance && field->decay.given));
        planner->has_white_noise |= !graph_is(graph, white_noise_strength(builder, field), 0);
        min_substeps = fmax(min_substeps, (double)field->substeps);
    }
    demands->min_substeps = builder_number(builder, min_substeps);
    return plan_ok(&builder->plan);
}

/* A fast decay needs short substeps to balance diffusion. Where it is not constant, or is faster
   still, the cells are tested instead. */
static Node substeps_for_decay(GroupPlanner *planner, size_t index) {
    ModelBuilder *builder = planner->builder;
    Graph *graph = builder->graph;
    Node decay = decay_of(builder, planner->group->fields[index]), one = builder_number(builder, 1);
    Node balances = cell_control_balances(planner, index, decay);
    Node needed =
        GRAPH(graph, ceil, graph_scale(graph, decay, builder->dt / CELL_CONTROL_MAX_DECAY));
    if (!builder->tolerance || is_known_to_be(graph, balances, 0) ||
        is_known_to_be(graph, GRAPH(graph, less, one, needed), 0))
        return one;
    Node limit = builder_number(builder, MAX_EXPLICIT_SUBSTEPS);
    planner->controls_cells |= !is_known_to_be(graph, GRAPH(graph, less, limit, needed), 0);
    return graph_is_steady(graph, decay)
               ? graph_select(graph, balances, GRAPH(graph, min, needed, limit), one)
               : one;
}

static Node explicit_substeps(const Demands *demands, ModelBuilder *builder, Node number,
                              Node bound) {
    Graph *graph = builder->graph;
    double single = builder->tolerance ? SINGLE_STEP_LIMIT : 1;
    Node substeps = GRAPH(graph, ceil, graph_scale(graph, bound, EXPLICIT_MARGIN));
    Node limit =
        graph_constant(graph, (demands->needs_margin ? 1 / EXPLICIT_MARGIN : single) + 1e-6);
    return GRAPH(graph, max,
                 graph_select(graph, GRAPH(graph, at_most, number, limit), graph_constant(graph, 1),
                              substeps),
                 demands->min_substeps);
}

/* The group's largest decay rate, times dt. */
static Node plan_max_decay(const GroupPlanner *planner, Routine *per_step) {
    ModelBuilder *builder = planner->builder;
    Node decay = builder_number(builder, 0);
    for (size_t i = 0; i < planner->group->count; i++)
        decay = GRAPH(builder->graph, max, decay, decay_of(builder, planner->group->fields[i]));
    if (!graph_is_uniform(builder->graph, decay)) {
        ReductionPass pass = reduction_pass_start(
            &builder->plan,
            graph_varies(builder->graph, decay) & VARIES_TIME ? per_step : builder->start, "decay");
        decay = reduction_max(&pass, &builder->plan.cells, solid_mask(builder, decay, 0));
    }
    return graph_scale(builder->graph, decay, builder->dt);
}

static bool plan_demands(GroupPlanner *planner, Routine *per_step, Demands *out) {
    ModelBuilder *builder = planner->builder;
    Graph *graph = builder->graph;
    *out = (Demands){.decay = builder_number(builder, 0)};
    if (!plan_diffusivities(planner, per_step, out) || !kinetics_classify(planner)) return false;
    planner->controls_cells = planner->reacts;
    for (size_t i = 0; i < planner->group->count; i++)
        out->min_substeps = GRAPH(graph, max, out->min_substeps, substeps_for_decay(planner, i));
    if (planner->has_white_noise)
        out->min_substeps =
            GRAPH(graph, max, out->min_substeps,
                  white_noise_substeps(planner, graph_scale(graph, planner->diffusion_number, 2)));
    out->needs_margin |= planner->reacts;
    out->substeps = explicit_substeps(out, builder, planner->diffusion_number, out->bound);
    out->is_stiff =
        GRAPH(graph, less, builder_number(builder, MAX_EXPLICIT_SUBSTEPS), out->substeps);
    if (planner->has_white_noise || is_known_to_be(graph, out->is_stiff, 0))
        out->is_stiff = builder_number(builder, 0);
    if (!graph_is(graph, out->is_stiff, 0) || planner->diffusion_varies)
        out->decay = plan_max_decay(planner, per_step);

    planner->may_retry = builder->tolerance ? out->is_stiff : builder_number(builder, 0);
    if (planner->reads_neighbours || planner->diffusion_varies)
        planner->may_retry = builder_number(builder, 1);
    return plan_ok(&builder->plan);
}

/* The smallest s >= 1 with s (s + 1) >= needed. */
static Node rk_stages_for(Graph *graph, Node needed) {
    Node root = GRAPH(graph, sqrt, graph_add(graph, needed, graph_constant(graph, 0.25)));
    return at_least(graph, GRAPH(graph, ceil, graph_add(graph, root, graph_constant(graph, -0.5))),
                    1);
}

/* A super-step gives negative values if too much decays within it. It also makes an oscillation
   grow, by (w dt)^2 / (2 count) in a step, which is kept to a tenth of the tolerance. */
static Node count_super_steps(ModelBuilder *builder, const Demands *demands,
                              const RetryDemands *retry) {
    Graph *graph = builder->graph;
    Node count = graph_scale(
        graph, at_least(graph, GRAPH(graph, ceil, graph_scale(graph, demands->decay, 0.5)), 1),
        MIN_SUPER_STEPS);
    if (builder->tolerance)
        count = GRAPH(graph, max, count,
                      GRAPH(graph, ceil,
                            graph_scale(graph, retry->frequency_squared, 5 / builder->tolerance)));
    return GRAPH(graph, max, count, GRAPH(graph, max, demands->min_substeps, retry->substeps));
}

static Node explicit_passes(const GroupPlanner *planner, Node substeps) {
    return planner->reads_neighbours ? runge_kutta_passes(planner, substeps) : substeps;
}

static Method choose_method(const GroupPlanner *planner, const Demands *demands,
                            const RetryDemands *retry) {
    ModelBuilder *builder = planner->builder;
    Graph *graph = builder->graph;
    Node zero = builder_number(builder, 0),
         bound = GRAPH(graph, max, demands->bound, retry->diffusion_number);
    Node radius = graph_add(graph, graph_scale(graph, bound, 2),
                            GRAPH(graph, max, demands->decay, retry->radius));
    Node for_diffusion = explicit_substeps(
        demands, builder, GRAPH(graph, max, planner->diffusion_number, retry->diffusion_number),
        bound);
    Method method = {planner->reads_neighbours
                         ? GRAPH(graph, max, GRAPH(graph, ceil, graph_scale(graph, radius, 0.5)),
                                 demands->min_substeps)
                         : for_diffusion,
                     zero, zero, zero};
    method.substeps = GRAPH(graph, max, method.substeps, retry->substeps);
    if (planner->has_white_noise && planner->reads_neighbours)
        method.substeps = GRAPH(graph, max, method.substeps, white_noise_substeps(planner, radius));
    if (graph_is(graph, demands->is_stiff, 0) && !planner->diffusion_varies) return method;
    if (planner->has_white_noise) return method; /* super-steps would leave out its short waves */

    method.super_steps = count_super_steps(builder, demands, retry);
    method.rk_stages = rk_stages_for(
        graph, graph_divide(graph, graph_scale(graph, radius, SUPER_MARGIN * planner->coupled_axes),
                            method.super_steps));
    Node is_cheaper =
        GRAPH(graph, less, graph_multiply(graph, method.super_steps, method.rk_stages),
              planner->reads_neighbours
                  ? GRAPH(graph, min, for_diffusion, explicit_passes(planner, method.substeps))
                  : method.substeps);
    method.takes_super_steps = graph_and(
        graph, GRAPH(graph, less, builder_number(builder, MAX_EXPLICIT_SUBSTEPS), for_diffusion),
        is_cheaper);
    return method;
}

static RetryMethod describe(const GroupPlanner *planner, const Method *method) {
    Graph *graph = planner->builder->graph;
    Node is_super = method->takes_super_steps, one = graph_constant(graph, 1),
         zero = graph_constant(graph, 0);
    Node super_radius = graph_multiply(
        graph, method->super_steps,
        graph_multiply(graph, method->rk_stages, graph_add(graph, method->rk_stages, one)));
    bool is_runge_kutta = planner->reads_neighbours;
    return (RetryMethod){
        graph_select(graph, is_super, method->super_steps, method->substeps),
        graph_select(graph, is_super, graph_scale(graph, super_radius, 1.0 / planner->coupled_axes),
                     graph_scale(graph, method->substeps, is_runge_kutta ? RUNGE_KUTTA_RADIUS : 2)),
        graph_select(graph, is_super, zero, is_runge_kutta ? zero : one),
        graph_select(graph, is_super, one, graph_constant(graph, is_runge_kutta ? 3 : 1))};
}

static Node count_passes(const GroupPlanner *planner, const Method *method) {
    Graph *graph = planner->builder->graph;
    const int order = planner->builder->order;
    return graph_select(graph, method->takes_super_steps,
                        graph_scale(graph,
                                    graph_multiply(graph, method->super_steps, method->rk_stages),
                                    order == 2 ? 3 : 1),
                        graph_scale(graph, explicit_passes(planner, method->substeps),
                                    planner->reads_neighbours ? 1 : order));
}

static bool plan_method(const GroupPlanner *planner, Routine *routine, const Method *method) {
    Graph *graph = planner->builder->graph;
    Node count =
        graph_select(graph, method->takes_super_steps, graph_constant(graph, 0), method->substeps);
    if (!is_known_to_be(graph, method->takes_super_steps, 0))
        super_time_stepping_plan(planner, routine, method->takes_super_steps, method->super_steps,
                                 method->rk_stages);
    if (is_known_to_be(graph, method->takes_super_steps, 1)) return true;
    if (!planner->reads_neighbours)
        return explicit_steps_plan(planner, routine, method->substeps, count);
    runge_kutta_plan(planner, routine, method->substeps, count);
    return true;
}

static void plan_noise(const GroupPlanner *planner, const Demands *demands) {
    ModelBuilder *builder = planner->builder;
    Graph *graph = builder->graph;
    Stage *stage = NULL;
    for (size_t i = 0; i < planner->group->count; i++) {
        const Field *field = planner->group->fields[i];
        if (graph_is(graph, noise_split(builder, field, builder_time(builder, 0)).noisy, 0))
            continue;
        bool is_one_pass = builder->order == 1 && graph_is(graph, planner->may_retry, 0) &&
                           is_known_to_be(graph, demands->substeps, 1);
        planner->workspaces[i].noise = noise_plan(builder, field, is_one_pass, &stage);
    }
}

/* Implicit steps are tried only where a first try, if it fails, costs little beside super-steps.
   They need memory, so they are planned only where a formula shows that D is that large. */
static bool may_be_implicit(const GroupPlanner *planner) {
    ModelBuilder *builder = planner->builder;
    const Field *field = planner->group->fields[0];
    if (planner->group->count > 1 || builder->order == 2 || field->exchange ||
        field->substeps > 1 || field->stencil != STENCIL_CROSS ||
        implicit_steps_fit(builder, planner->group) != IMPLICIT_SUITED)
        return false;
    double number = 0;
    for (int axis = 0; axis < builder->grid.axes; axis++)
        if (builder->grid.cells[axis] > 1)
            number += 2 * fmax(field_equation_typical_weight(builder, field, axis), 0);
    return number >= MIN_IMPLICIT_NUMBER;
}

/* Returns the routine for the explicit methods, which runs in the steps that no solve has taken. */
static Routine *plan_implicit(const GroupPlanner *planner, Node passes) {
    ModelBuilder *builder = planner->builder;
    Plan *plan = &builder->plan;
    Node has_solved = planner->group->fields[0]->is_solved_with_agents;
    ImplicitPhase phase = {0};
    implicit_steps_plan_deferred_gains(builder, planner->group);
    if (may_be_implicit(planner)) {
        has_solved = graph_variable(builder->graph, VARIES_TIME, 0);
        if (!implicit_steps_plan_if_cheaper(&phase, builder, planner->group,
                                            &planner->workspaces->diffusivity, passes, has_solved))
            return NULL;
        plan_include(plan, builder->step, phase.solve);
        implicit_phase_plan_commit(&phase, plan,
                                   plan_repeat(plan, builder->step, "", has_solved, NULL));
    }
    Routine *routine =
        plan_repeat(plan, builder->step, "", GRAPH(builder->graph, not, has_solved), NULL);
    if (phase.solve) deposition_plan_reset(plan, routine, planner->group->fields[0]);
    return routine;
}

bool substepping_plan(ModelBuilder *builder, const FieldGroup *group) {
    Plan *plan = &builder->plan;
    GroupPlanner planner = {builder, group,
                            .workspaces = POOL_NEW(builder->pool, FieldWorkspace, group->count)};
    Routine *per_step = plan_routine(plan);
    Demands demands;
    if (!plan_ok(plan) || !plan_demands(&planner, per_step, &demands)) return false;
    advection_plan_group(builder, group);
    plan_include(plan, builder->start, per_step);
    plan_include(plan, builder->step, per_step);
    plan_include(plan, builder->survey, per_step);
    plan_noise(&planner, &demands);

    Node zero = builder_number(builder, 0);
    Retry *retry = planner.may_retry == zero ? NULL : retry_create(&planner);
    RetryDemands more = retry ? retry_demands(retry) : (RetryDemands){zero, zero, zero, zero};
    if (!plan_ok(plan)) return false;
    Method method = choose_method(&planner, &demands, &more);
    for (size_t i = 0; i < group->count; i++) {
        Field *field = group->fields[i];
        field->takes_super_steps = method.takes_super_steps;
        field->planned_substeps = describe(&planner, &method).substeps;
        field->passes = count_passes(&planner, &method);
    }
    const Method first_try =
        choose_method(&planner, &demands, &(RetryDemands){zero, zero, zero, zero});
    Routine *routine = plan_implicit(&planner, count_passes(&planner, &first_try));
    if (!routine ||
        !plan_method(&planner, retry ? retry_plan_start(retry, routine) : routine, &method) ||
        (retry && !retry_plan_end(retry, describe(&planner, &method))))
        return false;
    white_noise_plan_after(
        &planner, builder->step,
        graph_divide(builder->graph, builder_number(builder, builder->dt), method.substeps));
    return plan_ok(plan);
}
