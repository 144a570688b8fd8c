/* placement.h: the footprint of each local column of the grid in one horizontal grid of a file. */
#pragma once

#include "io/input/placement/aligned.h"
#include "io/input/placement/footprint.h"
#include "io/input/placement/warped.h"
#include "io/input/variable/block.h"

/* Local columns from `begin` up to `end`. */
typedef struct {
    int begin[2], end[2];
} ColumnBox;

typedef struct {
    const GriddedRequest *request; /* borrowed */
    char *key;                     /* the file and the dimensions, which identify the grid */
    Locator locator;
    Between between[2];
    bool is_prepared;
    AlignedTaps aligned[2];
    WarpedColumns warped;
    IndexBox whole_box; /* of all local columns */
} MapPlacement;

static inline ColumnBox placement_all_columns(const MapPlacement *placement) {
    const int *cells = placement->request->local_cells;
    return (ColumnBox){{0, 0}, {cells[0], cells[1]}};
}

/* Starts zeroed. The arrays that lie on one grid share its Placement. */
typedef LIST(MapPlacement *) MapPlacements;

/* Finds or adds the placement of an array. That reads its coordinates and checks that they cover
   the grid, but allocates nothing of the grid's size. */
bool placements_get(MapPlacement **out, MapPlacements *placements, SourceFile *source,
                    const GriddedRequest *request, Diag *diag);

/* Locates every local column, unless that has been done. placements_release undoes it. */
bool placements_prepare(MapPlacements *placements, Diag *diag);
void placements_release(MapPlacements *placements);
void placements_free(MapPlacements *placements);

/* These need a prepared placement. The box holds all footprints of the columns, on level 0. */
void placement_footprint(ColumnFootprint *out, const MapPlacement *placement, int i, int j);
IndexBox placement_box(const MapPlacement *placement, ColumnBox columns);
