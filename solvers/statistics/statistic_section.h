/* statistic_section.h: [statistic.NAME]: a mean, a percentile or the like of an expression over
 * time. */
#pragma once

#include "solvers/statistics/statistic.h"

extern const SectionKind STATISTIC_SECTION;

bool statistic_section_declare(ModelBuilder *builder, const Section *section);

/* Reads where each one lies. Call it before any expression can read one. */
bool statistic_section_place_all(ModelBuilder *builder);

/* Plans their samples, as the last part of the step. A percentile keeps enough for `planned_steps`,
   if that is more than the run has. */
bool statistic_section_plan_all(ModelBuilder *builder, double planned_steps);

/* Whether the memory of any depends on the run's length. */
bool statistic_section_needs_length(const ModelBuilder *builder);
