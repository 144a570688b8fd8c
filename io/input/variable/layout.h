/* layout.h: what says where an array lies, besides the coordinates of its dimensions: arrays of
   positions, the staggered grids of WRF and ROMS, and ROMS's land mask. */
#pragma once

#include "io/input/variable/variable.h"

/* A Layout points into its Archive. */
typedef struct {
    /* Each point's longitude and latitude, or x and y, over their last two dimensions; or NULL. */
    const ArchiveArray *positions[2];
    double shift[2];      /* an index of the array, less that of the same place in `positions` */
    bool is_staggered[2]; /* its points lie on the faces of cells, along x and y */
    bool is_model_grid;   /* its dimensions are named as WRF or ROMS name theirs */
    const ArchiveArray *mask; /* 0 where the array has no value; or NULL */
} Layout;

/* Gives the dimensions that `positions` run along the roles x and y. Refuses an unstructured
   grid. */
bool layout_find(Layout *out, SourceVariable *variable, Archive *archive, Diag *diag);

/* Refuses to stretch an array over the grid if its file says that it lies somewhere. */
bool layout_check_unplaced(const Layout *layout, const SourceVariable *variable,
                           const Archive *archive, Diag *diag);

/* Reads `count` positions along x by `count` along y, from `start`, at the first index of any other
   dimension. A missing one is NaN. */
bool layout_read_positions(double *values, Archive *archive, const ArchiveArray *positions,
                           const size_t start[2], const size_t count[2], Diag *diag);

static inline size_t layout_length(const ArchiveArray *positions, int axis) {
    return positions->shape[positions->rank - 1 - axis];
}
