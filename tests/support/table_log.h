/* table_log.h: keeps the rows of receptors and fates that a test's simulation gives. */
#pragma once

#include "sim/simulation/simulation.h"
#include "tests/support/outcome.h"

enum { TABLE_LOG_MAX = 8 };

typedef struct {
    struct LoggedTable {
        char name[64];
        double *words;
        size_t count;
    } tables[TABLE_LOG_MAX];
} TableLog;

/* Takes all the steps, and collects the rows in time. `log` starts zeroed. */
bool table_log_run(TableLog *log, Simulation *simulation, Diag *diag);

/* Adds the tables that have rows, for outcome_table, and frees them. */
void table_log_move(TableLog *log, Outcome *outcome);
