/* agent_sampler.c: takes positions and states from a host copy of a kind. */
#include "sim/live/agent_sampler.h"

#include "agents/model/host_copy.h"

#include <stdlib.h>

/* An agent's position, and two of its states. */
typedef struct {
    double position[3], states[2];
} AgentRow;

/* `states` may hold VIEW_NONE, which reads as 1. The caller frees the rows. NULL if out of memory.
 */
static AgentRow *read_rows(const HostCopy *copy, int axes, const int states[2]) {
    AgentRow *rows = calloc(copy->count + 1, sizeof *rows);
    for (int axis = 0; rows && axis < axes; axis++) {
        const double *values = host_copy_column(copy, 1 + axis);
        for (size_t i = 0; i < copy->count; i++) rows[i].position[axis] = values[i];
    }
    for (int k = 0; rows && k < 2; k++) {
        const AgentState *state = states[k] == VIEW_NONE ? NULL : &copy->kind->states[states[k]];
        const void *values = state ? host_copy_column(copy, 1 + axes + states[k]) : NULL;
        int type = !state ? 0 : state->holds_ids ? DOWNSAMPLE_ID : (int)state->column->item_bytes;
        for (size_t i = 0; i < copy->count; i++)
            rows[i].states[k] = values ? downsample_load(values, type, (i64)i) : 1;
    }
    return rows;
}

static bool add_bodies(Scene *scene, int z_order, Simulation *simulation, Diag *diag) {
    const ShownKind *shown = &scene->view.kinds[z_order];
    HostCopy copy;
    if (!host_copy_read(&copy, simulation->engine, simulation->model->kinds.at[shown->kind], diag))
        return false;
    AgentRow *rows =
        read_rows(&copy, scene->catalogue->axes, (int[]){shown->state, shown->radius_state});
    bool ok = rows != NULL;
    for (size_t i = 0; ok && i < copy.count; i++)
        ok = scene_add_body(scene, z_order, rows[i].position, rows[i].states[0], rows[i].states[1]);
    free(rows);
    host_copy_free(&copy);
    return ok || diag_no_memory(diag);
}

static bool add_tracks(Scene *scene, Tracks *tracks, int index, Simulation *simulation,
                       Diag *diag) {
    if (!tracks_suit(tracks, &scene->view.tracks, index))
        tracks_reset(tracks, &scene->view.tracks, index);
    HostCopy copy;
    if (!host_copy_read(&copy, simulation->engine, simulation->model->kinds.at[tracks->kind], diag))
        return false;
    AgentRow *rows = read_rows(&copy, scene->catalogue->axes, (int[]){VIEW_NONE, VIEW_NONE});
    bool ok = rows != NULL;
    double time = simulation_time(simulation);
    tracks_advance(tracks, time);
    for (size_t i = 0; ok && i < copy.count && !tracks_end_before(tracks, copy.entries[i].id); i++)
        ok = tracks_add(tracks, time, copy.entries[i].id, rows[i].position);
    free(rows);
    host_copy_free(&copy);
    return (ok && tracks_fill(tracks, scene, index)) || diag_no_memory(diag);
}

bool agent_sampler_fill(Scene *scene, Tracks tracks[VIEW_MAX_KINDS], Simulation *simulation,
                        Diag *diag) {
    bool ok = true;
    for (int z_order = 0; ok && z_order < scene->view.kind_count; z_order++)
        if (scene->view.kinds[z_order].radius > 0)
            ok = add_bodies(scene, z_order, simulation, diag);
    for (int i = 0; ok && i < scene->view.tracks.kind_count; i++)
        ok = add_tracks(scene, &tracks[i], i, simulation, diag);
    return ok;
}
