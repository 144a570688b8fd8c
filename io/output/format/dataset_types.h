/* dataset_types.h: the types that the dataset interface shares with the file formats. */
#pragma once

#include <stddef.h>

/* Along a variable's last dimension, characters make a text that is padded with NULs. */
typedef enum {
    DATASET_CHAR,
    DATASET_INT8,
    DATASET_INT64,
    DATASET_FLOAT,
    DATASET_DOUBLE
} DatasetType;

static inline size_t dataset_item_bytes(DatasetType type) {
    return type <= DATASET_INT8 ? 1 : type == DATASET_FLOAT ? 4 : 8;
}

enum {
    DATASET_GLOBAL = -1,  /* in place of a variable: an attribute of the file */
    DATASET_UNLIMITED = 0 /* in place of a length: only a variable's first dimension may grow */
};

typedef enum {
    DATASET_NEW,     /* refuses a path that exists */
    DATASET_REPLACE, /* the old output is replaced at the first flush */
    DATASET_CONTINUE /* adding a dimension or variable looks up the existing one, or fails */
} DatasetOpenMode;

enum { DATASET_MAX_RANK = 4 };

typedef struct {
    const char *name; /* owned by the reader or the schema */
    DatasetType type;
    int rank;
    size_t shape[DATASET_MAX_RANK];           /* as of dataset_reader_open */
    const char *dimensions[DATASET_MAX_RANK]; /* their names */
} DatasetVariable;
