/* interpolate.c: interpolates along y and z first, so that cells between the same two points share
   that work. */
#include "io/input/gridded/interpolate.h"

void column_run_locate(ColumnRun *run, const MapPlacement *placement, int first, int count, int j) {
    run->count = count;
    for (int n = 0; n < count; n++) {
        if (placement->locator.is_aligned) {
            run->x[n] = &placement->aligned[0].cells[first + n];
            run->y[n] = &placement->aligned[1].cells[j];
        } else {
            placement_footprint(&run->footprints[n], placement, first + n, j);
            run->x[n] = &run->footprints[n].taps[0];
            run->y[n] = &run->footprints[n].taps[1];
        }
    }
}

typedef struct {
    double value;
    uint64_t hash;
} Interpolated;

static inline Interpolated point_at(const double *point) {
    return (Interpolated){*point, hash_fold(0, *point)};
}

/* Exact between equal values, so a uniform map stays uniform. */
static inline Interpolated between(Interpolated low, Interpolated high, const FileTaps *taps) {
    if (taps->count == 1) return (Interpolated){low.value, low.hash + taps_place_key(taps)};
    return (Interpolated){low.value + taps->weights[1] * (high.value - low.value),
                          (low.hash << 23 | low.hash >> 41) * 3 + high.hash + taps_place_key(taps)};
}

static inline Interpolated on_level(const ValueBlock *block, ptrdiff_t i, const FileTaps *y,
                                    ptrdiff_t k) {
    return between(point_at(block_at(block, i, y->first, k)),
                   point_at(block_at(block, i, y->first + y->count - 1, k)), y);
}

static inline Interpolated across(const ValueBlock *block, ptrdiff_t i, const FileTaps *y,
                                  const FileTaps *z) {
    Interpolated low = on_level(block, i, y, z->first);
    return between(low, z->count == 1 ? low : on_level(block, i, y, z->first + 1), z);
}

void column_run_interpolate(const ColumnRun *run, const ValueBlock *block, const FileTaps *z,
                            double *values, uint64_t *hashes) {
    const FileTaps *last_x = NULL, *last_y = NULL;
    Interpolated low = {0}, high = {0};
    for (int n = 0; n < run->count; n++) {
        const FileTaps *x = run->x[n], *y = run->y[n];
        values[n] = NAN;
        if (!x->count || !y->count || !z->count) continue;
        if (!last_x || y != last_y || x->first != last_x->first || x->count != last_x->count) {
            low = across(block, x->first, y, z);
            high = x->count == 1 ? low : across(block, x->first + 1, y, z);
            last_x = x;
            last_y = y;
        }
        Interpolated cell = between(low, high, x);
        values[n] = cell.value;
        hashes[n] = hashes[n] * 5 + cell.hash;
    }
}
