/* edit_agents.c: downloads all agents of a kind, edits and validates the copy, and uploads it. */
#include "sim/steer/edit_agents.h"

#include "agents/lifecycle/added_agent.h"
#include "agents/model/host_copy.h"
#include "agents/model/kernels/ids.h"
#include "agents/step/fates.h"
#include "sim/simulation/tables.h"
#include "sim/steer/kernels/mailbox.h"
#include "solvers/compiler/kernels/access.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Simulation *simulation;
    ModelBuilder *builder;
    Kind *kind;
    size_t count;
    void **columns; /* each has capacity for one more agent */
    Diag *diag;
} AgentEditor;

static void editor_free(AgentEditor *editor) {
    for (int i = 0; editor->columns && i < editor->kind->column_count; i++)
        free(editor->columns[i]);
    free(editor->columns);
}

static size_t item_bytes(const AgentEditor *editor, int column) {
    return editor->kind->columns[column].array->item_bytes;
}

/* The caller calls editor_free, even on failure. */
static bool editor_load(AgentEditor *out, Simulation *simulation, int index, Diag *diag) {
    Kind *kind = simulation->model->kinds.at[index];
    HostCopy host_copy = {0};
    *out = (AgentEditor){simulation,
                         &simulation->model->builder,
                         kind,
                         0,
                         calloc((size_t)kind->column_count, sizeof(void *)),
                         diag};
    bool ok = (out->columns || diag_no_memory(diag)) &&
              host_copy_read(&host_copy, simulation->engine, kind, diag);
    out->count = host_copy.count;
    for (int i = 0; ok && i < kind->column_count; i++) {
        ok = (out->columns[i] = calloc(host_copy.count + 1, item_bytes(out, i))) ||
             diag_no_memory(diag);
        if (ok)
            memcpy(out->columns[i], host_copy_column(&host_copy, i),
                   host_copy.count * item_bytes(out, i));
    }
    host_copy_free(&host_copy);
    return ok;
}

static bool editor_store(const AgentEditor *editor) {
    Simulation *simulation = editor->simulation;
    return host_copy_write(simulation->engine, editor->kind, editor->count,
                           (const void *const *)editor->columns, editor->diag) &&
           simulation_run_routine(simulation, simulation->model->densities, editor->diag) &&
           simulation_wait(simulation, editor->diag);
}

static bool is_position(const AgentEditor *editor, int column) {
    return column <= editor->builder->grid.axes;
}

static bool is_integer(const AgentEditor *editor, int column) {
    return editor->kind->columns[column].is_integer;
}

static double get_value(const AgentEditor *editor, int column, size_t agent) {
    const void *values = editor->columns[column];
    if (is_integer(editor, column)) return (double)((const int64_t *)values)[agent];
    double value = item_bytes(editor, column) == sizeof(float) ? ((const float *)values)[agent]
                                                               : ((const double *)values)[agent];
    return is_position(editor, column) ? grid_coordinate(&editor->builder->grid, column - 1, value)
                                       : value;
}

static bool change_id(AgentEditor *editor, int column, size_t agent, bool adds, int64_t id) {
    int64_t *ids = editor->columns[column];
    if (adds) id = id_exact_result(ID_ADD, ids[agent], id);
    if (!id_is_exact(id))
        return diag_refuse(editor->diag, NOWHERE,
                           "%s.%s holds ids, and this is a fraction or may have lost digits",
                           editor->kind->name, editor->kind->columns[column].name);
    ids[agent] = id;
    return true;
}

static bool change_value(AgentEditor *editor, int column, size_t agent, bool adds,
                         ColumnValue given) {
    if (is_integer(editor, column)) return change_id(editor, column, agent, adds, given.exact);
    double value = given.number;
    const char *kind = editor->kind->name, *name = editor->kind->columns[column].name;
    bool single = item_bytes(editor, column) == sizeof(float);
    const int carries = editor->kind->columns[column].carry;
    float *carry = carries ? (float *)editor->columns[carries] + agent : NULL;
    if (!edit_value(get_value(editor, column, agent), adds, value, single, &value, carry))
        return diag_refuse(editor->diag, NOWHERE, "%s.%s would not be finite", kind, name);
    if (is_position(editor, column) &&
        !command_position(&editor->builder->grid, column - 1, value, &value))
        return diag_refuse(editor->diag, NOWHERE, "%s.%s would be off the grid", kind, name);
    if (single) ((float *)editor->columns[column])[agent] = (float)value;
    else ((double *)editor->columns[column])[agent] = value;
    return true;
}

static ColumnValue stored_value(const AgentEditor *editor, int column, size_t agent) {
    return (ColumnValue){
        get_value(editor, column, agent),
        is_integer(editor, column) ? ((const int64_t *)editor->columns[column])[agent] : 0};
}

static int cell_along(const AgentEditor *editor, int axis, size_t agent) {
    if (axis >= editor->builder->grid.axes) return 0;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every axis has a column */
    double position = ((const double *)editor->columns[1 + axis])[agent];
    return local_cell_at(&editor->builder->plan.shape, axis, position);
}

