/* output_catalogue.c: recognises an output's variables by their dimensions and attributes. */
#include "viz/playback/output_catalogue.h"

#include "io/files/path.h"
#include "io/text/word.h"
#include "io/units/time_units.h"
#include "sim/scene/view_section.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static bool has_only_dimension(const DatasetVariable *variable, const char *dimension) {
    return variable && variable->rank == 1 && strcmp(variable->dimensions[0], dimension) == 0;
}

static bool is_coordinate(const DatasetVariable *variable) {
    return variable && has_only_dimension(variable, variable->name) &&
           variable->type == DATASET_DOUBLE;
}

static bool read_axis(Catalogue *catalogue, DatasetReader *reader, const DatasetVariable *centres,
                      Diag *diag) {
    int axis = catalogue->axes++, cells = catalogue->cells[axis] = (int)centres->shape[0];
    double first = 0, last = 0, *spacing = &catalogue->spacing[axis];
    if (!dataset_reader_read(reader, centres, 0, 1, &first, diag) ||
        !dataset_reader_read(reader, centres, (size_t)cells - 1, 1, &last, diag))
        return false;
    if (cells > 1) *spacing = (last - first) / (cells - 1);
    else (void)dataset_reader_number(reader, centres, "spacing", spacing);
    catalogue->origin[axis] = first - *spacing / 2;
    return (*spacing > 0 && isfinite(*spacing * cells)) ||
           diag_refuse(diag, (Place){catalogue->path, 0}, "%s does not rise", centres->name);
}

static bool read_grid(Catalogue *catalogue, DatasetReader *reader, Diag *diag) {
    static const char *const NAMES[] = {"x", "y", "z"};
    for (int axis = 0; axis < 3; axis++) {
        const DatasetVariable *centres = dataset_reader_find(reader, NAMES[axis]);
        if (!is_coordinate(centres) || centres->shape[0] > INT_MAX) break;
        if (!read_axis(catalogue, reader, centres, diag)) return false;
    }
    return true;
}

static const char *copy_text(Pool *pool, const char *text) {
    return text ? pool_format(pool, "%s", text) : NULL;
}

/* If the variable is KIND_count, returns the name of the dimension KIND_row; otherwise NULL. */
static const char *find_row_dimension(DatasetReader *reader, const DatasetVariable *count,
                                      Pool *pool) {
    if (count->type != DATASET_INT64 || !has_only_dimension(count, "time") ||
        !span_ends_with(span_of(count->name), "_count"))
        return NULL;
    const char *id =
        pool_format(pool, "%.*s_id", (int)(strlen(count->name) - strlen("_count")), count->name);
    const DatasetVariable *ids = id ? dataset_reader_find(reader, id) : NULL;
    return ids ? ids->dimensions[0] : NULL;
}

static bool is_lon_or_lat(DatasetReader *reader, const DatasetVariable *variable) {
    const char *units = dataset_reader_text(reader, variable, "units");
    return units && word_is_among(span_of(units), "degrees_east degrees_north");
}

/* A kind's columns are the id, the time, the position, the states, and any degrees. */
static void add_kind(Catalogue *catalogue, DatasetReader *reader, const char *row,
                     size_t max_states, Pool *pool) {
    if (!span_ends_with(span_of(row), "_row")) return;
    int length = (int)(strlen(row) - strlen("_row")), column = 0;
    CatalogueKind kind = {pool_format(pool, "%.*s", length, row),
                          .states = POOL_NEW(pool, const char *, max_states),
                          .labels = POOL_NEW(pool, const char *, max_states)};
    const DatasetVariable *variable;
    for (size_t i = 0;
         kind.states && kind.labels && (variable = dataset_reader_variable(reader, i)); i++)
        if (has_only_dimension(variable, row) &&
            strncmp(variable->name, row, (size_t)length + 1) == 0 &&
            column++ >= 2 + catalogue->axes && !is_lon_or_lat(reader, variable)) {
            kind.labels[kind.state_count] =
                copy_text(pool, dataset_reader_text(reader, variable, "flag_meanings"));
            kind.states[kind.state_count++] = copy_text(pool, variable->name + length + 1);
        }
    catalogue->kinds[catalogue->kind_count++] = kind;
}

static int axis_of(const char *dimension) {
    return dimension[0] >= 'x' && dimension[0] <= 'z' && !dimension[1] ? dimension[0] - 'x' : -1;
}

/* Whether it has a time, and then only axes of the grid. */
static bool is_gridded(const DatasetVariable *variable) {
    for (int i = 1; i < variable->rank; i++)
        if (axis_of(variable->dimensions[i]) < 0) return false;
    return variable->rank > 1 && strcmp(variable->dimensions[0], "time") == 0 &&
           (variable->type == DATASET_FLOAT || variable->type == DATASET_DOUBLE);
}

/* Takes the next of a list of names between blanks. It is empty at the end. */
static Span next_name(const char **list) {
    Span name = {*list, *list + strcspn(*list, " ")};
    *list = name.end + (*name.end == ' ');
    return name;
}

