/* telemetry.h: the [telemetry] section: metrics, which are reductions over the whole state during
   the run. */
#pragma once

#include "sim/model/globals.h"
#include "solvers/field/field.h"

/* A column of the telemetry: a formula, a global, or a term of a field's budget. */
typedef struct {
    const char *name;
    Place place;
    Feedback *feedback;
    ModelFormula value;
    Node global; /* its variable */
    const Field *field;
    BudgetTerm term;
} Metric;

/* A set of uniform nodes, and the routine and host program that evaluate them. */
typedef struct {
    Routine *routine; /* computes the reductions */
    Program program;  /* computes the nodes from the reductions, on the host */
    Node *nodes;
} TelemetryQuery;

/* The arrays live in the model's pool. */
typedef struct {
    Metric *metrics;
    size_t count;
    Feedback *feedback;                /* borrowed */
    Symbol sample;                     /* the function as it is for cells and agents */
    const struct OpenCall *open_calls; /* the reductions that are being lowered */
    TelemetryQuery row;                /* a node for each metric */
    TelemetryQuery stop;               /* one node for stop_when; without that key, no routine */
} Telemetry;

extern const SectionKind TELEMETRY_SECTION;

/* Declares the metrics' names, and total(), mean(), median(), lowest(), highest() and count(). */
bool telemetry_declare(Telemetry *out, ModelBuilder *builder, const Globals *globals,
                       const Section *section);
bool telemetry_plan(Telemetry *telemetry, ModelBuilder *builder, const Formula *stop_when);
void telemetry_free(Telemetry *telemetry);

/* Call these once the query's routine has finished. */
void telemetry_compute(const Telemetry *telemetry, Graph *graph, double *values);
bool telemetry_should_stop(const Telemetry *telemetry, Graph *graph);