static bool is_selected(const AgentEditor *editor, const Target *target, size_t agent) {
    for (int axis = 0; axis < 3; axis++)
        if (cell_along(editor, axis, agent) < target->low[axis] ||
            cell_along(editor, axis, agent) >= target->high[axis])
            return false;
    return target->id == COMMAND_NONE || target->id == ((const int64_t *)editor->columns[0])[agent];
}

static bool check_positions(const AgentEditor *editor) {
    const ModelBuilder *builder = editor->builder;
    const Kind *kind = editor->kind;
    const void *solid = builder->solid ? engine_view(editor->simulation->engine,
                                                     builder->solid->array, editor->diag)
                                       : NULL;
    bool *occupied =
        kind->exclusive ? calloc((size_t)builder->plan.cells.count, sizeof *occupied) : NULL;
    bool ok = (solid || !builder->solid) &&
              (occupied || !kind->exclusive || diag_no_memory(editor->diag));
    for (size_t i = 0; ok && (solid || occupied) && i < editor->count; i++) {
        i64 cell = index_of(&builder->plan.shape, cell_along(editor, 0, i),
                            cell_along(editor, 1, i), cell_along(editor, 2, i));
        if (solid &&
            (builder->plan.precision == PRECISION_SINGLE ? ((const float *)solid)[cell]
                                                         : ((const double *)solid)[cell]) != 0)
            ok = diag_refuse(editor->diag, NOWHERE, "a %s would be in a solid", kind->name);
        else if (occupied && occupied[cell])
            ok = diag_refuse(editor->diag, NOWHERE,
                             "two of %s would share a cell, and they are exclusive", kind->name);
        else if (occupied) occupied[cell] = true;
    }
    free(occupied);
    return ok;
}

/* The back end computes the added agent's initial states; those that the command gives override
   them. */
static bool initialise_added(AgentEditor *editor, const ColumnValue *given) {
    Simulation *simulation = editor->simulation;
    const Kind *kind = editor->kind;
    size_t slot = editor->count - 1;
    graph_set(editor->builder->graph, kind->added_slot, (Value){.number = (double)slot});
    bool ok = host_copy_write(simulation->engine, editor->kind, editor->count,
                              (const void *const *)editor->columns, editor->diag) &&
              simulation_run_routine(simulation, kind->init_added, editor->diag);
    for (int i = 1 + editor->builder->grid.axes;
         ok && i <= editor->builder->grid.axes + kind->state_count; i++)
        ok = engine_read(simulation->engine, kind->columns[i].array, (int64_t)slot, 1,
                         (char *)editor->columns[i] + slot * item_bytes(editor, i), editor->diag) &&
             change_value(editor, i, slot, false,
                          isnan(given[i].number) ? stored_value(editor, i, slot) : given[i]);
    editor->count -= !ok;
    return editor_store(editor) && ok;
}

static bool add_agent(AgentEditor *editor, const Command *command, WaftReply *reply) {
    Simulation *simulation = editor->simulation;
    Kind *kind = editor->kind;
    size_t slot = editor->count++;
    if (kind->capacity && (int64_t)editor->count > kind->capacity)
        return diag_refuse(editor->diag, NOWHERE, "%s is at its capacity of %lld", kind->name,
                           (long long)kind->capacity);
    ColumnValue *given = calloc((size_t)kind->column_count, sizeof *given);
    if (!given) return diag_no_memory(editor->diag);
    for (int i = 0; i < kind->column_count; i++) given[i].number = NAN;
    command_parse_added_agent(command, simulation->model, given);
    reply->id = ((int64_t *)editor->columns[0])[slot] =
        added_agent_id(kind, simulation->counters.added_agents);
    for (int i = 1; is_position(editor, i); i++)
        ((double *)editor->columns[i])[slot] = given[i].number;
    bool ok = check_positions(editor) && initialise_added(editor, given);
    simulation->counters.added_agents += ok;
    reply->value = 1;
    free(given);
    return ok;
}

static void copy_agent(AgentEditor *editor, size_t to, size_t from) {
    for (int i = 0; to != from && i < editor->kind->column_count; i++) {
        char *values = editor->columns[i];
        memcpy(values + to * item_bytes(editor, i), values + from * item_bytes(editor, i),
               item_bytes(editor, i));
    }
}

static void fill_fate(const AgentEditor *editor, size_t agent, double *row) {
    row[FATE_STEP] = (double)editor->simulation->counters.step;
    row[FATE_CAUSE] = FATE_DIED;
    for (int word = FATE_ID; word < editor->kind->fates->words; word++) {
        const int column = word - FATE_ID;
        if (item_bytes(editor, column) == sizeof(float))
            row[word] = get_value(editor, column, agent);
        else memcpy(&row[word], (const double *)editor->columns[column] + agent, sizeof *row);
    }
}

