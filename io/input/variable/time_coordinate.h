/* time_coordinate.h: finds, among a file's arrays, those that give a variable's times. */
#pragma once

#include "io/input/variable/source_file.h"

/* Points into the file's Archive. The time of a forecast is `array` plus `step`. */
typedef struct {
    const ArchiveArray *array; /* numbers, text, or IOAPI's TFLAG; NULL if there is no time */
    const ArchiveArray *step;  /* or NULL */
} TimeCoordinate;

/* Assigns to time the first unused dimension for which the file has times, if there is one. */
void time_coordinate_assign(SourceFile *source, const GriddedRequest *request, bool *is_used);

/* The times along the dimension `d`, or with NO_DIMENSION the variable's one time. */
TimeCoordinate time_coordinate_find(const SourceFile *source, int d, const GriddedRequest *request);

/* The variable's dimension that is the array's `k`th, or NO_DIMENSION. */
int time_coordinate_dimension(const SourceFile *source, const ArchiveArray *array, int k);

bool time_coordinate_is_ioapi(const ArchiveArray *array);

/* Whether it numbers the months of a climatology, as xarray's groupby leaves them. */
bool time_coordinate_is_month(const ArchiveArray *array);
