/* totals.h: the rows of totals and means under a table whose first column holds names. */
#pragma once

#include "io/csv/layout.h"

/* Where those rows begin, or else layout.footer. */
const char *totals_find(CsvLayout layout);
