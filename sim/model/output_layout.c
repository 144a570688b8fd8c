/* output_layout.c: names and defines the variables, following the CF conventions where they
   apply. */
#include "sim/model/output_layout.h"

#include "sim/model/output_georeference.h"
#include "solvers/compiler/expr/parameter.h"
#include "solvers/grid/earth.h"

#include <math.h>
#include <string.h>

static int add_axis(LayoutDefiner *definer, int axis) {
    static const char *const NAMES[] = {"x", "y", "z"};
    const Grid *grid = &definer->builder->grid;
    int dimension = layout_add_dimension(definer, NAMES[axis], (size_t)grid->cells[axis]);
    int variable =
        layout_add_variable(definer, NAMES[axis], NOWHERE, DATASET_DOUBLE, 1, &dimension);
    definer->axis_dimensions[axis] = dimension;
    definer->axis_variables[axis] = variable;
    layout_set_text(definer, variable, "long_name",
                    pool_format(definer->builder->pool, "%s of the cell's centre", NAMES[axis]));
    if (definer->dataset && grid->cells[axis] == 1) /* a single centre does not imply the spacing */
        dataset_set_number(definer->dataset, variable, "spacing", grid->spacing[axis]);
    double centres[4096];
    for (int first = 0; definer->dataset && first < grid->cells[axis]; first += COUNT_OF(centres)) {
        int count = min_int(COUNT_OF(centres), grid->cells[axis] - first);
        for (int i = 0; i < count; i++) centres[i] = grid_coordinate(grid, axis, first + i + 0.5);
        dataset_write(definer->dataset, variable, (size_t)first, (size_t)count, centres);
    }
    return dimension;
}

static int missing_axes(const OutputVariable *variable) {
    return variable->statistic ? variable->statistic->missing : 0;
}

static int add_frame_variable(LayoutDefiner *definer, const OutputVariable *variable, int time) {
    static const char *const PLANES[] = {"at_x", "at_y", "at_z"};
    int rank = 1, dimensions[DATASET_MAX_RANK] = {time};
    for (int axis = 2; axis >= 0; axis--)
        if (axis < definer->builder->grid.axes && !(missing_axes(variable) >> axis & 1))
            dimensions[rank++] = definer->axis_dimensions[axis];
    int id = layout_add_variable(definer, variable->name, variable->place, definer->real, rank,
                                 dimensions);
    layout_set_text(definer, id, "units", variable->units);
    layout_set_text(definer, id, "long_name", variable->long_name);
    for (int axis = 0; definer->dataset && variable->statistic && axis < 3; axis++)
        if (!isnan(variable->statistic->at[axis]))
            dataset_set_number(definer->dataset, id, PLANES[axis], variable->statistic->at[axis]);
    return id;
}

static void add_grid_variables(LayoutDefiner *definer, OutputLayout *layout, int time) {
    const OutputConfig *config = definer->config;
    int axes = definer->builder->grid.axes, dimensions[3];
    const char *wind = NULL, *statistics = NULL;
    for (int axis = 0; axis < axes; axis++) dimensions[axes - 1 - axis] = add_axis(definer, axis);
    if (definer->builder->solid)
        layout->solid =
            layout_add_variable(definer, "solid", NOWHERE, DATASET_INT8, axes, dimensions);
    for (size_t i = 0; i < config->variable_count; i++) {
        const OutputVariable *variable = &config->variables[i];
        layout->variables[i] = OUTPUT_LEFT_OUT;
        if (variable->is_wind && definer->dataset &&
            dataset_lacks(definer->dataset, variable->name))
            continue;
        if (variable->is_wind)
            layout_list_name(definer, &wind, OUTPUT_WIND_ATTRIBUTE, variable->name);
        if (variable->statistic)
            layout_list_name(definer, &statistics, OUTPUT_STATISTICS_ATTRIBUTE, variable->name);
        layout->variables[i] = add_frame_variable(definer, variable, time);
    }
    if (!wind && definer->builder->wind_patterns)
        layout_set_text(definer, DATASET_GLOBAL, OUTPUT_WIND_ATTRIBUTE, "none");
}

static void add_kind(LayoutDefiner *definer, KindVariables *out, const Kind *kind, int time) {
    Pool *pool = definer->builder->pool;
    Place place = kind->section.place;
    const char *row_name = pool_format(pool, "%s_row", kind->name);
    int axes = definer->builder->grid.axes,
        *column = out->columns = POOL_NEW(pool, int, 1 + axes + kind->state_count);
    if (!column) return;
    int row = out->row = layout_reserve_name(definer, row_name, place)
                             ? layout_add_dimension(definer, row_name, DATASET_UNLIMITED)
                             : 0;
    out->count = layout_add_variable(definer, pool_format(pool, "%s_count", kind->name), place,
                                     DATASET_INT64, 1, &time);
    layout_set_text(definer, out->count, "long_name",
                    pool_format(pool, "the frame's rows along %s", row_name));
    /* Format 1 marked the rows as a CF ragged array, but a frame of agents is none of CF's feature
       types. */
    if (definer->dataset) dataset_unset(definer->dataset, out->count, "sample_dimension");
    *column++ = layout_add_variable(definer, pool_format(pool, "%s_id", kind->name), place,
                                    DATASET_INT64, 1, &row);
    out->time = layout_add_time(definer, pool_format(pool, "%s_time", kind->name), place, row);
    layout_add_agent_columns(definer, kind, kind->name, row, column);
}

