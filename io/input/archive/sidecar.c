/* sidecar.c: finds sidecars by their endings. */
#include "io/input/archive/sidecar.h"

#include "io/files/text.h"
#include "io/geo/module.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_PRJ_BYTES = 1 << 20 };

static const struct {
    bool keeps_ending; /* a.tif.msk, not a.msk */
    const char *endings[8];
} SIDECARS[SIDECAR_KINDS] = {
    [SIDECAR_PRJ] = {false, {"prj", "PRJ"}},
    [SIDECAR_WORLD_FILE] = {false, {"tfw", "TFW", "tifw", "tiffw", "wld", "WLD"}},
    [SIDECAR_AUX_XML] = {true, {"aux.xml"}},
    [SIDECAR_MASK] = {true, {"msk", "MSK"}},
    [SIDECAR_SHX] = {false, {"shx", "SHX"}},
    [SIDECAR_DBF] = {false, {"dbf", "DBF"}},
    [SIDECAR_CPG] = {false, {"cpg", "CPG"}},
};

static bool find_beside(char out[PATH_MAX], const char *path, SidecarKind kind) {
    const char *dot = SIDECARS[kind].keeps_ending ? NULL : strrchr(archive_base_name(path), '.');
    int length = (int)(dot ? (size_t)(dot - path) : strlen(path));
    for (const char *const *ending = SIDECARS[kind].endings; *ending; ending++)
        if (snprintf(out, PATH_MAX, "%.*s.%s", length, path, *ending) < PATH_MAX &&
            access(out, F_OK) == 0)
            return true;
    return false;
}

bool sidecar_find(char out[PATH_MAX], const char *name, const char *path, SidecarKind kind) {
    /* After a change of the working folder, the name may lead elsewhere. */
    bool leads_to_file = realpath(name, out) && strcmp(out, path) == 0;
    return (leads_to_file && find_beside(out, name, kind)) || find_beside(out, path, kind);
}

static bool check_regular(const Archive *archive, const char *sidecar, Diag *diag) {
    struct stat status;
    return (stat(sidecar, &status) == 0 && S_ISREG(status.st_mode)) ||
           archive_refuse(archive, diag, "%s beside it is a folder or a pipe, not a file",
                          archive_base_name(sidecar));
}

bool sidecar_open(int *descriptor, const Archive *archive, const char *path, SidecarKind kind,
                  Diag *diag) {
    char sidecar[PATH_MAX];
    *descriptor = NO_FILE;
    if (!sidecar_find(sidecar, archive->name, path, kind)) return true;
    if (!check_regular(archive, sidecar, diag)) return false;
    if ((*descriptor = open(sidecar, O_RDONLY | O_CLOEXEC)) >= 0) return true;
    int error = errno;
    return archive_refuse(archive, diag, "cannot read %s beside it: %s", archive_base_name(sidecar),
                          strerror(error));
}

void sidecar_close(int descriptor) {
    if (descriptor != NO_FILE) close(descriptor);
}

bool sidecar_read_prj(FileCrs *crs, const Archive *archive, const char *path, Diag *diag) {
    char sidecar[PATH_MAX], *text = NULL;
    if (!sidecar_find(sidecar, archive->name, path, SIDECAR_PRJ)) return true;
    if (!check_regular(archive, sidecar, diag) || !text_read(&text, sidecar, MAX_PRJ_BYTES, diag))
        return false;
    bool ok = true;
    /* Some programs write an empty one where they know no projection. */
    if (text[strspn(text, " \n")]) {
        const EsriFunctions *esri = geo_module_table("waft_geo_esri", "its .prj file", diag);
        ok = (esri && esri->read_prj(crs, text, diag)) || archive_name_file(archive, diag);
    }
    free(text);
    return ok;
}
