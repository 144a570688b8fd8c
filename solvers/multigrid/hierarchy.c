/* hierarchy.c: chooses the levels, lays out their arrays, and plans their stages. */
#include "solvers/multigrid/hierarchy.h"

#include "solvers/compiler/math/functions.h"
#include "solvers/compiler/plan/footprint.h"
#include "solvers/multigrid/kernels/transfer.h"
#include "solvers/multigrid/ops.h"
#include "solvers/runtime/engine/replicate.h"

#include <math.h>

enum {
    MAX_LEVELS = 96, /* an axis is halved 31 times at most */
    LARGE_LEVEL_CELLS = 1 << 18
};

struct Hierarchy {
    ModelBuilder *builder;
    const char *name;
    const Array *transfer;
    Level levels[MAX_LEVELS];
    const Domain *spans[MAX_LEVELS];
    Smoother smoothers[MAX_LEVELS];
    Node is_needed[MAX_LEVELS]; /* uniform */
    int last;
    Array *data;
};

enum { TRANSFER_ARRAY_ARGUMENT = 1, TRANSFER_FACTOR_ARGUMENT };

void footprint_transfer(Footprint *footprint, Node node) {
    footprint_read_cells(
        footprint, node, TRANSFER_ARRAY_ARGUMENT,
        graph_int_argument(footprint->graph, node, TRANSFER_FACTOR_ARGUMENT + footprint->axis) - 1);
}

/* The levels */

static double strongest_of(const Level *level, const double strength[3]) {
    double strongest = 0;
    for (int axis = 0; axis < 3; axis++)
        if (level->cells[axis] > 1) strongest = fmax(strongest, strength[axis]);
    return strongest;
}

/* A point smoother damps errors only along the axes that are coupled strongly, so only those are
   coarsened. Where that is one axis of the grid itself, a factor of 4 keeps the levels' memory
   under half of the grid's. */
static void choose_factors(int factor[3], const Level *level, const double strength[3],
                           bool is_grid) {
    const double strongest = strongest_of(level, strength);
    int count = 0, remaining = 0;
    for (int axis = 0; axis < 3; axis++) {
        factor[axis] = level->cells[axis] > 1 && 2.1 * strength[axis] >= strongest ? 2 : 1;
        count += factor[axis] == 2;
        remaining += level->cells[axis] > 1;
    }
    for (int axis = 0; is_grid && count == 1 && remaining > 1 && axis < 3; axis++)
        if (factor[axis] == 2) factor[axis] = 4;
}

/* It damps the errors that the next level cannot hold. Their eigenvalues, over the diagonal, reach
   from that of the smoothest one up to 2. Each level leaves some of the smoother errors too, and in
   a V-cycle that adds up. So a level on which sweeps are cheap takes more, and reaches lower. */
static Smoother choose_smoother(const Level *level, const int factor[3], const double strength[3],
                                bool is_cheap) {
    Smoother smoother = {2, {0}};
    double total = 0, least = 1;
    for (int axis = 0; axis < 3; axis++) total += level->cells[axis] > 1 ? strength[axis] : 0;
    for (int axis = 0; axis < 3; axis++) {
        if (factor[axis] > 1 && total > 0)
            least = fmin(least, strength[axis] / total * (1 - cos_f64(M_PI / factor[axis])));
        if (factor[axis] > 2) smoother.sweeps = MAX_SWEEPS;
    }
    if (is_cheap) smoother.sweeps = MAX_SWEEPS, least *= 0.4;
    for (int k = 0; k < smoother.sweeps; k++)
        smoother.weights[k] =
            2 / (2 + least + (2 - least) * cos_f64(M_PI * (k + 0.5) / smoother.sweeps));
    return smoother;
}

static const Domain *spans_of(Plan *plan, const Level *level) {
    const int64_t rows = level_count(level) / level->cells[0];
    return plan_device_domain(plan, rows * ((level->cells[0] + CPU_SPAN - 1) / CPU_SPAN),
                              rows * ((level->cells[0] + GPU_SPAN - 1) / GPU_SPAN));
}

/* Where sinks outweigh a level's conductances, its smoother needs no further level. One would also
   spread a trace of the error far into empty cells, where a reaction might make it grow. */
static Node needs_next(Graph *graph, Node reach_squared, double weakening) {
    return GRAPH(graph, less, graph_constant(graph, weakening > 0 ? 2 / weakening : 0),
                 reach_squared);
}

