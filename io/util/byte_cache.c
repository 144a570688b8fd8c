/* byte_cache.c: a full cache keeps what it has. Runs read their inputs in the same order, so
   evicting the least recently used entry would drop each just before it is needed again. */
#include "io/util/byte_cache.h"

#include "io/util/list.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t key;
    size_t bytes; /* with this header */
    bool is_used;
    max_align_t contents[];
} ByteEntry;

struct ByteCache {
    pthread_mutex_t mutex;
    LIST(ByteEntry *) entries;
    void *tree; /* the same entries, for tsearch */
    size_t bytes_left;
    bool has_overflowed;
};

static int compare_keys(const void *left, const void *right) {
    uint64_t a = ((const ByteEntry *)left)->key, b = ((const ByteEntry *)right)->key;
    return (a > b) - (a < b);
}

ByteCache *byte_cache_create(size_t max_bytes) {
    ByteCache *cache = malloc(sizeof *cache);
    if (cache) *cache = (ByteCache){PTHREAD_MUTEX_INITIALIZER, .bytes_left = max_bytes};
    return cache;
}

void byte_cache_free(ByteCache *cache) {
    if (!cache) return;
    tdestroy(cache->tree, free);
    free(cache->entries.at);
    free(cache);
}

static ByteEntry *find(const ByteCache *cache, uint64_t key) {
    ByteEntry *const *found = tfind(&(ByteEntry){.key = key}, &cache->tree, compare_keys);
    return found ? *found : NULL;
}

const void *byte_cache_find(ByteCache *cache, uint64_t key) {
    pthread_mutex_lock(&cache->mutex);
    ByteEntry *entry = find(cache, key);
    if (entry) entry->is_used = true;
    pthread_mutex_unlock(&cache->mutex);
    return entry ? entry->contents : NULL;
}

static void insert(ByteCache *cache, uint64_t key, size_t bytes, const CachePart *parts,
                   size_t count) {
    ByteEntry *entry = malloc(bytes);
    if (!entry) return;
    *entry = (ByteEntry){key, bytes, .is_used = true};
    char *to = (char *)entry->contents;
    for (size_t i = 0; i < count; i++)
        if (parts[i].bytes) to = mempcpy(to, parts[i].at, parts[i].bytes);
    bool is_listed = LIST_PUSH(cache->entries, entry);
    if (is_listed && tsearch(entry, &cache->tree, compare_keys)) {
        cache->bytes_left -= bytes;
        return;
    }
    cache->entries.count -= is_listed;
    free(entry);
}

void byte_cache_add(ByteCache *cache, uint64_t key, const CachePart *parts, size_t count) {
    size_t bytes = sizeof(ByteEntry);
    for (size_t i = 0; i < count; i++) bytes += parts[i].bytes;
    pthread_mutex_lock(&cache->mutex);
    if (bytes > cache->bytes_left) cache->has_overflowed = true;
    else if (!find(cache, key)) insert(cache, key, bytes, parts, count);
    pthread_mutex_unlock(&cache->mutex);
}

void byte_cache_trim(ByteCache *cache) {
    if (!cache) return;
    size_t kept = 0;
    for (size_t i = 0; i < cache->entries.count; i++) {
        ByteEntry *entry = cache->entries.at[i];
        if (entry->is_used || !cache->has_overflowed) {
            entry->is_used = false;
            cache->entries.at[kept++] = entry;
            continue;
        }
        tdelete(entry, &cache->tree, compare_keys);
        cache->bytes_left += entry->bytes;
        free(entry);
    }
    cache->entries.count = kept;
    cache->has_overflowed = false;
}
