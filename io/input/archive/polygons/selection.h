/* selection.h: chooses the polygons of a file that lie on the grid, and finds their values. */
#pragma once

#include "io/input/archive/archive.h"
#include "io/input/archive/polygons/reprojection.h"

/* Gives each polygon as a feature of its own, as burn_polygons takes them. The caller frees `out`,
   even after a failure. A message names no file. */
bool selection_place(Shapes *out, const Shapes *file, Reprojection *reprojection,
                     const ArchiveRequest *request, Diag *diag);
