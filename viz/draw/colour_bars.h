/* colour_bars.h: the keys to a figure's colours: a bar for a range, or a list for classes. */
#pragma once

#include "viz/draw/painter.h"

/* With `integer_states`, the ticks of the agents' bar are no finer than integers. */
void colour_bars_draw(Painter *painter, bool integer_states);
