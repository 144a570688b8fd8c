/* geojson.h: reads GeoJSON (RFC 7946), and sequences of its features (RFC 8142). */
#pragma once

#include "io/geo/shapes.h"
#include "io/util/diag.h"

/* `property` may be NULL. `crs` gets the code of the projection that the file names, as it could
   before the RFC, or else stays empty. The caller frees the shapes, even after a failure. A message
   names no file. */
bool geojson_read(Shapes *out, char crs[32], int descriptor, const char *property, Diag *diag);
