/* output_rows.h: reads an output's variables of one dimension: times, telemetry and agents. */
#pragma once

#include "io/output/dataset_reader.h"

/* An open output, and its name for messages. */
typedef struct {
    DatasetReader *reader;
    const char *path;
} OutputSource;

/* Reads rows of the variable NAME, or PREFIX_NAME, as doubles. */
bool output_rows_read(OutputSource source, const char *prefix, const char *name, size_t first,
                      size_t count, double *out, Diag *diag);
bool output_rows_read_ids(OutputSource source, const char *kind, size_t first, size_t count,
                          int64_t *out, Diag *diag);

/* For a variable that is absent or has another shape. Returns false. */
bool output_rows_refuse_change(OutputSource source, const char *name, Diag *diag);
