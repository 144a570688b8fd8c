/* maps.c: the public interface to reading maps, and to giving them as arrays. */
#include "sim/api/handle.h"
#include "sim/steer/edit_field.h"
#include "sim/steer/set_map.h"
#include "solvers/forcing/map.h"

const char *waft_map_name(const Waft *waft, size_t index) {
    const ModelBuilder *builder = &waft->model.builder;
    for (size_t i = 0; i < builder->cell_arrays.count; i++) {
        const CellArray *cell_array = builder->cell_arrays.at[i];
        if (cell_array->section.kind == &MAP_SECTION && !index--) return cell_array->name;
    }
    return NULL;
}

static bool read_map(Waft *waft, const char *name, double *values, size_t count) {
    Simulation *simulation = &waft->simulation;
    const CellArray *map = map_find(&simulation->model->builder, name, &waft->diag);
    if (!map || !handle_check_cells(waft, count)) return false;
    return map_varies(map) ? map_copy_at(map, simulation_time(simulation), values, &waft->diag)
                           : edit_field_read(simulation, map->index, values, &waft->diag);
}

WaftStatus waft_read_map(Waft *waft, const char *name, double *values, size_t count) {
    return handle_end_call(waft, handle_begin_call(waft, handle_state_for_reading(waft)) &&
                                     read_map(waft, name, values, count));
}

WaftStatus waft_set_map(Waft *waft, const char *name, const double *values, size_t count) {
    Diag *diag = &waft->diag;
    if (waft->state == HANDLE_NEW)
        return handle_status(waft,
                             given_maps_add(&waft->given_maps, name, values, count, false, diag));
    const CellArray *map =
        handle_begin_call(waft, HANDLE_RUNNING) ? map_find(&waft->model.builder, name, diag) : NULL;
    return handle_end_call(
        waft, map && set_map_apply(&waft->run.server, map->section.name, values, count, diag));
}
