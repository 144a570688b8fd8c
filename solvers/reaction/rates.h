/* rates.h: the right-hand side of the diffusion-reaction phase, term by term, which the time
   integrators share. */
#pragma once

#include "solvers/compiler/graph/compensated.h"
#include "solvers/diffusion/diffusion.h"
#include "solvers/field/field_group.h"

enum {
    SCRATCH_INTEGRATOR = 10, /* those below are for whichever integrator is running */
    SCRATCH_SAVED =
        SCRATCH_INTEGRATOR, /* the value and its carry before a step that may be retried */
    SCRATCH_PREVIOUS = SCRATCH_SAVED + 2,
    SCRATCH_ERROR,
    SCRATCH_LAST_TRY,
    SCRATCH_ARRAYS
};

/* A field of a group, while its diffusion-reaction phase is planned. */
typedef struct {
    Diffusivity diffusivity;
    Node noise; /* the terms of its reaction that draw random numbers; see noise.h */
    Array *scratch[SCRATCH_ARRAYS];
} FieldWorkspace;

typedef struct {
    ModelBuilder *builder;
    const FieldGroup *group;
    FieldWorkspace *workspaces; /* in the order of group->fields */
    bool has_white_noise;       /* see solvers/step/white_noise.h */
    int coupled_axes;           /* the most that a diffusion tensor couples; 1 if there is none */

    /* What error control has to deal with. All are false without a tolerance. */
    bool reacts;           /* a reaction, a flux or a decay rate reads fields */
    bool reads_neighbours; /* and does so outside its own cell */
    bool controls_cells;   /* explicit steps are tested in each cell; see cell_control.h */
    bool diffusion_varies; /* a D changes within the step */

    /* Uniform nodes. */
    Node diffusion_number; /* the largest of the group */
    Node may_retry; /* 1 if the step is checked afterwards, so values need not stay finite within it
                     */
} GroupPlanner;

typedef struct {
    Node interior, dirichlet; /* the gains by diffusion, over a span of time */
    Node tensor_boundary;     /* the part of `interior` that a budget counts as the boundary's */
    Node boundary;            /* over that span too: `dirichlet` and `flux` together */
    Node reaction, flux,
        decay;          /* rates that may read the fields; `reaction` is without its noise */
    Node deposition;    /* a part of `flux` */
    Node noise, supply; /* rates that are constant over the step; `supply` includes the noise */
    Node gain;          /* reaction + supply */
} Rates;

Rates rates_lower(const GroupPlanner *planner, size_t index, Node time, Node span);

/* The amounts that a budget or a deposit needs of the terms that may read the fields. */
enum { GAIN_DEPOSITION, GAIN_REACTION, GAIN_FLUX, GAIN_DECAY, GAIN_TERMS };
typedef struct {
    Node of[GAIN_TERMS];
} Gains;

static inline bool rates_needs_gain(const Field *field, int term) {
    return term == GAIN_DEPOSITION ? field->deposition.given : field->budget.enabled;
}

/* Those of the other terms over a time, with `decayed` as it is. */
Gains rates_gains(Graph *graph, const Rates *rates, Node time, Node decayed);
void rates_record_gains(ModelBuilder *builder, Stage *stage, Field *field, Gains gains);
/* Adds the other terms' gains over `span`, times `weight`, to the field's budget. */
void rates_record_others(ModelBuilder *builder, Stage *stage, Field *field, const Rates *rates,
                         Node span, Node weight);

/* Both of those, for an integrator that treats decay as it does the other terms. */
void rates_record_all(ModelBuilder *builder, Stage *stage, Field *field, const Rates *rates,
                      Node span, Node weight);

/* Adds a stage for one pass of the group over the grid. If coefficients or fluxes must be stored
   first, it adds stages for that before it. */
Stage *rates_add_stage(const GroupPlanner *planner, Routine *routine, Node time);

/* A field's value in the current cell, with its carry. */
Compensated rates_current(const GroupPlanner *planner, size_t index);
/* Stores a field's next value, and checks that it is finite unless the step may be retried. */
void rates_store(const GroupPlanner *planner, Stage *stage, size_t index, Compensated value);

/* A field's scratch arrays are created when first needed. A stage may read and write the current
 * cell. */
Array *rates_scratch(const GroupPlanner *planner, size_t index, int which);
Node rates_load(const GroupPlanner *planner, size_t index, int which);
void rates_save(const GroupPlanner *planner, Stage *stage, size_t index, int which, Node value);
/* These use the array `which` for the value, and the next one for its carry. */
Compensated rates_load_sum(const GroupPlanner *planner, size_t index, int which);
void rates_save_sum(const GroupPlanner *planner, Stage *stage, size_t index, int which,
                    Compensated value);
