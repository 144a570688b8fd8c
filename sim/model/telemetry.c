/* telemetry.c: lowers the metrics' expressions to reductions. */
#include "sim/model/telemetry.h"

#include "agents/interact/neighbours.h"
#include "sim/model/median.h"
#include "solvers/compiler/expr/define.h"
#include "solvers/grid/solid.h"

#include <math.h>

enum { TOTAL, MEAN, LOWEST, HIGHEST, COUNT, MEDIAN };

static const Key KEYS[] = {{"*", .help = "NAME = E: a number to record"}};
const SectionKind TELEMETRY_SECTION = {"telemetry", SECTION_SINGLE, KEYS, COUNT_OF(KEYS)};

typedef struct OpenCall {
    const Syntax *call;
    const struct OpenCall *outer;
} OpenCall;

static Node metric_value(Scope *scope, Symbol *symbol) {
    ModelBuilder *builder = builder_of(scope);
    Metric *metric = symbol->data;
    if (metric->global) return metric->global;
    if (!builder->telemetry_pass) return feedback_read(metric->feedback, scope, symbol, NULL);
    return metric->field ? budget_amount(builder, &metric->field->budget, metric->term)
                         : model_formula_lower(&metric->value, scope, 0);
}

typedef Node Reducer(ReductionPass *pass, const Domain *domain, Node term);

/* A reduction takes floats. For a term with a large offset (graph/offsets.h), a second one finds
   what the first has rounded away. */
static Node reduce_terms(ModelBuilder *builder, Reducer *reducer, const Domain *domain, Node term,
                         bool has_offset) {
    Graph *graph = builder->graph;
    Node rough = reducer(builder->telemetry_pass, domain, term);
    if (!has_offset) return rough;
    Node counted =
        reducer == reduction_sum ? GRAPH(graph, add, term, builder_number(builder, 0)) : rough;
    Node rest =
        reducer(builder->telemetry_pass, domain, GRAPH(graph, wide_subtract, term, counted));
    Node is_finite =
        GRAPH(graph, less, GRAPH(graph, abs, rough), builder_number(builder, INFINITY));
    return graph_select(graph, is_finite, graph_add(graph, rough, rest), rough);
}

/* The items take part where `condition` holds, or all if that is the null node. */
static Node reduce(ModelBuilder *builder, int function, Domain *domain, Node term, Node condition) {
    Graph *graph = builder->graph;
    ReductionPass *pass = builder->telemetry_pass;
    const bool has_offset = graph_node(graph, term)->has_offset && !graph_is_uniform(graph, term);
    const double neutral = function == LOWEST ? INFINITY : function == HIGHEST ? -INFINITY : 0;
    Node one = builder_number(builder, 1);
    if (domain->cells) {
        one = solid_mask(builder, one, 0);
        term = solid_mask(builder, term, neutral);
    } else if (condition) {
        one = GRAPH(graph, unequal, condition, builder_number(builder, 0));
        term = graph_select(graph, one, term, builder_number(builder, neutral));
    }
    switch (function) {
    case LOWEST: return reduce_terms(builder, reduction_min, domain, term, has_offset);
    case HIGHEST: return reduce_terms(builder, reduction_max, domain, term, has_offset);
    case MEDIAN: return median_plan(builder, pass, domain, term, one);
    case COUNT:
        return reduction_sum(pass, domain, GRAPH(graph, unequal, term, builder_number(builder, 0)));
    case TOTAL:
        return graph_scale(graph, reduce_terms(builder, reduction_sum, domain, term, has_offset),
                           domain->cells ? builder->grid.volume : 1);
    default: break;
    }
    Node sum = reduce_terms(builder, reduction_sum, domain, term, has_offset);
    Node count = domain->cells && !builder->solid
                     ? builder_number(builder, (double)shape_global_cells(&builder->plan.shape))
                     : reduction_sum(pass, domain, one);
    return GRAPH(graph, divide, sum, count);
}

/* The kind that owns the state named by a lone argument, as in mean(fat) or mean(sheep.fat); or
   NULL. */
static const Kind *find_owner(const Scope *scope, const Syntax *argument, const char **state) {
    const SymbolTable *names = &scope->language->names;
    if (argument->form != SYNTAX_NAME || symbol_table_find(names, argument->name) ||
        binding_find(scope->bindings, argument->name))
        return NULL;
    for (size_t i = 0; i < names->symbols.count; i++) {
        if (names->symbols.at[i]->type != &KIND_SYMBOL) continue;
        const Kind *kind = names->symbols.at[i]->data;
        const char *dotted = key_after(argument->name, kind->name);
        if (symbol_table_find(&kind->locals, *state = dotted ? dotted : argument->name))
            return kind;
    }
    return NULL;
}

