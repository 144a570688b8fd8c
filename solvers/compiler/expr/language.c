/* language.c: the name space: declares and looks up symbols. */
#include "solvers/compiler/expr/language.h"

#include "io/text/suggest.h"

#include <string.h>

static const char *const RESERVED[] = {
    "x",    "y",    "z",     "t",    "dt",    "dx",   "dy",     "dz",   "step", "pi", "id",
    "time", "wind", "other", "next", "taken", "lost", "caught", "last", "and",  "or", "not"};

bool language_start(Language *language, Diag *diag) {
    *language = (Language){
        .pool.diag = diag, .graph.diag = diag, .diag = diag, .max_depth = LANGUAGE_MAX_DEPTH};
    return graph_constant(&language->graph, 0) != 0;
}

void language_free(Language *language) {
    symbol_table_free(&language->names);
    symbol_table_free(&language->functions);
    graph_free(&language->graph);
    pool_free(&language->pool);
}

bool language_check_spelling(const char *name, Place place, Diag *diag) {
    if (!token_is_plain_name(name))
        return diag_refuse(diag, place,
                           "'%s' cannot be a name: a name is a letter from A to Z or _, then "
                           "letters, digits or _",
                           name);
    return strlen(name) <= LANGUAGE_MAX_NAME ||
           diag_refuse(diag, place, "a name has at most %d letters", LANGUAGE_MAX_NAME);
}

static bool check_name(Language *language, const SymbolTable *names, const Symbol *symbol) {
    const char *name = symbol->name;
    if (!language_check_spelling(name, symbol->place, language->diag)) return false;
    for (size_t i = 0; i < COUNT_OF(RESERVED); i++)
        if (strcmp(name, RESERVED[i]) == 0)
            return diag_refuse(language->diag, symbol->place,
                               "'%s' is one of waft's own words; choose another name", name);
    const Symbol *other = symbol_table_find(names, name);
    if (!other) other = symbol_table_find(&language->names, name);
    if (!other || other->type->gives_way) return true;
    diag_refuse(language->diag, symbol->place, "'%s' is already %s", name, other->type->noun);
    return other->place.line && diag_append(language->diag, ", on line %d", other->place.line);
}

Symbol *language_declare(Language *language, SymbolTable *names, Symbol symbol) {
    return check_name(language, names, &symbol) ? symbol_table_add(names, &language->pool, symbol)
                                                : NULL;
}

bool language_add_value(Language *language, const char *name, const SymbolType *type, void *data,
                        int index) {
    Symbol symbol = {.name = name, .type = type, .data = data, .index = index};
    return symbol_table_add(&language->names, &language->pool, symbol) != NULL;
}

bool language_add_function(Language *language, const char *name, const SymbolType *type, void *data,
                           int index) {
    Symbol symbol = {.name = name, .type = type, .data = data, .index = index};
    return symbol_table_add(&language->functions, &language->pool, symbol) != NULL;
}

Symbol *language_find(Language *language, const char *name, const SymbolType *type, Place place) {
    Symbol *symbol = symbol_table_find(&language->names, name);
    if (symbol && symbol->type == type) {
        symbol->used = true;
        return symbol;
    }
    diag_refuse(language->diag, place, "'%s' is not %s", name, type->noun);
    if (symbol) diag_append(language->diag, ", but %s", symbol->type->noun);
    Suggestion suggestion = {.wrong = name};
    for (size_t i = 0; i < language->names.symbols.count; i++)
        if (language->names.symbols.at[i]->type == type)
            suggest_add_candidate(&suggestion, language->names.symbols.at[i]->name);
    suggest_append(&suggestion, language->diag);
    return NULL;
}

bool language_refuse_cycle(Diag *diag, Place place, const char *user, const char *used) {
    if (strcmp(user, used) == 0) return diag_refuse(diag, place, "%s is defined by itself", user);
    return diag_refuse(diag, place, "a cycle of definitions: %s needs %s, which leads back to %s",
                       user, used, user);
}

bool language_refuse_depth(Diag *diag, Place place, int max_depth) {
    return diag_refuse(diag, place, "definitions are nested more than %d levels deep", max_depth);
}
