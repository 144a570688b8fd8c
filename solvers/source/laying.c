/* laying.c: traces the releases three times with one kernel: to mark the rows that they reach, and
   then for the two passes of a reproducible sum. */
#include "solvers/source/laying.h"

#include "solvers/advection/face_flux.h"
#include "solvers/compiler/plan/footprint.h"
#include "solvers/runtime/engine/engine.h"
#include "solvers/source/kernels/trace.h"
#include "solvers/source/ops.h"

/* A grid of this many cells gets memory for all its rows if it is laid in every step, so that a
   step need not wait to count them. */
enum { MAX_DENSE_CELLS = 1 << 20 };

enum { SOLID_ARGUMENT = 2, RANGE_ARGUMENT = 11 }; /* of op_trace_next */
enum { LIST_RANGE_ARGUMENT = 5 };                 /* of op_cell_release_list */

static size_t trace_bytes(const Plan *plan) {
    (void)plan;
    return sizeof(Trace);
}

const OpState TRACE = {"trace", "Trace", "solvers/source/kernels/release.h", trace_bytes,
                       .is_zeroed = true};

void footprint_trace(Footprint *footprint, Node node) {
    const Node *arguments = graph_arguments(footprint->graph, node);
    int range = graph_int_argument(footprint->graph, node, RANGE_ARGUMENT);
    if (range && arguments[SOLID_ARGUMENT] != arguments[0])
        footprint_read_cells(footprint, node, SOLID_ARGUMENT, range + TRACE_MARGIN);
    if (range)
        footprint_check_distance(footprint, graph_make(footprint->graph, &op_trace_reach, 0, NULL));
}

void footprint_cell_release(Footprint *footprint, Node node) {
    footprint_read_cells(footprint, node, 0,
                         graph_int_argument(footprint->graph, node, LIST_RANGE_ARGUMENT));
}

static Node item_number(ModelBuilder *builder) {
    return graph_make(builder->graph, &op_item_number, 0, NULL);
}

/* The velocity is the one that the field's scheme uses, so that each step's stretch of a plume
   meets the one before it. */
static void find_velocity(Laying *laying) {
    ModelBuilder *builder = laying->builder;
    const Field *field = laying->field;
    EvalPoint probe = {.absolute = true, .interpolates = true};
    for (int axis = 0; axis < 3; axis++)
        probe.position[axis] = GRAPH(builder->graph, trace_probe, builder_number(builder, axis));
    for (int axis = 0; axis < 3; axis++) {
        Scope scope = displacement_scope(builder, WHOLE_STEP);
        scope.point = &probe;
        Node *velocity = &laying->velocity[axis];
        if (axis >= builder->grid.axes) *velocity = builder_number(builder, 0);
        else if (field->advection == ADVECTION_CONSERVATIVE)
            *velocity = face_flux_displacement(&scope, field, axis, WHOLE_STEP);
        else *velocity = displacement_at(&scope, field, axis, WHOLE_STEP);
        laying->is_advected |= !graph_is(builder->graph, *velocity, 0);
        laying->wind_changes |= (graph_varies(builder->graph, *velocity) & VARIES_TIME) != 0;
    }
}

bool laying_prepare(Laying *out, ModelBuilder *builder, Field *field, BudgetTerm term,
                    Node weight) {
    *out = (Laying){builder, field, term, .weight = weight};
    find_velocity(out);
    out->layers = out->is_advected && builder->order == 2 ? 2 : 1;
    return plan_ok(&builder->plan);
}

static bool suits_dense_storage(const Plan *plan) {
    return plan_cells_per_rank(plan) <= MAX_DENSE_CELLS;
}

