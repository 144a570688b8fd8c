/* drift.c: lowers the velocity again at each Runge-Kutta stage. States, next.* and random draws are
   the same in all of them. */
#include "agents/motion/drift.h"

#include "agents/motion/path.h"
#include "agents/motion/stiffness.h"
#include "solvers/grid/earth.h"
#include "solvers/grid/quantity.h"

typedef enum { FORWARD_EULER, MIDPOINT_RULE, RK4 } DriftMethod;

static void warn_of_distortion(ModelBuilder *builder, const Kind *kind) {
    const Formula *key = kind->velocity[0].given && !(kind->motion_uses[0] & ALLOW_WIND)
                             ? &kind->velocity[0]
                             : &kind->diffusion[0];
    if (key->given && builder->grid.extent.size_error > MAX_SIZE_ERROR)
        builder_warn(builder, key->place,
                     "%s is in the grid's metres, which are over %.0f%% off true ones; only [wind] "
                     "is scaled, so give a current there, or use a `crs` that suits the place",
                     key->key, 100 * MAX_SIZE_ERROR);
}

/* Each formula is lowered in a scope of its own, where no let or next.* has been lowered yet, so
   that all that it reads through them is recorded. */
bool drift_find_uses(AgentScope *agent) {
    ModelBuilder *builder = builder_of(&agent->scope);
    Kind *kind = agent->kind;
    for (int axis = 0; axis < builder->grid.axes; axis++) {
        AgentScope *probe = agent_scope_at(agent, agent->point.position, agent->scope.time);
        if (!probe) return false;
        probe->original = probe;
        probe->scope.uses = &kind->motion_uses[axis];
        if (!formula_lower(kind->next[axis].given ? &kind->next[axis] : &kind->velocity[axis],
                           &probe->scope))
            return false;
        for (int high = 0; high < 2; high++)
            if (kind->motion_uses[axis] & ALLOW_WIND && !boundary_find(&kind->section, axis, high))
                builder->unset_drift_faces |= 1 << (2 * axis + high);
    }
    warn_of_distortion(builder, kind);
    return true;
}

/* Whether the axis's drift moves the stages' positions. One that reads the result cannot. */
static bool enters_stages(const ModelBuilder *builder, const Kind *kind, int axis) {
    return axis < builder->grid.axes && !kind->next[axis].given &&
           !(kind->motion_uses[axis] & USES_NEXT_POSITION);
}

static DriftMethod method_along(const ModelBuilder *builder, const Kind *kind, int axis) {
    unsigned uses = kind->motion_uses[axis];
    if (!enters_stages(builder, kind, axis)) return FORWARD_EULER;
    if (builder->order == 2 && uses & ALLOW_NEIGHBOURS) return MIDPOINT_RULE;
    if (uses & (ALLOW_WIND | ALLOW_MAPS | ALLOW_POSITION) && !(uses & ALLOW_FIELDS)) return RK4;
    return builder->order == 2 ? MIDPOINT_RULE : FORWARD_EULER;
}

/* The velocity at the scope's position and time, in cells per step. */
static Node slope_at(AgentScope *agent, const Scope *caller, int axis) {
    ModelBuilder *builder = builder_of(caller);
    Node velocity = agent_scope_lower_once(agent, caller, &agent->kind->velocity[axis],
                                           &agent->velocity_or_next[axis]);
    if (agent->point.defers_maps) velocity = quantity_resolve(builder->graph, velocity);
    return graph_scale(builder->graph, velocity, builder->dt / builder->grid.spacing[axis]);
}

static AgentScope *drifting_at(AgentScope *agent, const Node position[3], Node time,
                               bool holds_neighbours) {
    AgentScope *moved = agent_scope_at(agent, position, time);
    if (!moved) return NULL;
    moved->holds_neighbours = holds_neighbours;
    moved->point.defers_maps = true;
    return moved;
}

/* The slope at the step's start. The agent's other rules read maps in its cell. */
static Node first_slope(AgentScope *agent, const Scope *caller, int axis) {
    if (!(agent->kind->motion_uses[axis] & ALLOW_MAPS)) return slope_at(agent, caller, axis);
    if (!agent->before_drift)
        agent->before_drift = drifting_at(agent, agent->point.position, agent->scope.time, true);
    return agent->before_drift ? slope_at(agent->before_drift, caller, axis) : 0;
}

/* The agent at a stage's position, given the slopes of the stage before.

   The last two stages, which have half of the weight, include the random step. As in the stochastic
   Heun method, means and variances are then second order. Where D varies, all stages include it,
   since the step was accepted for the place where it starts. */
