/* agent_marks.h: draws agents, as dots or at their true radius; and in a volume, their tracks. */
#pragma once

#include "viz/draw/painter.h"

/* If memory runs out, some are left out. */
void agent_marks_draw(Painter *painter);

/* For the legend and the tracks, so that they match the plot. */
void agent_marks_draw_dot(Painter *painter, double x, double y, double radius, Colour colour);
Colour agent_marks_colour(const ShownKind *kind);
