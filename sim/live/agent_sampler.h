/* agent_sampler.h: reads the agents that a picture needs one by one: for tracks and true radii. */
#pragma once

#include "sim/scene/tracks.h"
#include "sim/simulation/simulation.h"

/* Call on the model's thread, between steps. Extends the tracks to the present, and adds them and
   the bodies to the scene. It copies each such kind to the host. */
bool agent_sampler_fill(Scene *scene, Tracks tracks[VIEW_MAX_KINDS], Simulation *simulation,
                        Diag *diag);
