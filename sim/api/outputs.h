/* outputs.h: the paths that a loaded model will write to. */
#pragma once

#include "sim/waft.h"

#include <stdbool.h>

/* A line for each. The caller frees it. NULL if out of memory. */
char *outputs_join_paths(const Waft *waft);

/* As waft_number_outputs. */
bool outputs_number(Waft *waft);
