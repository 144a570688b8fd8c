/* grid.h: [grid], a uniform Cartesian grid of cell-centred finite volumes. */
#pragma once

#include "io/geo/projection.h"
#include "solvers/compiler/kernels/item.h"
#include "solvers/grid/boundary.h"

/* Where a grid lies on Earth. It is zeroed without `lonlat` or `crs`. */
typedef struct {
    double low[2], high[2]; /* of its longitudes and latitudes */
    double central_lon;     /* under `crs`, longitudes are within 180 degrees of this */
    double size_error;      /* the largest relative error of a cell's size */
    Place place;            /* of the key */
} GridExtent;

/* An axis beyond `axes` has one cell, of size 1. */
typedef struct {
    int axes;
    int cells[3];
    double size[3], origin[3], spacing[3];
    double volume; /* of a cell */
    Boundary boundary;
    double lonlat[2];       /* degrees, where x = y = 0 */
    Projection *projection; /* owned; by `lonlat` or `crs`, else NULL */
    GridExtent extent;
    Section section;
    Place place; /* of the key `cells` */
} Grid;

extern const SectionKind GRID_SECTION;

bool grid_read(Grid *out, Language *language, const Section *section);
void grid_free(Grid *grid);
Shape grid_shape(const Grid *grid);

static inline bool grid_is_periodic(const Grid *grid, int axis) {
    return boundary_traits(&grid->boundary.faces[axis][0])->is_periodic;
}

/* Converts a position, which is in cells from the low corner, to the scenario's coordinate. */
static inline double grid_coordinate(const Grid *grid, int axis, double position) {
    return grid->origin[axis] + position * grid->spacing[axis];
}

/* Refuses a list that does not have exactly one item for each axis. */
bool grid_check_list(const Grid *grid, const Formula *list, Diag *diag);
