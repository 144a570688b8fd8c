/* slice_cache.h: keeps regridded slices, so that a model that is run again need not read them. */
#pragma once

#include "io/input/gridded/regrid.h"

/* As regrid, through the request's cache if it has one. */
bool slice_cache_regrid(Regridded *out, MapVariables *variables, size_t slice, bool only_finds_gaps,
                        Diag *diag);
