/* path.c: takes paths apart, and looks into their folders. */
#include "io/path.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

Span path_trim(const char *path) {
    Span whole = span_of(path);
    while (span_length(whole) > 1 && whole.end[-1] == '/') whole.end--;
    return whole;
}

Span path_stem(const char *path) {
    Span name = path_trim(path);
    const char *slash = memrchr(name.begin, '/', span_length(name));
    if (slash) name.begin = slash + 1;
    const char *dot = memrchr(name.begin, '.', span_length(name));
    if (dot && dot > name.begin) name.end = dot;
    return name;
}

const char *path_explain_absence(const char *path) {
    if (strstr(path, "~/"))
        return "there is no such file; only a shell knows ~, so write the folder in full";
    if (strchr(path, '\\')) return "there is no such file; folders are parted by /, not \\";
    return "there is no such file";
}

static bool is_taken(const char *path) {
    char checkpoint[PATH_MAX + sizeof ".ckpt"];
    struct stat status;
    snprintf(checkpoint, sizeof checkpoint, "%s.ckpt", path);
    return lstat(path, &status) == 0 || lstat(checkpoint, &status) == 0;
}

bool path_find_unused(char out[PATH_MAX], const char *wanted, Diag *diag) {
    const char *ending = strrchr(wanted, '.');
    int length = snprintf(out, PATH_MAX, "%s", wanted);
    for (int number = 2; length < PATH_MAX && is_taken(out); number++)
        length =
            snprintf(out, PATH_MAX, "%.*s-%d%s", (int)(ending - wanted), wanted, number, ending);
    return length < PATH_MAX || diag_refuse(diag, (Place){wanted, 0}, "the path is too long");
}

int path_sync_name(const char *path) {
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    int folder = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) return 0; /* a folder may be writable and not readable */
    int error = fsync(folder) == 0 || errno == EINVAL ? 0 : errno;
    close(folder);
    return error;
}
