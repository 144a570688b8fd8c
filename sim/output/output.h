/* output.h: writes a run's frames, telemetry, tables and command log, in the layout of
 * output_layout.h. */
#pragma once

#include "io/output/dataset_reader.h"
#include "sim/output/attributes.h"
#include "sim/output/extent.h"
#include "sim/output/writer.h"
#include "sim/simulation/simulation.h"

typedef struct Output Output;

/* `index` is as for model_output. A new output appears under its final name with its first frame;
   `aside` is as in DatasetOptions. On success the caller stops the writer, and then calls
   output_close. */
bool output_open(Output **out, Simulation *simulation, size_t index, Writer *writer,
                 DatasetOpenMode opening, const char *aside, Diag *diag);

/* After opening with DATASET_CONTINUE: drops what lies beyond `kept`, and beyond `kind_rows` for
   each kind. Tables keep the rows that the simulation has collected. */
bool output_truncate(Output *output, OutputExtent kept, const int64_t *kind_rows, Diag *diag);
OutputExtent output_extent(const Output *output);

/* These only post write jobs, whose data is certain to reach the file with the next flush or sync.
   A step gets at most one frame and one row. */
bool output_frame(Output *output, Diag *diag);
bool output_row(Output *output, int64_t step, const double *values, Diag *diag);
bool output_table_rows(Output *output, const TableRows *rows, Diag *diag);   /* if it has them */
bool output_log(Output *output, const char *line, size_t bytes, Diag *diag); /* of commands */
bool output_flush(Output *output, Diag *diag);
bool output_sync(Output *output, Diag *diag);

/* Posts the inputs' fingerprints so far, and the hash of the command file or 0. */
bool output_fingerprints(Output *output, uint64_t script_hash, Diag *diag);

/* Records the status and, unless the run has failed, the simulation's digest. */
bool output_close(Output *output, WaftStatus status, const char *reason, Diag *diag);

/* The name of the variable that holds an output's command log, or "". */
const char *output_log_name(DatasetReader *reader);
