/* projection.h: a map projection, which relates a plane's x and y to longitude and latitude. */
#pragma once

#include "io/geo/crs.h"

/* Only one thread at a time may use a Projection; another thread takes a copy. */
typedef struct Projection Projection;

/* On success the caller calls projection_close. A message has no place. */

/* The equirectangular projection about a longitude and a latitude, in metres. It needs no PROJ. */
bool projection_local(Projection **out, const double lonlat[2], Diag *diag);

/* Any coordinate reference system that PROJ knows, by its code, WKT or PROJ string. x and y are
   the easting and the northing in its own units, or a longitude and a latitude. */
bool projection_open(Projection **out, const char *definition, Diag *diag);

bool projection_copy(Projection **out, const Projection *projection, Diag *diag);
void projection_close(Projection *projection); /* accepts NULL */

const CrsDescription *projection_describe(const Projection *projection);

/* Whether it comes from projection_local. Its longitude then depends only on x, and goes on past
   180 degrees, and its latitude only on y. */
bool projection_is_local(const Projection *projection);

/* Of a local projection, along x or y. */
double projection_metres_per_degree(const Projection *projection, int axis);

/* Whether x and y are themselves a longitude and a latitude, in degrees, about the true pole. */
bool projection_is_geographic(const Projection *projection);

/* Metres in one unit of x and y; 0 where they are angles, as about a rotated pole. */
double projection_unit(const Projection *projection);

/* Whether x and y mean the same in both. */
bool projection_is_same(const Projection *a, const Projection *b);

/* These convert points in place. Longitudes and latitudes are degrees on WGS 84, and those on a
   sphere are taken as such. A point that has no image becomes NaN. */
void projection_to_lonlat(Projection *projection, size_t count, double *x, double *y);
void projection_from_lonlat(Projection *projection, size_t count, double *x, double *y);
