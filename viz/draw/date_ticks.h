/* date_ticks.h: chooses ticks at round times of a calendar. */
#pragma once

#include "io/text/calendar.h"
#include "viz/draw/ticks.h"

/* `low`, `high` and the ticks' values are seconds since `start`. The caption gives what the labels
   leave out, such as the year. There are no ticks for a span under two seconds, or over millennia.
 */
Ticks date_ticks_choose(Calendar calendar, double start, double low, double high, int wanted,
                        char caption[TICKS_MAX_CAPTION]);