/* The last level's one sweep, of weight 1, solves it. */
static void add_levels(Hierarchy *hierarchy, const LinearSystem *system) {
    Level *level = hierarchy->levels;
    double strength[3] = {system->strength[0], system->strength[1], system->strength[2]};
    const double strongest = strongest_of(level, strength);
    do {
        AxisCounts factor;
        choose_factors(factor.along, level, strength, !hierarchy->last);
        /* The smallest levels gain nothing from more sweeps, which cost a GPU a launch each. */
        const int64_t cells = level_count(level);
        const bool is_cheap = cells > 64 && cells <= level_count(hierarchy->levels) / 12;
        hierarchy->smoothers[hierarchy->last++] =
            choose_smoother(level, factor.along, strength, is_cheap);
        hierarchy->is_needed[hierarchy->last] =
            needs_next(hierarchy->builder->graph, system->reach_squared,
                       strongest_of(level, strength) / strongest);
        for (int axis = 0; axis < 3; axis++)
            strength[axis] /= factor.along[axis] * factor.along[axis];
        level[1] = level_after(level, factor);
        hierarchy->spans[hierarchy->last] = spans_of(&hierarchy->builder->plan, ++level);
    } while (level_count(level) > 1);
    hierarchy->smoothers[hierarchy->last] = (Smoother){1, {1}};
}

Hierarchy *hierarchy_create(ModelBuilder *builder, const char *name, const LinearSystem *system,
                            const Array *transfer) {
    Plan *plan = &builder->plan;
    Hierarchy *hierarchy = POOL_NEW(builder->pool, Hierarchy, 1);
    if (!hierarchy) return NULL;
    *hierarchy = (Hierarchy){builder, pool_format(builder->pool, "%s: coarse levels", name),
                             .transfer = transfer};
    hierarchy->levels[0] = level_of_grid(builder->grid.axes, builder->grid.cells);
    add_levels(hierarchy, system);
    hierarchy->data = plan_array(plan, plan_real_bytes(plan),
                                 hierarchy->levels[hierarchy->last].end, VARIES_TIME);
    if (!plan_ok(plan)) return NULL;
    hierarchy->data->for_host = true;
    return hierarchy;
}

Smoother hierarchy_grid_smoother(const Hierarchy *hierarchy) { return hierarchy->smoothers[0]; }

/* The stages */

/* A number that is not printed into the kernel, so that stages that differ only in it share one. */
static Node argument(const Hierarchy *hierarchy, double number) {
    return graph_variable(hierarchy->builder->graph, VARIES_PARAMETER, number);
}

static Node constant(const Hierarchy *hierarchy, double number) {
    return builder_number(hierarchy->builder, number);
}

/* All levels share one kernel, except in the cycle of a large grid. There, constants are worth
   their compiles: they save a GPU half of its instructions. `from` and `weight` are as in
   level_act. */
static void plan_action(const Hierarchy *hierarchy, Routine *routine, int number,
                        LevelAction action, int from, double weight) {
    Plan *plan = &hierarchy->builder->plan;
    const Level *level = &hierarchy->levels[number];
    Node (*const form)(const Hierarchy *, double) =
        action >= LEVEL_RESTRICT && level_count(&hierarchy->levels[1]) >= LARGE_LEVEL_CELLS
            ? constant
            : argument;
    const int *const counts[] = {level->cells, level->width, level[1].factor};
    Node arguments[OP_MAX_ARGUMENTS] = {hierarchy->data->now};
    int count = 1;
    arguments[count++] = constant(hierarchy, level->axes);
    arguments[count++] = form(hierarchy, (double)level->faces[0]);
    for (size_t k = 0; k < COUNT_OF(counts); k++)
        for (int axis = 0; axis < 3; axis++) arguments[count++] = form(hierarchy, counts[k][axis]);
    arguments[count++] = form(hierarchy, action);
    arguments[count++] = argument(hierarchy, from);
    arguments[count++] = argument(hierarchy, weight);
    stage_add(plan,
              plan_stage(plan, routine, hierarchy->name,
                         hierarchy->spans[number + (action != LEVEL_SWEEP)]),
              graph_make(plan->graph, &op_level_act, count, arguments));
}

static Node factor_along(const Hierarchy *hierarchy, int axis) {
    return constant(hierarchy, hierarchy->levels[1].factor[axis]);
}

/* `what` is a face, TRANSFER_SINK or TRANSFER_RESIDUAL. */
static void plan_transfer(const Hierarchy *hierarchy, Routine *routine, const Op *op, Node what) {
    Plan *plan = &hierarchy->builder->plan;
    const Node arguments[] = {hierarchy->data->now,
                              hierarchy->transfer->now,
                              factor_along(hierarchy, 0),
                              factor_along(hierarchy, 1),
                              factor_along(hierarchy, 2),
                              constant(hierarchy, hierarchy->levels->axes),
                              what,
                              constant(hierarchy, hierarchy->smoothers[1].weights[0])};
    stage_add(
        plan, plan_stage(plan, routine, hierarchy->name, hierarchy->spans[1]),
        graph_make(plan->graph, op, COUNT_OF(arguments) - (op == &op_transfer_faces), arguments));
}

