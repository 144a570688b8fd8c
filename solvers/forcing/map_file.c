/* map_file.c: turns a section's keys into a request, and what is read into arrays. */
#include "solvers/forcing/map_file.h"

#include "solvers/forcing/file_units.h"
#include "solvers/forcing/input_cache.h"
#include "solvers/forcing/map_time.h"
#include "solvers/runtime/engine/engine.h"

#include <stdlib.h>
#include <string.h>

/* The request */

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

static void set_grid(GriddedRequest *request, const ModelBuilder *builder) {
    const Grid *grid = &builder->grid;
    const Shape *shape = &builder->plan.shape;
    request->axes = grid->axes;
    request->projection = grid->projection;
    request->splits_cells = builder->splits_cells;
    for (int axis = 0; axis < 3; axis++) {
        request->cells[axis] = grid->cells[axis];
        request->origin[axis] = grid->origin[axis];
        request->spacing[axis] = grid->spacing[axis];
        request->first[axis] = shape->first[axis];
        request->local_cells[axis] = shape->cells[axis];
        request->halo_below[axis] = shape->halo_below[axis];
        request->halo_above[axis] = shape->halo_above[axis];
    }
}

/* Each enumeration lists its key's choices in order, after the one for an absent key. */
static bool read_choices(GriddedRequest *request, const Section *section, Diag *diag) {
    int between = 0, along = 0, above = 0;
    if (!section_choose(section, "between", &between, diag) ||
        !section_choose(section, "along", &along, diag) ||
        !section_choose(section, "above", &above, diag))
        return false;
    request->between = (Between)(between + 1);
    request->along = (VectorAxes)(along + 1);
    request->is_above_ground = above == 1;
    return true;
}

static bool open_gridded(MapFile *file) {
    ModelBuilder *builder = file->builder;
    const Section *section = &file->section;
    const IniEntry *path = section_find(section, "file"),
                   *variable = section_find(section, "variable");
    GriddedRequest request = {.path = builder_input_path(builder, path->value),
                              .variable = variable ? variable->value : NULL,
                              .units = file->components[0]->units,
                              .single = builder->plan.precision == PRECISION_SINGLE,
                              .file_place = path->place,
                              .variable_place = variable ? variable->place : path->place};
    set_grid(&request, builder);
    if (!request.path || !read_choices(&request, section, builder->diag) ||
        !read_selects(builder, section, &request) ||
        !map_fill_read(&request.missing, &file->missing, builder, section, "missing") ||
        !map_fill_read(&request.outside, &file->outside, builder, section, "outside") ||
        !map_time_read(builder, section, &request))
        return false;
    input_cache_use_for_map(&request, builder, section);
    if (!gridded_open(&file->gridded, &request, builder->diag) ||
        !map_time_check(builder, file->gridded, &request))
        return false;
    const GriddedInfo *info = gridded_info(file->gridded);
    for (int axis = 0; axis < 3; axis++)
        if (!file_units_agree(builder, axis == 2 ? FILE_HEIGHT : FILE_LENGTH,
                              info->axis_units[axis], info->file, path->place))
            return false;
    return true;
}

/* The arrays */

static bool is_steady(const MapFile *file) { return gridded_slice_count(file->gridded) == 1; }

static bool upload_layer(MapFile *file, int layer, const Array *array, Engine *engine, Diag *diag) {
    const void *values =
        gridded_read(file->gridded, gridded_first_slice(file->gridded), layer, diag);
    return values && engine_write(engine, array, values, diag);
}

static bool check_constant(MapFile *file, Diag *diag) {
    if (!file->is_constant && !gridded_is_constant(file->gridded, &file->is_constant, diag))
        return false;
    return file->is_constant ||
           diag_refuse(
               diag, file->once_place,
               "map '%s' changes with time, but %s is computed once; `select` one of its times",
               file->section.name, file->once_key);
}

static bool upload(void *data, Engine *engine, Diag *diag) {
    MapFile *file = data;
    if (file->once_key && !check_constant(file, diag)) return false;
    for (int c = 0; c < gridded_info(file->gridded)->component_count; c++) {
        const Array *array = file->components[c]->array;
        if ((is_steady(file) || file->once_key) && !upload_layer(file, c, array, engine, diag))
            return false;
    }
    return !file->first_gaps || upload_layer(file, GAP_LAYER, file->first_gaps, engine, diag);
}

