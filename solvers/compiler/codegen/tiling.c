/* tiling.c: chooses the loop and the sizes of its tiles. No size changes a bit of the result. */
#include "solvers/compiler/codegen/tiling.h"

#include "solvers/compiler/kernels/reduce.h"
#include "solvers/compiler/kernels/simd_buffer.h"
#include "solvers/compiler/loops/command_list.h"

enum {
    GPU_THREADS = 256,
    GPU_FEW_THREADS = 64, /* where items are few, or their work is uneven */
    /* Cheap items per thread, since starting a block costs as much as one item. Not for agents that
       read at their positions, which would lose their neighbours' cells from the cache. */
    GPU_LIGHT_ITEMS = 4,
    GPU_TILE_THREADS = 128, /* for 64 x 16 cells: the best of 16 shapes on an H100 */
    GPU_RESIDENT_TILES = 6,
    GPU_RESIDENT_WITH_PRELOADS = 4, /* in 3D: the best of 4, 6, 8 and 10 on an H100 */
    GPU_MAX_DEPTH = 32,             /* of a tile, in planes */
    GPU_RUN = 8,              /* 4 cells share too little work, and 16 take too many registers */
    GPU_UNROLLED_TAPS = 16,   /* those of a cubic in 2D */
    GPU_BLOCKS_AT_ONCE = 8,   /* on each multiprocessor */
    CPU_ITEMS = 1024,         /* in a block of agents */
    CPU_BYTECODE_ITEMS = 128, /* cells, each of which takes microseconds */
    CPU_RING_BYTES = 384 << 10
};

static int round_up_to_power_of_two(int n, int least, int most) {
    while (least < n && least < most) least *= 2;
    return least;
}

/* With reductions, a GPU gets fewer threads with more items each, since every thread ends with
   atomics. */
static void limit_blocks(Tiling *tiling, const Backend *backend, const Stage *stage,
                         int per_processor) {
    int64_t most =
        (int64_t)backend->processors * (stage->reductions.count ? tiling->resident : per_processor);
    most += 2 * domain_count(stage->domain) / tiling->threads / EXACT_SUM_MAX_TERMS;
    if (tiling->blocks > most) tiling->blocks = most;
}

static void count_item_blocks(Tiling *tiling, const Backend *backend, const Stage *stage) {
    int64_t items = domain_count(stage->domain), busy = (int64_t)backend->processors * GPU_THREADS;
    if (backend->dialect != DIALECT_CUDA) {
        tiling->blocks = divide_up(items, CPU_ITEMS);
        return;
    }
    bool is_many = items >= busy * GPU_BLOCKS_AT_ONCE * GPU_LIGHT_ITEMS;
    int64_t each = is_many && !tiling->reads_positions ? GPU_LIGHT_ITEMS : 1;
    bool uneven = tiling->reads_positions && stage->next.count;
    tiling->threads = items < busy || uneven ? GPU_FEW_THREADS : GPU_THREADS;
    tiling->blocks = divide_up(items, each * tiling->threads);
    limit_blocks(tiling, backend, stage, 256 * GPU_BLOCKS_AT_ONCE);
}

/* Whether the stage reads its agents' positions, other than in the body of an inner loop. */
static bool reads_positions(const Plan *plan, const Stage *stage) {
    const Array *position = stage->domain->position[0];
    return position &&
           (graph_needs(plan->graph, stage->effects.at, stage->effects.count, position->now) ||
            graph_needs(plan->graph, stage->next.at, stage->next.count, position->now));
}

static Tiling item_loop_tiling(const Plan *plan, const Backend *backend, const Stage *stage) {
    Tiling tiling = {"solvers/compiler/loops/item_loop.h",
                     {CPU_ITEMS, 1, 1},
                     1,
                     1,
                     1,
                     .max_threads = GPU_THREADS,
                     .resident = 4,
                     .starts_early = true,
                     .reads_positions = reads_positions(plan, stage)};
    count_item_blocks(&tiling, backend, stage);
    return tiling;
}

static Tiling simd_agents_tiling(const Plan *plan, const Backend *backend, const Stage *stage,
                                 const KernelBody *body) {
    Tiling tiling = item_loop_tiling(plan, backend, stage);
    tiling.loop = "solvers/compiler/loops/cpu_simd_agents.h";
    tiling.scratch_bytes = sizeof(double) * SIMD_BATCH * body->count;
    return tiling;
}

static Tiling custom_loop_tiling(const Backend *backend, const Stage *stage) {
    const CustomLoop *custom = stage->custom_loop;
    int items = backend->dialect == DIALECT_CUDA ? custom->gpu_items : CPU_ITEMS;
    return (Tiling){custom->header,
                    {items, 1, 1},
                    .threads = custom->gpu_threads,
                    .resident = 1,
                    .starts_early = true,
                    .blocks = divide_up(domain_count(stage->domain), items),
                    .custom_loop = custom};
}

