/* resume.c: reads an earlier run's files, and refuses any start that would lose or mix results. */
#include "sim/checkpoint/resume.h"

#include "io/files/path.h"
#include "io/output/dataset_reader.h"
#include "sim/checkpoint/scenario_diff.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* An earlier run's output. */
typedef struct {
    Model *model;
    size_t index; /* as for model_output */
    DatasetReader *reader;
    Place place;
    Diag *diag;
} EarlierOutput;

void resume_free(ResumePoint *resume_point) {
    checkpoint_close(&resume_point->checkpoint);
    for (size_t i = 0; i < resume_point->output_count; i++) {
        lock_release(&resume_point->outputs[i].lock);
        free(resume_point->outputs[i].aside);
        free(resume_point->outputs[i].kind_rows);
    }
    free(resume_point->outputs);
    fingerprints_free(&resume_point->fingerprints);
    free(resume_point->inputs);
    free(resume_point->telemetry);
    *resume_point = (ResumePoint){0};
}

static bool exists(const char *path) { return access(path, F_OK) == 0; }

static int64_t length_of(const EarlierOutput *earlier, const char *name) {
    const DatasetVariable *variable = name ? dataset_reader_find(earlier->reader, name) : NULL;
    return variable && variable->rank == 1 ? (int64_t)variable->shape[0] : 0;
}

static bool check_length(const EarlierOutput *earlier, const char *name, int64_t minimum) {
    return length_of(earlier, name) >= minimum ||
           diag_refuse(earlier->diag, earlier->place,
                       "cannot resume: its %s is shorter than the run left it", name);
}

/* For a one-dimensional variable whose items have 8 bytes. */
static bool read_items(const EarlierOutput *earlier, const char *name, DatasetType type,
                       int64_t first, int64_t count, void *to) {
    const DatasetVariable *variable = name ? dataset_reader_find(earlier->reader, name) : NULL;
    if (!variable || variable->type != type || variable->rank != 1 || first < 0)
        return diag_refuse(earlier->diag, earlier->place,
                           "cannot resume: its %s is not as waft wrote it", name);
    return check_length(earlier, name, first + count) &&
           dataset_reader_read(earlier->reader, variable, (size_t)first, (size_t)count, to,
                               earlier->diag);
}

/* Reads the step of the last of the first `count` frames or rows. */
static bool read_step(const EarlierOutput *earlier, const char *times, int64_t count,
                      int64_t *step) {
    double time = 0;
    if (!read_items(earlier, times, DATASET_DOUBLE, count - 1, 1, &time)) return false;
    *step = llround(time / earlier->model->clock.dt);
    return true;
}

static bool has_text(const EarlierOutput *earlier, const char *name, const char *text) {
    const char *found = dataset_reader_text(earlier->reader, NULL, name);
    return found && strcmp(found, text) == 0;
}

static bool read_fingerprints(ResumePoint *resume_point, const EarlierOutput *earlier) {
    const char *inputs = dataset_reader_text(earlier->reader, NULL, OUTPUT_INPUTS),
               *commands = dataset_reader_text(earlier->reader, NULL, OUTPUT_COMMAND_FILE);
    resume_point->script_hash = commands ? strtoull(commands, NULL, 16) : 0;
    return (resume_point->inputs = strdup(inputs ? inputs : "")) || diag_no_memory(earlier->diag);
}

static bool read_results(ResumePoint *resume_point, const EarlierOutput *earlier) {
    const Telemetry *telemetry = &earlier->model->telemetry;
    const char *digest = dataset_reader_text(earlier->reader, NULL, "digest");
    resume_point->digest = digest ? strtoull(digest, NULL, 16) : 0;
    resume_point->telemetry = calloc(telemetry->count + 1, sizeof(double));
    bool ok = resume_point->telemetry || diag_no_memory(earlier->diag);
    for (size_t i = 0; ok && i < telemetry->count; i++)
        ok = read_items(earlier, telemetry->metrics[i].name, DATASET_DOUBLE,
                        length_of(earlier, "telemetry_time") - 1, 1, &resume_point->telemetry[i]);
    return resume_point->finished = ok;
}

