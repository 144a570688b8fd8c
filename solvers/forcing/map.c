/* map.c: parses map sections, and opens their files. */
#include "solvers/forcing/map.h"

#include "solvers/forcing/map_slices.h"
#include "solvers/grid/field_operators.h"
#include "solvers/runtime/engine/engine.h"

#include <string.h>

/* Evaluates `missing` or `outside` at any coordinates. The file reader may call it from its own
   thread. */
typedef struct {
    Program program;
    Value *values;
    int coordinate_slots[3], result_slot; /* a slot is -1 if the formula lacks that coordinate */
} FillFormula;

typedef struct {
    CellArray cell_array; /* must be first */
    Gridded *file;        /* NULL for a map given by `value` */
    FillFormula missing, outside;
    MapSlices *slices; /* NULL unless the file has several times */
} MapArray;

static const Key KEYS[] = {
    {"value", .help = "its value in each cell, computed once"},
    {"file", .is_text = true,
     .help = "or a netCDF, HDF5 or PNG file; a * joins several along time"},
    {"variable", .is_text = true, .help = "which of the file's; by default, its only one"},
    {"select.*", .help = "the level to take of another dimension"},
    {"missing", .help = "the value to use where the file has none"},
    {"outside", .help = "the value to use in cells beyond the file"},
    CELL_ARRAY_LABEL_KEYS,
};
const SectionKind MAP_SECTION = {"map", SECTION_NAMED, KEYS, COUNT_OF(KEYS)};
const SymbolType MAP_SYMBOL = {"a map", ALLOW_MAPS, .value = field_operators_value};

bool map_declare(ModelBuilder *builder, const Section *section) {
    MapArray *map = POOL_NEW(builder->pool, MapArray, 1);
    return map && cell_array_declare(builder, &map->cell_array, section, &MAP_SYMBOL);
}

static MapArray *map_at(const ModelBuilder *builder, size_t index) {
    CellArray *cell_array = builder->cell_arrays.at[index];
    return cell_array->section.kind == &MAP_SECTION ? (MapArray *)cell_array : NULL;
}

/* Safe on the reader's thread: it reads only the graph's operations, which are final by then, and
   its private values. */
static double fill_at(void *data, const double coordinates[3]) {
    FillFormula *fill = data;
    for (int axis = 0; axis < 3; axis++)
        if (fill->coordinate_slots[axis] >= 0)
            fill->values[fill->coordinate_slots[axis]].number = coordinates[axis];
    program_run_uniform(&fill->program, fill->values);
    return fill->values[fill->result_slot].number;
}

static bool read_fill(ModelBuilder *builder, const Section *section, const char *key,
                      FillFormula *fill, GriddedFill *out) {
    Graph *graph = builder->graph;
    Formula formula;
    if (!formula_read(&formula, &builder->language, section, key)) return false;
    if (!formula.given) return true;
    Node coordinates[3];
    EvalPoint point = {.absolute = true};
    for (int axis = 0; axis < 3; axis++) {
        coordinates[axis] = graph_variable(graph, VARIES_PARAMETER, 0);
        point.position[axis] = position_of_coordinate(builder, axis, coordinates[axis]);
    }
    Node node =
        formula_lower(&formula, &(Scope){&builder->language, ALLOW_POSITION, .point = &point});
    if (!node || !program_build(&fill->program, graph, &node, 1)) return false;
    fill->values = POOL_NEW(builder->pool, Value, fill->program.nodes.count);
    if (!fill->values) return false;
    program_load(&fill->program, graph, fill->values);
    program_mark_dependence(&fill->program, graph);
    fill->result_slot = program_slot(&fill->program, graph, node);
    for (int axis = 0; axis < 3; axis++)
        fill->coordinate_slots[axis] = program_has(&fill->program, graph, coordinates[axis])
                                           ? program_slot(&fill->program, graph, coordinates[axis])
                                           : -1;
    *out = (GriddedFill){fill_at, fill};
    return true;
}

static bool read_selects(ModelBuilder *builder, const Section *section, GriddedRequest *request) {
    GriddedSelect *selects = POOL_NEW(builder->pool, GriddedSelect, section->count);
    request->selects = selects;
    for (size_t i = 0; selects && i < section->count; i++) {
        const IniEntry *entry = &section->entries[i];
        GriddedSelect select = {key_after(entry->key, "select"), .place = entry->place};
        Formula formula;
        if (!select.dimension) continue;
        if (!formula_read(&formula, &builder->language, section, entry->key) ||
            !formula_number(&formula, &builder->language, &select.value))
            return false;
        selects[request->select_count++] = select;
    }
    return selects != NULL;
}

static bool upload_steady(void *data, Engine *engine, Diag *diag) {
    MapArray *map = data;
    const void *values = gridded_read(map->file, 0, diag);
    bool ok = values && engine_write(engine, map->cell_array.array, values, diag);
    gridded_release(map->file);
    return ok;
}

