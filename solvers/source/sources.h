/* sources.h: all the sources of a model. They are data, and not part of any kernel: the host lists
   what they release (releases.h), and a few stages scatter that into the gains of cells (laying.h).
   Each of the two is done in every step only if its inputs change with time (unchanged.h). */
#pragma once

#include "solvers/source/releases.h"

/* It starts zeroed, and must not move. The caller calls sources_free, even after a failure. */
typedef struct {
    LIST(Source *) list;
    Node time; /* the variable that stands for t */
    Sharing sharing;
    Releases releases;
    Routine *budgets;
} Sources;

bool sources_read(Sources *sources, ModelBuilder *builder, const Section *section);

/* Sets from_sources for each field that has any. Call it once the solids are planned, and before
   the stages that advect. The stages that add to budgets go into `budgets`, for the caller to put
   later in the step. */
bool sources_plan(Sources *sources, ModelBuilder *builder, Routine *budgets);
void sources_free(Sources *sources);
