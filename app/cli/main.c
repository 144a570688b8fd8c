/* main.c: the waft program, which dispatches its commands. */
#include "app/cli/arguments.h"
#include "app/cli/converge.h"
#include "app/cli/export.h"
#include "app/cli/new.h"
#include "app/cli/progress.h"
#include "app/cli/render.h"
#include "app/cli/results.h"
#include "app/cli/signals.h"
#include "app/cli/sweep.h"
#include "app/cli/view.h"
#include "io/files/durable.h"
#include "io/ini/settings.h"
#include "sim/api/internal.h"
#include "sim/status.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Waft *waft;
    Arguments arguments;
    Progress progress;
    Ranks *ranks; /* the ranks that share one model, or NULL; only rank 0 prints */
} Invocation;

static void report_message(Invocation *program, const char *message) {
    progress_clear(&program->progress);
    if (ranks_this_rank(program->ranks) == 0) fprintf(stderr, "%s\n", message);
}

static void on_message(void *data, WaftLevel level, const char *message) {
    Invocation *program = data;
    if (level != WAFT_NOTE || !arguments_have(&program->arguments, "--quiet"))
        report_message(program, message);
}

static void on_reply(void *data, int controller, const char *command, const WaftReply *reply) {
    (void)controller;
    if (reply->outcome != WAFT_APPLIED || strncasecmp(command, "probe", strlen("probe")) != 0)
        return;
    progress_clear(&((Invocation *)data)->progress);
    results_print_probe(command + strlen("probe"), reply);
}

/* Prints the library's error if a call failed, and returns the call's status. */
static WaftStatus report_failure(Invocation *program, WaftStatus status) {
    progress_clear(&program->progress);
    if (status != WAFT_OK) report_message(program, waft_error(program->waft));
    return status;
}

static WaftStatus cannot_write(const char *path, WaftStatus status) {
    fprintf(stderr, "%s: %s\n", path,
            errno == EEXIST ? "it exists; give --force to replace it" : strerror(errno));
    return status;
}

/* A closed stdout is an error only if something was printed. */
static WaftStatus flush_results(WaftStatus status) {
    errno = durable_sync_stream(stdout);
    return !errno || (errno == EBADF && !ferror(stdout)) ? status
                                                         : cannot_write("stdout", WAFT_FAILED);
}

/* Tests the path without changing it, so that a bad path is found before the run and not after. */
static bool can_write(const char *path, bool force) {
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (file >= 0) {
        close(file);
        return unlink(path) == 0;
    }
    struct stat status;
    if (errno != EEXIST || stat(path, &status) != 0) return false;
    errno = S_ISDIR(status.st_mode) ? EISDIR : EEXIST;
    return force && errno == EEXIST && access(path, W_OK) == 0;
}

static WaftStatus load(Invocation *program) {
    return report_failure(program, waft_load(program->waft, program->arguments.operand));
}

static WaftStatus run(Invocation *program) {
    Waft *waft = program->waft;
    WaftStatus status = load(program);
    if (status != WAFT_OK) return status;
    signals_forward_to(waft);
    status = report_failure(program, waft_run(waft));
    signals_forward_to(NULL);
    bool has_results = status == WAFT_OK || (status == WAFT_STOPPED && waft_digest(waft));
    if (has_results && ranks_this_rank(program->ranks) == 0) results_print(waft);
    return status;
}

static WaftStatus print_report(Invocation *program, WaftStatus (*describe)(Waft *, const char **)) {
    const char *report = "";
    WaftStatus status = report_failure(program, describe(program->waft, &report));
    if (status == WAFT_OK && ranks_this_rank(program->ranks) == 0) fputs(report, stdout);
    return status;
}

static WaftStatus check(Invocation *program) {
    WaftStatus status = load(program);
    return status == WAFT_OK ? print_report(program, waft_check) : status;
}

static WaftStatus bench(Invocation *program) {
    const char *path = arguments_value(&program->arguments, "--csv");
    bool force = arguments_have(&program->arguments, "--force");
    const WaftTiming *timings = NULL;
    size_t count = 0;
    WaftStatus status = load(program);
    if (status == WAFT_OK && path)
        status = report_failure(program, waft_check_overwrite(program->waft, path));
    if (status != WAFT_OK) return status;
    if (path && !can_write(path, force)) return cannot_write(path, WAFT_BAD_INPUT);
    status = report_failure(program, waft_bench(program->waft, &timings, &count));
    if (status != WAFT_OK) return status;
    results_print(program->waft);
    if (!results_print_timings(timings, count)) return cannot_write("stdout", WAFT_FAILED);
    if (!path) return WAFT_OK;
    FILE *csv = fopen(path, force ? "w" : "wx");
    if (!csv) return cannot_write(path, WAFT_FAILED);
    results_write_timings(csv, timings, count);
    int error = durable_sync_stream(csv);
    fclose(csv);
    return (errno = error) ? cannot_write(path, WAFT_FAILED) : WAFT_OK;
}

