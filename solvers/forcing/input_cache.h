/* input_cache.h: reads maps and series through the builder's cache, if it has one, so that a model
   that is reset or rebuilt does not read an unchanged file again. */
#pragma once

#include "io/input/series_table.h"
#include "solvers/forcing/map_fill.h"

/* Sets the cache and the key of a request that is otherwise complete. */
void input_cache_use_for_map(GriddedRequest *request, const ModelBuilder *builder,
                             const Section *section);

/* As series_table_load. */
bool input_cache_load_series(Series *out, SeriesNotes *notes, const SeriesRequest *request,
                             const ModelBuilder *builder, const Section *section);
