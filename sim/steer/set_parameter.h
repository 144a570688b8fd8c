/* set_parameter.h: changes a parameter between steps.

   Usually the new value is only a kernel argument. If the plan depends on the old value, as a
   choice of method or a steady wind does, the model is rebuilt with the new value and the state is
   copied into it. Kernels that are unchanged are not compiled again. */
#pragma once

#include "sim/checkpoint/checkpoint.h"

/*  `writer` may be NULL. A refused change
   leaves everything as it was. */
bool set_parameter_apply(Simulation *simulation, const Options *options, Writer *writer,
                         int symbol_index, double number, Diag *diag);

/* Rebuilds the model with its parameters as they are, and the options' given maps. */
bool set_parameter_rebuild(Simulation *simulation, const Options *options, Writer *writer,
                           Diag *diag);

/* Applies the checkpoint's parameter overrides, and adds its maps to the options' list. Call it
 * before checkpoint_restore. */
bool set_parameter_restore(const Checkpoint *checkpoint, Simulation *simulation,
                           const Options *options, Diag *diag);
