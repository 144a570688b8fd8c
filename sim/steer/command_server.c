/* command_server.c: orders commands, applies and logs them, and sends the replies. */
#include "sim/steer/command_server.h"

#include "io/util/minmax.h"
#include "sim/steer/edit_agents.h"
#include "sim/steer/edit_field.h"
#include "sim/steer/set_parameter.h"
#include "solvers/compiler/expr/parameter.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

bool command_server_open(CommandServer *out, Simulation *simulation, const Options *options,
                         Recorder *recorder, Diag *diag) {
    *out = (CommandServer){simulation, options, recorder, .pause_step = INT64_MAX};
    return ring_create(&out->ring, simulation->backend, simulation->first, diag);
}

void command_server_free(CommandServer *server) {
    ring_free(server->ring);
    timed_commands_free(&server->pending);
    timed_commands_free(&server->applied);
    free(server->replay_filter.at);
    free(server->last_writers.entries);
    free(server->batch.at);
}

/* Replies */

static WaftReply make_reply(const CommandServer *server, CommandStamp stamp, WaftOutcome outcome) {
    return (WaftReply){outcome, .step = server->simulation->counters.step, .time = stamp.time};
}

static void send_reply(CommandServer *server, CommandStamp stamp, const char *text,
                       const WaftReply *reply) {
    const Options *options = server->options;
    if (stamp.ticket != NO_TICKET) ring_reply(server->ring, stamp.ticket, reply);
    if (options->on_reply) options->on_reply(options->reply_data, stamp.controller, text, reply);
    if (stamp.controller == MAIN_CONTROLLER && reply->outcome != WAFT_APPLIED &&
        (options->control || options->replay))
        options_log(options, WAFT_WARNING, "warning: at %" PRId64 " %s: %s", reply->step,
                    *text ? text : "set", reply->why);
}

static WaftReply refused_reply(const CommandServer *server, CommandStamp stamp, const char *why) {
    WaftReply reply = make_reply(server, stamp, WAFT_REFUSED);
    snprintf(reply.why, sizeof reply.why, "%.*s", (int)sizeof reply.why - 1, why);
    return reply;
}

static WaftReply superseded_reply(const CommandServer *server, CommandStamp loser,
                                  CommandStamp winner) {
    WaftReply reply = make_reply(server, loser, WAFT_SUPERSEDED);
    snprintf(reply.why, sizeof reply.why, "controller %d has set the same at time %" PRId64,
             winner.controller, winner.time);
    return reply;
}

static void reply_to_step_command(CommandServer *server) {
    WaftReply reply = make_reply(server, server->step_stamp, WAFT_APPLIED);
    if (server->step_pending) send_reply(server, server->step_stamp, "step", &reply);
    server->step_pending = false;
}

/* Applying */

bool command_server_save(CommandServer *server, Diag *diag) {
    char *pending = timed_commands_format(&server->pending),
         *applied = timed_commands_format(&server->applied);
    bool ok =
        ((pending && applied) || diag_no_memory(diag)) &&
        recorder_save(server->recorder,
                      (CommandState){server->lamport_time, server->script_hash, pending, applied},
                      diag);
    free(pending);
    free(applied);
    return ok;
}

static void set_pause_step(CommandServer *server, int64_t step) {
    reply_to_step_command(server);
    server->pause_step = step;
    server->paused = step <= server->simulation->counters.step;
}

/* A density's weight may read the global. */
static bool edit_global(Simulation *simulation, const Command *command, double *value, Diag *diag) {
    if (!simulation_wait(simulation, diag)) return false;
    Model *model = simulation->model;
    const Metric *metric = &model->telemetry.metrics[command->target.index];
    *value = command->value;
    if (command->verb == VERB_ADD) *value += graph_number(model->builder.graph, metric->global);
    if (!isfinite(*value))
        return diag_refuse(diag, NOWHERE, "%s would not be finite", metric->name);
    graph_set(model->builder.graph, metric->global, (Value){.number = *value});
    return simulation_run_routine(simulation, model->densities, diag) &&
           simulation_wait(simulation, diag);
}

