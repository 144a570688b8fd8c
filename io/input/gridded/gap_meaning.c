/* gap_meaning.c: the units decide where they can. Rasters seldom state any, so otherwise the
   pattern does: emitters are few, and lie apart or along lines. */
#include "io/input/gridded/gap_meaning.h"

#include "io/input/variable/block.h"
#include "io/util/minmax.h"

#include <math.h>
#include <stdlib.h>

/* A large file is sampled in WINDOWS x WINDOWS squares. */
enum { WINDOWS = 4, WINDOW_SIDE = 512 };

typedef struct {
    size_t points, values, values_beside_gaps;
} GapPattern;

static void count_block(GapPattern *pattern, const ValueBlock *block) {
    size_t width = index_box_length(&block->box, 0), height = index_box_length(&block->box, 1);
    const double *at = block->values;
    pattern->points += width * height;
    for (size_t j = 0; j < height; j++) {
        for (size_t i = 0; i < width; i++, at++) {
            if (isnan(*at)) continue;
            pattern->values++;
            pattern->values_beside_gaps +=
                (i > 0 && isnan(at[-1])) || (i + 1 < width && isnan(at[1])) ||
                (j > 0 && isnan(*(at - width))) || (j + 1 < height && isnan(at[width]));
        }
    }
}

/* Of the first time and level. */
static bool sample_pattern(GapPattern *pattern, SourceFile *source, Diag *diag) {
    ptrdiff_t lengths[2], counts[2];
    for (int axis = 0; axis < 2; axis++) {
        lengths[axis] = (ptrdiff_t)source_file_length(source, axis);
        counts[axis] = MIN_OF((lengths[axis] - 1) / WINDOW_SIDE + 1, WINDOWS);
    }
    ValueBlock block = {0};
    bool ok = true;
    for (ptrdiff_t window = 0; ok && window < counts[0] * counts[1]; window++) {
        IndexBox box = {.end = {0, 0, 1}};
        for (int axis = 0; axis < 2; axis++) {
            ptrdiff_t part = axis ? window / counts[0] : window % counts[0];
            box.begin[axis] = part * lengths[axis] / counts[axis];
            box.end[axis] =
                MIN_OF((part + 1) * lengths[axis] / counts[axis], box.begin[axis] + WINDOW_SIDE);
        }
        if ((ok = block_read(&block, source, 0, box, diag))) count_block(pattern, &block);
    }
    free(block.values);
    return ok;
}

static bool is_intensive(const char *units) {
    static const char *const INTENSIVE[] = {"K", "m", "m s-1"};
    for (size_t i = 0; *units && i < COUNT_OF(INTENSIVE); i++)
        if (units_convert(&(Conversion){0}, units, INTENSIVE[i], &(Diag){0})) return true;
    return false;
}

bool gap_meaning_is_empty(bool *out, SourceFile *source, const char *units, Diag *diag) {
    *out = units_are_per_area(units);
    if (*out || is_intensive(units)) return true;
    GapPattern pattern = {0};
    if (!sample_pattern(&pattern, source, diag)) return false;
    *out = 4 * pattern.values < pattern.points && 2 * pattern.values_beside_gaps >= pattern.values;
    return true;
}
