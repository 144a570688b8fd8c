/* module.c: loads libwaft-geo.so, or says what it is needed for. */
#include "io/geo/module.h"

#include "io/files/module.h"

#include <dlfcn.h>

const void *geo_module_table(const char *symbol, const char *purpose, Diag *diag) {
    const void *table = module_symbol("libwaft-geo.so", RTLD_LOCAL, symbol);
    if (!table)
        diag_refuse(diag, NOWHERE,
                    "%s needs PROJ and GDAL, but waft cannot load them (%s); build it where both "
                    "are installed",
                    purpose, dlerror());
    return table;
}
