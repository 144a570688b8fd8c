/* statistic_section.c: reads the keys, and plans each method. A sample is a step's value, or the
   mean of a period's. Where periods differ by a step, a sample weighs as much as its steps. */
#include "solvers/statistics/statistic_section.h"

#include "io/text/date.h"
#include "solvers/statistics/ops.h"
#include "solvers/statistics/percentile.h"
#include "solvers/statistics/running_sum.h"
#include "solvers/statistics/sample_fusion.h"

#include <math.h>
#include <string.h>

typedef enum {
    METHOD_MEAN,
    METHOD_INTEGRAL,
    METHOD_VARIANCE,
    METHOD_MIN,
    METHOD_MAX,
    METHOD_PERCENTILE,
    METHOD_ABOVE
} StatisticMethod;

static const Key KEYS[] = {
    {"of", .required = true, .help = "an expression of cells, sampled at the end of each step"},
    {"method", "mean", "mean, integral, variance, min, max, percentile, above",
     .help = "what is taken of the samples"},
    {"level", .help = "the percent of a percentile, or the threshold of above"},
    {"average", .help = "the samples are first averaged over periods this long"},
    {"from", "0", .help = "only steps that end after this time are sampled"},
    {"window", .help = "it starts afresh after each period this long"},
    {"at.@", .help = "only the plane at this coordinate"},
    CELL_ARRAY_LABEL_KEYS,
};
const SectionKind STATISTIC_SECTION = {"statistic", SECTION_NAMED, KEYS, COUNT_OF(KEYS)};

typedef struct {
    Statistic *statistic;
    ModelBuilder *builder;
    Formula of;
    StatisticMethod method;
    double level;
    Periods samples, windows;
} Gathering;

bool statistic_section_declare(ModelBuilder *builder, const Section *section) {
    return statistic_declare(builder, section->name, section, section->place) != NULL;
}

static bool is_of_section(const Statistic *statistic) {
    return statistic->cell_array.section.kind == &STATISTIC_SECTION;
}

/* The keys */

static bool read_plane(Statistic *statistic, ModelBuilder *builder, int axis) {
    const Grid *grid = &builder->grid;
    Formula at;
    if (!formula_read_axis(&at, &builder->language, &statistic->cell_array.section, "at", axis))
        return false;
    if (!at.given) return true;
    statistic->missing |= 1 << axis;
    return formula_number(&at, &builder->language, &statistic->at[axis]) &&
           (fabs((statistic->at[axis] - grid->origin[axis]) / grid->size[axis] - 0.5) <=
                0.5 + 1e-9 ||
            diag_refuse(builder->diag, at.place,
                        "%s = %g is off the grid, which runs from %g to %g", at.key,
                        statistic->at[axis], grid->origin[axis],
                        grid->origin[axis] + grid->size[axis]));
}

bool statistic_section_place_all(ModelBuilder *builder) {
    bool ok = true;
    for (size_t i = 0; ok && i < builder->statistics.count; i++) {
        Statistic *statistic = builder->statistics.at[i];
        if (!is_of_section(statistic)) continue;
        for (int axis = 0; ok && axis < builder->grid.axes; axis++)
            ok = read_plane(statistic, builder, axis);
        ok = ok && statistic_place(statistic, builder);
    }
    return ok;
}

static bool read_level(Gathering *gathering, const Section *section) {
    ModelBuilder *builder = gathering->builder;
    const bool is_percent = gathering->method == METHOD_PERCENTILE;
    Formula level;
    if (!formula_read(&level, &builder->language, section, "level")) return false;
    if (!is_percent && gathering->method != METHOD_ABOVE)
        return !level.given || diag_refuse(builder->diag, level.place,
                                           "level goes with method = percentile or above");
    if (!level.given)
        return diag_refuse(builder->diag, section->place, "[statistic.%s] needs 'level': %s",
                           section->name, is_percent ? "the percent, such as 98" : "the threshold");
    if (!formula_number(&level, &builder->language, &gathering->level)) return false;
    if (is_percent && gathering->level > 0 && gathering->level < 1)
        builder_warn(
            builder, level.place,
            "level is in percent, so this is near the lowest sample; for the fraction %g, write %g",
            gathering->level, 100 * gathering->level);
    return !is_percent || fabs(gathering->level - 50) <= 50 ||
           diag_refuse(builder->diag, level.place,
                       "a percentile's level goes from 0 to 100, not %g", gathering->level);
}

