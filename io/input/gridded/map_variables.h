/* map_variables.h: the one variable of a scalar map, or the two or three of a vector. */
#pragma once

#include "io/input/gridded/component.h"
#include "io/input/gridded/rotation.h"

/* It points into itself, so it must not move. A zeroed one is safe to free. */
typedef struct {
    int count;
    char *names[MAX_COMPONENTS]; /* as the request gives them */
    Component components[MAX_COMPONENTS];
    MapPlacements placements;
    Rotation rotation;
} MapVariables;

/* Borrows the request's strings. The caller calls map_variables_free, even after a failure. */
bool map_variables_open(MapVariables *out, const GriddedRequest *request, Diag *diag);
void map_variables_free(MapVariables *variables);

/* Computes what is kept for each column, unless that has been done. map_variables_release undoes
   it, and closes the files. */
bool map_variables_prepare(MapVariables *variables, Diag *diag);
void map_variables_release(MapVariables *variables);
