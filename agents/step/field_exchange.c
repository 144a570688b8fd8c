/* field_exchange.c: sums the agents' rates and their slopes in each cell, and chooses in each step
   between the solve and the explicit exchange of take.c and field_coupling.c. */
#include "agents/step/field_exchange.h"

#include "agents/step/kind_rates.h"
#include "agents/step/shared_rates.h"
#include "solvers/advection/displacement.h"
#include "solvers/diffusion/diffusion.h"
#include "solvers/implicit/first_balance.h"
#include "solvers/implicit/implicit_steps.h"
#include "solvers/implicit/steady_fields.h"

#include <math.h>

struct GroupExchange {
    const FieldGroup *group;
    KindRates *rates;    /* for each field of the group, one for each kind */
    ImplicitPhase phase; /* zeroed unless the group is solved with its agents */
};

static KindRates *rates_of(const StepPlan *step, const GroupExchange *exchange, size_t field) {
    return exchange->rates + field * step->count;
}

static bool is_taken_from(const StepPlan *step, const FieldGroup *group) {
    for (size_t i = 0; i < group->count; i++)
        for (size_t k = 0; k < step->count; k++)
            if (kind_find_take(step->kinds[k].kind, group->fields[i])) return true;
    return false;
}

static bool may_be_solved(ModelBuilder *builder, const FieldGroup *group) {
    bool any_diffuses = false;
    for (size_t i = 0; i < group->count; i++)
        any_diffuses |= diffusion_is_given(builder, group->fields[i]);
    return group->fields[0]->is_steady ||
           (any_diffuses && implicit_steps_fit(builder, group) != IMPLICIT_UNSUITED);
}

static bool reads_field(const StepPlan *step, const KindRates *rates) {
    for (size_t k = 0; k < step->count; k++)
        if (!graph_is(step->builder->graph, rates[k].strength, 0)) return true;
    return false;
}

/* Sums in each cell */

static Stage *add_stage(const StepPlan *step, Routine *routine, const KindRates *rates) {
    const Kind *kind = rates->agent->kind;
    return plan_stage(&step->builder->plan, routine,
                      pool_format(step->builder->pool, "%s: rates", kind->name), &kind->domain);
}

/* Scatters a term of each kind. False if all are 0. A slope that is not finite is left out. */
static bool plan_scatter(StepPlan *step, Routine *routine, const KindRates *rates,
                         const Node *terms) {
    ModelBuilder *builder = step->builder;
    bool has_any = false;
    for (int adds = 0; adds < 2; adds++)
        for (size_t k = 0; k < step->count; k++) {
            if (graph_is(builder->graph, terms[k], 0) ||
                !deposit_allocate(&step->exchange_sums, builder, NULL))
                continue;
            has_any = true;
            const EvalPoint point = kind_rates_point(&rates[k]);
            stage_add(&builder->plan, add_stage(step, routine, &rates[k]),
                      (adds ? deposit_add_at
                            : deposit_max_exponent_at)(&step->exchange_sums, builder,
                                                       cell_at(builder, point.position), terms[k]));
        }
    return has_any;
}

static Node collect_per_volume(StepPlan *step, Stage *stage) {
    return graph_scale(step->builder->graph,
                       deposit_collect(&step->exchange_sums, step->builder, stage),
                       1 / step->builder->grid.volume);
}

/* Each kind's rate of one sort, or for RATES its strength. NULL on failure. */
static const Node *list_terms(const StepPlan *step, const KindRates *rates, RateKind which) {
    Node *terms = POOL_NEW(step->builder->pool, Node, step->count);
    for (size_t k = 0; terms && k < step->count; k++)
        terms[k] = which == RATES ? rates[k].strength : rates[k].rates[which];
    return terms;
}

/* NULL if all are 0. */
static const Array *plan_cell_sums(StepPlan *step, Routine *routine, const KindRates *rates,
                                   RateKind which) {
    Plan *plan = &step->builder->plan;
    const Node *terms = list_terms(step, rates, which);
    if (!terms || !plan_scatter(step, routine, rates, terms)) return NULL;
    const Array *sums = plan_cell_array(plan, VARIES_TIME);
    Stage *stage = plan_stage(plan, routine, "agents' rates", &plan->cells);
    if (sums) stage_store(plan, stage, sums->now, collect_per_volume(step, stage));
    return sums;
}

/* A uniform node: the largest fraction of a cell's value that its agents change in a step. */
static Node plan_strength(StepPlan *step, const KindRates *rates) {
    ModelBuilder *builder = step->builder;
    Graph *graph = builder->graph;
    const Node *terms = list_terms(step, rates, RATES);
    if (!terms || !plan_scatter(step, builder->step, rates, terms))
        return builder_number(builder, 0);
    ReductionPass pass = reduction_pass_start(&builder->plan, builder->step, "agents' rates");
    Stage *stage = plan_stage(&builder->plan, builder->step, pass.name, &builder->plan.cells);
    return graph_scale(graph,
                       reduction_max(&pass, &builder->plan.cells, collect_per_volume(step, stage)),
                       builder->dt);
}

