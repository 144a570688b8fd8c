/* tiled_body.h: tiling and kernel fusion. A kernel first fills a tile in fast memory with the
   values that its stencils read. Computing those values there, instead of loading them, fuses the
   stage that produces them into the kernel. */
#pragma once

#include "solvers/compiler/codegen/kernel_body.h"

/* True if `producer` only stores values that no later stage needs, and `stage` reads them only
   through stencils. */
bool stages_can_fuse(Plan *plan, const Stage *producer, const Stage *stage);
bool stages_gain_by_fusion(const Plan *plan, const Stage *producer);

/* Tiles all that `stage` reads from neighbours, and what `producer` (or NULL) would store. On
   failure too, the caller calls kernel_body_free. */
bool tiled_body_build(KernelBody *out, Plan *plan, const Stage *producer, const Stage *stage);

/* A GPU's alternative, in which a thread fills a run of cells. Leaves `run` empty unless every
   tiled value has a run_form. */
bool tiled_body_build_in_runs(KernelBody *out, Plan *plan, const Stage *producer,
                              const Stage *stage);
