/* maps.h: writes small netCDF files, and reads them as maps, for the tests of gridded.h. */
#pragma once

#include "io/input/gridded/gridded.h"
#include "io/util/list.h"
#include "tests/support/scratch.h"

#include <netcdf.h>

#define assert_nc(call) assert_int_equal(call, NC_NOERR)
#define VALUES(...) ((const double[]){__VA_ARGS__})
#define DIM(name, ...)                                                                             \
    { name, COUNT_OF(VALUES(__VA_ARGS__)), VALUES(__VA_ARGS__) }

typedef struct {
    const char *name;
    size_t length;
    const double *points; /* NULL: no coordinate */
    nc_type type;         /* default: double */
} NcDimension;

/* A file with the variable v. */
typedef struct {
    const char *path; /* default: in.nc */
    bool is_classic;
    nc_type type; /* default: double */
    NcDimension dims[5];
    const double *values; /* as stored; NULL: none are written */
} NcMap;

static inline void write_map(NcMap map) {
    int file = 0, rank = 0, dims[5], ids[5], v = 0;
    assert_nc(nc_create(map.path ? map.path : "in.nc", map.is_classic ? 0 : NC_NETCDF4, &file));
    for (; rank < 5 && map.dims[rank].name; rank++) {
        NcDimension dim = map.dims[rank];
        assert_nc(nc_def_dim(file, dim.name, dim.length, &dims[rank]));
        nc_type type = dim.type ? dim.type : NC_DOUBLE;
        if (dim.points) assert_nc(nc_def_var(file, dim.name, type, 1, &dims[rank], &ids[rank]));
    }
    assert_nc(nc_def_var(file, "v", map.type ? map.type : NC_DOUBLE, rank, dims, &v));
    assert_nc(nc_enddef(file));
    for (int d = 0; d < rank; d++)
        if (map.dims[d].points) assert_nc(nc_put_var_double(file, ids[d], map.dims[d].points));
    if (map.values) assert_nc(nc_put_var_double(file, v, map.values));
    assert_nc(nc_close(file));
}

static inline void set_attribute(const char *path, const char *variable, const char *name,
                                 nc_type type, size_t count, const void *values) {
    int file = 0, id = 0;
    assert_nc(nc_open(path, NC_WRITE, &file));
    assert_nc(nc_redef(file));
    assert_nc(nc_inq_varid(file, variable, &id));
    if (type == NC_CHAR) assert_nc(nc_put_att_text(file, id, name, count, values));
    else assert_nc(nc_put_att_double(file, id, name, type, count, values));
    assert_nc(nc_close(file));
}

static inline void set_text(const char *variable, const char *name, const char *text) {
    set_attribute("in.nc", variable, name, NC_CHAR, strlen(text), text);
}

/* Adds a variable over the file's first `rank` dimensions. Only a scalar is given `value`. */
static inline void add_variable(const char *path, const char *name, int rank, double value) {
    int file = 0, id = 0;
    assert_nc(nc_open(path, NC_WRITE, &file));
    assert_nc(nc_redef(file));
    assert_nc(nc_def_var(file, name, NC_DOUBLE, rank, (int[]){0, 1}, &id));
    assert_nc(nc_enddef(file));
    if (rank == 0) assert_nc(nc_put_var_double(file, id, &value));
    assert_nc(nc_close(file));
}

/* Cells of size 1 from the origin; a count of 0 leaves its axis out. */
static inline GriddedRequest grid_of(int nx, int ny, int nz) {
    return (GriddedRequest){.path = "in.nc",
                            .axes = 1 + (ny > 0) + (nz > 0),
                            .cells = {nx, ny, nz},
                            .spacing = {1, 1, 1},
                            .file_place = {"s.ini", 3},
                            .variable_place = {"s.ini", 4}};
}

/* The caller calls projection_close. */
static inline Projection *local_projection(double lon, double lat) {
    Projection *projection = NULL;
    Diag diag;
    assert_ok(projection_local(&projection, VALUES(lon, lat), &diag), diag);
    return projection;
}

static inline Gridded *open_map(GriddedRequest request) {
    Gridded *gridded = NULL;
    Diag diag;
    assert_ok(gridded_open(&gridded, &request, &diag), diag);
    return gridded;
}

static inline const void *read_slice(Gridded *gridded, size_t slice) {
    Diag diag;
    const void *cells = gridded_read(gridded, slice, 0, &diag);
    assert_ok(cells, diag);
    return cells;
}

static inline void check_cells(GriddedRequest request, double tolerance, const double *want,
                               size_t count) {
    Gridded *gridded = open_map(request);
    Diag diag;
    if (!request.missing.at) assert_ok(gridded_refuse_gaps(gridded, NULL, &diag), diag);
    const double *cells = read_slice(gridded, 0);
    for (size_t i = 0; cells && i < count; i++) assert_near(cells[i], want[i], tolerance);
    gridded_close(gridded);
}

/* The first slice, x fastest. */
#define assert_cells(request, tolerance, ...)                                                      \
    check_cells(request, tolerance, VALUES(__VA_ARGS__), COUNT_OF(VALUES(__VA_ARGS__)))

static inline void check_refused(GriddedRequest request, const char *const *parts) {
    Gridded *gridded = NULL;
    Diag diag;
    bool ok = gridded_open(&gridded, &request, &diag) && gridded_refuse_gaps(gridded, NULL, &diag);
    gridded_close(gridded);
    if (ok) fail_msg("it is not refused with \"%s\"", *parts);
    for (; !ok && *parts; parts++) assert_contains(diag.message, *parts);
}

/* Asserts a refusal before the first step, with a message that contains all these parts. */
#define assert_refused(request, ...) check_refused(request, (const char *[]){__VA_ARGS__, NULL})

/* A GriddedFill whose value encodes the position. */
static inline double encode_position(void *data, const double position[3]) {
    (void)data;
    return position[0] + 100 * position[1] + 10000 * position[2];
}
