/* reprojection.c: clips a ring to the grid's surroundings, since a projection may have no image of
   distant points, and then projects it. An edge is straight in the file's coordinates. */
#include "io/input/archive/polygons/reprojection.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLES = 129, MIN_HALVINGS = 4, MAX_HALVINGS = 24 };

/* An edge that spans more degrees of longitude, though not all, is taken to cross the date line. */
static const double LONGEST_EDGE = 300;

/* A point that comes back further off than this has crossed a seam. */
static const double SEAM_METRES = 1e6;

/* The window */

static Vertex to_grid(const Reprojection *reprojection, Vertex vertex) {
    if (reprojection->source) projection_to_lonlat(reprojection->source, 1, &vertex.x, &vertex.y);
    projection_from_lonlat(reprojection->target, 1, &vertex.x, &vertex.y);
    if (reprojection->period > 0)
        vertex.x -=
            reprojection->period * round((vertex.x - reprojection->middle) / reprojection->period);
    return vertex;
}

static Vertex to_file(const Reprojection *reprojection, Vertex vertex) {
    projection_to_lonlat(reprojection->target, 1, &vertex.x, &vertex.y);
    if (reprojection->source) projection_from_lonlat(reprojection->source, 1, &vertex.x, &vertex.y);
    return vertex;
}

/* Takes in a line of samples, and a margin for how far the line may bulge between them. */
static void widen_window(Reprojection *reprojection, Vertex from, Vertex to, double centre) {
    Vertex line[SAMPLES];
    double bulge[2] = {0};
    for (int i = 0; i < SAMPLES; i++) {
        double share = (double)i / (SAMPLES - 1);
        line[i] = to_file(reprojection, (Vertex){from.x + share * (to.x - from.x),
                                                 from.y + share * (to.y - from.y)});
        if (reprojection->is_geographic) line[i].x = centre + remainder(line[i].x - centre, 360);
        if (i < 2) continue;
        bulge[0] = fmax(bulge[0], fabs(line[i].x - 2 * line[i - 1].x + line[i - 2].x));
        bulge[1] = fmax(bulge[1], fabs(line[i].y - 2 * line[i - 1].y + line[i - 2].y));
    }
    Extent extent = extent_of(line, SAMPLES), *window = &reprojection->window;
    for (int axis = 0; axis < 2; axis++) {
        window->low[axis] = fmin(window->low[axis], extent.low[axis] - bulge[axis]);
        window->high[axis] = fmax(window->high[axis], extent.high[axis] + bulge[axis]);
    }
}

static void fit_window_to_globe(Reprojection *reprojection, Extent grid, double centre) {
    Extent *window = &reprojection->window;
    for (int side = -1; side <= 1; side += 2) {
        Vertex pole = to_grid(reprojection, (Vertex){centre, 90 * side});
        if (!extent_overlaps(grid, extent_of(&pole, 1))) continue;
        window->low[0] = -INFINITY;
        window->high[0] = INFINITY;
        (side < 0 ? window->low : window->high)[1] = 90 * side;
    }
    window->low[0] = fmax(window->low[0], centre - 180);
    window->high[0] = fmin(window->high[0], centre + 180);
    window->low[1] = fmax(window->low[1], -90);
    window->high[1] = fmin(window->high[1], 90);
}

/* Samples the grid's sides, and lines between them, since a side may have no image in the file. */
static void find_window(Reprojection *reprojection, Extent grid) {
    const double *low = grid.low, *high = grid.high;
    double centre =
        to_file(reprojection, (Vertex){(low[0] + high[0]) / 2, (low[1] + high[1]) / 2}).x;
    reprojection->window = extent_of(NULL, 0);
    for (int i = 0; i <= 8; i++) {
        double x = low[0] + (high[0] - low[0]) * i / 8, y = low[1] + (high[1] - low[1]) * i / 8;
        widen_window(reprojection, (Vertex){x, low[1]}, (Vertex){x, high[1]}, centre);
        widen_window(reprojection, (Vertex){low[0], y}, (Vertex){high[0], y}, centre);
    }
    if (reprojection->is_geographic) fit_window_to_globe(reprojection, grid, centre);
}

static void find_period(Reprojection *reprojection, Extent grid) {
    double lon[2] = {0, 1e6}, lat[2] = {0, 0};
    projection_to_lonlat(reprojection->target, 2, lon, lat);
    reprojection->period = 360e6 / (lon[1] - lon[0]);
    reprojection->middle = (grid.low[0] + grid.high[0]) / 2;
}

