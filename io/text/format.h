/* format.h: formats numbers for messages. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char text[32];
} Formatted;

static inline Formatted format_bytes(double bytes) {
    static const char *const UNITS[] = {"bytes", "kB", "MB", "GB", "TB", "PB"};
    int unit = 0;
    for (; bytes >= 999.5 && unit < 5; unit++) bytes /= 1000;
    Formatted formatted;
    snprintf(formatted.text, sizeof formatted.text, "%.3g %s", bytes, UNITS[unit]);
    return formatted;
}

/* Uses the fewest digits, from 15 to 17, that read back as the same double. */
static inline Formatted format_exact(double number) {
    Formatted formatted;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(formatted.text, sizeof formatted.text, "%.*g", digits, number);
        if (strtod(formatted.text, NULL) == number) break;
    }
    return formatted;
}

/* As format_exact, with a decimal point whatever the locale, for text that a program reads. */
static inline Formatted format_portable(double number) {
    Formatted formatted = format_exact(number);
    char *comma = strchr(formatted.text, ',');
    if (comma) *comma = '.';
    return formatted;
}
