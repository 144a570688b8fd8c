/* recorder.h: owns a run's outputs, its checkpoints and the writer's thread. */
#pragma once

#include "sim/checkpoint/resume.h"

/* If the run writes nothing, it has no outputs and the functions write nothing. A zeroed Recorder
   is in that state. */
typedef struct {
    Simulation *simulation;
    Writer *writer;
    LIST(Output *) outputs; /* in the model's order */
    RecordsWriter checkpoint_file;
    uint64_t script_hash;
    bool has_checkpoint;
    int64_t saved_step, saved_lamport_time; /* of the last checkpoint */
    double flushed_at, saved_at;            /* by the wall clock */
} Recorder;

/* `script_hash` is the hash of the command file, or 0. On failure too, the caller calls
   recorder_close. */
bool recorder_open(Recorder *out, Simulation *simulation, const ResumePoint *resume_point,
                   uint64_t script_hash, Diag *diag);

/* The first step after `step` at which any output has a frame due; INT64_MAX if there is none. */
int64_t recorder_next_frame(const Recorder *recorder, int64_t step);

/* Call these between steps. recorder_due_frames is for the steps since `step`, and recorder_frame
   adds a frame to every output. recorder_record computes the telemetry, and adds a row and a frame.
 */
bool recorder_due_frames(Recorder *recorder, int64_t step, Diag *diag);
bool recorder_frame(Recorder *recorder, Diag *diag);
bool recorder_record(Recorder *recorder, Diag *diag);
bool recorder_log(Recorder *recorder, const char *command, int64_t time, int controller,
                  Diag *diag);
bool recorder_save(Recorder *recorder, CommandState command_state, Diag *diag);

/* recorder_flush_if_due flushes about once a second. recorder_drain flushes at once, and waits
   until all is written. */
bool recorder_flush_if_due(Recorder *recorder, Diag *diag);
bool recorder_drain(Recorder *recorder, Diag *diag);

/* Whether checkpoint_minutes have passed since the last checkpoint, or the start. */
bool recorder_is_save_due(const Recorder *recorder);

/* Adds the final fingerprints and syncs the output. Call it before the output is marked
   complete. */
bool recorder_finish(Recorder *recorder, Diag *diag);

bool recorder_close(Recorder *recorder, WaftStatus status, const char *reason, Diag *diag);
