/* program_inputs.c: checks that each array has its section, and stamps it as a file is stamped. */
#include "sim/model/program_inputs.h"

#include "io/text/suggest.h"
#include "io/text/word.h"
#include "io/util/hash.h"
#include "solvers/forcing/map_given.h"

#include <string.h>

static bool refuse_unknown(const Ini *ini, const char *name, Diag *diag) {
    Suggestion suggestion = {.wrong = name};
    for (size_t i = 0; i < ini->sections.count; i++)
        if (strcmp(ini->sections.at[i].kind, "map") == 0)
            suggest_add_candidate(&suggestion, ini->sections.at[i].name);
    diag_refuse(diag, (Place){ini->path, 0},
                "an array is given for '%s', but the scenario has no [map.%s]", name, name);
    return suggest_append(&suggestion, diag);
}

static bool attach_map(Ini *ini, FileSet *inputs, const GivenMap *given, Diag *diag) {
    IniSection *section = ini_find_section(ini, "map", given->name);
    if (!section) return refuse_unknown(ini, given->name, diag);
    for (size_t i = section->entries.count; i-- > 0;) {
        const IniEntry *entry = &section->entries.at[i];
        if (strcmp(entry->key, "variable") == 0 && strchr(entry->value, ','))
            return diag_refuse(diag, entry->place,
                               "'%s' is a vector; to give arrays, make each component a map",
                               given->name);
        if (!given->is_state && !word_is_among(span_of(entry->key), "units long_name"))
            ini_remove(section, i);
    }
    if (!given->is_state)
        inputs->stamp = hash_word(inputs->stamp, given->hash + hash_text(given->name));
    return true;
}

bool program_inputs_attach(ModelBuilder *builder, Ini *ini, FileSet *inputs,
                           const Options *options) {
    builder->given_maps = options->given_maps;
    builder->input_cache = inputs->recently_changed ? NULL : options->input_cache;
    builder->input_stamp = inputs->stamp;
    for (size_t i = 0; options->given_maps && i < options->given_maps->count; i++)
        if (!attach_map(ini, inputs, &options->given_maps->at[i], builder->diag)) return false;
    return true;
}
