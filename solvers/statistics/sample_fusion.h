/* sample_fusion.h: an optional pass that moves a statistic's stage into the stage that stores what
   it samples, which saves reading that again. */
#pragma once

#include "solvers/grid/model_builder.h"

/* `stage` is in the step, and may still get its effects. */
void sample_fusion_plan(ModelBuilder *builder, Stage *stage);
