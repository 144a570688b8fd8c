/* courant.h: the Courant (CFL) number, and the limits that advection puts on it.

   Every scheme is stable at any Courant number, so dt is never reduced. The semi-Lagrangian schemes
   take no substeps. The conservative scheme takes as many as courant_substeps requires, which in a
   uniform wind is one; nonlinear.h has its own. With several ranks, a displacement must also lie
   within the halo's reach: see plan_check_reach. */
#pragma once

#include "solvers/field/field.h"

/* The largest |velocity| dt / dx over the axes, at the scope's point and time. */
Node courant_at(Scope *scope, const Field *field);

/* That, at the centre of the current cell and the middle of the step. It is 0 in solids. */
Node courant_number(ModelBuilder *builder, const Field *field);

/* The cell Peclet number, |velocity| dx / D, at the same point: the largest over the axes along
   which D is not 0. */
Node courant_peclet_number(ModelBuilder *builder, const Field *field);

/* Likewise, the numerical diffusion of linear interpolation, over D. The other schemes come near it
   only where their limiters act. */
Node courant_numerical_diffusion(ModelBuilder *builder, const Field *field);

/* The number of substeps, not yet rounded up, that conservative advection needs in the current
   cell. The fluxes through its faces, and their second-order corrections, are for the whole
   interval. */
Node courant_substeps(ModelBuilder *builder, Node flux[3][2], Node correction[3][2]);
