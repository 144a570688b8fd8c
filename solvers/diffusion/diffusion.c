/* diffusion.c: builds the stencils. A read past a face of the grid is mirrored unless the axis is
   periodic, so the interior stencil has no flux there. */
#include "solvers/diffusion/diffusion.h"

#include "solvers/compiler/graph/derivative.h"
#include "solvers/diffusion/cell_face.h"
#include "solvers/diffusion/deposition.h"
#include "solvers/diffusion/flux_limiter.h"
#include "solvers/diffusion/ops.h"
#include "solvers/grid/solid.h"

#include <math.h>

/* D span / dx^2 for a uniform D, or 0 on an axis of one cell. */
static Node uniform_weight(const Diffusivity *diffusivity, ModelBuilder *builder, int axis,
                           Node time, Node span) {
    Graph *graph = builder->graph;
    if (builder->grid.cells[axis] == 1) return builder_number(builder, 0);
    return graph_multiply(graph, diffusivity_uniform(diffusivity, builder, axis, time),
                          graph_scale(graph, span, pow(builder->grid.spacing[axis], -2)));
}

/* A neighbour's value, or the cell's own if the neighbour is solid, which gives no flux. */
static Node fluid_neighbour(ModelBuilder *builder, const Field *field, int axis, int side) {
    Scope scope = scope_at_centre(builder, 0, 0);
    return graph_select(builder->graph, solid_beside(&scope, axis, side),
                        field_value(builder, field),
                        plan_read(&builder->plan, field->cell_array.array, axis, side));
}

static Node uniform_difference(ModelBuilder *builder, const Field *field, int axis,
                               const Op *difference_op) {
    Node cells[3] = {fluid_neighbour(builder, field, axis, -1), field_value(builder, field),
                     fluid_neighbour(builder, field, axis, 1)};
    return graph_make(builder->graph, difference_op, 3, cells);
}

/* The sum over the two faces of the weight times the difference. Both cells of a face compute the
   same product, so the scheme is conservative. A solid's face has a stored weight of 0. */
static Node variable_difference(const Diffusivity *diffusivity, ModelBuilder *builder, int axis,
                                Node time) {
    Graph *graph = builder->graph;
    const Field *field = diffusivity->field;
    Node sum = builder_number(builder, 0);
    for (int side = -1; side <= 1; side += 2) {
        Node weight = diffusivity_interior_weight(diffusivity, builder, axis, side, time),
             neighbour = plan_read(&builder->plan, field->cell_array.array, axis, side);
        Node difference = graph_subtract(graph, neighbour, field_value(builder, field));
        sum = graph_add(graph, sum, graph_multiply(graph, weight, difference));
    }
    return sum;
}

static Node fraction_of_step(ModelBuilder *builder, Node span) {
    return graph_divide(builder->graph, span, builder_number(builder, builder->dt));
}

static Node cross_gain(const Diffusivity *diffusivity, ModelBuilder *builder, Node time, Node span,
                       const Op *difference_op) {
    Graph *graph = builder->graph;
    Node zero = builder_number(builder, 0), gain = zero, sum = zero, shared = zero;
    for (int axis = 0; axis < builder->grid.axes; axis++) {
        Node weight = diffusivity->high_faces[axis]
                          ? fraction_of_step(builder, span)
                          : uniform_weight(diffusivity, builder, axis, time, span);
        if (weight != shared) { /* axes of equal weight share one multiplication */
            gain = graph_add(graph, gain, graph_multiply(graph, shared, sum));
            sum = zero;
            shared = weight;
        }
        sum = graph_add(graph, sum,
                        diffusivity->high_faces[axis]
                            ? variable_difference(diffusivity, builder, axis, time)
                            : uniform_difference(builder, diffusivity->field, axis, difference_op));
    }
    gain = graph_add(graph, gain, graph_multiply(graph, shared, sum));
    return graph_add(graph, gain,
                     graph_multiply(graph, fraction_of_step(builder, span),
                                    flux_limiter_gain(diffusivity, builder)));
}

