/* picture_file.h: a picture or a film on disk, in the format of its name's ending. It appears under
   its name only once it is whole.

       picture_file_open(&file, path, replace, canvas, frames, fps, diag);
       ... for each frame: draw on the canvas, then picture_file_add(file, diag) ...
       picture_file_close(file, diag); */
#pragma once

#include "viz/raster/canvas.h"

typedef struct PictureFile PictureFile;

typedef enum {
    PICTURE_UNKNOWN,
    PICTURE_PNG,
    PICTURE_SVG,
    PICTURE_PDF,
    PICTURE_MP4,
    PICTURE_GIF
} PictureFormat;

PictureFormat picture_file_format(const char *path);

static inline bool picture_is_film(PictureFormat format) {
    return format == PICTURE_MP4 || format == PICTURE_GIF;
}
static inline bool picture_is_vector(PictureFormat format) {
    return format == PICTURE_SVG || format == PICTURE_PDF;
}

/* Refuses a path that is a folder, or an existing file unless `replace` is set. */
bool picture_file_check_path(const char *path, bool replace, Diag *diag);

/* Checks the path. An unknown ending gives a PNG. A vector format has one frame, which must be
   drawn after this call. Borrows the path and the canvas. */
bool picture_file_open(PictureFile **out, const char *path, bool replace, Canvas *canvas,
                       int frames, double fps, Diag *diag);
bool picture_file_add(PictureFile *file, Diag *diag);

/* Frees the file, and puts it in place. If frames are missing, it leaves nothing and returns false;
   the Diag then changes only if picture_file_add has failed. */
bool picture_file_close(PictureFile *file, Diag *diag);

/* Saves what the canvas already shows, in a format that is not vector. */
bool picture_file_save(const char *path, bool replace, Canvas *canvas, Diag *diag);
