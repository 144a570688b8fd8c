/* members.c: numbers the members in mixed radix, and refuses a key that would get two values. */
#include "sim/sweep/members.h"

#include "io/text/word.h"
#include "sim/model/scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char MEMBERS_SEED_KEY[] = "run.seed";

Members members_create(Diag *diag) { return (Members){.pool.diag = diag, .count = 1}; }

void members_free(Members *members) {
    for (size_t i = 0; i < members->variations.count; i++)
        variation_free(&members->variations.at[i]);
    free(members->variations.at);
    free(members->columns.at);
    pool_free(&members->pool);
    *members = (Members){0};
}

/* One spelling for all keys that set the same thing. An invalid key is left for loading to
   report. */
static const char *canonical_key(Pool *pool, const char *assignment) {
    Span whole = span_trim((Span){assignment, strchrnul(assignment, '=')});
    char *text = pool_format(pool, "%.*s", (int)span_length(whole), whole.begin), *dot = text;
    for (; dot && *dot && *dot != '.'; dot++) *dot = word_fold(*dot);
    for (const SectionKind *const *kind = SCENARIO_SECTIONS; dot && *dot && *kind; kind++) {
        if (!word_equals((Span){text, dot}, span_of((*kind)->name))) continue;
        char *last = section_path_has_name(*kind, dot + 1) ? strchr(dot + 1, '.') : dot;
        if (last) key_match(*kind, last + 1);
    }
    return text && strcmp(text, "run.duration") == 0 ? "run.steps" : text;
}

static bool check_column(Members *members, VariedKey column, Place place, const Options *options) {
    Diag *diag = members->pool.diag;
    if (strcmp(column.canonical, "output.file") == 0)
        return diag_refuse(diag, place, "a sweep names its members' outputs itself");
    if (options->steps && strcmp(column.canonical, "run.steps") == 0)
        return diag_refuse(diag, place, "%s varies, so --steps cannot be given", column.key);
    for (size_t i = 0; i < members->columns.count; i++)
        if (strcmp(members->columns.at[i].canonical, column.canonical) == 0)
            return diag_refuse(diag, place, "%s varies already", members->columns.at[i].key);
    for (size_t i = 0; i < options->assignments.count; i++) {
        const Assignment *set = &options->assignments.at[i];
        const char *canonical = canonical_key(&members->pool, set->text);
        if (!canonical) return false;
        if (strcmp(canonical, column.canonical) == 0)
            return diag_refuse(diag, place, "%s varies, and %s sets it too", column.key,
                               set->origin);
    }
    return true;
}

static bool check_values(const Variation *variation, Place place, Diag *diag) {
    for (size_t i = 0; i < variation->values.count; i++)
        if (strpbrk(variation->values.at[i].text, "\n\r"))
            return diag_refuse(diag, (Place){place.file, variation->values.at[i].line},
                               "a value must be on one line");
    return true;
}

static Variation *new_variation(Members *members) {
    if (LIST_PUSH(members->variations, (Variation){0}))
        return &members->variations.at[members->variations.count - 1];
    diag_no_memory(members->pool.diag);
    return NULL;
}

static bool register_variation(Members *members, const Variation *variation, Place place,
                               const Options *options) {
    Diag *diag = members->pool.diag;
    if (variation_length(variation) > SWEEP_MAX_MEMBERS / members->count)
        return diag_refuse(diag, place, "a sweep may have at most %d members, and this makes %.0f",
                           SWEEP_MAX_MEMBERS,
                           (double)members->count * (double)variation_length(variation));
    members->count *= variation_length(variation);
    for (size_t i = 0; i < variation->keys.count; i++) {
        const char *key = variation->keys.at[i];
        VariedKey column = {key, canonical_key(&members->pool, key), members->variations.count - 1,
                            i, false};
        const Key *row = scenario_find_key(key);
        column.names_file = row && strcmp(row->pattern, "file") == 0;
        if (!column.canonical || !check_column(members, column, place, options)) return false;
        if (!LIST_PUSH(members->columns, column)) return diag_no_memory(diag);
    }
    return check_values(variation, place, diag);
}

bool members_add_list(Members *members, const char *assignment, const Options *options) {
    Variation *variation = new_variation(members);
    return variation && variation_read_list(variation, assignment, &members->pool) &&
           register_variation(members, variation, (Place){"--vary", 0}, options);
}

