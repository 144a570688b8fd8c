/* births.c: plans spawning and arrivals. The newborn take the slots of those who are gone, in any
   order: a slot means nothing, and a child's id is a hash. */
#include "agents/cast.h"

#include "agents/claim.h"
#include "agents/motion.h"
#include "agents/placement.h"
#include "solvers/engine/engine.h"
#include "solvers/solid.h"

enum { FREE, BIRTHS, TAKEN, SURVIVORS, COUNTERS };
enum { ARRIVAL_LANES = 4096 }; /* items that share a step's arrivals */
static const double MAX_LITTER = 1e9;
static const double FORGIVEN = 1e-9; /* of an arrival: what rounding may have lost */

/* The births of a kind to one sort of parent, or by arrival. Nodes are for the child at hand. */
typedef struct Litter {
    const Domain *parents;
    const Formula *key;
    View *child;
    Node count, walk, lives, rank;
    Node elsewhere; /* it arrives on another rank */
    Node sound[3];  /* whether its place along each axis makes sense */
    Place places[3];
    const char *failures[3];
    Memory *memory; /* the parent's, or NULL */
    struct Litter *next;
} Litter;

typedef struct Nursery {
    Litter *litters;
    Array *counters, *free_slots, *born; /* `born` holds a newborn's id until the step's end */
    Node owed_next;
    Stage *end;
    Ranks *ranks;
} Nursery;

static Litter *add_litter(World *world, Kind *kind, const Domain *parents, const Formula *key,
                          Node parent_id) {
    Litter *litter = POOL_NEW(world->pool, Litter, 1);
    View *child = view_new(world, kind, MOMENT_BIRTH, world_time(world, 0), NULL);
    if (!litter || !child) return NULL;
    *litter = (Litter){parents, key, child, .elsewhere = world_number(world, 0),
                       .next = kind->nursery->litters};
    child->id = GRAPH(world->graph, child_id, world_number(world, (double)(key->hash >> 11)),
                      parent_id, other_slot(world));
    child->scope.salt = child->id;
    litter->rank = claim_rank(&child->scope, key, 0);
    return kind->nursery->litters = litter;
}

static void lower_spawn(World *world, const Actor *parent, int index) {
    Graph *graph = world->graph;
    const Spawn *spawn = &parent->kind->spawns[index];
    View *view = parent->acting;
    Litter *litter =
        add_litter(world, spawn->child, &parent->kind->domain, &spawn->count, view->id);
    if (!litter) return;
    litter->memory = &parent->kind->memories[MEMORY_SPAWNED + index];
    litter->count = formula_lower(&spawn->count, &view->scope);
    litter->walk = world_number(world, 0);
    Scope scope = view->scope;
    scope.salt = litter->child->id;
    Node wanted[3];
    for (int axis = 0; axis < 3; axis++) {
        const Formula *place = &spawn->place[axis];
        wanted[axis] = place->given
                           ? position_of_coordinate(world, axis, formula_lower(place, &scope))
                           : view->site.position[axis];
        litter->sound[axis] =
            place->given ? GRAPH(graph, finite, wanted[axis]) : world_number(world, 1);
        litter->places[axis] = place->place;
        litter->failures[axis] =
            pool_format(world->pool, "%s.%c is not finite", spawn->count.key, 'x' + axis);
    }
    if (spawn->child == parent->kind && spawn->child->exclusive &&
        !is_given_on_any_axis(spawn->place))
        world_warn(world, spawn->count.place,
                   "%s bears none, since the parent's cell is taken; give a place with %s.x",
                   spawn->count.key, spawn->count.key);
    Trip trip = motion_travel(world, spawn->child, view->site.position, wanted);
    litter->lives = GRAPH(graph, not, trip.leaves);
    for (int axis = 0; axis < 3; axis++) litter->child->site.position[axis] = trip.end[axis];
    for (int i = 0; i < spawn->child->state_count; i++) {
        if (spawn->states[i].given)
            litter->child->firsts[i].node = formula_lower(&spawn->states[i], &scope);
        else if (spawn->child == parent->kind)
            litter->child->firsts[i].node = view_state(view, &view->scope, i);
    }
}

/* Every rank goes through all arrivals, and keeps those in its own cells. */
static void keep_own(World *world, Litter *litter) {
    Node *position = litter->child->site.position;
    int axis = world->plan.split.axis;
    position[axis] = site_position(&litter->child->scope, axis);
    litter->lives = position_is_own(world, position);
    litter->elsewhere = GRAPH(world->graph, not, litter->lives);
    position[axis] = position_made_own(world, axis, position[axis]);
}

