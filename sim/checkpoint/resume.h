/* resume.h: decides where a run starts, from --force, --resume and the files of an earlier run. */
#pragma once

#include "io/files/lock.h"
#include "sim/checkpoint/checkpoint.h"

/* How one of the model's outputs is opened. */
typedef struct {
    FileLock lock;
    DatasetOpenMode opening;
    char *aside; /* the path to move an unfinished output to, if it has no checkpoint; or NULL */
    OutputExtent kept; /* for DATASET_CONTINUE: how much of it is kept */
    int64_t *kind_rows;
} OutputStart;

/* A zeroed ResumePoint is safe to free. */
typedef struct {
    OutputStart *outputs; /* in the model's order */
    size_t output_count;

    bool continues; /* from the checkpoint; this group is then set */
    Checkpoint checkpoint;
    int64_t row_spacing;       /* the steps between the last two rows of telemetry, or 0 */
    Fingerprints fingerprints; /* verified against the input files */

    bool finished; /* the output is already complete, and this group holds its results */
    int64_t steps;
    uint64_t digest;
    double *telemetry;
    char *inputs;         /* the fingerprints, as text; NULL in format 1, which has none */
    uint64_t script_hash; /* of the command file, or 0 */
} ResumePoint;

/* Refuses an output path if the output, its checkpoint or its lock would overwrite one of
   `files`. */
bool resume_check_overwrite(const FileSet *files, const char *output, Diag *diag);

/* Changes nothing on the disk, except to take the locks. For a resumed run, it sets the model's
   default telemetry_every to the spacing of the existing rows. On failure too, the caller calls
   resume_free. */
bool resume_find(ResumePoint *out, Model *model, const Options *options, Diag *diag);
void resume_free(ResumePoint *resume_point);
