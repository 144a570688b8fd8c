/* kept_backend.c: reopens the back end when the precision changes or the kernel table is full. */
#include "sim/api/kept_backend.h"

#include "sim/simulation/device.h"

/* Without a limit, runs whose formulas all differ would accumulate kernels indefinitely. */
enum { MAX_KERNELS = 512 };

void kept_backend_close(KeptBackend *kept) {
    kernel_table_free(&kept->kernel_table);
    if (kept->borrowed) borrowed_arrays_close(kept->borrowed);
    else if (kept->backend) kept->backend->table->close(kept->backend);
    *kept = (KeptBackend){0};
}

bool kept_backend_prepare(KeptBackend *kept, const Model *model, const Options *options,
                          bool ignores_length, Diag *diag) {
    KeptBackend next = {.precision = model->builder.plan.precision};
    if (kept->backend && kept->precision == next.precision &&
        kept->kernel_table.count < MAX_KERNELS)
        return true;
    /* Open the new back end first, since a GPU's context is destroyed with its last user. */
    if (!device_open(&next.backend, model, options, ignores_length, diag)) return false;
    kept_backend_close(kept);
    *kept = next;
    return true;
}

void kept_backend_reset(KeptBackend *kept) {
    Backend *backend = kept->backend;
    if (!backend) return;
    borrowed_arrays_end_run(kept->borrowed);
    if (backend->table->reset_graphs) backend->table->reset_graphs(backend);
    if (!backend_wait(backend, &(Diag){0})) kept_backend_close(kept);
}
