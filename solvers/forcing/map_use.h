/* map_use.h: refuses a map that a scenario takes as it stands for a velocity, a direction or a
   height, where its units or its axes are not the model's. */
#pragma once

#include "solvers/forcing/map_file.h"

/* Call it wherever the scope reads the symbol. */
bool map_use_check(const MapFile *file, const Scope *scope, const Symbol *symbol);
