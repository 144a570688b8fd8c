/* heading.h: the parts of a column's heading: "Flow (g/s)" has a name and units. */
#pragma once

#include "io/text/span.h"

/* What precedes the first bracket or comma. */
Span heading_name(Span heading);

/* The next run of letters in *rest, which moves past it. Empty at the end. */
Span heading_take_word(Span *rest);

/* The letters with which a heading begins, as the z of z_m, and those with which its name ends. */
Span heading_first_word(Span heading);
Span heading_last_word(Span heading);

/* The g/s of "Flow [g/s]", "Flow (g/s)" or "Flow, g/s (serial number)". May be empty. */
Span heading_units(Span heading);

/* The first word that is in the list; or else empty, at the end of the text. */
Span heading_find_word(Span text, const char *words);

/* The first word that is a unit of length, in lower case: the km of "KM east". May be empty. */
Span heading_find_length(Span text);

/* Whether two names are the same but for letter case, and for blanks or hyphens in place of _. */
bool heading_is_same(Span a, Span b);

typedef enum { MATCH_NONE, MATCH_WITHOUT_UNITS, MATCH_ANY_CASE, MATCH_EXACT } HeadingMatch;
HeadingMatch heading_match(Span heading, Span name);
