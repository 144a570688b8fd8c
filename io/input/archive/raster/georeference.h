/* georeference.h: gives a raster the CF coordinates that its geotransform and its projection
   imply. Its dimensions are y, from the top row down, and x. */
#pragma once

#include "io/geo/decoders.h"
#include "io/input/archive/archive.h"

/* A zeroed Georeference is safe to free. */
typedef struct {
    size_t width, height;
    double transform[6];    /* as in RasterInfo */
    FileCrs crs;            /* owned */
    Projection *projection; /* owned; set where the coordinates are 2D arrays */
} Georeference;

/* Adds the coordinates, and links to them the arrays that the archive already has. */
bool georeference_add(Georeference *georeference, Archive *archive, Diag *diag);

/* Whether the array is a 2D coordinate, which georeference_read computes. */
bool georeference_owns(const Georeference *georeference, const ArchiveArray *array);
bool georeference_read(Georeference *georeference, const ArchiveArray *array, const size_t *start,
                       const size_t *count, double *values, Diag *diag);

void georeference_free(Georeference *georeference);
