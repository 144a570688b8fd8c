/* field_equation.h: a field's diffusion, reaction and exchanges as an equation for its new value:
   its balance, or a backward Euler substep. Gains are amounts per volume, over the whole of dt. */
#pragma once

#include "solvers/diffusion/diffusivity.h"
#include "solvers/field/field_group.h"
#include "solvers/multigrid/linear_system.h"

/* A gain, and by how much it falls when the cell's own value rises by 1. */
typedef struct {
    Node gain, sink;
} LinearGain;

/* The nodes are of the current cell, at the field's present values. */
typedef struct {
    Field *field;
    const Diffusivity *diffusivity;
    Node time;
    const Array *before; /* the values at the start of the substep, or of a steady field's solve */

    LinearGain terms[BUDGET_TERMS]; /* all but the diffusion between cells */
    LinearGain deposition;          /* a part of the boundary's term */
    LinearGain take;                /* the part of the agents' term that they take; a loss */
    Node demand;                    /* what they would take, if there were enough */
    LinearGain external;            /* the terms' sum, less the change that the substep makes */
    Node gain_at_zero;              /* `external` if the field were 0; negative means a loss */
    Node stiffness;                 /* the sink of reactions and agents; negative for growth */

    LinearSystem system; /* of the correction that Newton's method makes */
    bool is_linear;      /* one such correction solves it */
} FieldEquation;

/* `substeps` is a uniform node: the constant 0 for a balance. `before` must then be set first. */
bool field_equation_lower(FieldEquation *equation, ModelBuilder *builder, const FieldGroup *group,
                          Node substeps);

/* Whether the system's conductances change from one solve to the next. */
bool field_equation_varies(const FieldEquation *equation);

/* The system with conductances that never change, and join at least the cells that its own do. */
LinearSystem field_equation_links(const FieldEquation *equation, ModelBuilder *builder);

/* D dt / dx^2 along an axis, at the most of a few points; negative if it takes the run to know. */
double field_equation_typical_weight(ModelBuilder *builder, const Field *field, int axis);
