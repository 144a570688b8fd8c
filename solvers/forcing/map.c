/* map.c: declares a map's names, and checks its keys. */
#include "solvers/forcing/map.h"

#include "io/text/suggest.h"
#include "io/text/word.h"
#include "solvers/forcing/map_given.h"
#include "solvers/forcing/map_use.h"
#include "solvers/grid/field_operators.h"

#include <string.h>

/* A scalar map, or one component of a vector. */
typedef struct {
    CellArray cell_array; /* must be first */
    MapFile *file;        /* NULL for a `value` or an array; the components share it */
    int component;
} MapArray;

static const Key KEYS[] = {
    {"value", .help = "its value in each cell, computed once"},
    {"file", .is_text = true,
     .help = "or a file: netCDF, HDF5, a raster, polygons or a table; a * joins several"},
    {"variable", .is_text = true,
     .help = "which of the file's; by default, its only one. U, V reads a vector"},
    {"select.*", .help = "the level to take of another dimension"},
    {"between", .choices = "linear, mean, nearest",
     .help = "how cells come from the file's points; by default, as suits the data"},
    {"along", .choices = "earth, file",
     .help = "whether a vector is east and north; by default, as the file says"},
    {"above", "sea", "sea, ground",
     .help = "what z counts from, for levels that follow the ground"},
    {"repeat", .help = "the period with which its times come round, or year"},
    {"missing", .help = "the value to use where the file has none"},
    {"outside", .help = "the value to use in cells beyond the file"},
    {"units", .is_text = true,
     .help = "the file's values are converted to these; written to the output"},
    {"long_name", .is_text = true, .help = "written to the output"},
};
const SectionKind MAP_SECTION = {"map", SECTION_NAMED, KEYS, COUNT_OF(KEYS)};
const SymbolType MAP_SYMBOL = {"a map", ALLOW_MAPS, .value = field_operators_value,
                               .is_cell_array = true};

/* Names */

static Node refuse_vector(Scope *scope, Symbol *symbol) {
    return scope_refuse(scope, "'%s' is a vector; read its components, %s.u and %s.v", symbol->name,
                        symbol->name, symbol->name);
}

static const SymbolType VECTOR_SYMBOL = {"a vector map", ALLOW_MAPS, .value = refuse_vector};

static int count_components(const Section *section) {
    const IniEntry *variable = section_find(section, "variable");
    int count = 1;
    for (const char *c = variable ? variable->value : ""; *c; c++) count += *c == ',';
    return min_int(count, MAX_COMPONENTS);
}

static bool declare_components(ModelBuilder *builder, MapArray *maps, int count,
                               const Section *section) {
    Language *language = &builder->language;
    if (!language_declare(language, &language->names,
                          (Symbol){section->name, &VECTOR_SYMBOL, maps, .place = section->place}))
        return false;
    for (int c = 0; c < count; c++) {
        const char *name = pool_format(builder->pool, "%s.%c", section->name, "uvw"[c]);
        if (!name || !language_add_value(language, name, &MAP_SYMBOL, &maps[c], 0) ||
            !cell_array_add(builder, &maps[c].cell_array, name, section))
            return false;
    }
    return true;
}

bool map_declare(ModelBuilder *builder, const Section *section) {
    int count = count_components(section);
    MapArray *maps = POOL_NEW(builder->pool, MapArray, (size_t)count);
    if (!maps ||
        !(count > 1 ? declare_components(builder, maps, count, section)
                    : cell_array_declare(builder, &maps->cell_array, section, &MAP_SYMBOL)))
        return false;
    if (!section_find(section, "file") || given_maps_find(builder->given_maps, section->name))
        return true;
    MapFile *file = POOL_NEW(builder->pool, MapFile, 1);
    if (!file) return false;
    *file = (MapFile){builder, .section = *section};
    for (int c = 0; c < count; c++) {
        maps[c].file = file;
        maps[c].component = c;
        file->components[c] = &maps[c].cell_array;
    }
    return true;
}

static Node call_missing(Scope *scope, Symbol *symbol, const Syntax *call) {
    (void)symbol;
    if (!scope_expect_count(scope, call, 1, 1)) return 0;
    const Symbol *named = scope_resolve_name(scope, call->first);
    if (!named || (named->type != &MAP_SYMBOL && named->type != &VECTOR_SYMBOL))
        return scope_refuse_argument(scope, call, &MAP_SYMBOL);
    MapFile *file = ((MapArray *)named->data)->file;
    return file ? map_file_gaps(file, scope) : builder_number(builder_of(scope), 0);
}