/* total(E) over the cells; or total(KIND, E) over agents, with or without a condition. */
static Node lower_reduction(Scope *scope, const Symbol *symbol, const Syntax *call) {
    ModelBuilder *builder = builder_of(scope);
    if (!scope_expect_count(scope, call, 1, symbol->index == COUNT ? 2 : 3)) return 0;
    Scope inner = *scope;
    Domain *domain = &builder->plan.cells;
    const Syntax *term = call->first;
    inner.point = scope_at_centre(builder, 0, 0).point;
    inner.locals = inner.others = NULL;
    inner.local_data = NULL;
    inner.salt = 0;
    inner.allowed = ALLOW_ALL_LOCAL | ALLOW_REDUCTIONS;
    if (call->count > 1 || symbol->index == COUNT) {
        const Symbol *kind = scope_resolve_name(scope, call->first);
        if (!kind || kind->type != &KIND_SYMBOL)
            return scope_refuse_argument(scope, call, &KIND_SYMBOL);
        NeighbourSearches *searches =
            neighbours_new_searches(builder, builder->telemetry_pass->routine);
        AgentScope *agent = searches ? agent_scope_new(builder, kind->data, AGENT_AT_STEP_START,
                                                       scope->time, searches)
                                     : NULL;
        if (!agent) return 0;
        inner.point = &agent->point;
        inner.locals = agent->scope.locals;
        inner.local_data = agent;
        domain = &agent->kind->domain;
        inner.allowed |= ALLOW_NEIGHBOURS;
        term = term->next;
    } else {
        const char *state = NULL;
        const Kind *owner = find_owner(scope, term, &state);
        if (owner)
            return scope_refuse(scope, "'%s' belongs to each %s; write %s(%s, %s)", state,
                                owner->name, call->name, owner->name, state);
    }
    Node value = term ? scope_lower_uncached(&inner, term) : builder_number(builder, 1);
    Node condition = value && term && term->next ? scope_lower_uncached(&inner, term->next) : 0;
    return plan_ok(&builder->plan) ? reduce(builder, symbol->index, domain, value, condition) : 0;
}

/* A call can reach itself through the wind or a boundary value. One in a define with arguments may
   rightly nest, and is left to the limit on depth. */
static Node call_reduction(Scope *scope, Symbol *symbol, const Syntax *call) {
    Telemetry *telemetry = symbol->data;
    if (!builder_of(scope)->telemetry_pass)
        return feedback_read(telemetry->feedback, scope, symbol, call);
    for (const OpenCall *open = telemetry->open_calls; open && !scope->bindings; open = open->outer)
        if (open->call == call)
            return scope_refuse(scope,
                                "%s is defined by itself, through %s(); to read the last step's "
                                "value, keep it in a [global]",
                                scope->formula->key, call->name);
    OpenCall open = {call, telemetry->open_calls};
    telemetry->open_calls = &open;
    Node result = lower_reduction(scope, symbol, call);
    telemetry->open_calls = open.outer;
    return result;
}

/* In a key that has no place, such as a source's rate, sample() is telemetry too. */
static Node call_sample(Scope *scope, Symbol *symbol, const Syntax *call) {
    Telemetry *telemetry = symbol->data;
    if (!scope->point && scope->allowed & ALLOW_TIME && !builder_of(scope)->telemetry_pass)
        return feedback_read(telemetry->feedback, scope, symbol, call);
    return telemetry->sample.type->call(scope, &telemetry->sample, call);
}

static void extend_sample(Telemetry *telemetry, Language *language) {
    static const SymbolType SAMPLE_SYMBOL = {"a function", .call = call_sample};
    Symbol *sample = symbol_table_find(&language->functions, "sample");
    telemetry->sample = *sample;
    sample->type = &SAMPLE_SYMBOL;
    sample->data = telemetry;
}

static Metric *add_metric(Telemetry *telemetry, ModelBuilder *builder, const char *name,
                          Place place) {
    static const SymbolType METRIC_SYMBOL = {"telemetry", ALLOW_REDUCTIONS, .value = metric_value};
    Metric *metric = &telemetry->metrics[telemetry->count++];
    *metric = (Metric){name, place, .feedback = telemetry->feedback};
    Symbol symbol = {name, &METRIC_SYMBOL, metric, 0, place, .used = true};
    return name && language_declare(&builder->language, &builder->language.names, symbol) ? metric
                                                                                          : NULL;
}

