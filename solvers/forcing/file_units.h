/* file_units.h: checks that input files agree on units where the model's own are unknown. */
#pragma once

#include "io/csv/csv.h"
#include "solvers/grid/model_builder.h"

/* With `start`, `lonlat` or `crs`, the model is in seconds and metres, and files are converted. */
bool file_units_are_converted(const ModelBuilder *builder);

/* Records a file's `units` attribute, and refuses it if it is not converted and differs from an
   earlier file's. Units that are NULL, empty or "1" agree with any. Copies what it keeps. */
bool file_units_agree(ModelBuilder *builder, FileDimension dimension, const char *units,
                      const char *file, Place place);

/* As csv_copy_column, and in metres if files are converted and the column's units are a length. */
bool file_units_copy_lengths(const ModelBuilder *builder, const Csv *csv, int column,
                             double *values, Diag *diag);
