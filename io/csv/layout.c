/* layout.c: parses the first rows with each separator, and keeps the layout that scores best.

   The data are the rows that have values in the commonest set of columns. The headings are the
   nearest row of words above them. Anything above the headings is a title, and is skipped, as
   is a footer. */
#include "io/csv/layout.h"

#include "io/csv/row_form.h"
#include "io/csv/scan.h"
#include "io/text/word.h"

#include <stdint.h>
#include <string.h>

enum { SAMPLE_ROWS = 256 };

typedef struct {
    RowForm rows[SAMPLE_ROWS];
    const char *text; /* comments and empty rows lie between the rows */
    char separator;
    int count;
} CsvSample;

static bool has_attached_hash(const char *line) {
    line += strspn(line, " \t");
    return line[0] == '#' && !strchr("# \n", line[1]);
}

bool csv_layout_may_be_row(const char *line, char separator, int columns) {
    if (!has_attached_hash(line)) return false;
    RowForm row = row_form_read(line, separator);
    if (row.values && row.width == columns) return true;
    Span name;
    csv_scan_cell(&(CsvScan){.at = line, .separator = separator}, &name);
    return separator != CSV_BLANKS && !memchr(name.begin, ' ', span_length(name)) &&
           (row.width > 1 || columns == 1 || word_is_digit(name.begin[1]));
}

bool csv_layout_starts_with_values(const char *body, const char *footer, char separator) {
    bool has_value = false;
    for (const char *at = body; at < footer;) {
        if (csv_scan_is_comment(at)) {
            at = csv_scan_next_line(at);
            continue;
        }
        CsvScan scan = {.at = at, .separator = separator};
        Span cell;
        csv_scan_cell(&scan, &cell);
        if (!span_is_empty(cell) && !(has_value = row_form_is_value(cell))) return false;
        while (csv_scan_cell(&scan, &cell)) continue;
        at = scan.at;
    }
    return has_value;
}

/* A line such as "#1,0.5" counts as data if the row above is as wide, and does not start with a
   value. */
static bool continues_sample(const CsvSample *sample, const char *line, char separator) {
    if (!sample->count || !has_attached_hash(line)) return false;
    RowForm row = row_form_read(line, separator), above = sample->rows[sample->count - 1];
    return row.values && !(above.values & 1) && row.width == above.width;
}

static void read_sample(CsvSample *sample, const char *at, char separator) {
    sample->text = at;
    sample->separator = separator;
    for (sample->count = 0; *at && sample->count < SAMPLE_ROWS;) {
        if (csv_scan_is_comment(at) && !continues_sample(sample, at, separator)) {
            at = csv_scan_next_line(at);
            continue;
        }
        RowForm row = row_form_read(at, separator);
        at = row.end;
        if (row.width > 0) sample->rows[sample->count++] = row;
    }
}

/* Wide rows weigh more, so that a long preamble of "name, value" does not outvote a short table. */
static uint64_t find_value_columns(const CsvSample *sample) {
    uint64_t best = 0;
    int best_weight = 0;
    for (int i = 0; i < sample->count; i++) {
        uint64_t values = sample->rows[i].values;
        int weight = 0, width = __builtin_popcountll(values);
        for (int j = i; j < sample->count; j++)
            if (sample->rows[j].values == values) weight += width * width;
        if (weight < best_weight) continue;
        best = values;
        best_weight = weight;
    }
    return best;
}

static bool can_be_headings(RowForm row, int width) {
    return row.values == 0 && row.width >= width;
}

static bool are_headings_and_units(RowForm above, RowForm row, int width) {
    if (!can_be_headings(above, width) || above.has_only_units || row.values || row.width == 0)
        return false;
    return row.has_only_units ? row.width <= above.width
                              : row.has_mostly_units && !above.has_mostly_units &&
                                    (row.cells == above.cells || row.width == above.width);
}

/* Among the rows above `first`, which is the first row that is certainly data. `width` is the
   number of headings needed. */
static CsvLayout find_plain_headings(const CsvSample *sample, int first, int width) {
    const RowForm *rows = sample->rows;
    for (int i = first - 1; i >= 0; i--) {
        /* Under its units, a logger says how each column but the time was sampled. */
        int units = i - (!rows[i].values && span_is_empty(rows[i].first) && i > 1 &&
                         rows[i - 1].has_mostly_units);
        if (units > 0 && are_headings_and_units(rows[units - 1], rows[units], width))
            return (CsvLayout){sample->separator, rows[units - 1].begin, rows[i].end,
                               .units = rows[units].begin};
        if (can_be_headings(rows[i], width))
            return (CsvLayout){sample->separator, rows[i].begin, .body = rows[i].end};
    }
    return (CsvLayout){.separator = sample->separator};
}

/* A # is itself a heading if the row has `cells` cells with it. */
static RowForm read_comment(const char *line, char separator, int cells) {
    RowForm whole = row_form_read(line, separator);
    if (whole.cells == cells && span_equals(whole.first, span_of("#"))) return whole;
    return row_form_read(line + strspn(line, " \t#/"), separator);
}