static bool refuse_seam(Diag *diag) {
    return diag_refuse(diag, NOWHERE,
                       "the grid reaches to where its projection breaks off, so polygons cannot be "
                       "placed on it; choose a `crs` that is centred on the grid");
}

/* Past the edge of a cylindrical projection, a point has a longitude, which maps elsewhere. */
static bool check_ends(const Reprojection *reprojection, Extent grid, Diag *diag) {
    for (int end = 0; end < 2; end++) {
        Vertex point = {end ? grid.high[0] : grid.low[0], (grid.low[1] + grid.high[1]) / 2};
        if (fabs(to_grid(reprojection, to_file(reprojection, point)).x - point.x) > SEAM_METRES)
            return refuse_seam(diag);
    }
    return true;
}

bool reprojection_open(Reprojection *out, const char *crs, bool is_geographic,
                       const Projection *grid, const Lattice *lattice, Diag *diag) {
    /* The window ends a little inside the grid, whose edge may be that of its projection too. */
    *out = (Reprojection){.is_geographic = is_geographic,
                          .window = lattice_extent(lattice, 0.125),
                          .tolerance = 1e-3 * fmin(lattice->spacing[0], lattice->spacing[1])};
    if (crs && !projection_open(&out->source, crs, diag)) return false;
    if (out->source) out->is_geographic = projection_is_geographic(out->source);
    if (!grid || (out->source && projection_is_same(out->source, grid))) return true;
    if (!projection_copy(&out->target, grid, diag)) return false;
    Extent extent = out->window;
    if (projection_is_local(grid)) find_period(out, extent);
    find_window(out, extent);
    return check_ends(out, extent, diag);
}

void reprojection_free(Reprojection *reprojection) {
    projection_close(reprojection->source);
    projection_close(reprojection->target);
    free(reprojection->ring.at);
    for (int i = 0; i < 2; i++) free(reprojection->clipped[i].at);
    *reprojection = (Reprojection){0};
}

/* Clipping, by the method of Sutherland and Hodgman (1974) */

static bool clip_to_side(Vertices *out, const Vertices *ring, int axis, double limit,
                         double inward) {
    out->count = 0;
    for (size_t i = 0; i < ring->count; i++) {
        Vertex a = ring->at[i ? i - 1 : ring->count - 1], b = ring->at[i];
        double from = inward * (vertex_along(a, axis) - limit),
               to = inward * (vertex_along(b, axis) - limit);
        if ((from >= 0) != (to >= 0)) {
            double share = from / (from - to);
            Vertex cut = {axis ? a.x + share * (b.x - a.x) : limit,
                          axis ? limit : a.y + share * (b.y - a.y)};
            if (!LIST_PUSH(*out, cut)) return false;
        }
        if (to >= 0 && !LIST_PUSH(*out, b)) return false;
    }
    return true;
}

/* Leaves the result in clipped[1]. */
static bool clip(Reprojection *reprojection, Extent window) {
    Vertices *clipped = reprojection->clipped;
    return clip_to_side(&clipped[0], &reprojection->ring, 0, window.low[0], 1) &&
           clip_to_side(&clipped[1], &clipped[0], 0, window.high[0], -1) &&
           clip_to_side(&clipped[0], &clipped[1], 1, window.low[1], 1) &&
           clip_to_side(&clipped[1], &clipped[0], 1, window.high[1], -1);
}

/* Projecting */

typedef struct {
    Vertex file, grid;
} Point;

static bool needs_midpoint(const Reprojection *reprojection, Point a, Point b) {
    return !(hypot(b.grid.x - a.grid.x, b.grid.y - a.grid.y) < 100 * reprojection->tolerance);
}

/* A midpoint can lie on the chord of a curve that bends both ways, so a long edge is always cut. */
static bool is_long(const Reprojection *reprojection, Point a, Point b) {
    const Extent *window = &reprojection->window;
    return fabs(b.file.x - a.file.x) * (1 << MIN_HALVINGS) > window->high[0] - window->low[0] ||
           fabs(b.file.y - a.file.y) * (1 << MIN_HALVINGS) > window->high[1] - window->low[1];
}

