/* output_config.c: reads the outputs' sections. */
#include "sim/model/output_config.h"

#include "agents/interact/density.h"
#include "agents/model/host_copy.h"
#include "agents/step/fates.h"
#include "io/files/path.h"
#include "io/output/dataset.h"
#include "solvers/compiler/expr/define.h"
#include "solvers/forcing/wind.h"
#include "solvers/runtime/memory/arena.h"

#include <math.h>
#include <string.h>

enum { DEFAULT_ROWS = 1000 };

static const Key KEYS[] = {
    {"file", .is_text = true,
     .help =
         "a name that ends in .nc, .h5 or .zarr, or none; by default, named after the scenario"},
    {"every", .help = "the time between frames; by default, only the first and the last"},
    {"fields", .help = "a list, which may name maps, defines and wind, or none; by default, all "
                       "fields, densities and statistics, and an adjusted wind"},
    {"agents", .help = "a list of kinds, or none; by default, all"},
    {"fates", .help = "a list of kinds, whose agents leave a row when they go"},
    {"telemetry_every", .help = "the time between rows; by default, about 1,000 rows a run"},
    {"checkpoint_every", .help = "the model time between checkpoints"},
    {"checkpoint_minutes", "10",
     .help = "the minutes on the wall clock between checkpoints, or none"},
    {"compression", "0", .help = "0 to 9: how hard to compress the fields"},
};
const SectionKind OUTPUT_SECTION = {"output", SECTION_EITHER, KEYS, COUNT_OF(KEYS)};

static bool read_path(OutputConfig *out, ModelBuilder *builder, const Section *section,
                      const char *scenario, const char *path) {
    const IniEntry *entry = path ? NULL : section_find(section, "file");
    if (entry) path = entry->value;
    if (!path) {
        Span stem = path_stem(scenario);
        path = pool_format(builder->pool, "%.*s.nc", (int)span_length(stem), stem.begin);
    }
    if (!path || strcasecmp(path, "none") == 0) return path != NULL;
    int length = (int)span_length(path_trim(path));
    out->path = pool_format(builder->pool, "%.*s", length, path);
    out->checkpoint_path = pool_format(builder->pool, "%.*s.ckpt", length, path);
    return plan_ok(&builder->plan) &&
           (dataset_has_known_extension(out->path) ||
            diag_refuse(
                builder->diag, entry ? entry->place : (Place){"-o", 0},
                "cannot write '%s': the output's name ends in .nc, .h5 or .zarr, or is none",
                path));
}

/* Reads a list of names. *first is its first item, or NULL if the key is absent or says `none`. */
static bool read_names(ModelBuilder *builder, const Section *section, const char *key,
                       Formula *list, const Syntax **first) {
    *first = NULL;
    if (!formula_read_list(list, &builder->language, section, key)) return false;
    if (!list->given) return true;
    const char *name = list->syntax->first->name;
    for (const Syntax *item = list->syntax->first; item; item = item->next)
        if (item->form != SYNTAX_NAME)
            return diag_refuse(builder->diag, list->place, "%s takes a list of names, or none",
                               key);

    bool none = list->syntax->count == 1 && strcasecmp(name, "none") == 0 &&
                !symbol_table_find(&builder->language.names, name);
    *first = none ? NULL : list->syntax->first;
    return true;
}

bool output_config_is_default(const CellArray *cell_array) {
    return cell_array->field || cell_array->section.kind == &DENSITY_SECTION;
}

OutputVariable output_config_variable(const CellArray *cell_array, Place place) {
    return (OutputVariable){cell_array->name, cell_array->units, cell_array->long_name, place,
                            .array = cell_array->array};
}

OutputVariable output_config_statistic(const Statistic *statistic, Place place) {
    OutputVariable variable = output_config_variable(&statistic->cell_array, place);
    variable.routine = statistic->refresh;
    variable.statistic = statistic;
    return variable;
}

/* What is not stored shares one scratch array. Each is computed into it just before it is written.
 */
static bool plan_computed(OutputVariable *out, ModelBuilder *builder, Node value, Array **scratch) {
    Plan *plan = &builder->plan;
    if (!*scratch && !(*scratch = plan_cell_array(plan, VARIES_TIME))) return false;
    out->array = *scratch;
    out->routine = plan_routine(plan);
    stage_store(plan, plan_stage(plan, out->routine, out->name, &plan->cells), (*scratch)->now,
                value);
    return plan_ok(plan);
}

