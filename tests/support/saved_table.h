/* saved_table.h: saves a table in a random one of the ways that spreadsheets and scripts do. */
#pragma once

#include "io/util/list.h"
#include "tests/support/test.h"

#include <ctype.h>
#include <stdio.h>

typedef struct {
    char text[4096], *end, separator;
    const char *line_end;
    bool quotes, has_decimal_comma, has_counter, is_upper;
    int rows;
} SavedTable;

static inline void saved_table_begin(SavedTable *table, uint64_t *seed) {
    static const char *const TITLES[] = {"", "", "Mast 3, north field\n\n",
                                         "# exported 2020-05-01\n", "Site;North\nHeight;10\n"};
    *table = (SavedTable){.separator = ",;\t| "[test_below(seed, 5)]};
    table->line_end = test_below(seed, 3) ? "\n" : "\r\n";
    table->quotes = !test_below(seed, 3);
    table->has_decimal_comma = !test_below(seed, 3);
    table->has_counter = !test_below(seed, 3);
    table->is_upper = !test_below(seed, 3);
    table->end = stpcpy(table->text, test_below(seed, 5) ? "" : "\xef\xbb\xbf");
    table->end = stpcpy(table->end, TITLES[test_below(seed, COUNT_OF(TITLES))]);
    /* A title with a comma, above a comment, may itself be the headings. */
    if (!test_below(seed, 5) && !strchr(table->text, ',')) table->end = stpcpy(table->end, "# ");
}

/* | separates the cells, and ~ stands for a decimal mark. The first row is the headings. */
static inline void saved_table_add(SavedTable *table, const char *cells) {
    char row[256], counter[16] = "record|";
    if (table->rows++) snprintf(counter, sizeof counter, "%d|", table->rows - 2);
    snprintf(row, sizeof row, "%s%s|", table->has_counter ? counter : "", cells);
    for (char *at = row; *at; at++) {
        if (*at == '~') *at = table->has_decimal_comma ? ',' : '.';
        if (table->is_upper) *at = (char)toupper(*at);
    }
    const char separator[] = {table->separator, '\0'};
    for (char *cell = row, *bar; (bar = strchr(cell, '|')); cell = bar + 1) {
        *bar = '\0';
        const char *quote = table->quotes || strchr(cell, table->separator) ? "\"" : "";
        table->end += sprintf(table->end, "%s%s%s%s", quote, cell, quote,
                              bar[1] ? separator : table->line_end);
    }
}

/* For a whole number of hundredths. */
static inline const char *saved_table_number(char text[32], double value) {
    snprintf(text, 32, "%.2f", value);
    *strchr(text, '.') = '~';
    return text;
}

static inline const char *saved_table_end(SavedTable *table, uint64_t *seed) {
    static const char *const FOOTERS[] = {"", "", "\nMeasured at 10 m, by us\n", "# end\n", "\n\n"};
    stpcpy(table->end, FOOTERS[test_below(seed, COUNT_OF(FOOTERS))]);
    return table->text;
}
