/* deposited.h: F_deposited, the amount per area that a field's `deposition` has left on the ground
   and the tops of solids. */
#pragma once

#include "solvers/statistics/statistic.h"

/* In the order of use: once the fields are declared; once the grid is read; and in the step, after
   their phases. */
bool deposited_declare_all(ModelBuilder *builder);
bool deposited_place_all(ModelBuilder *builder);
bool deposited_plan_all(ModelBuilder *builder);