/* The solve */

static void plan_settlement(StepPlan *step, CellExchange *exchange, const KindRates *rates) {
    ModelBuilder *builder = step->builder;
    Plan *plan = &builder->plan;
    Graph *graph = builder->graph;
    const Array *column = column_scratch(builder, rates->agent->kind, false);
    if (!exchange->share) exchange->share = plan_cell_array(plan, VARIES_TIME);
    if (!plan_ok(plan)) return;
    rates->take->solved = GRAPH(graph, read_own, column->now);
    Node share = kind_rates_read_cell(rates, exchange->share),
         demand = graph_scale(graph, rates->rates[RATE_TAKE], builder->dt);
    plan_clear(plan, exchange->reset, column);
    stage_add(
        plan, add_stage(step, exchange->settle, rates),
        column_store(builder, column, own_slot(builder),
                     graph_add(graph, rates->take->solved, graph_multiply(graph, demand, share))));
}

static void plan_cell_exchange(StepPlan *step, Field *field, const KindRates *rates,
                               Node defers_sources) {
    ModelBuilder *builder = step->builder;
    CellExchange *exchange = field->exchange = POOL_NEW(builder->pool, CellExchange, 1);
    if (!exchange) return;
    exchange->evaluate = plan_routine(&builder->plan);
    exchange->reset = plan_routine(&builder->plan);
    exchange->settle = plan_routine(&builder->plan);
    exchange->defers_sources = defers_sources;
    if (!plan_ok(&builder->plan)) return;
    Node *sums[RATES] = {&exchange->take, &exchange->take_slope, &exchange->emission,
                         &exchange->emission_slope};
    for (RateKind which = 0; which < RATES; which++) {
        const Array *array = plan_cell_sums(step, exchange->evaluate, rates, which);
        *sums[which] = array ? plan_read(&builder->plan, array, 0, 0) : builder_number(builder, 0);
    }
    for (const KindRates *kind = rates; kind < rates + step->count; kind++) {
        if (kind->take) plan_settlement(step, exchange, kind);
        if (kind->emission) kind->emission->is_solved = true;
    }
}

static bool check_emissions_are_known(const StepPlan *step, const Field *field,
                                      const KindRates *rates) {
    for (size_t k = 0; field->is_steady && k < step->count; k++) {
        const Emission *emission = kind_find_emission(step->kinds[k].kind, field);
        if (emission && !rates[k].emission)
            return diag_refuse(step->builder->diag, emission->rate.place,
                               "%s is solved together with what agents take from the steady field, "
                               "so it cannot read taken, lost, caught or next; keep that in a "
                               "state, and read the state a step later",
                               emission->rate.key);
    }
    return true;
}

/* An explicit exchange has its rate wrong by half of its strength. Where solves are slow, that must
   be a tenth. A wind that dominates renews the air, so it is right until it would need more than a
   cell holds. */
static Node plan_is_implicit(StepPlan *step, const GroupExchange *exchange, const PassingAir *air) {
    ModelBuilder *builder = step->builder;
    Graph *graph = builder->graph;
    Node strength = builder_number(builder, 0);
    if (exchange->group->fields[0]->is_steady) return builder_number(builder, 1);
    for (size_t i = 0; i < exchange->group->count; i++)
        strength = GRAPH(graph, max, strength, plan_strength(step, rates_of(step, exchange, i)));
    const bool is_slow = implicit_steps_fit(builder, exchange->group) == IMPLICIT_SLOW;
    Node limit = builder_number(builder, 2 * fmax(builder->tolerance, is_slow ? 0.1 : 0));
    return GRAPH(graph, less,
                 graph_select(graph, air->dominates, builder_number(builder, 1.001), limit),
                 strength);
}

static void follow_the_air(StepPlan *step, const GroupExchange *exchange, const PassingAir *air,
                           SubstepClock clock, Routine *solve) {
    for (size_t k = 0; k < step->count; k++) {
        const UpwindCells *cells = upwind_cells_plan(air, clock, exchange->rates[k].agent, solve);
        for (size_t i = 0; cells && i < exchange->group->count; i++) {
            KindRates *rates = rates_of(step, exchange, i) + k;
            rates->cells = cells;
            for (RateKind which = 0; which < RATES; which++)
                rates->rates[which] = upwind_cells_read(cells, rates->rates[which]);
        }
    }
}

