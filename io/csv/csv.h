/* csv.h: reads CSV tables with headings, in the dialects that spreadsheets save. */
#pragma once

#include "io/csv/layout.h"
#include "io/text/span.h"
#include "io/util/diag.h"

#include <stddef.h>

typedef struct Csv Csv;

enum { CSV_NO_COLUMN = -1 };

/* The table keeps the file's text, and 16 bytes for each row. `place` is where the scenario names
   the file, and is borrowed for this call only. The caller calls csv_free, which accepts NULL. */
bool csv_read(Csv **out, const char *path, Place place, Diag *diag);
void csv_free(Csv *csv);

/* For a table of formulas, whose layout cannot be detected from its numbers. The headings are the
   first row with a cell that passes is_heading. `examples` are shown if no row does. */
typedef struct {
    CsvHeadingTest *is_heading;
    const char *examples;
} CsvHeadings;
bool csv_read_with_headings(Csv **out, const char *path, CsvHeadings headings, Diag *diag);

/* Declares that the caller ignores the first column. If that column is numeric, a line such as
   "#2,1.5" may then be either a row or a comment, so it is refused. */
bool csv_ignore_first_column(const Csv *csv, Diag *diag);

int csv_column_count(const Csv *csv);
const char *csv_heading(const Csv *csv, int column); /* may be empty */
size_t csv_row_count(const Csv *csv);                /* without the headings; may be 0 */

/* From the row of units, or else from the heading. May be empty. */
Span csv_units(const Csv *csv, int column);

/* For a coordinate: also finds the km of "x (km east)" and of height_km. */
Span csv_coordinate_units(const Csv *csv, int column);

/* The places that these return borrow the file name from the table. */
Place csv_heading_place(const Csv *csv);
Place csv_row_place(const Csv *csv, size_t row);

/* Finds a column by its heading: an exact match, else one in any letter case, else one that ignores
   a unit in brackets. Gives CSV_NO_COLUMN if there is none. Refuses only a tie. */
bool csv_match_column(const Csv *csv, const char *name, int *column, Diag *diag);

/* As csv_match_column, but refuses a missing column at `place`. `key` is the scenario key that
   names the column. */
bool csv_find_column(const Csv *csv, const char *name, Place place, const char *key, int *column,
                     Diag *diag);

/* Adds "'a', 'b'" to the message. Returns false. */
bool csv_append_headings(const Csv *csv, Diag *diag);

/* Without its quotes and outer spaces. A row that ends early has empty cells. */
Span csv_cell(const Csv *csv, size_t row, int column);

/* Says "'CELL' in column 'HEADING' PROBLEM", or that the cell is empty. Returns false. */
bool csv_refuse_cell(const Csv *csv, size_t row, int column, const char *problem, Diag *diag);

/* Gives a finite number. `cell` is csv_cell's for this row and column. */
bool csv_parse_number(const Csv *csv, size_t row, int column, Span cell, double *out, Diag *diag);

/* Fills `values`, which has an element for every row, with finite numbers. */
bool csv_copy_column(const Csv *csv, int column, double *values, Diag *diag);

typedef enum {
    CSV_NUMBERS,
    CSV_LISTS, /* a quoted cell is not a number: "8,8" */
    CSV_TEXT   /* no cell is a number */
} CsvContent;

/* Declares that a column may hold other things than numbers. */
void csv_set_content(Csv *csv, int column, CsvContent content);

/* Copies a cell in the scenario's syntax: a number gets a decimal point, and loses its thousands
   separators. Refuses an empty cell. The caller frees *out. */
bool csv_copy_text(const Csv *csv, size_t row, int column, char **out, Diag *diag);
