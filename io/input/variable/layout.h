/* layout.h: what says where an array lies, besides the coordinates of its dimensions: arrays of
   positions, the staggered grids of WRF and ROMS, and ROMS's land mask. */
#pragma once

#include "io/input/variable/variable.h"

/* A Layout points into its Archive. */
typedef struct {
    /* Each point's longitude and latitude, or x and y, over their last two dimensions; or NULL. */
    const ArchiveArray *positions[2];
    bool is_transposed[2]; /* that array's last dimension runs along y */
    double shift[2];       /* an index of the array, less that of the same place in `positions` */
    bool is_staggered[2];  /* its points lie on the faces of cells, along x and y */
    bool is_model_grid;    /* its dimensions are named as WRF or ROMS name theirs */
    const ArchiveArray *mask; /* 0 where the array has no value; or NULL */
    bool is_mask_centred;     /* it is that of the cells, and a face needs one on each side */
} Layout;

/* Gives the dimensions that `positions` run along the roles x and y. Refuses an unstructured
   grid. */
bool layout_find(Layout *out, SourceVariable *variable, Archive *archive, Diag *diag);

/* Refuses to stretch an array over the grid if its file says that it lies somewhere. */
bool layout_check_unplaced(const Layout *layout, const SourceVariable *variable,
                           const Archive *archive, Diag *diag);

/* Reads `count` values along x by `count` along y from one of the two arrays of positions, at the
   first index of any other dimension. x runs fastest, and a missing value is NaN. */
bool layout_read_positions(double *values, const Layout *layout, int which, Archive *archive,
                           const size_t start[2], const size_t count[2], Diag *diag);

/* How many positions there are along x or y. */
size_t layout_length(const Layout *layout, int axis);
