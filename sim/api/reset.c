/* reset.c: the public interface to running a model again.

   The next run is planned afresh from the scenario's text, so no state of any part of the model can
   carry over. Only what is slow to make is kept: the back end, its kernels, and the input cache. */
#include "sim/api/reset.h"

#include "io/text/word.h"
#include "sim/api/outputs.h"

#include <stdlib.h>
#include <string.h>

static const size_t INPUT_CACHE_BYTES = (size_t)512 << 20;

void reset_point_free(ResetPoint *point) {
    free(point->path);
    free(point->text);
    free(point->output);
    free(point->steps);
    *point = (ResetPoint){0};
}

static bool copy_text(char **to, const char *text, Diag *diag) {
    char *copy = text ? strdup(text) : NULL;
    if (text && !copy) return diag_no_memory(diag);
    free(*to);
    *to = copy;
    return true;
}

static bool open_cache(Waft *waft) {
    if (!waft->input_cache) waft->input_cache = byte_cache_create(INPUT_CACHE_BYTES);
    return waft->input_cache || diag_no_memory(&waft->diag);
}

WaftStatus waft_keep_inputs(Waft *waft) {
    return handle_status(waft, handle_begin_call(waft, HANDLE_NEW) && open_cache(waft));
}

/* Options, keys and maps */

static bool remember_first_load(ResetPoint *point, const Waft *waft, Diag *diag) {
    const Options *options = &waft->options;
    const GivenMaps *maps = &waft->given_maps;
    point->max_wall = options->max_wall;
    point->assignment_count = options->assignments.count;
    point->map_count = 0;
    while (point->map_count < maps->count && !maps->at[point->map_count].is_state)
        point->map_count++;
    return copy_text(&point->output, options->output, diag) &&
           copy_text(&point->steps, options->steps, diag);
}

static bool remember(ResetPoint *point, const Waft *waft, Diag *diag) {
    if (waft->state == HANDLE_NEW)
        return point->text || diag_refuse(diag, NOWHERE, "no scenario is loaded");
    return (point->text || remember_first_load(point, waft, diag)) &&
           copy_text(&point->path, waft->model.ini.path, diag) &&
           copy_text(&point->text, waft->model.ini.text, diag);
}

static bool restore_first_load(Waft *waft) {
    ResetPoint *point = &waft->reset_point;
    Options *options = &waft->options;
    while (options->assignments.count > point->assignment_count) {
        Assignment *last = &options->assignments.at[--options->assignments.count];
        free(last->text);
        free(last->origin);
    }
    given_maps_truncate(&waft->given_maps, point->map_count);
    options->force = options->resume = point->names_output = false;
    options->max_wall = point->max_wall;
    options->started_at = wall_seconds();
    options->interrupted_by = NULL;
    return copy_text(&options->output, point->output, &waft->diag) &&
           copy_text(&options->steps, point->steps, &waft->diag);
}

bool reset_note_option(ResetPoint *point, const char *name, Diag *diag) {
    point->names_output |= strcasecmp(name, "output") == 0;
    return !point->text || word_is_among(span_of(name), "output steps force resume max-wall") ||
           diag_refuse(diag, NOWHERE,
                       "after a reset, only the options output, steps, force, resume and max-wall "
                       "can change, and not '%s'",
                       name);
}

/* Outputs */

/* Its outputs then hold only the first state, which the scenario gives again. */
static bool has_not_begun(const Waft *waft) {
    return waft_is_running(waft) && !waft_steps_done(waft) && !waft->run.server.lamport_time &&
           !waft->options.resume;
}

bool reset_choose_outputs(Waft *waft) {
    ResetPoint *point = &waft->reset_point;
    Options *options = &waft->options;
    if (!point->text || options->force || options->resume) return true;
    options->force = point->unused_outputs && point->unused_outputs == outputs_identify(waft);
    return options->force || point->names_output || outputs_number(waft);
}

/* The reset */

static bool check_alone(Waft *waft) {
    waft->diag.kind = DIAG_NONE;
    return !waft->controllers ||
           diag_refuse(&waft->diag, NOWHERE, "destroy the model's controllers before a reset");
}

/* False if the run's output could not be completed. */
static bool end_run(Waft *waft) {
    const bool is_open = waft->state == HANDLE_RUNNING;
    if (is_open && !handle_begin_call(waft, HANDLE_RUNNING)) return false;
    if (!has_not_begun(waft)) waft->reset_point.unused_outputs = 0;
    return !is_open || handle_end_run(waft, true) != WAFT_FAILED;
}

WaftStatus waft_reset(Waft *waft) {
    if (!check_alone(waft) || !remember(&waft->reset_point, waft, &waft->diag) ||
        !open_cache(waft) || !end_run(waft))
        return handle_end_call(waft, false);
    handle_free_run(waft);
    kept_backend_reset(&waft->kept);
    byte_cache_trim(waft->input_cache);
    return handle_status(waft, restore_first_load(waft));
}

WaftStatus waft_reload(Waft *waft) {
    const ResetPoint *point = &waft->reset_point;
    return point->text ? waft_load_text(waft, point->path, point->text)
                       : handle_status(waft, diag_refuse(&waft->diag, NOWHERE,
                                                         "the model has not been reset"));
}

/* A trial of a reset */

static bool copy_point(ResetPoint *to, const ResetPoint *from, Diag *diag) {
    *to = *from;
    to->path = to->text = to->output = to->steps = NULL;
    return copy_text(&to->path, from->path, diag) && copy_text(&to->text, from->text, diag) &&
           copy_text(&to->output, from->output, diag) && copy_text(&to->steps, from->steps, diag);
}

/* The copy of the options still points to the model's input cache. */
static bool copy_first_load(Waft *trial, const Waft *model) {
    ResetPoint *point = &trial->reset_point;
    Diag *diag = &trial->diag;
    reset_point_free(point);
    options_free(&trial->options);
    given_maps_truncate(&trial->given_maps, 0);
    bool ok = options_copy(&trial->options, &model->options, diag) &&
              copy_point(point, &model->reset_point, diag) && remember(point, model, diag);
    trial->options.on_message = NULL; /* the reset itself gives the warnings */
    if (!has_not_begun(model)) point->unused_outputs = 0;
    for (size_t i = 0; ok && i < point->map_count; i++) {
        const GivenMap *map = &model->given_maps.at[i];
        ok = given_maps_add(&trial->given_maps, map->name, map->values, map->count, false, diag);
    }
    return ok && restore_first_load(trial);
}

WaftStatus waft_prepare_trial(Waft *trial, const Waft *model) {
    return handle_status(trial,
                         handle_begin_call(trial, HANDLE_NEW) &&
                             (trial != model || diag_refuse(&trial->diag, NOWHERE,
                                                            "a trial needs a handle of its own")) &&
                             copy_first_load(trial, model));
}
