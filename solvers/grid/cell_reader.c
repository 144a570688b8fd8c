/* cell_reader.c: the loads themselves mirror or wrap round, so only the other walls need code. */
#include "solvers/grid/cell_reader.h"

/* Formulas that may not read fields, such as a map's value and the wind, ignore solids, because the
   solid mask may depend on them. */
CellReader cell_reader_start(Scope *scope, const Operand *operand) {
    ModelBuilder *builder = builder_of(scope);
    Node zero = builder_number(builder, 0);
    return (CellReader){scope,
                        builder,
                        operand,
                        builder->solid && scope->allowed & ALLOW_FIELDS,
                        operand->array || operand->is_lowered_per_read ? operand->fixed_walls : ~0U,
                        .offsets = {zero, zero, zero}};
}

CellReader cell_reader_for_fluxes(Scope *scope, const Operand *operand) {
    CellReader reader = cell_reader_start(scope, operand);
    reader.extrapolated_walls = operand_open_walls(operand);
    return reader;
}

Node cell_reader_value(const CellReader *reader) {
    return operand_read(reader->operand, reader->scope, reader->offsets);
}

static Node read_solid(const CellReader *reader) {
    if (!reader->has_solids) return builder_number(reader->builder, 0);
    return point_read(reader->scope, reader->builder->solid->array->now, reader->offsets);
}

/* Whether the cell being read may lie beyond a wall that needs code. */
static bool may_cross(const CellReader *reader, Wall wall) {
    const Graph *graph = reader->builder->graph;
    Node offset = reader->offsets[wall.axis];
    return reader->extrapolated_walls & wall_bit(wall) && wall_exists(reader->builder, wall) &&
           (reader->has_solids || !wall.is_solid) &&
           !(graph_is_constant(graph, offset) && graph_number(graph, offset) * wall.side <= 0);
}

static Node is_beyond_grid(const CellReader *reader, Wall wall) {
    ModelBuilder *builder = reader->builder;
    Graph *graph = builder->graph;
    Node cell = graph_add(graph, point_cell(reader->scope, wall.axis), reader->offsets[wall.axis]);
    return wall.side > 0 ? GRAPH(graph, wide_less,
                                 builder_number(builder, builder->grid.cells[wall.axis] - 1), cell)
                         : GRAPH(graph, wide_less, cell, builder_number(builder, 0));
}

/* A field's fixed(E), where the wall is nearest to the point. */
static Node fixed_value(const CellReader *reader, Wall wall) {
    EvalPoint point;
    Scope there = wall.is_solid
                      ? scope_on_side(reader->scope, &point, wall.axis, reader->offsets[wall.axis])
                      : scope_on_face(reader->scope, &point, wall.axis, wall.side > 0);
    return point_boundary_value(&there,
                                wall_dirichlet_face(reader->operand->array->boundary, wall));
}

static Node blend(CellReader *reader, int axis);

/* An expression's value on a wall, in the cell being read, or interpolated as far as the axis. */
static Node read_on_wall(CellReader reader, Wall wall) {
    const Operand on_wall = operand_of_value(reader.operand, operand_on_wall(reader.operand, wall));
    reader.operand = &on_wall;
    return blend(&reader, reader.weights ? wall.axis - 1 : -1);
}

/* `centre` is the value on this side of the wall. */
static Node ghost_value(CellReader reader, Wall wall, Node centre) {
    Graph *graph = reader.builder->graph;
    const Operand *operand = reader.operand;
    if (!operand->array && operand_on_wall(operand, wall) == operand->value) return centre;
    if (!operand->array) reader.offsets[wall.axis] = builder_number(reader.builder, 0);
    Node on_wall = operand->array ? fixed_value(&reader, wall) : read_on_wall(reader, wall);
    return graph_subtract(graph, graph_scale(graph, on_wall, 2), centre);
}

