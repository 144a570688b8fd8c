/* attributes.c: writes an output's global attributes. */
#include "sim/output/attributes.h"

#include "io/files/path.h"
#include "solvers/compiler/expr/parameter.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

const char OUTPUT_COMPLETE[] = "complete", OUTPUT_STOP_WHEN[] = "stop_when came true";
const char OUTPUT_INPUTS[] = "inputs", OUTPUT_COMMAND_FILE[] = "command_file";

static void set_text(Dataset *dataset, const char *name, const char *text) {
    dataset_set_text(dataset, DATASET_GLOBAL, name, text);
}

/* `waft render` finds the inputs by this path, so that no picture overwrites an input. */
static void write_scenario_path(Dataset *dataset, const Model *model, const OutputConfig *config) {
    char path[PATH_MAX];
    if (model->inputs.files.count && path_relative(path, config->path, model->ini.path))
        set_text(dataset, "scenario_path", path);
}

static void write_parameters(Dataset *dataset, ModelBuilder *builder) {
    const Language *language = &builder->language;
    for (size_t i = 0; i < language->names.symbols.count; i++) {
        const Symbol *symbol = language->names.symbols.at[i];
        if (symbol->type != &PARAMETER_SYMBOL) continue;
        const char *name = pool_format(builder->pool, "parameter_%s", symbol->name);
        if (name)
            dataset_set_number(dataset, DATASET_GLOBAL, name, parameter_number(language, symbol));
    }
}

bool attributes_write_start(Dataset *dataset, Model *model, const OutputConfig *config) {
    ModelBuilder *builder = &model->builder;
    char *scenario = ini_format(&model->ini);
    if (!scenario) return diag_no_memory(builder->diag);
    /* The CF conventions require a time to have a unit and a reference date. Only `start` in [run]
       gives those, so without it the file claims only to follow the netCDF User's Guide. */
    set_text(dataset, "Conventions", builder->has_start ? "CF-1.11" : "NUG");
    write_scenario_path(dataset, model, config);
    set_text(dataset, "waft_version", WAFT_VERSION);
    set_text(dataset, "scenario", scenario);
    set_text(dataset, "status", "running");
    set_text(dataset, "reason", "the run has not ended, or was killed");
    free(scenario);
    dataset_unset(dataset, DATASET_GLOBAL, "digest");
    dataset_set_integer(dataset, DATASET_GLOBAL, "format_version", OUTPUT_FORMAT_VERSION);
    dataset_set_integer(dataset, DATASET_GLOBAL, "seed", model->clock.seed);
    write_parameters(dataset, builder);
    return plan_ok(&builder->plan);
}

static void set_or_unset(Dataset *dataset, const char *name, const char *text) {
    if (*text) set_text(dataset, name, text);
    else dataset_unset(dataset, DATASET_GLOBAL, name);
}

void attributes_write_fingerprints(Dataset *dataset, const char *inputs, const char *command_file) {
    set_or_unset(dataset, OUTPUT_INPUTS, inputs);
    set_or_unset(dataset, OUTPUT_COMMAND_FILE, command_file);
}

void attributes_write_end(Dataset *dataset, WaftStatus status, const char *reason,
                          uint64_t digest) {
    char hex[17];
    snprintf(hex, sizeof hex, "%016" PRIx64, digest);
    if (status != WAFT_FAILED) set_text(dataset, "digest", hex);
    set_text(dataset, "reason", reason);
    set_text(dataset, "status",
             status == WAFT_OK        ? OUTPUT_COMPLETE
             : status == WAFT_STOPPED ? "stopped"
                                      : "failed");
}
