/* reset_point.h: what waft_reset takes a handle back to. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A zeroed ResetPoint is that of a handle that has never been reset. */
typedef struct {
    char *path, *text; /* of the scenario that was last loaded */

    /* As at the first load. */
    char *output, *steps;
    double max_wall;
    size_t assignment_count, map_count;

    bool names_output; /* the option `output` has been set since the reset */
    /* outputs_identify as the run began. A reset keeps it only if the run had done nothing. */
    uint64_t unused_outputs;
} ResetPoint;
