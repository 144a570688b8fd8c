/* time_coordinate.h: finds, among a file's arrays, those that give a variable's times. */
#pragma once

#include "io/input/variable/variable.h"

/* Points into the file's Archive. The time of a forecast is `array` plus `step`. */
typedef struct {
    const ArchiveArray *array; /* numbers, text, or IOAPI's TFLAG; NULL if there is no time */
    const ArchiveArray *step;  /* or NULL */
} TimeCoordinate;

/* The first unused dimension for which the file has times, or NO_DIMENSION. */
int time_coordinate_choose(const SourceVariable *variable, const Archive *archive,
                           const bool *is_used, const GriddedRequest *request);

/* The times along the dimension `d`, or with NO_DIMENSION the variable's one time. */
TimeCoordinate time_coordinate_find(const SourceVariable *variable, const Archive *archive, int d,
                                    const GriddedRequest *request);

/* The variable's dimension that is the array's `k`th, or NO_DIMENSION. */
int time_coordinate_dimension(const SourceVariable *variable, const ArchiveArray *array, int k);

bool time_coordinate_is_ioapi(const ArchiveArray *array);

/* Whether it numbers the months of a climatology, as xarray's groupby leaves them. */
bool time_coordinate_is_month(const ArchiveArray *array);
