/* tables.h: takes the rows of receptors and fates from the device, and gives them to on_table. */
#pragma once

#include "sim/simulation/simulation.h"

/* Rows of receptors would be lost if the run passed this step before they are collected. */
int64_t tables_step_limit(const Simulation *simulation);

/* Call it when no step is running. It is collective. */
bool tables_collect(Simulation *simulation, Diag *diag);
