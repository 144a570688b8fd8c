/* byte_cache.h: keeps copies of results under 64-bit keys, up to a limit of memory. Several threads
   may find and add at once. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct ByteCache ByteCache;

typedef struct {
    const void *at;
    size_t bytes;
} CachePart;

/* NULL if out of memory. */
ByteCache *byte_cache_create(size_t max_bytes);
void byte_cache_free(ByteCache *cache); /* accepts NULL */

/* The parts that were added under this key, one after another and aligned for any type; or NULL.
   They stay valid until byte_cache_trim. */
const void *byte_cache_find(ByteCache *cache, uint64_t key);

/* Does nothing if the key is there already, or if the copy would pass the limit. */
void byte_cache_add(ByteCache *cache, uint64_t key, const CachePart *parts, size_t count);

/* If something has not fitted since the last trim, drops what was neither found nor added in that
   time. No other thread may use the cache meanwhile. Accepts NULL. */
void byte_cache_trim(ByteCache *cache);
