/* fates.h: a row for each agent that goes. The rows collect on the device, in any order, until the
   host takes them. */
#pragma once

#include "agents/model/agent_scope.h"

typedef enum { FATE_DIED, FATE_CAUGHT, FATE_LEFT } FateCause;
#define FATE_CAUSES "died caught left"

/* A row is this many words of 8 bytes, and then a word for each axis and each state. Ids are int64,
   and all else is double. Positions are in cells. */
enum { FATE_STEP, FATE_CAUSE, FATE_ID, FATE_HEADER_WORDS };

typedef struct Fates {
    int words; /* of a row */
    Domain buffer;
    Array *rows, *count; /* the count is one int64 */
    Node rows_collected; /* a variable, which the host sets */
} Fates;

/* Call it before the step is planned. It may be called again for the same kind. */
bool fates_enable(ModelBuilder *builder, Kind *kind);

/* Both do nothing for a kind without fates. The first plans an early check that all its agents have
   room to go. The second adds the row to the stage that removes them, if `goes`. */
void fates_plan_room(ModelBuilder *builder, Kind *kind);
void fates_plan_row(AgentScope *agent, Stage *stage, Node goes);

/* For agents that the host removes: adds `count` whole rows. */
bool fates_append(Engine *engine, Kind *kind, const void *rows, int64_t count, Diag *diag);