static void add_field(Catalogue *catalogue, DatasetReader *reader, const DatasetVariable *variable,
                      Pool *pool) {
    CatalogueField field = {copy_text(pool, variable->name),
                            copy_text(pool, dataset_reader_text(reader, variable, "units")),
                            copy_text(pool, dataset_reader_text(reader, variable, "long_name")),
                            .lacks = (1U << catalogue->axes) - 1};
    for (const char *list = dataset_reader_text(reader, NULL, "statistics"); list && *list;)
        field.is_statistic |= span_equals(next_name(&list), span_of(variable->name));
    for (int i = 1; i < variable->rank; i++)
        field.lacks &= ~(1U << axis_of(variable->dimensions[i]));
    for (int axis = 0; axis < catalogue->axes; axis++) {
        const char attribute[] = {'a', 't', '_', (char)('x' + axis), '\0'};
        field.at[axis] = catalogue->origin[axis];
        field.is_deposit |= field.lacks >> axis & 1 &&
                            !dataset_reader_number(reader, variable, attribute, &field.at[axis]);
    }
    catalogue->fields[catalogue->field_count++] = field;
}

static const DatasetVariable *find_part(DatasetReader *reader, Span set, const char *part, int rank,
                                        DatasetType type) {
    char name[512];
    snprintf(name, sizeof name, "%.*s_%s", (int)span_length(set), set.begin, part);
    const DatasetVariable *variable = dataset_reader_find(reader, name);
    return variable && variable->rank == rank && variable->type == type ? variable : NULL;
}

static bool add_receptors(Catalogue *catalogue, DatasetReader *reader, Span set, Pool *pool) {
    const DatasetVariable *names = find_part(reader, set, "name", 2, DATASET_CHAR);
    if (!names) return true;
    size_t count = names->shape[0], length = names->shape[1];
    char *letters = pool_allocate(pool, count, length + 1);
    double *coordinates = POOL_NEW(pool, double, count);
    CatalogueReceptor *added = catalogue->receptors + catalogue->receptor_count;
    if (!letters || !coordinates ||
        !dataset_reader_read(reader, names, 0, count, letters, pool->diag))
        return false;
    for (size_t i = 0; i < count; i++)
        added[i].name = pool_format(pool, "%.*s", (int)length, letters + i * length);
    for (int axis = 0; axis < catalogue->axes; axis++) {
        const DatasetVariable *variable =
            find_part(reader, set, (char[]){(char)('x' + axis), '\0'}, 1, DATASET_DOUBLE);
        if (!variable) return true;
        if (!dataset_reader_read(reader, variable, 0, count, coordinates, pool->diag)) return false;
        for (size_t i = 0; i < count; i++) added[i].coordinates[axis] = coordinates[i];
    }
    catalogue->receptor_count += (int)count;
    return pool->diag->kind == DIAG_NONE;
}

static bool list_receptors(Catalogue *catalogue, DatasetReader *reader, Pool *pool) {
    const char *sets = copy_text(pool, dataset_reader_text(reader, NULL, "receptors"));
    size_t count = 0;
    for (const char *list = sets; list && *list;) {
        const DatasetVariable *names = find_part(reader, next_name(&list), "name", 2, DATASET_CHAR);
        count += names ? names->shape[0] : 0;
    }
    bool ok = !count || (catalogue->receptors = POOL_NEW(pool, CatalogueReceptor, count));
    for (const char *list = sets; ok && count && *list;)
        ok = add_receptors(catalogue, reader, next_name(&list), pool);
    return ok;
}

static bool list_variables(Catalogue *catalogue, DatasetReader *reader, Pool *pool) {
    size_t count = 0;
    while (dataset_reader_variable(reader, count)) count++;
    catalogue->fields = POOL_NEW(pool, CatalogueField, count);
    catalogue->kinds = POOL_NEW(pool, CatalogueKind, count);
    catalogue->metrics = POOL_NEW(pool, const char *, count);
    for (size_t i = 0; catalogue->fields && catalogue->kinds && catalogue->metrics && i < count;
         i++) {
        const DatasetVariable *variable = dataset_reader_variable(reader, i);
        if (!catalogue->crs && variable->rank == 0)
            catalogue->crs = copy_text(pool, dataset_reader_text(reader, variable, "crs_wkt"));
        const char *row = find_row_dimension(reader, variable, pool);
        if (variable->type == DATASET_INT8)
            catalogue->has_solid |= strcmp(variable->name, "solid") == 0;
        else if (row) add_kind(catalogue, reader, row, count, pool);
        else if (is_gridded(variable)) add_field(catalogue, reader, variable, pool);
        else if (has_only_dimension(variable, "telemetry_time") && !is_coordinate(variable))
            catalogue->metrics[catalogue->metric_count++] = copy_text(pool, variable->name);
    }
    return pool->diag->kind == DIAG_NONE;
}

