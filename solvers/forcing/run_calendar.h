/* run_calendar.h: the run's calendar, which is that of the input files that have dates. */
#pragma once

#include "solvers/grid/model_builder.h"

/* Records that the run follows this file's dates. Refuses a calendar that lacks `[run] start`, or
   whose days differ during the run from those of an earlier file. Copies what it keeps. */
bool run_calendar_follow(ModelBuilder *builder, Calendar calendar, const char *file, Place place);

/* Refuses a `[run] start` that the run's calendar lacks. Call it after all inputs are read. */
bool run_calendar_check(ModelBuilder *builder);

/* `[run] start`, in seconds since 1970 in the run's calendar. */
double run_calendar_start(const ModelBuilder *builder);

typedef struct {
    char text[64];
} RunTimeUnits;

/* CF's units for the run's times, such as "seconds since 2020-03-01 00:00:00". */
RunTimeUnits run_calendar_units(const ModelBuilder *builder);
