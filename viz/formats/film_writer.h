/* film_writer.h: encodes canvases as MP4 or GIF, through an installed ffmpeg. */
#pragma once

#include "viz/raster/canvas.h"

#include <stdio.h>

typedef struct FilmWriter FilmWriter;

/* Starts ffmpeg, which writes into `file`; that must be a regular file. Refuses if there is no
   ffmpeg. On success the caller calls film_writer_close. */
bool film_writer_open(FilmWriter **out, FILE *file, bool is_gif, const Canvas *canvas, double fps,
                      Diag *diag);

/* False if ffmpeg has ended; film_writer_close then says why. */
bool film_writer_add(FilmWriter *writer, const Canvas *canvas);

/* Waits for ffmpeg, and frees the writer. */
bool film_writer_close(FilmWriter *writer, Diag *diag);
