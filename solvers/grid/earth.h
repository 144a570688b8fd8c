/* earth.h: where [grid] lonlat or crs puts the grid on Earth, as the host sees it. */
#pragma once

#include "solvers/grid/grid.h"

/* Fields cannot move where a cell's true size is off by more than this fraction. */
#define MAX_SIZE_ERROR 0.1

/* Reads the two keys into a grid whose other keys have been read. The caller calls grid_free. */
bool earth_read(Grid *grid, Language *language, const Section *section);

/* As projection_to_lonlat and projection_from_lonlat, with the grid's projection or a copy of it.
   Longitudes go on past 180 degrees, so that they do not jump within the grid. */
void earth_to_lonlat(const Grid *grid, Projection *projection, size_t count, double *x, double *y);
void earth_from_lonlat(const Grid *grid, size_t count, double *x, double *y);

/* For messages. */
#define EXTENT_FORMAT "longitudes %.8g to %.8g and latitudes %.8g to %.8g"
#define EXTENT_ARGUMENTS(extent)                                                                   \
    (extent)->low[0], (extent)->high[0], (extent)->low[1], (extent)->high[1]
