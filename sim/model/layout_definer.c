/* layout_definer.c: checks each name, and passes it on to the dataset. */
#include "sim/model/layout_definer.h"

#include "solvers/forcing/run_calendar.h"

bool layout_reserve_name(LayoutDefiner *definer, const char *name, Place place) {
    if (!name || !plan_ok(&definer->builder->plan)) return false;
    const Symbol *other = symbol_table_find(&definer->taken, name);
    if (!other)
        return symbol_table_add(&definer->taken, definer->builder->pool,
                                (Symbol){name, .place = place}) != NULL;
    return diag_refuse(definer->builder->diag, place.file ? place : other->place,
                       "two outputs would be named '%s'; rename one, or list it once", name);
}

void layout_set_text(const LayoutDefiner *definer, int variable, const char *name,
                     const char *text) {
    if (definer->dataset && text) dataset_set_text(definer->dataset, variable, name, text);
}

int layout_add_variable(LayoutDefiner *definer, const char *name, Place place, DatasetType type,
                        int rank, const int *dimensions) {
    if (!layout_reserve_name(definer, name, place) || !definer->dataset) return 0;
    int variable = dataset_add_variable(definer->dataset, name, type, rank, dimensions);
    layout_set_text(definer, variable, "long_name", name);
    return variable;
}

int layout_add_dimension(const LayoutDefiner *definer, const char *name, size_t length) {
    return definer->dataset && name ? dataset_add_dimension(definer->dataset, name, length) : 0;
}

/* Without `start` in [run], the unit of time is unknown. xarray takes "1" as a plain number. */
int layout_add_time(LayoutDefiner *definer, const char *name, Place place, int dimension) {
    int variable = layout_add_variable(definer, name, place, DATASET_DOUBLE, 1, &dimension);
    const ModelBuilder *builder = definer->builder;
    layout_set_text(definer, variable, "units",
                    builder->has_start ? run_calendar_units(builder).text : "1");
    layout_set_text(definer, variable, "calendar",
                    builder->has_start ? calendar_name(builder->calendar) : NULL);
    layout_set_text(definer, variable, "long_name", "time");
    layout_set_text(definer, variable, "standard_name", "time");
    return variable;
}

static void set_labels(const LayoutDefiner *definer, int variable, const AgentState *state) {
    if (!definer->dataset || !state->label_count) return;
    dataset_set_indices(definer->dataset, variable, "flag_values", definer->real,
                        state->label_count);
    layout_set_text(definer, variable, "flag_meanings",
                    kind_join_labels(definer->builder->pool, state));
}

void layout_add_agent_columns(LayoutDefiner *definer, const Kind *kind, const char *prefix, int row,
                              int *variables) {
    Pool *pool = definer->builder->pool;
    for (int axis = 0; axis < definer->builder->grid.axes; axis++)
        *variables++ = layout_add_variable(definer, pool_format(pool, "%s_%c", prefix, 'x' + axis),
                                           kind->section.place, DATASET_DOUBLE, 1, &row);
    for (int i = 0; i < kind->state_count; i++) {
        const AgentState *state = &kind->states[i];
        variables[i] = layout_add_variable(
            definer, pool_format(pool, "%s_%s", prefix, state->name), state->initial.place,
            state->holds_ids ? DATASET_INT64 : definer->real, 1, &row);
        set_labels(definer, variables[i], state);
    }
}

void layout_list_name(LayoutDefiner *definer, const char **list, const char *attribute,
                      const char *name) {
    *list = *list ? pool_format(definer->builder->pool, "%s %s", *list, name) : name;
    layout_set_text(definer, DATASET_GLOBAL, attribute, *list);
}