static void lower_arrivals(World *world, Kind *kind) {
    Graph *graph = world->graph;
    Nursery *nursery = kind->nursery;
    Domain *lanes = POOL_NEW(world->pool, Domain, 1);
    Litter *litter = add_litter(world, kind, lanes, &kind->arrive, world_number(world, 0));
    kind->owed = plan_array(&world->plan, sizeof(double), 1, VARIES_TIME);
    Node rate = formula_lower(&kind->arrive,
                              &(Scope){&world->language, MAY_TIME, .time = world_time(world, 0)});
    if (!plan_ok(&world->plan)) return;
    if (graph_is_known(graph, rate) && !(graph_number(graph, rate) >= 0)) {
        (void)diag_refuse(world->diag, kind->arrive.place, "arrive must be 0 or more, not %g",
                          graph_number(graph, rate));
        return;
    }
    lanes->count = ARRIVAL_LANES;
    if (kind->likeness && placement_changes(world, kind))
        placement_plan_table(world, kind, world->step, false);
    Node due = graph_add(graph, column_read(world, kind->owed, world_number(world, 0)),
                         graph_scale(graph, rate, world->dt));
    Node whole = GRAPH(graph, wide_floor, graph_add(graph, due, world_number(world, FORGIVEN)));
    nursery->owed_next = graph_subtract(graph, due, whole);
    /* A negative rate is to fail the count's check, even while a fraction is owed. */
    litter->count =
        graph_select(graph, GRAPH(graph, wide_less, rate, world_number(world, 0)), rate, whole);
    litter->walk = own_slot(world);
    litter->lives = world_number(world, 1);
    for (int axis = 0; axis < 3; axis++) {
        bool lacks = axis >= world->grid.axes;
        litter->sound[axis] = lacks ? litter->lives : placement_is_on_grid(litter->child, axis);
        litter->places[axis] = kind->arrive.place;
        litter->failures[axis] =
            lacks ? NULL
                  : pool_format(world->pool, "%s for an arriving %s",
                                placement_failure(world, kind, axis), kind->name);
    }
    if (world->plan.split.ranks) keep_own(world, litter);
}

bool births_lower(Cast *cast) {
    World *world = cast->world;
    for (const Actor *actor = cast->actors; actor < cast->actors + cast->count; actor++)
        if (actor->kind->domain.grows &&
            !(actor->kind->nursery = POOL_NEW(world->pool, Nursery, 1)))
            return false;
    for (const Actor *actor = cast->actors; actor < cast->actors + cast->count; actor++) {
        for (int i = 0; plan_ok(&world->plan) && i < actor->kind->spawn_count; i++)
            lower_spawn(world, actor, i);
        if (plan_ok(&world->plan) && actor->kind->arrive.given) lower_arrivals(world, actor->kind);
    }
    return plan_ok(&world->plan);
}

static Node count_is_sound(World *world, const Litter *litter) {
    Graph *graph = world->graph;
    return graph_both(graph, GRAPH(graph, at_most, world_number(world, 0), litter->count),
                      GRAPH(graph, at_most, litter->count, world_number(world, MAX_LITTER)));
}

/* A stage in which each parent goes through its children. */
static Stage *plan_walk(World *world, const Litter *litter) {
    Graph *graph = world->graph;
    Stage *stage = plan_stage(&world->plan, world->step, litter->key->key, litter->parents);
    Node count = graph_select(graph, count_is_sound(world, litter),
                              GRAPH(graph, wide_floor, litter->count), world_number(world, 0));
    stage_walk(&world->plan, stage,
               GRAPH(graph, count_next, litter->walk,
                     world_number(world, litter->memory ? 1 : ARRIVAL_LANES), count));
    return stage;
}

static Node child_cell(World *world, const Litter *litter) {
    Node position[3];
    for (int axis = 0; axis < 3; axis++)
        position[axis] = site_position(&litter->child->scope, axis);
    return cell_at(world, position);
}

