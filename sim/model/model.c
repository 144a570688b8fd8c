/* model.c: builds a model in three passes: it declares the names, reads the keys, and plans the
   stages. */
#include "sim/model/model.h"

#include "agents/interact/density.h"
#include "agents/interact/neighbours.h"
#include "agents/lifecycle/added_agent.h"
#include "agents/lifecycle/initial_agents.h"
#include "agents/network/network_section.h"
#include "agents/section/kind_section.h"
#include "agents/step/agent_step.h"
#include "agents/step/last_values.h"
#include "agents/step/spatial_sort.h"
#include "sim/model/program_inputs.h"
#include "sim/model/scenario.h"
#include "solvers/advection/adjusted_wind.h"
#include "solvers/compiler/expr/define.h"
#include "solvers/compiler/expr/parameter.h"
#include "solvers/compiler/plan/cell_values.h"
#include "solvers/convolution/convolution_stages.h"
#include "solvers/convolution/convolve.h"
#include "solvers/diffusion/diffuse_operator.h"
#include "solvers/field/mechanism.h"
#include "solvers/field/unused_keys.h"
#include "solvers/forcing/map.h"
#include "solvers/forcing/run_calendar.h"
#include "solvers/forcing/series.h"
#include "solvers/forcing/wind.h"
#include "solvers/grid/earth.h"
#include "solvers/grid/initial_values.h"
#include "solvers/grid/lonlat.h"
#include "solvers/grid/random_functions.h"
#include "solvers/grid/sample.h"
#include "solvers/grid/solid.h"
#include "solvers/reaction/damping.h"
#include "solvers/runtime/parallel/halo_depth.h"
#include "solvers/statistics/deposited.h"
#include "solvers/statistics/statistic_section.h"
#include "solvers/step/distortion_check.h"
#include "solvers/step/operator_splitting.h"

#include <stdlib.h>
#include <string.h>

void model_free(Model *model) {
    state_free(&model->state);
    telemetry_free(&model->telemetry);
    feedback_free(&model->feedback);
    free(model->receptors.at);
    kinds_free(&model->kinds);
    networks_free(&model->networks);
    sources_free(&model->sources);
    maps_free(&model->builder);
    series_free_all(&model->builder);
    builder_free(&model->builder);
    file_set_free(&model->inputs);
    file_set_free(&model->run_files);
    ini_free(&model->ini);
    *model = (Model){0};
}

static Section section_at(const Model *model, size_t index) {
    const IniSection *section = &model->ini.sections.at[index];
    return section_view(&model->ini, section, scenario_kind(section));
}

static bool add_builtin_names(Language *language) {
    return point_add_names(language) && wind_add_names(language) &&
           random_functions_add(language) && field_operators_add(language) &&
           sample_add_function(language) && diffuse_operator_add(language) &&
           map_add_functions(language);
}

static bool declare_names(Model *model) {
    ModelBuilder *builder = &model->builder;
    bool ok = add_builtin_names(&builder->language);
    for (size_t i = 0; ok && i < model->ini.sections.count; i++) {
        Section section = section_at(model, i);
        if (section.kind == &PARAMETERS_SECTION)
            ok = parameters_declare(&builder->language, &section);
        else if (section.kind == &DEFINE_SECTION)
            ok = defines_declare(&builder->language, &section);
        else if (section.kind == &FIELD_SECTION) ok = field_declare(builder, &section);
        else if (section.kind == &MAP_SECTION) ok = map_declare(builder, &section);
        else if (section.kind == &DENSITY_SECTION) ok = density_declare(builder, &section);
        else if (section.kind == &SERIES_SECTION) ok = series_declare(builder, &section);
        else if (section.kind == &AGENTS_SECTION)
            ok = kind_section_declare(builder, &model->kinds, &section);
        else if (section.kind == &STATISTIC_SECTION)
            ok = statistic_section_declare(builder, &section);
        else if (section.kind == &NETWORK_SECTION)
            ok = network_section_declare(builder, &model->networks, &section);
    }
    Section globals = scenario_section(&model->ini, &GLOBAL_SECTION);
    Section telemetry = scenario_section(&model->ini, &TELEMETRY_SECTION);
    ok = ok && deposited_declare_all(builder) && neighbours_add_functions(&builder->language) &&
         globals_declare(&model->globals, builder, &model->feedback, &globals);
    for (size_t i = 0; ok && i < model->kinds.count; i++)
        ok = globals_refuse_changes(builder, &model->kinds.at[i]->section);
    return ok && telemetry_declare(&model->telemetry, builder, &model->globals, &telemetry) &&
           lonlat_add_names(&builder->language) && convolve_add_names(&builder->language);
}

