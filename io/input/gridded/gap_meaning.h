/* gap_meaning.h: whether a map's gaps hold nothing, or something that is unknown. */
#pragma once

#include "io/input/variable/source_file.h"

/* True between emitters, where a mean must count the gaps to keep the amount.
   False for the sea's temperature on land. Every rank finds the same. */
bool gap_meaning_is_empty(bool *out, SourceFile *source, const char *units, Diag *diag);
