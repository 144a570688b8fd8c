/* input_cache.c: a key is a hash of the input files' stamp, the section's text, and the numbers
   that its formulas and the other sections have put into the request. */
#include "solvers/forcing/input_cache.h"

#include "io/util/hash.h"

#include <stdlib.h>
#include <string.h>

static uint64_t mix_text(uint64_t key, const char *text) {
    do key = hash_word(key, (unsigned char)*text);
    while (*text++);
    return key;
}

static uint64_t mix_numbers(uint64_t key, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) key = hash_number(key, numbers[i]);
    return key;
}

static uint64_t mix_date(uint64_t key, DateTime date) {
    return mix_numbers(key, (double[]){date.year, date.month, date.day, date.seconds}, 4);
}

static uint64_t section_key(const ModelBuilder *builder, const Section *section, const char *path) {
    uint64_t key = mix_text(mix_text(builder->input_stamp, section->kind->name), path);
    for (size_t i = 0; i < section->count; i++)
        key = mix_text(mix_text(key, section->entries[i].key), section->entries[i].value);
    return key;
}

/* Maps */

/* The formula may read defines and parameters, so its program counts, and not its text. */
static uint64_t mix_fill(uint64_t key, GriddedFill given) {
    const FillFormula *fill = given.data;
    for (size_t i = 0; fill && i < fill->program.nodes.count; i++) {
        const Instruction *instruction = &fill->program.instructions.at[i];
        key = instruction->op ? hash_word(key, (uintptr_t)instruction->op)
                              : hash_number(key, fill->values[i].number);
        for (int k = 0; k < instruction->count; k++)
            key = hash_word(key, (uint64_t)instruction->slots[k]);
    }
    for (int axis = 0; fill && axis < 3; axis++)
        key = hash_word(key, (uint64_t)fill->coordinate_slots[axis]);
    return hash_word(key, fill != NULL);
}

void input_cache_use_for_map(GriddedRequest *request, const ModelBuilder *builder,
                             const Section *section) {
    if (!builder->input_cache) return;
    const double numbers[] = {request->axes, request->single, request->has_start, request->repeat,
                              request->duration};
    uint64_t key = section_key(builder, section, request->path);
    key = mix_date(mix_numbers(key, numbers, COUNT_OF(numbers)), request->start);
    key = mix_numbers(mix_numbers(key, request->origin, 3), request->spacing, 3);
    for (int axis = 0; axis < 3; axis++) key = hash_word(key, (uint64_t)request->cells[axis]);
    for (size_t i = 0; i < request->select_count; i++)
        key = hash_number(key, request->selects[i].value);
    if (request->projection) key = mix_text(key, projection_describe(request->projection)->wkt);
    request->cache = builder->input_cache;
    request->cache_key = mix_fill(mix_fill(key, request->missing), request->outside);
}

/* Series */

/* The times and the values follow it. */
typedef struct {
    Series series;
    SeriesNotes notes;
} SeriesHeader;

static uint64_t series_key(const SeriesRequest *request, const ModelBuilder *builder,
                           const Section *section) {
    const double numbers[] = {request->between,        request->turn,          request->period,
                              request->is_yearly,      request->has_start,     request->start.zone,
                              request->start.has_zone, request->is_in_seconds, request->end};
    uint64_t key = section_key(builder, section, request->file.text);
    return mix_date(mix_numbers(key, numbers, COUNT_OF(numbers)), request->start.date);
}

static bool restore_series(Series *out, SeriesNotes *notes, const SeriesHeader *kept, Diag *diag) {
    Series series = kept->series;
    const double *rows = (const double *)(kept + 1);
    series.time = malloc(series.count * sizeof *rows);
    series.value = malloc(series.count * sizeof *rows);
    if (!series.time || !series.value) {
        series_free(&series);
        return diag_no_memory(diag);
    }
    memcpy(series.time, rows, series.count * sizeof *rows);
    memcpy(series.value, rows + series.count, series.count * sizeof *rows);
    *out = series;
    *notes = kept->notes;
    return true;
}

bool input_cache_load_series(Series *out, SeriesNotes *notes, const SeriesRequest *request,
                             const ModelBuilder *builder, const Section *section) {
    ByteCache *cache = builder->input_cache;
    if (!cache) return series_table_load(out, notes, request, builder->diag);
    uint64_t key = series_key(request, builder, section);
    const SeriesHeader *kept = byte_cache_find(cache, key);
    if (kept) return restore_series(out, notes, kept, builder->diag);
    if (!series_table_load(out, notes, request, builder->diag)) return false;
    size_t bytes = out->count * sizeof(double);
    const SeriesHeader header = {*out, *notes};
    const CachePart parts[] = {{&header, sizeof header}, {out->time, bytes}, {out->value, bytes}};
    byte_cache_add(cache, key, parts, COUNT_OF(parts));
    return true;
}
