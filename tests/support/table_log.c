/* table_log.c: stores each row at its index, since ranks may give it twice. */
#include "tests/support/table_log.h"

#include "agents/step/fates.h"
#include "io/util/minmax.h"
#include "sim/simulation/tables.h"
#include "tests/support/pooled.h"
#include "tests/support/test.h"

#include <stdio.h>

static bool keep_rows(void *data, const TableRows *rows, Diag *diag) {
    struct LoggedTable *table = ((TableLog *)data)->tables + 2 * rows->index + !rows->kind;
    const size_t first = (size_t)rows->first * rows->width,
                 count = (size_t)rows->count * rows->width;
    if (2 * rows->index >= TABLE_LOG_MAX) return diag_fail(diag, "the test has too many tables");
    double *words = realloc(table->words, (first + count) * sizeof *words);
    if (!words) return diag_no_memory(diag);
    snprintf(table->name, sizeof table->name, "%s",
             rows->kind ? rows->kind->name : rows->receptors->section.name);
    table->words = words;
    table->count = first + count;
    memcpy(words + first, rows->words, count * sizeof *words);
    for (size_t i = first + FATE_ID; rows->kind && i < first + count; i += rows->width)
        words[i] = (double)(int64_t)bits_f64(words[i]);
    return true;
}

bool table_log_run(TableLog *log, Simulation *simulation, Diag *diag) {
    bool ok = true;
    simulation->on_table = keep_rows;
    simulation->table_data = log;
    do {
        const int64_t end = MIN_OF(simulation->model->clock.steps, tables_step_limit(simulation));
        ok = simulation_advance(simulation, end, diag) && simulation_wait(simulation, diag) &&
             tables_collect(simulation, diag);
    } while (ok && !simulation_is_over(simulation));
    return ok;
}

void table_log_move(TableLog *log, Outcome *outcome) {
    for (struct LoggedTable *table = log->tables; table < log->tables + TABLE_LOG_MAX; table++) {
        if (table->count)
            memcpy(outcome_add_array(outcome, pooled_format("table %s", table->name), table->count),
                   table->words, table->count * sizeof *table->words);
        free(table->words);
    }
}