static Node ghost_in_solid(const CellReader *reader, int axis, Node centre) {
    Graph *graph = reader->builder->graph;
    Node ghosts[2];
    for (int high = 0; high < 2; high++) {
        const Wall wall = {axis, high ? 1 : -1, true};
        ghosts[high] = may_cross(reader, wall) ? ghost_value(*reader, wall, centre) : centre;
    }
    return graph_select(
        graph, GRAPH(graph, less, reader->offsets[axis], builder_number(reader->builder, 0)),
        ghosts[0], ghosts[1]);
}

/* The value of the neighbour being read, with boundary conditions applied. `centre` is the value on
   this side of the face, and `other` the one stored beyond it. */
static Node across_face(const CellReader *reader, int axis, Node centre, Node other) {
    Graph *graph = reader->builder->graph;
    other = graph_select(graph, read_solid(reader), ghost_in_solid(reader, axis, centre), other);
    for (int side = -1; side <= 1; side += 2) {
        const Wall wall = {axis, side, false};
        Node ghost = may_cross(reader, wall) ? ghost_value(*reader, wall, centre) : centre;
        if (ghost != centre)
            other = graph_select(graph, is_beyond_grid(reader, wall), ghost, other);
    }
    return other;
}

Node cell_reader_neighbour(CellReader *reader, int axis, int side, Node centre) {
    reader->offsets[axis] = builder_number(reader->builder, side);
    Node value = across_face(reader, axis, centre, cell_reader_value(reader));
    reader->offsets[axis] = builder_number(reader->builder, 0);
    return value;
}

Node cell_reader_value_or_boundary(const CellReader *reader) {
    Graph *graph = reader->builder->graph;
    const Operand *operand = reader->operand;
    Node value = cell_reader_value(reader);
    if (!operand->array || !operand->array->field)
        value = graph_select(graph, read_solid(reader), builder_number(reader->builder, 0), value);
    for (int k = 0; k < WALL_KINDS; k++) {
        const Wall wall = wall_of_index(k);
        if (wall.is_solid || !(operand->fixed_walls & wall_bit(wall)) || !may_cross(reader, wall))
            continue;
        Node beyond = operand->array ? fixed_value(reader, wall) : read_on_wall(*reader, wall);
        value = graph_select(graph, is_beyond_grid(reader, wall), beyond, value);
    }
    return value;
}

/* Interpolates from the point's cell towards the nearer neighbour, along each axis up to `axis`. */
static Node blend(CellReader *reader, int axis) {
    const Node *sides = reader->sides, *weights = reader->weights;
    Graph *graph = reader->builder->graph;
    if (axis < 0) return cell_reader_value(reader);
    Node centre = blend(reader, axis - 1);
    if (graph_is(graph, weights[axis], 0)) return centre;
    reader->offsets[axis] = sides[axis];
    Node other = across_face(reader, axis, centre, blend(reader, axis - 1));
    reader->offsets[axis] = builder_number(reader->builder, 0);
    return graph_lerp(graph, centre, other, weights[axis]);
}

Node cell_reader_interpolate(Scope *scope, const Operand *operand) {
    return cell_reader_interpolate_along(scope, operand, (1 << builder_of(scope)->grid.axes) - 1);
}

Node cell_reader_interpolate_along(Scope *scope, const Operand *operand, int axes) {
    CellReader reader = cell_reader_start(scope, operand);
    ModelBuilder *builder = reader.builder;
    Graph *graph = builder->graph;
    Node sides[3], weights[3], zero = builder_number(builder, 0);
    for (int axis = 0; axis < 3; axis++) {
        Node distance = builder_number(builder, scope->point->offset[axis]);
        if (scope->point->absolute && axes >> axis & 1)
            distance = graph_subtract(
                graph, point_position(scope, axis),
                graph_add(graph, point_cell(scope, axis), builder_number(builder, 0.5)));
        sides[axis] = graph_select(graph, GRAPH(graph, less, distance, zero),
                                   builder_number(builder, -1), builder_number(builder, 1));
        weights[axis] = GRAPH(graph, abs, distance);
    }
    reader.sides = sides;
    reader.weights = weights;
    Node blended = blend(&reader, 2);
    Node in_solid = operand->reads_fields && !operand->array ? zero : cell_reader_value(&reader);
    return graph_select(graph, read_solid(&reader), in_solid, blended);
}
