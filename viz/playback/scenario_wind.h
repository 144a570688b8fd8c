/* scenario_wind.h: evaluates an output's wind from its scenario, since outputs do not store the
   wind. */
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
    ScenarioWindInput *maps; /* one for each catalogue field; zeroed unless it is a map */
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

/* maps[i] holds a value for each arrow if the wind reads field i, and is otherwise NULL. */
void scenario_wind_fill(ScenarioWind *wind, Scene *scene, float *const *maps);
