/* adjusted_wind.c: steady patterns are adjusted at the start. A wind that changes is adjusted
   before the first stage of each routine that reads it, from nothing but the given wind, so it is
   no state.
 */
#include "solvers/advection/adjusted_wind.h"

#include "io/util/minmax.h"
#include "solvers/advection/wind_projection.h"
#include "solvers/forcing/wind.h"
#include "solvers/forcing/wind_patterns.h"
#include "solvers/runtime/engine/replicate.h"

bool adjusted_wind_choose(ModelBuilder *builder, const Section *wind) {
    int model = WIND_GIVEN;
    if (section_find(wind, "model")) {
        if (!section_choose(wind, "model", &model, builder->diag)) return false;
    } else if (builder->solid && wind_is_given(builder))
        for (size_t i = 0; i < builder->fields.count; i++)
            if (builder->fields.at[i]->advection != ADVECTION_NONE) model = WIND_ADJUSTED;
    if (model == WIND_ADJUSTED) builder->wind_patterns = POOL_NEW(builder->pool, WindPatterns, 1);
    return plan_ok(&builder->plan);
}

/* A face that [grid] has no key for is a wall if it is one for something that rides the wind. */
static bool is_open(const ModelBuilder *builder, int axis, int high) {
    if (boundary_find(&builder->grid.section, axis, high))
        return boundary_traits(&builder->grid.boundary.faces[axis][high])->is_permeable;
    bool is_crossed = !(builder->unset_drift_faces >> (2 * axis + high) & 1);
    for (size_t i = 0; i < builder->fields.count; i++) {
        const Field *field = builder->fields.at[i];
        const BoundaryFace *face = &field->boundary.faces[axis][high];
        is_crossed &= field->advection == ADVECTION_NONE || boundary_traits(face)->is_permeable ||
                      boundary_traits(face)->admits_wind;
    }
    return is_crossed;
}

static int find_open_faces(const ModelBuilder *builder) {
    int faces = 0;
    for (int face = 0; face < 2 * builder->grid.axes; face++)
        if (!grid_is_periodic(&builder->grid, face / 2))
            faces |= is_open(builder, face / 2, face % 2) << face;
    return faces;
}

/* Stores a pattern's given wind in `faces`, with 0 on closed faces. */
static void plan_given(ModelBuilder *builder, Routine *routine, const WindPattern *pattern,
                       const FaceWind *faces) {
    Plan *plan = &builder->plan;
    Graph *graph = builder->graph;
    Scope scope = scope_at_centre(builder, 0, 0);
    Node zero = builder_number(builder, 0);
    for (int axis = 0; axis < builder->grid.axes; axis++)
        plan_clear(plan, routine, faces->edge[axis]);
    Stage *stage = plan_stage(plan, routine, "wind: given", &plan->cells);
    for (int axis = 0; axis < builder->grid.axes; axis++) {
        Node values[2] = {zero, zero};
        for (int high = !faces->edge[axis]; high < 2; high++)
            values[high] = graph_select(
                graph, wind_projection_face_is_open(builder, find_open_faces(builder), axis, high),
                wind_pattern_on_face(pattern, graph, axis, high), zero);
        Node on_edge = graph_select(graph, point_is_at_boundary(&scope, axis, 0), values[0], zero);
        stage_check(plan, stage, GRAPH(graph, finite, graph_add(graph, on_edge, values[1])),
                    builder->wind[axis].place,
                    pool_format(builder->pool, "%s is not finite on a face of the cell",
                                builder->wind[axis].key));
        stage_store(plan, stage, faces->high[axis]->now, values[1]);
        face_wind_store_edge(faces, builder, stage, axis, values[0]);
    }
}

static void plan_copy(ModelBuilder *builder, Routine *routine, const FaceWind *to,
                      const FaceWind *from) {
    Plan *plan = &builder->plan;
    Scope scope = scope_at_centre(builder, 0, 0);
    Stage *stage = plan_stage(plan, routine, "wind: copy", &plan->cells);
    for (int axis = 0; axis < builder->grid.axes; axis++) {
        stage_store(plan, stage, to->high[axis]->now, plan_read(plan, from->high[axis], 0, 0));
        face_wind_store_edge(to, builder, stage, axis, face_wind_edge(from, &scope, axis));
    }
}

/* All patterns share one solver, which works on the arrays `working`. */
static void plan_pattern(ModelBuilder *builder, Routine *routine, const WindPattern *pattern,
                         const FaceWind *working, Routine *projection) {
    const FaceWind *result = &pattern->adjusted;
    plan_given(builder, routine, pattern, working);
    plan_include(&builder->plan, routine, projection);
    if (result != working) plan_copy(builder, routine, result, working);
    for (int axis = 0; axis < builder->grid.axes; axis++)
        if (result->edge[axis])
            replicate_plan(&builder->plan, routine, (ArrayPart){result->edge[axis], 0, 0},
                           MERGE_BITS);
}

/* The changing wind */

