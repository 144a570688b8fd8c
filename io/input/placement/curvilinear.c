/* curvilinear.c: a tree of bounding boxes finds the neighbourhood of a place, and Newton's method
   inverts the bilinear map there. */
#include "io/input/placement/curvilinear.h"

#include "io/util/minmax.h"

#include <stdlib.h>

enum { LEAF_SIDE = 4, MAX_ITERATIONS = 20 };

/* In cells: an index this close to a whole one is on that point, or on the grid's edge. */
static const double ON_POINT = 1e-6, ON_EDGE = 0.01;

/* In cells: how far beyond the outermost points a place is searched for. The two sides of a
   tripolar grid's fold lie about one cell apart. */
static const double RIM = 0.75;

static Vector3 point_at(const Curvilinear *grid, int i, int j) {
    return grid->points[(size_t)j * (size_t)grid->length[0] + (size_t)(i % grid->length[0])];
}

static int count_cells(const Curvilinear *grid, int axis) {
    return grid->length[axis] - (axis == 0 && grid->wraps ? 0 : 1);
}

/* The bilinear map */

typedef struct {
    Vector3 point, slopes[2];
} BilinearPatch;

static BilinearPatch patch_at(const Curvilinear *grid, const double index[2]) {
    int cell[2];
    for (int axis = 0; axis < 2; axis++)
        cell[axis] = (int)fmin(fmax(floor(index[axis]), 0), count_cells(grid, axis) - 1);
    double s = index[0] - cell[0], t = index[1] - cell[1];
    Vector3 a = point_at(grid, cell[0], cell[1]), b = point_at(grid, cell[0] + 1, cell[1]),
            c = point_at(grid, cell[0], cell[1] + 1), d = point_at(grid, cell[0] + 1, cell[1] + 1);
    Vector3 low = vector3_lerp(a, b, s), high = vector3_lerp(c, d, s);
    return (BilinearPatch){vector3_lerp(low, high, t),
                           {vector3_lerp(vector3_subtract(b, a), vector3_subtract(d, c), t),
                            vector3_subtract(high, low)}};
}

Vector3 curvilinear_point(const Curvilinear *grid, const double index[2]) {
    return patch_at(grid, index).point;
}

/* Moves the index until the map's point lies on the normal through the target. */
static bool solve(const Curvilinear *grid, Vector3 target, double index[2]) {
    Vector3 normal = grid->is_degrees ? target : (Vector3){0, 0, 1};
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        BilinearPatch patch = patch_at(grid, index);
        Vector3 miss = vector3_subtract(target, patch.point),
                across[2] = {vector3_cross(patch.slopes[1], normal),
                             vector3_cross(normal, patch.slopes[0])};
        double area = vector3_dot(patch.slopes[0], across[0]), moved = 0;
        for (int axis = 0; axis < 2; axis++) {
            double step = vector3_dot(miss, across[axis]) / area;
            index[axis] += step;
            moved += fabs(step);
        }
        if (!isfinite(moved)) return false;
        if (moved < 1e-7) return vector3_dot(patch.point, normal) > 0;
    }
    return false;
}

/* The tree */

/* A node, with its cells from `begin` up to `end`. */
typedef struct {
    size_t number;
    int begin[2], end[2];
} TreeNode;

static TreeNode root_of(const Curvilinear *grid) {
    return (TreeNode){1, {0, 0}, {count_cells(grid, 0), count_cells(grid, 1)}};
}

static bool is_leaf(TreeNode node) {
    return node.end[0] - node.begin[0] <= LEAF_SIDE && node.end[1] - node.begin[1] <= LEAF_SIDE;
}

static TreeNode child_of(TreeNode node, int side) {
    int axis = node.end[1] - node.begin[1] > node.end[0] - node.begin[0];
    *(side ? &node.begin[axis] : &node.end[axis]) = (node.begin[axis] + node.end[axis]) / 2;
    node.number = 2 * node.number + (size_t)side;
    return node;
}

/* Each axis is halved until its longest part fits a leaf. */
static size_t count_nodes(TreeNode root) {
    size_t count = 2;
    for (int axis = 0; axis < 2; axis++)
        for (int cells = root.end[axis]; cells > LEAF_SIDE; cells = (cells + 1) / 2) count *= 2;
    return count;
}

/* fmin and fmax ignore a point that is NaN. */
static BoundingBox join(BoundingBox a, BoundingBox b) {
    return (BoundingBox){
        {fmin(a.low.x, b.low.x), fmin(a.low.y, b.low.y), fmin(a.low.z, b.low.z)},
        {fmax(a.high.x, b.high.x), fmax(a.high.y, b.high.y), fmax(a.high.z, b.high.z)}};
}

