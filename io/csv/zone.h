/* zone.h: the time zone that a heading names. */
#pragma once

#include "io/text/span.h"

typedef enum {
    ZONE_NONE,
    ZONE_OFFSET, /* UTC, or GMT-07:00 */
    ZONE_NAMED,  /* MST */
    ZONE_LOCAL   /* LST, "local", or an abbreviation that several zones share */
} ZoneForm;

typedef struct {
    ZoneForm form;
    int offset; /* in seconds east of UTC; 0 for ZONE_LOCAL */
    Span name;
} Zone;

Zone zone_find(Span heading);
bool zone_is_name(Span word);
