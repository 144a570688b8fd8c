/* warped.h: where each local column of the grid lies in a file whose axes are not the grid's. */
#pragma once

#include "io/input/placement/locator.h"

/* Fractional indices along the file's two axes. A zeroed WarpedColumns is safe to free. */
typedef struct {
    double *centres[2]; /* x fastest */
    double *corners[2]; /* only for a mean; see warped_corners */
} WarpedColumns;

/* Refuses a grid that misses the file, or that reaches beyond it without `outside`, as far as a
   sample of the cells shows. Gives how many of the file's points a cell spans. */
bool warped_survey(double *fineness, const Locator *locator, const SourceFile *source,
                   const GriddedRequest *request, Diag *diag);

bool warped_create(WarpedColumns *out, const Locator *locator, Between between,
                   const GriddedRequest *request, Diag *diag);
void warped_free(WarpedColumns *columns);

/* The corners of a local column, in order round it. */
void warped_corners(double corners[4][2], const WarpedColumns *columns,
                    const GriddedRequest *request, int i, int j);
