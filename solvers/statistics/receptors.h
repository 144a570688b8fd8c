/* receptors.h: [receptors.NAME]: named points from a table, at which fields are sampled after every
   step and averaged. The rows collect in a ring buffer on the device, so a step never waits for
   them. */
#pragma once

#include "solvers/statistics/running_sum.h"

/* It lives in the pool. */
typedef struct {
    Section section;
    size_t count;
    const char **names;
    double *coordinates[3];

    size_t column_count;
    struct ReceptorColumn {
        const char *name, *units; /* the units may be NULL */
    } * columns;

    Periods periods; /* a row for each */
    /* Row k is at k modulo ring_rows, with a double for each column and receptor, in that order. A
       rank has 0 for the receptors of others. */
    Array *ring;
    int64_t ring_rows;
    Node rows_collected; /* a variable, which the host sets */
} Receptors;

typedef LIST(Receptors *) ReceptorSets;

extern const SectionKind RECEPTORS_SECTION;

/* Reads the section and its table, and plans the samples as the last part of the step. The caller
   frees the list. */
bool receptors_plan(ReceptorSets *sets, ModelBuilder *builder, const Section *section);

/* The steps up to which the ring holds all rows that are not collected. */
double receptors_step_limit(const Receptors *receptors, const Graph *graph);
