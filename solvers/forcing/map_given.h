/* map_given.h: maps whose values a program gives as arrays, in place of a formula or a file. */
#pragma once

#include "solvers/grid/cell_array.h"

typedef struct {
    char *name;
    double *values; /* of the whole grid, x fastest */
    size_t count;
    uint64_t hash;
    /* An array that is given before loading is an input, which has a fingerprint. One that is given
       during the run is state, which checkpoints hold. */
    bool is_state;
} GivenMap;

/* Owns the names and the values. Of several entries for a name, the last counts. Those that are
   state come last. A zeroed list is empty. */
struct GivenMaps {
    GivenMap *at;
    size_t count, capacity;
};

/* Appends copies. Refuses a value that is not finite. */
bool given_maps_add(GivenMaps *maps, const char *name, const double *values, size_t count,
                    bool is_state, Diag *diag);
void given_maps_remove(GivenMaps *maps, size_t index);
void given_maps_truncate(GivenMaps *maps, size_t count);
void given_maps_free(GivenMaps *maps);

/* NULL if there is none. `maps` may be NULL. */
const GivenMap *given_maps_find(const GivenMaps *maps, const char *name);

/* Plans the upload. The values are borrowed until the model's start has run. */
bool map_given_plan(ModelBuilder *builder, CellArray *map, const GivenMap *given);
