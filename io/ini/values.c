/* values.c: hands entries to iniparser in a form that it reads right.

   iniparser folds keys to lower case and lets a repeated one win, so each key goes in as its
   number. It fails on long lines, and cuts a value at any comment mark or second quote, so such a
   value goes in as a stand-in. Every line is thus well formed, and it has nothing to print. */
#include "io/ini/values.h"

#include <errno.h>
#include <iniparser.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    BATCH = 100,     /* it searches all its keys for each new one, so it gets few at a time */
    MAX_VALUE = 1000 /* its lines hold 1,022 bytes */
};

/* No value that goes in as itself can be this: see needs_stand_in. */
static const char STAND_IN[] = "\\stand-in";

static bool needs_stand_in(const char *value) {
    Span inside = ini_unquote(span_of(value));
    bool has_curly_quotes = inside.begin != value && *value != '"' && *value != '\'';
    return strlen(value) > MAX_VALUE || has_curly_quotes ||
           strcspn(inside.begin, ";#\\\"'") < span_length(inside);
}

static bool write_batch(FILE *file, const IniStatement *batch, size_t count) {
    fputs("[entries]\n", file);
    for (size_t i = 0; i < count; i++)
        if (batch[i].key)
            fprintf(file, "%zu = %s\n", i,
                    needs_stand_in(batch[i].value) ? STAND_IN : batch[i].value);
    return fflush(file) == 0 && !ferror(file);
}

/* iniparser 4.1 reads only from a path, so the text goes into a file that lives in memory. */
static dictionary *load_batch(const IniStatement *batch, size_t count) {
    int descriptor = memfd_create("waft-ini", MFD_CLOEXEC);
    if (descriptor < 0) return NULL;
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    FILE *file = fopen(path, "we");
    dictionary *entries = file && write_batch(file, batch, count) ? iniparser_load(path) : NULL;
    if (file) fclose(file);
    close(descriptor);
    return entries;
}

static bool read_value(const dictionary *entries, size_t number, char *value) {
    char key[32];
    snprintf(key, sizeof key, "entries:%zu", number);
    const char *read = iniparser_getstring(entries, key, NULL);
    if (!read) return false;
    Span said =
        strcmp(read, STAND_IN) == 0 ? ini_unquote(span_of(value)) : span_trim(span_of(read));
    memmove(value, said.begin, span_length(said)); /* it is a part of what was written */
    value[span_length(said)] = '\0';
    return true;
}

static bool read_batch(IniStatement *batch, size_t count) {
    dictionary *entries = load_batch(batch, count);
    if (!entries) return false;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        if (batch[i].key) ok = read_value(entries, i, batch[i].value);
    iniparser_freedict(entries);
    return ok;
}

bool ini_read_values(IniStatements *statements, Diag *diag) {
    for (size_t first = 0; first < statements->count; first += BATCH) {
        size_t left = statements->count - first;
        if (!read_batch(statements->at + first, left < BATCH ? left : BATCH))
            return diag_fail(diag, "cannot pass the file to iniparser through /proc/self/fd: %s",
                             strerror(errno));
    }
    return true;
}
