/* locator.h: converts between the grid's x and y and a file's indices, whether the file is in the
   same coordinates, in degrees, in another projection, or curvilinear. */
#pragma once

#include "io/input/placement/axis.h"
#include "io/input/placement/curvilinear.h"

/* A zeroed Locator is safe to free. */
typedef struct {
    bool is_aligned; /* the file's index along each axis depends on only that axis of the grid */
    bool is_degrees; /* the file is placed by longitude and latitude */
    FileRange ranges[2];
    SourceAxis axes[2];      /* unless it is curvilinear */
    Curvilinear curvilinear; /* if it has points */
    double shift[2];         /* as in its Layout */
    double scale;            /* of the grid's coordinates to its positions, if those are lengths */
    Projection *grid, *file; /* owned, or NULL */
} Locator;

/* The caller calls locator_free, even after a failure. */
bool locator_open(Locator *out, SourceFile *source, const GriddedRequest *request, Diag *diag);
void locator_free(Locator *locator);

bool locator_check_same(const Locator *locator, SourceFile *source, const GriddedRequest *request,
                        const char *first, Diag *diag);

/* Replaces coordinates of the grid with fractional indices of the file, or with NaN. */
void locator_find(const Locator *locator, size_t count, double *x, double *y);

/* Whether the file's columns are meridians that crowd together there, and the grid's are not. */
bool locator_is_near_pole(const Locator *locator, const double index[2]);

/* The place of an index, and that of the grid's coordinates: on the sphere if `is_degrees`. */
Vector3 locator_file_point(const Locator *locator, const double index[2]);
Vector3 locator_grid_point(const Locator *locator, double x, double y);