/* As a formula, 2023-06-01 would be 2016. */
static bool refuse_date(const Section *section, Diag *diag) {
    const IniEntry *from = section_find(section, "from");
    return !from || !strpbrk(from->value, "-/") ||
           !date_parse_fields(from->value, false, &(DateTime){0}) ||
           diag_refuse(diag, from->place,
                       "from is a time since the run's start, and not a date; for 30 days of "
                       "seconds, write 30 * 86400");
}

static bool read_times(Gathering *gathering, const Section *section) {
    ModelBuilder *builder = gathering->builder;
    Formula formula;
    double from = 0;
    if (!refuse_date(section, builder->diag) ||
        !formula_read(&formula, &builder->language, section, "from") ||
        !formula_number(&formula, &builder->language, &from))
        return false;
    const double start = floor(fmax(from, 0) / builder->dt * (1 + 1e-14));
    if (!periods_read(&gathering->samples, builder, section, "average", start, 1) ||
        !periods_read(&gathering->windows, builder, section, "window", start, INFINITY))
        return false;
    if (periods_outlast_run(gathering->samples, builder))
        builder_warn(builder, section->place, "the run ends before '%s' has a sample, so it is NaN",
                     section->name);
    return gathering->windows.length >= gathering->samples.length ||
           diag_refuse(builder->diag, section_find(section, "window")->place,
                       "window is shorter than average, so it would hold no sample");
}

static void read_labels(const Gathering *gathering, const Section *section) {
    static const char *const WORDS[] = {"mean of", "time integral of", "variance of", "minimum of",
                                        "maximum of"};
    ModelBuilder *builder = gathering->builder;
    CellArray *out = &gathering->statistic->cell_array;
    const StatisticMethod method = gathering->method;
    const IniEntry *units = section_find(section, "units"),
                   *long_name = section_find(section, "long_name");
    const char *of = section_find(section, "of")->value;
    const CellArray *sampled = cell_array_of(symbol_table_find(&builder->language.names, of));
    const bool keeps_units =
        method != METHOD_INTEGRAL && method != METHOD_VARIANCE && method != METHOD_ABOVE;
    out->units = units ? units->value : sampled && keeps_units ? sampled->units : NULL;
    out->long_name = long_name ? long_name->value
                     : method == METHOD_PERCENTILE
                         ? pool_format(builder->pool, "percentile %g of %s", gathering->level, of)
                     : method == METHOD_ABOVE
                         ? pool_format(builder->pool, "time with %s above %g", of, gathering->level)
                         : pool_format(builder->pool, "%s %s", WORDS[method], of);
}

static bool read_keys(Gathering *out, ModelBuilder *builder, Statistic *statistic) {
    const Section *section = &statistic->cell_array.section;
    int method = 0;
    *out = (Gathering){.statistic = statistic, builder};
    if (!formula_read(&out->of, &builder->language, section, "of") ||
        !section_choose(section, "method", &method, builder->diag))
        return false;
    out->method = (StatisticMethod)method;
    if (!read_level(out, section) || !read_times(out, section)) return false;
    read_labels(out, section);
    return plan_ok(&builder->plan);
}

/* Counting the samples. Each belongs to the window in which it ends. */

typedef struct {
    Node count, steps; /* uniform: the window's samples, and the steps that they cover */
} Tally;

static Tally tally_after(const Gathering *gathering, Node steps) {
    Graph *graph = gathering->builder->graph;
    const Periods samples = gathering->samples, windows = gathering->windows;
    Node window =
        periods_count_node(graph, windows, graph_subtract(graph, steps, graph_constant(graph, 1)));
    Node before = periods_count_node(graph, samples, periods_steps_node(graph, windows, window)),
         all = periods_count_node(graph, samples, steps);
    Node first = periods_steps_node(graph, samples, before);
    return (Tally){graph_subtract(graph, all, before),
                   graph_subtract(graph, periods_steps_node(graph, samples, all), first)};
}