/* Adds the edge's vertices after `a`. */
static bool add_edge(Shapes *out, const Reprojection *reprojection, Point a, Point b, int halvings,
                     Diag *diag) {
    if (isnan(a.grid.x + b.grid.x) || halvings > MAX_HALVINGS) return refuse_seam(diag);
    if (needs_midpoint(reprojection, a, b)) {
        Point middle = {.file = {(a.file.x + b.file.x) / 2, (a.file.y + b.file.y) / 2}};
        middle.grid = to_grid(reprojection, middle.file);
        double error = hypot(middle.grid.x - (a.grid.x + b.grid.x) / 2,
                             middle.grid.y - (a.grid.y + b.grid.y) / 2);
        if (!(error <= reprojection->tolerance) || is_long(reprojection, a, b))
            return add_edge(out, reprojection, a, middle, halvings + 1, diag) &&
                   add_edge(out, reprojection, middle, b, halvings + 1, diag);
    }
    return shapes_add_vertex(out, b.grid) || diag_no_memory(diag);
}

static Point point_of(const Reprojection *reprojection, Vertex vertex, double shift) {
    vertex.x += shift;
    return (Point){vertex, reprojection->target ? to_grid(reprojection, vertex) : vertex};
}

static bool add_shifted(Shapes *out, Reprojection *reprojection, double shift, RingKind kind,
                        Diag *diag) {
    Extent window = reprojection->window;
    window.low[0] -= shift;
    window.high[0] -= shift;
    const Vertices *ring = &reprojection->clipped[1];
    if (!clip(reprojection, window)) return diag_no_memory(diag);
    if (ring->count == 0) return true;
    if (!shapes_add_ring(out, kind)) return diag_no_memory(diag);
    Point previous = point_of(reprojection, ring->at[ring->count - 1], shift);
    for (size_t i = 0; i < ring->count; i++) {
        Point next = point_of(reprojection, ring->at[i], shift);
        bool ok = reprojection->target ? add_edge(out, reprojection, previous, next, 0, diag)
                                       : shapes_add_vertex(out, next.grid) || diag_no_memory(diag);
        if (!ok) return false;
        previous = next;
    }
    return true;
}

/* Makes the longitudes continuous. A ring that then does not close goes round the nearer pole. */
static bool unwrap(Vertices *ring, const Vertex *vertices, size_t count) {
    double shift = 0;
    for (size_t i = 1; i <= count; i++) {
        Vertex a = vertices[i - 1], b = vertices[i % count];
        double span = fabs(b.x - a.x);
        if (span > LONGEST_EDGE && span < 360 - 1e-3) shift += b.x < a.x ? 360 : -360;
        if (i < count) ring->at[i].x += shift;
    }
    Vertex first = vertices[0];
    double pole = copysign(90, first.y);
    return shift == 0 || (LIST_PUSH(*ring, (Vertex){first.x + shift, first.y}) &&
                          LIST_PUSH(*ring, (Vertex){first.x + shift, pole}) &&
                          LIST_PUSH(*ring, (Vertex){first.x, pole}));
}

/* How often longitudes may have to go round the globe to reach the window. */
static int most_turns(const Reprojection *reprojection) {
    return reprojection->is_geographic ? 2 : 0;
}

static bool overlaps_after_turns(const Reprojection *reprojection, Extent extent, int turns) {
    extent.low[0] += 360 * turns;
    extent.high[0] += 360 * turns;
    return extent_overlaps(extent, reprojection->window);
}

bool reprojection_overlaps(const Reprojection *reprojection, Extent extent) {
    for (int turns = most_turns(reprojection), turn = -turns; turn <= turns; turn++)
        if (overlaps_after_turns(reprojection, extent, turn)) return true;
    return false;
}

bool reprojection_add_ring(Shapes *out, Reprojection *reprojection, const Vertex *vertices,
                           size_t count, RingKind kind, Diag *diag) {
    Vertices *ring = &reprojection->ring;
    ring->count = 0;
    for (size_t i = 0; i < count; i++)
        if (!LIST_PUSH(*ring, vertices[i])) return diag_no_memory(diag);
    /* If neither the file nor the grid has a projection, the numbers may be no degrees at all. */
    bool is_on_globe =
        reprojection->is_geographic && (reprojection->source || reprojection->target);
    if (is_on_globe && !unwrap(ring, vertices, count)) return diag_no_memory(diag);
    Extent extent = extent_of(ring->at, ring->count);
    for (int turns = most_turns(reprojection), turn = -turns; turn <= turns; turn++) {
        if (overlaps_after_turns(reprojection, extent, turn) &&
            !add_shifted(out, reprojection, 360 * turn, kind, diag))
            return false;
    }
    return true;
}
