/* curvilinear.h: a grid that gives the position of each point, and the search for a place in it. */
#pragma once

#include "io/input/placement/taps.h"
#include "io/input/placement/vector3.h"
#include "io/input/variable/source_file.h"

typedef struct {
    Vector3 low, high;
} BoundingBox;

/* A zeroed Curvilinear is safe to free. Longitudes and latitudes are kept as points of the unit
   sphere, where the date line and the poles are no special cases. */
typedef struct {
    int length[2];
    bool is_degrees;
    bool wraps;         /* its last column is followed by its first */
    Vector3 *points;    /* NaN where the file gives none */
    BoundingBox *boxes; /* a binary tree over the cells: node n has the children 2n and 2n + 1 */
} Curvilinear;

/* Reads the layout's positions. The caller calls curvilinear_free, even after a failure. */
bool curvilinear_read(Curvilinear *out, SourceFile *source, Diag *diag);
void curvilinear_free(Curvilinear *grid);

/* Where the last row folds back on itself, as in a tripolar grid, makes it cover the strip between
   its halves. */
void curvilinear_cover_fold(const Curvilinear *grid, FileRange *rows);

/* Refuses a file whose positions differ from those of the file named `first`. */
bool curvilinear_check_same(const Curvilinear *grid, SourceFile *source, const char *first,
                            Diag *diag);

/* The point at a fractional index, by bilinear interpolation. */
Vector3 curvilinear_point(const Curvilinear *grid, const double index[2]);

/* The inverse. Beyond the grid the index is extrapolated, or NaN. It depends on no earlier search,
   so every rank finds the same. */
void curvilinear_locate(const Curvilinear *grid, Vector3 target, double index[2]);
