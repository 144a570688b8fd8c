/* request.h: which map to read, and the grid and time span to interpolate it to. */
#pragma once

#include "io/geo/projection.h"
#include "io/util/diag.h"

#include <stddef.h>

/* `select.DIMENSION = value`: a coordinate's value, or an index from 0 where there is none. */
typedef struct {
    const char *dimension;
    double value;
    Place place;
} GriddedSelect;

/* Gives the value at a position, in the model's coordinates, for which the file has no data. It may
   be called on a background thread until gridded_release or gridded_close, but never
   concurrently. */
typedef struct {
    double (*at)(void *data, const double position[3]); /* NULL: not given */
    void *data;
} GriddedFill;

typedef struct {
    const char *path;     /* with *, ? or [ ]: files to join along time */
    const char *variable; /* NULL for a PNG, or where the file has just one candidate */
    const GriddedSelect *selects;
    size_t select_count;
    int axes;
    int cells[3];
    int first[3], local_cells[3];     /* the subdomain, which may wrap; 0 cells: all */
    int halo_below[3], halo_above[3]; /* cells at its ends that other ranks own */
    double origin[3], spacing[3];     /* the origin is the low corner */
    bool splits_cells; /* the cells are halves of those that the file was chosen for */
    bool has_lonlat;
    double lonlat[2];             /* degrees, where x = y = 0 */
    const Projection *projection; /* of the grid, by `lonlat` or `crs`; or NULL */
    bool has_start;
    double start;                 /* seconds since 1970, from which the file's dates count */
    double duration;              /* the times must cover 0 to this */
    GriddedFill missing, outside; /* for missing values, and for cells beyond the file */
    bool single;                  /* the cells are floats, else doubles */
    Place file_place, variable_place;
} GriddedRequest;
