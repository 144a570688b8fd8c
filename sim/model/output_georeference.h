/* output_georeference.h: what places an output on Earth, by the CF conventions. */
#pragma once

#include "io/output/dataset.h"
#include "solvers/grid/grid.h"

/* Gives a scalar variable its value, and the attributes of a grid mapping. */
void output_write_grid_mapping(Dataset *dataset, int variable, const Grid *grid);

/* Writes the longitudes and the latitudes of the cells' centres. False if memory runs out. */
bool output_write_lonlat(Dataset *dataset, const int variables[2], const Grid *grid);
