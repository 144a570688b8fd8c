/* state.c: lists the state of each part of a model, and plans the digest from that list. */
#include "sim/model/state.h"

#include "io/util/hash.h"
#include "solvers/compiler/expr/parameter.h"
#include "solvers/compiler/math/random.h"

#include <stddef.h>
#include <stdlib.h>

void state_free(StateRegistry *registry) {
    free(registry->at);
    *registry = (StateRegistry){0};
}

/* A failure is left in the builder's Diag, for plan_ok. */
static void add(StateRegistry *registry, ModelBuilder *builder, StateEntry entry) {
    if (!LIST_PUSH(*registry, entry)) diag_no_memory(builder->diag);
}

static StateEntry array_entry(const char *name, StateStorage storage, const Array *array,
                              int64_t count) {
    RecordType type = array->item_bytes == sizeof(float) ? RECORD_FLOAT : RECORD_DOUBLE;
    return (StateEntry){name, storage, type, (size_t)count, .array = array};
}

static StateEntry digested(StateEntry entry, uint64_t salt) {
    entry.in_digest = true;
    entry.salt = salt;
    return entry;
}

static void add_overrides(StateRegistry *registry, ModelBuilder *builder) {
    const SymbolTable *names = &builder->language.names;
    for (size_t i = 0; i < names->symbols.count; i++) {
        const Symbol *symbol = names->symbols.at[i];
        if (symbol->type != &PARAMETER_SYMBOL) continue;
        add(registry, builder,
            (StateEntry){pool_format(builder->pool, STATE_OVERRIDE_PREFIX "%s", symbol->name),
                         STATE_OVERRIDE, RECORD_DOUBLE, 1, .parameter = symbol});
    }
}

static void add_counter(StateRegistry *registry, ModelBuilder *builder, const char *name,
                        size_t offset) {
    add(registry, builder, (StateEntry){name, STATE_COUNTER, RECORD_INT64, 1, .offset = offset});
}

static void add_budget(StateRegistry *registry, ModelBuilder *builder, const Field *field) {
    const char *name = field->cell_array.name;
    size_t halves = 2 * (size_t)accumulator_words(&builder->plan); /* a word has 128 bits */
    add(registry, builder,
        (StateEntry){pool_format(builder->pool, "budget/%s/first", name), STATE_VARIABLE,
                     RECORD_DOUBLE, 1, .variable = field->budget.initial_total});
    for (BudgetTerm term = BUDGET_SOURCES; term < BUDGET_RESIDUAL; term++)
        add(registry, builder,
            (StateEntry){pool_format(builder->pool, "budget/%s/%s", name, BUDGET_NAMES[term]),
                         STATE_ACCUMULATOR, RECORD_INT64, halves,
                         .accumulator = field->budget.gained[term]});
}

static void add_carry(StateRegistry *registry, ModelBuilder *builder, const Field *field) {
    StateEntry entry =
        array_entry(pool_format(builder->pool, "carry/%s", field->cell_array.name), STATE_CELLS,
                    field->carry, shape_global_cells(&builder->plan.shape));
    entry.is_optional = field->carry->for_host = true;
    add(registry, builder, entry);
}

static void add_field(StateRegistry *registry, ModelBuilder *builder, const Field *field) {
    const CellArray *cells = &field->cell_array;
    StateEntry entry = array_entry(pool_format(builder->pool, "field/%s", cells->name), STATE_CELLS,
                                   cells->array, shape_global_cells(&builder->plan.shape));
    add(registry, builder, digested(entry, hash_text(cells->name)));
    if (field->carry) add_carry(registry, builder, field);
    if (field->budget.enabled) add_budget(registry, builder, field);
}

/* The name that salts a position or a state. NULL for the other columns, which stay out of the
   digest: the id enters every value's hash anyway, and last.* and carries exist only where they are
   used. */
static const char *digest_name(const Kind *kind, int axes, int column) {
    static const char *const POSITIONS[] = {"position.x", "position.y", "position.z"};
    int axis = column - 1, state = axis - axes;
    if (axis < 0 || state >= kind->state_count) return NULL;
    return axis < axes ? POSITIONS[axis] : kind->states[state].name;
}

static void add_kind(StateRegistry *registry, ModelBuilder *builder, Kind *kind) {
    for (int i = 0; i < kind->column_count; i++) {
        const AgentColumn *column = &kind->columns[i];
        const char *salted = digest_name(kind, builder->grid.axes, i);
        StateEntry entry =
            array_entry(pool_format(builder->pool, "agents/%s/%s", kind->name, column->name),
                        STATE_COLUMN, column->array, 0);
        if (column->is_integer) entry.type = RECORD_INT64;
        entry.agents = kind;
        entry.is_optional = column->is_carry;
        add(registry, builder,
            salted ? digested(entry, hash_text(kind->name) * hash_text(salted)) : entry);
    }
    if (kind->arrival_carry)
        add(registry, builder,
            array_entry(pool_format(builder->pool, "arrive/%s", kind->name), STATE_ARRAY,
                        kind->arrival_carry, kind->arrival_carry->count));
}

