/* test_dataset_random.c: random writes, truncations and reopenings match a reference in memory. */
#include "tests/io/output/datasets.h"

enum { GROWING = 2, DIMENSIONS = GROWING + 3, MAX_VARIABLES = 6, STEPS = 14, SEEDS = 16 };

static const char *const DIMENSION_NAMES[] = {"time", "row", "z", "y", "x"};
static const size_t ITEM_BYTES[] = {1, 1, 8, 4, 8};

typedef struct {
    char name[8];
    DatasetType type;
    int rank, dimensions[DATASET_MAX_RANK];
    size_t slice_bytes;
    unsigned char *bytes;
} ReferenceArray;

typedef struct {
    uint64_t seed;
    const char *path;
    Dataset *dataset;
    size_t lengths[DIMENSIONS];
    int count;
    ReferenceArray arrays[MAX_VARIABLES];
    char note[2000];
} ReferenceDataset;

static int random_below(ReferenceDataset *reference, int limit) {
    return test_below(&reference->seed, limit);
}

static void randomise_array(ReferenceDataset *reference, ReferenceArray *array, int index) {
    snprintf(array->name, sizeof array->name, "v%d", 9 - index); /* reverse alphabetical */
    array->type = (DatasetType)random_below(reference, DATASET_DOUBLE + 1);
    array->slice_bytes = ITEM_BYTES[array->type];
    int first = random_below(reference, GROWING + 1);
    array->dimensions[array->rank++] = first;
    for (int d = GROWING + (first == GROWING); first != 1 && d < DIMENSIONS; d++) {
        if (random_below(reference, 4) == 0) continue;
        array->dimensions[array->rank++] = d;
        array->slice_bytes *= reference->lengths[d];
    }
}

static void randomise(ReferenceDataset *reference) {
    for (int d = GROWING; d < DIMENSIONS; d++)
        reference->lengths[d] = 1 + (size_t)random_below(reference, 7);
    reference->count = 2 + random_below(reference, MAX_VARIABLES - 1);
    for (int i = 0; i < reference->count; i++) randomise_array(reference, &reference->arrays[i], i);
    if (random_below(reference, 2))
        reference->arrays[random_below(reference, reference->count)] =
            (ReferenceArray){.name = "time", .type = DATASET_DOUBLE, .rank = 1, .slice_bytes = 8};
}

static void begin(ReferenceDataset *reference, DatasetOpenMode mode) {
    DatasetOptions options = {mode, random_below(reference, 2) ? 0 : 1 + random_below(reference, 9),
                              random_below(reference, 3)};
    reference->dataset = open_dataset(reference->path, options);
    for (int d = 0; d < DIMENSIONS; d++)
        assert_int_equal(
            dataset_add_dimension(reference->dataset, DIMENSION_NAMES[d],
                                  d < GROWING ? DATASET_UNLIMITED : reference->lengths[d]),
            d);
    for (int i = 0; i < reference->count; i++) {
        const ReferenceArray *array = &reference->arrays[i];
        assert_int_equal(dataset_add_variable(reference->dataset, array->name, array->type,
                                              array->rank, array->dimensions),
                         i);
    }
}

/* Writes each variable along the dimension in two parts. */
static void write_along(ReferenceDataset *reference, int dimension, size_t first, size_t count) {
    reference->lengths[dimension] = first + count;
    for (int i = 0; i < reference->count; i++) {
        ReferenceArray *array = &reference->arrays[i];
        if (array->dimensions[0] != dimension) continue;
        size_t size = array->slice_bytes, part = (size_t)random_below(reference, (int)count + 1);
        unsigned char *bytes = realloc(array->bytes, (first + count) * size + 1);
        assert_non_null(bytes);
        array->bytes = bytes;
        unsigned mask = (1U << random_below(reference, 9)) - 1; /* so that compressed sizes vary */
        for (size_t k = first * size; k < (first + count) * size; k++)
            bytes[k] = (unsigned char)(test_random(&reference->seed) & mask);
        dataset_write(reference->dataset, i, first, part, bytes + first * size);
        dataset_write(reference->dataset, i, first + part, count - part,
                      bytes + (first + part) * size);
    }
}

static void compare(ReferenceDataset *reference) {
    DatasetReader *reader = open_reader_of(reference->path);
    const char *note = dataset_reader_text(reader, NULL, "note");
    assert_string_equal(note ? note : "absent", *reference->note ? reference->note : "absent");
    assert_null(dataset_reader_variable(reader, (size_t)reference->count));
    for (int i = 0; i < reference->count; i++) {
        const ReferenceArray *array = &reference->arrays[i];
        const DatasetVariable *variable = dataset_reader_variable(reader, (size_t)i);
        assert_string_equal(variable->name, array->name);
        assert_int_equal(variable->type, array->type);
        assert_int_equal(variable->rank, array->rank);
        for (int d = 0; d < array->rank; d++) {
            assert_string_equal(variable->dimensions[d], DIMENSION_NAMES[array->dimensions[d]]);
            assert_int_equal(variable->shape[d], reference->lengths[array->dimensions[d]]);
        }
        size_t length = variable->shape[0], size = array->slice_bytes;
        size_t first =
            random_below(reference, 2) ? 0 : (size_t)random_below(reference, (int)length + 1);
        if (length)
            assert_slices(reader, array->name, first, length - first, array->bytes + first * size,
                          (length - first) * size);
    }
    dataset_reader_close(reader);
}

static void change_note(ReferenceDataset *reference) {
    size_t length =
        random_below(reference, 4) ? (size_t)random_below(reference, sizeof reference->note) : 0;
    memset(reference->note, 'a' + random_below(reference, 26), length);
    reference->note[length] = 0;
    if (length) dataset_set_text(reference->dataset, DATASET_GLOBAL, "note", reference->note);
    else dataset_unset(reference->dataset, DATASET_GLOBAL, "note");
}

static void take_step(ReferenceDataset *reference) {
    int dimension = random_below(reference, GROWING);
    size_t *length = &reference->lengths[dimension];
    int max_count = random_below(reference, 4) ? 4
                    : dimension                ? 200000
                                               : 80; /* exceeds a chunk or a node */
    switch (random_below(reference, 8)) {
    case 0:
    case 1:
        *length = (size_t)random_below(reference, (int)*length + 1);
        dataset_truncate(reference->dataset, dimension, *length);
        break;
    case 2: change_note(reference); break;
    case 3:
        flush_dataset(reference->dataset);
        compare(reference);
        break;
    case 4:
        close_dataset(reference->dataset);
        begin(reference, DATASET_CONTINUE);
        break;
    default: write_along(reference, dimension, *length, (size_t)random_below(reference, max_count));
    }
}

static void the_file_matches_the_reference(void **state) {
    const char *more = getenv("WAFT_TEST_SEEDS");
    for (uint64_t seed = 0; seed < (more ? strtoull(more, NULL, 10) : SEEDS); seed++)
        FOR_EACH_PATH(path) {
            ReferenceDataset reference = {
                .seed = seed * 3 + (uint64_t)strlen(path) + (uint64_t)path[2], .path = path};
            randomise(&reference);
            begin(&reference, DATASET_REPLACE);
            write_along(&reference, GROWING, 0, reference.lengths[GROWING]);
            for (int step = 0; step < STEPS; step++) take_step(&reference);
            close_dataset(reference.dataset);
            compare(&reference);
            for (int i = 0; i < reference.count; i++) free(reference.arrays[i].bytes);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(the_file_matches_the_reference)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
