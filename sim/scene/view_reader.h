/* view_reader.h: what the readers of [view]'s keys share: numbers, names, lists and colours. */
#pragma once

#include "io/ini/keys.h"
#include "sim/scene/view_settings.h"
#include "solvers/compiler/expr/language.h"

#include <strings.h>

/* The reader has a Language of its own, so that no key can change the model's graph. */
typedef struct {
    ViewSettings *view;
    const Catalogue *catalogue;
    const Section *section;
    Language language;
    Diag *diag;
} ViewReader;

/* On failure too, the caller frees the Language. */
bool view_reader_start(ViewReader *reader);

KeyValue view_reader_get(const ViewReader *reader, const char *key);

static inline bool is_word(const char *text, const char *word) {
    return strcasecmp(text, word) == 0;
}

/* Exactly `count` numbers. `example` is for the message. */
bool view_reader_numbers(ViewReader *reader, const char *key, KeyValue setting, int count,
                         double *out, const char *example);
bool view_reader_range(ViewReader *reader, const char *key, KeyValue setting, double ends[2]);

/* Reads the keys range, scale and colormap, with a prefix such as "agents.". */
bool view_reader_scale(ViewReader *reader, ValueScale *out, const char *prefix);
bool view_reader_colour(ViewReader *reader, const IniEntry *entry, Colour *out);

/* An array of strings, or of structs whose first member is a name. */
typedef struct {
    const char *noun;
    const void *items;
    size_t size;
    int count;
} NamedArray;

/* Sets *out to VIEW_NONE, and succeeds, if the scenario names something that its output omits. */
bool view_reader_find(ViewReader *reader, NamedArray array, const char *name, const IniEntry *entry,
                      int *out);

/* Calls `add` for each name in a list. The list `none` is empty. */
bool view_reader_list(ViewReader *reader, const IniEntry *entry,
                      bool (*add)(ViewReader *, const IniEntry *, char *));
