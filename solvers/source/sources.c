/* sources.c: groups the sources by field, and plans when the host and the stages do their work. */
#include "solvers/source/sources.h"

#include "solvers/source/laying.h"

#include <stdlib.h>

typedef struct {
    Sources *sources;
    Laying laying;
} FieldSources;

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

static bool upload_releases(void *data, Engine *engine, Diag *diag) {
    FieldSources *group = data;
    Sources *sources = group->sources;
    Releases *releases = &sources->releases;
    releases_start_step(releases);
    for (size_t i = 0; i < sources->list.count; i++)
        if (sources->list.at[i]->field == group->laying.field &&
            !releases_add_source(releases, sources->list.at[i], group->laying.is_advected, diag))
            return false;
    return laying_upload(&group->laying, releases->list.at, releases->list.count, engine, diag);
}

static bool plan_field(Sources *sources, ModelBuilder *builder, Field *field) {
    const Source *first = NULL;
    bool changes = false;
    for (size_t i = 0; i < sources->list.count; i++) {
        const Source *source = sources->list.at[i];
        if (source->field != field) continue;
        if (!first) first = source;
        changes |= source->moves || !graph_is_steady(builder->graph, source->profile.node);
    }
    if (!first) return true;
    FieldSources *group = POOL_NEW(builder->pool, FieldSources, 1);
    if (!group ||
        !laying_prepare(&group->laying, builder, field, BUDGET_SOURCES, builder_number(builder, 1)))
        return false;
    group->sources = sources;
    plan_call(&builder->plan, changes ? builder->step : builder->prepare, upload_releases, group);
    field->from_sources = laying_plan(
        &group->laying, changes || group->laying.wind_changes ? builder->step : builder->prepare,
        first->section.place);
    return plan_ok(&builder->plan);
}

bool sources_plan(Sources *sources, ModelBuilder *builder) {
    if (!sources->list.count) return true;
    sources->sharing = (Sharing){.grid = &builder->grid};
    sources->releases = (Releases){builder, .sharing = &sources->sharing};
    plan_call(&builder->plan, builder->start, find_shares, sources);
    bool ok = true;
    for (size_t i = 0; ok && i < builder->fields.count; i++)
        ok = plan_field(sources, builder, builder->fields.at[i]);
    return ok;
}
