/* test_timeline.c: a map's slices come in order, from any number of files. */
#include "tests/io/input/gridded/maps.h"

#include "io/output/dataset.h"

#include <float.h>
#include <sys/resource.h>
#include <sys/stat.h>

static const DateTime MARCH_2020 = {2020, 3, .day = 1};

/* A map of time alone, whose value is its time. */
static void write_times(const char *path, const char *units, const double *times, size_t count) {
    write_map((NcMap){.path = path, .dims = {{"time", count, times}}, .values = times});
    set_attribute(path, "time", "units", NC_CHAR, strlen(units), units);
}

static GriddedRequest run_of(const char *path, double duration) {
    GriddedRequest request = grid_of(1, 0, 0);
    request.path = path;
    request.has_start = true;
    request.start = MARCH_2020;
    request.duration = duration;
    return request;
}

static void assert_times(GriddedRequest request, const double *want, size_t count) {
    Gridded *gridded = open_map(request);
    assert_int_equal(gridded_slice_count(gridded), count);
    for (size_t i = 0; i < count; i++) assert_near(gridded_slice_time(gridded, i), want[i], 0);
    gridded_close(gridded);
}

static void times_count_from_the_start_or_are_taken_as_they_are(void **state) {
    write_times("in.nc", "Hour since 2020-02-28 23:00:00", VALUES(26, 24), 2);
    GriddedRequest request = run_of("in.nc", 3600);
    assert_times(request, VALUES(-3600, 3600), 2);
    assert_cells(request, 0, 24);
    request.duration = 7200;
    assert_refused(request, "3600 (2020-03-01 01:00:00), but", "7200 (2020-03-01 02:00:00)");
    set_text("time", "calendar", "360_day");
    assert_refused(request, "in.nc", "2020-02-29 23:00:00", "`[run] start`");
    request.has_start = false;
    assert_refused(request, "24 to 26", "`[run] start`");
    write_times("in.nc", "hours", VALUES(0, 2), 2);
    assert_times(run_of("in.nc", 2), VALUES(0, 7200), 2);
    request.duration = 2;
    assert_times(request, VALUES(0, 2), 2);
}

static void rounded_times_still_cover_the_run(void **state) {
    write_map((NcMap){.dims = {{"time", 2, VALUES(0.1, 0.7), NC_FLOAT}}, .values = VALUES(1, 2)});
    set_text("time", "units", "days since 2020-02-29 21:36");
    assert_times(run_of("in.nc", 51840), VALUES(0, 51840), 2);
}

static void files_may_share_only_their_end_times(void **state) {
    assert_nc(mkdir("runs [1]", 0700));
    write_times("runs [1]/b.nc", "s since 2020-03-01", VALUES(0, 60), 2);
    write_times("runs [1]/a.nc", "minutes since 2020-03-01 00:01", VALUES(0, 1), 2);
    GriddedRequest request = run_of("runs [1]/*.nc", 0);
    assert_times(request, VALUES(0, 60, 120), 3);
    write_times("runs [1]/a.nc", "minutes since 2020-03-01", VALUES(0, 1), 2);
    assert_refused(request, "a.nc and runs [1]/b.nc overlap");
    request.has_start = false;
    assert_refused(request, "give `[run] start`");
    write_map((NcMap){.path = "runs [1]/b.nc", .dims = {DIM("x", 0, 1)}});
    assert_refused(request, "b.nc: its grid differs along x");
    write_map((NcMap){.path = "runs [1]/b.nc", .dims = {DIM("y", 0)}});
    assert_refused(request, "b.nc", "no time");
}

static void a_file_that_is_absent_from_a_sequence_is_noticed(void **state) {
    write_times("day1.nc", "hours since 2020-03-01", VALUES(0, 6, 12, 18), 4);
    write_times("day3.nc", "hours since 2020-03-03", VALUES(0, 6, 12, 18), 4);
    assert_refused(run_of("day?.nc", 86400), "day1.nc ends", "day3.nc begins only at",
                   "2020-03-03");
    assert_cells(run_of("day?.nc", 18 * 3600), 0, 0);
}

