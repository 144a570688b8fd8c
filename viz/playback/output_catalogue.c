/* output_catalogue.c: recognises an output's variables by their dimensions and attributes. */
#include "viz/playback/output_catalogue.h"

#include "io/text/word.h"
#include "io/units/time_units.h"

#include <limits.h>
#include <math.h>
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

static bool list_variables(Catalogue *catalogue, DatasetReader *reader, Pool *pool) {
    size_t count = 0;
    while (dataset_reader_variable(reader, count)) count++;
    catalogue->fields = POOL_NEW(pool, CatalogueField, count);
    catalogue->kinds = POOL_NEW(pool, CatalogueKind, count);
    catalogue->metrics = POOL_NEW(pool, const char *, count);
    for (size_t i = 0; catalogue->fields && catalogue->kinds && catalogue->metrics && i < count;
         i++) {
        const DatasetVariable *variable = dataset_reader_variable(reader, i);
        const char *row = find_row_dimension(reader, variable, pool);
        if (variable->type == DATASET_INT8)
            catalogue->has_solid |= strcmp(variable->name, "solid") == 0;
        else if (row) add_kind(catalogue, reader, row, count, pool);
        else if (variable->rank == 1 + catalogue->axes)
            catalogue->fields[catalogue->field_count++] = (CatalogueField){
                copy_text(pool, variable->name),
                copy_text(pool, dataset_reader_text(reader, variable, "units")),
                copy_text(pool, dataset_reader_text(reader, variable, "long_name"))};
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
    return read_grid(out, reader, pool->diag) && list_variables(out, reader, pool);
}

const char *output_catalogue_read_log(DatasetReader *reader, Pool *pool) {
    const char *name = dataset_reader_text(reader, NULL, "command_log");
    const DatasetVariable *log = name ? dataset_reader_find(reader, name) : NULL;
    if (!log || log->rank != 1 || log->type != DATASET_INT8) return "";
    char *text = pool_allocate(pool, log->shape[0] + 1, 1);
    return text && dataset_reader_read(reader, log, 0, log->shape[0], text, pool->diag) ? text
                                                                                        : NULL;
}
