/* main.c: the waft program. */
#include "sim/api/job.h"
#include "sim/cli/arguments.h"
#include "sim/cli/new.h"
#include "sim/cli/progress.h"
#include "sim/cli/results.h"
#include "sim/cli/signals.h"
#include "sim/cli/view.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Waft *waft;
    Arguments arguments;
    Progress progress;
    Ranks *split; /* those that run one model together, of which only the first speaks; or NULL */
} Program;

static void say(Program *program, const char *message) {
    progress_clear(&program->progress);
    if (ranks_own(program->split) == 0) fprintf(stderr, "%s\n", message);
}

static void on_message(void *data, WaftLevel level, const char *message) {
    Program *program = data;
    if (level != WAFT_NOTE || !program->arguments.quiet) say(program, message);
}

static void on_reply(void *data, int controller, const char *command, const WaftReply *reply) {
    (void)controller;
    if (reply->outcome != WAFT_APPLIED || strncasecmp(command, "probe", strlen("probe")) != 0)
        return;
    progress_clear(&((Program *)data)->progress);
    results_print_probe(command + strlen("probe"), reply);
}

/* Says why, if a call of the library failed. */
static WaftStatus told(Program *program, WaftStatus status) {
    progress_clear(&program->progress);
    if (status != WAFT_OK) say(program, waft_error(program->waft));
    return status;
}

static WaftStatus cannot_write(const char *path, WaftStatus status) {
    fprintf(stderr, "%s: %s\n", path,
            errno == EEXIST ? "it exists; give --force to replace it" : strerror(errno));
    return status;
}

/* Tries the path and leaves it as it was, so that a slip does not cost a whole run. */
static bool can_write(const char *path, bool force) {
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (file >= 0) return close(file) == 0 && unlink(path) == 0;
    struct stat status;
    if (errno != EEXIST || stat(path, &status) != 0) return false;
    errno = S_ISDIR(status.st_mode) ? EISDIR : EEXIST;
    return force && errno == EEXIST && access(path, W_OK) == 0;
}

static WaftStatus bench(Program *program) {
    const Arguments *arguments = &program->arguments;
    const WaftTiming *timings = NULL;
    size_t count = 0;
    if (arguments->csv && !can_write(arguments->csv, arguments->force))
        return cannot_write(arguments->csv, WAFT_BAD_INPUT);
    WaftStatus status = told(program, waft_bench(program->waft, &timings, &count));
    if (status != WAFT_OK) return status;
    results_print(program->waft);
    if (!results_print_timings(timings, count)) return cannot_write("stdout", WAFT_FAILED);
    if (!arguments->csv) return WAFT_OK;
    FILE *csv = fopen(arguments->csv, arguments->force ? "w" : "wx");
    if (csv) results_write_timings(csv, timings, count);
    return csv && fclose(csv) == 0 ? WAFT_OK : cannot_write(arguments->csv, WAFT_FAILED);
}

static WaftStatus sweep(Program *program) {
    const Arguments *arguments = &program->arguments;
    Diag diag = {0};
    SweepTally tally = {0};
    Ranks *ranks = NULL;
    program->progress.noun = "member";
    WaftStatus status = waft_job_join(&ranks, &diag)
                            ? sweep_obey(program->waft, arguments->scenario, ranks,
                                         &arguments->sweep, &tally, &diag)
                            : WAFT_BAD_INPUT;
    progress_clear(&program->progress);
    if (ranks_own(ranks) == 0 && status != WAFT_OK) say(program, diag.message);
    if (ranks_own(ranks) == 0 && tally.members) sweep_print_tally(&arguments->sweep, &tally);
    if (fflush(stdout) != 0) status = cannot_write("stdout", WAFT_FAILED);
    waft_job_leave(ranks);
    return status;
}

static WaftStatus obey(Program *program) {
    Waft *waft = program->waft;
    const Arguments *arguments = &program->arguments;
    const char *report = "";
    if (arguments->command == COMMAND_VIEW ||
        (arguments->command == COMMAND_RUN && arguments->view)) {
        waft_on_progress(waft, NULL, NULL);
        WaftStatus status = view_show(waft, arguments);
        return fflush(stdout) == 0 ? status : cannot_write("stdout", WAFT_FAILED);
    }
    if (arguments->command == COMMAND_SWEEP) return sweep(program);
    if (arguments->command == COMMAND_RENDER)
        return render_output(arguments->scenario, &arguments->render, arguments->force,
                             arguments->quiet);
    if (arguments->command == COMMAND_NEW) {
        WaftStatus status = new_obey(arguments);
        return fflush(stdout) == 0 ? status : cannot_write("stdout", WAFT_FAILED);
    }
    WaftStatus status =
        arguments->scenario ? told(program, waft_load(waft, arguments->scenario)) : WAFT_OK;
    if (status != WAFT_OK) return status;
    switch (arguments->command) {
    case COMMAND_HELP: arguments_print_help(stdout); break;
    case COMMAND_VERSION: printf("waft %s\n", waft_version()); break;
    case COMMAND_DEVICES: status = told(program, waft_devices(waft, &report)); break;
    case COMMAND_CHECK: status = told(program, waft_check(waft, &report)); break;
    case COMMAND_NEW:
    case COMMAND_SWEEP:
    case COMMAND_VIEW:
    case COMMAND_RENDER: break;
    case COMMAND_BENCH: status = bench(program); break;
    case COMMAND_RUN:
        signals_interrupt(waft);
        status = told(program, waft_run(waft));
        signals_interrupt(NULL);
        if (ranks_own(program->split) != 0) break;
        if (status == WAFT_OK || (status == WAFT_STOPPED && waft_digest(waft))) results_print(waft);
    }
    if (status == WAFT_OK && ranks_own(program->split) == 0) fputs(report, stdout);
    return fflush(stdout) == 0 ? status : cannot_write("stdout", WAFT_FAILED);
}

/* Under a launcher. Even a command that is not `understood` joins, so as to be refused once. */
static bool join_job(Program *program, bool understood, Diag *diag) {
    Subcommand command = program->arguments.command;
    bool splits = (command == COMMAND_RUN && !program->arguments.view) || command == COMMAND_CHECK;
    if (understood && command != COMMAND_RUN && command != COMMAND_CHECK &&
        command != COMMAND_BENCH && command != COMMAND_VIEW)
        return true;
    if (!waft_job_join(&program->split, diag)) return false;
    waft_job_split(program->waft, program->split);
    bool ok =
        understood &&
        (splits || !program->split ||
         diag_refuse(diag, NOWHERE, "bench and the window need one process, and %d were started",
                     program->split->count));
    return ranks_agree(program->split, ok, diag);
}

int main(int count, char **words) {
    Program program = {.waft = waft_create(), .progress.noun = "step"};
    Diag diag = {0};
    WaftStatus status = WAFT_BAD_INPUT;
    if (!program.waft) return (int)cannot_write("waft", WAFT_FAILED);
    if (join_job(&program, arguments_parse(&program.arguments, program.waft, count, words, &diag),
                 &diag)) {
        waft_on_message(program.waft, on_message, &program);
        waft_on_reply(program.waft, on_reply, &program);
        if (!program.arguments.quiet && ranks_own(program.split) == 0 && isatty(STDERR_FILENO))
            waft_on_progress(program.waft, progress_show, &program.progress);
        status = obey(&program);
    } else if (ranks_own(program.split) == 0)
        fprintf(stderr, "waft: %s\nSee waft --help.\n", diag.message);
    waft_destroy(program.waft);
    waft_job_leave(program.split);
    return (int)status;
}
