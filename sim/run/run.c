/* run.c: starts the steps in batches. Between batches come, in this order: a frame that is due,
   timed commands, a checkpoint that is due, and other commands. */
#include "sim/run/run.h"

#include "io/util/minmax.h"
#include "sim/checkpoint/halo_growth.h"
#include "sim/simulation/tables.h"
#include "sim/steer/command_loop.h"
#include "sim/steer/set_parameter.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const double BATCH_SECONDS = 0.1, STEERED_BATCH_SECONDS = 0.004, PROGRESS_SECONDS = 0.08;

static bool restore(Run *run, ResumePoint *resume_point, Diag *diag) {
    const Checkpoint *checkpoint = &resume_point->checkpoint;
    fingerprints_free(&run->simulation->fingerprints);
    run->simulation->fingerprints = resume_point->fingerprints;
    resume_point->fingerprints = (Fingerprints){0};
    if (run->options->ranks && *checkpoint->command_state.pending)
        return diag_refuse(diag, (Place){checkpoint->path, 0},
                           "it holds commands that have yet to act, and several ranks take none; "
                           "resume it in one process");
    if (!set_parameter_restore(checkpoint, run->simulation, run->options, diag) ||
        !checkpoint_restore(checkpoint, run->simulation, diag) ||
        !simulation_wait(run->simulation, diag))
        return false;
    options_log(run->options, WAFT_NOTE, "resuming after step %" PRId64, checkpoint->step);
    if (strcmp(checkpoint->version, WAFT_VERSION) != 0)
        options_log(
            run->options, WAFT_WARNING,
            "warning: waft %s wrote the checkpoint, so the bits may differ from an unbroken run's",
            checkpoint->version);
    return true;
}

static bool widen_halo(void *data, Diag *diag) {
    const Run *run = data;
    return halo_growth_roll_back(run->simulation, run->options, &run->recorder, diag);
}

bool run_open(Run *out, Simulation *simulation, ResumePoint *resume_point,
              const CommandScript *script, const Options *options, Diag *diag) {
    Checkpoint *checkpoint = resume_point->continues ? &resume_point->checkpoint : NULL;
    CommandServer *server = &out->server;
    *out = (Run){simulation, options, .batch_steps = 1, .progress_at = wall_seconds()};
    simulation->on_halo_exceeded = widen_halo;
    simulation->halo_data = out;
    bool ok =
        (!checkpoint || restore(out, resume_point, diag)) &&
        command_server_open(server, simulation, options, &out->recorder, diag) &&
        script_schedule(script, server, checkpoint ? &checkpoint->command_state : NULL, diag) &&
        recorder_open(&out->recorder, simulation, resume_point, server->script_hash, diag);
    if (checkpoint) checkpoint_close(checkpoint);
    for (size_t i = 0; i < resume_point->output_count; i++) {
        const char *aside = resume_point->outputs[i].aside;
        if (aside && access(aside, F_OK) == 0)
            options_log(
                options, WAFT_WARNING,
                "warning: %s had no checkpoint, so the run starts again; its frames are now in %s",
                model_output(simulation->first, i)->path, aside);
    }
    ok = ok && command_server_apply_due(server, diag);
    out->steps_done = simulation->counters.step;
    server->expects_controllers = !options->control;
    return ok && (!options->control || script->text ||
                  listener_start(&out->listener, server, options->control, diag));
}

static void adapt_batch_size(Run *run, int64_t steps, double start) {
    double now = wall_seconds(), rate = (double)steps / (now - start + 1e-9);
    double seconds = run->server.controllers ? STEERED_BATCH_SECONDS : BATCH_SECONDS;
    run->batch_steps =
        (int64_t)fmax(1, fmin(rate * seconds, 4 * (double)MIN_OF(run->batch_steps, INT32_MAX)));
    if (!run->server.controllers) {
        int stride = engine_batch_steps(run->simulation->engine);
        run->batch_steps = (run->batch_steps + stride - 1) / stride * stride;
    }
    run->steps_per_second = rate;
    run->steps_done = run->simulation->counters.step;
    if (now - run->progress_at < PROGRESS_SECONDS) return;
    run->progress_at = now;
    options_show_progress(run->options, run->simulation->counters.step,
                          run->simulation->model->clock.steps);
}

static bool run_batch(Run *run, int64_t end, Diag *diag) {
    Simulation *simulation = run->simulation;
    const Model *model = simulation->first;
    if (run->server.parameter_changed) run->batch_steps = 1;
    run->server.parameter_changed = false;
    const int64_t first = simulation->counters.step,
                  frame = recorder_next_frame(&run->recorder, first),
                  checkpoint =
                      run->recorder.outputs.count
                          ? clock_next_due(&model->clock, model->output.checkpoint_every, first)
                          : INT64_MAX;
    end = MIN_OF(end, tables_step_limit(simulation));
    end = MIN_OF(MIN_OF(end, first + run->batch_steps),
                 MIN_OF(command_server_next_step(&run->server), MIN_OF(frame, checkpoint)));
    double start = wall_seconds();
    run->has_stepped = true;
    if (!simulation_advance(simulation, end, diag) || !simulation_wait(simulation, diag))
        return false;
    adapt_batch_size(run, simulation->counters.step - first, start);
    return tables_collect(simulation, diag) && recorder_due_frames(&run->recorder, first, diag) &&
           command_server_apply_due(&run->server, diag) &&
           (simulation->counters.step != checkpoint || command_server_save(&run->server, diag)) &&
           recorder_flush_if_due(&run->recorder, diag);
}

