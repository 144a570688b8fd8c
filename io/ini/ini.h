/* ini.h: an editable .ini file: sections of keys, each with its line and its original spelling. */
#pragma once

#include "io/util/diag.h"
#include "io/util/list.h"

typedef struct {
    char *key;
    char *value; /* UTF-8, trimmed, without its comment and enclosing quotes; never empty */
    Place place;
    int first_line, last_line; /* its lines in Ini.text; 0 for an entry that was added */
} IniEntry;

/* [kind] or [kind.name]. Headers that repeat (the kind in any letter case) make one section. */
typedef struct {
    char *kind; /* in lower case */
    char *name; /* NULL for [kind] */
    Place place;
    LIST(IniEntry) entries; /* in the file's order; a key may repeat */
} IniSection;

typedef struct IniStore IniStore;

/* An Ini owns every string that it points to, including the file names in its places. */
typedef struct {
    char *path;
    char *text; /* the file as UTF-8, with \n line ends */
    LIST(IniSection) sections;
    IniStore *store;
} Ini;

enum { INI_MAX_BYTES = 1 << 20 };

/* On success the caller calls ini_free. */
bool ini_read(Ini *out, const char *path, Diag *diag);
bool ini_parse(Ini *out, const char *path, const void *bytes, size_t size, Diag *diag);
void ini_free(Ini *ini);

/* NULL if there is none. name may be NULL. */
IniSection *ini_find_section(const Ini *ini, const char *kind, const char *name);

/* Appends a key, and its section if that is new. The value is parsed as it would be in a file.
   `origin`, such as "--set run.dt=1", becomes the file name in the entry's place. Pointers to
   sections and entries become invalid. */
bool ini_add(Ini *ini, const char *kind, const char *name, const char *key, const char *value,
             const char *origin, Diag *diag);
void ini_remove(IniSection *section, size_t index);

/* The text with additions and removals applied, and everything else kept, comments too. Parsing it
   gives the same keys and values. The caller frees it. NULL if out of memory. */
char *ini_format(const Ini *ini);

/* A key's value, by its name in any letter case; or NULL. `section` may be NULL. */
const char *ini_find_value(const IniSection *section, const char *key);
