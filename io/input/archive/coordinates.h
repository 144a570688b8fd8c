/* coordinates.h: makes CF coordinates and grid mappings, for the formats that store none. */
#pragma once

#include "io/input/archive/archive.h"

/* The name of a coordinate and of its dimension, and its attributes, any of which may be NULL. */
typedef struct {
    const char *name, *axis, *standard_name, *units, *positive;
} Coordinate;

extern const Coordinate LONGITUDE, LATITUDE; /* named x and y */

/* These return false if out of memory. */

/* Copies the values. */
bool coordinates_add(Archive *archive, Coordinate coordinate, size_t length, const double *values);
bool coordinates_add_even(Archive *archive, Coordinate coordinate, size_t length, double first,
                          double step);

/* Adds a grid mapping with one attribute, as the last array, and names it in all the others. */
bool coordinates_add_mapping(Archive *archive, const char *attribute, const char *text);
