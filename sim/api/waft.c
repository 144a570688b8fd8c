/* waft.c: the public interface to loading and running a model. */
#include "sim/api/handle.h"
#include "sim/api/internal.h"
#include "sim/api/outputs.h"
#include "sim/api/reset.h"
#include "sim/checkpoint/halo_growth.h"
#include "sim/run/report.h"
#include "sim/simulation/device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *waft_version(void) { return WAFT_VERSION; }

Waft *waft_create(void) {
    Waft *waft = calloc(1, sizeof *waft);
    if (waft) waft->options.started_at = wall_seconds();
    return waft;
}

void waft_destroy(Waft *waft) {
    if (!waft) return;
    if (waft->state == HANDLE_RUNNING) waft_finish(waft);
    handle_free_run(waft);
    kept_backend_close(&waft->kept);
    given_maps_free(&waft->given_maps);
    byte_cache_free(waft->input_cache);
    reset_point_free(&waft->reset_point);
    options_free(&waft->options);
    free(waft->timings.at);
    free(waft->report);
    free(waft);
}

const char *waft_error(const Waft *waft) { return waft->diag.message; }

WaftStatus waft_set_option(Waft *waft, const char *name, const char *value) {
    return handle_status(waft, handle_begin_call(waft, HANDLE_NEW) &&
                                   reset_note_option(&waft->reset_point, name, &waft->diag) &&
                                   options_set(&waft->options, name, value, &waft->diag));
}

WaftStatus waft_set_key(Waft *waft, const char *assignment) {
    return handle_status(waft, handle_begin_call(waft, HANDLE_NEW) &&
                                   options_assign(&waft->options, assignment, &waft->diag));
}

void waft_on_message(Waft *waft, WaftMessageFunction *function, void *data) {
    waft->options.on_message = function;
    waft->options.message_data = data;
}

void waft_on_progress(Waft *waft, WaftProgressFunction *function, void *data) {
    waft->options.on_progress = function;
    waft->options.progress_data = data;
}

static void log_warnings(Waft *waft) {
    const ModelBuilder *builder =
        &(waft->simulation.model ? waft->simulation.model : &waft->model)->builder;
    while (waft->warnings_logged < builder->warnings.count)
        options_log(&waft->options, WAFT_WARNING, "%s",
                    builder->warnings.at[waft->warnings_logged++]);
}

static bool check_job(const Model *model, const Options *options, Diag *diag) {
    if (options->control || options->replay)
        return diag_refuse(diag, NOWHERE,
                           "--control and --replay need one process, and %d were started",
                           options->ranks->count);
    char *scenario = ini_format(&model->ini);
    if (!scenario) return diag_no_memory(diag);
    uint64_t hash =
        hash_text(scenario) + (model->output.path != NULL) + 2 * (uint64_t)options->reach;
    free(scenario);
    bool all_equal = false;
    return ranks_all_equal(options->ranks, hash, &all_equal, diag) &&
           (all_equal || diag_refuse(diag, (Place){model->ini.path, 0},
                                     "the ranks have different scenarios or options"));
}

static WaftStatus load(Waft *waft, const char *path, const char *text) {
    Ini ini;
    if (!handle_begin_call(waft, HANDLE_NEW)) return handle_status(waft, false);
    waft->options.given_maps = &waft->given_maps;
    if (waft->input_cache) waft->options.input_cache = waft->input_cache; /* a trial borrows one */
    bool ok = options_apply_settings(&waft->options, &waft->diag) &&
              (text ? ini_parse(&ini, path, text, strlen(text), &waft->diag)
                    : ini_read(&ini, path, &waft->diag)) &&
              model_build(&waft->model, &ini, &waft->options, &waft->diag) &&
              reset_choose_outputs(waft) &&
              (!waft->options.ranks || check_job(&waft->model, &waft->options, &waft->diag));
    if (!ranks_agree(waft->options.ranks, ok, &waft->diag)) {
        model_free(&waft->model);
        return handle_status(waft, false);
    }
    waft->state = HANDLE_LOADED;
    log_warnings(waft);
    return WAFT_OK;
}