static void add_telemetry(LayoutDefiner *definer, OutputLayout *layout) {
    static const char *const PRINTED[] = {"backend", "steps", "digest"};
    const Telemetry *telemetry = definer->telemetry;
    if (!telemetry->count) return;
    int time = layout->row = layout_add_dimension(definer, "telemetry_time", DATASET_UNLIMITED);
    layout->telemetry_time = layout_add_time(definer, "telemetry_time", NOWHERE, time);
    for (size_t i = 0; i < telemetry->count; i++) {
        const Metric *metric = &telemetry->metrics[i];
        for (size_t k = 0; k < COUNT_OF(PRINTED); k++) /* printed with the metrics after a run */
            if (strcmp(metric->name, PRINTED[k]) == 0)
                layout_reserve_name(definer, metric->name, NOWHERE);
        layout->metrics[i] =
            layout_add_variable(definer, metric->name, metric->place, DATASET_DOUBLE, 1, &time);
    }
}

/* Appends underscores until the name is unused: the user's names take precedence. */
static const char *unused_name(const LayoutDefiner *definer, const char *name) {
    while (name && symbol_table_find(&definer->taken, name))
        name = pool_format(definer->builder->pool, "%s_", name);
    return name;
}

static const char *const DEGREE_NAMES[] = {"lon", "lat"},
                         *const DEGREE_WORDS[] = {"longitude", "latitude"},
                         *const DEGREE_UNITS[] = {"degrees_east", "degrees_north"};

static int add_degrees(LayoutDefiner *definer, const char *name, int axis, int rank,
                       const int *dimensions) {
    int variable = layout_add_variable(definer, name, NOWHERE, DATASET_DOUBLE, rank, dimensions);
    layout_set_text(definer, variable, "long_name", DEGREE_WORDS[axis]);
    layout_set_text(definer, variable, "units", DEGREE_UNITS[axis]);
    return variable;
}

static void add_row_degrees(LayoutDefiner *definer, int variables[2], const char *prefix, int row) {
    for (int axis = 0; prefix && axis < 2; axis++) {
        const char *name = pool_format(definer->builder->pool, "%s_%s", prefix, DEGREE_NAMES[axis]);
        variables[axis] = add_degrees(definer, unused_name(definer, name), axis, 1, &row);
    }
}

static void add_receptor_degrees(LayoutDefiner *definer, const Receptors *receptors,
                                 int dimension) {
    const Grid *grid = &definer->builder->grid;
    const size_t count = receptors->count;
    double *degrees = POOL_NEW(definer->builder->pool, double, 2 * count);
    int variables[2] = {0};
    add_row_degrees(definer, variables, receptors->section.name, dimension);
    if (!degrees || dataset_is_continued(definer->dataset)) return;
    for (int axis = 0; axis < 2 && axis < grid->axes; axis++)
        memcpy(degrees + axis * count, receptors->coordinates[axis], count * sizeof *degrees);
    earth_to_lonlat(grid, grid->projection, count, degrees, degrees + count);
    for (int axis = 0; axis < 2; axis++)
        dataset_write(definer->dataset, variables[axis], 0, count, degrees + axis * count);
}

/* Returns the value for `coordinates`. The mapping is among them, so that xarray keeps it with each
 * variable. */
static const char *add_cell_degrees(LayoutDefiner *definer, const char *mapping) {
    static const char *const STANDARD_NAMES[] = {"projection_x_coordinate",
                                                 "projection_y_coordinate"};
    const Grid *grid = &definer->builder->grid;
    int rank = min_int(grid->axes, 2), variables[2];
    const int dimensions[2] = {definer->axis_dimensions[rank - 1], definer->axis_dimensions[0]};
    const char *names[2];
    for (int axis = 0; axis < 2; axis++) {
        if (!(names[axis] = unused_name(definer, DEGREE_NAMES[axis]))) return NULL;
        variables[axis] = add_degrees(definer, names[axis], axis, rank, dimensions);
        layout_set_text(definer, variables[axis], "standard_name", DEGREE_WORDS[axis]);
        if (axis >= rank) continue;
        layout_set_text(definer, definer->axis_variables[axis], "standard_name",
                        STANDARD_NAMES[axis]);
        layout_set_text(definer, definer->axis_variables[axis], "units", "m");
        layout_set_text(definer, definer->axis_variables[axis], "axis", axis ? "Y" : "X");
    }
    if (!output_write_lonlat(definer->dataset, variables, grid))
        diag_no_memory(definer->builder->diag);
    return pool_format(definer->builder->pool, "%s %s %s", names[0], names[1], mapping);
}