static bool allocate(Laying *laying, int64_t releases, bool is_dense) {
    ModelBuilder *builder = laying->builder;
    Plan *plan = &builder->plan;
    const int *cells = plan->shape.cells;
    size_t words = plan->precision == PRECISION_SINGLE ? DEPOSIT_WORDS_F32 : DEPOSIT_WORDS_F64;
    laying->rows.count = (int64_t)cells[1] * cells[2] * laying->layers;
    domain_start_growing(&laying->releases, builder->graph, "release", releases);
    domain_start_growing(&laying->entries, builder->graph, "the cells that releases reach",
                         (1 + (is_dense ? laying->rows.count : 0)) * cells[0]);
    laying->release_count = plan_array(plan, sizeof(u64), 1, VARIES_TIME);
    laying->list = plan_column(plan, &laying->releases, sizeof(Release));
    laying->lost = plan_column(plan, &laying->releases, plan_real_bytes(plan));
    laying->table = plan_array(plan, sizeof(u32), laying->rows.count, VARIES_TIME);
    laying->used = plan_array(plan, sizeof(u64), 1, VARIES_TIME);
    laying->exponents = plan_column(plan, &laying->entries, sizeof(u32));
    laying->words = plan_column(plan, &laying->entries, words * sizeof(u64));
    laying->gains = plan_column(plan, &laying->entries, plan_real_bytes(plan));
    if (!plan_ok(plan)) return false;
    laying->list->for_host = laying->release_count->for_host = laying->used->for_host = true;
    return true;
}

bool laying_upload(Laying *laying, const Release *releases, size_t count, Engine *engine,
                   Diag *diag) {
    int64_t length = (int64_t)count;
    return engine_write(engine, laying->release_count, &length, diag) &&
           (!length || (engine_grow(engine, &laying->releases, length, diag) &&
                        engine_write_part(engine, laying->list, 0, length, releases, diag)));
}

static bool fit_releases(void *data, Engine *engine, Diag *diag) {
    Laying *laying = data;
    int64_t count = 0;
    return engine_read(engine, laying->release_count, 0, 1, &count, diag) &&
           engine_grow(engine, &laying->releases, count, diag);
}

static bool fit_rows(void *data, Engine *engine, Diag *diag) {
    Laying *laying = data;
    int64_t used = 0;
    return engine_read(engine, laying->used, 0, 1, &used, diag) &&
           engine_grow(engine, &laying->entries, (used + 1) * laying->builder->plan.shape.cells[0],
                       diag);
}

/* Where the reach spans the grid, nothing checks it. */
static int trace_range(const Laying *laying) {
    const Plan *plan = &laying->builder->plan;
    int reach = plan->decomposition.reach,
        cells = plan->shape.global_cells[plan->decomposition.axis];
    if (!laying->is_advected) return 0;
    return reach >= cells ? cells : max_int(reach - TRACE_MARGIN, 1);
}

/* The pass is a variable, and each pass has the effects of the first, so that all share a kernel.
 */
static Stage *plan_pass(Laying *laying, Routine *routine, const char *name, int pass,
                        const Stage *first) {
    ModelBuilder *builder = laying->builder;
    Plan *plan = &builder->plan;
    Stage *stage = plan_stage(plan, routine, name, &laying->releases);
    stage_add_next(
        plan, stage,
        GRAPH(builder->graph, trace_next, laying->list->now, laying->release_count->now,
              builder->solid ? builder->solid->array->now : laying->list->now,
              builder_number(builder, (builder->solid != NULL) | (laying->layers == 2) << 1),
              builder_number(builder, boundary_inflow_faces(&laying->field->boundary)),
              laying->table->now, laying->exponents->now, laying->words->now,
              laying->entries.entries, graph_variable(builder->graph, VARIES_PARAMETER, pass),
              builder_number(builder, plan->decomposition.axis),
              builder_number(builder, trace_range(laying)), laying->velocity[0],
              laying->velocity[1], laying->velocity[2]));
    for (size_t i = 0; first && i < first->effects.count; i++)
        stage_add(plan, stage, first->effects.at[i]);
    return stage;
}