static bool plan_variable(OutputVariable *out, ModelBuilder *builder, const Formula *list,
                          const Syntax *name, Array **scratch) {
    Formula formula = *list;
    Scope scope = scope_at_centre(builder, ALLOW_ALL_LOCAL, builder_time(builder, 0));
    formula.syntax = name;
    formula.hash += hash_text(name->name);
    return plan_computed(out, builder, formula_lower(&formula, &scope), scratch);
}

/* The user's names take precedence. */
static bool add_wind(OutputConfig *out, ModelBuilder *builder, Place place, Array **scratch) {
    static const char *const LONG_NAMES[] = {"wind along x", "wind along y", "wind along z"};
    Scope scope = scope_at_centre(builder, ALLOW_ALL_LOCAL, builder_time(builder, 0));
    bool ok = true;
    for (int axis = 0; ok && axis < builder->grid.axes; axis++) {
        const char *name = pool_format(builder->pool, "wind_%c", 'u' + axis);
        while (name && symbol_table_find(&builder->language.names, name))
            name = pool_format(builder->pool, "%s_", name);
        OutputVariable *variable = &out->variables[out->variable_count++];
        *variable = (OutputVariable){name, NULL, LONG_NAMES[axis], place, .is_wind = true};
        ok = plan_computed(variable, builder, wind_at(&scope, axis), scratch);
    }
    return ok;
}

static bool add_listed(OutputConfig *out, ModelBuilder *builder, const Formula *list,
                       const Syntax *item, Array **scratch) {
    if (strcmp(item->name, "wind") == 0) return add_wind(out, builder, list->place, scratch);
    OutputVariable *variable = &out->variables[out->variable_count++];
    Symbol *symbol = symbol_table_find(&builder->language.names, item->name);
    if (symbol) symbol->used = true;
    const CellArray *cell_array = cell_array_of(symbol);
    const bool is_statistic = symbol && symbol->type == &STATISTIC_SYMBOL;
    *variable = is_statistic ? output_config_statistic(symbol->data, list->place)
                : cell_array ? output_config_variable(cell_array, list->place)
                             : (OutputVariable){item->name, .place = list->place};
    if (is_statistic || (cell_array && !cell_array->read)) return true;
    if (!cell_array && (!symbol || symbol->type != &DEFINE_SYMBOL))
        return field_find(builder, item->name, list->place) != NULL;
    return plan_variable(variable, builder, list, item, scratch);
}

static void add_statistic(OutputConfig *out, const Statistic *statistic) {
    out->variables[out->variable_count++] =
        output_config_statistic(statistic, statistic->cell_array.section.place);
}

static bool add_defaults(OutputConfig *out, ModelBuilder *builder, Array **scratch) {
    for (size_t i = 0; i < builder->cell_arrays.count; i++) {
        const CellArray *cell_array = builder->cell_arrays.at[i];
        if (output_config_is_default(cell_array))
            out->variables[out->variable_count++] =
                output_config_variable(cell_array, cell_array->section.place);
    }
    for (size_t i = 0; i < builder->statistics.count; i++)
        add_statistic(out, builder->statistics.at[i]);
    return !builder->wind_patterns || add_wind(out, builder, NOWHERE, scratch);
}

static bool read_variables(OutputConfig *out, ModelBuilder *builder, const Section *section,
                           Array **scratch) {
    Formula list;
    const Syntax *item = NULL;
    if (!read_names(builder, section, "fields", &list, &item)) return false;
    const size_t most = list.given ? (size_t)list.syntax->count : builder->cell_arrays.count + 1;
    out->variables = POOL_NEW(builder->pool, OutputVariable, 3 * most + builder->statistics.count);
    bool ok = out->variables && (list.given || add_defaults(out, builder, scratch));
    for (; ok && item; item = item->next) ok = add_listed(out, builder, &list, item, scratch);
    for (size_t i = 0; ok && i < out->variable_count; i++) out->variables[i].array->for_host = true;
    return ok;
}

static bool lists_statistic(const OutputConfig *config, const Statistic *statistic) {
    for (size_t i = 0; i < config->variable_count; i++)
        if (config->variables[i].statistic == statistic) return true;
    return false;
}