bool births_plan_claims(Cast *cast) {
    World *world = cast->world;
    for (const Actor *actor = cast->actors; actor < cast->actors + cast->count; actor++) {
        const Kind *kind = actor->kind;
        if (!kind->exclusive) continue;
        claim_plan_moves(actor->acting);
        for (Litter *litter = kind->nursery ? kind->nursery->litters : NULL; litter;
             litter = litter->next) {
            Node cell = child_cell(world, litter);
            stage_add_each(&world->plan, plan_walk(world, litter),
                           claim_make(world, kind->claims, cell, litter->rank, litter->lives));
            litter->lives = graph_both(world->graph, litter->lives,
                                       claim_won(world, kind->claims, cell, litter->rank));
        }
    }
    return plan_ok(&world->plan);
}

static void check_children(World *world, const Litter *litter, Stage *stage) {
    Plan *plan = &world->plan;
    Graph *graph = world->graph;
    View *child = litter->child;
    const Kind *kind = child->kind;
    stage_check(plan, stage, count_is_sound(world, litter), litter->key->place,
                pool_format(world->pool, "%s of %s is negative, not a number, or over %g",
                            litter->key->key, kind->name, MAX_LITTER));
    for (int axis = 0; axis < world->grid.axes; axis++)
        stage_check_each(plan, stage, litter->sound[axis], litter->places[axis],
                         litter->failures[axis]);
    if (!litter->memory)
        stage_check_each(
            plan, stage,
            graph_either(graph, litter->elsewhere,
                         GRAPH(graph, not, solid_beside(&child->scope, 0, 0))),
            litter->key->place,
            pool_format(world->pool,
                        "a %s would arrive in a solid; position.density keeps to the open cells",
                        kind->name));
    for (int i = 0; i < kind->state_count; i++)
        stage_check_each(plan, stage,
                         graph_either(graph, litter->elsewhere,
                                      GRAPH(graph, finite, view_state(child, &child->scope, i))),
                         litter->key->place,
                         pool_format(world->pool, "a newborn %s's %s is not finite", kind->name,
                                     kind->states[i].name));
}

static Node counter(World *world, const Nursery *nursery, int which) {
    return GRAPH(world->graph, read_slot_whole, nursery->counters->now, world_number(world, which));
}

/* The capacity is for all ranks together, so the others' agents count as survivors here. */
static bool count_other_ranks(void *data, Engine *engine, Diag *diag) {
    const Nursery *nursery = data;
    int64_t counts[COUNTERS];
    if (!engine_read(engine, nursery->counters, 0, COUNTERS, counts, diag)) return false;
    counts[SURVIVORS] += counts[BIRTHS];
    if (!ranks_sum(nursery->ranks, &counts[SURVIVORS], 1, diag)) return false;
    counts[SURVIVORS] -= counts[BIRTHS];
    return engine_write(engine, nursery->counters, counts, diag);
}

static void plan_count(World *world, const Actor *actor) {
    Plan *plan = &world->plan;
    Graph *graph = world->graph;
    Kind *kind = actor->kind;
    Nursery *nursery = kind->nursery;
    Node zero = world_number(world, 0), slot = own_slot(world);
    nursery->counters = plan_array(plan, sizeof(u64), COUNTERS, VARIES_TIME);
    nursery->free_slots = column_scratch(world, kind, true);
    nursery->born = column_scratch(world, kind, true);
    kind->domain.shortfall = plan_array(plan, sizeof(double), 1, VARIES_TIME);
    if (!plan_ok(plan)) return;
    Node counters = nursery->counters->now;
    plan_clear(plan, world->step, nursery->counters);
    for (const Litter *litter = nursery->litters; litter; litter = litter->next) {
        Stage *stage = plan_walk(world, litter);
        if (!stage) return;
        stage->gathers = 1;
        check_children(world, litter, stage);
        stage_add_each(plan, stage, GRAPH(graph, gather_count, zero, litter->lives));
        stage_add(plan, stage,
                  GRAPH(graph, counter_add, counters, world_number(world, BIRTHS),
                        GRAPH(graph, gathered_count, zero)));
        if (litter->memory) litter->memory->stage = stage;
    }
    Node is_free = GRAPH(graph, id_less, column_read(world, kind->domain.ids, slot), zero);
    stage_add(plan, plan_stage(plan, world->step, "list free slots", &kind->slots),
              GRAPH(graph, list_slot, nursery->free_slots->now, counters, world_number(world, FREE),
                    is_free, counter(world, nursery, BIRTHS)));
    Stage *gate = NULL;
    if (kind->capacity) {
        stage_add(plan, plan_stage(plan, world->step, "count survivors", &kind->domain),
                  GRAPH(graph, counter_add, counters, world_number(world, SURVIVORS),
                        GRAPH(graph, not, actor->dies)));
        if ((nursery->ranks = plan->split.ranks))
            plan_call(plan, world->step, count_other_ranks, nursery);
        Node all =
            graph_add(graph, counter(world, nursery, SURVIVORS), counter(world, nursery, BIRTHS));
        gate = plan_stage(plan, world->step, "capacity", &plan->once);
        stage_check_early(
            plan, gate,
            GRAPH(graph, wide_less, all, world_number(world, (double)kind->capacity + 1)),
            section_find(&kind->section, "capacity")->place,
            pool_format(world->pool, "births would take %s past its capacity of %lld", kind->name,
                        (long long)kind->capacity));
    } else gate = plan_stage(plan, world->step, "room", &plan->once);
    Node lacking =
        graph_subtract(graph, counter(world, nursery, BIRTHS), counter(world, nursery, FREE));
    stage_add(plan, gate, column_store(world, kind->domain.shortfall, zero, lacking));
    stage_check_room(plan, gate, GRAPH(graph, not, GRAPH(graph, wide_less, zero, lacking)),
                     &kind->domain);
}

