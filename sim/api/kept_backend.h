/* kept_backend.h: a back end and its compiled kernels, reused from one run to the next: by a handle
   that is reset, and by a sweep's worker. */
#pragma once

#include "sim/api/borrowed_arrays.h"

/* A zeroed KeptBackend is closed. */
typedef struct {
    Backend *backend;
    KernelTable kernel_table;
    Precision precision;
    BorrowedArrays *borrowed; /* NULL until an array is borrowed; then it closes the back end */
} KeptBackend;

/* Opens a back end for the model, unless the current one suits it. The other arguments are as for
   device_open. */
bool kept_backend_prepare(KeptBackend *kept, const Model *model, const Options *options,
                          bool ignores_length, Diag *diag);

/* Call once a run has released its arenas. Closes a back end that has failed. */
void kept_backend_reset(KeptBackend *kept);
void kept_backend_close(KeptBackend *kept);