/* A statistic is there to be written, so the first output gets those that no output has. */
static void add_unlisted_statistics(OutputConfig *first, const FurtherOutputs *further,
                                    const ModelBuilder *builder) {
    for (size_t i = 0; i < builder->statistics.count; i++) {
        const Statistic *statistic = builder->statistics.at[i];
        bool is_listed = lists_statistic(first, statistic);
        for (size_t k = 0; k < further->count; k++)
            is_listed |= lists_statistic(&further->at[k], statistic);
        if (!is_listed) add_statistic(first, statistic);
    }
}

/* If the key is absent, *kinds and *count stay as they are. */
static bool read_kinds(Kind ***kinds, size_t *count, ModelBuilder *builder, const Section *section,
                       const char *key) {
    Formula list;
    const Syntax *item = NULL;
    if (!read_names(builder, section, key, &list, &item)) return false;
    if (!list.given) return true;
    *kinds = POOL_NEW(builder->pool, Kind *, list.syntax->count);
    for (*count = 0; *kinds && item; item = item->next)
        if (!((*kinds)[(*count)++] = kind_find(builder, item->name, list.place))) return false;
    return *kinds != NULL;
}

static bool is_output(const IniSection *section) {
    return strcmp(section->kind, OUTPUT_SECTION.name) == 0;
}

bool output_config_enable_fates(ModelBuilder *builder, const Ini *scenario) {
    bool ok = true;
    for (size_t i = 0; ok && i < scenario->sections.count; i++) {
        const Section section = section_view(scenario, &scenario->sections.at[i], &OUTPUT_SECTION);
        Kind **kinds = NULL;
        size_t count = 0;
        ok = !is_output(&scenario->sections.at[i]) ||
             read_kinds(&kinds, &count, builder, &section, "fates");
        for (size_t k = 0; ok && k < count; k++) ok = fates_enable(builder, kinds[k]);
    }
    return ok;
}

static bool read_minutes(OutputConfig *out, ModelBuilder *builder, const Section *section) {
    const IniEntry *entry = section_find(section, "checkpoint_minutes");
    out->checkpoint_minutes = INFINITY;
    return (entry && strcasecmp(entry->value, "none") == 0) ||
           clock_read_interval(builder, section, "checkpoint_minutes", &out->checkpoint_minutes) ||
           diag_append(builder->diag, "; none turns it off");
}

/* The keys that every output has. */
static bool read_contents(OutputConfig *out, ModelBuilder *builder, const Kinds *kinds,
                          const Section *section, Array **scratch) {
    Formula compression;
    out->name = section->name;
    out->every = INFINITY;
    out->kinds = kinds->at;
    out->kind_count = kinds->count;
    return clock_read_interval(builder, section, "every", &out->every) &&
           formula_read(&compression, &builder->language, section, "compression") &&
           formula_integer(&compression, &builder->language, 0, 9, &out->compression) &&
           read_variables(out, builder, section, scratch) &&
           read_kinds(&out->kinds, &out->kind_count, builder, section, "agents") &&
           read_kinds(&out->fates, &out->fate_count, builder, section, "fates");
}

static bool read_first(OutputConfig *out, ModelBuilder *builder, const Clock *clock,
                       const Section *section, const Options *options) {
    *out = (OutputConfig){.checkpoint_every = INFINITY,
                          .telemetry_every = clock->dt * ceil((double)clock->steps / DEFAULT_ROWS),
                          .has_telemetry_every = section_find(section, "telemetry_every") != NULL};
    return read_path(out, builder, section, builder->scenario_path, options->output) &&
           clock_read_interval(builder, section, "telemetry_every", &out->telemetry_every) &&
           clock_read_interval(builder, section, "checkpoint_every", &out->checkpoint_every) &&
           read_minutes(out, builder, section);
}

const char *output_config_further_path(Pool *pool, const char *first, const char *name) {
    const char *ending = strrchr(first, '.');
    return pool_format(pool, "%.*s.%s%s", (int)(ending - first), first, name, ending);
}