static WaftStatus converge(Invocation *program) {
    Diag diag = {0};
    WaftStatus status =
        converge_execute(program->waft, &program->arguments, &program->progress, &diag);
    if (status != WAFT_OK) report_message(program, diag.message);
    return status;
}

/* A sweep's ranks decompose no model: each runs its own members, and prints their messages. */
static WaftStatus sweep(Invocation *program) {
    Diag diag = {0};
    SweepCounts counts = {0};
    Ranks *ranks = NULL;
    program->progress.noun = "member";
    WaftStatus status =
        waft_job_join(&ranks, &diag)
            ? sweep_execute(program->waft, &program->arguments, ranks, &counts, &diag)
            : WAFT_BAD_INPUT;
    progress_clear(&program->progress);
    if (ranks_this_rank(ranks) == 0 && status != WAFT_OK) report_message(program, diag.message);
    if (ranks_this_rank(ranks) == 0 && counts.members)
        sweep_print_counts(&program->arguments, &counts);
    status = flush_results(status); /* before another rank's exit can end the job */
    waft_job_leave(ranks);
    return status;
}

static WaftStatus execute(Invocation *program) {
    const Arguments *arguments = &program->arguments;
    Diag diag;
    bool only_prints = arguments->command == COMMAND_HELP || arguments->command == COMMAND_VERSION;
    if (!only_prints && !settings_check(&diag)) {
        report_message(program, diag.message);
        return status_of(false, &diag);
    }
    switch (arguments->command) {
    case COMMAND_NEW: return new_execute(arguments);
    case COMMAND_RUN:
        return arguments_have(arguments, "--view") ? view_execute(program->waft, arguments)
                                                   : run(program);
    case COMMAND_CHECK: return check(program);
    case COMMAND_BENCH: return bench(program);
    case COMMAND_CONVERGE: return converge(program);
    case COMMAND_SWEEP: return sweep(program);
    case COMMAND_VIEW: return view_execute(program->waft, arguments);
    case COMMAND_RENDER: return render_execute(arguments);
    case COMMAND_EXPORT: return export_execute(arguments);
    case COMMAND_DEVICES: return print_report(program, waft_devices);
    case COMMAND_HELP: arguments_print_help(stdout); break;
    case COMMAND_VERSION: printf("waft %s\n", waft_version()); break;
    }
    return WAFT_OK;
}

/* Joins the MPI job, if a launcher started the program. A command line that was not `parsed` joins
 * too, so that its error is printed only once. */
static bool join_job(Invocation *program, bool parsed, Diag *diag) {
    Subcommand command = program->arguments.command;
    bool decomposes = (command == COMMAND_RUN && !arguments_have(&program->arguments, "--view")) ||
                      command == COMMAND_CHECK;
    if (parsed && command != COMMAND_RUN && command != COMMAND_CHECK && command != COMMAND_BENCH &&
        command != COMMAND_CONVERGE && command != COMMAND_VIEW)
        return true;
    if (!waft_job_join(&program->ranks, diag)) return false;
    waft_job_decompose(program->waft, program->ranks);
    bool ok = parsed &&
              (decomposes || !program->ranks ||
               diag_refuse(diag, NOWHERE,
                           "converge, bench and the window need one process, and %d were started",
                           program->ranks->count));
    return ranks_agree(program->ranks, ok, diag);
}

int main(int count, char **words) {
    Invocation program = {.waft = waft_create(), .progress.noun = "step"};
    Diag diag = {0};
    WaftStatus status = WAFT_BAD_INPUT;
    if (!program.waft) return (int)cannot_write("waft", WAFT_FAILED);
    if (join_job(&program, arguments_parse(&program.arguments, program.waft, count, words, &diag),
                 &diag)) {
        waft_on_message(program.waft, on_message, &program);
        waft_on_reply(program.waft, on_reply, &program);
        if (!arguments_have(&program.arguments, "--quiet") && ranks_this_rank(program.ranks) == 0 &&
            isatty(STDERR_FILENO))
            waft_on_progress(program.waft, progress_show, &program.progress);
        status = flush_results(execute(&program));
    } else if (ranks_this_rank(program.ranks) == 0)
        fprintf(stderr, "waft: %s\nSee waft --help.\n", diag.message);
    arguments_free(&program.arguments);
    waft_destroy(program.waft);
    waft_job_leave(program.ranks);
    return (int)status;
}
