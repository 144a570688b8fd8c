/* footprint.h: the points of a file's level that one column of the grid reads, and their
   weights. */
#pragma once

#include "io/input/placement/taps.h"

/* Its taps may point into it, so it must not move. */
typedef struct {
    FileTaps taps[2];
    double area; /* the sum of all weights, with what lies beyond the file */
    /* A quadrilateral weights each point by the area that it shares with the point's cell. Its taps
       then only bound it. */
    bool is_quadrilateral;
    double corners[4][2], orientation;
    double weights[2][2];
} ColumnFootprint;

void footprint_at(ColumnFootprint *out, const FileRange ranges[2], const double index[2],
                  Between between);

/* Needs the corners, as fractional indices. Where they do not outline the column, as across the
   fold of a tripolar grid, the weights are linear. */
void footprint_outline(ColumnFootprint *footprint, const FileRange ranges[2],
                       const double centre[2]);

/* The weights of a quadrilateral's taps along x, in one row of the file. */
void footprint_row(double *weights, const ColumnFootprint *footprint, ptrdiff_t row);
