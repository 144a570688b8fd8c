/* lonlat.h: longitudes and latitudes in expressions, and the positions that they give. Under `crs`
   both directions are series that are within a centimetre of PROJ over the grid. */
#pragma once

#include "solvers/grid/eval_point.h"

/* Defines lon and lat, unless the scenario has. Call it after the scenario's own names. */
bool lonlat_add_names(Language *language);

/* The keys position.x, .y and .z, or position.lon and .lat in place of the first two. */
typedef struct {
    Formula along[3];
    bool in_degrees[3];
} PositionKeys;

bool lonlat_read_position(PositionKeys *out, ModelBuilder *builder, const Section *section);

/* Whether x and y each depend on both the longitude and the latitude, as under `crs`. */
bool lonlat_is_coupled(const Grid *grid);

/* The x or the y of a point, as a double. Unless they are coupled, only degrees[axis] is read. A
   point that is off the grid stays so, but may come out nearer. */
Node lonlat_to_coordinate(ModelBuilder *builder, int axis, const Node degrees[2]);

/* For the series: the point's x and y, from -1 to 1 across the grid, and the way back. */
void lonlat_normalise_point(Scope *scope, Node at[2]);
double lonlat_denormalise(const Grid *grid, int axis, double at);

/* Reports that no series fits what `user` needs of the projection. Returns the null node. */
Node lonlat_refuse_fit(ModelBuilder *builder, const char *user);
