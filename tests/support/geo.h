/* geo.h: for cases that need libwaft-geo.so. */
#pragma once

#include "io/geo/module.h"
#include "tests/support/test.h"

static inline void skip_without_geo(void) {
    if (!geo_module_table("waft_geo_crs", "this test", &(Diag){0}))
        skip_for_missing_tool("libwaft-geo.so");
}
