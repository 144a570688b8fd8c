/* simulation.h: a model's state on a back end, and the calls that step and query it. */
#pragma once

#include "sim/simulation/fingerprint.h"
#include "solvers/runtime/engine/engine.h"

/* Receives each row of telemetry, in order, some time after its step has been started. */
typedef bool RowFunction(void *data, int64_t step, const double *values, Diag *diag);

/* New rows of a table: of a set of receptors, or of a kind's fates. */
typedef struct {
    const Receptors *receptors; /* one of these two is NULL */
    const Kind *kind;
    size_t index;         /* of that, in the model's list */
    int64_t first, count; /* rows. On several ranks, rows that were given before may come again */
    size_t width;         /* words in a row */
    /* As in receptors.h, or in fates.h but with coordinates for positions. Fates are in the order
       of their steps, and then of their ids. */
    const double *words;
} TableRows;

/* Called on the first rank only. */
typedef bool TableFunction(void *data, const TableRows *rows, Diag *diag);

typedef struct {
    Model *first; /* borrowed; other threads read its names, so it stays after a rebuild */
    Model *model; /* `first`, or an owned model from model_rebuild */
    Backend *backend;
    LaunchMode mode;
    KernelTable *kernel_table;
    bool borrows_backend; /* and the kernel table */
    Engine *engine;
    StateCounters counters;
    bool failed_between_steps; /* so the state is valid, and can be saved */
    double *telemetry;         /* the metrics' latest values */
    uint64_t digest;
    Fingerprints fingerprints; /* may lag; see simulation_update_fingerprints */
    RowFunction *on_row;       /* may be NULL */
    void *row_data;
    TableFunction *on_table; /* may be NULL; see tables.h */
    void *table_data;
    /* With several ranks: called when a read or a move has exceeded the halo's reach. It rolls the
     * simulation back to an earlier step. See halo_growth.h. */
    bool (*on_halo_exceeded)(void *data, Diag *diag);
    void *halo_data;
    const Pair *doorbell; /* or NULL; this and `doorbell_idle` are for engine_set_doorbell */
    uint64_t doorbell_idle;
} Simulation;

/* Takes ownership of the back end, and computes the initial state. Refuses a model that does not
   fit in memory, or whose initial state fails a check. On failure too, the caller calls
   simulation_close. */
bool simulation_open(Simulation *out, Model *model, Backend *backend, LaunchMode mode, Diag *diag);
void simulation_close(Simulation *simulation);

/* As simulation_open, but the caller keeps the back end and its kernels, to reuse for further
   models. */
bool simulation_open_borrowing(Simulation *out, Model *model, Backend *backend,
                               KernelTable *kernel_table, LaunchMode mode, Diag *diag);

/* The parts of opening and closing that are repeated when the model is rebuilt. */
bool simulation_init_model(Simulation *simulation, Diag *diag);
void simulation_free_model(Simulation *simulation);

/* After a failure: the halo reach that would have avoided it, in which case no Diag was filled; or
   0 if it had another cause. */
int simulation_reach_needed(const Simulation *simulation);

/* simulation_advance starts the steps up to `end`, and the telemetry rows that are due. They may
   still be running when it returns, so a failure may be reported by a later call. simulation_wait
   waits for them. The doorbell interrupts the steps, so either function may leave `counters.step`
   lower than it was. */
bool simulation_advance(Simulation *simulation, int64_t end, Diag *diag);
bool simulation_wait(Simulation *simulation, Diag *diag);

/* Runs a routine other than the step on the current state. With several ranks this may rebuild the
   model, as may simulation_measure and simulation_digest. */
bool simulation_run_routine(Simulation *simulation, const Routine *routine, Diag *diag);

/* Runs the builder's survey on the current state, as if `step` steps were done, and waits for it. A
   check that fails there refuses the scenario. */
bool simulation_survey(Simulation *simulation, int64_t step, Diag *diag);

/* Compiles a kernel that is not in the plan, from its header. The kernel table owns it. NULL on
   failure. */
Kernel *simulation_compile(Simulation *simulation, const char *header, Diag *diag);

/* Extends the fingerprints to the current step. */
bool simulation_update_fingerprints(Simulation *simulation, Diag *diag);

/* These set `telemetry` and `digest` from the current state. on_row is not called. */
bool simulation_measure(Simulation *simulation, Diag *diag);
bool simulation_digest(Simulation *simulation, Diag *diag);

static inline double simulation_time(const Simulation *simulation) {
    return (double)simulation->counters.step * simulation->model->clock.dt;
}

static inline bool simulation_is_over(const Simulation *simulation) {
    return simulation->counters.stopped ||
           simulation->counters.step >= simulation->model->clock.steps;
}
