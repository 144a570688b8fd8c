/* variable.h: finds a map's array in a file, and the coordinate of each of its dimensions. */
#pragma once

#include "io/input/variable/request.h"
#include "io/input/variable/role.h"

enum { NO_DIMENSION = -1 };

typedef struct {
    char name[64];                  /* as `select` spells it */
    const ArchiveArray *coordinate; /* or NULL */
    CoordinateRole role;
} SourceDimension;

/* A SourceVariable points into its Archive. */
typedef struct {
    const ArchiveArray *array;
    SourceDimension dimensions[ARRAY_MAX_RANK];
} SourceVariable;

void variable_describe(SourceVariable *out, const Archive *archive, const ArchiveArray *array);

/* Describes the array that the request names, and refuses one that is not there. */
bool variable_find(SourceVariable *out, const Archive *archive, const GriddedRequest *request,
                   Diag *diag);

/* Adds "v(time, y, x)" to the message. Returns false. */
bool variable_append(const SourceVariable *variable, Diag *diag);
