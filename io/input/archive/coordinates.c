/* coordinates.c: adds arrays whose values are held in memory. */
#include "io/input/archive/coordinates.h"

#include <stdlib.h>
#include <string.h>

const Coordinate LONGITUDE = {"x", "X", "longitude", "degrees_east", NULL};
const Coordinate LATITUDE = {"y", "Y", "latitude", "degrees_north", NULL};

static double *add_empty(Archive *archive, Coordinate coordinate, size_t length) {
    ArchiveArray *array = archive_add_doubles(archive, coordinate.name);
    bool ok = array && archive_add_dimension(array, coordinate.name, length) &&
              archive_add_string(array, "axis", coordinate.axis) &&
              archive_add_string(array, "standard_name", coordinate.standard_name) &&
              archive_add_string(array, "units", coordinate.units) &&
              archive_add_string(array, "positive", coordinate.positive);
    return ok ? array->values = calloc(length, sizeof(double)) : NULL;
}

bool coordinates_add(Archive *archive, Coordinate coordinate, size_t length, const double *values) {
    double *copy = add_empty(archive, coordinate, length);
    return copy && memcpy(copy, values, length * sizeof *copy);
}

bool coordinates_add_even(Archive *archive, Coordinate coordinate, size_t length, double first,
                          double step) {
    double *values = add_empty(archive, coordinate, length);
    for (size_t i = 0; values && i < length; i++) values[i] = first + (double)i * step;
    return values != NULL;
}

bool coordinates_add_mapping(Archive *archive, const char *attribute, const char *text) {
    for (size_t i = 0; i < archive->arrays.count; i++)
        if (!archive_add_string(&archive->arrays.at[i], "grid_mapping", "crs")) return false;
    ArchiveArray *mapping = archive_add_doubles(archive, "crs");
    return mapping && archive_add_string(mapping, attribute, text) &&
           (mapping->values = calloc(1, sizeof(double)));
}
