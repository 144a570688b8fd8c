/* output_internal.h: what output.c, frames.c and table_rows.c share. In each, the post_* functions
   queue write jobs on the model's thread, and the store_* functions execute them on the writer's.
   The dataset keeps its failures for the next flush. */
#pragma once

#include "sim/output/extent.h"
#include "sim/output/writer.h"
#include "sim/simulation/simulation.h"

typedef struct Output {
    Simulation *simulation;
    const Model *model;         /* the simulation's first model, which a rebuild does not free */
    size_t index;               /* among the model's outputs */
    const OutputConfig *config; /* of `model` */
    Writer *writer;
    OutputLayout layout;
    Projection *projection; /* a copy of the grid's, for the writer's thread; or NULL */

    OutputExtent extent; /* including what is posted or buffered */
    size_t buffered_rows;
    double *row_buffer; /* a column of BUFFERED_ROWS for each metric, and one for the time */
    LIST(char) log_buffer;
    int64_t *table_rows; /* posted: for each set of receptors, and then for each kind's fates */

    /* The rest belongs to the writer's thread. */
    Dataset *dataset; /* NULL except on the first rank */
    size_t *kind_rows;
    double flushed_at;
} Output;

/* The header of a write job's payload. */
typedef struct {
    size_t index;        /* of a variable, a kind or a table */
    size_t first, count; /* frames or rows */
    double time;
} PayloadHeader;

/* Reserves a payload, and returns the `bytes` after its header. */
void *output_reserve(Output *output, PayloadHeader header, size_t bytes, Diag *diag);
bool output_post_header(Output *output, PayloadHeader header, WriteFunction *function, Diag *diag);

/* The telemetry and the log that are buffered. */
bool output_post_buffered(Output *output, Diag *diag);

WriteFunction output_store_flush;

/* Drops the rows that the model has not collected. */
void output_truncate_tables(Output *output);
