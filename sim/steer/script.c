/* script.c: gives every line a step. One without `at` acts where the `step`s before it have led. */
#include "sim/steer/script.h"

#include "io/text.h"
#include "solvers/expr/kernels/random.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A run that was stopped is replayed up to there. */
static bool read_ending(Stored *stored, const Model *model, char ending[64], Diag *diag) {
    const char *status = stored_text(stored, NULL, "status");
    const StoredVariable *times = stored_find(stored, "time");
    double time = 0;
    *ending = '\0';
    if (!status || strcmp(status, "stopped") != 0 || !times || times->type != DATASET_DOUBLE ||
        times->rank != 1 || !times->shape[0])
        return true;
    if (!stored_read(stored, times, times->shape[0] - 1, 1, &time, diag)) return false;
    snprintf(ending, 64, "at %lld stop\n", llround(time / model->clock.dt));
    return true;
}

static bool read_log(CommandScript *script, Stored *stored, const Model *model, Diag *diag) {
    const StoredVariable *log = stored_find(stored, output_log_name(stored));
    if (!log || log->type != DATASET_INT8 || log->rank != 1)
        return diag_refuse(diag, (Place){script->name, 0},
                           "it is no output of waft's, so it records no commands");
    if (!(script->text = calloc(log->shape[0] + 64, 1))) return diag_no_memory(diag);
    if (!stored_read(stored, log, 0, log->shape[0], script->text, diag)) return false;
    char *end = strrchr(script->text, '\n'); /* a run that was killed may have left half a line */
    return read_ending(stored, model, end ? end + 1 : script->text, diag);
}

bool script_read(CommandScript *out, const Options *options, const Model *model, Diag *diag) {
    *out = (CommandScript){options->replay ? options->replay : options->control,
                           .replays = options->replay != NULL};
    if (options->replay && options->control)
        return diag_refuse(diag, NOWHERE, "give --control or --replay, not both");
    if (options->replay) {
        Stored *stored = NULL;
        if (!stored_open(&stored, options->replay, diag)) return false;
        bool ok = read_log(out, stored, model, diag);
        stored_close(stored);
        return ok;
    }
    if (!options->control) return true;
    const char *path = strcmp(options->control, "-") == 0 ? "/dev/stdin" : options->control;
    struct stat status;
    if (stat(path, &status) != 0)
        return diag_refuse(diag, (Place){options->control, 0}, "cannot read it: %s",
                           strerror(errno));
    return !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) ||
           text_read(&out->text, path, INT_MAX - 1, diag);
}

/* What changes the model or its frames; and the stop that read_ending adds, which has no
   comment. */
static bool is_replayed(const Command *command, const char *line) {
    return command->verb <= VERB_REMOVE || command->verb == VERB_FRAME ||
           (command->verb == VERB_STOP && !strchr(line, '#'));
}

static bool schedule_line(const CommandScript *script, Steward *steward, const char *line,
                          int number, int64_t *cursor, Diag *diag) {
    const Batch *batch = &steward->batch;
    int64_t now = steward->simulation->step;
    Diag why_not;
    if (!batch_read(&steward->batch, steward->simulation->first, line, OWN_CONTROLLER, &why_not)) {
        if (script->replays)
            return diag_refuse(diag, (Place){script->name, 0}, "cannot replay '%.300s': %.1000s",
                               line, why_not.message);
        options_tell(steward->options, WAFT_WARNING, "%s:%d: %s", script->name, number,
                     why_not.message);
    }
    for (size_t i = 0; i < batch->count; i++) {
        const Command *command = &batch->at[i];
        int64_t step = command->at == COMMAND_NONE ? *cursor : command->at;
        if (script->replays &&
            (!is_replayed(command, line) ||
             (command->verb == VERB_FRAME && !steward->simulation->first->output.path)))
            continue;
        if (step < now) {
            options_tell(steward->options, WAFT_WARNING, "%s:%d: warning: its step is past",
                         script->name, number);
            return true;
        }
        if (command->verb == VERB_STEP)
            *cursor = (int64_t)fmin((double)step + command->value, 0x1p53);
        if (echoes_hear(&steward->echoes, command->at, command->text)) continue;
        Stamp stamp = steward_stamp(steward, command, NO_TICKET);
        if (!agenda_add(&steward->agenda, step, stamp, true, command->text, diag)) return false;
    }
    return true;
}

/* Hashes the script's commands, so that comments do not count. Returns how many of its lines hold
   those that have the hash `known`, or 0 if it does not begin with them. */
static int find_known_lines(Steward *steward, const char *text, uint64_t known, uint64_t *hash) {
    const Batch *batch = &steward->batch;
    int lines = 0;
    *hash = 1;
    for (int number = 1; *text; number++) {
        size_t length = strcspn(text, "\n");
        char *line = strndup(text, length);
        bool ok = line && batch_read(&steward->batch, steward->simulation->first, line,
                                     OWN_CONTROLLER, &(Diag){0});
        for (size_t i = 0; ok && i < batch->count; i++)
            *hash = mix_bits(*hash + (u64)batch->at[i].at) ^ hash_text(batch->at[i].text);
        if (*hash == known) lines = number;
        free(line);
        text += length + (text[length] != '\0');
    }
    return lines;
}

static bool restore(Steward *steward, const Steering *steering, bool keeps_scripted, Diag *diag) {
    const Options *options = steward->options;
    steward->time = steering->time;
    if (!agenda_read(&steward->agenda, steering->agenda, keeps_scripted, diag) ||
        !agenda_read(&steward->done, steering->done, true, diag))
        return false;
    return !(options->control || options->replay) ||
           (echoes_expect(&steward->echoes, &steward->agenda, diag) &&
            echoes_expect(&steward->echoes, &steward->done, diag));
}

bool script_schedule(const CommandScript *script, Steward *steward, const Steering *steering,
                     Diag *diag) {
    char *rest = script->text;
    steward->script = steering ? steering->script : 0;
    int known = rest ? find_known_lines(steward, rest, steward->script, &steward->script) : 0;
    bool ok = !steering || restore(steward, steering, !rest || known, diag);
    int64_t cursor = steward->simulation->step;
    for (int number = 1; ok && rest; number++) {
        const char *line = strsep(&rest, "\n");
        ok = number <= known || schedule_line(script, steward, line, number, &cursor, diag);
    }
    return ok;
}