static double count_samples(const void *data, double steps) {
    const Gathering *gathering = data;
    const double start =
        periods_steps(gathering->windows, periods_count(gathering->windows, steps - 1));
    return periods_count(gathering->samples, steps) - periods_count(gathering->samples, start);
}

static double most_samples(const Gathering *gathering, double steps) {
    return fmin(periods_count(gathering->samples, steps),
                ceil(ceil(gathering->windows.length) / gathering->samples.length));
}

/* The methods. Each adds a sample in a stage, and returns the result for the refresh. */

typedef struct {
    Stage *stage;
    Node value, weight, is_first;
    Tally tally; /* with this sample */
} Sample;

static const char *record_name(const Gathering *gathering, const char *part) {
    return pool_format(gathering->builder->pool, "statistic/%s/%s",
                       gathering->statistic->cell_array.name, part);
}

static RunningSum new_sum(const Gathering *gathering, const char *part) {
    return running_sum_new(&gathering->statistic->points, record_name(gathering, part));
}

static Node per_step(const Gathering *gathering, const RunningSum *sum) {
    return GRAPH(gathering->builder->graph, wide_divide, running_sum_read(sum),
                 tally_after(gathering, gathering->builder->plan.step).steps);
}

static Node plan_sum(const Gathering *gathering, Sample sample) {
    ModelBuilder *builder = gathering->builder;
    Graph *graph = builder->graph;
    const RunningSum sum = new_sum(gathering, "sum");
    Node term = sample.value;
    if (gathering->method == METHOD_ABOVE)
        term =
            graph_select(graph, GRAPH(graph, equal, term, term),
                         GRAPH(graph, less, builder_number(builder, gathering->level), term), term);
    running_sum_add(&sum, sample.stage, sample.is_first,
                    graph_multiply(graph, term, sample.weight));
    return gathering->method == METHOD_MEAN ? per_step(gathering, &sum)
                                            : GRAPH(graph, wide_multiply, running_sum_read(&sum),
                                                    builder_number(builder, builder->dt));
}

/* By Welford's update, which keeps its digits under a large mean. */
static Node plan_variance(const Gathering *gathering, Sample sample) {
    Graph *graph = gathering->builder->graph;
    const RunningSum mean = new_sum(gathering, "mean"), squares = new_sum(gathering, "squares");
    Node share = graph_select(graph, sample.is_first, graph_constant(graph, 1),
                              graph_divide(graph, sample.weight, sample.tally.steps));
    Node change = GRAPH(
        graph, wide_subtract, sample.value,
        graph_select(graph, sample.is_first, graph_constant(graph, 0), running_sum_read(&mean)));
    Node factor = graph_multiply(graph, sample.weight,
                                 graph_subtract(graph, graph_constant(graph, 1), share));
    running_sum_add(&mean, sample.stage, sample.is_first, GRAPH(graph, multiply, change, share));
    running_sum_add(&squares, sample.stage, sample.is_first,
                    GRAPH(graph, multiply, GRAPH(graph, multiply, change, factor), change));
    return per_step(gathering, &squares);
}

static Node plan_extreme(const Gathering *gathering, Sample sample) {
    Graph *graph = gathering->builder->graph;
    const PersistentArray *state =
        sample_points_state(&gathering->statistic->points, record_name(gathering, "extreme"), 1);
    if (!state) return 0;
    Node old = GRAPH(graph, read_own, state->array->now);
    Node extreme = graph_make(graph, gathering->method == METHOD_MIN ? &op_min : &op_max, 2,
                              (Node[]){old, sample.value});
    stage_store(&gathering->builder->plan, sample.stage, state->array->now,
                graph_select(graph, sample.is_first, sample.value, extreme));
    return old;
}

static Node plan_percentile(const Gathering *gathering, Sample sample, double planned_steps) {
    const ModelBuilder *builder = gathering->builder;
    const SampleCounts counts = {most_samples(gathering, round(builder->duration / builder->dt)),
                                 most_samples(gathering, planned_steps)};
    const Percentile *percentile =
        percentile_new(gathering->statistic, gathering->level, counts, count_samples, gathering);
    if (!percentile) return 0;
    percentile_plan_sample(percentile, sample.stage, sample.tally.count, sample.value);
    return percentile_result(percentile);
}

