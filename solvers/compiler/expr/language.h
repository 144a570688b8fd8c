/* language.h: the expression language's front end: resolves names, and lowers syntax trees into the
   graph. Higher layers add their own names and functions. It is the interface of language.c,
   formula.c and lower.c. */
#pragma once

#include "io/ini/keys.h"
#include "solvers/compiler/expr/symbol_table.h"
#include "solvers/compiler/graph/algebra.h"

typedef struct {
    Pool pool;
    Graph graph;
    SymbolTable names;     /* the user's one name space, and built-in values */
    SymbolTable functions; /* built in; a user's name shadows them */
    Diag *diag;            /* borrowed */
    long work;             /* syntax nodes lowered so far */
    int depth, scopes;
    int max_depth; /* that the current stack allows */
} Language;

/* Bounds a recursion through definitions, on an ordinary stack; see also deep_recursion.h. */
enum { LANGUAGE_MAX_DEPTH = 2000 };

/* netCDF allows 256, and an output's KIND_STATE joins two names. */
enum { LANGUAGE_MAX_NAME = 100 };

/* What a key's expression may use, besides numbers, parameters and functions of them. */
enum {
    ALLOW_TIME = 1,
    ALLOW_POSITION = 2,
    ALLOW_MAPS = 4,
    ALLOW_WIND = 8,
    ALLOW_FIELDS = 16,
    ALLOW_RANDOM = 32,
    ALLOW_REDUCTIONS = 64,
    ALLOW_NEIGHBOURS = 128,
    ALLOW_ALL_LOCAL =
        ALLOW_TIME | ALLOW_POSITION | ALLOW_MAPS | ALLOW_WIND | ALLOW_FIELDS | ALLOW_RANDOM
};

/* One key's expression. */
typedef struct {
    const Syntax *syntax; /* NULL: the key is absent and has no default */
    const char *key;
    Place place;
    uint64_t hash;      /* of section and key; seeds its draws, independently of other keys */
    bool given;         /* by the user */
    const char *advice; /* appended to the error if it uses something disallowed; or NULL */
} Formula;

/* One argument of a define that is being expanded. It is lowered lazily, where the body uses it, so
   it can name a field; and only once per scope, so a random draw in it is a single draw. */
typedef struct Binding Binding;
struct Binding {
    const char *name;
    const Syntax *syntax;
    Place place;
    Binding *outer; /* the bindings that `syntax` sees */
    Binding *next;
    Node node;
    int identity; /* of the scope that `node` belongs to */
};

/* The context in which an expression is lowered. Callers set the first group of members. */
struct Scope {
    Language *language;
    unsigned allowed; /* ALLOW_ bits */
    Node time;
    const struct EvalPoint *point; /* where it is evaluated; opaque to the compiler */
    const SymbolTable *locals;     /* a table's names, or a kind's, which use local_data */
    void *local_data;
    const SymbolTable *others; /* in a loop over neighbours: other.id and so on */
    const SymbolTable
        *hidden;    /* in an expression of cells: an agent's names, which it cannot use */
    Node salt;      /* if not 0, distinguishes an item's draws: by neighbour, child or attempt */
    unsigned *uses; /* if not NULL, collects the ALLOW_ bits that the expression needs */

    const Formula *formula;
    Place place;       /* of the formula, or of the define being expanded */
    Binding *bindings; /* that define's arguments */
    int *draws;        /* random draws so far in the formula */
    int identity;      /* memoisation key; changes whenever the first group does */
};

/* A value that is lowered on first use, so that keys can come in any order. */
typedef struct {
    Node node;
    bool in_progress; /* to detect cycles */
} LazyNode;

/* Starts with no names; see also builtins_start_language. The caller calls language_free, even on
   failure. */
bool language_start(Language *language, Diag *diag);
void language_free(Language *language);

/* Refuses a malformed name. Outputs and checkpoints can hold any other. */
bool language_check_spelling(const char *name, Place place, Diag *diag);

/* Adds a user's name to `names`, which is the language's or a kind's. Refuses a name that is
   malformed, reserved or taken. */
Symbol *language_declare(Language *language, SymbolTable *names, Symbol symbol);
bool language_add_value(Language *language, const char *name, const SymbolType *type, void *data,
                        int index);
bool language_add_function(Language *language, const char *name, const SymbolType *type, void *data,
                           int index);

/* Looks up a symbol that must have this type. NULL, with a Diag, if there is none. */
Symbol *language_find(Language *language, const char *name, const SymbolType *type, Place place);

bool language_refuse_cycle(Diag *diag, Place place, const char *user, const char *used);
bool language_refuse_depth(Diag *diag, Place place, int max_depth);

/* Parses a key's value, or its default. Only formula_read_list accepts a list. */
bool formula_read(Formula *out, Language *language, const Section *section, const char *key);
bool formula_read_list(Formula *out, Language *language, const Section *section, const char *key);

/* As formula_read, but avoids the linear search of the section's keys, which may be many. */
bool formula_read_entry(Formula *out, Language *language, const Section *section,
                        const IniEntry *entry);

/* Reads the key PREFIX.x, PREFIX.y or PREFIX.z. */
bool formula_read_axis(Formula *out, Language *language, const Section *section, const char *prefix,
                       int axis);

/* Item `index` of a list, as a formula of its own. */
Formula formula_item(const Formula *list, int index);

Node formula_lower(const Formula *formula, const Scope *scope);
Node formula_lower_once(const Formula *formula, const Scope *scope, LazyNode *lazy);

/* Evaluates a formula of parameters alone, and refuses a result that is not finite. The value then
   cannot change while the model runs. */
bool formula_number(const Formula *formula, Language *language, double *out);
bool formula_integer(const Formula *formula, Language *language, double min, double max,
                     int64_t *out);

Binding *binding_find(Binding *bindings, const char *name);

/* What a name means in a scope, if it is not a define's argument; or NULL. */
Symbol *scope_find_value(const Scope *scope, const char *name);

/* For a SymbolType's callbacks. After changing a copy of a scope, use scope_lower_uncached, which
   drops the memoised expansions. */
Node scope_lower(Scope *scope, const Syntax *syntax);
Node scope_lower_uncached(Scope *scope, const Syntax *syntax);
Node scope_refuse(const Scope *scope, const char *format, ...) PRINTF_LIKE(2);
bool scope_allows_telemetry(const Scope *scope);
bool scope_allows(const Scope *scope, const Symbol *symbol);
bool scope_expect_count(const Scope *scope, const Syntax *call, int min, int max);

/* Lowers an argument and those after it, in order, since the order numbers the random draws. */
bool scope_lower_all(Scope *scope, const Syntax *first, Node *nodes);

/* Refuses an unknown name, in syntax that may never be lowered. */
bool scope_check_names(const Scope *scope, const Syntax *syntax);

/* The symbol that an argument names, following defines and bindings; NULL if it is not a bare
   name. */
Symbol *scope_resolve_name(const Scope *scope, const Syntax *argument);
Node scope_refuse_argument(const Scope *scope, const Syntax *call, const SymbolType *wanted);

/* A key that distinguishes this random draw from every other in the model. */
Node scope_next_draw(Scope *scope);
Node scope_salt_draw(const Scope *scope, Node key);
