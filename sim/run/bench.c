/* bench.c: records a device timestamp after each interval of steps, and reads many timestamps at
   once. */
#include "sim/run/bench.h"

#include "io/util/minmax.h"
#include "sim/simulation/tables.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* A timing event costs a few microseconds, and ends a CUDA graph or a command list; so each timed
   interval lasts at least this long. */
static const double MIN_TIMED_MS[] = {
    [MODE_LAUNCHES] = 0.05, [MODE_GRAPH] = 2, [MODE_PERSISTENT] = 2};
enum { MAX_WARM_UP_STEPS = 100, MAX_INTERVALS = 1024 };

/* Times up to MAX_INTERVALS intervals, each `interval` steps long, ending at `end` at the latest.
 */
static bool time_intervals(Simulation *simulation, int64_t interval, int64_t end, Timings *timings,
                           Diag *diag) {
    Backend *backend = simulation->backend;
    double milliseconds[MAX_INTERVALS], start = wall_seconds();
    size_t first = timings->count;
    backend->table->record_timestamp(backend);
    while (simulation->counters.step < end && !simulation->counters.stopped &&
           timings->count - first < MAX_INTERVALS && wall_seconds() - start < 1) {
        WaftTiming timing = {.first_step = simulation->counters.step};
        if (!simulation_advance(simulation, MIN_OF(simulation->counters.step + interval, end),
                                diag) ||
            !engine_submit(simulation->engine, diag))
            return false;
        timing.steps = simulation->counters.step - timing.first_step;
        backend->table->record_timestamp(backend);
        if (!LIST_PUSH(*timings, timing)) return diag_no_memory(diag);
    }
    if (!backend->table->read_intervals(backend, milliseconds, diag)) return false;
    for (size_t i = first; i < timings->count; i++)
        timings->at[i].ms_per_step = milliseconds[i - first] / (double)timings->at[i].steps;
    return simulation_wait(simulation, diag) && tables_collect(simulation, diag);
}

static int slower_first(const void *a, const void *b) {
    double left = ((const StageTime *)a)->milliseconds,
           right = ((const StageTime *)b)->milliseconds;
    return (left < right) - (left > right);
}

static void log_stage_times(StageTimer *timer, int64_t steps, const Options *options) {
    double total = 0;
    for (size_t i = 0; i < timer->times.count; i++) total += timer->times.at[i].milliseconds;
    if (!(total > 0)) return;
    qsort(timer->times.at, timer->times.count, sizeof(StageTime), slower_first);
    options_log(options, WAFT_NOTE, " ms a step  share  stage, over %" PRId64 " step%s", steps,
                steps == 1 ? "" : "s");
    for (const StageTime *stage_time = timer->times.at;
         stage_time < timer->times.at + timer->times.count; stage_time++)
        options_log(options, WAFT_NOTE, "%10.4f  %4.0f%%  %s%s%s",
                    stage_time->milliseconds / (double)steps,
                    100 * stage_time->milliseconds / total,
                    stage_time->producer ? stage_time->producer : "",
                    stage_time->producer ? " + " : "", stage_time->stage);
}

/* A timestamp after every launch slows a small model, so these steps are left out of the
   timings. */
static bool time_stages(Simulation *simulation, int64_t end, const Options *options, Diag *diag) {
    Backend *backend = simulation->backend;
    int64_t first = simulation->counters.step;
    StageTimer timer = {0};
    engine_time_stages(simulation->engine, &timer);
    backend->table->record_timestamp(backend);
    bool ok = simulation_advance(simulation, end, diag) && simulation_wait(simulation, diag) &&
              stage_timer_read(&timer, backend, diag);
    engine_time_stages(simulation->engine, NULL);
    if (ok) log_stage_times(&timer, simulation->counters.step - first, options);
    stage_timer_free(&timer);
    return ok;
}

static int64_t rounded_up(int64_t steps, int64_t unit) { return (steps + unit - 1) / unit * unit; }

/* A tenth of the steps, rounded up to whole cost periods unless that would exceed a quarter. */
static int64_t warm_up_steps(int64_t steps, int64_t period) {
    int64_t tenth = MIN_OF(steps / 10 + 1, MAX_WARM_UP_STEPS), whole = rounded_up(tenth, period);
    return 4 * whole <= steps ? whole : MIN_OF(tenth, steps);
}

static bool refuse_too_short(const Model *model, Diag *diag) {
    return diag_refuse(diag, (Place){model->ini.path, 0},
                       "the run is over before bench has warmed up");
}

bool bench_run(Simulation *simulation, const Options *options, Timings *timings, Diag *diag) {
    const Model *model = simulation->model;
    int64_t steps = model->clock.steps, period = engine_cost_period(simulation->engine),
            warm_up = warm_up_steps(steps, period);
    /* The second half of the warm-up gives the estimate from which the length of an interval is
       chosen. */
    if (!simulation_measure(simulation, diag) ||
        !simulation_advance(simulation, warm_up / 2, diag) || !simulation_wait(simulation, diag) ||
        !time_intervals(simulation, warm_up, warm_up, timings, diag))
        return false;
    if (simulation_is_over(simulation)) return refuse_too_short(model, diag);
    double min_interval = MIN_TIMED_MS[simulation->mode] / fmax(timings->at[0].ms_per_step, 1e-4);
    int64_t interval = rounded_up((int64_t)ceil(min_interval), period), timed = steps - 2 * warm_up;
    if (timed > period) timed -= timed % period;
    if (timed > 0 && !time_stages(simulation, steps - timed, options, diag)) return false;
    if (simulation_is_over(simulation)) return refuse_too_short(model, diag);
    timings->count = 0;
    do {
        if (!time_intervals(simulation, interval, steps, timings, diag)) return false;
        options_show_progress(options, simulation->counters.step, steps);
    } while (!simulation_is_over(simulation) && !options_stop_reason(options));
    return simulation_measure(simulation, diag) && simulation_digest(simulation, diag);
}
