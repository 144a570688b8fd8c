/* map_scale.c: a closed form under `lonlat`, and series under `crs`. */
#include "solvers/grid/map_scale.h"

#include "io/geo/tangent.h"
#include "solvers/grid/lonlat.h"

#include <math.h>

static const double RADIANS = M_PI / 180, TOLERANCE = 1e-4;
/* A crs whose lengths are this near to true, as in a UTM zone, counts as true. A uniform wind then
   stays uniform, which is faster. */
static const double NEGLIGIBLE_SIZE_ERROR = 0.005;
/* Keeps a wind finite at a pole: the cosine of the latitude is taken to be at least this. */
static const double MIN_COSINE = 1e-4;

static Tangent tangent_in_grid(const Grid *grid, double x, double y) {
    return tangent_at(grid->projection, lonlat_denormalise(grid, 0, x),
                      lonlat_denormalise(grid, 1, y));
}

static double length_of_x(const Tangent *tangent) {
    return hypot(tangent->east[0], tangent->north[0]);
}

/* Scaling */

/* The grid's metres for each true one. The last is 0 in a conformal projection. */
enum { X_PER_U, Y_PER_V, X_PER_V, SCALE_COUNT };

static void find_scales(const void *data, double x, double y, double *values) {
    Tangent tangent = tangent_in_grid(data, x, y);
    double length = length_of_x(&tangent), area = tangent_area(&tangent),
           dot = tangent.east[0] * tangent.east[1] + tangent.north[0] * tangent.north[1];
    values[X_PER_U] = 1 / length;
    values[Y_PER_V] = length / area;
    values[X_PER_V] = -dot / (length * area);
}

static Node scale_projected(Scope *scope, int scale, Node speed) {
    ModelBuilder *builder = builder_of(scope);
    Chebyshev *series = &builder->projection_series.scales;
    if (graph_is(builder->graph, speed, 0)) return speed;
    if (!series->order &&
        !chebyshev_fit(series, builder->pool, find_scales, &builder->grid, SCALE_COUNT, TOLERANCE))
        return lonlat_refuse_fit(builder, "the wind");
    Node at[2];
    lonlat_normalise_point(scope, at);
    return graph_multiply(builder->graph, speed,
                          chebyshev_lower(series, scale, builder->graph, at, false));
}

/* cos(lat0) / cos(lat), in a form that is exactly 1 at y = 0. */
static Node local_scale(Scope *scope) {
    ModelBuilder *builder = builder_of(scope);
    Graph *graph = builder->graph;
    const Grid *grid = &builder->grid;
    double origin = grid->lonlat[1] * RADIANS;
    Node angle = graph_scale(graph, coordinate_of_position(builder, 1, point_position(scope, 1)),
                             1 / projection_describe(grid->projection)->semi_major);
    Node ratio = graph_subtract(graph, GRAPH(graph, cos, angle),
                                graph_scale(graph, GRAPH(graph, sin, angle), tan(origin)));
    return graph_divide(graph, builder_number(builder, 1),
                        GRAPH(graph, max, ratio, builder_number(builder, MIN_COSINE)));
}

Node map_scale_velocity(Scope *scope, int axis, Node u, Node v) {
    ModelBuilder *builder = builder_of(scope);
    const Grid *grid = &builder->grid;
    if (!lonlat_is_coupled(grid))
        return axis ? v : graph_multiply(builder->graph, u, local_scale(scope));
    if (grid->extent.size_error <= NEGLIGIBLE_SIZE_ERROR) return axis ? v : u;
    if (axis) return scale_projected(scope, Y_PER_V, v);
    Node along = scale_projected(scope, X_PER_U, u);
    return graph_add(builder->graph, along, scale_projected(scope, X_PER_V, v));
}

/* Turning */

/* The direction of x, towards east and north. It is weighted by the cosine of the latitude, which
   makes it smooth at a pole, so that its largest length is 1. */
static void find_direction(const void *data, double x, double y, double *values) {
    const Grid *grid = data;
    Tangent tangent = tangent_in_grid(grid, x, y);
    double nearest_equator = fmin(fmax(0, grid->extent.low[1]), grid->extent.high[1]),
           weight = cos(tangent.lat * RADIANS) / cos(nearest_equator * RADIANS);
    values[0] = weight * tangent.east[0] / length_of_x(&tangent);
    values[1] = weight * tangent.north[0] / length_of_x(&tangent);
}

Node map_scale_turn(Scope *scope, int axis, Node east, Node north) {
    ModelBuilder *builder = builder_of(scope);
    Graph *graph = builder->graph;
    Chebyshev *series = &builder->projection_series.direction;
    if (!series->order &&
        !chebyshev_fit(series, builder->pool, find_direction, &builder->grid, 2, TOLERANCE))
        return lonlat_refuse_fit(builder, "the direction of north");
    Node at[2];
    lonlat_normalise_point(scope, at);
    Node cosine = chebyshev_lower(series, 0, graph, at, false),
         sine = chebyshev_lower(series, 1, graph, at, false);
    Node square = graph_multiply(graph, cosine, cosine);
    Node length = GRAPH(graph, sqrt, graph_add(graph, square, graph_multiply(graph, sine, sine)));
    Node of_east = graph_multiply(graph, east, axis ? GRAPH(graph, negate, sine) : cosine);
    Node turned = graph_add(graph, of_east, graph_multiply(graph, north, axis ? cosine : sine));
    return graph_divide(graph, turned,
                        GRAPH(graph, max, length, builder_number(builder, MIN_COSINE)));
}
