/* halo.c: turns a stage's footprint into the transfers of a halo exchange. */
#include "solvers/runtime/parallel/halo.h"

#include <stdlib.h>

bool halo_open(Halo *out, Plan *plan, Backend *backend, KernelTable *kernel_table, Diag *diag) {
    *out = (Halo){.cell_routes = calloc((size_t)plan->decomposition.halo + 1, sizeof(Route))};
    return exchange_open(&out->exchange, plan, backend, kernel_table, diag) &&
           (out->cell_routes || diag_no_memory(diag));
}

void halo_free(Halo *halo) {
    Backend *backend = halo->exchange.backend;
    for (int depth = 0; halo->cell_routes && depth <= halo->exchange.plan->decomposition.halo;
         depth++)
        route_free(&halo->cell_routes[depth], backend);
    for (size_t i = 0; i < halo->ghost_routes.count; i++) {
        route_free(halo->ghost_routes.at[i], backend);
        free(halo->ghost_routes.at[i]);
    }
    route_free(&halo->migration, backend);
    free(halo->cell_routes);
    free(halo->ghost_routes.at);
    exchange_free(&halo->exchange);
    *halo = (Halo){0};
}

/* The cells of `owner` that lie within `depth` of the slab of `reader`. */
static bool list_cells(Route *route, const Plan *plan, int owner, int reader, int depth,
                       IndexRange *out) {
    const Decomposition *decomposition = &plan->decomposition;
    const Shape *shape = &plan->shape;
    Slab owned = decomposition_slab(decomposition, shape, owner),
         reading = decomposition_slab(decomposition, shape, reader);
    *out = (IndexRange){.first = route->indices.count};
    for (int cell = owned.first; cell < owned.end; cell++)
        if (decomposition_distance(decomposition, shape, reading, cell) <= depth &&
            !LIST_PUSH(route->indices, local_cell(shape, decomposition->axis, cell)))
            return false;
    out->count = route->indices.count - out->first;
    return true;
}

/* NULL on failure. */
static const Route *halo_route(Halo *halo, int depth, Diag *diag) {
    const Plan *plan = halo->exchange.plan;
    const Ranks *ranks = plan->decomposition.ranks;
    Route *route = &halo->cell_routes[depth];
    if (route->pinned.at) return route;
    for (int peer = 0; peer < ranks->count; peer++) {
        PeerIndices entry = {.peer = peer};
        if (peer == ranks->rank) continue;
        if (!list_cells(route, plan, ranks->rank, peer, depth, &entry.owned) ||
            !list_cells(route, plan, peer, ranks->rank, depth, &entry.copies) ||
            (entry.owned.count && !LIST_PUSH(route->peers, entry))) {
            diag_no_memory(diag);
            return NULL;
        }
    }
    return route_commit(route, halo->exchange.backend, diag) ? route : NULL;
}

static ArrayTransfer column_transfer(const Array *column, ExchangeOp op) {
    return (ArrayTransfer){column, column->domain->ghosts.route, op, column->count, 1};
}

/* Its route is NULL on failure. */
static ArrayTransfer transfer_of(Halo *halo, const ArrayAccess *access, ExchangeOp op, Diag *diag) {
    const Plan *plan = halo->exchange.plan;
    return access->array->domain
               ? column_transfer(access->array, op)
               : (ArrayTransfer){access->array, halo_route(halo, access->depth, diag), op,
                                 plan->shape.cells[plan->decomposition.axis], access->inner};
}

static bool queue_transfer(Halo *halo, const ArrayAccess *access, ExchangeOp op, Diag *diag) {
    const ArrayTransfer transfer = transfer_of(halo, access, op, diag);
    return transfer.route &&
           (LIST_PUSH(halo->exchange.transfers, transfer) || diag_no_memory(diag));
}

/* Copies that are reduced into their owners must not hold an earlier result. A stage over the cells
   clears only the owned ones. */
static bool zero_copies(Halo *halo, const ArrayAccess *access, Diag *diag) {
    if (access->kind != ACCESS_ADD && (access->kind != ACCESS_MAX || access->array->domain))
        return true;
    const ArrayTransfer transfer = transfer_of(halo, access, EXCHANGE_ZERO, diag);
    if (transfer.route) exchange_zero_copies(&halo->exchange, transfer);
    return transfer.route != NULL;
}

static bool writes(const Stage *stage, const Array *array) {
    for (size_t i = 0; stage && i < stage->footprint.count; i++)
        if (stage->footprint.at[i].array == array && stage->footprint.at[i].kind == ACCESS_WRITE)
            return true;
    return false;
}

int halo_stencil_radius(const Stage *producer, const Stage *stage) {
    int radius = 0;
    for (size_t i = 0; i < stage->footprint.count; i++) {
        const ArrayAccess *access = &stage->footprint.at[i];
        if (access->kind == ACCESS_READ && writes(producer, access->array))
            radius = max_int(radius, access->depth);
    }
    return radius;
}

int halo_temporal_depth(const Stage *stage, int levels) {
    return (levels - 1) * halo_stencil_radius(stage, stage);
}

/* Queues the arrays that a stage reads and whose halos are out of date. What a fused `producer`
   stores never reaches the array, so it is skipped. The stage is computed `overlap` cells into the
   halo. */
static bool queue_reads(Halo *halo, const Stage *stage, const Stage *producer, int overlap,
                        int *depth, Diag *diag) {
    for (size_t i = 0; i < stage->footprint.count; i++) {
        ArrayAccess access = stage->footprint.at[i];
        access.depth = min_int(access.depth + overlap, halo->exchange.plan->decomposition.halo);
        if (!zero_copies(halo, &access, diag)) return false;
        if (access.kind != ACCESS_READ || access.array->valid_halo_depth >= access.depth ||
            writes(producer, access.array))
            continue;
        if (!queue_transfer(halo, &access, EXCHANGE_UNPACK, diag)) return false;
        access.array->valid_halo_depth = access.depth;
        *depth = max_int(*depth, access.depth);
    }
    return true;
}

bool halo_begin_update(Halo *halo, const Stage *producer, const Stage *stage, int *depth,
                       Diag *diag) {
    *depth = 0;
    return (!producer ||
            queue_reads(halo, producer, NULL, halo_stencil_radius(producer, stage), depth, diag)) &&
           queue_reads(halo, stage, producer, 0, depth, diag) &&
           (!*depth || exchange_begin(&halo->exchange, diag));
}

bool halo_update(Halo *halo, const Stage *stage, int overlap, Diag *diag) {
    int depth = 0;
    return queue_reads(halo, stage, NULL, overlap, &depth, diag) &&
           (!depth || exchange_run(&halo->exchange, diag));
}

bool halo_reverse_update(Halo *halo, const Stage *stage, Diag *diag) {
    Exchange *exchange = &halo->exchange;
    for (size_t i = 0; i < stage->footprint.count; i++) {
        const ArrayAccess *access = &stage->footprint.at[i];
        if (access->kind == ACCESS_WRITE) access->array->valid_halo_depth = 0;
        if (access->kind > ACCESS_WRITE &&
            !queue_transfer(halo, access,
                            access->kind == ACCESS_ADD ? EXCHANGE_UNPACK_ADD : EXCHANGE_UNPACK_MAX,
                            diag))
            return false;
    }
    return !exchange->transfers.count || exchange_run(exchange, diag);
}
