/* series.c: looks a series up, and bounds it over a span of time. */
#include "io/input/series.h"

#include <math.h>
#include <stdlib.h>

void series_free(Series *series) {
    free(series->time);
    free(series->value);
    *series = (Series){0};
}

size_t series_row_index(const Series *series, int64_t row) {
    int64_t count = (int64_t)series->count;
    return (size_t)((row % count + count) % count);
}

double series_row_time(const Series *series, int64_t row) {
    size_t index = series_row_index(series, row);
    int64_t periods = (row - (int64_t)index) / (int64_t)series->count;
    return series->time[index] + (double)periods * series->period;
}

int64_t series_find_row(const Series *series, double t) {
    /* Where the value jumps, 3 * 0.7 must not fall short of a row at 2.1. */
    if (series->between == SERIES_HOLD || series->period) t += 0x1p-51 * fabs(t);
    int64_t count = (int64_t)series->count, low = 0, high = count - 1;
    if (series->period) {
        double most = 0x1p62 / (double)count;
        double periods = fmin(fmax(floor((t - series->time[0]) / series->period), -most), most);
        /* The quotient rounds, so the periods on both sides are searched too. */
        low = ((int64_t)periods - 1) * count;
        high = low + 3 * count;
    }
    while (low < high) {
        int64_t middle = high - (high - low) / 2;
        if (series_row_time(series, middle) <= t) low = middle;
        else high = middle - 1;
    }
    return low;
}

static double row_value(const Series *series, int64_t row) {
    return series->value[series_row_index(series, row)];
}

static bool crosses_north(const Series *series, double from, double to) {
    return series->between == SERIES_ANGLE && fabs(to - from) > series->turn / 2;
}

/* The value at t, between a row and the next. */
static double interpolate(const Series *series, int64_t row, double t) {
    double from = row_value(series, row), begin = series_row_time(series, row);
    bool is_last = !series->period && row + 1 == (int64_t)series->count;
    if (series->between == SERIES_HOLD || is_last || t <= begin) return from;
    double to = row_value(series, row + 1);
    double weight = fmin((t - begin) / (series_row_time(series, row + 1) - begin), 1);
    if (!crosses_north(series, from, to)) return from + (to - from) * weight;
    /* The result is from 0 to 360, or from -180 to 180, as the rows are. */
    double turn = series->turn, lowest = from < 0 || to < 0 ? -turn / 2 : 0;
    double angle = from + remainder(to - from, turn) * weight;
    return angle - turn * floor((angle - lowest) / turn);
}

double series_at(const Series *series, double t) {
    return interpolate(series, series_find_row(series, t), t);
}

static void extend(SeriesRange *range, const Series *series, double from, double to) {
    bool wraps = crosses_north(series, from, to);
    range->low = fmin(range->low, fmin(to, wraps ? -series->turn / 2 : to));
    range->high = fmax(range->high, fmax(to, wraps ? series->turn : to));
    range->is_smooth &= !wraps;
}

SeriesRange series_range(const Series *series, double begin, double end) {
    int64_t first = series_find_row(series, begin), last = series_find_row(series, end);
    double value = interpolate(series, first, begin);
    double earliest = series_row_time(series, first);
    SeriesRange range = {value, value, earliest <= begin || earliest >= end};
    for (int64_t row = first + 1; row <= last && row <= first + 1 + (int64_t)series->count; row++) {
        double next = row_value(series, row), time = series_row_time(series, row);
        bool jumps = series->between == SERIES_HOLD || time <= series_row_time(series, row - 1);
        range.is_smooth &= time >= end && !jumps;
        extend(&range, series, value, next);
        value = next;
    }
    extend(&range, series, value, interpolate(series, last, end));
    return range;
}
