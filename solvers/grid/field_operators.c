/* field_operators.c: second-order central differences and multilinear interpolation. A Dirichlet
   face is imposed through the ghost-cell value 2 E - c; other faces mirror or wrap round. */
#include "solvers/grid/field_operators.h"

#include "solvers/grid/solid.h"

#include <math.h>

const SymbolType FIELD_SYMBOL = {"a field", ALLOW_FIELDS, .value = field_operators_value};

typedef struct {
    Scope *scope;
    ModelBuilder *builder;
    CellArray *cell_array;
    bool has_walls;  /* solid cells act as walls */
    Node offsets[3]; /* of the cell being read, from the point's cell */
} CellReader;

/* Formulas that may not read fields, such as a map's value and the wind, ignore solids, because the
   solid mask may depend on them. */
static CellReader reader_init(Scope *scope, CellArray *cell_array) {
    ModelBuilder *builder = builder_of(scope);
    Node zero = builder_number(builder, 0);
    return (CellReader){scope,
                        builder,
                        cell_array,
                        builder->solid && scope->allowed & ALLOW_FIELDS,
                        {zero, zero, zero}};
}

static Node read_value(const CellReader *reader) {
    const CellArray *cell_array = reader->cell_array;
    if (cell_array->read)
        return cell_array->read(reader->scope, reader->cell_array, reader->offsets);
    return point_read(reader->scope,
                      (cell_array->substitute ? cell_array->substitute : cell_array->array)->now,
                      reader->offsets);
}

static Node read_solid(const CellReader *reader) {
    if (!reader->has_walls) return builder_number(reader->builder, 0);
    return point_read(reader->scope, reader->builder->solid->array->now, reader->offsets);
}

/* A face of the grid, or of solids if axis < 0. NULL unless it is a Dirichlet face. */
static const BoundaryFace *dirichlet_face(const CellReader *reader, int axis, int high) {
    const Boundary *boundary = reader->cell_array->boundary;
    if (!boundary) return NULL;
    const BoundaryFace *face = axis < 0 ? &boundary->solid : &boundary->faces[axis][high];
    return boundary_traits(face)->is_dirichlet ? face : NULL;
}

/* Returns `inside`, unless the cell being read lies beyond a fixed(E) face along this axis. Then it
   returns 2 E - centre, which interpolates to E on the face, or E itself if `centre` is the null
   node 0. */
static Node apply_dirichlet(const CellReader *reader, int axis, Node inside, Node centre) {
    Graph *graph = reader->builder->graph;
    for (int high = 0; high < 2; high++) {
        const BoundaryFace *face = dirichlet_face(reader, axis, high);
        Node offset = reader->offsets[axis];
        if (!face || (graph_is_constant(graph, offset) &&
                      graph_number(graph, offset) * (high ? 1 : -1) <= 0))
            continue;
        EvalPoint point;
        Scope there = scope_on_face(reader->scope, &point, axis, high);
        Node value = point_boundary_value(&there, face);
        Node cell = graph_add(graph, point_cell(reader->scope, axis), offset);
        Node past =
            high ? GRAPH(graph, wide_less,
                         builder_number(reader->builder, reader->builder->grid.cells[axis] - 1),
                         cell)
                 : GRAPH(graph, wide_less, cell, builder_number(reader->builder, 0));
        inside = graph_select(
            graph, past,
            centre ? graph_subtract(graph, graph_scale(graph, value, 2), centre) : value, inside);
    }
    return inside;
}

/* The value of the neighbour being read, with boundary conditions applied. `centre` is the value on
   this side of the face, and `other` the one stored beyond it. */
static Node across_face(const CellReader *reader, int axis, Node centre, Node other) {
    Graph *graph = reader->builder->graph;
    const BoundaryFace *face = reader->has_walls ? dirichlet_face(reader, -1, 0) : NULL;
    Node wall = centre;
    if (face) {
        EvalPoint point;
        Scope there = scope_on_side(reader->scope, &point, axis, reader->offsets[axis]);
        wall = graph_subtract(graph, graph_scale(graph, point_boundary_value(&there, face), 2),
                              centre);
    }
    return apply_dirichlet(reader, axis, graph_select(graph, read_solid(reader), wall, other),
                           centre);
}

static Node neighbour(CellReader *reader, int axis, int side, Node centre) {
    reader->offsets[axis] = builder_number(reader->builder, side);
    Node value = across_face(reader, axis, centre, read_value(reader));
    reader->offsets[axis] = builder_number(reader->builder, 0);
    return value;
}

