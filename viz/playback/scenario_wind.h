/* scenario_wind.h: evaluates an output's wind from its scenario, with the maps and the
   telemetry that the output holds. */
#pragma once

#include "io/geo/projection.h"
#include "io/output/dataset_reader.h"
#include "sim/scene/scene.h"
#include "solvers/compiler/expr/language.h"

/* A variable that the wind formulas may read. */
typedef struct {
    Node node;
    const Symbol *symbol;
} ScenarioWindInput;

/* A zeroed ScenarioWind is safe to free. It must not move after scenario_wind_init. */
typedef struct {
    Language language;
    Diag diag; /* why the wind cannot be evaluated */
    ScenarioWindInput time, position[3];
    ScenarioWindInput *maps;    /* one for each catalogue field; zeroed unless it is a map */
    ScenarioWindInput *metrics; /* one for each catalogue metric, which may be a global */
    Node components[3];
    Projection *crs; /* NULL unless they are east and north, and must be turned to its axes */
} ScenarioWind;

/* Returns false if the wind reads something that the output does not hold: a series, a map that was
   not written, or a parameter that the command log `commands` has set. */
bool scenario_wind_init(ScenarioWind *wind, const Ini *scenario, DatasetReader *reader,
                        const Catalogue *catalogue, const char *commands);
void scenario_wind_free(ScenarioWind *wind);

static inline bool scenario_wind_reads(const ScenarioWind *wind, int field) {
    return wind->maps[field].symbol && wind->maps[field].symbol->used;
}

static inline bool scenario_wind_reads_metric(const ScenarioWind *wind, int metric) {
    return wind->metrics[metric].symbol && wind->metrics[metric].symbol->used;
}

static inline void scenario_wind_set_metric(ScenarioWind *wind, int metric, double value) {
    graph_set(&wind->language.graph, wind->metrics[metric].node, (Value){.number = value});
}

/* maps[i] holds a value for each arrow if the wind reads field i, and is otherwise NULL. */
void scenario_wind_fill(ScenarioWind *wind, Scene *scene, float *const *maps);
