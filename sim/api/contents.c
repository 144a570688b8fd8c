/* contents.c: the public interface to a model's names and its grid. */
#include "sim/api/handle.h"
#include "solvers/compiler/expr/parameter.h"
#include "solvers/grid/earth.h"

#include <math.h>
#include <string.h>

static const Symbol *find_parameter(const Model *model, size_t index) {
    const SymbolTable *names = &model->builder.language.names;
    for (size_t i = 0; i < names->symbols.count; i++)
        if (names->symbols.at[i]->type == &PARAMETER_SYMBOL && !index--)
            return names->symbols.at[i];
    return NULL;
}

const char *waft_parameter_name(const Waft *waft, size_t index) {
    const Symbol *symbol = find_parameter(&waft->model, index);
    return symbol ? symbol->name : NULL;
}

double waft_parameter_value(const Waft *waft, size_t index) {
    const Model *model = waft->simulation.model ? waft->simulation.model : &waft->model;
    const Symbol *symbol = find_parameter(model, index);
    return symbol ? parameter_number(&model->builder.language, symbol) : NAN;
}

static const CellArray *find_field(const Waft *waft, size_t index) {
    const ModelBuilder *builder = &waft->model.builder;
    for (size_t i = 0; i < builder->cell_arrays.count; i++) {
        const CellArray *cell_array = builder->cell_arrays.at[i];
        if (output_config_is_default(cell_array) && !index--) return cell_array;
    }
    return NULL;
}

const char *waft_field_name(const Waft *waft, size_t index) {
    const CellArray *cell_array = find_field(waft, index);
    return cell_array ? cell_array->name : NULL;
}

const char *waft_field_label(const Waft *waft, size_t index, const char *key) {
    const CellArray *cell_array = find_field(waft, index);
    if (cell_array && strcmp(key, "units") == 0) return cell_array->units;
    return cell_array && strcmp(key, "long_name") == 0 ? cell_array->long_name : NULL;
}

const char *waft_kind_name(const Waft *waft, size_t index) {
    return index < waft->model.kinds.count ? waft->model.kinds.at[index]->name : NULL;
}

const char *waft_state_name(const Waft *waft, size_t kind, size_t index) {
    const Kind *found = kind < waft->model.kinds.count ? waft->model.kinds.at[kind] : NULL;
    return found && index < (size_t)found->state_count ? found->states[index].name : NULL;
}

int waft_state_holds_ids(const Waft *waft, size_t kind, size_t index) {
    return waft_state_name(waft, kind, index) &&
           waft->model.kinds.at[kind]->states[index].holds_ids;
}

const char *waft_state_label(const Waft *waft, size_t kind, size_t index, size_t value) {
    if (!waft_state_name(waft, kind, index)) return NULL;
    const AgentState *state = &waft->model.kinds.at[kind]->states[index];
    return value < (size_t)state->label_count ? state->labels[value] : NULL;
}

static bool is_axis(int axis) { return axis >= 0 && axis < 3; }

int waft_axes(const Waft *waft) { return waft->model.builder.grid.axes; }

int waft_cells(const Waft *waft, int axis) {
    return is_axis(axis) ? waft->model.builder.grid.cells[axis] : 0;
}

double waft_origin(const Waft *waft, int axis) {
    return is_axis(axis) ? waft->model.builder.grid.origin[axis] : NAN;
}

double waft_spacing(const Waft *waft, int axis) {
    return is_axis(axis) ? waft->model.builder.grid.spacing[axis] : NAN;
}

const char *waft_crs(const Waft *waft) {
    const Projection *projection = waft->model.builder.grid.projection;
    return projection ? projection_describe(projection)->wkt : NULL;
}

WaftStatus waft_to_lonlat(Waft *waft, double *x, double *y, size_t count) {
    const Grid *grid = &waft->model.builder.grid;
    if (!grid->projection)
        return handle_status(
            waft, diag_refuse(&waft->diag, NOWHERE, "the grid has neither `lonlat` nor `crs`"));
    earth_to_lonlat(grid, grid->projection, count, x, y);
    return WAFT_OK;
}
