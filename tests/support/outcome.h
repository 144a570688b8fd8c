/* outcome.h: a copy of the results of a test run: fields, agents and telemetry, or the error. */
#pragma once

#include "io/util/diag.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *name;
    const double *at;
    size_t count;
} OutcomeArray;

/* An Outcome stays allocated until the program ends. */
typedef struct {
    Diag diag;            /* a run that was refused or failed has no arrays */
    const char *warnings; /* one a line */
    int64_t cells, steps;
    double epsilon; /* of the run's precision */
    uint64_t digest;
    OutcomeArray *arrays;
    size_t count;
} Outcome;

/* Appends an array of `count` zeros, and returns it for the caller to fill. */
double *outcome_add_array(Outcome *outcome, const char *name, size_t count);

/* Compares bit for bit. Describes the first difference, or returns NULL. */
const char *outcome_compare(const Outcome *got, const Outcome *want);

/* A field or a statistic at the start or the end, with x varying fastest. */
const double *outcome_first(const Outcome *outcome, const char *field);
const double *outcome_last(const Outcome *outcome, const char *field);

/* A column of the agents at the end, sorted by id. It is a state, or id, x, y or z. */
const double *outcome_agents(const Outcome *outcome, const char *kind, const char *column);
size_t outcome_count(const Outcome *outcome, const char *kind);

/* The rows of a set of receptors, or of a kind's fates, as in TableRows but with ids as doubles. */
OutcomeArray outcome_table(const Outcome *outcome, const char *name);

double outcome_telemetry(const Outcome *outcome, const char *name);

/* Fails the test unless the run ended with this kind of error, and its message has all the words.
 */
void outcome_expect(const Outcome *outcome, DiagKind kind, const char *const *words);
