/* model.h: a scenario, validated and compiled into a plan. */
#pragma once

#include "agents/network/network.h"
#include "io/input/file_set.h"
#include "sim/model/options.h"
#include "sim/model/output_layout.h"
#include "sim/model/state.h"
#include "sim/model/view_config.h"
#include "sim/model/wind_samples.h"
#include "solvers/source/sources.h"
#include "solvers/statistics/receptors.h"

/* A Model holds pointers into itself, so it must not move once built. */
typedef struct {
    Ini ini;
    FileSet inputs;    /* the files that the scenario names, with their stat() before reading */
    FileSet run_files; /* the scenario itself, and the command file */
    ModelBuilder builder;
    Kinds kinds;
    Networks networks;
    Sources sources;
    Clock clock;
    Feedback feedback;
    Globals globals;
    Telemetry telemetry;
    ReceptorSets receptors;
    OutputConfig output; /* the first */
    FurtherOutputs further_outputs;
    ViewConfig view_config;
    WindSamples wind_samples;
    StateRegistry state;
    Routine *densities, *digest;
    bool is_prepared; /* builder.prepare has run with the parameters as they are */
} Model;

/* Takes ownership of `ini`, and borrows `diag` for the model's lifetime. On failure too, the caller
   calls model_free. */
bool model_build(Model *out, Ini *ini, const Options *options, Diag *diag);
void model_free(Model *model);

/* Builds the scenario of `first` again, into a zeroed model, with other parameter overrides or
   another halo reach (0 for the default). On failure too, the caller calls model_free. */
bool model_rebuild(Model *out, const Model *first, const Options *given,
                   const ParameterOverrides *overrides, int reach, Diag *diag);

/* Refuses a path that is about to be written or removed, if it is or contains a file that the run
   reads. */
bool model_check_overwrite(const Model *model, const char *path, Diag *diag);

/* Output 0 is the first. All others have a path, and there are none unless the first has one. */
static inline size_t model_output_count(const Model *model) {
    return 1 + model->further_outputs.count;
}
static inline const OutputConfig *model_output(const Model *model, size_t index) {
    return index ? &model->further_outputs.at[index - 1] : &model->output;
}

static inline OutputContents model_output_contents(Model *model, size_t index) {
    return (OutputContents){&model->builder, model_output(model, index), &model->telemetry,
                            index ? (ReceptorSets){0} : model->receptors};
}

/* NULL when there is only one process. */
static inline Ranks *model_ranks(const Model *model) {
    return model->builder.plan.decomposition.ranks;
}
