/* set_map.c: adds the array to the given maps, from which every later rebuild takes it. */
#include "sim/steer/set_map.h"

#include "sim/steer/set_parameter.h"
#include "solvers/forcing/map_given.h"

bool set_map_apply(CommandServer *server, const char *name, const double *values, size_t count,
                   Diag *diag) {
    GivenMaps *maps = server->options->given_maps;
    const GivenMap *earlier = given_maps_find(maps, name);
    bool replaces = earlier && earlier->is_state;
    size_t replaced = replaces ? (size_t)(earlier - maps->at) : 0;
    if (!given_maps_add(maps, name, values, count, true, diag)) return false;
    if (!set_parameter_rebuild(server->simulation, server->options, server->recorder->writer,
                               diag)) {
        given_maps_remove(maps, maps->count - 1);
        return false;
    }
    if (replaces) given_maps_remove(maps, replaced);
    server->parameter_changed = true;
    return command_server_log_write(server, name, diag);
}
