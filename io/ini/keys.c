/* keys.c: matches keys to patterns, and suggests corrections for unknown keys. */
#include "io/ini/keys.h"

#include "io/ini/advice.h"
#include "io/ini/scan.h"
#include "io/text/suggest.h"
#include "io/text/word.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_KEY = 256 };

/* `lowered` is NULL or the key itself, whose built-in words are then put in lower case. *axis
   receives the axis that @ matched. */
static bool matches(const char *pattern, const char *key, char *lowered, int *axis) {
    if (strcmp(pattern, "*") == 0) return true;
    size_t at = 0;
    for (; *pattern; pattern++) {
        char c = word_fold(key[at]);
        size_t length = *pattern == '*' ? strcspn(key + at, ".") : 1;
        if (*pattern == '@' ? c < 'x' || c > 'z' : *pattern == '*' ? !length : c != *pattern)
            return false;
        if (*pattern == '@' && axis) *axis = c - 'x';
        if (*pattern != '*' && lowered) lowered[at] = c;
        at += length;
    }
    return !key[at];
}

static const Key *find_row(const SectionKind *kind, const char *key) {
    for (size_t i = 0; i < kind->key_count; i++)
        if (matches(kind->keys[i].pattern, key, NULL, NULL)) return &kind->keys[i];
    return NULL;
}

const Key *key_match(const SectionKind *kind, char *key) {
    const Key *row = find_row(kind, key);
    if (row) matches(row->pattern, key, key, NULL);
    return row;
}

/* Quotes a text value, since in a file # or ; would start a comment. Quotes that already enclose
   the whole value are still removed. */
bool key_add(Ini *ini, const SectionKind *kind, const char *name, const char *key,
             const char *value, const char *origin, Diag *diag) {
    const Key *row = find_row(kind, key);
    if (!row || !row->is_text) return ini_add(ini, kind->name, name, key, value, origin, diag);
    char *text = span_copy(ini_unquote(span_trim(span_of(value)))), *quoted = NULL;
    if (!text) return diag_no_memory(diag);
    IniQuotes quotes = ini_choose_quotes(text);
    if (asprintf(&quoted, "%s%s%s", quotes.open, text, quotes.close) < 0) quoted = NULL;
    bool ok =
        quoted ? ini_add(ini, kind->name, name, key, quoted, origin, diag) : diag_no_memory(diag);
    free(text);
    free(quoted);
    return ok;
}

/* Writes the key that a pattern stands for, with `axis` for @, and the names in `like` for *. */
static void expand_pattern(char *out, const char *pattern, char axis, const char *like) {
    size_t used = 0;
    for (; *pattern && used < MAX_KEY / 2; pattern++) {
        if (*pattern == '.') like = strchr(like, '.') ? strchr(like, '.') + 1 : "";
        int length = (int)strcspn(like, ".");
        if (*pattern != '*') out[used++] = (char)(*pattern == '@' ? axis : *pattern);
        else if (length)
            used += (size_t)sprintf(out + used, "%.*s", length < 64 ? length : 64, like);
        else used += (size_t)sprintf(out + used, "NAME");
    }
    out[used] = '\0';
}

/* For a wrong key of one word, prefers a suggestion of one word: "diffusivity" is nearer to
   "diffusion.y" than to "diffusion", but only by chance. */
static void prefer_undotted_key(Suggestion *suggestion, const SectionKind *kind) {
    char *dot = strchr(suggestion->best, '.');
    if (!dot || strpbrk(suggestion->wrong, "._- ")) return;
    *dot = '\0';
    if (!find_row(kind, suggestion->best)) *dot = '.';
}

/* For a key such as send.to: the first row that it would match with a name after its first word. */
static const Key *find_row_with_name(const SectionKind *kind, const char *key) {
    const int first = (int)strcspn(key, ".");
    char longer[MAX_KEY];
    snprintf(longer, sizeof longer, "%.*s.NAME%s", first, key, key + first);
    return key[first] ? find_row(kind, longer) : NULL;
}

static bool refuse_key(const SectionKind *kind, const IniEntry *entry, Diag *diag) {
    diag_refuse(diag, entry->place, "unknown key '%s' in [%s]", entry->key, kind->name);
    if (advice_append(&(ForeignWord){ADVICE_KEY, span_of(entry->key), .section = kind->name}, diag))
        return false;
    Suggestion suggestion = {.wrong = entry->key};
    char key[MAX_KEY];
    const Key *longer = find_row_with_name(kind, entry->key);
    if (longer) {
        expand_pattern(key, longer->pattern, 'x', "");
        return diag_append(diag, "; write %s: %s", key, longer->help);
    }
    for (size_t i = 0; i < kind->key_count; i++)
        for (const char *axis = "xyz"; *axis && !kind->keys[i].refusal; axis++) {
            expand_pattern(key, kind->keys[i].pattern, *axis, entry->key);
            suggest_add_candidate(&suggestion, key);
        }
    prefer_undotted_key(&suggestion, kind);
    if (suggestion.best[0]) return suggest_append(&suggestion, diag);
    for (size_t i = 0; i < kind->key_count; i++) {
        if (kind->keys[i].refusal) continue;
        expand_pattern(key, kind->keys[i].pattern, 'x', "");
        diag_append(diag, "%s%s", i ? ", " : "; its keys are ", key);
    }
    return false;
}

