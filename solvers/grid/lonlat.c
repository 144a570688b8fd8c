/* lonlat.c: under `lonlat` the two are linear in x and y. Under `crs` they are the angles of the
   vertical, a vector that is smooth even at a pole. */
#include "solvers/grid/lonlat.h"

#include "solvers/compiler/graph/offsets.h"
#include "solvers/grid/earth.h"

#include <math.h>

static const double RADIANS = M_PI / 180;
static const double TOLERANCE_METRES = 0.005, TOLERANCE_RADIANS = 0.005 / 6.4e6;
static const char *const NAMES[] = {"lon", "lat"};

bool lonlat_is_coupled(const Grid *grid) {
    return grid->projection && !projection_is_local(grid->projection);
}

/* factor * node + offset, in double. */
static Node affine(Graph *graph, Node node, double factor, double offset) {
    return GRAPH(graph, wide_add, GRAPH(graph, wide_multiply, node, graph_constant(graph, factor)),
                 graph_constant(graph, offset));
}

void lonlat_normalise_point(Scope *scope, Node at[2]) {
    ModelBuilder *builder = builder_of(scope);
    for (int axis = 0; axis < 2; axis++)
        at[axis] = affine(builder->graph, point_position(scope, axis),
                          2.0 / builder->grid.cells[axis], -1);
}

double lonlat_denormalise(const Grid *grid, int axis, double at) {
    return grid->origin[axis] + (at + 1) / 2 * grid->size[axis];
}

Node lonlat_refuse_fit(ModelBuilder *builder, const char *user) {
    if (!plan_ok(&builder->plan)) return 0;
    return diag_refuse(builder->diag, builder->grid.extent.place,
                       "%s cannot be computed in this crs, since the grid reaches an edge or a cut "
                       "of its map; choose a projection that is centred on the grid",
                       user);
}

/* From a position to degrees */

/* The first component points to the grid's central meridian, and the last to the north pole. */
static void find_vertical(const void *data, double x, double y, double *values) {
    const Grid *grid = data;
    double lon = lonlat_denormalise(grid, 0, x), lat = lonlat_denormalise(grid, 1, y);
    projection_to_lonlat(grid->projection, 1, &lon, &lat);
    lon -= grid->extent.central_lon;
    values[0] = cos(lat * RADIANS) * cos(lon * RADIANS);
    values[1] = cos(lat * RADIANS) * sin(lon * RADIANS);
    values[2] = sin(lat * RADIANS);
}

static Node projected_degrees(Scope *scope, int axis) {
    ModelBuilder *builder = builder_of(scope);
    Graph *graph = builder->graph;
    Chebyshev *series = &builder->projection_series.vertical;
    if (!series->order &&
        !chebyshev_fit(series, builder->pool, find_vertical, &builder->grid, 3, TOLERANCE_RADIANS))
        return lonlat_refuse_fit(builder, NAMES[axis]);
    Node at[2], vertical[3];
    lonlat_normalise_point(scope, at);
    for (int i = 0; i < 2 + axis; i++) vertical[i] = chebyshev_lower(series, i, graph, at, true);
    if (axis == 0)
        return affine(graph, GRAPH(graph, wide_atan2, vertical[1], vertical[0]), 1 / RADIANS,
                      builder->grid.extent.central_lon);
    Node square = GRAPH(graph, wide_add, GRAPH(graph, wide_multiply, vertical[0], vertical[0]),
                        GRAPH(graph, wide_multiply, vertical[1], vertical[1]));
    return affine(graph, GRAPH(graph, wide_atan2, vertical[2], GRAPH(graph, wide_sqrt, square)),
                  1 / RADIANS, 0);
}

static Node local_degrees(Scope *scope, int axis) {
    ModelBuilder *builder = builder_of(scope);
    const Grid *grid = &builder->grid;
    return affine(builder->graph, point_position(scope, axis),
                  grid->spacing[axis] / projection_metres_per_degree(grid->projection, axis),
                  grid->extent.low[axis]);
}

static Node value_degrees(Scope *scope, Symbol *symbol) {
    ModelBuilder *builder = builder_of(scope);
    if (!builder->grid.projection)
        return scope_refuse(scope, "%s needs `lonlat` or `crs` in [grid]", symbol->name);
    Node degrees = lonlat_is_coupled(&builder->grid) ? projected_degrees(scope, symbol->index)
                                                     : local_degrees(scope, symbol->index);
    return builder->compensates ? offsets_mark(builder->graph, degrees) : degrees;
}

bool lonlat_add_names(Language *language) {
    static const SymbolType DEGREES = {"a coordinate", ALLOW_POSITION, .value = value_degrees,
                                       .gives_way = true};
    bool ok = true;
    for (int axis = 0; ok && axis < 2; axis++)
        ok = symbol_table_find(&language->names, NAMES[axis]) ||
             language_add_value(language, NAMES[axis], &DEGREES, NULL, axis);
    return ok;
}

