/* volume.h: direct volume rendering of a 3D field and its solids, by ray casting. */
#pragma once

#include "viz/draw/painter.h"

/* Sets painter->volume, for volume_veil, until volume_free. If memory runs out, nothing is drawn.
 */
void volume_draw(Painter *painter);
void volume_free(Painter *painter);

/* Blends a colour with what lies between a position and the camera. False if that hides it. Without
   a volume, it changes nothing. */
bool volume_veil(const Painter *painter, const double position[3], Colour *colour);

/* The fraction of the colour bar that is transparent: the view's, or else that of the values which
   cover the box's faces, since they would hide all others. */
double volume_find_transparent(const Scene *scene, const ValueScale *scale);