static int by_key_then_order(const void *a, const void *b) {
    const IniEntry *left = *(const IniEntry *const *)a, *right = *(const IniEntry *const *)b;
    int order = strcmp(left->key, right->key);
    return order ? order : (left > right) - (left < right);
}

static bool check_no_repeat(const IniSection *section, Diag *diag) {
    size_t count = section->entries.count;
    const IniEntry **sorted = calloc(count + 1, sizeof(IniEntry *));
    if (!sorted) return diag_no_memory(diag);
    for (size_t i = 0; i < count; i++) sorted[i] = &section->entries.at[i];
    qsort(sorted, count, sizeof(IniEntry *), by_key_then_order);
    bool ok = true;
    for (size_t i = 1; ok && i < count; i++)
        if (strcmp(sorted[i - 1]->key, sorted[i]->key) == 0)
            ok = diag_refuse(diag, sorted[i]->place, "'%s' is given twice; it is also on line %d",
                             sorted[i]->key, sorted[i - 1]->place.line);
    free(sorted);
    return ok;
}

bool section_check(IniSection *section, const SectionKind *kind, Diag *diag) {
    for (size_t i = 0; i < section->entries.count; i++) {
        const IniEntry *entry = &section->entries.at[i];
        const Key *row = key_match(kind, entry->key);
        if (!row) return refuse_key(kind, entry, diag);
        if (row->refusal)
            return diag_refuse(diag, entry->place, "%s: %s", entry->key, row->refusal);
    }
    return check_no_repeat(section, diag);
}

void section_remove(IniSection *section, const SectionKind *kind, const char *key) {
    for (size_t i = section ? section->entries.count : 0; i-- > 0;) {
        key_match(kind, section->entries.at[i].key);
        if (strcmp(section->entries.at[i].key, key) == 0) ini_remove(section, i);
    }
}

Section section_view(const Ini *ini, const IniSection *section, const SectionKind *kind) {
    if (!section) return (Section){kind, "", .place.file = ini->path};
    return (Section){kind, section->name ? section->name : "", section->place, section->entries.at,
                     section->entries.count};
}

bool section_check_axes(const Section *section, int axes, Diag *diag) {
    for (size_t i = 0; i < section->count; i++) {
        const IniEntry *entry = &section->entries[i];
        int axis = 0;
        matches(find_row(section->kind, entry->key)->pattern, entry->key, NULL, &axis);
        if (axis >= axes)
            return diag_refuse(diag, entry->place, "%s: the grid has no %c axis", entry->key,
                               'x' + axis);
    }
    return true;
}

const IniEntry *section_find(const Section *section, const char *key) {
    for (size_t i = 0; i < section->count; i++)
        if (strcmp(section->entries[i].key, key) == 0) return &section->entries[i];
    return NULL;
}

bool section_get(const Section *section, const char *key, KeyValue *out, Diag *diag) {
    const IniEntry *entry = section_find(section, key);
    const Key *row = find_row(section->kind, key);
    *out = entry ? (KeyValue){entry->value, entry->place, true}
                 : (KeyValue){row->default_value, section->place, false};
    if (entry || !row->required) return true;
    return diag_refuse(diag, section->place, "[%s%s%s] needs '%s': %s", section->kind->name,
                       section->name[0] ? "." : "", section->name, key, row->help);
}

bool choice_find(const char *choices, const char *word, const char *key, Place place, int *out,
                 Diag *diag) {
    Suggestion suggestion = {.wrong = word};
    const char *rest = choices;
    for (*out = 0; *rest; ++*out) {
        char choice[MAX_KEY];
        rest += snprintf(choice, sizeof choice, "%.*s", (int)strcspn(rest, ","), rest);
        rest += strspn(rest, ", ");
        if (matches(choice, word, NULL, NULL)) return true;
        suggest_add_candidate(&suggestion, choice);
    }
    diag_refuse(diag, place, "%s cannot be '%s'; it is one of: %s", key, word, choices);
    return suggest_append(&suggestion, diag);
}

bool section_choose(const Section *section, const char *key, int *out, Diag *diag) {
    KeyValue setting;
    *out = -1;
    return section_get(section, key, &setting, diag) &&
           (!setting.text || choice_find(find_row(section->kind, key)->choices, setting.text, key,
                                         setting.place, out, diag));
}

const char *key_after(const char *key, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(key, prefix, length) == 0 && key[length] == '.' ? key + length + 1 : NULL;
}

bool section_path_has_name(const SectionKind *kind, const char *rest) {
    return kind->form == SECTION_NAMED ||
           (kind->form == SECTION_EITHER && rest && strchr(rest, '.'));
}
