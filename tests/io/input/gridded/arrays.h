/* arrays.h: writes netCDF files of any layout, one array at a time. */
#pragma once

#include "tests/io/input/gridded/maps.h"

static const double DEGREE = 6371e3 * M_PI / 180; /* in metres, on the sphere of `lonlat` */

static inline int define_dimensions(int file, const char *list, int *ids) {
    char name[64];
    int rank = 0, used = 0;
    for (; sscanf(list, " %63[^=]=%n", name, &used) == 1; rank++) {
        char *end = NULL;
        size_t length = strtoul(list + used, &end, 10);
        if (nc_inq_dimid(file, name, &ids[rank]))
            assert_nc(nc_def_dim(file, name, length, &ids[rank]));
        list = end;
    }
    return rank;
}

/* put_in("in.nc", "u", "y=2 x=3", values, "units=m/s;standard_name=x_wind") adds an array, and
   makes the file if need be. The name "" stands for the file itself. */
static inline void put_in(const char *path, const char *name, const char *dimensions,
                          const double *values, const char *attributes) {
    int file = 0, id = NC_GLOBAL, ids[8];
    if (nc_open(path, NC_WRITE, &file)) assert_nc(nc_create(path, 0, &file));
    else assert_nc(nc_redef(file));
    int rank = define_dimensions(file, dimensions, ids), used = 0;
    if (*name) assert_nc(nc_def_var(file, name, NC_DOUBLE, rank, ids, &id));
    char key[64], text[256];
    for (; sscanf(attributes, "%63[^=]=%255[^;]%n", key, text, &used) == 2;
         attributes += used + (attributes[used] == ';'))
        assert_nc(nc_put_att_text(file, id, key, strlen(text), text));
    assert_nc(nc_enddef(file));
    if (values) assert_nc(nc_put_var_double(file, id, values));
    assert_nc(nc_close(file));
}

#define put(...) put_in("in.nc", __VA_ARGS__)

/* A grid of this many cells and this size, centred on x = y = 0. */
static inline GriddedRequest centred_grid(int cells, double size, const Projection *projection) {
    GriddedRequest request = grid_of(cells, cells, 0);
    request.origin[0] = request.origin[1] = -size / 2;
    request.spacing[0] = request.spacing[1] = size / cells;
    request.projection = projection;
    request.variable = "v";
    return request;
}

static inline const double *read_layer(Gridded *gridded, int layer) {
    Diag diag;
    const double *cells = gridded_read(gridded, 0, layer, &diag);
    assert_ok(cells, diag);
    return cells;
}

static inline double constant_fill(void *value, const double position[3]) {
    (void)position;
    return *(const double *)value;
}

#define FILL(value) ((GriddedFill){constant_fill, &(double){value}})