static bool plan_solve(StepPlan *step, GroupExchange *exchange, bool is_early) {
    ModelBuilder *builder = step->builder;
    Plan *plan = &builder->plan;
    const FieldGroup *group = exchange->group;
    const PassingAir air = passing_air_plan(builder, group);
    const SubstepClock clock = implicit_steps_new_clock(builder->graph, air.least_substeps);
    Node is_implicit = plan_is_implicit(step, exchange, &air);
    Routine *solve = plan_repeat(plan, builder->step, "", is_implicit, NULL);
    follow_the_air(step, exchange, &air, clock, solve);
    for (size_t i = 0; plan_ok(plan) && i < group->count; i++) {
        const KindRates *rates = rates_of(step, exchange, i);
        group->fields[i]->is_solved_with_agents = is_implicit;
        plan_cell_exchange(step, group->fields[i], rates, air.dominates);
        for (size_t k = 0; is_early && plan_ok(plan) && k < step->count; k++)
            shared_rates_plan(step, &rates[k], group, clock);
    }
    if (!plan_ok(plan) ||
        !(group->fields[0]->is_steady
              ? steady_fields_plan(&exchange->phase, builder, group, true)
              : implicit_steps_plan_with_agents(&exchange->phase, builder, group, clock)))
        return false;
    plan_include(plan, solve, exchange->phase.solve);
    return plan_ok(plan);
}

static bool plan_group(StepPlan *step, GroupExchange *exchange, bool is_early) {
    ModelBuilder *builder = step->builder;
    Plan *plan = &builder->plan;
    const FieldGroup *group = exchange->group;
    const bool is_steady = group->fields[0]->is_steady;
    bool needs_solve = is_steady && is_early;
    if (!(exchange->rates = POOL_NEW(builder->pool, KindRates, group->count * step->count)))
        return false;
    for (size_t i = 0; i < group->count; i++) {
        KindRates *rates = rates_of(step, exchange, i);
        for (size_t k = 0; k < step->count; k++)
            rates[k] = kind_rates_lower(step, &step->kinds[k], group, group->fields[i], is_early);
        if (!plan_ok(plan) || !check_emissions_are_known(step, group->fields[i], rates))
            return false;
        needs_solve |= reads_field(step, rates) &&
                       (is_steady || diffusion_is_given(builder, group->fields[i]));
    }
    return !needs_solve || plan_solve(step, exchange, is_early);
}

static bool is_exchanged(const StepPlan *step, const FieldGroup *group) {
    for (size_t i = 0; i < group->count; i++)
        for (size_t k = 0; k < step->count; k++)
            if (kind_find_emission(step->kinds[k].kind, group->fields[i])) return true;
    return is_taken_from(step, group);
}

/* Takes need an early solve. So does secretion into a steady field, for the first balance, and one
   whose rate other keys share. */
static bool is_solved_early(StepPlan *step, const FieldGroup *group) {
    bool is_known = true, reads_own = false, is_shared = group->fields[0]->is_steady;
    for (size_t i = 0; is_known && i < group->count; i++)
        for (const KindPlan *kind_plan = step->kinds; kind_plan < step->kinds + step->count;
             kind_plan++) {
            const Emission *emission = kind_find_emission(kind_plan->kind, group->fields[i]);
            Node rate = emission ? kind_rates_lower_early(step, kind_plan->kind, emission) : 0;
            is_known &= !emission || rate;
            reads_own |= rate && field_is_read_by(step->builder, &rate, 1, group->fields[i]);
            is_shared |= rate && shared_rates_exist(step, kind_plan->kind, group, group->fields[i]);
        }
    return is_taken_from(step, group) || (is_known && reads_own && is_shared);
}

static bool plan_groups(StepPlan *step, bool is_early) {
    bool ok = true;
    for (size_t i = 0; ok && i < step->exchange_count; i++) {
        GroupExchange *exchange = &step->exchanges[i];
        if (!exchange->rates && is_exchanged(step, exchange->group) &&
            may_be_solved(step->builder, exchange->group) &&
            (!is_early || is_solved_early(step, exchange->group)))
            ok = plan_group(step, exchange, is_early);
    }
    return ok && plan_ok(&step->builder->plan);
}

static bool kind_reads(StepPlan *step, Kind *kind, const Field *exchanged, const Field *read) {
    const Take *take = kind_find_take(kind, exchanged);
    const Emission *emission = kind_find_emission(kind, exchanged);
    AgentScope *probe = take || emission ? kind_rates_new_probe(step, kind) : NULL;
    if (!probe) return false;
    Node zero = builder_number(step->builder, 0);
    const Node rates[] = {take ? formula_lower(&take->rate, &probe->scope) : zero,
                          emission ? formula_lower(&emission->rate, &probe->scope) : zero};
    return plan_ok(&step->builder->plan) &&
           field_is_read_by(step->builder, rates, COUNT_OF(rates), read);
}

/* Two groups that would each be solved must be solved together, if an agent's exchange with one
   reads the other: as in take.a = a * b and take.b = a * b. */
