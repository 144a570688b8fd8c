/* folder.c: the manifest, ledger/charter, identifies the sweep that a folder belongs to. It holds a
   comment with the number of members and a hash of their values, and then the scenario. */
#include "sim/sweep/folder.h"

#include "io/files/path.h"
#include "sim/checkpoint/resume.h"
#include "sim/checkpoint/scenario_diff.h"
#include "sim/sweep/atomic_file.h"
#include "sim/sweep/results.h"
#include "solvers/backend/system/blob.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MANIFEST_PREFIX "; members "

enum { MAX_SUFFIX_LENGTH = 64 };

typedef struct {
    char text[128];
} ManifestHeader;

bool folder_init(Folder *out, const char *path, Pool *pool) {
    int length = (int)span_length(path_trim(path));
    if (!length || length > PATH_MAX - MAX_SUFFIX_LENGTH)
        return diag_refuse(pool->diag, (Place){"-o", 0}, "the folder's name is %s",
                           length ? "too long" : "empty");
    *out = (Folder){pool_format(pool, "%.*s", length, path),
                    pool_format(pool, "%.*s/summary.csv", length, path),
                    pool_format(pool, "%.*s/ledger", length, path),
                    pool_format(pool, "%.*s/ledger/charter", length, path),
                    .lock_path = pool_format(pool, "%.*s/ledger/lock", length, path)};
    return out->path && out->summary && out->results && out->manifest && out->lock_path;
}

MemberPath folder_member(const Folder *folder, size_t member) {
    MemberPath path;
    snprintf(path.text, sizeof path.text, "%s/" FOLDER_MEMBER_NAME, folder->path, member);
    return path;
}

/* Steps through a member's checkpoint, output and further outputs. *index starts at 0. */
static bool next_member_file(MemberPath *out, size_t *index, const Folder *folder,
                             const Ini *scenario, size_t member) {
    if (*index < 2) {
        snprintf(out->text, sizeof out->text, "%s/" FOLDER_MEMBER_NAME "%s", folder->path, member,
                 (*index)++ ? "" : ".ckpt");
        return true;
    }
    while (*index - 2 < scenario->sections.count) {
        const IniSection *section = &scenario->sections.at[(*index)++ - 2];
        if (!section->name || strcmp(section->kind, OUTPUT_SECTION.name) != 0) continue;
        snprintf(out->text, sizeof out->text, "%s/%zu.%s.nc", folder->path, member, section->name);
        return true;
    }
    return false;
}

static bool exists(const char *path) { return lstat(path, &(struct stat){0}) == 0; }

/* Existing files */

static bool refuse_existing(const char *path, Diag *diag) {
    return diag_refuse(diag, (Place){path, 0},
                       "the file exists; give --resume to go on with the sweep, or --force to "
                       "replace it");
}

/* The summary is written after the manifest, so a summary without a manifest is not from a
   concurrent task. */
static bool check_files(const Folder *folder, const FolderRequest *request, Diag *diag) {
    if (request->force && !request->resume) return true;
    if (exists(folder->summary) && !exists(folder->manifest))
        return diag_refuse(diag, (Place){folder->summary, 0},
                           "the file exists, and %s does not; give --force alone to replace it",
                           folder->manifest);
    if (request->resume) return true;
    if (!request->is_task && exists(folder->summary)) return refuse_existing(folder->summary, diag);
    MemberPath path;
    for (size_t member = request->first; member < request->end; member++)
        for (size_t i = 0; next_member_file(&path, &i, folder, request->scenario, member);)
            if (exists(path.text)) return refuse_existing(path.text, diag);
    return true;
}

static bool make_folder(const char *path, Diag *diag) {
    struct stat status;
    if (mkdir(path, 0777) == 0) return true;
    int error = errno;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) return true;
    if (error == EEXIST)
        return diag_refuse(diag, (Place){path, 0}, "this is a file; a sweep needs a folder");
    return diag_refuse(diag, (Place){path, 0}, "cannot make the folder: %s", strerror(error));
}

/* Locks one byte for each member, so a --task excludes only the same task, and a whole sweep
   excludes all. On a cluster file system without locks, the sweep continues unlocked, as a run
   does. */
