/* totals.h: the rows of totals and means under a table whose first column holds names. */
#pragma once

#include "io/csv/csv.h"

/* The first of those rows, or else the number of rows. */
size_t totals_find(const Csv *csv);
