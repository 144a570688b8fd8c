/* table_store.h: records a run's rows of receptors and fates in memory. */
#pragma once

#include "sim/simulation/simulation.h"

/* Rows as TableRows gives them. */
typedef struct {
    LIST(double) words;
    int64_t first, count; /* rows; a resumed run lacks the earlier ones */
} StoredTable;

/* Must not move after table_store_start. A zeroed TableStore records nothing. */
typedef struct {
    StoredTable *receptors, *fates; /* for each set, and for each kind */
    size_t count;                   /* of both, which are one allocation */
    TableFunction *on_table;        /* the previous callback, which is still called */
    void *table_data;
} TableStore;

void table_store_free(TableStore *store);

/* Installs a callback that records every later row. For one process only. */
bool table_store_start(TableStore *store, Simulation *simulation, Diag *diag);
