/* module.h: loads libwaft-geo.so, the only code that is linked to PROJ and GDAL. */
#pragma once

#include "io/util/diag.h"

/* Finds a table of functions that the module exports. The module is loaded once, and stays. If it
   is absent, the message has no place, and begins with `purpose`, as in "reading a GeoTIFF". */
const void *geo_module_table(const char *symbol, const char *purpose, Diag *diag);
