/* scenario.c: the list of section kinds, and the handling of --set. */
#include "sim/model/scenario.h"

#include "agents/interact/density.h"
#include "agents/network/network_section.h"
#include "agents/section/kind_section.h"
#include "io/ini/advice.h"
#include "io/text/suggest.h"
#include "io/text/word.h"
#include "sim/model/output_config.h"
#include "sim/model/telemetry.h"
#include "sim/scene/view_section.h"
#include "solvers/compiler/expr/define.h"
#include "solvers/compiler/expr/parameter.h"
#include "solvers/field/mechanism.h"
#include "solvers/forcing/map.h"
#include "solvers/forcing/series.h"
#include "solvers/forcing/wind.h"
#include "solvers/source/source.h"
#include "solvers/statistics/receptors.h"
#include "solvers/statistics/statistic_section.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const SectionKind *const SCENARIO_SECTIONS[] = {
    &RUN_SECTION,       &GRID_SECTION,   &PARAMETERS_SECTION, &DEFINE_SECTION,
    &WIND_SECTION,      &FIELD_SECTION,  &REACTION_SECTION,   &SOURCE_SECTION,
    &MAP_SECTION,       &SERIES_SECTION, &AGENTS_SECTION,     &DENSITY_SECTION,
    &NETWORK_SECTION,   &GLOBAL_SECTION, &TELEMETRY_SECTION,  &STATISTIC_SECTION,
    &RECEPTORS_SECTION, &OUTPUT_SECTION, &VIEW_SECTION,       NULL};

/* Suggests [field.scent] for [field scent] or [field_scent]. True if it made a suggestion. */
static bool suggest_dotted(const char *title, Diag *diag) {
    Span first = {title, title + strcspn(title, " _-:")};
    const char *name = first.end + strspn(first.end, " _-:");
    for (const SectionKind *const *kind = SCENARIO_SECTIONS; *name && *kind; kind++) {
        if ((*kind)->form == SECTION_SINGLE || !word_is_among(first, (*kind)->name)) continue;
        diag_append(diag, "; write [%s.%s]", (*kind)->name, name);
        return true;
    }
    return false;
}

static const SectionKind *find_kind(const char *name, Place place, Diag *diag) {
    Suggestion suggestion = {.wrong = name};
    for (const SectionKind *const *kind = SCENARIO_SECTIONS; *kind; kind++) {
        if (strcasecmp((*kind)->name, name) == 0) return *kind;
        suggest_add_candidate(&suggestion, (*kind)->name);
    }
    diag_refuse(diag, place, "unknown section '%s'", name);
    if (suggest_dotted(name, diag) ||
        advice_append(&(ForeignWord){ADVICE_SECTION, .word = span_of(name)}, diag))
        return NULL;
    suggest_append(&suggestion, diag);
    for (size_t i = 0; !suggestion.best[0] && SCENARIO_SECTIONS[i]; i++)
        diag_append(diag, "%s%s", i ? ", " : "; the sections are ", SCENARIO_SECTIONS[i]->name);
    return NULL;
}

const SectionKind *scenario_kind(const IniSection *section) {
    Diag unused;
    return find_kind(section->kind, NOWHERE, &unused);
}

const Key *scenario_find_key(const char *path) {
    char copy[512], *rest = copy;
    snprintf(copy, sizeof copy, "%s", path);
    const SectionKind *kind = find_kind(strsep(&rest, "."), NOWHERE, &(Diag){0});
    if (kind && section_path_has_name(kind, rest)) strsep(&rest, ".");
    return kind && rest ? key_match(kind, rest) : NULL;
}

Section scenario_section(const Ini *ini, const SectionKind *kind) {
    return section_view(ini, ini_find_section(ini, kind->name, NULL), kind);
}

static bool set_key(Ini *ini, const SectionKind *kind, const char *name, char *key,
                    const char *value, const char *origin, Diag *diag) {
    IniSection *section = ini_find_section(ini, kind->name, name);
    key_match(kind, key);
    section_remove(section, kind, key);
    /* steps and duration each replace the other. */
    if (kind == &RUN_SECTION && strcmp(key, "steps") == 0)
        section_remove(section, kind, "duration");
    if (kind == &RUN_SECTION && strcmp(key, "duration") == 0)
        section_remove(section, kind, "steps");
    return key_add(ini, kind, name, key, value, origin, diag);
}

static char *trim(char *text) {
    text += strspn(text, " \t");
    for (char *end = text + strlen(text); end > text && strchr(" \t", end[-1]);) *--end = '\0';
    return text;
}

/* The only section that has this name (or, without `is_name`, this key); NULL if there are none or
   several. */
