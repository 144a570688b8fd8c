/* playback.c: reads frames, and downsamples them on the host. */
#include "viz/playback/playback.h"

#include "io/files/path.h"
#include "io/text/word.h"
#include "sim/model/output_layout.h"
#include "viz/playback/input_model.h"
#include "viz/playback/output_catalogue.h"
#include "viz/playback/scenario_wind.h"
#include "viz/playback/stored_agents.h"
#include "viz/playback/view_overrides.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The cells of one variable in one frame, cached so that zooming needs no reads. */
typedef struct {
    const char *name; /* NULL if the cache is empty */
    size_t frame;
    DownsampleType type;
    void *values;
} CachedCells;

struct Playback {
    DatasetReader *reader;
    Pool pool;
    Diag pool_diag;
    Catalogue catalogue;
    Ini scenario;
    ScenarioWind wind;
    const char *stored_wind[3]; /* the variables that hold it; NULL if it comes from the scenario */
    bool needs_wind, lacks_wind;
    InputModel *wind_model; /* for a wind that reads input files; or NULL */
    size_t log_length;      /* when that was tried, plus 1 */
    Diag why_no_wind;
    LIST(InputModel *) maps; /* by field; NULL until a map that the output omits is drawn */
    CachedCells layers[LAYER_COUNT], solid;
    StoredTracks tracks;
};

static OutputSource source_of(const Playback *playback) {
    return (OutputSource){playback->reader, playback->catalogue.path};
}

void playback_close(Playback *playback) {
    if (!playback) return;
    dataset_reader_close(playback->reader);
    scenario_wind_free(&playback->wind);
    ini_free(&playback->scenario);
    pool_free(&playback->pool);
    input_model_close(playback->wind_model);
    for (size_t i = 0; i < playback->maps.count; i++) input_model_close(playback->maps.at[i]);
    free(playback->maps.at);
    stored_agents_free_tracks(&playback->tracks);
    for (int layer = 0; layer < LAYER_COUNT; layer++) free(playback->layers[layer].values);
    free(playback->solid.values);
    free(playback);
}

static bool read_scenario(Playback *playback, Diag *diag) {
    const char *text = dataset_reader_text(playback->reader, NULL, "scenario");
    const char *origin =
        pool_format(&playback->pool, "%s (its scenario)", playback->catalogue.path);
    return origin && ini_parse(&playback->scenario, origin, text, strlen(text), diag);
}

static bool read_parameters(Playback *playback) {
    const IniSection *section = ini_find_section(&playback->scenario, "parameters", NULL);
    Catalogue *catalogue = &playback->catalogue;
    if (!section) return true;
    catalogue->parameters = POOL_NEW(&playback->pool, CatalogueParameter, section->entries.count);
    for (size_t i = 0; catalogue->parameters && i < section->entries.count; i++) {
        CatalogueParameter *parameter = &catalogue->parameters[catalogue->parameter_count];
        const char *attribute = pool_format(&playback->pool, "parameter_%s",
                                            parameter->name = section->entries.at[i].key);
        if (!attribute) return false;
        catalogue->parameter_count +=
            dataset_reader_number(playback->reader, NULL, attribute, &parameter->number);
    }
    return catalogue->parameters != NULL;
}

/* `names` is the output's list of the wind's variables, or "none". */
static bool find_stored_wind(Playback *playback, const char *names) {
    Catalogue *catalogue = &playback->catalogue;
    catalogue->has_wind = true;
    for (int axis = 0; axis < catalogue->axes; axis++) {
        const Span word = {names, names + strcspn(names, " ")};
        names = word.end + (*word.end == ' ');
        playback->stored_wind[axis] = NULL;
        for (int i = 0; i < catalogue->field_count; i++)
            if (span_equals(word, span_of(catalogue->fields[i].name)))
                playback->stored_wind[axis] = catalogue->fields[i].name;
        catalogue->has_wind &= playback->stored_wind[axis] != NULL;
    }
    playback->lacks_wind = !catalogue->has_wind;
    diag_refuse(&playback->why_no_wind, NOWHERE,
                "the wind is not drawn: the output leaves it out; add wind to [output] fields");
    return true;
}

