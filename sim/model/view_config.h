/* view_config.h: the catalogue of what a model can show, and the settings from its [view]
   section. */
#pragma once

#include "sim/model/output_config.h"
#include "sim/model/telemetry.h"
#include "sim/scene/view_section.h"
#include "solvers/statistics/receptors.h"

/* The arrays live in the model's pool. The catalogue's kinds, states and metrics are in the model's
   order. */
typedef struct {
    Catalogue catalogue;
    OutputVariable *variables; /* one for each of the catalogue's fields */
    ViewSettings view;
} ViewConfig;

/* Adds nothing to the plan. */
bool view_config_read(ViewConfig *out, ModelBuilder *builder, const Kinds *kinds,
                      const Telemetry *telemetry, const OutputConfig *output,
                      const ReceptorSets *receptors, const Section *section);
