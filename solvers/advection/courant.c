/* courant.c: computes the Courant and Peclet numbers, and the substeps of conservative advection.
 */
#include "solvers/advection/courant.h"

#include "solvers/advection/displacement.h"
#include "solvers/grid/solid.h"

/* Caps the Courant number of a substep in a deforming flow: the upwind search subtracts one cell's
   mass at a time, and loses precision beyond this. */
static const double MAX_SUBSTEP_COURANT = 1024;

Node courant_at(Scope *scope, const Field *field) {
    ModelBuilder *builder = builder_of(scope);
    Node largest = 0;
    for (int axis = 0; axis < builder->grid.axes; axis++) {
        Node length = GRAPH(builder->graph, abs, displacement_at(scope, field, axis, WHOLE_STEP));
        largest = axis ? GRAPH(builder->graph, max, largest, length) : length;
    }
    return largest;
}

Node courant_number(ModelBuilder *builder, const Field *field) {
    Scope scope = displacement_scope(builder, WHOLE_STEP);
    return solid_mask(builder, courant_at(&scope, field), 0);
}

/* The largest ratio of a diffusion coefficient along each axis to the field's own. */
static Node relative_to_diffusion(ModelBuilder *builder, const Field *field,
                                  const Node coefficients[3]) {
    Graph *graph = builder->graph;
    Scope scope = scope_at_centre(builder, ALLOW_ALL_LOCAL, builder_time(builder, 0));
    Node zero = builder_number(builder, 0), largest = zero;
    for (int axis = 0; axis < builder->grid.axes; axis++) {
        Node diffusion = formula_lower(&field->diffusion[axis], &scope);
        largest = GRAPH(graph, max, largest,
                        graph_select(graph, diffusion,
                                     graph_divide(graph, coefficients[axis], diffusion), zero));
    }
    return solid_mask(builder, largest, 0);
}

Node courant_peclet_number(ModelBuilder *builder, const Field *field) {
    Scope scope = displacement_scope(builder, WHOLE_STEP);
    Node coefficients[3] = {0};
    for (int axis = 0; axis < builder->grid.axes; axis++) {
        double spacing = builder->grid.spacing[axis];
        Node courant = GRAPH(builder->graph, abs, displacement_at(&scope, field, axis, WHOLE_STEP));
        coefficients[axis] = graph_scale(builder->graph, courant, spacing * spacing / builder->dt);
    }
    return relative_to_diffusion(builder, field, coefficients);
}

/* Interpolating at the fraction f of a cell adds a variance of f (1 - f) dx^2. */
Node courant_numerical_diffusion(ModelBuilder *builder, const Field *field) {
    Graph *graph = builder->graph;
    Scope scope = displacement_scope(builder, WHOLE_STEP);
    StepInterval interval = {0, 1.0 / builder->order};
    Node coefficients[3] = {0};
    for (int axis = 0; axis < builder->grid.axes; axis++) {
        double spacing = builder->grid.spacing[axis];
        Node cells = GRAPH(graph, abs, displacement_at(&scope, field, axis, interval));
        Node fraction = graph_subtract(graph, cells, GRAPH(graph, floor, cells));
        Node variance = graph_multiply(graph, fraction,
                                       graph_subtract(graph, builder_number(builder, 1), fraction));
        coefficients[axis] =
            graph_scale(graph, variance, spacing * spacing / (2 * interval.length * builder->dt));
    }
    return relative_to_diffusion(builder, field, coefficients);
}

/* No substep may remove more than half of a cell's carrier mass, so n substeps must satisfy
   outflow / n + outflow_correction / n^2 <= 1/2. This bounds the difference between the Courant
   numbers of opposite faces (the Lipschitz number), and not the Courant number itself. */
Node courant_substeps(ModelBuilder *builder, Node flux[3][2], Node correction[3][2]) {
    Graph *graph = builder->graph;
    Node zero = builder_number(builder, 0), outflow = zero, outflow_correction = zero,
         largest = zero;
    bool no_deformation = true;
    for (int axis = 0; axis < builder->grid.axes; axis++) {
        Node net = displacement_net_outflow(graph, flux[axis]);
        outflow =
            graph_add(graph, outflow,
                      builder->order == 2 ? GRAPH(graph, abs, net) : GRAPH(graph, max, net, zero));
        outflow_correction =
            graph_add(graph, outflow_correction,
                      GRAPH(graph, abs, displacement_net_outflow(graph, correction[axis])));
        for (int high = 0; high < 2; high++)
            largest = GRAPH(graph, max, largest, GRAPH(graph, abs, flux[axis][high]));
        no_deformation &= graph_is(graph, net, 0);
    }
    if (no_deformation) return zero;
    Node root = GRAPH(graph, sqrt,
                      graph_add(graph, graph_multiply(graph, outflow, outflow),
                                graph_scale(graph, outflow_correction, 2)));
    return GRAPH(graph, max, graph_add(graph, outflow, root),
                 graph_scale(graph, largest, 1 / MAX_SUBSTEP_COURANT));
}
