/* scan.c: follows RFC 4180, but reads a quote that breaks its rules as an ordinary character. */
#include "io/csv/scan.h"

#include "io/text/word.h"

#include <string.h>

static bool ends_cell(char c, char separator) {
    return c == separator || c == '\n' || c == '\0' || (c == '\t' && separator == CSV_BLANKS);
}

static const char *skip_padding(const char *at, char separator) {
    while (*at == ' ' || (*at == '\t' && separator != '\t')) at++;
    return at;
}

/* The quote that closes the cell which opens at `at`, or NULL. */
static const char *find_closing_quote(const char *at, char separator) {
    do at = strchr(at + 1, '"');
    while (at && *++at == '"');
    if (!at) return NULL;
    bool ends = ends_cell(*at, separator) || ends_cell(*skip_padding(at, separator), separator);
    return ends ? at - 1 : NULL;
}

static bool is_visible_ascii(char c) { return (unsigned char)c > ' ' && (unsigned char)c < 0x80; }

static Span trim_cell(Span cell) {
    if (span_is_empty(cell)) return cell;
    /* Most cells need no trimming, and a table may have a hundred million. */
    if (!is_visible_ascii(*cell.begin) || !is_visible_ascii(cell.end[-1])) cell = span_trim(cell);
    if (span_length(cell) >= 2 && *cell.begin == '\'' && cell.end[-1] == '\'')
        return (Span){cell.begin + 1, cell.end - 1};
    return cell;
}

bool csv_scan_cell(CsvScan *scan, Span *cell) {
    if (scan->is_done) return false;
    char separator = scan->separator;
    const char *begin = skip_padding(scan->at, separator), *at = begin;
    const char *quote = *at == '"' ? find_closing_quote(at, separator) : NULL;
    if (quote) at = quote + 1;
    while (!ends_cell(*at, separator)) at++;
    *cell = trim_cell(quote ? (Span){begin + 1, quote} : (Span){begin, at});
    scan->was_quoted = quote != NULL;
    scan->is_done = *at == '\n' || *at == '\0';
    scan->at = *at ? at + 1 : at;
    return true;
}

bool csv_scan_is_comment(const char *row) {
    row = skip_padding(row, CSV_BLANKS);
    size_t rule = strspn(row, "-=");
    if (rule > 3) return ends_cell(*skip_padding(row + rule, CSV_BLANKS), '\n');
    if (*row != '#') return row[0] == '/' && row[1] == '/';
    /* A spreadsheet's error value is not a comment: its row must be refused, not skipped. */
    Span word = {row, row + strcspn(row, ",;|\t \n")};
    return !word_is_among(word, "#N/A #VALUE! #REF! #DIV/0! #NAME? #NUM! #NULL! #NV #WERT!");
}

const char *csv_scan_next_line(const char *at) {
    at = strchrnul(at, '\n');
    return *at ? at + 1 : at;
}

bool csv_scan_is_gap(Span cell) {
    return span_is_empty(cell) ||
           (!word_is_digit(cell.end[-1]) &&
            word_is_among(cell, "na nan -nan n/a #n/a <na> null none - -- ---"));
}
