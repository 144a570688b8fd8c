/* simulation.c: initialises and steps a model, recovers from faults, and reports where a check
   failed. */
#include "sim/simulation/simulation.h"

#include "io/text/format.h"
#include "io/util/minmax.h"
#include "solvers/compiler/codegen/generate.h"
#include "solvers/runtime/memory/arena.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

void simulation_free_model(Simulation *simulation) {
    engine_free(simulation->engine);
    if (simulation->model == simulation->first) return;
    model_free(simulation->model);
    free(simulation->model);
}

static void close_backend(Simulation *simulation) {
    if (simulation->kernel_table) kernel_table_free(simulation->kernel_table);
    free(simulation->kernel_table);
    if (simulation->backend) simulation->backend->table->close(simulation->backend);
}

void simulation_close(Simulation *simulation) {
    simulation_free_model(simulation);
    if (!simulation->borrows_backend) close_backend(simulation);
    fingerprints_free(&simulation->fingerprints);
    free(simulation->telemetry);
    *simulation = (Simulation){0};
}

/* Appends the failed cell or agent to the message. A failed agent keeps its slot and position. A
 * negative id is the bitwise complement of the real one. */
static void append_item(Simulation *simulation, const Fault *fault, Diag *diag) {
    const Grid *grid = &simulation->model->builder.grid;
    const Domain *domain = fault->check->domain;
    Diag ignored;
    int64_t id = ~fault->index, remainder = fault->index;
    if (domain->ids) engine_read(simulation->engine, domain->ids, fault->index, 1, &id, &ignored);
    if (domain->kind) diag_append(diag, " for %s %" PRId64, domain->kind, id < 0 ? ~id : id);
    for (int axis = 0; axis < grid->axes && (domain->cells || domain->position[0]); axis++) {
        double position = (double)(remainder % grid->cells[axis]) + 0.5;
        remainder /= grid->cells[axis];
        if (domain->ids)
            engine_read(simulation->engine, domain->position[axis], fault->index, 1, &position,
                        &ignored);
        diag_append(diag, "%s%c = %g", axis ? ", " : " at ", 'x' + axis,
                    grid_coordinate(grid, axis, position));
    }
}

int simulation_reach_needed(const Simulation *simulation) {
    return simulation->engine ? plan_reach_needed(&simulation->model->builder.plan,
                                                  engine_fault(simulation->engine)->check)
                              : 0;
}

/* If a fault stopped the engine, describes it in the Diag. Always returns false. */
static bool report_fault(Simulation *simulation, bool running, Diag *diag) {
    const Fault *fault = engine_fault(simulation->engine);
    Ranks *ranks = model_ranks(simulation->model);
    if (!fault->check || simulation_reach_needed(simulation)) return false;
    diag_refuse(diag, fault->check->place, "%s", fault->check->failure);
    if (fault->rank == ranks_this_rank(ranks)) append_item(simulation, fault, diag);
    if (!ranks_broadcast(ranks, fault->rank, diag, sizeof *diag, diag) || !running) return false;
    diag->kind = DIAG_FAILED;
    simulation->counters.step = fault->step;
    diag_append(diag, ", in step %" PRId64 " (t = %g)", fault->step + 1,
                (double)(fault->step + 1) * simulation->model->clock.dt);
    return fault->check->advice && diag_append(diag, "; %s", fault->check->advice);
}

/* The host memory that output needs beside the model's. Several ranks need almost none, since they
   write in small bands. */
static double output_host_bytes(const Simulation *simulation) {
    const Model *model = simulation->model;
    bool counts = simulation->backend->host_memory && !model_ranks(model);
    double bytes = 0;
    for (size_t i = 0; counts && i < model_output_count(model); i++)
        bytes = fmax(bytes, output_config_host_bytes(model_output(model, i)));
    return bytes;
}