/* NumPy and many stations write the headings as a comment. This takes the last that has as many
   cells as the data, or else the last that has enough. */
static CsvLayout find_commented_headings(const CsvSample *sample, const char *at, RowForm data,
                                         int width) {
    CsvLayout layout = {.separator = sample->separator};
    RowForm above = {0};
    for (bool is_exact = false; at < data.begin; at = csv_scan_next_line(at)) {
        if (!csv_scan_is_comment(at)) continue;
        RowForm row = read_comment(at, sample->separator, data.cells);
        if (above.begin == layout.headings && are_headings_and_units(above, row, width)) {
            layout.units = row.begin;
            layout.body = csv_scan_next_line(at);
        } else if (can_be_headings(row, width) && (row.cells == data.cells || !is_exact)) {
            layout = (CsvLayout){sample->separator, row.begin, .body = csv_scan_next_line(at)};
            is_exact = row.cells == data.cells;
        }
        above = row;
    }
    return layout;
}

static int count_cells(CsvLayout layout) {
    return layout.headings ? row_form_read(layout.headings, layout.separator).cells : 0;
}

/* Whether a row of words gives way to a comment below it: it fits the data worse, or heads a list
   such as "Height, 10". */
static bool is_title(CsvLayout plain, CsvLayout commented, int cells) {
    if (count_cells(commented) != cells) return false;
    if (count_cells(plain) > cells || (count_cells(plain) < cells && plain.separator != CSV_BLANKS))
        return true;
    RowForm next = row_form_read(plain.body, plain.separator);
    return next.width > 0 && !(next.values & 1) && !csv_scan_is_comment(next.begin);
}

static CsvLayout find_headings(const CsvSample *sample, int first, int width) {
    const RowForm *rows = sample->rows;
    CsvLayout plain = find_plain_headings(sample, first, width);
    CsvLayout commented = find_commented_headings(
        sample, plain.headings ? plain.body : sample->text, rows[first], width);
    if (plain.headings && !is_title(plain, commented, rows[first].cells)) return plain;
    if (commented.headings) return commented;
    /* Accept headings that include numbers, as in "time, 10, 50", or that are too few. */
    for (int i = first - 1; i >= 0; i--)
        if (!(rows[i].values & 1))
            return (CsvLayout){sample->separator, rows[i].begin, .body = rows[i].end};
    return (CsvLayout){sample->separator, .body = rows[0].begin};
}

typedef enum {
    LINE_OF_DATA,
    LINE_OF_NOTES, /* part of a footer if an empty row comes before it, and otherwise a bad row */
    LINE_OF_FOOTER /* totals, a comment, or a remark without values */
} LineKind;

/* `columns` are those in which the data have values. */
static LineKind classify_line(RowForm row, int cells, uint64_t columns) {
    if (csv_scan_is_comment(row.begin) && !has_attached_hash(row.begin)) return LINE_OF_FOOTER;
    bool is_remark = !row.values && row.width != cells;
    if (!(columns & 1)) return is_remark ? LINE_OF_NOTES : LINE_OF_DATA;
    if (!word_is_letter(*row.first.begin) || row.values & 1 || csv_scan_is_gap(row.first))
        return LINE_OF_DATA;
    if (is_remark || row_form_names_total(row.first)) return LINE_OF_FOOTER;
    /* A name among numbers, such as A3 after 1 and 2, may begin a row. */
    return row.values && ((row.values | 1) & columns) == columns ? LINE_OF_DATA : LINE_OF_NOTES;
}

/* Reads back from the end of the text. `last` is the end of a row of data. */
static const char *find_footer(const char *last, CsvLayout layout, uint64_t columns) {
    const char *footer = strchr(last, '\0');
    int cells = count_cells(layout);
    for (const char *end = footer, *line; end > last; end = line) {
        for (line = end - 1; line > last && line[-1] != '\n';) line--;
        RowForm row = row_form_read(line, layout.separator);
        LineKind kind = row.width ? classify_line(row, cells, columns) : LINE_OF_FOOTER;
        if (kind == LINE_OF_DATA) break;
        if (!row.width || (kind == LINE_OF_FOOTER && footer == end)) footer = line;
    }
    return footer;
}

static bool headings_fit(CsvLayout layout, int width) {
    RowForm row = row_form_read(layout.headings, layout.separator);
    /* Under "t,flow", 0,5 is two cells and not one half. */
    bool is_unsplit = row.width == 1 && row.begin[strcspn(row.begin, ",\n")] == ',';
    return row.width >= width && !is_unsplit;
}

typedef struct {
    CsvLayout layout;
    int score;           /* counts the values; far lower if the headings do not fit them */
    bool is_rectangular; /* every data row has as many cells as the headings, and more than one */
} LayoutCandidate;

