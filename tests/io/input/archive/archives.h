/* archives.h: writes small binary files, and checks the arrays that an archive presents. */
#pragma once

#include "io/geo/module.h"
#include "io/input/archive/archive_open.h"
#include "tests/support/scratch.h"

#include <limits.h>

#define NUMBERS(...) ((const double[]){__VA_ARGS__})
#define REQUEST(...) ((ArchiveRequest){__VA_ARGS__})

#define UTM_32_PRJ                                                                                 \
    "PROJCS[\"WGS_1984_UTM_Zone_32N\",GEOGCS[\"GCS_WGS_1984\",DATUM[\"D_WGS_1984\","               \
    "SPHEROID[\"WGS_1984\",6378137.0,298.257223563]],PRIMEM[\"Greenwich\",0.0],"                   \
    "UNIT[\"Degree\",0.0174532925199433]],PROJECTION[\"Transverse_Mercator\"],"                    \
    "PARAMETER[\"False_Easting\",500000.0],PARAMETER[\"False_Northing\",0.0],"                     \
    "PARAMETER[\"Central_Meridian\",9.0],PARAMETER[\"Scale_Factor\",0.9996],"                      \
    "PARAMETER[\"Latitude_Of_Origin\",0.0],UNIT[\"Meter\",1.0]]"

static inline void need_module(void) {
    if (!geo_module_table("waft_geo_tiff", "", &(Diag){0})) skip_for_missing_tool("libwaft-geo.so");
}

/* Writing */

typedef struct {
    uint8_t at[1 << 20];
    size_t size;
    bool is_big_endian;
} Buffer;

static inline void put_at(Buffer *buffer, size_t at, size_t count, uint64_t number) {
    for (size_t i = 0; i < count; i++, number >>= 8)
        buffer->at[at + (buffer->is_big_endian ? count - 1 - i : i)] = (uint8_t)number;
}

static inline void put(Buffer *buffer, size_t count, uint64_t number) {
    put_at(buffer, buffer->size, count, number);
    buffer->size += count;
}

static inline void put_bytes(Buffer *buffer, const void *bytes, size_t count) {
    memcpy(buffer->at + buffer->size, bytes, count);
    buffer->size += count;
}

static inline void put_double(Buffer *buffer, double number) {
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    put(buffer, 8, bits);
}

/* Empties the buffer. */
static inline void save(Buffer *buffer, const char *path) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fwrite(buffer->at, 1, buffer->size, file);
    assert_int_equal(fclose(file), 0);
    buffer->size = 0;
}

/* Reading */

static inline bool try_open(Archive *out, const char *name, ArchiveRequest request, Diag *diag) {
    char path[PATH_MAX];
    assert_non_null(realpath(name, path));
    return archive_open(out, path, name, NOWHERE, &request, diag);
}

static inline Archive open_archive(const char *name, ArchiveRequest request) {
    Archive archive;
    Diag diag;
    assert_ok(try_open(&archive, name, request, &diag), diag);
    return archive;
}

static inline size_t size_of(const ArchiveArray *array) {
    size_t size = 1;
    for (int d = 0; d < array->rank; d++) size *= array->shape[d];
    return size;
}

/* NULL on failure. The caller frees the values. */
static inline double *read_whole(Archive *archive, const ArchiveArray *array, Diag *diag) {
    double *values = calloc(size_of(array), sizeof *values);
    if (archive_read(archive, array, (size_t[ARRAY_MAX_RANK]){0}, array->shape, values, diag))
        return values;
    free(values);
    return NULL;
}

/* NULL stands for the first array, which is the data. */
static inline const ArchiveArray *array_named(const Archive *archive, const char *name) {
    const ArchiveArray *array = name ? archive_find(archive, name) : archive->arrays.at;
    assert_non_null(array);
    return array;
}

static inline void check_array(Archive *archive, const char *name, double tolerance,
                               const double *want, size_t count) {
    Diag diag;
    const ArchiveArray *array = array_named(archive, name);
    assert_int_equal(size_of(array), count);
    double *values = read_whole(archive, array, &diag);
    assert_ok(values, diag);
    for (size_t i = 0; values && i < count; i++)
        if (!isnan(want[i]) || !isnan(values[i])) assert_near(values[i], want[i], tolerance);
    free(values);
}

#define assert_array(archive, name, tolerance, ...)                                                \
    check_array(archive, name, tolerance, NUMBERS(__VA_ARGS__), COUNT_OF(NUMBERS(__VA_ARGS__)))

#define assert_data(name, request, tolerance, ...)                                                 \
    do {                                                                                           \
        Archive archive_ = open_archive(name, request);                                            \
        assert_array(&archive_, NULL, tolerance, __VA_ARGS__);                                     \
        archive_close(&archive_);                                                                  \
    } while (0)

#define assert_attribute(archive, name, attribute, part)                                           \
    assert_contains(archive_attribute_text(array_named(archive, name), attribute), part)

/* Random hyperslabs of the data hold the same bits as the whole. */
static inline void check_hyperslabs(Archive *archive, uint64_t seed) {
    Diag diag;
    const ArchiveArray *array = archive->arrays.at;
    double *whole = read_whole(archive, array, &diag), *part = calloc(size_of(array), sizeof *part);
    assert_ok(whole, diag);
    for (int trial = 0; whole && trial < 20; trial++) {
        size_t start[ARRAY_MAX_RANK] = {0}, count[ARRAY_MAX_RANK] = {0}, size = 1;
        for (int d = 0; d < array->rank; d++) {
            start[d] = test_random(&seed) % array->shape[d];
            size *= count[d] = 1 + test_random(&seed) % (array->shape[d] - start[d]);
        }
        assert_ok(archive_read(archive, array, start, count, part, &diag), diag);
        for (size_t i = 0; i < size; i++) {
            size_t index = 0, stride = 1, rest = i;
            for (int d = array->rank - 1; d >= 0; rest /= count[d], stride *= array->shape[d--])
                index += (start[d] + rest % count[d]) * stride;
            assert_memory_equal(&part[i], &whole[index], sizeof *part);
        }
    }
    free(part);
    free(whole);
}

/* Whether the file opens and its data can be read. */
static inline bool try_read(const char *name, ArchiveRequest request, Diag *diag) {
    Archive archive;
    if (!try_open(&archive, name, request, diag)) return false;
    double *values = read_whole(&archive, archive.arrays.at, diag);
    bool ok = values != NULL;
    free(values);
    archive_close(&archive);
    return ok;
}

static inline void assert_refused(const char *name, ArchiveRequest request, const char *part) {
    Diag diag;
    if (try_read(name, request, &diag)) fail_msg("it is not refused with \"%s\"", part);
    assert_contains(diag.message, name);
    assert_contains(diag.message, part);
    assert_int_equal(diag.kind, DIAG_BAD_INPUT);
}
