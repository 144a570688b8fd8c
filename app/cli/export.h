/* export.h: `waft export`. */
#pragma once

#include "app/cli/arguments.h"

/* Prints its own messages. */
WaftStatus export_execute(const Arguments *arguments);
