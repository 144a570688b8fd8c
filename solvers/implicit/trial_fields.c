/* trial_fields.c: rewrites the addresses in a routine's stages. */
#include "solvers/implicit/trial_fields.h"

#include "solvers/diffusion/deposition.h"
#include "solvers/implicit/cell_exchange.h"

bool trial_fields_create(TrialFields *out, ModelBuilder *builder, const FieldGroup *group) {
    Plan *plan = &builder->plan;
    *out = (TrialFields){builder, group, POOL_NEW(builder->pool, TrialField, group->count)};
    for (size_t i = 0; out->at && i < group->count; i++)
        out->at[i] =
            (TrialField){plan_cell_array(plan, VARIES_TIME),
                         group->fields[i]->carry ? plan_cell_array(plan, VARIES_TIME) : NULL};
    return plan_ok(plan);
}

static Stage *add_stage(const TrialFields *trial, Routine *routine) {
    Plan *plan = &trial->builder->plan;
    return plan_stage(plan, routine, trial->group->name, &plan->cells);
}

Stage *trial_fields_plan_copy(const TrialFields *trial, Routine *routine) {
    ModelBuilder *builder = trial->builder;
    Plan *plan = &builder->plan;
    Stage *stage = add_stage(trial, routine);
    for (size_t i = 0; i < trial->group->count; i++) {
        const Field *field = trial->group->fields[i];
        stage_store(plan, stage, trial->at[i].values->now, field_value(builder, field));
        if (field->carry)
            stage_store(plan, stage, trial->at[i].carry->now, field_carry(builder, field));
        deposition_plan_reset(plan, routine, field);
        if (field->exchange) plan_include(plan, routine, field->exchange->reset);
    }
    return stage;
}

static Node use_copies(void *data, Node node, Node *arguments) {
    const TrialFields *trial = data;
    Graph *graph = trial->builder->graph;
    for (int k = 0; k < graph_node(graph, node)->count; k++)
        for (size_t i = 0; i < trial->group->count; i++) {
            const Field *field = trial->group->fields[i];
            if (arguments[k] == field->cell_array.array->now)
                arguments[k] = trial->at[i].values->now;
            else if (field->carry && arguments[k] == field->carry->now)
                arguments[k] = trial->at[i].carry->now;
        }
    return graph_remake(graph, node, arguments);
}

bool trial_fields_redirect(TrialFields *trial, const Routine *routine) {
    bool ok = true;
    for (size_t i = 0; ok && i < routine->actions.count; i++) {
        const Action *action = &routine->actions.at[i];
        if (action->stage)
            ok = stage_rewrite(&trial->builder->plan, action->stage, use_copies, trial);
        else if (action->repeat.body) ok = trial_fields_redirect(trial, action->repeat.body);
    }
    return ok;
}

void trial_fields_plan_store(const TrialFields *trial, Routine *routine) {
    ModelBuilder *builder = trial->builder;
    Stage *stage = add_stage(trial, routine);
    for (size_t i = 0; i < trial->group->count; i++) {
        const TrialField *copy = &trial->at[i];
        field_store_with_carry(builder, stage, trial->group->fields[i],
                               plan_read(&builder->plan, copy->values, 0, 0),
                               copy->carry ? plan_read(&builder->plan, copy->carry, 0, 0)
                                           : builder_number(builder, 0));
    }
}
