/* heading.h: the parts of a column's heading: "Flow (g/s)" has a name and units. */
#pragma once

#include "io/text/span.h"

/* What precedes the first bracket or comma. */
Span heading_name(Span heading);

/* The letters with which that name ends: the h of time_h. */
Span heading_last_word(Span heading);

/* The g/s of "Flow [g/s]", "Flow (g/s)" or "Flow, g/s (serial number)". May be empty. */
Span heading_units(Span heading);

/* Whether two names are the same but for letter case, and for blanks or hyphens in place of _. */
bool heading_is_same(Span a, Span b);

typedef enum { MATCH_NONE, MATCH_WITHOUT_UNITS, MATCH_ANY_CASE, MATCH_EXACT } HeadingMatch;
HeadingMatch heading_match(Span heading, Span name);
