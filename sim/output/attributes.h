/* attributes.h: the global attributes of an output, which say how it was made and how it ended. */
#pragma once

#include "io/output/dataset.h"
#include "sim/model/model.h"

enum { OUTPUT_FORMAT_VERSION = 2 };

/* The `status` of a finished run, and the `reason` of a run that cannot be extended. */
extern const char OUTPUT_COMPLETE[], OUTPUT_STOP_WHEN[];

/* The names of the attributes that attributes_write_fingerprints sets. */
extern const char OUTPUT_INPUTS[], OUTPUT_COMMAND_FILE[];

/* Describes the model, and marks the output as running. A failure fills the model's Diag. */
bool attributes_write_start(Dataset *dataset, Model *model, const OutputConfig *config);

/* The fingerprints of the inputs, and the hash of the command file. An empty text unsets its
   attribute. */
void attributes_write_fingerprints(Dataset *dataset, const char *inputs, const char *command_file);

/* The digest is left out if the run has failed. */
void attributes_write_end(Dataset *dataset, WaftStatus status, const char *reason, uint64_t digest);
