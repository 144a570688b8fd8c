/* gridded.h: a map (gridded input data) from files, regridded to the model's cells. */
#pragma once

#include "io/input/timeline/timeline.h"

#include <stddef.h>
#include <stdint.h>

typedef struct Gridded Gridded;

/* Reads only coordinates and times, and allocates nothing of the grid's size. Copies the whole
   request, except its projection and the fills' `data`. On success the caller calls gridded_close.
 */
bool gridded_open(Gridded **out, const GriddedRequest *request, Diag *diag);
void gridded_close(Gridded *gridded); /* accepts NULL */

typedef struct {
    int component_count; /* 1 for a scalar */
    const char *units;   /* of the values; "" if unknown */
    const char *file;    /* the first */
    bool is_in_degrees;  /* the grid's x and y are the file's longitude and latitude */
    bool is_profile;     /* from a table */
    bool fills_gaps;     /* by `missing`, or with 0 between polygons */
    double turn; /* about the largest angle, in degrees, by which a vector would be turned */
    char axis_units[3][32]; /* of the file's lengths along each axis; "" if there are none */
} GriddedInfo;

const GriddedInfo *gridded_info(const Gridded *gridded);

/* Counts all time slices in the files, including those outside the run. 1: the map is steady. */
size_t gridded_slice_count(const Gridded *gridded);

const Timeline *gridded_timeline(const Gridded *gridded);

/* Model time, rising strictly. */
double gridded_slice_time(const Gridded *gridded, size_t slice);

/* The first that the run uses. */
size_t gridded_first_slice(const Gridded *gridded);

/* Refuses a gap in an owned cell: at once, in about the first 512 MB that the run reads, and later
   in each slice as it is read. `excused` is NULL, or marks the local cells that may lie in gaps. It
   is borrowed until gridded_close. */
bool gridded_refuse_gaps(Gridded *gridded, const bool *excused, Diag *diag);

/* Finds whether the owned cells read the same values in all slices that the run uses. */
bool gridded_is_constant(Gridded *gridded, bool *is_constant, Diag *diag);

/* A layer is a component, or this, which is 1 in the cells that lie in a gap, and else 0. */
enum { GAP_LAYER = MAX_COMPONENTS };

/* Returns every local cell of a layer, x fastest, or NULL on failure. The cells are valid until the
   next read or release. The next slice is then prefetched, if the run needs it. */
const void *gridded_read(Gridded *gridded, size_t slice, int layer, Diag *diag);

/* How many slices a run has used by this time. */
size_t gridded_count_used(const Gridded *gridded, double time);

/* Gives the file of the nth slice that a run uses, and a hash of the slice's time and of the values
   that the owned cells read. The hashes of all subdomains add up to that of the whole grid. The
   hash of a slice that has been read is cached. */
bool gridded_hash(Gridded *gridded, size_t nth, const char **file, uint64_t *hash, Diag *diag);

/* Frees the buffers and closes the file. A later read restores them. */
void gridded_release(Gridded *gridded);
