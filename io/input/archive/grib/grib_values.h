/* grib_values.h: unpacks a field. */
#pragma once

#include "io/input/archive/grib/grib_grid.h"

/* Gives every point of the grid, x fastest, with NaN where the field has no value. */
bool grib_values_read(double *values, const GribFunctions *functions, int descriptor,
                      const GribField *field, const GribGrid *grid, Diag *diag);

/* Whether two fields store the same bytes. */
bool grib_values_compare(bool *are_same, int descriptor, const GribField *a, const GribField *b,
                         Diag *diag);
