/* time_formula.c: bounds each operation by its own values at the ends and turning points of its
   arguments' ranges, so that the bounds round as the values do. */
#include "solvers/source/time_formula.h"

#include "io/input/series.h"
#include "solvers/compiler/graph/ops.h"
#include "solvers/forcing/series.h"

#include <math.h>

static const Bounds UNBOUNDED = {-INFINITY, INFINITY, true};
static const Bounds EMPTY = {INFINITY, -INFINITY, false};

bool time_formula_build(TimeFormula *out, Graph *graph, Pool *pool, Node node, Node time) {
    *out = (TimeFormula){.node = node};
    Program *program = &out->program;
    if (!node || !program_build(program, graph, &node, 1)) return false;
    out->values = POOL_NEW(pool, Value, program->nodes.count);
    out->bounds = POOL_NEW(pool, Bounds, program->nodes.count);
    out->time_slot = program_has(program, graph, time) ? program_slot(program, graph, time) : -1;
    out->result = program_slot(program, graph, node);
    return out->values && out->bounds;
}

void time_formula_free(TimeFormula *formula) { program_free(&formula->program); }

void time_formula_load(TimeFormula *formula, const Graph *graph) {
    program_load(&formula->program, graph, formula->values);
}

double time_formula_at(TimeFormula *formula, double time) {
    if (formula->time_slot >= 0) formula->values[formula->time_slot].number = time;
    program_run_uniform(&formula->program, formula->values);
    return formula->values[formula->result].number;
}

static bool is_point(Bounds bounds) { return bounds.low == bounds.high; }

static bool contains(Bounds bounds, double value) {
    return bounds.low <= value && value <= bounds.high;
}

/* A NaN is left out. */
static Bounds include(Bounds bounds, double value) {
    if (value < bounds.low) bounds.low = value;
    if (value > bounds.high) bounds.high = value;
    return bounds;
}

enum { MAX_CORNERS = 5 };

/* Between these values of an argument, each operation that is not periodic is monotonic in it. */
static int list_corners(Bounds bounds, double corners[MAX_CORNERS]) {
    int count = 0;
    corners[count++] = bounds.low;
    for (int turn = -1; turn <= 1; turn++)
        if (bounds.low < turn && turn < bounds.high) corners[count++] = turn;
    if (!is_point(bounds)) corners[count++] = bounds.high;
    return count;
}

/* `same`: the arguments are one value, as in a square. */
static Bounds bound_by_corners(const Op *op, Bounds a, Bounds b, bool same) {
    static const int SLOTS[2] = {0, 1};
    double first[MAX_CORNERS], second[MAX_CORNERS];
    int first_count = list_corners(a, first), second_count = list_corners(b, second);
    Bounds result = EMPTY;
    for (int i = 0; i < first_count; i++)
        for (int k = 0; k < second_count; k++) {
            const Value values[2] = {{.number = first[i]}, {.number = second[k]}};
            if (!same || i == k)
                result = include(result, op->run[PRECISION_DOUBLE](NULL, values, SLOTS));
        }
    return result.low <= result.high ? result : UNBOUNDED;
}

/* Whether the range holds phase + k period, for some whole k. */
static bool holds_phase(Bounds angle, double phase, double period) {
    return ceil((angle.low - phase) / period) <= floor((angle.high - phase) / period);
}

static Bounds bound_wave(Bounds ends, Bounds angle, double crest) {
    if (holds_phase(angle, crest, 2 * M_PI)) ends.high = 1;
    if (holds_phase(angle, crest + M_PI, 2 * M_PI)) ends.low = -1;
    return ends;
}

static Bounds bound_modulo(Bounds ends, Bounds a, Bounds b) {
    Bounds quotient = bound_by_corners(&op_divide, a, b, false);
    if (!contains(b, 0) && floor(quotient.low) == floor(quotient.high)) return ends;
    return (Bounds){fmin(b.low, 0), fmax(b.high, 0), true};
}

/* An operation of one argument gets it twice. */
static Bounds bound_operation(const Op *op, Bounds a, Bounds b, bool same) {
    Bounds result = bound_by_corners(op, a, b, same);
    if (is_point(a) && is_point(b)) return result;
    if (op == &op_sin || op == &op_cos) return bound_wave(result, a, op == &op_sin ? M_PI_2 : 0);
    if (op == &op_modulo) return bound_modulo(result, a, b);
    if ((op == &op_divide && contains(b, 0)) || (op == &op_tan && holds_phase(a, M_PI_2, M_PI)))
        return UNBOUNDED;
    if (op == &op_atan2 && contains(a, 0) && b.low <= 0) return (Bounds){-M_PI, M_PI, true};
    if ((op == &op_equal || op == &op_unequal) && !same && a.low <= b.high && b.low <= a.high)
        return (Bounds){0, 1, true};
    result.is_rough |= op->is_step;
    return result;
}

static Bounds bound_select(Bounds condition, Bounds yes, Bounds no) {
    if (!contains(condition, 0)) return yes;
    if (is_point(condition)) return no;
    return (Bounds){fmin(yes.low, no.low), fmax(yes.high, no.high), true};
}

static Bounds bound_series(const Series *series, Bounds time) {
    SeriesRange range = series_range(series, time.low, time.high);
    return (Bounds){range.low, range.high, !range.is_smooth || time.is_rough};
}

static Bounds bound_instruction(const TimeFormula *formula, const Instruction *instruction) {
    const int *slots = instruction->slots;
    const Op *op = instruction->op;
    int last = slots[instruction->count - 1];
    Bounds a = formula->bounds[slots[0]], b = formula->bounds[last];
    if (op == &op_select) return bound_select(a, formula->bounds[slots[1]], b);
    if (op == &SERIES_LOOK_UP) return bound_series(formula->values[slots[0]].pointer, b);
    Bounds result = bound_operation(op, a, b, slots[0] == last);
    result.is_rough |= a.is_rough || b.is_rough;
    return result;
}

Bounds time_formula_bounds_over(TimeFormula *formula, const Node *variables, const Bounds *ranges,
                                size_t count) {
    const Program *program = &formula->program;
    for (size_t k = 0; k < program->nodes.count; k++) {
        const Instruction *instruction = &program->instructions.at[k];
        Bounds *bounds = &formula->bounds[k];
        double value = formula->values[k].number;
        if (instruction->op) *bounds = bound_instruction(formula, instruction);
        else *bounds = (Bounds){value, value, false};
        for (size_t i = 0; i < count; i++)
            if (program->nodes.at[k] == variables[i]) *bounds = ranges[i];
        bounds->is_rough &= !is_point(*bounds);
    }
    return formula->bounds[formula->result];
}

Bounds time_formula_bounds(TimeFormula *formula, double begin, double end) {
    Node time = formula->time_slot < 0 ? 0 : formula->program.nodes.at[formula->time_slot];
    return time_formula_bounds_over(formula, &time, &(Bounds){begin, end, false}, 1);
}
