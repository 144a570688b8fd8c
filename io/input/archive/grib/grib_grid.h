/* grib_grid.h: where the points of a field lie. */
#pragma once

#include "io/input/archive/archive.h"
#include "io/input/archive/grib/grib_field.h"

/* The scanning mode (table 3.4). Coordinates follow the directions in which the points are stored.
 */
enum {
    SCAN_WESTWARD = 0x80,
    SCAN_NORTHWARD = 0x40,
    SCAN_BY_COLUMNS = 0x20,
    SCAN_ALTERNATING = 0x10
};

typedef struct {
    size_t width, height;
    unsigned scan;
    bool has_grid_vectors; /* they point along x and y, and not east and north */
} GribGrid;

/* Adds the coordinates y and x, and links the arrays that the archive has to any grid mapping. */
bool grib_grid_add(GribGrid *out, Archive *archive, const GribField *field, Diag *diag);
