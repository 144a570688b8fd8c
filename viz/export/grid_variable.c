/* grid_variable.c: recognises fields, statistics and deposits by their dimensions. */
#include "viz/export/grid_variable.h"

#include <string.h>

static const char *const AXES[] = {"x", "y", "z"};

/* Whether the dimensions from `first` on are axes of the grid, from z down to x. */
static bool match_axes(GridVariable *out, const Catalogue *catalogue,
                       const DatasetVariable *variable, int first) {
    *out = (GridVariable){variable, .cell_count = 1};
    for (int axis = 2; axis >= 0 && first < variable->rank; axis--) {
        if (axis >= catalogue->axes || strcmp(variable->dimensions[first], AXES[axis]) != 0)
            continue;
        if (variable->shape[first] != (size_t)catalogue->cells[axis]) return false;
        out->has_axis[axis] = true;
        out->cell_count *= variable->shape[first++];
    }
    return first == variable->rank;
}

static bool is_timed_real(const DatasetVariable *variable) {
    return (variable->type == DATASET_FLOAT || variable->type == DATASET_DOUBLE) &&
           variable->rank > 0 && strcmp(variable->dimensions[0], "time") == 0 &&
           strcmp(variable->name, "time") != 0;
}

static void find_place(GridVariable *found, Export *export) {
    static const char *const ATTRIBUTES[] = {"at_x", "at_y", "at_z"};
    for (int axis = 0; axis < 3 && axis < export->catalogue->axes; axis++) {
        found->at[axis] = export->catalogue->origin[axis];
        if (!found->has_axis[axis])
            found->is_deposit |= !dataset_reader_number(export->reader, found->variable,
                                                        ATTRIBUTES[axis], &found->at[axis]);
    }
}

bool grid_variables_list(GridVariables *out, Export *export) {
    size_t count = 0;
    while (dataset_reader_variable(export->reader, count)) count++;
    *out = (GridVariables){.at = POOL_NEW(&export->pool, GridVariable, count + 1)};
    for (size_t i = 0; out->at && i < count; i++) {
        const DatasetVariable *variable = dataset_reader_variable(export->reader, i);
        GridVariable *found = &out->at[out->count];
        if (!is_timed_real(variable) || !match_axes(found, export->catalogue, variable, 1))
            continue;
        find_place(found, export);
        out->count++;
    }
    return out->at != NULL;
}

const GridVariable *grid_variables_find(GridVariables variables, Span name) {
    for (size_t i = 0; i < variables.count; i++)
        if (span_equals(span_of(variables.at[i].variable->name), name)) return &variables.at[i];
    return NULL;
}

bool grid_variables_read_solids(Export *export, const int8_t **out) {
    const DatasetVariable *solid = dataset_reader_find(export->reader, "solid");
    GridVariable match;
    *out = NULL;
    if (!solid || solid->type != DATASET_INT8 || solid->rank != export->catalogue->axes ||
        !match_axes(&match, export->catalogue, solid, 0))
        return true;
    *out = export_read(export, solid, (Slices){0, solid->shape[0]});
    return *out != NULL;
}