static bool check_values(void *data, Engine *engine, Diag *diag) {
    (void)engine;
    return gridded_check_values(((MapArray *)data)->file, diag);
}

static size_t count_slices(void *file, double time) { return gridded_count_used(file, time); }

static bool hash_slice(void *file, size_t part, InputPart *out, Diag *diag) {
    return gridded_hash(file, part, &out->file, &out->hash, diag);
}

static Node read_in_time(Scope *scope, CellArray *cell_array, const Node offsets[3]) {
    return map_slices_read(((MapArray *)cell_array)->slices, scope, cell_array->name, offsets);
}

static bool open_file(ModelBuilder *builder, MapArray *map, const IniEntry *file) {
    const Grid *grid = &builder->grid;
    const Section *section = &map->cell_array.section;
    const IniEntry *variable = section_find(section, "variable");
    GriddedRequest request = {.path = builder_input_path(builder, file->value),
                              .variable = variable ? variable->value : NULL,
                              .axes = grid->axes,
                              .splits_cells = builder->splits_cells,
                              .has_lonlat = grid->has_lonlat,
                              .projection = grid->projection,
                              .has_start = builder->has_start,
                              .start = builder->start_date,
                              .duration = builder->duration,
                              .single = builder->plan.precision == PRECISION_SINGLE,
                              .file_place = file->place,
                              .variable_place = variable ? variable->place : file->place};
    memcpy(request.cells, grid->cells, sizeof request.cells);
    memcpy(request.first, builder->plan.shape.first, sizeof request.first);
    memcpy(request.local_cells, builder->plan.shape.cells, sizeof request.local_cells);
    memcpy(request.halo_below, builder->plan.shape.halo_below, sizeof request.halo_below);
    memcpy(request.halo_above, builder->plan.shape.halo_above, sizeof request.halo_above);
    memcpy(request.origin, grid->origin, sizeof request.origin);
    memcpy(request.spacing, grid->spacing, sizeof request.spacing);
    memcpy(request.lonlat, grid->lonlat, sizeof request.lonlat);
    if (!request.path || !read_selects(builder, section, &request) ||
        !read_fill(builder, section, "missing", &map->missing, &request.missing) ||
        !read_fill(builder, section, "outside", &map->outside, &request.outside) ||
        !gridded_open(&map->file, &request, builder->diag))
        return false;
    bool steady = gridded_slice_count(map->file) == 1;
    map->cell_array.array->for_host = steady;
    plan_call(&builder->plan, builder->start, steady ? upload_steady : check_values, map);
    static const InputReader READER = {count_slices, hash_slice, .is_decomposed = true};
    if (!builder_add_input(builder, section, &READER, map->file)) return false;
    if (steady) return true;
    map->cell_array.read = read_in_time;
    map->slices = map_slices_create(builder, map->file);
    return map->slices != NULL;
}

static bool map_read(ModelBuilder *builder, MapArray *map) {
    const Section *section = &map->cell_array.section;
    const IniEntry *file = section_find(section, "file");
    if (!cell_array_read(builder, &map->cell_array, "value",
                         ALLOW_POSITION | ALLOW_MAPS | ALLOW_RANDOM, VARIES_PARAMETER))
        return false;
    if (map->cell_array.initial.given == (file != NULL))
        return diag_refuse(builder->diag, file ? file->place : section->place,
                           "[map.%s] needs either 'value' or 'file'", section->name);
    for (size_t i = 0; !file && i < section->count; i++) {
        const char *key = section->entries[i].key;
        if (strcmp(key, "value") != 0 && strcmp(key, "units") != 0 && strcmp(key, "long_name") != 0)
            return diag_refuse(builder->diag, section->entries[i].place,
                               "%s goes with 'file', not with 'value'", key);
    }
    return !file || open_file(builder, map, file);
}

bool maps_read(ModelBuilder *builder) {
    for (size_t i = 0; i < builder->cell_arrays.count; i++)
        if (map_at(builder, i) && !map_read(builder, map_at(builder, i))) return false;
    return true;
}

bool maps_plan_slices(ModelBuilder *builder) {
    for (size_t i = 0; i < builder->cell_arrays.count; i++)
        if (map_at(builder, i) && map_at(builder, i)->slices)
            map_slices_plan(map_at(builder, i)->slices, builder);
    return plan_ok(&builder->plan);
}

void maps_free(ModelBuilder *builder) {
    for (size_t i = 0; i < builder->cell_arrays.count; i++) {
        MapArray *map = map_at(builder, i);
        if (!map) continue;
        gridded_close(map->file);
        map_slices_free(map->slices);
        program_free(&map->missing.program);
        program_free(&map->outside.program);
    }
}
