/* input_scenario.c: copies keys, and then whatever their formulas name, until nothing is missing.
 */
#include "viz/playback/input_scenario.h"

#include "io/text/word.h"
#include "sim/model/scenario.h"
#include "solvers/compiler/expr/define.h"
#include "solvers/compiler/expr/parameter.h"
#include "viz/playback/output_catalogue.h"

#include <ctype.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Ini *out;
    const InputRequest *request;
    LIST(char *) names; /* that the copied formulas read, each once */
    void *tree;         /* the same, for tsearch */
    Diag *diag;
} InputCopier;

static bool is_in_name(char letter) {
    return isalnum((unsigned char)letter) || letter == '_' || letter & 0x80;
}

static Span first_name(const char *text) {
    const char *end = text;
    while (is_in_name(*end)) end++;
    return (Span){text, end};
}

static int compare_names(const void *a, const void *b) { return strcmp(a, b); }

static bool need_name(InputCopier *copier, Span span) {
    char *name = span_copy(span);
    if (name && tfind(name, &copier->tree, compare_names)) return free(name), true;
    if (!name || !LIST_PUSH(copier->names, name)) return free(name), diag_no_memory(copier->diag);
    return tsearch(name, &copier->tree, compare_names) || diag_no_memory(copier->diag);
}

static bool copy_key(InputCopier *copier, const IniSection *section, const IniEntry *entry) {
    const SectionKind *kind = scenario_kind(section);
    char key[256];
    snprintf(key, sizeof key, "%s", entry->key);
    const Key *row = key_match(kind, key);
    bool ok = key_add(copier->out, kind, section->name, entry->key, entry->value,
                      copier->request->scenario->path, copier->diag);
    for (const char *at = entry->value; ok && !(row && row->is_text) && *at;) {
        Span name = first_name(at);
        /* What follows a dot is a part of the name before it, such as a series' column. */
        if (span_length(name) && (at == entry->value || at[-1] != '.'))
            ok = need_name(copier, name);
        at = name.end + (name.end == at);
    }
    return ok;
}

/* Walls and solids matter only to what the model moves. */
static bool is_needed(const IniSection *section, const IniEntry *entry) {
    if (strncasecmp(entry->key, "boundary", strlen("boundary")) == 0)
        return word_is_among(span_of(entry->value), "periodic open noflux");
    return section->name || !word_is_among(span_of(entry->key), "stop_when solid");
}

static bool copy_section(InputCopier *copier, const char *kind, const char *name) {
    const IniSection *section = ini_find_section(copier->request->scenario, kind, name);
    bool ok = true;
    for (size_t i = 0; ok && section && i < section->entries.count; i++)
        ok = !is_needed(section, &section->entries.at[i]) ||
             copy_key(copier, section, &section->entries.at[i]);
    return ok;
}

static bool add_key(InputCopier *copier, const char *kind, const char *key, const char *value) {
    return ini_add(copier->out, kind, NULL, key, value, copier->request->scenario->path,
                   copier->diag);
}

static bool copy_parameter(InputCopier *copier, const IniEntry *entry) {
    double number = 0;
    char text[40];
    if (!output_catalogue_read_parameter(copier->request->reader, copier->request->log, entry,
                                         &number))
        return diag_refuse(copier->diag, NOWHERE, "a command has changed %s", entry->key);
    snprintf(text, sizeof text, "%.17g", number);
    return add_key(copier, PARAMETERS_SECTION.name, entry->key, text);
}

/* Telemetry and globals become globals, to which the output's rows give values. */
static bool copy_metric(InputCopier *copier, const char *name) {
    const DatasetVariable *rows = dataset_reader_find(copier->request->reader, name);
    char key[512];
    snprintf(key, sizeof key, "state.%s", name);
    return !rows || rows->rank != 1 || strcmp(rows->dimensions[0], "telemetry_time") != 0 ||
           add_key(copier, "global", key, "1");
}

static size_t count_keys(const Ini *ini) {
    size_t count = 0;
    for (size_t i = 0; i < ini->sections.count; i++) count += ini->sections.at[i].entries.count;
    return count;
}

static bool copy_definition(InputCopier *copier, const char *name) {
    static const char *const KINDS[] = {"parameters", "define", "grid"};
    size_t keys = count_keys(copier->out);
    bool ok = copy_section(copier, "map", name) && copy_section(copier, "series", name);
    for (size_t k = 0; k < COUNT_OF(KINDS) - (strcmp(name, "solid") != 0); k++) {
        const IniSection *section = ini_find_section(copier->request->scenario, KINDS[k], NULL);
        for (size_t i = 0; ok && section && i < section->entries.count; i++) {
            const IniEntry *entry = &section->entries.at[i];
            if (span_equals(first_name(entry->key), span_of(name)))
                ok = k ? copy_key(copier, section, entry) : copy_parameter(copier, entry);
        }
    }
    return ok && (count_keys(copier->out) > keys || copy_metric(copier, name));
}

/* The run has dealt with the maps' gaps, perhaps by keys that are left out here. A define that
   reads missing() lets them pass. */
static bool add_output(InputCopier *copier) {
    static const char GAPS[] = "gaps_of_the_maps";
    const char *map = copier->request->map;
    char *gaps = NULL, *fields = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&gaps, &size);
    for (size_t i = 0; text && i < copier->out->sections.count; i++)
        if (strcmp(copier->out->sections.at[i].kind, "map") == 0)
            fprintf(text, "missing(%s) + ", copier->out->sections.at[i].name);
    bool ok = text && fputc('0', text) != EOF;
    if (text && fclose(text) != 0) ok = false;
    if (asprintf(&fields, "%s%s%s", map ? map : "", map ? ", " : "", GAPS) < 0) fields = NULL;
    ok = ((ok && fields) || diag_no_memory(copier->diag)) &&
         add_key(copier, DEFINE_SECTION.name, GAPS, gaps) &&
         add_key(copier, "output", "fields", map || size > 1 ? fields : "none") &&
         add_key(copier, "output", "file", "none");
    free(gaps);
    free(fields);
    return ok;
}

bool input_scenario_make(Ini *out, const InputRequest *request, const char *path, Diag *diag) {
    static const char EMPTY[] = "[run]\n";
    InputCopier copier = {out, request, .diag = diag};
    *out = (Ini){0};
    bool ok = ini_parse(out, path, EMPTY, strlen(EMPTY), diag) &&
              copy_section(&copier, "run", NULL) && copy_section(&copier, "grid", NULL) &&
              (request->map ? need_name(&copier, span_of(request->map))
                            : copy_section(&copier, "wind", NULL));
    for (size_t i = 0; ok && i < copier.names.count; i++)
        ok = copy_definition(&copier, copier.names.at[i]);
    tdestroy(copier.tree, free);
    free(copier.names.at);
    return ok && add_output(&copier);
}
