/* snapshots.c: keeps one copy for each array that has been borrowed for writing. The kernel is not
   a stage of the plan, so that other runs need no memory for the copies. */
#include "sim/api/snapshots.h"

#include "sim/steer/kernels/changed_values.h"
#include "solvers/runtime/memory/arena.h"

#include <stdlib.h>

typedef struct {
    const Array *values, *carries; /* `carries` may be NULL */
} CarriedArray;

void snapshots_free(Snapshots *snapshots) {
    free(snapshots->list.at);
    *snapshots = (Snapshots){0};
}

static CarriedArray find_arrays(const Model *model, const Target *target) {
    if (target->kind == TARGET_CELL_ARRAY) {
        const CellArray *cell_array = model->builder.cell_arrays.at[target->index];
        return (CarriedArray){cell_array->array, cell_array->field->carry};
    }
    const AgentColumn *columns = model->kinds.at[target->index]->columns,
                      *column = &columns[target->column];
    return (CarriedArray){column->array, column->carry ? columns[column->carry].array : NULL};
}

void snapshots_expire(Snapshots *snapshots) {
    for (size_t i = 0; i < snapshots->list.count; i++) snapshots->list.at[i].is_current = false;
}

static void expire(Snapshots *snapshots, const CommandServer *server) {
    const int64_t step = server->simulation->counters.step;
    if (snapshots->step == step && snapshots->lamport_time == server->lamport_time) return;
    snapshots_expire(snapshots);
    snapshots->step = step;
    snapshots->lamport_time = server->lamport_time;
}

/* NULL if memory runs out. */
static Snapshot *find_snapshot(Snapshots *snapshots, const Target *target) {
    for (size_t i = 0; i < snapshots->list.count; i++) {
        const Target *other = &snapshots->list.at[i].target;
        if (other->kind == target->kind && other->index == target->index &&
            other->column == target->column)
            return &snapshots->list.at[i];
    }
    if (!LIST_PUSH(snapshots->list, (Snapshot){.target = *target})) return NULL;
    return &snapshots->list.at[snapshots->list.count - 1];
}

static bool reserve(Snapshot *snapshot, Backend *backend, size_t bytes, Diag *diag) {
    if (bytes <= snapshot->bytes) return true;
    if (snapshot->bytes) backend->table->release(backend, snapshot->copy);
    snapshot->bytes = 0;
    if (!backend->table->allocate(backend, bytes, &snapshot->copy, diag)) return false;
    snapshot->bytes = bytes;
    return true;
}

bool snapshots_take(Snapshots *snapshots, const CommandServer *server, const Target *target,
                    Diag *diag) {
    const Model *model = server->simulation->model;
    Backend *backend = server->simulation->backend;
    CarriedArray arrays = find_arrays(model, target);
    if (!arrays.carries || !arrays.values->count) return true;
    expire(snapshots, server);
    Snapshot *snapshot = find_snapshot(snapshots, target);
    if (!snapshot) return diag_no_memory(diag);
    if (snapshot->is_current) return true;
    if (!reserve(snapshot, backend, array_bytes(arrays.values), diag)) return false;
    backend->table->copy(backend, snapshot->copy,
                         array_address(&model->builder.plan, arrays.values),
                         array_bytes(arrays.values));
    snapshot->is_current = true;
    return backend_wait(backend, diag);
}

static bool compare(Snapshots *snapshots, const Snapshot *snapshot, Simulation *simulation,
                    Diag *diag) {
    const Plan *plan = &simulation->model->builder.plan;
    Backend *backend = simulation->backend;
    CarriedArray arrays = find_arrays(simulation->model, &snapshot->target);
    if (!arrays.carries) return true;
    ChangedValuesArgs args = {
        arrays.values->count, (const float *)array_address(plan, arrays.values),
        (float *)snapshot->copy, (float *)array_address(plan, arrays.carries)};
    if (backend->dialect != DIALECT_CUDA) {
        clear_changed_carries(&args, 0, 1);
        return true;
    }
    if (!snapshots->kernel)
        snapshots->kernel =
            simulation_compile(simulation, "sim/steer/kernels/changed_values.h", diag);
    if (!snapshots->kernel) return false;
    int64_t blocks = backend_blocks_for(backend, args.count, CHANGED_VALUES_THREADS, 1);
    backend->table->launch(backend, snapshots->kernel,
                           &(Launch){blocks, CHANGED_VALUES_THREADS, .arguments = &args,
                                     .argument_bytes = sizeof args});
    return true;
}

bool snapshots_compare(Snapshots *snapshots, const CommandServer *server, Diag *diag) {
    expire(snapshots, server);
    for (size_t i = 0; i < snapshots->list.count; i++)
        if (snapshots->list.at[i].is_current &&
            !compare(snapshots, &snapshots->list.at[i], server->simulation, diag))
            return false;
    return true;
}