static void many_files_of_one_time_are_opened_in_turn(void **state) {
    enum { COUNT = 60 };
    for (int i = 0; i < COUNT; i++) {
        char path[16];
        snprintf(path, sizeof path, "w%d.nc", i);
        write_map(
            (NcMap){.path = path, .is_classic = i % 2, .dims = {{"x", 1}}, .values = VALUES(i)});
        add_variable(path, "valid_time", 0, i);
    }
    struct rlimit before;
    assert_nc(getrlimit(RLIMIT_NOFILE, &before));
    assert_nc(setrlimit(RLIMIT_NOFILE, &(struct rlimit){COUNT / 2, before.rlim_max}));
    Gridded *gridded = open_map(run_of("w*.nc", COUNT - 1));
    for (int i = 0; i < COUNT; i++) assert_near(*(const double *)read_slice(gridded, i), i, 0);
    gridded_release(gridded);
    const int jumps[] = {7, 7, 6, 7, 30, 0};
    for (size_t i = 0; i < COUNT_OF(jumps); i++)
        assert_near(*(const double *)read_slice(gridded, jumps[i]), jumps[i], 0);
    gridded_close(gridded);
    assert_nc(setrlimit(RLIMIT_NOFILE, &before));
}

static void only_missing_values_that_the_run_reads_are_refused(void **state) {
    write_map((NcMap){.dims = {DIM("time", -1, 0, 1, 2)}, .values = VALUES(NAN, 1, 1, NAN)});
    assert_refused(run_of("in.nc", 1.5), "t = 2", "`missing`");
    Gridded *gridded = open_map(run_of("in.nc", 1));
    Diag diag;
    assert_ok(gridded_refuse_gaps(gridded, NULL, &diag), diag);
    gridded_close(gridded);
    gridded = open_map(run_of("in.nc", 2));
    assert_false(gridded_refuse_gaps(gridded, NULL, &diag));
    read_slice(gridded, 2);
    assert_null(gridded_read(gridded, 3, 0, &diag));
    assert_contains(diag.message, "missing value");
    gridded_close(gridded);
}

static void a_map_is_read_while_output_is_written(void **state) {
    double times[200];
    for (int i = 0; i < 200; i++) times[i] = i;
    write_map((NcMap){.is_classic = true, .dims = {{"time", 200, times}}, .values = times});
    write_times("in4.nc", "s", times, 200);
    Gridded *maps[] = {open_map(run_of("in.nc", 199)), open_map(run_of("in4.nc", 199))};
    Dataset *dataset = NULL;
    Diag diag;
    assert_ok(dataset_open(&dataset, "out.nc", (DatasetOptions){DATASET_REPLACE}, &diag), diag);
    int row = dataset_add_dimension(dataset, "row", DATASET_UNLIMITED);
    int column = dataset_add_variable(dataset, "c", DATASET_DOUBLE, 1, &row);
    for (int i = 0; i < 200; i++) {
        assert_near(*(const double *)read_slice(maps[0], i), i, 0);
        dataset_write(dataset, column, i, 1, read_slice(maps[1], i));
    }
    assert_ok(dataset_close(dataset, &diag), diag);
    gridded_close(maps[0]);
    gridded_close(maps[1]);
}

/* A random linear field of x, y, z and t */

enum { MAX_POINTS = 6 };

typedef struct {
    double slopes[4], points[4][MAX_POINTS];
    int lengths[4];
} LinearField;

static double field_at(const LinearField *field, const double position[4]) {
    double value = 0;
    for (int a = 0; a < 4; a++) value += field->slopes[a] * position[a];
    return value;
}

/* Uneven points from 0 to 10, rising or falling. */
static LinearField random_field(uint64_t *seed) {
    LinearField field;
    for (int a = 0; a < 4; a++) {
        int last = 1 + test_below(seed, MAX_POINTS - 1), falls = a < 3 && test_below(seed, 2);
        field.slopes[a] = test_between(seed, -1, 1);
        field.lengths[a] = last + 1;
        for (int i = 0; i <= last; i++) {
            double shift = i % last ? test_between(seed, -0.4, 0.4) : 0;
            field.points[a][falls ? last - i : i] = 10 * (i + shift) / last;
        }
    }
    return field;
}

