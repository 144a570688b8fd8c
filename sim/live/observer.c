/* observer.c: a snapshot is requested through the command ring, so that it interrupts a batch of
   steps. */
#include "sim/live/observer.h"

#include "sim/live/agent_sampler.h"
#include "sim/live/downsampler.h"
#include "sim/live/history.h"
#include "solvers/compiler/expr/parameter.h"

#include <stdlib.h>
#include <string.h>

/* From a request until its reply, the model's thread owns every member but `history`. */
struct Observer {
    Run *run;
    Backend *backend; /* cached with dt, since setting a parameter rewrites the Simulation */
    double dt;
    Downsampler downsampler;
    History history;
    RowFunction *on_row; /* the output's row callback, which record_row forwards to */
    void *row_data;

    /* A shallow copy, whose arrays only say what is wanted. It owns its lists. */
    Scene request;
    Tracks tracks[VIEW_MAX_KINDS];
    uint64_t ticket;
    bool submitted, taken, started;
    Diag start_error; /* set if `started` is false */
    SnapshotInfo snapshot;
    float winds[3 * WIND_SAMPLES_MAX];
};

static bool record_row(void *data, int64_t step, const double *values, Diag *diag) {
    Observer *observer = data;
    history_add(&observer->history, (double)step * observer->dt, values);
    return !observer->on_row || observer->on_row(observer->row_data, step, values, diag);
}

static bool record_telemetry(Observer *observer, Diag *diag) {
    Simulation *simulation = observer->run->simulation;
    if (!simulation_measure(simulation, diag)) return false;
    history_add(&observer->history, simulation_time(simulation), simulation->telemetry);
    return true;
}

static bool run_routines(Observer *observer, Diag *diag) {
    Simulation *simulation = observer->run->simulation;
    const Scene *request = &observer->request;
    const WindSamples *wind_samples = &simulation->model->wind_samples;
    return (!request->view.metric_count || record_telemetry(observer, diag)) &&
           (!request->wind ||
            (wind_samples_place(wind_samples, simulation->engine, &request->lattice, diag) &&
             simulation_run_routine(simulation, wind_samples->routine, diag) &&
             wind_samples_read(wind_samples, simulation->engine, observer->winds, diag)));
}

/* Layers that are computed share one array, so each is downsampled before the next is computed.
   Only the failure of a routine is returned. */
static bool add_layers(Observer *observer, bool runs_routines, Diag *diag) {
    Simulation *simulation = observer->run->simulation;
    const Scene *request = &observer->request;
    for (ViewLayer layer = 0; observer->started && layer < LAYER_COUNT; layer++) {
        if (!request->layers[layer]) continue;
        int field = view_settings_layer_field(&request->view, request->catalogue, layer);
        const OutputVariable *variable = &simulation->model->view_config.variables[field];
        if (runs_routines && variable->routine &&
            !simulation_run_routine(simulation, variable->routine, diag))
            return false;
        observer->started = downsampler_add_layer(&observer->downsampler, simulation, request,
                                                  layer, variable->array, &observer->start_error);
    }
    return true;
}

/* A failure to read or to downsample is reported to the observer alone: the run continues. */
static bool start_snapshot(Observer *observer, bool runs_routines, Diag *diag) {
    Simulation *simulation = observer->run->simulation;
    Scene *request = &observer->request;
    Diag *error = &observer->start_error;
    const Language *language = &simulation->model->builder.language;
    for (size_t i = 0; i < language->names.symbols.count; i++)
        if (language->names.symbols.at[i]->type == &PARAMETER_SYMBOL)
            observer->snapshot.numbers[i] =
                parameter_number(language, language->names.symbols.at[i]);
    observer->snapshot.step = simulation->counters.step;
    observer->started =
        (!runs_routines || agent_sampler_fill(request, observer->tracks, simulation, error)) &&
        downsampler_start(&observer->downsampler, simulation, request, error);
    if (!add_layers(observer, runs_routines, diag)) return false;
    observer->started =
        observer->started &&
        downsampler_download(&observer->downsampler, simulation->backend, request, error);
    return observer->taken = true;
}

