/* picture_file.c: a format writes to a temporary file beside the path, which is then renamed. */
#include "viz/formats/picture_file.h"

#include "io/files/durable.h"
#include "io/util/list.h"
#include "viz/formats/film_writer.h"
#include "viz/formats/pdf_writer.h"
#include "viz/formats/png_writer.h"
#include "viz/formats/svg_writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct PictureFile {
    const char *path;
    char *temp_path;
    FILE *stream;
    bool replace, film_has_ended;
    int missing; /* frames */
    Canvas *canvas;
    PngWriter png; /* in use if there is no film and no sink */
    FilmWriter *film;
};

PictureFormat picture_file_format(const char *path) {
    static const char *const ENDINGS[] = {[PICTURE_PNG] = ".png", ".svg", ".pdf", ".mp4", ".gif"};
    const char *ending = strrchr(path, '.');
    for (size_t i = PICTURE_PNG; ending && i < COUNT_OF(ENDINGS); i++)
        if (strcasecmp(ending, ENDINGS[i]) == 0) return (PictureFormat)i;
    return ending && strcasecmp(ending, ".apng") == 0 ? PICTURE_PNG : PICTURE_UNKNOWN;
}

static bool refuse(const char *path, int error, Diag *diag) {
    return diag_refuse(diag, (Place){path, 0}, "%s",
                       error == EEXIST ? "it exists; give --force to replace it" : strerror(error));
}

bool picture_file_check_path(const char *path, bool replace, Diag *diag) {
    struct stat status;
    if (lstat(path, &status) != 0) return true;
    if (S_ISDIR(status.st_mode)) return refuse(path, EISDIR, diag);
    return replace || refuse(path, EEXIST, diag);
}

static void discard(PictureFile *file) {
    if (file->stream && file->temp_path) {
        fclose(file->stream);
        unlink(file->temp_path);
    }
    free(file->temp_path);
    free(file);
}

static bool start_format(PictureFile *file, double fps, Diag *diag) {
    PictureFormat format = picture_file_format(file->path);
    Canvas *canvas = file->canvas;
    if (format == PICTURE_SVG) return svg_writer_open(&canvas->sink, file->stream, canvas, diag);
    if (format == PICTURE_PDF) return pdf_writer_open(&canvas->sink, file->stream, canvas, diag);
    if (picture_is_film(format))
        return film_writer_open(&file->film, file->stream, format == PICTURE_GIF, canvas, fps,
                                diag);
    file->png = png_writer_start(file->stream, file->missing, fps);
    return true;
}

bool picture_file_open(PictureFile **out, const char *path, bool replace, Canvas *canvas,
                       int frames, double fps, Diag *diag) {
    if (!picture_file_check_path(path, replace, diag)) return false;
    PictureFile *file = calloc(1, sizeof *file);
    if (!file) return diag_no_memory(diag);
    *file = (PictureFile){path, .replace = replace, .missing = frames, .canvas = canvas};
    if (asprintf(&file->temp_path, "%s.%d.part", path, (int)getpid()) < 0) file->temp_path = NULL;
    bool ok = file->temp_path || diag_no_memory(diag);
    if (ok && !(file->stream = fopen(file->temp_path, "wbxe")))
        ok = diag_refuse(diag, (Place){path, 0}, "cannot write it: %s", strerror(errno));
    if (ok && start_format(file, fps, diag)) return *out = file, true;
    discard(file);
    return false;
}

bool picture_file_add(PictureFile *file, Diag *diag) {
    const Canvas *canvas = file->canvas;
    bool ok = file->film ? film_writer_add(file->film, canvas)
                         : canvas->sink ||
                               png_writer_add(&file->png, canvas,
                                              (Rect){0, 0, canvas->width, canvas->height}, diag);
    file->film_has_ended = file->film && !ok;
    file->missing -= ok;
    return ok;
}

static bool put_in_place(PictureFile *file, Diag *diag) {
    int error = durable_sync_stream(file->stream);
    if (!picture_file_check_path(file->path, file->replace, diag)) return false;
    if (!error)
        error = rename(file->temp_path, file->path) == 0 ? durable_sync_folder_entry(file->path)
                                                         : errno;
    return !error || diag_fail(diag, "%s: cannot write it: %s", file->path, strerror(error));
}

bool picture_file_close(PictureFile *file, Diag *diag) {
    Diag unused, *reason = !file->missing || file->film_has_ended ? diag : &unused;
    VectorSink *sink = file->canvas->sink;
    file->canvas->sink = NULL;
    bool ok = (!sink || sink->close(sink, reason)) &&
              (!file->film || film_writer_close(file->film, reason)) && !file->missing &&
              put_in_place(file, diag);
    discard(file);
    return ok;
}

bool picture_file_save(const char *path, bool replace, Canvas *canvas, Diag *diag) {
    PictureFile *file = NULL;
    if (!picture_file_open(&file, path, replace, canvas, 1, 1, diag)) return false;
    bool added = picture_file_add(file, diag);
    return picture_file_close(file, diag) && added;
}
