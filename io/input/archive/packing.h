/* packing.h: unpacks stored numbers by the CF conventions: scale, offset and missing values. */
#pragma once

#include "io/input/archive/archive.h"

typedef struct {
    double wrap; /* 2^bits, added to a negative number if the array is _Unsigned; else 0 */
    double scale, offset;
    double stored_range[2], value_range[2];
    int missing_count;
    double missing_values[4 * ATTRIBUTE_MAX_NUMBERS + 1]; /* stored numbers that mean "missing" */
} Packing;

Packing packing_of(const ArchiveArray *array);

/* Ignores the valid range, which tools leave stale when they shift a longitude. */
Packing packing_of_coordinate(const ArchiveArray *array);

/* Returns NaN for a missing value, and otherwise a finite number. */
double packing_unpack(const Packing *packing, double stored);

/* netCDF's default fill value for the array's type; NaN if there is none. */
double packing_default_fill(const ArchiveArray *array);

/* Reads and unpacks the first `count` values of an array that has one dimension, or none. */
bool packing_read_coordinate(Archive *archive, const ArchiveArray *array, size_t count,
                             double **out, Diag *diag);

/* A bound on the storage rounding error of the array's values of magnitude `size`. */
double packing_rounding(const ArchiveArray *array, double size);

/* Reads and unpacks part of the last two dimensions of a coordinate, at the first index of any
   other. `start` and `count` list the last dimension first. A missing value is NaN. */
bool packing_read_plane(double *values, Archive *archive, const ArchiveArray *array,
                        const size_t start[2], const size_t count[2], Diag *diag);
