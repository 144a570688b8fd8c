/* rates.c: lowers a field's terms, records them in its budget, and stores its values. */
#include "solvers/reaction/rates.h"

#include "solvers/diffusion/deposition.h"
#include "solvers/diffusion/flux_limiter.h"
#include "solvers/grid/solid.h"
#include "solvers/reaction/noise.h"

Rates rates_lower(const GroupPlanner *planner, size_t index, Node time, Node span) {
    ModelBuilder *builder = planner->builder;
    Graph *graph = builder->graph;
    const Diffusivity *diffusivity = &planner->workspaces[index].diffusivity;
    const Field *field = diffusivity->field;
    Scope scope = scope_at_centre(builder, ALLOW_ALL_LOCAL, time);
    Rates rates = {.reaction = noise_split(builder, field, time).smooth,
                   .noise = planner->workspaces[index].noise};
    Node released = graph_add(graph, graph_add(graph, field->from_sources, field->from_agents),
                              field->from_faces);
    rates.supply = graph_add(graph, rates.noise, released);
    rates.gain = graph_add(graph, rates.reaction, rates.supply);
    rates.decay = formula_lower(&field->decay, &scope);
    rates.interior = diffusion_interior_gain(diffusivity, builder, time, span);
    rates.dirichlet = diffusion_dirichlet_gain(diffusivity, builder, time, span);
    rates.tensor_boundary = diffusion_tensor_boundary_gain(diffusivity, builder, span);
    rates.flux = diffusion_flux_rate(diffusivity, builder, time);
    rates.deposition = deposition_rate(builder, field, time);
    rates.boundary = graph_add(graph, rates.dirichlet, graph_multiply(graph, span, rates.flux));
    return rates;
}

Gains rates_gains(Graph *graph, const Rates *rates, Node time, Node decayed) {
    return (Gains){{graph_multiply(graph, time, rates->deposition),
                    graph_multiply(graph, time, rates->reaction),
                    graph_multiply(graph, time, rates->flux), decayed}};
}

void rates_record_gains(ModelBuilder *builder, Stage *stage, Field *field, Gains gains) {
    deposition_record(builder, stage, field, gains.of[GAIN_DEPOSITION]);
    budget_record(builder, stage, &field->budget, BUDGET_REACTION, gains.of[GAIN_REACTION]);
    budget_record(builder, stage, &field->budget, BUDGET_BOUNDARY, gains.of[GAIN_FLUX]);
    budget_record(builder, stage, &field->budget, BUDGET_DECAY, gains.of[GAIN_DECAY]);
}

void rates_record_others(ModelBuilder *builder, Stage *stage, Field *field, const Rates *rates,
                         Node span, Node weight) {
    Graph *graph = builder->graph;
    Node time = graph_multiply(graph, span, weight);
    budget_record(
        builder, stage, &field->budget, BUDGET_BOUNDARY,
        graph_add(graph,
                  graph_multiply(graph, weight,
                                 graph_add(graph, rates->dirichlet, rates->tensor_boundary)),
                  graph_multiply(graph, time, field->from_faces)));
    budget_record(builder, stage, &field->budget, BUDGET_REACTION,
                  graph_multiply(graph, time, rates->noise));
    budget_record(builder, stage, &field->budget, BUDGET_SOURCES,
                  graph_multiply(graph, time, field->from_sources));
    budget_record(builder, stage, &field->budget, BUDGET_AGENTS,
                  graph_multiply(graph, time, field->from_agents));
}

void rates_record_all(ModelBuilder *builder, Stage *stage, Field *field, const Rates *rates,
                      Node span, Node weight) {
    Graph *graph = builder->graph;
    Node time = graph_multiply(graph, span, weight),
         decaying = graph_multiply(graph, rates->decay, field_value(builder, field));
    rates_record_gains(builder, stage, field,
                       rates_gains(graph, rates, time,
                                   graph_multiply(graph, graph_scale(graph, time, -1), decaying)));
    rates_record_others(builder, stage, field, rates, span, weight);
}

Stage *rates_add_stage(const GroupPlanner *planner, Routine *routine, Node time) {
    Plan *plan = &planner->builder->plan;
    Stage *coefficients = NULL;
    for (size_t i = 0; i < planner->group->count; i++)
        flux_limiter_plan(&planner->workspaces[i].diffusivity, planner->builder, routine, time);
    for (size_t i = 0; i < planner->group->count; i++) {
        const Diffusivity *diffusivity = &planner->workspaces[i].diffusivity;
        /* Add this stage only if it is needed: an empty one would keep advection from fusing with
           the next stage. */
        if (!coefficients && diffusivity_needs_store(diffusivity))
            coefficients = plan_stage(plan, routine, "diffusion coefficients", &plan->cells);
        diffusivity_store(diffusivity, planner->builder, coefficients, time);
    }
    return plan_stage(plan, routine, planner->group->name, &plan->cells);
}

Compensated rates_current(const GroupPlanner *planner, size_t index) {
    const Field *field = planner->group->fields[index];
    return (Compensated){field_value(planner->builder, field),
                         field_carry(planner->builder, field)};
}

static const char *advice_for(const GroupPlanner *planner) {
    if (planner->reacts)
        return "the solution of its equations grows without bound, is undefined, or turns too fast "
               "to follow there: check "
               "the signs and units in the reactions, limit any growth, or make dt shorter";
    return planner->builder->tolerance ? NULL : "if a reaction is fast, remove tolerance = none";
}

void rates_store(const GroupPlanner *planner, Stage *stage, size_t index, Compensated value) {
    field_store_checked(planner->builder, stage, planner->group->fields[index], value,
                        planner->may_retry, advice_for(planner));
}

Array *rates_scratch(const GroupPlanner *planner, size_t index, int which) {
    Array **array = &planner->workspaces[index].scratch[which];
    if (!*array) *array = plan_cell_array(&planner->builder->plan, VARIES_TIME);
    return *array;
}

Node rates_load(const GroupPlanner *planner, size_t index, int which) {
    const Array *array = rates_scratch(planner, index, which);
    return array ? GRAPH(planner->builder->graph, read_own, array->now) : 0;
}

void rates_save(const GroupPlanner *planner, Stage *stage, size_t index, int which, Node value) {
    const Array *array = rates_scratch(planner, index, which);
    if (array)
        stage_store(&planner->builder->plan, stage, array->now,
                    solid_mask(planner->builder, value, 0));
}

Compensated rates_load_sum(const GroupPlanner *planner, size_t index, int which) {
    return (Compensated){rates_load(planner, index, which),
                         planner->group->fields[index]->carry
                             ? rates_load(planner, index, which + 1)
                             : builder_number(planner->builder, 0)};
}

void rates_save_sum(const GroupPlanner *planner, Stage *stage, size_t index, int which,
                    Compensated value) {
    rates_save(planner, stage, index, which, value.value);
    if (planner->group->fields[index]->carry)
        rates_save(planner, stage, index, which + 1, value.carry);
}
