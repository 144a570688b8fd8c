/* vtk_file.h: the groups, attributes and arrays of a VTKHDF file. An object is named by the path of
   its group and its own name. Errors are sticky: after the first, calls do nothing. */
#pragma once

#include "io/output/format/dataset_types.h"
#include "io/output/hdf5/ordered_file.h"

typedef struct {
    OrderedFile ordered; /* its `error` is the first errno */
    int64_t file;        /* HDF5's id */
} VtkFile;

enum { VTK_MAX_RANK = 5 }; /* time, three axes, and a vector's components */

typedef struct {
    DatasetType type;
    int rank;
    size_t lengths[VTK_MAX_RANK];
} VtkShape;

/* `file` must not move. The caller calls vtk_file_close, which returns 0 or the first errno. */
void vtk_file_create(VtkFile *file, int descriptor);
int vtk_file_close(VtkFile *file);

void vtk_file_add_group(VtkFile *file, const char *group, const char *name);
void vtk_file_add_link(VtkFile *file, const char *group, const char *name, const char *target);
/* With `values`, it also writes the whole array. */
void vtk_file_add_array(VtkFile *file, const char *group, const char *name, VtkShape shape,
                        const void *values);
/* Writes slices along the first dimension. */
void vtk_file_write(VtkFile *file, const char *group, const char *name, size_t first, size_t count,
                    const void *values);

/* These set an attribute. The name "." means the group itself. A `text` of NULL sets none, and a
   count of 0 makes a scalar. */
void vtk_file_set_text(VtkFile *file, const char *group, const char *name, const char *attribute,
                       const char *text);
void vtk_file_set_integers(VtkFile *file, const char *group, const char *name,
                           const char *attribute, int count, const int *values);
void vtk_file_set_numbers(VtkFile *file, const char *group, const char *attribute, size_t count,
                          const double *values);
