/* series.h: [series.NAME], a time series from a CSV file. */
#pragma once

#include "solvers/grid/model_builder.h"

extern const SectionKind SERIES_SECTION;

/* The operation that reads a series. Its arguments are a pointer to a Series, and the time. */
extern const Op SERIES_LOOK_UP;

bool series_declare(ModelBuilder *builder, const Section *section);

/* Loads every series. The run's duration must be known. */
bool series_read_all(ModelBuilder *builder);

/* Settles `between` for the series that are read as directions. Call it once all expressions are
   lowered. */
bool series_find_angles(ModelBuilder *builder);

void series_free_all(ModelBuilder *builder);
