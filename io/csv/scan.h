/* scan.h: the CSV tokeniser, which splits text into rows and cells. */
#pragma once

#include "io/text/span.h"

enum { CSV_BLANKS = ' ' }; /* as a separator: any run of spaces and tabs */

/* A cursor over one row. Start with {.at = the row's first byte, .separator = ...}. */
typedef struct {
    const char *at;
    char separator;
    bool was_quoted; /* whether the latest cell was quoted */
    bool is_done;    /* `at` is then the next row's first byte, or the end of the text */
} CsvScan;

/* Gives the next cell, without its quotes and outer spaces. False after the last. */
bool csv_scan_cell(CsvScan *scan, Span *cell);

bool csv_scan_is_comment(const char *row); /* or a rule of dashes */
const char *csv_scan_next_line(const char *at);

/* An empty cell, NA, NaN, null and the like. */
bool csv_scan_is_gap(Span cell);