WaftStatus waft_load(Waft *waft, const char *path) { return load(waft, path, NULL); }

WaftStatus waft_load_text(Waft *waft, const char *path, const char *text) {
    return load(waft, path, text);
}

static bool open_backend(Waft *waft, bool ignores_length) {
    KeptBackend *kept = &waft->kept;
    if (waft->kernel_table) return true;
    if (waft->backend)
        *kept = (KeptBackend){waft->backend, .precision = waft->model.builder.plan.precision};
    if (!kept_backend_prepare(kept, &waft->model, &waft->options, ignores_length, &waft->diag))
        return false;
    waft->backend = kept->backend;
    return true;
}

static bool open_simulation(Waft *waft) {
    return simulation_open_borrowing(
        &waft->simulation, &waft->model, waft->backend,
        waft->kernel_table ? waft->kernel_table : &waft->kept.kernel_table,
        device_choose_mode(waft->backend, &waft->model, &waft->options), &waft->diag);
}

/* On a decomposed grid, even the initial state may read beyond the halo. */
static bool restart_with_wider_halo(Waft *waft) {
    return simulation_reach_needed(&waft->simulation) &&
           halo_growth_restart(&waft->simulation, &waft->options, &(ParameterOverrides){0},
                               &waft->diag);
}

static bool start(Waft *waft, bool ignores_length) {
    waft->state = HANDLE_FINISHED;
    if (!open_backend(waft, ignores_length) ||
        !(open_simulation(waft) || restart_with_wider_halo(waft)))
        return false;
    log_warnings(waft);
    return true;
}

/* For an output that is already complete: exposes its stored results as the simulation's. */
static WaftStatus load_stored_results(Waft *waft) {
    ResumePoint *resume_point = &waft->resume_point;
    waft->state = HANDLE_FINISHED;
    waft->simulation =
        (Simulation){&waft->model, &waft->model, .counters.step = resume_point->steps,
                     .telemetry = resume_point->telemetry, .digest = resume_point->digest};
    resume_point->telemetry = NULL;
    options_log(&waft->options, WAFT_NOTE, "%s is complete already", waft->model.output.path);
    return WAFT_OK;
}

static WaftStatus open_run(Waft *waft, const CommandScript *script) {
    if (!run_open(&waft->run, &waft->simulation, &waft->resume_point, script, &waft->options,
                  &waft->diag))
        return handle_end_run(waft, false);
    waft->state = HANDLE_RUNNING;
    waft->reset_point.unused_outputs = outputs_identify(waft);
    waft->ring = waft->run.server.ring;
    return WAFT_OK;
}

/* A signal to all the processes of a job also kills the kernel compiler; that counts as a stop, not
 * a failure. */
static WaftStatus report_start_failure(Waft *waft) {
    const char *cause = waft->options.interrupted_by;
    if (!cause || waft->diag.kind != DIAG_FAILED) return handle_status(waft, false);
    diag_fail(&waft->diag, "stopped by %s before the first step, with nothing written", cause);
    return WAFT_STOPPED;
}

WaftStatus waft_start(Waft *waft) {
    CommandScript script = {0};
    if (!handle_begin_call(waft, HANDLE_LOADED)) return handle_status(waft, false);
    bool ok =
        script_read(&script, &waft->options, &waft->model, &waft->diag) &&
        resume_find(&waft->resume_point, &waft->model, &waft->options, &waft->diag) &&
        (waft->resume_point.finished ? script_check_complete(&script, &waft->resume_point,
                                                             waft->model.output.path, &waft->diag)
                                     : start(waft, false));
    ok = ranks_agree(waft->options.ranks, ok, &waft->diag);
    waft->final_status = !ok                           ? report_start_failure(waft)
                         : waft->resume_point.finished ? load_stored_results(waft)
                                                       : open_run(waft, &script);
    if (waft->state != HANDLE_RUNNING) resume_free(&waft->resume_point);
    free(script.text);
    return waft->final_status;
}

