/* deposition.h: a field's loss through the low face of the last axis, and the tops of solids. The
   flux is the key's velocity times the value in the cell above. It is part of the
   diffusion-reaction phase, as a flux(E) face is, so it keeps its balance with diffusion at any dt.
 */
#pragma once

#include "solvers/field/field.h"

/* The current cell's gain per volume and time: 0 or less. */
Node deposition_rate(ModelBuilder *builder, const Field *field, Node time);

/* Adds a gain by that rate to what the step has deposited, at most once in a stage. */
void deposition_record(ModelBuilder *builder, Stage *stage, const Field *field, Node gain);

/* Forgets what was recorded, before the phase is taken again. */
static inline void deposition_plan_reset(Plan *plan, Routine *routine, const Field *field) {
    plan_clear(plan, routine, field->deposited_in_step);
}
