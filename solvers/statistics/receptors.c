/* receptors.c: reads the table, and stores each step's mean so far in its period's row. */
#include "solvers/statistics/receptors.h"

#include "io/util/hash.h"
#include "solvers/field/field.h"
#include "solvers/forcing/file_units.h"
#include "solvers/forcing/wind.h"
#include "solvers/grid/position_columns.h"
#include "solvers/grid/solid.h"
#include "solvers/runtime/engine/engine.h"
#include "solvers/statistics/ops.h"
#include "solvers/statistics/statistic.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAME_BYTES = 255, RING_BYTES = 1 << 24, MAX_RING_ROWS = 1 << 14 };

static const Key KEYS[] = {
    {"file", .required = true, .is_text = true,
     .help = "a table with the columns name, x, y and z"},
    {"fields", .help = "a list, which may name maps, defines and wind; by default, all fields"},
    {"average", .help = "the length of the periods that are averaged; by default, one step"},
};
const SectionKind RECEPTORS_SECTION = {"receptors", SECTION_NAMED, KEYS, COUNT_OF(KEYS)};

typedef struct {
    Receptors *receptors;
    ModelBuilder *builder;
    const char *path;
    int *lines;           /* of the table, by receptor */
    double *positions[3]; /* in cells */
    Array *position_arrays[3], *in_solid;
    SamplePoints points;
    Stage *stage;
    Node *means; /* by column */
} ReceptorPlanner;

/* The table */

static Place place_of(const ReceptorPlanner *planner, size_t row) {
    return (Place){planner->path, planner->lines[row]};
}

/* Without a column of names, the receptors are numbered. */
static bool read_names(ReceptorPlanner *planner, Csv *csv) {
    ModelBuilder *builder = planner->builder;
    Receptors *receptors = planner->receptors;
    int column = CSV_NO_COLUMN;
    if (!csv_match_column(csv, "name", &column, builder->diag) ||
        (column == CSV_NO_COLUMN && !csv_match_column(csv, "id", &column, builder->diag)))
        return false;
    if (column != CSV_NO_COLUMN) csv_set_content(csv, column, CSV_TEXT);
    else
        builder_warn(builder, (Place){planner->path, csv_heading_place(csv).line},
                     "there is no column 'name', so the receptors are numbered");
    for (size_t row = 0; plan_ok(&builder->plan) && row < receptors->count; row++) {
        char *name = NULL;
        planner->lines[row] = csv_row_place(csv, row).line;
        if (column != CSV_NO_COLUMN && !csv_copy_text(csv, row, column, &name, builder->diag))
            return false;
        if (name && strlen(name) > MAX_NAME_BYTES)
            diag_refuse(builder->diag, place_of(planner, row),
                        "a receptor's name has at most %d bytes", MAX_NAME_BYTES);
        receptors->names[row] = name ? pool_format(builder->pool, "%s", name)
                                     : pool_format(builder->pool, "%zu", row + 1);
        free(name);
    }
    return plan_ok(&builder->plan);
}

/* It may be meant, as for two floors of one home. */
static void warn_of_repeated_name(const ReceptorPlanner *planner) {
    ModelBuilder *builder = planner->builder;
    SymbolTable seen = {0};
    for (size_t row = 0; row < planner->receptors->count; row++) {
        const Symbol symbol = {planner->receptors->names[row], .place = place_of(planner, row)},
                     *first = symbol_table_find(&seen, symbol.name);
        if (first)
            builder_warn(builder, symbol.place,
                         "'%s' is also the name on line %d, so only their places tell them apart",
                         symbol.name, first->place.line);
        if (first || !symbol_table_add(&seen, builder->pool, symbol)) break;
    }
    symbol_table_free(&seen);
}

