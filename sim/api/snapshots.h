/* snapshots.h: finds which values of a borrowed array a program has changed, by a copy on the same
   device, and clears their carries. The other values keep theirs, or a program that writes one cell
   in every step would have the slow change of all cells rounded away. */
#pragma once

#include "sim/steer/command_server.h"

typedef struct {
    Target target;
    char *copy; /* an arena, which the back end frees when it closes */
    size_t bytes;
    bool is_current;
} Snapshot;

/* Starts zeroed. Snapshots expire, as borrowed arrays do, with the next step or command. */
typedef struct {
    LIST(Snapshot) list;
    int64_t step, lamport_time; /* of the current ones */
    Kernel *kernel;
} Snapshots;

void snapshots_free(Snapshots *snapshots);
void snapshots_expire(Snapshots *snapshots);

/* Call it before a program gets an array to write to. An array without a carry is not copied. */
bool snapshots_take(Snapshots *snapshots, const CommandServer *server, const Target *target,
                    Diag *diag);

/* Clears the carries of the values that have changed since then. */
bool snapshots_compare(Snapshots *snapshots, const CommandServer *server, Diag *diag);

/* Keeps them current after the writes have been logged, which counts as a command. */
static inline void snapshots_renew(Snapshots *snapshots, const CommandServer *server) {
    snapshots->lamport_time = server->lamport_time;
}