bool map_add_functions(Language *language) {
    static const SymbolType MISSING = {"a map's gaps", ALLOW_MAPS, .call = call_missing};
    return language_add_function(language, "missing", &MISSING, NULL, 0);
}

/* Keys */

static MapArray *map_at(const ModelBuilder *builder, size_t index) {
    CellArray *cell_array = builder->cell_arrays.at[index];
    return cell_array->section.kind == &MAP_SECTION ? (MapArray *)cell_array : NULL;
}

/* Each file once, at its first component. */
static MapFile *file_at(const ModelBuilder *builder, size_t index) {
    const MapArray *map = map_at(builder, index);
    return map && map->component == 0 ? map->file : NULL;
}

static Node read_in_time(Scope *scope, CellArray *cell_array, const Node offsets[3]) {
    const MapArray *map = (MapArray *)cell_array;
    return map_file_read_in_time(map->file, map->component, scope, offsets);
}

static bool note_use(const Scope *scope, const Symbol *symbol) {
    const MapFile *file = ((const MapArray *)symbol->data)->file;
    symbol_table_find(&scope->language->names, file->section.name)->used = true;
    return map_use_check(file, scope, symbol);
}

static bool read_keys(ModelBuilder *builder, MapArray *map) {
    const Section *section = &map->cell_array.section;
    const IniEntry *file = section_find(section, "file");
    const GivenMap *given = given_maps_find(builder->given_maps, section->name);
    if (!cell_array_read(builder, &map->cell_array, given ? NULL : "value",
                         ALLOW_POSITION | ALLOW_MAPS | ALLOW_RANDOM, VARIES_PARAMETER))
        return false;
    map->cell_array.array->for_host = !map->file;
    if (given) return map_given_plan(builder, &map->cell_array, given);
    if (map->cell_array.initial.given == (file != NULL))
        return diag_refuse(builder->diag, file ? file->place : section->place,
                           "[map.%s] needs either 'value' or 'file'%s", section->name,
                           file ? "" : ", or an array from the program that loads it");
    for (size_t i = 0; !file && i < section->count; i++)
        if (!word_is_among(span_of(section->entries[i].key), "value units long_name"))
            return diag_refuse(builder->diag, section->entries[i].place,
                               "%s goes with 'file', not with 'value'", section->entries[i].key);
    return true;
}

bool maps_read(ModelBuilder *builder) {
    for (size_t i = 0; i < builder->cell_arrays.count; i++)
        if (map_at(builder, i) && !read_keys(builder, map_at(builder, i))) return false;
    for (size_t i = 0; i < builder->cell_arrays.count; i++) {
        MapArray *map = map_at(builder, i);
        if (!map || !map->file) continue;
        if (map->component == 0 && !map_file_open(map->file)) return false;
        map->cell_array.note_use = note_use;
        if (map->file->slices[0]) map->cell_array.read = read_in_time;
    }
    return true;
}

/* Reading */

const CellArray *map_find(const ModelBuilder *builder, const char *name, Diag *diag) {
    Suggestion suggestion = {.wrong = name};
    for (size_t i = 0; i < builder->cell_arrays.count; i++) {
        const MapArray *map = map_at(builder, i);
        if (map && strcmp(map->cell_array.name, name) == 0) return &map->cell_array;
        if (map) suggest_add_candidate(&suggestion, map->cell_array.name);
    }
    diag_refuse(diag, NOWHERE, "'%s' is not a map", name);
    suggest_append(&suggestion, diag);
    return NULL;
}

bool map_varies(const CellArray *map) { return map->read == read_in_time; }

bool map_copy_at(const CellArray *map, double time, double *values, Diag *diag) {
    const MapArray *timed = (const MapArray *)map;
    return map_slices_copy_at(timed->file->slices[timed->component], time, values, diag);
}

/* Plans */

bool maps_plan_checks(ModelBuilder *builder) {
    for (size_t i = 0; i < builder->cell_arrays.count; i++)
        if (file_at(builder, i)) map_file_plan_check(file_at(builder, i));
    return plan_ok(&builder->plan);
}

bool maps_plan_slices(ModelBuilder *builder) {
    for (size_t i = 0; i < builder->cell_arrays.count; i++) {
        const MapFile *file = file_at(builder, i);
        for (size_t layer = 0; file && layer < COUNT_OF(file->slices); layer++)
            if (file->slices[layer]) map_slices_plan(file->slices[layer], builder);
    }
    return plan_ok(&builder->plan);
}

void maps_free(ModelBuilder *builder) {
    for (size_t i = 0; i < builder->cell_arrays.count; i++)
        if (file_at(builder, i)) map_file_free(file_at(builder, i));
}