Node diffusion_interior_gain(const Diffusivity *diffusivity, ModelBuilder *builder, Node time,
                             Node span) {
    return cross_gain(diffusivity, builder, time, span, &op_second_difference);
}

/* What one face of the current cell contributes, if `boundary` is on it. */
typedef Node FaceTerm(const Diffusivity *diffusivity, ModelBuilder *builder,
                      const BoundaryFace *boundary, int axis, int side, Node time);

static Node sum_over_boundaries(const Diffusivity *diffusivity, ModelBuilder *builder,
                                FaceTerm *term, Node time) {
    Graph *graph = builder->graph;
    const Boundary *boundary = &diffusivity->field->boundary;
    Scope scope = scope_at_centre(builder, 0, 0);
    Node zero = builder_number(builder, 0), sum = zero;
    for (int face = 0; face < 2 * builder->grid.axes; face++) {
        int axis = face / 2, high = face % 2, side = high ? 1 : -1;
        Node grid = term(diffusivity, builder, &boundary->faces[axis][high], axis, side, time),
             solid = term(diffusivity, builder, &boundary->solid, axis, side, time);
        sum = graph_add(graph, sum,
                        graph_select(graph, point_is_at_boundary(&scope, axis, high), grid, zero));
        sum = graph_add(graph, sum,
                        graph_select(graph, solid_beside(&scope, axis, side), solid, zero));
    }
    return sum;
}

static Node dirichlet_term(const Diffusivity *diffusivity, ModelBuilder *builder,
                           const BoundaryFace *boundary, int axis, int side, Node time) {
    Graph *graph = builder->graph;
    if (!boundary_traits(boundary)->is_dirichlet) return builder_number(builder, 0);
    Node difference =
        graph_subtract(graph, cell_face_boundary_value(builder, boundary, axis, side, time),
                       field_value(builder, diffusivity->field));
    return graph_multiply(
        graph, diffusivity_dirichlet_weight(diffusivity, builder, axis, side, time), difference);
}

/* A rate of the form supply + feedback, where the feedback is proportional to the cell's value. */
typedef struct {
    Node supply, feedback;
    Node mobility; /* the fraction of the supply that may leave its cell within the step */
} FluxParts;

/* A supply that is parted from a fast feedback would overshoot their balance, as in
   k * (saturation - c). So the mobility falls from 1 to 0 as k dt / dx goes from 1/2 to 1, and is 0
   for a rate of any other form. */
static FluxParts split_flux(ModelBuilder *builder, const Field *field, Node rate) {
    Graph *graph = builder->graph;
    Node zero = builder_number(builder, 0), one = builder_number(builder, 1),
         value = field_value(builder, field), slope = 0;
    Node supply = graph_intercept(graph, rate, value);
    if (!supply || graph_is(graph, supply, 0) ||
        !graph_derive(graph, &slope, &rate, 1, (NodeMap){&value, &one, 1}) ||
        field_is_read_by(builder, (Node[]){supply, slope}, 2, NULL))
        return (FluxParts){zero, rate, zero};
    Node mobility = graph_subtract(graph, builder_number(builder, 2),
                                   graph_scale(graph, GRAPH(graph, abs, slope), 2 * builder->dt));
    return (FluxParts){supply, graph_multiply(graph, slope, value),
                       GRAPH(graph, min, GRAPH(graph, max, mobility, zero), one)};
}

static Node supply_term(const Diffusivity *diffusivity, ModelBuilder *builder,
                        const BoundaryFace *boundary, int axis, int side, Node time) {
    const Field *field = diffusivity->field;
    FluxParts parts =
        split_flux(builder, field, cell_face_flux_rate(builder, field, boundary, axis, side, time));
    return graph_multiply(builder->graph, parts.mobility, parts.supply);
}

