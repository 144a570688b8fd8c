/* ini.c: groups an .ini file's statements into sections, edits them, and writes them back. */
#include "io/ini/ini.h"

#include "io/files/text.h"
#include "io/ini/scan.h"
#include "io/text/word.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct IniStore {
    IniStatements statements; /* every statement of the file, including those removed since */
    LIST(char *) strings;     /* the strings of added entries */
};

/* Sections */

static char *lower_in_place(char *word) {
    for (char *at = word; *at; at++) *at = word_fold(*at);
    return word;
}

static int compare_section_names(const char *kind, const char *name, const char *other_kind,
                                 const char *other_name) {
    for (; *kind || *other_kind; kind++, other_kind++)
        if (word_fold(*kind) != word_fold(*other_kind))
            return word_fold(*kind) - word_fold(*other_kind);
    return strcmp(name ? name : "", other_name ? other_name : "");
}

IniSection *ini_find_section(const Ini *ini, const char *kind, const char *name) {
    for (size_t i = 0; i < ini->sections.count; i++) {
        IniSection *section = &ini->sections.at[i];
        if (compare_section_names(kind, name, section->kind, section->name) == 0) return section;
    }
    return NULL;
}

static bool push_section(Ini *ini, const IniStatement *header, const char *file) {
    return LIST_PUSH(ini->sections, (IniSection){.kind = lower_in_place(header->kind),
                                                 .name = header->name,
                                                 .place = {file, header->first_line}});
}

static bool push_entry(IniSection *section, const IniStatement *entry, const char *file) {
    return LIST_PUSH(section->entries, (IniEntry){.key = entry->key,
                                                  .value = entry->value,
                                                  .place = {file, entry->first_line},
                                                  .first_line = entry->first_line,
                                                  .last_line = entry->last_line});
}

/* Reading */

static int compare_headers(const void *first, const void *second) {
    const IniStatement *a = first, *b = second;
    return compare_section_names(a->kind, a->name, b->kind, b->name);
}

/* `seen` is a search tree of headers: a file may hold 100,000, too many for ini_find_section. */
static bool add_header(Ini *ini, IniStatement *header, void **seen) {
    IniStatement *const *first = tsearch(header, seen, compare_headers);
    if (!first) return false;
    header->section = *first == header ? ini->sections.count : (*first)->section;
    return *first != header || push_section(ini, header, ini->path);
}

static bool add_entry(Ini *ini, IniStatement *entry, size_t section, Diag *diag) {
    if (ini->sections.count == 0)
        return diag_refuse(diag, (Place){ini->path, entry->first_line},
                           "'%s' stands before any section; put a header such as [run] above it",
                           entry->key);
    entry->section = section;
    return push_entry(&ini->sections.at[section], entry, ini->path) || diag_no_memory(diag);
}

static void free_nothing(void *borrowed) { (void)borrowed; }

static bool build_sections(Ini *ini, Diag *diag) {
    void *seen = NULL;
    bool ok = true;
    for (size_t i = 0, section = 0; ok && i < ini->store->statements.count; i++) {
        IniStatement *statement = &ini->store->statements.at[i];
        if (statement->key) ok = add_entry(ini, statement, section, diag);
        else ok = add_header(ini, statement, &seen) || diag_no_memory(diag);
        section = statement->section;
    }
    tdestroy(seen, free_nothing);
    return ok;
}

/* Takes ownership of `text`. */
static bool parse_text(Ini *out, const char *path, char *text, Diag *diag) {
    Ini ini = {.path = strdup(path), .text = text, .store = calloc(1, sizeof(IniStore))};
    bool ok = ini.path && ini.store
                  ? ini_scan(&ini.store->statements, text, (Place){path, 1}, diag) &&
                        build_sections(&ini, diag)
                  : diag_no_memory(diag);
    if (ok) *out = ini;
    else ini_free(&ini);
    return ok;
}

bool ini_read(Ini *out, const char *path, Diag *diag) {
    char *text = NULL;
    return text_read(&text, path, INI_MAX_BYTES, diag) && parse_text(out, path, text, diag);
}

bool ini_parse(Ini *out, const char *path, const void *bytes, size_t size, Diag *diag) {
    char *text = NULL;
    return text_decode(&text, path, bytes, size, INI_MAX_BYTES, diag) &&
           parse_text(out, path, text, diag);
}

void ini_free(Ini *ini) {
    for (size_t i = 0; i < ini->sections.count; i++) free(ini->sections.at[i].entries.at);
    free(ini->sections.at);
    if (ini->store) {
        ini_statements_free(&ini->store->statements);
        for (size_t i = 0; i < ini->store->strings.count; i++) free(ini->store->strings.at[i]);
        free(ini->store->strings.at);
    }
    free(ini->store);
    free(ini->text);
    free(ini->path);
    *ini = (Ini){0};
}

/* Editing */

static bool has_line_break(const char *text) { return text && strpbrk(text, "\n\r"); }

static bool matches_given(const char *read, const char *given) {
    if (!read || !given) return read == given;
    return span_equals(span_trim(span_of(given)), span_of(read));
}

/* Parses an added key as the two lines that a file would hold, so that the same syntax applies. */
static bool scan_addition(IniStatements *pair, const char *kind, const char *name, const char *key,
                          const char *value, Place place, Diag *diag) {
    if (has_line_break(kind) || has_line_break(name) || has_line_break(key) ||
        has_line_break(value))
        return diag_refuse(diag, place, "a key and its value must stand on one line");
    char *lines = NULL, *text = NULL;
    if (asprintf(&lines, "[%s%s%s]\n%s = %s", kind, name ? "." : "", name ? name : "", key, value) <
        0)
        return diag_no_memory(diag);
    bool ok = text_decode(&text, place.file, lines, strlen(lines), INI_MAX_BYTES, diag) &&
              ini_scan(pair, text, place, diag);
    free(lines);
    free(text);
    if (!ok) return false;
    if (pair->count != 2 || !matches_given(pair->at[1].key, key))
        return diag_refuse(diag, place, "'%s' cannot be a key", key);
    if (!matches_given(pair->at[0].kind, kind) || !matches_given(pair->at[0].name, name))
        return diag_refuse(diag, place, "no section can have this name");
    return true;
}

