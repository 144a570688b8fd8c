/* map_slices.c: a small LRU cache of slices. Before each kernel, the host selects the two that
   bracket each time at which the kernel reads the map. */
#include "solvers/forcing/map_slices.h"

#include "io/input/timeline/time_lookup.h"
#include "solvers/compiler/math/arithmetic.h"
#include "solvers/forcing/run_calendar.h"
#include "solvers/runtime/engine/engine.h"

/* At order 1, a kernel reads a map at two times at most, those of the advection and
 * diffusion-reaction phases. At order 2, it may read a substep's start, middle and end. Each time
 * needs two slices. */
enum { MAX_CACHED = 6 };

/* One of the times in a step at which the map is read. */
typedef struct ReadTime {
    MapSlices *slices;
    Node time;
    Program time_program;    /* computes `time` */
    Node bracket[2], weight; /* variables: the slices' addresses, and the weight of the later one */
    struct ReadTime *next;
} ReadTime;

typedef struct {
    Array *array;
    size_t slice;
    int64_t used_at; /* 0 while the entry is empty */
} CachedSlice;

struct MapSlices {
    const ModelBuilder *builder;
    Gridded *file;
    int layer;
    ReadTime *read_times;
    CachedSlice cache[MAX_CACHED];
    int cache_size;
    int64_t uses;
};

static const CachedSlice *load_slice(MapSlices *slices, size_t slice, Engine *engine, Diag *diag) {
    CachedSlice *entry = slices->cache, *oldest = entry;
    for (; entry < slices->cache + slices->cache_size && !(entry->used_at && entry->slice == slice);
         entry++)
        if (entry->used_at < oldest->used_at) oldest = entry;
    if (entry == slices->cache + slices->cache_size) {
        entry = oldest;
        const void *values = gridded_read(slices->file, slice, slices->layer, diag);
        if (!values || !engine_write(engine, entry->array, values, diag)) return NULL;
    }
    *entry = (CachedSlice){entry->array, slice, ++slices->uses};
    return entry;
}

static TimeBracket find_bracket(const MapSlices *slices, double time) {
    const Timeline *timeline = gridded_timeline(slices->file);
    if (!timeline->is_yearly) return time_lookup(timeline, time);
    Calendar calendar = slices->builder->calendar;
    DateTime date = calendar_date(calendar, run_calendar_start(slices->builder) + time);
    return time_lookup(timeline, timeline_time_of_date(timeline, calendar, date));
}

static bool select_slices(void *data, Engine *engine, Diag *diag) {
    ReadTime *read_time = data;
    MapSlices *slices = read_time->slices;
    Graph *graph = slices->builder->graph;
    program_refresh(&read_time->time_program, graph);
    TimeBracket bracket = find_bracket(slices, graph_number(graph, read_time->time));
    graph_set(graph, read_time->weight, (Value){.number = bracket.weight});
    for (size_t k = 0; k < 2; k++) {
        const CachedSlice *entry = load_slice(slices, bracket.slice[k], engine, diag);
        if (!entry) return false;
        graph_set(graph, read_time->bracket[k], graph_node(graph, entry->array->now)->value);
    }
    return true;
}

static ReadTime *find_read_time(ModelBuilder *builder, MapSlices *slices, Node time) {
    ReadTime *read_time = slices->read_times;
    while (read_time && read_time->time != time) read_time = read_time->next;
    if (read_time || !(read_time = POOL_NEW(builder->pool, ReadTime, 1))) return read_time;
    *read_time = (ReadTime){slices, time, .next = slices->read_times};
    for (int k = 0; k < 2; k++)
        read_time->bracket[k] = graph_variable(builder->graph, VARIES_TIME, 0);
    read_time->weight = graph_variable(builder->graph, VARIES_TIME, 0);
    slices->read_times = read_time;
    plan_add_host_variable(&builder->plan,
                           (HostVariable){read_time->weight, select_slices, read_time});
    return plan_ok(&builder->plan) &&
                   program_build(&read_time->time_program, builder->graph, &time, 1)
               ? read_time
               : NULL;
}

Node map_slices_read(MapSlices *slices, Scope *scope, const Node offsets[3]) {
    ModelBuilder *builder = builder_of(scope);
    const ReadTime *read_time = find_read_time(builder, slices, scope->time);
    if (!read_time) return 0;
    Node before = point_read(scope, read_time->bracket[0], offsets),
         after = point_read(scope, read_time->bracket[1], offsets);
    return graph_lerp(builder->graph, before, after, read_time->weight);
}

bool map_slices_copy_at(MapSlices *slices, double time, double *values, Diag *diag) {
    const Plan *plan = &slices->builder->plan;
    const bool single = plan->precision == PRECISION_SINGLE;
    const TimeBracket bracket = find_bracket(slices, time);
    const void *cells = gridded_read(slices->file, bracket.slice[0], slices->layer, diag);
    for (int64_t i = 0; cells && i < plan->cells.count; i++)
        values[i] = single ? ((const float *)cells)[i] : ((const double *)cells)[i];
    if (cells) cells = gridded_read(slices->file, bracket.slice[1], slices->layer, diag);
    for (int64_t i = 0; cells && i < plan->cells.count; i++)
        values[i] =
            single ? lerp_f32((float)values[i], ((const float *)cells)[i], (float)bracket.weight)
                   : lerp_f64(values[i], ((const double *)cells)[i], bracket.weight);
    return cells != NULL;
}

MapSlices *map_slices_create(ModelBuilder *builder, Gridded *file, int layer) {
    MapSlices *slices = POOL_NEW(builder->pool, MapSlices, 1);
    if (slices) *slices = (MapSlices){builder, file, .layer = layer};
    return slices;
}

void map_slices_plan(MapSlices *slices, ModelBuilder *builder) {
    bool may_skip_slices = gridded_timeline(slices->file)->period > 0;
    for (size_t k = 1; k < gridded_slice_count(slices->file); k++)
        may_skip_slices |=
            gridded_slice_time(slices->file, k) - gridded_slice_time(slices->file, k - 1) <
            builder->dt;
    /* A step that crosses a slice needs the intervals on both sides of it. */
    slices->cache_size = !slices->read_times         ? 0
                         : !slices->read_times->next ? 2
                         : may_skip_slices           ? (builder->order == 2 ? MAX_CACHED : 4)
                                                     : 3;
    for (int k = 0; k < slices->cache_size; k++) {
        slices->cache[k].array = plan_cell_array(&builder->plan, VARIES_TIME);
        if (slices->cache[k].array) slices->cache[k].array->for_host = true;
    }
}

void map_slices_free(MapSlices *slices) {
    for (ReadTime *read_time = slices ? slices->read_times : NULL; read_time;
         read_time = read_time->next)
        program_free(&read_time->time_program);
}