/* A uniform node: whether any cell has a late gain. */
static Node plan_any_late(Laying *laying, Routine *routine, const char *name) {
    ModelBuilder *builder = laying->builder;
    Graph *graph = builder->graph;
    ReductionPass pass = reduction_pass_start(&builder->plan, routine, name);
    Node is_late =
        GRAPH(graph, wide_less, builder_number(builder, (double)laying->rows.count / 2 - 1),
              item_number(builder));
    return reduction_max(
        &pass, &laying->rows,
        graph_and(graph, is_late, GRAPH(graph, gain_row_is_marked, laying->table->now)));
}

/* A rank holds the gains of its own cells only. Other stages may need those of its halo, so there
   they are copied to an array of cells, which the ranks can exchange. */
static Node plan_gain(Laying *laying, Routine *routine, const char *name, int which) {
    ModelBuilder *builder = laying->builder;
    Plan *plan = &builder->plan;
    Node gain = GRAPH(builder->graph, gain_of_cell, laying->table->now, laying->gains->now,
                      builder_number(builder, which));
    if (plan->decomposition.ranks) {
        Array *copy = plan_cell_array(plan, VARIES_TIME);
        if (copy) stage_store(plan, plan_stage(plan, routine, name, &plan->cells), copy->now, gain);
        gain = plan_read(plan, copy, 0, 0);
    }
    return graph_multiply(builder->graph, laying->weight, gain);
}

/* What leaves the grid within the step never reaches a cell, so the budget must count it apart. */
static bool counts_losses(const Laying *laying) {
    return laying->field->budget.enabled && laying->is_advected &&
           laying->term != BUDGET_BOUNDARY && boundary_inflow_faces(&laying->field->boundary);
}

static void plan_budget(Laying *laying, Routine *routine, const char *name) {
    ModelBuilder *builder = laying->builder;
    Plan *plan = &builder->plan;
    Graph *graph = builder->graph;
    const Budget *budget = &laying->field->budget;
    if (!counts_losses(laying)) return;
    Stage *stage = plan_stage(plan, routine, name, &laying->releases);
    Node lost = graph_multiply(graph, GRAPH(graph, read_own, laying->lost->now),
                               graph_scale(graph, laying->weight, builder->dt));
    stage_accumulate(plan, stage, budget->gained[laying->term], lost);
    stage_accumulate(plan, stage, budget->gained[BUDGET_BOUNDARY], GRAPH(graph, negate, lost));
}

static void plan_traces(Laying *laying, Routine *routine, const char *name, bool is_dense,
                        Place place) {
    ModelBuilder *builder = laying->builder;
    Plan *plan = &builder->plan;
    Graph *graph = builder->graph;
    plan_clear(plan, routine, laying->table);
    plan_clear(plan, routine, laying->used);
    if (counts_losses(laying)) plan_clear(plan, routine, laying->lost);
    Stage *first = plan_pass(laying, routine, name, PASS_MARK_ROWS, NULL);
    stage_store(plan, first, laying->lost->now,
                GRAPH(graph, trace_lost, builder_number(builder, plan->decomposition.axis)));
    stage_check(plan, first, graph_make(graph, &op_trace_is_complete, 0, NULL), place,
                "the wind goes over a million cells in one step");
    stage_add(plan, plan_stage(plan, routine, name, &laying->rows),
              GRAPH(graph, gain_place_row, laying->table->now, laying->used->now));
    if (!is_dense) plan_call(plan, routine, fit_rows, laying);
    plan_pass(laying, routine, name, PASS_MAX_EXPONENT, first);
    plan_pass(laying, routine, name, PASS_ADD, first);
    stage_add(plan, plan_stage(plan, routine, name, &laying->entries),
              GRAPH(graph, gain_collect, laying->exponents->now, laying->words->now,
                    laying->entries.entries, laying->used->now, laying->gains->now));
}

static void add_late_gain(Graph *graph, LateGain *sum, LateGain gain) {
    *sum = sum->rate ? (LateGain){graph_add(graph, sum->rate, gain.rate),
                                  GRAPH(graph, max, sum->is_due, gain.is_due)}
                     : gain;
}

