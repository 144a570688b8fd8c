/* legend.h: a figure's legend. */
#pragma once

#include "viz/draw/painter.h"

void legend_draw(Painter *painter);
