/* sort.c: orders agents by runs of cells. That also closes the gaps that the dead have left. */
#include "agents/sort.h"

#include "agents/bins.h"

#include <math.h>

enum {
    LEAST_SLOTS_ON_CPU = 1 << 12,
    LEAST_SLOTS_ON_GPU = 1 << 17,
    LEAST_CELLS_TO_FILL = 1 << 16, /* a kind that grows on such a grid may well come to have more */
    SLOTS_IN_A_BIN = 16
};

typedef struct {
    World *world;
    Kind *kind;
    int64_t bin_cells;
    Binning binning;
} Sorter;

static Node own_bin(const Sorter *it) {
    World *world = it->world;
    Graph *graph = world->graph;
    Node position[3];
    for (int axis = 0; axis < 3; axis++)
        position[axis] = axis < world->grid.axes
                             ? GRAPH(graph, read_wide, it->kind->domain.position[axis]->now)
                             : world_number(world, 0);
    return GRAPH(graph, wide_floor,
                 GRAPH(graph, wide_multiply, cell_at(world, position),
                       world_number(world, 1 / (double)it->bin_cells)));
}

static Node store_next(World *world, const Array *column, Node slot, Node value) {
    return column_store(world, &(Array){column->item_bytes, .now = column->next}, slot, value);
}

static bool fill_stages(void *sorter, Plan *plan) {
    const Sorter *it = sorter;
    World *world = it->world;
    Graph *graph = world->graph;
    const Domain *domain = &it->kind->domain;
    Stage *stage = it->binning.stages[BIN_PLACING];
    Node own = own_slot(world), none = world_number(world, -1);
    Node is_free =
        GRAPH(graph, id_less, column_read(world, domain->ids, own), world_number(world, 0));
    Node slot = binning_fill(&it->binning, world, own_bin(it), GRAPH(graph, not, is_free));
    for (size_t i = 0; i < plan->arrays.count; i++) {
        const Array *column = plan->arrays.at[i];
        if (column->domain == domain && !column->scratch)
            stage_add(plan, stage,
                      store_next(world, column, slot, column_read(world, column, own)));
    }
    Node is_filled = GRAPH(graph, wide_less, own, binning_total(&it->binning, world));
    Node left_over = GRAPH(graph, wide_select, is_filled, none, own);
    stage_add(plan, stage,
              store_next(world, domain->ids, left_over, none)); /* as an id, negative */
    return plan_ok(plan);
}

static int64_t power_of_two_over(double least) {
    return least > 1 ? (int64_t)exp2(ceil(log2(least))) : 1;
}

static void offer_sorting(World *world, Kind *kind) {
    Plan *plan = &world->plan;
    int64_t cells = plan->cells.count, share = plan_even_share(plan);
    bool fills = kind->domain.grows && share >= LEAST_CELLS_TO_FILL;
    double slots = fmax((double)kind->domain.count, fills ? (double)share / 4 : 1);
    Sorter *it = POOL_NEW(world->pool, Sorter, 1);
    if (!it) return;
    *it = (Sorter){world, kind,
                   .bin_cells = power_of_two_over((double)cells * SLOTS_IN_A_BIN / slots)};
    if (binning_plan(&it->binning, world, plan->sorting,
                     pool_format(world->pool, "%s: sort", kind->name),
                     (cells + it->bin_cells - 1) / it->bin_cells, &kind->domain, &kind->slots))
        plan_offer(plan, (Offer){SHORTCUT_SORTING, slots >= LEAST_SLOTS_ON_CPU,
                                 slots >= LEAST_SLOTS_ON_GPU, fill_stages, it});
}

bool kinds_plan_sorting(World *world, const Kinds *kinds) {
    world->plan.sorting = plan_routine(&world->plan);
    for (size_t i = 0; plan_ok(&world->plan) && i < kinds->count; i++)
        offer_sorting(world, kinds->at[i]);
    kinds_plan_regrouping(world, kinds, world->plan.sorting);
    return plan_ok(&world->plan);
}