Node laying_plan(Laying *laying, Routine *routine, Routine *budgets, Place place) {
    ModelBuilder *builder = laying->builder;
    Field *field = laying->field;
    bool in_step = routine == builder->step,
         is_dense = in_step && suits_dense_storage(&builder->plan);
    const char *name = pool_format(builder->pool, "sources of %s", field->cell_array.name);
    if (!allocate(laying, 1, is_dense)) return 0;
    if (laying->is_due) routine = plan_repeat(&builder->plan, routine, "", laying->is_due, NULL);
    plan_traces(laying, routine, name, is_dense, place);
    if (laying->layers == 2) {
        Node rate = plan_gain(laying, routine, name, 1);
        Node is_due = in_step ? builder_number(builder, 1) : plan_any_late(laying, routine, name);
        add_late_gain(builder->graph, &field->late_gains[laying->term], (LateGain){rate, is_due});
    }
    plan_budget(laying, budgets, name);
    return plan_gain(laying, routine, name, 0);
}

static void plan_listing(Laying *laying, Routine *routine, const char *name, const Array *rates) {
    ModelBuilder *builder = laying->builder;
    Plan *plan = &builder->plan;
    plan_clear(plan, routine, laying->release_count);
    stage_add(plan, plan_stage(plan, routine, name, &laying->held_cells),
              GRAPH(builder->graph, cell_release_list, rates->now, laying->list->now,
                    laying->release_count->now, laying->releases.entries,
                    builder_number(builder, plan->decomposition.axis),
                    builder_number(builder, trace_range(laying))));
}

/* On a large grid the cells are listed twice: first only to count them. */
Node laying_plan_from_cells(Laying *laying, Node rate, Place place) {
    ModelBuilder *builder = laying->builder;
    Plan *plan = &builder->plan;
    Field *field = laying->field;
    bool is_dense = suits_dense_storage(plan);
    const char *name = pool_format(builder->pool, "lay %s from %s", field->cell_array.name,
                                   BUDGET_NAMES[laying->term]);
    const Array *rates = plan_cell_array(plan, VARIES_TIME);
    laying->held_cells.count = plan->cells.count;
    if (!allocate(laying, is_dense ? plan->cells.count : 1, is_dense)) return 0;
    Node is_due = GRAPH(builder->graph, less, builder_number(builder, 0), laying->weight);
    Routine *routine = plan_repeat(plan, builder->step, "", is_due, NULL);
    stage_store(plan, plan_stage(plan, routine, name, &plan->cells), rates->now, rate);
    plan_listing(laying, routine, name, rates);
    if (!is_dense) {
        plan_call(plan, routine, fit_releases, laying);
        plan_listing(laying, routine, name, rates);
    }
    plan_traces(laying, routine, name, is_dense, place);
    if (laying->layers == 2)
        field->late_gains[laying->term] = (LateGain){plan_gain(laying, routine, name, 1), is_due};
    plan_budget(laying, routine, name);
    return plan_gain(laying, routine, name, 0);
}

static void plan_late_gain(ModelBuilder *builder, const Field *field, BudgetTerm term) {
    Plan *plan = &builder->plan;
    const LateGain *late = &field->late_gains[term];
    Routine *routine = plan_repeat(plan, builder->step, "", late->is_due, NULL);
    Stage *stage = plan_stage(plan, routine, "late gains", &plan->cells);
    Node gain = graph_scale(builder->graph, late->rate, builder->dt);
    budget_record(builder, stage, &field->budget, term, gain);
    field_add(builder, stage, field, gain);
}

bool laying_plan_late_gains(ModelBuilder *builder) {
    for (size_t i = 0; i < builder->fields.count; i++)
        for (BudgetTerm term = 0; term < BUDGET_TERMS; term++)
            if (builder->fields.at[i]->late_gains[term].rate)
                plan_late_gain(builder, builder->fields.at[i], term);
    return plan_ok(&builder->plan);
}
