/* isolines.c: marching squares. Each segment keeps the higher values on one side, so the segments
   join into lines by the edges that they share. Edge 2n leads from node n to the next column, and
   edge 2n + 1 to the next row. */
#include "viz/draw/isolines.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    uint32_t next : 31;      /* the edge that the line goes on to, plus 1; or 0 */
    uint32_t is_reached : 1; /* a segment ends here */
} EdgeLink;

void isolines_free(Isolines *isolines) {
    free(isolines->lines.at);
    free(isolines->points.at);
    *isolines = (Isolines){0};
}

static void link_square(EdgeLink *links, const NodeValues *lattice, int node, double level) {
    const int width = lattice->width, corners[4] = {node, node + 1, node + width + 1, node + width};
    bool high[4];
    int highs = 0;
    double sum = 0;
    for (int k = 0; k < 4; k++) {
        sum += lattice->values[corners[k]];
        highs += high[k] = lattice->values[corners[k]] > level;
    }
    if (highs % 4 == 0 || !isfinite(sum)) return;
    /* Edge k joins corners k and k + 1. At a saddle, the centre decides which corners are joined.
     */
    const int edges[4] = {2 * node, 2 * (node + 1) + 1, 2 * (node + width), 2 * node + 1};
    int turn = sum / 4 > level ? 1 : 3;
    for (int k = 0; k < 4; k++) {
        if (!high[k] || high[(k + 1) % 4]) continue;
        int exit = (k + turn) % 4;
        while (high[exit] || !high[(exit + 1) % 4]) exit = (exit + turn) % 4;
        links[edges[k]].next = (uint32_t)edges[exit] + 1;
        links[edges[exit]].is_reached = 1;
    }
}

static CanvasPoint find_crossing(const NodeValues *lattice, int edge, double level) {
    int node = edge / 2, column = node % lattice->width, row = node / lattice->width, up = edge % 2;
    double from = lattice->values[node], to = lattice->values[node + (up ? lattice->width : 1)];
    double fraction = (level - from) / (to - from);
    return (CanvasPoint){lattice->x[column] +
                             fraction * (lattice->x[column + !up] - lattice->x[column]),
                         lattice->y[row] + fraction * (lattice->y[row + up] - lattice->y[row])};
}

static bool follow(Isolines *out, EdgeLink *links, const NodeValues *lattice, int edge,
                   double level) {
    Isoline line = {out->points.count, .level = level};
    for (; edge >= 0; line.count++) {
        CanvasPoint point = find_crossing(lattice, edge, level),
                    last = line.count ? out->points.at[out->points.count - 1] : point;
        if (!LIST_PUSH(out->points, point)) return false;
        line.length += hypot(point.x - last.x, point.y - last.y);
        int next = (int)links[edge].next - 1;
        links[edge].next = 0;
        edge = next;
    }
    return LIST_PUSH(out->lines, line);
}

bool isolines_trace(Isolines *out, const NodeValues *lattice, double level) {
    int edges = 2 * lattice->width * lattice->height;
    EdgeLink *links = calloc((size_t)edges, sizeof *links);
    bool ok = links != NULL;
    for (int row = 0; ok && row + 1 < lattice->height; row++)
        for (int column = 0; column + 1 < lattice->width; column++)
            link_square(links, lattice, row * lattice->width + column, level);
    /* The open lines go first, each from its start. What is then left is closed. */
    for (int closed = 0; closed < 2; closed++)
        for (int edge = 0; ok && edge < edges; edge++)
            if (links[edge].next && (closed || !links[edge].is_reached))
                ok = follow(out, links, lattice, edge, level);
    free(links);
    return ok;
}