/* A warp lies along x, and the warps of a block side by side. */
static void place_runs(Tiling *tiling, const Shape *owned, int along) {
    for (int axis = 0, threads = tiling->threads; axis < 3; axis++) {
        int each = axis == along ? tiling->run : 1;
        int most = axis == 0 && owned->cells[1] > 1 ? 32 : threads;
        int runs = (int)divide_up(owned->cells[axis], each);
        int across = axis == 2 ? threads : round_up_to_power_of_two(runs, 1, most);
        tiling->tile[axis] = each * across;
        threads /= across;
    }
}

/* False where the stage reads the tile at its neighbours: an apron would break up the runs. */
static bool gpu_runs_tiling(Tiling *out, const Plan *plan, const Backend *backend,
                            const KernelBody *body) {
    const Shape owned = owned_shape(&plan->shape);
    if (body->radius[0] || body->radius[1] || body->radius[2]) return false;
    Tiling tiling = {"solvers/compiler/loops/cuda_runs.h",
                     .ring_y = GPU_TILE_THREADS,
                     .ring_z = 1,
                     .threads = GPU_TILE_THREADS,
                     .resident = GPU_RESIDENT_TILES,
                     .tiles_cells = true,
                     .starts_early = true};
    tiling.run = round_up_to_power_of_two(owned.cells[body->run_axis], 1, GPU_RUN);
    for (; tiling.run; tiling.run /= 2) {
        place_runs(&tiling, &owned, body->run_axis);
        tiling.pitch = tiling.run | 1; /* odd, which avoids bank conflicts */
        tiling.blocks = count_blocks(&plan->shape, tiling.tile);
        if (ring_bytes(&tiling, plan, body) <= GPU_SHARED_BYTES &&
            (tiling.run == 1 || tiling.blocks >= backend->processors))
            break;
    }
    *out = tiling;
    return tiling.run > 0;
}

/* The depth at which the waves of resident blocks take the fewest planes in all, with their aprons.
 */
static void choose_depth(Tiling *tiling, const Plan *plan, const Backend *backend, int radius) {
    const int planes = owned_shape(&plan->shape).cells[2], least = tiling->tile[2];
    int64_t best = INT64_MAX;
    for (int depth = min_int(planes, GPU_MAX_DEPTH); depth >= least; depth--) {
        const int tile[3] = {tiling->tile[0], tiling->tile[1], depth};
        const int64_t waves = divide_up(count_blocks(&plan->shape, tile),
                                        (int64_t)backend->processors * tiling->resident),
                      cost = waves * (depth + 2 * radius);
        if (cost < best) best = cost, tiling->tile[2] = depth;
    }
}

static bool gpu_tiles_tiling(Tiling *out, const Plan *plan, const Backend *backend,
                             const KernelBody *body) {
    const Shape owned = owned_shape(&plan->shape);
    const int *cells = owned.cells, *radius = body->radius;
    Tiling tiling = {"solvers/compiler/loops/cuda_tiles.h", .threads = GPU_TILE_THREADS,
                     .resident = GPU_RESIDENT_TILES, .tiles_cells = true, .starts_early = true};
    int *tile = tiling.tile;
    if (body->preload.count > 1 && radius[2]) tiling.resident = GPU_RESIDENT_WITH_PRELOADS;
    tile[0] = round_up_to_power_of_two(cells[0], 1, cells[1] == 1 ? GPU_TILE_THREADS : 64);
    tile[1] = round_up_to_power_of_two(cells[1], 1, min_int(1024 / tile[0], GPU_TILE_THREADS));
    tile[2] = min_int(cells[2], 4);
    while (tile[0] * tile[1] < 32) tile[0] *= 2;
    const int64_t enough = (int64_t)backend->processors * GPU_BLOCKS_AT_ONCE;
    tiling.ring_z = 2 * radius[2] + 1 + (tile[2] > 1);
    for (;;) {
        tiling.ring_y = tile[1] + 2 * radius[1];
        tiling.pitch = tile[0] + 2 * radius[0];
        size_t bytes = ring_bytes(&tiling, plan, body);
        int area = tile[0] * tile[1];
        /* A smaller tile spends more on its apron, but lets more blocks be resident. */
        bool limits_occupancy =
            3 * bytes / 2 > GPU_SHARED_BYTES || count_blocks(&plan->shape, tile) < enough / 4;
        if (bytes <= GPU_SHARED_BYTES && (area <= GPU_THREADS || !limits_occupancy)) break;
        if (area == 32) return false;
        tile[tile[1] > 8 || (tile[0] <= 16 && tile[1] > 1) ? 1 : 0] /= 2;
    }
    choose_depth(&tiling, plan, backend, radius[2]);
    tiling.threads = min_int(tiling.threads, tile[0] * tile[1]);
    tiling.blocks = count_blocks(&plan->shape, tile);
    tiling.fill_is_long = body->taps > GPU_UNROLLED_TAPS;
    /* More resident blocks would leave too little L1 cache for their loads. The driver adds 1 kB to
       each. */
    if (radius[2])
        tiling.carveout_bytes = tiling.resident * (ring_bytes(&tiling, plan, body) + 1024);
    *out = tiling;
    return true;
}

