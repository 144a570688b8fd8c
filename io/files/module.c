/* module.c: finds a module beside the binary that holds this code. */
#include "io/files/module.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

void *module_symbol(const char *file, int flags, const char *symbol) {
    static const char IN_THIS_BINARY = 0;
    Dl_info binary;
    const char *own_path = dladdr(&IN_THIS_BINARY, &binary) ? binary.dli_fname : "",
               *slash = strrchr(own_path, '/');
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash + 1 - own_path) : 0, own_path, file);
    void *module = dlopen(path, RTLD_NOW | flags);
    return module ? dlsym(module, symbol) : NULL;
}
