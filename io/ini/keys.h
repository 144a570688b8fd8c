/* keys.h: validates an .ini file's sections against tables of keys, and looks keys up. */
#pragma once

#include "io/ini/ini.h"

/* In a pattern, * matches a name chosen by the user, which keeps its letter case, and @ matches x,
   y or z. */
typedef struct {
    const char *pattern;
    const char *default_value; /* as a user would write it */
    const char *choices;       /* "cross, gaussian" */
    const char *help;
    bool required;
    bool is_text;        /* not a formula: taken literally from a table or the command line */
    const char *refusal; /* if not NULL, the row is a likely mistake, and this says what to write */
} Key;

/* [name]; any number of [name.NAME]; or both, in which case no key has a dot. */
typedef enum { SECTION_SINGLE, SECTION_NAMED, SECTION_EITHER } SectionForm;

typedef struct {
    const char *name;
    SectionForm form;
    const Key *keys;
    size_t key_count;
} SectionKind;

/* A view of a validated section. It borrows from the Ini, and has no entries if the section is
   absent. */
typedef struct {
    const SectionKind *kind;
    const char *name; /* "" for a single section */
    Place place;
    const IniEntry *entries;
    size_t count;
} Section;

typedef struct {
    const char *text; /* NULL: absent, with no default */
    Place place;      /* the section's place, if the key is absent */
    bool given;
} KeyValue;

/* Whether a section's NAME comes next in a path such as field.c.decay. `rest` follows the first
 * dot. */
bool section_path_has_name(const SectionKind *kind, const char *rest);

/* The table's row for a key, or NULL. Puts the key's built-in words in lower case. */
const Key *key_match(const SectionKind *kind, char *key);

/* As ini_add, for a key of this kind of section. */
bool key_add(Ini *ini, const SectionKind *kind, const char *name, const char *key,
             const char *value, const char *origin, Diag *diag);

/* Refuses an unknown or repeated key, and puts built-in words in lower case. */
bool section_check(IniSection *section, const SectionKind *kind, Diag *diag);

/* Removes a key, in whatever letter case the section has it. `key` has been through key_match.
   `section` may be NULL. */
void section_remove(IniSection *section, const SectionKind *kind, const char *key);

/* `section` may be NULL. */
Section section_view(const Ini *ini, const IniSection *section, const SectionKind *kind);

/* Refuses a key for an axis past the first `axes`. */
bool section_check_axes(const Section *section, int axes, Diag *diag);

const IniEntry *section_find(const Section *section, const char *key);

/* Gives a key's value or its default. Refuses a required key that is absent. */
bool section_get(const Section *section, const char *key, KeyValue *out, Diag *diag);

/* Gives the index of a key's value among its choices, or -1 if the key is absent and has no
   default. */
bool section_choose(const Section *section, const char *key, int *out, Diag *diag);

/* Gives the index of a word, in any letter case, in a list such as "one, two, three". */
bool choice_find(const char *choices, const char *word, const char *key, Place place, int *out,
                 Diag *diag);

/* What follows "prefix." in a key, or NULL. */
const char *key_after(const char *key, const char *prefix);