static bool apply_overrides(ModelBuilder *builder, const Options *options) {
    for (size_t i = 0; i < options->override_count; i++) {
        const ParameterOverride *override = &options->overrides[i];
        const Symbol *symbol =
            language_find(&builder->language, override->name, &PARAMETER_SYMBOL, NOWHERE);
        if (!symbol) return false;
        parameter_override(symbol, override->number);
    }
    return true;
}

static bool set_shape(ModelBuilder *builder) {
    const Decomposition *decomposition = &builder->plan.decomposition;
    const int *cells = builder->grid.cells;
    return plan_set_shape(&builder->plan, grid_shape(&builder->grid)) ||
           diag_refuse(builder->diag, builder->grid.place,
                       "%d ranks are too many: each needs a layer of cells, and the grid's longest "
                       "axis has %d",
                       ranks_count(decomposition->ranks),
                       max_int(cells[0], max_int(cells[1], cells[2])));
}

/* The grid comes first, so that dt and parameters may depend on dx. */
static bool read_keys(Model *model) {
    ModelBuilder *builder = &model->builder;
    Section run = scenario_section(&model->ini, &RUN_SECTION),
            grid = scenario_section(&model->ini, &GRID_SECTION);
    Section wind = scenario_section(&model->ini, &WIND_SECTION);
    bool ok = grid_read(&builder->grid, &builder->language, &grid) &&
              earth_read(&builder->grid, &builder->language, &grid) &&
              clock_read(&model->clock, builder, &run) && parameters_compute(&builder->language);
    ok = ok && set_shape(builder);
    for (size_t i = 0; ok && i < model->ini.sections.count; i++) {
        Section section = section_at(model, i);
        ok = section_check_axes(&section, builder->grid.axes, builder->diag);
    }
    ok = ok && statistic_section_place_all(builder) && deposited_place_all(builder) &&
         wind_read(builder, &wind) && series_read_all(builder) && maps_read(builder) &&
         run_calendar_check(builder) && solid_read(builder, &grid) && fields_read(builder) &&
         adjusted_wind_choose(builder, &wind) && mechanism_read(builder, &model->ini) &&
         unused_keys_check(builder) && distortion_check(builder);
    return ok && densities_read(builder) && kind_section_read_all(builder, &model->kinds) &&
           output_config_enable_fates(builder, &model->ini);
}

static bool plan_first_values(Model *model) {
    ModelBuilder *builder = &model->builder;
    Feedback *feedback = &model->feedback;
    feedback->reader = READER_FIRST_VALUES;
    bool ok = initial_values_plan(builder, feedback) && maps_plan_checks(builder);
    size_t before_agents = builder->start->actions.count;
    for (size_t i = 0; ok && i < model->kinds.count; i++)
        ok = initial_agents_plan(builder, model->kinds.at[i]);
    feedback_insert(&builder->plan, builder->start, before_agents,
                    feedback_plan_first(feedback, builder, false));
    kinds_plan_migration(builder, &model->kinds, builder->start);
    globals_plan_start(&model->globals, builder);
    return ok && plan_ok(&builder->plan);
}

static bool plan_samples(Model *model) {
    ModelBuilder *builder = &model->builder;
    feedback_begin_samples(&model->feedback, builder);
    bool ok = (!builder->statistics.count ||
               statistic_section_plan_all(
                   builder, (double)clock_written_steps(&model->clock, builder, &model->ini))) &&
              deposited_plan_all(builder);
    for (size_t i = 0; ok && i < model->ini.sections.count; i++) {
        Section section = section_at(model, i);
        if (section.kind == &RECEPTORS_SECTION)
            ok = receptors_plan(&model->receptors, builder, &section);
    }
    feedback_end_step(&model->feedback, builder);
    return ok && plan_ok(&builder->plan);
}

