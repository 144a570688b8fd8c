/* multi_rank.c: compares each rank's digest, telemetry and tables, or its error message. */
#include "tests/support/multi_rank.h"

#include "sim/checkpoint/halo_growth.h"
#include "tests/support/pooled.h"
#include "tests/support/table_log.h"
#include "tests/support/test.h"
#include "tests/support/thread_ranks.h"

#include <stdio.h>

typedef struct {
    Backend *backend; /* owned until the simulation takes it over */
    Options options;
    Simulation simulation;
    Diag diag;
    double *telemetry;
    TableLog tables;
    uint64_t digest;
    int reach;
} RankRun;

typedef struct {
    TestScenario scenario;
    bool gpu_aware;
    RankRun runs[THREAD_RANKS_MAX];
} MultiRankRun;

static bool roll_back(void *data, Diag *diag) {
    RankRun *run = data;
    return halo_growth_roll_back(&run->simulation, &run->options, &(Recorder){0}, diag);
}

static bool simulate(RankRun *run, Model *model) {
    Simulation *simulation = &run->simulation;
    Diag *diag = &run->diag;
    Backend *backend = run->backend;
    run->backend = NULL;
    if (!simulation_open(simulation, model, backend, MODE_LAUNCHES, diag) &&
        !(simulation_reach_needed(simulation) &&
          halo_growth_restart(simulation, &run->options, &(ParameterOverrides){0}, diag)))
        return false;
    simulation->on_halo_exceeded = roll_back;
    simulation->halo_data = run;
    if (!table_log_run(&run->tables, simulation, diag) || !simulation_measure(simulation, diag) ||
        !simulation_digest(simulation, diag))
        return false;
    run->digest = simulation->digest;
    memcpy(run->telemetry, simulation->telemetry, model->telemetry.count * sizeof(double));
    return true;
}

static void run_rank(Ranks *ranks, void *data) {
    MultiRankRun *job = data;
    RankRun *run = &job->runs[ranks->rank];
    Model model;
    ranks->gpu_aware = job->gpu_aware;
    run->options.ranks = ranks;
    bool ok = ranks_agree(
        ranks, test_scenario_load(&model, job->scenario, &run->options, &run->diag), &run->diag);
    ranks_agree(ranks, ok && simulate(run, &model), &run->diag);
    run->reach =
        (run->simulation.model ? run->simulation.model : &model)->builder.plan.decomposition.reach;
    if (run->backend) run->backend->table->close(run->backend);
    simulation_close(&run->simulation);
    model_free(&model);
    options_free(&run->options);
}

/* Ignores the details that depend on the rank: which agent is named if several fail in one step,
   how many values of a map are missing, and how much memory is needed. */
static bool same_message(const char *got, const char *want) {
    if (strstr(want, "the model needs"))
        return strstr(got, "the model needs") && strcmp(strrchr(got, ';'), strrchr(want, ';')) == 0;
    const char *detail = strstr(want, strstr(want, "missing value") ? " (" : " for "),
               *when = strstr(want, ", in step");
    if (!detail) return strcmp(got, want) == 0;
    return strncmp(got, want, (size_t)(detail - want)) == 0 && (!when || strstr(got, when));
}

static const char *compare(const RankRun *got, const Outcome *want) {
    static const char PREFIX[] = "telemetry ";
    if (got->diag.kind != want->diag.kind ||
        (want->diag.kind && !same_message(got->diag.message, want->diag.message)))
        return pooled_format("it says \"%s\", not \"%s\"", got->diag.message, want->diag.message);
    const double *value = got->telemetry;
    for (size_t i = 0; i < want->count; i++) {
        const OutcomeArray *array = &want->arrays[i];
        if (strncmp(array->name, PREFIX, strlen(PREFIX)) == 0 &&
            bits_f64(*value++) != bits_f64(array->at[0]))
            return pooled_format("%s is %.17g, not %.17g", array->name, value[-1], array->at[0]);
    }
    return got->digest == want->digest ? NULL : "the digest differs";
}

/* Only the first rank is given the rows. */
static const char *compare_tables(const Outcome *got, const Outcome *want) {
    size_t count = 0;
    while (count < want->count &&
           strncmp(want->arrays[want->count - 1 - count].name, "table ", strlen("table ")) == 0)
        count++;
    return want->diag.kind
               ? NULL
               : outcome_compare(got,
                                 &(Outcome){.arrays = want->arrays + want->count - count, count});
}

int multi_rank_expect_same(const Outcome *reference, TestScenario scenario, Platform platform,
                           int ranks) {
    MultiRankRun *job = POOLED_NEW(MultiRankRun, 1);
    job->scenario = scenario;
    job->gpu_aware = platform.kind == PLATFORM_EMULATOR_REVERSED;
    for (int rank = 0; rank < ranks; rank++) {
        job->runs[rank].backend = platform_open(platform, reference->epsilon > 1e-10);
        job->runs[rank].telemetry = POOLED_NEW(double, reference->count + 1024);
    }
    thread_ranks_run(ranks, run_rank, job);
    Outcome tables = {0};
    table_log_move(&job->runs[0].tables, &tables);
    if (strstr(job->runs[0].diag.message, "ranks are too many")) return 0;
    for (int rank = 0; rank < ranks; rank++) {
        const char *difference = compare(&job->runs[rank], reference);
        if (!difference && !rank) difference = compare_tables(&tables, reference);
        if (!difference) continue;
        test_scenario_print(scenario);
        fail_msg("rank %d of %d, on %s, differs from one process: %s", rank, ranks,
                 platform_name(platform), difference);
    }
    return job->runs[0].reach;
}
