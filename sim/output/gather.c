/* gather.c: copies cells in contiguous runs, and merges agents by id with a k-way heap merge. */
#include "sim/output/gather.h"

#include "io/util/minmax.h"
#include "solvers/runtime/memory/arena.h"

#include <stdlib.h>
#include <string.h>

enum { BAND_BYTES = 1 << 21, BATCH_AGENTS = 1 << 12 };

/* Reserves the payload for the sink's current band. Returns where its values go. */
static char *reserve_band(Sink *sink, Diag *diag) {
    Band *band = &sink->band;
    size_t bytes = band->count * band->item_bytes,
           name_bytes = band->name ? strlen(band->name) + 1 : 0;
    Band *header = writer_reserve(sink->writer, sizeof *band + bytes + name_bytes, diag);
    if (!header) return NULL;
    *header = *band;
    if (band->name) header->name = memcpy((char *)(header + 1) + bytes, band->name, name_bytes);
    return (char *)(header + 1);
}

static bool post_band(const Sink *sink, Diag *diag) {
    return writer_post(sink->writer, sink->function, sink->data, diag);
}

static size_t band_items(const Band *band) {
    return MAX_OF(BAND_BYTES / MAX_OF(band->item_bytes, sizeof(double)), 1);
}

/* Advances to the next band, starting from a zeroed one. False after the last; the first may be
   empty. */
static bool next_band(Band *band, bool *started) {
    band->first += band->count;
    band->count = MIN_OF(band_items(band), band->total - band->first);
    bool is_first = !*started;
    *started = true;
    return is_first || band->count;
}

/* Cells */

/* The cells of one band that a rank owns. `first` and `end` count among that rank's owned cells. */
typedef struct {
    CellRuns runs;
    int64_t first, end;
    int64_t item_bytes;
} BandShare;

static BandShare share_of(const Plan *plan, int rank, const Band *band) {
    CellRuns runs = decomposition_runs(&plan->decomposition, &plan->shape, rank);
    if (!plan->decomposition.ranks)
        runs = (CellRuns){1, plan->cells.count, 0, plan->cells.count, 0, 0};
    return (BandShare){runs, cell_runs_count_before(&runs, (int64_t)band->first),
                       cell_runs_count_before(&runs, (int64_t)(band->first + band->count)),
                       (int64_t)band->item_bytes};
}

static size_t share_bytes(const BandShare *share) {
    return (size_t)((share->end - share->first) * share->item_bytes);
}

/* How many cells, from `cell` on, are contiguous in memory. */
static int64_t contiguous_cells(const BandShare *share, int64_t cell) {
    int64_t in_run = share->runs.cells - cell % share->runs.cells;
    return in_run < share->end - cell ? in_run : share->end - cell;
}

static int64_t local_index(const CellRuns *runs, int64_t cell) {
    return runs->local_first + cell / runs->cells * runs->local_stride + cell % runs->cells;
}

static int64_t global_index(const CellRuns *runs, int64_t cell) {
    return runs->global_first + cell / runs->cells * runs->global_stride + cell % runs->cells;
}

static void pack(const BandShare *share, const char *local, char *message) {
    for (int64_t cell = share->first, count; cell < share->end; cell += count) {
        count = contiguous_cells(share, cell);
        memcpy(message + (cell - share->first) * share->item_bytes,
               local + local_index(&share->runs, cell) * share->item_bytes,
               (size_t)(count * share->item_bytes));
    }
}

static void unpack(const BandShare *share, const char *message, const Band *band, char *values) {
    for (int64_t cell = share->first, count; cell < share->end; cell += count) {
        count = contiguous_cells(share, cell);
        memcpy(values +
                   (global_index(&share->runs, cell) - (int64_t)band->first) * share->item_bytes,
               message + (cell - share->first) * share->item_bytes,
               (size_t)(count * share->item_bytes));
    }
}

/* On the first rank. On entry, `message` holds that rank's own share. */
static bool receive_cells(const Plan *plan, Sink *sink, char *message, Diag *diag) {
    Ranks *ranks = plan->decomposition.ranks;
    char *values = reserve_band(sink, diag);
    for (int rank = 0; values && rank < ranks_count(ranks); rank++) {
        BandShare share = share_of(plan, rank, &sink->band);
        if (rank && share_bytes(&share) &&
            !ranks_receive(ranks, rank, message, share_bytes(&share), diag))
            return false;
        unpack(&share, message, &sink->band, values);
    }
    return values && post_band(sink, diag);
}

bool gather_cells(Simulation *simulation, const Array *array, Sink sink, Diag *diag) {
    const Plan *plan = &simulation->model->builder.plan;
    Ranks *ranks = plan->decomposition.ranks;
    sink.band.total = (size_t)shape_global_cells(&plan->shape);
    const char *local = engine_view(simulation->engine, array, diag);
    char *message = malloc(MIN_OF(band_items(&sink.band), sink.band.total) * array->item_bytes);
    bool ok = local && (message || diag_no_memory(diag));
    for (bool started = false; ok && next_band(&sink.band, &started);) {
        BandShare own = share_of(plan, ranks_this_rank(ranks), &sink.band);
        pack(&own, local, message);
        if (ranks_this_rank(ranks) == 0) ok = receive_cells(plan, &sink, message, diag);
        else if (share_bytes(&own)) ok = ranks_send(ranks, 0, message, share_bytes(&own), diag);
    }
    free(message);
    return ok;
}

