/* row_form.h: what a row's cells look like, from which a table's layout is detected. */
#pragma once

#include "io/text/span.h"

#include <stdint.h>

typedef struct {
    const char *begin, *end;
    Span first;      /* cell */
    int cells;       /* including empty cells */
    int width;       /* up to the last cell that is not empty */
    uint64_t values; /* a bit for each of the first columns that holds a number, a date or a time */
    bool has_only_units, has_mostly_units;
} RowForm;

RowForm row_form_read(const char *at, char separator);
bool row_form_is_value(Span cell);
bool row_form_names_total(Span cell); /* or a mean, a maximum and the like */