/* Weights are state because waft_set_weights can replace them. */
static void add_network(StateRegistry *registry, ModelBuilder *builder, Network *network) {
    Pool *pool = builder->pool;
    size_t count = (size_t)network->weights.layers + 1;
    int64_t *widths = POOL_NEW(pool, int64_t, count);
    for (size_t i = 0; widths && i < count; i++) widths[i] = network->weights.widths[i];
    const char *mismatch =
        pool_format(pool, "its network '%s' has layers of other shapes", network->name);
    add(registry, builder,
        (StateEntry){pool_format(pool, "network/%s/widths", network->name), STATE_CONSTANT,
                     RECORD_INT64, count, .constant = {widths, mismatch}});
    add(registry, builder,
        (StateEntry){pool_format(pool, "network/%s/weights", network->name), STATE_WEIGHTS,
                     RECORD_FLOAT, weights_count(&network->weights), .network = network});
}

static void add_global(StateRegistry *registry, ModelBuilder *builder, const Global *global) {
    StateEntry entry = {pool_format(builder->pool, "global/%s", global->name), STATE_VARIABLE,
                        RECORD_DOUBLE, 1, .variable = global->variable};
    add(registry, builder, digested(entry, hash_text(global->name)));
}

static void add_persistent(StateRegistry *registry, ModelBuilder *builder,
                           const PersistentArray *persistent) {
    const Plan *plan = &builder->plan;
    const Array *array = persistent->array;
    const int64_t items = persistent->is_cells ? shape_global_cells(&plan->shape) : array->count;
    add(registry, builder,
        (StateEntry){persistent->name, persistent->is_cells ? STATE_CELLS : STATE_ARRAY,
                     plan->precision == PRECISION_SINGLE ? RECORD_FLOAT : RECORD_DOUBLE,
                     (size_t)items * (array->item_bytes / plan_real_bytes(plan)), .array = array,
                     .persistent = persistent});
}

bool state_register(StateRegistry *out, ModelBuilder *builder, const Kinds *kinds,
                    const Networks *networks, const Globals *globals, const Routine *densities) {
    *out = (StateRegistry){0};
    add_overrides(out, builder);
    add_counter(out, builder, "step", offsetof(StateCounters, step));
    add_counter(out, builder, "stopped", offsetof(StateCounters, stopped));
    add_counter(out, builder, "newcomers", offsetof(StateCounters, added_agents));
    for (size_t i = 0; i < builder->fields.count; i++)
        add_field(out, builder, builder->fields.at[i]);
    for (size_t i = 0; i < builder->variables.count; i++)
        add(out, builder,
            (StateEntry){builder->variables.at[i].name, STATE_VARIABLE, RECORD_DOUBLE, 1,
                         .variable = builder->variables.at[i].node, .is_optional = true});
    for (size_t i = 0; i < builder->arrays.count; i++)
        add_persistent(out, builder, builder->arrays.at[i]);
    for (size_t i = 0; i < globals->count; i++) add_global(out, builder, &globals->at[i]);
    for (size_t i = 0; i < kinds->count; i++) add_kind(out, builder, kinds->at[i]);
    for (size_t i = 0; i < networks->count; i++) add_network(out, builder, networks->at[i]);
    add(out, builder, (StateEntry){"densities", STATE_DERIVED, .routine = densities});
    return plan_ok(&builder->plan);
}

/* Positions and ids have 64 bits whatever the run's precision. */
static Node read_column(Graph *graph, const Array *column) {
    if (column->item_bytes == sizeof(double)) return GRAPH(graph, read_wide, column->now);
    return GRAPH(graph, read_own, column->now);
}

Routine *state_plan_digest(const StateRegistry *registry, ModelBuilder *builder) {
    Plan *plan = &builder->plan;
    Routine *routine = plan_routine(plan);
    ReductionPass pass = reduction_pass_start(plan, routine, "digest");
    for (size_t i = 0; i < registry->count; i++) {
        const StateEntry *entry = &registry->at[i];
        if (!entry->in_digest || entry->storage == STATE_VARIABLE) continue;
        const Domain *domain = entry->agents ? &entry->agents->domain : &plan->cells;
        reduction_hash(&pass, domain, entry->salt,
                       entry->agents ? read_column(builder->graph, entry->array)
                                     : plan_read(plan, entry->array, 0, 0));
    }
    return routine;
}

uint64_t state_digest(const StateRegistry *registry, const Graph *graph, const Routine *routine) {
    uint64_t digest = routine_hash(routine);
    for (size_t i = 0; i < registry->count; i++) {
        const StateEntry *entry = &registry->at[i];
        if (entry->in_digest && entry->storage == STATE_VARIABLE)
            digest +=
                mix_bits(mix_bits(entry->salt) + bits_f64(graph_number(graph, entry->variable)));
    }
    return digest;
}
