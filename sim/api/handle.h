/* handle.h: the state behind a public Waft handle, and the checks that the API's calls share. */
#pragma once

#include "sim/api/kept_backend.h"
#include "sim/api/reset_point.h"
#include "sim/api/table_store.h"
#include "sim/api/telemetry_rows.h"
#include "sim/live/observer.h"
#include "sim/run/bench.h"
#include "sim/run/run.h"
#include "solvers/forcing/map_given.h"
#include "solvers/forcing/run_calendar.h"

typedef enum { HANDLE_NEW, HANDLE_LOADED, HANDLE_RUNNING, HANDLE_FINISHED } HandleState;

struct Waft {
    HandleState state;
    Diag diag;
    Options options;
    Model model;
    Simulation simulation;
    ResumePoint resume_point;
    Run run;
    WaftStatus final_status;     /* valid in HANDLE_FINISHED */
    _Atomic(CommandRing *) ring; /* set by waft_start; other threads read it */
    Backend *backend;            /* set by waft_start, which takes ownership of a preset one */
    KernelTable *kernel_table;   /* or NULL. If preset with `backend`, both are only borrowed */
    _Atomic(double) latency;
    size_t warnings_logged;
    Timings timings;
    char *report;
    WaftReply reply; /* waft_do's last */
    TelemetryRows rows;
    TableStore tables;
    RunTimeUnits time_units; /* waft_time_label's last */
    Observer *observer;      /* NULL until a picture is drawn */
    _Atomic(int) controllers;

    /* These outlast a reset, as the options do. */
    KeptBackend kept; /* closed if `kernel_table` is preset */
    GivenMaps given_maps;
    ByteCache *input_cache; /* or NULL */
    ResetPoint reset_point;
};

bool handle_check_state(Waft *waft, HandleState state);

/* Begins an API call that needs this state. A running model first commits the writes to its
   borrowed arrays, which can fail, so the call must end with handle_end_call. */
bool handle_begin_call(Waft *waft, HandleState state);

/* The state that a read-only call needs: the model can still be read after a run that did not
   fail. */
HandleState handle_state_for_reading(const Waft *waft);

/* Whether --resume has found the output complete, so that no back end was opened. */
bool handle_was_complete(const Waft *waft);

/* Whether the final telemetry and digest are set: the run has ended without failure, or --resume
 * has found it complete. */
bool handle_has_results(const Waft *waft);

bool handle_check_cells(Waft *waft, size_t count);

WaftStatus handle_status(const Waft *waft, bool ok);

/* As handle_status, for a call on a running model. A failure other than bad input ends the run. */
WaftStatus handle_end_call(Waft *waft, bool ok);

/* Ends the run and closes its output. If `ok` is false, the handle's Diag already holds the
   failure. */
WaftStatus handle_end_run(Waft *waft, bool ok);

/* Frees the model and all that belongs to its run, which must have ended. The handle is then ready
   to load. */
void handle_free_run(Waft *waft);