static const IniSection *find_owner(const Ini *ini, const char *word, bool is_name) {
    const IniSection *owner = NULL;
    for (size_t i = 0; i < ini->sections.count; i++) {
        const IniSection *section = &ini->sections.at[i];
        bool has = is_name && section->name && strcmp(section->name, word) == 0;
        for (size_t k = 0; !is_name && k < section->entries.count; k++)
            has |= strcmp(section->entries.at[k].key, word) == 0;
        if (has && owner) return NULL;
        if (has) owner = section;
    }
    return owner;
}

/* Suggests the full form of decay=1 or scent.decay=1. `rest` is the text after the first dot, or
   NULL. */
static bool refuse_shorthand(const IniSection *owner, const char *first, const char *rest,
                             Place place, Diag *diag) {
    return diag_refuse(diag, place, "write SECTION.KEY=VALUE; did you mean '%s.%s%s%s'?",
                       owner->kind, owner->name ? owner->name : "", owner->name ? "." : "",
                       rest ? rest : first);
}

/* Splits `text`, a copy of the assignment, in place. */
static bool assign(Ini *ini, const Options *options, char *text, const char *origin, Diag *diag) {
    Place place = {origin, 0};
    char *path = strsep(&text, "="), *first = trim(strsep(&path, "."));
    const SectionKind *kind = text && path ? find_kind(first, place, diag) : NULL;
    const IniSection *owner = text && !kind ? find_owner(ini, first, path != NULL) : NULL;
    if (owner) return refuse_shorthand(owner, first, path, place, diag);
    if (text && path && !kind) return false;
    char *name = kind && section_path_has_name(kind, path) ? trim(strsep(&path, ".")) : NULL;
    if (!kind || !path)
        return diag_refuse(diag, place,
                           "write SECTION.KEY=VALUE, such as run.dt=0.5 or field.scent.decay=0.1");
    if (name && !ini_find_section(ini, kind->name, name))
        options_log(options, WAFT_WARNING,
                    "%s: warning: the scenario has no [%s.%s], so this adds one", origin,
                    kind->name, name);
    return set_key(ini, kind, name, trim(path), text, origin, diag);
}

static bool apply_options(Ini *ini, const Options *options, Diag *diag) {
    bool ok = true;
    for (size_t i = 0; ok && i < options->assignments.count; i++) {
        const Assignment *assignment = &options->assignments.at[i];
        char *text = strdup(assignment->text);
        ok = text ? assign(ini, options, text, assignment->origin, diag) : diag_no_memory(diag);
        free(text);
    }
    char steps[] = "steps";
    return ok && (!options->steps ||
                  set_key(ini, &RUN_SECTION, NULL, steps, options->steps, "--steps", diag));
}

static bool check_section(IniSection *section, Diag *diag) {
    const SectionKind *kind = find_kind(section->kind, section->place, diag);
    if (!kind) return false;
    if (kind->form == SECTION_NAMED && !section->name)
        return diag_refuse(diag, section->place, "[%s] needs a name: [%s.NAME]", kind->name,
                           kind->name);
    if (kind->form == SECTION_SINGLE && section->name)
        return diag_refuse(diag, section->place, "[%s] takes no name", kind->name);
    return section_check(section, kind, diag);
}

bool scenario_resolve(Ini *ini, const Options *options, Diag *diag) {
    bool ok = apply_options(ini, options, diag);
    for (size_t i = 0; ok && i < ini->sections.count; i++)
        ok = check_section(&ini->sections.at[i], diag);
    return ok;
}

/* The scenario's names that equal `word` when case is ignored. */
typedef struct {
    Span word;
    const char *last;
    int count;
} CaseMatches;

static void add_if_match(CaseMatches *matches, const char *word) {
    if (!word || !word_equals(matches->word, span_of(word))) return;
    matches->last = word;
    matches->count++;
}

static void fix_if_unique(char *word, const CaseMatches *matches) {
    if (matches->count == 1) memcpy(word, matches->last, span_length(matches->word));
}

void scenario_fix_case(const Ini *ini, char *path) {
    char *dot = strchr(path, '.');
    if (!dot) return;
    *dot = '\0';
    const SectionKind *kind = find_kind(path, NOWHERE, &(Diag){0});
    *dot = '.';
    char *name = kind && section_path_has_name(kind, dot + 1) ? dot + 1 : NULL;
    if (!kind || (name && !(dot = strchr(name, '.')))) return;
    CaseMatches names = {.word = {name, dot}}, keys = {.word = span_of(dot + 1)};
    for (size_t i = 0; name && i < ini->sections.count; i++)
        if (strcmp(ini->sections.at[i].kind, kind->name) == 0)
            add_if_match(&names, ini->sections.at[i].name);
    if (name) fix_if_unique(name, &names);
    *dot = '\0';
    const IniSection *section = ini_find_section(ini, kind->name, name);
    *dot = '.';
    for (size_t i = 0; section && i < section->entries.count; i++)
        add_if_match(&keys, section->entries.at[i].key);
    fix_if_unique(dot + 1, &keys);
}
