/* passing_air.h: an exchange that is solved while the wind takes a field over several cells in a
   step. The solve comes before advection, so the field stands still in it, and the agents move
   upwind instead: in each substep an agent is in the cell whose air reaches it at that time. */
#pragma once

#include "agents/model/agent_scope.h"
#include "solvers/field/field_group.h"
#include "solvers/implicit/cell_exchange.h"

typedef struct {
    const FieldGroup *group;
    /* Uniform nodes. The first is 1 if the wind anywhere takes a field over a cell in a step, and
       further than it diffuses. Only then do agents move. */
    Node dominates, least_substeps;
} PassingAir;

PassingAir passing_air_plan(ModelBuilder *builder, const FieldGroup *group);

/* Where one kind meets each field of the group. It is in the pool, or NULL on failure. */
typedef struct UpwindCells UpwindCells;

/* It adds a stage to `routine`, which must run before the solve. */
UpwindCells *upwind_cells_plan(const PassingAir *air, SubstepClock clock, AgentScope *agent,
                               Routine *routine);

/* A position in the cell where the agent meets a field in the present substep. */
EvalPoint upwind_cells_point(const UpwindCells *cells, const Field *field);

/* A value of the agent's, with its reads of the group moved by as many cells. */
Node upwind_cells_read(const UpwindCells *cells, Node value);
