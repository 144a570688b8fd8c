/* program_inputs.h: connects a model to what a program keeps for it in memory: arrays for maps, and
   the cache of its input files. */
#pragma once

#include "io/input/file_set.h"
#include "sim/model/options.h"
#include "solvers/grid/model_builder.h"

/* Call it once the files are listed and the builder is initialised. Removes from the scenario the
   keys that an array replaces, so that an output's copy of it claims no other values. */
bool program_inputs_attach(ModelBuilder *builder, Ini *ini, FileSet *inputs,
                           const Options *options);
