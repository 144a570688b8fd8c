/* proj_guard.c: a context whose files all fail to open, and a check of a definition's words. */
#include "io/geo/module/proj_guard.h"

#include "io/util/list.h"

#include <string.h>

/* The context */

static PROJ_FILE_HANDLE *open_nothing(PJ_CONTEXT *context, const char *path,
                                      PROJ_OPEN_ACCESS access, void *user) {
    (void)context, (void)path, (void)access, (void)user;
    return NULL;
}

static int deny_path(PJ_CONTEXT *context, const char *path, void *user) {
    (void)context, (void)path, (void)user;
    return false;
}

static int deny_rename(PJ_CONTEXT *context, const char *from, const char *to, void *user) {
    (void)to;
    return deny_path(context, from, user);
}

/* PROJ requires the functions that take an open file, but has none to call them with. */
static void never_called(void) { __builtin_trap(); }
#define NEVER_CALLED(member) .member = (__typeof__(NO_FILES.member))never_called

static const PROJ_FILE_API NO_FILES = {.version = 1,
                                       .open_cbk = open_nothing,
                                       .exists_cbk = deny_path,
                                       .mkdir_cbk = deny_path,
                                       .unlink_cbk = deny_path,
                                       .rename_cbk = deny_rename,
                                       NEVER_CALLED(read_cbk),
                                       NEVER_CALLED(write_cbk),
                                       NEVER_CALLED(seek_cbk),
                                       NEVER_CALLED(tell_cbk),
                                       NEVER_CALLED(close_cbk)};

bool proj_guard_context(PJ_CONTEXT **out, Diag *diag) {
    PJ_CONTEXT *context = proj_context_create();
    if (!context) return diag_no_memory(diag);
    proj_log_level(context, PJ_LOG_NONE);
    proj_context_set_enable_network(context, false);
    /* This opens the database, while files can still be found. */
    if (!proj_context_get_database_path(context) ||
        !proj_context_set_fileapi(context, &NO_FILES, NULL)) {
        proj_context_destroy(context);
        return diag_fail(diag,
                         "PROJ cannot open its database, proj.db; set PROJ_DATA to the "
                         "folder of the one that belongs to PROJ %d.%d",
                         PROJ_VERSION_MAJOR, PROJ_VERSION_MINOR);
    }
    *out = context;
    return true;
}

/* The definition */

/* PROJ ignores these between a key and its value. */
static const char BLANKS[] = " \t\n\v\f\r;+";

typedef struct {
    const char *ending;   /* of the key */
    const char *opening;  /* the characters that may introduce its value */
    const char *built_in; /* begins the values that are no files; or NULL */
} FileKey;

static const FileKey FILE_KEYS[] = {
    {"grids", "=", "@null"}, {"init", "=", "epsg:"},      {"file", "=[(", NULL},
    {"model", "=", NULL},    {"PROJ4_GRIDS", "\"", NULL},
};

static bool is_built_in(const FileKey *key, const char *value) {
    if (!key->built_in || strncasecmp(value, key->built_in, strlen(key->built_in)) != 0)
        return false;
    const char *end = value + strlen(key->built_in);
    end += strspn(end, "0123456789");
    return strchr(" \"", *end) && end[strspn(end, BLANKS)] != ',';
}

/* Where the definition gives the key a file; or NULL. */
static const char *find_file(const char *definition, const FileKey *key) {
    for (const char *at = definition; (at = strcasestr(at, key->ending)); at++) {
        const char *next = at + strlen(key->ending);
        next += strspn(next, BLANKS);
        if (*next && strchr(key->opening, *next) && !is_built_in(key, next + 1)) return at;
    }
    return NULL;
}

bool proj_guard_definition(const char *definition, Diag *diag) {
    if (strchr(definition, '{') && strstr(definition, "\\u"))
        return diag_refuse(diag, NOWHERE, "the projection's JSON has \\u escapes; give it as WKT");
    for (size_t i = 0; i < COUNT_OF(FILE_KEYS); i++) {
        const char *at = find_file(definition, &FILE_KEYS[i]);
        if (!at) continue;
        while (at > definition && !strchr(" ,\"[", at[-1])) at--;
        return diag_refuse(diag, NOWHERE,
                           "the projection names a file (%.40s), and waft lets PROJ open none; "
                           "leave that part out, or give a code such as EPSG:32632",
                           at);
    }
    return true;
}