/* An agent that a command removes has died. */
static bool record_fates(const AgentEditor *editor, const Target *target) {
    const Fates *fates = editor->kind->fates;
    if (!fates) return true;
    double *rows = calloc(editor->count + 1, (size_t)fates->words * sizeof *rows);
    int64_t count = 0;
    for (size_t i = 0; rows && i < editor->count; i++)
        if (is_selected(editor, target, i)) fill_fate(editor, i, rows + count++ * fates->words);
    const bool ok =
        (rows || diag_no_memory(editor->diag)) &&
        fates_append(editor->simulation->engine, editor->kind, rows, count, editor->diag) &&
        tables_collect(editor->simulation, editor->diag);
    free(rows);
    return ok;
}

static bool apply_to_selected(AgentEditor *editor, const Command *command, double *result) {
    const Target *target = &command->target;
    size_t selected = 0, kept = 0;
    double sum = 0;
    if (command->verb == VERB_REMOVE && !record_fates(editor, target)) return false;
    for (size_t i = 0; i < editor->count; i++) {
        if (!is_selected(editor, target, i)) {
            if (command->verb == VERB_REMOVE) copy_agent(editor, kept++, i);
            continue;
        }
        selected++;
        if (command->verb == VERB_PROBE && target->column)
            sum += get_value(editor, target->column, i);
        if (command->verb <= VERB_ADD &&
            !change_value(editor, target->column, i, command->verb == VERB_ADD,
                          (ColumnValue){command->value, command->exact_value}))
            return false;
    }
    if (!selected && target->id != COMMAND_NONE && (command->verb != VERB_PROBE || target->column))
        return diag_refuse(editor->diag, NOWHERE, "there is no %s with id %lld", editor->kind->name,
                           (long long)target->id);
    *result = command->verb == VERB_PROBE && target->column
                  ? (selected ? sum / (double)selected : NAN)
                  : (double)selected;
    if (command->verb == VERB_REMOVE) editor->count = kept;
    bool moves = target->column && is_position(editor, target->column);
    return command->verb == VERB_PROBE || !selected ||
           ((!moves || check_positions(editor)) && editor_store(editor));
}

bool edit_agents_apply(Simulation *simulation, const Command *command, WaftReply *reply,
                       Diag *diag) {
    AgentEditor editor;
    bool ok = editor_load(&editor, simulation, command->target.index, diag) &&
              (command->verb == VERB_ADD && !command->target.column
                   ? add_agent(&editor, command, reply)
                   : apply_to_selected(&editor, command, &reply->value));
    editor_free(&editor);
    return ok;
}

static bool check_count(const AgentEditor *editor, size_t count) {
    return count == editor->count ||
           diag_refuse(editor->diag, NOWHERE, "there are %zu of %s, not %zu", editor->count,
                       editor->kind->name, count);
}

bool edit_agents_read(Simulation *simulation, int kind, int column, bool as_ids, void *values,
                      size_t count, Diag *diag) {
    AgentEditor editor;
    bool ok = editor_load(&editor, simulation, kind, diag) && check_count(&editor, count);
    if (ok && as_ids && !is_integer(&editor, column))
        ok = diag_refuse(diag, NOWHERE, "%s.%s holds no ids", editor.kind->name,
                         editor.kind->columns[column].name);
    for (size_t i = 0; ok && i < count; i++)
        if (as_ids) ((int64_t *)values)[i] = stored_value(&editor, column, i).exact;
        else ((double *)values)[i] = get_value(&editor, column, i);
    editor_free(&editor);
    return ok;
}

/* A program may write back a whole column to change a part of it. The others keep their carries,
   and the digits of their ids. */
static bool is_unchanged(const AgentEditor *editor, int column, size_t agent, double value) {
    return (editor->kind->columns[column].carry || is_integer(editor, column)) &&
           value == get_value(editor, column, agent);
}

bool edit_agents_write(Simulation *simulation, int kind, int column, const double *values,
                       size_t count, Diag *diag) {
    AgentEditor editor;
    bool ok = editor_load(&editor, simulation, kind, diag) && check_count(&editor, count);
    for (size_t i = 0; ok && i < count; i++)
        ok = is_unchanged(&editor, column, i, values[i]) ||
             change_value(&editor, column, i, false,
                          (ColumnValue){values[i], id_of_number(values[i], 0x1p53)});
    ok = ok && (!is_position(&editor, column) || check_positions(&editor)) && editor_store(&editor);
    editor_free(&editor);
    return ok;
}

static bool check_on_grid(const AgentEditor *editor, int axis) {
    const double *positions = editor->columns[1 + axis];
    int cells = editor->builder->grid.cells[axis];
    for (size_t i = 0; i < editor->count; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every axis has a column */
        if (!(positions[i] >= 0 && positions[i] <= cells))
            return diag_refuse(editor->diag, NOWHERE,
                               "%s.cell.%c would be off the grid: it goes from 0 to %d, not %g",
                               editor->kind->name, 'x' + axis, cells, positions[i]);
    return true;
}

bool edit_agents_check_positions(Simulation *simulation, int kind, Diag *diag) {
    AgentEditor editor;
    bool ok = editor_load(&editor, simulation, kind, diag);
    for (int axis = 0; ok && axis < editor.builder->grid.axes; axis++)
        ok = check_on_grid(&editor, axis);
    ok = ok && check_positions(&editor);
    editor_free(&editor);
    return ok;
}
