/* schema.h: a dataset's dimensions, variables and attributes, held in memory. */
#pragma once

#include "io/output/format/dataset_types.h"
#include "io/util/list.h"

#include <stdint.h>

typedef enum {
    ATTRIBUTE_NONE,
    ATTRIBUTE_TEXT,
    ATTRIBUTE_NUMBER,
    ATTRIBUTE_INTEGER,
    ATTRIBUTE_PAIR,
    ATTRIBUTE_INDICES /* the numbers from 0 to `integer` - 1, of the given `type` */
} AttributeKind;

typedef struct {
    AttributeKind kind;
    const char *text;
    double number, second; /* only a pair has the second */
    int64_t integer;
    DatasetType type;
} AttributeValue;

typedef struct {
    char *name;
    AttributeValue value; /* owns its text */
    bool changed;         /* since the last commit */
} SchemaAttribute;

typedef LIST(SchemaAttribute) AttributeList;

typedef struct {
    char *name;
    size_t length; /* or DATASET_UNLIMITED */
} SchemaDimension;

/* A scalar has a first dimension of -1, with an empty name and a length of 1. */
typedef struct {
    DatasetVariable info; /* owns its name; shape[0] is the current length, if it grows */
    int dimensions[DATASET_MAX_RANK];
    size_t chunk[DATASET_MAX_RANK];
    bool grows;
    int compression;  /* 0 to 9 */
    size_t committed; /* shape[0] at the last commit */
    AttributeList attributes;
} SchemaVariable;

/* A zeroed schema is empty. */
typedef struct {
    LIST(SchemaDimension) dimensions;
    LIST(SchemaVariable) variables;
    AttributeList attributes;
} Schema;

size_t schema_slice_bytes(const SchemaVariable *variable);

/* Whether the variable is named like its first dimension. */
bool schema_is_coordinate(const SchemaVariable *variable);

/* The shortest length of the variables along a dimension, currently or as of the last commit. */
size_t schema_common_length(const Schema *schema, int dimension, bool as_committed);

/* These give an index, or -1. */
int schema_find_dimension(const Schema *schema, const char *name);
int schema_find_variable(const Schema *schema, const char *name);

/* These copy what they are given, and return 0 or an errno. A new variable is the last. */
int schema_add_dimension(Schema *schema, const char *name, size_t length);
int schema_add_variable(Schema *schema, const char *name, DatasetType type, int rank,
                        const int *dimensions);
int schema_set(AttributeList *attributes, const char *name, AttributeValue value);

/* ATTRIBUTE_NONE if there is none. */
AttributeValue schema_get(const AttributeList *attributes, const char *name);

bool schema_any_changed(const AttributeList *attributes);
bool schema_attributes_changed(const Schema *schema); /* global, or of any variable */

/* Records that every length and attribute has reached the file. */
void schema_mark_committed(Schema *schema);

/* Returns to the committed lengths. Only the global attributes stay marked as changed. */
void schema_revert(Schema *schema);

void schema_free(Schema *schema);
