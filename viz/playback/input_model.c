/* input_model.c: runs a scenario that has only inputs on the reference back end, without stepping.
 */
#include "viz/playback/input_model.h"

#include "io/util/minmax.h"
#include "sim/output/attributes.h"
#include "sim/simulation/simulation.h"
#include "solvers/backend/cpu/cpu.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct InputModel {
    Model model;
    Simulation simulation;
    Diag diag; /* which the model borrows */
};

void input_model_close(InputModel *input) {
    if (!input) return;
    if (input->simulation.backend) simulation_close(&input->simulation);
    model_free(&input->model);
    free(input);
}

/* Comparing the values reads them all again, so files that are older than the output are trusted.
 */
static bool may_have_changed(const Model *model, const char *output) {
    struct stat written;
    bool changed = stat(output, &written) != 0;
    for (size_t i = 0; !changed && i < model->inputs.files.count; i++)
        changed = model->inputs.files.at[i]->status.st_ctim.tv_sec >= written.st_mtim.tv_sec;
    return changed;
}

static bool check_inputs(InputModel *input, DatasetReader *reader, const char *output) {
    const char *text = dataset_reader_text(reader, NULL, OUTPUT_INPUTS);
    if (!text || !may_have_changed(&input->model, output)) return true;
    Fingerprints stored = {0};
    bool ok = fingerprints_parse(&stored, text, NULL, output, &input->diag);
    size_t kept = 0;
    for (size_t i = 0; i < stored.list.count; i++) { /* this model's own go first */
        Fingerprint fingerprint = stored.list.at[i];
        const char *name = strchr(fingerprint.section, '.');
        if (!name || !symbol_table_find(&input->model.builder.language.names, name + 1)) continue;
        stored.list.at[i] = stored.list.at[kept];
        stored.list.at[kept++] = fingerprint;
    }
    Fingerprints own = stored;
    own.list.count = kept;
    ok = ok && fingerprints_verify(&own, &input->model, "the run", &input->diag);
    fingerprints_free(&stored);
    return ok;
}

static bool start(InputModel *input, const InputRequest *request, const Catalogue *catalogue,
                  const char *path) {
    Ini ini;
    Backend *backend = NULL;
    bool ok = input_scenario_make(&ini, request, path, &input->diag) &&
              model_build(&input->model, &ini, &(Options){0}, &input->diag);
    ini_free(&ini);
    for (int axis = 0; ok && axis < 3; axis++)
        ok = input->model.builder.grid.cells[axis] == catalogue->cells[axis] ||
             diag_refuse(&input->diag, (Place){catalogue->path, 0},
                         "its grid is not its scenario's");
    return ok && cpu_open(&backend, &(BackendOptions){.simd = "scalar"}, &input->diag) &&
           simulation_open(&input->simulation, &input->model, backend, MODE_LAUNCHES,
                           &input->diag) &&
           check_inputs(input, request->reader, catalogue->path);
}

bool input_model_open(InputModel **out, const InputRequest *request, const Catalogue *catalogue,
                      Diag *diag) {
    /* An output that has been moved, or is of format 1, may have its inputs beside it. */
    const char *paths[] = {catalogue->scenario_path, catalogue->path};
    for (size_t i = !paths[0], first = i; i < COUNT_OF(paths); i++) {
        InputModel *input = calloc(1, sizeof *input);
        if (!input) return diag_no_memory(diag);
        if (start(input, request, catalogue, paths[i])) return *out = input, true;
        if (i == first) *diag = input->diag;
        input_model_close(input);
    }
    return false;
}

static const Global *find_global(const InputModel *input, const char *name) {
    for (size_t i = 0; i < input->model.globals.count; i++)
        if (strcmp(input->model.globals.at[i].name, name) == 0) return &input->model.globals.at[i];
    return NULL;
}

bool input_model_reads_metric(const InputModel *input, const char *name) {
    return find_global(input, name) != NULL;
}

void input_model_set_metric(InputModel *input, const char *name, double value) {
    graph_set(input->model.builder.graph, find_global(input, name)->variable,
              (Value){.number = value});
}

static bool run_at(InputModel *input, const Routine *routine, double time, Diag *diag) {
    input->simulation.counters.step =
        (int64_t)fmax(0, fmin(round(time / input->model.clock.dt), 0x1p53));
    return !routine || simulation_run_routine(&input->simulation, routine, diag);
}

bool input_model_fill_wind(InputModel *input, Scene *scene, Diag *diag) {
    const WindSamples *samples = &input->model.wind_samples;
    Engine *engine = input->simulation.engine;
    float winds[3 * WIND_SAMPLES_MAX];
    if (!samples->routine) return true;
    if (!wind_samples_place(samples, engine, &scene->lattice, diag) ||
        !run_at(input, samples->routine, scene->time, diag) ||
        !wind_samples_read(samples, engine, winds, diag))
        return false;
    memcpy(scene->wind, winds,
           3 * sizeof(float) *
               MIN_OF((size_t)downsample_count(&scene->lattice), (size_t)WIND_SAMPLES_MAX));
    return true;
}

bool input_model_fill_layer(InputModel *input, Scene *scene, ViewLayer layer, Diag *diag) {
    const OutputVariable *map = &input->model.view_config.variables[0];
    const void *cells = run_at(input, map->routine, scene->time, diag)
                            ? engine_view(input->simulation.engine, map->array, diag)
                            : NULL;
    Downsample downsample = scene_layer_downsample(scene, layer);
    if (cells)
        scene_downsample(&downsample, scene->layers[layer], cells,
                         (DownsampleType)map->array->item_bytes);
    return cells != NULL;
}