static bool execute_on_target(CommandServer *server, const Command *command, WaftReply *reply,
                              Diag *diag) {
    Simulation *simulation = server->simulation;
    const Language *language = &simulation->model->builder.language;
    int index = command->target.index;
    switch (command->target.kind) {
    case TARGET_CELL_ARRAY: return edit_field_apply(simulation, command, &reply->value, diag);
    case TARGET_AGENTS: return edit_agents_apply(simulation, command, reply, diag);
    case TARGET_TELEMETRY:
        if (command->verb != VERB_PROBE)
            return edit_global(simulation, command, &reply->value, diag);
        if (!simulation_measure(simulation, diag)) return false;
        reply->value = simulation->telemetry[index];
        return true;
    default:
        reply->value = command->verb == VERB_SET
                           ? command->value
                           : parameter_number(language, language->names.symbols.at[index]);
        server->parameter_changed |= command->verb == VERB_SET;
        return command->verb != VERB_SET ||
               set_parameter_apply(simulation, server->options, server->recorder->writer, index,
                                   command->value, diag);
    }
}

static bool check_writable(const CommandServer *server, Verb verb, Diag *diag) {
    if (!server->recorder->outputs.count)
        return diag_refuse(diag, NOWHERE, "the run has no output");
    const Output *output = server->recorder->outputs.at[0];
    return verb != VERB_FRAME ||
           output_extent(output).last_frame_step != server->simulation->counters.step ||
           diag_refuse(diag, NOWHERE, "this step has its frame already");
}

static bool execute(CommandServer *server, const Command *command, WaftReply *reply, Diag *diag) {
    int64_t step = server->simulation->counters.step;
    switch (command->verb) {
    case VERB_PAUSE: set_pause_step(server, step); return true;
    case VERB_STEP: set_pause_step(server, step + (int64_t)command->value); return true;
    case VERB_GO: set_pause_step(server, INT64_MAX); return true;
    case VERB_STOP: server->stopped_by = "a command"; return true;
    case VERB_FRAME:
    case VERB_CHECKPOINT: return check_writable(server, command->verb, diag);
    default: return execute_on_target(server, command, reply, diag);
    }
}

/* The frame or checkpoint is written after the command is logged, and is on disk before the
   reply. */
static bool write_frame_or_checkpoint(CommandServer *server, Verb verb, Diag *diag) {
    if (verb != VERB_FRAME && verb != VERB_CHECKPOINT) return true;
    return (verb == VERB_FRAME ? recorder_frame(server->recorder, diag)
                               : command_server_save(server, diag)) &&
           recorder_drain(server->recorder, diag);
}

/* Notifies the previous writer that it is superseded, unless it is the same controller. */
static void record_last_write(CommandServer *server, LastWrite *last_write, CommandStamp stamp) {
    CommandStamp loser = last_write->writer;
    last_write->writer = stamp;
    if (loser.time == COMMAND_NONE || loser.controller == stamp.controller) return;
    WaftReply reply = superseded_reply(server, loser, stamp);
    send_reply(server, loser, "", &reply);
}

/* Leaves *last_write NULL for any command but `set`. */
static bool find_last_write(CommandServer *server, const Command *command, LastWrite **last_write,
                            Diag *diag) {
    *last_write = command->verb == VERB_SET
                      ? last_writer_find(&server->last_writers, server->simulation->counters.step,
                                         target_hash(&command->target))
                      : NULL;
    return *last_write || command->verb != VERB_SET || diag_no_memory(diag);
}

