/* recorder.c: keeps the outputs and their checkpoint consistent with each other. */
#include "sim/checkpoint/recorder.h"

#include "io/util/minmax.h"
#include "sim/checkpoint/save.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double FLUSH_SECONDS = 1;
static const char LOG_HEADING[] = "# commands\n"; /* some readers fail on an empty variable */

static bool for_each_output(Recorder *recorder, bool function(Output *, Diag *), Diag *diag) {
    bool ok = true;
    for (size_t i = 0; ok && i < recorder->outputs.count; i++)
        ok = function(recorder->outputs.at[i], diag);
    return ok;
}

static bool record_row(void *data, int64_t step, const double *values, Diag *diag) {
    const Recorder *recorder = data;
    bool ok = true;
    for (size_t i = 0; ok && i < recorder->outputs.count; i++)
        ok = output_row(recorder->outputs.at[i], step, values, diag);
    return ok;
}

static bool record_table_rows(void *data, const TableRows *rows, Diag *diag) {
    const Recorder *recorder = data;
    bool ok = true;
    for (size_t i = 0; ok && i < recorder->outputs.count; i++)
        ok = output_table_rows(recorder->outputs.at[i], rows, diag);
    return ok;
}

static bool record_line(Recorder *recorder, const char *line, Diag *diag) {
    bool ok = true;
    for (size_t i = 0; ok && i < recorder->outputs.count; i++)
        ok = output_log(recorder->outputs.at[i], line, strlen(line), diag);
    return ok;
}

static bool record_fingerprints(Recorder *recorder, Diag *diag) {
    bool ok = true;
    for (size_t i = 0; ok && i < recorder->outputs.count; i++)
        ok = output_fingerprints(recorder->outputs.at[i], recorder->script_hash, diag);
    return ok;
}

static bool open_outputs(Recorder *recorder, const ResumePoint *resume_point, Diag *diag) {
    const size_t count = model_output_count(recorder->simulation->first);
    if (!list_reserve(&recorder->outputs.at, &recorder->outputs.capacity, count, sizeof(Output *)))
        return diag_no_memory(diag);
    for (size_t i = 0; i < count; i++, recorder->outputs.count++)
        if (!output_open(&recorder->outputs.at[i], recorder->simulation, i, recorder->writer,
                         resume_point->outputs[i].opening, resume_point->outputs[i].aside, diag))
            return false;
    return true;
}

static bool truncate_outputs(Recorder *recorder, const ResumePoint *resume_point, Diag *diag) {
    bool ok = true;
    for (size_t i = 0; ok && i < recorder->outputs.count; i++)
        ok = output_truncate(recorder->outputs.at[i], resume_point->outputs[i].kept,
                             resume_point->outputs[i].kind_rows, diag);
    return ok;
}

bool recorder_open(Recorder *out, Simulation *simulation, const ResumePoint *resume_point,
                   uint64_t script_hash, Diag *diag) {
    const char *checkpoint = simulation->first->output.checkpoint_path;
    const bool continues = resume_point->continues;
    *out = (Recorder){simulation,
                      .script_hash = script_hash,
                      .has_checkpoint = continues,
                      .saved_step = simulation->counters.step,
                      .saved_lamport_time = resume_point->checkpoint.command_state.lamport_time,
                      .flushed_at = wall_seconds(),
                      .saved_at = wall_seconds()};
    if (!checkpoint) return true;
    bool writes = ranks_this_rank(model_ranks(simulation->first)) == 0;
    if (!writer_start(&out->writer, simulation->backend, diag)) return false;
    if (!writes) writer_discard_jobs(out->writer);
    if (!open_outputs(out, resume_point, diag)) return false;
    if (writes && !continues && unlink(checkpoint) != 0 && errno != ENOENT)
        return diag_fail(diag, "%s: cannot remove it: %s", checkpoint, strerror(errno));
    simulation->on_row = record_row;
    simulation->on_table = record_table_rows;
    simulation->row_data = simulation->table_data = out;
    if (continues)
        return truncate_outputs(out, resume_point, diag) && record_fingerprints(out, diag);
    return record_fingerprints(out, diag) && record_line(out, LOG_HEADING, diag) &&
           recorder_record(out, diag) && recorder_drain(out, diag);
}

