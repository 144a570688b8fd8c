/* chunk.c: a chunk has length 1 along the outer axes, splits one axis, and spans the inner axes. */
#include "io/output/format/chunk.h"

#include "io/util/minmax.h"

enum {
    UNCOMPRESSED_BYTES = 4 << 20,
    COMPRESSED_BYTES = 1 << 20 /* smaller, so that a modest frame keeps several threads busy */
};

static size_t divide_up(size_t a, size_t b) { return a / b + (a % b != 0); }

void chunk_choose(SchemaVariable *variable, size_t items_if_1d) {
    size_t max_items = (variable->compression ? COMPRESSED_BYTES : UNCOMPRESSED_BYTES) /
                       dataset_item_bytes(variable->info.type);
    for (int d = variable->info.rank - 1; d >= variable->grows; d--) {
        /* Split evenly, since a partial last chunk takes as much space as a full chunk. */
        size_t length = variable->info.shape[d], parts = divide_up(length, max_items);
        variable->chunk[d] = divide_up(length, parts);
        max_items = parts > 1 ? 1 : max_items / length;
    }
    if (variable->grows) variable->chunk[0] = variable->info.rank > 1 ? 1 : items_if_1d;
}

static int find_split_axis(const SchemaVariable *variable) {
    int axis = variable->info.rank - 1;
    while (axis > 0 && variable->chunk[axis] == variable->info.shape[axis]) axis--;
    return axis;
}

bool chunk_is_usable(const SchemaVariable *variable) {
    if (!variable->info.rank) return !variable->compression;
    int axis = find_split_axis(variable);
    size_t max_items = UNCOMPRESSED_BYTES / dataset_item_bytes(variable->info.type);
    for (int d = 0; d < variable->info.rank; d++) {
        size_t length = variable->chunk[d];
        if (length == 0 || length > max_items || (d < axis && length != 1)) return false;
        max_items /= length;
    }
    return !variable->compression || variable->chunk[0] == 1;
}

size_t chunk_bytes(const SchemaVariable *variable) {
    size_t bytes = dataset_item_bytes(variable->info.type);
    for (int d = 0; d < variable->info.rank; d++) bytes *= variable->chunk[d];
    return bytes;
}

bool chunk_next_segment(ChunkSegment *segment, const SchemaVariable *variable, size_t first,
                        size_t count) {
    size_t item_bytes = dataset_item_bytes(variable->info.type);
    segment->position += segment->bytes;
    if (segment->position >= count * schema_slice_bytes(variable)) return false;
    size_t items = segment->position / item_bytes, stride = item_bytes;
    segment->offset = 0;
    segment->bytes = item_bytes;
    for (int d = variable->info.rank - 1; d >= 0; d--) {
        size_t end = d ? variable->info.shape[d] : first + count;
        size_t start = d ? items % end : first + items, inside = start % variable->chunk[d];
        size_t rest = variable->chunk[d] - inside;
        segment->start[d] = start;
        segment->extent[d] = MIN_OF(rest, end - start);
        segment->offset += inside * stride;
        segment->bytes *= segment->extent[d];
        stride *= variable->chunk[d];
        items /= end;
    }
    return true;
}