/* By default, and for the members of a sweep, [output.b] of a.nc is a.b.nc. */
static bool read_further(OutputConfig *out, const OutputConfig *first, ModelBuilder *builder,
                         const Section *section, const Options *options) {
    static const char *const ONLY_FIRST[] = {"telemetry_every", "checkpoint_every",
                                             "checkpoint_minutes"};
    const IniEntry *file = section_find(section, "file");
    if (!language_check_spelling(section->name, section->place, builder->diag)) return false;
    for (size_t i = 0; i < COUNT_OF(ONLY_FIRST); i++)
        if (section_find(section, ONLY_FIRST[i]))
            return diag_refuse(builder->diag, section_find(section, ONLY_FIRST[i])->place,
                               "%s is for the whole run; move it to [output]", ONLY_FIRST[i]);
    if (file && !read_path(out, builder, section, NULL, NULL)) return false;
    if (file && !out->path) return true;
    if (!first->path && !options->output)
        return diag_refuse(
            builder->diag, section->place,
            "[output.%s] needs the first output, which keeps the checkpoint; in place of "
            "file = none, give that fields = none and agents = none",
            section->name);
    if (!first->path) out->path = NULL;
    else if (!file || options->is_member)
        out->path = output_config_further_path(builder->pool, first->path, section->name);
    return plan_ok(&builder->plan);
}

/* Neither file need exist yet. */
static bool is_same_path(const char *a, const char *b) {
    char from_a[PATH_MAX], from_itself[PATH_MAX];
    return strcmp(a, b) == 0 || (path_relative(from_a, a, b) && path_relative(from_itself, a, a) &&
                                 strcmp(from_a, from_itself) == 0);
}

static bool check_paths_differ(const OutputConfig *first, const FurtherOutputs *further,
                               Place place, Diag *diag) {
    const OutputConfig *last = &further->at[further->count - 1];
    for (size_t i = 0; last->path && i < further->count; i++) {
        const char *other = i ? further->at[i - 1].path : first->path;
        if (other && is_same_path(other, last->path))
            return diag_refuse(diag, place,
                               "two outputs would be written to %s; give each its own file", other);
    }
    return true;
}

bool output_config_read_all(OutputConfig *first, FurtherOutputs *further, ModelBuilder *builder,
                            const Kinds *kinds, const Clock *clock, const Ini *scenario,
                            const Options *options) {
    Section section = section_view(scenario, ini_find_section(scenario, OUTPUT_SECTION.name, NULL),
                                   &OUTPUT_SECTION);
    Array *scratch = NULL;
    *further =
        (FurtherOutputs){.at = POOL_NEW(builder->pool, OutputConfig, scenario->sections.count)};
    bool ok = further->at && read_first(first, builder, clock, &section, options) &&
              read_contents(first, builder, kinds, &section, &scratch);
    for (size_t i = 0; ok && i < scenario->sections.count; i++) {
        if (!is_output(&scenario->sections.at[i]) || !scenario->sections.at[i].name) continue;
        OutputConfig *config = &further->at[further->count++];
        section = section_view(scenario, &scenario->sections.at[i], &OUTPUT_SECTION);
        ok = read_further(config, first, builder, &section, options) &&
             read_contents(config, builder, kinds, &section, &scratch) &&
             check_paths_differ(first, further, section.place, builder->diag);
        if (!config->path) *config = (OutputConfig){0}, further->count--;
    }
    if (ok) add_unlisted_statistics(first, further, builder);
    if (builder->solid) builder->solid->array->for_host = true;
    return ok;
}

/* Rows stay even if a whole number of steps, not far below the default, divides those of a frame.
   Otherwise a resumed run cannot infer the spacing from its rows, so it counts as given. */
void output_config_put_rows_at_frames(OutputConfig *config, const Clock *clock) {
    const double steps = config->every / clock->dt;
    if (config->has_telemetry_every || clock->steps <= DEFAULT_ROWS ||
        steps >= (double)clock->steps)
        return;
    const int fewest = (int)ceil(config->every / config->telemetry_every);
    int parts = fewest;
    while (parts <= 2 * fewest && fabs(remainder(steps / parts, 1)) > 1e-9) parts++;
    config->has_telemetry_every = parts > 2 * fewest;
    config->telemetry_every = config->every / (config->has_telemetry_every ? fewest : parts);
}

double output_config_host_bytes(const OutputConfig *config) {
    double peak = 0;
    for (size_t i = 0; i < config->variable_count; i++)
        peak = fmax(peak, (double)array_bytes(config->variables[i].array));
    for (size_t i = 0; i < config->kind_count; i++) {
        const Kind *kind = config->kinds[i];
        double sorting = 2 * (double)sizeof(HostCopyEntry) * (double)kind->domain.count;
        peak = fmax(peak, (double)host_copy_bytes(kind) + sorting);
    }
    return config->path ? peak : 0;
}
