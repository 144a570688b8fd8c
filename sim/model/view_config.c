/* view_config.c: fills the catalogue from a model. */
#include "sim/model/view_config.h"

#include "solvers/compiler/expr/parameter.h"
#include "solvers/forcing/map.h"
#include "solvers/forcing/run_calendar.h"

#include <math.h>
#include <string.h>

static void describe_statistic(CatalogueField *field, const Statistic *statistic,
                               const Catalogue *catalogue) {
    field->is_statistic = true;
    field->lacks = (unsigned)statistic->missing;
    for (int axis = 0; axis < catalogue->axes; axis++) {
        bool has_plane = !isnan(statistic->at[axis]);
        field->at[axis] = has_plane ? statistic->at[axis] : catalogue->origin[axis];
        field->is_deposit |= field->lacks >> axis & 1 && !has_plane;
    }
}

static void add_field(ViewConfig *config, OutputVariable variable) {
    Catalogue *catalogue = &config->catalogue;
    for (int i = 0; i < catalogue->field_count; i++)
        if (strcmp(catalogue->fields[i].name, variable.name) == 0) return;
    config->variables[catalogue->field_count] = variable;
    CatalogueField *field = &catalogue->fields[catalogue->field_count++];
    *field = (CatalogueField){variable.name, variable.units, .long_name = variable.long_name};
    if (variable.statistic) describe_statistic(field, variable.statistic, catalogue);
}

/* The output's variables come first, so that the live window and `waft render` show the same field
   by default. */
static bool list_fields(ViewConfig *config, ModelBuilder *builder, const OutputConfig *output) {
    size_t capacity =
        output->variable_count + builder->cell_arrays.count + builder->statistics.count;
    config->variables = POOL_NEW(builder->pool, OutputVariable, capacity);
    config->catalogue.fields = POOL_NEW(builder->pool, CatalogueField, capacity);
    if (!config->variables || !config->catalogue.fields) return false;
    for (size_t i = 0; i < output->variable_count; i++) add_field(config, output->variables[i]);
    for (size_t i = 0; i < builder->cell_arrays.count; i++) {
        const CellArray *cell_array = builder->cell_arrays.at[i];
        if (output_config_is_default(cell_array))
            add_field(config, output_config_variable(cell_array, cell_array->section.place));
    }
    for (size_t i = 0; i < builder->statistics.count; i++)
        add_field(config, output_config_statistic(builder->statistics.at[i], NOWHERE));
    return true;
}

/* A map that the output omits can be shown too, unless it changes with time. */
static void list_named_maps(ViewConfig *config, ModelBuilder *builder, const Section *section) {
    for (size_t i = 0; i < builder->cell_arrays.count; i++) {
        const CellArray *map = builder->cell_arrays.at[i];
        int index = config->catalogue.field_count;
        if (map->section.kind != &MAP_SECTION || map->read ||
            !view_section_names_field(section, map->section.name) ||
            strcmp(map->name, map->section.name) != 0)
            continue;
        add_field(config, output_config_variable(map, map->section.place));
        if (config->catalogue.field_count > index) config->catalogue.fields[index].is_extra = true;
        map->array->for_host = symbol_table_find(&builder->language.names, map->name)->used = true;
    }
}

static bool list_kinds(Catalogue *catalogue, Pool *pool, const Kinds *kinds) {
    if (!(catalogue->kinds = POOL_NEW(pool, CatalogueKind, kinds->count))) return false;
    for (size_t i = 0; i < kinds->count; i++) {
        const Kind *kind = kinds->at[i];
        const char **states = POOL_NEW(pool, const char *, kind->state_count);
        const char **labels = POOL_NEW(pool, const char *, kind->state_count);
        if (!states || !labels) return false;
        for (int k = 0; k < kind->state_count; k++) {
            states[k] = kind->states[k].name;
            labels[k] = kind_join_labels(pool, &kind->states[k]);
        }
        catalogue->kinds[catalogue->kind_count++] =
            (CatalogueKind){kind->name, states, kind->state_count, labels};
    }
    return true;
}

static bool list_receptors(Catalogue *catalogue, Pool *pool, const ReceptorSets *sets) {
    size_t count = 0;
    for (size_t i = 0; i < sets->count; i++) count += sets->at[i]->count;
    catalogue->receptors = POOL_NEW(pool, CatalogueReceptor, count);
    for (size_t i = 0; catalogue->receptors && i < sets->count; i++)
        for (size_t k = 0; k < sets->at[i]->count; k++) {
            CatalogueReceptor *receptor = &catalogue->receptors[catalogue->receptor_count++];
            receptor->name = sets->at[i]->names[k];
            for (int axis = 0; axis < catalogue->axes; axis++)
                receptor->coordinates[axis] = sets->at[i]->coordinates[axis][k];
        }
    return catalogue->receptors != NULL;
}

static bool list_parameters(Catalogue *catalogue, ModelBuilder *builder) {
    const SymbolTable *names = &builder->language.names;
    catalogue->parameters = POOL_NEW(builder->pool, CatalogueParameter, names->symbols.count);
    for (size_t i = 0; catalogue->parameters && i < names->symbols.count; i++) {
        Symbol *symbol = names->symbols.at[i];
        if (symbol->type == &PARAMETER_SYMBOL)
            catalogue->parameters[catalogue->parameter_count++] = (CatalogueParameter){
                symbol->name, parameter_number(&builder->language, symbol), &symbol->used};
    }
    return catalogue->parameters != NULL;
}

bool view_config_read(ViewConfig *out, ModelBuilder *builder, const Kinds *kinds,
                      const Telemetry *telemetry, const OutputConfig *output,
                      const ReceptorSets *receptors, const Section *section) {
    Catalogue *catalogue = &out->catalogue;
    *catalogue = (Catalogue){builder->scenario_path,
                             builder->grid.axes,
                             .metrics = POOL_NEW(builder->pool, const char *, telemetry->count),
                             .has_solid = builder->solid != NULL,
                             .has_start = builder->has_start,
                             .start_date = run_calendar_start(builder),
                             .calendar = builder->calendar};
    for (int axis = 0; axis < 3; axis++) {
        catalogue->cells[axis] = builder->grid.cells[axis];
        catalogue->origin[axis] = builder->grid.origin[axis];
        catalogue->spacing[axis] = builder->grid.spacing[axis];
        catalogue->is_periodic[axis] =
            axis < catalogue->axes && grid_is_periodic(&builder->grid, axis);
        catalogue->has_wind |= builder->wind[axis].given;
    }
    for (size_t i = 0; catalogue->metrics && i < telemetry->count; i++)
        catalogue->metrics[catalogue->metric_count++] = telemetry->metrics[i].name;
    if (builder->grid.projection)
        catalogue->crs = projection_describe(builder->grid.projection)->wkt;
    if (!catalogue->metrics || !list_fields(out, builder, output)) return false;
    list_named_maps(out, builder, section);
    return list_kinds(catalogue, builder->pool, kinds) && list_parameters(catalogue, builder) &&
           list_receptors(catalogue, builder->pool, receptors) &&
           view_section_read(&out->view, catalogue, section, builder->diag);
}
