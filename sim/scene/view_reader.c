/* view_reader.c: evaluates numbers with the parameters, and looks names up in the catalogue. */
#include "sim/scene/view_reader.h"

#include "io/text/suggest.h"
#include "solvers/compiler/expr/builtins.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

KeyValue view_reader_get(const ViewReader *reader, const char *key) {
    KeyValue setting = {0};
    (void)section_get(reader->section, key, &setting, reader->diag); /* every key is optional */
    return setting;
}

static Node parameter_value(Scope *scope, Symbol *symbol) {
    const CatalogueParameter *parameter = symbol->data;
    if (parameter->used) *parameter->used = true;
    return graph_constant(&scope->language->graph, parameter->number);
}

bool view_reader_start(ViewReader *reader) {
    static const SymbolType PARAMETER = {"a parameter", .value = parameter_value};
    bool ok = builtins_start_language(&reader->language, reader->diag);
    for (int i = 0; ok && i < reader->catalogue->parameter_count; i++) {
        CatalogueParameter *parameter = &reader->catalogue->parameters[i];
        ok = language_declare(&reader->language, &reader->language.names,
                              (Symbol){parameter->name, &PARAMETER, .data = parameter}) != NULL;
    }
    return ok;
}

bool view_reader_numbers(ViewReader *reader, const char *key, KeyValue setting, int count,
                         double *out, const char *example) {
    Formula list = {.key = key, .place = setting.place};
    list.syntax = syntax_parse(&reader->language.pool, setting.text, setting.place);
    if (list.syntax && list.syntax->count != count)
        return diag_refuse(reader->diag, setting.place, "write %s as in: %s = %s", key, key,
                           example);
    bool ok = list.syntax != NULL;
    for (int i = 0; ok && i < count; i++) {
        Formula item = formula_item(&list, i);
        ok = formula_number(&item, &reader->language, &out[i]);
    }
    return ok || diag_append(reader->diag, " (in [view], write numbers or parameters: %s = %s)",
                             key, example);
}

bool view_reader_range(ViewReader *reader, const char *key, KeyValue setting, double ends[2]) {
    return view_reader_numbers(reader, key, setting, 2, ends, "0, 10") &&
           ((ends[0] < ends[1] && isfinite(ends[1] - ends[0])) ||
            diag_refuse(reader->diag, setting.place, "%s must rise, but goes from %g to %g", key,
                        ends[0], ends[1]));
}

bool view_reader_scale(ViewReader *reader, ValueScale *out, const char *prefix) {
    char range_key[32], scale_key[32], colormap_key[32];
    snprintf(range_key, sizeof range_key, "%srange", prefix);
    snprintf(scale_key, sizeof scale_key, "%sscale", prefix);
    snprintf(colormap_key, sizeof colormap_key, "%scolormap", prefix);
    int log = 0, colormap = 0;
    double ends[2] = {0, 1};
    KeyValue range = view_reader_get(reader, range_key);
    bool fixed = !is_word(range.text, "auto");
    if (!section_choose(reader->section, scale_key, &log, reader->diag) ||
        !section_choose(reader->section, colormap_key, &colormap, reader->diag) ||
        (fixed && !view_reader_range(reader, range_key, range, ends)))
        return false;
    *out = (ValueScale){fixed, log, ends[0], ends[1], (Colormap)colormap};
    return !fixed || !log || ends[0] > 0 ||
           diag_refuse(reader->diag, range.place, "on a log scale, %s must start above 0",
                       range_key);
}

static const char *name_at(NamedArray array, int i) {
    return *(const char *const *)((const char *)array.items + (size_t)i * array.size);
}

bool view_reader_find(ViewReader *reader, NamedArray array, const char *name, const IniEntry *entry,
                      int *out) {
    Suggestion suggestion = {.wrong = name};
    for (*out = 0; *out < array.count; ++*out) {
        if (strcmp(name_at(array, *out), name) == 0) return true;
        suggest_add_candidate(&suggestion, name_at(array, *out));
    }
    *out = VIEW_NONE;
    if (reader->catalogue->is_partial && entry->first_line) return true;
    diag_refuse(reader->diag, entry->place, "there is no %s '%s' to show", array.noun, name);
    if (suggestion.best[0]) return suggest_append(&suggestion, reader->diag);
    for (int i = 0; i < array.count; i++)
        diag_append(reader->diag, "%s%s", i ? ", " : "; choose from ", name_at(array, i));
    return false;
}

bool view_reader_list(ViewReader *reader, const IniEntry *entry,
                      bool (*add)(ViewReader *, const IniEntry *, char *)) {
    char *remaining = pool_format(&reader->language.pool, "%s", entry->value);
    bool ok = remaining != NULL;
    if (is_word(entry->value, "none")) return ok;
    for (char *name; ok && (name = strsep(&remaining, ", \t\n"));)
        if (*name) ok = add(reader, entry, name);
    return ok;
}

bool view_reader_colour(ViewReader *reader, const IniEntry *entry, Colour *out) {
    static const char NAMES[] =
        "black, white, grey, red, orange, yellow, green, blue, purple, pink";
    static const uint32_t COLOURS[] = {0x101010, 0xffffff, 0x909090, 0xd62728, 0xff8c1a,
                                       0xffe119, 0x2ca02c, 0x2b7bdb, 0x9467bd, 0xff7ad9};
    const char *digits = entry->value + (entry->value[0] == '#');
    bool is_hex = strlen(digits) == 6 && strspn(digits, "0123456789abcdefABCDEF") == 6;
    int named = 0;
    if (!is_hex &&
        !choice_find(NAMES, entry->value, entry->key, entry->place, &named, reader->diag))
        return false;
    *out = colour_of(is_hex ? (uint32_t)strtoul(digits, NULL, 16) : COLOURS[named]);
    return true;
}
