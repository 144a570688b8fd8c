/* clock.h: the [run] section: the time step, the length of the run, and when periodic events are
   due. */
#pragma once

#include "solvers/grid/model_builder.h"

typedef struct {
    double dt;
    int64_t steps, seed;
    Formula stop_when;
} Clock;

static const double CLOCK_MIN_TOLERANCE = 1e-12;

extern const SectionKind RUN_SECTION;

/* Also sets the run's properties in the builder and its plan: dt, seed, precision and so on. */
bool clock_read(Clock *out, ModelBuilder *builder, const Section *section);

/* The steps that the scenario's own text asks for, whatever --steps or --set have made of them. 0
   if that text gives no valid length. */
int64_t clock_written_steps(const Clock *clock, ModelBuilder *builder, const Ini *scenario);

/* The first step after `step` whose time reaches a further multiple of `every`. INT64_MAX if there
   is none, as when `every` is infinite. */
int64_t clock_next_due(const Clock *clock, double every, int64_t step);

/* Reads a time interval, which must be positive. With no key and no default, *out is unchanged. */
bool clock_read_interval(ModelBuilder *builder, const Section *section, const char *key,
                         double *out);
