/* ticks.c: ticks are 1, 2 or 5 times a power of ten apart, or at powers of ten on a log scale. */
#include "viz/draw/ticks.h"

#include <math.h>
#include <stdio.h>

static void write_power(char *out, size_t size, int exponent) {
    static const char *const SUPERSCRIPTS[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    char digits[16];
    snprintf(digits, sizeof digits, "%d", exponent);
    size_t used = (size_t)snprintf(out, size, "10");
    for (const char *digit = digits; *digit && used < size; digit++)
        used += (size_t)snprintf(out + used, size - used, "%s",
                                 *digit == '-' ? "⁻" : SUPERSCRIPTS[*digit - '0']);
}

static Ticks choose_powers(double low, double high, int wanted) {
    Ticks ticks = {0};
    int first = (int)ceil(log10(low) - 1e-6), last = (int)floor(log10(high) + 1e-6);
    for (int power = last; power >= first; power -= (last - first) / wanted + 1) {
        ticks.values[ticks.count] = pow(10, power);
        write_power(ticks.labels[ticks.count++], sizeof *ticks.labels, power);
    }
    return ticks;
}

/* The steps 1, 2, 5, 10, 20 ... have indices 0, 1, 2, 3, 4 ... */
static int power_of(int index) { return (int)floor(index / 3.0); }

static double step_of(int index) {
    static const double DIGITS[] = {1, 2, 5};
    return DIGITS[index - 3 * power_of(index)] * pow(10, power_of(index));
}

static double first_multiple(double low, double step) { return ceil(low / step - 1e-6); }

static double count_multiples(double low, double high, double step) {
    return floor(high / step + 1e-6) - first_multiple(low, step) + 1;
}

/* For a log scale that has few powers of ten, and where even steps would crowd at its top. */
static Ticks choose_digits(double low, double high) {
    Ticks ticks = {0};
    for (int index = 3 * (int)floor(log10(low)); step_of(index) <= high * (1 + 1e-6); index++) {
        if (step_of(index) < low * (1 - 1e-6)) continue;
        char label[64];
        ticks_format_number(ticks.values[ticks.count] = step_of(index), false, label);
        snprintf(ticks.labels[ticks.count++], sizeof *ticks.labels, "%.31s", label);
    }
    return ticks;
}

Ticks ticks_choose(double low, double high, bool log, int wanted) {
    Ticks ticks = {0};
    double span = high - low, largest = fmax(fabs(low), fabs(high));
    wanted = wanted < 2 ? 2 : wanted > TICKS_MAX ? TICKS_MAX : wanted;
    if (log && high >= 9.9 * low && low >= 1e-3 && high < 1e5 && wanted >= 6 &&
        choose_powers(low, high, TICKS_MAX).count < 3)
        return choose_digits(low, high);
    if (log && high >= 99 * low) return choose_powers(low, high, wanted);
    if (!(span > 1e-300 && span > 1e-13 * largest && largest < 1e300)) return ticks;

    int index = 3 * (int)floor(log10(span / TICKS_MAX));
    while (count_multiples(low, high, step_of(index)) > wanted &&
           count_multiples(low, high, step_of(index + 1)) >= 2)
        index++;
    double step = step_of(index);
    if (largest > 2000 * step) {
        double coarse = pow(10, ceil(log10(span)));
        ticks.offset = coarse * floor(low / coarse);
        largest = high - ticks.offset;
    }
    if (largest >= 2e4 || power_of(index) < -3 || largest < 0.01)
        ticks.exponent = 3 * (int)floor(log10(largest) / 3);
    int decimals = ticks.exponent > power_of(index) ? ticks.exponent - power_of(index) : 0;
    for (; ticks.count < count_multiples(low, high, step); ticks.count++) {
        double value = ticks.values[ticks.count] = (first_multiple(low, step) + ticks.count) * step;
        double shown = round((value - ticks.offset) / step) * step / pow(10, ticks.exponent);
        snprintf(ticks.labels[ticks.count], sizeof *ticks.labels, "%s%.*f", shown < 0 ? "−" : "",
                 decimals, fabs(shown));
    }
    return ticks;
}

void ticks_caption(const Ticks *ticks, const char *name, const char *units,
                   char out[TICKS_MAX_CAPTION]) {
    char offset[40] = "", power[32] = "";
    bool has_units = units && *units;
    if (ticks->offset)
        snprintf(offset, sizeof offset, " %s %.14g", ticks->offset > 0 ? "−" : "+",
                 fabs(ticks->offset));
    if (ticks->exponent) write_power(power, sizeof power, ticks->exponent);
    if (!has_units && !*power) snprintf(out, TICKS_MAX_CAPTION, "%.140s%s", name, offset);
    else
        snprintf(out, TICKS_MAX_CAPTION, "%.140s%s (%s%s%s%.90s)", name, offset,
                 has_units ? "" : "×", power, has_units && *power ? " " : "",
                 has_units ? units : "");
}

void ticks_format_value(const Ticks *ticks, double value, char out[64]) {
    char power[32] = "";
    if (ticks->offset) { /* enough digits to show the difference from it */
        snprintf(out, 64, "%.*g",
                 3 + (int)fmin(12, log10(fabs(ticks->offset /
                                              (ticks->values[ticks->count - 1] - ticks->offset)))),
                 value);
        return;
    }
    if (ticks->exponent && value) write_power(power, sizeof power, ticks->exponent);
    value /= pow(10, ticks->exponent);
    snprintf(out, 64, fabs(value) < 1e3 ? "%.4g%s%s" : "%.6g%s%s", value, *power ? "×" : "", power);
}

bool ticks_need_power(double value) { return value && (fabs(value) < 1e-3 || fabs(value) >= 1e5); }

void ticks_format_number(double value, bool with_power, char out[64]) {
    char power[32] = "";
    double size = fabs(value);
    int exponent = size && with_power ? (int)floor(log10(size) + 1e-9) : 0;
    if (exponent) write_power(power, sizeof power, exponent);
    size /= pow(10, exponent);
    if (exponent && fabs(size - 1) < 1e-9) snprintf(out, 64, "%s%s", value < 0 ? "−" : "", power);
    else snprintf(out, 64, "%s%.9g%s%s", value < 0 ? "−" : "", size, exponent ? "×" : "", power);
}
