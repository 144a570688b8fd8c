/* module.h: loads a module: a shared library that holds all code linked to an optional dependency.
 */
#pragma once

/* Loads the file from the folder of waft's library, with dlopen's flags, and finds a symbol in it.
   The module stays loaded. If the result is NULL, dlerror says why. */
void *module_symbol(const char *file, int flags, const char *symbol);
