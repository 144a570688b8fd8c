/* borrowed_arrays.c: counts references, and frees an orphaned arena with its last array. */
#include "sim/api/borrowed_arrays.h"

#include "sim/api/snapshots.h"
#include "sim/steer/edit_agents.h"

#include <stdlib.h>
#include <string.h>

struct BorrowedArrays {
    Backend *backend;
    WaftArray *first;            /* arrays in use, or released since the last sync */
    _Atomic(int64_t) references; /* one for the model, and one for each borrow */
    Snapshots snapshots;
};

static bool adopt_arena(void *adopter, const char *arena) {
    const BorrowedArrays *borrowed = adopter;
    bool in_use = false;
    for (WaftArray *array = borrowed->first; array; array = array->next)
        if (array->arena == arena) in_use = array->orphaned = true;
    return in_use;
}

bool borrowed_arrays_open(BorrowedArrays **out, Backend *backend, Diag *diag) {
    BorrowedArrays *borrowed = malloc(sizeof *borrowed);
    if (!borrowed) return diag_no_memory(diag);
    *borrowed = (BorrowedArrays){backend, .references = 1};
    backend->adopt_arena = adopt_arena;
    backend->adopter = *out = borrowed;
    return true;
}

static bool wait_for_borrowers(const BorrowedArrays *borrowed, Diag *diag) {
    const BackendTable *table = borrowed->backend->table;
    return !table->wait_device || table->wait_device(borrowed->backend, diag);
}

static void free_released(BorrowedArrays *borrowed) {
    for (WaftArray **link = &borrowed->first, *array = NULL; (array = *link);) {
        if (array->borrowers) {
            link = &array->next;
            continue;
        }
        *link = array->next;
        if (array->orphaned && !adopt_arena(borrowed, array->arena))
            borrowed->backend->table->release(borrowed->backend, array->arena);
        free(array);
    }
}

static void drop_reference(BorrowedArrays *borrowed) {
    if (--borrowed->references) return;
    (void)wait_for_borrowers(borrowed, &(Diag){0}); /* no caller is left to report an error to */
    free_released(borrowed);
    borrowed->backend->table->close(borrowed->backend);
    snapshots_free(&borrowed->snapshots);
    free(borrowed);
}

void borrowed_arrays_end_run(BorrowedArrays *borrowed) {
    if (!borrowed) return;
    if (wait_for_borrowers(borrowed, &(Diag){0})) free_released(borrowed);
    snapshots_expire(&borrowed->snapshots);
}

void borrowed_arrays_close(BorrowedArrays *borrowed) {
    borrowed_arrays_end_run(borrowed);
    if (borrowed) drop_reference(borrowed);
}

static bool is_same_array(const WaftArray *a, const WaftArray *b) {
    return a->data == b->data && a->writable == b->writable && strcmp(a->name, b->name) == 0;
}

bool borrowed_arrays_acquire(BorrowedArrays *borrowed, const CommandServer *server,
                             const WaftArray *wanted, WaftArray **out, Diag *diag) {
    if (wanted->writable && !snapshots_take(&borrowed->snapshots, server, &wanted->target, diag))
        return false;
    WaftArray *array = borrowed->first;
    while (array && !is_same_array(array, wanted)) array = array->next;
    if (!array) {
        if (!(array = malloc(sizeof *array))) return diag_no_memory(diag);
        *array = *wanted;
        array->owner = borrowed;
        array->next = borrowed->first;
        borrowed->first = array;
    }
    array->borrowers++;
    borrowed->references++;
    *out = array;
    return true;
}

void borrowed_arrays_release(WaftArray *array) {
    BorrowedArrays *borrowed = array->owner; /* the array may be freed once its count drops */
    array->borrowers--;
    drop_reference(borrowed);
}

static bool commit_writes(const BorrowedArrays *borrowed, CommandServer *server, Diag *diag) {
    Simulation *simulation = server->simulation;
    bool wrote_agents = false;
    int checked = -1; /* a kind's axes are mostly borrowed one after another */
    for (const WaftArray *array = borrowed->first; array; array = array->next) {
        if (!array->writable || array->orphaned) continue;
        if (array->is_position && array->target.index != checked) {
            checked = array->target.index;
            if (!edit_agents_check_positions(simulation, checked, diag)) return false;
        }
        if (!command_server_log_write(server, array->name, diag)) return false;
        wrote_agents |= array->target.kind == TARGET_AGENTS;
    }
    return !wrote_agents ||
           (simulation_run_routine(simulation, simulation->model->densities, diag) &&
            simulation_wait(simulation, diag));
}

bool borrowed_arrays_sync(BorrowedArrays *borrowed, CommandServer *server, Diag *diag) {
    if (!borrowed || !borrowed->first) return true;
    if (!wait_for_borrowers(borrowed, diag) ||
        !snapshots_compare(&borrowed->snapshots, server, diag))
        return false;
    bool ok = commit_writes(borrowed, server, diag);
    snapshots_renew(&borrowed->snapshots, server);
    if (ok) free_released(borrowed);
    return ok;
}
