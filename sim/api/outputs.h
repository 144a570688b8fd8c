/* outputs.h: the paths that a loaded model will write to. */
#pragma once

#include "sim/waft.h"

#include <stdbool.h>

/* A hash of the devices and inodes of the files that have those paths now; 0 if one is missing. */
uint64_t outputs_identify(const Waft *waft);

/* As waft_number_outputs. */
bool outputs_number(Waft *waft);