/* With `is_required`, a refusal fails the run. */
static bool apply(CommandServer *server, const Command *command, CommandStamp stamp,
                  bool is_required, WaftReply *reply, Diag *diag) {
    LastWrite *last_write = NULL;
    Diag error;
    if (!find_last_write(server, command, &last_write, diag)) return false;
    *reply = make_reply(server, stamp, WAFT_APPLIED);
    if (last_write && stamp_is_before(stamp, last_write->writer))
        *reply = superseded_reply(server, stamp, last_write->writer);
    else if (!execute(server, command, reply, &error)) {
        if (error.kind != DIAG_BAD_INPUT) return *diag = error, false;
        *reply = refused_reply(server, stamp, error.message);
        if (is_required)
            return diag_fail(diag, "'at %" PRId64 " %s' is refused: %.1500s", reply->step,
                             command->text, error.message);
    } else {
        if (last_write) record_last_write(server, last_write, stamp);
        if (!recorder_log(server->recorder, command->text, stamp.time, stamp.controller, diag) ||
            !write_frame_or_checkpoint(server, command->verb, diag))
            return false;
    }
    if (command->verb != VERB_STEP || server->paused)
        send_reply(server, stamp, command->text, reply);
    else server->step_stamp = stamp, server->step_pending = true;
    return true;
}

/* The last frame must agree with the digest, so an edit after the last step stays pending, in case
   the run is extended. */
static bool is_edit_after_end(const CommandServer *server, const Command *command) {
    return command->verb <= VERB_REMOVE && simulation_is_over(server->simulation);
}

static bool apply_timed(CommandServer *server, const Command *command, CommandStamp stamp,
                        WaftReply *reply, Diag *diag) {
    return timed_commands_add(&server->applied, server->simulation->counters.step, stamp, false,
                              command->text, diag) &&
           apply(server, command, stamp, false, reply, diag);
}

/* Skipping a refused edit from a script would silently change the results, since nobody reads the
   reply. So the run fails with the edit still pending, and can resume with a corrected script. */
static bool apply_scripted_edit(CommandServer *server, const Command *command, TimedCommand due,
                                Diag *diag) {
    WaftReply reply = {0};
    if (apply(server, command, due.stamp, true, &reply, diag))
        return timed_commands_add(&server->applied, server->simulation->counters.step, due.stamp,
                                  false, command->text, diag);
    server->simulation->failed_between_steps =
        reply.outcome == WAFT_REFUSED &&
        timed_commands_add(&server->pending, due.step, due.stamp, true, due.text, diag);
    return false;
}

CommandStamp command_server_stamp(CommandServer *server, const Command *command, uint64_t ticket) {
    server->lamport_time = MAX_OF(command->time, server->lamport_time) + 1;
    return (CommandStamp){command->time == COMMAND_NONE ? server->lamport_time : command->time,
                          command->controller, ticket};
}

/* Does not advance the Lamport clock: the output logs those times, and must not depend on
   viewing. */
static bool handle_snapshot(CommandServer *server, uint64_t ticket, WaftReply *reply, Diag *diag) {
    if (!server->on_snapshot(server->snapshot_data, diag)) return false;
    *reply = make_reply(server, (CommandStamp){.time = COMMAND_NONE}, WAFT_APPLIED);
    ring_reply(server->ring, ticket, reply);
    return true;
}

bool command_server_handle(CommandServer *server, const Command *command, uint64_t ticket,
                           WaftReply *reply, Diag *diag) {
    if (command->verb == VERB_SNAPSHOT) return handle_snapshot(server, ticket, reply, diag);
    int64_t step = server->simulation->counters.step;
    CommandStamp stamp = command_server_stamp(server, command, ticket);
    server->in_batch = command->batch_continues;
    *reply = make_reply(server, stamp, WAFT_WAITING);
    if (command->verb == VERB_WARN) {
        options_log(server->options, WAFT_WARNING, "%s", command->text);
        ring_reply(server->ring, ticket, reply);
        return true;
    }
    if (command->controller == MAIN_CONTROLLER &&
        replay_filter_consume(&server->replay_filter, command->at, command->text))
        return true;
    int64_t at = command->at == COMMAND_NONE ? step : command->at;
    if (at > step || (at == step && is_edit_after_end(server, command))) {
        if (at == step && ticket != NO_TICKET) ring_reply(server->ring, ticket, reply);
        return timed_commands_add(&server->pending, at, stamp, false, command->text, diag);
    }
    if (at == step)
        return command->at == COMMAND_NONE ? apply(server, command, stamp, false, reply, diag)
                                           : apply_timed(server, command, stamp, reply, diag);
    *reply = refused_reply(server, stamp, "its step is past");
    send_reply(server, stamp, command->text, reply);
    return true;
}

