/* sources.c: groups the sources by field and weight, and plans when the host and the stages do
 * their work. */
#include "solvers/source/sources.h"

#include "solvers/source/unchanged.h"

#include <stdlib.h>

/* Of one field, beside 1. Each costs every cell a look-up, so the host applies any further ones. */
enum { MAX_WEIGHTS = 4 };

/* The sources that have the laying's field and weight. */
typedef struct {
    Sources *sources;
    Laying laying;
    LaidInputs laid;
} SourceGroup;

void sources_free(Sources *sources) {
    for (size_t i = 0; i < sources->list.count; i++) source_free(sources->list.at[i]);
    free(sources->list.at);
    sharing_free(&sources->sharing);
    releases_free(&sources->releases);
    *sources = (Sources){0};
}

bool sources_read(Sources *sources, ModelBuilder *builder, const Section *section) {
    Source *source = POOL_NEW(builder->pool, Source, 1);
    if (!sources->time) sources->time = graph_variable(builder->graph, VARIES_TIME, 0);
    return source && sources->time &&
           (LIST_PUSH(sources->list, source) || diag_no_memory(builder->diag)) &&
           source_read(source, builder, section, sources->time);
}

static bool find_shares(void *data, Engine *engine, Diag *diag) {
    Sources *sources = data;
    ModelBuilder *builder = sources->releases.builder;
    bool ok = sharing_load_solids(&sources->sharing, builder, engine, diag);
    for (size_t i = 0; ok && i < sources->list.count; i++)
        ok = source_find_shares(sources->list.at[i], builder->graph, &sources->sharing, diag);
    return ok;
}

static bool belongs_to(const Source *source, const Field *field, Node weight) {
    return source->field == field && source->weight == weight;
}

static bool upload_releases(void *data, Engine *engine, Diag *diag) {
    SourceGroup *group = data;
    Sources *sources = group->sources;
    Laying *laying = &group->laying;
    Releases *releases = &sources->releases;
    releases_start_step(releases);
    for (size_t i = 0; i < sources->list.count; i++)
        if (belongs_to(sources->list.at[i], laying->field, laying->weight) &&
            !releases_add_source(releases, sources->list.at[i], laying->is_advected, diag))
            return false;
    return !laid_inputs_differ(&group->laid, laying, releases->list.at, releases->list.count) ||
           laying_upload(laying, releases->list.at, releases->list.count, engine, diag);
}

static bool plan_group(Sources *sources, ModelBuilder *builder, Field *field, Node weight) {
    const Source *first = NULL;
    bool changes = false;
    for (size_t i = 0; i < sources->list.count; i++) {
        const Source *source = sources->list.at[i];
        if (!belongs_to(source, field, weight)) continue;
        if (!first) first = source;
        changes |= source->moves || !graph_is_steady(builder->graph, source->profile.node);
    }
    if (!first) return true;
    SourceGroup *group = POOL_NEW(builder->pool, SourceGroup, 1);
    if (!group || !laying_prepare(&group->laying, builder, field, BUDGET_SOURCES, weight))
        return false;
    group->sources = sources;
    if (changes && !laid_inputs_plan(&group->laid, &group->laying)) return false;
    plan_call(&builder->plan, changes ? builder->step : builder->prepare, upload_releases, group);
    Node gain = laying_plan(
        &group->laying, changes || group->laying.wind_changes ? builder->step : builder->prepare,
        sources->budgets, first->section.place);
    field->from_sources = graph_add(builder->graph, field->from_sources, gain);
    return plan_ok(&builder->plan);
}

static bool plan_field(Sources *sources, ModelBuilder *builder, Field *field) {
    Node weights[1 + MAX_WEIGHTS] = {builder_number(builder, 1)};
    size_t count = 1;
    bool ok = true;
    for (size_t i = 0; ok && i < sources->list.count; i++) {
        Source *source = sources->list.at[i];
        if (source->field != field || !source_can_be_weighted(source, builder->graph)) continue;
        size_t k = 0;
        while (k < count && weights[k] != source->profile.node) k++;
        if (k == COUNT_OF(weights)) continue;
        if (k == count) weights[count++] = source->profile.node;
        ok = source_make_weight(source, builder);
    }
    for (size_t k = 0; ok && k < count; k++) ok = plan_group(sources, builder, field, weights[k]);
    return ok;
}

bool sources_plan(Sources *sources, ModelBuilder *builder, Routine *budgets) {
    if (!sources->list.count) return true;
    sources->budgets = budgets;
    sources->sharing = (Sharing){.grid = &builder->grid};
    sources->releases = (Releases){builder, .sharing = &sources->sharing};
    plan_call(&builder->plan, builder->start, find_shares, sources);
    bool ok = true;
    for (size_t i = 0; ok && i < builder->fields.count; i++)
        ok = plan_field(sources, builder, builder->fields.at[i]);
    return ok;
}
