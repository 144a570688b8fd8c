/* slice_cache.c: an entry is a header, the layers, and then any gaps. */
#include "io/input/gridded/slice_cache.h"

#include "io/util/hash.h"
#include "io/util/list.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t hash;
    double bytes;
    int layers;
    size_t layer_bytes, gap_bytes;
} SliceHeader;

static bool restore(Regridded *out, const SliceHeader *header, Diag *diag) {
    const char *from = (const char *)(header + 1);
    out->hash = header->hash;
    out->bytes = header->bytes;
    free(out->gaps);
    out->gaps = NULL;
    for (int c = 0; c < header->layers; c++, from += header->layer_bytes) {
        if (!out->layers[c] && !(out->layers[c] = malloc(header->layer_bytes)))
            return diag_no_memory(diag);
        memcpy(out->layers[c], from, header->layer_bytes);
    }
    if (!header->gap_bytes) return true;
    if (!(out->gaps = malloc(header->gap_bytes))) return diag_no_memory(diag);
    memcpy(out->gaps, from, header->gap_bytes);
    return true;
}

static void keep(const Regridded *cells, int layers, const GriddedRequest *request, uint64_t key) {
    size_t count = regrid_cell_count(request);
    SliceHeader header = {cells->hash, cells->bytes, layers,
                          count * (request->single ? sizeof(float) : sizeof(double)),
                          cells->gaps ? count * sizeof *cells->gaps : 0};
    CachePart parts[MAX_COMPONENTS + 2] = {{&header, sizeof header}};
    for (int c = 0; c < layers; c++)
        parts[1 + c] = (CachePart){cells->layers[c], header.layer_bytes};
    parts[1 + layers] = (CachePart){cells->gaps, header.gap_bytes};
    byte_cache_add(request->cache, key, parts, COUNT_OF(parts));
}

bool slice_cache_regrid(Regridded *out, MapVariables *variables, size_t slice, bool only_finds_gaps,
                        Diag *diag) {
    const GriddedRequest *request = &variables->components[0].request;
    uint64_t key = hash_word(hash_word(request->cache_key, slice), only_finds_gaps);
    const SliceHeader *kept = request->cache ? byte_cache_find(request->cache, key) : NULL;
    if (kept) return restore(out, kept, diag);
    if (!regrid(out, variables, slice, only_finds_gaps, diag)) return false;
    if (request->cache) keep(out, only_finds_gaps ? 0 : variables->count, request, key);
    return true;
}
