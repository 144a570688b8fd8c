/* table_layout.c: names and defines the variables. */
#include "sim/model/table_layout.h"

#include "agents/step/fates.h"
#include "io/util/minmax.h"

#include <stdlib.h>
#include <string.h>

static const char *name_with(const LayoutDefiner *definer, const char *prefix, const char *suffix) {
    return pool_format(definer->builder->pool, "%s_%s", prefix, suffix);
}

static int add_named_dimension(LayoutDefiner *definer, const char *name, Place place,
                               size_t length) {
    return layout_reserve_name(definer, name, place) ? layout_add_dimension(definer, name, length)
                                                     : 0;
}

static bool writes_constants(const LayoutDefiner *definer) {
    return definer->dataset && !dataset_is_continued(definer->dataset);
}

static void add_names(LayoutDefiner *definer, const Receptors *receptors, int dimension) {
    const Section *section = &receptors->section;
    size_t length = 1;
    for (size_t i = 0; i < receptors->count; i++)
        length = MAX_OF(length, strlen(receptors->names[i]));
    const int dimensions[] = {
        dimension, add_named_dimension(definer, name_with(definer, section->name, "name_length"),
                                       section->place, length)};
    const int variable = layout_add_variable(definer, name_with(definer, section->name, "name"),
                                             section->place, DATASET_CHAR, 2, dimensions);
    layout_set_text(definer, variable, "_Encoding", "utf-8");
    if (!writes_constants(definer)) return;
    char *text = calloc(receptors->count + 1, length);
    for (size_t i = 0; text && i < receptors->count; i++)
        stpncpy(text + i * length, receptors->names[i], length);
    if (text) dataset_write(definer->dataset, variable, 0, receptors->count, text);
    else diag_no_memory(definer->builder->diag);
    free(text);
}

/* Returns the value for the attribute `coordinates`. */
static const char *add_places(LayoutDefiner *definer, const Receptors *receptors, int dimension) {
    static const char *const AXES[] = {"x", "y", "z"};
    const Section *section = &receptors->section;
    const char *coordinates = name_with(definer, section->name, "name");
    for (int axis = 0; coordinates && axis < definer->builder->grid.axes; axis++) {
        const char *name = name_with(definer, section->name, AXES[axis]);
        const int variable =
            layout_add_variable(definer, name, section->place, DATASET_DOUBLE, 1, &dimension);
        if (writes_constants(definer))
            dataset_write(definer->dataset, variable, 0, receptors->count,
                          receptors->coordinates[axis]);
        coordinates = name ? pool_format(definer->builder->pool, "%s %s", coordinates, name) : NULL;
    }
    return coordinates;
}

static void add_receptors(TableVariables *out, LayoutDefiner *definer, const Receptors *receptors) {
    const Section *section = &receptors->section;
    const char *time = name_with(definer, section->name, "time");
    if (!(out->columns = POOL_NEW(definer->builder->pool, int, receptors->column_count))) return;
    out->row = layout_add_dimension(definer, time, DATASET_UNLIMITED);
    out->time = layout_add_time(definer, time, section->place, out->row);
    layout_set_text(definer, out->time, "long_name", "the end of the period");
    out->point = add_named_dimension(definer, section->name, section->place, receptors->count);
    const int dimensions[] = {out->row, out->point};
    add_names(definer, receptors, out->point);
    const char *coordinates = add_places(definer, receptors, out->point);
    for (size_t i = 0; i < receptors->column_count; i++) {
        const struct ReceptorColumn *column = &receptors->columns[i];
        out->columns[i] =
            layout_add_variable(definer, name_with(definer, section->name, column->name),
                                section->place, DATASET_DOUBLE, 2, dimensions);
        if (definer->dataset) dataset_group_rows(definer->dataset, out->columns[i]);
        layout_set_text(definer, out->columns[i], "units", column->units);
        layout_set_text(definer, out->columns[i], "coordinates", coordinates);
    }
}

static void add_fates(TableVariables *out, LayoutDefiner *definer, const Kind *kind) {
    const char *prefix = name_with(definer, kind->name, "fate");
    const Place place = kind->section.place;
    int *columns = out->columns = POOL_NEW(definer->builder->pool, int, kind->fates->words);
    if (!prefix || !columns) return;
    out->row =
        add_named_dimension(definer, name_with(definer, prefix, "row"), place, DATASET_UNLIMITED);
    columns[FATE_ID] = layout_add_variable(definer, name_with(definer, prefix, "id"), place,
                                           DATASET_INT64, 1, &out->row);
    columns[FATE_STEP] = out->time =
        layout_add_time(definer, name_with(definer, prefix, "time"), place, out->row);
    columns[FATE_CAUSE] = layout_add_variable(definer, name_with(definer, prefix, "cause"), place,
                                              DATASET_INT8, 1, &out->row);
    if (definer->dataset)
        dataset_set_indices(definer->dataset, columns[FATE_CAUSE], "flag_values", DATASET_INT8,
                            FATE_LEFT + 1);
    layout_set_text(definer, columns[FATE_CAUSE], "flag_meanings", FATE_CAUSES);
    layout_add_agent_columns(definer, kind, prefix, out->row, columns + FATE_HEADER_WORDS);
}

void table_layout_define(TableLayout *out, LayoutDefiner *definer, const ReceptorSets *receptors) {
    const OutputConfig *config = definer->config;
    Pool *pool = definer->builder->pool;
    const char *sets = NULL, *kinds = NULL;
    *out = (TableLayout){POOL_NEW(pool, TableVariables, receptors->count),
                         POOL_NEW(pool, TableVariables, config->fate_count), receptors->count};
    for (size_t i = 0; plan_ok(&definer->builder->plan) && i < receptors->count; i++) {
        add_receptors(&out->receptors[i], definer, receptors->at[i]);
        layout_list_name(definer, &sets, OUTPUT_RECEPTORS_ATTRIBUTE,
                         receptors->at[i]->section.name);
    }
    for (size_t i = 0; plan_ok(&definer->builder->plan) && i < config->fate_count; i++) {
        add_fates(&out->fates[i], definer, config->fates[i]);
        layout_list_name(definer, &kinds, OUTPUT_FATES_ATTRIBUTE, config->fates[i]->name);
    }
}
