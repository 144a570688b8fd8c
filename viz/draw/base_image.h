/* base_image.h: reads the image of [view]'s `basemap`, and places it on the grid. */
#pragma once

#include "sim/scene/scene.h"

/* Gives an empty image if the view has none. The plot's size sets the resolution. The caller calls
   base_image_free. */
bool base_image_load(SceneImage *out, const Catalogue *catalogue, const ViewSettings *view,
                     int plot_side, Diag *diag);
void base_image_free(SceneImage *image);
