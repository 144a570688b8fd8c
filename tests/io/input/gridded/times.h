/* times.h: adds time coordinates to the files of maps.h. */
#pragma once

#include "tests/io/input/gridded/maps.h"

typedef struct {
    const char *name;
    const char *dims[3]; /* those that the file lacks are added, with the lengths below */
    size_t lengths[3];
    nc_type type; /* NC_CHAR, NC_STRING, or by default double */
    const void *values;
    const char *units, *standard_name;
} NcArray;

static inline void add_array(const char *path, NcArray array) {
    int file = 0, id = 0, rank = 0, dims[3];
    assert_nc(nc_open(path, NC_WRITE, &file));
    assert_nc(nc_redef(file));
    for (; rank < 3 && array.dims[rank]; rank++)
        if (nc_inq_dimid(file, array.dims[rank], &dims[rank]) != NC_NOERR)
            assert_nc(nc_def_dim(file, array.dims[rank], array.lengths[rank], &dims[rank]));
    assert_nc(nc_def_var(file, array.name, array.type ? array.type : NC_DOUBLE, rank, dims, &id));
    const char *names[] = {"units", "standard_name"}, *texts[] = {array.units, array.standard_name};
    for (int k = 0; k < 2; k++)
        if (texts[k]) assert_nc(nc_put_att_text(file, id, names[k], strlen(texts[k]), texts[k]));
    assert_nc(nc_enddef(file));
    assert_nc(nc_put_var(file, id, array.values));
    assert_nc(nc_close(file));
}

/* A map of time alone. */
static inline void write_dated(const char *path, const char *units, const char *calendar,
                               NcDimension time, const double *values) {
    write_map((NcMap){path, .is_classic = true, .dims = {time}, .values = values});
    set_attribute(path, time.name, "units", NC_CHAR, strlen(units), units);
    if (calendar) set_attribute(path, time.name, "calendar", NC_CHAR, strlen(calendar), calendar);
}

static inline void add_time_bounds(const double *bounds, const char *cell_methods) {
    add_array("in.nc", (NcArray){"ends", {"time", "two"}, {0, 2}, .values = bounds});
    set_text("time", "bounds", "ends");
    set_text("v", "cell_methods", cell_methods);
}
