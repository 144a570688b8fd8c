/* state.c: the public interface to reading and writing fields and agents by copy. */
#include "sim/api/handle.h"
#include "sim/steer/edit_agents.h"
#include "sim/steer/edit_field.h"

#include <string.h>

/* Begins the call, and resolves the name as a command would. */
static bool find_target(Waft *waft, const char *name, TargetKind kind, bool is_column, bool writes,
                        Target *out) {
    const char *wanted = kind == TARGET_CELL_ARRAY ? (writes ? "a field" : "a field or a density")
                         : is_column               ? "KIND.STATE"
                                                   : "a kind";
    return handle_begin_call(waft, writes ? HANDLE_RUNNING : handle_state_for_reading(waft)) &&
           target_parse(out, &waft->model, name, &waft->diag) &&
           ((out->kind == kind && (out->column != 0) == is_column &&
             (kind != TARGET_CELL_ARRAY || !writes ||
              waft->model.builder.cell_arrays.at[out->index]->field)) ||
            diag_refuse(&waft->diag, NOWHERE, "'%s' is not %s", name, wanted));
}

WaftStatus waft_read_field(Waft *waft, const char *name, double *values, size_t count) {
    Target target;
    return handle_end_call(
        waft, find_target(waft, name, TARGET_CELL_ARRAY, false, false, &target) &&
                  handle_check_cells(waft, count) &&
                  edit_field_read(&waft->simulation, target.index, values, &waft->diag));
}

WaftStatus waft_write_field(Waft *waft, const char *name, const double *values, size_t count) {
    Target target;
    return handle_end_call(
        waft, find_target(waft, name, TARGET_CELL_ARRAY, false, true, &target) &&
                  handle_check_cells(waft, count) &&
                  edit_field_write(&waft->simulation, target.index, values, &waft->diag) &&
                  command_server_log_write(&waft->run.server, name, &waft->diag));
}

WaftStatus waft_count_agents(Waft *waft, const char *kind, size_t *count) {
    Command probe = {.verb = VERB_PROBE};
    WaftReply reply = {0};
    bool ok = find_target(waft, kind, TARGET_AGENTS, false, false, &probe.target) &&
              edit_agents_apply(&waft->simulation, &probe, &reply, &waft->diag);
    *count = (size_t)reply.value;
    return handle_end_call(waft, ok);
}

WaftStatus waft_read_ids(Waft *waft, const char *name, int64_t *ids, size_t count) {
    Target target;
    return handle_end_call(
        waft, find_target(waft, name, TARGET_AGENTS, name && strchr(name, '.'), false, &target) &&
                  edit_agents_read(&waft->simulation, target.index, target.column, true, ids, count,
                                   &waft->diag));
}

WaftStatus waft_read_agents(Waft *waft, const char *name, double *values, size_t count) {
    Target target;
    return handle_end_call(waft,
                           find_target(waft, name, TARGET_AGENTS, true, false, &target) &&
                               edit_agents_read(&waft->simulation, target.index, target.column,
                                                false, values, count, &waft->diag));
}

WaftStatus waft_write_agents(Waft *waft, const char *name, const double *values, size_t count) {
    Target target;
    return handle_end_call(waft,
                           find_target(waft, name, TARGET_AGENTS, true, true, &target) &&
                               edit_agents_write(&waft->simulation, target.index, target.column,
                                                 values, count, &waft->diag) &&
                               command_server_log_write(&waft->run.server, name, &waft->diag));
}