static bool read_coordinates(const ReceptorPlanner *planner, const Csv *csv, int axis,
                             double *values) {
    ModelBuilder *builder = planner->builder;
    const Grid *grid = &builder->grid;
    const char name[] = {(char)('x' + axis), '\0'};
    int column = CSV_NO_COLUMN;
    if (!position_columns_find(grid, csv, axis, &column, builder->diag)) return false;
    if (column != CSV_NO_COLUMN)
        return csv_copy_column(csv, column, values, builder->diag) &&
               position_columns_convert(grid, csv, axis, values, builder->diag);
    if (!csv_match_column(csv, name, &column, builder->diag)) return false;
    if (column != CSV_NO_COLUMN)
        return file_units_copy_lengths(builder, csv, column, values, builder->diag);
    diag_refuse(builder->diag, csv_heading_place(csv),
                "a table of receptors needs the column '%s', but this has only ", name);
    csv_append_headings(csv, builder->diag);
    return position_columns_append_advice(grid, csv, axis, builder->diag);
}

static bool read_axis(ReceptorPlanner *planner, const Csv *csv, int axis) {
    ModelBuilder *builder = planner->builder;
    Receptors *receptors = planner->receptors;
    const Grid *grid = &builder->grid;
    const double cells = grid->cells[axis];
    double *coordinates = receptors->coordinates[axis] =
               POOL_NEW(builder->pool, double, receptors->count),
           *positions = planner->positions[axis] =
               POOL_NEW(builder->pool, double, receptors->count);
    if (!coordinates || !positions || !read_coordinates(planner, csv, axis, coordinates))
        return false;
    for (size_t row = 0; row < receptors->count; row++) {
        double position = (coordinates[row] - grid->origin[axis]) * cells / grid->size[axis];
        if (grid_is_periodic(grid, axis)) position -= cells * floor(position / cells);
        if (fabs(position - cells / 2) > cells / 2 * (1 + 1e-9))
            return diag_refuse(
                builder->diag, place_of(planner, row),
                "receptor '%s' is off the grid: %c is %.10g, and the grid spans %.10g to %.10g",
                receptors->names[row], 'x' + axis, coordinates[row], grid->origin[axis],
                grid->origin[axis] + grid->size[axis]);
        positions[row] = fmin(fmax(position, 0), cells);
    }
    return true;
}

static bool read_rows(ReceptorPlanner *planner, Csv *csv) {
    ModelBuilder *builder = planner->builder;
    Receptors *receptors = planner->receptors;
    if (!(receptors->count = csv_row_count(csv)))
        return diag_refuse(builder->diag, csv_heading_place(csv),
                           "the table of receptors has no rows");
    receptors->names = POOL_NEW(builder->pool, const char *, receptors->count);
    planner->lines = POOL_NEW(builder->pool, int, receptors->count);
    bool ok = plan_ok(&builder->plan) && read_names(planner, csv);
    for (int axis = 0; ok && axis < builder->grid.axes; axis++) ok = read_axis(planner, csv, axis);
    if (ok) warn_of_repeated_name(planner);
    return ok && plan_ok(&builder->plan);
}

static bool hash_table(void *data, size_t part, InputPart *out, Diag *diag) {
    (void)part, (void)diag;
    const ReceptorPlanner *planner = data;
    const Receptors *receptors = planner->receptors;
    *out = (InputPart){planner->path, 0};
    for (size_t row = 0; row < receptors->count; row++) {
        out->hash = hash_word(out->hash, hash_text(receptors->names[row]));
        for (int axis = 0; axis < planner->builder->grid.axes; axis++)
            out->hash = hash_number(out->hash, receptors->coordinates[axis][row]);
    }
    return true;
}

static bool read_table(ReceptorPlanner *planner) {
    static const InputReader READER = {.hash_part = hash_table};
    ModelBuilder *builder = planner->builder;
    const Section *section = &planner->receptors->section;
    KeyValue file;
    Csv *csv = NULL;
    const bool ok = section_get(section, "file", &file, builder->diag) &&
                    (planner->path = builder_input_path(builder, file.text)) &&
                    csv_read(&csv, planner->path, file.place, builder->diag) &&
                    read_rows(planner, csv) &&
                    builder_add_input(builder, section, &READER, planner);
    csv_free(csv);
    return ok;
}

/* The start */

static bool upload_positions(void *data, Engine *engine, Diag *diag) {
    const ReceptorPlanner *planner = data;
    bool ok = true;
    for (int axis = 0; ok && axis < planner->builder->grid.axes; axis++)
        ok = engine_write(engine, planner->position_arrays[axis], planner->positions[axis], diag);
    return ok;
}

