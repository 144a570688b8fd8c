/* deposited.c: keeps a sum in each cell, and adds those of a column only when they are read. A
   column may have several floors, on different ranks, so that sum is a reproducible scatter. */
#include "solvers/statistics/deposited.h"

#include "solvers/compiler/kernels/deposit.h"
#include "solvers/field/field.h"
#include "solvers/multigrid/ops.h"
#include "solvers/runtime/engine/replicate.h"
#include "solvers/statistics/ops.h"

#include <string.h>

bool deposited_declare_all(ModelBuilder *builder) {
    for (size_t i = 0; i < builder->fields.count; i++) {
        Field *field = builder->fields.at[i];
        const IniEntry *key = section_find(&field->cell_array.section, "deposition");
        if (key &&
            !(field->deposited = statistic_declare(
                  builder, pool_format(builder->pool, "%s_deposited", field->cell_array.name),
                  &field->cell_array.section, key->place)))
            return false;
    }
    return true;
}

bool deposited_place_all(ModelBuilder *builder) {
    for (size_t i = 0; i < builder->fields.count; i++) {
        const Field *field = builder->fields.at[i];
        Statistic *deposited = field->deposited;
        if (!deposited) continue;
        deposited->missing = 1 << (builder->grid.axes - 1);
        deposited->cell_array.long_name =
            pool_format(builder->pool, "%s deposited per area", field->cell_array.name);
        if (!statistic_place(deposited, builder)) return false;
    }
    return true;
}

static void plan_column_sums(ModelBuilder *builder, const Statistic *deposited,
                             const Array *amounts) {
    Plan *plan = &builder->plan;
    Graph *graph = builder->graph;
    const Domain *columns = deposited->points.domain;
    const size_t words =
        plan->precision == PRECISION_SINGLE ? DEPOSIT_WORDS_F32 : DEPOSIT_WORDS_F64;
    Array *const sums[] = {plan_array(plan, sizeof(u32), columns->count, VARIES_TIME),
                           plan_array(plan, words * sizeof(u64), columns->count, VARIES_TIME)};
    if (!plan_ok(plan)) return;
    Scope scope = scope_at_centre(builder, 0, 0);
    Node zero = builder_number(builder, 0),
         length = builder_number(builder, (double)columns->count);
    Node column = GRAPH(graph, plane_index, builder_number(builder, deposited->missing),
                        point_position(&scope, 0), point_position(&scope, 1),
                        point_position(&scope, 2), zero, zero, zero);
    for (int adds = 0; adds < 2; adds++) {
        sums[adds]->for_host = true;
        plan_clear(plan, deposited->refresh, sums[adds]);
        stage_add(plan,
                  plan_stage(plan, deposited->refresh, deposited->cell_array.name, &plan->cells),
                  GRAPH(graph, region_add, sums[0]->now, sums[1]->now, length, column,
                        GRAPH(graph, read_own, amounts->now),
                        graph_variable(graph, VARIES_PARAMETER, adds)));
        replicate_plan(plan, deposited->refresh, (ArrayPart){sums[adds], 0, 0},
                       adds ? MERGE_SUM_64 : MERGE_MAX_32);
    }
    stage_store(plan, plan_stage(plan, deposited->refresh, deposited->cell_array.name, columns),
                deposited->cell_array.array->now,
                graph_scale(graph, GRAPH(graph, region_total, sums[0]->now, sums[1]->now, length),
                            builder->grid.spacing[builder->grid.axes - 1]));
}

/* NULL unless the unit of length is known to be the metre. */
static const char *units_per_area(const ModelBuilder *builder, const char *units) {
    static const char *const PER_VOLUME[] = {" m-3", " m^-3", "/m3", "/m^3"};
    const int length = units ? (int)strlen(units) : 0;
    for (size_t i = 0; i < COUNT_OF(PER_VOLUME); i++) {
        const int start = length - (int)strlen(PER_VOLUME[i]);
        if (start >= 0 && strcmp(units + start, PER_VOLUME[i]) == 0)
            return pool_format(builder->pool, "%.*s2", length - 1, units);
    }
    return units && builder->grid.projection ? pool_format(builder->pool, "%s m", units) : NULL;
}

static void plan_field(ModelBuilder *builder, const Field *field) {
    Plan *plan = &builder->plan;
    const char *name = field->cell_array.name;
    SamplePoints cells;
    sample_points_of_grid(&cells, builder, 0, NULL);
    const PersistentArray *sum = sample_points_state(
                              &cells, pool_format(builder->pool, "deposited/%s", name), 1),
                          *carry = sample_points_state(
                              &cells, pool_format(builder->pool, "deposited/%s/carry", name), 1);
    if (!sum || !carry) return;
    stage_add(plan,
              plan_stage(plan, builder->step, field->deposited->cell_array.name, &plan->cells),
              GRAPH(builder->graph, sparse_sum_add, field->deposited_in_step->now, sum->array->now,
                    carry->array->now));
    field->deposited->cell_array.units = units_per_area(builder, field->cell_array.units);
    plan_column_sums(builder, field->deposited, sum->array);
}

bool deposited_plan_all(ModelBuilder *builder) {
    for (size_t i = 0; plan_ok(&builder->plan) && i < builder->fields.count; i++)
        if (builder->fields.at[i]->deposited) plan_field(builder, builder->fields.at[i]);
    return plan_ok(&builder->plan);
}
