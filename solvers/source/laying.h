/* laying.h: the stages that lay a field's releases along the wind, and sum them into the gains of
   its cells. kernels/trace.h has the method, and kernels/gain_rows.h the storage. */
#pragma once

#include "solvers/field/field.h"
#include "solvers/source/kernels/release.h"

/* It points into itself, so it must not move once prepared. */
typedef struct {
    ModelBuilder *builder;
    Field *field;
    BudgetTerm term;   /* whose releases they are */
    Node weight;       /* a uniform node that scales all the gains */
    Node velocity[3];  /* at the probe of a trace, in cells per step */
    bool is_advected;  /* the velocity is not 0 */
    bool wind_changes; /* from step to step */
    Node is_due; /* a variable that tells whether to lay in this step; or 0, to do so always */
    int layers;  /* of gains: 2 if some may be late */

    Domain releases, rows, entries; /* the first and the last grow */
    Domain held_cells;              /* this rank's cells, with its halo */
    Array *release_count;
    Array *list, *lost;  /* by release */
    Array *table, *used; /* each row's place in the entries, and the number of places */
    Array *exponents, *words, *gains; /* by entry */
} Laying;

bool laying_prepare(Laying *out, ModelBuilder *builder, Field *field, BudgetTerm term, Node weight);

/* Replaces the releases that the stages will lay. */
bool laying_upload(Laying *laying, const Release *releases, size_t count, Engine *engine,
                   Diag *diag);

/* These plan the stages, add to the field's late gain, and return the current cell's other gain, as
   an amount per volume and time. `place` is for messages. */

/* For the uploaded releases, in the step or in a routine that runs before it. `budgets` must run
   later, in every step. */
Node laying_plan(Laying *laying, Routine *routine, Routine *budgets, Place place);
/* In the step, for a release from each cell, whose gain is `rate`. The stages run unless the weight
 * is 0. */
Node laying_plan_from_cells(Laying *laying, Node rate, Place place);

/* At order 2, after the advection: adds the late gains of all fields. */
bool laying_plan_late_gains(ModelBuilder *builder);
