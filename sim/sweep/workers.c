/* workers.c: each worker is a thread with its own back end, and takes jobs from a shared
   counter. */
#include "sim/sweep/workers.h"

#include "io/util/library_lock.h"
#include "io/util/thread.h"
#include "sim/simulation/device.h"
#include "sim/sweep/coordinator.h"
#include "sim/sweep/member.h"
#include "solvers/backend/system/machine.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

/* In units of device_step_work. A member up to this size needs a few hundred megabytes at most,
   including its output queue; a larger one fills a GPU by itself. */
static const double MAX_SMALL_WORK = 1 << 23;

enum { MAX_GPU_WORKERS = 8 }; /* more CUDA streams would share hardware queues */

typedef struct {
    SweepContext *context;
    MemberJobs *member_jobs;
    WorkersConfig config;
    Coordinator coordinator;
    int threads;       /* CPU threads of each worker; 0 on a GPU */
    bool defers_large; /* large members wait for the second round */
    _Atomic(size_t) next, ended;
    _Atomic(bool) cache_is_warm;
    pthread_mutex_t warm_up_mutex;

    pthread_mutex_t mutex; /* guards the rest */
    pthread_cond_t changed;
    int busy_workers;
    Diag failure;
} WorkerPool;

/* The workers */

static void abort_sweep(WorkerPool *pool, const Diag *why) {
    pthread_mutex_lock(&pool->mutex);
    if (pool->failure.kind == DIAG_NONE) pool->failure = *why;
    pthread_mutex_unlock(&pool->mutex);
    pool->context->options.interrupted_by = "a failure of the sweep";
}

/* The first member starts alone, so that the others find its kernels in the cache instead of all
   compiling them at once. */
static bool start_member(WorkerPool *pool, SweepMember *member, KeptBackend *worker) {
    pthread_mutex_lock(&pool->warm_up_mutex);
    bool is_first = !pool->cache_is_warm;
    if (!is_first) pthread_mutex_unlock(&pool->warm_up_mutex);
    bool runs = member_start(member, worker, pool->threads);
    if (!is_first) return runs;
    pool->cache_is_warm = runs;
    pthread_mutex_unlock(&pool->warm_up_mutex);
    return runs;
}

static void record_outcome(WorkerPool *pool, MemberJob *job, const SweepMember *member) {
    Diag diag;
    char *outcome = member_outcome(member);
    job->status = member_status(member);
    if (job->status == MEMBER_FAILED)
        sweep_context_log_failure(pool->context, member->output.text,
                                  member_error(member)->message);
    if (!(outcome || diag_no_memory(&diag)) ||
        !results_record(pool->context->folder.results, job->member, job->revision, outcome, &diag))
        abort_sweep(pool, &diag);
    free(outcome);
    pool->ended++;
}

static void run_job(WorkerPool *pool, MemberJob *job, KeptBackend *worker) {
    SweepMember member;
    bool is_loaded = member_load(&member, pool->context, job->member, false);
    bool is_deferred =
        is_loaded && pool->defers_large && device_step_work(&member.waft->model) > MAX_SMALL_WORK;
    if (is_loaded && !is_deferred && start_member(pool, &member, worker)) member_finish(&member);
    if (!is_deferred) record_outcome(pool, job, &member);
    member_free(&member);
    kept_backend_reset(worker);
}

static void *worker_main(void *data) {
    WorkerPool *pool = data;
    KeptBackend worker = {0};
    for (size_t i = 0; !options_stop_reason(&pool->context->options) &&
                       (i = pool->next++) < pool->member_jobs->count;)
        if (pool->member_jobs->at[i].status == MEMBER_PENDING)
            run_job(pool, &pool->member_jobs->at[i], &worker);
    kept_backend_close(&worker);
    pthread_mutex_lock(&pool->mutex);
    pool->busy_workers--;
    pthread_cond_signal(&pool->changed);
    pthread_mutex_unlock(&pool->mutex);
    return NULL;
}

/* The main thread */

