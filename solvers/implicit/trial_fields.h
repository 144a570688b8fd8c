/* trial_fields.h: copies of a group's fields, on which a solve works while the fields themselves
   must stay as they are: because agents still read them, or because the solve may be given up. */
#pragma once

#include "solvers/field/field_group.h"

typedef struct {
    Array *values, *carry; /* the carry is NULL if the field has none */
} TrialField;

typedef struct {
    ModelBuilder *builder;
    const FieldGroup *group;
    TrialField *at; /* in the group's order, and in the pool */
} TrialFields;

bool trial_fields_create(TrialFields *out, ModelBuilder *builder, const FieldGroup *group);

/* Adds a stage that copies the fields, and returns it. It also starts takes and deposition afresh.
 */
Stage *trial_fields_plan_copy(const TrialFields *trial, Routine *routine);

/* Makes all of a routine's stages use the copies in place of the fields. */
bool trial_fields_redirect(TrialFields *trial, const Routine *routine);

/* Adds a stage that stores the copies as the fields' next values. */
void trial_fields_plan_store(const TrialFields *trial, Routine *routine);
