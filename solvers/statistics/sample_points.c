/* sample_points.c: finds each item's position, and reads the grid there. */
#include "solvers/statistics/sample_points.h"

#include "solvers/grid/cell_reader.h"
#include "solvers/grid/solid.h"
#include "solvers/runtime/engine/replicate.h"
#include "solvers/statistics/ops.h"

/* A rank samples the points of others at a place of its own, where it is safe to read. */
static void start(SamplePoints *out, ModelBuilder *builder, int64_t count, const Node position[3],
                  int interpolated) {
    *out = (SamplePoints){builder,          &out->own_domain,
                          {.count = count}, {.absolute = true},
                          interpolated,     position_is_owned(builder, position)};
    for (int axis = 0; axis < 3; axis++)
        out->point.position[axis] = position_clamp_to_owned(builder, axis, position[axis]);
}

void sample_points_of_grid(SamplePoints *out, ModelBuilder *builder, int missing,
                           const double position[3]) {
    Node along[3];
    int64_t count = 1;
    *out = (SamplePoints){builder, &builder->plan.cells, .is_owned = builder_number(builder, 1)};
    if (!missing) return;
    for (int axis = 0; axis < 3; axis++) {
        const bool is_missing = missing >> axis & 1;
        count *= is_missing ? 1 : builder->grid.cells[axis];
        along[axis] = is_missing
                          ? builder_number(builder, position[axis])
                          : GRAPH(builder->graph, plane_position, builder_number(builder, missing),
                                  builder_number(builder, axis));
    }
    start(out, builder, count, along, missing);
}

void sample_points_of_list(SamplePoints *out, ModelBuilder *builder, Array *const positions[3]) {
    Node along[3];
    for (int axis = 0; axis < 3; axis++)
        along[axis] = axis < builder->grid.axes
                          ? GRAPH(builder->graph, read_wide, positions[axis]->now)
                          : builder_number(builder, 0);
    start(out, builder, positions[0]->count, along, (1 << builder->grid.axes) - 1);
}

Scope sample_points_scope(const SamplePoints *points) {
    ModelBuilder *builder = points->builder;
    return (Scope){&builder->language, ALLOW_ALL_LOCAL, builder_time(builder, 1),
                   .point = &points->point};
}

Node sample_points_value(const SamplePoints *points, const Formula *formula) {
    Scope scope = sample_points_scope(points);
    Operand operand;
    if (points->domain->cells)
        return solid_mask(points->builder, formula_lower(formula, &scope), 0);
    scope.formula = formula;
    scope.place = formula->place;
    scope.draws = &(int){0};
    if (!operand_lower(&operand, &scope, formula->syntax)) return 0;
    if (operand.is_formula) return operand_lower_at(&operand, points->point);
    operand.is_lowered_per_read = !operand.array;
    return cell_reader_interpolate_along(&scope, &operand, points->interpolated);
}

Array *sample_points_array(const SamplePoints *points, int64_t length) {
    Plan *plan = &points->builder->plan;
    Array *array = plan_array(plan, plan_real_bytes(plan) * (size_t)length, points->domain->count,
                              VARIES_TIME);
    if (array) array->for_host = true;
    return array;
}

static bool needs_merge(const SamplePoints *points) {
    return points->builder->plan.decomposition.ranks && !points->domain->cells;
}

PersistentArray *sample_points_state(const SamplePoints *points, const char *name, int64_t length) {
    Array *array = sample_points_array(points, length);
    Routine *merge = needs_merge(points) ? plan_routine(&points->builder->plan) : NULL;
    if (!array) return NULL;
    sample_points_plan_merge(points, merge, array);
    return builder_add_array(points->builder,
                             (PersistentArray){name, array, points->domain->cells, .merge = merge});
}

void sample_points_plan_merge(const SamplePoints *points, Routine *routine, Array *array) {
    ModelBuilder *builder = points->builder;
    Plan *plan = &builder->plan;
    const size_t length = array->item_bytes / plan_real_bytes(plan);
    if (!needs_merge(points)) return;
    stage_add(plan, plan_stage(plan, routine, "merge the ranks' points", points->domain),
              GRAPH(builder->graph, point_clear, array->now,
                    builder_number(builder, (double)length),
                    GRAPH(builder->graph, not, points->is_owned)));
    replicate_plan(plan, routine, (ArrayPart){array, 0, 0}, MERGE_BITS);
}