/* Interpolates from the point's cell towards the nearer neighbour, along each axis up to `axis`. */
static Node blend(CellReader *reader, const Node *sides, const Node *weights, int axis) {
    Graph *graph = reader->builder->graph;
    if (axis < 0) return read_value(reader);
    Node centre = blend(reader, sides, weights, axis - 1);
    if (graph_is(graph, weights[axis], 0)) return centre;
    reader->offsets[axis] = sides[axis];
    Node other = across_face(reader, axis, centre, blend(reader, sides, weights, axis - 1));
    reader->offsets[axis] = builder_number(reader->builder, 0);
    return graph_lerp(graph, centre, other, weights[axis]);
}

static Node interpolate(Scope *scope, CellArray *cell_array) {
    CellReader reader = reader_init(scope, cell_array);
    ModelBuilder *builder = reader.builder;
    Graph *graph = builder->graph;
    Node sides[3], weights[3], zero = builder_number(builder, 0);
    for (int axis = 0; axis < 3; axis++) {
        Node distance = builder_number(builder, scope->point->offset[axis]);
        if (scope->point->absolute && axis < builder->grid.axes)
            distance = graph_subtract(
                graph, point_position(scope, axis),
                graph_add(graph, point_cell(scope, axis), builder_number(builder, 0.5)));
        sides[axis] = graph_select(graph, GRAPH(graph, less, distance, zero),
                                   builder_number(builder, -1), builder_number(builder, 1));
        weights[axis] = GRAPH(graph, abs, distance);
    }
    Node blended = blend(&reader, sides, weights, 2);
    return graph_select(graph, read_solid(&reader), read_value(&reader), blended);
}

/* The scope in which a symbol's array is read: see EvalPoint.fields. */
static Scope scope_for(const Scope *scope, const Symbol *symbol) {
    Scope there = *scope;
    if (symbol && symbol->type->needs & ALLOW_FIELDS && scope->point->fields)
        there.point = scope->point->fields;
    return there;
}

static bool is_deferred(const Scope *scope, const Symbol *symbol) {
    return scope->point->defers_maps && symbol->type->needs & ALLOW_MAPS;
}

/* Whether the point's cell and those beside it hold only 0 and 1. */
static Node is_mask(CellReader *reader) {
    Graph *graph = reader->builder->graph;
    Node centre = read_value(reader);
    Node all = GRAPH(graph, equal, graph_multiply(graph, centre, centre), centre);
    for (int face = 0; face < 2 * reader->builder->grid.axes; face++) {
        Node value = neighbour(reader, face / 2, face % 2 ? 1 : -1, centre);
        all =
            graph_and(graph, all, GRAPH(graph, equal, graph_multiply(graph, value, value), value));
    }
    return all;
}

static bool note_use(const Scope *scope, const Symbol *symbol) {
    const CellArray *cell_array = symbol->data;
    return !cell_array->note_use || cell_array->note_use(scope, symbol);
}

Node field_operators_value(Scope *scope, Symbol *symbol) {
    if (!note_use(scope, symbol)) return 0;
    Graph *graph = builder_of(scope)->graph;
    Scope there = scope_for(scope, symbol);
    if (there.point->given == symbol->data) return there.point->given_value;
    if (there.point->interpolates) return interpolate(&there, symbol->data);
    CellReader reader = reader_init(&there, symbol->data);
    Node cell = read_value(&reader);
    if (!is_deferred(&there, symbol)) return cell;
    Node interpolated = interpolate(&there, symbol->data);
    return GRAPH(graph, cell_or_interpolated, cell,
                 graph_select(graph, is_mask(&reader), cell, interpolated));
}

static CellArray *first_argument(const Scope *scope, const Syntax *call, int count) {
    if (!scope_expect_count(scope, call, count, count)) return NULL;
    Symbol *symbol = scope_resolve_name(scope, call->first);
    if (symbol && symbol->type->value == field_operators_value)
        return scope_allows(scope, symbol) && note_use(scope, symbol) ? symbol->data : NULL;
    scope_refuse_argument(scope, call, &FIELD_SYMBOL);
    return NULL;
}

/* From the difference over one cell width, centred on the point. On a face it is the difference
   across the face, and at a centre the central difference. */
