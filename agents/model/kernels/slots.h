/* slots.h: writes the entries of agents or cells by index, and makes ids, claims and counts. */
#pragma once

#include "solvers/compiler/kernels/access.h"
#include "solvers/compiler/kernels/atomic.h"
#include "solvers/compiler/math/mix_bits.h"

/* An agent whose check failed keeps its columns, so that the host can report it. A negative slot
   means no store. */
KERNEL_FN void slot_store(const Item *at, void *column, i64 slot, real value) {
    if (at->failed == NO_CHECK && slot >= 0) ((real *)column)[slot] = value;
}

KERNEL_FN void slot_store_wide(const Item *at, void *column, i64 slot, double value) {
    if (at->failed == NO_CHECK && slot >= 0) ((double *)column)[slot] = value;
}

KERNEL_FN void remove_agent(const Item *at, void *ids, int removed) {
    if (removed || at->failed != NO_CHECK) ((i64 *)ids)[at->index] = ~at->id;
}

/* A hash of the spawn or arrive key, the parent's id, the step, and the child's number among its
   siblings. Never 0. */
KERNEL_FN double child_id(const Item *at, double key, double parent, double number) {
    u64 id = mix_bits(mix_bits(mix_bits(mix_bits((u64)key) + bits_f64(parent)) + at->step) +
                      (u64)number) >>
             1;
    return from_bits_f64(id ? id : 1);
}

/* Advances an inner loop through first, first + stride, ... below `count`. */
KERNEL_FN void range_next(Item *at, double first, double stride, double count) {
    double next =
        at->loop.state == LOOP_LOAD_BATCH ? first - stride : (double)at->loop.other + stride;
    at->loop.state = next < count ? LOOP_ITERATE : LOOP_END_BATCH;
    at->loop.other = (i64)next;
}

/* A priority is a whole number from 1, and the highest claim wins. Priority 0 claims nothing. */
KERNEL_FN void claim(void *claims, i64 index, double priority) {
    if (priority > 0 && atomic_load_relaxed((u64 *)claims + index) < (u64)priority)
        atomic_max((u64 *)claims + index, (u64)priority);
}

KERNEL_FN void counter_add(void *counters, int which, double amount) {
    if (amount > 0) atomic_add_aggregated((u64 *)counters + which, (i64)amount);
}

/* Each caller gets a different number, from 0, in no fixed order; or -1 unless it `wants` one. */
KERNEL_FN i64 counter_fetch_add(void *counters, int which, int wants) {
    return wants ? (i64)atomic_add((u64 *)counters + which, 1) : -1;
}

/* Adds a slot to a list, unless it is negative or the list is long enough. */
KERNEL_FN void list_slot(Item *at, void *list, u64 *length, i64 slot, i64 enough) {
    at->finished = atomic_load_relaxed(length) >= (u64)enough;
    if (slot >= 0 && !at->finished) ((double *)list)[atomic_add(length, 1)] = (double)slot;
}
