/* grid_variable.h: the variables that an output has on its grid, or on a plane or a line of it. */
#pragma once

#include "io/text/span.h"
#include "viz/export/export.h"

typedef struct {
    const DatasetVariable *variable; /* its first dimension is time */
    size_t cell_count;
    bool has_axis[3];
    /* Where it lies on an axis that it lacks. A deposit lies on the low face, and on solids. */
    double at[3];
    bool is_deposit;
} GridVariable;

typedef struct {
    GridVariable *at;
    size_t count;
} GridVariables;

bool grid_variables_list(GridVariables *out, Export *export);

/* NULL if none has the name. */
const GridVariable *grid_variables_find(GridVariables variables, Span name);

/* Sets *out to a byte for each cell of the grid, which is not 0 in a solid; or to NULL. */
bool grid_variables_read_solids(Export *export, const int8_t **out);