/* For a wind that the output's own values do not give. */
static bool open_wind_model(Playback *playback, const char *log) {
    if (playback->log_length == strlen(log) + 1) return playback->wind_model != NULL;
    playback->log_length = strlen(log) + 1;
    input_model_close(playback->wind_model);
    playback->wind_model = NULL;
    Diag cause;
    return input_model_open(&playback->wind_model,
                            &(InputRequest){&playback->scenario, playback->reader, log, NULL},
                            &playback->catalogue, &cause) ||
           diag_refuse(&playback->why_no_wind, NOWHERE,
                       "the wind is not drawn, since it cannot be computed again (%.1500s); to "
                       "store it, add wind to [output] fields",
                       cause.message);
}

/* Runs at each refresh, since a new command in the log may have changed the wind. */
static bool read_wind(Playback *playback, Diag *diag) {
    IniSection *section = ini_find_section(&playback->scenario, "wind", NULL);
    if (!section || !section->entries.count || !playback->needs_wind) return true;
    const char *stored = dataset_reader_text(playback->reader, NULL, OUTPUT_WIND_ATTRIBUTE);
    if (stored) return find_stored_wind(playback, stored);
    for (size_t i = 0; i < section->entries.count; i++)
        for (char *at = section->entries.at[i].key; *at; at++) *at = word_fold(*at);
    Pool pool = {.diag = diag};
    const char *log = output_catalogue_read_log(playback->reader, &pool);
    scenario_wind_free(&playback->wind);
    playback->catalogue.has_wind =
        log && (scenario_wind_init(&playback->wind, &playback->scenario, playback->reader,
                                   &playback->catalogue, log) ||
                open_wind_model(playback, log));
    playback->lacks_wind = !playback->catalogue.has_wind;
    pool_free(&pool);
    return log != NULL;
}

bool playback_open(Playback **out, const char *path, Diag *diag) {
    Playback *playback = calloc(1, sizeof *playback);
    if (!playback) return diag_no_memory(diag);
    Diag *local_diag = playback->pool.diag = &playback->pool_diag;
    if (dataset_reader_open(&playback->reader, path, local_diag) &&
        output_catalogue_read(&playback->catalogue, playback->reader, path, &playback->pool) &&
        read_scenario(playback, local_diag) && read_parameters(playback)) {
        *out = playback;
        return true;
    }
    *diag = *local_diag;
    playback_close(playback);
    return false;
}

bool playback_refresh(Playback *playback, Diag *diag) {
    DatasetReader *reader = NULL;
    if (!dataset_reader_open(&reader, playback->catalogue.path, diag)) return false;
    dataset_reader_close(playback->reader);
    playback->reader = reader;
    playback->solid.name = NULL; /* the output may have been replaced */
    for (int layer = 0; layer < LAYER_COUNT; layer++) playback->layers[layer].name = NULL;
    return read_wind(playback, diag);
}

const Catalogue *playback_catalogue(const Playback *playback) { return &playback->catalogue; }

size_t playback_count_frames(const Playback *playback) {
    const DatasetVariable *time = dataset_reader_find(playback->reader, "time");
    return time ? time->shape[0] : 0;
}

bool playback_is_running(const Playback *playback) {
    const char *status = dataset_reader_text(playback->reader, NULL, "status");
    return status && strcmp(status, "running") == 0;
}

const char *playback_why_no_wind(const Playback *playback) {
    return playback->lacks_wind ? playback->why_no_wind.message : NULL;
}

Ini *playback_scenario(Playback *playback) { return &playback->scenario; }

/* An output of format 1, or one that has been moved, has no valid path to its scenario. The
   scenario's inputs are then sought beside the output, and in the working folder. */
bool playback_list_files(const Playback *playback, FileSet *files, Diag *diag) {
    const Ini *scenario = &playback->scenario;
    const char *scenario_path = dataset_reader_text(playback->reader, NULL, "scenario_path");
    char output[PATH_MAX], path[2 * PATH_MAX];
    Span trimmed = path_trim(playback->catalogue.path);
    snprintf(output, sizeof output, "%.*s", (int)span_length(trimmed), trimmed.begin);
    snprintf(path, sizeof path, "%.*s%s", (int)span_length(path_folder_for(output, "")), output,
             scenario_path ? scenario_path : "");
    if (!file_set_add_inputs(files, path, scenario, diag)) return false;
    return ((scenario_path && files->files.count) ||
            (file_set_add_inputs(files, output, scenario, diag) &&
             file_set_add_inputs(files, "", scenario, diag))) &&
           file_set_add(files, "", output, diag);
}

bool playback_read_view(Playback *playback, ViewSettings *out, Diag *diag) {
    if (!output_catalogue_complete(&playback->catalogue, &playback->scenario, &playback->pool))
        return diag_no_memory(diag);
    return view_overrides_read(out, &playback->catalogue, &playback->scenario, diag) &&
           (!out->arrows || playback_find_wind(playback, diag));
}