/* The section in which a column's heading is a parameter or a key of the model; or NULL. */
static const IniSection *find_section_with(const Ini *scenario, const char *heading) {
    for (size_t i = 0; i < scenario->sections.count; i++) {
        const IniSection *section = &scenario->sections.at[i];
        if (word_is_among(span_of(section->kind), "telemetry output view")) continue;
        for (size_t k = 0; k < section->entries.count; k++) {
            const IniEntry *entry = &section->entries.at[k];
            if (word_equals(span_of(entry->key), span_of(heading)) &&
                !key_match(scenario_kind(section), entry->key)->is_text)
                return section;
        }
    }
    return NULL;
}

/* Leaving out a column that was meant to set a key would give every member the same value. */
static bool check_ignored(const char *heading, const Ini *scenario, Place place,
                          const Options *options, Diag *diag) {
    const IniSection *owner = find_section_with(scenario, heading);
    if (owner)
        return diag_refuse(diag, place,
                           "column '%s' is not a SECTION.KEY; write '%s.%s%s%s' to vary that, or "
                           "rename the column",
                           heading, owner->kind, owner->name ? owner->name : "",
                           owner->name ? "." : "", heading);
    options_log(options, WAFT_WARNING,
                "%s:%d: warning: column '%s' is not a SECTION.KEY, and is not read", place.file,
                place.line, heading);
    return true;
}

bool members_add_table(Members *members, const char *path, const Ini *scenario,
                       const Options *options) {
    Variation *variation = new_variation(members);
    if (!variation || !variation_read_table(variation, path, &members->pool) ||
        !variation_fix_case(variation, scenario, &members->pool))
        return false;
    Place place = {path, variation->heading_line};
    for (size_t i = 0; i < variation->ignored_headings.count; i++)
        if (!check_ignored(variation->ignored_headings.at[i], scenario, place, options,
                           members->pool.diag))
            return false;
    return register_variation(members, variation, place, options);
}

/* A seed from --set is the first seed, so it is not checked as a conflict. */
bool members_add_seeds(Members *members, double first, size_t count) {
    Variation *variation = new_variation(members);
    return variation &&
           variation_count_up(variation, MEMBERS_SEED_KEY, first, count, &members->pool) &&
           register_variation(members, variation, (Place){"--seeds", 0}, &(Options){0});
}

static VariationValue find_value(const Members *members, size_t member, VariedKey column) {
    const Variation *variations = members->variations.at,
                    *variation = &variations[column.variation];
    for (size_t i = column.variation + 1; i < members->variations.count; i++)
        member /= variation_length(&variations[i]);
    return variation->values
        .at[member % variation_length(variation) * variation->keys.count + column.key_index];
}

const char *members_value(const Members *members, size_t member, size_t column) {
    return find_value(members, member, members->columns.at[column]).text;
}

const char *members_seed(const Members *members, size_t member) {
    for (size_t i = 0; i < members->columns.count; i++)
        if (strcmp(members->columns.at[i].canonical, MEMBERS_SEED_KEY) == 0)
            return members_value(members, member, i);
    return NULL;
}

bool members_assign(const Members *members, size_t member, Options *options, Diag *diag) {
    bool ok = true;
    Pool pool = {.diag = diag};
    for (size_t i = 0; ok && i < members->columns.count; i++) {
        VariedKey column = members->columns.at[i];
        VariationValue value = find_value(members, member, column);
        const char *table = members->variations.at[column.variation].table;
        const char *text = pool_format(&pool, "%s=%s", column.key, value.text);
        const char *origin = table ? pool_format(&pool, "%s:%d: %s", table, value.line, column.key)
                                   : pool_format(&pool, "--vary %s=%.200s", column.key, value.text);
        ok = text && origin && options_assign_from(options, text, origin, diag);
    }
    pool_free(&pool);
    return ok;
}

static void add_word(Hash *hash, const char *word) { hash_add(hash, word, strlen(word) + 1); }

HashSum members_hash(const Members *members) {
    Hash hash = hash_start();
    for (size_t i = 0; i < members->columns.count; i++) {
        const VariedKey *column = &members->columns.at[i];
        const Variation *variation = &members->variations.at[column->variation];
        add_word(&hash, column->key_index ? "" : "\n"); /* separators that no key or value equals */
        add_word(&hash, column->key);
        for (size_t k = column->key_index; k < variation->values.count; k += variation->keys.count)
            add_word(&hash, variation->values.at[k].text);
    }
    return hash_finish(&hash);
}