static void plan_replication(const Hierarchy *hierarchy, Routine *routine, int64_t first,
                             int64_t end) {
    replicate_plan(&hierarchy->builder->plan, routine,
                   (ArrayPart){hierarchy->data, first, end - first}, MERGE_BITS);
}

void hierarchy_plan_faces(Hierarchy *hierarchy, Routine *routine, const LinearSystem *system) {
    ModelBuilder *builder = hierarchy->builder;
    Plan *plan = &builder->plan;
    Graph *graph = builder->graph;
    const int faces = 2 * builder->grid.axes;
    Node face = 0, conductance = builder_number(builder, 0);
    Routine *each = plan_repeat(plan, routine, "", builder_number(builder, faces), &face);
    for (int k = 0; k < faces; k++)
        conductance = graph_select(graph, GRAPH(graph, equal, face, builder_number(builder, k)),
                                   linear_system_face(system, builder, k / 2, k % 2), conductance);
    stage_store(plan, plan_stage(plan, each, hierarchy->name, &plan->cells),
                hierarchy->transfer->now, conductance);
    plan_transfer(hierarchy, each, &op_transfer_faces, face);
    plan_replication(hierarchy, routine, 0, hierarchy->levels[1].sink);
    for (int level = 1; level < hierarchy->last; level++)
        plan_action(hierarchy, routine, level, LEVEL_COARSEN_FACES, 0, 0);
}

static Routine *plan_if_needed(const Hierarchy *hierarchy, Routine *routine, int level) {
    return plan_repeat(&hierarchy->builder->plan, routine, "", hierarchy->is_needed[level], NULL);
}

Routine *hierarchy_plan_if_needed(const Hierarchy *hierarchy, Routine *routine) {
    return plan_if_needed(hierarchy, routine, 1);
}

void hierarchy_plan_sinks(Hierarchy *hierarchy, Routine *routine) {
    const Level *first = &hierarchy->levels[1];
    routine = plan_if_needed(hierarchy, routine, 1);
    plan_transfer(hierarchy, routine, &op_transfer_cells, argument(hierarchy, TRANSFER_SINK));
    plan_replication(hierarchy, routine, first->sink, first->residual);
    for (int level = 1; level < hierarchy->last; level++) {
        routine = plan_if_needed(hierarchy, routine, level + 1);
        plan_action(hierarchy, routine, level, LEVEL_COARSEN_SINK, 0, 0);
    }
}

/* The level has had its first sweep. Its last is left to the caller. */
static void plan_cycle_from(const Hierarchy *hierarchy, Routine *routine, int level) {
    const Smoother *smoother = &hierarchy->smoothers[level];
    if (level == hierarchy->last) return;
    for (int k = 1; k < smoother->sweeps; k++)
        plan_action(hierarchy, routine, level, LEVEL_SWEEP, !(k % 2), smoother->weights[k]);
    Routine *below = plan_if_needed(hierarchy, routine, level + 1);
    plan_action(hierarchy, below, level, LEVEL_RESTRICT, 0, smoother[1].weights[0]);
    plan_cycle_from(hierarchy, below, level + 1);
    plan_action(hierarchy, below, level, LEVEL_PROLONG, 0,
                level + 1 < hierarchy->last ? smoother[1].weights[0] : 0);
    for (int k = smoother->sweeps - 1; k > 0; k--)
        plan_action(hierarchy, routine, level, LEVEL_SWEEP, k % 2, smoother->weights[k]);
}

Node hierarchy_plan_cycle(Hierarchy *hierarchy, Routine *routine) {
    ModelBuilder *builder = hierarchy->builder;
    const Level *first = &hierarchy->levels[1];
    plan_transfer(hierarchy, routine, &op_transfer_cells, argument(hierarchy, TRANSFER_RESIDUAL));
    plan_replication(hierarchy, routine, first->residual, first->values[0] + level_count(first));
    plan_cycle_from(hierarchy, routine, 1);
    if (hierarchy->last > 1)
        plan_action(hierarchy, routine, 1, LEVEL_SWEEP, 0, hierarchy->smoothers[1].weights[0]);
    Node correction =
        GRAPH(builder->graph, transfer_correction, hierarchy->data->now,
              builder_number(builder, (double)first->values[1]), factor_along(hierarchy, 0),
              factor_along(hierarchy, 1), factor_along(hierarchy, 2));
    return graph_select(builder->graph, hierarchy->is_needed[1], correction,
                        builder_number(builder, 0));
}
