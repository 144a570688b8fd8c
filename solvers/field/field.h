/* field.h: [field.NAME], a scalar field: an amount per volume that is advected, diffuses and
   reacts. */
#pragma once

#include "solvers/compiler/graph/compensated.h"
#include "solvers/field/budget.h"
#include "solvers/grid/field_operators.h"

typedef enum { STENCIL_CROSS, STENCIL_GAUSSIAN } DiffusionStencil;
typedef enum {
    ADVECTION_CONSERVATIVE,
    ADVECTION_CUBIC,
    ADVECTION_LINEAR,
    ADVECTION_NONE
} AdvectionScheme;

/* At order 2, a source term that is added after the advection instead. See
   solvers/source/kernels/trace.h. */
typedef struct {
    Node rate;   /* in the current cell; or the null node */
    Node is_due; /* a uniform node that is 0 if no cell gains late */
} LateGain;

typedef struct ReactionLink ReactionLink;
typedef struct CellExchange CellExchange;

struct Field {
    CellArray cell_array;
    Formula diffusion[3], velocity[3], decay, reaction, noise, update;
    ReactionLink *reactions;    /* they add to `reaction`; mechanism_rate gives the sum */
    Formula cross_diffusion[3]; /* yz, xz and xy: by the axis that is left out */
    DiffusionStencil stencil;
    AdvectionScheme advection;
    bool is_steady;
    int64_t substeps;
    Boundary boundary;
    Budget budget;
    /* With the key `deposition`: what each cell has lost to it in this step, per volume, and the
       sum of that over the run. Else both are NULL. */
    Formula deposition;
    Array *deposited_in_step;
    struct Statistic *deposited;
    Array *carry; /* what rounding has left out of each cell's value (Kahan 1965); or NULL */

    /* A uniform node: the rate at which the field's group loses any small amount of it. The null
       node 0 unless that is fast for the whole group; see solvers/reaction/damping.h. */
    Node linear_loss;

    /* Source terms in the current cell, as amounts per volume and time. Sources, agents and flux(E)
       faces add to them while the step is planned. The last is only what is laid along the wind. */
    Node from_sources, from_agents, from_faces;
    /* A uniform node: how much of the last two is laid. See solvers/source/cell_supply.h. */
    Node laid_fraction;
    LateGain late_gains[BUDGET_TERMS];

    /* For the steps in which agents' takes and emissions are solved together with its diffusion:
       their sums, or NULL, and a uniform node that is 1 in such a step. */
    CellExchange *exchange;
    Node is_solved_with_agents;
    Field *joined;               /* see field_groups_join; or NULL */
    Array *substep_start;        /* see solvers/implicit/substep_start.h */
    const struct Newton *newton; /* for inspection; NULL unless the field may be solved for */

    /* Uniform nodes, which have their values for a step once the builder's survey has run. The
       first three are the maxima of advection/courant.h. */
    Node courant, peclet, numerical_diffusion;
    Node diffusion_number; /* the largest sum of D dt / dx^2 over a cell's faces */
    /* The diffusion-reaction phase before any retry: its substeps or super-steps, and the passes
       over the grid that they take. */
    Node takes_super_steps, planned_substeps, passes;
};

extern const SectionKind FIELD_SECTION;
extern const SymbolType FIELD_SYMBOL;

bool field_declare(ModelBuilder *builder, const Section *section);
bool fields_read(ModelBuilder *builder);

/* The field of this name. If there is none, it reports an error at `place` and returns NULL. */
Field *field_find(ModelBuilder *builder, const char *name, Place place);

/* The field's value in the current cell. */
Node field_value(ModelBuilder *builder, const Field *field);

/* Stores the field's next value, or 0 in solids, and checks that it is finite. */
void field_store(ModelBuilder *builder, Stage *stage, const Field *field, Node value);

/* The current cell's carry, or the constant 0 if the field has none. A carry that would change the
   value is left from before an edit or advection, and counts as 0. */
Node field_carry(ModelBuilder *builder, const Field *field);
/* As field_store, for the sum of `value` and the much smaller `carry`. */
void field_store_with_carry(ModelBuilder *builder, Stage *stage, const Field *field, Node value,
                            Node carry);
/* As field_store_with_carry. The check is waived while the uniform node `is_trial` is true, and its
   message ends with `advice`, unless that is NULL. */
void field_store_checked(ModelBuilder *builder, Stage *stage, const Field *field, Compensated value,
                         Node is_trial, const char *advice);
/* Adds to the current cell's value, by compensated summation if the field has a carry. */
void field_add(ModelBuilder *builder, Stage *stage, const Field *field, Node increment);

/* Call it once the step is planned, so that a field that nothing changes needs no more memory. */
void fields_drop_unused_carries(ModelBuilder *builder);

/* Whether any of the roots depends on `field`, or on any field if `field` is NULL. */
bool field_is_read_by(ModelBuilder *builder, const Node *roots, size_t count, const Field *field);
