/* csv.c: indexes a table's rows, finds its columns, and parses its cells on demand. */
#include "io/csv/csv.h"

#include "io/csv/heading.h"
#include "io/csv/layout.h"
#include "io/csv/scan.h"
#include "io/csv/totals.h"
#include "io/files/text.h"
#include "io/text/numeral.h"
#include "io/text/suggest.h"
#include "io/text/word.h"
#include "io/util/list.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_LISTED = 24, MAX_CELL = 64 }; /* headings, and bytes of a cell, shown in a message */

typedef struct {
    char *heading;
    Span units; /* its cell in the row of units; may be empty */
    int marks;  /* the decimal marks that the cells imply: 1,5 implies a comma, and 1,234 neither */
    CsvContent content;
} CsvColumn;

typedef struct {
    const char *begin;
    int line;
} CsvRow;

struct Csv {
    char *path, *text;
    char separator;
    int heading_line;
    int ambiguous_line; /* the first # line that was read as a comment but may be a row, or 0 */
    int marks;          /* the union of the columns' marks */
    LIST(CsvColumn) columns;
    LIST(CsvRow) rows;
};

/* Reading */

static int count_lines(const char *begin, const char *end) {
    int count = 0;
    for (; (begin = memchr(begin, '\n', (size_t)(end - begin))); begin++) count++;
    return count;
}

/* Unescapes doubled quotes, and collapses each run of white space to one space. */
static char *copy_heading(Span cell) {
    char *heading = malloc(span_length(cell) + 1), *to = heading;
    if (!heading) return NULL;
    while (!span_is_empty(cell)) {
        const char *word = *cell.begin == '\n' ? cell.begin + 1 : span_trim(cell).begin;
        if (word > cell.begin) {
            if (to > heading && to[-1] != ' ' && word < cell.end) *to++ = ' ';
            cell.begin = word;
        } else {
            cell.begin += span_starts_with(cell, "\"\"");
            *to++ = *cell.begin++;
        }
    }
    *to = '\0';
    return heading;
}

static bool read_headings(Csv *csv, const char *row, Diag *diag) {
    CsvScan scan = {.at = row, .separator = csv->separator};
    for (Span cell; csv_scan_cell(&scan, &cell);) {
        char *heading = copy_heading(cell);
        if (heading && LIST_PUSH(csv->columns, (CsvColumn){heading, .units = span_of("")}))
            continue;
        free(heading);
        return diag_no_memory(diag);
    }
    while (csv->columns.count > 0 && !*csv->columns.at[csv->columns.count - 1].heading)
        free(csv->columns.at[--csv->columns.count].heading);
    return true;
}

static void read_units(Csv *csv, const char *row) {
    CsvScan scan = {.at = row, .separator = csv->separator};
    size_t count = 0;
    for (Span cell; count < csv->columns.count && csv_scan_cell(&scan, &cell); count++) {
        bool has_brackets = span_starts_with(cell, "[") || span_starts_with(cell, "(");
        csv->columns.at[count].units = has_brackets ? heading_units(cell) : cell;
    }
    /* With white space as the separator, the cells of a short row cannot be matched to columns. */
    if (csv->separator == CSV_BLANKS && count < csv->columns.count)
        while (count > 0) csv->columns.at[--count].units = span_of("");
}

/* Records the decimal marks that the row implies. Returns its width, less trailing empty cells. */
static size_t scan_row(Csv *csv, CsvScan *scan) {
    size_t width = 0;
    Span cell;
    for (size_t column = 0; csv_scan_cell(scan, &cell); column++) {
        if (span_is_empty(cell)) continue;
        width = column + 1;
        if (column >= csv->columns.count) continue;
        int marks = numeral_marks(cell);
        if (marks != NUMERAL_EITHER) csv->columns.at[column].marks |= marks;
    }
    return width;
}

static bool refuse_width(const Csv *csv, int line, size_t width, Diag *diag) {
    diag_refuse(diag, (Place){csv->path, line},
                "this row has %zu cell%s, but line %d has the headings ", width,
                width == 1 ? "" : "s", csv->heading_line);
    csv_append_headings(csv, diag);
    if (csv->separator == ',')
        diag_append(diag, "; if a value has a comma in it, put it in quotes or use a point");
    if (csv->separator == CSV_BLANKS)
        diag_append(diag, "; with only spaces between cells, none may be empty or hold a space");
    return false;
}