static bool count_kind_rows(const EarlierOutput *earlier, const Kind *kind, int64_t frames,
                            int64_t *rows) {
    Pool *pool = earlier->model->builder.pool;
    int64_t *counts = calloc((size_t)frames + 1, sizeof *counts);
    bool ok = (counts || diag_no_memory(earlier->diag)) &&
              read_items(earlier, pool_format(pool, "%s_count", kind->name), DATASET_INT64, 0,
                         frames, counts);
    for (int64_t i = 0; ok && i < frames; i++) *rows += counts[i];
    free(counts);
    return ok && check_length(earlier, pool_format(pool, "%s_id", kind->name), *rows);
}

static bool find_row_spacing(ResumePoint *resume_point, const EarlierOutput *earlier) {
    int64_t before = 0;
    const OutputExtent *kept = &resume_point->outputs[0].kept;
    if (kept->rows < 2) return true;
    if (!read_step(earlier, "telemetry_time", kept->rows - 1, &before)) return false;
    resume_point->row_spacing = kept->last_row_step - before;
    return true;
}

static bool find_kept(ResumePoint *resume_point, const EarlierOutput *earlier) {
    const OutputConfig *config = model_output(earlier->model, earlier->index);
    OutputStart *start = &resume_point->outputs[earlier->index];
    OutputExtent *kept = &start->kept;
    start->opening = DATASET_CONTINUE;
    start->kind_rows = calloc(config->kind_count + 1, sizeof(int64_t));
    bool ok =
        (start->kind_rows || diag_no_memory(earlier->diag)) &&
        checkpoint_extent(&resume_point->checkpoint, config, kept, earlier->diag) &&
        read_step(earlier, "time", kept->frames, &kept->last_frame_step) &&
        check_length(earlier, output_log_name(earlier->reader), kept->log_bytes) &&
        (!kept->rows || read_step(earlier, "telemetry_time", kept->rows, &kept->last_row_step));
    for (size_t i = 0; ok && i < config->kind_count; i++)
        ok = count_kind_rows(earlier, config->kinds[i], kept->frames, &start->kind_rows[i]);
    return ok && ((kept->last_frame_step <= resume_point->checkpoint.step &&
                   kept->last_row_step <= resume_point->checkpoint.step) ||
                  diag_refuse(earlier->diag, earlier->place, "cannot resume: %s is of another run",
                              resume_point->checkpoint.path));
}

static bool refuse_shorter(const EarlierOutput *earlier, int64_t done) {
    return diag_refuse(earlier->diag, earlier->place,
                       "cannot resume: %" PRId64
                       " steps are done, and the run is to have only %" PRId64,
                       done, earlier->model->clock.steps);
}

static bool find_continuation(ResumePoint *resume_point, const EarlierOutput *earlier) {
    const Model *model = earlier->model;
    Checkpoint *checkpoint = &resume_point->checkpoint;
    resume_point->continues = true;
    if (!checkpoint_open(checkpoint, model->output.checkpoint_path, NULL, earlier->diag))
        return diag_append(earlier->diag, "; to start again, give --force in place of --resume");
    return scenario_diff_check(&model->ini, checkpoint->scenario, checkpoint->path,
                               earlier->diag) &&
           (checkpoint->step <= model->clock.steps || refuse_shorter(earlier, checkpoint->step)) &&
           find_kept(resume_point, earlier) && find_row_spacing(resume_point, earlier);
}

/* Chooses an unused name beside the real file, since a symbolic link may lead to another file
   system. */
static bool choose_aside(OutputStart *start, const char *path, Diag *diag) {
    char target[PATH_MAX], aside[PATH_MAX];
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode) && realpath(path, target)) {
        if (!dataset_has_known_extension(target))
            strncat(target, strrchr(path, '.'), PATH_MAX - 1 - strlen(target));
        path = target;
    }
    start->opening = DATASET_REPLACE;
    return path_find_unused(aside, path, '.', 1, diag) &&
           ((start->aside = strdup(aside)) || diag_no_memory(diag));
}

