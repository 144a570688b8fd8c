/* path.h: the parts of a file's path, and its place in a folder. */
#pragma once

#include "io/diag.h"
#include "io/span.h"

#include <limits.h>

/* Without the slashes with which a shell completes a folder's name. */
Span path_trim(const char *path);

/* Its name, without the folder and the ending: b.1 for a/b.1.zarr/. */
Span path_stem(const char *path);

/* "there is no such file", and why if its spelling shows that. */
const char *path_explain_absence(const char *path);

/* The first of a.nc, a-2.nc, a-3.nc... that names neither a file nor the output of a checkpoint.
   `wanted` has an ending. */
bool path_find_unused(char out[PATH_MAX], const char *wanted, Diag *diag);

/* Waits until the disk has the name, where it can be told to. Returns 0 or an errno. */
int path_sync_name(const char *path);
