/* arrays.c: the public interface to zero-copy access to a model's arrays. */
#include "sim/api/handle.h"
#include "solvers/forcing/map.h"
#include "solvers/runtime/memory/arena.h"

#include <stdio.h>
#include <string.h>

static const char CELL[] = ".cell.";

static bool refuse_name(Waft *waft, const char *name) {
    return diag_refuse(
        &waft->diag, NOWHERE,
        "'%s' is not a field, a density, a map, KIND.STATE, KIND.cell.AXIS or KIND.id", name);
}

/* Names are as in commands, with two differences: KIND.id exists, and a position is KIND.cell.x,
   because the column is in cells while a command's KIND.x is a coordinate. */
static bool parse_name(Waft *waft, const char *name, WaftArray *out) {
    const char *tail = name + strcspn(name, "."), *rest = tail;
    bool is_id = strcmp(tail, ".id") == 0, in_cells = strncmp(tail, CELL, strlen(CELL)) == 0;
    if (is_id || in_cells) rest += strlen(is_id ? ".id" : ".cell");
    int stem = (int)(tail - name);
    char as_command[sizeof out->name];
    snprintf(as_command, sizeof as_command, "%.*s%s", stem, name, rest);
    snprintf(out->name, sizeof out->name, "%s", name);
    const CellArray *map = map_find(&waft->simulation.model->builder, name, &(Diag){0});
    if (map) {
        out->target = (Target){TARGET_CELL_ARRAY, .index = map->index};
        return !map_varies(map) ||
               diag_refuse(&waft->diag, NOWHERE,
                           "'%s' changes with time, so no array holds it; read a copy", name);
    }
    if (!target_parse(&out->target, &waft->model, as_command, &waft->diag)) return false;

    int column = out->target.column;
    out->is_position = column && column <= waft_axes(waft);
    if (out->is_position && !in_cells)
        return diag_refuse(
            &waft->diag, NOWHERE,
            "positions are stored in cells from the low corner, so ask for %.*s.cell%s", stem, name,
            rest);
    bool is_column = out->target.kind == TARGET_AGENTS && is_id == !column;
    return (out->target.kind == TARGET_CELL_ARRAY ? !*tail
                                                  : is_column && in_cells == out->is_position) ||
           refuse_name(waft, name);
}

static bool describe(Waft *waft, WaftArray *out) {
    const Model *model = waft->simulation.model;
    const Target *target = &out->target;
    const CellArray *cell_array =
        target->kind == TARGET_CELL_ARRAY ? model->builder.cell_arrays.at[target->index] : NULL;
    const Array *array = cell_array ? cell_array->array
                                    : model->kinds.at[target->index]->columns[target->column].array;
    bool is_id = !cell_array && !target->column;
    out->data = array_address(&model->builder.plan, array);
    out->count = (size_t)array->count;
    bool is_integer =
        !cell_array && model->kinds.at[target->index]->columns[target->column].is_integer;
    out->type = is_integer                           ? WAFT_INT64
                : array->item_bytes == sizeof(float) ? WAFT_FLOAT32
                                                     : WAFT_FLOAT64;
    out->device = waft->backend->host_memory ? -1 : waft->options.device;
    out->arena = array->domain ? array->domain->arena : model->builder.plan.arena;
    return !out->writable || !(is_id || (cell_array && !cell_array->field)) ||
           diag_refuse(&waft->diag, NOWHERE, "'%s' can only be read", out->name);
}

/* Deferred work may still move the array, so it is submitted and awaited. Earlier writes are
   committed only for a density, which depends on them; any other array can be borrowed again to
   correct a write that was refused. */
static bool bring_up_to_date(Waft *waft, const WaftArray *array) {
    const Target *target = &array->target;
    bool is_density = target->kind == TARGET_CELL_ARRAY &&
                      !waft->model.builder.cell_arrays.at[target->index]->field;
    return (!is_density || handle_begin_call(waft, waft->state)) &&
           engine_submit(waft->simulation.engine, &waft->diag) &&
           backend_wait(waft->backend, &waft->diag);
}

WaftStatus waft_borrow(Waft *waft, const char *name, WaftAccess access, WaftArray **array) {
    WaftArray wanted = {.writable = access == WAFT_WRITABLE};
    *array = NULL;
    return handle_end_call(
        waft, handle_check_state(waft, wanted.writable ? HANDLE_RUNNING
                                                       : handle_state_for_reading(waft)) &&
                  parse_name(waft, name, &wanted) && bring_up_to_date(waft, &wanted) &&
                  describe(waft, &wanted) &&
                  (waft->kept.borrowed ||
                   borrowed_arrays_open(&waft->kept.borrowed, waft->backend, &waft->diag)) &&
                  borrowed_arrays_acquire(waft->kept.borrowed, &waft->run.server, &wanted, array,
                                          &waft->diag));
}

void waft_array_release(WaftArray *array) {
    if (array) borrowed_arrays_release(array);
}

void *waft_array_data(const WaftArray *array) { return array->data; }
size_t waft_array_count(const WaftArray *array) { return array->count; }
WaftType waft_array_type(const WaftArray *array) { return array->type; }
int waft_array_device(const WaftArray *array) { return array->device; }
