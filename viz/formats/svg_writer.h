/* svg_writer.h: writes what is drawn on a canvas as SVG. */
#pragma once

#include "viz/raster/canvas.h"

#include <stdio.h>

/* Borrows the stream, which the caller checks for errors. */
bool svg_writer_open(VectorSink **out, FILE *file, const Canvas *canvas, Diag *diag);
