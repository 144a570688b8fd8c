/* percentile.c: finds how many samples to keep, and fits those of a checkpoint to a run of another
   length. kernels/percentile.h has the heaps. */
#include "solvers/statistics/percentile.h"

#include "solvers/statistics/ops.h"

#include <math.h>

/* A small statistic keeps this many samples in any case, so that a short run can be made longer. */
static const double SPARE_SAMPLES = 64, SPARE_BYTES = 1 << 24;

struct Percentile {
    const Statistic *statistic;
    double
        fraction; /* a little less than it was given, so that 0.07 * 100 is not rounded up to 8 */
    double needed, capacity;
    Node depth; /* a variable: down to this rank, no sample has been dropped */
    SampleCounter *counter;
    const void *counter_data;
    const Array *entries;
};

static bool keeps_lowest(const Percentile *percentile) { return percentile->fraction < 0.4999; }

/* From the end that is kept. */
static double rank_of(const Percentile *percentile, double count) {
    const double from_below = fmax(ceil(percentile->fraction * count), 1);
    return !count ? 0 : keeps_lowest(percentile) ? from_below : count + 1 - from_below;
}

static Node rank_node(const Percentile *percentile, Node count) {
    Graph *graph = percentile->statistic->points.builder->graph;
    Node one = graph_constant(graph, 1);
    Node rank =
        GRAPH(graph, max, GRAPH(graph, ceil, graph_scale(graph, count, percentile->fraction)), one);
    if (!keeps_lowest(percentile)) rank = graph_subtract(graph, graph_add(graph, count, one), rank);
    return GRAPH(graph, min, rank, count);
}

static double entry_at(const Plan *plan, const void *entries, size_t index) {
    return plan->precision == PRECISION_SINGLE ? ((const float *)entries)[index]
                                               : ((const double *)entries)[index];
}

/* Adds one point's stored samples afresh. Those that were dropped count as the least. */
static void convert_point(const Percentile *percentile, const void *stored, size_t length,
                          size_t count, int64_t point, void *values) {
    const Plan *plan = &percentile->statistic->points.builder->plan;
    const size_t rank = (size_t)rank_of(percentile, (double)count),
                 kept = count < length ? count : length;
    const size_t added = (size_t)fmax((double)kept, fmin((double)count, percentile->capacity));
    for (size_t i = 0; i < added; i++) {
        const size_t entry = (size_t)point * length + (i < rank ? i : length - 1 - (i - rank));
        const Value arguments[] = {
            {.pointer = values},
            {.number = percentile->capacity},
            {.number = (double)i},
            {.number = (double)(i < rank ? i : rank)},
            {.number = (double)(i < rank ? i + 1 : rank)},
            {.number = i < kept ? entry_at(plan, stored, entry) : -INFINITY}};
        op_percentile_add.run[plan->precision](&(Item){.index = point}, arguments,
                                               (const int[]){0, 1, 2, 3, 4, 5});
    }
}

static bool convert(void *data, const void *stored, size_t length, int64_t step, void *values,
                    Diag *diag) {
    const Percentile *percentile = data;
    const Statistic *statistic = percentile->statistic;
    ModelBuilder *builder = statistic->points.builder;
    const double count = percentile->counter(percentile->counter_data, (double)step),
                 depth = fmin(graph_number(builder->graph, percentile->depth), (double)length);
    if (count > depth && percentile->needed > depth)
        return diag_refuse(
            diag, statistic->cell_array.section.place,
            "the run cannot be made this long: '%s' has kept %.0f samples at each point, and "
            "would need %.0f; write the full length in the scenario, and stop early with "
            "--steps or --max-wall",
            statistic->cell_array.name, depth, percentile->needed);
    graph_set(builder->graph, percentile->depth,
              (Value){.number = count > depth ? fmin(depth, percentile->capacity)
                                              : percentile->capacity});
    const int64_t points = statistic_point_count(statistic);
    for (int64_t point = 0; point < points; point++)
        convert_point(percentile, stored, length, (size_t)count, point, values);
    return true;
}

Percentile *percentile_new(Statistic *statistic, double percent, SampleCounts counts,
                           SampleCounter *counter, const void *data) {
    ModelBuilder *builder = statistic->points.builder;
    const char *name = statistic->cell_array.name;
    Percentile *percentile = POOL_NEW(builder->pool, Percentile, 1);
    if (!percentile) return NULL;
    *percentile = (Percentile){statistic, percent / 100 * (1 - 1e-14), .counter = counter, data};
    const int64_t points = statistic_point_count(statistic);
    const double spare =
        floor(SPARE_BYTES / (double)points / (double)plan_real_bytes(&builder->plan));
    percentile->needed = fmax(rank_of(percentile, counts.in_run), 1);
    percentile->capacity = fmax(fmax(percentile->needed, rank_of(percentile, counts.planned)),
                                fmin(spare, SPARE_SAMPLES));
    if (percentile->capacity * (double)points > 0x1p50) {
        diag_refuse(
            builder->diag, statistic->cell_array.section.place,
            "'%s' would keep %.3g samples at each point; give it `average`, `window` or a plane",
            name, percentile->capacity);
        return NULL;
    }
    percentile->depth = graph_variable(builder->graph, VARIES_TIME, percentile->capacity);
    builder_add_variable(builder, pool_format(builder->pool, "statistic/%s/depth", name),
                         percentile->depth);
    PersistentArray *state = sample_points_state(
        &statistic->points, pool_format(builder->pool, "statistic/%s/samples", name),
        (int64_t)percentile->capacity);
    if (!state) return NULL;
    state->convert = convert;
    state->data = percentile;
    percentile->entries = statistic->samples = state->array;
    return percentile;
}

static Node oriented(const Percentile *percentile, Node value) {
    return keeps_lowest(percentile)
               ? GRAPH(percentile->statistic->points.builder->graph, negate, value)
               : value;
}

void percentile_plan_sample(const Percentile *percentile, Stage *stage, Node count, Node sample) {
    ModelBuilder *builder = percentile->statistic->points.builder;
    Node before = graph_subtract(builder->graph, count, builder_number(builder, 1));
    Node rank = rank_node(percentile, before), next_rank = rank_node(percentile, count);
    stage_add(&builder->plan, stage,
              GRAPH(builder->graph, percentile_add, percentile->entries->now,
                    builder_number(builder, percentile->capacity), before, rank, next_rank,
                    oriented(percentile, sample)));
}

Node percentile_result(const Percentile *percentile) {
    ModelBuilder *builder = percentile->statistic->points.builder;
    return oriented(percentile, GRAPH(builder->graph, percentile_result, percentile->entries->now,
                                      builder_number(builder, percentile->capacity)));
}
