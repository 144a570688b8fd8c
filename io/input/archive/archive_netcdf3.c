/* archive_netcdf3.c: reads the classic netCDF formats through netCDF-C. */
#include "io/input/archive/archive_formats.h"

#include <netcdf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The state is netCDF's id of the file. An array's id is its index. */

static ArrayKind kind_of(nc_type type) {
    if (type == NC_CHAR) return ARRAY_NOT_NUMBERS;
    if (type == NC_FLOAT || type == NC_DOUBLE) return ARRAY_FLOAT;
    bool is_signed = type == NC_BYTE || type == NC_SHORT || type == NC_INT || type == NC_INT64;
    return is_signed ? ARRAY_SIGNED : ARRAY_UNSIGNED;
}

static int list_text(int file, int id, const char *name, size_t length, ArchiveArray *array) {
    char *text = malloc(length + 1);
    int status = text ? nc_get_att_text(file, id, name, text) : NC_ENOMEM;
    if (!status && !archive_add_text(array, name, text, length)) status = NC_ENOMEM;
    free(text);
    return status;
}

static int list_attribute(int file, int id, int number, ArchiveArray *array) {
    char name[NC_MAX_NAME + 1];
    nc_type type = NC_NAT;
    size_t length = 0;
    int status = nc_inq_attname(file, id, number, name);
    if (status || (status = nc_inq_att(file, id, name, &type, &length))) return status;
    if (type == NC_CHAR) return list_text(file, id, name, length, array);
    if (length > ATTRIBUTE_MAX_NUMBERS) return NC_NOERR;
    ArchiveAttribute attribute = {.count = (int)length, .is_float = kind_of(type) == ARRAY_FLOAT};
    if ((status = nc_get_att_double(file, id, name, attribute.numbers))) return status;
    return archive_add_numbers(array, name, attribute) ? NC_NOERR : NC_ENOMEM;
}

static int list_dimensions(int file, int id, ArchiveArray *array) {
    char name[NC_MAX_NAME + 1];
    int ids[ARRAY_MAX_RANK], status = nc_inq_vardimid(file, id, ids);
    for (int d = 0; !status && d < array->rank; d++) {
        status = nc_inq_dim(file, ids[d], name, &array->shape[d]);
        if (!status && !(array->dimensions[d] = strdup(name))) status = NC_ENOMEM;
    }
    return status;
}

static int list_array(Archive *archive, int file, int id) {
    char name[NC_MAX_NAME + 1];
    nc_type type = NC_NAT;
    size_t size = 0;
    int rank = 0, attributes = 0;
    int status = nc_inq_var(file, id, name, &type, &rank, NULL, &attributes);
    if (status || (status = nc_inq_type(file, type, NULL, &size))) return status;
    ArchiveArray *array = archive_add_array(archive, name);
    if (!array) return NC_ENOMEM;
    if (rank > ARRAY_MAX_RANK) return NC_NOERR;
    array->kind = kind_of(type);
    array->is_text = type == NC_CHAR && rank > 0;
    array->item_bytes = (int)size;
    array->has_default_fill = true;
    array->rank = rank;
    status = list_dimensions(file, id, array);
    for (int i = 0; !status && i < attributes; i++) status = list_attribute(file, id, i, array);
    return status;
}

/* netCDF silently reads zeros past the end of a truncated file. */
static bool check_length(const Archive *archive, Diag *diag) {
    double needed = 0;
    for (size_t i = 0; i < archive->arrays.count; i++) {
        const ArchiveArray *array = &archive->arrays.at[i];
        double bytes = array->item_bytes;
        for (int d = 0; d < array->rank; d++) bytes *= (double)array->shape[d];
        needed += bytes;
    }
    struct stat status;
    if (fstat(archive->descriptor, &status) != 0 || (double)status.st_size >= needed) return true;
    return archive_refuse(archive, diag,
                          "the file is cut short: it has %lld bytes, and its variables take %.0f",
                          (long long)status.st_size, needed);
}

static bool open_netcdf3(Archive *archive, const char *path, Diag *diag) {
    (void)path; /* netCDF would treat some paths as URLs, and fetch them */
    char alias[32];
    snprintf(alias, sizeof alias, "/proc/self/fd/%d", archive->descriptor);
    int *file = malloc(sizeof *file), count = 0, attributes = 0;
    if (!file) return diag_no_memory(diag);
    int status = nc_open(alias, NC_NOWRITE, file);
    if (status) {
        free(file);
    } else {
        archive->state = file;
        status = nc_inq(*file, NULL, &count, &attributes, NULL);
        for (int i = 0; !status && i < attributes; i++)
            status = list_attribute(*file, NC_GLOBAL, i, &archive->globals);
        for (int id = 0; !status && id < count; id++) status = list_array(archive, *file, id);
    }
    if (!status) return check_length(archive, diag);
    return archive_refuse(archive, diag, "the file is damaged or cut short: %s",
                          nc_strerror(status));
}

static int read_characters(int file, int id, int rank, const size_t *start, const size_t *count,
                           double *codes) {
    size_t total = 1;
    for (int d = 0; d < rank; d++) total *= count[d];
    char *text = malloc(total);
    int status = text ? nc_get_vara_text(file, id, start, count, text) : NC_ENOMEM;
    for (size_t i = 0; !status && i < total; i++) codes[i] = (unsigned char)text[i];
    free(text);
    return status;
}

static bool read_netcdf3(Archive *archive, const ArchiveArray *array, const size_t *start,
                         const size_t *count, double *values, Diag *diag) {
    const int *file = archive->state;
    int id = (int)(array - archive->arrays.at);
    int status = array->is_text ? read_characters(*file, id, array->rank, start, count, values)
                                : nc_get_vara_double(*file, id, start, count, values);
    return !status ||
           archive_refuse(archive, diag, "cannot read '%s': %s", array->name, nc_strerror(status));
}

static void close_netcdf3(void *state) {
    nc_close(*(int *)state);
    free(state);
}

const ArchiveFormat ARCHIVE_NETCDF3 = {true, open_netcdf3, read_netcdf3, close_netcdf3};