static bool plan_start_and_step(Model *model) {
    ModelBuilder *builder = &model->builder;
    bool ok = damping_plan(builder) && plan_first_values(model);
    Routine *densities = model->densities = ok ? densities_plan(builder) : NULL;
    ok = densities != NULL;
    plan_include(&builder->plan, builder->start, densities);
    feedback_begin_step(&model->feedback, builder);
    for (size_t i = 0; ok && i < model->ini.sections.count; i++) {
        Section section = section_at(model, i);
        if (section.kind == &SOURCE_SECTION) ok = sources_read(&model->sources, builder, &section);
    }

    /* Agents may have their step taken again, so a budget counts the sources only after it. */
    Routine *source_budgets = plan_routine(&builder->plan);
    ok = ok && sources_plan(&model->sources, builder, source_budgets) &&
         agent_step_plan(builder, &model->kinds);
    plan_include(&builder->plan, builder->step, source_budgets);
    ok = ok && operator_splitting_plan(builder);
    globals_plan_step(&model->globals, builder);
    plan_include(&builder->plan, builder->step, densities);
    ok = ok && plan_samples(model);
    for (size_t i = 0; ok && i < model->kinds.count; i++)
        ok = added_agent_plan(builder, model->kinds.at[i]);
    return ok;
}

static bool register_state(Model *model) {
    ModelBuilder *builder = &model->builder;
    fields_drop_unused_carries(builder);
    if (!state_register(&model->state, builder, &model->kinds, &model->networks, &model->globals,
                        model->densities))
        return false;
    model->digest = state_plan_digest(&model->state, builder);
    return plan_ok(&builder->plan);
}

static bool is_local(void *data, const char *name) {
    const Kinds *kinds = data;
    for (size_t i = 0; i < kinds->count; i++)
        if (symbol_table_find(&kinds->at[i]->locals, name) ||
            symbol_table_find(&kinds->at[i]->other_names, name))
            return true;
    return false;
}

static void warn_of_unused(ModelBuilder *builder, const SymbolTable *names) {
    for (size_t i = 0; i < names->symbols.count; i++) {
        const Symbol *symbol = names->symbols.at[i];
        bool is_state = symbol->type == &FIELD_SYMBOL || symbol->type == &DENSITY_SYMBOL ||
                        symbol->type == &KIND_SYMBOL;
        if (symbol->place.file && !symbol->used && !is_state)
            builder_warn(builder, symbol->place, "'%s' is %s that nothing uses", symbol->name,
                         symbol->type->noun);
    }
}

static void warn_of_unused_wind(ModelBuilder *builder) {
    bool used = builder->wind_is_read || builder->wind_patterns;
    for (size_t i = 0; i < builder->fields.count; i++)
        used |= builder->fields.at[i]->advection != ADVECTION_NONE;
    for (int axis = 0; !used && axis < builder->grid.axes; axis++)
        if (builder->wind[axis].given)
            builder_warn(builder, builder->wind[axis].place,
                         "no field rides the wind, and nothing reads wind.%c; agents drift with it "
                         "only if their velocity says so",
                         'u' + axis);
}

static bool check_names(Model *model) {
    ModelBuilder *builder = &model->builder;
    warn_of_unused_wind(builder);
    for (size_t i = 0; i < model->kinds.count; i++)
        warn_of_unused(builder, &model->kinds.at[i]->locals);
    warn_of_unused(builder, &builder->language.names);
    bool ok = defines_check_unused(&builder->language, is_local, &model->kinds);
    for (size_t i = 0; ok && i < model_output_count(model); i++)
        ok = output_layout_check(model_output_contents(model, i), &model->ini);
    return ok;
}

static bool list_files(Model *model, const Options *options, Diag *diag) {
    const char *commands = options_command_file(options);
    return file_set_add_inputs(&model->inputs, model->ini.path, &model->ini, diag) &&
           file_set_add(&model->run_files, "", model->ini.path, diag) &&
           (!commands || file_set_add(&model->run_files, "", commands, diag));
}

bool model_check_overwrite(const Model *model, const char *path, Diag *diag) {
    return file_set_check_overwrite(&model->inputs, path, diag) &&
           file_set_check_overwrite(&model->run_files, path, diag);
}