/* If the first column holds names, #1 is a name. If it holds numbers, #1 starts a row that has been
   commented out. */
static bool is_comment(Csv *csv, const char *at, int line, bool among_numbers) {
    if (!csv_scan_is_comment(at)) return false;
    if (!csv_layout_may_be_row(at, csv->separator, (int)csv->columns.count)) return true;
    if (among_numbers && !csv->ambiguous_line) csv->ambiguous_line = line;
    return among_numbers;
}

static bool index_rows(Csv *csv, const char *at, const char *footer, Diag *diag) {
    bool among_numbers =
        strchr(at, '#') && csv_layout_starts_with_values(at, footer, csv->separator);
    for (int line = 1 + count_lines(csv->text, at); at < footer;) {
        CsvScan scan = {.at = at, .separator = csv->separator};
        size_t width = 0;
        if (is_comment(csv, at, line, among_numbers)) scan.at = csv_scan_next_line(at);
        else width = scan_row(csv, &scan);
        /* With white space as the separator, the missing cell of a short row cannot be
           identified. */
        bool is_short = csv->separator == CSV_BLANKS && width > 0 && width < csv->columns.count;
        if (width > csv->columns.count || is_short) return refuse_width(csv, line, width, diag);
        if (width > 0 && !LIST_PUSH(csv->rows, (CsvRow){at, line})) return diag_no_memory(diag);
        line += count_lines(at, scan.at);
        at = scan.at;
    }
    return true;
}

static bool read_text(Csv *csv, Place place, Diag *diag) {
    Diag cause;
    struct stat status;
    /* Reading a device may never end, or may block on the keyboard. */
    if (stat(csv->path, &status) == 0 && (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode)))
        return diag_refuse(diag, place, "%s: this is a device, not a file", csv->path);
    /* The limit keeps every line's number within an int. */
    if (text_read(&csv->text, csv->path, INT_MAX - 1, &cause)) return true;
    if (cause.kind == DIAG_FAILED) return diag_fail(diag, "%s", cause.message);
    diag_refuse(diag, place, "%s", cause.message);
    const char *extension = strrchr(csv->path, '.');
    if (extension && word_is_among(span_of(extension), ".xlsx .xls .ods .numbers"))
        diag_append(diag, "; waft reads a workbook's sheet once it is saved as CSV");
    return false;
}

static void combine_marks(Csv *csv) {
    csv->marks = 0;
    for (size_t i = 0; i < csv->columns.count; i++) csv->marks |= csv->columns.at[i].marks;
}

static bool read_table(Csv *csv, CsvHeadings headings, Diag *diag) {
    CsvLayout layout = headings.is_heading
                           ? csv_layout_find_by_heading(csv->text, headings.is_heading)
                           : csv_layout_find(csv->text);
    Place file = {csv->path, 0};
    if (!layout.body && headings.is_heading)
        return diag_refuse(diag, file, "no row holds headings such as %s", headings.examples);
    if (!layout.body) return diag_refuse(diag, file, "the file holds no table");
    if (!layout.headings)
        return diag_refuse(diag, (Place){csv->path, 1 + count_lines(csv->text, layout.body)},
                           "the table starts with values; add a row of headings above them");
    if (!headings.is_heading) layout.footer = totals_find(layout);
    csv->separator = layout.separator;
    csv->heading_line = 1 + count_lines(csv->text, layout.implied ? layout.body : layout.headings);
    if (!read_headings(csv, layout.headings, diag) ||
        !index_rows(csv, layout.body, layout.footer, diag))
        return false;
    if (layout.units) read_units(csv, layout.units);
    combine_marks(csv);
    return true;
}

static bool read_file(Csv **out, const char *path, Place place, CsvHeadings headings, Diag *diag) {
    Csv *csv = calloc(1, sizeof *csv);
    if (!csv) return diag_no_memory(diag);
    bool ok = ((csv->path = strdup(path)) || diag_no_memory(diag)) && read_text(csv, place, diag) &&
              read_table(csv, headings, diag);
    if (ok) *out = csv;
    else csv_free(csv);
    return ok;
}

bool csv_read(Csv **out, const char *path, Place place, Diag *diag) {
    return read_file(out, path, place, (CsvHeadings){0}, diag);
}

