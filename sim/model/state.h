/* state.h: the registry of a model's state, that is, of all that persists from step to step.

   Checkpoints (on disk or in memory), their gather and scatter across ranks, and the digest are all
   loops over this registry. To add state, add an entry in state.c. */
#pragma once

#include "agents/model/kind.h"
#include "agents/network/network.h"
#include "io/output/records.h"
#include "sim/model/globals.h"

/* The Simulation holds the counters, since it outlives a rebuilt model. */
typedef struct {
    int64_t step;         /* steps that have been started */
    int64_t stopped;      /* not 0 once stop_when has come true */
    int64_t added_agents; /* agents that commands have added */
} StateCounters;

/* Says where an entry's values are, and how they are distributed over the ranks. */
typedef enum {
    /* Divided among the ranks: saving gathers these, and restoring scatters them. */
    STATE_CELLS,  /* `array` has an item for each cell; a rank owns a slab */
    STATE_COLUMN, /* `array` is a column of `agents`; a rank owns the agents in its slab */

    /* Replicated: every rank has the same values. */
    STATE_ARRAY,       /* `array`, of a fixed length */
    STATE_COUNTER,     /* the member of StateCounters at `offset` */
    STATE_VARIABLE,    /* `variable`, a uniform node */
    STATE_ACCUMULATOR, /* the words of `accumulator` */
    STATE_WEIGHTS,     /* the weights of `network` */

    /* Saved, but not written back. */
    STATE_CONSTANT, /* `constant`: restoring only checks that it is the same */
    STATE_OVERRIDE, /* `parameter`, if a command has set it: model_rebuild applies it */

    /* Not saved. */
    STATE_DERIVED /* `routine` recomputes it from the entries before it */
} StateStorage;

typedef struct {
    const char *name; /* of its record in a checkpoint */
    StateStorage storage;
    RecordType type;
    size_t count; /* of values in the record; 0 for a column, whose length varies */
    union {
        const Array *array;
        size_t offset;
        Node variable;
        const Accumulator *accumulator;
        Network *network;
        struct {
            const void *values;
            const char *mismatch; /* the message if a checkpoint has other values */
        } constant;
        const Symbol *parameter;
        const Routine *routine;
    };
    const PersistentArray *persistent; /* if it comes from the builder's list; else NULL */
    Kind *agents;   /* of a column. A kind's columns are consecutive entries, in the kind's order */
    bool in_digest; /* for cells, columns and variables only */
    bool is_optional; /* a checkpoint may lack it, since not every plan has it. It is then 0 */
    uint64_t salt;    /* distinguishes the entry's values from all others in the digest */
} StateEntry;

/* Names, types and order are part of the checkpoint format, and salts are part of every digest.
   What the entries point to lives in the model's pool. A zeroed StateRegistry is safe to free. */
typedef LIST(StateEntry) StateRegistry;

/* The name of a STATE_OVERRIDE is this prefix and the parameter's name. */
#define STATE_OVERRIDE_PREFIX "parameter/"

/* Call it once the kinds have listed their columns. On failure too, the caller calls state_free. */
bool state_register(StateRegistry *out, ModelBuilder *builder, const Kinds *kinds,
                    const Networks *networks, const Globals *globals, const Routine *densities);
void state_free(StateRegistry *registry);

/* state_digest needs the routine from state_plan_digest to have finished. */
Routine *state_plan_digest(const StateRegistry *registry, ModelBuilder *builder);
uint64_t state_digest(const StateRegistry *registry, const Graph *graph, const Routine *routine);

/* How many entries, from `entry` on, are saved and restored together: all the columns of a kind,
   which share one sort by id, or else 1. */
static inline size_t state_group_size(const StateEntry *entry) {
    return entry->storage == STATE_COLUMN ? (size_t)entry->agents->column_count : 1;
}