static bool check_scenario(const EarlierOutput *earlier, double *version) {
    const char *scenario = dataset_reader_text(earlier->reader, NULL, "scenario");
    if (!scenario || !dataset_reader_number(earlier->reader, NULL, "format_version", version))
        return diag_refuse(earlier->diag, earlier->place, "cannot resume: waft did not write it");
    if (*version > OUTPUT_FORMAT_VERSION)
        return diag_refuse(earlier->diag, earlier->place,
                           "cannot resume: a later waft wrote it, in format %g", *version);
    return scenario_diff_check(&earlier->model->ini, scenario, earlier->place.file, earlier->diag);
}

static bool inspect_first(ResumePoint *resume_point, const EarlierOutput *earlier) {
    const Model *model = earlier->model;
    double version = 0;
    if (!check_scenario(earlier, &version)) return false;
    bool complete = has_text(earlier, "status", OUTPUT_COMPLETE);
    if (complete) {
        if (!read_step(earlier, "time", length_of(earlier, "time"), &resume_point->steps))
            return false;
        if (resume_point->steps > model->clock.steps)
            return refuse_shorter(earlier, resume_point->steps);
        if (resume_point->steps == model->clock.steps ||
            has_text(earlier, "reason", OUTPUT_STOP_WHEN))
            return (version < 2 || read_fingerprints(resume_point, earlier)) &&
                   read_results(resume_point, earlier);
    }
    if (exists(model->output.checkpoint_path)) return find_continuation(resume_point, earlier);
    if (!complete) return choose_aside(resume_point->outputs, model->output.path, earlier->diag);
    return diag_refuse(earlier->diag, earlier->place,
                       "it is complete, and left no checkpoint to go on from; checkpoint_every in "
                       "[output] leaves one, and --force in place of --resume starts again");
}

/* It follows the first output. If the run starts again, its frames are kept aside too. */
static bool inspect_further(ResumePoint *resume_point, const EarlierOutput *earlier) {
    return check_scenario(earlier, &(double){0}) &&
           (resume_point->continues ? find_kept(resume_point, earlier)
                                    : choose_aside(&resume_point->outputs[earlier->index],
                                                   earlier->place.file, earlier->diag));
}

static bool find_resumption(ResumePoint *resume_point, Model *model, size_t index, Diag *diag) {
    const char *path = model_output(model, index)->path;
    EarlierOutput earlier = {model, index, NULL, {path, 0}, diag};
    if (!dataset_reader_open(&earlier.reader, path, diag)) return false;
    bool ok = (index ? inspect_further : inspect_first)(resume_point, &earlier);
    dataset_reader_close(earlier.reader);
    return ok;
}

bool resume_check_overwrite(const FileSet *files, const char *output, Diag *diag) {
    static const char *const SUFFIXES[] = {"", ".ckpt", ".ckpt.part", ".lock"};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(SUFFIXES); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s", output, SUFFIXES[i]);
        ok = file_set_check_overwrite(files, path, diag);
    }
    return ok;
}

static bool find_output(ResumePoint *out, Model *model, size_t index, const Options *options,
                        Diag *diag) {
    const char *path = model_output(model, index)->path;
    OutputStart *start = &out->outputs[index];
    start->opening = options->force && !options->resume ? DATASET_REPLACE : DATASET_NEW;
    if (!resume_check_overwrite(&model->inputs, path, diag) ||
        !resume_check_overwrite(&model->run_files, path, diag) ||
        !dataset_check_path(path, options->resume ? DATASET_REPLACE : start->opening, diag) ||
        !lock_acquire(&start->lock, path, diag))
        return false;
    if (options->resume && exists(path)) return find_resumption(out, model, index, diag);
    const char *checkpoint = model->output.checkpoint_path;
    const bool is_missing =
        index ? out->continues : start->opening == DATASET_NEW && exists(checkpoint);
    return !is_missing ||
           diag_refuse(diag, (Place){checkpoint, 0},
                       "its output, %s, is missing; put that back to resume, or start again with "
                       "--force alone",
                       path);
}

static bool find_on_disk(ResumePoint *out, Model *model, const Options *options, Diag *diag) {
    if (!model->output.path)
        return !options->resume ||
               diag_refuse(diag, NOWHERE, "--resume needs an output to go on with");
    bool ok = true;
    for (size_t i = 0; ok && !out->finished && i < out->output_count; i++)
        ok = find_output(out, model, i, options, diag);
    return ok;
}