bool csv_read_with_headings(Csv **out, const char *path, CsvHeadings headings, Diag *diag) {
    return read_file(out, path, NOWHERE, headings, diag);
}

void csv_set_content(Csv *csv, int column, CsvContent content) {
    csv->columns.at[column].content = content;
    csv->columns.at[column].marks = 0;
    combine_marks(csv);
}

bool csv_ignore_first_column(const Csv *csv, Diag *diag) {
    return !csv->ambiguous_line ||
           diag_refuse(diag, (Place){csv->path, csv->ambiguous_line},
                       "this line is ambiguous: it may be a row or a comment; put its first cell "
                       "in quotes, or a space after the #");
}

void csv_free(Csv *csv) {
    if (!csv) return;
    for (size_t i = 0; i < csv->columns.count; i++) free(csv->columns.at[i].heading);
    free(csv->columns.at);
    free(csv->rows.at);
    free(csv->text);
    free(csv->path);
    free(csv);
}

/* Columns and rows */

int csv_column_count(const Csv *csv) { return (int)csv->columns.count; }
const char *csv_heading(const Csv *csv, int column) { return csv->columns.at[column].heading; }
size_t csv_row_count(const Csv *csv) { return csv->rows.count; }
Place csv_heading_place(const Csv *csv) { return (Place){csv->path, csv->heading_line}; }
Place csv_row_place(const Csv *csv, size_t row) {
    return (Place){csv->path, csv->rows.at[row].line};
}

Span csv_units(const Csv *csv, int column) {
    Span units = csv->columns.at[column].units;
    if (span_is_empty(units) || *units.begin == '-')
        units = heading_units(span_of(csv_heading(csv, column)));
    return span_starts_with(units, "-") ? span_of("") : units;
}

Span csv_coordinate_units(const Csv *csv, int column) {
    Span units = csv_units(csv, column);
    if (span_is_empty(units)) return heading_find_length(span_of(csv_heading(csv, column)));
    Span length = heading_find_length(units);
    return span_is_empty(length) || word_is_digit(*units.begin) ? units : length;
}

bool csv_match_column(const Csv *csv, const char *name, int *column, Diag *diag) {
    HeadingMatch best = MATCH_NONE;
    int tied = *column = CSV_NO_COLUMN;
    for (int i = 0; i < csv_column_count(csv); i++) {
        HeadingMatch match = heading_match(span_of(csv_heading(csv, i)), span_trim(span_of(name)));
        if (match == MATCH_NONE || match < best) continue;
        tied = match == best ? *column : CSV_NO_COLUMN;
        best = match;
        *column = i;
    }
    if (tied == CSV_NO_COLUMN) return true;
    return diag_refuse(diag, csv_heading_place(csv),
                       "'%s' could be column %d, '%s', or column %d, '%s'; rename one of them",
                       name, tied + 1, csv_heading(csv, tied), *column + 1,
                       csv_heading(csv, *column));
}

bool csv_append_headings(const Csv *csv, Diag *diag) {
    int count = csv_column_count(csv);
    for (int i = 0; i < count && i < MAX_LISTED; i++)
        diag_append(diag, "%s'%.60s'", i ? ", " : "", csv_heading(csv, i));
    if (count > MAX_LISTED) diag_append(diag, " and %d more", count - MAX_LISTED);
    return false;
}

bool csv_find_column(const Csv *csv, const char *name, Place place, const char *key, int *column,
                     Diag *diag) {
    if (!csv_match_column(csv, name, column, diag)) return false;
    if (*column != CSV_NO_COLUMN) return true;
    diag_refuse(diag, place, "%s has no column '%s' for `%s`; its headings, on line %d, are ",
                csv->path, name, key, csv->heading_line);
    csv_append_headings(csv, diag);
    Suggestion suggestion = {.wrong = name};
    for (int i = 0; i < csv_column_count(csv); i++)
        suggest_add_candidate(&suggestion, csv_heading(csv, i));
    return suggest_append(&suggestion, diag);
}

/* Cells */

static Span scan_to_cell(const Csv *csv, size_t row, int column, CsvScan *scan) {
    *scan = (CsvScan){.at = csv->rows.at[row].begin, .separator = csv->separator};
    Span cell = span_of("");
    for (int i = 0; i <= column; i++)
        if (!csv_scan_cell(scan, &cell)) return span_of("");
    return cell;
}

