/* block.c: reads hyperslabs, whatever the order of the file's dimensions. */
#include "io/input/variable/block.h"

#include "io/util/minmax.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Reads the part of the block from index `first` along x, which is `wrapped` in the file. */
static bool read_part(ValueBlock *block, SourceFile *source, size_t time_index, ptrdiff_t first,
                      size_t wrapped, size_t width, Diag *diag) {
    const ArchiveArray *array = source->variable.array;
    const IndexBox *box = &block->box;
    size_t start[ARRAY_MAX_RANK], count[ARRAY_MAX_RANK], strides[3] = {0}, size = 1;
    memcpy(start, source->fixed, sizeof start);
    for (int d = array->rank - 1; d >= 0; size *= count[d--]) {
        count[d] = 1;
        if (d == source->along[ROLE_TIME]) start[d] = time_index;
        for (int axis = 0; axis < 3; axis++) {
            if (d != source->along[axis]) continue;
            start[d] = axis ? (size_t)box->begin[axis] : wrapped;
            count[d] = axis ? index_box_length(box, axis) : width;
            strides[axis] = size;
        }
    }
    double *stored = malloc(size * sizeof *stored);
    bool ok = stored ? archive_read(&source->archive, array, start, count, stored, diag)
                     : diag_no_memory(diag);
    for (size_t k = 0; ok && k < index_box_length(box, 2); k++) {
        for (size_t j = 0; j < index_box_length(box, 1); j++) {
            const double *from = stored + k * strides[2] + j * strides[1];
            double *to =
                block_at(block, first, box->begin[1] + (ptrdiff_t)j, box->begin[2] + (ptrdiff_t)k);
            for (size_t i = 0; i < width; i++) {
                to[i] = packing_unpack(&source->packing, from[i * strides[0]]) *
                            source->conversion.scale +
                        source->conversion.offset;
                block->has_gaps |= isnan(to[i]) != 0;
            }
        }
    }
    free(stored);
    return ok;
}

/* With `is_after`, each face reads the cell after it. */
static bool apply_mask(ValueBlock *block, const SourceFile *source, bool is_after, Diag *diag) {
    SourceFile view;
    ValueBlock mask = {0};
    IndexBox plane = block->box;
    plane.end[2] = plane.begin[2] + 1;
    for (int axis = 0; is_after && axis < 2; axis++) {
        plane.begin[axis] += source->layout.is_staggered[axis];
        plane.end[axis] += source->layout.is_staggered[axis];
    }
    bool ok = source_file_view(&view, source, source->layout.mask, diag) &&
              block_read(&mask, &view, 0, plane, diag);
    size_t size = index_box_size(&block->box), layer = index_box_size(&plane);
    for (size_t i = 0; ok && i < layer; i++) {
        if (mask.values[i] >= 0.5) continue;
        for (size_t item = i; item < size; item += layer) block->values[item] = NAN;
        block->has_gaps = true;
    }
    free(mask.values);
    return ok;
}

bool block_read(ValueBlock *block, SourceFile *source, size_t time_index, IndexBox box,
                Diag *diag) {
    free(block->values);
    *block = (ValueBlock){box, malloc((index_box_size(&box) + 1) * sizeof *block->values), false};
    if (!block->values) return diag_no_memory(diag);
    if (index_box_size(&box) == 0) return true;
    ptrdiff_t length = (ptrdiff_t)source_file_length(source, ROLE_X);
    for (ptrdiff_t first = box.begin[0], width = 0; first < box.end[0]; first += width) {
        ptrdiff_t wrapped = (first % length + length + (ptrdiff_t)source->first_column) % length;
        width = MIN_OF(box.end[0] - first, length - wrapped);
        if (!read_part(block, source, time_index, first, (size_t)wrapped, (size_t)width, diag))
            return false;
    }
    const Layout *layout = &source->layout;
    return (!layout->mask || apply_mask(block, source, false, diag)) &&
           (!layout->is_mask_centred || apply_mask(block, source, true, diag));
}