/* It would read 0 for ever, as a home does that is placed at the middle of its building. */
static bool refuse_in_solids(void *data, Engine *engine, Diag *diag) {
    const ReceptorPlanner *planner = data;
    const size_t bytes = planner->in_solid->item_bytes;
    const char *flags = engine_view(engine, planner->in_solid, diag);
    for (size_t row = 0; flags && row < planner->receptors->count; row++)
        if (memcmp(flags + row * bytes, &(double){0}, bytes) != 0)
            return diag_refuse(
                diag, place_of(planner, row),
                "receptor '%s' is in a solid cell; move it outside the wall, or above the ground",
                planner->receptors->names[row]);
    return flags != NULL;
}

static bool plan_points(ReceptorPlanner *planner) {
    ModelBuilder *builder = planner->builder;
    Plan *plan = &builder->plan;
    for (int axis = 0; axis < builder->grid.axes; axis++) {
        Array *array = planner->position_arrays[axis] =
            plan_array(plan, sizeof(double), (int64_t)planner->receptors->count, VARIES_PARAMETER);
        if (!array) return false;
        array->for_host = true;
    }
    sample_points_of_list(&planner->points, builder, planner->position_arrays);
    plan_call(plan, builder->start, upload_positions, planner);
    /* A convergence study's finer solids may cover a receptor, but it reads none. */
    if (!builder->solid || builder->splits_cells ||
        !(planner->in_solid = sample_points_array(&planner->points, 1)))
        return plan_ok(plan);
    Scope scope = sample_points_scope(&planner->points);
    stage_store(plan, plan_stage(plan, builder->start, "receptors", planner->points.domain),
                planner->in_solid->now, solid_beside(&scope, 0, 0));
    sample_points_plan_merge(&planner->points, builder->start, planner->in_solid);
    plan_call(plan, builder->start, refuse_in_solids, planner);
    return plan_ok(plan);
}

/* The columns */

static void add_column(ReceptorPlanner *planner, const char *name, const char *units, Node value) {
    ModelBuilder *builder = planner->builder;
    Receptors *receptors = planner->receptors;
    if (receptors->periods.length > 1) {
        const PeriodStep period = periods_this_step(builder, receptors->periods);
        const RunningSum sum =
            running_sum_new(&planner->points, pool_format(builder->pool, "receptors/%s/sum/%s",
                                                          receptors->section.name, name));
        value = GRAPH(builder->graph, wide_divide,
                      running_sum_add(&sum, planner->stage, period.begins, value), period.steps);
    }
    planner->means[receptors->column_count] = value;
    receptors->columns[receptors->column_count++] = (struct ReceptorColumn){name, units};
}

static void add_wind(ReceptorPlanner *planner, int axis) {
    static const char *const NAMES[] = {"wind_u", "wind_v", "wind_w"};
    Scope scope = sample_points_scope(&planner->points);
    planner->builder->wind_is_read = true;
    add_column(planner, NAMES[axis], NULL, wind_at(&scope, axis));
}

static bool add_named(ReceptorPlanner *planner, const Formula *formula) {
    ModelBuilder *builder = planner->builder;
    const char *name = formula->syntax->name;
    if (formula->syntax->form != SYNTAX_NAME)
        return diag_refuse(builder->diag, formula->place,
                           "fields takes a list of names; give an expression a name in [define]");
    const char *component = key_after(name, "wind");
    const bool is_wind = strcmp(name, "wind") == 0;
    for (int axis = 0; axis < builder->grid.axes; axis++)
        if (is_wind || (component && *component == 'u' + axis && !component[1])) {
            add_wind(planner, axis);
            if (!is_wind) return plan_ok(&builder->plan);
        }
    if (is_wind) return plan_ok(&builder->plan);
    const CellArray *array = cell_array_of(symbol_table_find(&builder->language.names, name));
    char *column = pool_format(builder->pool, "%s", name), *dot = column;
    while (dot && (dot = strchr(dot, '.'))) *dot = '_';
    Node value = sample_points_value(&planner->points, formula);
    if (!statistics_refuse_read(builder, formula, value)) return false;
    add_column(planner, column, array ? array->units : NULL, value);
    return plan_ok(&builder->plan);
}

