/* model_builder.c: the builder's lifetime, the names t, step and dt, and warnings. */
#include "solvers/grid/model_builder.h"

#include "io/files/path.h"
#include "solvers/compiler/expr/builtins.h"
#include "solvers/compiler/graph/offsets.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static Node with_offset(ModelBuilder *builder, Node node) {
    return builder->compensates ? offsets_mark(builder->graph, node) : node;
}

static Node value_t(Scope *scope, Symbol *symbol) {
    (void)symbol;
    return with_offset(builder_of(scope), scope->time);
}

static Node value_step(Scope *scope, Symbol *symbol) {
    (void)symbol;
    ModelBuilder *builder = builder_of(scope);
    const bool is_done = builder->sample_time && scope->time == builder->sample_time;
    return with_offset(
        builder, graph_add(builder->graph, builder->plan.step, builder_number(builder, is_done)));
}

static Node value_dt(Scope *scope, Symbol *symbol) {
    (void)symbol;
    ModelBuilder *builder = builder_of(scope);
    if (builder->dt) return builder_number(builder, builder->dt);
    return scope_refuse(scope, "dt is not known yet; make it a parameter, and use that here");
}

bool builder_init(ModelBuilder *builder, const char *scenario_path, Diag *diag) {
    static const SymbolType T = {"the time", ALLOW_TIME, .value = value_t};
    static const SymbolType STEP = {"the number of the step", ALLOW_TIME, .value = value_step};
    static const SymbolType DT = {"the time step", .value = value_dt};
    Language *language = &builder->language;
    *builder = (ModelBuilder){.graph = &language->graph,
                              .pool = &language->pool,
                              .diag = diag,
                              .scenario_path = scenario_path};
    if (!builtins_start_language(language, diag)) return false;
    plan_start(&builder->plan, builder->pool, builder->graph);
    builder->start = plan_routine(&builder->plan);
    builder->constants = plan_reserve(&builder->plan, builder->start);
    builder->prepare = plan_routine(&builder->plan);
    builder->step = plan_routine(&builder->plan);
    builder->survey = plan_routine(&builder->plan);
    if (builder->step) builder->step->frequency = RUNS_WITH_STEPS;
    if (builder->survey) builder->survey->frequency = RUNS_RARELY;
    return plan_ok(&builder->plan) && language_add_value(language, "t", &T, NULL, 0) &&
           language_add_value(language, "step", &STEP, NULL, 0) &&
           language_add_value(language, "dt", &DT, NULL, 0);
}

void builder_free(ModelBuilder *builder) {
    grid_free(&builder->grid);
    free(builder->cell_arrays.at);
    free(builder->arrays.at);
    free(builder->statistics.at);
    free(builder->fields.at);
    free(builder->inputs.at);
    free(builder->variables.at);
    free(builder->warnings.at);
    plan_free(&builder->plan);
    language_free(&builder->language);
    *builder = (ModelBuilder){0};
}

Node builder_time(ModelBuilder *builder, double fraction) {
    Node steps = graph_add(builder->graph, builder->plan.step, builder_number(builder, fraction));
    return graph_scale(builder->graph, steps, builder->dt);
}

const char *builder_input_path(ModelBuilder *builder, const char *path) {
    Span folder = path_folder_for(builder->scenario_path, path);
    return pool_format(builder->pool, "%.*s%s", (int)span_length(folder), folder.begin, path);
}

bool builder_add_input(ModelBuilder *builder, const Section *section, const InputReader *reader,
                       void *data) {
    return LIST_PUSH(builder->inputs, (Input){section->kind->name, section->name, reader, data}) ||
           diag_no_memory(builder->diag);
}

void builder_add_variable(ModelBuilder *builder, const char *name, Node variable) {
    if (!LIST_PUSH(builder->variables, (NamedVariable){name, variable}))
        diag_no_memory(builder->diag);
}

PersistentArray *builder_add_array(ModelBuilder *builder, PersistentArray array) {
    PersistentArray *copy = POOL_NEW(builder->pool, PersistentArray, 1);
    if (!copy || !(LIST_PUSH(builder->arrays, copy) || diag_no_memory(builder->diag))) return NULL;
    *copy = array;
    return copy;
}

void builder_warn(ModelBuilder *builder, Place place, const char *format, ...) {
    enum { MAX_WARNINGS = 100 }; /* bounds the quadratic search for duplicates */
    if (builder->warnings.count == MAX_WARNINGS) return;
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    Diag located;
    (void)diag_refuse(&located, place, "warning: %s", text);
    const char *warning = pool_format(builder->pool, "%s", located.message);
    for (size_t i = 0; warning && i < builder->warnings.count; i++)
        if (strcmp(builder->warnings.at[i], warning) == 0) return;
    if (warning && !LIST_PUSH(builder->warnings, warning)) (void)diag_no_memory(builder->diag);
}

bool builder_refuse_if_new(ModelBuilder *builder, Place place, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!builder->refusal_if_new) return diag_refuse(builder->diag, place, "%s", text);
    (void)diag_refuse(builder->refusal_if_new, place, "%s", text);
    builder_warn(builder, place, "%s", text);
    return true;
}
