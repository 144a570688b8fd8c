/* set_parameter.c: builds the new model beside the old one, so that a failure leaves the old
   intact. */
#include "sim/steer/set_parameter.h"

#include "sim/checkpoint/halo_growth.h"
#include "sim/checkpoint/save.h"
#include "solvers/compiler/expr/parameter.h"
#include "solvers/forcing/map_given.h"
#include "solvers/runtime/memory/arena.h"

#include <stdlib.h>
#include <string.h>

static bool check_same_solids(const Simulation *old, const Simulation *new, Diag *diag) {
    const CellArray *before = old->model->builder.solid, *after = new->model->builder.solid;
    const void *old_cells = before ? engine_view(old->engine, before->array, diag) : NULL;
    const void *new_cells = old_cells ? engine_view(new->engine, after->array, diag) : NULL;
    return !before ||
           (new_cells &&
            (memcmp(old_cells, new_cells, array_bytes(before->array)) == 0 ||
             diag_refuse(diag, NOWHERE, "the solids cannot change while the model runs")));
}

static bool rebuild_model(Simulation *simulation, const Options *options,
                          const ParameterOverrides *overrides, Diag *diag) {
    if (!simulation_update_fingerprints(simulation, diag)) return false;
    Simulation next = *simulation;
    Checkpoint state = {0};
    next.engine = NULL;
    next.model = calloc(1, sizeof *next.model);
    if (!next.model) return diag_no_memory(diag);
    bool ok = model_rebuild(next.model, simulation->first, options, overrides, 0, diag) &&
              simulation_init_model(&next, diag) &&
              fingerprints_verify(&next.fingerprints, next.model, "this run", diag) &&
              check_same_solids(simulation, &next, diag) &&
              checkpoint_save_in_memory(&state, simulation, diag) &&
              checkpoint_restore(&state, &next, diag) && simulation_wait(&next, diag);
    checkpoint_close(&state);
    simulation_free_model(ok ? simulation : &next);
    if (ok) *simulation = next;
    return ok;
}

/* Keeps the earlier overrides. `changed` may be NULL. */
static bool rebuild_with(Simulation *simulation, const Options *options, Writer *writer,
                         const Symbol *changed, double number, Diag *diag) {
    const Language *language = &simulation->model->builder.language;
    ParameterOverrides overrides = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < language->names.symbols.count; i++) {
        const Symbol *symbol = language->names.symbols.at[i];
        if ((changed && symbol == changed) || parameter_is_overridden(symbol))
            ok = LIST_PUSH(overrides,
                           (ParameterOverride){
                               symbol->name,
                               symbol == changed ? number : parameter_number(language, symbol)}) ||
                 diag_no_memory(diag);
    }
    /* Queued write jobs point into the model that is about to be freed. */
    ok = ok && (!writer || writer_drain(writer, diag)) &&
         rebuild_model(simulation, options, &overrides, diag);
    free(overrides.at);
    return ok;
}

bool set_parameter_apply(Simulation *simulation, const Options *options, Writer *writer,
                         int symbol_index, double number, Diag *diag) {
    Language *language = &simulation->model->builder.language;
    const Symbol *changed = language->names.symbols.at[symbol_index];
    Dependence dependence = DEPENDENCE_NONE;
    if (!parameter_change(language, changed, number, &dependence, diag)) return false;
    simulation->model->is_prepared = false;
    if (dependence == DEPENDENCE_NONE) return true;
    if (dependence == DEPENDENCE_SIZE)
        return diag_refuse(
            diag, NOWHERE,
            "%s sets a size, a count or a span of time, so it cannot change while the model runs",
            changed->name);
    return rebuild_with(simulation, options, writer, changed, number, diag);
}

bool set_parameter_rebuild(Simulation *simulation, const Options *options, Writer *writer,
                           Diag *diag) {
    return rebuild_with(simulation, options, writer, NULL, 0, diag);
}

bool set_parameter_restore(const Checkpoint *checkpoint, Simulation *simulation,
                           const Options *options, Diag *diag) {
    ParameterOverrides overrides = {0};
    GivenMaps *maps = options->given_maps;
    size_t input_maps = maps ? maps->count : 0;
    bool ok = checkpoint_list_overrides(checkpoint, &overrides, diag) &&
              (!maps || checkpoint_list_maps(checkpoint, maps, diag)) &&
              ((!overrides.count && (!maps || maps->count == input_maps)) ||
               (options->ranks ? halo_growth_restart : rebuild_model)(simulation, options,
                                                                      &overrides, diag));
    free(overrides.at);
    return ok;
}