bool scatter_cells(Simulation *simulation, const Array *array, const void *values, Diag *diag) {
    const Plan *plan = &simulation->model->builder.plan;
    CellRuns runs = decomposition_runs(&plan->decomposition, &plan->shape,
                                       ranks_this_rank(plan->decomposition.ranks));
    size_t item = array->item_bytes;
    char *local = calloc(1, array_bytes(array));
    if (!local) return diag_no_memory(diag);
    for (int64_t cell = 0; cell < runs.count * runs.cells; cell += runs.cells)
        memcpy(local + (size_t)local_index(&runs, cell) * item,
               (const char *)values + (size_t)global_index(&runs, cell) * item,
               (size_t)runs.cells * item);
    bool ok = engine_write(simulation->engine, array, local, diag);
    free(local);
    return ok;
}

/* Agents */

typedef struct {
    int64_t id;
    char value[sizeof(double)];
} GatheredValue;

/* One rank's agents in the order of their ids, buffered a batch at a time. */
typedef struct {
    int rank;
    size_t consumed, total;
    GatheredValue batch[BATCH_AGENTS];
} AgentStream;

typedef struct {
    Ranks *ranks;
    const HostCopy *host_copy;
    const char *values;
    size_t item_bytes;
    AgentStream **heap; /* a min-heap, by next id, of the streams that have agents left */
    size_t count;
} AgentMerger;

static size_t batch_bytes(const AgentStream *stream) {
    return MIN_OF(BATCH_AGENTS, stream->total - stream->consumed) * sizeof(GatheredValue);
}

static bool fill_batch(const AgentMerger *merger, AgentStream *stream, Diag *diag) {
    if (stream->rank != merger->ranks->rank)
        return ranks_receive(merger->ranks, stream->rank, stream->batch, batch_bytes(stream), diag);
    for (size_t i = 0, agent = stream->consumed; i < BATCH_AGENTS && agent < stream->total;
         i++, agent++) {
        stream->batch[i] = (GatheredValue){.id = merger->host_copy->entries[agent].id};
        memcpy(stream->batch[i].value, merger->values + agent * merger->item_bytes,
               merger->item_bytes);
    }
    return true;
}

static const GatheredValue *head_of(const AgentStream *stream) {
    return &stream->batch[stream->consumed % BATCH_AGENTS];
}

static void sift_down(const AgentMerger *merger, size_t index) {
    for (size_t child; (child = 2 * index + 1) < merger->count; index = child) {
        child += child + 1 < merger->count &&
                 head_of(merger->heap[child + 1])->id < head_of(merger->heap[child])->id;
        AgentStream *parent = merger->heap[index];
        if (head_of(parent)->id <= head_of(merger->heap[child])->id) return;
        merger->heap[index] = merger->heap[child];
        merger->heap[child] = parent;
    }
}

static bool pop_lowest(AgentMerger *merger, char *value, Diag *diag) {
    AgentStream *stream = merger->heap[0];
    memcpy(value, head_of(stream)->value, merger->item_bytes);
    if (++stream->consumed == stream->total) merger->heap[0] = merger->heap[--merger->count];
    else if (stream->consumed % BATCH_AGENTS == 0 && !fill_batch(merger, stream, diag))
        return false;
    sift_down(merger, 0);
    return true;
}

static bool receive_agents(AgentMerger *merger, AgentStream *streams, Sink *sink, Diag *diag) {
    for (int rank = 0; rank < merger->ranks->count; rank++) {
        AgentStream *stream = &streams[rank];
        stream->rank = rank;
        stream->total = merger->host_copy->count;
        if (rank && !ranks_receive(merger->ranks, rank, &stream->total, sizeof stream->total, diag))
            return false;
        if (stream->total && !fill_batch(merger, merger->heap[merger->count++] = stream, diag))
            return false;
        sink->band.total += stream->total;
    }
    for (size_t index = merger->count; index-- > 0;) sift_down(merger, index);
    for (bool started = false; next_band(&sink->band, &started);) {
        char *values = reserve_band(sink, diag);
        for (size_t i = 0; values && merger->count && i < sink->band.count; i++)
            if (!pop_lowest(merger, values + i * merger->item_bytes, diag)) return false;
        if (!values || !post_band(sink, diag)) return false;
    }
    return true;
}

static bool send_agents(const AgentMerger *merger, AgentStream *stream, Diag *diag) {
    stream->rank = merger->ranks->rank;
    stream->total = merger->host_copy->count;
    bool ok = ranks_send(merger->ranks, 0, &stream->total, sizeof stream->total, diag);
    for (; ok && stream->consumed < stream->total; stream->consumed += BATCH_AGENTS)
        ok = fill_batch(merger, stream, diag) &&
             ranks_send(merger->ranks, 0, stream->batch, batch_bytes(stream), diag);
    return ok;
}

bool gather_agents(Ranks *ranks, const HostCopy *host_copy, const void *values, Sink sink,
                   Diag *diag) {
    size_t count = ranks->rank ? 1 : (size_t)ranks->count;
    AgentStream *streams = calloc(count, sizeof *streams);
    AgentMerger merger = {ranks, host_copy, values, sink.band.item_bytes,
                          .heap = calloc(count, sizeof(AgentStream *))};
    bool ok = ((streams && merger.heap) || diag_no_memory(diag)) &&
              (ranks->rank ? send_agents(&merger, streams, diag)
                           : receive_agents(&merger, streams, &sink, diag));
    free(streams);
    free(merger.heap);
    return ok;
}