static Node interpolated_slope(Scope *scope, CellArray *cell_array, int axis) {
    ModelBuilder *builder = builder_of(scope);
    Node ends[2];
    for (int high = 0; high < 2; high++) {
        EvalPoint point;
        Scope there = scope_shifted(scope, &point, axis, high - 0.5);
        ends[high] = interpolate(&there, cell_array);
    }
    return graph_scale(builder->graph, graph_subtract(builder->graph, ends[1], ends[0]),
                       1 / builder->grid.spacing[axis]);
}

static Node call_derivative(Scope *scope, Symbol *symbol, const Syntax *call) {
    ModelBuilder *builder = builder_of(scope);
    int axis = symbol->index;
    if (axis >= builder->grid.axes)
        return scope_refuse(scope, "%s(): the grid has no %c axis", call->name, 'x' + axis);
    CellArray *cell_array = first_argument(scope, call, 1);
    if (!cell_array) return 0;
    const Symbol *named = scope_resolve_name(scope, call->first);
    Scope there = scope_for(scope, named);
    if (there.point->interpolates) return interpolated_slope(&there, cell_array, axis);
    CellReader reader = reader_init(&there, cell_array);
    Node centre = read_value(&reader), low = neighbour(&reader, axis, -1, centre),
         high = neighbour(&reader, axis, 1, centre);
    Node slope = graph_scale(builder->graph, graph_subtract(builder->graph, high, low),
                             0.5 / builder->grid.spacing[axis]);
    if (!is_deferred(&there, named)) return slope;
    return GRAPH(builder->graph, cell_or_interpolated, slope,
                 interpolated_slope(&there, cell_array, axis));
}

/* An operator that is defined only at the centres of cells. */
typedef Node CentredOperator(Scope *scope, const Syntax *call);

/* Where fields are read on a face, the operator is the mean of its two cells' values. */
static Node call_centred(Scope *scope, const Syntax *call, CentredOperator *evaluate) {
    Graph *graph = builder_of(scope)->graph;
    if (!call->count) return evaluate(scope, call); /* which refuses it */
    Scope there = scope_for(scope, scope_resolve_name(scope, call->first));
    if (there.point == scope->point) return evaluate(scope, call);
    EvalPoint cells[2] = {0};
    for (int axis = 0; axis < 3; axis++) {
        cells[0].cell[axis] = there.point->cell[axis];
        cells[1].cell[axis] = there.point->cell[axis] + (there.point->offset[axis] == 0.5);
    }
    Node values[2];
    for (int k = 0; k < 2; k++) {
        there.point = &cells[k];
        values[k] = evaluate(&there, call);
    }
    return graph_lerp(graph, values[0], values[1], graph_constant(graph, 0.5));
}

static Node laplacian(Scope *scope, const Syntax *call) {
    ModelBuilder *builder = builder_of(scope);
    CellReader reader = reader_init(scope, first_argument(scope, call, 1));
    if (!reader.cell_array) return 0;
    Node centre = read_value(&reader), sum = builder_number(builder, 0);
    for (int axis = 0; axis < builder->grid.axes; axis++) {
        Node low = neighbour(&reader, axis, -1, centre), high = neighbour(&reader, axis, 1, centre);
        Node difference = GRAPH(builder->graph, second_difference, low, centre, high);
        sum = graph_add(
            builder->graph, sum,
            graph_scale(builder->graph, difference, pow(builder->grid.spacing[axis], -2)));
    }
    return sum;
}

static Node value_at_offsets(Scope *scope, const Syntax *call) {
    ModelBuilder *builder = builder_of(scope);
    Graph *graph = builder->graph;
    CellReader reader = reader_init(scope, first_argument(scope, call, 1 + builder->grid.axes));
    if (!reader.cell_array || !scope_lower_all(scope, call->first->next, reader.offsets)) return 0;
    for (int axis = 0; axis < builder->grid.axes; axis++) {
        double offset = graph_number(graph, reader.offsets[axis]);
        if (!graph_use_in_plan(graph, reader.offsets[axis]) || offset != round(offset) ||
            fabs(offset) > MAX_RADIUS)
            return scope_refuse(scope,
                                "at() takes constant, whole numbers of cells, from -%d to %d",
                                MAX_RADIUS, MAX_RADIUS);
        reader.offsets[axis] = builder_number(builder, offset + 0);
    }
    Node value = read_value(&reader);
    if (!reader.cell_array->field)
        value = graph_select(graph, read_solid(&reader), builder_number(builder, 0), value);
    for (int axis = 0; axis < builder->grid.axes; axis++)
        value = apply_dirichlet(&reader, axis, value, 0);
    return value;
}