static void plan_delivery(World *world, const Nursery *nursery, const Litter *litter) {
    Plan *plan = &world->plan;
    Graph *graph = world->graph;
    View *child = litter->child;
    const Kind *kind = child->kind;
    Stage *stage = plan_walk(world, litter);
    Node place = GRAPH(graph, counter_draw, nursery->counters->now, world_number(world, TAKEN),
                       litter->lives);
    Node slot = column_read(world, nursery->free_slots,
                            graph_select(graph, litter->lives, place, world_number(world, 0)));
    slot = graph_select(graph, litter->lives, slot, world_number(world, -1));
    stage_add_each(plan, stage, column_store(world, nursery->born, slot, child->id));
    for (int axis = 0; axis < world->grid.axes; axis++)
        stage_add_each(plan, stage,
                       column_store(world, kind->domain.position[axis], slot,
                                    site_position(&child->scope, axis)));
    for (int i = 0; i < kind->state_count; i++)
        stage_add_each(
            plan, stage,
            column_store(world, kind->states[i].column, slot, view_state(child, &child->scope, i)));
}

bool births_plan(Cast *cast) {
    World *world = cast->world;
    for (const Actor *actor = cast->actors; actor < cast->actors + cast->count; actor++)
        if (actor->kind->nursery) plan_count(world, actor);
    for (size_t i = 0; plan_ok(&world->plan) && i < cast->count; i++) {
        const Nursery *nursery = cast->actors[i].kind->nursery;
        for (const Litter *litter = nursery ? nursery->litters : NULL; litter;
             litter = litter->next)
            plan_delivery(world, nursery, litter);
    }
    return plan_ok(&world->plan);
}

static Node slot_if_newborn(World *world, const Nursery *nursery) {
    Node empty = GRAPH(world->graph, id_equal, column_read(world, nursery->born, own_slot(world)),
                       world_number(world, 0));
    return graph_select(world->graph, empty, world_number(world, -1), own_slot(world));
}

bool births_plan_end(Cast *cast) {
    World *world = cast->world;
    Plan *plan = &world->plan;
    for (size_t i = 0; plan_ok(plan) && i < cast->count; i++) {
        const Kind *kind = cast->actors[i].kind;
        Nursery *nursery = kind->nursery;
        if (!nursery) continue;
        Node slot = slot_if_newborn(world, nursery), zero = world_number(world, 0);
        nursery->end =
            plan_stage(plan, world->step, pool_format(world->pool, "%s: the newborn", kind->name),
                       &kind->slots);
        stage_add(plan, nursery->end,
                  column_store(world, kind->domain.ids, slot,
                               column_read(world, nursery->born, own_slot(world))));
        stage_add(plan, nursery->end, column_store(world, nursery->born, slot, zero));
        if (kind->owed)
            stage_add(plan, plan_stage(plan, world->step, "arrive", &plan->once),
                      column_store(world, kind->owed, zero, nursery->owed_next));
    }
    return plan_ok(plan);
}

void births_plan_memory(World *world, const Kind *kind, const Array *column) {
    if (kind->nursery)
        stage_add(&world->plan, kind->nursery->end,
                  column_store(world, column, slot_if_newborn(world, kind->nursery),
                               world_number(world, 0)));
}