/* What the ranks must agree on between batches, since each has its own wall clock and signals. */
typedef struct {
    int64_t batch_steps;
    bool saves;
    char stopped_by[RUN_CAUSE_BYTES];
} BatchDecision;

static void combine_decisions(void *data, void *into, const void *from, size_t size) {
    (void)data, (void)size;
    BatchDecision *own = into;
    const BatchDecision *other = from;
    own->batch_steps = MIN_OF(own->batch_steps, other->batch_steps);
    own->saves |= other->saves;
    if (!*own->stopped_by) memcpy(own->stopped_by, other->stopped_by, sizeof own->stopped_by);
}

static bool agree_across_ranks(Run *run, bool *saves, Diag *diag) {
    BatchDecision decision = {run->batch_steps, .saves = *saves};
    if (run->server.stopped_by)
        snprintf(decision.stopped_by, sizeof decision.stopped_by, "%s", run->server.stopped_by);
    if (!ranks_allreduce(run->options->ranks, &decision, sizeof decision, combine_decisions, NULL,
                         diag))
        return false;
    run->batch_steps = decision.batch_steps;
    *saves = decision.saves;
    if (*decision.stopped_by)
        run->server.stopped_by = memcpy(run->cause, decision.stopped_by, sizeof run->cause);
    return true;
}

bool run_advance(Run *run, int64_t end, Diag *diag) {
    Simulation *simulation = run->simulation;
    CommandServer *server = &run->server;
    end = MIN_OF(end, simulation->model->clock.steps);
    while (simulation->counters.step < end && !simulation->counters.stopped &&
           !server->stopped_by) {
        if (!command_loop_serve(server, true, diag)) return false;
        if (server->stopped_by || server->paused) break;
        if (!run_batch(run, end, diag)) return false;
        if (!server->stopped_by) server->stopped_by = options_stop_reason(run->options);
        bool saves = recorder_is_save_due(&run->recorder) && !simulation_is_over(simulation);
        if ((run->options->ranks && !agree_across_ranks(run, &saves, diag)) ||
            (saves && !command_server_save(server, diag)))
            return false;
        if (command_server_is_past_deadline(server)) break;
    }
    /* Command lines that follow a `step` to the end of the run still get their replies. */
    return !(run->listener && server->paused && simulation_is_over(simulation)) ||
           command_loop_serve(server, true, diag);
}

/* Saves the checkpoint first, so that its extent leaves out a final frame that was not due. */
static bool finish(Run *run, Diag *diag) {
    Simulation *simulation = run->simulation;
    bool saves = !simulation_is_over(simulation) || run->recorder.has_checkpoint ||
                 isfinite(simulation->model->output.checkpoint_every);
    return (!saves || command_server_save(&run->server, diag)) &&
           recorder_record(&run->recorder, diag) && simulation_digest(simulation, diag) &&
           recorder_finish(&run->recorder, diag);
}

static void append_resume_hint(const Run *run, Diag *diag) {
    const char *path = run->simulation->first->output.checkpoint_path;
    if (path) diag_append(diag, "; --resume goes on from %s", path);
    else diag_append(diag, "; with no output, there is no checkpoint");
}

/* After a failure, flushes the output, and saves a checkpoint if the state is valid. The Diag keeps
   the first failure. */
static void save_after_failure(Run *run, Diag *diag) {
    Diag second_failure;
    Simulation *simulation = run->simulation;
    if (!run->recorder.outputs.count) return;
    /* A rank that has failed alone must not wait for the others. */
    const bool has_rows = (!run->options->ranks || simulation->failed_between_steps) &&
                          simulation->engine && tables_collect(simulation, &second_failure);
    if (!recorder_drain(&run->recorder, &second_failure) || !simulation->failed_between_steps)
        return;
    if (has_rows && command_server_save(&run->server, &second_failure) &&
        recorder_drain(&run->recorder, &second_failure))
        append_resume_hint(run, diag);
    else diag_append(diag, "; %.1000s", second_failure.message);
}

static WaftStatus finish_with_status(Run *run, bool ok, Diag *diag) {
    const Simulation *simulation = run->simulation;
    bool finishes = ok;
    ok = ok && finish(run, diag);
    if (!ok) save_after_failure(run, diag);
    bool has_begun = finishes || run->recorder.outputs.count || run->has_stepped;
    if (!ranks_agree(run->options->ranks, ok, diag))
        return diag->kind == DIAG_BAD_INPUT && !has_begun ? WAFT_BAD_INPUT : WAFT_FAILED;
    if (simulation_is_over(simulation)) return WAFT_OK;
    diag_fail(diag, "stopped by %s after step %" PRId64 " of %" PRId64,
              run->server.stopped_by ? run->server.stopped_by : "the program",
              simulation->counters.step, simulation->model->clock.steps);
    append_resume_hint(run, diag);
    return WAFT_STOPPED;
}

WaftStatus run_close(Run *run, bool ok, Diag *diag) {
    run->simulation->doorbell = NULL;
    command_server_close(&run->server);
    listener_stop(run->listener);
    run->listener = NULL;
    WaftStatus status = finish_with_status(run, ok, diag);
    const char *reason = status != WAFT_OK                   ? diag->message
                         : run->simulation->counters.stopped ? OUTPUT_STOP_WHEN
                                                             : "the run reached its end";
    Diag closing = {0};
    bool closed = recorder_close(&run->recorder, status, reason, &closing);
    bool has_failed = status == WAFT_FAILED || status == WAFT_BAD_INPUT;
    if (has_failed || ranks_agree(run->options->ranks, closed, &closing)) return status;
    *diag = closing;
    return WAFT_FAILED;
}

void run_free(Run *run) { command_server_free(&run->server); }
