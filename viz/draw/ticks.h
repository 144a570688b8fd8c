/* ticks.h: chooses round tick values for an axis, with short labels. */
#pragma once

#include <stdbool.h>

enum { TICKS_MAX = 24, TICKS_MAX_CAPTION = 320 };

/* A label is (value - offset) / 10^exponent. */
typedef struct {
    int count, exponent;
    double offset, values[TICKS_MAX];
    char labels[TICKS_MAX][32];
} Ticks;

/* Returns about `wanted` ticks from low to high, and no more unless that would leave fewer than
   two. */
Ticks ticks_choose(double low, double high, bool log, int wanted);

/* Writes a value to four digits, with the power of ten of the ticks' labels: "1.25×10⁻³". */
void ticks_format_value(const Ticks *ticks, double value, char out[64]);

/* Writes a number by itself: "1.5", or with a power "10⁻⁵" or "3×10⁶". */
void ticks_format_number(double value, bool with_power, char out[64]);
bool ticks_need_power(double value); /* whether it is long without one */

/* Writes a caption such as "x (10³ m)", which includes the labels' offset and exponent. `units` may
   be NULL or empty. */
void ticks_caption(const Ticks *ticks, const char *name, const char *units,
                   char out[TICKS_MAX_CAPTION]);