static int64_t next_frame_of(const Recorder *recorder, size_t index, int64_t step) {
    const Model *model = recorder->simulation->first;
    return clock_next_due(&model->clock, model_output(model, index)->every, step);
}

int64_t recorder_next_frame(const Recorder *recorder, int64_t step) {
    int64_t next = INT64_MAX;
    for (size_t i = 0; i < recorder->outputs.count; i++)
        next = MIN_OF(next, next_frame_of(recorder, i, step));
    return next;
}

bool recorder_due_frames(Recorder *recorder, int64_t step, Diag *diag) {
    bool ok = true;
    for (size_t i = 0; ok && i < recorder->outputs.count; i++)
        ok = next_frame_of(recorder, i, step) != recorder->simulation->counters.step ||
             output_frame(recorder->outputs.at[i], diag);
    return ok;
}

bool recorder_frame(Recorder *recorder, Diag *diag) {
    return for_each_output(recorder, output_frame, diag);
}

bool recorder_record(Recorder *recorder, Diag *diag) {
    Simulation *simulation = recorder->simulation;
    return simulation_measure(simulation, diag) &&
           (!simulation->model->telemetry.count ||
            record_row(recorder, simulation->counters.step, simulation->telemetry, diag)) &&
           recorder_frame(recorder, diag);
}

bool recorder_log(Recorder *recorder, const char *command, int64_t time, int controller,
                  Diag *diag) {
    if (!recorder->outputs.count) return true;
    char line[512];
    snprintf(line, sizeof line, "at %" PRId64 " %.300s # time %" PRId64 ", controller %d\n",
             recorder->simulation->counters.step, command, time, controller);
    return record_line(recorder, line, diag);
}

/* Syncs the outputs first, since the checkpoint refers to their frames and rows. */
bool recorder_save(Recorder *recorder, CommandState command_state, Diag *diag) {
    Simulation *simulation = recorder->simulation;
    if (!recorder->outputs.count) return true;
    recorder->saved_at = wall_seconds();
    if (recorder->has_checkpoint && recorder->saved_step == simulation->counters.step &&
        command_state.lamport_time == recorder->saved_lamport_time)
        return true;
    if (!for_each_output(recorder, output_sync, diag) ||
        !checkpoint_post(&recorder->checkpoint_file, simulation, recorder->writer,
                         recorder->outputs.at, command_state, diag))
        return false;
    recorder->has_checkpoint = true;
    recorder->saved_step = simulation->counters.step;
    recorder->saved_lamport_time = command_state.lamport_time;
    return true;
}

bool recorder_flush_if_due(Recorder *recorder, Diag *diag) {
    double now = wall_seconds();
    if (now - recorder->flushed_at < FLUSH_SECONDS) return true;
    recorder->flushed_at = now;
    return for_each_output(recorder, output_flush, diag);
}

bool recorder_drain(Recorder *recorder, Diag *diag) {
    return !recorder->outputs.count ||
           (for_each_output(recorder, output_flush, diag) && writer_drain(recorder->writer, diag));
}

bool recorder_is_save_due(const Recorder *recorder) {
    return recorder->outputs.count &&
           wall_seconds() - recorder->saved_at >=
               60 * recorder->simulation->first->output.checkpoint_minutes;
}

bool recorder_finish(Recorder *recorder, Diag *diag) {
    return !recorder->outputs.count ||
           (record_fingerprints(recorder, diag) && for_each_output(recorder, output_sync, diag) &&
            writer_drain(recorder->writer, diag));
}

/* The first output is closed last, so if it says that the run is complete, all the others are. */
bool recorder_close(Recorder *recorder, WaftStatus status, const char *reason, Diag *diag) {
    bool ok = true;
    if (recorder->simulation) recorder->simulation->on_row = NULL;
    if (recorder->simulation) recorder->simulation->on_table = NULL;
    writer_stop(recorder->writer);
    records_abort(&recorder->checkpoint_file);
    for (size_t i = recorder->outputs.count; i-- > 0;)
        ok &= output_close(recorder->outputs.at[i], ok ? status : WAFT_FAILED,
                           ok ? reason : diag->message, ok ? diag : &(Diag){0});
    free(recorder->outputs.at);
    *recorder = (Recorder){0};
    return ok;
}