typedef struct {
    Graph *graph;
    Node inputs[5]; /* the given wind's components, and its time, which a timed map does not show */
    Node is_stale;  /* a variable */
    uint64_t hash;  /* of the uniform nodes that the stored wind was given by */
} ChangingWind;

/* A frame needs the same wind for each component. */
static bool test_if_stale(void *data, Engine *engine, Diag *diag) {
    (void)engine, (void)diag;
    ChangingWind *wind = data;
    Program program;
    if (!program_build(&program, wind->graph, wind->inputs, COUNT_OF(wind->inputs)))
        return diag_no_memory(diag);
    program_refresh(&program, wind->graph);
    const uint64_t hash = graph_hash_values(wind->graph, program.nodes.at, program.uniform_count);
    program_free(&program);
    graph_set(wind->graph, wind->is_stale, (Value){.number = hash != wind->hash});
    wind->hash = hash;
    return true;
}

static bool needs_pattern(const Plan *plan, const Routine *routine, size_t action,
                          const WindPattern *pattern) {
    const Routine one = {.actions = {&routine->actions.at[action], .count = 1}};
    for (int axis = 0; axis < 3; axis++)
        if (pattern->adjusted.high[axis] &&
            routine_needs(plan, &one, pattern->adjusted.high[axis]->now))
            return true;
    return false;
}

/* The index of the routine's first action that reads any of the patterns, or else its length. */
static size_t first_reader(const Plan *plan, const Routine *routine, const WindPattern *patterns,
                           int count) {
    for (size_t i = 0; i < routine->actions.count; i++)
        for (int k = 0; k < count; k++)
            if (needs_pattern(plan, routine, i, &patterns[k])) return i;
    return routine->actions.count;
}

static void insert(Plan *plan, Routine *routine, size_t index, Routine *body) {
    plan_include(plan, routine, body);
    if (plan_ok(plan)) routine_move_last(routine, index);
}

static bool is_a_body(const Plan *plan, const Routine *routine) {
    for (size_t i = 0; i < plan->routines.count; i++)
        for (size_t k = 0; k < plan->routines.at[i]->actions.count; k++)
            if (plan->routines.at[i]->actions.at[k].repeat.body == routine) return true;
    return false;
}

/* A step has the wind of its middle. What runs between steps has that of its own time. */
static void plan_changing(ModelBuilder *builder, Routine *projection, size_t readers) {
    Plan *plan = &builder->plan;
    const WindPatterns *patterns = builder->wind_patterns;
    const WindPattern *pattern = &patterns->changing;
    ChangingWind *wind = POOL_NEW(builder->pool, ChangingWind, 1);
    Routine *update = plan_routine(plan);
    if (!plan_ok(plan)) return;
    *wind = (ChangingWind){builder->graph,
                           {[3] = plan->step, patterns->fraction},
                           .is_stale = graph_variable(builder->graph, VARIES_TIME, 0)};
    for (int axis = 0; axis < 3; axis++)
        wind->inputs[axis] = axis < builder->grid.axes ? pattern->given[axis] : plan->step;
    plan_call(plan, update, test_if_stale, wind);
    plan_pattern(builder, plan_repeat(plan, update, "", wind->is_stale, NULL), pattern,
                 &pattern->adjusted, projection);
    for (size_t i = 0; plan_ok(plan) && i < readers; i++) {
        Routine *routine = plan->routines.at[i];
        const size_t index = first_reader(plan, routine, pattern, 1);
        if (index == routine->actions.count || is_a_body(plan, routine)) continue;
        const bool is_for_step =
            routine == builder->step || routine == builder->survey || routine == builder->prepare;
        Node fraction = builder_number(builder, is_for_step ? 0.5 : 0);
        Routine *solve = plan_routine(plan);
        plan_assign(plan, solve, &patterns->fraction, &fraction, 1);
        plan_include(plan, solve, update);
        insert(plan, routine, index, solve);
    }
}

bool adjusted_wind_plan(ModelBuilder *builder) {
    Plan *plan = &builder->plan;
    const WindPatterns *patterns = builder->wind_patterns;
    if (!patterns || (!patterns->steady_count && !patterns->fraction)) return true;
    const size_t readers = plan->routines.count;
    const FaceWind *working =
        &(patterns->fraction ? &patterns->changing : patterns->steady)->adjusted;
    const size_t index =
        MIN_OF(first_reader(plan, builder->start, patterns->steady, patterns->steady_count),
               first_reader(plan, builder->start, &patterns->changing, 1));
    Routine *at_start = plan_routine(plan);
    Routine *projection = wind_projection_plan(builder, working, find_open_faces(builder), at_start,
                                               wind_place(builder, 0));
    if (!projection) return false;
    for (int k = patterns->steady_count - 1; k >= 0; k--)
        plan_pattern(builder, at_start, &patterns->steady[k], working, projection);
    if (patterns->fraction) plan_changing(builder, projection, readers);
    insert(plan, builder->start, index, at_start);
    return plan_ok(plan);
}
