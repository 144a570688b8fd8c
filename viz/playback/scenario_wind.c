/* scenario_wind.c: lowers [wind] in a Language of its own, in which every name is a scalar
   variable. */
#include "viz/playback/scenario_wind.h"

#include "io/geo/tangent.h"
#include "io/text/word.h"
#include "solvers/compiler/expr/builtins.h"
#include "solvers/compiler/expr/define.h"
#include "solvers/compiler/graph/program.h"
#include "solvers/forcing/wind.h"
#include "viz/playback/output_catalogue.h"

#include <math.h>
#include <string.h>

static Node value_of_number(Scope *scope, Symbol *symbol) {
    (void)scope;
    return symbol->index;
}

static ScenarioWindInput add_number(ScenarioWind *wind, const char *name, double number) {
    static const SymbolType NUMBER = {"a number", .value = value_of_number};
    Language *language = &wind->language;
    Node node = graph_variable(&language->graph, VARIES_TIME, number);
    if (node) (void)language_add_value(language, name, &NUMBER, NULL, node);
    return (ScenarioWindInput){node, symbol_table_find(&language->names, name)};
}

static void add_parameters(ScenarioWind *wind, const Ini *scenario, DatasetReader *reader,
                           const char *commands) {
    const IniSection *section = ini_find_section(scenario, "parameters", NULL);
    for (size_t i = 0; section && i < section->entries.count; i++) {
        const IniEntry *entry = &section->entries.at[i];
        double number = 0;
        if (output_catalogue_read_parameter(reader, commands, entry, &number))
            add_number(wind, entry->key, number);
    }
}

/* A vector's components are called NAME.u and so on. */
static bool is_map(Language *language, const Ini *scenario, const char *field) {
    const char *name = pool_format(&language->pool, "%.*s", (int)strcspn(field, "."), field);
    return name && ini_find_section(scenario, "map", name);
}

static bool add_names(ScenarioWind *wind, const Ini *scenario, const Catalogue *catalogue) {
    static const char *const COORDINATES[] = {"x", "y", "z"};
    static const char *const SPACINGS[] = {"dx", "dy", "dz"};
    Language *language = &wind->language;
    wind->time = add_number(wind, "t", 0);
    for (int axis = 0; axis < 3; axis++) {
        wind->position[axis] = add_number(wind, COORDINATES[axis], 0);
        add_number(wind, SPACINGS[axis], catalogue->spacing[axis]);
    }
    wind->maps = POOL_NEW(&language->pool, ScenarioWindInput, catalogue->field_count);
    for (int i = 0; wind->maps && i < catalogue->field_count; i++)
        if (!catalogue->fields[i].is_extra && is_map(language, scenario, catalogue->fields[i].name))
            wind->maps[i] = add_number(wind, catalogue->fields[i].name, 0);
    wind->metrics = POOL_NEW(&language->pool, ScenarioWindInput, catalogue->metric_count);
    for (int i = 0; wind->metrics && i < catalogue->metric_count; i++)
        if (!symbol_table_find(&language->names, catalogue->metrics[i]))
            wind->metrics[i] = add_number(wind, catalogue->metrics[i], 0);
    Section defines =
        section_view(scenario, ini_find_section(scenario, "define", NULL), &DEFINE_SECTION);
    return wind->maps && wind->metrics && defines_declare(language, &defines);
}

static bool open_crs(ScenarioWind *wind, const Ini *scenario) {
    const IniSection *grid = ini_find_section(scenario, "grid", NULL);
    for (size_t i = 0; grid && i < grid->entries.count; i++)
        if (word_is_among(span_of(grid->entries.at[i].key), "crs"))
            return projection_open(&wind->crs, grid->entries.at[i].value, &wind->diag);
    return true;
}

bool scenario_wind_init(ScenarioWind *wind, const Ini *scenario, DatasetReader *reader,
                        const Catalogue *catalogue, const char *commands) {
    Language *language = &wind->language;
    Section section =
        section_view(scenario, ini_find_section(scenario, "wind", NULL), &WIND_SECTION);
    if (!builtins_start_language(language, &wind->diag)) return false;
    add_parameters(wind, scenario, reader, commands);
    Formula along[3], from;
    bool ok = add_names(wind, scenario, catalogue) &&
              wind_read_formulas(along, &from, language, &section);
    for (int axis = 0; ok && axis < 3; axis++)
        ok = (wind->components[axis] =
                  wind_lower(along, &from, &(Scope){.language = language}, axis));
    return ok && (!from.given || open_crs(wind, scenario)) && wind->diag.kind == DIAG_NONE;
}

void scenario_wind_free(ScenarioWind *wind) {
    language_free(&wind->language);
    projection_close(wind->crs);
    *wind = (ScenarioWind){0};
}

static void turn_to_grid(const ScenarioWind *wind, float *arrow) {
    const Graph *graph = &wind->language.graph;
    Tangent tangent = tangent_at(wind->crs, graph_number(graph, wind->position[0].node),
                                 graph_number(graph, wind->position[1].node));
    double length = hypot(tangent.east[0], tangent.north[0]), cosine = tangent.east[0] / length,
           sine = tangent.north[0] / length, east = arrow[0], north = arrow[1];
    arrow[0] = (float)(cosine * east + sine * north);
    arrow[1] = (float)(cosine * north - sine * east);
}

void scenario_wind_fill(ScenarioWind *wind, Scene *scene, float *const *maps) {
    Graph *graph = &wind->language.graph;
    const Catalogue *catalogue = scene->catalogue;
    Program program;
    if (!program_build(&program, graph, wind->components, 3)) return;
    graph_set(graph, wind->time.node, (Value){.number = scene->time});
    for (i64 arrow = 0; arrow < downsample_count(&scene->lattice); arrow++) {
        for (int axis = 0; axis < catalogue->axes; axis++) {
            double centre = downsample_centre(&scene->lattice, arrow, axis);
            graph_set(graph, wind->position[axis].node,
                      (Value){.number = catalogue_coordinate(catalogue, axis, centre)});
        }
        for (int i = 0; i < catalogue->field_count; i++)
            if (maps[i]) graph_set(graph, wind->maps[i].node, (Value){.number = maps[i][arrow]});
        program_refresh(&program, graph);
        for (int axis = 0; axis < 3; axis++)
            scene->wind[3 * arrow + axis] = (float)graph_number(graph, wind->components[axis]);
        if (wind->crs) turn_to_grid(wind, &scene->wind[3 * arrow]);
    }
    program_free(&program);
}