bool playback_find_wind(Playback *playback, Diag *diag) {
    playback->needs_wind = true;
    return read_wind(playback, diag);
}

static const char SOLID[] = "solid";

/* `shape` has 1 along an axis that the variable lacks. The solid mask has no time dimension. */
static bool load_cells(Playback *playback, CachedCells *cells, const char *name, const int shape[3],
                       size_t frame, Diag *diag) {
    if (cells->values && cells->name == name && cells->frame == frame) return true;
    const DatasetVariable *variable = dataset_reader_find(playback->reader, name);
    bool timed = name != SOLID;
    size_t count = (size_t)shape[0] * (size_t)shape[1] * (size_t)shape[2], stored = 1;
    for (int i = timed; variable && i < variable->rank; i++) stored *= variable->shape[i];
    if (!variable || variable->rank <= timed || stored != count)
        return output_rows_refuse_change(source_of(playback), name, diag);
    free(cells->values);
    *cells = (CachedCells){NULL, frame, (DownsampleType)dataset_item_bytes(variable->type),
                           calloc(count, dataset_item_bytes(variable->type))};
    if (!cells->values) return diag_no_memory(diag);
    if (!dataset_reader_read(playback->reader, variable, frame, timed ? 1 : variable->shape[0],
                             cells->values, diag))
        return false;
    cells->name = name;
    return true;
}

static bool fill_omitted_map(Playback *playback, Scene *scene, ViewLayer layer, int field,
                             Diag *diag) {
    const char *name = playback->catalogue.fields[field].name;
    while (playback->maps.count <= (size_t)field)
        if (!LIST_PUSH(playback->maps, NULL)) return diag_no_memory(diag);
    InputModel **model = &playback->maps.at[field];
    Pool pool = {.diag = diag};
    const char *log = *model ? "" : output_catalogue_read_log(playback->reader, &pool);
    bool ok =
        log &&
        (*model ||
         input_model_open(model, &(InputRequest){&playback->scenario, playback->reader, log, name},
                          &playback->catalogue, diag) ||
         diag_append(diag,
                     "; so %s cannot be computed again for the picture. To store it, add it to "
                     "[output] fields",
                     name));
    pool_free(&pool);
    return ok && input_model_fill_layer(*model, scene, layer, diag);
}

static bool fill_layer(Playback *playback, Scene *scene, ViewLayer layer, size_t frame,
                       Diag *diag) {
    int index = view_settings_layer_field(&scene->view, scene->catalogue, layer);
    const CatalogueField *field = &playback->catalogue.fields[index];
    if (field->is_extra) return fill_omitted_map(playback, scene, layer, index, diag);
    CachedCells *cells = &playback->layers[layer];
    Downsample downsample = scene_layer_downsample(scene, layer);
    if (!load_cells(playback, cells, field->name, downsample.cells, frame, diag)) return false;
    scene_downsample(&downsample, scene->layers[layer], cells->values, cells->type);
    return true;
}

static bool fill_cells(Playback *playback, Scene *scene, size_t frame, Diag *diag) {
    CachedCells *solid = &playback->solid;
    for (ViewLayer layer = 0; layer < LAYER_COUNT; layer++)
        if (scene->layers[layer] && !fill_layer(playback, scene, layer, frame, diag)) return false;
    if (!scene->solids) return true;
    if (!load_cells(playback, solid, SOLID, scene->downsample.cells, 0, diag)) return false;
    scene_downsample(&scene->downsample, scene->solids, solid->values, solid->type);
    return true;
}

static bool fill_traces(Playback *playback, Scene *scene, Diag *diag) {
    const DatasetVariable *time = dataset_reader_find(playback->reader, "telemetry_time");
    size_t count = time && scene->view.metric_count ? time->shape[0] : 0;
    if (!count) return true;
    double *times = calloc(count, 2 * sizeof *times);
    if (!times) return diag_no_memory(diag);
    bool ok = output_rows_read(source_of(playback), "", time->name, 0, count, times, diag);
    for (int i = 0; ok && i < scene->view.metric_count; i++) {
        const char *name = playback->catalogue.metrics[scene->view.metrics[i]];
        ok = output_rows_read(source_of(playback), "", name, 0, count, times + count, diag);
        if (ok) scene_fill_trace(&scene->traces[i], times, times + count, 1, count);
    }
    free(times);
    return ok;
}

