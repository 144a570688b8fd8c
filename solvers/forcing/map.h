/* map.h: [map.NAME], a read-only cell array, computed from a formula, read from a file, or given
   by a program. */
#pragma once

#include "solvers/grid/cell_array.h"

extern const SectionKind MAP_SECTION;
extern const SymbolType MAP_SYMBOL;

/* Defines the function missing(). */
bool map_add_functions(Language *language);

bool map_declare(ModelBuilder *builder, const Section *section);
bool maps_read(ModelBuilder *builder);

/* A map, or a vector's component such as "wind.u". NULL, with a refusal, if there is none. */
const CellArray *map_find(const ModelBuilder *builder, const char *name, Diag *diag);

/* Whether it changes with time. If not, its array holds its values. */
bool map_varies(const CellArray *map);

/* The local cells of a map that varies, as expressions read them at this time. */
bool map_copy_at(const CellArray *map, double time, double *values, Diag *diag);

/* Plans the search for gaps. Call it after the initial values, which include the solids. */
bool maps_plan_checks(ModelBuilder *builder);

/* Plans the memory for time slices. Call it after all expressions are lowered. */
bool maps_plan_slices(ModelBuilder *builder);
void maps_free(ModelBuilder *builder);