/* Writes `count` times from `first` on, in a random format, order of dimensions and packing. */
static void write_part(uint64_t *seed, const LinearField *field, int first, int count) {
    static const char *const names[] = {"easting", "Y", "height", "time"};
    static double values[MAX_POINTS * MAX_POINTS * MAX_POINTS * MAX_POINTS];
    char path[32];
    snprintf(path, sizeof path, "part%d_%d.nc", test_below(seed, 100), first);
    bool is_packed = test_below(seed, 2);
    double scale = is_packed ? 1e-7 : 1, offset = is_packed ? test_between(seed, -9, 9) : 0;
    NcMap map = {path, test_below(seed, 2), is_packed ? NC_INT : NC_DOUBLE, .values = values};
    int order[4] = {0};
    for (int a = 1; a < 4; a++) {
        int d = test_below(seed, a + 1);
        order[a] = order[d];
        order[d] = a;
    }
    size_t size = 1;
    for (int d = 0; d < 4; size *= map.dims[d++].length) {
        int a = order[d];
        map.dims[d] = (NcDimension){names[a], a < 3 ? field->lengths[a] : count,
                                    field->points[a] + (a < 3 ? 0 : first)};
    }
    for (size_t item = 0; item < size; item++) {
        double position[4] = {0};
        for (size_t d = 4, rest = item; d-- > 0; rest /= map.dims[d].length)
            position[order[d]] = map.dims[d].points[rest % map.dims[d].length];
        values[item] = (field_at(field, position) - offset) / scale;
    }
    write_map(map);
    set_attribute(path, "v", "scale_factor", NC_DOUBLE, 1, &scale);
    set_attribute(path, "v", "add_offset", NC_DOUBLE, 1, &offset);
}

static void assert_field(const LinearField *field, const GriddedRequest *request, double t,
                         const void *cells) {
    for (int cell = 0; cell < request->cells[0] * request->cells[1] * request->cells[2]; cell++) {
        double position[4] = {[3] = t};
        for (int a = 0, rest = cell; a < 3; rest /= request->cells[a++])
            position[a] =
                request->origin[a] + (rest % request->cells[a] + 0.5) * request->spacing[a];
        double got = request->single ? ((const float *)cells)[cell] : ((const double *)cells)[cell];
        /* One step of the packing, and the rounding of a float up to 40. */
        assert_near(got, field_at(field, position), 1e-7 + request->single * 20.0 * FLT_EPSILON);
    }
}

static void a_linear_field_is_reproduced_however_it_is_stored(void **state) {
    uint64_t seed = 4;
    for (int trial = 0; trial < 100; trial++) {
        char folder[16];
        snprintf(folder, sizeof folder, "%d", trial);
        assert_nc(mkdir(folder, 0700) || chdir(folder));
        LinearField field = random_field(&seed);
        for (int first = 0, count; first < field.lengths[3]; first += count) {
            count = 1 + test_below(&seed, field.lengths[3] - first);
            write_part(&seed, &field, first, count);
        }
        GriddedRequest request = {.path = "part*.nc",
                                  .between = BETWEEN_LINEAR,
                                  .axes = 3,
                                  .duration = 10,
                                  .single = trial % 2};
        for (int a = 0; a < 3; a++) {
            request.cells[a] = 1 + test_below(&seed, 7);
            request.origin[a] = test_between(&seed, 0, 5);
            request.spacing[a] = test_between(&seed, 1, 5) / request.cells[a];
        }
        Gridded *gridded = open_map(request);
        assert_nc(chdir(".."));
        assert_int_equal(gridded_slice_count(gridded), field.lengths[3]);
        for (int i = 0; i < field.lengths[3]; i++) {
            assert_near(gridded_slice_time(gridded, i), field.points[3][i], 0);
            assert_field(&field, &request, field.points[3][i], read_slice(gridded, i));
        }
        gridded_close(gridded);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(times_count_from_the_start_or_are_taken_as_they_are),
        scratch_test(rounded_times_still_cover_the_run),
        scratch_test(files_may_share_only_their_end_times),
        scratch_test(a_file_that_is_absent_from_a_sequence_is_noticed),
        scratch_test(many_files_of_one_time_are_opened_in_turn),
        scratch_test(only_missing_values_that_the_run_reads_are_refused),
        scratch_test(a_map_is_read_while_output_is_written),
        scratch_test(a_linear_field_is_reproduced_however_it_is_stored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
