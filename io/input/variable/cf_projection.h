/* cf_projection.h: a PROJ string from the attributes of a grid mapping, as appendix F of the CF
   conventions lists them. */
#pragma once

#include "io/input/archive/archive.h"

typedef struct {
    char text[1024]; /* holds every parameter of any mapping */
} ProjString;

/* `x_units` are those of the array's x, in which CF gives the false easting and northing. */
bool cf_projection_format(ProjString *out, const Archive *archive, const ArchiveArray *mapping,
                          const char *x_units, Diag *diag);