static bool take_lock(Folder *folder, const FolderRequest *request, Diag *diag) {
    struct flock bytes = {.l_type = F_WRLCK,
                          .l_whence = SEEK_SET,
                          .l_start = (off_t)request->first,
                          .l_len = request->is_task};
    folder->lock = open(folder->lock_path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (folder->lock < 0)
        return diag_refuse(diag, (Place){folder->lock_path, 0}, "cannot write it: %s",
                           strerror(errno));
    folder->is_locked = true;
    return fcntl(folder->lock, F_OFD_SETLK, &bytes) == 0 || (errno != EAGAIN && errno != EACCES) ||
           diag_refuse(diag, (Place){folder->path, 0},
                       "another process is running %s; wait, or choose another folder",
                       request->is_task ? "this member" : "members in it");
}

void folder_close(Folder *folder) {
    if (folder->is_locked) close(folder->lock);
    *folder = (Folder){0};
}

/* Starting afresh */

static bool starts_afresh(const FolderRequest *request) {
    return !request->is_task && !request->resume;
}

static bool remove_file(const char *path, Diag *diag) {
    return unlink(path) == 0 || errno == ENOENT ||
           diag_fail(diag, "%s: cannot remove it: %s", path, strerror(errno));
}

static bool remove_members(const Folder *folder, const Ini *scenario, size_t end, Diag *diag) {
    MemberPath path;
    bool ok = true;
    for (size_t member = 0; ok && member < end; member++)
        for (size_t i = 0; ok && next_member_file(&path, &i, folder, scenario, member);)
            ok = remove_file(path.text, diag);
    return ok;
}

static size_t count_earlier_members(const Folder *folder) {
    Blob manifest = {0};
    size_t count = 0;
    if (blob_read(&manifest, AT_FDCWD, folder->manifest) &&
        span_starts_with(span_of(manifest.at), MANIFEST_PREFIX))
        count = strtoul(manifest.at + strlen(MANIFEST_PREFIX), NULL, 10);
    blob_free(&manifest);
    return count <= SWEEP_MAX_MEMBERS ? count : 0;
}

static size_t count_replaced_members(const Folder *folder, const FolderRequest *request) {
    size_t earlier = request->force && starts_afresh(request) ? count_earlier_members(folder) : 0;
    return earlier > request->end ? earlier : request->end;
}

static bool check_overwrite(const Folder *folder, const FolderRequest *request, Diag *diag) {
    bool ok = file_set_check_overwrite(request->inputs, folder->summary, diag) &&
              file_set_check_overwrite(request->inputs, folder->results, diag);
    size_t end = exists(folder->path) ? count_replaced_members(folder, request) : 0;
    MemberPath path;
    for (size_t member = request->first; ok && member < end; member++) {
        ok = resume_check_overwrite(request->inputs, folder_member(folder, member).text, diag);
        for (size_t i = 2; ok && next_member_file(&path, &i, folder, request->scenario, member);)
            ok = file_set_check_overwrite(request->inputs, path.text, diag);
    }
    return ok;
}

/* Removes all members up front, or an interrupted sweep would mix old members with new ones. The
   summary and the results go before the files that they describe. */
static bool clear_folder(const Folder *folder, const FolderRequest *request, Diag *diag) {
    size_t end = request->force ? count_replaced_members(folder, request) : 0;
    return remove_file(folder->summary, diag) && results_erase(folder->results, diag) &&
           remove_members(folder, request->scenario, end, diag) &&
           remove_file(folder->manifest, diag);
}

/* The manifest */

static ManifestHeader make_header(const Members *members) {
    ManifestHeader header;
    snprintf(header.text, sizeof header.text, MANIFEST_PREFIX "%zu %s\n", members->count,
             members_hash(members).hex);
    return header;
}

/* If tasks start together, one creates the manifest, and the others are checked against it. */
static bool create_manifest(const Folder *folder, const FolderRequest *request, Diag *diag) {
    AtomicFile file;
    char *scenario = ini_format(request->scenario);
    bool ok = (scenario || diag_no_memory(diag)) && atomic_file_open(&file, folder->results, diag);
    if (ok) {
        fprintf(file.stream, "%s%s", make_header(request->members).text, scenario);
        ok = atomic_file_create_if_absent(&file, folder->manifest, diag);
        atomic_file_close(&file);
    }
    free(scenario);
    return ok;
}

static bool check_manifest(const Folder *folder, const FolderRequest *request, Diag *diag) {
    Blob manifest = {0};
    if (!blob_read(&manifest, AT_FDCWD, folder->manifest))
        return diag_fail(diag, "%s: cannot read it: %s", folder->manifest, strerror(errno));
    bool ok = (span_starts_with(span_of(manifest.at), make_header(request->members).text) ||
               diag_refuse(diag, (Place){folder->path, 0},
                           "it holds a sweep with other keys, values or seeds")) &&
              scenario_diff_check(request->scenario, manifest.at, folder->path, diag);
    blob_free(&manifest);
    return ok || diag_append(diag, "; choose another folder, or replace the whole sweep with "
                                   "--force, and neither --resume nor --task");
}

bool folder_acquire(Folder *folder, const FolderRequest *request, Diag *diag) {
    return check_overwrite(folder, request, diag) && check_files(folder, request, diag) &&
           make_folder(folder->path, diag) && make_folder(folder->results, diag) &&
           take_lock(folder, request, diag) &&
           (!starts_afresh(request) ||
            (check_files(folder, request, diag) && clear_folder(folder, request, diag))) &&
           (exists(folder->manifest) || create_manifest(folder, request, diag)) &&
           check_manifest(folder, request, diag);
}