static void add_grid_mapping(LayoutDefiner *definer, const OutputLayout *layout, const char *name) {
    int mapping = layout_add_variable(definer, name, NOWHERE, DATASET_INT8, 0, NULL);
    output_write_grid_mapping(definer->dataset, mapping, &definer->builder->grid);
    const char *coordinates = add_cell_degrees(definer, name);
    size_t count = definer->config->variable_count;
    for (size_t i = 0; i < count + (definer->builder->solid != NULL); i++) {
        int variable = i < count ? layout->variables[i] : layout->solid;
        const bool is_on_map = i == count || !(missing_axes(&definer->config->variables[i]) & 3);
        if (variable == OUTPUT_LEFT_OUT || !is_on_map) continue;
        layout_set_text(definer, variable, "grid_mapping", name);
        layout_set_text(definer, variable, "coordinates", coordinates);
    }
}

/* A stored output that has no georeference is continued without one. */
static void add_georeference(LayoutDefiner *definer, OutputLayout *layout,
                             const ReceptorSets *receptors) {
    const OutputConfig *config = definer->config;
    if (!definer->builder->grid.projection || !definer->dataset) return;
    const char *name = unused_name(definer, "crs");
    if (!name || dataset_lacks(definer->dataset, name)) return;
    layout->has_degrees = true;
    for (size_t i = 0; i < config->kind_count; i++)
        add_row_degrees(definer, layout->kinds[i].degrees, config->kinds[i]->name,
                        layout->kinds[i].row);
    for (size_t i = 0; i < config->fate_count; i++)
        add_row_degrees(definer, layout->tables.fates[i].degrees,
                        pool_format(definer->builder->pool, "%s_fate", config->fates[i]->name),
                        layout->tables.fates[i].row);
    for (size_t i = 0; i < receptors->count; i++)
        add_receptor_degrees(definer, receptors->at[i], layout->tables.receptors[i].point);
    if (!dataset_is_continued(definer->dataset)) add_grid_mapping(definer, layout, name);
}

static void add_log(LayoutDefiner *definer, OutputLayout *layout) {
    const char *name = unused_name(definer, "commands");
    layout->log_byte =
        layout_add_dimension(definer, unused_name(definer, "commands_byte"), DATASET_UNLIMITED);
    layout->log = layout_add_variable(definer, name, NOWHERE, DATASET_INT8, 1, &layout->log_byte);
    layout_set_text(definer, layout->log, "long_name",
                    "the commands that were applied, as lines of text");
    layout_set_text(definer, DATASET_GLOBAL, OUTPUT_LOG_ATTRIBUTE, name);
}

bool output_layout_define(OutputLayout *out, OutputContents contents, Dataset *dataset) {
    ModelBuilder *builder = contents.builder;
    const OutputConfig *config = contents.config;
    const Telemetry *telemetry = contents.telemetry;
    bool single = builder->plan.precision == PRECISION_SINGLE;
    LayoutDefiner definer = {builder, config, telemetry, dataset,
                             .real = single ? DATASET_FLOAT : DATASET_DOUBLE};
    *out = (OutputLayout){.variables = POOL_NEW(builder->pool, int, config->variable_count),
                          .metrics = POOL_NEW(builder->pool, int, telemetry->count),
                          .kinds = POOL_NEW(builder->pool, KindVariables, config->kind_count)};
    if (!out->variables || !out->metrics || !out->kinds) return false;
    int time = out->frame = layout_add_dimension(&definer, "time", DATASET_UNLIMITED);
    out->time = layout_add_time(&definer, "time", NOWHERE, time);
    layout_set_text(&definer, out->time, "axis", "T");
    add_grid_variables(&definer, out, time);
    for (size_t i = 0; i < config->kind_count; i++)
        add_kind(&definer, &out->kinds[i], config->kinds[i], time);
    add_telemetry(&definer, out);
    table_layout_define(&out->tables, &definer, &contents.receptors);
    add_log(&definer, out);
    if (plan_ok(&builder->plan)) add_georeference(&definer, out, &contents.receptors);
    symbol_table_free(&definer.taken);
    return plan_ok(&builder->plan);
}

/* Each parameter is a global attribute. When the attribute `status` changes, HDF5 rearranges all
 * global attributes: in 0.4 s for 400, and 4 s for 1,000. */
static bool check_parameter_count(const Ini *ini, const char *path, Diag *diag) {
    enum { MAX_PARAMETERS = 1000 };
    const IniSection *parameters = ini_find_section(ini, PARAMETERS_SECTION.name, NULL);
    if (!path || !parameters || parameters->entries.count <= MAX_PARAMETERS ||
        strcasecmp(strrchr(path, '.'), ".zarr") == 0)
        return true;
    return diag_refuse(diag, parameters->entries.at[MAX_PARAMETERS].place,
                       "a .nc or .h5 output holds at most %d parameters; move those that never "
                       "change to [define], or write .zarr",
                       MAX_PARAMETERS);
}

bool output_layout_check(OutputContents contents, const Ini *scenario) {
    return check_parameter_count(scenario, contents.config->path, contents.builder->diag) &&
           output_layout_define(&(OutputLayout){0}, contents, NULL);
}
