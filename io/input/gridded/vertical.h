/* vertical.h: how an array's levels lie along the grid's z. */
#pragma once

#include "io/input/gridded/heights.h"

/* A zeroed Vertical is safe to free. */
typedef struct {
    Heights heights; /* with a formula, the levels' heights differ from column to column */
    SourceAxis axis; /* otherwise this has them */
    bool is_depth;   /* the grid's z counts downwards */
    Between between;
    AlignedTaps taps;
    ptrdiff_t first_level, level_count; /* that the local cells read */
} Vertical;

/* Refuses levels that are no heights, unless the file gives their heights. `placement` is the
   array's own. The caller calls vertical_free, even after a failure. */
bool vertical_open(Vertical *out, SourceFile *source, const MapPlacement *placement,
                   MapPlacements *placements, const GriddedRequest *request, Diag *diag);
void vertical_free(Vertical *vertical);

bool vertical_check_same(const Vertical *vertical, SourceFile *source,
                         const GriddedRequest *request, const char *first, Diag *diag);
