/* results.c: the public interface to the time, the telemetry and its rows, and the digest. */
#include "sim/api/handle.h"

#include <math.h>
#include <string.h>

WaftStatus waft_measure(Waft *waft) {
    if (handle_has_results(waft)) return WAFT_OK;
    return handle_end_call(waft, handle_begin_call(waft, HANDLE_RUNNING) &&
                                     simulation_measure(&waft->simulation, &waft->diag) &&
                                     simulation_digest(&waft->simulation, &waft->diag));
}

const char *waft_backend(const Waft *waft) {
    return waft->simulation.backend ? waft->simulation.backend->name : "none";
}
int64_t waft_steps_done(const Waft *waft) { return waft->simulation.counters.step; }
double waft_time(const Waft *waft) {
    return waft->simulation.model ? simulation_time(&waft->simulation) : 0;
}

const char *waft_time_label(Waft *waft, const char *key) {
    const ModelBuilder *builder = &waft->model.builder;
    if (!builder->has_start) return NULL;
    if (strcmp(key, "calendar") == 0) return calendar_name(builder->calendar);
    waft->time_units = run_calendar_units(builder);
    return strcmp(key, "units") == 0 ? waft->time_units.text : NULL;
}

uint64_t waft_digest(const Waft *waft) { return waft->simulation.digest; }
size_t waft_telemetry_count(const Waft *waft) { return waft->model.telemetry.count; }

const char *waft_telemetry_name(const Waft *waft, size_t index) {
    return index < waft_telemetry_count(waft) ? waft->model.telemetry.metrics[index].name : NULL;
}

double waft_telemetry_value(const Waft *waft, size_t index) {
    return index < waft_telemetry_count(waft) && waft->simulation.telemetry
               ? waft->simulation.telemetry[index]
               : NAN;
}

WaftStatus waft_keep_rows(Waft *waft) {
    return handle_end_call(waft,
                           handle_has_results(waft) || waft->rows.simulation ||
                               (handle_begin_call(waft, HANDLE_RUNNING) &&
                                telemetry_rows_start(&waft->rows, &waft->simulation, &waft->diag) &&
                                table_store_start(&waft->tables, &waft->simulation, &waft->diag)));
}

WaftStatus waft_read_rows(Waft *waft, const double **table, size_t *rows) {
    Simulation *simulation = &waft->simulation;
    bool ok = (handle_has_results(waft) || (handle_begin_call(waft, HANDLE_RUNNING) &&
                                            simulation_measure(simulation, &waft->diag))) &&
              telemetry_rows_collect(&waft->rows, simulation, &waft->diag);
    *table = waft->rows.collected.at;
    *rows = ok ? waft->rows.collected.count / telemetry_rows_width(simulation) : 0;
    return handle_end_call(waft, ok);
}
