/* unchanged.h: whether a step's releases and wind are those of the step before, as they mostly are
   with hourly weather. Their gains need not be laid again then. */
#pragma once

#include "solvers/source/laying.h"

/* It starts zeroed. */
typedef struct {
    NodeList uniforms; /* in the pool: all that the wind takes from the time */
    uint64_t hash;     /* of those and of the releases, as they were last laid */
} LaidInputs;

/* Sets laying->is_due, unless the wind reads an array that changes. */
bool laid_inputs_plan(LaidInputs *laid, Laying *laying);

/* Sets that variable for this step's releases, and returns its value. */
bool laid_inputs_differ(LaidInputs *laid, const Laying *laying, const Release *releases,
                        size_t count);