static bool append_memory_advice(const Simulation *simulation, Diag *diag) {
    const ModelBuilder *builder = &simulation->model->builder;
    const Statistic *largest = NULL;
    double most = engine_bytes(simulation->engine) / 10;
    for (size_t i = 0; i < builder->statistics.count; i++) {
        const Statistic *statistic = builder->statistics.at[i];
        if (!statistic->samples || (double)array_bytes(statistic->samples) <= most) continue;
        most = (double)array_bytes(statistic->samples);
        largest = statistic;
    }
    if (largest)
        diag_append(diag,
                    "; the percentile '%s' keeps %s of samples: give it a longer `average`, a "
                    "`window` or a plane",
                    largest->cell_array.name, format_bytes(most).text);
    else diag_append(diag, "; use fewer cells or agents");
    return !simulation->backend->host_memory && diag_append(diag, ", or --backend cpu");
}

static bool check_fits(const Simulation *simulation, Diag *diag) {
    Backend *backend = simulation->backend;
    double needed = engine_bytes(simulation->engine) + output_host_bytes(simulation),
           available = (double)backend->table->free_bytes(backend);
    Ranks *ranks = model_ranks(simulation->model);
    if (ranks && backend->host_memory) needed *= ranks->local_count;
    /* The ranks agree on the result, so none allocates before all have measured the free memory. */
    bool fits = needed <= available ||
                diag_refuse(diag, (Place){simulation->model->ini.path, 0},
                            "the model needs %s of memory, and the %s has %s free",
                            format_bytes(needed).text, backend->host_memory ? "machine" : "GPU",
                            format_bytes(available).text) ||
                append_memory_advice(simulation, diag);
    return ranks_all_ok(ranks, fits, diag);
}

bool simulation_init_model(Simulation *simulation, Diag *diag) {
    ModelBuilder *builder = &simulation->model->builder;
    if (!engine_create(&simulation->engine, &builder->plan, simulation->backend, simulation->mode,
                       diag) ||
        !check_fits(simulation, diag) ||
        !engine_load(simulation->engine, simulation->kernel_table, diag))
        return false;
    engine_mark_dependence(simulation->engine, builder->start);
    return (engine_run(simulation->engine, builder->start, diag) &&
            engine_wait(simulation->engine, diag)) ||
           report_fault(simulation, false, diag);
}

bool simulation_open_borrowing(Simulation *out, Model *model, Backend *backend,
                               KernelTable *kernel_table, LaunchMode mode, Diag *diag) {
    *out = (Simulation){model,
                        model,
                        backend,
                        mode,
                        kernel_table,
                        .borrows_backend = true,
                        .telemetry = calloc(model->telemetry.count + 1, sizeof(double)),
                        .fingerprints.stamp = fingerprints_stamp(model)};
    return ((out->kernel_table && out->telemetry) || diag_no_memory(diag)) &&
           simulation_init_model(out, diag);
}

bool simulation_open(Simulation *out, Model *model, Backend *backend, LaunchMode mode, Diag *diag) {
    bool ok =
        simulation_open_borrowing(out, model, backend, calloc(1, sizeof(KernelTable)), mode, diag);
    out->borrows_backend = false;
    return ok;
}

static bool start_routine(Simulation *simulation, const Routine *routine, Diag *diag) {
    ModelBuilder *builder = &simulation->model->builder;
    graph_set(builder->graph, builder->plan.step,
              (Value){.number = (double)simulation->counters.step});
    return engine_run(simulation->engine, routine, diag);
}

static bool finish_row(void *data, Engine *engine, Diag *diag) {
    (void)engine;
    Simulation *simulation = data;
    ModelBuilder *builder = &simulation->model->builder;
    telemetry_compute(&simulation->model->telemetry, builder->graph, simulation->telemetry);
    return !simulation->on_row ||
           simulation->on_row(simulation->row_data,
                              (int64_t)graph_number(builder->graph, builder->plan.step),
                              simulation->telemetry, diag);
}

