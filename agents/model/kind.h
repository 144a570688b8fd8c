/* kind.h: a kind of agent, as [agents.KIND] describes it: its keys, its names and its columns. */
#pragma once

#include "agents/model/ops.h"
#include "io/csv/csv.h"
#include "solvers/compiler/graph/derivative.h"
#include "solvers/field/field.h"
#include "solvers/grid/lonlat.h"
#include "solvers/runtime/parallel/directory.h"

typedef struct Kind Kind;

typedef struct {
    const char *name;
    Formula initial, next; /* `next` may be absent */
    Array *column;
    Array *carry;        /* what rounding has left out of it, if its next value is a sum; or NULL */
    Node lost;           /* the amount that takers get from it in this step */
    NodeMap step_means;  /* for parts of `next`; see agents/step/shared_rates.h */
    const char **labels; /* the names of its values from 0 */
    int label_count;
    bool holds_ids; /* its column has 64-bit integers; see agent_state.h */
} AgentState;

/* Selects the agents of one kind that takes and catches may target, by reach.KIND and only.KIND.
   Either key may be absent. */
typedef struct {
    Kind *kind;
    Formula reach, only;
} TargetFilter;

/* take.*: from a field or, if that is NULL, from a state of the filter's kind. */
typedef struct {
    Field *field;
    TargetFilter filter;
    int state;
    Formula rate;
    Node request, taken; /* amounts in this step, not rates */
    Node solved;         /* `taken` in a step that field_exchange.h solves; or the null node */
} Take;

typedef struct {
    Field *field;
    Formula rate;
    Node value;
    NodeMap step_means; /* for parts of its rate; see agents/step/shared_rates.h */
    bool is_solved;     /* it is part of the solves of field_exchange.h */
} Emission;

typedef struct {
    TargetFilter filter;
    Formula condition;
    Node caught;
} Catch;

typedef struct {
    Kind *child;
    Formula count, position[3], *states; /* positions and states may be absent */
} Spawn;

typedef struct {
    Formula formula;
    Node value;
} SentValue;

/* The send keys for one kind of receiver. */
typedef struct {
    Kind *receiver;
    SentValue to, *terms; /* a term for each of the receiver's `received`; it may be absent */
} Send;

/* received.NAME: the sum of the last step's messages. */
typedef struct {
    const char *name;
    Array *column;
    Array *ids; /* if the messages hold ids: the same sum, as an integer; else NULL */
} Received;

/* A result of the previous step, such as last.hit.x. It gets a column only if an expression reads
   it. */
typedef struct {
    const char *name;
    Array *column;
    Node value;   /* the result of this step */
    Stage *stage; /* for last.spawned.*: the stage that counts the births */
} LastValue;

/* Indices in last_values: last.hit.* for three axes, last.refused, and one for each spawn key. */
enum { LAST_REFUSED = 3, LAST_SPAWNED };

/* A variable that an agent keeps from step to step, under the name that expressions use. */
typedef struct {
    const char *name;
    Array *array;
    bool is_integer, is_carry;
    int carry; /* the index of the column that holds its carry, or 0 */
} AgentColumn;

/* Its arrays are allocated from the pool. An agent's slot may change between steps. */
struct Kind {
    const char *name;
    Section section;
    Domain domain; /* the living agents */
    Domain slots;  /* all slots, free ones too */
    SymbolTable locals, other_names;

    int64_t count, capacity; /* the initial number; and the limit, or 0 for none */
    Csv *csv;                /* owned; NULL without a file */
    bool exclusive;
    int boundary_rules; /* packed as motion/kernels/motion.h describes */
    PositionKeys position;
    Formula density, velocity[3], next[3], diffusion[3], die, arrive;
    unsigned motion_uses[3]; /* Scope.uses of the velocity or next position along each axis */

    AgentState *states;
    Formula *lets;
    Take *takes;
    Emission *emits;
    Catch *catches;
    Spawn *spawns;
    Send *sends;
    LastValue *last_values;
    int state_count, let_count, take_count, emit_count, catch_count, spawn_count, send_count;
    LIST(Received) received; /* owned */
    bool keeps_ids; /* the model sends messages, so near_best() and its like give exact ids */

    /* The id, the position, the states, the last.* that are read, received.*, and carries. */
    AgentColumn *columns;
    int column_count;

    Node captured;               /* whether a hunter has caught it in this step */
    Array *claims;               /* if exclusive: the highest claim to each cell */
    Array *cell_cdf, *block_cdf; /* for placement: see weighted_sampling.h */
    Array *arrival_carry; /* with `arrive`: the fraction of an agent left from the last step */
    struct BirthBuffers *births; /* NULL if the kind cannot grow */
    struct Fates *fates;         /* NULL unless an output lists them */
    struct Inbox *inbox;         /* NULL if it receives nothing */
    Directory directory;         /* owned; for its messages, on several ranks */
    Stage *update_stage;         /* stores the next states and position */
    Routine *init_added;         /* see added_agent.h */
    Node added_slot;
};

typedef LIST(Kind *) Kinds;

extern const SymbolType KIND_SYMBOL;

void kinds_free(Kinds *kinds);

Kind *kind_find(ModelBuilder *builder, const char *name, Place place);

/* Returns the state's index, or -1 with the Diag filled. */
int kind_find_state(ModelBuilder *builder, const Kind *kind, const char *name, Place place);

/* A state's labels with blanks between them, as in CF's flag_meanings; NULL if it has none. */
const char *kind_join_labels(Pool *pool, const AgentState *state);

/* Fills kind->columns. Call it once all expressions are lowered. */
void kind_list_columns(ModelBuilder *builder, Kind *kind);

/* Each rank creates the initial agents from its first id up to the next rank's, whatever their
   positions. */
static inline int64_t kind_first_id(const ModelBuilder *builder, const Kind *kind, int rank) {
    return kind->count * rank / ranks_count(builder->plan.decomposition.ranks);
}

/* With several ranks, plans the migration of agents to the owners of their cells. It must follow
   any change to their positions or slots. */
void kinds_plan_migration(ModelBuilder *builder, const Kinds *kinds, Routine *routine);
