/* control.c: the public interface to commands and health. */
#include "sim/api/handle.h"
#include "sim/status.h"
#include "solvers/backend/cuda/nvml.h"

#include <math.h>
#include <stdlib.h>

struct WaftController {
    Waft *waft;
    int id;
    CommandBatch batch;
    uint64_t last_ticket;
    double submitted_at;
    Diag diag;
};

void waft_on_reply(Waft *waft, WaftReplyFunction *function, void *data) {
    waft->options.on_reply = function;
    waft->options.reply_data = data;
}

static bool read_line(CommandBatch *batch, const Waft *waft, const char *line, int controller,
                      Diag *diag) {
    return command_parse_line(batch, &waft->model, line, controller, diag) &&
           (batch->count || diag_refuse(diag, NOWHERE, "a command is missing"));
}

WaftStatus waft_do(Waft *waft, const char *line, WaftReply *reply) {
    CommandBatch batch = {0};
    WaftReply last = {.outcome = WAFT_REFUSED};
    Diag refusal = {0};
    bool ok = handle_begin_call(waft, HANDLE_RUNNING) &&
              read_line(&batch, waft, line, MAIN_CONTROLLER, &waft->diag);
    for (size_t i = 0; ok && i < batch.count; i++) {
        ok = command_server_handle(&waft->run.server, &batch.at[i], NO_TICKET, &last, &waft->diag);
        if (ok && last.outcome == WAFT_REFUSED && !refusal.kind)
            diag_refuse(&refusal, NOWHERE, "%s: %s", batch.at[i].text, last.why);
    }
    free(batch.at);
    waft->reply = last;
    if (reply) *reply = last;
    if (ok && refusal.kind) waft->diag = refusal;
    return handle_end_call(waft, ok && !refusal.kind);
}

WaftOutcome waft_reply_outcome(const Waft *waft) { return waft->reply.outcome; }
double waft_reply_value(const Waft *waft) { return waft->reply.value; }
int64_t waft_reply_id(const Waft *waft) { return waft->reply.id; }

WaftController *waft_controller_create(Waft *waft, int id) {
    WaftController *controller =
        waft->ring && id > MAIN_CONTROLLER ? malloc(sizeof *controller) : NULL;
    if (!controller) return NULL;
    *controller = (WaftController){waft, id, .last_ticket = NO_TICKET};
    waft->run.server.expects_controllers = true;
    waft->run.server.controllers++;
    waft->controllers++;
    return controller;
}

void waft_controller_destroy(WaftController *controller) {
    if (!controller) return;
    controller->waft->run.server.controllers--;
    controller->waft->controllers--;
    free(controller->batch.at);
    free(controller);
}

const char *waft_controller_error(const WaftController *controller) {
    return controller->diag.message;
}

WaftStatus waft_submit(WaftController *controller, const char *line, WaftWait wait,
                       uint64_t *ticket) {
    Diag *diag = &controller->diag;
    if (!read_line(&controller->batch, controller->waft, line, controller->id, diag))
        return status_of(false, diag);
    WaftStatus status = ring_submit(controller->waft->ring, &controller->batch, wait,
                                    &controller->last_ticket, diag);
    controller->submitted_at = wall_seconds();
    if (status == WAFT_BUSY) diag_fail(diag, "the ring of commands is full");
    if (status == WAFT_OK && ticket) *ticket = controller->last_ticket;
    return status;
}

WaftStatus waft_await(WaftController *controller, uint64_t ticket, WaftWait wait,
                      WaftReply *reply) {
    WaftStatus status = ring_await(controller->waft->ring, ticket, wait, reply, &controller->diag);
    if (status == WAFT_BUSY) diag_fail(&controller->diag, "the command has no reply yet");
    if (status != WAFT_OK || ticket != controller->last_ticket) return status;
    atomic_store_explicit(&controller->waft->latency, wall_seconds() - controller->submitted_at,
                          memory_order_relaxed);
    controller->last_ticket = NO_TICKET;
    return status;
}

double waft_health(const Waft *waft, WaftHealth which) {
    const CommandRing *ring = waft->ring;
    if (!ring) return NAN;
    const Run *run = &waft->run;
    const Backend *backend = waft->backend;
    switch (which) {
    case WAFT_HEALTH_STEPS_DONE: return (double)run->steps_done;
    case WAFT_HEALTH_STEPS_PER_SECOND: return run->server.paused ? 0 : run->steps_per_second;
    case WAFT_HEALTH_RING_DEPTH: return (double)ring_depth(ring);
    case WAFT_HEALTH_LATENCY: return waft->latency > 0 ? waft->latency : NAN;
    case WAFT_HEALTH_HEARTBEAT:
        return (double)(uint32_t)(run->server.heartbeat +
                                  (backend->heartbeat ? *backend->heartbeat : 0));
    case WAFT_HEALTH_GPU_BYTES_USED: return nvml_read(backend->bus_id).bytes_used;
    case WAFT_HEALTH_GPU_BYTES: return nvml_read(backend->bus_id).bytes;
    case WAFT_HEALTH_GPU_LOAD: return nvml_read(backend->bus_id).load;
    default: return NAN;
    }
}