static Node call_laplacian(Scope *scope, Symbol *symbol, const Syntax *call) {
    (void)symbol;
    return call_centred(scope, call, laplacian);
}

static Node call_at(Scope *scope, Symbol *symbol, const Syntax *call) {
    (void)symbol;
    return call_centred(scope, call, value_at_offsets);
}

/* Whether a position, in cells, lies beyond a face that is not periodic, by more than rounding.
 * Along an axis of one cell, a field is the same everywhere. */
static Node is_off_grid(ModelBuilder *builder, int axis, Node position) {
    Graph *graph = builder->graph;
    double cells = builder->grid.cells[axis], margin = 5e-10 * cells;
    if (cells == 1 || grid_is_periodic(&builder->grid, axis)) return builder_number(builder, 0);
    return GRAPH(graph, or, GRAPH(graph, wide_less, position, builder_number(builder, -margin)),
                 GRAPH(graph, wide_less, builder_number(builder, cells + margin), position));
}

static bool refuse_sample_if_new(const Scope *scope, int axis, double coordinate) {
    ModelBuilder *builder = builder_of(scope);
    const Grid *grid = &builder->grid;
    return builder_refuse_if_new(
        builder, scope->place,
        "sample() at %c = %.10g is off the grid, which runs from %.10g to %.10g", 'x' + axis,
        coordinate, grid->origin[axis], grid->origin[axis] + grid->size[axis]);
}

/* A sample that stands alone in telemetry, outside any loop over cells or agents. */
static Node sample_once(Scope *there, EvalPoint *point, CellArray *cell_array) {
    ModelBuilder *builder = builder_of(there);
    Node is_owned = position_is_owned(builder, point->position);
    for (int axis = 0; axis < builder->grid.axes; axis++)
        point->position[axis] = position_clamp_to_owned(builder, axis, point->position[axis]);
    return reduction_sum(builder->telemetry_pass, &builder->plan.once,
                         graph_select(builder->graph, is_owned, interpolate(there, cell_array),
                                      builder_number(builder, 0)));
}

static Node call_sample(Scope *scope, Symbol *symbol, const Syntax *call) {
    (void)symbol;
    ModelBuilder *builder = builder_of(scope);
    Graph *graph = builder->graph;
    EvalPoint point = {.absolute = true};
    Scope there = *scope;
    there.point = &point;
    if (scope->allowed & ALLOW_REDUCTIONS) there.allowed |= ALLOW_FIELDS | ALLOW_MAPS;
    CellArray *cell_array = first_argument(&there, call, 1 + builder->grid.axes);
    if (!cell_array || !scope_lower_all(scope, call->first->next, point.position)) return 0;
    Node is_off = builder_number(builder, 0);
    for (int axis = 0; axis < builder->grid.axes; axis++) {
        Node position = position_of_coordinate(builder, axis, point.position[axis]);
        Node is_beyond = is_off_grid(builder, axis, position);
        if (graph_use_in_plan(graph, is_beyond) && graph_number(graph, is_beyond) &&
            !refuse_sample_if_new(scope, axis, graph_number(graph, point.position[axis])))
            return 0;
        is_off = GRAPH(graph, or, is_off, is_beyond);
        point.position[axis] = GRAPH(graph, fold_position, builder_number(builder, axis), position);
    }
    if (scope->point) return interpolate(&there, cell_array);
    return graph_select(graph, is_off, builder_number(builder, NAN),
                        sample_once(&there, &point, cell_array));
}

bool field_operators_add(Language *language) {
    static const SymbolType DERIVATIVE = {"a slope at some place", ALLOW_POSITION,
                                          .call = call_derivative};
    static const SymbolType LAPLACIAN = {"a curvature at some place", ALLOW_POSITION,
                                         .call = call_laplacian};
    static const SymbolType AT = {"a value near some place", ALLOW_POSITION, .call = call_at};
    static const SymbolType SAMPLE = {"a function", .call = call_sample};
    return language_add_function(language, "ddx", &DERIVATIVE, NULL, 0) &&
           language_add_function(language, "ddy", &DERIVATIVE, NULL, 1) &&
           language_add_function(language, "ddz", &DERIVATIVE, NULL, 2) &&
           language_add_function(language, "laplacian", &LAPLACIAN, NULL, 0) &&
           language_add_function(language, "at", &AT, NULL, 0) &&
           language_add_function(language, "sample", &SAMPLE, NULL, 0);
}
