/* kind_rates.h: what the agents of one kind take from a field and emit into it, and how that
   depends on the field. */
#pragma once

#include "agents/step/passing_air.h"
#include "agents/step/step_plan.h"

/* Each slope follows its rate. */
typedef enum { RATE_TAKE, RATE_TAKE_SLOPE, RATE_EMISSION, RATE_EMISSION_SLOPE, RATES } RateKind;

typedef struct {
    AgentScope *agent;
    const Field *field;
    Take *take;         /* or NULL */
    Emission *emission; /* NULL if it has none, or none that is known before the solve */
    Node rates[RATES];  /* for a solve; a slope is by the field's value */
    /* A volume per time, which measures how far the field moves the rates or is moved by them. It
       is the constant 0 if they do not read the field. */
    Node strength;
    const UpwindCells *cells; /* in a solve; else NULL */
} KindRates;

/* NULL if the kind has none. */
Take *kind_find_take(const Kind *kind, const Field *field);
Emission *kind_find_emission(const Kind *kind, const Field *field);

/* `field` is one of `group`. Early rates are those before the takes are resolved. */
KindRates kind_rates_lower(StepPlan *step, const KindPlan *kind_plan, const FieldGroup *group,
                           const Field *field, bool is_early);

/* A scope at the step's start in which the results of requests are 0. NULL on failure. */
AgentScope *kind_rates_new_probe(StepPlan *step, Kind *kind);

/* The null node if the emission needs the results of the takes. */
Node kind_rates_lower_early(StepPlan *step, Kind *kind, const Emission *emission);

Node kind_rates_emission_slope(AgentScope *agent, const Field *field, Node rate);
/* By the field's value in the agent's own cell. */
Node kind_rates_own_slope(AgentScope *agent, const Field *field, Node rate);

/* Where the agent exchanges with the field, and an array's value in that cell. */
EvalPoint kind_rates_point(const KindRates *rates);
Node kind_rates_read_cell(const KindRates *rates, const Array *array);
