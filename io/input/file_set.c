/* file_set.c: collects input files in a search tree, by device and inode. */
#include "io/input/file_set.h"

#include "io/files/file_list.h"
#include "io/files/path.h"
#include "io/input/archive/sidecar.h"
#include "io/util/hash.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_TIMESTAMP_RESOLUTION = 2 }; /* seconds, the coarsest of any file system */

static int compare_inodes(const void *left, const void *right) {
    const struct stat *a = &((const FileSetEntry *)left)->status,
                      *b = &((const FileSetEntry *)right)->status;
    if (a->st_dev != b->st_dev) return a->st_dev < b->st_dev ? -1 : 1;
    return (a->st_ino > b->st_ino) - (a->st_ino < b->st_ino);
}

static const FileSetEntry *find(const FileSet *set, const FileSetEntry *file) {
    FileSetEntry *const *found = tfind(file, &set->tree, compare_inodes);
    return found ? *found : NULL;
}

/* Includes ctime, which no program can set. Omits the device number, which differs among the nodes
   of a cluster. */
static uint64_t stamp_of(const FileSetEntry *file) {
    const struct stat *status = &file->status;
    uint64_t stamp = hash_word(hash_word(0, status->st_ino), (uint64_t)status->st_size);
    stamp = hash_word(hash_word(stamp, (uint64_t)status->st_mtim.tv_sec),
                      (uint64_t)status->st_mtim.tv_nsec);
    return hash_word(hash_word(stamp, (uint64_t)status->st_ctim.tv_sec),
                     (uint64_t)status->st_ctim.tv_nsec);
}

/* Takes ownership of the file's strings, unless the set already has it. False if out of memory. */
static bool add_file(FileSet *set, FileEntry *file) {
    FileSetEntry candidate = {.name = file->name, file->path};
    if (!file->path || stat(file->path, &candidate.status) != 0 || find(set, &candidate))
        return true;
    FileSetEntry *entry = malloc(sizeof *entry);
    if (!entry || !LIST_PUSH(set->files, entry)) {
        free(entry);
        return false;
    }
    *entry = candidate;
    *file = (FileEntry){0};
    set->stamp += stamp_of(entry);
    set->recently_changed |= time(NULL) - entry->status.st_ctim.tv_sec <= MAX_TIMESTAMP_RESOLUTION;
    return tsearch(entry, &set->tree, compare_inodes) != NULL;
}

static bool add_with_sidecars(FileSet *set, FileEntry *file, Diag *diag) {
    FileList sidecars = {0};
    char found[PATH_MAX];
    bool ok = true;
    for (SidecarKind kind = 0; ok && file->path && kind < SIDECAR_KINDS; kind++)
        if (sidecar_find(found, file->name, file->path, kind))
            ok = file_list_glob(&sidecars, found, NOWHERE, diag) || diag->kind == DIAG_BAD_INPUT;
    ok = ok && add_file(set, file);
    for (size_t i = 0; ok && i < sidecars.count; i++) ok = add_file(set, &sidecars.at[i]);
    file_list_free(&sidecars);
    return ok;
}

bool file_set_add(FileSet *set, const char *scenario, const char *pattern, Diag *diag) {
    Span folder = path_folder_for(scenario, pattern);
    char *full_pattern = NULL;
    if (asprintf(&full_pattern, "%.*s%s", (int)span_length(folder), folder.begin, pattern) < 0)
        return diag_no_memory(diag);
    FileList files = {0};
    Diag failure = {0};
    bool ok =
        file_list_glob(&files, full_pattern, NOWHERE, &failure) || failure.kind == DIAG_BAD_INPUT;
    for (size_t i = 0; ok && i < files.count; i++)
        ok = add_with_sidecars(set, &files.at[i], &failure);
    file_list_free(&files);
    free(full_pattern);
    return ok || diag_no_memory(diag);
}

static bool names_input(const IniSection *section, const char *key) {
    if (strcmp(section->kind, "view") == 0) return strcasecmp(key, "basemap") == 0;
    return section->name && strcmp(section->kind, "output") != 0 && strcasecmp(key, "file") == 0;
}

bool file_set_add_inputs(FileSet *set, const char *scenario_path, const Ini *scenario, Diag *diag) {
    bool ok = true;
    for (size_t i = 0; i < scenario->sections.count; i++) {
        const IniSection *section = &scenario->sections.at[i];
        for (size_t k = 0; ok && k < section->entries.count; k++)
            if (names_input(section, section->entries.at[k].key))
                ok = file_set_add(set, scenario_path, section->entries.at[k].value, diag);
    }
    return ok;
}

static void free_nothing(void *borrowed) { (void)borrowed; }

void file_set_free(FileSet *set) {
    tdestroy(set->tree, free_nothing);
    for (size_t i = 0; i < set->files.count; i++) {
        free(set->files.at[i]->name);
        free(set->files.at[i]->path);
        free(set->files.at[i]);
    }
    free(set->files.at);
    *set = (FileSet){0};
}

static const FileSetEntry *find_inside(const FileSet *set, const char *folder) {
    char real[PATH_MAX];
    size_t length = realpath(folder, real) ? strlen(real) : 0;
    for (size_t i = 0; length && i < set->files.count; i++) {
        const FileSetEntry *file = set->files.at[i];
        if (strncmp(file->path, real, length) == 0 && file->path[length] == '/') return file;
    }
    return NULL;
}

bool file_set_check_overwrite(const FileSet *set, const char *path, Diag *diag) {
    FileSetEntry target = {0};
    if (!set->files.count || stat(path, &target.status) != 0) return true;
    const FileSetEntry *same = find(set, &target);
    const FileSetEntry *input =
        same || !S_ISDIR(target.status.st_mode) ? same : find_inside(set, path);
    return !input || diag_refuse(diag, (Place){path, 0},
                                 "waft would replace it, and it %s the input %s; choose another "
                                 "name for what is written",
                                 same ? "is" : "holds", input->name);
}

const char *file_set_find_changed(const FileSet *earlier, const FileSet *later) {
    for (size_t i = 0; i < later->files.count; i++) {
        const FileSetEntry *file = later->files.at[i], *before = find(earlier, file);
        if (!before || stamp_of(before) != stamp_of(file)) return file->name;
    }
    return NULL;
}
