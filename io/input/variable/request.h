/* request.h: which map to read, and the grid and time span to interpolate it to. */
#pragma once

#include "io/geo/projection.h"
#include "io/text/calendar.h"
#include "io/util/byte_cache.h"
#include "io/util/diag.h"

#include <stddef.h>

enum { MAX_COMPONENTS = 3 };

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

/* How a cell's value comes from the file's points. */
typedef enum { BETWEEN_AUTO, BETWEEN_LINEAR, BETWEEN_MEAN, BETWEEN_NEAREST } Between;

/* What a vector's components run along: east and north, or the file's own axes. */
typedef enum { ALONG_AUTO, ALONG_EARTH, ALONG_FILE } VectorAxes;

typedef struct {
    const char *path;     /* with *, ? or [ ]: files to join along time */
    const char *variable; /* "U, V" for a vector; NULL where the file has just one candidate */
    const char *units;    /* to convert the values to; NULL: those of the first file */
    const GriddedSelect *selects;
    size_t select_count;
    Between between;
    VectorAxes along;
    bool is_above_ground; /* z counts from the ground of levels that follow it */
    int axes;
    int cells[3];
    int first[3], local_cells[3];     /* the subdomain, which may wrap; 0 cells: all */
    int halo_below[3], halo_above[3]; /* cells at its ends that other ranks own */
    double origin[3], spacing[3];     /* the origin is the low corner */
    bool splits_cells;            /* the cells are halves of those that the file was chosen for */
    const Projection *projection; /* of the grid, by `lonlat` or `crs`; or NULL */
    bool has_start;
    DateTime start;               /* in the calendar of the file */
    double duration;              /* the times must cover 0 to this */
    double repeat;                /* the period of the times; or 0 */
    bool repeats_yearly;          /* `repeat = year` */
    GriddedFill missing, outside; /* for cells in gaps, and for cells beyond the file */
    bool single;                  /* the cells are floats, else doubles */
    Place file_place, variable_place;
    ByteCache *cache;   /* borrowed, or NULL: keeps the regridded slices */
    uint64_t cache_key; /* differs for requests, or files, that may give other cells */
} GriddedRequest;

/* Whether the model is known to be in metres and seconds. */
static inline bool request_is_si(const GriddedRequest *request) {
    return request->projection || request->has_start;
}

/* The index in the whole grid of the `i`th local cell. */
static inline int request_cell(const GriddedRequest *request, int axis, int i) {
    return (request->first[axis] + i + request->cells[axis]) % request->cells[axis];
}

/* Whether a local cell is this rank's own. */
static inline bool request_owns(const GriddedRequest *request, const int cell[3]) {
    for (int axis = 0; axis < 3; axis++)
        if (cell[axis] < request->halo_below[axis] ||
            cell[axis] >= request->local_cells[axis] - request->halo_above[axis])
            return false;
    return true;
}

/* The coordinate of a position, which is in cells from the grid's low corner. */
static inline double request_coordinate(const GriddedRequest *request, int axis, double position) {
    return request->origin[axis] + position * request->spacing[axis];
}

/* Splitting the cells moves the outermost centres outwards, perhaps past the file's last point.
   They then read where the whole cell did, which this gives as a position. */
static inline double request_unsplit_centre(const GriddedRequest *request, int axis, int cell) {
    int last = request->cells[axis] - 1;
    if (!request->splits_cells || last == 0 || (cell > 0 && cell < last)) return cell + 0.5;
    return cell ? last : 1;
}