static Tiling cpu_tiles_tiling(const Plan *plan, const Backend *backend, const KernelBody *body) {
    const Shape owned = owned_shape(&plan->shape);
    const int *cells = owned.cells, *radius = body->radius;
    const int line = 64 / (int)plan_real_bytes(plan);
    Tiling tiling = {"solvers/compiler/loops/cpu_tiles.h", .ring_z = 2 * radius[2] + 1,
                     .tiles_cells = true};
    int *tile = tiling.tile;
    int64_t width = divide_up(cells[0], divide_up(cells[0], radius[2] ? 2048 : 4096));
    tile[0] = (int)divide_up(width, line) * line;
    tiling.pitch = tile[0] + 2 * line;
    tiling.ring_y = 1;
    /* Without an apron small blocks cost nothing, and balance the threads' load. */
    int rows = radius[2]   ? (int)(CPU_RING_BYTES / ring_bytes(&tiling, plan, body)) - 2 * radius[1]
               : radius[1] ? 128
                           : 4 * CPU_MIN_BLOCK_CELLS / tile[0];
    tile[1] = min_int(cells[1], min_int(max_int(rows, 8), 128));
    tile[2] = min_int(cells[2], EXACT_SUM_MAX_TERMS / (tile[0] * tile[1]));
    balance_blocks(&tiling, &owned, backend->processors, 0);
    tiling.ring_y = radius[2] ? tile[1] + 2 * radius[1] : 2 * radius[1] + 1;
    tiling.blocks = count_blocks(&plan->shape, tile);
    tiling.scratch_bytes = ring_bytes(&tiling, plan, body);
    return tiling;
}

/* An iteration holds several doubles for each of its variables, so a long one gets more registers.
 */
static int resident_with_iteration(const Stage *stage) {
    return stage->iteration_variables <= 16 ? 4 : 2;
}

bool tiling_choose(Tiling *out, const Plan *plan, const Backend *backend, const Stage *stage,
                   const KernelBody *body) {
    if (stage->custom_loop && backend->dialect != DIALECT_NONE) {
        *out = custom_loop_tiling(backend, stage);
        return true;
    }
    if (backend->dialect == DIALECT_CUDA && body->count) {
        if (!(body->run.count ? gpu_runs_tiling : gpu_tiles_tiling)(out, plan, backend, body))
            return false;
        if (stage->iteration.count) out->resident = resident_with_iteration(stage);
        limit_blocks(out, backend, stage, INT32_MAX);
        return true;
    }
    if (backend->dialect == DIALECT_C && stage->domain->cells)
        *out = cpu_tiles_tiling(plan, backend, body);
    else
        *out = body->fill.count ? simd_agents_tiling(plan, backend, stage, body)
                                : item_loop_tiling(plan, backend, stage);
    return true;
}

Tiling tiling_for_bytecode(const Plan *plan, const Backend *backend, const Stage *stage,
                           bool in_batches) {
    Tiling tiling = item_loop_tiling(plan, backend, stage);
    tiling.is_bytecode = true;
    if (backend->dialect == DIALECT_CUDA || !in_batches) return tiling;
    tiling.loop = "solvers/compiler/loops/cpu_bytecode.h";
    if (!stage->domain->cells) return tiling; /* tiling_recount needs the usual blocks */
    tiling.tile[0] = CPU_BYTECODE_ITEMS;
    tiling.blocks = divide_up(domain_count(stage->domain), CPU_BYTECODE_ITEMS);
    return tiling;
}

void tiling_reserve_slots(Tiling *tiling, int slots) {
    enum { LANES = 16 }; /* ITERATION_LANES, as a CPU's kernel has it */
    if (tiling->is_bytecode) tiling->scratch_bytes = sizeof(double) * LANES * (size_t)slots;
}

void tiling_recount(Tiling *tiling, const Backend *backend, const Stage *stage) {
    if (stage->domain->cells || tiling->is_persistent) return;
    if (tiling->custom_loop) tiling->blocks = custom_loop_tiling(backend, stage).blocks;
    else count_item_blocks(tiling, backend, stage);
}

Tiling tiling_for_persistent(const Backend *backend) {
    return (Tiling){"solvers/compiler/loops/item_loop.h", .threads = PERSISTENT_THREADS,
                    .blocks = backend->max_cooperative_blocks, .is_persistent = true};
}