static bool serve_request(void *data, Diag *diag) {
    Observer *observer = data;
    double start = wall_seconds();
    if (!run_routines(observer, diag) || !start_snapshot(observer, true, diag)) return false;
    observer->snapshot.cost = wall_seconds() - start;
    return true;
}

bool observer_open(Observer **out, Run *run, Diag *diag) {
    Simulation *simulation = run->simulation;
    const Model *model = simulation->first;
    Observer *observer = *out = calloc(1, sizeof *observer);
    if (!observer) return diag_no_memory(diag);
    observer->run = run;
    observer->backend = simulation->backend;
    observer->dt = model->clock.dt;
    observer->snapshot.numbers =
        calloc(model->builder.language.names.symbols.count, sizeof(double));
    if (!observer->snapshot.numbers) return diag_no_memory(diag);
    if (!history_init(&observer->history, model->telemetry.count, diag)) return false;
    observer->on_row = simulation->on_row;
    observer->row_data = simulation->row_data;
    simulation->on_row = record_row;
    simulation->row_data = run->server.snapshot_data = observer;
    run->server.on_snapshot = serve_request;
    return record_telemetry(observer, diag);
}

void observer_close(Observer *observer) {
    if (!observer) return;
    downsampler_free(&observer->downsampler, observer->backend);
    history_free(&observer->history);
    for (int i = 0; i < VIEW_MAX_KINDS; i++) tracks_free(&observer->tracks[i]);
    free(observer->request.bodies.at);
    free(observer->request.track_points.at);
    free(observer->snapshot.numbers);
    free(observer);
}

static void swap_lists(Scene *a, Scene *b) {
    __typeof__(a->bodies) bodies = a->bodies;
    __typeof__(a->track_points) track_points = a->track_points;
    a->bodies = b->bodies, b->bodies = bodies;
    a->track_points = b->track_points, b->track_points = track_points;
}

static void set_request(Observer *observer, const Scene *scene) {
    Scene copy = *scene;
    swap_lists(&copy, &observer->request);
    copy.bodies.count = copy.track_points.count = 0;
    observer->request = copy;
}

/* Submits a request if none is pending. Returns false until the reply has arrived; a run that has
   ended never replies. */
static bool poll_request(Observer *observer, const Scene *scene) {
    CommandRing *ring = observer->run->server.ring;
    Command command = {VERB_SNAPSHOT, .at = COMMAND_NONE, .time = COMMAND_NONE};
    Diag unused;
    WaftReply reply;
    if (!observer->submitted) {
        set_request(observer, scene);
        observer->submitted = ring_submit(ring, &(CommandBatch){&command, .count = 1}, WAFT_NO_WAIT,
                                          &observer->ticket, &unused) == WAFT_OK;
    }
    if (!observer->submitted ||
        ring_await(ring, observer->ticket, WAFT_NO_WAIT, &reply, &unused) == WAFT_BUSY)
        return false;
    observer->submitted = false;
    return observer->taken;
}

static bool finish_snapshot(Observer *observer, Scene *scene, SnapshotInfo *snapshot, Diag *diag) {
    observer->submitted = observer->taken = false;
    if (!observer->started) return *diag = observer->start_error, false;
    *snapshot = observer->snapshot;
    scene->time = (double)snapshot->step * observer->dt;
    swap_lists(scene, &observer->request);
    history_fill_traces(&observer->history, scene);
    size_t arrows = (size_t)downsample_count(&scene->lattice);
    if (scene->wind)
        memcpy(scene->wind, observer->winds,
               3 * sizeof(float) * (arrows < WIND_SAMPLES_MAX ? arrows : WIND_SAMPLES_MAX));
    return downsampler_finish(&observer->downsampler, observer->backend, scene, diag);
}

WaftStatus observer_fill(Observer *observer, ObserverMode mode, Scene *scene,
                         SnapshotInfo *snapshot, Diag *diag) {
    if (mode == OBSERVER_RUNNING && !poll_request(observer, scene)) return WAFT_BUSY;
    if (!observer->taken) {
        set_request(observer, scene);
        if (mode == OBSERVER_FAILED) start_snapshot(observer, false, diag);
        else if (!serve_request(observer, diag)) return WAFT_FAILED;
    }
    return finish_snapshot(observer, scene, snapshot, diag) ? WAFT_OK : WAFT_FAILED;
}