static bool join_groups(StepPlan *step) {
    ModelBuilder *builder = step->builder;
    FieldGroup *groups = NULL;
    size_t count = 0, solved_count = 0;
    Field **solved = POOL_NEW(builder->pool, Field *, builder->fields.count);
    if (!solved || !field_groups_find(builder, &groups, &count)) return false;
    for (const FieldGroup *group = groups; group < groups + count; group++)
        for (size_t i = 0; !group->fields[0]->is_steady && i < group->count; i++) {
            Field *field = group->fields[i];
            bool reads_own = false;
            for (size_t k = 0; k < step->count; k++)
                reads_own |= kind_reads(step, step->kinds[k].kind, field, field);
            if (reads_own && diffusion_is_given(builder, field) && may_be_solved(builder, group))
                solved[solved_count++] = field;
        }
    for (size_t a = 0; a < solved_count; a++)
        for (size_t b = 0; b < solved_count; b++)
            for (const KindPlan *plan = step->kinds; a != b && plan < step->kinds + step->count;
                 plan++)
                if (kind_reads(step, plan->kind, solved[a], solved[a]) &&
                    kind_reads(step, plan->kind, solved[b], solved[a]))
                    field_groups_join(solved[a], solved[b]);
    return plan_ok(&builder->plan);
}

bool field_exchange_plan_takes(StepPlan *step) {
    ModelBuilder *builder = step->builder;
    FieldGroup *groups = NULL;
    if (!step->count) return first_balance_plan_start(builder);
    if (!join_groups(step) || !field_groups_find(builder, &groups, &step->exchange_count) ||
        !(step->exchanges = POOL_NEW(builder->pool, GroupExchange, step->exchange_count)))
        return false;
    for (size_t i = 0; i < step->exchange_count; i++) step->exchanges[i].group = &groups[i];
    if (!plan_groups(step, true) || !first_balance_plan_start(builder)) return false;
    for (size_t i = 0; i < step->exchange_count; i++)
        if (groups[i].fields[0]->is_steady && groups[i].fields[0]->exchange)
            first_balance_add(builder, step->exchanges[i].phase.store);
    return plan_ok(&builder->plan);
}

/* Without a solve, a cell's emissions are scaled down where they would pass their own balance. In
   calm air, an emission that can be solved is explicit only while it is too weak for that. */
static void limit_emissions(StepPlan *step, const Field *field, bool has_wind) {
    ModelBuilder *builder = step->builder;
    Graph *graph = builder->graph;
    KindRates *rates = POOL_NEW(builder->pool, KindRates, step->count);
    for (size_t k = 0; rates && k < step->count; k++) {
        Emission *emission = kind_find_emission(step->kinds[k].kind, field);
        if (emission && emission->is_solved && !has_wind) emission = NULL;
        rates[k] = (KindRates){step->kinds[k].after_claims, field, .emission = emission};
        rates[k].rates[RATE_EMISSION_SLOPE] =
            emission ? kind_rates_emission_slope(rates[k].agent, field, emission->value)
                     : builder_number(builder, 0);
    }
    const Array *slopes = plan_ok(&builder->plan)
                              ? plan_cell_sums(step, builder->step, rates, RATE_EMISSION_SLOPE)
                              : NULL;
    for (const KindRates *kind = rates; slopes && kind < rates + step->count; kind++) {
        if (!kind->emission) continue;
        Node strength = graph_scale(graph, point_read_along(&kind->agent->scope, slopes->now, 0, 0),
                                    -builder->dt);
        kind->emission->value = graph_divide(
            graph, kind->emission->value, GRAPH(graph, max, strength, builder_number(builder, 1)));
    }
}

bool field_exchange_plan_emissions(StepPlan *step) {
    ModelBuilder *builder = step->builder;
    bool ok = plan_groups(step, false);
    for (size_t i = 0; ok && builder->tolerance && i < step->exchange_count; i++) {
        const FieldGroup *group = step->exchanges[i].group;
        bool has_wind = false;
        for (size_t k = 0; k < group->count; k++)
            has_wind |= displacement_axes(builder, group->fields[k]) != 0;
        for (size_t k = 0; k < group->count; k++) limit_emissions(step, group->fields[k], has_wind);
    }
    return ok && plan_ok(&builder->plan);
}

bool field_exchange_plan_commits(StepPlan *step) {
    ModelBuilder *builder = step->builder;
    Plan *plan = &builder->plan;
    for (size_t i = 0; i < step->exchange_count; i++) {
        const GroupExchange *exchange = &step->exchanges[i];
        if (!exchange->phase.solve) continue;
        Routine *commit = plan_repeat(plan, builder->step, "",
                                      exchange->group->fields[0]->is_solved_with_agents, NULL);
        implicit_phase_plan_commit(&exchange->phase, plan, commit);
    }
    return plan_ok(plan);
}