bool output_catalogue_read(Catalogue *out, DatasetReader *reader, const char *path, Pool *pool) {
    *out = (Catalogue){copy_text(pool, path), .cells = {1, 1, 1}, .spacing = {1, 1, 1},
                       .is_partial = true};
    const DatasetVariable *time = dataset_reader_find(reader, "time");
    if (!is_coordinate(time) || !is_coordinate(dataset_reader_find(reader, "x")) ||
        !dataset_reader_text(reader, NULL, "scenario"))
        return diag_refuse(pool->diag, (Place){path, 0}, "this is not an output of waft");
    const char *units = dataset_reader_text(reader, time, "units");
    TimeUnits clock;
    Diag unused;
    if (units &&
        time_units_parse(&clock, units, dataset_reader_text(reader, time, "calendar"), &unused) &&
        clock.form == TIME_SINCE) {
        out->has_start = true;
        out->calendar = clock.calendar;
        out->start_date = calendar_seconds(clock.calendar, clock.epoch);
    }
    const char *scenario = dataset_reader_text(reader, NULL, "scenario_path");
    const char *trimmed = pool_format(pool, "%.*s", (int)span_length(path_trim(path)), path);
    if (scenario && trimmed)
        out->scenario_path = pool_format(
            pool, "%.*s%s", (int)span_length(path_folder_for(trimmed, "")), trimmed, scenario);
    return read_grid(out, reader, pool->diag) && list_variables(out, reader, pool) &&
           list_receptors(out, reader, pool);
}

static bool add_map(Catalogue *catalogue, const IniSection *map, Pool *pool) {
    for (int i = 0; i < catalogue->field_count; i++)
        if (strcmp(catalogue->fields[i].name, map->name) == 0) return true;
    CatalogueField *fields = POOL_NEW(pool, CatalogueField, catalogue->field_count + 1);
    if (!fields) return false;
    memcpy(fields, catalogue->fields, (size_t)catalogue->field_count * sizeof *fields);
    fields[catalogue->field_count++] =
        (CatalogueField){map->name, ini_find_value(map, "units"), ini_find_value(map, "long_name"),
                         .is_extra = true};
    catalogue->fields = fields;
    return true;
}

bool output_catalogue_complete(Catalogue *catalogue, const Ini *scenario, Pool *pool) {
    const IniSection *grid = ini_find_section(scenario, "grid", NULL);
    for (int axis = 0; axis < catalogue->axes; axis++) {
        const char *rule = NULL;
        for (int i = 0; i < 3 && !rule; i++) { /* boundary.x_min, boundary.x, boundary */
            char key[] = "boundary.x_min";
            key[9] = (char)('x' + axis);
            key[(int[]){14, 10, 8}[i]] = '\0';
            rule = ini_find_value(grid, key);
        }
        catalogue->is_periodic[axis] = rule && strcasecmp(rule, "periodic") == 0;
    }
    Section view = section_view(scenario, ini_find_section(scenario, "view", NULL), &VIEW_SECTION);
    bool ok = true;
    for (size_t i = 0; ok && i < scenario->sections.count; i++) {
        const IniSection *section = &scenario->sections.at[i];
        if (section->name && strcmp(section->kind, "map") == 0 &&
            view_section_names_field(&view, section->name))
            ok = add_map(catalogue, section, pool);
    }
    return ok;
}

const char *output_catalogue_read_log(DatasetReader *reader, Pool *pool) {
    const char *name = dataset_reader_text(reader, NULL, "command_log");
    const DatasetVariable *log = name ? dataset_reader_find(reader, name) : NULL;
    if (!log || log->rank != 1 || log->type != DATASET_INT8) return "";
    char *text = pool_allocate(pool, log->shape[0] + 1, 1);
    return text && dataset_reader_read(reader, log, 0, log->shape[0], text, pool->diag) ? text
                                                                                        : NULL;
}

/* Whether the log has a `set` of this name, or any `set` if `name` is NULL. Each line is "at STEP
   COMMAND", with the command as it was typed. */
static bool log_sets(const char *log, const char *name) {
    static const char SEPARATORS[] = " \t=";
    for (const char *line = log; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        Span words[4];
        for (size_t i = 0; i < COUNT_OF(words); i++) {
            words[i].begin = line + strspn(line, SEPARATORS);
            words[i].end = line = words[i].begin + strcspn(words[i].begin, " \t=\n");
        }
        if (word_is_among(words[2], "set") && (!name || span_equals(words[3], span_of(name))))
            return true;
    }
    return false;
}

bool output_catalogue_read_parameter(DatasetReader *reader, const char *log,
                                     const IniEntry *parameter, double *out) {
    char attribute[512];
    snprintf(attribute, sizeof attribute, "parameter_%s", parameter->key);
    /* A parameter that is defined by a formula may have changed when any other was set. */
    bool is_literal = parameter->value[strspn(parameter->value, "0123456789.eE+- ")] == '\0';
    return !log_sets(log, is_literal ? parameter->key : NULL) &&
           dataset_reader_number(reader, NULL, attribute, out);
}