/* Samples a stored variable in the cell under each arrow. The caller frees *out. */
static bool sample_map(Playback *playback, const Downsample *lattice, const char *name,
                       size_t frame, float **out, Diag *diag) {
    CachedCells cells = {0};
    *out = calloc((size_t)downsample_count(lattice), sizeof **out);
    bool ok = *out ? load_cells(playback, &cells, name, lattice->cells, frame, diag)
                   : diag_no_memory(diag);
    for (i64 arrow = 0; ok && arrow < downsample_count(lattice); arrow++) {
        i64 cell = 0;
        for (int axis = 2; axis >= 0; axis--)
            cell = cell * lattice->cells[axis] + (i64)downsample_centre(lattice, arrow, axis);
        (*out)[arrow] = (float)downsample_load(cells.values, cells.type, cell);
    }
    free(cells.values);
    return ok;
}

/* The last row of telemetry at or before a time. A frame lacks a row of its own only if a command
   asked for it, or telemetry_every passes it by. */
static bool find_row(Playback *playback, double time, size_t *row, Diag *diag) {
    const DatasetVariable *times = dataset_reader_find(playback->reader, "telemetry_time");
    *row = 0;
    for (size_t end = times ? times->shape[0] : 0; end - *row > 1;) {
        size_t middle = *row + (end - *row) / 2;
        double found = 0;
        if (!output_rows_read(source_of(playback), "", times->name, middle, 1, &found, diag))
            return false;
        *(found <= time ? row : &end) = middle;
    }
    return true;
}

static bool set_wind_metrics(Playback *playback, double time, Diag *diag) {
    for (int i = 0; i < playback->catalogue.metric_count; i++) {
        const char *name = playback->catalogue.metrics[i];
        InputModel *model = playback->wind_model;
        if (!(model ? input_model_reads_metric(model, name)
                    : scenario_wind_reads_metric(&playback->wind, i)))
            continue;
        size_t row = 0;
        double value = 0;
        if (!find_row(playback, time, &row, diag) ||
            !output_rows_read(source_of(playback), "", name, row, 1, &value, diag))
            return false;
        if (!model) scenario_wind_set_metric(&playback->wind, i, value);
        else input_model_set_metric(model, name, value);
    }
    return true;
}

static bool fill_stored_wind(Playback *playback, Scene *scene, size_t frame, Diag *diag) {
    bool ok = true;
    for (int axis = 0; ok && axis < 3; axis++) {
        float *values = NULL;
        if (axis < playback->catalogue.axes)
            ok = sample_map(playback, &scene->lattice, playback->stored_wind[axis], frame, &values,
                            diag);
        for (i64 arrow = 0; ok && arrow < downsample_count(&scene->lattice); arrow++)
            scene->wind[3 * arrow + axis] = values ? values[arrow] : 0;
        free(values);
    }
    return ok;
}

static bool fill_wind(Playback *playback, Scene *scene, size_t frame, Diag *diag) {
    if (playback->stored_wind[0]) return fill_stored_wind(playback, scene, frame, diag);
    if (playback->wind_model)
        return set_wind_metrics(playback, scene->time, diag) &&
               input_model_fill_wind(playback->wind_model, scene, diag);
    const Catalogue *catalogue = &playback->catalogue;
    float **maps = calloc((size_t)catalogue->field_count + 1, sizeof *maps);
    if (!maps) return diag_no_memory(diag);
    bool ok = set_wind_metrics(playback, scene->time, diag);
    for (int i = 0; ok && i < catalogue->field_count; i++)
        if (!catalogue->fields[i].is_extra && scenario_wind_reads(&playback->wind, i))
            ok = sample_map(playback, &scene->lattice, catalogue->fields[i].name, frame, &maps[i],
                            diag);
    if (ok) scenario_wind_fill(&playback->wind, scene, maps);
    for (int i = 0; i < catalogue->field_count; i++) free(maps[i]);
    free(maps);
    return ok;
}

bool playback_fill(Playback *playback, Scene *scene, size_t frame, Diag *diag) {
    return output_rows_read(source_of(playback), "", "time", frame, 1, &scene->time, diag) &&
           fill_cells(playback, scene, frame, diag) && fill_traces(playback, scene, diag) &&
           (!scene->wind || playback->lacks_wind || fill_wind(playback, scene, frame, diag)) &&
           stored_agents_fill(scene, &playback->tracks, source_of(playback), frame, diag);
}
