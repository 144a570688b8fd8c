/* stored_agents.h: adds an output's agents, and their tracks, to a scene. */
#pragma once

#include "sim/scene/tracks.h"
#include "viz/playback/output_rows.h"

/* The tracks so far, so that a film reads each frame once. A zeroed one is empty. */
typedef struct {
    Tracks tracks[VIEW_MAX_KINDS];
    size_t frames[VIEW_MAX_KINDS]; /* how many each has taken in */
} StoredTracks;

bool stored_agents_fill(Scene *scene, StoredTracks *stored, OutputSource source, size_t frame,
                        Diag *diag);
void stored_agents_free_tracks(StoredTracks *stored);
