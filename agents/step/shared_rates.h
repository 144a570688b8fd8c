/* shared_rates.h: keeps an agent's accounts closed in a step whose exchange is solved. Its rate
   then changes through the step. So a sum in a state, or an exchange with a field outside the
   solve, reads the step's mean of each term that it shares with that rate. */
#pragma once

#include "agents/step/kind_rates.h"

/* Whether any such key shares a term with the kind's rates for `field`, one of `group`. */
bool shared_rates_exist(StepPlan *step, Kind *kind, const FieldGroup *group, const Field *field);

/* Adds the sums over the substeps to the field's exchange, and gives the keys their means. */
void shared_rates_plan(StepPlan *step, const KindRates *rates, const FieldGroup *group,
                       SubstepClock clock);
