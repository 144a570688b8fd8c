/* png_writer.h: writes parts of a canvas to a stream as a PNG, still or animated (APNG). */
#pragma once

#include "viz/raster/canvas.h"

#include <stdio.h>

typedef struct {
    FILE *file; /* borrowed; the caller checks it for errors */
    int frames, added;
    uint32_t sequence; /* the next APNG sequence number */
    uint32_t milliseconds;
} PngWriter;

/* With more than one frame, the file is an APNG that loops. */
PngWriter png_writer_start(FILE *file, int frames, double fps);

/* The last frame ends the PNG. */
bool png_writer_add(PngWriter *writer, const Canvas *canvas, Rect rect, Diag *diag);
