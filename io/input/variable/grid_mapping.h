/* grid_mapping.h: the projection that an array's CF grid mapping describes. */
#pragma once

#include "io/geo/projection.h"
#include "io/input/archive/archive.h"

/* Whether the array names a grid mapping, other than plain longitudes and latitudes. */
bool grid_mapping_is_given(const Archive *archive, const ArchiveArray *array);

/* Opens that mapping. A message names the file. The caller calls projection_close. */
bool grid_mapping_open(Projection **out, const Archive *archive, const ArchiveArray *array,
                       Diag *diag);
