/* set_map.h: replaces a map's values between steps.

   Much may have been computed from a map at the start, such as other maps, a stability limit or an
   adjusted wind. So the model is rebuilt, as for a parameter that the plan depends on. */
#pragma once

#include "sim/steer/command_server.h"

/* A refused change leaves everything as it was. */
bool set_map_apply(CommandServer *server, const char *name, const double *values, size_t count,
                   Diag *diag);