static bool broadcast_outputs(ResumePoint *out, Ranks *ranks, Diag *diag) {
    bool ok = true;
    for (OutputStart *start = out->outputs; ok && start < out->outputs + out->output_count; start++)
        ok = ranks_broadcast(ranks, 0, &start->opening, sizeof start->opening, diag) &&
             ranks_broadcast(ranks, 0, &start->kept, sizeof start->kept, diag);
    return ok;
}

/* Broadcasts what the first rank found on the disk. */
static bool broadcast(ResumePoint *out, const Model *model, Ranks *ranks, Diag *diag) {
    ResumePoint first = *out;
    size_t input_bytes = out->inputs ? strlen(out->inputs) + 1 : 0;
    if (!ranks_broadcast(ranks, 0, &first, sizeof first, diag) ||
        !ranks_broadcast(ranks, 0, &input_bytes, sizeof input_bytes, diag) ||
        !broadcast_outputs(out, ranks, diag))
        return false;
    if (ranks_this_rank(ranks)) {
        *out = (ResumePoint){out->outputs,
                             out->output_count,
                             first.continues,
                             .row_spacing = first.row_spacing,
                             .finished = first.finished,
                             first.steps,
                             first.digest};
        if (input_bytes && !(out->inputs = malloc(input_bytes))) return diag_no_memory(diag);
    }
    return (!input_bytes || ranks_broadcast(ranks, 0, out->inputs, input_bytes, diag)) &&
           (ranks_this_rank(ranks) == 0 || !out->continues ||
            checkpoint_open(&out->checkpoint, model->output.checkpoint_path, ranks, diag));
}

/* Format 1 has no fingerprints, so a run that resumes from it accepts and records the files as they
   are. */
static bool check_inputs(ResumePoint *out, const Model *model, const Options *options, Diag *diag) {
    const char *text = out->finished ? out->inputs : out->checkpoint.inputs,
               *origin = out->finished ? model->output.path : out->checkpoint.path;
    if (!text && model->builder.inputs.count)
        options_log(
            options, WAFT_WARNING,
            "warning: %s is of format 1, which does not show whether an input file has changed",
            origin);
    out->fingerprints.stamp = out->checkpoint.input_stamp;
    if (!fingerprints_parse(&out->fingerprints, text ? text : "", options->ranks, origin, diag))
        return false;
    return fingerprints_verify(&out->fingerprints, model, origin, diag) ||
           diag_append(diag,
                       "; put the file back, or start again with --force in place of --resume");
}

/* The default spacing depends on the run's length, which may have changed. If only the first row
   exists, the spacing must be long enough that no row was due before the checkpoint. */
static void keep_row_spacing(const ResumePoint *resume_point, Model *model,
                             const Options *options) {
    double *every = &model->output.telemetry_every, dt = model->clock.dt, by_default = *every;
    if (model->output.has_telemetry_every || !resume_point->outputs[0].kept.rows) return;
    *every = resume_point->row_spacing
                 ? (double)resume_point->row_spacing * dt
                 : fmax(by_default, (double)(resume_point->checkpoint.step + 1) * dt);
    if (*every != by_default)
        options_log(options, WAFT_NOTE,
                    "telemetry has a row every %g, so that its times stay even; telemetry_every "
                    "in [output] changes that",
                    *every);
}

/* A member that has not started still continues its sweep. */
static bool check_new_run(const Model *model, const Options *options, Diag *diag) {
    const Diag *refusal = model->builder.refusal_if_new;
    if (!refusal || refusal->kind == DIAG_NONE || options->parent) return true;
    *diag = *refusal;
    return false;
}

bool resume_find(ResumePoint *out, Model *model, const Options *options, Diag *diag) {
    *out = (ResumePoint){.outputs = calloc(model_output_count(model), sizeof(OutputStart))};
    if (!out->outputs) return diag_no_memory(diag);
    out->output_count = model_output_count(model);
    if ((ranks_this_rank(options->ranks) == 0 && !find_on_disk(out, model, options, diag)) ||
        !broadcast(out, model, options->ranks, diag))
        return false;
    if (!out->finished && !out->continues) return check_new_run(model, options, diag);
    if (!check_inputs(out, model, options, diag)) return false;
    keep_row_spacing(out, model, options);
    return true;
}
