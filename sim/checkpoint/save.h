/* save.h: writes a checkpoint, to its file or into memory. */
#pragma once

#include "sim/checkpoint/checkpoint.h"

/* Posts write jobs for the current state and the outputs' extents. The writer's thread owns `file`;
   call records_abort on it once the writer has stopped. */
bool checkpoint_post(RecordsWriter *file, Simulation *simulation, Writer *writer,
                     Output *const *outputs, CommandState command_state, Diag *diag);

/* Copies the registered state, and nothing else, into memory. For one process only. On failure too,
   the caller calls checkpoint_close. */
bool checkpoint_save_in_memory(Checkpoint *out, Simulation *simulation, Diag *diag);
