/* grib_message.h: makes the small messages that are handed to GDAL. They have a plain grid and
   product, so that GDAL only looks up a name or unpacks numbers. */
#pragma once

#include "io/input/archive/grib/grib_field.h"

/* Gives the name, description and units that GDAL's tables have for a kind's parameter. */
bool grib_message_look_up(GribParameter *out, const GribFunctions *functions, const GribKind *kind,
                          Diag *diag);

/* Decodes sections 5 and 7 of edition 2. A value that the packing marks as missing becomes NaN. */
bool grib_message_decode(double *values, size_t count, const GribFunctions *functions,
                         Bytes packing, Bytes data, Diag *diag);
