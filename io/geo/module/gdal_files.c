/* gdal_files.c: a VSI file system over descriptors. */
#include "io/geo/module/gdal_files.h"

#include <cpl_vsi.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    TiffImage image; /* for any other file, only its descriptor is set */
    uint64_t position, size;
    bool is_at_end;
    int *write_error;
} Handle;

static const GdalFile *shown_files;
static size_t shown_count;

void gdal_files_show(const GdalFile *files, size_t count) {
    shown_files = files;
    shown_count = count;
}

static const GdalFile *find(const char *name) {
    if (strncmp(name, "file", 4) != 0) return NULL;
    for (size_t i = 0; i < shown_count; i++)
        if (shown_files[i].descriptor != NO_FILE && strcmp(name + 4, shown_files[i].ending) == 0)
            return &shown_files[i];
    return NULL;
}

static int on_stat(void *user, const char *name, VSIStatBufL *status, int flags) {
    (void)user, (void)flags;
    const GdalFile *file = find(name);
    if (!file) return -1;
    status->st_mode = S_IFREG | S_IRUSR;
    status->st_size = lseek(file->descriptor, 0, SEEK_END);
    return 0;
}

static void *on_open(void *user, const char *name, const char *access) {
    (void)user;
    const GdalFile *file = find(name);
    bool is_allowed = file && (file->write_error || !strpbrk(access, "wa+"));
    Handle *handle = is_allowed ? calloc(1, sizeof *handle) : NULL;
    if (!handle) return NULL;
    handle->write_error = file->write_error;
    handle->image = file->image ? *file->image : (TiffImage){.descriptor = file->descriptor};
    handle->size = (uint64_t)lseek(file->descriptor, 0, SEEK_END);
    return handle;
}

static vsi_l_offset on_tell(void *file) { return ((Handle *)file)->position; }
static int on_eof(void *file) { return ((Handle *)file)->is_at_end; }

static int on_seek(void *file, vsi_l_offset offset, int whence) {
    Handle *handle = file;
    if (whence == SEEK_CUR) offset += handle->position;
    if (whence == SEEK_END) offset += handle->size;
    handle->position = offset;
    handle->is_at_end = false;
    return 0;
}

/* GDAL's own way to open a later image reads the first directory too, whose size may grow with the
   number of images. So the header is changed to point to the image. The pointer is as long as what
   comes before it, in both kinds of TIFF. */
static void redirect_header(const TiffImage *image, uint64_t position, uint8_t *bytes,
                            size_t count) {
    for (uint64_t i = 0, at = image->header_at; i < image->header_at; i++, at++)
        if (at >= position && at - position < count) bytes[at - position] = image->pointer[i];
}

static size_t on_read(void *file, void *buffer, size_t size, size_t count) {
    Handle *handle = file;
    const TiffImage *image = &handle->image;
    uint64_t from = handle->position;
    if (from >= image->pixels_at) from += image->pixels_skipped;
    size_t done = 0;
    while (done < size * count) {
        ssize_t more = pread(image->descriptor, (char *)buffer + done, size * count - done,
                             (off_t)(from + done));
        if (more <= 0) break;
        done += (size_t)more;
    }
    redirect_header(image, handle->position, buffer, done);
    handle->position += done;
    handle->is_at_end = done < size * count;
    return size ? done / size : 0;
}

static size_t on_write(void *file, const void *buffer, size_t size, size_t count) {
    Handle *handle = file;
    size_t done = 0;
    while (handle->write_error && !*handle->write_error && done < size * count) {
        ssize_t more = pwrite(handle->image.descriptor, (const char *)buffer + done,
                              size * count - done, (off_t)(handle->position + done));
        if (more <= 0) *handle->write_error = more ? errno : EIO;
        else done += (size_t)more;
    }
    handle->position += done;
    if (done && handle->position > handle->size) handle->size = handle->position;
    return size ? done / size : 0;
}

static int on_flush(void *file) {
    (void)file;
    return 0;
}

static int on_close(void *file) {
    free(file);
    return 0;
}

void gdal_files_install(void) {
    VSIFilesystemPluginCallbacksStruct *callbacks = VSIAllocFilesystemPluginCallbacksStruct();
    callbacks->stat = on_stat;
    callbacks->open = on_open;
    callbacks->tell = on_tell;
    callbacks->seek = on_seek;
    callbacks->read = on_read;
    callbacks->write = on_write;
    callbacks->eof = on_eof;
    callbacks->flush = on_flush;
    callbacks->close = on_close;
    VSIInstallPluginHandler("/vsiwaft/", callbacks);
    VSIFreeFilesystemPluginCallbacksStruct(callbacks);
}
