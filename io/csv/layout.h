/* layout.h: detects a table's dialect: its separator, and where its headings and data begin. */
#pragma once

#include "io/text/span.h"

typedef bool CsvHeadingTest(Span cell);

typedef struct {
    char separator;
    /* These point into the text. */
    const char *headings; /* NULL if there are none */
    const char *body;     /* NULL if there are no rows */
    const char *units;    /* NULL without a row of units */
    const char *footer;   /* what follows the rows: notes, totals, or the end of the text */
    bool implied;         /* the format has no headings, and `headings` is a constant text */
} CsvLayout;

/* Detects the layout from where the numbers are. */
CsvLayout csv_layout_find(const char *text);

/* Whether a line that starts with # has the form of a row of `columns` cells. "#1,0.5" has, whereas
   "# 1,0.5" and "#placed by hand, in May" have not. */
bool csv_layout_may_be_row(const char *line, char separator, int columns);

/* Whether the first column holds numbers or dates, ignoring comment lines. */
bool csv_layout_starts_with_values(const char *body, const char *footer, char separator);

/* Takes the first row with a cell that passes is_heading as the headings. If there is none, `body`
   is NULL. */
CsvLayout csv_layout_find_by_heading(const char *text, CsvHeadingTest *is_heading);
