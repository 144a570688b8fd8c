/* spelling.h: splits units, as files spell them, into factors with names that UDUNITS reads right.
 */
#pragma once

#include <stdbool.h>

enum { UNITS_MAX_FACTORS = 12, UNITS_MAX_NAME = 40 };

typedef struct {
    char name[UNITS_MAX_NAME];
    int power;
} UnitFactor;

/* Common lengths and times are reduced to m and s: km/h is 1000 / 3600 times m s-1. */
typedef struct {
    double scale;
    int count;
    UnitFactor factors[UNITS_MAX_FACTORS]; /* sorted; kg kg-1 stays two factors */
} UnitProduct;

/* False if the text is no product of names and numbers. The names may still be unknown. */
bool spelling_parse(UnitProduct *out, const char *text);