/* Waits for up to one poll interval. Returns false once every worker has exited. */
static bool wait_for_workers(WorkerPool *pool) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += COORDINATOR_POLL_NANOSECONDS;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    pthread_mutex_lock(&pool->mutex);
    if (pool->busy_workers) pthread_cond_timedwait(&pool->changed, &pool->mutex, &until);
    bool busy = pool->busy_workers > 0;
    pthread_mutex_unlock(&pool->mutex);
    return busy;
}

static bool poll_coordinator(WorkerPool *pool, bool busy) {
    return coordinator_poll(&pool->coordinator, pool->ended, pool->member_jobs->count, busy);
}

static void log_round(const WorkerPool *pool, int workers) {
    char message[128];
    size_t left = pool->member_jobs->count - pool->ended;
    int ranks = ranks_count(pool->config.ranks);
    if (ranks_this_rank(pool->config.ranks) || (left == 1 && ranks == 1)) return;
    int length =
        snprintf(message, sizeof message, "running %zu member%s, %s%d at a time", left,
                 left == 1 ? "" : "s", pool->defers_large ? "the small ones " : "", workers);
    if (ranks > 1)
        snprintf(message + length, sizeof message - (size_t)length, ", on the first of %d ranks",
                 ranks);
    sweep_context_log(pool->context, NULL, WAFT_NOTE, message);
}

static void run_round(WorkerPool *pool, int workers) {
    const Options *options = &pool->context->options;
    pthread_t threads[SWEEP_MAX_JOBS];
    Diag diag;
    if (pool->ended == pool->member_jobs->count || options_stop_reason(options)) return;
    pool->threads = options->backend == BACKEND_CUDA ? 0
                    : options->threads               ? options->threads
                                       : (int)fmax(1, (double)pool->config.cores / workers);
    pool->next = 0;
    log_round(pool, workers);
    int started = 0;
    pthread_mutex_lock(&pool->mutex);
    while (started < workers && thread_start(&threads[started], worker_main, pool, &diag))
        started++;
    pool->busy_workers = started;
    pthread_mutex_unlock(&pool->mutex);
    if (started < workers) abort_sweep(pool, &diag);
    while (wait_for_workers(pool)) poll_coordinator(pool, true);
    while (started) pthread_join(threads[--started], NULL);
}

static int count_workers(SweepContext *context, size_t members, int jobs, int cores) {
    const Options *options = &context->options;
    int workers = jobs                               ? jobs
                  : options->backend == BACKEND_CUDA ? (int)fmin(cores, MAX_GPU_WORKERS)
                  : options->threads                 ? cores / options->threads
                                                     : cores;
    workers = (int)fmax(1, fmin(fmin(workers, SWEEP_MAX_JOBS), (double)members));
    if (workers == 1 || !machine_binds_threads()) return workers;
    sweep_context_log(
        context, NULL, WAFT_WARNING,
        "warning: OMP_PROC_BIND or OMP_PLACES would put members on the same cores, so they "
        "run one at a time; unset it");
    return 1;
}

bool workers_run(SweepContext *context, SweepResults *results, MemberJobs *member_jobs,
                 WorkersConfig config, Diag *diag) {
    int workers = count_workers(context, member_jobs->count, config.jobs, config.cores);
    WorkerPool pool = {context,
                       member_jobs,
                       config,
                       coordinator_create(context, results, config.ranks),
                       .defers_large = !config.jobs && workers > 1,
                       .warm_up_mutex = PTHREAD_MUTEX_INITIALIZER,
                       .mutex = PTHREAD_MUTEX_INITIALIZER,
                       .changed = PTHREAD_COND_INITIALIZER};
    /* The lock's first use sets an environment variable, which is unsafe once other threads run. */
    library_lock();
    library_unlock();
    run_round(&pool, workers);
    pool.defers_large = false;
    run_round(&pool, 1);
    while (poll_coordinator(&pool, false))
        nanosleep(&(struct timespec){0, COORDINATOR_POLL_NANOSECONDS}, NULL);
    if (pool.failure.kind != DIAG_NONE) *diag = pool.failure;
    return pool.failure.kind == DIAG_NONE;
}
