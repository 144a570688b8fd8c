/* handle.c: which calls each state of a handle allows, and how a failure changes the state. */
#include "sim/api/handle.h"

#include "sim/status.h"

WaftStatus handle_status(const Waft *waft, bool ok) { return status_of(ok, &waft->diag); }

static const char *explain_state(const Waft *waft, HandleState wanted) {
    const HandleState actual = waft->state;
    if (actual == HANDLE_NEW)
        return waft->reset_point.text ? "the model has been reset, and has not been loaded again"
                                      : "no scenario is loaded";
    if (wanted == HANDLE_NEW)
        return "a scenario is loaded already; reset it, or create another handle";
    if (actual == HANDLE_LOADED) return "the model has not been started";
    if (actual == HANDLE_RUNNING) return "the model has been started already";
    return "the model has been run already; reset it, or create another handle";
}

bool handle_check_state(Waft *waft, HandleState state) {
    waft->diag.kind = DIAG_NONE;
    return waft->state == state ||
           diag_refuse(&waft->diag, NOWHERE, "%s", explain_state(waft, state));
}

bool handle_check_cells(Waft *waft, size_t count) {
    size_t cells = (size_t)waft->model.builder.plan.cells.count;
    return count == cells ||
           diag_refuse(&waft->diag, NOWHERE, "the grid has %zu cells, not %zu", cells, count);
}

bool handle_begin_call(Waft *waft, HandleState state) {
    return handle_check_state(waft, state) &&
           (state != HANDLE_RUNNING ||
            borrowed_arrays_sync(waft->kept.borrowed, &waft->run.server, &waft->diag));
}

HandleState handle_state_for_reading(const Waft *waft) {
    bool has_state =
        waft->state == HANDLE_FINISHED && waft->ring && waft->final_status != WAFT_FAILED;
    return has_state ? HANDLE_FINISHED : HANDLE_RUNNING;
}

bool handle_was_complete(const Waft *waft) {
    return waft->state == HANDLE_FINISHED && waft->simulation.model && !waft->backend;
}

bool handle_has_results(const Waft *waft) {
    return handle_was_complete(waft) || handle_state_for_reading(waft) == HANDLE_FINISHED;
}

WaftStatus handle_end_run(Waft *waft, bool ok) {
    waft->state = HANDLE_FINISHED;
    waft->final_status = run_close(&waft->run, ok, &waft->diag);
    resume_free(&waft->resume_point);
    return waft->final_status;
}

WaftStatus handle_end_call(Waft *waft, bool ok) {
    return !ok && waft->diag.kind == DIAG_FAILED && waft->state == HANDLE_RUNNING
               ? handle_end_run(waft, false)
               : handle_status(waft, ok);
}

void handle_free_run(Waft *waft) {
    waft->ring = NULL;
    observer_close(waft->observer);
    run_free(&waft->run);
    simulation_close(&waft->simulation);
    telemetry_rows_free(&waft->rows);
    table_store_free(&waft->tables);
    model_free(&waft->model);
    waft->state = HANDLE_NEW;
    waft->observer = NULL;
    waft->run = (Run){0};
    waft->rows = (TelemetryRows){0};
    waft->backend = NULL;
    waft->reply = (WaftReply){0};
    waft->latency = 0;
    waft->warnings_logged = waft->timings.count = 0;
}
