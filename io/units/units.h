/* units.h: physical units, through UDUNITS-2. */
#pragma once

#include "io/util/diag.h"

typedef struct {
    double scale, offset; /* a value becomes value * scale + offset */
} Conversion;

#define NO_CONVERSION ((Conversion){1, 0})

/* Fails if either is unknown, or if they measure different things. The message has no place. Safe
   on any thread. */
bool units_convert(Conversion *out, const char *from, const char *to, Diag *diag);

/* Whether they are those of an amount per area, such as g m-2 s-1 or W/m2. */
bool units_are_per_area(const char *units);
