/* periods.c: the arithmetic of periods, for the host and as nodes. */
#include "solvers/statistics/periods.h"

#include <math.h>

/* So that rounding does not put the end of 0.07 / 0.01 steps after the eighth. */
static double shortened(Periods periods) { return periods.length * (1 - 1e-14); }

bool periods_read(Periods *out, ModelBuilder *builder, const Section *section, const char *key,
                  double start, double otherwise) {
    Formula formula;
    double time = 0;
    *out = (Periods){start, otherwise};
    if (!formula_read(&formula, &builder->language, section, key)) return false;
    if (!formula.given) return true;
    if (!formula_number(&formula, &builder->language, &time)) return false;
    out->length = fmax(time / builder->dt, 1);
    if (time > 0 && time < builder->dt * (1 - 1e-9))
        builder_warn(builder, formula.place,
                     "%s is %g, which is less than dt, so each period is one step of %g; give both "
                     "in the same unit",
                     key, time, builder->dt);
    return time > 0 ||
           diag_refuse(builder->diag, formula.place, "%s must be more than 0, not %g", key, time);
}

bool periods_outlast_run(Periods periods, const ModelBuilder *builder) {
    return builder->duration > 0 && !periods_count(periods, round(builder->duration / builder->dt));
}

double periods_count(Periods periods, double steps) {
    return floor(fmax(steps - periods.start, 0) / shortened(periods));
}

double periods_steps(Periods periods, double count) {
    return periods.start + (count ? ceil(count * shortened(periods)) : 0);
}

Node periods_count_node(Graph *graph, Periods periods, Node steps) {
    Node zero = graph_constant(graph, 0);
    if (isinf(periods.length)) return zero;
    steps =
        GRAPH(graph, max, graph_subtract(graph, steps, graph_constant(graph, periods.start)), zero);
    return GRAPH(graph, floor,
                 GRAPH(graph, divide, steps, graph_constant(graph, shortened(periods))));
}

Node periods_steps_node(Graph *graph, Periods periods, Node count) {
    Node start = graph_constant(graph, periods.start);
    if (isinf(periods.length)) return start;
    return graph_add(graph, start,
                     GRAPH(graph, ceil, graph_scale(graph, count, shortened(periods))));
}

PeriodStep periods_this_step(ModelBuilder *builder, Periods periods) {
    Graph *graph = builder->graph;
    Node one = builder_number(builder, 1), after = graph_add(graph, builder->plan.step, one);
    PeriodStep step = {.index = periods_count_node(graph, periods, builder->plan.step)};
    step.steps = graph_subtract(graph, after, periods_steps_node(graph, periods, step.index));
    step.begins = GRAPH(graph, at_most, step.steps, one);
    step.ends = GRAPH(graph, less, step.index, periods_count_node(graph, periods, after));
    return step;
}
