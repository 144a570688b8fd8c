/* model.c: runs scenarios, copies out their state, and compares the platforms. */
#include "tests/support/model.h"

#include "agents/model/host_copy.h"
#include "tests/support/multi_rank.h"
#include "tests/support/table_log.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

static bool build(Model *model, TestScenario scenario, Diag *diag) {
    Options options = {0};
    bool ok = test_scenario_load(model, scenario, &options, diag);
    options_free(&options);
    return ok;
}

void model_load(Model *out, TestScenario scenario, Diag *diag) {
    assert_ok(build(out, scenario, diag), *diag);
}

KernelSources model_sources(TestScenario scenario, Backend *backend, LaunchMode mode) {
    Model model;
    Diag diag;
    Engine *engine = NULL;
    model_load(&model, scenario, &diag);
    assert_ok(engine_create(&engine, &model.builder.plan, backend, mode, &diag), diag);
    KernelSources sources = {.precision = model.builder.plan.precision};
    size_t tasks = 0;
    while (engine_source(engine, tasks)) tasks++;
    sources.at = POOLED_NEW(const char *, tasks + 1);
    /* The tasks of a persistent kernel share one source. */
    for (size_t i = 0; i < tasks; i++)
        if (!i || engine_source(engine, i) != engine_source(engine, i - 1))
            sources.at[sources.count++] = pooled_format("%s", engine_source(engine, i));
    engine_free(engine);
    model_free(&model);
    return sources;
}

const char *model_kernels(TestScenario scenario, Backend *backend) {
    KernelSources sources = model_sources(scenario, backend, MODE_LAUNCHES);
    const char *all = "";
    for (size_t i = 0; i < sources.count; i++) all = pooled_format("%s%s", all, sources.at[i]);
    return all;
}

static double real_at(const Array *array, const void *values, int64_t index) {
    return array->item_bytes == sizeof(float) ? ((const float *)values)[index]
                                              : ((const double *)values)[index];
}

static bool read_cells(Outcome *outcome, Simulation *simulation, const CellArray *cell_array,
                       const char *when, int64_t count) {
    const void *values = engine_view(simulation->engine, cell_array->array, &outcome->diag);
    if (!values) return false;
    double *to = outcome_add_array(outcome, pooled_format("%s %s", when, cell_array->name), count);
    for (int64_t cell = 0; cell < count; cell++)
        to[cell] = real_at(cell_array->array, values, cell);
    return true;
}

static bool read_fields(Outcome *outcome, Simulation *simulation, const char *when) {
    const ModelBuilder *builder = &simulation->model->builder;
    bool ok = true;
    for (size_t i = 0; ok && i < builder->fields.count; i++)
        ok = read_cells(outcome, simulation, &builder->fields.at[i]->cell_array, when,
                        outcome->cells);
    for (size_t i = 0; ok && i < builder->statistics.count; i++) {
        const Statistic *statistic = builder->statistics.at[i];
        ok = simulation_run_routine(simulation, statistic->refresh, &outcome->diag) &&
             read_cells(outcome, simulation, &statistic->cell_array, when,
                        statistic->points.domain->count);
    }
    return ok;
}

static bool read_kind(Outcome *outcome, Simulation *simulation, const Kind *kind) {
    const Grid *grid = &simulation->model->builder.grid;
    HostCopy host_copy;
    if (!host_copy_read(&host_copy, simulation->engine, kind, &outcome->diag)) return false;
    for (int k = 0; k <= grid->axes + kind->state_count; k++) {
        const AgentColumn *column = &kind->columns[k];
        const void *values = host_copy_column(&host_copy, k);
        double *to = outcome_add_array(outcome, pooled_format("%s.%s", kind->name, column->name),
                                       host_copy.count);
        for (size_t i = 0; i < host_copy.count; i++) {
            to[i] = column->is_integer ? (double)((const int64_t *)values)[i]
                                       : real_at(column->array, values, (int64_t)i);
            if (k && k <= grid->axes) to[i] = grid_coordinate(grid, k - 1, to[i]);
        }
    }
    host_copy_free(&host_copy);
    return true;
}

static bool run_to_last_step(Outcome *outcome, Simulation *simulation) {
    const Model *model = simulation->model;
    Diag *diag = &outcome->diag;
    TableLog log = {0};
    bool ok = read_fields(outcome, simulation, "first") && table_log_run(&log, simulation, diag) &&
              simulation_measure(simulation, diag) && simulation_digest(simulation, diag) &&
              read_fields(outcome, simulation, "last");
    for (size_t i = 0; ok && i < model->kinds.count; i++)
        ok = read_kind(outcome, simulation, model->kinds.at[i]);
    for (size_t i = 0; ok && i < model->telemetry.count; i++)
        *outcome_add_array(outcome, pooled_format("telemetry %s", model->telemetry.metrics[i].name),
                           1) = simulation->telemetry[i];
    table_log_move(&log, outcome);
    outcome->steps = simulation->counters.step;
    outcome->digest = simulation->digest;
    return ok;
}

static const Outcome *run_on_platform(Platform platform, TestScenario scenario) {
    Outcome *outcome = POOLED_NEW(Outcome, 1);
    Model model;
    Simulation simulation = {0};
    bool ok = build(&model, scenario, &outcome->diag);
    if (ok) {
        bool single = model.builder.plan.precision == PRECISION_SINGLE;
        outcome->epsilon = single ? FLT_EPSILON : DBL_EPSILON;
        outcome->cells = model.builder.plan.cells.count;
        ok = simulation_open(&simulation, &model, platform_open(platform, single), platform.mode,
                             &outcome->diag) &&
             run_to_last_step(outcome, &simulation);
    }
    assert_int_equal(ok, outcome->diag.kind == DIAG_NONE);
    if (!ok) outcome->count = 0;
    outcome->warnings = "";
    for (size_t i = 0; i < model.builder.warnings.count; i++)
        outcome->warnings =
            pooled_format("%s%s\n", outcome->warnings, model.builder.warnings.at[i]);
    simulation_close(&simulation);
    model_free(&model);
    return outcome;
}

const Outcome *model_try(PlatformSet platforms, TestScenario scenario) {
    Platform list[PLATFORMS_MAX];
    int count = platforms_list(platforms, list);
    const Outcome *reference = run_on_platform(list[0], scenario);
    for (int i = 1; i < count; i++) {
        const char *difference = outcome_compare(run_on_platform(list[i], scenario), reference);
        if (!difference) continue;
        test_scenario_print(scenario);
        fail_msg("%s differs from the reference: %s", platform_name(list[i]), difference);
    }
    const char *setting = getenv("WAFT_TEST_RANKS");
    int ranks = setting ? (int)strtol(setting, NULL, 10) : 1;
    if (ranks > 1) multi_rank_expect_same(reference, scenario, list[0], ranks);
    return reference;
}

const Outcome *model_run_on(PlatformSet platforms, TestScenario scenario) {
    const Outcome *outcome = model_try(platforms, scenario);
    if (outcome->diag.kind == DIAG_NONE) return outcome;
    test_scenario_print(scenario);
    fail_msg("%s", outcome->diag.message);
    return outcome;
}

const Outcome *model_run(const char *text) {
    return model_run_on(PLATFORMS_USUAL, (TestScenario){.text = text});
}

const Outcome *model_run_reference(const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    assert_in_range(length, 0, sizeof text - 1);
    return model_run_on(PLATFORMS_REFERENCE, (TestScenario){.text = text});
}
