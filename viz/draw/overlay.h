/* overlay.h: draws over a plot: the wind as arrows (a quiver plot), tracks, and receptors. */
#pragma once

#include "viz/draw/painter.h"

/* Also sets the painter's top_speed. */
void overlay_draw_wind(Painter *painter);

/* For a plane. In a volume, tracks are drawn with the agents, in the order of their depth. */
void overlay_draw_tracks(Painter *painter);
void overlay_draw_receptors(Painter *painter);

/* For the legend, so that its symbol matches the plot's. */
void overlay_draw_receptor(Painter *painter, CanvasPoint at);
