/* sweep.c: checks a sweep, prepares its folder, distributes the members, and counts their
   outcomes. */
#include "sim/sweep/sweep.h"

#include "sim/simulation/device.h"
#include "sim/status.h"
#include "sim/sweep/member.h"
#include "sim/sweep/summary.h"
#include "sim/sweep/workers.h"
#include "solvers/runtime/parallel/affinity.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const SweepConfig *config;
    Diag *diag;
    SweepContext context;
    size_t first, end; /* the members to run: all, or the one of --task */
    bool has_inputs;
    KeptBackend first_backend; /* checks that the device works, and keeps a GPU's context alive */
    SweepResults results;
    MemberJobs member_jobs; /* this rank's */
} Sweep;

static void sweep_close(Sweep *sweep) {
    free(sweep->member_jobs.at);
    results_close(&sweep->results);
    kept_backend_close(&sweep->first_backend);
    sweep_context_close(&sweep->context);
}

/* Checking */

/* Loads the first valid member. A member with bad values just fails; if none is valid, the sweep is
   refused with the first member's error. */
static bool load_any(SweepMember *out, Sweep *sweep) {
    for (size_t i = 0; i < sweep->context.members.count; i++) {
        if (member_load(out, &sweep->context, i, true)) return true;
        if (i == 0) *sweep->diag = *member_error(out);
        member_free(out);
    }
    return false;
}

static bool choose_members(Sweep *sweep) {
    const SweepConfig *config = sweep->config;
    size_t count = sweep->context.members.count;
    sweep->first = config->has_task ? (size_t)config->task : 0;
    sweep->end = config->has_task ? sweep->first + 1 : count;
    return sweep->end <= count ||
           diag_refuse(sweep->diag, (Place){"--task", 0},
                       "there is no member %d; they are numbered from 0 to %zu", config->task,
                       count - 1);
}

/* On success `sample` is a valid member, which the caller frees. */
static bool sweep_open(Sweep *sweep, const Waft *prototype, SweepMember *sample) {
    const SweepConfig *config = sweep->config;
    if (!sweep_context_open(&sweep->context, &prototype->options, config, sweep->diag) ||
        !load_any(sample, sweep))
        return false;
    double seed = (double)sample->waft->model.clock.seed;
    if ((!config->seeds ||
         members_add_seeds(&sweep->context.members, seed, (size_t)config->seeds)) &&
        choose_members(sweep))
        return true;
    member_free(sample);
    return false;
}

WaftStatus waft_sweep_count(const Waft *prototype, const SweepConfig *config, SweepCounts *counts,
                            Diag *diag) {
    Sweep sweep = {.config = config, .diag = diag};
    SweepMember sample = {0};
    bool ok = sweep_open(&sweep, prototype, &sample);
    *counts = (SweepCounts){.members = ok ? sweep.context.members.count : 0};
    member_free(&sample);
    sweep_close(&sweep);
    return status_of(ok, diag);
}

/* The device */

static bool is_long(Sweep *sweep, size_t index) {
    SweepMember member;
    double runs = (double)(sweep->end - sweep->first) / ranks_count(sweep->config->ranks);
    bool found = member_load(&member, &sweep->context, index, true) &&
                 !device_run_is_short(&member.waft->model, runs);
    member_free(&member);
    return found;
}

/* Chooses one device for all members. Only the first and last are examined, since lists tend to be
   sorted. */
static bool choose_device(Sweep *sweep, const SweepMember *sample) {
    SweepContext *context = &sweep->context;
    bool ignores_length = is_long(sweep, sweep->first) || is_long(sweep, sweep->end - 1);
    Options *options = &context->options;
    if (!options->device_given && options->backend != BACKEND_CPU)
        options->device = affinity_device(sweep->config->ranks);
    Options with_messages = *options;
    if (ranks_this_rank(sweep->config->ranks) == 0)
        with_messages.on_message = context->user_options->on_message;
    if (!kept_backend_prepare(&sweep->first_backend, &sample->waft->model, &with_messages,
                              ignores_length, sweep->diag))
        return false;
    options->backend = sweep->first_backend.backend->host_memory ? BACKEND_CPU : BACKEND_CUDA;
    options->backend_given = true;
    return true;
}

static bool check_all(Sweep *sweep, const Waft *prototype) {
    SweepMember sample;
    if (sweep->config->has_task && ranks_count(sweep->config->ranks) > 1)
        return diag_refuse(sweep->diag, (Place){"--task", 0},
                           "it runs one member in one process; leave it out to distribute the "
                           "members over the %d ranks",
                           ranks_count(sweep->config->ranks));
    if (!sweep_open(sweep, prototype, &sample)) return false;
    sweep->has_inputs = sample.waft->model.builder.inputs.count;
    bool ok = choose_device(sweep, &sample);
    member_free(&sample);
    return ok;
}

