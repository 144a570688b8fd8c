/* table_layout.h: an output's tables of receptors and of fates, which grow apart from its frames.
 */
#pragma once

#include "sim/model/layout_definer.h"
#include "solvers/statistics/receptors.h"

/* Global attributes that name the sets of receptors, and the kinds with fates, if there are any. */
#define OUTPUT_RECEPTORS_ATTRIBUTE "receptors"
#define OUTPUT_FATES_ATTRIBUTE "fates"

/* The dataset's ids. A table of receptors has a column for each field. One of fates has one for
   each word of agents/step/fates.h, of which the first is `time`. */
typedef struct {
    int row, point; /* dimensions; only receptors have the second */
    int time, *columns;
    int degrees[2]; /* of fates: the longitude and the latitude */
} TableVariables;

/* The arrays live in the model's pool. */
typedef struct {
    TableVariables *receptors, *fates;
    size_t receptor_count;
} TableLayout;

/* Also writes the receptors' names and places. */
void table_layout_define(TableLayout *out, LayoutDefiner *definer, const ReceptorSets *receptors);