static AgentScope *stage_scope(AgentScope *agent, int stage, const Node slopes[3]) {
    static const double FRACTIONS[RK_STAGES] = {0, 0.5, 0.5, 1};
    ModelBuilder *builder = builder_of(&agent->scope);
    Graph *graph = builder->graph;
    Node target[3];
    for (int axis = 0; axis < 3; axis++) {
        target[axis] = agent->point.position[axis];
        if (!enters_stages(builder, agent->kind, axis)) continue;
        if (stage >= 2 || agent->diffusion_varies)
            target[axis] = graph_add(graph, target[axis], agent->random_step[axis]);
        if (stage)
            target[axis] =
                graph_add(graph, target[axis], graph_scale(graph, slopes[axis], FRACTIONS[stage]));
    }
    AgentPath path = path_reflect(builder, agent->kind, agent->point.position, target);
    if (!plan_ok(&builder->plan)) return NULL;
    return drifting_at(agent, path.end, builder_time(builder, 0.5), builder->order == 1);
}

/* A stage may overshoot to where the velocity has no value, as log(z) has none on the ground. It
   then repeats the slope before it. */
static Node finite_or(Graph *graph, Node slope, Node before) {
    return slope == before ? slope
                           : graph_select(graph, GRAPH(graph, finite, slope), slope, before);
}

/* Weights of 1/6, 1/3, 1/3 and 1/6, in a form that is exact if the slopes are equal. */
static Node rk4_mean(Graph *graph, Node slopes[RK_STAGES][3], int axis) {
    Node first = slopes[0][axis], sum = graph_constant(graph, 0);
    for (int stage = 1; stage < RK_STAGES; stage++)
        if (slopes[stage][axis] != first)
            sum = graph_add(graph, sum,
                            graph_scale(graph, graph_subtract(graph, slopes[stage][axis], first),
                                        stage < 3 ? 1.0 / 3 : 1.0 / 6));
    return graph_add(graph, first, sum);
}

/* Sets agent->drift along every axis that enters the stages. */
static bool lower_stages(AgentScope *agent, const Scope *caller) {
    ModelBuilder *builder = builder_of(caller);
    Node slopes[RK_STAGES][3] = {{0}};
    DriftStage rk4[RK_STAGES] = {0};
    for (int stage = 0; stage < RK_STAGES; stage++) {
        const Node *before = slopes[max_int(stage - 1, 0)];
        AgentScope *moved = stage_scope(agent, stage, before);
        if (!moved) return false;
        for (int axis = 0; axis < 3; axis++) {
            if (!enters_stages(builder, agent->kind, axis)) continue;
            DriftMethod method = method_along(builder, agent->kind, axis);
            Node *slope = &slopes[stage][axis];
            if (!stage)
                *slope = method == RK4 ? slope_at(moved, caller, axis)
                                       : first_slope(agent, caller, axis);
            else if (method == RK4 || (method == MIDPOINT_RULE && stage == 1))
                *slope = finite_or(builder->graph, slope_at(moved, caller, axis), before[axis]);
            else *slope = before[axis];
            rk4[stage].position[axis] = moved->point.position[axis];
            if (method == RK4) rk4[stage].slope[axis] = *slope;
        }
    }
    for (int axis = 0; axis < 3; axis++)
        agent->drift[axis] = method_along(builder, agent->kind, axis) == RK4
                                 ? rk4_mean(builder->graph, slopes, axis)
                                 : slopes[1][axis];
    if (plan_ok(&builder->plan)) agent->stiffness = stiffness_of_rk4(builder->graph, rk4);
    return plan_ok(&builder->plan);
}

Node drift_along(AgentScope *agent, const Scope *caller, int axis) {
    if (method_along(builder_of(caller), agent->kind, axis) == FORWARD_EULER)
        return first_slope(agent, caller, axis);
    return agent->drift[axis] || lower_stages(agent, caller) ? agent->drift[axis] : 0;
}

void drift_check(AgentScope *agent, Stage *stage) {
    ModelBuilder *builder = builder_of(&agent->scope);
    const Kind *kind = agent->kind;
    bool has_checked_rk4 = false;
    for (int axis = 0; builder->tolerance && axis < builder->grid.axes; axis++) {
        bool is_rk4 = method_along(builder, kind, axis) == RK4;
        if (kind->next[axis].given || (is_rk4 && has_checked_rk4)) continue;
        has_checked_rk4 |= is_rk4;
        Node stiffness = is_rk4 ? agent->stiffness
                                : stiffness_of_spring(builder->graph, agent->point.position[axis],
                                                      first_slope(agent, &agent->scope, axis));
        stiffness_check(builder, stage, stiffness, kind->velocity[axis].place);
    }
}
