/* grid_mapping.h: the projection that an array's CF grid mapping describes. */
#pragma once

#include "io/geo/projection.h"
#include "io/input/archive/archive.h"

/* Whether the array has a grid mapping, other than plain longitudes and latitudes; and whether it
   has such a plain one. */
bool grid_mapping_is_given(const Archive *archive, const ArchiveArray *array);
bool grid_mapping_is_lonlat(const Archive *archive, const ArchiveArray *array);

/* Opens the mapping. A message names the file. The caller calls projection_close. */
bool grid_mapping_open(Projection **out, const Archive *archive, const ArchiveArray *array,
                       Diag *diag);
