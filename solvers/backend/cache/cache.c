/* cache.c: keeps compiled kernels in the user's cache folder.

   An entry is the file KEY.kernel: an image, and then a checksum of the key and the image. */
#include "solvers/backend/cache/cache.h"

#include "io/ini/settings.h"
#include "io/util/hash.h"
#include "io/util/list.h"
#include "solvers/backend/system/machine.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SUFFIX ".kernel"

enum {
    NO_FOLDER = -1,
    MIN_ENTRY_BYTES = 16 << 10 /* counted for each entry, so the limit bounds their number */
};

typedef struct {
    char text[128];
} CacheName;

typedef struct {
    CacheName name;
    time_t last_used;
    size_t counted_bytes;
} CacheEntry;

static bool find_folder(char path[PATH_MAX]) {
    const char *configured = settings_get(SETTINGS_CACHE);
    const char *xdg_cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (configured) return snprintf(path, PATH_MAX, "%s", configured) < PATH_MAX;
    if (xdg_cache && *xdg_cache == '/')
        return snprintf(path, PATH_MAX, "%s/waft", xdg_cache) < PATH_MAX;
    return home && *home && snprintf(path, PATH_MAX, "%s/.cache/waft", home) < PATH_MAX;
}

static void make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    mkdir(path, 0700);
}

/* All later calls use the descriptor, so the folder cannot be swapped after its check. */
static int open_folder(void) {
    char path[PATH_MAX];
    if (!find_folder(path)) return NO_FOLDER;
    if (access(path, F_OK) != 0) make_folders(path);
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) return NO_FOLDER;
    struct stat status;
    if (fstat(folder, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & 077))
        return folder;
    close(folder);
    return NO_FOLDER;
}

static HashSum hash_pair(const char *label, const char *data, size_t bytes) {
    Hash hash = hash_start();
    hash_add(&hash, label, strlen(label) + 1);
    hash_add(&hash, data, bytes);
    return hash_finish(&hash);
}

static CacheName entry_name(const Toolchain *toolchain, const char *source) {
    HashSum key = hash_pair(toolchain->identity, source, strlen(source));
    CacheName name;
    snprintf(name.text, sizeof name.text, "%s" SUFFIX, key.hex);
    return name;
}

static bool read_entry(int folder, CacheName name, Blob *image) {
    Blob entry = {0};
    if (!blob_read(&entry, folder, name.text)) return false;
    if (entry.bytes > sizeof(HashSum)) {
        entry.bytes -= sizeof(HashSum);
        HashSum sum = hash_pair(name.text, entry.at, entry.bytes);
        if (memcmp(&sum, entry.at + entry.bytes, sizeof sum) == 0) {
            utimensat(folder, name.text, NULL, 0); /* marks the entry as recently used */
            *image = entry;
            return true;
        }
    }
    blob_free(&entry);
    return false;
}

static void write_entry(int folder, CacheName name, const Blob *image) {
    /* The clock distinguishes equal thread ids on different nodes that share the folder. */
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char temp_name[NAME_MAX];
    snprintf(temp_name, sizeof temp_name, "%s.%d.%ld", name.text, (int)gettid(), now.tv_nsec);
    HashSum sum = hash_pair(name.text, image->at, image->bytes);
    bool stored = blob_append(folder, temp_name, image->at, image->bytes) &&
                  blob_append(folder, temp_name, &sum, sizeof sum) &&
                  renameat(folder, temp_name, folder, name.text) == 0;
    if (!stored) unlinkat(folder, temp_name, 0);
}

/* True only for entries and abandoned temporary files: the folder may hold the user's own files. */
static bool stat_entry(int folder, const char *name, CacheEntry *entry) {
    size_t digits = strspn(name, "0123456789abcdef");
    struct stat status;
    if (digits != sizeof(HashSum) - 1 || strncmp(name + digits, SUFFIX, strlen(SUFFIX)) != 0 ||
        fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return false;
    entry->last_used = status.st_mtime;
    entry->counted_bytes =
        status.st_size > MIN_ENTRY_BYTES ? (size_t)status.st_size : MIN_ENTRY_BYTES;
    return snprintf(entry->name.text, sizeof(CacheName), "%s", name) < (int)sizeof(CacheName);
}

static int newest_first(const void *left, const void *right) {
    const CacheEntry *a = left;
    const CacheEntry *b = right;
    return (a->last_used < b->last_used) - (a->last_used > b->last_used);
}

static void prune(int folder) {
    struct dirent **files = NULL;
    int count = scandirat(folder, ".", &files, NULL, NULL);
    LIST(CacheEntry) entries = {0};
    for (int i = 0; i < count; i++) {
        CacheEntry entry;
        if (stat_entry(folder, files[i]->d_name, &entry)) (void)LIST_PUSH(entries, entry);
        free(files[i]);
    }
    free(files);
    if (entries.count) qsort(entries.at, entries.count, sizeof(CacheEntry), newest_first);
    size_t total = 0;
    for (size_t i = 0; i < entries.count; i++) {
        total += entries.at[i].counted_bytes;
        if (total > CACHE_LIMIT_BYTES) unlinkat(folder, entries.at[i].name.text, 0);
    }
    free(entries.at);
}

static int count_workers(size_t jobs) {
    int cores = machine_count_cores();
    return jobs < (size_t)cores ? (int)jobs : cores;
}

/* If several sources fail, reports the first of them in order, whatever the threads' timing. */
static bool compile_missing(const Toolchain *toolchain, int folder, size_t count,
                            const char *const *sources, Blob *images, Diag *diag) {
    size_t failed = count;
    machine_allow_fork();
#pragma omp parallel for schedule(dynamic) num_threads(count_workers(count))
    for (size_t i = 0; i < count; i++) {
        if (images[i].at) continue;
        Diag failure;
        if (toolchain->compile(toolchain->compiler, sources[i], &images[i], &failure)) {
            if (folder != NO_FOLDER)
                write_entry(folder, entry_name(toolchain, sources[i]), &images[i]);
            continue;
        }
#pragma omp critical
        if (i < failed) {
            failed = i;
            *diag = failure;
        }
    }
    if (folder != NO_FOLDER) prune(folder);
    return failed == count;
}

bool cache_build(const Toolchain *toolchain, size_t count, const char *const *sources,
                 Blob **images, Diag *diag) {
    Blob *built = calloc(count ? count : 1, sizeof *built);
    if (!built) return diag_no_memory(diag);
    int folder = open_folder();
    size_t hits = 0;
    for (size_t i = 0; i < count && folder != NO_FOLDER; i++)
        hits += read_entry(folder, entry_name(toolchain, sources[i]), &built[i]);
    bool ok = hits == count || compile_missing(toolchain, folder, count, sources, built, diag);
    if (folder != NO_FOLDER) close(folder);
    if (ok) *images = built;
    else cache_free_images(built, count);
    return ok;
}

void cache_free_images(Blob *images, size_t count) {
    for (size_t i = 0; images && i < count; i++) blob_free(&images[i]);
    free(images);
}
