/* percentile.h: keeps the largest samples of one point, so that the sample of a given rank from the
   top is always at hand. The rank may grow by one with each sample.

   The `rank` largest are a min-heap at the front of the point's entries. The other samples that are
   kept are a min-max heap (Atkinson, Sack, Santoro and Strothotte 1986), from the back. A sample
   costs a time that is logarithmic in the number kept. */
#pragma once

#include "solvers/compiler/kernels/item.h"

KERNEL_FN void swap_samples(real *a, real *b) {
    const real first = *a;
    *a = *b;
    *b = first;
}

KERNEL_FN void min_heap_push(real *heap, i64 size, real sample) {
    heap[size] = sample;
    for (i64 i = size; i && heap[i] < heap[(i - 1) / 2]; i = (i - 1) / 2)
        swap_samples(heap + i, heap + (i - 1) / 2);
}

KERNEL_FN void min_heap_sift_down(real *heap, i64 size) {
    for (i64 i = 0, child = 1; child < size; i = child, child = 2 * i + 1) {
        child += child + 1 < size && heap[child + 1] < heap[child];
        if (heap[i] <= heap[child]) return;
        swap_samples(heap + i, heap + child);
    }
}

/* In a min-max heap, entry i is at heap[-i], from i = 1 on. `sign` is 1 on the levels that hold the
   least of their subtrees, such as the root's, and -1 on those that hold the greatest. */
KERNEL_FN int comes_first(real a, real b, int sign) { return sign > 0 ? a < b : b < a; }

KERNEL_FN void min_max_heap_push(real *heap, i64 size, real sample) {
    i64 i = size + 1;
    int sign = 1;
    for (i64 above = i / 2; above; above /= 2) sign = -sign;
    heap[-i] = sample;
    if (i > 1 && comes_first(sample, heap[-(i / 2)], -sign)) {
        swap_samples(heap - i, heap - i / 2);
        i /= 2;
        sign = -sign;
    }
    for (; i > 3 && comes_first(sample, heap[-(i / 4)], sign); i /= 4)
        swap_samples(heap - i, heap - i / 4);
}

KERNEL_FN void min_max_heap_sift_down(real *heap, i64 size, i64 i, int sign) {
    while (2 * i <= size) {
        i64 first = 2 * i; /* among the children and grandchildren */
        for (i64 k = 2 * i + 1; k <= size && k < 4 * i + 4; k = k == 2 * i + 1 ? 4 * i : k + 1)
            if (comes_first(heap[-k], heap[-first], sign)) first = k;
        if (!comes_first(heap[-first], heap[-i], sign)) return;
        swap_samples(heap - first, heap - i);
        if (first < 4 * i) return;
        if (comes_first(heap[-(first / 2)], heap[-first], sign))
            swap_samples(heap - first, heap - first / 2);
        i = first;
    }
}

KERNEL_FN real min_max_heap_pop_greatest(real *heap, i64 size) {
    const i64 i = size < 3 ? size : heap[-2] < heap[-3] ? 3 : 2;
    const real greatest = heap[-i];
    heap[-i] = heap[-size];
    min_max_heap_sift_down(heap, size - 1, i, -1);
    return greatest;
}

/* `count` samples have come before this one. The first entry is then the result. It stays NaN once
   a sample was. */
KERNEL_FN void percentile_add(real *entries, i64 capacity, i64 count, i64 rank, i64 next_rank,
                              real sample) {
    real *rest = entries + capacity;
    i64 others = (count < capacity ? count : capacity) - rank;
    if (sample != sample) entries[0] = sample;
    if (sample != sample || (count && entries[0] != entries[0])) return;
    if (rank && entries[0] < sample) {
        swap_samples(entries, &sample);
        min_heap_sift_down(entries, rank);
    }
    if (count < capacity) min_max_heap_push(rest, others++, sample);
    else if (others && rest[-1] < sample) {
        rest[-1] = sample;
        min_max_heap_sift_down(rest, others, 1, 1);
    }
    if (next_rank > rank) min_heap_push(entries, rank, min_max_heap_pop_greatest(rest, others));
}
