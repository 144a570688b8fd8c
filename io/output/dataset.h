/* dataset.h: writes named arrays over named dimensions, as netCDF-4, HDF5 or Zarr according to the
   extension. One thread at a time may use a dataset. */
#pragma once

#include "io/output/format/dataset_types.h"
#include "io/util/diag.h"

#include <stddef.h>
#include <stdint.h>

typedef struct Dataset Dataset;

typedef struct {
    DatasetOpenMode mode;
    int compression;         /* 0 to 9 */
    int threads;             /* for compression, besides the caller's */
    const char *backup_path; /* borrowed, or NULL: an old output is moved here, not deleted */
} DatasetOptions;

/* Whether the name ends in .nc, .h5 or .zarr. */
bool dataset_has_known_extension(const char *path);

/* Refuses a path that dataset_open would refuse. Changes nothing on disk. */
bool dataset_check_path(const char *path, DatasetOpenMode mode, Diag *diag);

/* A new dataset appears under its name at the first flush. All its dimensions and variables must be
   added before then. On success the caller calls dataset_close or dataset_discard. */
bool dataset_open(Dataset **out, const char *path, DatasetOptions options, Diag *diag);

/* Whether the dataset is continued, and was made without this variable. */
bool dataset_lacks(const Dataset *dataset, const char *name);
bool dataset_is_continued(const Dataset *dataset);

/* Errors in the calls below are sticky: the first is kept, and dataset_flush reports it. After an
   error only global attributes can be set, to record why the output ends. dataset_close adds them
   to what was last flushed. */
int dataset_add_dimension(Dataset *dataset, const char *name, size_t length);
/* The rank is at most 4. A scalar has one slice. A variable named like a dimension must have only
   that dimension. */
int dataset_add_variable(Dataset *dataset, const char *name, DatasetType type, int rank,
                         const int *dimensions);
/* For a table of two dimensions, to which short rows are appended: stores many rows in each chunk,
   and uncompressed. Call it before the first write. */
void dataset_group_rows(Dataset *dataset, int variable);
void dataset_set_text(Dataset *dataset, int variable, const char *name, const char *text);
void dataset_set_number(Dataset *dataset, int variable, const char *name, double number);
void dataset_set_pair(Dataset *dataset, int variable, const char *name, const double numbers[2]);
void dataset_set_integer(Dataset *dataset, int variable, const char *name, int64_t integer);
/* The list 0, 1 ... count - 1, of this type. */
void dataset_set_indices(Dataset *dataset, int variable, const char *name, DatasetType type,
                         int count);
void dataset_unset(Dataset *dataset, int variable, const char *name); /* even if it is not set */

/* Writes `count` whole slices along the variable's first dimension, from slice `first` on. Along an
   unlimited dimension, writes must append. `values` may be reused as soon as this returns. */
void dataset_write(Dataset *dataset, int variable, size_t first, size_t count, const void *values);

/* As dataset_write, in consecutive parts: writes `size` bytes of the slices, at byte `position`. No
   other call may come between the parts. */
void dataset_write_part(Dataset *dataset, int variable, size_t first, size_t count, size_t position,
                        size_t size, const void *bytes);

/* Shortens every variable along an unlimited dimension. Fails if a variable is already shorter.
   Consecutive truncations reach the file together, at the next write or flush. */
void dataset_truncate(Dataset *dataset, int dimension, size_t length);

/* After a flush, a reader finds all that was written, even if the process is then killed. After a
   kill at any moment the dataset still opens, and a coordinate variable lists a slice only if all
   that was written before that slice is present. A sync also survives a crash of the machine. */
bool dataset_flush(Dataset *dataset, Diag *diag);
bool dataset_sync(Dataset *dataset, Diag *diag);

/* Both functions free the dataset, and accept NULL. dataset_close syncs it, and dataset_discard
   leaves the path as it was at the last flush. */
bool dataset_close(Dataset *dataset, Diag *diag);
void dataset_discard(Dataset *dataset);