static LayoutCandidate try_separator(const char *text, char separator) {
    CsvSample sample;
    read_sample(&sample, text, separator);
    if (sample.count == 0) return (LayoutCandidate){.layout.separator = separator};
    uint64_t columns = find_value_columns(&sample);
    if (!columns)
        return (LayoutCandidate){
            {separator, sample.rows[0].begin, sample.rows[0].end, .footer = strchr(text, 0)},
            .score = sample.rows[0].width > 1};
    int first = 0, width = 64 - __builtin_clzll(columns);
    while (first + 1 < sample.count && (sample.rows[first].values & columns) != columns) first++;
    LayoutCandidate candidate = {.layout = find_headings(&sample, first, width)};
    candidate.layout.footer = find_footer(sample.rows[first].end, candidate.layout, columns);
    /* A row of words under the headings suggests that they are a title. */
    bool has_words = first > 0 && !sample.rows[first - 1].values &&
                     sample.rows[first - 1].begin >= candidate.layout.body;
    bool fits = candidate.layout.headings && !has_words && headings_fit(candidate.layout, width);
    int cells = fits ? count_cells(candidate.layout) : 0;
    candidate.is_rectangular = cells > 1;
    for (int i = first; i < sample.count && sample.rows[i].begin < candidate.layout.footer; i++) {
        candidate.score += (fits ? 8 : 2) * __builtin_popcountll(sample.rows[i].values);
        candidate.is_rectangular &= sample.rows[i].cells == cells;
    }
    return candidate;
}

/* Excel may declare the separator on the first line: sep=; */
static char find_declared_separator(const char *text) {
    text += *text == '"';
    if (strnlen(text, 5) < 5 || !word_is_among((Span){text, text + 4}, "sep=")) return '\0';
    if (text[4] == '\n' || text[4] == '"') return '\0';
    return text[4];
}

/* EnergyPlus's weather files have no headings. The minute is left unnamed: hourly files give it as
   either 0 or 60, for the end of the hour. */
static CsvLayout find_epw_layout(const char *text) {
    static const char HEADINGS[] =
        "year,month,day,hour,,flags,temperature (degC),dew point (degC),relative humidity (%),"
        "pressure (Pa),extraterrestrial horizontal (W h m-2),extraterrestrial normal (W h m-2),"
        "infrared (W h m-2),global horizontal (W h m-2),direct normal (W h m-2),diffuse horizontal "
        "(W h m-2),"
        "global illuminance (lux),direct illuminance (lux),diffuse illuminance (lux),zenith "
        "luminance (cd m-2),"
        "wind direction (degree),wind speed (m s-1),sky cover,opaque sky cover,visibility "
        "(km),ceiling (m),"
        "weather observed,weather codes,precipitable water (mm),aerosol optical depth,snow depth "
        "(cm),"
        "days since snow,albedo,rain (mm),rain duration (h)";
    const char *last = strncmp(text, "LOCATION,", 9) == 0 ? strstr(text, "\nDATA PERIODS,") : NULL;
    if (!last) return (CsvLayout){0};
    return (CsvLayout){',', HEADINGS, csv_scan_next_line(last + 1), .footer = strchr(last, 0),
                       .implied = true};
}

CsvLayout csv_layout_find(const char *text) {
    CsvLayout epw = find_epw_layout(text);
    if (epw.body) return epw;
    char declared = find_declared_separator(text);
    if (declared) return try_separator(csv_scan_next_line(text), declared).layout;
    LayoutCandidate best = {.score = -1};
    /* On a tie the earlier separator wins, since commas and spaces also occur inside cells. */
    for (const char *separator = "\t;|, "; *separator; separator++) {
        /* White space would score higher, by splitting "2020-03-01 06:00" or "site 3". */
        if (*separator == CSV_BLANKS && best.is_rectangular && best.layout.separator != ',') break;
        LayoutCandidate candidate = try_separator(text, *separator);
        if (candidate.score > best.score) best = candidate;
    }
    return best.layout;
}

/* Tables of formulas */

/* The separator that splits a row of headings into the most cells, or 0 if the row has no heading.
   A single column gets a tab, so that its cells may contain commas. */
static char find_separator(const char *row, CsvHeadingTest *is_heading) {
    char best = 0;
    int most = 0;
    for (const char *separator = "\t;|,"; *separator; separator++) {
        CsvScan scan = {.at = row, .separator = *separator};
        int cells = 0;
        bool has_heading = false;
        for (Span cell; csv_scan_cell(&scan, &cell); cells++) has_heading |= is_heading(cell);
        if (!has_heading || cells <= most) continue;
        most = cells;
        best = *separator;
    }
    return best;
}

/* Skips a row of units, but only of those that cannot be formulas: k and (m) may be values. */
static const char *skip_units(const char *row, char separator) {
    CsvScan scan = {.at = row, .separator = separator};
    for (Span cell; csv_scan_cell(&scan, &cell);)
        if (!span_is_empty(cell) && *cell.begin != '[' && !word_is_among(cell, "-")) return row;
    return scan.at;
}

CsvLayout csv_layout_find_by_heading(const char *text, CsvHeadingTest *is_heading) {
    for (const char *row = text; *row; row = csv_scan_next_line(row)) {
        if (csv_scan_is_comment(row)) continue;
        char separator = find_separator(row, is_heading);
        if (separator)
            return (CsvLayout){separator, row,
                               skip_units(row_form_read(row, separator).end, separator),
                               .footer = strchr(row, 0)};
    }
    return (CsvLayout){0};
}
