/* median.h: the exact median of a term over cells or agents. The host selects it from a copy of the
   terms, so each one waits for the device. */
#pragma once

#include "solvers/grid/model_builder.h"

/* Adds its stage and its host call to the pass, and returns a uniform node. Only the items for
   which `counts` holds take part. It is NaN if there are none, or a term is. */
Node median_plan(ModelBuilder *builder, ReductionPass *pass, Domain *domain, Node term,
                 Node counts);