static bool start_row(Simulation *simulation, Diag *diag) {
    const Telemetry *telemetry = &simulation->model->telemetry;
    return !telemetry->count ||
           (start_routine(simulation, telemetry->row.routine, diag) &&
            engine_defer_call(simulation->engine, finish_row, simulation, diag));
}

/* It waits, since after a fault the routine must run again. */
static bool prepare_steps(Simulation *simulation, Diag *diag) {
    Model *model = simulation->model;
    if (model->is_prepared || !model->builder.prepare->actions.count) return true;
    model->is_prepared = start_routine(simulation, model->builder.prepare, diag) &&
                         engine_wait(simulation->engine, diag);
    return model->is_prepared;
}

static bool start_steps(Simulation *simulation, int64_t end, Diag *diag) {
    const Model *model = simulation->model;
    const Routine *stop = model->telemetry.stop.routine;
    int64_t row = clock_next_due(&model->clock, simulation->first->output.telemetry_every,
                                 simulation->counters.step);
    end = stop ? simulation->counters.step + 1 : MIN_OF(row, end);
    if (!prepare_steps(simulation, diag) ||
        !engine_take_steps(simulation->engine, model->builder.step, &simulation->counters.step, end,
                           diag))
        return false;
    if (simulation->counters.step == row && !start_row(simulation, diag)) return false;
    if (!stop) return true;
    if (!start_routine(simulation, stop, diag) || !engine_wait(simulation->engine, diag))
        return false;
    simulation->counters.stopped = telemetry_should_stop(&model->telemetry, model->builder.graph);
    return true;
}

static bool grow_domain(Simulation *simulation, Domain *domain, Diag *diag) {
    double shortfall = 0;
    bool ok = (engine_read(simulation->engine, domain->shortfall, 0, 1, &shortfall, diag) &&
               engine_grow(simulation->engine, domain, domain->count + (int64_t)shortfall, diag)) ||
              diag_append(diag, ", in step %" PRId64, simulation->counters.step + 1);
    return ranks_all_ok(model_ranks(simulation->model), ok, diag);
}

/* True if the run can continue: by retrying the step that ran out of slots, or with a wider
   halo. */
static bool recover(Simulation *simulation, Diag *diag) {
    const Fault fault = *engine_fault(simulation->engine);
    if (simulation_reach_needed(simulation))
        return simulation->on_halo_exceeded(simulation->halo_data, diag);
    if (!fault.check || !fault.check->domain_to_grow) (void)report_fault(simulation, true, diag);
    if (!fault.check || !fault.check->early) return false;
    simulation->counters.step = fault.step;
    engine_roll_back(simulation->engine);
    simulation->failed_between_steps =
        !fault.check->domain_to_grow || !grow_domain(simulation, fault.check->domain_to_grow, diag);
    return !simulation->failed_between_steps &&
           (!model_ranks(simulation->model) ||
            engine_migrate(fault.check->domain_to_grow, simulation->engine, diag));
}

static bool doorbell_has_rung(const Simulation *simulation) {
    const Pair *doorbell = simulation->doorbell;
    return doorbell && atomic_load_relaxed(&doorbell->low) + atomic_load_relaxed(&doorbell->high) !=
                           simulation->doorbell_idle;
}

/* Steps up to `end`, and recovers from faults. The host may learn many steps late that a kind has
   run out of slots. */
static bool run_until(Simulation *simulation, int64_t end, bool waits, Diag *diag) {
    engine_set_doorbell(simulation->engine, simulation->doorbell, simulation->doorbell_idle);
    for (;;) {
        bool ok = true;
        for (bool first = true;
             ok && simulation->counters.step < end && !simulation->counters.stopped &&
             (first || !doorbell_has_rung(simulation));
             first = false)
            ok = start_steps(simulation, end, diag);
        if (ok && (!waits || engine_wait(simulation->engine, diag))) return true;
        /* Collect the rows, or an earlier fault. With several ranks a wait is collective, so a rank
           that fails alone must skip it. */
        if (!ok && !model_ranks(simulation->model)) engine_wait(simulation->engine, &(Diag){0});
        if (engine_fault(simulation->engine)->check == &CHECK_YIELDED) {
            simulation->counters.step = engine_fault(simulation->engine)->step;
            engine_roll_back(simulation->engine);
            if (doorbell_has_rung(simulation)) return true; /* else the kernel hit its time limit */
        } else if (!recover(simulation, diag)) return false;
    }
}

