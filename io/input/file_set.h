/* file_set.h: a run's input files, to protect them from being overwritten and to detect changes.
   Files are identified by device and inode, so any path or link to one is recognised. */
#pragma once

#include "io/ini/ini.h"

#include <stdint.h>
#include <sys/stat.h>

typedef struct {
    char *name;         /* as shown to the user */
    char *path;         /* absolute, with symbolic links resolved */
    struct stat status; /* as of when the file was added */
} FileSetEntry;

/* A zeroed FileSet is empty. */
typedef struct {
    LIST(FileSetEntry *) files;
    void *tree;     /* the same entries, for tsearch */
    uint64_t stamp; /* a hash of the files' inodes, sizes and timestamps */
    /* A file changed so recently that a further change might leave its timestamps the same. */
    bool recently_changed;
} FileSet;

/* Adds the files that match, if any, and their sidecars. The pattern is relative to the folder of
   the file `scenario`. Fails only if out of memory. */
bool file_set_add(FileSet *set, const char *scenario, const char *pattern, Diag *diag);

/* Calls file_set_add for the key `file` of each section of the form [kind.NAME], and for
   the `basemap` of [view]. */
bool file_set_add_inputs(FileSet *set, const char *scenario_path, const Ini *scenario, Diag *diag);

void file_set_free(FileSet *set);

/* Refuses an output path that is one of the files, or a folder that contains one. */
bool file_set_check_overwrite(const FileSet *set, const char *path, Diag *diag);

/* The name of a file in `later` that `earlier` lacks, or has with another size or timestamp. NULL
   if there is none. */
const char *file_set_find_changed(const FileSet *earlier, const FileSet *later);
