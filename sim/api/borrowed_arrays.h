/* borrowed_arrays.h: reference counting for the arrays that waft_borrow exposes without a copy.

   An arena that the model no longer needs stays allocated until its arrays are released, and the
   back end stays open until all arrays are. A release, on any thread, only decrements counts; the
   model's thread frees the memory, or the last release does once the handle is destroyed. */
#pragma once

#include "sim/steer/command_server.h"

typedef struct BorrowedArrays BorrowedArrays;

/* Borrowers of the same memory, name and access share one WaftArray. */
struct WaftArray {
    void *data;
    size_t count;
    WaftType type;
    int device;
    const char *arena;
    Target target;
    bool writable;
    bool is_position;
    char name[COMMAND_MAX_TEXT + 1];

    /* Private to borrowed_arrays.c. */
    BorrowedArrays *owner;
    WaftArray *next;
    _Atomic(int64_t) borrowers;
    bool orphaned; /* the model no longer uses its arena */
};

/* On success, *out becomes responsible for closing the back end. */
bool borrowed_arrays_open(BorrowedArrays **out, Backend *backend, Diag *diag);

/* Call after the model has released its arenas. Accepts NULL. */
void borrowed_arrays_close(BorrowedArrays *borrowed);

/* The same, if another model is to run on the back end. Arrays that are still borrowed keep the
   old model's last state. */
void borrowed_arrays_end_run(BorrowedArrays *borrowed);

/* Returns in *out a counted reference to the array that `wanted` describes. */
bool borrowed_arrays_acquire(BorrowedArrays *borrowed, const CommandServer *server,
                             const WaftArray *wanted, WaftArray **out, Diag *diag);
void borrowed_arrays_release(WaftArray *array);

/* Call before the model computes again: waits for the borrowers' device work, then validates and
   logs their writes. Can be retried after a refusal. `borrowed` may be NULL. */
bool borrowed_arrays_sync(BorrowedArrays *borrowed, CommandServer *server, Diag *diag);