static size_t count_slices(void *gridded, double time) { return gridded_count_used(gridded, time); }

static bool hash_slice(void *gridded, size_t part, InputPart *out, Diag *diag) {
    return gridded_hash(gridded, part, &out->file, &out->hash, diag);
}

bool map_file_open(MapFile *file) {
    static const InputReader READER = {count_slices, hash_slice, .is_decomposed = true};
    ModelBuilder *builder = file->builder;
    if (!open_gridded(file) || !builder_add_input(builder, &file->section, &READER, file->gridded))
        return false;
    plan_call(&builder->plan, builder->start, upload, file);
    for (int c = 0; c < gridded_info(file->gridded)->component_count; c++) {
        file->components[c]->array->for_host = is_steady(file);
        if (!is_steady(file) && !(file->slices[c] = map_slices_create(builder, file->gridded, c)))
            return false;
    }
    return true;
}

Node map_file_read_in_time(MapFile *file, int component, Scope *scope, const Node offsets[3]) {
    if (scope->allowed & ALLOW_TIME)
        return map_slices_read(file->slices[component], scope, offsets);
    /* Terrain and masks are often stored with each time. */
    file->once_key = scope->formula->key;
    file->once_place = scope->formula->place;
    for (int c = 0; c < gridded_info(file->gridded)->component_count; c++)
        file->components[c]->array->for_host = true;
    return point_read(scope, file->components[component]->array->now, offsets);
}

void map_file_free(MapFile *file) {
    gridded_close(file->gridded);
    for (size_t layer = 0; layer < COUNT_OF(file->slices); layer++)
        map_slices_free(file->slices[layer]);
    map_fill_free(&file->missing);
    map_fill_free(&file->outside);
    free(file->solid);
}

/* Gaps */

Node map_file_gaps(MapFile *file, Scope *scope) {
    ModelBuilder *builder = file->builder;
    Node zero = builder_number(builder, 0), offsets[3] = {zero, zero, zero};
    file->handles_gaps |= strcmp(scope->formula->key, "solid") != 0 && !builder->telemetry_pass;
    if (!is_steady(file) && scope->allowed & ALLOW_TIME) {
        MapSlices **slices = &file->slices[GAP_LAYER];
        if (!*slices && !(*slices = map_slices_create(builder, file->gridded, GAP_LAYER))) return 0;
        return GRAPH(builder->graph, unequal, map_slices_read(*slices, scope, offsets), zero);
    }
    if (!file->first_gaps &&
        !(file->first_gaps = plan_cell_array(&builder->plan, VARIES_PARAMETER)))
        return 0;
    file->first_gaps->for_host = true;
    return point_read(scope, file->first_gaps->now, offsets);
}

static bool copy_solid(MapFile *file, Engine *engine, Diag *diag) {
    const Array *mask = file->builder->solid->array;
    const void *values = engine_view(engine, mask, diag);
    if (!values) return false;
    if (!file->solid && !(file->solid = calloc((size_t)mask->count, sizeof *file->solid)))
        return diag_no_memory(diag);
    for (int64_t i = 0; i < mask->count; i++)
        file->solid[i] = mask->item_bytes == sizeof(float) ? ((const float *)values)[i] != 0
                                                           : ((const double *)values)[i] != 0;
    return true;
}

static bool check_gaps(void *data, Engine *engine, Diag *diag) {
    MapFile *file = data;
    bool ok = gridded_info(file->gridded)->fills_gaps || file->handles_gaps ||
              ((!file->builder->solid || copy_solid(file, engine, diag)) &&
               gridded_refuse_gaps(file->gridded, file->solid, diag));
    if (is_steady(file)) gridded_release(file->gridded);
    return ok;
}

void map_file_plan_check(MapFile *file) {
    ModelBuilder *builder = file->builder;
    if (builder->solid) builder->solid->array->for_host = true;
    plan_call(&builder->plan, builder->start, check_gaps, file);
}
