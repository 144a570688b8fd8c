/* statistic.c: the name, the array and its readers. */
#include "solvers/statistics/statistic.h"

#include "solvers/compiler/plan/cell_values.h"
#include "solvers/grid/feedback.h"
#include "solvers/grid/field_operators.h"
#include "solvers/statistics/ops.h"

#include <math.h>
#include <stdlib.h>

const SymbolType STATISTIC_SYMBOL = {"a statistic", ALLOW_FIELDS, .value = field_operators_value,
                                     .is_cell_array = true};

Statistic *statistic_declare(ModelBuilder *builder, const char *name, const Section *section,
                             Place place) {
    Statistic *statistic = POOL_NEW(builder->pool, Statistic, 1);
    if (!statistic || !name) return NULL;
    *statistic = (Statistic){{name, *section, .is_state = true}, .at = {NAN, NAN, NAN}};
    const Symbol symbol = {name, &STATISTIC_SYMBOL, statistic, 0, place, .used = true};
    return language_declare(&builder->language, &builder->language.names, symbol) &&
                   (LIST_PUSH(builder->statistics, statistic) || diag_no_memory(builder->diag))
               ? statistic
               : NULL;
}

static Node read_plane(Scope *scope, CellArray *cell_array, const Node offsets[3]) {
    ModelBuilder *builder = builder_of(scope);
    Node arguments[7] = {builder_number(builder, ((const Statistic *)cell_array)->missing)};
    for (int axis = 0; axis < 3; axis++) {
        arguments[1 + axis] = point_position(scope, axis);
        arguments[4 + axis] = offsets[axis];
    }
    return GRAPH(builder->graph, point_read, cell_array->array->now,
                 graph_make(builder->graph, &op_plane_index, COUNT_OF(arguments), arguments));
}

bool statistic_place(Statistic *statistic, ModelBuilder *builder) {
    const Grid *grid = &builder->grid;
    double position[3];
    for (int axis = 0; axis < 3; axis++)
        position[axis] = fmin(
            fmax((statistic->at[axis] - grid->origin[axis]) * grid->cells[axis] / grid->size[axis],
                 0),
            grid->cells[axis]);
    sample_points_of_grid(&statistic->points, builder, statistic->missing, position);
    statistic->cell_array.array = sample_points_array(&statistic->points, 1);
    statistic->cell_array.read = statistic->missing ? read_plane : NULL;
    statistic->refresh = plan_routine(&builder->plan);
    return plan_ok(&builder->plan);
}

int64_t statistic_point_count(const Statistic *statistic) {
    return statistic->missing ? statistic->points.domain->count
                              : shape_global_cells(&statistic->points.builder->plan.shape);
}

bool statistics_refuse_read(ModelBuilder *builder, const Formula *formula, Node value) {
    for (size_t i = 0; value && i < builder->statistics.count; i++) {
        const CellArray *other = &builder->statistics.at[i]->cell_array;
        if (graph_needs(builder->graph, &value, 1, other->array->now))
            return diag_refuse(builder->diag, formula->place,
                               "%s cannot read '%s', which is itself gathered over the run; "
                               "combine the two in [define], and list that in [output] fields",
                               formula->key, other->name);
    }
    return plan_ok(&builder->plan);
}

static bool stage_reads(const Plan *plan, const Stage *stage, const Array *array) {
    NodeList effects = {0};
    const bool reads = (stage_list_effects(stage, &effects) || diag_no_memory(plan->pool->diag)) &&
                       effects.count &&
                       graph_needs(plan->graph, effects.at, effects.count, array->now);
    free(effects.at);
    return reads;
}

static void refresh_for_readers(Plan *plan, const Statistic *statistic, Routine *routine) {
    for (size_t i = routine->actions.count; routine != statistic->refresh && i-- > 0;) {
        const Stage *stage = routine->actions.at[i].stage;
        if (!stage || !stage_reads(plan, stage, statistic->cell_array.array)) continue;
        if (i) cell_values_keep_results(plan, routine->actions.at[i - 1].stage);
        feedback_insert(plan, routine, i, statistic->refresh);
    }
}

bool statistics_plan_refreshes(ModelBuilder *builder) {
    Plan *plan = &builder->plan;
    for (size_t i = 0; i < builder->statistics.count; i++)
        for (size_t k = 0; plan_ok(plan) && k < plan->routines.count; k++)
            refresh_for_readers(plan, builder->statistics.at[i], plan->routines.at[k]);
    return plan_ok(plan);
}