/* The folder */

static bool open_results(Sweep *sweep) {
    return results_open(&sweep->results, sweep->context.folder.results,
                        sweep->context.members.count, sweep->diag);
}

static MemberStatus recorded_status(const Sweep *sweep, size_t member) {
    return outcome_status(results_outcome(&sweep->results, member));
}

static bool was_complete(const Sweep *sweep, size_t member) {
    return sweep->context.options.resume && recorded_status(sweep, member) == MEMBER_COMPLETE &&
           access(folder_member(&sweep->context.folder, member).text, F_OK) == 0;
}

/* Whether the member completed or failed with the current scenario. After an edit, such as a new
   length, it has to be run again. */
static bool has_ended(const Sweep *sweep, size_t member) {
    Span hash = outcome_field(results_outcome(&sweep->results, member), OUTCOME_SCENARIO);
    return (was_complete(sweep, member) || recorded_status(sweep, member) == MEMBER_FAILED) &&
           span_starts_with(hash, sweep->context.scenario_hash.hex);
}

/* Failed members are retried only when all members have ended. Otherwise a job that requeues itself
   could spend all its time on the same failures. */
static bool have_all_ended(const Sweep *sweep) {
    size_t member = sweep->first;
    while (member < sweep->end && has_ended(sweep, member)) member++;
    return member == sweep->end;
}

/* Refuses a scenario edit, such as an impossible length, that would turn complete members into
   failed ones. */
static bool check_complete(Sweep *sweep) {
    bool ok = true;
    for (size_t i = sweep->first; ok && i < sweep->end; i++) {
        if (!was_complete(sweep, i) || has_ended(sweep, i)) continue;
        SweepMember member;
        ok = member_load(&member, &sweep->context, i, true) && member_can_resume(&member);
        if (!ok) *sweep->diag = *member_error(&member);
        member_free(&member);
    }
    return ok;
}

/* Whether the member is complete, or will resume from a checkpoint. */
static bool keeps_results(const Sweep *sweep, size_t member) {
    char checkpoint[PATH_MAX + sizeof ".ckpt"];
    snprintf(checkpoint, sizeof checkpoint, "%s.ckpt",
             folder_member(&sweep->context.folder, member).text);
    return recorded_status(sweep, member) == MEMBER_COMPLETE || access(checkpoint, F_OK) == 0;
}

static bool check_inputs_of(Sweep *sweep, size_t index, VerifiedInputs *verified) {
    SweepMember member;
    bool ok = member_load(&member, &sweep->context, index, true) &&
              member_has_same_inputs(&member, verified);
    if (!ok) *sweep->diag = *member_error(&member);
    member_free(&member);
    return ok;
}

/* A --task also checks one other complete member, if all members read the same files. */
static bool check_inputs(Sweep *sweep) {
    const SweepContext *context = &sweep->context;
    VerifiedInputs verified = {0};
    bool ok = true;
    for (size_t i = sweep->first; ok && context->options.resume && i < sweep->end; i++)
        ok = !keeps_results(sweep, i) || check_inputs_of(sweep, i, &verified);
    size_t other = 0,
           count = sweep->config->has_task && !context->varies_files ? context->members.count : 0;
    while (other < count &&
           (other == sweep->first || recorded_status(sweep, other) != MEMBER_COMPLETE))
        other++;
    ok = ok && (other == count || check_inputs_of(sweep, other, &verified));
    free(verified.text);
    return ok;
}

/* Members that will run again are first marked pending, so that a kill leaves no stale row. */
static bool mark_pending(Sweep *sweep) {
    SweepContext *context = &sweep->context;
    SweepResults *results = &sweep->results;
    bool is_stale = access(context->folder.summary, F_OK) != 0, retries = have_all_ended(sweep);
    for (size_t i = sweep->first; i < sweep->end; i++) {
        MemberStatus status = recorded_status(sweep, i);
        bool is_final = has_ended(sweep, i) && !(retries && status == MEMBER_FAILED);
        if (is_final || status == MEMBER_PENDING) continue;
        if (!results_record(results->folder, i, results->entries[i].revision, "", sweep->diag))
            return false;
        is_stale = true;
    }
    return !is_stale || summary_finalise(&context->folder, &context->members, results, sweep->diag);
}

