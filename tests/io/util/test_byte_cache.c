/* test_byte_cache.c: the cache keeps what fits, and makes room only from what has gone unused. */
#include "io/util/byte_cache.h"
#include "tests/support/test.h"

static const char KILOBYTE[1000] = "abc";

static void add(ByteCache *cache, uint64_t key) {
    byte_cache_add(cache, key, (CachePart[]){{&key, sizeof key}, {0}, {KILOBYTE, 1000}}, 3);
}

static int has(ByteCache *cache, uint64_t key) {
    const uint64_t *found = byte_cache_find(cache, key);
    if (found) assert_int_equal(*found, key);
    if (found) assert_memory_equal(found + 1, KILOBYTE, sizeof KILOBYTE);
    return found != NULL;
}

static void a_full_cache_drops_only_what_the_last_run_did_not_use(void **state) {
    ByteCache *cache = byte_cache_create(2500);
    add(cache, 1);
    add(cache, 1);
    add(cache, 2);
    byte_cache_trim(cache);
    byte_cache_trim(cache);
    assert_true(has(cache, 1));
    add(cache, 3);
    assert_false(has(cache, 3));
    byte_cache_trim(cache);
    assert_false(has(cache, 2));
    add(cache, 3);
    assert_true(has(cache, 1) && has(cache, 3));
    byte_cache_free(cache);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_cache_drops_only_what_the_last_run_did_not_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