/* Points *string at a copy that the store owns. */
static bool store_string(IniStore *store, char **string, const char *text) {
    *string = strdup(text);
    if (*string && LIST_PUSH(store->strings, *string)) return true;
    free(*string);
    return false;
}

static bool push_addition(Ini *ini, const IniStatement pair[2], const char *origin) {
    IniStatement kept = {0};
    char *file = NULL;
    if (!store_string(ini->store, &kept.kind, pair[0].kind) ||
        (pair[0].name && !store_string(ini->store, &kept.name, pair[0].name)) ||
        !store_string(ini->store, &kept.key, pair[1].key) ||
        !store_string(ini->store, &kept.value, pair[1].value) ||
        !store_string(ini->store, &file, origin))
        return false;
    IniSection *section = ini_find_section(ini, kept.kind, kept.name);
    if (section) return push_entry(section, &kept, file);
    return push_section(ini, &kept, file) &&
           push_entry(&ini->sections.at[ini->sections.count - 1], &kept, file);
}

bool ini_add(Ini *ini, const char *kind, const char *name, const char *key, const char *value,
             const char *origin, Diag *diag) {
    IniStatements pair = {0};
    bool ok = scan_addition(&pair, kind, name, key, value, (Place){origin, 0}, diag) &&
              (push_addition(ini, pair.at, origin) || diag_no_memory(diag));
    ini_statements_free(&pair);
    return ok;
}

void ini_remove(IniSection *section, size_t index) {
    IniEntry *entry = &section->entries.at[index];
    section->entries.count--;
    memmove(entry, entry + 1, (section->entries.count - index) * sizeof *entry);
}

/* Writing */

/* What ini_format does with one line of the text. */
typedef struct {
    bool is_dropped;
    const IniSection *ends; /* the section whose additions follow this line, if any */
} LineEdit;

static size_t count_lines(const char *text) {
    size_t count = 1;
    for (; *text; text++) count += *text == '\n';
    return count;
}

/* Drops the lines of every entry that the file had, then restores those of the remaining
   entries. */
static void mark_removals(const Ini *ini, LineEdit *edits) {
    for (size_t i = 0; i < ini->store->statements.count; i++) {
        const IniStatement *statement = &ini->store->statements.at[i];
        for (int line = statement->first_line; line <= statement->last_line; line++)
            edits[line].is_dropped = statement->key != NULL;
    }
    for (size_t i = 0; i < ini->sections.count; i++)
        for (size_t k = 0; k < ini->sections.at[i].entries.count; k++) {
            const IniEntry *entry = &ini->sections.at[i].entries.at[k];
            for (int line = entry->first_line; line <= entry->last_line; line++)
                edits[line].is_dropped = false;
        }
}

/* Additions follow a section's very last statement, so that its entries keep their order. */
static bool mark_ends(const Ini *ini, LineEdit *edits) {
    bool *is_marked = calloc(ini->sections.count + 1, sizeof *is_marked);
    if (!is_marked) return false;
    for (size_t i = ini->store->statements.count; i-- > 0;) {
        const IniStatement *statement = &ini->store->statements.at[i];
        if (!is_marked[statement->section])
            edits[statement->last_line].ends = &ini->sections.at[statement->section];
        is_marked[statement->section] = true;
    }
    free(is_marked);
    return true;
}

static void write_additions(FILE *out, const IniSection *section) {
    for (size_t i = 0; i < section->entries.count; i++) {
        const IniEntry *entry = &section->entries.at[i];
        if (entry->first_line) continue;
        IniQuotes quotes = ini_choose_quotes(entry->value);
        fprintf(out, "%s = %s%s%s\n", entry->key, quotes.open, entry->value, quotes.close);
    }
}

static void write_text(FILE *out, const Ini *ini, const LineEdit *edits) {
    const char *at = ini->text;
    for (int line = 1; *at; line++) {
        const char *end = strchrnul(at, '\n');
        if (!edits[line].is_dropped) fprintf(out, "%.*s\n", (int)(end - at), at);
        if (edits[line].ends) write_additions(out, edits[line].ends);
        at = end + (*end == '\n');
    }
    for (size_t i = 0; i < ini->sections.count; i++) {
        const IniSection *section = &ini->sections.at[i];
        if (section->place.line) continue;
        if (section->name) fprintf(out, "\n[%s.%s]\n", section->kind, section->name);
        else fprintf(out, "\n[%s]\n", section->kind);
        write_additions(out, section);
    }
}

char *ini_format(const Ini *ini) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) return NULL;
    LineEdit *edits = calloc(count_lines(ini->text) + 1, sizeof *edits); /* lines count from 1 */
    bool ok = edits && mark_ends(ini, edits);
    if (ok) {
        mark_removals(ini, edits);
        write_text(out, ini, edits);
    }
    free(edits);
    ok = ok && !ferror(out);
    if (fclose(out) == 0 && ok) return text;
    free(text);
    return NULL;
}

const char *ini_find_value(const IniSection *section, const char *key) {
    for (size_t i = 0; section && i < section->entries.count; i++)
        if (strcasecmp(section->entries.at[i].key, key) == 0) return section->entries.at[i].value;
    return NULL;
}
