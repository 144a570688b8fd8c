/* implicit_steps.h: a group's diffusion-reaction phase in backward Euler substeps, which are stable
   and positive at any dt. The phase is taken again with more substeps until two tries agree. It
   works on copies of the fields, and keeps nothing from one step to the next. */
#pragma once

#include "solvers/diffusion/diffusivity.h"
#include "solvers/field/field_group.h"
#include "solvers/implicit/cell_exchange.h"
#include "solvers/implicit/implicit_phase.h"

typedef enum {
    IMPLICIT_UNSUITED, /* the group has a tensor or noise, or there is no error control */
    IMPLICIT_SLOW,     /* its reactions read neighbours, which only iteration can follow */
    IMPLICIT_SUITED
} ImplicitFit;

ImplicitFit implicit_steps_fit(ModelBuilder *builder, const FieldGroup *group);

SubstepClock implicit_steps_new_clock(Graph *graph, Node least);

/* For a group that agents take from or emit into. If no solution is found, the run fails. */
bool implicit_steps_plan_with_agents(ImplicitPhase *out, ModelBuilder *builder,
                                     const FieldGroup *group, SubstepClock clock);

/* In the place of the group's explicit phase: adds what such a solve has left out. That is what was
   emitted too late for it, and the sources if it defers them. */
void implicit_steps_plan_deferred_gains(ModelBuilder *builder, const FieldGroup *group);

/* For one field with a large diffusion number, in place of explicit steps that would take `passes`
   over the grid, a uniform node. The solve gives up if it would cost more. It sets the variable
   `has_solved` to 1 or 0, and the commit must run only after 1. */
bool implicit_steps_plan_if_cheaper(ImplicitPhase *out, ModelBuilder *builder,
                                    const FieldGroup *group, const Diffusivity *diffusivity,
                                    Node passes, Node has_solved);
