/* map.h: [map.NAME], a read-only cell array, computed from a formula or read from a file. */
#pragma once

#include "solvers/grid/cell_array.h"

extern const SectionKind MAP_SECTION;
extern const SymbolType MAP_SYMBOL;

/* Defines the function missing(). */
bool map_add_functions(Language *language);

bool map_declare(ModelBuilder *builder, const Section *section);
bool maps_read(ModelBuilder *builder);

/* Plans the search for gaps. Call it after the initial values, which include the solids. */
bool maps_plan_checks(ModelBuilder *builder);

/* Plans the memory for time slices. Call it after all expressions are lowered. */
bool maps_plan_slices(ModelBuilder *builder);
void maps_free(ModelBuilder *builder);