bool command_server_finish_device_command(CommandServer *server, const Command *command,
                                          uint64_t ticket, bool refused, double value, Diag *diag) {
    CommandStamp stamp = command_server_stamp(server, command, ticket);
    server->in_batch = command->batch_continues;
    WaftReply reply = refused ? refused_reply(server, stamp, "the field would not be finite")
                              : make_reply(server, stamp, WAFT_APPLIED);
    LastWrite *last_write = NULL;
    if (!refused) {
        if (!find_last_write(server, command, &last_write, diag) ||
            !recorder_log(server->recorder, command->text, stamp.time, stamp.controller, diag))
            return false;
        if (last_write) record_last_write(server, last_write, stamp);
        if (command->verb != VERB_PROBE)
            edit_field_add_to_budget(server->simulation, command->target.index, value);
        reply.value = value;
    }
    send_reply(server, stamp, command->text, &reply);
    return true;
}

bool command_server_log_write(CommandServer *server, const char *name, Diag *diag) {
    char text[COMMAND_MAX_TEXT + 1];
    snprintf(text, sizeof text, "write %s", name);
    return recorder_log(server->recorder, text, ++server->lamport_time, MAIN_CONTROLLER, diag);
}

static bool apply_one_due(CommandServer *server, TimedCommand due, TimedCommands *deferred,
                          Diag *diag) {
    const CommandBatch *batch = &server->batch;
    WaftReply reply;
    server->lamport_time++;
    if (!command_parse_line(&server->batch, server->simulation->first, due.text,
                            due.stamp.controller, diag))
        return false;
    if (batch->count && is_edit_after_end(server, batch->at))
        return timed_commands_add(deferred, due.step, due.stamp, due.scripted, due.text, diag);
    if (batch->count && due.scripted && batch->at->verb <= VERB_REMOVE)
        return apply_scripted_edit(server, batch->at, due, diag);
    return !batch->count || apply_timed(server, batch->at, due.stamp, &reply, diag);
}

bool command_server_apply_due(CommandServer *server, Diag *diag) {
    int64_t step = server->simulation->counters.step;
    TimedCommands deferred = {0};
    bool ok = true;
    if (step >= server->pause_step) set_pause_step(server, step);
    if (timed_commands_next_step(&server->applied) < step) timed_commands_free(&server->applied);
    while (ok && timed_commands_next_step(&server->pending) <= step) {
        TimedCommand due = timed_commands_pop(&server->pending);
        ok = apply_one_due(server, due, &deferred, diag);
        free(due.text);
    }
    while (ok && deferred.heap.count) {
        TimedCommand kept = timed_commands_pop(&deferred);
        ok = timed_commands_add(&server->pending, kept.step, kept.stamp, kept.scripted, kept.text,
                                diag);
        free(kept.text);
    }
    timed_commands_free(&deferred);
    ring_wake_waiters(server->ring);
    return ok;
}

int64_t command_server_next_step(const CommandServer *server) {
    int64_t due = timed_commands_next_step(&server->pending);
    return MIN_OF(due, server->pause_step);
}

void command_server_close(CommandServer *server) {
    CommandRing *ring = server->ring;
    size_t unapplied = server->pending.heap.count;
    if (!ring) return;
    reply_to_step_command(server);
    for (int queue = 0; queue < QUEUE_COUNT; queue++) {
        const Command *command = NULL;
        for (uint64_t ticket = 0, end = ring_claimed(ring, queue);
             ring_served(ring, queue) < end && (command = ring_peek(ring, queue, &ticket));
             ring_pop(ring, queue)) {
            CommandStamp stamp = {COMMAND_NONE, command->controller, ticket};
            WaftReply reply = refused_reply(server, stamp, "the run has ended");
            if (command->verb != VERB_SNAPSHOT) send_reply(server, stamp, command->text, &reply);
        }
    }
    if (unapplied && server->options->control && simulation_is_over(server->simulation))
        options_log(server->options, WAFT_WARNING,
                    "warning: the run has ended before %zu command%s could act", unapplied,
                    unapplied > 1 ? "s" : "");
    ring_close(ring);
}
