/* tables.c: the public interface to the rows of receptors and fates. */
#include "agents/step/fates.h"
#include "sim/api/handle.h"

#include <math.h>
#include <string.h>

static bool begin_reading(Waft *waft) {
    return handle_begin_call(waft, handle_state_for_reading(waft)) &&
           (waft->tables.receptors ||
            diag_refuse(&waft->diag, NOWHERE, "no rows are kept; call waft_keep_rows first"));
}

static bool check_count(Waft *waft, const char *column, size_t count, size_t stored) {
    return count == stored ||
           diag_refuse(&waft->diag, NOWHERE, "%s has %zu values, not %zu", column, stored, count);
}

/* Receptors */

static const Receptors *set_at(const Waft *waft, size_t set) {
    return set < waft->model.receptors.count ? waft->model.receptors.at[set] : NULL;
}

const char *waft_receptor_set_name(const Waft *waft, size_t set) {
    return set_at(waft, set) ? set_at(waft, set)->section.name : NULL;
}

const char *waft_receptor_name(const Waft *waft, size_t set, size_t index) {
    const Receptors *receptors = set_at(waft, set);
    return receptors && index < receptors->count ? receptors->names[index] : NULL;
}

double waft_receptor_coordinate(const Waft *waft, size_t set, size_t index, int axis) {
    return waft_receptor_name(waft, set, index) && axis >= 0 && axis < waft_axes(waft)
               ? set_at(waft, set)->coordinates[axis][index]
               : NAN;
}

const char *waft_receptor_field(const Waft *waft, size_t set, size_t index) {
    const Receptors *receptors = set_at(waft, set);
    return receptors && index < receptors->column_count ? receptors->columns[index].name : NULL;
}

const char *waft_receptor_units(const Waft *waft, size_t set, size_t index) {
    return waft_receptor_field(waft, set, index) ? set_at(waft, set)->columns[index].units : NULL;
}

static bool find_set(Waft *waft, const char *name, size_t *set) {
    if (!begin_reading(waft)) return false;
    for (*set = 0; set_at(waft, *set); ++*set)
        if (strcmp(waft_receptor_set_name(waft, *set), name) == 0) return true;
    return diag_refuse(&waft->diag, NOWHERE, "the scenario has no [receptors.%s]", name);
}

WaftStatus waft_count_periods(Waft *waft, const char *set, size_t *count) {
    size_t index = 0;
    bool ok = find_set(waft, set, &index);
    *count = ok ? (size_t)waft->tables.receptors[index].count : 0;
    return handle_end_call(waft, ok);
}

static bool read_receptors(Waft *waft, size_t set, const char *column, double *values,
                           size_t count) {
    const Receptors *receptors = set_at(waft, set);
    const StoredTable *table = &waft->tables.receptors[set];
    const size_t rows = (size_t)table->count, points = receptors->count;
    if (strcmp(column, "time") == 0) {
        if (!check_count(waft, column, count, rows)) return false;
        for (size_t row = 0; row < rows; row++)
            values[row] =
                periods_steps(receptors->periods, (double)table->first + (double)row + 1) *
                waft->model.clock.dt;
        return true;
    }
    for (size_t i = 0; i < receptors->column_count; i++) {
        if (strcmp(receptors->columns[i].name, column) != 0) continue;
        if (!check_count(waft, column, count, rows * points)) return false;
        for (size_t row = 0; row < rows; row++)
            memcpy(values + row * points,
                   table->words.at + (row * receptors->column_count + i) * points,
                   points * sizeof *values);
        return true;
    }
    return diag_refuse(&waft->diag, NOWHERE, "[receptors.%s] does not sample '%s'",
                       receptors->section.name, column);
}

WaftStatus waft_read_receptors(Waft *waft, const char *set, const char *column, double *values,
                               size_t count) {
    size_t index = 0;
    return handle_end_call(waft, find_set(waft, set, &index) &&
                                     read_receptors(waft, index, column, values, count));
}

/* Fates */

_Static_assert((int)WAFT_DIED == FATE_DIED && (int)WAFT_CAUGHT == FATE_CAUGHT &&
                   (int)WAFT_LEFT == FATE_LEFT,
               "the causes have the same numbers");

int waft_kind_has_fates(const Waft *waft, size_t kind) {
    return waft_kind_name(waft, kind) && waft->model.kinds.at[kind]->fates;
}

static bool find_kind(Waft *waft, const char *name, size_t *kind) {
    if (!begin_reading(waft)) return false;
    for (*kind = 0; waft_kind_name(waft, *kind); ++*kind)
        if (waft_kind_has_fates(waft, *kind) && strcmp(waft_kind_name(waft, *kind), name) == 0)
            return true;
    return diag_refuse(&waft->diag, NOWHERE, "no output lists '%s' in its `fates`", name);
}

WaftStatus waft_count_fates(Waft *waft, const char *kind, size_t *count) {
    size_t index = 0;
    bool ok = find_kind(waft, kind, &index);
    *count = ok ? (size_t)waft->tables.fates[index].count : 0;
    return handle_end_call(waft, ok);
}

/* The column's place in a row; -1 if there is no such column of ids, or of numbers. */
static int find_word(const Waft *waft, const Kind *kind, const char *column, bool of_ids) {
    static const char *const HEADER[] = {
        [FATE_STEP] = "time", [FATE_CAUSE] = "cause", [FATE_ID] = "id", "x", "y", "z"};
    const int first_state = FATE_HEADER_WORDS + waft_axes(waft);
    for (int word = 0; word < first_state + kind->state_count; word++) {
        const AgentState *state = word < first_state ? NULL : &kind->states[word - first_state];
        if (strcmp(state ? state->name : HEADER[word], column) == 0)
            return (state ? state->holds_ids : word == FATE_ID) == of_ids ? word : -1;
    }
    return -1;
}

/* Ids and doubles both have 8 bytes. */
static bool read_fates(Waft *waft, const char *name, const char *column, bool of_ids, void *values,
                       size_t count) {
    size_t index = 0;
    if (!find_kind(waft, name, &index)) return false;
    const Kind *kind = waft->model.kinds.at[index];
    const StoredTable *table = &waft->tables.fates[index];
    const int word = find_word(waft, kind, column, of_ids);
    if (word < 0)
        return diag_refuse(&waft->diag, NOWHERE, "the fates of %s have no column '%s' of %s", name,
                           column, of_ids ? "ids" : "numbers");
    if (!check_count(waft, column, count, (size_t)table->count)) return false;
    for (size_t row = 0; row < count; row++) {
        double *to = (double *)values + row;
        memcpy(to, table->words.at + row * (size_t)kind->fates->words + word, sizeof *to);
        if (word == FATE_STEP) *to *= waft->model.clock.dt;
    }
    return true;
}

WaftStatus waft_read_fates(Waft *waft, const char *kind, const char *column, double *values,
                           size_t count) {
    return handle_end_call(waft, read_fates(waft, kind, column, false, values, count));
}

WaftStatus waft_read_fate_ids(Waft *waft, const char *kind, const char *column, int64_t *ids,
                              size_t count) {
    return handle_end_call(waft, read_fates(waft, kind, column, true, ids, count));
}
