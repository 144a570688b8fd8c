/* map_given.c: keeps the arrays as doubles, and uploads them in the run's precision. */
#include "solvers/forcing/map_given.h"

#include "io/util/hash.h"
#include "solvers/runtime/engine/engine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The list */

bool given_maps_add(GivenMaps *maps, const char *name, const double *values, size_t count,
                    bool is_state, Diag *diag) {
    uint64_t hash = count;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            return diag_refuse(diag, NOWHERE, "item %zu of the array for '%s' is not finite", i,
                               name);
        hash = hash_number(hash, values[i]);
    }
    GivenMap map = {strdup(name), calloc(count + 1, sizeof *values), count, hash, is_state};
    if (map.name && map.values && LIST_PUSH(*maps, map)) {
        if (count) memcpy(map.values, values, count * sizeof *values);
        return true;
    }
    free(map.name);
    free(map.values);
    return diag_no_memory(diag);
}

void given_maps_remove(GivenMaps *maps, size_t index) {
    GivenMap *map = &maps->at[index];
    free(map->name);
    free(map->values);
    memmove(map, map + 1, (--maps->count - index) * sizeof *map);
}

void given_maps_truncate(GivenMaps *maps, size_t count) {
    while (maps->count > count) given_maps_remove(maps, maps->count - 1);
}

void given_maps_free(GivenMaps *maps) {
    given_maps_truncate(maps, 0);
    free(maps->at);
    *maps = (GivenMaps){0};
}

const GivenMap *given_maps_find(const GivenMaps *maps, const char *name) {
    for (size_t i = maps ? maps->count : 0; i-- > 0;)
        if (strcmp(maps->at[i].name, name) == 0) return &maps->at[i];
    return NULL;
}

/* The plan */

typedef struct {
    const Shape *shape;
    const CellArray *map;
    const double *values;
    uint64_t hash;
} MapUpload;

/* A rank's halo may wrap round the grid. */
static size_t whole_index(const Shape *shape, const int cell[3]) {
    size_t index = 0;
    for (int axis = 2; axis >= 0; axis--) {
        int cells = shape->global_cells[axis];
        index = index * (size_t)cells + (size_t)((shape->first[axis] + cell[axis] + cells) % cells);
    }
    return index;
}

static bool upload(void *data, Engine *engine, Diag *diag) {
    const MapUpload *from = data;
    const Array *array = from->map->array;
    const int *cells = from->shape->cells;
    void *values = malloc((size_t)array->count * array->item_bytes);
    if (!values) return diag_no_memory(diag);
    bool single = array->item_bytes == sizeof(float), fits = true;
    size_t i = 0;
    for (int z = 0; z < cells[2]; z++)
        for (int y = 0; y < cells[1]; y++)
            for (int x = 0; x < cells[0]; x++, i++) {
                double value = from->values[whole_index(from->shape, (int[]){x, y, z})];
                if (single) fits &= isfinite(((float *)values)[i] = (float)value) != 0;
                else ((double *)values)[i] = value;
            }
    bool ok = fits ? engine_write(engine, array, values, diag)
                   : diag_refuse(diag, from->map->section.place,
                                 "the array for '%s' has a value beyond a float's range; scale it, "
                                 "or give `[run] precision = double`",
                                 from->map->name);
    free(values);
    return ok;
}

static bool hash_array(void *data, size_t part, InputPart *out, Diag *diag) {
    (void)part, (void)diag;
    *out = (InputPart){"<array>", ((const MapUpload *)data)->hash};
    return true;
}

bool map_given_plan(ModelBuilder *builder, CellArray *map, const GivenMap *given) {
    static const InputReader READER = {.hash_part = hash_array};
    size_t cells = (size_t)shape_global_cells(&builder->plan.shape);
    if (given->count != cells)
        return diag_refuse(builder->diag, map->section.place,
                           "the array for '%s' has %zu values, and the grid has %zu cells",
                           map->name, given->count, cells);
    MapUpload *from = POOL_NEW(builder->pool, MapUpload, 1);
    if (!from) return false;
    *from = (MapUpload){&builder->plan.shape, map, given->values, given->hash};
    plan_call(&builder->plan, builder->start, upload, from);
    return given->is_state || builder_add_input(builder, &map->section, &READER, from);
}
