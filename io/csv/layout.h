/* layout.h: tells a table's separator, and where its headings and its data begin. */
#pragma once

#include "io/csv.h"

typedef struct {
    char separator;
    const char *headings; /* in the text; NULL if it has none */
    const char *body;     /* in the text; NULL if it has no rows at all */
} CsvLayout;

/* By its numbers. */
CsvLayout csv_layout_find(const char *text);

/* By the first row that has such a heading. Without one, it has no rows. */
CsvLayout csv_layout_find_by(const char *text, CsvHeadingTest *is_heading);
