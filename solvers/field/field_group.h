/* field_group.h: sets of fields that are coupled in the diffusion-reaction phase, and so are
   integrated together. The fields of a group are all steady, or none is. */
#pragma once

#include "solvers/field/field.h"

typedef struct {
    Field **fields;
    size_t count;
    const char *name; /* for stage names and messages: "u, v" */
} FieldGroup;

/* The groups live in the builder's pool, and are ordered by their first fields. */
bool field_groups_find(ModelBuilder *builder, FieldGroup **groups, size_t *count);

/* Puts two fields in one group from the next field_groups_find on. */
void field_groups_join(Field *a, Field *b);

bool field_group_has(const FieldGroup *group, const Field *field);