/* Before `from`, every sample is a first one, and so leaves no trace. The stage then needs no
   condition, which would keep it from being fused. */
static Sample plan_sample(const Gathering *gathering) {
    ModelBuilder *builder = gathering->builder;
    Plan *plan = &builder->plan;
    Graph *graph = builder->graph;
    const Statistic *statistic = gathering->statistic;
    const PeriodStep period = periods_this_step(builder, gathering->samples);
    const bool averages = gathering->samples.length > 1;
    Node one = builder_number(builder, 1);
    Sample sample = {
        plan_stage(plan, builder->step, statistic->cell_array.name, statistic->points.domain),
        sample_points_value(&statistic->points, &gathering->of), .weight = one};
    if (!statistics_refuse_read(builder, &gathering->of, sample.value)) return (Sample){0};
    sample_fusion_plan(builder, sample.stage);
    if (averages) {
        const RunningSum sum = new_sum(gathering, "period");
        running_sum_add(&sum, sample.stage, period.begins, sample.value);
        sample.weight = period.steps;
        sample.value = GRAPH(graph, wide_divide, running_sum_read(&sum), period.steps);
    }
    if (averages || gathering->method == METHOD_PERCENTILE)
        sample.stage = plan_stage(plan, plan_repeat(plan, builder->step, "", period.ends, NULL),
                                  statistic->cell_array.name, statistic->points.domain);
    if (sample.value && graph_node(graph, sample.value)->op &&
        graph_node(graph, sample.value)->op->result != OP_RESULT_real)
        sample.value = GRAPH(graph, add, sample.value, builder_number(builder, 0));
    sample.tally = tally_after(gathering, graph_add(graph, plan->step, one));
    sample.is_first = GRAPH(graph, at_most, sample.tally.count, one);
    return sample;
}

static bool plan_statistic(ModelBuilder *builder, Statistic *statistic, double planned_steps) {
    Plan *plan = &builder->plan;
    Gathering *gathering = POOL_NEW(builder->pool, Gathering, 1);
    if (!gathering || !read_keys(gathering, builder, statistic)) return false;
    const Sample sample = plan_sample(gathering);
    const StatisticMethod method = gathering->method;
    if (!plan_ok(plan)) return false;
    Node result = method == METHOD_VARIANCE     ? plan_variance(gathering, sample)
                  : method == METHOD_PERCENTILE ? plan_percentile(gathering, sample, planned_steps)
                  : method == METHOD_MIN || method == METHOD_MAX ? plan_extreme(gathering, sample)
                                                                 : plan_sum(gathering, sample);
    /* Machines differ in the sign of a NaN. */
    Node is_valid = graph_and(builder->graph,
                              GRAPH(builder->graph, less, builder_number(builder, 0),
                                    tally_after(gathering, plan->step).count),
                              GRAPH(builder->graph, equal, result, result));
    stage_store(
        plan,
        plan_stage(plan, statistic->refresh, statistic->cell_array.name, statistic->points.domain),
        statistic->cell_array.array->now,
        graph_select(builder->graph, is_valid, result, builder_number(builder, NAN)));
    sample_points_plan_merge(&statistic->points, statistic->refresh, statistic->cell_array.array);
    return plan_ok(plan);
}

bool statistic_section_plan_all(ModelBuilder *builder, double planned_steps) {
    bool ok = true;
    /* Those of the whole grid come first, where they can be fused. */
    for (int planes = 0; planes < 2; planes++)
        for (size_t i = 0; ok && i < builder->statistics.count; i++) {
            Statistic *statistic = builder->statistics.at[i];
            if (is_of_section(statistic) && (statistic->missing != 0) == planes)
                ok = plan_statistic(builder, statistic, planned_steps);
        }
    return ok;
}

bool statistic_section_needs_length(const ModelBuilder *builder) {
    for (size_t i = 0; i < builder->arrays.count; i++)
        if (builder->arrays.at[i]->convert) return true;
    return false;
}