static bool plan_columns(ReceptorPlanner *planner) {
    ModelBuilder *builder = planner->builder;
    Receptors *receptors = planner->receptors;
    Formula list;
    if (!formula_read_list(&list, &builder->language, &receptors->section, "fields")) return false;
    const size_t count = list.given ? (size_t)list.syntax->count : builder->fields.count;
    receptors->columns = POOL_NEW(builder->pool, struct ReceptorColumn, 3 * count);
    planner->means = POOL_NEW(builder->pool, Node, 3 * count);
    planner->stage =
        plan_stage(&builder->plan, builder->step, receptors->section.name, planner->points.domain);
    for (size_t i = 0; plan_ok(&builder->plan) && i < count; i++) {
        const Syntax field = {SYNTAX_NAME,
                              .name = list.given ? NULL : builder->fields.at[i]->cell_array.name};
        Formula item = list.given ? formula_item(&list, (int)i) : list;
        if (!list.given) item.syntax = &field;
        add_named(planner, &item);
    }
    return plan_ok(&builder->plan) &&
           (count || diag_refuse(builder->diag, list.place,
                                 "[receptors.%s] needs 'fields', since the model has none",
                                 receptors->section.name));
}

static void plan_ring(const ReceptorPlanner *planner) {
    ModelBuilder *builder = planner->builder;
    Receptors *receptors = planner->receptors;
    Graph *graph = builder->graph;
    const int64_t width = (int64_t)(receptors->column_count * receptors->count);
    receptors->ring_rows =
        (int64_t)fmax(fmin((double)RING_BYTES / sizeof(double) / (double)width, MAX_RING_ROWS), 1);
    receptors->ring =
        plan_array(&builder->plan, sizeof(double), width * receptors->ring_rows, VARIES_TIME);
    if (!receptors->ring) return;
    receptors->ring->for_host = true;
    Node row = GRAPH(graph, modulo, periods_this_step(builder, receptors->periods).index,
                     builder_number(builder, (double)receptors->ring_rows));
    for (size_t i = 0; i < receptors->column_count; i++) {
        Node first = graph_add(graph, graph_scale(graph, row, (double)width),
                               builder_number(builder, (double)(i * receptors->count)));
        stage_add(&builder->plan, planner->stage,
                  GRAPH(graph, point_store_wide, receptors->ring->now, first,
                        graph_select(graph, planner->points.is_owned, planner->means[i],
                                     builder_number(builder, 0))));
    }
}

bool receptors_plan(ReceptorSets *sets, ModelBuilder *builder, const Section *section) {
    if (!language_check_spelling(section->name, section->place, builder->diag)) return false;
    Receptors *receptors = POOL_NEW(builder->pool, Receptors, 1);
    ReceptorPlanner *planner = POOL_NEW(builder->pool, ReceptorPlanner, 1);
    if (!receptors || !planner || !(LIST_PUSH(*sets, receptors) || diag_no_memory(builder->diag)))
        return false;
    *receptors =
        (Receptors){*section, .rows_collected = graph_variable(builder->graph, VARIES_TIME, 0)};
    *planner = (ReceptorPlanner){.receptors = receptors, builder};
    builder_add_variable(builder, pool_format(builder->pool, "receptors/%s/rows", section->name),
                         receptors->rows_collected);
    if (!periods_read(&receptors->periods, builder, section, "average", 0, 1) ||
        !read_table(planner) || !plan_points(planner) || !plan_columns(planner))
        return false;
    plan_ring(planner);
    if (periods_outlast_run(receptors->periods, builder))
        builder_warn(builder, section->place,
                     "the run ends before the first `average` of '%s' does, so it has no rows",
                     section->name);
    return plan_ok(&builder->plan);
}

double receptors_step_limit(const Receptors *receptors, const Graph *graph) {
    return periods_steps(receptors->periods, graph_number(graph, receptors->rows_collected) +
                                                 (double)receptors->ring_rows);
}
