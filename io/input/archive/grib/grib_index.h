/* grib_index.h: lists the fields of a GRIB file, without reading their data. */
#pragma once

#include "io/input/archive/grib/grib_field.h"

/* The caller frees the list, even after a failure. */
bool grib_index(GribFields *out, int descriptor, Diag *diag);
