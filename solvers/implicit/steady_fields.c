/* steady_fields.c: one solve by Newton's method, from the values of the step before. */
#include "solvers/implicit/steady_fields.h"

#include "solvers/diffusion/deposition.h"
#include "solvers/implicit/newton.h"
#include "solvers/implicit/trial_fields.h"

static bool discard_gains(void *data, Engine *engine, Diag *diag) {
    (void)engine, (void)diag;
    newton_discard_gains(data);
    return true;
}

static bool require_balance(void *data, Engine *engine, Diag *diag) {
    (void)engine;
    return newton_require_convergence(data, diag);
}

/* A D that changes is checked in each step. */
static bool plan_diffusivity(FieldEquation *equation, ModelBuilder *builder, Field *field,
                             Routine *solve) {
    Plan *plan = &builder->plan;
    Diffusivity *diffusivity = POOL_NEW(builder->pool, Diffusivity, 1);
    Routine *checks = plan_routine(plan);
    if (!plan_ok(plan) || !diffusivity_plan(diffusivity, builder, field, checks)) return false;
    plan_include(plan, builder->start, checks);
    plan_include(plan, builder->survey, checks);
    plan_include(plan, solve, checks);
    *equation = (FieldEquation){.diffusivity = diffusivity, builder_time(builder, 1)};
    field->takes_super_steps = field->planned_substeps = field->passes = builder_number(builder, 0);
    return true;
}

bool steady_fields_plan(ImplicitPhase *out, ModelBuilder *builder, const FieldGroup *group,
                        bool on_copies) {
    Plan *plan = &builder->plan;
    FieldEquation *equations = POOL_NEW(builder->pool, FieldEquation, group->count);
    *out = implicit_phase_new(plan);
    bool ok = plan_ok(plan), has_budget = false;
    for (size_t i = 0; ok && i < group->count; i++) {
        ok = plan_diffusivity(&equations[i], builder, group->fields[i], out->solve);
        has_budget |= group->fields[i]->budget.enabled;
    }
    Newton *newton = ok ? newton_plan(builder, group, equations, builder_number(builder, 0)) : NULL;
    TrialFields trial;
    if (!newton || (on_copies && (!trial_fields_create(&trial, builder, group) ||
                                  !trial_fields_redirect(&trial, newton_routine(newton)))))
        return false;
    if (has_budget) plan_call(plan, out->solve, discard_gains, newton);
    if (on_copies) trial_fields_plan_copy(&trial, out->solve);
    for (size_t i = 0; !on_copies && i < group->count; i++)
        deposition_plan_reset(plan, out->solve, group->fields[i]);
    plan_include(plan, out->solve, newton_routine(newton));
    plan_call(plan, out->solve, require_balance, newton);
    if (has_budget) plan_call(plan, out->book, newton_book_gains, newton);
    if (on_copies) trial_fields_plan_store(&trial, out->store);
    for (size_t i = 0; i < group->count; i++) group->fields[i]->newton = newton;
    return plan_ok(plan);
}