Span csv_cell(const Csv *csv, size_t row, int column) {
    return scan_to_cell(csv, row, column, &(CsvScan){0});
}

bool csv_refuse_cell(const Csv *csv, size_t row, int column, const char *problem, Diag *diag) {
    Span cell = csv_cell(csv, row, column);
    Place place = csv_row_place(csv, row);
    const char *heading = csv_heading(csv, column);
    if (span_is_empty(cell))
        return diag_refuse(diag, place,
                           "the cell in column '%s' is empty; fill it in, or remove the row",
                           heading);
    int shown = span_length(cell) < MAX_CELL ? (int)span_length(cell) : MAX_CELL;
    return diag_refuse(diag, place, "'%.*s' in column '%s' %s", shown, cell.begin, heading,
                       problem);
}

/* Numbers */

static bool contains(Span cell, char c) { return memchr(cell.begin, c, span_length(cell)) != NULL; }

/* The decimal marks that the whole table implies. With none, a point is assumed, unless the
   separator is a semicolon. */
static int find_table_marks(const Csv *csv) {
    return csv->marks || csv->separator == ';' ? csv->marks : NUMERAL_POINT;
}

/* Resolves a cell such as 1,234 or 1.234. Other columns can show that its mark is a decimal mark,
   but only its own column can show that it is a thousands separator. Returns 0 if it is
   ambiguous. */
static int resolve_mark(Span cell, int column_marks, int table_marks) {
    if (column_marks) return column_marks == NUMERAL_EITHER ? 0 : column_marks;
    int own = contains(cell, ',') ? NUMERAL_COMMA : NUMERAL_POINT;
    return own == table_marks ? own : 0;
}

/* Narrows *mark from the decimal marks that the cell could have to the one that it has. */
static bool choose_mark(const Csv *csv, size_t row, int column, Span cell, int *mark, Diag *diag) {
    if (*mark == NUMERAL_EITHER && !contains(cell, ',') && !contains(cell, '.'))
        *mark = NUMERAL_POINT;
    if (*mark == NUMERAL_EITHER)
        *mark = resolve_mark(cell, csv->columns.at[column].marks, find_table_marks(csv));
    return *mark || csv_refuse_cell(csv, row, column,
                                    "is ambiguous: its mark may be a decimal one or part the "
                                    "thousands; add a fourth decimal, or remove the mark",
                                    diag);
}

bool csv_parse_number(const Csv *csv, size_t row, int column, Span cell, double *out, Diag *diag) {
    int mark = numeral_marks(cell);
    if (!mark) return csv_refuse_cell(csv, row, column, "is not a number", diag);
    return choose_mark(csv, row, column, cell, &mark, diag) &&
           (numeral_parse(cell, mark, out) ||
            csv_refuse_cell(csv, row, column, "is too large", diag));
}

bool csv_copy_column(const Csv *csv, int column, double *values, Diag *diag) {
    for (size_t row = 0; row < csv->rows.count; row++)
        if (!csv_parse_number(csv, row, column, csv_cell(csv, row, column), &values[row], diag))
            return false;
    return true;
}

/* Text */

static void unescape_quotes(char *text) {
    char *to = text;
    for (const char *at = text; *at; at += at[0] == '"' && at[1] == '"' ? 2 : 1) *to++ = *at;
    *to = '\0';
}

bool csv_copy_text(const Csv *csv, size_t row, int column, char **out, Diag *diag) {
    CsvScan scan;
    Span cell = scan_to_cell(csv, row, column, &scan);
    if (span_is_empty(cell)) return csv_refuse_cell(csv, row, column, "is empty", diag);
    CsvContent content = csv->columns.at[column].content;
    if (content != CSV_TEXT && *cell.begin == '(' && cell.end[-1] == ')' &&
        numeral_marks((Span){cell.begin + 1, cell.end - 1}))
        return csv_refuse_cell(
            csv, row, column,
            "is ambiguous: its brackets may stand for a minus; write one, or remove them", diag);
    int mark =
        content == CSV_TEXT || (content == CSV_LISTS && scan.was_quoted) ? 0 : numeral_marks(cell);
    if (mark && !choose_mark(csv, row, column, cell, &mark, diag)) return false;
    if (!(*out = span_copy(cell))) return diag_no_memory(diag);
    if (mark) numeral_make_plain(*out, mark);
    else if (scan.was_quoted) unescape_quotes(*out);
    return true;
}
