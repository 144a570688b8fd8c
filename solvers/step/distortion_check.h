/* distortion_check.h: the schemes take all cells to be of one size, which on a map they are not. */
#pragma once

#include "solvers/field/field.h"

/* Refuses a field that is advected or diffuses along x or y, if the true sizes of cells are off by
   more than MAX_SIZE_ERROR. */
bool distortion_check(ModelBuilder *builder);