bool simulation_advance(Simulation *simulation, int64_t end, Diag *diag) {
    return run_until(simulation, end, false, diag);
}

bool simulation_wait(Simulation *simulation, Diag *diag) {
    return run_until(simulation, simulation->counters.step, true, diag);
}

/* Finds the routine by its index, since a rebuilt model has the same routines in the same order. */
static bool run_routine_on_ranks(Simulation *simulation, const Routine *routine, Diag *diag) {
    size_t index = 0;
    while (simulation->model->builder.plan.routines.at[index] != routine) index++;
    for (int64_t step = simulation->counters.step; run_until(simulation, step, true, diag);) {
        if (start_routine(simulation, simulation->model->builder.plan.routines.at[index], diag) &&
            engine_wait(simulation->engine, diag))
            return true;
        if (!simulation_reach_needed(simulation)) return report_fault(simulation, true, diag);
        if (!simulation->on_halo_exceeded(simulation->halo_data, diag)) return false;
    }
    return false;
}

bool simulation_run_routine(Simulation *simulation, const Routine *routine, Diag *diag) {
    if (model_ranks(simulation->model)) return run_routine_on_ranks(simulation, routine, diag);
    return simulation_wait(simulation, diag) &&
           ((start_routine(simulation, routine, diag) && engine_submit(simulation->engine, diag)) ||
            report_fault(simulation, true, diag));
}

bool simulation_survey(Simulation *simulation, int64_t step, Diag *diag) {
    ModelBuilder *builder = &simulation->model->builder;
    graph_set(builder->graph, builder->plan.step, (Value){.number = (double)step});
    if (engine_run(simulation->engine, builder->survey, diag) &&
        engine_wait(simulation->engine, diag))
        return true;
    if (simulation_reach_needed(simulation))
        return diag_fail(diag, "the wind or D reads beyond a rank's halo; check it on one rank");
    if (!engine_fault(simulation->engine)->check) return false;
    (void)report_fault(simulation, false, diag);
    return diag_append(diag, ", by step %" PRId64 " (t = %g)", step + 1,
                       (double)(step + 1) * builder->dt);
}

Kernel *simulation_compile(Simulation *simulation, const char *header, Diag *diag) {
    char *source = generate_from_header(&simulation->model->builder.plan, header);
    if (!source) diag_no_memory(diag);
    Kernel *kernel =
        source ? kernel_table_get(simulation->kernel_table, simulation->backend, source, diag)
               : NULL;
    free(source);
    return kernel;
}

bool simulation_update_fingerprints(Simulation *simulation, Diag *diag) {
    return fingerprints_extend(&simulation->fingerprints, simulation->model,
                               simulation_time(simulation), diag);
}

bool simulation_measure(Simulation *simulation, Diag *diag) {
    if (!simulation_run_routine(simulation, simulation->model->telemetry.row.routine, diag) ||
        !simulation_wait(simulation, diag))
        return false;
    Model *model = simulation->model;
    telemetry_compute(&model->telemetry, model->builder.graph, simulation->telemetry);
    return true;
}

bool simulation_digest(Simulation *simulation, Diag *diag) {
    if (!simulation_run_routine(simulation, simulation->model->digest, diag) ||
        !simulation_wait(simulation, diag))
        return false;
    const Model *model = simulation->model;
    simulation->digest = state_digest(&model->state, model->builder.graph, model->digest);
    return true;
}
