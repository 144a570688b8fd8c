/* checkpoint.h: checkpoint and restart. A checkpoint holds the state of state.h as named records,
   and is independent of the back end, the number of ranks and the agents' slots. */
#pragma once

#include "io/output/records.h"
#include "sim/output/output.h"

/* Raise it when a record changes its meaning, or is new and an older waft must not ignore it. Files
   of every earlier version must still resume. */
enum { CHECKPOINT_FORMAT_VERSION = 2 };

/* The state of the command server. */
typedef struct {
    int64_t lamport_time; /* its logical clock */
    uint64_t script_hash; /* of the command file, or 0 */
    const char *pending;  /* the timed commands that are still to be applied, as text */
    const char *applied;  /* the timed commands that were applied at this step, as text */
} CommandState;

/* A zeroed Checkpoint is safe to close. */
typedef struct {
    const char *path; /* borrowed */
    Records records;
    LIST(void *) blocks; /* the memory of the records, after checkpoint_save_in_memory */
    const char *version, *scenario;
    const char *inputs; /* the inputs' fingerprints, as text; NULL in format 1, which has none */
    uint64_t input_stamp;
    int64_t step;
    CommandState command_state;
} Checkpoint;

#define CHECKPOINT_MAP_PREFIX "map/"

/* The name of the record that holds an output's extent. */
typedef struct {
    char text[LANGUAGE_MAX_NAME + sizeof "output/"];
} ExtentName;

ExtentName checkpoint_extent_name(const OutputConfig *config);

static inline void *checkpoint_counter(Simulation *simulation, const StateEntry *entry) {
    return (char *)&simulation->counters + entry->offset;
}

/* Refuses a file that is damaged or of a later format. Only the first rank verifies the checksum.
   On failure too, the caller calls checkpoint_close. */
bool checkpoint_open(Checkpoint *out, const char *path, const Ranks *ranks, Diag *diag);
void checkpoint_close(Checkpoint *checkpoint);

/* How much of an output it keeps, without last_frame_step and last_row_step. */
bool checkpoint_extent(const Checkpoint *checkpoint, const OutputConfig *config, OutputExtent *out,
                       Diag *diag);

/* Appends the stored parameter overrides, whose names point into the checkpoint. On failure too,
   the caller frees the list. */
bool checkpoint_list_overrides(const Checkpoint *checkpoint, ParameterOverrides *overrides,
                               Diag *diag);

/* Appends copies of the maps that a program has replaced during the run. */
bool checkpoint_list_maps(const Checkpoint *checkpoint, GivenMaps *maps, Diag *diag);

/* Replaces the state of a newly opened simulation of the same scenario. The caller applies the
   parameter overrides and the maps first. */
bool checkpoint_restore(const Checkpoint *checkpoint, Simulation *simulation, Diag *diag);
