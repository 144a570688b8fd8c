/* map_time.h: how a map's files are placed in the run's time. */
#pragma once

#include "io/input/gridded/gridded.h"
#include "solvers/grid/model_builder.h"

/* Fills in the request's start, duration and period. */
bool map_time_read(ModelBuilder *builder, const Section *section, GriddedRequest *request);

/* Checks the units and the calendar of an open map against those of the other inputs. */
bool map_time_check(ModelBuilder *builder, const Gridded *file, const GriddedRequest *request);