/* From degrees to a position */

static bool read_degrees(PositionKeys *keys, ModelBuilder *builder, const Section *section,
                         int axis) {
    const Grid *grid = &builder->grid;
    Formula degrees;
    if (!formula_read(&degrees, &builder->language, section,
                      axis ? "position.lat" : "position.lon"))
        return false;
    if (!degrees.given) return true;
    if (!grid->projection)
        return diag_refuse(builder->diag, degrees.place, "%s needs `lonlat` or `crs` in [grid]",
                           degrees.key);
    if (axis >= grid->axes)
        return diag_refuse(builder->diag, degrees.place, "%s: the grid has no y axis", degrees.key);
    if (keys->along[axis].given)
        return diag_refuse(builder->diag, degrees.place, "give %s or %s, not both",
                           keys->along[axis].key, degrees.key);
    keys->along[axis] = degrees;
    keys->in_degrees[axis] = true;
    return true;
}

bool lonlat_read_position(PositionKeys *out, ModelBuilder *builder, const Section *section) {
    *out = (PositionKeys){0};
    for (int axis = 0; axis < builder->grid.axes; axis++)
        if (!formula_read_axis(&out->along[axis], &builder->language, section, "position", axis))
            return false;
    if (!read_degrees(out, builder, section, 0) || !read_degrees(out, builder, section, 1))
        return false;
    if (out->in_degrees[0] == out->in_degrees[1] || !lonlat_is_coupled(&builder->grid)) return true;
    return diag_refuse(builder->diag, out->along[out->in_degrees[1]].place,
                       "with crs, position.lon and position.lat go together, on a grid that has "
                       "x and y");
}

typedef struct {
    double centre, radius;
} DegreeRange;

/* The grid's degrees, with a margin for what lies between the points at which they were found. */
static DegreeRange range_of(const GridExtent *extent, int axis) {
    double margin = 0.02 * (extent->high[axis] - extent->low[axis]),
           middle = axis ? 0 : extent->central_lon, limit = axis ? 90 : 180;
    if (axis) margin = fmin(margin, 1);
    double low = fmax(extent->low[axis] - margin, middle - limit),
           high = fmin(extent->high[axis] + margin, middle + limit);
    return (DegreeRange){(low + high) / 2, (high - low) / 2};
}

static void find_coordinates(const void *data, double x, double y, double *values) {
    const Grid *grid = data;
    DegreeRange lon = range_of(&grid->extent, 0), lat = range_of(&grid->extent, 1);
    values[0] = lon.centre + x * lon.radius;
    values[1] = lat.centre + y * lat.radius;
    projection_from_lonlat(grid->projection, 1, &values[0], &values[1]);
}

/* The angle from `centre`. A longitude goes the short way round. */
static Node degrees_from(Graph *graph, int axis, Node degrees, double centre) {
    Node angle = affine(graph, offsets_widen_sums(graph, degrees), 1, -centre);
    if (axis) return angle;
    /* 180 degrees stay on their side. */
    Node turns = GRAPH(graph, wide_floor, affine(graph, angle, (1 - 1e-12) / 360, 0.5));
    return GRAPH(graph, wide_subtract, angle, affine(graph, turns, 360, 0));
}

/* Beyond its range a series may take any value, even one on the grid. */
static Node clamp_to_range(Graph *graph, Node at) {
    Node low = graph_constant(graph, -1), high = graph_constant(graph, 1);
    return graph_select(graph, GRAPH(graph, wide_less, at, low), low,
                        graph_select(graph, GRAPH(graph, wide_less, high, at), high, at));
}

static Node projected_coordinate(ModelBuilder *builder, int axis, const Node degrees[2]) {
    Graph *graph = builder->graph;
    Chebyshev *series = &builder->projection_series.coordinates;
    if (!degrees[0] || !degrees[1]) return 0;
    if (!series->order && !chebyshev_fit(series, builder->pool, find_coordinates, &builder->grid, 2,
                                         TOLERANCE_METRES))
        return lonlat_refuse_fit(builder, "a position from lon and lat");
    Node at[2];
    for (int a = 0; a < 2; a++) {
        DegreeRange range = range_of(&builder->grid.extent, a);
        at[a] =
            clamp_to_range(graph, affine(graph, degrees_from(graph, a, degrees[a], range.centre),
                                         1 / range.radius, 0));
    }
    return chebyshev_lower(series, axis, graph, at, true);
}

Node lonlat_to_coordinate(ModelBuilder *builder, int axis, const Node degrees[2]) {
    const Grid *grid = &builder->grid;
    if (lonlat_is_coupled(grid)) return projected_coordinate(builder, axis, degrees);
    double centre = axis ? grid->lonlat[1] : grid->extent.central_lon,
           degree = projection_metres_per_degree(grid->projection, axis);
    return affine(builder->graph, degrees_from(builder->graph, axis, degrees[axis], centre), degree,
                  (centre - grid->lonlat[axis]) * degree);
}
