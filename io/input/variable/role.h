/* role.h: identifies a coordinate as x, y, z or time, by its CF attributes or else by its name. */
#pragma once

#include "io/input/archive/archive.h"

/* The first three roles equal the indices of the grid's axes. */
typedef enum { ROLE_X, ROLE_Y, ROLE_Z, ROLE_TIME, ROLE_NONE } CoordinateRole;

CoordinateRole role_of_name(const char *name);
CoordinateRole role_of(const ArchiveArray *coordinate);

/* Whether the coordinate is a longitude or a latitude, and whether it belongs to a rotated-pole
   grid. */
bool role_is_degrees(const ArchiveArray *coordinate);
bool role_is_rotated(const ArchiveArray *coordinate);

/* Whether the coordinate is positive downwards. */
bool role_is_depth(const ArchiveArray *coordinate);

/* What a vertical coordinate's names say that it is, whatever its units. */
bool role_is_length(const ArchiveArray *coordinate);
bool role_is_pressure(const ArchiveArray *coordinate);

/* Whether the name is one that a weather or ocean model gives to its own levels. */
bool role_is_model_level(const char *name);

/* Whether it is the time at which a forecast was issued. */
bool role_is_reference_time(const ArchiveArray *coordinate);
