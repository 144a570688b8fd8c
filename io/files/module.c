/* module.c: finds a module beside libwaft, or without that beside the program. */
#include "io/files/module.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *module_symbol(const char *file, int flags, const char *symbol) {
    static const char IN_THIS_BINARY = 0;
    Dl_info binary;
    char own_path[PATH_MAX], path[2 * PATH_MAX];
    /* The program has this code too, but is not installed in the library's folder. */
    const void *in_library = dlsym(RTLD_DEFAULT, "waft_version");
    /* A build's Python package loads the library through a link. */
    if (!dladdr(in_library ? in_library : &IN_THIS_BINARY, &binary) ||
        !realpath(binary.dli_fname, own_path))
        *own_path = '\0';
    snprintf(path, sizeof path, "%.*s%s", (int)(basename(own_path) - own_path), own_path, file);
    void *module = dlopen(path, RTLD_NOW | flags);
    return module ? dlsym(module, symbol) : NULL;
}
