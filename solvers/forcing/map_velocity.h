/* map_velocity.h: refuses a map that a scenario takes for a velocity as it stands, where its units
   or its axes are not the model's. */
#pragma once

#include "solvers/forcing/map_file.h"

/* Call it wherever the scope reads the symbol. */
bool map_velocity_check(const MapFile *file, const Scope *scope, const Symbol *symbol);
