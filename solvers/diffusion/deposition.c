/* deposition.c: lowers the velocity on the cell's floor. */
#include "solvers/diffusion/deposition.h"

#include "solvers/diffusion/cell_face.h"
#include "solvers/grid/solid.h"

Node deposition_rate(ModelBuilder *builder, const Field *field, Node time) {
    Graph *graph = builder->graph;
    const int axis = builder->grid.axes - 1;
    Scope scope = scope_at_centre(builder, 0, 0);
    Node zero = builder_number(builder, 0);
    if (!field->deposition.given) return zero;
    const BoundaryFace floor = {.value = field->deposition};
    Node velocity = cell_face_boundary_value(builder, &floor, axis, -1, time),
         on_floor = solid_beside(&scope, axis, -1);
    if (graph_use_in_plan(graph, GRAPH(graph, less, velocity, zero)) &&
        graph_number(graph, velocity) < 0)
        return diag_refuse(builder->diag, field->deposition.place,
                           "deposition is a speed towards the ground, so it cannot be %g",
                           graph_number(graph, velocity));
    if (!grid_is_periodic(&builder->grid, axis))
        on_floor = graph_or(graph, on_floor, point_is_at_boundary(&scope, axis, 0));
    Node rate = graph_select(graph, on_floor,
                             graph_scale(graph, velocity, -1 / builder->grid.spacing[axis]), zero);
    return graph_multiply(graph, rate, field_value(builder, field));
}

void deposition_record(ModelBuilder *builder, Stage *stage, const Field *field, Node gain) {
    Plan *plan = &builder->plan;
    if (!field->deposited_in_step) return;
    stage_store(plan, stage, field->deposited_in_step->next,
                graph_subtract(builder->graph, plan_read(plan, field->deposited_in_step, 0, 0),
                               solid_mask(builder, gain, 0)));
}