/* Pictures of an output recompute the wind, and find its globals and telemetry in the rows. */
static bool plan_wind_for_pictures(Model *model) {
    if (!wind_samples_plan(&model->wind_samples, &model->builder)) return false;
    const Routine *routine = model->wind_samples.routine;
    if (routine && !model->builder.wind_patterns &&
        feedback_is_in(model->builder.graph, routine, 0))
        output_config_put_rows_at_frames(&model->output, &model->clock);
    return true;
}

static bool build_with_halo(Model *out, Ini *ini, const Options *options, int halo, Diag *diag) {
    enum { DEFAULT_REACH = 2 };
    *out = (Model){.ini = *ini};
    *ini = (Ini){0};
    ModelBuilder *builder = &out->builder;
    if (!scenario_resolve(&out->ini, options, diag) || !list_files(out, options, diag) ||
        !builder_init(builder, out->ini.path, diag) ||
        !program_inputs_attach(builder, &out->ini, &out->inputs, options))
        return false;
    builder->plan.decomposition = (Decomposition){options->ranks, ranks_this_rank(options->ranks),
                                                  ranks_count(options->ranks), .halo = halo,
                                                  options->reach ? options->reach : DEFAULT_REACH};
    builder->splits_cells = options->splits_cells;
    if (options->resume && !(builder->refusal_if_new = POOL_NEW(builder->pool, Diag, 1)))
        return false;
    Section view = scenario_section(&out->ini, &VIEW_SECTION);
    return declare_names(out) && apply_overrides(builder, options) && read_keys(out) &&
           plan_start_and_step(out) &&
           telemetry_plan(&out->telemetry, builder, &out->clock.stop_when) &&
           output_config_read_all(&out->output, &out->further_outputs, builder, &out->kinds,
                                  &out->clock, &out->ini, options) &&
           view_config_read(&out->view_config, builder, &out->kinds, &out->telemetry, &out->output,
                            &out->receptors, &view) &&
           plan_wind_for_pictures(out) && feedback_plan(&out->feedback, builder) &&
           adjusted_wind_plan(builder) && series_find_angles(builder) && check_names(out) &&
           last_values_plan(builder, &out->kinds) && register_state(out) &&
           maps_plan_slices(builder) && spatial_sort_plan(builder, &out->kinds) &&
           convolve_plan_start(builder) && statistics_plan_refreshes(builder) &&
           cell_values_plan(&builder->plan) && convolution_stages_plan(&builder->plan);
}

static bool parse_again(Ini *out, const Model *model, Diag *diag) {
    return ini_parse(out, model->ini.path, model->ini.text, strlen(model->ini.text), diag);
}

/* The halo depth is known only from a finished plan, so a decomposed model is built again if its
   first halo was too thin. */
bool model_build(Model *out, Ini *ini, const Options *options, Diag *diag) {
    for (int halo = 1, needed = 0;; halo = needed) {
        if (!build_with_halo(out, ini, options, halo, diag)) return false;
        if (!options->ranks) return true;
        if (!halo_depth_find(&out->builder.plan, &needed)) return false;
        if (needed <= halo) return true;
        if (!parse_again(ini, out, diag)) return false;
        model_free(out);
    }
}

/* A model keeps a pointer to its Diag, so the new model uses the first model's, which outlives
   `diag`. */
bool model_rebuild(Model *out, const Model *first, const Options *given,
                   const ParameterOverrides *overrides, int reach, Diag *diag) {
    Diag *shared = first->builder.diag, saved = *shared;
    Options options = {.output = given->output,
                       .steps = given->steps,
                       .resume = given->resume,
                       .is_member = given->is_member,
                       .overrides = overrides->at,
                       .override_count = overrides->count,
                       .given_maps = given->given_maps,
                       .input_cache = given->input_cache,
                       .ranks = given->ranks,
                       .reach = reach};
    options.assignments = given->assignments;
    Ini ini;
    shared->kind = DIAG_NONE;
    bool ok = parse_again(&ini, first, shared) && model_build(out, &ini, &options, shared);
    Diag result = *shared;
    *shared = saved;
    if (!ok) *diag = result;
    return ok;
}