WaftStatus waft_step(Waft *waft, int64_t steps) {
    if (!handle_begin_call(waft, HANDLE_RUNNING) ||
        (steps < 0 && !diag_refuse(&waft->diag, NOWHERE, "a model cannot step back")))
        return handle_end_call(waft, false);
    int64_t done = waft->simulation.counters.step;
    return run_advance(&waft->run, steps < INT64_MAX - done ? done + steps : INT64_MAX, &waft->diag)
               ? WAFT_OK
               : handle_end_run(waft, false);
}

WaftStatus waft_step_within(Waft *waft, int64_t *steps, double seconds) {
    int64_t before = waft->simulation.counters.step;
    waft->run.server.deadline = wall_seconds() + seconds;
    WaftStatus status = waft_step(waft, *steps);
    waft->run.server.deadline = 0;
    *steps -= waft->simulation.counters.step - before;
    if (status != WAFT_OK || !*steps || !waft_is_running(waft)) return status;
    diag_fail(&waft->diag, "the model has steps left to take");
    return WAFT_BUSY;
}

int waft_is_running(const Waft *waft) {
    return waft->state == HANDLE_RUNNING && !waft->run.server.stopped_by &&
           !simulation_is_over(&waft->simulation);
}

WaftStatus waft_finish(Waft *waft) {
    if (waft->state == HANDLE_FINISHED) return waft->final_status;
    bool ok = handle_begin_call(waft, HANDLE_RUNNING);
    return waft->state == HANDLE_RUNNING ? handle_end_run(waft, ok) : handle_status(waft, false);
}

WaftStatus waft_run(Waft *waft) {
    WaftStatus status =
        waft->state == HANDLE_RUNNING || handle_was_complete(waft) ? WAFT_OK : waft_start(waft);
    if (waft->state == HANDLE_RUNNING) status = waft_step(waft, INT64_MAX);
    return waft->state == HANDLE_RUNNING ? waft_finish(waft) : status;
}

void waft_interrupt(Waft *waft, const char *cause) {
    waft->options.interrupted_by = cause ? cause : "the program";
}

WaftStatus waft_check_overwrite(Waft *waft, const char *path) {
    return handle_status(waft, model_check_overwrite(&waft->model, path, &waft->diag));
}

WaftStatus waft_bench(Waft *waft, const WaftTiming **timings, size_t *count) {
    bool ok = handle_begin_call(waft, HANDLE_LOADED) &&
              (!(waft->options.resume || waft->options.control || waft->options.replay) ||
               diag_refuse(&waft->diag, NOWHERE, "--resume, --control and --replay go with run")) &&
              start(waft, true) &&
              bench_run(&waft->simulation, &waft->options, &waft->timings, &waft->diag);
    *timings = waft->timings.at;
    *count = ok ? waft->timings.count : 0;
    return handle_status(waft, ok);
}

static bool describe_model(Waft *waft, FILE *out) {
    return report_model(out, &waft->simulation, &waft->diag);
}

static bool describe_devices(Waft *waft, FILE *out) {
    return device_describe_all(out, &waft->diag);
}

static bool write_report(Waft *waft, bool (*describe)(Waft *waft, FILE *out), const char **report) {
    size_t size = 0;
    free(waft->report);
    waft->report = NULL;
    FILE *out = open_memstream(&waft->report, &size);
    if (!out) return diag_no_memory(&waft->diag);
    bool ok = describe(waft, out);
    ok = (fclose(out) == 0 || diag_no_memory(&waft->diag)) && ok;
    *report = waft->report;
    return ok;
}

WaftStatus waft_check(Waft *waft, const char **report) {
    bool ok = handle_begin_call(waft, HANDLE_LOADED) && start(waft, false) &&
              write_report(waft, describe_model, report);
    return handle_status(waft, ranks_agree(waft->options.ranks, ok, &waft->diag));
}

WaftStatus waft_devices(Waft *waft, const char **report) {
    return handle_status(waft, write_report(waft, describe_devices, report));
}