static bool is_on_rim(const Curvilinear *grid, TreeNode node) {
    return node.begin[0] == 0 || node.end[0] == count_cells(grid, 0) || node.begin[1] == 0 ||
           node.end[1] == count_cells(grid, 1);
}

static BoundingBox bound_leaf(const Curvilinear *grid, TreeNode leaf) {
    BoundingBox box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (int j = leaf.begin[1]; j <= leaf.end[1]; j++)
        for (int i = leaf.begin[0]; i <= leaf.end[0]; i++)
            box = join(box, (BoundingBox){point_at(grid, i, j), point_at(grid, i, j)});
    if (box.low.x > box.high.x) return box;
    /* The sphere bulges above its chords. */
    double size = vector3_distance(box.low, box.high),
           margin = size * ((is_on_rim(grid, leaf) ? RIM / 2 : ON_EDGE) +
                            (grid->is_degrees ? size / 4 : 0));
    return (BoundingBox){vector3_subtract(box.low, (Vector3){margin, margin, margin}),
                         vector3_subtract(box.high, (Vector3){-margin, -margin, -margin})};
}

static BoundingBox build(Curvilinear *grid, TreeNode node) {
    return grid->boxes[node.number] =
               is_leaf(node) ? bound_leaf(grid, node)
                             : join(build(grid, child_of(node, 0)), build(grid, child_of(node, 1)));
}

static bool holds(const BoundingBox *box, Vector3 point) {
    return point.x >= box->low.x && point.x <= box->high.x && point.y >= box->low.y &&
           point.y <= box->high.y && point.z >= box->low.z && point.z <= box->high.z;
}

static double distance_to(const BoundingBox *box, Vector3 point) {
    return vector3_distance(point, (Vector3){fmin(fmax(point.x, box->low.x), box->high.x),
                                             fmin(fmax(point.y, box->low.y), box->high.y),
                                             fmin(fmax(point.z, box->low.z), box->high.z)});
}

/* Searching */

static bool is_whole(const Curvilinear *grid, int i, int j) {
    return !isnan(point_at(grid, i, j).x + point_at(grid, i + 1, j).x + point_at(grid, i, j + 1).x +
                  point_at(grid, i + 1, j + 1).x);
}

/* Starts from the first cell that has all its corners. */
static bool solve_in_leaf(const Curvilinear *grid, TreeNode leaf, Vector3 target, double index[2]) {
    for (int j = leaf.begin[1]; j < leaf.end[1]; j++) {
        for (int i = leaf.begin[0]; i < leaf.end[0]; i++) {
            if (!is_whole(grid, i, j)) continue;
            index[0] = i + 0.5;
            index[1] = j + 0.5;
            return solve(grid, target, index);
        }
    }
    return false;
}

static bool is_within(const Curvilinear *grid, const double index[2], double reach) {
    return index[0] >= -reach && index[0] <= count_cells(grid, 0) + reach && index[1] >= -reach &&
           index[1] <= count_cells(grid, 1) + reach;
}

/* Finds an index that is at most `reach` beyond the outermost points. */
static bool search(const Curvilinear *grid, TreeNode node, Vector3 target, double reach,
                   double index[2]) {
    if (!holds(&grid->boxes[node.number], target)) return false;
    if (is_leaf(node))
        return solve_in_leaf(grid, node, target, index) && is_within(grid, index, reach);
    return search(grid, child_of(node, 0), target, reach, index) ||
           search(grid, child_of(node, 1), target, reach, index);
}

static bool extrapolate(const Curvilinear *grid, Vector3 target, double index[2]) {
    TreeNode node = root_of(grid);
    while (!is_leaf(node))
        node = child_of(node, distance_to(&grid->boxes[2 * node.number + 1], target) <
                                  distance_to(&grid->boxes[2 * node.number], target));
    return solve_in_leaf(grid, node, target, index);
}

void curvilinear_locate(const Curvilinear *grid, Vector3 target, double index[2]) {
    bool is_found = search(grid, root_of(grid), target, ON_EDGE, index) ||
                    search(grid, root_of(grid), target, 0.5, index) ||
                    search(grid, root_of(grid), target, RIM, index) ||
                    extrapolate(grid, target, index);
    for (int axis = 0; axis < 2; axis++) {
        double whole = round(index[axis]);
        bool is_beyond = index[axis] < 0 || index[axis] > count_cells(grid, axis),
             is_end = whole == 0 || whole == count_cells(grid, axis);
        if (!is_found) index[axis] = NAN;
        else if (fabs(index[axis] - whole) <= (is_beyond && is_end ? ON_EDGE : ON_POINT))
            index[axis] = whole;
    }
}

/* Reading */