static bool add_budget(Telemetry *telemetry, ModelBuilder *builder, const Field *field) {
    for (BudgetTerm term = 0; field->budget.enabled && term < BUDGET_TERMS; term++) {
        Metric *metric = add_metric(
            telemetry, builder,
            pool_format(builder->pool, "%s_%s", field->cell_array.name, BUDGET_NAMES[term]),
            section_find(&field->cell_array.section, "budget")->place);
        if (!metric) return false;
        metric->field = field;
        metric->term = term;
    }
    return true;
}

bool telemetry_declare(Telemetry *out, ModelBuilder *builder, const Globals *globals,
                       const Section *section) {
    static const SymbolType REDUCTION_SYMBOL = {"a function of telemetry", ALLOW_REDUCTIONS,
                                                .call = call_reduction};
    static const char *const FUNCTIONS[] = {"total",   "mean",  "lowest",
                                            "highest", "count", "median"};
    Language *language = &builder->language;
    size_t most = section->count + globals->count + BUDGET_TERMS * builder->fields.count;
    *out = (Telemetry){POOL_NEW(builder->pool, Metric, most), .feedback = globals->feedback};
    extend_sample(out, language);
    bool ok = out->metrics != NULL;
    for (int i = 0; ok && i < (int)COUNT_OF(FUNCTIONS); i++)
        ok = language_add_function(language, FUNCTIONS[i], &REDUCTION_SYMBOL, out, i);
    for (size_t i = 0; ok && i < section->count; i++) {
        const IniEntry *entry = &section->entries[i];
        Metric *metric = add_metric(out, builder, entry->key, entry->place);
        ok = metric && formula_read_entry(&metric->value.formula, language, section, entry);
    }
    for (const Global *global = globals->at; ok && global < globals->at + globals->count; global++)
        out->metrics[out->count++] =
            (Metric){global->name, global->initial.value.formula.place, .global = global->variable};
    for (size_t i = 0; ok && i < builder->fields.count; i++)
        ok = add_budget(out, builder, builder->fields.at[i]);
    return ok;
}

/* Plans a query of one formula or, if that is NULL, of every metric. A query computes only the
   reductions that it needs. */
static bool plan_query(TelemetryQuery *query, Telemetry *telemetry, ModelBuilder *builder,
                       const Formula *formula) {
    Plan *plan = &builder->plan;
    size_t count = formula ? 1 : telemetry->count;
    query->nodes = POOL_NEW(builder->pool, Node, count);
    query->routine = plan_routine(plan);
    if (query->routine) query->routine->frequency = RUNS_WITH_STEPS;
    ReductionPass pass = reduction_pass_start(plan, query->routine, "telemetry");
    Scope scope = {&builder->language, ALLOW_TIME | ALLOW_REDUCTIONS,
                   .time = builder_time(builder, 0)};
    builder->telemetry_pass = &pass;
    for (size_t i = 0; plan_ok(plan) && i < count; i++)
        query->nodes[i] = formula ? formula_lower(formula, &scope)
                                  : metric_value(&scope, &(Symbol){.data = &telemetry->metrics[i]});
    builder->telemetry_pass = NULL;
    return plan_ok(plan) && program_build(&query->program, builder->graph, query->nodes, count);
}

bool telemetry_plan(Telemetry *telemetry, ModelBuilder *builder, const Formula *stop_when) {
    return plan_query(&telemetry->row, telemetry, builder, NULL) &&
           (!stop_when->given || plan_query(&telemetry->stop, telemetry, builder, stop_when));
}

void telemetry_free(Telemetry *telemetry) {
    program_free(&telemetry->row.program);
    program_free(&telemetry->stop.program);
}

void telemetry_compute(const Telemetry *telemetry, Graph *graph, double *values) {
    program_refresh(&telemetry->row.program, graph);
    for (size_t i = 0; i < telemetry->count; i++) {
        double value = graph_number(graph, telemetry->row.nodes[i]);
        values[i] = isnan(value) ? NAN : value; /* machines differ in the sign of a NaN */
    }
}

bool telemetry_should_stop(const Telemetry *telemetry, Graph *graph) {
    program_refresh(&telemetry->stop.program, graph);
    double value = graph_number(graph, telemetry->stop.nodes[0]);
    return value != 0 && !isnan(value);
}
