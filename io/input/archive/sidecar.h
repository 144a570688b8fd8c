/* sidecar.h: the files that lie beside a raster or a shapefile, and belong to it. */
#pragma once

#include "io/geo/decoders.h"
#include "io/input/archive/archive.h"

#include <limits.h>

typedef enum {
    SIDECAR_PRJ,
    SIDECAR_WORLD_FILE,
    SIDECAR_AUX_XML,
    SIDECAR_MASK,
    SIDECAR_SHX,
    SIDECAR_DBF,
    SIDECAR_CPG,
    SIDECAR_KINDS
} SidecarKind;

/* Looks beside `name`, which may be a link to the file, and then beside its resolved `path`. */
bool sidecar_find(char out[PATH_MAX], const char *name, const char *path, SidecarKind kind);

/* Sets *descriptor to NO_FILE if there is none. The caller calls sidecar_close. */
bool sidecar_open(int *descriptor, const Archive *archive, const char *path, SidecarKind kind,
                  Diag *diag);
void sidecar_close(int descriptor); /* accepts NO_FILE */

/* Leaves *crs as it is if there is no .prj file. */
bool sidecar_read_prj(FileCrs *crs, const Archive *archive, const char *path, Diag *diag);
