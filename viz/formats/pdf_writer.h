/* pdf_writer.h: writes what is drawn on a canvas as a PDF of one page. */
#pragma once

#include "viz/raster/canvas.h"

#include <stdio.h>

/* Borrows the stream, which the caller checks for errors. Refuses if cairo cannot be loaded. */
bool pdf_writer_open(VectorSink **out, FILE *file, const Canvas *canvas, Diag *diag);
