/* table_store.c: chains a callback onto the simulation's table callback. */
#include "sim/api/table_store.h"

#include <stdlib.h>
#include <string.h>

void table_store_free(TableStore *store) {
    for (size_t i = 0; i < store->count; i++) free(store->receptors[i].words.at);
    free(store->receptors);
    *store = (TableStore){0};
}

static bool record_rows(void *data, const TableRows *rows, Diag *diag) {
    TableStore *store = data;
    StoredTable *table = &(rows->receptors ? store->receptors : store->fates)[rows->index];
    size_t added = (size_t)rows->count * rows->width;
    if (store->on_table && !store->on_table(store->table_data, rows, diag)) return false;
    if (!list_reserve(&table->words.at, &table->words.capacity, table->words.count + added,
                      sizeof(double)))
        return diag_no_memory(diag);
    memcpy(table->words.at + table->words.count, rows->words, added * sizeof(double));
    table->words.count += added;
    if (!table->count) table->first = rows->first;
    table->count += rows->count;
    return true;
}

bool table_store_start(TableStore *store, Simulation *simulation, Diag *diag) {
    const Model *model = simulation->model;
    size_t count = model->receptors.count + model->kinds.count;
    StoredTable *tables = calloc(count + 1, sizeof *tables);
    if (!tables) return diag_no_memory(diag);
    *store = (TableStore){tables, tables + model->receptors.count, count, simulation->on_table,
                          simulation->table_data};
    simulation->on_table = record_rows;
    simulation->table_data = store;
    return true;
}
