/* statistics.c: the public interface to statistics and deposits. */
#include "io/text/suggest.h"
#include "sim/api/handle.h"

#include <math.h>
#include <string.h>

static const Statistic *statistic_at(const Waft *waft, size_t index) {
    const ModelBuilder *builder = &waft->model.builder;
    return index < builder->statistics.count ? builder->statistics.at[index] : NULL;
}

const char *waft_statistic_name(const Waft *waft, size_t index) {
    const Statistic *statistic = statistic_at(waft, index);
    return statistic ? statistic->cell_array.name : NULL;
}

const char *waft_statistic_label(const Waft *waft, size_t index, const char *key) {
    const Statistic *statistic = statistic_at(waft, index);
    if (statistic && strcmp(key, "units") == 0) return statistic->cell_array.units;
    return statistic && strcmp(key, "long_name") == 0 ? statistic->cell_array.long_name : NULL;
}

int waft_statistic_has_axis(const Waft *waft, size_t index, int axis) {
    const Statistic *statistic = statistic_at(waft, index);
    return statistic && axis >= 0 && axis < waft_axes(waft) && !(statistic->missing >> axis & 1);
}

double waft_statistic_plane(const Waft *waft, size_t index, int axis) {
    const Statistic *statistic = statistic_at(waft, index);
    return statistic && axis >= 0 && axis < 3 ? statistic->at[axis] : NAN;
}

static const Statistic *find_statistic(const ModelBuilder *builder, const char *name, Diag *diag) {
    Suggestion suggestion = {.wrong = name};
    for (size_t i = 0; i < builder->statistics.count; i++) {
        const Statistic *statistic = builder->statistics.at[i];
        if (strcmp(statistic->cell_array.name, name) == 0) return statistic;
        suggest_add_candidate(&suggestion, statistic->cell_array.name);
    }
    diag_refuse(diag, NOWHERE, "'%s' is not a statistic or a deposit", name);
    suggest_append(&suggestion, diag);
    return NULL;
}

static bool read_statistic(Simulation *simulation, const char *name, double *values, size_t count,
                           Diag *diag) {
    const Statistic *statistic = find_statistic(&simulation->model->builder, name, diag);
    if (!statistic) return false;
    const Array *array = statistic->cell_array.array;
    if (count != (size_t)array->count)
        return diag_refuse(diag, NOWHERE, "%s has %zu values, not %zu", name, (size_t)array->count,
                           count);
    if (!simulation_run_routine(simulation, statistic->refresh, diag) ||
        !simulation_wait(simulation, diag))
        return false;
    const void *cells = engine_view(simulation->engine, array, diag);
    for (size_t i = 0; cells && i < count; i++)
        values[i] = array->item_bytes == sizeof(float) ? ((const float *)cells)[i]
                                                       : ((const double *)cells)[i];
    return cells != NULL;
}

WaftStatus waft_read_statistic(Waft *waft, const char *name, double *values, size_t count) {
    return handle_end_call(waft,
                           handle_begin_call(waft, handle_state_for_reading(waft)) &&
                               read_statistic(&waft->simulation, name, values, count, &waft->diag));
}