/* On rank 0 only. */
static bool prepare_folder(Sweep *sweep) {
    SweepContext *context = &sweep->context;
    FolderRequest request = {&context->members,
                             &context->scenario,
                             sweep->first,
                             sweep->end,
                             sweep->config->has_task,
                             context->options.force,
                             context->options.resume,
                             &context->files};
    return folder_acquire(&context->folder, &request, sweep->diag) && open_results(sweep) &&
           (!sweep->has_inputs || check_inputs(sweep)) && check_complete(sweep) &&
           mark_pending(sweep);
}

/* Running */

/* Round-robin, but each round starts one rank later, so that no rank gets only one value of the
   last key. */
static bool is_assigned_here(const Ranks *ranks, size_t member) {
    size_t count = (size_t)ranks_count(ranks);
    return (member + member / count) % count == (size_t)ranks_this_rank(ranks);
}

static bool list_jobs(Sweep *sweep) {
    if (!sweep->results.entries && !open_results(sweep)) return false;
    for (size_t i = sweep->first; i < sweep->end; i++)
        if (is_assigned_here(sweep->config->ranks, i) && !has_ended(sweep, i) &&
            !LIST_PUSH(sweep->member_jobs,
                       (MemberJob){i, sweep->results.entries[i].revision, MEMBER_PENDING}))
            return diag_no_memory(sweep->diag);
    return true;
}

/* The summary is finalised even after a failure. */
static bool run_jobs(Sweep *sweep) {
    SweepContext *context = &sweep->context;
    Ranks *ranks = sweep->config->ranks;
    WorkersConfig config = {ranks, .jobs = sweep->config->jobs};
    if (!affinity_cores(ranks, &config.cores, sweep->diag)) return false;
    bool ran = ranks_all_ok(
        ranks, workers_run(context, &sweep->results, &sweep->member_jobs, config, sweep->diag),
        sweep->diag);
    return (ranks_this_rank(ranks) ||
            summary_finalise(&context->folder, &context->members, &sweep->results,
                             ran ? sweep->diag : &(Diag){0})) &&
           ran;
}

/* On rank 0 only, after the summary is finalised. */
static WaftStatus count_outcomes(Sweep *sweep, SweepCounts *counts) {
    const SweepContext *context = &sweep->context;
    size_t *by_status = counts->by_status;
    counts->members = sweep->end - sweep->first;
    for (size_t i = sweep->first; i < sweep->end; i++) by_status[recorded_status(sweep, i)]++;
    size_t left = by_status[MEMBER_PENDING] + by_status[MEMBER_STOPPED];
    const char *cause = options_stop_reason(&context->options);
    if (left)
        diag_fail(sweep->diag, "stopped%s%s with %zu of %zu members left; --resume goes on",
                  cause ? " by " : "", cause ? cause : "", left, counts->members);
    else if (by_status[MEMBER_FAILED])
        diag_fail(sweep->diag,
                  "%zu of %zu members failed; %s says why, and --resume tries them again",
                  by_status[MEMBER_FAILED], counts->members, context->folder.summary);
    return left ? WAFT_STOPPED : by_status[MEMBER_FAILED] ? WAFT_FAILED : WAFT_OK;
}

static WaftStatus broadcast_status(Sweep *sweep, SweepCounts *counts) {
    Ranks *ranks = sweep->config->ranks;
    WaftStatus status = ranks_this_rank(ranks) == 0 ? count_outcomes(sweep, counts) : WAFT_OK;
    bool ok = ranks_broadcast(ranks, 0, &status, sizeof status, sweep->diag) &&
              ranks_broadcast(ranks, 0, sweep->diag, sizeof *sweep->diag, sweep->diag);
    return ok ? status : WAFT_FAILED;
}

WaftStatus waft_sweep_run(const Waft *prototype, const SweepConfig *config, SweepCounts *counts,
                          Diag *diag) {
    Sweep sweep = {.config = config, .diag = diag};
    Ranks *ranks = config->ranks;
    *counts = (SweepCounts){0};
    bool ok = ranks_all_ok(ranks, check_all(&sweep, prototype), diag) &&
              ranks_all_ok(ranks, ranks_this_rank(ranks) || prepare_folder(&sweep), diag) &&
              ranks_all_ok(ranks, list_jobs(&sweep), diag) &&
              ranks_all_ok(ranks, run_jobs(&sweep), diag);
    WaftStatus status = ok ? broadcast_status(&sweep, counts) : status_of(false, diag);
    sweep_close(&sweep);
    return status;
}