/* A weighted mean, and not a difference, so that it is exact when all or nothing is laid. */
static Node flux_term(const Diffusivity *diffusivity, ModelBuilder *builder,
                      const BoundaryFace *boundary, int axis, int side, Node time) {
    Graph *graph = builder->graph;
    const Field *field = diffusivity->field;
    Node rate = cell_face_flux_rate(builder, field, boundary, axis, side, time);
    if (graph_is(graph, field->laid_fraction, 0)) return rate;
    FluxParts parts = split_flux(builder, field, rate);
    Node laid = graph_multiply(graph, field->laid_fraction, parts.mobility),
         kept = graph_subtract(graph, builder_number(builder, 1), laid);
    return graph_add(graph, graph_multiply(graph, kept, rate),
                     graph_multiply(graph, laid, parts.feedback));
}

Node diffusion_dirichlet_gain(const Diffusivity *diffusivity, ModelBuilder *builder, Node time,
                              Node span) {
    Graph *graph = builder->graph;
    /* The face is half a cell away. */
    return graph_multiply(graph, graph_scale(graph, fraction_of_step(builder, span), 2),
                          sum_over_boundaries(diffusivity, builder, dirichlet_term, time));
}

Node diffusion_tensor_boundary_gain(const Diffusivity *diffusivity, ModelBuilder *builder,
                                    Node span) {
    return graph_multiply(builder->graph, fraction_of_step(builder, span),
                          flux_limiter_dirichlet_gain(diffusivity, builder));
}

bool diffusion_is_given(ModelBuilder *builder, const Field *field) {
    Scope scope = scope_at_centre(builder, ALLOW_ALL_LOCAL, builder_time(builder, 0));
    for (int axis = 0; axis < builder->grid.axes; axis++) {
        Node value = formula_lower(&field->diffusion[axis], &scope);
        if (!graph_use_in_plan(builder->graph, value) || graph_number(builder->graph, value) != 0)
            return true;
    }
    return false;
}

Node diffusion_flux_rate(const Diffusivity *diffusivity, ModelBuilder *builder, Node time) {
    Node through_faces = sum_over_boundaries(diffusivity, builder, flux_term, time);
    return graph_add(builder->graph, through_faces,
                     deposition_rate(builder, diffusivity->field, time));
}

Node diffusion_flux_supply(ModelBuilder *builder, Field *field, Node time) {
    return sum_over_boundaries(&(Diffusivity){.field = field}, builder, supply_term, time);
}

/* Smooths along each axis up to `axis`, one after another. Adds the cell's change to *gain, unless
   that is NULL. */
static Node gaussian(ModelBuilder *builder, const Field *field, const Node weights[3],
                     Node offsets[3], int axis, Node *gain) {
    Graph *graph = builder->graph;
    Scope scope = scope_at_centre(builder, 0, 0);
    if (axis < 0) return point_read(&scope, field->cell_array.array->now, offsets);
    Node centre = gaussian(builder, field, weights, offsets, axis - 1, gain), ends[2];
    if (graph_is(graph, weights[axis], 0)) return centre;
    for (int high = 0; high < 2; high++) {
        offsets[axis] = builder_number(builder, high ? 1 : -1);
        ends[high] = gaussian(builder, field, weights, offsets, axis - 1, NULL);
        if (builder->solid)
            ends[high] = graph_select(
                graph, point_read(&scope, builder->solid->array->now, offsets), centre, ends[high]);
    }
    offsets[axis] = builder_number(builder, 0);
    Node change = graph_multiply(graph, weights[axis],
                                 GRAPH(graph, second_difference, ends[0], centre, ends[1]));
    if (gain) *gain = graph_add(graph, *gain, change);
    return graph_add(graph, centre, change);
}

Node diffusion_euler_gain(const Diffusivity *diffusivity, ModelBuilder *builder, Node time,
                          Node span) {
    if (diffusivity->field->stencil == STENCIL_CROSS)
        return cross_gain(diffusivity, builder, time, span, &op_difference_of_slopes);
    Node zero = builder_number(builder, 0), weights[3] = {zero, zero, zero}, gain = zero;
    for (int axis = 0; axis < builder->grid.axes; axis++)
        weights[axis] = uniform_weight(diffusivity, builder, axis, time, span);
    return gaussian(builder, diffusivity->field, weights, (Node[]){zero, zero, zero}, 2, &gain)
               ? gain
               : 0;
}