/* NEMO writes 0 or -1 for both positions over land that no process computed. */
static bool is_blank(const double *x, const double *y, size_t i, size_t count) {
    bool repeats = (i > 0 && x[i - 1] == x[i] && y[i - 1] == y[i]) ||
                   (i + 1 < count && x[i + 1] == x[i] && y[i + 1] == y[i]);
    return isnan(x[i] + y[i]) || (repeats && x[i] == y[i]);
}

static bool read_points(Vector3 *points, SourceFile *source, const size_t start[2],
                        const size_t count[2], Diag *diag) {
    const Layout *layout = &source->layout;
    size_t size = count[0] * count[1];
    double *x = calloc(2 * size, sizeof *x), *y = x + (x ? size : 0);
    bool is_degrees = role_is_degrees(layout->positions[0]);
    bool ok = (x || diag_no_memory(diag)) &&
              layout_read_positions(x, layout, 0, &source->archive, start, count, diag) &&
              layout_read_positions(y, layout, 1, &source->archive, start, count, diag);
    for (size_t i = 0; ok && i < size; i++)
        points[i] = is_blank(x, y, i, size) || (is_degrees && fabs(y[i]) > 90.001)
                        ? (Vector3){NAN, NAN, NAN}
                        : vector3_point(x[i], y[i], is_degrees);
    free(x);
    return ok;
}

static bool is_closed(const Curvilinear *grid) {
    int last = grid->length[0] - 1;
    for (int j = grid->length[1] / 2; last > 8 && j >= 0; j--) {
        double step = vector3_distance(point_at(grid, 0, j), point_at(grid, 1, j)),
               seam = vector3_distance(point_at(grid, 0, j), point_at(grid, last, j)),
               skipped = vector3_distance(point_at(grid, 1, j), point_at(grid, last, j));
        /* Files that repeat a column or two at their end need no wrap. */
        if (!isnan(step + seam))
            return seam > step / 2 && seam < 1.5 * step && skipped > 1.5 * step;
    }
    return false;
}

bool curvilinear_read(Curvilinear *out, SourceFile *source, Diag *diag) {
    const ArchiveArray *x = source->layout.positions[0];
    size_t count[2] = {layout_length(&source->layout, 0), layout_length(&source->layout, 1)};
    *out = (Curvilinear){.is_degrees = role_is_degrees(x)};
    if ((double)count[0] * (double)count[1] > 1e9)
        return archive_refuse(&source->archive, diag, "'%s' has over a billion points", x->name);
    for (int axis = 0; axis < 2; axis++) out->length[axis] = (int)count[axis];
    if (!(out->points = calloc(count[0] * count[1], sizeof *out->points)))
        return diag_no_memory(diag);
    if (!read_points(out->points, source, (size_t[]){0, 0}, count, diag)) return false;
    out->wraps = is_closed(out);
    if (!(out->boxes = calloc(count_nodes(root_of(out)), sizeof *out->boxes)))
        return diag_no_memory(diag);
    BoundingBox all = build(out, root_of(out));
    return all.low.x < all.high.x ||
           archive_refuse(&source->archive, diag, "'%s' holds no positions, only one value",
                          x->name);
}

void curvilinear_cover_fold(const Curvilinear *grid, FileRange *rows) {
    int last = grid->length[1] - 1, i = grid->length[0] / 4;
    double step = vector3_distance(point_at(grid, i, last), point_at(grid, i, last - 1));
    /* The column that faces it is its mirror image, give or take those that the file repeats. */
    for (int other = grid->length[0] - 3 - i; grid->length[0] > 16 && other <= grid->length[0] - i;
         other++) {
        if (!(vector3_distance(point_at(grid, i, last), point_at(grid, other, last)) <
              2 * RIM * step))
            continue;
        rows->edges[1] = last + RIM;
        rows->covers_edge[1] = true;
    }
}

void curvilinear_free(Curvilinear *grid) {
    free(grid->points);
    free(grid->boxes);
    *grid = (Curvilinear){0};
}

bool curvilinear_check_same(const Curvilinear *grid, SourceFile *source, const char *first,
                            Diag *diag) {
    const ArchiveArray *x = source->layout.positions[0];
    int i = (grid->length[0] - 1) / 2, j = grid->length[1] / 2;
    Vector3 pair[2];
    if (x && layout_length(&source->layout, 0) == (size_t)grid->length[0] &&
        layout_length(&source->layout, 1) == (size_t)grid->length[1]) {
        if (!read_points(pair, source, (size_t[]){(size_t)i, (size_t)j}, (size_t[]){2, 1}, diag))
            return false;
        if (!(vector3_distance(pair[0], point_at(grid, i, j)) >
              ON_EDGE * vector3_distance(pair[0], pair[1])))
            return true;
    }
    return archive_refuse(&source->archive, diag,
                          "its grid differs from that of %s; the files that `file` joins must "
                          "share one grid",
                          first);
}
